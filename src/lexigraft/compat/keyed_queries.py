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
from lexigraft.vectors.nearest import top_indices
from lexigraft.vectors.row_sums import mean_of_rows
from lexigraft.vectors.vectors import unit_length

# A squared distance below this share of the two squared lengths is rounding error.
_ROUNDING = 1e-14


class KeyedQueries(KeyedRows):
    """The part of `KeyedVectors` that answers similarity queries."""

    def get_mean_vector(
        self,
        keys: Sequence[Any],
        weights: Any = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> np.ndarray:
        """Return the weighted mean of the vectors of `keys`, which may also contain vectors.

        `pre_normalize` scales each key's vector to unit length first, and `post_normalize` scales the mean. Unknown
        keys are skipped, or raise KeyError if `ignore_missing` is false. If no key is known, the mean is zero.
        """
        if not len(keys) or (weights is not None and len(weights) != len(keys)):
            raise ValueError("Give at least one key and, if you give weights, one weight for each key.")
        index = self.key_to_index
        known = [key for key in keys if isinstance(key, np.ndarray) or key in index or key in self]
        if len(known) < len(keys):
            has_vector = [isinstance(key, np.ndarray) or key in self for key in keys]
            if not ignore_missing:
                raise KeyError(f"Key '{list(keys)[has_vector.index(False)]}' not present in vocabulary")
            if not known:
                return np.zeros(self.vector_size, self.vectors.dtype)
            weights = None if weights is None else list(compress(weights, has_vector))
        rows = self._query_rows(known, pre_normalize)
        if weights is None:
            mean = mean_of_rows(rows)
            return unit_length(mean) if post_normalize else mean
        weights = np.asarray(weights, rows.dtype)
        total = weights.dot(rows)
        return unit_length(total) if post_normalize else total / (sum(map(abs, weights.tolist())) or 1)

    def _query_rows(self, keys: list[Any], norm: bool) -> np.ndarray:
        """Stack the vectors of `keys`, at unit length if `norm`. An item that is already a vector is used unchanged."""
        try:
            return self._stack_vectors(keys, norm)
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
        """Return the `topn` keys nearest to the sum of `positive` minus `negative`, as `(key, cosine)` pairs.

        Each side is a key, a vector, or a list of keys, vectors or `(key, weight)` pairs. The query's own keys are left
        out. Only the rows from `clip_start` to `clip_end`, or the first `restrict_vocab`, are searched. With
        `topn=None`, return an array of all those rows' cosines.
        """
        refuse_if(indexer, "an indexer. Its search is exact")
        terms = [
            item if isinstance(item, (tuple, list)) else (item, sign)
            for side, sign in ((positive, 1.0), (negative, -1.0))
            for item in _as_list(side)
        ]
        keys, weights = [key for key, _ in terms], [weight for _, weight in terms]
        query = self.get_mean_vector(keys, weights, post_normalize=True, ignore_missing=False)
        span = slice(0, restrict_vocab) if restrict_vocab else slice(clip_start, clip_end)
        return self._top_keys(cosines_with(self.vectors[span], query), keys, topn, span.start)

    def most_similar_cosmul(
        self, positive: Any = None, negative: Any = None, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """Return the `topn` best `(key, score)` pairs for an analogy, by 3CosMul (Levy and Goldberg 2014).

        A key's similarities to `positive` are multiplied, and divided by those to `negative`. With `topn=None`, return
        an array of all scores.
        """
        positive, negative = _as_list(positive), _as_list(negative)
        if not positive:
            raise ValueError("most_similar_cosmul needs at least one key in positive.")

        terms = self._query_rows(positive + negative, True) / 2
        shifted = [cosines_with(self.vectors[:restrict_vocab], term) + 0.5 for term in terms]
        pulls, pushes = shifted[: len(positive)], shifted[len(positive) :] or [1]
        scores = reduce(mul, pulls) / (reduce(mul, pushes) + 1e-6)
        return self._top_keys(scores, positive + negative, topn, 0)

    def similar_by_key(self, key: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """Return the `topn` keys nearest to `key`, as `(key, cosine)` pairs. See `most_similar`."""
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """Return the `topn` keys nearest to `word`, as `(key, cosine)` pairs. See `most_similar`."""
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(self, vector: np.ndarray, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """Return the `topn` keys nearest to `vector`, as `(key, cosine)` pairs. See `most_similar`."""
        return self.similar_by_key(vector, topn, restrict_vocab)

    def similarity(self, w1: Any, w2: Any) -> Any:
        """Return the cosine similarity of two keys."""
        return cosine(self.get_vector(w1), self.get_vector(w2))

    def distance(self, w1: Any, w2: Any) -> Any:
        """Return the cosine distance of two keys: 1 minus their similarity."""
        return 1 - self.similarity(w1, w2)

    def distances(self, word_or_vector: Any, other_words: Sequence[Any] = ()) -> np.ndarray:
        """Return the cosine distances from a key or vector to each of `other_words`, or by default to every key."""
        vector = self.get_vector(word_or_vector) if isinstance(word_or_vector, KEY_TYPES) else word_or_vector
        others = self.vectors[np.array(list(map(self.get_index, other_words)))] if len(other_words) else self.vectors
        return 1 - self.cosine_similarities(vector, others)

    def n_similarity(self, ws1: Sequence[Any], ws2: Sequence[Any]) -> Any:
        """Return the cosine similarity of the mean vectors of two lists of keys. Unknown keys are skipped."""
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("n_similarity needs at least one key in each list.")
        return cosine(self.get_mean_vector(ws1, None, False), self.get_mean_vector(ws2, None, False))

    def relative_cosine_similarity(self, wa: Any, wb: Any, topn: int = 10) -> float:
        """Return the similarity of `wa` and `wb`, divided by the summed similarities of `wa`'s `topn` neighbours."""
        nearest = self.similar_by_key(wa, topn)
        if not nearest:
            raise ValueError(f"{wa!r} has no neighbours to compare with.")
        return float(self.similarity(wa, wb)) / sum(each for _, each in nearest)

    def most_similar_to_given(self, key1: Any, keys_list: Iterable[Any]) -> Any:
        """Return the key in `keys_list` that has the highest cosine with `key1`."""
        keys = list(keys_list)
        return keys[np.vecdot(self._stack_vectors(keys, True), self.get_vector(key1, True)).argmax()]

    def closer_than(self, key1: Any, key2: Any) -> list[Any]:
        """Return all other keys that are closer to `key1` than `key2` is, in the order of their rows."""
        distances, own = self.distances(key1), self.get_index(key1)
        nearer = np.flatnonzero(distances < distances[self.get_index(key2)])
        return [self.index_to_key[row] for row in nearer.tolist() if row != own]

    def rank(self, key1: Any, key2: Any) -> int:
        """Return the rank of `key2` among the neighbours of `key1`. The nearest has rank 1."""
        return 1 + len(self.closer_than(key1, key2))

    def rank_by_centrality(self, words: Iterable[Any], use_norm: bool = True) -> list[tuple[Any, Any]]:
        """Return `(score, word)` for each known word, from the most to the least similar to the words' mean."""
        return sorted(zip(*self._centralities(words, use_norm)), reverse=True)

    def doesnt_match(self, words: Iterable[Any]) -> Any:
        """Return the word that is least similar to the mean of `words`. Unknown words are skipped."""
        centralities, known = self._centralities(words, True)
        return min(zip(centralities.tolist(), known))[1]

    def _centralities(self, words: Iterable[Any], norm: bool) -> tuple[np.ndarray, list[Any]]:
        """Return each known word's dot product with the unit-length mean of the words, and the list of known words."""
        known = [word for word in words if word in self]
        if not known:
            raise ValueError("None of the words has a vector.")
        rows = self._stack_vectors(known, norm)
        return rows.dot(unit_length(np.add.reduce(rows))), known

    def wmdistance(self, document1: Iterable[Any], document2: Iterable[Any], norm: bool = True) -> float:
        """Compute the Word Mover's Distance between two lists of tokens, with unit-length vectors if `norm`.

        Unknown words are skipped. The distance is infinite if a document has no known word.
        """
        from lexigraft.kernels.transport import transport_cost

        bags = [Counter(word for word in document if word in self) for document in (document1, document2)]
        if not all(bags):
            return math.inf
        rows = [self._stack_vectors(list(bag), norm).astype(np.float64) for bag in bags]
        first, second = (np.array(list(bag.values()), np.int64) for bag in bags)
        return transport_cost(first, second, _euclidean_distances(*rows))

    @staticmethod
    def cosine_similarities(vector_1: Any, vectors_all: Any) -> np.ndarray:
        """Return the cosine of `vector_1` with each row of `vectors_all`."""
        return cosines_with(np.asarray(vectors_all), unit_length(vector_1))

    def _top_keys(self, scores: np.ndarray, asked: list[Any], topn: int | None, first: int) -> Any:
        """Return the `topn` best `(key, score)` pairs, without the keys `asked`, or just `scores` if `topn` is None.

        `first` is the row to which `scores[0]` belongs.
        """
        if topn is None:
            return scores
        named = {self.get_index(key, -1) for key in asked if isinstance(key, KEY_TYPES)}
        places, keys = top_indices(scores, topn + len(named)), self.index_to_key
        best = zip(places.tolist(), scores[places].tolist())
        return [(keys[first + place], score) for place, score in best if first + place not in named][: max(0, topn)]


def _euclidean_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Compute the Euclidean distance from each float64 row of `first` to each of `second`, by one matrix product."""
    sums = np.vecdot(first, first)[:, None] + np.vecdot(second, second)
    squares = sums - 2 * (first @ second.T)
    squares[squares < _ROUNDING * sums] = 0
    return np.asarray(np.sqrt(squares))


def _as_list(given: Any) -> list[Any]:
    """Return a query as a list: empty for None, and with one item for a single key or vector."""
    if given is None:
        return []
    alone = isinstance(given, KEY_TYPES) or (isinstance(given, np.ndarray) and given.ndim == 1)
    return [given] if alone else list(given)
