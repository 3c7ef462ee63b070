"""Exact search for the rows of a matrix that are nearest to some queries, in bounded memory."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from lexigraft.console import progress
from lexigraft.vectors.cosines import cosines_with

_COSINES_AT_ONCE = 4_000_000
_QUERIES_AT_ONCE = 1024


class _Hits(NamedTuple):
    """Search hits as parallel arrays: each hit's query index, matrix row and cosine."""

    queries: np.ndarray
    rows: np.ndarray
    cosines: np.ndarray

    def take(self, chosen: np.ndarray) -> "_Hits":
        """Return the hits that the mask or indices `chosen` select."""
        return _Hits(*(column[chosen] for column in self))

    def merge_and_rank(self, later: "_Hits") -> tuple["_Hits", np.ndarray]:
        """Merge two lists of hits, sorted by query and then best first. Also return each hit's rank."""
        both = _Hits(*(np.append(*columns) for columns in zip(self, later)))
        both = both.take(np.lexsort((-both.cosines, both.queries)))
        return both, np.arange(len(both.rows)) - np.searchsorted(both.queries, both.queries)


_NO_HITS = _Hits(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32))


def nearest_to_one(
    matrix: np.ndarray, query: np.ndarray, topn: int, excluded: list[int]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the `topn` rows nearest to a unit-length query, and their cosines, without zero or `excluded` rows."""
    cosines = cosines_with(matrix, query, -np.inf)
    cosines[[row for row in excluded if row < len(matrix)]] = -np.inf
    rows = top_indices(cosines, topn)
    rows = rows[cosines[rows] > -np.inf]
    return rows, cosines[rows]


def nearest_rows(
    matrix: Any, norms: np.ndarray, queries: np.ndarray, topn: int, excluded: Sequence[Any] | np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the `topn` nearest rows and their cosines for each unit-length query, without its `excluded` rows.

    `norms` has the length of each row of `matrix`.
    """
    step = max(1, min(_QUERIES_AT_ONCE, _COSINES_AT_ONCE // _sample_size(topn)))
    for start in range(0, len(queries), step):
        some = queries[start : start + step]
        left_out = [np.atleast_1d(np.asarray(each, np.int64)) for each in excluded[start : start + step]]
        found = _nearest_to_all(matrix, norms, some, topn, left_out) if topn > 0 else _NO_HITS
        bounds = np.searchsorted(found.queries, np.arange(len(some) + 1)).tolist()
        yield from ((found.rows[first:stop], found.cosines[first:stop]) for first, stop in pairwise(bounds))


def _nearest_to_all(matrix: Any, norms: np.ndarray, queries: np.ndarray, topn: int, excluded: list[Any]) -> _Hits:
    """Find each query's `topn` nearest rows, without its `excluded` rows, in one pass over blocks of the matrix.

    Only a cosine that beats the worst of the query's best `topn` so far is kept.
    """
    barred_for, barred = np.repeat(np.arange(len(queries)), list(map(len, excluded))), np.concatenate(excluded)
    found, step = _NO_HITS, max(_COSINES_AT_ONCE // len(queries), _sample_size(topn))
    for start in range(0, len(norms), step):
        block = slice(start, start + step)
        cosines = _cosines(queries, matrix[block], norms[block])
        inside = (barred >= start) & (barred < start + cosines.shape[1])
        cosines[barred_for[inside], barred[inside] - start] = -np.inf
        if not start:
            to_beat = np.nextafter(_lower_bounds(cosines, topn), -np.inf)
        owners, places = np.divmod(np.flatnonzero(cosines > to_beat[:, None]), cosines.shape[1])
        found, ranks = found.merge_and_rank(_Hits(owners, start + places, cosines[owners, places]))
        last = found.take(ranks == topn - 1)
        to_beat[last.queries] = last.cosines
        found = found.take(ranks < topn)
    return found


def _cosines(queries: np.ndarray, rows: Any, norms: np.ndarray) -> np.ndarray:
    """Compute the cosine of each unit-length query with each row. Zero rows get minus infinity, so they never rank."""
    cosines = np.asarray(queries @ rows.T, order="C")
    if (norms != 1).any():
        cosines *= 1 / np.where(norms > 0, norms, 1)
        cosines[:, norms == 0] = -np.inf
    return cosines


def top_indices(scores: np.ndarray, count: int) -> np.ndarray:
    """Return the indices of the `count` highest scores, best first. Ties go to the lower index."""
    if count <= 0:
        return np.zeros(0, np.int64)
    places = (scores >= _lower_bounds(scores, count)).nonzero()[0]
    return places[(-scores[places]).argsort(kind="stable")[:count]]


def _lower_bounds(scores: np.ndarray, count: int) -> np.ndarray:
    """Return a lower bound on the `count` highest scores along the last axis, from a sample of the first scores.

    Comparing with the bound rules out nearly all other scores in one pass.
    """
    sample = scores[..., : _sample_size(count)]
    if count >= sample.shape[-1]:
        return np.full(sample.shape[:-1], -np.inf, np.result_type(scores, np.float32))
    sample = sample.copy()
    sample.partition(-count)
    return sample[..., -count]


def _sample_size(count: int) -> int:
    """Return how many scores to sample for a lower bound on the `count` highest."""
    return max(2048, 16 * count)


def neighbour_table(
    units: np.ndarray,
    asked: np.ndarray,
    topn: int,
    among: int | None = None,
    shown_as: str = "",
    families: Sequence[str] = (),
) -> tuple[np.ndarray, np.ndarray]:
    """Return two tables for the rows `asked` of the unit-length `units`: their `topn` neighbours, and the cosines.

    Only the first `among` rows are searched, and a row is never its own neighbour. `families` names each word's
    inflection family, whose members are left out too. `shown_as` labels a progress bar.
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
            found = nearest_rows(candidates, norms, units[asked[some]], topn, excluded[some])
            for place, each in enumerate(found, start):
                rows[place], cosines[place] = each
            advance(min(some.stop, len(asked)))
    return rows, cosines


def row_overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return, for each row, the fraction of the entries in `first` that are also in `second`.

    The entries within a row must be distinct, as in a table of neighbours.
    """
    both = np.sort(np.hstack([first, second]), axis=1)
    return np.asarray((both[:, 1:] == both[:, :-1]).sum(axis=1) / max(1, first.shape[1]))
