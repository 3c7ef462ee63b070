"""Vectors from elsewhere: the file behind a published name, and gensim's objects in memory."""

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
    """Return the path itself, or the file of published vectors with this name, which may be downloaded."""
    name = os.fspath(given)
    if not os.path.exists(os.path.expanduser(name)):
        if name == GOOGLE_NEWS_SAMPLE:
            return _google_news_sample()
        if name.startswith(_GENSIM_NAMES) and name.rpartition("-")[2].isdigit():
            return _from_gensim(name)
    return existing(name)


def _google_news_sample() -> Path:
    found = nltk_data.find("models/word2vec_sample")
    if found is None or not os.path.isdir(str(found)):
        raise LexigraftError(f"NLTK's Google News sample was not found. Run: lexigraft download {GOOGLE_NEWS_SAMPLE}")
    return Path(str(found), "pruned.word2vec.txt")


def _from_gensim(name: str) -> Path:
    """Download vectors through gensim, which checks and keeps the file, and return its path without loading it."""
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
    """gensim's `KeyedVectors`, and our stand-in for it."""

    index_to_key: Any
    vectors: Any


def as_vectors(source: Any) -> Vectors:
    """Return as `Vectors` any that are in memory: ours, `KeyedVectors`, or a model that has those as its `wv`."""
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


def selected(vectors: Vectors, name: str, limit: int | None, vocabulary: Iterable[str] | None) -> Vectors:
    if limit is None and vocabulary is None:
        return vectors
    kept = Collector(name, limit, vocabulary).select(vectors.words)
    require(kept, f"{name}: none of the words asked for is there.")
    return vectors.select(kept)
