"""How well a query's best passages match it, so that search can say when nothing does."""

import math

import numpy as np

from lexigraft.retrieval.query import Match, Query
from lexigraft.retrieval.ranking import Encoded
from lexigraft.sequences import is_among

GOOD_MATCH = 0.5
_MOST = 0.99
# Each piece of evidence counts by its distance from where it says nothing, times its slope. These are logistic
# regressions, rounded, on questions about Python's manual and the fit's queries, against questions on other subjects.
_KEYNESS = (-0.3, 2.2)
_COVERAGE = (0.35, 1.0)
_COVERAGE_ALONE = (0.35, 4.0)  # In a language with no list of frequencies.
_LEAST_COVERAGE = 0.1
_CLOSENESS = (0.26, 10.0)  # As low as still tells four in five of the questions on other subjects.
_SHARE_BESIDE_AN_ENCODER = 0.5
# A passage that has nearly all of the query matches it, whatever the subject.
_FULL_COVERAGE = (0.85, 10.0)
# Without an encoder, nothing matches well if most of the query's weight is in words of another subject. Those have at
# most this keyness, so the documents use them a tenth as often as their language does.
_KEYNESS_OF_A_STRANGER = -1.0
_STRANGERS = (0.5, -10.0)
_DOUBT_OF_A_CORRECTION = 0.3  # The share of its score that a query loses if all its words were corrected.


def confidence(query: Query, best: np.ndarray, encoded: Encoded | None) -> float:
    """Return how well the `best` passages match a query, from 0 to 1.

    The evidence is how much of the query one passage holds, whether the query's words are at home in the documents,
    and the encoder's cosine.
    """

    def evidence(value: float, line: tuple[float, float]) -> float:
        return (value - line[0]) * line[1]

    coverage = _coverage(query, best)
    if query.keyness is None:
        total = evidence(coverage, _COVERAGE_ALONE)
    else:
        # Words that are at home in the documents say nothing for passages that lack them, as after a filter.
        at_home = evidence(query.keyness, _KEYNESS)
        total = evidence(coverage, _COVERAGE) + min(at_home, max(at_home, 0) * coverage / _LEAST_COVERAGE)
    if encoded:
        cosine = float((encoded.rows[best] @ encoded.query).max())
        closeness = (cosine - encoded.unrelated) / max(1 - encoded.unrelated, 1e-6)
        total = _SHARE_BESIDE_AN_ENCODER * total + evidence(closeness, _CLOSENESS)
    elif query.keyness is not None:
        total = min(total, evidence(_share_of_strangers(query), _STRANGERS))
    likelihood = min(_MOST, 1 / (1 + math.exp(-max(total, evidence(coverage, _FULL_COVERAGE)))))
    return likelihood * (1 - _DOUBT_OF_A_CORRECTION * query.corrected)


def _share_of_strangers(query: Query) -> float:
    """Return the share of the query's weight that lies in words which the documents lack or hardly use."""
    plain = (word for clause in query.clauses if not clause.alternatives for word in clause.words)
    strange = sum(word.weight for word in plain if word.keyness <= _KEYNESS_OF_A_STRANGER)
    return strange and strange / sum(clause.weight for clause in query.clauses)


def _coverage(query: Query, best: np.ndarray) -> float:
    """Return the greatest share of the query's weight that one of these passages holds."""
    best = best.astype(np.int32)

    def held(matches: list[Match]) -> np.ndarray:
        found = np.zeros(len(best), bool)
        for _, (passages, _), _ in matches:
            found |= is_among(best, passages)
        return found

    total, covered = 0.0, np.zeros(len(best))
    for clause in query.clauses:
        own = sum(word.weight * held(word.matches) for word in clause.words)
        total += (weight := clause.weight)
        covered += np.maximum(own, weight * held(clause.alternatives)) if clause.alternatives else own
    for _, match in query.literals:
        if match.weight:
            total, covered = total + match.weight, covered + match.weight * held([match])
    return float(covered.max() / total) if total else 0.0
