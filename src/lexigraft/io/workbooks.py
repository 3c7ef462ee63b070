"""Reading the rows of Excel workbooks."""

import re
from datetime import date, time
from typing import Any

from lexigraft.errors import LexigraftError
from lexigraft.io.lines import normalize_nfc
from lexigraft.io.rows import Record, trim_cells
from lexigraft.io.sources import Source

_MERGED_RANGE = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


class _Merged(str):
    """The text of a cell that is merged across `width` columns."""

    width = 1


def is_workbook(source: Source) -> bool:
    """Return whether a source starts with the zip signature. Other zip files have already been unpacked."""
    return source.head.startswith(b"PK\x03\x04")


def is_merged(cell: str) -> bool:
    """Return whether a cell's text came from a merged range of a workbook."""
    return isinstance(cell, _Merged)


def expand_merged_cells(cells: list[str]) -> list[str]:
    """Repeat each merged header cell over all the columns that it spans. A row with one filled cell is unchanged."""
    headings = list(cells)
    for place, cell in enumerate(cells):
        if isinstance(cell, _Merged) and sum(map(bool, cells)) > 1:
            headings[place : place + cell.width] = [str(cell)] * cell.width
    return headings


def workbook_sheets(source: Source) -> dict[str, list[Record]]:
    """Return the non-empty rows of each visible, non-empty sheet, by title. Formulas give their last saved values."""
    import openpyxl

    try:
        book = openpyxl.load_workbook(source.stream, read_only=True, data_only=True)
        sheets = {sheet.title: _rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    except Exception as error:  # The library lets many kinds through, from zip, XML and its own checks.
        raise LexigraftError(f"{source.name} is not a readable Excel workbook ({error}). Save it as CSV.") from None
    return {title: rows for title, rows in sheets.items() if rows}


def _rows(sheet: Any) -> list[Record]:
    """Return a sheet's non-empty rows as text. A cell that is merged down a column is repeated in each such row."""
    sheet.reset_dimensions()  # Some programs write a wrong size, which would cut the sheet short.
    rows = [trim_cells(list(map(_cell_text, values))) for values in sheet.iter_rows(values_only=True)]
    for left, top, right, bottom in _merged_ranges(sheet):
        if top <= len(rows) and left <= len(rows[top - 1]):
            merged = _Merged(rows[top - 1][left - 1])
            merged.width = right - left + 1
            for cells in filter(None, rows[top - 1 : bottom]):
                cells += [""] * (left - len(cells))
                cells[left - 1] = merged
    return [Record(number, cells) for number, cells in enumerate(rows, 1) if cells]


def _merged_ranges(sheet: Any) -> list[tuple[int, int, int, int]]:
    """Return a sheet's merged ranges as (left, top, right, bottom), counted from 1, by searching its XML.

    openpyxl gives them only for a fully loaded sheet, with an object for every cell of a range.
    """
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as stream:  # noqa: SLF001
        return [range_boundaries(found.decode()) for found in _MERGED_RANGE.findall(stream.read())]


def _cell_text(value: Any) -> str:
    """Convert a cell's value to NFC text. None becomes "", and dates and times are in ISO format."""
    return "" if value is None else value.isoformat() if isinstance(value, date | time) else normalize_nfc(str(value))
