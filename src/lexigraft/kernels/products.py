"""Small matrix products of four rows with many columns, where each row and column is a vector given by its address.

A score, a weight or a step is stored at index `GROUP * column + member`, where `member` is the number of the row. Most
products also prefetch the addresses in `coming`: one for every two columns.
"""

from typing import Any

import numpy as np

from lexigraft.kernels.lanes import BYTES, load, load_broadcast, prefetch, store, store_sums, zeros
from lexigraft.kernels.tiles import LINE, helper

GROUP = 4


@helper
def score_columns(rows: Any, columns: np.ndarray, count: int, row_bytes: int, into: int, coming: np.ndarray) -> None:
    """Store at address `into` the dot product of each of four rows with each of an even `count` of columns."""
    r0, r1, r2, r3 = rows
    for pair in range(np.uint64(count // 2)):
        first, second, far = columns[np.uint64(2) * pair], columns[np.uint64(2) * pair + np.uint64(1)], coming[pair]
        a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = zeros()
        for line in range(0, row_bytes, LINE):
            prefetch(far + line)
            for part in range(LINE // BYTES):
                d = line + part * BYTES
                a, b = load(first + d), load(second + d)
                u0, u1, u2, u3 = load(r0 + d), load(r1 + d), load(r2 + d), load(r3 + d)
                a0, a1, a2, a3 = a0 + u0 * a, a1 + u1 * a, a2 + u2 * a, a3 + u3 * a
                b0, b1, b2, b3 = b0 + u0 * b, b1 + u1 * b, b2 + u2 * b, b3 + u3 * b
        store_sums(into + 8 * GROUP * np.int64(pair), (a0, a1, a2, a3, b0, b1, b2, b3))


@helper
def update_columns(
    rows: Any, pulled: Any, masks: Any, columns: np.ndarray, count: int, row_bytes: int, steps: int, coming: np.ndarray
) -> None:
    """Apply a gradient step to `count` columns and to the four rows in `pulled`, with the step sizes at `steps`.

    Each column gains the step-weighted sum of `rows`. Each row of `pulled` gains the step-weighted sum of the columns,
    multiplied by its entry in `masks`. `count` must be even.
    """
    r0, r1, r2, r3 = rows
    for d in range(0, row_bytes, BYTES):
        u0, u1, u2, u3 = load(r0 + d), load(r1 + d), load(r2 + d), load(r3 + d)
        p0 = p1 = p2 = p3 = zeros()
        for pair in range(np.uint64(count // 2)):
            prefetch(coming[pair] + d)
            for half in range(2):
                at = np.uint64(2) * pair + np.uint64(half)
                address, step = columns[at] + d, steps + 4 * GROUP * np.int64(at)
                g0, g1, g2, g3 = (
                    load_broadcast(step),
                    load_broadcast(step + 4),
                    load_broadcast(step + 8),
                    load_broadcast(step + 12),
                )
                v = load(address)
                p0, p1, p2, p3 = p0 + g0 * v, p1 + g1 * v, p2 + g2 * v, p3 + g3 * v
                store(address, v + g0 * u0 + g1 * u1 + g2 * u2 + g3 * u3)
        store(pulled[0] + d, load(pulled[0] + d) + p0 * load(masks[0] + d))
        store(pulled[1] + d, load(pulled[1] + d) + p1 * load(masks[1] + d))
        store(pulled[2] + d, load(pulled[2] + d) + p2 * load(masks[2] + d))
        store(pulled[3] + d, load(pulled[3] + d) + p3 * load(masks[3] + d))


@helper
def sum_columns(rows: Any, columns: np.ndarray, count: int, row_bytes: int, weights: int, coming: np.ndarray) -> None:
    """Set each of four rows to a weighted sum of `count` columns. `count` must be even."""
    for d in range(0, row_bytes, BYTES):
        p0 = p1 = p2 = p3 = q0 = q1 = q2 = q3 = zeros()
        for pair in range(np.uint64(count // 2)):
            prefetch(coming[pair] + d)
            at, w = np.uint64(2) * pair, weights + 8 * GROUP * np.int64(pair)
            a, b = load(columns[at] + d), load(columns[at + np.uint64(1)] + d)
            p0, p1, p2, p3 = (
                p0 + load_broadcast(w) * a,
                p1 + load_broadcast(w + 4) * a,
                p2 + load_broadcast(w + 8) * a,
                p3 + load_broadcast(w + 12) * a,
            )
            q0, q1, q2, q3 = (
                q0 + load_broadcast(w + 16) * b,
                q1 + load_broadcast(w + 20) * b,
                q2 + load_broadcast(w + 24) * b,
                q3 + load_broadcast(w + 28) * b,
            )
        store(rows[0] + d, p0 + q0)
        store(rows[1] + d, p1 + q1)
        store(rows[2] + d, p2 + q2)
        store(rows[3] + d, p3 + q3)


@helper
def add_to_columns(rows: Any, columns: np.ndarray, count: int, row_bytes: int, weights: int) -> None:
    """Add a weighted sum of the four rows to each of `count` columns."""
    r0, r1, r2, r3 = rows
    for column in range(np.uint64(count)):
        address, w = columns[column], weights + 4 * GROUP * np.int64(column)
        g0, g1, g2, g3 = load_broadcast(w), load_broadcast(w + 4), load_broadcast(w + 8), load_broadcast(w + 12)
        for d in range(0, row_bytes, BYTES):
            step = g0 * load(r0 + d) + g1 * load(r1 + d) + g2 * load(r2 + d) + g3 * load(r3 + d)
            store(address + d, load(address + d) + step)
