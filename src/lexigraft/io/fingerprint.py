"""Hashes of settings and of file contents, and a check of a zip file's checksums."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from lexigraft.console import progress, with_progress
from lexigraft.io.sources import PathLike, files_under

_BYTES_AT_ONCE = 1 << 20


def digest(*values: Any) -> str:
    """Return a stable hash of the values' JSON form, as 16 hex digits."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:16]


def content_digest(paths: Iterable[PathLike]) -> str:
    """Return a hash of the contents of all files under `paths`. It ignores their location, so it survives a copy."""
    return digest([file_checksum(file) for path in paths for file in files_under(path)])


def file_checksum(path: Path) -> str:
    """Return a file's SHA-256 in hex, showing progress while it is read."""
    content = hashlib.sha256()
    with open(path, "rb") as stream:
        pieces = iter(partial(stream.read, _BYTES_AT_ONCE), b"")
        for piece in with_progress(f"Checking {path.name}", pieces, path.stat().st_size // _BYTES_AT_ONCE + 1):
            content.update(piece)
    return content.hexdigest()


def is_intact_zip(path: Path) -> bool:
    """Return whether a file is a readable zip archive in which every member matches its checksum.

    torch and NumPy write these checksums, but do not always verify them.
    """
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
