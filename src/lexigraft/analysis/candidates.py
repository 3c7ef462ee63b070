"""Ranking the words that may be a term's synonyms."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lexigraft.evaluation.held_out_links import Synonyms
from lexigraft.vectors.nearest import neighbour_table

_POOL = 40
_HUB_NEIGHBOURS = 10
_HUB_WORDS = 30_000
_HUBS = 0.5  # The weight of a candidate's closeness to everything.
_MUTUAL = 0.05  # What the term being among its nearest adds.
_FAMILY = 0.5  # The weight of its closeness to the term's known synonyms.
_SHARED = 0.15  # The weight of synonyms in common.
_MOST_SYNONYMS_ASKED = 50


class Ranking(NamedTuple):
    term: int
    candidates: np.ndarray
    scores: np.ndarray
    cosines: np.ndarray


class Ranker:
    """A candidate's cosine, less its closeness to everything (Conneau et al. 2018), and more with further evidence.

    That is: the term being among its own nearest, its closeness to the term's known synonyms, and synonyms in common.
    """

    def __init__(self, units: np.ndarray, terms: np.ndarray) -> None:
        self._units = units
        nearest, _ = neighbour_table(units, terms, _POOL, shown_as="Finding neighbours")
        self.nearest = dict(zip(terms.tolist(), nearest))
        asked = np.union1d(nearest, terms)
        _, cosines = neighbour_table(units, asked, _HUB_NEIGHBOURS, _HUB_WORDS, "Measuring hubs")
        self._closeness, self._reach = np.zeros((2, len(units)), np.float32)
        self._closeness[asked], self._reach[asked] = cosines.mean(axis=1), cosines[:, -1]

    def rankings(self, terms: list[int], synonyms: Synonyms, linked: Synonyms) -> Iterator[Ranking]:
        """Best first, without the words that are `linked` with the term in any way."""
        for term in terms:
            known = sorted(synonyms.get(term, ()))[:_MOST_SYNONYMS_ASKED]
            further = [other for each in known for other in sorted(synonyms[each])[:_MOST_SYNONYMS_ASKED]]
            pool = {*self.nearest[term].tolist(), *further} - {term, *linked.get(term, ())}
            candidates = np.array(sorted(pool), np.int64)
            rows = self._units[candidates]
            cosines = rows @ self._units[term]
            scores = cosines - _HUBS * self._closeness[candidates] + _MUTUAL * (cosines >= self._reach[candidates])
            if known:
                scores += _FAMILY * (rows @ self._units[known].mean(axis=0) - cosines) / 2
                scores += _SHARED * np.sqrt((candidates[:, None] == np.array(further)).sum(axis=1))
            order = np.argsort(-scores, kind="stable")
            yield Ranking(term, candidates[order], scores[order], cosines[order])
