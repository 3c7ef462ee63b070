"""The one place that reads tables: separators, quotes, titles, empty rows and decimal marks."""

import csv
import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from lexigraft.errors import LexigraftError
from lexigraft.io import limits
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import Source

SEPARATORS = ("\t", ";", ",", "|", ":", " ")
_SAMPLE_LINES = 200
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
    if sample and (declared := re.fullmatch(r'"?sep=(.)"?', sample[0][1])):
        separator, sample = declared[1], sample[1:]
    else:
        separator = _best_separator([text for _, text in sample], separators, fits)
    everything = chain(sample, lines)
    if multiline and separator in ",;\t":
        rows = _quoted_rows(everything, separator, source.name)
    else:
        rows = (Record(number, split_cells(text, separator)) for number, text in everything)
    return (row for row in rows if row.cells)


def split_cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [cell for cell in re.split("[ \t]+", line.strip()) if cell]
    if '"' in line:
        try:
            return _trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)))
        except csv.Error:
            pass  # The quotation mark is part of a cell's text.
    return _trimmed(line.split(separator))


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _best_separator(lines: list[str], separators: Sequence[str], fits: Callable[[list[str]], bool]) -> str:
    scores = {each: sum(fits(split_cells(line, each)) for line in lines) for each in separators}
    # Cells often hold spaces, so the space must fit far more rows than another separator does.
    best = max(separators, key=lambda each: scores[each] * (0.6 if each == " " else 1))
    return best if scores[best] else "\0"


def _quoted_rows(lines: Iterator[tuple[int, str]], separator: str, name: str) -> Iterator[Record]:
    for number, text in lines:
        # An odd count of quotes leaves a quoted cell open. Tab-separated text often has stray ones.
        opened = text.count('"') % 2 and re.search(f'(^|{separator})"', text) and separator != "\t"
        parts, size = [text], len(text)
        while opened:
            following = next(lines, None)
            if following is None or size > limits.MAX_LINE_LENGTH:
                raise LexigraftError(f"{name}, line {number}: a quoted cell is never closed.")
            parts.append(following[1])
            size += len(following[1])
            opened = following[1].count('"') % 2 == 0
        yield Record(number, split_cells("\n".join(parts), separator))
