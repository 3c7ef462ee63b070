"""Lower bounds on Word Mover's Distance, from the dual of the transport problem.

For any prices `v` on the query's words, the distance to a document is at least

    sum_i a_i * min_j (cost_ij - v_j) + sum_j b_j * v_j

where `a` and `b` are the document's and the query's weights. Raising the prices of words that receive too
little mass tightens the bound, and a round of that costs a few hundredths of an exact solve.
"""

import numpy as np
from numba import njit

# The costs are float32. They and the bounds are lowered by more than rounding could have raised them.
_ROUNDING = 1e-5
_STEP_DECAY = 0.97


@njit(nogil=True, cache=True, fastmath=True)
def to_costs(products: np.ndarray, word_squares: np.ndarray, query_squares: np.ndarray) -> None:
    """Turn dot products into Euclidean distances, in place, erring low."""
    keep = np.float32(1 - _ROUNDING)
    for word in range(len(products)):
        row = products[word]
        for place in range(len(row)):
            square = keep * (word_squares[word] + query_squares[place]) - np.float32(2) * row[place]
            row[place] = np.sqrt(max(np.float32(0), square))


@njit(inline="always")
def _cheapest(costs: np.ndarray, discounts: np.ndarray, index_mask: int) -> tuple[float, int]:
    """The least of `costs + discounts`, rounded down, and its place.

    Non-negative floats order as their bits do, so with the place in the low bits, one vectorised integer
    minimum finds both.
    """
    least = np.int32(0x7FFFFFFF)
    for place in range(len(costs)):
        bits = np.float32(costs[place] + discounts[place]).view(np.int32)
        least = min(least, np.int32(np.int32(bits & ~index_mask) | np.int32(place)))
    return np.int32(least & ~index_mask).view(np.float32), least & index_mask  # type: ignore[return-value]


@njit(inline="always")
def _index_mask(size: int) -> int:
    mask = 1
    while mask < size:
        mask = 2 * mask + 1
    return np.int32(mask)  # type: ignore[return-value]


@njit(nogil=True, cache=True)
def tighten(
    costs: np.ndarray, words: np.ndarray, weights: np.ndarray, query: np.ndarray, discounts: np.ndarray,
    enough: float, reach: float, rounds: int,
) -> float:  # fmt: skip
    """The best bound that up to `rounds` of ascent find, stopping once it is above `enough`.

    `discounts` holds the prices as non-negative amounts off the highest, and is changed in place. Each step
    aims `reach`, as a share, past the best bound so far. Columns past the query's length are padding.
    """
    size, mask = len(query), _index_mask(costs.shape[1])
    received = np.empty(costs.shape[1])
    best = -np.inf
    for _ in range(rounds):
        received[:] = 0
        bound = 0.0
        for place in range(len(words)):
            least, target = _cheapest(costs[words[place]], discounts, mask)
            bound += weights[place] * least * (1 - _ROUNDING)
            received[target] += weights[place]
        imbalance = 0.0
        for target in range(size):
            bound -= query[target] * discounts[target]
            received[target] = received[target] / query[target] - 1
            imbalance += query[target] * received[target] ** 2
        best = max(best, bound)
        if best > enough or imbalance < 1e-12:
            break
        step = (best + reach * abs(best) - bound) / imbalance
        reach *= _STEP_DECAY
        lowest = np.inf
        for target in range(size):
            received[target] = discounts[target] + step * received[target]
            lowest = min(lowest, received[target])
        for target in range(size):
            discounts[target] = received[target] - lowest
    return best


@njit(nogil=True, cache=True)
def bound_all(
    costs: np.ndarray,
    offsets: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
    query: np.ndarray,
    discounts: np.ndarray,
) -> np.ndarray:
    """A bound for every document from one set of prices, at one multiplication for each of its words."""
    mask = _index_mask(costs.shape[1])
    cheapest = np.empty(len(costs), np.float32)
    for word in range(len(costs)):
        cheapest[word] = _cheapest(costs[word], discounts, mask)[0]
    rebate = (query * discounts[: len(query)]).sum()
    bounds = np.empty(len(offsets) - 1)
    for document in range(len(bounds)):
        total = 0.0
        for place in range(offsets[document], offsets[document + 1]):
            total += weights[np.uint64(place)] * cheapest[np.uint32(words[np.uint64(place)])]
        bounds[document] = total * (1 - _ROUNDING) - rebate
    return bounds


@njit(nogil=True, cache=True)
def tighten_each(
    costs: np.ndarray, offsets: np.ndarray, words: np.ndarray, weights: np.ndarray, query: np.ndarray,
    discounts: np.ndarray, documents: np.ndarray, bounds: np.ndarray, enough: float, reach: float, rounds: int,
) -> None:  # fmt: skip
    for document in documents:
        span = slice(offsets[document], offsets[document + 1])
        bound = tighten(costs, words[span], weights[span], query, discounts.copy(), enough, reach, rounds)
        bounds[document] = max(bounds[document], bound)
