"""Random labellings for a permutation test, and the distance between groups that each gives."""

import numpy as np
from numba import njit

from lexigraft.compiling import compiled


@njit(inline="always")
def _below(state: np.uint64, bound: int) -> tuple[np.uint64, int]:
    """The next state of a linear congruential generator (Knuth's), and a number below `bound` from its high bits."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, np.int64(((state >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))  # type: ignore[return-value]


@compiled(nogil=True)
def deal_labels(labels: np.ndarray, units: np.ndarray, seed: int, labellings: np.ndarray) -> None:
    """In each labelling, the `units`, which are rows of places, swap their labels, and each shuffles its own."""
    state, (count, size) = np.uint64(seed), units.shape
    order = np.arange(count)
    for labelling in labellings:
        for unit in range(count):
            state, step = _below(state, count - unit)
            order[unit], order[unit + step] = order[unit + step], order[unit]
            for place in range(size):
                labelling[units[unit, place]] = labels[units[order[unit], place]]
            for place in range(size - 1):
                state, step = _below(state, size - place)
                first, second = units[unit, place], units[unit, place + step]
                labelling[first], labelling[second] = labelling[second], labelling[first]


@compiled(nogil=True, fastmath=True, error_model="numpy")
def distances_of(
    labellings: np.ndarray, rows: np.ndarray, squares: np.ndarray, sizes: np.ndarray, pairs: np.ndarray,
    products: np.ndarray,
) -> np.ndarray:  # fmt: skip
    """Twice the mean product of rows within a group, less twice that between groups.

    Left out are each row's product with itself, in `squares`, and the `products` of the `pairs` within one unit.
    """
    count, distances = len(sizes), np.zeros(len(labellings))
    sums = np.empty((count, rows.shape[1]), np.float32)
    left_out, fewer = np.empty((count, count)), np.empty((count, count))
    for number, labels in enumerate(labellings):
        sums[:], left_out[:], fewer[:] = 0, 0, np.diag(sizes)
        for row in range(len(rows)):
            group = np.uint8(labels[row])
            left_out[group, group] += squares[row]
            for column in range(rows.shape[1]):
                sums[group, column] += rows[row, column]
        for pair, (first, second) in enumerate(pairs):
            low, high = min(labels[first], labels[second]), max(labels[first], labels[second])
            left_out[low, high] += products[pair]
            fewer[low, high] += 1
        for low in range(count):
            for high in range(low, count):
                total = (sums[low] * sums[high]).sum() - left_out[low, high]
                mean = total / (sizes[low] * sizes[high] - fewer[low, high])
                distances[number] += 2 * mean / count if low == high else -4 * mean / (count * (count - 1))
    return distances
