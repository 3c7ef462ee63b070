"""The sentences of a corpus's training, validation and test splits."""

import numpy as np

from lexigraft.randomness import permute


def sentences_of(
    split: tuple[int, int, int, int], places: np.ndarray | None = None, shuffle_seed: int | None = None
) -> np.ndarray:
    """The sentences at `places` of a split, or all of it, optionally after shuffling the split."""
    start, size, total, seed = split
    places = np.arange(size, dtype=np.int64) if places is None else places
    if shuffle_seed is not None:
        places = permute(places, size, shuffle_seed)
    return np.asarray(permute(places + start, total, seed))
