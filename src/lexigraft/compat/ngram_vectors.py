"""A replacement for gensim's `FastTextKeyedVectors`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lexigraft.compat.keyedvectors import KeyedVectors
from lexigraft.compat.storage import State
from lexigraft.vectors.formats.gensim_saves import KeyedContents
from lexigraft.vectors.spelling import HashedSpelling, SparseBuckets
from lexigraft.vectors.vectors import Vectors, unit_length

# Buckets that no known word uses share this many rows of small noise, so that no word's vector is zero.
_SPARE_ROWS = 256


class FastTextKeyedVectors(KeyedVectors):
    """`KeyedVectors` that give an unseen word the mean vector of its character n-grams.

    Only the n-gram buckets in use are stored. After a lexicon is grafted, the n-grams no longer match the word vectors,
    so `guesser` embeds unseen words instead.
    """

    def __init__(self, vector_size: int, min_n: int, max_n: int, bucket: int) -> None:
        """Create vectors with no words, for n-grams of `min_n` to `max_n` characters hashed into `bucket` buckets."""
        super().__init__(vector_size)
        self.min_n, self.max_n, self.bucket = min_n, max_n, bucket
        spare = np.random.default_rng(0).uniform(-1, 1, (_SPARE_ROWS, vector_size)) / vector_size
        self.buckets: Any = SparseBuckets(bucket, np.zeros(0, np.int64), spare.astype(np.float32))
        self.guesser: Vectors | None = None

    def __contains__(self, key: Any) -> bool:
        """Return whether a vector can be given for `key`. With n-grams, that is true of every key."""
        return self.bucket > 0 or self.has_index_for(key)

    @property
    def vectors_ngrams(self) -> np.ndarray:
        """Return a copy of the n-gram vectors, with a row for every bucket."""
        return np.asarray(self.buckets[np.arange(self.bucket)].view(np.float32))

    @property
    def vectors_vocab(self) -> np.ndarray:
        """Compute each word's vector without its n-grams. `vectors` is the mean of this row and the n-grams' rows."""
        sums, totals = self.hashed.sums([str(key).encode("utf-8", "replace") for key in self.index_to_key])
        return np.asarray(self.vectors * (totals + 1) - sums)

    @property
    def hashed(self) -> HashedSpelling:
        """Return the n-gram buckets as a `HashedSpelling`, which computes vectors from a word's spelling."""
        return HashedSpelling(self.buckets, self.min_n, self.max_n)

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        """Return a key's vector, at unit length if `norm`. An unseen word's vector is computed from its n-grams."""
        if key in self.key_to_index or not (self.bucket and isinstance(key, str)):
            return KeyedVectors.get_vector(self, key, norm)
        vector = self.guesser.embed(key) if self.guesser else self.hashed.guess_one(key)
        return unit_length(vector) if norm else vector

    def get_sentence_vector(self, sentence: Sequence[str]) -> np.ndarray:
        """Return the mean of the unit-length vectors of a list of tokens."""
        return self.get_mean_vector(sentence)

    def to_lexigraft(self) -> Vectors:
        """Return the vectors as `lexigraft.Vectors`, with the n-grams unless a lexicon has been grafted."""
        vectors = super().to_lexigraft()
        vectors.own_ngrams = self.hashed if self.bucket and not self.guesser else None
        return vectors

    def sparse_buckets(self) -> SparseBuckets:
        """Return the n-gram table as `SparseBuckets`. A model loaded from a file has every bucket marked as filled."""
        if isinstance(self.buckets, SparseBuckets):
            return self.buckets
        return SparseBuckets(self.bucket, np.arange(self.bucket), np.pad(self.vectors_ngrams, ((0, 1), (0, 0))))

    def _set_contents(self, keyed: KeyedContents) -> None:
        """Replace this object's contents with those of `keyed`, including its n-grams if it has any."""
        super()._set_contents(keyed)
        if ngrams := keyed.ngrams:
            self.min_n, self.max_n, self.bucket = ngrams.shortest, ngrams.longest, len(ngrams.buckets)
            self.buckets, self.guesser = ngrams.buckets, None

    def state(self) -> State:
        """Return the word vectors, the n-gram table and the n-gram settings for `save` to write."""
        buckets = self.sparse_buckets()
        settings = {"lengths": [self.min_n, self.max_n], "bucket": self.bucket, "guesser": bool(self.guesser)}
        return {**super().state(), **settings, "buckets": buckets.filled, "ngrams": buckets.rows}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Load the word vectors, the n-gram table and the n-gram settings from a dict that `state` returned."""
        super().restore(state)
        (self.min_n, self.max_n), self.bucket = state["lengths"], state["bucket"]
        self.buckets = SparseBuckets(self.bucket, state["buckets"], state["ngrams"])
        self.guesser = super().to_lexigraft() if state["guesser"] else None
