"""The rows of Excel's workbooks."""

import warnings
from typing import Any

from lexigraft.errors import LexigraftError
from lexigraft.io.lines import composed
from lexigraft.io.sources import Source
from lexigraft.io.tables import Record, trimmed


def workbook_sheets(source: Source) -> dict[str, list[Record]]:
    """The non-empty rows of each visible sheet that has any, with the values that Excel last computed."""
    import openpyxl

    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # It warns of styles that it does not know.
            book = openpyxl.load_workbook(source.stream, read_only=True, data_only=True)
            sheets = {sheet.title: _rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    except Exception as error:  # The library lets many kinds through, from zip, XML and its own checks.
        raise LexigraftError(f"{source.name} is not a readable Excel workbook ({error}). Save it as CSV.") from None
    return {title: rows for title, rows in sheets.items() if rows}


def _rows(sheet: Any) -> list[Record]:
    sheet.reset_dimensions()  # Some programs write a wrong size, which would cut the sheet short.
    rows = (
        Record(number, trimmed(["" if value is None else composed(str(value)) for value in values]))
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1)
    )
    return [row for row in rows if row.cells]
