"""Writing CSV that a spreadsheet shows as it is."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def csv_text(records: Sequence[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([list(record) for record in records[:1]])
    writer.writerows([_guarded(cell) for cell in record.values()] for record in records)
    return text.getvalue()


def _guarded(cell: Any) -> Any:
    """A spreadsheet would run a cell that begins like a formula."""
    return "'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
