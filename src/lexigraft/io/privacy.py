"""Keeping what is made from a text as private as the text."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

_GROUP, _OTHERS = 0o070, 0o007


@contextmanager
def as_private_as(files: Iterable[Path], out: Path | None) -> Iterator[None]:
    """Meanwhile, new files and folders are closed to whoever may not read one of `files`.

    A closed folder above a file counts too, unless it is above `out` as well, or there is no `out`.
    """
    paths = {file.resolve() for file in files}
    if out:
        paths |= {folder for path in paths for folder in path.parents} - set(out.resolve().parents)
    mask = before = os.umask(0o077)
    try:
        for path in paths:
            mask |= _closed_to(path)
        os.umask(mask)
        yield
    finally:
        os.umask(before)


def _closed_to(path: Path) -> int:
    if not (path.is_dir() or path.is_file()):
        return 0
    status, needed = path.stat(), 0o111 if path.is_dir() else 0o444
    if status.st_mode & needed & _OTHERS:
        return 0
    return _OTHERS if status.st_mode & needed & _GROUP and status.st_gid == os.getegid() else _GROUP | _OTHERS
