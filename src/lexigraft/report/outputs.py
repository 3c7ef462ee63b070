"""Validating the files that an analysis may write: a sheet, a page and a figure."""

from pathlib import Path

from lexigraft.errors import require
from lexigraft.io.atomic import check_writable
from lexigraft.io.sources import PathLike
from lexigraft.io.spreadsheets import check_sheet


def checked_outputs(
    sheet: PathLike | None, page: PathLike | None, figure: PathLike | None, overwrite: bool
) -> list[Path | None]:
    """Check that the sheet, page and figure can be written, and return their three paths (None if not given)."""
    checks = zip((sheet, page, figure), (check_sheet, check_writable, check_writable))
    files = [None if name is None else check(name, overwrite) for name, check in checks]
    named = [file.resolve() for file in files if file]
    require(len(set(named)) == len(named), "Two outputs name the same file. Give each a name of its own.")
    require(
        not files[2] or files[2].suffix.lower() in (".svg", ".pdf", ".png"),
        "A figure's file name must end in .svg, .pdf or .png.",
    )
    return files
