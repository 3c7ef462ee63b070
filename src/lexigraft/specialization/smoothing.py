"""Moving words along links that the text has weighed."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from lexigraft.cores import usable_cores
from lexigraft.specialization.spaces import normalize, row_blocks

# Words with this cosine in the text keep a link's weight. Nearer ones up to double it, and further ones lose it.
_AGREEMENT = 0.15
# For a word that was seen this often, the text and the lexicon have an equal say.
_HALF_EVIDENCE = 30
# This keeps a word that has only weak links from following them all the way.
_RELUCTANCE = 0.3
_LINKS_AT_ONCE = 512
_BINDING_ROUNDS = 2


def gated(links: Any, text: np.ndarray, counts: np.ndarray, width: float) -> Any:
    """A link between two frequent words counts as far as the text agrees. A rare word takes it on trust."""
    firsts, seconds = np.repeat(np.arange(links.shape[0]), np.diff(links.indptr)), links.indices
    cosines = np.empty(links.nnz, np.float32)
    for start in range(0, links.nnz, _LINKS_AT_ONCE):
        part = slice(start, start + _LINKS_AT_ONCE)
        np.einsum("ij,ij->i", text[firsts[part]], text[seconds[part]], out=cosines[part])
    seen = np.minimum(counts[firsts], counts[seconds])
    evidence = seen / (seen + _HALF_EVIDENCE)
    factors = evidence * 2 * expit((cosines - _AGREEMENT) / width) + 1 - evidence
    return sparse.csr_array((links.data * factors.astype(np.float32), links.indices, links.indptr), links.shape)


def averaging(links: Any) -> Any:
    return scaled(1 / (links.sum(axis=1) + _RELUCTANCE), links)


def scaled(weights: np.ndarray, links: Any) -> Any:
    """Each row of a sparse matrix times its weight."""
    return sparse.csr_array(sparse.diags_array(weights.astype(np.float32)) @ links)


def pulled(start: np.ndarray, pull: Any, sources: np.ndarray, in_place: bool = False) -> np.ndarray:
    """`start + pull @ sources`, at unit length."""
    result = start if in_place else np.empty_like(start)

    def move(part: slice) -> None:
        result[part] = normalize(start[part] + pull[part] @ sources)

    with ThreadPoolExecutor(min(4, usable_cores())) as pool:
        list(pool.map(move, row_blocks(len(start))))
    return result


def bound(rows: np.ndarray, synonyms: Any, counts: np.ndarray, strength: float) -> np.ndarray:
    """Each word moves toward the centre of itself and its synonyms, in which the commoner words weigh more."""
    weights = counts**0.25
    weighted = synonyms @ sparse.diags_array(weights.astype(np.float32))
    totals = weighted.sum(axis=1)
    shares = strength * totals / (totals + weights)
    pull = scaled(shares / (1 - shares) / np.maximum(totals, 1e-12), weighted)
    for _ in range(_BINDING_ROUNDS):
        rows = pulled(rows, pull, rows)
    return rows
