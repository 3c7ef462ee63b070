"""Ranking the words that may be a term's synonyms."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lexigraft.evaluation.held_out_links import Synonyms
from lexigraft.suggestions.clues import RULED_OUT, Clues
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.nearest import neighbour_table
from lexigraft.vectors.vectors import unit_length

_SPARE = 30  # Neighbours that are weighed beyond those asked for.
_HUB_NEIGHBOURS = 10
_HUB_WORDS = 30_000
_BY_WORDS = 0.4  # The share of a cosine that is between the sums of the terms' words.
_HUBS = 0.25  # The weight of a candidate's closeness to everything.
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

    That is: the term being among its own nearest, its closeness to the term's known synonyms, synonyms in common,
    and the `clues`.
    """

    def __init__(self, units: np.ndarray, terms: np.ndarray, clues: Clues, topn: int) -> None:
        self._units, self._clues = units, clues
        nearest, _ = neighbour_table(units, terms, topn + _SPARE, shown_as="Finding neighbours")
        self._by_words = _by_their_words(units, clues.vocabulary)
        if self._by_words is not units:
            nearest = np.hstack([nearest, neighbour_table(self._by_words, terms, topn + _SPARE)[0]])
        self.nearest = dict(zip(terms.tolist(), nearest))
        asked = np.unique([*nearest.ravel(), *terms, *(row for term in terms.tolist() for row in clues.leads(term))])
        _, cosines = neighbour_table(units, asked, _HUB_NEIGHBOURS, _HUB_WORDS, "Measuring hubs")
        self._closeness, self._reach = np.zeros((2, len(units)), np.float32)
        self._closeness[asked], self._reach[asked] = cosines.mean(axis=1), cosines[:, -1]

    def rankings(self, terms: list[int], synonyms: Synonyms, linked: Synonyms) -> Iterator[Ranking]:
        """Best first, without the words that are `linked` with the term in any way, or that the clues rule out."""
        for term in terms:
            known = sorted(synonyms.get(term, ()))[:_MOST_SYNONYMS_ASKED]
            further = [other for each in known for other in sorted(synonyms[each])[:_MOST_SYNONYMS_ASKED]]
            pool = {*self.nearest[term].tolist(), *further, *self._clues.leads(term)} - {term, *linked.get(term, ())}
            candidates = np.array(sorted(pool), np.int64)
            weights = self._clues.weights(term, candidates)
            candidates, weights = candidates[weights > RULED_OUT], weights[weights > RULED_OUT]
            rows = self._units[candidates]
            cosines = rows @ self._units[term]
            scores = cosines - _HUBS * self._closeness[candidates] + _MUTUAL * (cosines >= self._reach[candidates])
            scores += weights + _BY_WORDS * (self._by_words[candidates] @ self._by_words[term] - cosines)
            if known:
                scores += _FAMILY * (rows @ self._units[known].mean(axis=0) - cosines) / 2
                scores += _SHARED * np.sqrt((candidates[:, None] == np.array(further)).sum(axis=1))
            order = np.argsort(-scores, kind="stable")
            yield Ranking(term, candidates[order], scores[order], cosines[order])


def _by_their_words(units: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """With each term as the sum of its words. A rare term's own vector is mostly noise, and its words' are not."""
    terms = [row for row, word in enumerate(vocabulary.words) if "_" in word]
    composed = units.copy() if terms else units
    for row in terms:
        parts = [each for each in map(vocabulary.find, re.split("[_-]", vocabulary.words[row])) if each is not None]
        if len(parts) > 1:
            composed[row] = unit_length(units[parts].sum(axis=0))
    return composed
