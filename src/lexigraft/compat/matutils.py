"""Replacements for the two functions of `gensim.matutils` that scripts use on word vectors."""

from typing import Any

import numpy as np

from lexigraft.compat.refusals import refuse_if


def argsort(x: Any, topn: int | None = None, reverse: bool = False) -> np.ndarray:
    """Return the indices of the `topn` smallest values in order or, with `reverse`, of the largest."""
    values = -np.asarray(x) if reverse else np.asarray(x)
    if topn is None or topn >= values.size:
        return np.argsort(values)
    chosen = np.argpartition(values, max(0, topn))[: max(0, topn)]
    return np.asarray(chosen[np.argsort(values[chosen])])


def unitvec(vec: np.ndarray, norm: str = "l2", return_norm: bool = False) -> Any:
    """Scale a vector to a length of 1. A zero vector is returned unchanged, and its length is reported as 1.

    Args:
        vec: A NumPy array.
        norm: How length is measured: `l2`, `l1`, or `unique` for the number of values that are not zero.
        return_norm: Return the length too.
    """
    refuse_if(not isinstance(vec, np.ndarray), "sparse vectors or bags of words in unitvec. Give a NumPy array")
    orders = {"l2": 2, "l1": 1, "unique": 0}
    if norm not in orders:
        raise ValueError(f"norm must be one of {', '.join(orders)}, not {norm!r}.")
    length = float(np.linalg.norm(vec.ravel(), orders[norm])) or 1.0
    return (vec / length, length) if return_norm else vec / length
