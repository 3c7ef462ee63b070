"""Saving the parts of an index as files, and memory-mapping them so that opening an index reads little."""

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
    """Write each field of a named tuple to a file of that name in a new `folder`. A nested tuple gets a subfolder."""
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
    """Load a named tuple of type `kind` that `save_part` wrote. Arrays are memory-mapped."""

    def load_field(name: str, hint: Any) -> Any:
        """Load the field `name` from the kind of file that its type `hint` implies."""
        if hint is np.ndarray:
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
        if hint is float:
            return float(np.load(folder / f"{name}.npy"))
        if hasattr(hint, "_fields"):
            return load_part(hint, folder / name)
        if get_origin(hint) is list:
            return (folder / f"{name}.txt").read_bytes().decode().split("\n")[:-1]
        return json.loads((folder / f"{name}.json").read_bytes())

    return kind(*(load_field(name, hint) for name, hint in get_type_hints(kind).items()))


def position_in(ordered: list[str], key: str) -> int | None:
    """Return the index of `key` in a sorted list by binary search, or None if it is absent."""
    place = bisect_left(ordered, key)
    return place if place < len(ordered) and ordered[place] == key else None


class TextTable(NamedTuple):
    """A table of strings in one UTF-8 buffer. `bounds[i]` has the byte offsets of row `i`'s cells in `content`."""

    bounds: np.ndarray
    content: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "TextTable":
        """Pack rows of strings, all with the same number of cells, into a table."""
        cells = [cell.encode(errors="replace") for row in rows for cell in row]  # A file's name may be no valid text.
        ends = np.cumsum(list(map(len, cells)), dtype=np.int64).reshape(len(rows), -1)
        return cls(np.column_stack([np.append(0, ends[:-1, -1]), ends]), np.frombuffer(b"".join(cells), np.uint8))

    def rows(self, numbers: Any = slice(None), cells: slice = slice(None)) -> Iterator[list[str]]:
        """Yield the decoded rows that `numbers` selects, each with the columns that the slice `cells` selects."""
        content, first = self.content.data, cells.start or 0
        for bounds in self.bounds[numbers, first : cells.stop and cells.stop + 1].tolist():
            yield [str(content[start:stop], "utf-8") for start, stop in pairwise(bounds)]

    def row(self, number: int) -> list[str]:
        return next(self.rows(slice(number, number + 1)))

    def containing(self, text: str) -> np.ndarray:
        """Return the numbers of the rows that contain this substring."""
        starts = [found.start() for found in re.finditer(re.escape(text.encode()), self.content.data)]
        return np.unique(np.searchsorted(self.bounds[:, 0], starts, "right") - 1)
