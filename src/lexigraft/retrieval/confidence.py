"""Estimating how well a query's best passages match it, so that search can warn when nothing matches well."""

import math

import numpy as np

from lexigraft.retrieval.query import Match, Query
from lexigraft.retrieval.ranking import Embeddings
from lexigraft.sequences import is_among

GOOD_MATCH = 0.5
_MAX_CONFIDENCE = 0.99
# Each pair is a feature's neutral value and its slope in log-odds. They are rounded from logistic regressions that tell
# questions about Python's manual, and the tuning queries named in cloze.py, from questions on other subjects.
_KEYNESS = (-0.3, 2.2)
_COVERAGE = (0.35, 1.0)
_COVERAGE_ALONE = (0.35, 4.0)  # In a language with no list of frequencies.
_LEAST_COVERAGE = 0.1
_CLOSENESS = (0.26, 10.0)  # The lowest threshold that still detects four in five off-topic questions.
_SHARE_WITH_ENCODER = 0.5
# A passage that has nearly all of the query matches it, whatever the subject.
_FULL_COVERAGE = (0.85, 10.0)
# Without an encoder, nothing matches well if most of the query's weight is in off-topic words. Such words have at
# most this keyness, so the documents use them a tenth as often as their language does.
_OFF_TOPIC_KEYNESS = -1.0
_OFF_TOPIC = (0.5, -10.0)
_CORRECTION_PENALTY = 0.3  # The share of its score that a query loses if all its words were corrected.


def confidence(query: Query, best: np.ndarray, encoded: Embeddings | None) -> float:
    """Estimate how well the `best` passages match a query, from 0 to 1.

    The estimate combines how much of the query one passage contains, how typical the query's words are of the documents
    (keyness), and the encoder's cosine. Spelling corrections lower it.
    """

    def log_odds(value: float, line: tuple[float, float]) -> float:
        """Convert a feature's value to log-odds. `line` is the feature's neutral value and its slope."""
        return (value - line[0]) * line[1]

    coverage = _coverage(query, best)
    if query.keyness is None:
        total = log_odds(coverage, _COVERAGE_ALONE)
    else:
        # High keyness is no evidence if the passages lack the query's words, as can happen after a filter.
        from_keyness = log_odds(query.keyness, _KEYNESS)
        total = log_odds(coverage, _COVERAGE) + min(from_keyness, max(from_keyness, 0) * coverage / _LEAST_COVERAGE)
    if encoded:
        cosine = float((encoded.rows[best] @ encoded.query).max())
        closeness = (cosine - encoded.unrelated) / max(1 - encoded.unrelated, 1e-6)
        total = _SHARE_WITH_ENCODER * total + log_odds(closeness, _CLOSENESS)
    elif query.keyness is not None:
        total = min(total, log_odds(_off_topic_share(query), _OFF_TOPIC))
    likelihood = min(_MAX_CONFIDENCE, 1 / (1 + math.exp(-max(total, log_odds(coverage, _FULL_COVERAGE)))))
    return likelihood * (1 - _CORRECTION_PENALTY * query.corrected)


def _off_topic_share(query: Query) -> float:
    """Return the share of the query's weight that is in words which the documents lack or hardly use."""
    plain = (word for clause in query.clauses if not clause.alternatives for word in clause.words)
    off_topic = sum(word.weight for word in plain if word.keyness <= _OFF_TOPIC_KEYNESS)
    return off_topic and off_topic / sum(clause.weight for clause in query.clauses)


def _coverage(query: Query, best: np.ndarray) -> float:
    """Return the largest share of the query's weight that any one of the `best` passages contains."""
    best = best.astype(np.int32)

    def contains_any(matches: list[Match]) -> np.ndarray:
        """Return a mask of the `best` passages that contain any of the matches."""
        found = np.zeros(len(best), bool)
        for _, (passages, _), _ in matches:
            found |= is_among(best, passages)
        return found

    total, covered = 0.0, np.zeros(len(best))
    for clause in query.clauses:
        own = sum(word.weight * contains_any(word.matches) for word in clause.words)
        total += (weight := clause.weight)
        covered += np.maximum(own, weight * contains_any(clause.alternatives)) if clause.alternatives else own
    for _, match in query.literals:
        if match.weight:
            total, covered = total + match.weight, covered + match.weight * contains_any([match])
    return float(covered.max() / total) if total else 0.0
