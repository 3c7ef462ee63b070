"""Products of a sparse matrix with a table of rows, and Adagrad's step through them, on several threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array

from lexigraft.compiling import compiled
from lexigraft.cores import usable_cores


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
        self._arrays = offsets.astype(np.int32), ids.astype(np.int32), np.ones(len(ids), np.float32)

    def of(self, matrix: np.ndarray) -> np.ndarray:
        sums = np.zeros((len(self._arrays[0]) - 1, matrix.shape[1]), np.float32)
        _add_rows(*self._arrays, np.ascontiguousarray(matrix, np.float32), sums, 0, len(sums))
        return sums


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
