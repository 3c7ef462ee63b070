"""Sums of a table's rows over the words around places in a text."""

import numpy as np

from lexigraft.compiling import compiled


@compiled(nogil=True, fastmath=True)
def add_contexts(
    rows: np.ndarray, places: np.ndarray, length: int, bounds: np.ndarray, window: int, table: np.ndarray,
    as_directions: bool, owners: np.ndarray, sums: np.ndarray,
) -> None:  # fmt: skip
    """Add the context of each `rows[place : place + length]` to its owner's sum. A word `d` places away weighs `1 / d`.

    `rows` has each token's row, or -1. `bounds[i]` has the first and the stopping place of use `i`'s document.
    """
    context = np.empty(table.shape[1], np.float32)
    for use, place in enumerate(places):
        context[:] = 0
        for at in range(max(bounds[use, 0], place - window), min(bounds[use, 1], place + length + window)):
            if rows[at] >= 0 and not place <= at < place + length:
                row, weight = table[rows[at]], np.float32(1 / max(place - at, at - place - length + 1))
                for column in range(len(context)):
                    context[column] += weight * row[column]
        square = np.float32(0)
        for column in range(len(context)):
            square += context[column] * context[column]
        scale, total = np.float32(1 / np.sqrt(square + 1e-20) if as_directions else 1), sums[owners[use]]
        for column in range(len(context)):
            total[column] += scale * context[column]
