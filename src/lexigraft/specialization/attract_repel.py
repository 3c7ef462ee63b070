"""Attract-Repel (Mrkšić et al. 2017): synonyms are drawn together and antonyms pushed apart."""

import math
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from lexigraft.errors import require, require_range
from lexigraft.specialization.link_step import LinkSettings, LinkStep
from lexigraft.vectors.vectors import unit_length

_ADAGRAD_START = 0.1


@dataclass(frozen=True, kw_only=True)
class AttractRepelSettings(LinkSettings):
    """The settings of the `attract-repel` step.

    Args:
        learning_rate: skipgram and attract-repel: the step size.
        attract_margin: attract-repel: by how much a synonym should be closer than the batch's other words.
        repel_margin: attract-repel: by how much an antonym should be further away than the batch's other words.
        regularization: attract-repel: how strongly each vector is pulled back to its original.
        batch_size: attract-repel: the number of pairs in one batch.
    """

    method: str = "attract-repel"
    learning_rate: float = 0.05
    attract_margin: float = 0.6
    repel_margin: float = 0.0
    regularization: float = 1e-9
    batch_size: int = 50

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 < self.learning_rate < math.inf, "learning_rate must be above 0.")
        require_range("attract_margin", self.attract_margin, 0)
        require_range("repel_margin", self.repel_margin, 0)
        require_range("regularization", self.regularization, 0)
        require_range("batch_size", self.batch_size, 2, 10_001)
        require(not self.one_way, "attract-repel always moves both words of a pair. Turn one_way off.")


class AttractRepel(LinkStep[AttractRepelSettings]):
    """The `attract-repel` step, which draws synonyms together and pushes antonyms apart."""

    uses_antonyms = True

    def move_rows(self, start: np.ndarray, seed: int) -> np.ndarray:
        """Run Attract-Repel on the unit rows `start` with the synonym and antonym pairs, and return new rows."""
        size = len(start)
        synonyms, antonyms = (np.unique(np.sort(pairs) @ [size, 1]) for pairs in (self.synonyms.pairs(), self.antonyms))
        # A pair listed as both is taken for antonyms, since thesauri often mistake those for synonyms.
        synonyms = np.setdiff1d(synonyms, antonyms)
        attracted, repelled = (np.column_stack(np.divmod(keys, size)) for keys in (synonyms, antonyms))
        return attract_repel(start, attracted, repelled, self.settings, seed)


def attract_repel(
    matrix: np.ndarray, synonyms: np.ndarray, antonyms: np.ndarray, settings: AttractRepelSettings, seed: int
) -> np.ndarray:
    """Train a copy of `matrix` with Attract-Repel's margin loss and Adagrad, and return it with unit rows.

    `matrix` has rows of unit length. Each row of `synonyms` and `antonyms` is a pair of its row indices.
    """
    from lexigraft.kernels.margins import descend_margins

    generator, size = np.random.default_rng(seed), settings.batch_size
    current, squares = matrix.copy(), np.full_like(matrix, _ADAGRAD_START)
    known = np.flatnonzero(matrix.any(axis=1))
    kinds = ((synonyms, 1.0, settings.attract_margin), (antonyms, -1.0, settings.repel_margin))
    with threadpool_limits(1):
        for _ in range(settings.iterations or 5):
            batches = [
                (batch.ravel(), sign, margin)
                for pairs, sign, margin in kinds
                if len(pairs)
                for batch in np.array_split(generator.permutation(pairs), -(-len(pairs) // size))
            ]
            for number in generator.permutation(len(batches)):
                rows, sign, margin = batches[number]
                paired = len(rows)
                if paired < size:  # Add random words as negatives, since a small glossary has too few.
                    rows = np.concatenate([rows, generator.choice(known, 2 * size - paired)])
                rates = settings.learning_rate, settings.regularization
                descend_margins(current, squares, matrix, rows, paired, sign, margin, *rates)
    return unit_length(current)
