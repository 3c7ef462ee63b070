"""Subword training for any engine (Bojanowski et al. 2017): a word is its own row plus the mean of its n-grams' rows.

The words of a batch are composed into the table that the engine trains. Afterwards each word's change is distributed to
its n-grams, and the remainder goes to the word's own row. So an n-gram is updated once for each distinct word of a
batch, whereas fastText updates it for every occurrence.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from lexigraft.compiling import compiled
from lexigraft.cores import map_on_threads
from lexigraft.errors import require
from lexigraft.kernels.lanes import BYTES, load, prefetch, store
from lexigraft.kernels.tiles import address_of
from lexigraft.text.ngrams import Ngrams

# The largest fraction of a word's change that goes to its n-grams.
_NGRAMS_PART = 0.95
# Words that share n-grams tend to move alike, so their changes add up. Less damping overshoots in the first epochs.
_DAMPING = 6.0
_ROWS_AT_ONCE = 32_768
# How many n-grams ahead rows are prefetched.
_NGRAMS_AHEAD = 8


class SubwordTables(NamedTuple):
    """The tables of a subword model: the composed word vectors, the words' own rows, and the n-grams' rows.

    They are NumPy arrays or, for `TorchSubwords`, tensors.
    """

    composed: Any
    own: Any
    ngrams: Any


class Subwords:
    """Keeps word vectors and n-gram rows consistent, by compiled loops. The result does not depend on `threads`."""

    def __init__(self, ngrams: Ngrams, threads: int) -> None:
        """Store the ids of each word's character n-grams, and the weight that each has in the word's mean vector."""
        self._offsets, self._ids = ngrams.offsets, ngrams.ids
        self._shares = (1 / np.maximum(ngrams.totals, 1)).astype(np.float32)
        self._threads = threads

    @contextmanager
    def around(self, tables: SubwordTables, uses: np.ndarray, rate: float) -> Iterator[None]:
        """Compose the batch's word vectors before an engine's step, and distribute their changes after it.

        The step runs inside the `with` block, and updates word `i` `uses[i]` times at this `rate`. Each word's change
        is then split between its n-grams and its own row.
        """
        require(
            len(uses) <= len(tables.own),
            "A batch holds an id outside the vocabulary. Build the model and the batches from the same vocabulary.",
        )
        rows = np.flatnonzero(uses)
        before = self.compose(tables, rows)
        yield
        progress = np.minimum(1, uses[rows] * rate)
        parts, kept = _change_fractions(self._offsets, self._ids, self._shares, rows, progress, len(tables.ngrams))
        self._distribute_changes(tables, rows, before, parts, kept)

    def compose_all(self, tables: SubwordTables) -> None:
        """Recompute every word's composed vector from its own row and its n-grams.

        A step changes n-grams that other words share, which leaves those words' composed vectors out of date.
        """
        for rows in np.array_split(np.arange(len(tables.own)), len(tables.own) // _ROWS_AT_ONCE + 1):
            self.compose(tables, rows)

    def settle(self, tables: SubwordTables, rows: np.ndarray) -> None:
        """Adjust the own rows of the words in `rows` so that, with their n-grams, they give their current composed
        vectors.

        Then recompute the composed vectors of all words.
        """
        wanted = tables.composed[rows]
        tables.own[rows] += wanted - self.compose(tables, rows)
        self.compose_all(tables)

    def compose(self, tables: SubwordTables, rows: np.ndarray) -> Any:
        """Set these rows of the composed table to own row plus n-gram mean, and return a copy of them."""
        copies = np.empty((len(rows), tables.own.shape[1]), np.float32)
        ngrams = self._offsets, self._ids, self._shares
        map_on_threads(lambda part: _compose(*tables, *ngrams, rows[part], copies[part]), self._split(rows))
        return copies

    def _distribute_changes(
        self, tables: SubwordTables, rows: np.ndarray, before: Any, parts: np.ndarray, kept: np.ndarray
    ) -> None:
        """Distribute each word's change since `before` between its own row and its n-grams.

        `parts` is the fraction that each n-gram takes, and `kept` is the fraction for each word's own row. `before` is
        overwritten.
        """
        map_on_threads(
            lambda part: _keep_changes(tables.composed, tables.own, before[part], rows[part], kept[part]),
            self._split(rows),
        )
        # Each thread has a range of n-grams to itself.
        bounds = [len(tables.ngrams) * thread // self._threads for thread in range(self._threads + 1)]
        arguments = tables.ngrams, before, self._offsets, self._ids, rows, parts
        map_on_threads(lambda span: _add_changes(*arguments, *span), list(pairwise(bounds)))

    def _split(self, rows: np.ndarray) -> list[slice]:
        """Return a slice of the words for each thread, with about as many n-grams in each."""
        work = np.cumsum(self._offsets[rows + 1] - self._offsets[rows] + 1)
        inner = np.searchsorted(work, work[-1:].sum() * np.arange(1, self._threads) // self._threads).tolist()
        return [slice(*span) for span in pairwise([0, *inner, len(rows)])]


@compiled(nogil=True)
def _change_fractions(
    offsets: np.ndarray, ids: np.ndarray, shares: np.ndarray, rows: np.ndarray, progress: np.ndarray, ngrams: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the fraction of a word's change that each n-gram takes, and the fraction left for each word's own row.

    `progress`, at most 1, estimates how far each word in `rows` has moved towards its optimum. An n-gram that many
    moving words share would overshoot, so it takes less from each.
    """
    loads = np.zeros(ngrams, np.float32)
    for place, word in enumerate(rows):
        for at in range(offsets[word], offsets[word + 1]):
            loads[ids[at]] += progress[place] * shares[word]
    parts = np.float32(_NGRAMS_PART) / np.maximum(np.float32(_DAMPING) * loads, np.float32(1))
    kept = np.ones(len(rows), np.float32)
    for place, word in enumerate(rows):
        for at in range(offsets[word], offsets[word + 1]):
            kept[place] -= parts[ids[at]] * shares[word]
    return parts, kept


@compiled(nogil=True)
def _list_ngrams(
    offsets: np.ndarray, ids: np.ndarray, rows: np.ndarray, first: int, stop: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the n-gram ids of the words in `rows`, concatenated, and the index at which each word's ids end.

    Only ids from `first` to `stop` are listed. Spare entries follow the last, so that a loop can look ahead.
    """
    size = _NGRAMS_AHEAD + 1
    for word in rows:
        size += offsets[word + 1] - offsets[word]
    listed, ends, count = np.zeros(size, np.int32), np.empty(len(rows), np.int64), np.uint64(0)
    for place, word in enumerate(rows):
        for ngram in ids[offsets[word] : offsets[word + 1]]:
            listed[count] = ngram
            count += np.uint64((first <= ngram) & (ngram < stop))
        ends[place] = count
    return listed, ends


@compiled(nogil=True)
def _compose(
    composed: np.ndarray, own: np.ndarray, ngrams: np.ndarray, offsets: np.ndarray, ids: np.ndarray,
    shares: np.ndarray, rows: np.ndarray, copies: np.ndarray,
) -> None:  # fmt: skip
    """Set the composed row of each word in `rows`, and its row of `copies`, to its own row plus its n-grams' mean.

    `shares` is the weight of one n-gram in each word's mean.
    """
    row_bytes, base = 4 * own.shape[1], address_of(ngrams)
    listed, ends = _list_ngrams(offsets, ids, rows, 0, len(ngrams))
    first = 0
    for place, word in enumerate(rows):
        start, copy = address_of(own) + word * row_bytes, address_of(copies) + place * row_bytes
        target, share = address_of(composed) + word * row_bytes, shares[word]
        for d in range(0, row_bytes, BYTES):
            store(copy + d, load(start + d))
        for at in range(first, ends[place]):
            row, coming = base + listed[at] * row_bytes, base + listed[at + _NGRAMS_AHEAD] * row_bytes
            for d in range(0, row_bytes, BYTES):
                prefetch(coming + d)
                store(copy + d, load(copy + d) + load(row + d) * share)
        for d in range(0, row_bytes, BYTES):
            store(target + d, load(copy + d))
        first = ends[place]


@compiled(nogil=True)
def _keep_changes(
    composed: np.ndarray, own: np.ndarray, before: np.ndarray, rows: np.ndarray, kept: np.ndarray
) -> None:
    """Overwrite `before` with each word's change, and add the fraction `kept` of the change to the word's own row."""
    row_bytes = 4 * own.shape[1]
    for place, word in enumerate(rows):
        change, now = address_of(before) + place * row_bytes, address_of(composed) + word * row_bytes
        target = address_of(own) + word * row_bytes
        for d in range(0, row_bytes, BYTES):
            store(change + d, load(now + d) - load(change + d))
            store(target + d, load(target + d) + load(change + d) * kept[place])


@compiled(nogil=True)
def _add_changes(
    ngrams: np.ndarray, changes: np.ndarray, offsets: np.ndarray, ids: np.ndarray, rows: np.ndarray,
    parts: np.ndarray, first_ngram: int, stop_ngram: int,
) -> None:  # fmt: skip
    """Add each word's change, scaled by `parts`, to the rows of its n-grams with ids in the given range."""
    row_bytes, base = 4 * ngrams.shape[1], address_of(ngrams)
    listed, ends = _list_ngrams(offsets, ids, rows, first_ngram, stop_ngram)
    first = 0
    for place in range(len(rows)):
        change = address_of(changes) + place * row_bytes
        for at in range(first, ends[place]):
            row, coming = base + listed[at] * row_bytes, base + listed[at + _NGRAMS_AHEAD] * row_bytes
            part = parts[listed[at]]
            for d in range(0, row_bytes, BYTES):
                prefetch(coming + d)
                store(row + d, load(row + d) + load(change + d) * part)
        first = ends[place]
