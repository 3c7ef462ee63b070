"""How far each word's neighbours differ between two sets of vectors for the same words (Gonen et al. 2020)."""

import numpy as np

from lexigraft.vectors.nearest import neighbour_table


def neighbour_overlap(first: np.ndarray, second: np.ndarray, asked: np.ndarray, topn: int) -> np.ndarray:
    """For each of the rows `asked`, the share of its neighbours that both matrices of unit rows agree on."""
    return shared_share(*(neighbour_table(units, asked, topn)[0] for units in (first, second)))


def shared_share(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Row by row, the share of one table's distinct numbers that the other has too."""
    both = np.sort(np.hstack([first, second]), axis=1)
    return np.asarray((both[:, 1:] == both[:, :-1]).sum(axis=1) / max(1, first.shape[1]))
