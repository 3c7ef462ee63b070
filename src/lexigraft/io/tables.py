"""The one place that reads tables: separators, quotes, titles, empty rows and decimal marks."""

import csv
import math
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from lexigraft.errors import LexigraftError
from lexigraft.io import limits
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import Source

SEPARATORS = ("\t", ";", ",", "|", ":", " ")
_SAMPLE_LINES = 200
_MOST_LINES_IN_A_TAB_CELL = 1000
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)

csv.field_size_limit(limits.MAX_LINE_LENGTH)


class Record(NamedTuple):
    line: int
    cells: list[str]


def parse_number(cell: str) -> float | None:
    """The cell's finite value, with a decimal point or comma, or None."""
    cell = cell.replace("\u2212", "-")
    if not _NUMBER.fullmatch(cell):
        return None
    value = float(cell.replace(",", "."))
    return value if math.isfinite(value) else None


def read_table(
    source: Source,
    encoding: str | None = None,
    *,
    separators: Sequence[str] = SEPARATORS,
    fits: Callable[[list[str]], bool] = lambda cells: len(cells) > 1,
    multiline: bool = False,
) -> Iterator[Record]:
    """The table's non-empty rows, with trimmed cells and without trailing empty ones.

    The separator is the first of those under which the most rows satisfy `fits`. If none does, each line
    is one cell. A quoted cell may span lines only with `multiline`.
    """
    lines = read_lines(source, encoding)
    sample = list(islice(lines, _SAMPLE_LINES))
    if sample and (separator := declared_separator(sample[0][1])):
        sample = sample[1:]
    else:
        separator = best_separator([text for _, text in sample], separators, fits)
    return rows_of(chain(sample, lines), separator, source.name, multiline)


def declared_separator(first_line: str) -> str | None:
    """The one that Excel's `sep=;` names."""
    declared = re.fullmatch(r'"?sep=(.)"?', first_line)
    return declared[1] if declared else None


def rows_of(lines: Iterable[tuple[int, str]], separator: str, name: str, multiline: bool = True) -> Iterator[Record]:
    if multiline and separator in ",;\t|":
        rows = _quoted_rows(iter(lines), separator, name)
    else:
        rows = (Record(number, split_cells(text, separator)) for number, text in lines)
    return (row for row in rows if row.cells)


def split_cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [cell for cell in re.split("[ \t]+", line.strip()) if cell]
    if '"' in line:
        try:
            return trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)))
        except csv.Error:
            pass  # The quotation mark is part of a cell's text.
    return trimmed(line.split(separator))


def trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def best_separator(
    lines: list[str],
    separators: Sequence[str] = SEPARATORS,
    fits: Callable[[list[str]], bool] = lambda cells: len(cells) > 1,
) -> str:
    scores = {each: sum(fits(split_cells(line, each)) for line in lines) for each in separators}
    # Cells often hold spaces, so the space must fit far more rows than another separator does.
    best = max(separators, key=lambda each: scores[each] * (0.6 if each == " " else 1))
    return best if scores[best] else "\0"


def _quoted_rows(lines: Iterator[tuple[int, str]], separator: str, name: str) -> Iterator[Record]:
    opens = re.compile(rf'(?:^|{re.escape(separator)}) *"(?:[^"]|"")*+$')
    put_back: deque[tuple[int, str]] = deque()

    def next_line() -> tuple[int, str] | None:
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
        whole = "\n".join([text, *(line for _, line in further)])
        if separator == "\t" and further and (opened or not _is_one_cell_apart(whole)):
            # Tab-separated text is often not quoted at all, and has stray quotation marks.
            put_back.extendleft(reversed(further))
            whole = text
        elif opened and separator != "\t":
            raise LexigraftError(f"{name}, line {number}: a quoted cell is never closed.")
        yield Record(number, split_cells(whole, separator))


def _is_one_cell_apart(text: str) -> bool:
    """Whether the line breaks lie in properly quoted cells, which hold no tab."""
    try:
        cells = next(csv.reader([text], delimiter="\t", skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return not any("\t" in cell for cell in cells)
