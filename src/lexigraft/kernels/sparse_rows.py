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
    """Return `weights @ table` for a float32 table, computed on several threads."""
    sums = np.zeros((weights.shape[0], table.shape[1]), np.float32)
    _run_on_row_ranges(
        weights, lambda start, stop: _add_rows(weights.indptr, weights.indices, weights.data, table, sums, start, stop)
    )
    return sums


class CompiledRowSums:
    """A compiled, single-threaded version of `RowSums`. It is several times as fast, but Numba takes time to load."""

    def __init__(self, offsets: np.ndarray, ids: np.ndarray) -> None:
        self._offsets, self._ids = offsets.astype(np.int32), ids.astype(np.int32)

    def of(self, matrix: np.ndarray) -> np.ndarray:
        """Return, for each list of ids given to the constructor, the sum of those rows of `matrix`."""
        width, table = matrix.shape[1], matrix
        if 4 * width % LINE or matrix.dtype != np.float32 or not matrix.flags.c_contiguous:
            table = padded_table(*matrix.shape)
            table[:, :width] = matrix
        sums = padded_table(len(self._offsets) - 1, width)
        _sum_rows(self._offsets, self._ids, table, sums)
        return sums[:, :width]


@compiled(nogil=True, _nrt=False)
def _sum_rows(offsets: np.ndarray, ids: np.ndarray, table: np.ndarray, sums: np.ndarray) -> None:
    """Set `sums[i]` to the sum of the rows of `table` listed in `ids[offsets[i]:offsets[i + 1]]`.

    Rows must fill whole cache lines. They are summed in registers, because a plain loop is slow for so few columns.
    """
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
    """Return the dot product of `left[firsts[i]]` with `right[seconds[i]]`, for each `i`."""
    dots = np.empty(len(firsts), np.float32)
    for pair in range(len(dots)):
        first, second, total = left[firsts[pair]], right[seconds[pair]], np.float32(0)
        for column in range(len(first)):
            total += first[column] * second[column]
        dots[pair] = total
    return dots


def descend(weights: csr_array, slopes: np.ndarray, table: np.ndarray, squares: np.ndarray, rate: float) -> None:
    """Take one Adagrad step on `table`, in place, where `slopes` is the gradient with respect to `weights @ table`.

    `squares` has one accumulator of squared gradients for each row of the table.
    """
    by_row = weights.T.tocsr()
    arrays = by_row.indptr, by_row.indices, by_row.data, slopes, table, squares
    _run_on_row_ranges(by_row, lambda start, stop: _descend(*arrays, np.float32(rate), start, stop))


def _run_on_row_ranges(matrix: csr_array, work: Callable[[int, int], None]) -> None:
    """Call `work(start, stop)` on several threads, for ranges of the matrix's rows with about equally many entries.

    The ranges are disjoint, so the result does not depend on the number of threads.
    """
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
    """Add rows `start` to `stop` of the product of a CSR matrix (`offsets`, `ids`, `weights`) and `table` to `sums`."""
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
    """Take an Adagrad step on rows `start` to `stop` of `table`, and update their accumulators in `squares`.

    The gradient is the product of a CSR matrix (`offsets`, `ids`, `weights`) and `slopes`.
    """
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
