"""The similarity queries of `KeyedVectors`."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from lexigraft.compat.keyed_rows import KEY_TYPES, KeyedRows
from lexigraft.compat.refusals import refuse_if
from lexigraft.vectors.nearest import highest
from lexigraft.vectors.vectors import unit_length


class KeyedQueries(KeyedRows):
    def get_mean_vector(
        self,
        keys: Sequence[Any],
        weights: Any = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> np.ndarray:
        weights = np.ones(len(keys)) if weights is None else weights
        if not len(keys) or len(weights) != len(keys):
            raise ValueError("A mean needs some keys, and as many weights.")
        total, weight_sum = np.zeros(self.vector_size, self.vectors.dtype), 0.0
        for key, weight in zip(keys, weights):
            if isinstance(key, np.ndarray) or key in self:
                total += weight * (key if isinstance(key, np.ndarray) else self.get_vector(key, pre_normalize))
                weight_sum += abs(float(weight))
            elif not ignore_missing:
                raise KeyError(f"Key '{key}' not present in vocabulary")
        return unit_length(total) if post_normalize else total / (weight_sum or 1)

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
        """With no `topn`, every key's cosine."""
        refuse_if(indexer, "an indexer. Its search is exact")
        terms = [
            item if isinstance(item, tuple | list) else (item, sign)
            for side, sign in ((positive, 1.0), (negative, -1.0))
            for item in _listed(side)
        ]
        keys, weights = [key for key, _ in terms], [weight for _, weight in terms]
        query = self.get_mean_vector(keys, weights, post_normalize=True, ignore_missing=False)
        span = slice(0, restrict_vocab) if restrict_vocab else slice(clip_start, clip_end)
        return self._ranked(self.cosine_similarities(query, self.vectors[span]), keys, topn, span.start)

    def most_similar_cosmul(
        self, positive: Any = None, negative: Any = None, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """3CosMul (Levy and Goldberg 2014)."""
        positive, negative = _listed(positive), _listed(negative)
        if not positive:
            raise ValueError("3CosMul needs a positive key.")

        def product(keys: list[Any]) -> Any:
            vectors = (key if isinstance(key, np.ndarray) else self.get_vector(key, True) for key in keys)
            return np.prod([(1 + candidates @ vector) / 2 for vector in vectors], axis=0)

        candidates = unit_length(self.vectors[:restrict_vocab])
        return self._ranked(product(positive) / (product(negative) + 1e-6), positive + negative, topn, 0)

    def similar_by_key(self, key: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(self, vector: np.ndarray, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.similar_by_key(vector, topn, restrict_vocab)

    def similarity(self, w1: Any, w2: Any) -> Any:
        return self.get_vector(w1, True) @ self.get_vector(w2, True)

    def distance(self, w1: Any, w2: Any) -> Any:
        return 1 - self.similarity(w1, w2)

    def distances(self, word_or_vector: Any, other_words: Sequence[Any] = ()) -> np.ndarray:
        vector = self.get_vector(word_or_vector) if isinstance(word_or_vector, KEY_TYPES) else word_or_vector
        others = self.vectors[[self.get_index(word) for word in other_words]] if len(other_words) else self.vectors
        return 1 - self.cosine_similarities(vector, others)

    def n_similarity(self, ws1: Sequence[Any], ws2: Sequence[Any]) -> Any:
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("One of the lists is empty.")
        first, second = (self.get_mean_vector(each, pre_normalize=False, post_normalize=True) for each in (ws1, ws2))
        return first @ second

    def relative_cosine_similarity(self, wa: Any, wb: Any, topn: int = 10) -> float:
        nearest = self.similar_by_key(wa, topn)
        if not nearest:
            raise ValueError(f"{wa!r} has no neighbours to compare with.")
        return float(self.similarity(wa, wb)) / sum(cosine for _, cosine in nearest)

    def most_similar_to_given(self, key1: Any, keys_list: Iterable[Any]) -> Any:
        return max(keys_list, key=lambda other: self.similarity(key1, other))

    def closer_than(self, key1: Any, key2: Any) -> list[Any]:
        distances, own = self.distances(key1), self.get_index(key1)
        nearer = np.flatnonzero(distances < distances[self.get_index(key2)])
        return [self.index_to_key[row] for row in nearer if row != own]

    def rank(self, key1: Any, key2: Any) -> int:
        return 1 + len(self.closer_than(key1, key2))

    def rank_by_centrality(self, words: Iterable[Any], use_norm: bool = True) -> list[tuple[Any, Any]]:
        known = [word for word in words if word in self]
        if not known:
            raise ValueError("None of the words has a vector.")
        rows = np.vstack([self.get_vector(word, use_norm) for word in known])
        return sorted(zip(rows @ unit_length(rows.mean(axis=0)), known), reverse=True)

    def doesnt_match(self, words: Iterable[Any]) -> Any:
        return self.rank_by_centrality(words)[-1][1]

    def wmdistance(self, document1: Iterable[Any], document2: Iterable[Any], norm: bool = True) -> float:
        """Compute Word Mover's Distance over the known words. It is infinite if a document has none."""
        from scipy.spatial.distance import cdist

        from lexigraft.kernels.transport import transport_cost

        bags = [Counter(word for word in document if word in self) for document in (document1, document2)]
        if not all(bags):
            return math.inf
        rows = [np.vstack([self.get_vector(word, norm) for word in bag]) for bag in bags]
        first, second = (np.array(list(bag.values()), np.int64) for bag in bags)
        return transport_cost(first, second, cdist(*rows))

    @staticmethod
    def cosine_similarities(vector_1: Any, vectors_all: Any) -> np.ndarray:
        rows = np.asarray(vectors_all)
        norms = np.sqrt(np.einsum("ij,ij->i", rows, rows))
        return np.asarray(rows @ unit_length(np.asarray(vector_1)) / np.where(norms > 0, norms, 1))

    def _ranked(self, scores: np.ndarray, asked: list[Any], topn: int | None, first: int) -> Any:
        if topn is None:
            return scores
        named = {self.get_index(key, -1) for key in asked if isinstance(key, KEY_TYPES)}
        best = (place for place in highest(scores, topn + len(named)).tolist() if first + place not in named)
        return [(self.index_to_key[first + place], float(scores[place])) for place in best][: max(0, topn)]


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    alone = isinstance(given, KEY_TYPES) or (isinstance(given, np.ndarray) and given.ndim == 1)
    return [given] if alone else list(given)
