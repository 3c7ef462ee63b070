"""Building blocks of the fused kernels: scoring and updating a tile of eight output rows, given by their addresses."""

from typing import Any

import numpy as np
from numba import njit

from lexigraft.kernels.lanes import BYTES, copy_sign, load, maximum, prefetch, store, store_sums, total, zeros

# The number of output rows that are processed together.
TILE = 8

# The bytes in a cache line.
LINE = 64

# The decorator for functions that only other compiled functions call.
helper = njit(error_model="numpy", _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)


@helper
def tile_at(values: Any, at: int) -> Any:
    """Return the eight values from index `at` on, as a tuple."""
    return (
        values[at],
        values[at + 1],
        values[at + 2],
        values[at + 3],
        values[at + 4],
        values[at + 5],
        values[at + 6],
        values[at + 7],
    )


@helper
def score_tile(row: int, outputs: Any, row_bytes: int, into: int, coming: int, also_coming: int) -> None:
    """Store at address `into` the dot products of `row` with eight output rows, while prefetching two other rows."""
    o0, o1, o2, o3, o4, o5, o6, o7 = outputs
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = zeros()
    for line in range(0, row_bytes, LINE):
        prefetch(coming + line)
        prefetch(also_coming + line)
        for part in range(LINE // BYTES):
            d = line + part * BYTES
            u = load(row + d)
            s0, s1, s2, s3 = s0 + u * load(o0 + d), s1 + u * load(o1 + d), s2 + u * load(o2 + d), s3 + u * load(o3 + d)
            s4, s5, s6, s7 = s4 + u * load(o4 + d), s5 + u * load(o5 + d), s6 + u * load(o6 + d), s7 + u * load(o7 + d)
    store_sums(into, (s0, s1, s2, s3, s4, s5, s6, s7))


@helper
def steps_and_loss(scores: int, weights: int, count: int, rate: float) -> float:
    """Replace the `count` scores at address `scores` with gradient step sizes, and return their weighted logistic loss.

    A weight is positive for a true context, and below 0 for a negative sample.
    """
    loss = zeros()
    for d in range(0, 4 * count, BYTES):
        weight = load(weights + d)
        error = zeros() - copy_sign(1.0, weight) * load(scores + d)
        # e = exp(-|wrongness|), as the 64th power of a short series.
        t = maximum(copy_sign(error, -1.0), -20.0) * (1 / 64)
        e = ((((t * (1 / 120) + 1 / 24) * t + 1 / 6) * t + 0.5) * t + 1.0) * t + 1.0
        for _ in range(6):
            e = e * e
        store(scores + d, (copy_sign(1.0 / (e + 1.0) - 0.5, error) + 0.5) * weight * rate)
        # log(1 + e) = 2 artanh(z).
        z = e / (e + 2.0)
        zz = z * z
        log_term = ((((zz * (2 / 9) + 2 / 7) * zz + 2 / 5) * zz + 2 / 3) * zz + 2.0) * z
        loss = loss + (maximum(0.0, error) + log_term) * copy_sign(weight, 1.0)
    return total(loss)


@helper
def _update_lanes(address: int, step: float, focus: Any, pull: Any) -> Any:
    """Add `focus * step` to the SIMD vector at `address`, and return `pull` plus `step` times its old value."""
    output = load(address)
    store(address, output + focus * step)
    return pull + output * step


@helper
def update_tile(row: int, outputs: Any, steps: Any, row_bytes: int, pulls: int, coming: tuple[int, int]) -> None:
    """Add a multiple of the focus `row` to each of eight output rows, and accumulate the focus row's update at `pulls`.

    `steps` are the eight step sizes, and `coming` are two rows to prefetch.
    """
    o0, o1, o2, o3, o4, o5, o6, o7 = outputs
    g0, g1, g2, g3, g4, g5, g6, g7 = steps
    for line in range(0, row_bytes, LINE):
        prefetch(coming[0] + line)
        prefetch(coming[1] + line)
        for part in range(LINE // BYTES):
            d = line + part * BYTES
            u = load(row + d)
            # Two accumulators, so that each addition waits less for the previous one.
            a, b = _update_lanes(o0 + d, g0, u, load(pulls + d)), _update_lanes(o1 + d, g1, u, zeros())
            a, b = _update_lanes(o2 + d, g2, u, a), _update_lanes(o3 + d, g3, u, b)
            a, b = _update_lanes(o4 + d, g4, u, a), _update_lanes(o5 + d, g5, u, b)
            store(pulls + d, _update_lanes(o6 + d, g6, u, a) + _update_lanes(o7 + d, g7, u, b))


@helper
def address_of(array: np.ndarray) -> int:
    """Return the memory address of an array's data."""
    return np.int64(array.ctypes.data)  # type: ignore[return-value]


def padded_table(rows: int, dim: int) -> np.ndarray:
    """Allocate a float32 table of zeros whose rows are aligned and padded to whole cache lines.

    No update changes the padding. NumPy allocates the table because it asks for huge pages, which torch does not.
    """
    columns = -(-4 * dim // LINE) * LINE // 4
    flat = np.zeros(rows * columns + LINE // 4, np.float32)
    skip = -flat.ctypes.data % LINE // 4
    return flat[skip : skip + rows * columns].reshape(rows, columns)
