"""The distance between groups' uses of a word, with its permutation test and its interval.

An observation is the mean use in one unit, such as a speech or a country, within one group (Rodriguez et al. 2023).
"""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numba import njit

from lexigraft.compiling import compiled
from lexigraft.scores.row import Z_95

_AT_ONCE = 200
# A test stops early once this many permutations have reached the distance, or its fitted p is below the other.
_ENOUGH_REACHED = 10
_BEYOND_DOUBT = 1e-5
# With fewer such permutations than this, p comes from the tail that is fitted to the largest ones.
_FEWEST_COUNTED = 5
_LARGEST_KEPT = 30


class Observations(NamedTuple):
    """Each row's group and unit. The rows are sorted by unit, and a unit has at most one in a group."""

    rows: np.ndarray
    groups: np.ndarray
    units: np.ndarray

    def of_groups(self, first: int, second: int) -> "Observations":
        kept = (self.groups == first) | (self.groups == second)
        return Observations(self.rows[kept], (self.groups[kept] == second).astype(int), self.units[kept])

    def means(self) -> np.ndarray:
        members = self.groups == np.arange(self.groups.max() + 1)[:, None]
        return np.asarray((members / members.sum(axis=1, keepdims=True)).astype(np.float32) @ self.rows)


class Difference(NamedTuple):
    distance: float
    low: float
    high: float
    p: float


class Distances:
    """The mean squared distance between each two groups' means, for any labelling of the observations.

    It leaves out every product of a unit with itself, which removes the bias of small samples. So it may be below zero.
    """

    def __init__(self, observations: Observations) -> None:
        rows, self._groups, units = observations
        self._rows = rows - rows.mean(axis=0)
        self._squares, self._sizes = np.einsum("ij,ij->i", self._rows, self._rows), np.bincount(self._groups)
        _, starts, lengths = np.unique(units, return_index=True, return_counts=True)
        self._alike = [starts[lengths == length, None] + np.arange(length) for length in np.unique(lengths)]
        pairs = [block[:, pair] for block in self._alike for pair in map(list, combinations(range(block.shape[1]), 2))]
        self._pairs = np.vstack([np.zeros((0, 2), int), *pairs])
        self._products = np.einsum("ij,ij->i", *self._rows[self._pairs.T])

    def of(self, labellings: np.ndarray) -> np.ndarray:
        """A distance for each row of labels."""
        return distances_of(labellings, self._rows, self._squares, self._sizes, self._pairs, self._products)

    def permuted(self, count: int, generator: np.random.Generator) -> np.ndarray:
        """Labellings in which units of equal size have swapped their labels, and each has shuffled its own."""
        labellings = np.empty((count, len(self._groups)), np.int8)
        for block in self._alike:
            deal_labels(self._groups, block, int(generator.integers(2**63)), labellings)
        return labellings


def difference_between(observations: Observations, permutations: int, generator: np.random.Generator) -> Difference:
    """Permutations are made a few at a time, and only their sums and their largest are kept."""
    distances = Distances(observations)
    observed = float(distances.of(observations.groups[None].astype(np.int8))[0])
    made = reached = 0
    largest, squares, cubes = np.zeros(0), 0.0, 0.0
    while True:
        null = distances.of(distances.permuted(min(_AT_ONCE, permutations - made), generator))
        made, reached = made + len(null), reached + int(np.sum(null >= observed - 1e-7))
        largest = np.sort(np.append(largest, null))[-_LARGEST_KEPT - 1 :]
        squares, cubes = squares + float(np.sum(null**2)), cubes + float(np.sum(null**3))
        p = (reached + 1) / (made + 1)
        if reached < _FEWEST_COUNTED:
            p = max(_fitted_tail(observed, largest, made), reached / made, _least_possible(observations))
        if made == permutations or reached >= _ENOUGH_REACHED or p < _BEYOND_DOUBT:
            break
    variance = squares / made
    skew = cubes / made / variance**1.5 if variance > 1e-18 else 0.0
    return Difference(observed, *_interval(observed, variance, skew, _growth_of_variance(observations)), p)


def adjusted(p: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's (1995) q: the share of false findings among the words with a p this low."""
    from scipy.stats import false_discovery_control

    return np.asarray(false_discovery_control(p))


def _fitted_tail(observed: float, largest: np.ndarray, made: int) -> float:
    """An exponential tail above the lowest of the `largest`, allowing for the error in its fitted scale."""
    count, excess = len(largest) - 1, float((largest - largest[0]).sum())
    if excess <= 0:
        return 1 / (made + 1)
    return float((count + 1) / (made + 1) * (1 + max(0.0, observed - largest[0]) / excess) ** -count)


def _least_possible(observations: Observations) -> float:
    """One in the number of labellings, below which no permutation test can go."""
    sizes = np.bincount(observations.groups).tolist()
    ways = math.lgamma(sum(sizes) + 1) - sum(math.lgamma(size + 1) for size in sizes)
    return math.exp(-min(ways, 700))


def _growth_of_variance(observations: Observations) -> float:
    """How much the estimate's variance grows with each unit of true distance, by the units' influence on it."""
    rows, groups, units = observations
    means, sizes = observations.means(), np.bincount(groups)
    offsets, count = means - means.mean(axis=0), len(means)
    slopes = 4 / (count - 1) * offsets
    influence = np.einsum("ij,ij->i", rows - means[groups], slopes[groups]) / np.sqrt(sizes * (sizes - 1))[groups]
    by_unit = np.bincount(np.unique(units, return_inverse=True)[1], influence)
    return float(by_unit @ by_unit) / max(2 / (count - 1) * float((offsets**2).sum()), 1e-12)


def _interval(observed: float, variance: float, skew: float, growth: float) -> tuple[float, float]:
    """The true distances `t` that lie within `z` standard errors, of `sqrt(variance + growth * t)`, of the estimate."""

    def bound(z: float) -> float:
        if (at_zero := observed + z * math.sqrt(variance)) <= 0:
            return at_zero
        half = z * z * growth / 2
        return observed + half + math.copysign(math.sqrt(max(0.0, half**2 + z * z * (variance + growth * observed))), z)

    # The estimate's upper tail is the longer one (Cornish and Fisher).
    return bound(-Z_95 - max(0.0, skew) * (Z_95**2 - 1) / 6), bound(Z_95)


@njit(inline="always")
def _below(state: np.uint64, bound: int) -> tuple[np.uint64, int]:
    """Step Knuth's linear congruential generator, and return its state and a random number below `bound`."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, np.int64(((state >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))  # type: ignore[return-value]


@compiled(nogil=True)
def deal_labels(labels: np.ndarray, units: np.ndarray, seed: int, labellings: np.ndarray) -> None:
    """Fill each labelling at random: the `units`, which are rows of places, swap labels, and each shuffles its own."""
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
    """Return for each labelling twice the mean product of rows within a group, less twice that between groups.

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
