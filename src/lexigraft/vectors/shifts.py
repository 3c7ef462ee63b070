"""How far each word's neighbours differ between two sets of vectors for the same words (Gonen et al. 2020)."""

import numpy as np


def shared_share(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Row by row, the share of one table's distinct numbers that the other has too."""
    both = np.sort(np.hstack([first, second]), axis=1)
    return np.asarray((both[:, 1:] == both[:, :-1]).sum(axis=1) / max(1, first.shape[1]))
