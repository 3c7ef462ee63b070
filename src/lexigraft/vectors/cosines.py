"""The lengths of rows, and their cosines with one vector. No length is cached, because callers may edit a matrix."""

import math
import sys
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from lexigraft.cores import map_on_threads, threads_per_process

# The squares of shorter or longer rows do not fit 32 bits.
_SHORTEST, _LONGEST = 1e-15, 1e19
_ORDINARY_SQUARES = _SHORTEST**2, _LONGEST**2
# NumPy reads a block twice, so it has to stay in a core's cache.
_VALUES_IN_A_BLOCK = 1 << 17
# NumPy reads this many values in about the time that it takes to import Numba, and to load one more of its kernels.
_VALUES_BEFORE_IMPORT, _VALUES_BEFORE_LOADING = 1e9, 2e7
# Waking a thread takes about as long as reading a quarter of these. A few threads use all the memory's bandwidth.
_VALUES_FOR_A_THREAD = 800_000
_MOST_THREADS = 8
# For fewer values than this, NumPy is done in the time that calling the compiled loop takes.
_FEWEST_FUSED_VALUES = 5000

_values_read = 0


def length_of(vector: np.ndarray) -> float:
    """Compute one vector's length."""
    # Unlike `dot`, `vdot` does not warn of an overflow, which the next line handles.
    length = math.sqrt(np.vdot(vector, vector)) if vector.dtype.char in "fd" else 0
    return length if _SHORTEST < length < _LONGEST else math.hypot(*vector.tolist())


@np.errstate(over="ignore")
def lengths_of(rows: np.ndarray) -> np.ndarray:
    """Compute each row's length."""
    rows = rows if rows.dtype.kind == "f" else rows.astype(np.float64)
    return _lengths(np.vecdot(rows, rows), rows)


def scale_rows(rows: np.ndarray) -> np.ndarray:
    """Divide each row by its length. Zero rows stay zero."""
    lengths = lengths_of(rows)
    if np.count_nonzero(lengths) < lengths.size:
        lengths[lengths == 0] = 1
    return np.asarray(rows / lengths[..., None])


def scale_table(matrix: np.ndarray) -> np.ndarray:
    """Scale each row to unit length like `scale_rows`, but with a compiled loop once enough calls repay loading it.

    The last digit of a value may then differ, so training does not use this function.
    """
    if not _is_worth_compiling(matrix):
        return scale_rows(matrix)
    units, squares = np.empty(matrix.shape, np.float32), np.empty(len(matrix), np.float32)
    _compiled_loops().fill_units(_contiguous_view(matrix), units, squares)
    if not _are_in_float32_range(squares):
        extreme = (squares <= _SHORTEST**2) | np.isinf(squares)
        units[extreme] = scale_rows(matrix[extreme])
    return units


def cosine(first: np.ndarray, second: np.ndarray) -> Any:
    """Compute the cosine of two vectors. It is 0 if either is zero."""
    lengths = length_of(first) * length_of(second)
    if _SHORTEST < lengths < _LONGEST and first.dtype.char in "fd":
        return first.dot(second) / lengths
    return np.result_type(first, np.float16).type(first.astype(np.float64).dot(second) / (lengths or 1))


def cosines_with(matrix: np.ndarray, query: np.ndarray, for_zeros: float = 0.0) -> np.ndarray:
    """Compute each row's cosine with a `query` of unit length, reading the matrix once. Zero rows get `for_zeros`."""
    if query.shape != matrix.shape[1:]:
        raise ValueError(f"A vector of the shape {query.shape} cannot be compared with rows of {matrix.shape[1:]}.")
    if query.dtype.char == "f" and _is_worth_compiling(matrix):
        return _compiled_cosines(matrix, query, for_zeros)
    return _numpy_cosines(matrix, query, for_zeros)


def _numpy_cosines(matrix: np.ndarray, query: np.ndarray, for_zeros: float) -> np.ndarray:
    """Compute each row's cosine with a unit-length `query` in NumPy. Zero rows get `for_zeros`."""
    dots, squares = _numpy_products(matrix, query)
    if _are_in_float32_range(squares):
        dots /= np.sqrt(squares)
        return dots
    lengths = _lengths(squares, matrix)
    return np.asarray(np.divide(dots, lengths, out=np.full_like(dots, for_zeros), where=lengths != 0))


def _are_in_float32_range(squares: np.ndarray) -> bool:
    """Return whether all squared lengths are safely within float32's range, so neither near zero nor overflowing.

    On few values, `argmin` is several times as fast as `min`.
    """
    lowest, highest = _ORDINARY_SQUARES
    return not squares.size or (squares.item(squares.argmin()) > lowest and squares.item(squares.argmax()) < highest)


def _lengths(squares: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the rows' lengths from their `squares`, recomputing very short and very long rows in float64."""
    lengths: np.ndarray = np.sqrt(squares)
    if not _are_in_float32_range(squares):
        extreme = (lengths <= np.float32(_SHORTEST)) | np.isinf(lengths)
        again = np.linalg.norm(rows[extreme].astype(np.float64), axis=-1)
        lengths[extreme] = np.minimum(again, np.finfo(lengths.dtype).max)
    return lengths


def _is_worth_compiling(matrix: np.ndarray) -> bool:
    """Return whether to use a compiled loop for this matrix, and add its size to the count of values processed.

    The answer is yes for float32 rows, once earlier calls have taken as long as loading the loop will.
    """
    global _values_read
    earlier, _values_read = _values_read, _values_read + matrix.size
    if matrix.size < _FEWEST_FUSED_VALUES or earlier < (
        _VALUES_BEFORE_LOADING if "numba" in sys.modules else _VALUES_BEFORE_IMPORT
    ):
        return False
    has_whole_rows = matrix.strides[1] == 4 and matrix.strides[0] >= 4 * matrix.shape[1] and matrix.flags.aligned
    return has_whole_rows and matrix.dtype == np.float32


@np.errstate(over="ignore")
def _numpy_products(matrix: np.ndarray, query: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's dot product with the query, and with itself."""
    if matrix.size <= _VALUES_IN_A_BLOCK and matrix.dtype.kind == "f":
        return matrix.dot(query), np.vecdot(matrix, matrix)
    dots, squares = np.empty((2, len(matrix)), np.result_type(matrix, query, np.float16))
    step = max(1, _VALUES_IN_A_BLOCK // max(1, len(query)))
    for start in range(0, len(matrix), step):
        rows = matrix[start : start + step].astype(dots.dtype, copy=False)
        np.matmul(rows, query, out=dots[start : start + step])
        np.vecdot(rows, rows, out=squares[start : start + step])
    return dots, squares


def _compiled_cosines(matrix: np.ndarray, query: np.ndarray, for_zeros: float) -> np.ndarray:
    """Compute the cosines in a compiled loop, on several threads if the matrix is large."""
    fill_cosines = _compiled_loops().fill_cosines
    rows, query, cosines = _contiguous_view(matrix), query.copy(), np.empty(len(matrix), np.float32)
    threads = min(matrix.size // _VALUES_FOR_A_THREAD, _MOST_THREADS)
    if threads < 2:
        extreme = fill_cosines(rows, query, cosines, *_ORDINARY_SQUARES)
    else:
        threads = min(threads, threads_per_process(None))
        parts = [slice(len(rows) * part // threads, len(rows) * (part + 1) // threads) for part in range(threads)]
        extreme = any(
            map_on_threads(lambda part: fill_cosines(rows[part], query, cosines[part], *_ORDINARY_SQUARES), parts)
        )
    if extreme:
        again = np.flatnonzero(np.isnan(cosines))
        cosines[again] = _numpy_cosines(matrix[again], query, for_zeros)
    return cosines


@cache
def _compiled_loops() -> ModuleType:
    """Import and return the module of compiled loops, and with it Numba, on first use."""
    from lexigraft.vectors import fused_cosines

    return fused_cosines


def _contiguous_view(matrix: np.ndarray) -> np.ndarray:
    """Return a read-only contiguous view of a matrix. Any padding between rows becomes extra columns, to be ignored."""
    view = matrix.view() if matrix.flags.c_contiguous else as_strided(matrix, (len(matrix), matrix.strides[0] // 4))
    view.setflags(write=False)  # Mapped and ordinary matrices then share one compiled loop.
    return view
