"""Ranking passages for a query: by its words, by its vector, by a sentence encoder, or by all of them."""

from typing import NamedTuple

import numpy as np

from lexigraft.retrieval import By
from lexigraft.retrieval.bm25 import word_scores
from lexigraft.retrieval.postings import LISTING
from lexigraft.retrieval.query import Query
from lexigraft.retrieval.segments import Segments
from lexigraft.sequences import is_among
from lexigraft.vectors.nearest import top_indices

# Tuned on the queries named in cloze.py. Weights are relative to 1 for BM25, once all scores are scaled.
_WEIGHT_OF_VECTORS = 1.5
_WEIGHT_OF_VECTORS_WITH_ENCODER = 1.0
# The encoder's weight rises over the first range as a query's keyness falls over the second, because the query then
# uses other words than the documents do. This was also tuned on questions about Python's manual.
_WEIGHTS_OF_ENCODER = (1.5, 12.0)
_KEYNESS_RANGE = (0.5, 0.1)
_OWN_WORDS_UNKNOWN = 0.3  # How far along that range the weight is in a language with no frequency list.
_FEEDBACK_PASSAGES = 10
_FEEDBACK_TEMPERATURE = 0.2  # For the softmax over the feedback passages. A clear winner counts almost alone.
_FEEDBACK = 1.0
_ENCODER_FEEDBACK = 0.5
# A boost of at least this size is raised, if needed, to put the best of the boosted passages first.
_GAIN_THAT_LEADS = 0.5
_LEAD = 0.05
_SHARE_OF_A_LISTING = 0.4  # The factor on the score of a book's index or table of contents.
# How many candidate passages are scored in a collection that has clusters.
_BEST_BY_EACH_SCORE = 300
_NEAR_IN_A_HYBRID = 400
_NEAR_BY_VECTORS = 10_000


class ScoredPassages(NamedTuple):
    """Passage numbers with their scores, as parallel arrays."""

    passages: np.ndarray
    scores: np.ndarray

    def where(self, kept: np.ndarray) -> "ScoredPassages":
        """Return the passages and scores that a mask or an array of positions selects."""
        return ScoredPassages(self.passages[kept], self.scores[kept])

    def best_of_each_document(self, owners: np.ndarray, topn: int) -> "ScoredPassages":
        """Return the best passage of each of the `topn` best documents, best first.

        `owners` has the document number of each passage.
        """
        wanted = topn
        while True:
            places = top_indices(self.scores, wanted)
            firsts = places[np.sort(np.unique(owners[self.passages[places]], return_index=True)[1])][:topn]
            if len(firsts) == topn or wanted >= len(self.scores):
                return self.where(firsts)
            wanted *= 4


class Embeddings(NamedTuple):
    """A sentence encoder's embeddings: `rows` for all passages, their `mean`, and that of one `query`.

    `unrelated` is the mean cosine that the encoder gives to unrelated texts.
    """

    rows: np.ndarray
    mean: np.ndarray
    query: np.ndarray
    unrelated: float


def score_passages(
    query: Query, segments: Segments, by: By, topn: int, allowed: np.ndarray | None, encoded: Embeddings | None = None
) -> ScoredPassages:
    """Score the passages that could be among a query's `topn` documents, by the method `by`. They are not sorted.

    `allowed` is a mask of the passages that may be hits, or None for all. Required phrases and excluded words restrict
    it further. Where words are scored, whole-query matches are boosted and book indexes are demoted.
    """
    for literal, match in query.literals:
        if literal.required:
            holds = np.zeros(len(segments.owners), bool)
            holds[match.holders.passages] = True
            allowed = holds if allowed is None else allowed & holds
    for passages in query.excluded:
        allowed = np.ones(len(segments.owners), bool) if allowed is None else allowed.copy()
        allowed[passages] = False
    if by == "encoder":
        cosines = encoded.rows @ encoded.query if encoded else np.zeros(0)
        return _keep_allowed(ScoredPassages(np.arange(len(cosines)), cosines), allowed)
    has_vector = bool(query.seen and query.vector.any())
    if by == "vectors":
        candidates = (
            _vector_candidates(query, segments, max(_NEAR_BY_VECTORS, 4 * topn), allowed)
            if has_vector
            else np.zeros(0, int)
        )
        return _keep_allowed(
            ScoredPassages(np.sort(candidates), segments.rows(np.sort(candidates)) @ query.vector), allowed
        )
    words = word_scores(query, len(segments.owners))
    if by == "words" or not (has_vector or encoded):
        scored = _keep_allowed(positive_scores(words), allowed)
    else:
        scored = _hybrid_scores(query, segments, words, topn, allowed, encoded)
    best = scored.scores.max(initial=0)
    for passages, gain in query.favoured:
        if (among := is_among(scored.passages, passages)).any():
            behind = best - scored.scores[among].max() if gain >= _GAIN_THAT_LEADS else 0
            scored.scores[among] += max(gain * best, behind + _LEAD * best)
    if len(listings := segments.holders((LISTING,)).passages):
        scored.scores[is_among(scored.passages, listings)] *= _SHARE_OF_A_LISTING
    return scored


def positive_scores(scores: np.ndarray) -> ScoredPassages:
    """Return the passages whose score is above zero, with their scores."""
    matching = np.flatnonzero(scores > 0)
    return ScoredPassages(matching, scores[matching])


def _keep_allowed(scored: ScoredPassages, allowed: np.ndarray | None) -> ScoredPassages:
    """Keep only the scored passages that the mask `allowed` permits, or all if it is None."""
    return scored if allowed is None else scored.where(allowed[scored.passages])


def _vector_candidates(query: Query, segments: Segments, count: int, allowed: np.ndarray | None) -> np.ndarray:
    """Return candidate passages near the query's vector, enough that about `count` of them are allowed.

    If few passages are allowed, return all of those.
    """
    if allowed is None:
        return segments.near(query.vector, count)
    if (kept := int(np.count_nonzero(allowed))) <= _NEAR_BY_VECTORS:
        return np.flatnonzero(allowed)
    return segments.near(query.vector, count * len(allowed) // kept)


def _hybrid_scores(
    query: Query,
    segments: Segments,
    words: np.ndarray,
    topn: int,
    allowed: np.ndarray | None,
    encoded: Embeddings | None,
) -> ScoredPassages:
    """Return the candidates' hybrid scores: a weighted mean of the BM25 scores (`words`) and the cosines.

    Each score is scaled so that the average passage has 0 and the best has 1. The query's vectors are first moved
    towards the top passages (pseudo-relevance feedback). Vectors count less if much of the query's weight is in what
    they cannot represent: a symbol, an unknown word, or a common word that completes a term.
    """
    cosines = encoded.rows @ encoded.query if encoded else None
    candidates = np.arange(len(words))
    if len(segments.parts[0].vectors.centres):
        count = max(_BEST_BY_EACH_SCORE, 2 * topn)
        best = [
            _top_positions(each if allowed is None else each * allowed, count)
            for each in (words, cosines)
            if each is not None
        ]
        near = _vector_candidates(query, segments, max(_NEAR_IN_A_HYBRID, 4 * topn), allowed)
        favoured = (passages[top_indices(words[passages], count)] for passages, _ in query.favoured)
        candidates = np.unique(np.concatenate([*best, near, *favoured]))
    candidates = candidates if allowed is None else candidates[allowed[candidates]]
    if not len(candidates):
        return ScoredPassages(candidates, words[:0])
    weight = (_WEIGHT_OF_VECTORS_WITH_ENCODER if encoded else _WEIGHT_OF_VECTORS) * query.seen**2
    spaces = [_Space(segments.rows(candidates), segments.mean_vector, query.vector, weight, _FEEDBACK)]
    if encoded:
        rows = encoded.rows if len(candidates) == len(words) else encoded.rows[candidates]
        weight = _weight_of_encoder(query)
        spaces.append(_Space(rows, encoded.mean, encoded.query, weight, _ENCODER_FEEDBACK))
    by_words = _scale_scores(words[candidates], words.mean())
    first = by_words + sum(space.scores(space.query) for space in spaces)
    total = 1 + sum(space.weight for space in spaces)
    leaders = top_indices(first, _FEEDBACK_PASSAGES)
    shares = np.exp((first[leaders] - first[leaders[0]]) * 2 / total / _FEEDBACK_TEMPERATURE)
    shares /= shares.sum()
    moved = (space.scores(space.query + space.feedback * shares @ space.rows[leaders]) for space in spaces)
    return ScoredPassages(candidates, (by_words + sum(moved)) / total)


def _weight_of_encoder(query: Query) -> float:
    """Return the encoder's weight in the hybrid score.

    It is higher when the query's words are untypical of the documents, and lower when the query relies on literals.
    """
    own_words = (
        _OWN_WORDS_UNKNOWN if query.keyness is None else float(np.interp(query.keyness, _KEYNESS_RANGE[::-1], (1, 0)))
    )
    least, most = _WEIGHTS_OF_ENCODER
    return float(least * (most / least) ** own_words * (1 - query.literal_share) ** 2)


class _Space(NamedTuple):
    """One vector space of the hybrid score: the candidates' `rows`, the `mean` of all passages, and the `query`.

    `weight` is the space's weight in the score, and `feedback` is how far the query moves towards the top passages.
    """

    rows: np.ndarray
    mean: np.ndarray
    query: np.ndarray
    weight: float
    feedback: float

    def scores(self, query: np.ndarray) -> np.ndarray:
        """Return the candidates' similarities to a query vector, scaled and multiplied by the space's weight.

        It avoids `@` on the rows, which would wake BLAS threads for a small product and leave them spinning.
        """
        return self.weight * _scale_scores(np.vecdot(self.rows, query.astype(np.float32)), self.mean @ query)


def _top_positions(scores: np.ndarray, count: int) -> np.ndarray:
    """Return the unsorted positions of up to `count` top scores, among those above a quarter of the maximum."""
    leading = np.flatnonzero(scores > 0.25 * scores.max())
    return np.asarray(leading[np.argpartition(scores[leading], -count)[-count:]] if len(leading) > count else leading)


def _scale_scores(scores: np.ndarray, mean: float) -> np.ndarray:
    """Scale scores so that `mean` becomes 0 and the maximum 1. If none is above the mean, divide by the maximum."""
    spread = scores.max() - mean
    return np.asarray((scores - mean) / spread if spread > 1e-6 else scores / max(scores.max(), 1e-6))
