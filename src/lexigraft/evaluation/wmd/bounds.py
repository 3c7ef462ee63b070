"""Lower bounds on Word Mover's Distance, from the dual of the transport problem.

The costs are a metric, so mass that a document and the query have on the same word stays where it is. For any
prices `v` on the query's words, moving the rest costs at least

    sum_i a_i * min_j (cost_ij - v_j) + sum_j b_j * v_j

where `a` and `b` are what is left of the document's and the query's weights. Raising the prices of words that
receive too little mass tightens the bound, and a round of that costs a few thousandths of an exact solve.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from lexigraft.compiling import compiled

# The costs are float32. They and the bounds are lowered by more than rounding could have raised them.
_ROUNDING = 1e-5
_STEP_DECAY = 0.97
INFINITE_COST = 1e30


class Query(NamedTuple):
    """A query document prepared for computing bounds. `weights` are the weights of its words.

    `costs` has a row for each indexed word and a column for each query word. `columns` gives each indexed word's column
    in the query, or -1. A word's cost to its own column is `INFINITE_COST`, as are the discounts of the columns past
    `weights`, which are padding.
    """

    costs: np.ndarray
    columns: np.ndarray
    weights: np.ndarray


@compiled(nogil=True, fastmath=True)
def to_costs(products: np.ndarray, word_squares: np.ndarray, query_squares: np.ndarray) -> None:
    """Turn dot products into Euclidean distances in place, given the squared norms. The distances err low."""
    keep = np.float32(1 - _ROUNDING)
    for word in range(len(products)):
        row = products[word]
        for place in range(len(row)):
            square = keep * (word_squares[word] + query_squares[place]) - np.float32(2) * row[place]
            row[place] = np.sqrt(max(np.float32(0), square))


@njit(inline="always")
def _cheapest(costs: np.ndarray, word: int, discounts: np.ndarray, index_mask: int) -> tuple[float, int]:
    """Return the minimum of `costs[word] + discounts`, rounded down, and its column.

    Non-negative floats order as their bits do, so with the column in the low bits, one vectorised integer minimum finds
    both.
    """
    least = np.int32(0x7FFFFFFF)
    for place in range(len(discounts)):
        bits = np.float32(costs[np.uint32(word), place] + discounts[place]).view(np.int32)
        least = min(least, np.int32(np.int32(bits & ~index_mask) | np.int32(place)))
    return np.int32(least & ~index_mask).view(np.float32), least & index_mask  # type: ignore[return-value]


@njit(inline="always")
def _index_mask(size: int) -> int:
    """Return the smallest bit mask of the form 2**k - 1 that is at least `size`."""
    mask = 1
    while mask < size:
        mask = 2 * mask + 1
    return np.int32(mask)  # type: ignore[return-value]


@compiled(nogil=True, error_model="numpy")
def tighten(
    query: Query,
    words: np.ndarray,
    weights: np.ndarray,
    discounts: np.ndarray,
    enough: float,
    reach: float,
    rounds: int,
) -> float:
    """Return a lower bound on one document's distance to the query, by up to `rounds` steps of dual ascent.

    `words` and `weights` are the document's. The ascent stops once the bound is above `enough`. `discounts` holds the
    prices as non-negative amounts off the highest, and is changed in place. Each step aims past the best bound so far
    by the share `reach`.
    """
    costs, size, mask = query.costs, len(query.weights), _index_mask(len(discounts))
    supply, demand = weights.copy(), query.weights.copy()
    for place in range(len(words)):
        column = query.columns[words[place]]
        if column >= 0:
            shared = min(supply[place], demand[column])
            supply[place] -= shared
            demand[column] -= shared
    excess = np.empty(len(discounts))
    best = -np.inf
    for _ in range(rounds):
        excess[:] = 0
        bound = 0.0
        for place in range(len(words)):
            least, target = _cheapest(costs, words[place], discounts, mask)
            bound += supply[place] * least
            excess[target] += supply[place]
        bound *= 1 - _ROUNDING
        imbalance = 0.0
        for target in range(size):
            bound -= demand[target] * discounts[target]
            excess[target] = (excess[target] - demand[target]) / query.weights[target]
            imbalance += query.weights[target] * excess[target] ** 2
        best = max(best, bound)
        if best > enough or imbalance < 1e-12:
            break
        step = (best + reach * abs(best) - bound) / imbalance
        reach *= _STEP_DECAY
        lowest = np.inf
        for target in range(size):
            excess[target] = discounts[target] + step * excess[target]
            lowest = min(lowest, excess[target])
        for target in range(size):
            discounts[target] = excess[target] - lowest
    return best


@compiled(nogil=True)
def bound_all(
    query: Query, offsets: np.ndarray, words: np.ndarray, weights: np.ndarray, discounts: np.ndarray
) -> np.ndarray:
    """Return a lower bound on every document's distance to the query, from one set of prices (`discounts`).

    `offsets`, `words` and `weights` are the documents in CSR form. It costs one multiplication for each word.
    """
    mask = _index_mask(len(discounts))
    cheapest = np.empty(len(query.costs), np.float32)
    for word in range(len(cheapest)):
        cheapest[word] = _cheapest(query.costs, word, discounts, mask)[0] * (1 - _ROUNDING)
    rebate = (query.weights * discounts[: len(query.weights)]).sum()
    bounds = np.empty(len(offsets) - 1)
    for document in range(len(bounds)):
        total = -rebate
        for place in range(offsets[document], offsets[document + 1]):
            row, weight = np.uint32(words[np.uint64(place)]), weights[np.uint64(place)]
            column = query.columns[row]
            if column >= 0:
                shared = min(weight, query.weights[column])
                weight -= shared
                total += shared * discounts[column]
            total += weight * cheapest[row]
        bounds[document] = total - _ROUNDING * rebate
    return bounds


@compiled(nogil=True)
def tighten_each(
    query: Query, offsets: np.ndarray, words: np.ndarray, weights: np.ndarray, discounts: np.ndarray,
    documents: np.ndarray, bounds: np.ndarray, enough: float, reach: float, rounds: int,
) -> None:  # fmt: skip
    """Improve the lower `bounds` of the given `documents` in place, by a dual ascent from `discounts` for each."""
    for document in documents:
        span = slice(offsets[document], offsets[document + 1])
        bound = tighten(query, words[span], weights[span], discounts.copy(), enough, reach, rounds)
        bounds[document] = max(bounds[document], bound)
