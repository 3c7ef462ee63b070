"""Sums and means of a matrix's rows, in NumPy alone."""

from functools import cache
from typing import Any

import numpy as np

# Few enough that the gathered rows stay in the processor's cache.
_VALUES_AT_ONCE = 1 << 17
_FEW_ROWS = 256


class RowSums:
    """A plan for summing groups of a matrix's rows. Sum `i` is over the rows `ids[offsets[i]:offsets[i + 1]]`.

    Sums with the same number of rows are computed together.
    """

    def __init__(self, offsets: np.ndarray, ids: np.ndarray) -> None:
        """Group the sums by their number of rows, so that each group can be computed as one array."""
        self._count = len(offsets) - 1
        if self._count == 1:  # Grouping would take longer than one sum does.
            self._groups = (
                [(np.zeros(1, np.intp), ids[offsets[0] : offsets[1], None])] if offsets[1] > offsets[0] else []
            )
            return
        sizes = np.diff(offsets)
        order = np.argsort(sizes, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(sizes[order])) + 1) if len(order) else []
        self._groups = [
            (sums, ids[offsets[sums] + np.arange(sizes[sums[0]])[:, None]].astype(np.intp))
            for sums in groups
            if sizes[sums[0]]
        ]

    def of(self, matrix: np.ndarray) -> np.ndarray:
        """Return a matrix whose row `i` is the sum of group `i`'s rows of `matrix`. An empty group gives zeros."""
        result = np.zeros((self._count, matrix.shape[1]), np.float32)
        for sums, ids in self._groups:
            step = max(1, _VALUES_AT_ONCE // (len(ids) * matrix.shape[1]))
            for start in range(0, len(sums), step):
                part = slice(start, start + step)
                result[sums[part]] = matrix.take(ids[:, part], axis=0).sum(axis=0)
        return result


def mean_of_rows(rows: np.ndarray) -> np.ndarray:
    """Return the mean of a matrix's rows. For a few rows, a product with weights is several times as fast as `mean`."""
    mean: np.ndarray = _equal_weights(len(rows), rows.dtype).dot(rows) if len(rows) <= _FEW_ROWS else rows.mean(axis=0)
    return mean


@cache
def _equal_weights(count: int, dtype: np.dtype[Any]) -> np.ndarray:
    """Return `count` weights of `1 / count`, as floats with the precision of `dtype`."""
    return np.full(count, 1 / count, np.result_type(dtype, np.float16))
