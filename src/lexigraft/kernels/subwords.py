"""Subwords around any engine (Bojanowski et al. 2017): a word is its own row plus the mean of its n-grams' rows.

The words of a batch are composed into the table that the engine trains. Afterwards each one's change is handed to
its n-grams, and its own row keeps what they did not take. So an n-gram is touched once for each word of a batch,
where fastText touches it for every occurrence.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from lexigraft.compiling import compiled
from lexigraft.errors import require
from lexigraft.kernels.lanes import BYTES, load, prefetch, store
from lexigraft.kernels.tiles import LINE, address_of
from lexigraft.text.ngrams import Ngrams

_NGRAMS_PART = 0.95
# Words that share n-grams tend to move alike, so their changes add up. Less damping overshoots in the first epochs.
_DAMPING = 6.0
_ROWS_AT_ONCE = 32_768


class SubwordTables(NamedTuple):
    """NumPy's arrays or, for `TorchSubwords`, tensors."""

    composed: Any
    own: Any
    ngrams: Any


class Subwords:
    """Fused loops over NumPy's arrays. The result does not depend on `threads`."""

    def __init__(self, ngrams: Ngrams, threads: int) -> None:
        self._offsets, self._ids = ngrams.offsets, ngrams.ids
        self._shares = (1 / np.maximum(ngrams.totals, 1)).astype(np.float32)
        self._threads = threads

    @contextmanager
    def around(self, tables: SubwordTables, uses: np.ndarray, rate: float) -> Iterator[None]:
        """For one step of an engine, in which word `i` moves its row `uses[i]` times at this `rate`."""
        require(len(uses) <= len(tables.own), "A batch holds an id outside the vocabulary.")
        rows = np.flatnonzero(uses)
        before = self.compose(tables, rows)
        yield
        progress = np.minimum(1, uses[rows] * rate)
        parts, kept = _parts(self._offsets, self._ids, self._shares, rows, progress, len(tables.ngrams))
        self._hand_over(tables, rows, before, parts, kept)

    def compose_all(self, tables: SubwordTables) -> None:
        """A step moves n-grams that other words share, whose composed rows are then out of date."""
        for rows in np.array_split(np.arange(len(tables.own)), len(tables.own) // _ROWS_AT_ONCE + 1):
            self.compose(tables, rows)

    def settle(self, tables: SubwordTables, rows: np.ndarray) -> None:
        """Make these words' own rows add up with their n-grams to the composed rows that they have now."""
        wanted = tables.composed[rows]
        tables.own[rows] += wanted - self.compose(tables, rows)
        self.compose_all(tables)

    def compose(self, tables: SubwordTables, rows: np.ndarray) -> Any:
        """Bring these rows of the composed table up to date, and return a copy of them."""
        copies = np.empty((len(rows), tables.own.shape[1]), np.float32)
        bounds = np.linspace(0, len(rows), 4 * self._threads + 1).astype(int)
        self._each(
            lambda a, b: _compose(*tables, self._offsets, self._ids, self._shares, rows[a:b], copies[a:b]), bounds
        )
        return copies

    def _hand_over(
        self, tables: SubwordTables, rows: np.ndarray, before: Any, parts: np.ndarray, kept: np.ndarray
    ) -> None:
        lines = tables.own.shape[1] * 4 // LINE
        bounds = np.linspace(0, lines, min(lines, self._threads) + 1).astype(int) * LINE
        self._each(lambda a, b: _hand_over(*tables, before, self._offsets, self._ids, rows, parts, kept, a, b), bounds)

    def _each(self, work: Callable[[int, int], None], bounds: np.ndarray) -> None:
        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(work, bounds[:-1], bounds[1:]))


@compiled(nogil=True)
def _parts(
    offsets: np.ndarray, ids: np.ndarray, shares: np.ndarray, rows: np.ndarray, progress: np.ndarray, ngrams: int
) -> tuple[np.ndarray, np.ndarray]:
    """The part of a word's change that each n-gram takes, and the part that is left for each word's own row.

    `progress`, up to 1, is how far each word may have gone to its goal. An n-gram that many moving words share would
    overshoot, so it takes less from each.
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
def _compose(
    composed: np.ndarray, own: np.ndarray, ngrams: np.ndarray, offsets: np.ndarray, ids: np.ndarray,
    shares: np.ndarray, rows: np.ndarray, copies: np.ndarray,
) -> None:  # fmt: skip
    row_bytes, base = 4 * own.shape[1], address_of(ngrams)
    for place, word in enumerate(rows):
        start, copy = address_of(own) + word * row_bytes, address_of(copies) + place * row_bytes
        target = address_of(composed) + word * row_bytes
        for d in range(0, row_bytes, BYTES):
            store(copy + d, load(start + d))
        for at in range(offsets[word], offsets[word + 1]):
            row, coming = base + ids[at] * row_bytes, base + ids[min(at + 3, offsets[word + 1] - 1)] * row_bytes
            for d in range(0, row_bytes, BYTES):
                prefetch(coming + d)
                store(copy + d, load(copy + d) + load(row + d) * shares[word])
        for d in range(0, row_bytes, BYTES):
            store(target + d, load(copy + d))


@compiled(nogil=True)
def _hand_over(
    composed: np.ndarray, own: np.ndarray, ngrams: np.ndarray, before: np.ndarray, offsets: np.ndarray,
    ids: np.ndarray, rows: np.ndarray, parts: np.ndarray, kept: np.ndarray, first_byte: int, stop_byte: int,
) -> None:  # fmt: skip
    """Each thread has some columns to itself. `before` is overwritten with the changes."""
    row_bytes, base = 4 * own.shape[1], address_of(ngrams)
    for place, word in enumerate(rows):
        change, now = address_of(before) + place * row_bytes, address_of(composed) + word * row_bytes
        target = address_of(own) + word * row_bytes
        for d in range(first_byte, stop_byte, BYTES):
            store(change + d, load(now + d) - load(change + d))
            store(target + d, load(target + d) + load(change + d) * kept[place])
        for at in range(offsets[word], offsets[word + 1]):
            row, coming = base + ids[at] * row_bytes, base + ids[min(at + 4, offsets[word + 1] - 1)] * row_bytes
            part = parts[ids[at]]
            for d in range(first_byte, stop_byte, BYTES):
                prefetch(coming + d)
                store(row + d, load(row + d) + load(change + d) * part)
