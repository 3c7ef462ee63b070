"""Many sequences of numbers, kept in two flat arrays."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Sequences(NamedTuple):
    """Integer sequences of different lengths. Sequence `i` is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: np.ndarray
    values: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        """Return the length of each sequence."""
        return np.diff(self.offsets)

    def pairs(self) -> np.ndarray:
        """Return a two-column array with a row `(sequence index, value)` for every value."""
        return np.column_stack([np.repeat(np.arange(len(self.sizes)), self.sizes), self.values])

    def select_by_index(self, numbers: np.ndarray) -> "Sequences":
        """Return the sequences whose indices are `numbers`, in that order."""
        starts, sizes = self.offsets[numbers], self.offsets[numbers + 1] - self.offsets[numbers]
        offsets = np.append(0, np.cumsum(sizes))
        return Sequences(offsets, self.values[np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes)])

    def counts(self, columns: int) -> "csr_array":
        """Return a sparse matrix whose entry `[i, v]` counts how often sequence `i` contains the value `v`."""
        from scipy.sparse import csr_array

        offsets = self.offsets.astype(np.int32 if len(self.values) < 2**31 else np.int64)
        counts = csr_array(
            (np.ones(len(self.values), np.float32), self.values.copy(), offsets), (len(offsets) - 1, columns)
        )
        counts.sum_duplicates()
        return counts


def is_among(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Return a mask of the `values` that are in the sorted array `ordered`. `np.isin` would sort at each call."""
    if not len(ordered):
        return np.zeros(values.shape, bool)
    return np.asarray(ordered.take(ordered.searchsorted(values), mode="clip") == values)
