"""The exact optimal-transport cost between two bags of words, by the network simplex method.

POT solves the same problem, faster for long documents, but its 175 MB do not fit into lexigraft-core.

The nodes are the first bag's words (the sources), followed by the second bag's words (the targets). A transport plan is
a spanning tree of the nodes, in which `flows[node]` moves between a node and its parent.
"""

import numpy as np

from lexigraft.compiling import compiled

_TOTAL_MASS = 1 << 60
# A saving below this share of the largest cost is rounding error.
_TOLERANCE = 1e-11
# Tuned on random bags of 50 to 1,000 words.
_SOURCES_IN_A_STEP = 4


def transport_cost(first: np.ndarray, second: np.ndarray, costs: np.ndarray) -> float:
    """Return the earth mover's distance between the weights `first` and `second`, each normalised to sum to 1.

    `costs[i, j]` is the cost of moving a unit of weight from `i` to `j`.
    """
    # Integers keep the flows exact. A slight surplus at each source leaves no flow at zero, so that each step
    # lowers the cost and the method cannot cycle.
    scale = len(first) + 1
    masses = np.concatenate([_integer_masses(first, scale) + 1, _integer_masses(second, scale)])
    masses[-1] += len(first)
    costs = np.ascontiguousarray(costs, np.float64)
    flows, prices = _cheapest_tree(masses, costs, _TOLERANCE * float(np.abs(costs).max()))
    return float((flows // scale) @ prices * scale / _TOTAL_MASS)


def _integer_masses(weights: np.ndarray, scale: int) -> np.ndarray:
    """Divide the total mass in proportion to the weights, into positive integer multiples of `scale`."""
    total = _TOTAL_MASS // scale
    weights = np.asarray(weights, np.float64)
    shares = (weights * (total / weights.sum())).astype(np.int64) + 1
    shares[shares.argmax()] += total - shares.sum()
    return np.asarray(shares * scale)


@compiled(nogil=True)
def _cheapest_tree(masses: np.ndarray, costs: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """Find the cheapest transport plan, and return the flow and the unit cost of each node's edge to its parent.

    Each step scans a few sources, and adds the edge that saves the most.
    """
    sources, targets = costs.shape
    parents, flows, prices = _first_tree(masses, costs)
    potentials, depths = _potentials(parents, prices)
    source = idle = 0
    while idle < sources:
        best_source, best_target, lowest = -1, -1, -tolerance
        for _ in range(_SOURCES_IN_A_STEP):
            source = (source + 1) % sources
            for target in range(targets):
                change = costs[source, target] - potentials[sources + target] - potentials[source]
                if change < lowest:
                    best_source, best_target, lowest = source, target, change
        idle += _SOURCES_IN_A_STEP
        if best_source >= 0:
            price = costs[best_source, best_target]
            _add_edge(best_source, sources + best_target, price, sources, parents, flows, prices, depths)
            potentials, depths = _potentials(parents, prices)
            idle = 0
    return flows, prices


@compiled()
def _first_tree(masses: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Build a greedy initial transport plan, and return each node's parent, flow and unit cost.

    Each source, from the last to the root, is emptied into the cheapest targets that have room. `masses` is consumed.
    """
    parents, flows, prices = np.zeros(len(masses), np.int64), np.zeros(len(masses), np.int64), np.zeros(len(masses))
    source = len(costs) - 1
    for _ in range(len(masses) - 1):
        target, price = -1, np.inf
        for each in range(len(costs), len(masses)):
            if masses[each] and (target < 0 or costs[source, each - len(costs)] < price):
                target, price = each, costs[source, each - len(costs)]
        flow = min(masses[source], masses[target])
        masses[source] -= flow
        masses[target] -= flow
        node, parent = (source, target) if masses[target] else (target, source)
        parents[node], flows[node], prices[node] = parent, flow, price
        source -= node == source
    return parents, flows, prices


@compiled()
def _potentials(parents: np.ndarray, prices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each node's potential and depth. The potentials at the ends of an edge add up to its cost."""
    potentials, depths, path = np.zeros(len(parents)), np.zeros(len(parents), np.int64), np.empty_like(parents)
    depths[0] = 1
    for start in range(len(parents)):
        node, length = start, 0
        while not depths[node]:
            path[length], node, length = node, parents[node], length + 1
        for step in range(length - 1, -1, -1):
            node = path[step]
            potentials[node], depths[node] = prices[node] - potentials[parents[node]], depths[parents[node]] + 1
    return potentials, depths


@compiled()
def _add_edge(
    source: int,
    target: int,
    price: float,
    sources: int,
    parents: np.ndarray,
    flows: np.ndarray,
    prices: np.ndarray,
    depths: np.ndarray,
) -> None:
    """Add an edge to the spanning tree in place, as one pivot of the network simplex method.

    As much flow as possible is sent round the cycle that the edge closes, and the edge whose flow falls to zero is
    removed.
    """
    left, right, dry = source, target, -1
    while left != right:
        on_left = depths[left] > depths[right]
        node = left if on_left else right
        if (node < sources) == on_left and (dry < 0 or flows[node] < flows[dry]):
            dry = node
        left, right = (parents[left], right) if on_left else (left, parents[right])
    flow = flows[dry]
    for end in (source, target):
        node = end
        while node != left:
            flows[node] += -flow if (node < sources) == (end < sources) else flow
            node = parents[node]
    # The subtree below the removed edge is attached by the new edge, so the path between the two is reversed.
    node, parent = (source, target) if dry < sources else (target, source)
    while parent != dry:
        above = parents[node]
        parents[node], parent = parent, node
        flows[node], flow = flow, flows[node]
        prices[node], price = price, prices[node]
        node = above
