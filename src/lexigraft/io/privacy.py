"""Keeping every output as private as the most private file that its command has read.

Readers record their files through `guard.note_inputs`, and writers ask for `forbidden_mode_bits`. The record
belongs to one call in one thread, so the process's umask is never touched.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from lexigraft.io.locations import CONFIGS, PACKAGE, cache_folder, is_scratch

_GROUP, _OTHERS = 0o070, 0o007


@dataclass
class _InputPermissions:
    """The permission bits that a command's input files deny, and those that each folder above one denies."""

    closed: int = 0
    folders: dict[Path, int] = field(default_factory=dict)


_scopes: ContextVar[tuple[_InputPermissions, ...]] = ContextVar("privacy", default=())


@contextmanager
def tracking_privacy() -> Iterator[None]:
    """Track the permissions of files read in the `with` block, so that files written there are made as private."""
    token = _scopes.set((*_scopes.get(), _InputPermissions()))
    try:
        yield
    finally:
        _scopes.reset(token)


def note_privacy(files: list[Path]) -> None:
    """Record which permissions these input files and their parent folders deny to the group and to others.

    Installed and downloaded files are ignored, since they are public wherever they are stored.
    """
    if not (scopes := _scopes.get()):
        return
    published = {Path(os.path.realpath(each)) for each in (sys.prefix, PACKAGE.parent, CONFIGS, cache_folder())}
    by_folder: dict[str, int] = {}
    for file in files:
        folder = os.path.dirname(os.path.realpath(file) if os.path.islink(file) else file)
        by_folder[folder] = by_folder.get(folder, 0) | _denied_bits(file, 0o444)
    for name, closed in by_folder.items():
        above = [nearest := Path(os.path.realpath(name)), *nearest.parents]
        if any(map(is_scratch, above)):
            above = []
        elif not published.isdisjoint(above):
            continue
        folders = {folder: _denied_bits(folder, 0o111) for folder in above}
        for scope in scopes:
            scope.closed |= closed
            scope.folders |= folders


def forbidden_mode_bits(output: Path | None) -> int:
    """Return the permission bits that `output` must not have, to be as private as the command's inputs.

    A private folder above an input counts too, unless it is also above the output. Folders are ignored if `output` is
    None or is in the cache, which is private as a whole.
    """
    if not (scopes := _scopes.get()):
        return 0
    closed = scopes[-1].closed
    if output is None or any(map(is_scratch, above := Path(os.path.realpath(output)).parents)):
        return closed
    for folder, bits in scopes[-1].folders.items():
        if bits and folder not in above:
            closed |= bits
    return closed


def _denied_bits(path: Path, needed: int) -> int:
    """Return a mask of all group or other permission bits for those who lack the `needed` access to `path`.

    The group counts as having access only if it is the process's own group.
    """
    status = os.stat(path)
    if status.st_mode & needed & _OTHERS:
        return 0
    return _OTHERS if status.st_mode & needed & _GROUP and status.st_gid == os.getegid() else _GROUP | _OTHERS
