"""Writing that leaves the old file whole if the disk fills or the process dies."""

import glob
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import psutil
from filelock import FileLock, Timeout

from lexigraft.errors import LexigraftError, require
from lexigraft.io.guard import note_outputs
from lexigraft.io.sources import PathLike

_PARTIAL = ".lexigraft-partial"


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
    """A stream whose content takes the place of `path` once it is complete and on disk. A link and a mode stay."""
    target = Path(os.path.realpath(path))
    require(target.is_file() or not target.exists(), f"{path} is not an ordinary file. Name a file to write.")
    # Beside the target, because a rename is atomic only within one file system.
    partial = target.with_name(f".{target.name[:50]}.{os.getpid()}{_PARTIAL}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        remove_leftovers_of(target)
        with open(partial, "wb") as stream:
            if target.exists():
                shutil.copymode(target, partial)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(partial, target)
    except OSError as error:
        kept = " The earlier file is unchanged." if path.is_file() else ""
        raise LexigraftError(f"{path} could not be written: {error.strerror or error}.{kept}") from error
    finally:
        if os.path.exists(partial):
            partial.unlink()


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
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock")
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
