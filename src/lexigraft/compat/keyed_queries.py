"""The similarity queries of `KeyedVectors`."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import compress
from operator import mul
from typing import Any

import numpy as np

from lexigraft.compat.keyed_rows import KEY_TYPES, KeyedRows
from lexigraft.compat.refusals import refuse_if
from lexigraft.vectors.cosines import cosine, cosines_with
from lexigraft.vectors.nearest import highest
from lexigraft.vectors.vectors import unit_length

# A squared distance below this share of the two squared lengths is rounding error.
_ROUNDING = 1e-14


class KeyedQueries(KeyedRows):
    def get_mean_vector(
        self,
        keys: Sequence[Any],
        weights: Any = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> np.ndarray:
        if not len(keys) or (weights is not None and len(weights) != len(keys)):
            raise ValueError("A mean needs some keys, and as many weights.")
        index = self.key_to_index
        known = [key for key in keys if isinstance(key, np.ndarray) or key in index or key in self]
        if len(known) < len(keys):
            has_vector = [isinstance(key, np.ndarray) or key in self for key in keys]
            if not ignore_missing:
                raise KeyError(f"Key '{list(keys)[has_vector.index(False)]}' not present in vocabulary")
            if not known:
                return np.zeros(self.vector_size, self.vectors.dtype)
            weights = None if weights is None else list(compress(weights, has_vector))
        rows = self._terms(known, pre_normalize)
        if weights is None:
            total, weight_sum = np.add.reduce(rows) if len(rows) > 1 else rows[0], float(len(rows))
        else:
            weights = np.asarray(weights, rows.dtype)
            total, weight_sum = weights.dot(rows), sum(map(abs, weights.tolist()))
        return unit_length(total) if post_normalize else total / (weight_sum or 1)

    def _terms(self, keys: list[Any], norm: bool) -> np.ndarray:
        """Return a row for each key. A vector among them is taken as it is."""
        try:
            return self._stacked(keys, norm)
        except TypeError:  # A vector cannot be looked up.
            rows = [key if isinstance(key, np.ndarray) else self.get_vector(key, norm) for key in keys]
            return np.array(rows, self.vectors.dtype)

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: None = None,
    ) -> Any:
        """Return the nearest keys with their cosines or, with no `topn`, every key's cosine."""
        refuse_if(indexer, "an indexer. Its search is exact")
        terms = [
            item if isinstance(item, (tuple, list)) else (item, sign)
            for side, sign in ((positive, 1.0), (negative, -1.0))
            for item in _listed(side)
        ]
        keys, weights = [key for key, _ in terms], [weight for _, weight in terms]
        query = self.get_mean_vector(keys, weights, post_normalize=True, ignore_missing=False)
        span = slice(0, restrict_vocab) if restrict_vocab else slice(clip_start, clip_end)
        return self._ranked(cosines_with(self.vectors[span], query), keys, topn, span.start)

    def most_similar_cosmul(
        self, positive: Any = None, negative: Any = None, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """Rank the keys by 3CosMul (Levy and Goldberg 2014)."""
        positive, negative = _listed(positive), _listed(negative)
        if not positive:
            raise ValueError("3CosMul needs a positive key.")

        terms = self._terms(positive + negative, True) / 2
        shifted = [cosines_with(self.vectors[:restrict_vocab], term) + 0.5 for term in terms]
        pulls, pushes = shifted[: len(positive)], shifted[len(positive) :] or [1]
        scores = reduce(mul, pulls) / (reduce(mul, pushes) + 1e-6)
        return self._ranked(scores, positive + negative, topn, 0)

    def similar_by_key(self, key: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(self, vector: np.ndarray, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.similar_by_key(vector, topn, restrict_vocab)

    def similarity(self, w1: Any, w2: Any) -> Any:
        return cosine(self.get_vector(w1), self.get_vector(w2))

    def distance(self, w1: Any, w2: Any) -> Any:
        return 1 - self.similarity(w1, w2)

    def distances(self, word_or_vector: Any, other_words: Sequence[Any] = ()) -> np.ndarray:
        vector = self.get_vector(word_or_vector) if isinstance(word_or_vector, KEY_TYPES) else word_or_vector
        others = self.vectors[np.array(list(map(self.get_index, other_words)))] if len(other_words) else self.vectors
        return 1 - self.cosine_similarities(vector, others)

    def n_similarity(self, ws1: Sequence[Any], ws2: Sequence[Any]) -> Any:
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("One of the lists is empty.")
        return cosine(self.get_mean_vector(ws1, None, False), self.get_mean_vector(ws2, None, False))

    def relative_cosine_similarity(self, wa: Any, wb: Any, topn: int = 10) -> float:
        nearest = self.similar_by_key(wa, topn)
        if not nearest:
            raise ValueError(f"{wa!r} has no neighbours to compare with.")
        return float(self.similarity(wa, wb)) / sum(each for _, each in nearest)

    def most_similar_to_given(self, key1: Any, keys_list: Iterable[Any]) -> Any:
        keys = list(keys_list)
        return keys[np.vecdot(self._stacked(keys, True), self.get_vector(key1, True)).argmax()]

    def closer_than(self, key1: Any, key2: Any) -> list[Any]:
        distances, own = self.distances(key1), self.get_index(key1)
        nearer = np.flatnonzero(distances < distances[self.get_index(key2)])
        return [self.index_to_key[row] for row in nearer.tolist() if row != own]

    def rank(self, key1: Any, key2: Any) -> int:
        return 1 + len(self.closer_than(key1, key2))

    def rank_by_centrality(self, words: Iterable[Any], use_norm: bool = True) -> list[tuple[Any, Any]]:
        return sorted(zip(*self._centralities(words, use_norm)), reverse=True)

    def doesnt_match(self, words: Iterable[Any]) -> Any:
        centralities, known = self._centralities(words, True)
        return min(zip(centralities.tolist(), known))[1]

    def _centralities(self, words: Iterable[Any], norm: bool) -> tuple[np.ndarray, list[Any]]:
        """Return each known word's product with the direction of their mean, and those words."""
        known = [word for word in words if word in self]
        if not known:
            raise ValueError("None of the words has a vector.")
        rows = self._stacked(known, norm)
        return rows.dot(unit_length(np.add.reduce(rows))), known

    def wmdistance(self, document1: Iterable[Any], document2: Iterable[Any], norm: bool = True) -> float:
        """Compute Word Mover's Distance over the known words. It is infinite if a document has none."""
        from lexigraft.kernels.transport import transport_cost

        bags = [Counter(word for word in document if word in self) for document in (document1, document2)]
        if not all(bags):
            return math.inf
        rows = [self._stacked(list(bag), norm).astype(np.float64) for bag in bags]
        first, second = (np.array(list(bag.values()), np.int64) for bag in bags)
        return transport_cost(first, second, _distances(*rows))

    @staticmethod
    def cosine_similarities(vector_1: Any, vectors_all: Any) -> np.ndarray:
        return cosines_with(np.asarray(vectors_all), unit_length(vector_1))

    def _ranked(self, scores: np.ndarray, asked: list[Any], topn: int | None, first: int) -> Any:
        if topn is None:
            return scores
        named = {self.get_index(key, -1) for key in asked if isinstance(key, KEY_TYPES)}
        places, keys = highest(scores, topn + len(named)), self.index_to_key
        best = zip(places.tolist(), scores[places].tolist())
        return [(keys[first + place], score) for place, score in best if first + place not in named][: max(0, topn)]


def _distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Compute the Euclidean distance between each pair of 64-bit rows, by one product of matrices."""
    sums = np.vecdot(first, first)[:, None] + np.vecdot(second, second)
    squares = sums - 2 * (first @ second.T)
    squares[squares < _ROUNDING * sums] = 0
    return np.asarray(np.sqrt(squares))


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    alone = isinstance(given, KEY_TYPES) or (isinstance(given, np.ndarray) and given.ndim == 1)
    return [given] if alone else list(given)
