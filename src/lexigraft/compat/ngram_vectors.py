"""A stand-in for gensim's `FastTextKeyedVectors`: an unseen word's vector is the mean of its n-grams'."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lexigraft.compat.keyedvectors import KeyedVectors
from lexigraft.compat.storage import State
from lexigraft.vectors.formats.gensim_saves import Keyed
from lexigraft.vectors.spelling import HashedSpelling, SparseBuckets
from lexigraft.vectors.vectors import Vectors, unit_length

# Buckets that no known word uses share this many rows of small noise, so that no word's vector is zero.
_SPARE_ROWS = 256


class FastTextKeyedVectors(KeyedVectors):
    """Only the buckets in use are stored. `guesser`, if set, stands in for n-grams that no longer fit the vectors."""

    def __init__(self, vector_size: int, min_n: int, max_n: int, bucket: int) -> None:
        super().__init__(vector_size)
        self.min_n, self.max_n, self.bucket = min_n, max_n, bucket
        spare = np.random.default_rng(0).uniform(-1, 1, (_SPARE_ROWS, vector_size)) / vector_size
        self.buckets: Any = SparseBuckets(bucket, np.zeros(0, np.int64), spare.astype(np.float32))
        self.guesser: Vectors | None = None

    def __contains__(self, key: Any) -> bool:
        return self.bucket > 0 or self.has_index_for(key)

    @property
    def vectors_ngrams(self) -> np.ndarray:
        """A copy, with a row for every bucket."""
        return np.asarray(self.buckets[np.arange(self.bucket)].view(np.float32))

    @property
    def vectors_vocab(self) -> np.ndarray:
        """A copy of the words' own rows, whose mean with their n-grams' rows is `vectors`."""
        sums, totals = self.hashed.sums([str(key).encode("utf-8", "replace") for key in self.index_to_key])
        return np.asarray(self.vectors * (totals + 1) - sums)

    @property
    def hashed(self) -> HashedSpelling:
        return HashedSpelling(self.buckets, self.min_n, self.max_n)

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        if key in self.key_to_index or not (self.bucket and isinstance(key, str)):
            return KeyedVectors.get_vector(self, key, norm)
        vector = self.guesser.embed(key) if self.guesser else self.hashed.guess_one(key)
        return unit_length(vector) if norm else vector

    def get_sentence_vector(self, sentence: Sequence[str]) -> np.ndarray:
        return self.get_mean_vector(sentence)

    def to_lexigraft(self) -> Vectors:
        vectors = super().to_lexigraft()
        vectors.own_ngrams = self.hashed if self.bucket and not self.guesser else None
        return vectors

    def sparse_buckets(self) -> SparseBuckets:
        """A loaded model's are all in use."""
        if isinstance(self.buckets, SparseBuckets):
            return self.buckets
        return SparseBuckets(self.bucket, np.arange(self.bucket), np.pad(self.vectors_ngrams, ((0, 1), (0, 0))))

    def _take(self, keyed: Keyed) -> None:
        super()._take(keyed)
        if ngrams := keyed.ngrams:
            self.min_n, self.max_n, self.bucket = ngrams.shortest, ngrams.longest, len(ngrams.buckets)
            self.buckets, self.guesser = ngrams.buckets, None

    def state(self) -> State:
        buckets = self.sparse_buckets()
        settings = {"lengths": [self.min_n, self.max_n], "bucket": self.bucket, "guesser": bool(self.guesser)}
        return {**super().state(), **settings, "buckets": buckets.filled, "ngrams": buckets.rows}

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        (self.min_n, self.max_n), self.bucket = state["lengths"], state["bucket"]
        self.buckets = SparseBuckets(self.bucket, state["buckets"], state["ngrams"])
        self.guesser = super().to_lexigraft() if state["guesser"] else None
