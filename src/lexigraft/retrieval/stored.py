"""Writing a part of an index as files, and mapping it again, so that opening it reads little."""

import json
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar, get_origin, get_type_hints

import numpy as np
import pyarrow as pa

Part = TypeVar("Part", bound=tuple[Any, ...])


def save_part(part: Any, folder: Path) -> None:
    """Write each field of a named tuple into a file of its own, and one that is itself such a tuple into a folder."""
    folder.mkdir()
    for name, value in part._asdict().items():
        if isinstance(value, np.ndarray | float):
            np.save(folder / f"{name}.npy", value)
        elif isinstance(value, pa.RecordBatch):
            with pa.OSFile(str(folder / f"{name}.arrow"), "wb") as file, pa.ipc.new_file(file, value.schema) as writer:
                writer.write_batch(value)
        elif isinstance(value, tuple):
            save_part(value, folder / name)
        elif isinstance(value, list):
            (folder / f"{name}.txt").write_bytes("".join(f"{line}\n" for line in value).encode())
        else:
            (folder / f"{name}.json").write_bytes(json.dumps(value).encode())


def load_part(kind: type[Part], folder: Path) -> Part:
    """Open what `save_part` wrote, by the types of the fields of `kind`."""

    def loaded(name: str, hint: Any) -> Any:
        if hint is np.ndarray:
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
        if hint is float:
            return float(np.load(folder / f"{name}.npy"))
        if hint is pa.RecordBatch:
            return pa.ipc.open_file(pa.memory_map(str(folder / f"{name}.arrow"))).get_batch(0)
        if hasattr(hint, "_fields"):
            return load_part(hint, folder / name)
        if get_origin(hint) is list:
            return (folder / f"{name}.txt").read_bytes().decode().split("\n")[:-1]
        return json.loads((folder / f"{name}.json").read_bytes())

    return kind(*(loaded(name, hint) for name, hint in get_type_hints(kind).items()))


def position_in(ordered: list[str], key: str) -> int | None:
    """Return the place of `key` in a sorted list, or None."""
    place = bisect_left(ordered, key)
    return place if place < len(ordered) and ordered[place] == key else None


def string_array(texts: Sequence[str]) -> pa.Array:
    """Build an Arrow array from its buffers. `pa.array` would first import pandas, which takes half a second."""
    encoded = [text.encode(errors="replace") for text in texts]  # A file's name need not be valid in any encoding.
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return pa.LargeStringArray.from_buffers(len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def number_array(numbers: np.ndarray) -> pa.Array:
    return pa.Array.from_buffers(pa.int64(), len(numbers), [None, pa.py_buffer(numbers.astype(np.int64))])


def string_table(names: Sequence[str], rows: Sequence[Sequence[str]]) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays(
        [string_array([row[at] for row in rows]) for at in range(len(names))], list(names)
    )
