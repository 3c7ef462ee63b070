"""The fused CPU update: one step of gradient descent for each small group of pairs that share negatives.

A group's focus rows and output rows (its contexts, then the negatives) form a small matrix product. Outputs
go in tiles of six, whose sums stay in registers. Rows are handled by address, and are padded to whole
cache lines. `torch_engine.py` states the same update readably.
"""

from typing import Any

import numpy as np
from numba import njit

from lexigraft.skipgram.lanes import (
    BYTES,
    WIDTH,
    copy_sign,
    larger,
    load,
    prefetch,
    store,
    store_sums,
    total,
    zeros,
)  # fmt: skip

TILE = 6
MAX_GROUP = 16
_SLOTS = 8  # A tile's scores are padded to this many.

_inlined = njit(inline="always", error_model="numpy")


def contexts_per_group(negatives: int) -> int:
    """As many as fill up the last tile."""
    return TILE - negatives % TILE


@njit(nogil=True, cache=True)
def group_pairs(context: np.ndarray, most_contexts: int, most_pairs: int) -> np.ndarray:
    """Where each group begins, and where the last ends. A group holds up to `most_contexts` runs of one context."""
    starts = np.empty(len(context) + 1, np.int64)
    groups, pairs, contexts, previous = 0, most_pairs, 0, -1
    for pair in range(len(context)):
        contexts += context[pair] != previous
        previous = context[pair]
        begins = (pairs >= most_pairs) | (contexts > most_contexts)
        starts[groups] = pair
        groups += begins
        pairs = 1 if begins else pairs + 1
        contexts = 1 if begins else contexts
    starts[groups] = len(context)
    return starts[: groups + 1]


@_inlined
def _score_tile(first: int, second: int, outputs: Any, at: int, row_bytes: int, into: int) -> None:
    """The dot products of two focus rows with six output rows."""
    o0, o1, o2, o3, o4, o5 = (
        outputs[at],
        outputs[at + 1],
        outputs[at + 2],
        outputs[at + 3],
        outputs[at + 4],
        outputs[at + 5],
    )
    a0 = a1 = a2 = a3 = a4 = a5 = b0 = b1 = b2 = b3 = b4 = b5 = zeros()
    for d in range(0, row_bytes, BYTES):
        a, b = load(first + d), load(second + d)
        v0, v1, v2, v3, v4, v5 = (
            load(o0 + d),
            load(o1 + d),
            load(o2 + d),
            load(o3 + d),
            load(o4 + d),
            load(o5 + d),
        )
        a0, a1, a2, a3, a4, a5 = a0 + a * v0, a1 + a * v1, a2 + a * v2, a3 + a * v3, a4 + a * v4, a5 + a * v5
        b0, b1, b2, b3, b4, b5 = b0 + b * v0, b1 + b * v1, b2 + b * v2, b3 + b * v3, b4 + b * v4, b5 + b * v5
    store_sums(into, (a0, a1, a2, a3, a4, a5))
    store_sums(into + 4 * _SLOTS, (b0, b1, b2, b3, b4, b5))


@_inlined
def _steps_and_loss(scores: int, signs: int, count: int, rate: float, loss: Any) -> Any:
    """Replace scores with step sizes, and add to `loss`. Signs are 1 for a context, -1 for a negative, else 0."""
    for d in range(0, 4 * count, BYTES):
        sign = load(signs + d)
        wrongness = zeros() - sign * load(scores + d)
        # e = exp(-|wrongness|), as the 64th power of a short series.
        t = larger(copy_sign(wrongness, -1.0), -20.0) * (1 / 64)
        e = ((((t * (1 / 120) + 1 / 24) * t + 1 / 6) * t + 0.5) * t + 1.0) * t + 1.0
        for _ in range(6):
            e = e * e
        store(scores + d, (copy_sign(1.0 / (e + 1.0) - 0.5, wrongness) + 0.5) * sign * rate)
        # log(1 + e) = 2 artanh(z).
        z = e / (e + 2.0)
        zz = z * z
        log_term = ((((zz * (2 / 9) + 2 / 7) * zz + 2 / 5) * zz + 2 / 3) * zz + 2.0) * z
        loss = loss + (larger(0.0, wrongness) + log_term) * (sign * sign)
    return loss


@_inlined
def _update_tile(
    inputs: Any, count: int, outputs: Any, at: int, steps: Any, first_step: int, row_bytes: int,
    next_inputs: Any, next_outputs: Any, pending: int, in_place: bool,
) -> None:  # fmt: skip
    """Move six output rows, and add their pull to the focus rows or to the rows at `pending`."""
    o0, o1, o2, o3, o4, o5 = (
        outputs[at],
        outputs[at + 1],
        outputs[at + 2],
        outputs[at + 3],
        outputs[at + 4],
        outputs[at + 5],
    )
    for d in range(0, row_bytes, BYTES):
        v0, v1, v2, v3, v4, v5 = (
            load(o0 + d),
            load(o1 + d),
            load(o2 + d),
            load(o3 + d),
            load(o4 + d),
            load(o5 + d),
        )
        # The next group's rows arrive while this one computes.
        for n in range(TILE):
            prefetch(next_outputs[np.uint64(at + n)] + d)
        w0 = w1 = w2 = w3 = w4 = w5 = zeros()
        for m in range(count):
            row = inputs[np.uint64(m)] + d
            prefetch(next_inputs[np.uint64(m)] + d)
            g = steps[np.uint64(first_step + m)]
            g0, g1, g2, g3, g4, g5 = g[0], g[1], g[2], g[3], g[4], g[5]
            u = load(row)
            w0, w1, w2, w3, w4, w5 = (
                w0 + u * g0,
                w1 + u * g1,
                w2 + u * g2,
                w3 + u * g3,
                w4 + u * g4,
                w5 + u * g5,
            )
            if not in_place:
                row = pending + m * row_bytes + d
                u = load(row)
            store(row, u + v0 * g0 + v1 * g1 + v2 * g2 + v3 * g3 + v4 * g4 + v5 * g5)
        # Loaded again, because one word may be drawn twice.
        store(o0 + d, load(o0 + d) + w0)
        store(o1 + d, load(o1 + d) + w1)
        store(o2 + d, load(o2 + d) + w2)
        store(o3 + d, load(o3 + d) + w3)
        store(o4 + d, load(o4 + d) + w4)
        store(o5 + d, load(o5 + d) + w5)


@_inlined
def _address(array: np.ndarray) -> int:
    return np.int64(array.ctypes.data)  # type: ignore[return-value]


@njit(nogil=True, cache=True, error_model="numpy", _nrt=False)
def _run_groups(
    input_table: np.ndarray, output_table: np.ndarray, focus: np.ndarray, context: np.ndarray,
    is_augmented: np.ndarray, starts: np.ndarray, negatives: np.ndarray, rate: float, masks: np.ndarray,
    masked: bool, spare: np.ndarray, rows: np.ndarray, steps: np.ndarray, signs: np.ndarray, slots: np.ndarray,
) -> float:  # fmt: skip
    row_bytes = 4 * input_table.shape[1]
    drawn = negatives.shape[1]
    tiles = drawn // TILE + 1
    first_negative = tiles * TILE - drawn
    unused, pending = _address(spare), _address(spare) + row_bytes
    loss = 0.0
    # Each round looks up the rows of the group after the one that it computes.
    for group in range(-1, len(negatives)):
        inputs, outputs = rows[group & 1, 0], rows[group & 1, 1]
        next_inputs, next_outputs = rows[~group & 1, 0], rows[~group & 1, 1]
        if group + 1 < len(negatives):
            begin, end = starts[group + 1], starts[group + 2]
            for n in range(first_negative):
                next_outputs[n] = unused
            slot = -1
            # Backwards, since a window's last word is the one not yet in the cache.
            for m in range(end - begin):
                pair = end - 1 - m
                slot += (m == 0) or context[pair] != context[pair + 1]
                slots[~group & 1, m] = slot
                next_inputs[m] = _address(input_table) + focus[pair] * row_bytes
                next_outputs[slot] = _address(output_table) + context[pair] * row_bytes
            next_inputs[end - begin] = unused
            for n in range(drawn):
                next_outputs[first_negative + n] = _address(output_table) + negatives[group + 1, n] * row_bytes
        if group < 0:
            continue

        end = starts[group + 1]
        count = end - starts[group]
        even = count + (count & 1)
        for tile in range(tiles):
            for m in range(even):
                place = tile * even + m
                for n in range(TILE):
                    column = tile * TILE + n
                    signs[place, n] = (m < count) * ((column == slots[group & 1, m]) - (column >= first_negative))
            for m in range(0, even, 2):
                into = _address(steps) + 4 * _SLOTS * (tile * even + m)
                _score_tile(inputs[m], inputs[m + 1], outputs, tile * TILE, row_bytes, into)
        loss += total(_steps_and_loss(_address(steps), _address(signs), tiles * even * _SLOTS, rate, zeros()))
        if rate == 0:
            continue

        if tiles == 1 and not masked:
            _update_tile(inputs, count, outputs, 0, steps, 0, row_bytes, next_inputs, next_outputs, 0, True)
            continue
        # The focus rows move only after every tile has seen them, and only where their mask allows.
        for tile in range(tiles):
            _update_tile(
                inputs, count, outputs, tile * TILE, steps, tile * even, row_bytes, next_inputs, next_outputs, pending, False
            )  # fmt: skip
        for m in range(count):
            mask = _address(masks) + row_bytes * is_augmented[end - 1 - m]
            for d in range(0, row_bytes, BYTES):
                pull = pending + m * row_bytes + d
                store(inputs[m] + d, load(inputs[m] + d) + load(pull) * load(mask + d))
                store(pull, zeros())
    return loss


def aligned_zeros(rows: int, columns: int) -> np.ndarray:
    """A float32 table that begins on a cache line. NumPy asks for huge pages, which torch does not."""
    flat = np.zeros(rows * columns + 16, np.float32)
    skip = -flat.ctypes.data % 64 // 4
    return flat[skip : skip + rows * columns].reshape(rows, columns)


def padded_table(rows: int, dim: int) -> np.ndarray:
    """Zeros, with each row padded to whole cache lines. No update changes the padding."""
    return aligned_zeros(rows, -(-dim // 16) * 16)


def run_groups(
    input_table: np.ndarray, output_table: np.ndarray, focus: np.ndarray, context: np.ndarray,
    is_augmented: np.ndarray, starts: np.ndarray, negatives: np.ndarray, rate: float, partition: int | None,
) -> float:  # fmt: skip
    """Update both tables in place, and return the summed loss. A rate of zero only measures.

    Ids are not checked here: the caller must have done so.
    """
    columns = input_table.shape[1]
    assert columns % WIDTH == 0 and input_table.flags.c_contiguous and output_table.flags.c_contiguous
    tiles = negatives.shape[1] // TILE + 1
    masks = aligned_zeros(2, columns)
    masks[0], masks[1, :partition] = 1, 1
    spare = aligned_zeros(1 + MAX_GROUP, columns)
    rows = np.full((2, 2, max(MAX_GROUP + 2, tiles * TILE)), spare.ctypes.data, np.int64)
    steps, signs = aligned_zeros(tiles * MAX_GROUP, _SLOTS), aligned_zeros(tiles * MAX_GROUP, _SLOTS)
    slots = np.zeros((2, MAX_GROUP), np.int32)
    return float(
        _run_groups(
            input_table, output_table, focus, context, is_augmented, starts, negatives, np.float32(rate),
            masks, partition is not None, spare, rows, steps, signs, slots,
        )
    )  # fmt: skip
