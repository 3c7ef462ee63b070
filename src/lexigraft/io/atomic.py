"""Atomic file writing, which leaves the old file intact if the disk fills or the process dies."""

import glob
import json
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any

import psutil
from filelock import FileLock, Timeout

from lexigraft.errors import LexigraftError, require
from lexigraft.io.guard import note_outputs
from lexigraft.io.privacy import forbidden_mode_bits
from lexigraft.io.sources import PathLike

_PARTIAL = ".lexigraft-partial"
# Inside `all_or_nothing`, the (temporary file, target) pairs whose replacement is deferred.
_waiting: ContextVar[list[tuple[Path, Path]] | None] = ContextVar("waiting", default=None)


def check_writable(path: PathLike, overwrite: bool) -> Path:
    """Check that a file can be written, and return its expanded path. Call this before any long work.

    Raise an error for a folder, for an input of the command, for an unwritable location, or for an existing file
    without `overwrite`.
    """
    target = Path(path).expanduser()
    require(not target.is_dir(), f"{target} is a folder. Name a file to write.")
    note_outputs([target])
    require(overwrite or not target.exists(), f"{target} already exists. Give --overwrite to replace it.")
    parent = next(folder for folder in target.absolute().parents if folder.exists())
    require(
        parent.is_dir() and os.access(parent, os.W_OK),
        f"{target}: cannot write in {parent}. Check its permissions, or name another place.",
    )
    return target


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a temporary file for writing, which atomically replaces `path` when the `with` block succeeds.

    A symbolic link stays a link. The file keeps its mode, but is never more readable than the command's inputs. Inside
    `all_or_nothing`, the replacement is deferred.
    """
    target = Path(os.path.realpath(path))
    require(target.is_file() or not target.exists(), f"{path} is not an ordinary file. Name a file to write.")
    # Beside the target, because a rename is atomic only within one file system.
    partial = target.with_name(f".{target.name[:50]}.{uuid.uuid4().hex[:8]}.{os.getpid()}{_PARTIAL}")
    allowed, waiting = ~forbidden_mode_bits(target), _waiting.get()
    try:
        make_folder(target.parent)
        remove_leftovers_of(target)
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, 0o666 & allowed)) as stream:
            if target.exists():
                partial.chmod(target.stat().st_mode & allowed)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if waiting is None:
            os.replace(partial, target)
        else:
            waiting.append((partial, target))
    except BaseException as error:
        with suppress(OSError):
            partial.unlink()
        if not isinstance(error, OSError):
            raise
        kept = " The earlier file is unchanged." if path.is_file() else ""
        raise LexigraftError(f"{path} could not be written: {error.strerror or error}.{kept}") from error


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """Defer the replacement of all files written in the `with` block until it succeeds. On an error, discard them."""
    waiting: list[tuple[Path, Path]] = []
    token = _waiting.set(waiting)
    try:
        yield
        for partial, target in waiting:
            os.replace(partial, target)
    finally:
        _waiting.reset(token)
        for partial, _ in waiting:
            partial.unlink(missing_ok=True)


@contextmanager
def suspend_all_or_nothing() -> Iterator[None]:
    """Suspend `all_or_nothing` in the `with` block, so that files in a staging folder are written at once."""
    token = _waiting.set(None)
    try:
        yield
    finally:
        _waiting.reset(token)


def make_folder(folder: Path) -> None:
    """Create a folder and its parents if they are missing. The folder is as private as the command's inputs."""
    folder.mkdir(0o777 & ~forbidden_mode_bits(folder), parents=True, exist_ok=True)


def restrict_permissions(staged: Path, destination: Path) -> None:
    """Remove permissions from a staged file or folder tree, so that at `destination` it is as private as the inputs.

    This is for files that a library has written with the default permissions.
    """
    if closed := forbidden_mode_bits(destination):
        for path in (staged, *(staged.rglob("*") if staged.is_dir() else ())):
            path.chmod(path.stat().st_mode & ~closed)


def remove_leftovers_of(target: Path) -> None:
    """Delete the temporary files that killed processes left while writing `target`."""
    _remove_leftovers(target.parent.glob(f".{glob.escape(target.name[:50])}.*{_PARTIAL}"))


def _remove_leftovers(partials: Iterable[Path]) -> None:
    """Delete each of these temporary files whose writing process, named by its pid in the file name, has ended."""
    for partial in partials:
        writer = partial.name.removesuffix(_PARTIAL).rpartition(".")[2]
        if writer.isdecimal() and not psutil.pid_exists(int(writer)):
            partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write text to a file atomically, as UTF-8."""
    with replacing(path) as stream:
        stream.write(text.encode(errors="backslashreplace"))


def write_json(path: Path, content: Any) -> None:
    """Write indented JSON to a file atomically. NaN and infinity are rejected."""
    write_text(path, json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


@contextmanager
def lock_folder(folder: Path, wait: bool = False) -> Iterator[None]:
    """Create a folder if needed, lock it for the `with` block, and delete temporary files left by killed writers.

    If another process holds the lock, raise an error, or block with `wait`. The system frees the lock when a process
    dies, so it never goes stale.
    """
    try:
        make_folder(folder)
        lock = FileLock(folder / ".lock", mode=0o644 & ~forbidden_mode_bits(folder / ".lock"))
        lock.acquire(blocking=wait)
    except Timeout:
        raise LexigraftError(f"Another process is writing {folder}. Wait for it, or stop it.") from None
    except OSError as error:
        raise LexigraftError(f"{folder} could not be written: {error.strerror}.") from None
    try:
        _remove_leftovers(folder.rglob(f".*{_PARTIAL}"))
        yield
    finally:
        lock.release()
