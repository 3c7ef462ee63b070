"""Ranking documents for a query: by its words, by its vector, or by both."""

from typing import NamedTuple

import numpy as np

from lexigraft.retrieval.passage_vectors import PassageVectors
from lexigraft.vectors.nearest import highest

# Tuned on the same queries as the fit.
_WEIGHT_OF_VECTORS = 1.5  # Beside 1 for BM25, once both are scaled.
_FEEDBACK_PASSAGES = 10
_FEEDBACK_TEMPERATURE = 0.2  # Of the softmax that weighs those, so that a clear winner counts almost alone.
# In a collection that has clusters, the passages that are scored.
_BEST_BY_WORDS = 500
_NEAR_IN_A_HYBRID = 1000
_NEAR_BY_VECTORS = 10_000


class Scored(NamedTuple):
    passages: np.ndarray
    scores: np.ndarray

    def best_of_each_document(self, owners: np.ndarray, topn: int) -> "Scored":
        """The best passage of each of the best documents, in order."""
        wanted = topn
        while True:
            places = highest(self.scores, wanted)
            firsts = places[np.sort(np.unique(owners[self.passages[places]], return_index=True)[1])][:topn]
            if len(firsts) == topn or wanted >= len(self.scores):
                return Scored(self.passages[firsts], self.scores[firsts])
            wanted *= 4


def by_words(bm25: np.ndarray) -> Scored:
    matching = np.flatnonzero(bm25)
    return Scored(matching, bm25[matching])


def by_vectors(query: np.ndarray, passages: PassageVectors, topn: int) -> Scored:
    """`query` has unit length, or is zero and then finds nothing."""
    if not query.any():
        return by_words(np.zeros(0))
    if not len(passages.centres):
        return Scored(np.arange(len(passages.rows)), passages.rows @ query)
    candidates = passages.near(query, max(_NEAR_BY_VECTORS, 4 * topn))
    return Scored(candidates, passages.rows[candidates] @ query)


def by_both(bm25: np.ndarray, query: np.ndarray, passages: PassageVectors, topn: int) -> Scored:
    """The weighted mean of both scores, each scaled so that the mean passage has 0 and the best 1.

    The query's vector first moves toward the passages that are best by that same measure.
    """
    if not query.any():
        return by_words(bm25)
    candidates, rows = np.arange(len(bm25)), passages.rows
    if len(passages.centres):
        matching = by_words(bm25 * (bm25 > 0.25 * bm25.max()))
        best = matching.passages[highest(matching.scores, max(_BEST_BY_WORDS, 2 * topn))]
        candidates = np.union1d(best, passages.near(query, max(_NEAR_IN_A_HYBRID, 4 * topn)))
        rows = rows[candidates]
    words = _scaled(bm25[candidates], bm25.mean())
    both = words + _scaled(rows @ query, passages.mean @ query)
    first = highest(both, _FEEDBACK_PASSAGES)
    shares = np.exp((both[first] - both[first[0]]) / _FEEDBACK_TEMPERATURE)
    moved = query + shares / shares.sum() @ rows[first]
    scores = words + _WEIGHT_OF_VECTORS * _scaled(rows @ moved, passages.mean @ moved)
    return Scored(candidates, scores / (1 + _WEIGHT_OF_VECTORS))


def _scaled(scores: np.ndarray, mean: float) -> np.ndarray:
    return np.asarray((scores - mean) / max(scores.max() - mean, 1e-6))
