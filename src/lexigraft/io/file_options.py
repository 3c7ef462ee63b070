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
    """Return the end of each path: its name, with as many folders as it takes to tell it from the others."""
    parts = [Path(path).parts for path in paths]
    uses = Counter(own[start:] for own in set(parts) for start in range(len(own)))

    def tail(own: tuple[str, ...]) -> str:
        unique = (own[-size:] for size in range(1, len(own)) if uses[own[-size:]] == 1)
        return Path(*next(unique, own)).as_posix()

    return list(map(tail, parts))


def table_path(given: PathLike) -> Path:
    return existing(split_options(given)[0])


def with_encoding(given: PathLike, encoding: str | None = None) -> tuple[str, str | None]:
    """A path, and the encoding that is written after it, or else the one given."""
    name, options = split_options(given)
    require(options.keys() <= {"encoding"}, f"{name}: only {OPTION_MARK}encoding= may follow this path.")
    return name, options.get("encoding", encoding)


class TableFile(NamedTuple):
    """A table's path, with what was written after it."""

    path: Path
    columns: str | None
    encoding: str | None


def table_file(given: PathLike, encoding: str | None = None) -> TableFile:
    name, options = split_options(given)
    require(options.keys() <= {"columns", "encoding"}, f"{name}: a table's options are columns= and encoding=.")
    return TableFile(existing(name), options.get("columns"), options.get("encoding", encoding))


class Column(NamedTuple):
    """A column that the user named. If it has a heading and a place, the heading counts where the table has it."""

    role: str
    heading: str
    place: int | None


def parse_columns(text: str, roles: Sequence[str], role_of: Callable[[str], str | None] | None) -> list[Column]:
    """The one grammar of `::columns=`, a list with commas. Its items are in one of three forms.

    `Begriff=word` gives a role to a heading or a number from 1. `word,-,synonym` gives roles by place. Otherwise,
    headings or numbers take the table's `roles` in order.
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
            raise LexigraftError(f"In columns={text}, {item!r} is no column with a role, such as Term={roles[0]}.")
        numbered = name.isdecimal() and len(name) < 6 and int(name)
        columns.append(Column(role, "", int(name) - 1) if numbered else Column(role, name, None))
    return columns
