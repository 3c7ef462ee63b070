"""Writing CSV, TSV and Excel tables whose cells a spreadsheet shows as text and never runs as formulas."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from lexigraft.console import printable
from lexigraft.errors import require
from lexigraft.io.atomic import check_writable, replacing, write_text
from lexigraft.io.sources import PathLike

Records = Sequence[Mapping[str, Any]]

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_DIRECTION = re.compile(r"[\u202a-\u202e\u2066-\u2069]")
_OTHER_FORMATS = (".xls", ".xlsm", ".ods", ".numbers", ".json", ".html", ".parquet", ".gz", ".bz2", ".xz", ".zip")
_MOST_WORKBOOK_ROWS = 1_048_575


def check_sheet(path: PathLike, overwrite: bool) -> Path:
    """Check that a sheet can be written to `path`, and return the expanded path.

    A suffix of a format that `write_sheet` does not write, such as `.xls`, is an error.
    """
    target = check_writable(path, overwrite)
    require(
        target.suffix.lower() not in _OTHER_FORMATS,
        f"{target}: that format cannot be written. Use .csv, .tsv or .xlsx.",
    )
    return target


def write_sheet(path: Path, records: Records) -> None:
    """Write records as an Excel workbook, TSV or CSV, according to the path's suffix."""
    if path.suffix.lower() == ".xlsx":
        _write_workbook(path, records)
    else:  # The byte-order mark tells Excel that it is UTF-8.
        write_text(path, "\ufeff" + csv_text(records, "\t" if path.suffix.lower() == ".tsv" else ","))


def csv_text(records: Records, separator: str = ",") -> str:
    """Format records as CSV, with the first record's keys as the header. Cells that look like formulas are escaped."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerows(map(_escape_formula, record) for record in records[:1])
    writer.writerows([_escape_formula(cell) for cell in record.values()] for record in records)
    return text.getvalue()


def remove_bidi_controls(text: str) -> str:
    """Remove Unicode's bidirectional control characters, which are no part of a term and could disguise a text."""
    return _DIRECTION.sub("", text)


def unescape_formula(cell: str) -> str:
    """Remove the apostrophe that `csv_text` puts before a cell that looks like a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _escape_formula(cell: Any) -> Any:
    """Make a text cell printable, and put an apostrophe before it if a spreadsheet would run it as a formula."""
    if not isinstance(cell, str) or cell.isalnum():
        return cell
    text = _printable_text(cell)
    return "'" + text if _FORMULA.match(text) else text


def _printable_text(text: str) -> str:
    """Make text safe to display: printable, without bidirectional controls, and with Unix line ends."""
    return printable(remove_bidi_controls(text).replace("\r\n", "\n"))


def _write_workbook(path: Path, records: Records) -> None:
    """Write records atomically as an Excel workbook of one sheet, with a frozen header row."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    require(len(records) <= _MOST_WORKBOOK_ROWS, f"{len(records):,} rows do not fit a workbook. Name a .csv file.")
    book = Workbook(write_only=True)
    book.properties.creator = "lexigraft"
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"

    def cell_of(value: Any) -> Any:
        """Wrap a string in a cell that is never a formula. "" becomes None, and other values are unchanged."""
        if not isinstance(value, str) or not value:
            return value if value != "" else None
        cell = WriteOnlyCell(sheet, _printable_text(value))
        cell.data_type = "s"  # Never a formula.
        return cell

    with replacing(path) as stream:
        try:
            for values in (*map(list, records[:1]), *(record.values() for record in records)):
                sheet.append(list(map(cell_of, values)))
            book.save(packed := io.BytesIO())
        except Exception as error:  # openpyxl keeps the rows in a temporary file, whose errors are lxml's own.
            with suppress(Exception):  # Left open, it would print tracebacks when it is collected.
                sheet.close()
            raise OSError(f"the disk may be full ({error})") from error
        stream.write(packed.getbuffer())
