"""The locations of lexigraft's own files: the shipped recipes, downloads and prepared corpora."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from lexigraft.errors import LexigraftError

PACKAGE = Path(__file__).parents[1]
# The wheel holds a copy of the checkout's top-level folder.
CONFIGS = PACKAGE / "configs" if (PACKAGE / "configs").is_dir() else PACKAGE.parents[1] / "configs"
TEMPORARY_PREFIX = "lexigraft-"


def cache_folder() -> Path:
    """Return the folder named by `LEXIGRAFT_CACHE`, or else the user's default cache folder for lexigraft."""
    return Path(os.environ.get("LEXIGRAFT_CACHE") or user_cache_path("lexigraft")).expanduser()


def in_checkout() -> bool:
    """Return whether the working folder is lexigraft's own source tree."""
    return Path("src/lexigraft").is_dir() and Path("data").is_dir()


def corpora_folder() -> Path:
    """Return the folder for corpora: `corpora` in the cache, or `data` in a checkout without `LEXIGRAFT_CACHE`."""
    return Path("data") if in_checkout() and "LEXIGRAFT_CACHE" not in os.environ else cache_folder() / "corpora"


def cache_slot(stem: str, version: int, fingerprint: str) -> Path:
    """Create and return the cache folder for a fingerprint, accessible only to the current user.

    The user's other such folders are made private too.
    """
    # Users who share a cache cannot read each other's folders, so the name includes the user id.
    own = hashlib.sha256(f"{fingerprint} {getattr(os, 'getuid', int)()}".encode()).hexdigest()[:16]
    folder = corpora_folder() / f"{stem}-v{version}-{own}"
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise LexigraftError(f"{folder} could not be written: {error.strerror}.") from None
    for each in folder.parent.glob(f"*-v[0-9]-{'[0-9a-f]' * 16}"):
        with suppress(OSError):  # It is another user's.
            each.chmod(0o700)
    return folder


def is_scratch(folder: Path) -> bool:
    """Return whether a folder's name marks it as one of lexigraft's private cache, staging or temporary folders."""
    return bool(
        re.fullmatch(rf".*-v\d-[0-9a-f]{{16}}|{TEMPORARY_PREFIX}\w{{8}}|\.unfinished|\..*\.lexigraft-new", folder.name)
    )
