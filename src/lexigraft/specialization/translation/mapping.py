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


class Fit(NamedTuple):
    """`translated` points to each word's chosen translations, or is zero. `mapping` guesses it for any row.

    `rotation` does so less closely, but keeps the rows' cosines.
    """

    mapping: np.ndarray
    rotation: np.ndarray
    translated: np.ndarray


def fitted(rows: np.ndarray, trust: np.ndarray, weights: csr_array, places: np.ndarray) -> Fit:
    """Ridge regression says where a word would stand, and so which translations the text means. Then both are redone.

    `trust` says how far each row is the text's own, from 0 for a guess.
    """
    chosen, heads = weights.copy(), np.repeat(np.arange(len(rows)), np.diff(weights.indptr))
    taught = np.flatnonzero(trust * np.diff(weights.indptr))
    weighted = rows[taught] * trust[taught, None].astype(np.float32)
    products = weighted.T @ rows[taught] + _RIDGE * np.eye(rows.shape[1], dtype=np.float32)
    for _ in range(_ROUNDS):
        targets = normalize(weighted_sums(chosen[taught], places))
        mapping = np.linalg.solve(products, weighted.T @ targets)
        guessed = normalize(rows @ mapping)
        for part in row_blocks(len(heads)):
            agreement = np.einsum("ij,ij->i", guessed[heads[part]], places[weights.indices[part]])
            chosen.data[part] = weights.data[part] * np.exp(agreement / _GATE)
    return Fit(mapping, rotation_onto(weighted, targets), normalize(weighted_sums(chosen, places)))
