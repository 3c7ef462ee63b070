"""Drawing negatives from the unigram distribution raised to a power."""

import numpy as np

from lexigraft.compiling import compiled
from lexigraft.randomness import below, fraction, random_bits


def noise_distribution(counts: np.ndarray, power: float) -> np.ndarray:
    weights = np.where(counts > 0, counts.astype(np.float64), 1.0) ** power * (counts > 0)
    return np.asarray(weights / weights.sum())


@compiled()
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


@compiled(nogil=True)
def draw_negatives(chances: np.ndarray, aliases: np.ndarray, count: int, seed: int) -> np.ndarray:
    negatives = np.empty(count, np.int32)
    for place in range(count):
        bits = random_bits(seed, place)
        row = below(bits, len(chances))
        # Arithmetic, since a branch here is unpredictable.
        negatives[place] = row + (aliases[row] - row) * (fraction(bits) >= chances[row])
    return negatives
