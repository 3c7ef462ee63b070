"""Operations on a whole space of vectors: whitening one, and blending two."""

from typing import Any

import numpy as np

from lexigraft.errors import require
from lexigraft.io import limits

# Frequent words choose the axes, since rare words' vectors are mostly noise.
_WORDS_FOR_AXES = 20_000
_ROWS_AT_ONCE = 4000
# With few words most directions hold almost nothing, and must not be blown up.
_LEAST_VARIANCE = 1e-3


def require_narrow(dim: int, work: str) -> None:
    """Refuse vectors whose square matrices of dimensions would not fit in memory."""
    most = limits.MAX_ROTATED_DIMENSIONS
    require(dim <= most, f"{work} takes vectors of up to {most:,} dimensions, and these have {dim:,}.")


def whitened(rows: np.ndarray, power: float, out: np.ndarray | None = None) -> np.ndarray:
    """Centred rows of unit length. Power 0 only centres, and 1 gives every direction the same variance."""
    frequent = rows[:_WORDS_FOR_AXES]
    mean = frequent.mean(axis=0) if len(frequent) > 2 else np.zeros_like(rows[0])
    centred = frequent - mean
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
    variances = np.maximum(variances, _LEAST_VARIANCE * variances.max() + 1e-30)
    transform = ((axes * variances ** (-power / 2)) @ axes.T).astype(np.float32)
    result = np.empty(rows.shape, np.float32) if out is None else out
    for part in row_blocks(len(rows)):
        result[part] = normalize((rows[part] - mean) @ transform)
    return result


def joined(
    original: np.ndarray,
    moved: np.ndarray,
    keep: float,
    out: np.ndarray | None = None,
    places: np.ndarray | None = None,
) -> np.ndarray:
    """Both side by side, projected onto as many principal axes as `original` has dimensions.

    With `places`, which are sorted, `moved` has only those rows, and the others are as in `original`.
    """

    def moved_in(part: slice) -> np.ndarray:
        if places is None:
            return moved[part]
        block, own = original[part].copy(), slice(*np.searchsorted(places, [part.start, part.stop]))
        block[places[own] - part.start] = moved[own]
        return block

    def both(part: slice) -> np.ndarray:
        return np.hstack([original[part] * np.float32(keep**0.5), moved_in(part) * np.float32((1 - keep) ** 0.5)])

    frequent = map(both, row_blocks(min(len(original), _WORDS_FOR_AXES)))
    products: Any = sum((block.T @ block).astype(np.float64) for block in frequent)
    axes = np.linalg.eigh(products)[1][:, ::-1][:, : original.shape[1]].astype(np.float32)
    result = np.empty(original.shape, np.float32) if out is None else out
    for part in row_blocks(len(original)):
        result[part] = both(part) @ axes
    return result


def with_first_part(original: np.ndarray, part: np.ndarray) -> np.ndarray:
    """`part` replaces the first columns. It takes their length, and so their weight in the whole vector."""
    width = part.shape[1]
    return np.hstack([part * np.linalg.norm(original[:, :width], axis=1, keepdims=True), original[:, width:]])


def rotation_onto(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The orthogonal matrix that takes rows of `source` nearest to those of `target` (Procrustes)."""
    left, _, right = np.linalg.svd((source.T @ target).astype(np.float64), full_matrices=False)
    return np.asarray(left @ right, np.float32)


def normalize(rows: np.ndarray) -> np.ndarray:
    """Scale rows to unit length in place."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    rows /= np.where(lengths > 0, lengths, 1)[:, None]
    return rows


def row_blocks(count: int) -> list[slice]:
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, count, _ROWS_AT_ONCE)]
