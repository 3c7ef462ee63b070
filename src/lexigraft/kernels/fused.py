"""The fused CPU update: one step of gradient descent for each run of pairs that have the same focus word.

A run's output rows, first its contexts and then its negatives, are processed in tiles of eight. One pass over a tile
computes its dot products in registers, and a second pass applies its updates. Rows are handled by memory address, and
are padded to whole cache lines. `torch_engine.py` has the same update in readable form.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from lexigraft.compiling import compiled
from lexigraft.kernels.lanes import BYTES, load, prefetch, store, zeros
from lexigraft.kernels.tiles import (
    LINE,
    TILE,
    address_of,
    padded_table,
    score_tile,
    steps_and_loss,
    tile_at,
    update_tile,
)

# Row addresses wait in a ring buffer of this size, to be prefetched while earlier runs are computed.
_RING = 64
_RUNS_AHEAD = 2


class Runs(NamedTuple):
    """A batch divided into runs of consecutive pairs that have the same focus word.

    Run `r` holds the pairs from `starts[r]` to `starts[r + 1]`. It uses `counts[r]` of the drawn negatives, starting at
    index `firsts[r]`.
    """

    starts: np.ndarray
    firsts: np.ndarray
    counts: np.ndarray

    @property
    def negatives_needed(self) -> int:
        """Return how many negatives must be drawn to serve all the runs."""
        return int((self.firsts + self.counts).max(initial=0))


class Sharing(NamedTuple):
    """The limits on how pairs share negatives. More sharing is faster, and makes the gradient noisier.

    A run has at most `longest` pairs. One negative stands for up to `repeats` of those pairs, or for `rare_repeats` if
    the focus word's row is `first_rare` or later. Each negative is reused by about `uses` neighbouring runs.
    """

    longest: int = 1
    repeats: int = 1
    rare_repeats: int = 1
    first_rare: int = 0
    uses: int = 1


@compiled(nogil=True)
def _run_starts(focus: np.ndarray, is_augmented: np.ndarray, longest: int) -> np.ndarray:
    """Split the pairs into runs with one focus word and flag, and at most `longest` pairs.

    Return the index at which each run starts, followed by the number of pairs. This takes two passes, because the
    branches of a single pass would be unpredictable.
    """
    changes, starts = np.empty(len(focus) + 1, np.int64), np.empty(len(focus) + 1, np.int64)
    found, before = np.uint64(0), -1
    for pair in range(len(focus)):
        kind = 2 * focus[pair] + is_augmented[pair]
        changes[found] = pair
        found += np.uint64(kind != before)
        before = kind
    changes[found] = len(focus)
    runs = start = 0
    for end in changes[1 : np.int64(found) + 1]:
        while start < end:
            starts[runs] = start
            runs, start = runs + 1, min(start + longest, end)
    starts[runs] = len(focus)
    return starts[: runs + 1]


@compiled(nogil=True)
def negatives_by_length(negatives: int, sharing: Sharing, tile: int) -> np.ndarray:
    """Return a table of how many negatives a run gets, indexed by `[focus word is rare, number of pairs]`.

    Counts are rounded up so that contexts and negatives together fill whole tiles of `tile` rows.
    """
    count_for = np.empty((2, sharing.longest + 1), np.int64)
    for is_rare, repeats in enumerate((sharing.repeats, sharing.rare_repeats)):
        for length in range(sharing.longest + 1):
            # A short run has little to share, so it keeps nearly a full set.
            fewest = max(-(-length * negatives // repeats), negatives - negatives // 5)
            count_for[is_rare, length] = min(length * negatives, fewest + -(length + fewest) % tile)
    return count_for


@compiled(nogil=True)
def plan_runs(focus: np.ndarray, is_augmented: np.ndarray, negatives: int, sharing: Sharing, tile: int = TILE) -> Runs:
    """Split the pairs into runs with one focus word, and assign each run a range of the negatives to be drawn.

    Extra negatives fill each run up to whole tiles of `tile` rows, since empty slots would cost as much time.
    """
    starts, count_for = _run_starts(focus, is_augmented, sharing.longest), negatives_by_length(negatives, sharing, tile)
    runs = len(starts) - 1
    firsts, counts = np.empty(runs, np.int64), np.empty(runs, np.int64)
    taken = 0
    for run in range(runs):
        firsts[run] = taken // sharing.uses
        counts[run] = count_for[int(focus[starts[run]] >= sharing.first_rare), starts[run + 1] - starts[run]]
        taken += counts[run]
    return Runs(starts, firsts, counts)


@njit(inline="always")
def _next_prefetches(ring: np.ndarray, fetched: int, queued: int) -> tuple[tuple[int, int], int]:
    """Return the next two row addresses to prefetch from the ring buffer, and the new count of fetched rows."""
    coming = ring[min(fetched, queued - 1) % _RING], ring[min(fetched + 1, queued - 1) % _RING]
    return coming, min(queued, fetched + 2)


@compiled(nogil=True, error_model="numpy", _nrt=False)
def _descend(
    input_table: np.ndarray, output_table: np.ndarray, focus: np.ndarray, context: np.ndarray, is_augmented: np.ndarray,
    starts: np.ndarray, firsts: np.ndarray, counts: np.ndarray,
    drawn: np.ndarray, negatives: int, rate: float, masks: np.ndarray, spare: np.ndarray,
    outputs: np.ndarray, steps: np.ndarray, weights: np.ndarray, ring: np.ndarray, recent: np.ndarray,
) -> float:  # fmt: skip
    """Take one in-place gradient step of skip-gram for each run of pairs, and return the summed loss.

    This is the compiled loop of `descend`. The arguments from `spare` on are scratch arrays.
    """
    row_bytes, input_base, output_base = 4 * input_table.shape[1], address_of(input_table), address_of(output_table)
    pulls, unused = address_of(spare), address_of(spare) + row_bytes
    queued = fetched = negatives_queued = 0
    loss = 0.0
    for run in range(len(counts)):
        ahead, due = run + _RUNS_AHEAD, queued
        if ahead < len(counts):
            ring[queued % _RING] = input_base + focus[starts[ahead]] * row_bytes
            queued += focus[starts[ahead]] != focus[starts[ahead - 1]]
            for pair in range(starts[ahead], starts[ahead + 1]):
                # Neighbouring windows have most of their words in common.
                word = context[pair]
                ring[queued % _RING] = output_base + word * row_bytes
                queued += recent[word % _RING] != word
                recent[word % _RING] = word
            while negatives_queued < firsts[ahead] + counts[ahead]:
                ring[queued % _RING] = output_base + drawn[negatives_queued] * row_bytes
                queued, negatives_queued = queued + 1, negatives_queued + 1
        # Prefetch now any row that the tile loops have not reached in time, or will not reach.
        while fetched < due or queued - fetched > 3 * TILE:
            for line in range(0, row_bytes, LINE):
                prefetch(ring[fetched % _RING] + line)
            fetched += 1

        first, pairs = starts[run], starts[run + 1] - starts[run]
        row, used = input_base + focus[first] * row_bytes, pairs + counts[run]
        for place in range(pairs):
            outputs[place], weights[place] = output_base + context[first + place] * row_bytes, 1
        weight = np.float32(-pairs * negatives) / np.float32(counts[run])
        for place in range(counts[run]):
            outputs[pairs + place], weights[pairs + place] = (
                output_base + drawn[firsts[run] + place] * row_bytes,
                weight,
            )
        for place in range(2 * TILE):
            outputs[used + place], weights[used + place] = unused + place % TILE * row_bytes, 0

        for at in range(0, used, TILE):
            coming, fetched = _next_prefetches(ring, fetched, queued)
            score_tile(row, tile_at(outputs, at), row_bytes, address_of(steps) + 4 * at, coming[0], coming[1])
        loss += steps_and_loss(address_of(steps), address_of(weights), used, rate)
        if rate == 0:
            continue
        for at in range(0, used, TILE):
            coming, fetched = _next_prefetches(ring, fetched, queued)
            update_tile(row, tile_at(outputs, at), tile_at(steps, at), row_bytes, pulls, coming)
        # The focus row moves only after every tile has seen it, and only where its mask allows.
        mask = address_of(masks) + row_bytes * is_augmented[first]
        for d in range(0, row_bytes, BYTES):
            store(row + d, load(row + d) + load(pulls + d) * load(mask + d))
            store(pulls + d, zeros())
    return loss


def descend(
    tables: tuple[np.ndarray, ...],
    pairs: list[np.ndarray],
    runs: Runs,
    drawn: np.ndarray,
    negatives: int,
    rate: float,
    partition: int | None,
) -> float:
    """Train skip-gram's input and output tables in place, run by run, and return the summed loss.

    `pairs` are the focus words, the contexts and the augmented flags. `drawn` are the sampled negatives, and
    `negatives` is the number for each pair. An augmented pair changes only the first `partition` columns of its input
    row. A rate of zero only measures the loss. The caller must have checked the ids.
    """
    columns = tables[0].shape[1]
    assert 4 * columns % LINE == 0 and all(table.flags.c_contiguous for table in tables)
    assert len(drawn) >= runs.negatives_needed
    masks, spare = padded_table(2, columns), padded_table(1 + TILE, columns)
    masks[0], masks[1, :partition] = 1, 1
    places = int((np.diff(runs.starts) + runs.counts).max(initial=0)) + 2 * TILE
    steps, weights = padded_table(2, places)
    scratch = (
        np.zeros(places, np.int64),
        steps,
        weights,
        np.full(_RING, spare.ctypes.data),
        np.full(_RING, -1, np.int32),
    )
    return float(_descend(*tables, *pairs, *runs, drawn, negatives, np.float32(rate), masks, spare, *scratch))
