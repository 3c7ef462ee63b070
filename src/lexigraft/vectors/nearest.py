"""The rows of a matrix that are nearest to some queries, in bounded memory."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lexigraft.console import progress

_COSINES_AT_ONCE = 16_000_000
_QUERIES_AT_ONCE = 2048


def nearest_rows(
    matrix: Any, norms: np.ndarray, queries: np.ndarray, topn: int, excluded: Sequence[Any] | np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each query of unit length, the nearest rows and their cosines, leaving out its `excluded` rows."""
    size = matrix.shape[0]
    scale = 1 / np.where(norms > 0, norms, 1)
    zeros = np.flatnonzero(norms == 0)
    step = max(1, _COSINES_AT_ONCE // max(1, size))
    for start in range(0, len(queries), step):
        cosines = np.asarray(queries[start : start + step] @ matrix.T)
        cosines *= scale
        cosines[:, zeros] = -np.inf
        for scores, left_out in zip(cosines, excluded[start : start + step]):
            left_out = np.atleast_1d(np.asarray(left_out, np.int64))
            scores[left_out[left_out < size]] = -np.inf
            rows = highest(scores, topn)
            rows = rows[scores[rows] > -np.inf]
            yield rows, scores[rows]


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest scores, in order. Of equal ones, the first comes first."""
    if count <= 0:
        return np.zeros(0, np.int64)
    # The best of a part bound the best of the whole from below, which rules out nearly all in one pass.
    sample = scores[: max(2048, 16 * count)]
    floor = np.partition(sample, -count)[-count] if count < len(sample) else -np.inf
    places = np.flatnonzero(scores >= floor)
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def neighbour_table(
    units: np.ndarray,
    asked: np.ndarray,
    topn: int,
    among: int | None = None,
    shown_as: str = "",
    families: Sequence[str] = (),
) -> tuple[np.ndarray, np.ndarray]:
    """A row of neighbours and one of cosines for each of the rows `asked`, `among` the first rows of unit length.

    With `shown_as`, a terminal shows the progress. With each word's name in `families`, its own forms are left out.
    """
    candidates = units[:among]
    members: dict[str, list[int]] = {}
    for row, family in enumerate(families):
        members.setdefault(family, []).append(row)
    excluded = [members[families[row]] if families else [row] for row in asked.tolist()]
    topn = max(0, min(topn, len(candidates) - max(map(len, excluded), default=1)))
    norms = np.ones(len(candidates), np.float32)
    rows, cosines = np.zeros((len(asked), topn), np.int32), np.zeros((len(asked), topn), np.float32)
    with progress(shown_as, len(asked), bool(shown_as)) as advance:
        for start in range(0, len(asked), _QUERIES_AT_ONCE):
            some = slice(start, start + _QUERIES_AT_ONCE)
            for place, found in enumerate(
                nearest_rows(candidates, norms, units[asked[some]], topn, excluded[some]), start
            ):
                rows[place], cosines[place] = found
            advance(min(some.stop, len(asked)))
    return rows, cosines
