"""Drawing negatives from the unigram distribution raised to a power."""

import numpy as np
from numba import njit

from lexigraft.corpus.shuffling import below, fraction, random_bits

# A set of negatives returns after this many groups: late enough to meet other focus words, and soon enough
# to be in the cache still.
_RETURN_AFTER = 16


def noise_distribution(counts: np.ndarray, power: float) -> np.ndarray:
    weights = np.where(counts > 0, counts.astype(np.float64), 1.0) ** power * (counts > 0)
    return np.asarray(weights / weights.sum())


@njit(cache=True)
def alias_table(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Walker's tables: draw a row evenly, keep it with its chance, and otherwise take its alias."""
    chances = probabilities * len(probabilities)
    aliases = np.arange(len(chances), dtype=np.int32)
    light = [row for row in range(len(chances)) if chances[row] < 1]
    heavy = [row for row in range(len(chances)) if chances[row] >= 1]
    while light and heavy:
        row, donor = light.pop(), heavy[-1]
        aliases[row] = donor
        chances[donor] -= 1 - chances[row]
        if chances[donor] < 1:
            light.append(heavy.pop())
    return chances.astype(np.float32), aliases


@njit(nogil=True, cache=True)
def draw_negatives(
    chances: np.ndarray, aliases: np.ndarray, groups: int, each: int, uses: int, seed: int
) -> np.ndarray:
    """`each` negatives for every group. A set serves `uses` groups, which lie well apart."""
    negatives = np.empty((groups, each), np.int32)
    for group in range(groups):
        repeats = (group // _RETURN_AFTER) % uses != 0
        for place in range(each):
            if repeats:
                negatives[group, place] = negatives[group - _RETURN_AFTER, place]
            else:
                bits = random_bits(seed, group * each + place)
                row = below(bits, len(chances))
                alias = aliases[row]
                negatives[group, place] = row if fraction(bits) < chances[row] else alias
    return negatives
