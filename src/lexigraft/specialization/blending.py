"""Blending two vector spaces over the same words into one."""

import numpy as np

# Frequent words choose the dimensions to keep, since rare words' vectors are mostly noise.
_WORDS_FOR_AXES = 20_000


def joined(original: np.ndarray, moved: np.ndarray, keep: float) -> np.ndarray:
    """Both side by side, projected onto as many principal axes as one of them has dimensions."""
    both = np.hstack([original * np.float32(keep**0.5), moved * np.float32((1 - keep) ** 0.5)])
    frequent = both[:_WORDS_FOR_AXES].astype(np.float64)
    axes = np.linalg.eigh(frequent.T @ frequent)[1][:, ::-1][:, : original.shape[1]]
    return np.asarray(both @ axes.astype(np.float32))
