"""Products of a sparse matrix with a table of rows, and Adagrad's step through them, on several threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array

from lexigraft.compiling import compiled
from lexigraft.cores import usable_cores
from lexigraft.kernels.lanes import BYTES, load, prefetch, store, zeros
from lexigraft.kernels.tiles import LINE, address_of, padded_table

_ROWS_AHEAD = np.uint64(24)


def weighted_sums(weights: csr_array, table: np.ndarray) -> np.ndarray:
    """`weights @ table`, for a table of 32 bits."""
    sums = np.zeros((weights.shape[0], table.shape[1]), np.float32)
    _in_parts(
        weights, lambda start, stop: _add_rows(weights.indptr, weights.indices, weights.data, table, sums, start, stop)
    )
    return sums


class CompiledRowSums:
    """`RowSums` on one thread, several times as fast for those who can wait for Numba to load."""

    def __init__(self, offsets: np.ndarray, ids: np.ndarray) -> None:
        self._offsets, self._ids = offsets.astype(np.int32), ids.astype(np.int32)

    def of(self, matrix: np.ndarray) -> np.ndarray:
        width, table = matrix.shape[1], matrix
        if 4 * width % LINE or matrix.dtype != np.float32 or not matrix.flags.c_contiguous:
            table = padded_table(*matrix.shape)
            table[:, :width] = matrix
        sums = padded_table(len(self._offsets) - 1, width)
        _sum_rows(self._offsets, self._ids, table, sums)
        return sums[:, :width]


@compiled(nogil=True, _nrt=False)
def _sum_rows(offsets: np.ndarray, ids: np.ndarray, table: np.ndarray, sums: np.ndarray) -> None:
    """Rows are whole cache lines, and are summed in registers. A plain loop is slow for so few columns."""
    row_bytes, rows, into = 4 * table.shape[1], address_of(table), address_of(sums)
    for place in range(len(sums)):
        for d in range(0, row_bytes, BYTES):
            total = zeros()
            for at in range(np.uint64(offsets[place]), np.uint64(offsets[place + 1])):
                prefetch(rows + ids[min(at + _ROWS_AHEAD, np.uint64(len(ids) - 1))] * row_bytes + d)
                total += load(rows + ids[at] * row_bytes + d)
            store(into + place * row_bytes + d, total)


@compiled(nogil=True, fastmath=True)
def paired_dots(left: np.ndarray, firsts: np.ndarray, right: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """The dot product of `left[firsts[i]]` with `right[seconds[i]]`, for each `i`."""
    dots = np.empty(len(firsts), np.float32)
    for pair in range(len(dots)):
        first, second, total = left[firsts[pair]], right[seconds[pair]], np.float32(0)
        for column in range(len(first)):
            total += first[column] * second[column]
        dots[pair] = total
    return dots


def descend(weights: csr_array, slopes: np.ndarray, table: np.ndarray, squares: np.ndarray, rate: float) -> None:
    """One step of Adagrad, with one accumulator in `squares` for each row. `slopes` is the gradient of the sums."""
    by_row = weights.T.tocsr()
    arrays = by_row.indptr, by_row.indices, by_row.data, slopes, table, squares
    _in_parts(by_row, lambda start, stop: _descend(*arrays, np.float32(rate), start, stop))


def _in_parts(matrix: csr_array, work: Callable[[int, int], None]) -> None:
    """Each thread has rows of its own, so the result does not depend on their number."""
    threads = min(8, usable_cores())
    bounds = [*np.searchsorted(matrix.indptr, np.arange(threads) * matrix.nnz / threads), matrix.shape[0]]
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, map(int, bounds[:-1]), map(int, bounds[1:])))


@compiled(nogil=True, fastmath=True)
def _add_rows(
    offsets: np.ndarray,
    ids: np.ndarray,
    weights: np.ndarray,
    table: np.ndarray,
    sums: np.ndarray,
    start: int,
    stop: int,
) -> None:
    for place in range(start, stop):
        total = sums[place]
        for at in range(offsets[place], offsets[place + 1]):
            row, weight = table[ids[at]], weights[at]
            for column in range(len(total)):
                total[column] += weight * row[column]


@compiled(nogil=True, fastmath=True)
def _descend(
    offsets: np.ndarray, ids: np.ndarray, weights: np.ndarray, slopes: np.ndarray, table: np.ndarray,
    squares: np.ndarray, rate: float, start: int, stop: int,
) -> None:  # fmt: skip
    gradient = np.empty(table.shape[1], np.float32)
    for place in range(start, stop):
        if offsets[place] == offsets[place + 1]:
            continue
        gradient[:] = 0
        for at in range(offsets[place], offsets[place + 1]):
            slope, weight = slopes[ids[at]], weights[at]
            for column in range(len(gradient)):
                gradient[column] += weight * slope[column]
        square = np.float32(0)
        for column in range(len(gradient)):
            square += gradient[column] * gradient[column]
        squares[place] += square / len(gradient)
        row, step = table[place], np.float32(rate / np.sqrt(squares[place] + 1e-12))
        for column in range(len(gradient)):
            row[column] -= step * gradient[column]
