"""Parsing lines of delimited text into rows of cells, and cells into numbers or yes/no answers."""

import csv
import math
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from lexigraft.errors import LexigraftError
from lexigraft.io import limits

_MOST_LINES_IN_A_TAB_CELL = 1000
_LINES_THAT_SHOW_THE_WIDTH = 50
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_YES = frozenset("y yes x true ok ja j oui si sí sim tak да wahr vrai verdadero vero waar истина ✓ ✔".split())  # noqa: SIM905
_NO = frozenset(("", *"n no false nein non nee nie não нет falsch faux falso onwaar ложь - ✗".split()))  # noqa: SIM905

csv.field_size_limit(limits.MAX_LINE_LENGTH)


class Record(NamedTuple):
    """A table row: its line number and its cells."""

    line: int
    cells: list[str]


def parse_number(cell: str) -> float | None:
    """Parse a cell as a finite number, with a decimal point or comma. Return None if it is not one."""
    cell = cell.replace("\u2212", "-")
    if not _NUMBER.fullmatch(cell):
        return None
    value = float(cell.replace(",", "."))
    return value if math.isfinite(value) else None


def parse_answer(cell: str) -> bool | None:
    """Parse a cell as yes or no, in several languages. An empty cell is False, and an unknown answer is None."""
    answer, number = cell.lower(), parse_number(cell)
    return True if answer in _YES or number == 1 else False if answer in _NO or number == 0 else None


def is_accepted(cell: str, where: str) -> bool:
    """Return whether a cell of a reviewed sheet's `accept` column says yes. Raise an error if neither yes nor no."""
    if (answer := parse_answer(cell)) is None:
        raise LexigraftError(f"{where}: expected yes or no in the column accept, not {cell.lower()[:30]!r}.")
    return answer


def rows_of(lines: Iterable[tuple[int, str]], separator: str, name: str) -> Iterator[Record]:
    """Parse numbered lines into non-empty rows, with cells stripped and trailing empty cells removed.

    A quoted cell may span lines. `name` names the file in errors.
    """
    if separator in ",;\t|":
        rows = _quoted_rows(iter(lines), separator, name)
    else:
        rows = (Record(number, split_cells(text, separator)) for number, text in lines)
    return (row for row in rows if row.cells)


def split_cells(line: str, separator: str) -> list[str]:
    """Split a line into stripped cells, honouring valid CSV quotes. The separator " " means any spaces or tabs."""
    if separator == " ":
        # Tabs between all of a header's cells keep `word 1` whole, above rows that have only spaces.
        cells = line.split("\t") if line.count("\t") > 1 else re.split("[ \t]+", line)
        return [cell for cell in map(str.strip, cells) if cell]
    if '"' in line:
        try:
            return trim_cells(next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)))
        except csv.Error:
            pass  # The quotation mark is part of a cell's text.
    return trim_cells(line.split(separator))


def trim_cells(cells: list[str]) -> list[str]:
    """Strip white space from each cell, and remove trailing empty cells."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _quoted_rows(lines: Iterator[tuple[int, str]], separator: str, name: str) -> Iterator[Record]:
    """Yield the rows of delimited text in which a quoted cell may span lines.

    In tab-separated text, stray quotation marks are taken literally. Otherwise an unclosed one is an error.
    """
    opens = re.compile(rf'(?:^|{re.escape(separator)}) *"(?:[^"]|"")*+$')
    put_back = deque(islice(lines, _LINES_THAT_SHOW_THE_WIDTH) if separator == "\t" else ())
    tabs = Counter(text.count("\t") for _, text in put_back if "\t" in text)
    usual_tabs = max(tabs, key=tabs.__getitem__, default=0)

    def next_line() -> tuple[int, str] | None:
        """Return the next numbered line, taking those that were put back first, or None at the end."""
        return put_back.popleft() if put_back else next(lines, None)

    while first := next_line():
        number, text = first
        further: list[tuple[int, str]] = []
        # An odd count of quotes leaves a quoted cell open.
        opened, size = bool(text.count('"') % 2 and opens.search(text)), len(text)
        most = _MOST_LINES_IN_A_TAB_CELL if separator == "\t" else math.inf
        while opened and size <= limits.MAX_LINE_LENGTH and len(further) < most and (following := next_line()):
            further.append(following)
            size += len(following[1])
            opened = following[1].count('"') % 2 == 0
        whole = "\n".join([text, *(line for _, line in further)]) if further else text
        if separator == "\t" and further and (opened or not _is_one_quoted_row(whole)):
            # Tab-separated text is often not quoted at all, and has stray quotation marks.
            put_back.extendleft(reversed(further))
            whole = text
        elif opened and separator != "\t":
            raise LexigraftError(f"{name}, line {number}: a quoted cell is never closed.")
        cells = split_cells(whole, separator)
        if usual_tabs and '"' in text and whole is text and _has_swallowed_cells(text, cells, usual_tabs):
            cells = trim_cells(text.split("\t"))
        yield Record(number, cells)


def _has_swallowed_cells(line: str, cells: list[str], usual_tabs: int) -> bool:
    """Return whether stray quotation marks have merged several cells of a tab-separated line into one.

    `cells` is the parsed line, and `usual_tabs` is the commonest number of tabs in the file's lines.
    """
    tabs = line.count("\t")
    return tabs - sum(cell.count("\t") for cell in cells) < usual_tabs <= tabs


def _is_one_quoted_row(text: str) -> bool:
    """Return whether a text of several lines parses as one tab-separated row, with no tab inside a quoted cell."""
    try:
        cells = next(csv.reader([text], delimiter="\t", skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return not any("\t" in cell for cell in cells)
