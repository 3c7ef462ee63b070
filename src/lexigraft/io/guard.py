"""The one guard that keeps a command from replacing a file that it reads.

Readers note their files and writers theirs, in either order. A file is known by its inode, so a link or another
spelling of its path is the same file.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from lexigraft.errors import require
from lexigraft.io.privacy import note_privacy, tracking_privacy
from lexigraft.libraries import naming_missing_libraries

_Identity = tuple[int, int, int]


class _Files(NamedTuple):
    read: set[_Identity]
    replaced: dict[_Identity, Path]


_commands: ContextVar[tuple[_Files, ...]] = ContextVar("commands", default=())


@contextmanager
def guarding_inputs() -> Iterator[None]:
    """Keep one command from replacing its inputs, and from writing anything more openly than they are kept.

    Every command runs inside this, so it is also where a missing library gets its message.
    """
    token = _commands.set((*_commands.get(), _Files(set(), {})))
    try:
        with tracking_privacy(), naming_missing_libraries():
            yield
    finally:
        _commands.reset(token)


def note_inputs(files: Iterable[Path]) -> None:
    """Record that the current command reads these files."""
    commands = _commands.get()
    if not commands:
        return
    identified = list(_identified(files))
    note_privacy([file for _, file in identified])
    for identity, _ in identified:
        for command in commands:
            command.read.add(identity)
            _refuse_if_both(identity, command)


def note_outputs(files: Iterable[Path]) -> None:
    """Call this before the work, with every file that it may replace."""
    for command in _commands.get()[-1:]:
        for identity, file in _identified(files):
            command.replaced[identity] = file
            _refuse_if_both(identity, command)


def _refuse_if_both(identity: _Identity, command: _Files) -> None:
    if identity in command.replaced:
        name = command.replaced[identity]
        require(identity not in command.read, f"{name} is the input, which is never changed. Name another output.")


def _identified(files: Iterable[Path]) -> Iterator[tuple[_Identity, Path]]:
    for file in files:
        if os.path.isfile(file):
            status = os.stat(file)
            # With its time, since a new file may get the inode of one that was just replaced.
            yield (status.st_dev, status.st_ino, status.st_mtime_ns), file
