"""Access to other tools' vectors: published files by name, and gensim's objects in memory."""

import contextlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from lexigraft.errors import LexigraftError, require
from lexigraft.io.sources import PathLike, existing
from lexigraft.resources import nltk_data
from lexigraft.resources.extras import gensim_module
from lexigraft.text.stored_tokenizers import stored_tokenizer
from lexigraft.vectors.formats.collector import Collector
from lexigraft.vectors.spelling import HashedSpelling
from lexigraft.vectors.vectors import Vectors

GOOGLE_NEWS_SAMPLE = "google-news-sample"
_GENSIM_NAMES = ("word2vec-", "glove-", "fasttext-", "conceptnet-")


def locate_file(given: PathLike) -> Path:
    """Return an existing path, or else the file of the published vectors with this name, which may be downloaded."""
    name = os.fspath(given)
    if not os.path.exists(os.path.expanduser(name)):
        if name == GOOGLE_NEWS_SAMPLE:
            return _google_news_sample()
        if name.startswith(_GENSIM_NAMES) and name.rpartition("-")[2].isdigit():
            return _from_gensim(name)
    return existing(name)


def _google_news_sample() -> Path:
    """Return the path of NLTK's Google News sample, or raise an error that says how to download it."""
    found = nltk_data.find("models/word2vec_sample")
    if found is None or not os.path.isdir(str(found)):
        raise LexigraftError(f"NLTK's Google News sample was not found. Run: lexigraft download {GOOGLE_NEWS_SAMPLE}")
    return Path(str(found), "pruned.word2vec.txt")


def _from_gensim(name: str) -> Path:
    """Return the file of published vectors in gensim's cache. If it is missing, have gensim download it first."""
    downloader = gensim_module("gensim.downloader", f"Downloading {name}")

    kept = Path(downloader.BASE_DIR, name, f"{name}.gz")
    if kept.is_file():
        return kept
    try:
        with contextlib.redirect_stdout(sys.stderr):
            return Path(downloader.load(name, return_path=True))
    except Exception as error:  # It raises plain Exception for a bad checksum.
        raise LexigraftError(f"{name} is not a file, and gensim could not download it: {error}") from None


class HasKeyedVectors(Protocol):
    """The protocol of gensim's `KeyedVectors` and of our replacement for it."""

    index_to_key: Any
    vectors: Any


def as_vectors(source: Any) -> Vectors:
    """Convert `KeyedVectors`, or a model that has them as `wv`, to `Vectors`. `Vectors` are returned unchanged."""
    keyed = getattr(source, "wv", source)
    if isinstance(keyed, Vectors):
        return keyed
    if hasattr(keyed, "to_lexigraft"):
        return keyed.to_lexigraft()
    require(hasattr(keyed, "index_to_key"), f"Expected vectors, a path or a name, but found {source!r:.60}.")
    size = sum(key is not None for key in keyed.index_to_key)
    vectors = Vectors(map(str, keyed.index_to_key[:size]), keyed.vectors[:size])
    if stored := getattr(keyed, "lexigraft_tokenizer", None):
        vectors.vocabulary.stored_tokenizer = stored_tokenizer(stored, "The KeyedVectors")
        vectors.summed = bool(getattr(keyed, "lexigraft_summed", False))
    if getattr(keyed, "bucket", 0):
        vectors.own_ngrams = HashedSpelling(keyed.vectors_ngrams.view(np.uint8), keyed.min_n, keyed.max_n)
    return vectors


def select_rows(vectors: Vectors, name: str, limit: int | None, vocabulary: Iterable[str] | None) -> Vectors:
    """Keep only the first `limit` rows and the words in `vocabulary`, ignoring case. Errors call the vectors `name`."""
    if limit is None and vocabulary is None:
        return vectors
    kept = Collector(name, limit, vocabulary).select(vectors.words)
    require(kept, f"{name}: none of the requested words has a vector. Check their spelling and language.")
    return vectors.select(kept)
