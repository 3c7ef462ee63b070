"""Options that are written after a file's path, as in `pairs.csv::columns=a,b,mean`."""

import os
from pathlib import Path

from lexigraft.errors import require
from lexigraft.io.sources import PathLike, existing

OPTION_MARK = "::"


def split_options(given: PathLike) -> tuple[str, dict[str, str]]:
    """A name or path, and the options written after it."""
    text = os.fspath(given)
    name, *options = [text] if os.path.exists(text) else text.split(OPTION_MARK)
    return name, {key: value for key, _, value in (option.partition("=") for option in options)}


def table_path(given: PathLike) -> Path:
    return existing(split_options(given)[0])


def named_columns(given: PathLike) -> list[str]:
    """The headings, or the numbers from 1, that follow a table's path."""
    name, options = split_options(given)
    require(options.keys() <= {"columns"}, f"{name}: a table's only option is {OPTION_MARK}columns=.")
    return [each.strip() for each in options["columns"].split(",")] if options else []
