"""Writing that leaves the old file whole if the disk fills or the process dies."""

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
from lexigraft.io.privacy import closed_bits
from lexigraft.io.sources import PathLike

_PARTIAL = ".lexigraft-partial"
# Within `all_or_nothing`, the complete files that wait to take their targets' places.
_waiting: ContextVar[list[tuple[Path, Path]] | None] = ContextVar("waiting", default=None)


def check_writable(path: PathLike, overwrite: bool) -> Path:
    """Refuse a file that could not or should not be written, before any long work."""
    target = Path(path).expanduser()
    require(not target.is_dir(), f"{target} is a folder. Name a file to write.")
    note_outputs([target])
    require(overwrite or not target.exists(), f"{target} already exists. Give --overwrite to replace it.")
    parent = next(folder for folder in target.absolute().parents if folder.exists())
    require(parent.is_dir() and os.access(parent, os.W_OK), f"{target}: cannot write in {parent}.")
    return target


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a stream whose content takes the place of `path` once it is complete and on disk.

    A link stays a link. The file keeps its mode, less what the command's private inputs forbid.
    """
    target = Path(os.path.realpath(path))
    require(target.is_file() or not target.exists(), f"{path} is not an ordinary file. Name a file to write.")
    # Beside the target, because a rename is atomic only within one file system.
    partial = target.with_name(f".{target.name[:50]}.{uuid.uuid4().hex[:8]}.{os.getpid()}{_PARTIAL}")
    allowed, waiting = ~closed_bits(target), _waiting.get()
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
    """Put the files that are written meanwhile in their places only once all of them are complete."""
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
def without_waiting() -> Iterator[None]:
    """Suspend `all_or_nothing`, for files that are staged in a folder of their own."""
    token = _waiting.set(None)
    try:
        yield
    finally:
        _waiting.reset(token)


def make_folder(folder: Path) -> None:
    """Create a folder if it is missing, as private as the command's inputs."""
    folder.mkdir(0o777 & ~closed_bits(folder), parents=True, exist_ok=True)


def restrict(staged: Path, destination: Path) -> None:
    """Give a staged file or folder, which a library may have written, the privacy that its `destination` needs."""
    if closed := closed_bits(destination):
        for path in (staged, *(staged.rglob("*") if staged.is_dir() else ())):
            path.chmod(path.stat().st_mode & ~closed)


def remove_leftovers_of(target: Path) -> None:
    _remove_leftovers(target.parent.glob(f".{glob.escape(target.name[:50])}.*{_PARTIAL}"))


def _remove_leftovers(partials: Iterable[Path]) -> None:
    """Only a killed writer leaves these behind."""
    for partial in partials:
        writer = partial.name.removesuffix(_PARTIAL).rpartition(".")[2]
        if writer.isdecimal() and not psutil.pid_exists(int(writer)):
            partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode(errors="backslashreplace"))


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


@contextmanager
def sole_writer(folder: Path, wait: bool = False) -> Iterator[None]:
    """Hold the folder's lock. The system frees it when the process dies, so it never goes stale."""
    try:
        make_folder(folder)
        lock = FileLock(folder / ".lock", mode=0o644 & ~closed_bits(folder / ".lock"))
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
