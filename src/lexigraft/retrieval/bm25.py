"""BM25 scoring of passages, and RM3 pseudo-relevance feedback as a baseline for evaluation."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from lexigraft.retrieval.keys import LEAST_WEIGHT, weight_in_language
from lexigraft.retrieval.query import Match, Query, QueryReader, QueryWord
from lexigraft.retrieval.segments import Segments
from lexigraft.vectors.nearest import top_indices

# A word in more than this many passages is skipped if it has less than this share of the query's weight.
_MANY_PASSAGES = 5000
_NEGLIGIBLE = 0.01
_FEEDBACK_PASSAGES = 10
_FEEDBACK_STEMS = 10
_FEEDBACK_SHARE = 0.5


def word_scores(query: Query, size: int) -> np.ndarray:
    """Return the BM25 score of each of the index's `size` passages for a query.

    The score sums the query's words, word pairs and literals. A clause with synonyms counts its best alternative.
    """
    scores, least = np.zeros(size, np.float32), _NEGLIGIBLE * sum(clause.weight for clause in query.clauses)
    for clause in query.clauses:
        words = [word for word in clause.words if word.matches and not _is_negligible(word.matches[0], least)]
        if clause.alternatives:
            scores += _raise_to_best_match(
                np.float32(clause.share) * _add_words(np.zeros_like(scores), words), clause.alternatives
            )
        else:
            _add_words(scores, words)
    return _add_matches(scores, [*query.pairs, *(match for _, match in query.literals)])


def rm3_scores(query: Query, reader: QueryReader, segments: Segments, allowed: np.ndarray | None) -> np.ndarray:
    """Return each passage's RM3 score (Abdul-Jaleel et al. 2004).

    The query is expanded with the most likely stems of its top BM25 passages. Passages outside the mask `allowed` score
    0.
    """
    kept = True if allowed is None else allowed
    scores, likelihoods = word_scores(query, len(segments.owners)) * kept, dict[str, float]()
    for passage in top_indices(scores, min(_FEEDBACK_PASSAGES, int(np.count_nonzero(scores)))).tolist():
        words = (
            word for chunk in segments.passage(passage).with_heading.split() for word in reader.keys.cached_words(chunk)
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
    length = sum(word.language_weight for clause in query.clauses for word in clause.words)
    return _add_matches(scores * np.float32((1 - _FEEDBACK_SHARE) / (length or 1)), gained) * kept


def _is_negligible(match: Match, least: float) -> bool:
    """Return whether a match weighs less than `least` and occurs in so many passages that it is skipped for speed."""
    return match.weight < least and len(match.holders.passages) > _MANY_PASSAGES


def _add_matches(scores: np.ndarray, matches: Iterable[Match]) -> np.ndarray:
    """Add each match's weighted score to the passages that contain it, in place, and return `scores`."""
    for _, (passages, weights), weight in matches:
        np.add.at(scores, passages, np.float32(weight) * weights)
    return scores


def _raise_to_best_match(scores: np.ndarray, matches: Iterable[Match]) -> np.ndarray:
    """Raise each passage's score to that of its best match, in place, and return `scores`."""
    for _, (passages, weights), weight in matches:
        np.maximum.at(scores, passages, np.float32(weight) * weights)
    return scores


def _add_words(scores: np.ndarray, words: list[QueryWord]) -> np.ndarray:
    """Add the score of each query word's best match to each passage, in place, and return `scores`."""
    for word in words:
        if len(word.matches) == 1:
            _add_matches(scores, word.matches)
        else:
            scores += _raise_to_best_match(np.zeros_like(scores), word.matches)
    return scores
