"""Skip-gram retrofitting (Kiela et al. 2015): a second stage whose only contexts are lexicon neighbours."""

import math
from dataclasses import dataclass

import numpy as np

from lexigraft.errors import require, require_range
from lexigraft.specialization.link_step import LinkSettings, LinkStep
from lexigraft.vectors.vectors import unit_length

# About the length of trained skip-gram vectors. At length 1, dot products are too small for a confident prediction.
_LENGTH = 3.0


@dataclass(frozen=True, kw_only=True)
class SecondStageSettings(LinkSettings):
    """The settings of the `skipgram` step, which trains on the lexicon's pairs.

    Args:
        learning_rate: skipgram and attract-repel: the step size.
        negatives: skipgram: negative samples for each pair.
    """

    method: str = "skipgram"
    learning_rate: float = 0.05
    negatives: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 < self.learning_rate < math.inf, "learning_rate must be above 0.")
        require_range("negatives", self.negatives, 1, 1001)


class SecondStage(LinkStep[SecondStageSettings]):
    """The `skipgram` step, which continues skip-gram training with synonyms as the only contexts."""

    def move_rows(self, start: np.ndarray, seed: int) -> np.ndarray:
        """Train the unit rows `start` by skip-gram on the synonym pairs, and return the new rows."""
        return skipgram_stage(start, self.synonyms.pairs(), self.settings, seed)


def skipgram_stage(matrix: np.ndarray, pairs: np.ndarray, settings: SecondStageSettings, seed: int) -> np.ndarray:
    """Train a copy of `matrix` by skip-gram with negative sampling on `pairs` of row indices, and return unit rows.

    A vector file has no output vectors, so they start as copies of the input vectors.
    """
    from lexigraft.kernels import fused
    from lexigraft.kernels.noise import alias_table, draw_negatives, noise_distribution
    from lexigraft.kernels.tiles import padded_table
    from lexigraft.randomness import derive_seed

    passes = settings.iterations or 5
    size, dim = matrix.shape
    inputs, outputs = (padded_table(size, dim) for _ in range(2))
    inputs[:, :dim] = outputs[:, :dim] = _LENGTH * matrix
    # Every word may be a negative, or a small glossary's pairs would be drawn as their own negatives.
    noise = alias_table(noise_distribution(np.bincount(pairs[:, 1], minlength=size) + 1, 0.75))
    generator, unmasked = np.random.default_rng(seed), np.zeros(len(pairs), bool)
    for iteration in range(passes):
        focus, context = np.ascontiguousarray(generator.permutation(pairs).T, np.int32)
        runs = fused.plan_runs(focus, unmasked, settings.negatives, fused.Sharing())
        drawn = draw_negatives(*noise, runs.negatives_needed, derive_seed(seed, iteration))
        rate = settings.learning_rate * (1 - iteration / passes)
        fused.descend((inputs, outputs), [focus, context, unmasked], runs, drawn, settings.negatives, rate, None)
    return unit_length(inputs[:, :dim])
