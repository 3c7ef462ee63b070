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


def file_name(given: str) -> str:
    """The name of a file on this machine without its folders, and with its options. Any other name stays whole."""
    name, mark, options = given.partition(OPTION_MARK)
    is_path = os.path.isabs(name) or os.path.exists(os.path.expanduser(name))
    return (Path(name).name or name) + mark + options if is_path else given


def distinct_tails(paths: list[str]) -> list[str]:
    """The end of each path: its name, with as many folders as it takes to tell it from the others."""
    parts = [Path(path).parts for path in paths]

    def tail(own: tuple[str, ...]) -> str:
        sizes = (
            size for size in range(1, len(own)) if all(each[-size:] != own[-size:] for each in parts if each != own)
        )
        return Path(*own[-next(sizes, len(own)) :]).as_posix()

    return list(map(tail, parts))


def table_path(given: PathLike) -> Path:
    return existing(split_options(given)[0])


def named_columns(given: PathLike) -> list[str]:
    """The headings, or the numbers from 1, that follow a table's path."""
    name, options = split_options(given)
    require(options.keys() <= {"columns"}, f"{name}: a table's only option is {OPTION_MARK}columns=.")
    return [each.strip() for each in options["columns"].split(",")] if options else []
