"""A place on a map for each word."""

import numpy as np

from lexigraft.console import progress
from lexigraft.vectors.nearest import neighbour_table

_LANDMARKS = 5000
_PLACED_BY = 3


def map_places(units: np.ndarray) -> np.ndarray:
    """From 0 to 1. The commonest words are laid out by t-SNE, and the others are put beside their nearest of those."""
    from sklearn.manifold import TSNE

    landmarks, generator = units[:_LANDMARKS], np.random.default_rng(0)
    perplexity = min(30.0, (len(landmarks) - 1) / 3)
    start = "pca" if min(landmarks.shape) > 2 and np.ptp(landmarks, axis=0).any() else "random"
    with progress("Laying out the map", None):
        places = TSNE(perplexity=perplexity, init=start, max_iter=600, random_state=0).fit_transform(landmarks)
    places = (places - places.min(axis=0)) / max(np.ptp(places, axis=0).max(), 1e-9)
    nearest, _ = neighbour_table(
        units, np.arange(len(landmarks), len(units)), _PLACED_BY, _LANDMARKS, "Placing the words"
    )
    # The median stays in a cluster, where the mean would fall between two.
    rest = (places[nearest[:, 0]] + np.median(places[nearest], axis=1)) / 2
    rest += generator.normal(0, 0.3 / len(landmarks) ** 0.5, (len(nearest), 2))
    return np.asarray(np.clip(np.vstack([places, rest]), 0, 1))
