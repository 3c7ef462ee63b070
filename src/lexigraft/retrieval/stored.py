"""Writing a part of an index as files, and mapping it again, so that opening it reads little."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_origin, get_type_hints

import numpy as np

Part = TypeVar("Part", bound=tuple[Any, ...])


def save_part(part: Any, folder: Path) -> None:
    """Write each field of a named tuple into a file of its own, and one that is itself such a tuple into a folder."""
    folder.mkdir()
    for name, value in part._asdict().items():
        if isinstance(value, np.ndarray | float):
            np.save(folder / f"{name}.npy", value)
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


class TextTable(NamedTuple):
    """Rows of texts as UTF-8. Row `i` has its cells between the places `bounds[i]` of `content`."""

    bounds: np.ndarray
    content: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "TextTable":
        cells = [cell.encode(errors="replace") for row in rows for cell in row]  # A file's name may be no valid text.
        ends = np.cumsum(list(map(len, cells)), dtype=np.int64).reshape(len(rows), -1)
        return cls(np.column_stack([np.append(0, ends[:-1, -1]), ends]), np.frombuffer(b"".join(cells), np.uint8))

    def rows(self, numbers: Any = slice(None), cells: slice = slice(None)) -> Iterator[list[str]]:
        """Yield some `cells` of the rows with these `numbers`, or of all."""
        content, first = self.content.data, cells.start or 0
        for bounds in self.bounds[numbers, first : cells.stop and cells.stop + 1].tolist():
            yield [str(content[start:stop], "utf-8") for start, stop in pairwise(bounds)]

    def row(self, number: int) -> list[str]:
        return next(self.rows(slice(number, number + 1)))

    def containing(self, text: str) -> np.ndarray:
        """Return the numbers of the rows that have this text in them."""
        starts = [found.start() for found in re.finditer(re.escape(text.encode()), self.content.data)]
        return np.unique(np.searchsorted(self.bounds[:, 0], starts, "right") - 1)
