"""Sampling of negatives from the unigram distribution raised to a power."""

import numpy as np

from lexigraft.compiling import compiled
from lexigraft.randomness import random_below, random_bits, random_fraction


def noise_distribution(counts: np.ndarray, power: float) -> np.ndarray:
    """Return probabilities proportional to `counts ** power`. A count of zero gets probability zero."""
    weights = np.where(counts > 0, counts.astype(np.float64), 1.0) ** power * (counts > 0)
    return np.asarray(weights / weights.sum())


@compiled()
def alias_table(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Build the tables of Walker's alias method, and return each row's chance of being kept and its alias.

    To sample, draw a row uniformly, keep it with its chance, and otherwise take its alias.
    """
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


@compiled(nogil=True)
def draw_negatives(chances: np.ndarray, aliases: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Sample `count` row ids from an alias table."""
    negatives = np.empty(count, np.int32)
    for place in range(count):
        bits = random_bits(seed, place)
        row = random_below(bits, len(chances))
        # Selected by arithmetic, since a branch here is unpredictable.
        negatives[place] = row + (aliases[row] - row) * (random_fraction(bits) >= chances[row])
    return negatives
