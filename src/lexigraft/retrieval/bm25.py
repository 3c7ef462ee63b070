"""Scoring passages by a query's words, with BM25, and with RM3's feedback as a baseline."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from lexigraft.retrieval.keys import LEAST_WEIGHT, weight_in_language
from lexigraft.retrieval.query import Match, Query, QueryReader, Sought
from lexigraft.retrieval.segments import Segments
from lexigraft.vectors.nearest import highest

# A word that is in this many passages is not read if it has less than this share of the query's weight.
_MANY_HOLDERS = 5000
_NEGLIGIBLE = 0.01
_FEEDBACK_PASSAGES = 10
_FEEDBACK_STEMS = 10
_FEEDBACK_SHARE = 0.5


def word_scores(query: Query, size: int) -> np.ndarray:
    """Return the score of each of `size` passages."""
    scores, least = np.zeros(size, np.float32), _NEGLIGIBLE * sum(clause.weight for clause in query.clauses)
    for clause in query.clauses:
        words = [word for word in clause.words if word.matches and not _is_negligible(word.matches[0], least)]
        if clause.alternatives:
            scores += _raised(np.float32(clause.share) * _add_words(np.zeros_like(scores), words), clause.alternatives)
        else:
            _add_words(scores, words)
    return _add(scores, [*query.pairs, *(match for _, match in query.literals)])


def with_feedback(query: Query, reader: QueryReader, segments: Segments, allowed: np.ndarray | None) -> np.ndarray:
    """Score by RM3 (Abdul-Jaleel et al. 2004), in which the query gains the likeliest stems of its best passages."""
    kept = True if allowed is None else allowed
    scores, likelihoods = word_scores(query, len(segments.owners)) * kept, dict[str, float]()
    for passage in highest(scores, min(_FEEDBACK_PASSAGES, int(np.count_nonzero(scores)))).tolist():
        words = (
            word for chunk in segments.passage(passage).with_heading.split() for word in reader.keys.remembered(chunk)
        )
        units = (unit for word in words for unit in word.units if unit[0])
        counts = Counter(key for key, word in units if weight_in_language(word, reader.frequencies) > LEAST_WEIGHT)
        for key, count in counts.items():
            likelihoods[key] = likelihoods.get(key, 0) + float(scores[passage]) * count / counts.total()
    likeliest = sorted(likelihoods, key=lambda key: -likelihoods[key])[:_FEEDBACK_STEMS]
    total, gained = sum(likelihoods[key] for key in likeliest), []
    for key in likeliest:
        holders = segments.holders((key,))
        gained.append(
            Match((key,), holders, _FEEDBACK_SHARE * likelihoods[key] / total * reader.rarity(len(holders[0])))
        )
    length = sum(word.in_language for clause in query.clauses for word in clause.words)
    return _add(scores * np.float32((1 - _FEEDBACK_SHARE) / (length or 1)), gained) * kept


def _is_negligible(match: Match, least: float) -> bool:
    return match.weight < least and len(match.holders.passages) > _MANY_HOLDERS


def _add(scores: np.ndarray, matches: Iterable[Match]) -> np.ndarray:
    for _, (passages, weights), weight in matches:
        np.add.at(scores, passages, np.float32(weight) * weights)
    return scores


def _raised(scores: np.ndarray, matches: Iterable[Match]) -> np.ndarray:
    for _, (passages, weights), weight in matches:
        np.maximum.at(scores, passages, np.float32(weight) * weights)
    return scores


def _add_words(scores: np.ndarray, words: list[Sought]) -> np.ndarray:
    """Add to each passage the best match of each word."""
    for word in words:
        if len(word.matches) == 1:
            _add(scores, word.matches)
        else:
            scores += _raised(np.zeros_like(scores), word.matches)
    return scores
