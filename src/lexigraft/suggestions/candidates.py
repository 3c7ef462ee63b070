"""Ranking the words that may be a term's synonyms."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lexigraft.evaluation.held_out_links import Synonyms
from lexigraft.suggestions.clues import RULED_OUT, SynonymEvidence
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.nearest import neighbour_table
from lexigraft.vectors.vectors import unit_length

_EXTRA_NEIGHBOURS = 30  # The number of neighbours that are scored beyond those asked for.
_HUB_NEIGHBOURS = 10
_HUB_WORDS = 30_000
_WORD_SUM_WEIGHT = 0.4  # The weight of the cosine between the sums of the terms' word vectors.
_HUBNESS_WEIGHT = 0.25  # The weight of a candidate's closeness to everything.
_MUTUAL_NEIGHBOUR_BONUS = 0.05  # The bonus if the term is among the candidate's own nearest neighbours.
_KNOWN_SYNONYM_WEIGHT = 0.5  # The weight of a candidate's closeness to the term's known synonyms.
_SHARED_SYNONYM_WEIGHT = 0.15  # The weight of synonyms in common.
_MOST_SYNONYMS_ASKED = 50


class Ranking(NamedTuple):
    """The rows of one term's candidate synonyms, best first, with their scores and their cosines with the term."""

    term: int
    candidates: np.ndarray
    scores: np.ndarray
    cosines: np.ndarray


class Ranker:
    """A ranker of candidate synonyms for the rows `terms` of the unit vectors `units`.

    A candidate's score is its cosine, less a penalty for being close to everything (hubness, Conneau et al. 2018). The
    score rises if the term is among the candidate's own nearest neighbours, if the candidate is close to the term's
    known synonyms, or if the two have synonyms in common. The `clues` raise or lower it further.
    """

    def __init__(self, units: np.ndarray, terms: np.ndarray, clues: SynonymEvidence, topn: int) -> None:
        """Find each term's nearest neighbours, a few more than `topn`, and measure which candidates are hubs.

        A hub is a word that is close to many others. Neighbours are also sought with each multi-word term's vector
        composed from its words.
        """
        self._units, self._clues = units, clues
        nearest, _ = neighbour_table(units, terms, topn + _EXTRA_NEIGHBOURS, shown_as="Finding neighbours")
        self._by_words = _compose_term_vectors(units, clues.vocabulary)
        if self._by_words is not units:
            nearest = np.hstack([nearest, neighbour_table(self._by_words, terms, topn + _EXTRA_NEIGHBOURS)[0]])
        self.nearest = dict(zip(terms.tolist(), nearest))
        asked = np.unique(
            [*nearest.ravel(), *terms, *(row for term in terms.tolist() for row in clues.extra_candidates(term))]
        )
        _, cosines = neighbour_table(units, asked, _HUB_NEIGHBOURS, _HUB_WORDS, "Scoring the candidates")
        self._closeness, self._reach = np.zeros((2, len(units)), np.float32)
        self._closeness[asked], self._reach[asked] = cosines.mean(axis=1), cosines[:, -1]

    def rankings(self, terms: list[int], synonyms: Synonyms, linked: Synonyms) -> Iterator[Ranking]:
        """Yield each term's candidate synonyms, best first.

        `synonyms` has each word's known synonyms, which count as evidence. Words that are already `linked` with the
        term in any way, or that the clues rule out, are left out.
        """
        for term in terms:
            known = sorted(synonyms.get(term, ()))[:_MOST_SYNONYMS_ASKED]
            further = [other for each in known for other in sorted(synonyms[each])[:_MOST_SYNONYMS_ASKED]]
            pool = {*self.nearest[term].tolist(), *further, *self._clues.extra_candidates(term)} - {
                term,
                *linked.get(term, ()),
            }
            candidates = np.array(sorted(pool), np.int64)
            weights = self._clues.weights(term, candidates)
            candidates, weights = candidates[weights > RULED_OUT], weights[weights > RULED_OUT]
            rows = self._units[candidates]
            cosines = rows @ self._units[term]
            scores = (
                cosines
                - _HUBNESS_WEIGHT * self._closeness[candidates]
                + _MUTUAL_NEIGHBOUR_BONUS * (cosines >= self._reach[candidates])
            )
            scores += weights + _WORD_SUM_WEIGHT * (self._by_words[candidates] @ self._by_words[term] - cosines)
            if known:
                scores += _KNOWN_SYNONYM_WEIGHT * (rows @ self._units[known].mean(axis=0) - cosines) / 2
                scores += _SHARED_SYNONYM_WEIGHT * np.sqrt((candidates[:, None] == np.array(further)).sum(axis=1))
            order = np.argsort(-scores, kind="stable")
            yield Ranking(term, candidates[order], scores[order], cosines[order])


def _compose_term_vectors(units: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """Return the unit vectors with each multi-word term's row replaced by the normalised sum of its words' rows.

    A rare term's own vector is mostly noise, but its words' vectors are not. `units` itself is not changed.
    """
    terms = [row for row, word in enumerate(vocabulary.words) if "_" in word]
    composed = units.copy() if terms else units
    for row in terms:
        parts = [each for each in map(vocabulary.find, re.split("[_-]", vocabulary.words[row])) if each is not None]
        if len(parts) > 1:
            composed[row] = unit_length(units[parts].sum(axis=0))
    return composed
