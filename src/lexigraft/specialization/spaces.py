"""Operations on a whole matrix of vectors: whitening, blending, rotating and normalising."""

from typing import Any

import numpy as np

from lexigraft.errors import require
from lexigraft.io import limits

# The axes are estimated from frequent words only, since rare words' vectors are mostly noise.
_WORDS_FOR_AXES = 20_000
_ROWS_AT_ONCE = 4000
# A floor on relative variance. With few words most directions have almost none, and whitening must not amplify them.
_LEAST_VARIANCE = 1e-3


def require_narrow(dim: int, work: str) -> None:
    """Raise an error if a `dim` by `dim` matrix would be too large. `work` names the operation in the message."""
    most = limits.MAX_ROTATED_DIMENSIONS
    require(
        dim <= most,
        f"{work} takes vectors of up to {most:,} dimensions, and these have {dim:,}. "
        "Use vectors with fewer dimensions.",
    )


def whiten_rows(rows: np.ndarray, power: float, out: np.ndarray | None = None) -> np.ndarray:
    """Centre and whiten the rows, and return them at unit length, in `out` if it is given.

    Power 0 only centres, and 1 gives every direction the same variance. The mean and the covariance come from the first
    rows, which are the most frequent words.
    """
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


def blend_spaces(
    original: np.ndarray,
    moved: np.ndarray,
    keep: float,
    out: np.ndarray | None = None,
    places: np.ndarray | None = None,
) -> np.ndarray:
    """Blend two matrices by concatenating their rows and projecting onto as many principal axes as `original` has.

    `original` gets the share `keep` of each dot product, and `moved` gets the rest. With the sorted row indices
    `places`, `moved` has only those rows, and its others are taken from `original`.
    """

    def moved_block(part: slice) -> np.ndarray:
        """Return a block of rows of `moved`, filling in from `original` the rows that are not in `places`."""
        if places is None:
            return moved[part]
        block, own = original[part].copy(), slice(*np.searchsorted(places, [part.start, part.stop]))
        block[places[own] - part.start] = moved[own]
        return block

    def concatenated_block(part: slice) -> np.ndarray:
        """Concatenate a block of rows of `original` and `moved`, each scaled by the square root of its share."""
        return np.hstack([original[part] * np.float32(keep**0.5), moved_block(part) * np.float32((1 - keep) ** 0.5)])

    frequent = map(concatenated_block, row_blocks(min(len(original), _WORDS_FOR_AXES)))
    products: Any = sum((block.T @ block).astype(np.float64) for block in frequent)
    axes = np.linalg.eigh(products)[1][:, ::-1][:, : original.shape[1]].astype(np.float32)
    result = np.empty(original.shape, np.float32) if out is None else out
    for part in row_blocks(len(original)):
        result[part] = concatenated_block(part) @ axes
    return result


def replace_first_columns(original: np.ndarray, part: np.ndarray) -> np.ndarray:
    """Return `original` with its first columns replaced by the unit rows `part`.

    Each new part is scaled to the length of the one that it replaces, so it keeps its weight in the whole vector.
    """
    width = part.shape[1]
    return np.hstack([part * np.linalg.norm(original[:, :width], axis=1, keepdims=True), original[:, width:]])


def rotation_onto(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return the orthogonal matrix that maps the rows of `source` closest to those of `target` (Procrustes)."""
    left, _, right = np.linalg.svd((source.T @ target).astype(np.float64), full_matrices=False)
    return np.asarray(left @ right, np.float32)


def normalize(rows: np.ndarray) -> np.ndarray:
    """Scale rows to unit length in place."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    rows /= np.where(lengths > 0, lengths, 1)[:, None]
    return rows


def row_blocks(count: int) -> list[slice]:
    """Split `count` rows into consecutive slices of a fixed size, to limit the memory of temporary arrays."""
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, count, _ROWS_AT_ONCE)]
