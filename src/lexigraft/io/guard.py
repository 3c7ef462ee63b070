"""The guard that keeps a command from overwriting a file that it reads.

Readers record their inputs and writers their outputs, in either order. A file is identified by its inode, so a link or
another spelling of its path is the same file.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from lexigraft.errors import require
from lexigraft.io.privacy import note_privacy, tracking_privacy
from lexigraft.libraries import explain_missing_libraries

_Identity = tuple[int, int, int]


class _Files(NamedTuple):
    """The existing files that one command reads, and those that it may replace."""

    read: set[_Identity]
    replaced: dict[_Identity, Path]


_commands: ContextVar[tuple[_Files, ...]] = ContextVar("commands", default=())


@contextmanager
def guarding_inputs() -> Iterator[None]:
    """Run a command so that it cannot overwrite its inputs, and its outputs are as private as its inputs.

    Every command runs inside this context, so it also turns a missing library into a message on what to install.
    """
    token = _commands.set((*_commands.get(), _Files(set(), {})))
    try:
        with tracking_privacy(), explain_missing_libraries():
            yield
    finally:
        _commands.reset(token)


def note_inputs(files: Iterable[Path]) -> None:
    """Record that the current command reads these files, and their permissions. Raise an error if one is an output."""
    commands = _commands.get()
    if not commands:
        return
    identified = list(_identify_files(files))
    note_privacy([file for _, file in identified])
    for identity, _ in identified:
        for command in commands:
            command.read.add(identity)
            _reject_input_as_output(identity, command)


def note_outputs(files: Iterable[Path]) -> None:
    """Record that the current command may replace these files. Raise an error if one is an input.

    Call this before the work starts.
    """
    for command in _commands.get()[-1:]:
        for identity, file in _identify_files(files):
            command.replaced[identity] = file
            _reject_input_as_output(identity, command)


def _reject_input_as_output(identity: _Identity, command: _Files) -> None:
    """Raise an error if a file is both an input and an output of the command."""
    if identity in command.replaced:
        name = command.replaced[identity]
        require(identity not in command.read, f"{name} is the input, which is never changed. Name another output.")


def _identify_files(files: Iterable[Path]) -> Iterator[tuple[_Identity, Path]]:
    """Yield ((device, inode, modification time), path) for each path that is an existing file."""
    for file in files:
        if os.path.isfile(file):
            status = os.stat(file)
            # With its time, since a new file may get the inode of one that was just replaced.
            yield (status.st_dev, status.st_ino, status.st_mtime_ns), file
