"""The map from a language's vectors to the pivot's space, and the choice among a word's translations."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexigraft.kernels.sparse_rows import weighted_sums
from lexigraft.specialization.spaces import normalize, rotation_onto, row_blocks

# Tuned on the odd lines of the Russian and German benchmarks.
_RIDGE = 10
_GATE = 0.3  # The difference in cosine that makes one translation e times as likely as another.
_ROUNDS = 2


class PivotMap(NamedTuple):
    """A fitted map from the text's vectors to the pivot's space.

    `translated` has each word's weighted mean of its translations at unit length, or zero if it has none. `mapping` is
    a linear map that predicts it from any row. `rotation` is an orthogonal map, which fits less closely but keeps the
    rows' cosines.
    """

    mapping: np.ndarray
    rotation: np.ndarray
    translated: np.ndarray


def fit_pivot_map(rows: np.ndarray, trust: np.ndarray, weights: csr_array, places: np.ndarray) -> PivotMap:
    """Fit a map from the text's `rows` to the pivot's space, and weight each word's translations by their fit.

    Each round fits a ridge regression, then favours the translations nearest to its predictions. `weights` links the
    words to the translations' vectors `places`. `trust` weights each row in the regression, and is 0 for a row that was
    guessed rather than trained.
    """
    chosen, heads = weights.copy(), np.repeat(np.arange(len(rows)), np.diff(weights.indptr))
    training_rows = np.flatnonzero(trust * np.diff(weights.indptr))
    weighted = rows[training_rows] * trust[training_rows, None].astype(np.float32)
    products = weighted.T @ rows[training_rows] + _RIDGE * np.eye(rows.shape[1], dtype=np.float32)
    for _ in range(_ROUNDS):
        targets = normalize(weighted_sums(chosen[training_rows], places))
        mapping = np.linalg.solve(products, weighted.T @ targets)
        guessed = normalize(rows @ mapping)
        for part in row_blocks(len(heads)):
            agreement = np.einsum("ij,ij->i", guessed[heads[part]], places[weights.indices[part]])
            chosen.data[part] = weights.data[part] * np.exp(agreement / _GATE)
    return PivotMap(mapping, rotation_onto(weighted, targets), normalize(weighted_sums(chosen, places)))
