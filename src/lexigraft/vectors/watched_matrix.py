"""A wrapper that caches a matrix's checksum for as long as no other code can have edited the matrix."""

import math
import sys
from typing import Any

import numpy as np


class WatchedMatrix:
    """A matrix with a cached checksum. Read it as `values`, but pass it to other code only through `lend`."""

    def __init__(self, values: Any) -> None:
        self.values = values
        self._checksums: dict[int, float] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Copy the matrix without its checksum, since other code may hold the copy."""
        return WatchedMatrix, (self.values,)

    def lend(self) -> Any:
        """Return the matrix and clear the cached checksums, since the caller may edit it."""
        self._checksums.clear()
        return self.values

    def checksum(self, rows: int) -> float:
        """Return the sum of the first `rows` rows. It is cached only while no other code holds a reference to them."""
        if (total := self._checksums.get(rows)) is not None:
            return total
        total = float(self.values[:rows].sum(dtype=np.float64))
        if _most_references(self) <= _most_references(WatchedMatrix(np.zeros(1))):
            self._checksums[rows] = total
        return total


def _most_references(watched: WatchedMatrix) -> float:
    """Count the references to the matrix and to each owner of its memory, and return the highest count.

    A view refers to one of those owners, so it is counted too. Mapped or foreign memory counts as infinite.
    """
    owner, most = watched.values, 0
    while owner is not None:
        if not isinstance(owner, np.ndarray | memoryview | bytearray | bytes):
            return math.inf
        most = max(most, sys.getrefcount(owner))
        owner = owner.obj if isinstance(owner, memoryview) else getattr(owner, "base", None)
    return most
