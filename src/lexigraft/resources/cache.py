"""Where downloads and prepared corpora are kept."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from lexigraft.errors import LexigraftError


def cache_folder() -> Path:
    return Path(os.environ.get("LEXIGRAFT_CACHE") or user_cache_path("lexigraft")).expanduser()


def in_checkout() -> bool:
    """Whether the working folder is lexigraft's own source tree."""
    return Path("src/lexigraft").is_dir() and Path("data").is_dir()


def corpora_folder() -> Path:
    return Path("data") if in_checkout() and "LEXIGRAFT_CACHE" not in os.environ else cache_folder() / "corpora"


def private_corpus_folder(name: str) -> Path:
    """A folder in the cache that only this user can enter. Corpora that an earlier release left open are closed too."""
    folder = corpora_folder() / name
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise LexigraftError(f"{folder} could not be written: {error.strerror}.") from None
    for each in folder.parent.glob(f"*-v[0-9]-{'[0-9a-f]' * 16}"):
        with suppress(OSError):  # It is another user's.
            each.chmod(0o700)
    return folder
