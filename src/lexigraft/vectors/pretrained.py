"""Finding the file behind a run folder or the name of published vectors."""

import contextlib
import os
import sys
from pathlib import Path

from lexigraft.errors import LexigraftError
from lexigraft.io.sources import PathLike, existing
from lexigraft.resources import nltk_data
from lexigraft.resources.extras import gensim_module

GOOGLE_NEWS_SAMPLE = "google-news-sample"
_GENSIM_NAMES = ("word2vec-", "glove-", "fasttext-", "conceptnet-")


def locate_vectors(given: PathLike) -> Path:
    name = os.fspath(given)
    if not os.path.exists(os.path.expanduser(name)):
        if name == GOOGLE_NEWS_SAMPLE:
            return _google_news_sample()
        if name.startswith(_GENSIM_NAMES) and name.rpartition("-")[2].isdigit():
            return _from_gensim(name)
    path = existing(name)
    return path / "vectors.bin" if (path / "vectors.bin").is_file() else path


def _google_news_sample() -> Path:
    found = nltk_data.find("models/word2vec_sample")
    if found is None or not os.path.isdir(str(found)):
        raise LexigraftError(f"NLTK's Google News sample was not found. Run: lexigraft download {GOOGLE_NEWS_SAMPLE}")
    return Path(str(found), "pruned.word2vec.txt")


def _from_gensim(name: str) -> Path:
    """gensim's downloader checks the checksum and keeps the file. Only its path is asked for, so no loader runs."""
    downloader = gensim_module("gensim.downloader", f"Downloading {name}")

    kept = Path(downloader.BASE_DIR, name, f"{name}.gz")
    if kept.is_file():
        return kept
    try:
        with contextlib.redirect_stdout(sys.stderr):
            return Path(downloader.load(name, return_path=True))
    except Exception as error:  # It raises plain Exception for a bad checksum.
        raise LexigraftError(f"{name} is not a file, and gensim could not download it: {error}") from None
