"""Writing that leaves the old file whole if the disk fills or the process dies."""

import glob
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import psutil
from filelock import FileLock, Timeout

from lexigraft.errors import LexigraftError, require
from lexigraft.io.sources import PathLike

_PARTIAL = ".lexigraft-partial"


def check_writable(path: PathLike, overwrite: bool) -> Path:
    """Refuse a file that could not or should not be written, before any long work."""
    target = Path(path).expanduser()
    require(not target.is_dir(), f"{target} is a folder. Name a file to write.")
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
    stem = f".{target.name[:50]}"
    partial = target.with_name(f"{stem}.{os.getpid()}{_PARTIAL}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _remove_leftovers(target.parent.glob(f"{glob.escape(stem)}.*{_PARTIAL}"))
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


def _remove_leftovers(partials: Iterable[Path]) -> None:
    """Only a killed writer leaves these behind."""
    for partial in partials:
        writer = partial.name.removesuffix(_PARTIAL).rpartition(".")[2]
        if writer.isdecimal() and not psutil.pid_exists(int(writer)):
            partial.unlink(missing_ok=True)


def swap_in(new: Path, folder: Path, names: Sequence[str]) -> None:
    """Put the files `names` of `new` in the place of those in `folder`: all of them or, on an error, none.

    The last name goes first and returns last, so that a mixture of old and new never opens.
    """
    old = new / "replaced"
    moves = [(folder / name, old / name) for name in reversed(names)] + [(new / name, folder / name) for name in names]
    with ExitStack() as undo:
        for source, target in [move for move in moves if move[0].exists()]:
            target.parent.mkdir(parents=True, exist_ok=True)
            os.replace(source, target)
            undo.callback(os.rename, target, source)
        undo.pop_all()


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


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """An empty folder that takes the place of `path` once it is complete."""
    path = path.resolve()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{path.name[:200]}.", dir=path.parent) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            yield new
            if path.exists():
                os.replace(path, old)
            try:
                os.replace(new, path)
            finally:
                if old.exists() and not path.exists():
                    os.replace(old, path)
    except OSError as error:
        raise LexigraftError(f"{path} could not be written: {error.strerror or error}.") from error
