"""Sampling a task's items, and looking up their words' vectors."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from lexigraft.errors import require
from lexigraft.vectors.vectors import Vectors

# The vectors of this many pairs fit in the processor's cache.
_PAIRS_AT_ONCE = 128


def find_rows(vectors: Vectors, words: Any) -> np.ndarray:
    """Return each word's row number in an array of the same shape, with -1 for a missing or zero vector."""
    flat = np.asarray(words, object)
    rows = np.array([-1 if row is None else row for row in map(vectors.vocabulary.find, flat.flat)], np.int64)
    if len(vectors):
        norms = vectors.norms(rows) if len(rows) < len(vectors) else vectors.norms()[rows]
        rows[norms == 0] = -1
    return rows.reshape(flat.shape)


def seeded_sample(total: int, size: int | None, seed: int) -> np.ndarray:
    """Return a sorted random sample of `size` positions out of `total`, or all if `size` is None.

    With the same seed, a larger sample contains a smaller one.
    """
    return np.sort(np.random.default_rng(seed).permutation(total)[:size])


def pair_similarities(vectors: Vectors, pairs: list[tuple[str, str]]) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return the positions of the pairs whose words both have vectors, and a dict of those pairs' similarities.

    The dict has `cosine`, and `euclidean`, which is the negated distance.
    """
    rows = find_rows(vectors, pairs).reshape(-1, 2)
    covered = np.flatnonzero((rows >= 0).all(axis=1))
    cosines, distances = np.empty(len(covered)), np.empty(len(covered))
    for start in range(0, len(covered), _PAIRS_AT_ONCE):
        some = slice(start, start + _PAIRS_AT_ONCE)
        first, second = (vectors.rows(side).astype(np.float64) for side in rows[covered[some]].T)
        with np.errstate(invalid="ignore"):  # Vectors that hold inf give nan, which the tasks report.
            cosines[some] = np.vecdot(first, second) / np.sqrt(np.vecdot(first, first) * np.vecdot(second, second))
            first -= second
        distances[some] = np.sqrt(np.vecdot(first, first))
    # Rounding keeps equal values tied, whatever the order of the sums.
    return covered, {"cosine": cosines.round(12), "euclidean": -distances}


def crop_to_shared_vocabulary(sets: list[Vectors]) -> list[Vectors]:
    """Crop each set of vectors to the words that have a vector in every set. Raise an error if there are none."""
    words = min(sets, key=len).words
    shared = np.all([find_rows(each, words) >= 0 for each in sets], axis=0)
    require(shared.any(), "The vector sets share no word. Give --own_vocabulary to score each on its own.")
    return [each.crop(word for word, kept in zip(words, shared) if kept) for each in sets]


def words_in(items: Iterable[Iterable[str]]) -> list[str]:
    """Return the distinct words of the items, in order of first occurrence."""
    return list(dict.fromkeys(word for item in items for word in item))
