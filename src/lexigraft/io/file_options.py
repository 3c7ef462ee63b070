"""Options that are written after a file's path, as in `pairs.csv::columns=a,b,mean`."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from lexigraft.errors import LexigraftError, require
from lexigraft.io.sources import PathLike, existing

OPTION_MARK = "::"


def split_options(given: PathLike) -> tuple[str, dict[str, str]]:
    """Split `path::key=value` into the path and a dict of options. The name of an existing file is never split."""
    text = os.fspath(given)
    name, *options = [text] if os.path.exists(text) else text.split(OPTION_MARK)
    return name, {key: value for key, _, value in (option.partition("=") for option in options)}


def file_name(given: str) -> str:
    """Remove the folders from a local path, keeping any `::` options. Any other name is returned unchanged."""
    name, mark, options = given.partition(OPTION_MARK)
    is_path = os.path.isabs(name) or os.path.exists(os.path.expanduser(name))
    return (Path(name).name or name) + mark + options if is_path else given


def distinct_tails(paths: list[str]) -> list[str]:
    """Shorten each path to its file name, with as many folders as it takes to tell it from the others."""
    parts = [Path(path).parts for path in paths]
    uses = Counter(own[start:] for own in set(parts) for start in range(len(own)))

    def tail(own: tuple[str, ...]) -> str:
        """Join the fewest trailing parts of a path that no other path ends with."""
        unique = (own[-size:] for size in range(1, len(own)) if uses[own[-size:]] == 1)
        return Path(*next(unique, own)).as_posix()

    return list(map(tail, parts))


def table_path(given: PathLike) -> Path:
    """Return a path without its `::` options, after checking that it exists."""
    return existing(split_options(given)[0])


def split_encoding(given: PathLike, encoding: str | None = None) -> tuple[str, str | None]:
    """Split `path::encoding=NAME` into the path and the encoding, which defaults to `encoding`.

    Any other option is an error.
    """
    name, options = split_options(given)
    require(options.keys() <= {"encoding"}, f"{name}: only {OPTION_MARK}encoding= may follow this path.")
    return name, options.get("encoding", encoding)


class TableFile(NamedTuple):
    """A table's path, with its `::columns=` and `::encoding=` options."""

    path: Path
    columns: str | None
    encoding: str | None


def table_file(given: PathLike, encoding: str | None = None) -> TableFile:
    """Parse a table's path and its `::columns=` and `::encoding=` options, and check that the file exists.

    `encoding` is the default. Any other option is an error.
    """
    name, options = split_options(given)
    require(options.keys() <= {"columns", "encoding"}, f"{name}: a table's options are columns= and encoding=.")
    return TableFile(existing(name), options.get("columns"), options.get("encoding", encoding))


class Column(NamedTuple):
    """A column that the user named in `::columns=`, by its heading, its index `place`, or both.

    With both, the heading is used if the table has it.
    """

    role: str
    heading: str
    place: int | None


def parse_columns(text: str, roles: Sequence[str], role_of: Callable[[str], str | None] | None) -> list[Column]:
    """Parse the comma-separated value of `::columns=` into columns with their roles.

    There are three forms. `Begriff=word` gives a role to a heading, or to a column number from 1. `word,-,synonym`
    gives roles by position. Otherwise, headings or numbers take the table's `roles` in order. `role_of` returns the
    role that a name means, or None.
    """
    known = role_of or (lambda name: name.lower() if name.lower() in roles else None)
    items = [item.strip() for item in text.split(",")]
    if all(item in ("", "-") or known(item) for item in items) and roles[0] in map(known, items):
        headed = all(map(known, items))
        return [Column(role, item * headed, at) for at, item in enumerate(items) if (role := known(item))]
    columns = []
    for at, item in enumerate(items):
        name, mark, stated = (part.strip() for part in item.partition("="))
        name, stated = (stated, name) if mark and not known(stated) else (name, stated)
        in_order = roles[min(at, len(roles) - 1)]
        role = known(stated) if mark else (role_of and at and role_of(name)) or in_order
        if not (role and name):
            raise LexigraftError(
                f"In columns={text}, {item!r} is not valid. Write HEADING=ROLE, as in Term={roles[0]}."
            )
        numbered = name.isdecimal() and len(name) < 6 and int(name)
        columns.append(Column(role, "", int(name) - 1) if numbered else Column(role, name, None))
    return columns
