"""Choosing a table's columns by their headings, and refusing where two could be meant."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NoReturn

from lexigraft.errors import LexigraftError, require
from lexigraft.io.file_options import OPTION_MARK
from lexigraft.io.tables import Record

MOST_TITLE_ROWS = 20
INDEX = re.compile(r"|(\w+ )?(id|no|nr|index|number)|item|row|#|unnamed 0")


def plain(heading: str) -> str:
    """`human mean` for `Human (mean)`, and `word 1` for `Word1`."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+", heading.casefold()))


class Headings:
    """`cells` is the header, or empty. `named` is what the user wrote after the path, in the order of `usage`."""

    def __init__(self, cells: Sequence[str], named: Sequence[str], file: str, usage: str) -> None:
        self.cells, self.names = list(cells), [plain(cell) for cell in cells]
        self._named, self._file, self._usage = named, file, usage

    def given(self, fewest: int, most: int) -> list[int]:
        """The columns that the user named, if any."""
        require(not self._named or fewest <= len(self._named) <= most, f"Name the columns as in {self._example}.")
        return [self._position(each) for each in self._named]

    def matching(self, pattern: re.Pattern[str], among: Iterable[int] | None = None) -> list[int]:
        columns = range(len(self.names)) if among is None else among
        return [column for column in columns if column < len(self.names) and pattern.fullmatch(self.names[column])]

    def one(self, what: str, *tiers: Sequence[int]) -> int:
        """The only column of the first tier that has any."""
        found = next(filter(None, tiers), [])
        if len(found) != 1:
            self.refuse(what, found)
        return found[0]

    def refuse(self, what: str, candidates: Sequence[int]) -> NoReturn:
        problem = f"{what} could be in {self.listed(candidates)}" if candidates else f"no column seems to hold {what}"
        raise LexigraftError(f"{self._file}: {problem}. Name the columns, by heading or number: {self._example}.")

    def listed(self, columns: Sequence[int]) -> str:
        return ", ".join(
            repr(self.cells[column][:40]) if column < len(self.cells) else f"column {column + 1}" for column in columns
        )

    @property
    def _example(self) -> str:
        return f"{self._file}{OPTION_MARK}columns={self._usage}"

    def _position(self, name: str) -> int:
        if plain(name) in self.names and not name.isdecimal():
            return self.one(name, [column for column, each in enumerate(self.names) if each == plain(name)])
        require(
            name.isdecimal() and len(name) < 6 and int(name),
            f"{self._file} has no column {name!r}. Its headings: {', '.join(self.cells)[:200] or 'none'}.",
        )
        return int(name) - 1


def header_test(named: Sequence[str], otherwise: Callable[[list[str]], bool]) -> Callable[[list[str]], bool]:
    """A header is the row with the headings that the user named, or else one that `otherwise` knows."""
    wanted = {plain(name) for name in named if not name.isdecimal()}
    return (lambda cells: wanted <= set(map(plain, cells))) if wanted else otherwise


def header_place(rows: Sequence[Record], is_header: Callable[[list[str]], bool]) -> int | None:
    """Titles may stand above a header. A row as wide as it is data, and so then is what only looks like a header."""
    widths = set()
    for place, (_, cells) in enumerate(rows[:MOST_TITLE_ROWS]):
        if is_header(cells) and len(cells) not in widths:
            return place
        widths.add(len(cells))
    return None
