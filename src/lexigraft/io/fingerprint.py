"""Short, stable names for settings and for the state of input files."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from lexigraft.console import progress, tracked
from lexigraft.io.sources import PathLike, files_under

_BYTES_AT_ONCE = 1 << 20


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:16]


def content_digest(paths: Iterable[PathLike]) -> str:
    """Changes only with what the files hold, so it survives a copy to another machine."""
    return digest([file_checksum(file) for path in paths for file in files_under(path)])


def file_checksum(path: Path) -> str:
    content = hashlib.sha256()
    with open(path, "rb") as stream:
        pieces = iter(partial(stream.read, _BYTES_AT_ONCE), b"")
        for piece in tracked(f"Checking {path.name}", pieces, path.stat().st_size // _BYTES_AT_ONCE + 1):
            content.update(piece)
    return content.hexdigest()


def is_whole_zip(path: Path) -> bool:
    """By the checksum of each member, which torch and NumPy write but do not always read."""
    try:
        with zipfile.ZipFile(path) as archive, progress(f"Checking {path.name}", path.stat().st_size) as advance:
            done = 0
            for member in archive.infolist():
                with archive.open(member) as stream:  # It raises at the end if the checksum differs.
                    while piece := stream.read(_BYTES_AT_ONCE):
                        advance(done := done + len(piece))
        return True
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError):
        return False
