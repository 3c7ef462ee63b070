"""Where downloads and prepared corpora are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("LEXIGRAFT_CACHE") or user_cache_path("lexigraft")).expanduser()


def in_checkout() -> bool:
    """Whether the working folder is lexigraft's own source tree."""
    return Path("src/lexigraft").is_dir() and Path("data").is_dir()


def corpora_folder() -> Path:
    return Path("data") if in_checkout() and "LEXIGRAFT_CACHE" not in os.environ else cache_folder() / "corpora"
