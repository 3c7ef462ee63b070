"""Retrofitting (Faruqui et al. 2015): each word moves toward the mean of its neighbours."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse

from lexigraft.cores import usable_cores
from lexigraft.lexicon.links import Links

# Dimensions do not interact, so a few at a time go through all iterations while they are in the cache.
_COLUMNS_AT_ONCE = 32


def retrofit(matrix: np.ndarray, links: Links, iterations: int, alpha: float, beta: float) -> np.ndarray:
    degrees, share = links.degrees, beta / (alpha + beta)
    weights = np.repeat(share / np.maximum(degrees, 1), degrees).astype(np.float32)
    pull = sparse.csr_array((weights, links.targets, links.offsets.astype(np.int32)), (len(matrix), len(matrix)))
    own_weights = np.where(degrees > 0, 1 - share, 1).astype(np.float32)[:, None]
    result = np.empty_like(matrix)

    def settle(first: int) -> None:
        columns = slice(first, first + _COLUMNS_AT_ONCE)
        current = np.ascontiguousarray(matrix[:, columns])
        anchor = own_weights * current
        for _ in range(iterations):
            current = pull @ current
            current += anchor
        result[:, columns] = current

    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(settle, range(0, matrix.shape[1], _COLUMNS_AT_ONCE)))
    return result
