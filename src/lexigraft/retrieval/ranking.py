"""Ranking passages for a query: by its words, by its vector, by a sentence encoder, or by all of them."""

from typing import NamedTuple

import numpy as np

from lexigraft.retrieval import By
from lexigraft.retrieval.bm25 import word_scores
from lexigraft.retrieval.postings import LISTING
from lexigraft.retrieval.query import Query
from lexigraft.retrieval.segments import Segments
from lexigraft.sequences import is_among
from lexigraft.vectors.nearest import highest

# Tuned on the same queries as the fit. Weights stand beside 1 for the words, once all scores are scaled.
_WEIGHT_OF_VECTORS = 1.5
_WEIGHT_OF_VECTORS_BESIDE_AN_ENCODER = 1.0
# The encoder's weight rises from the first to the second as a query's keyness falls from the first to the second, since
# its words are then the asker's own. That was tuned on questions about Python's manual too.
_WEIGHTS_OF_ENCODER = (1.5, 12.0)
_KEYNESS_OF_THOSE = (0.5, 0.1)
_OWN_WORDS_UNKNOWN = 0.3  # How far it rises in a language with no list of frequencies.
_FEEDBACK_PASSAGES = 10
_FEEDBACK_TEMPERATURE = 0.2  # Of the softmax that weighs those, so that a clear winner counts almost alone.
_FEEDBACK = 1.0
_ENCODER_FEEDBACK = 0.5
# Passages that are favoured by this much gain at least what puts the best of them in the lead.
_GAIN_THAT_LEADS = 0.5
_LEAD = 0.05
_SHARE_OF_A_LISTING = 0.4  # What a book's index or its table of contents keeps of its score.
# In a collection that has clusters, the passages that are scored.
_BEST_BY_EACH_SCORE = 300
_NEAR_IN_A_HYBRID = 400
_NEAR_BY_VECTORS = 10_000


class Scored(NamedTuple):
    passages: np.ndarray
    scores: np.ndarray

    def where(self, kept: np.ndarray) -> "Scored":
        return Scored(self.passages[kept], self.scores[kept])

    def best_of_each_document(self, owners: np.ndarray, topn: int) -> "Scored":
        """Return the best passage of each of the best documents, in order."""
        wanted = topn
        while True:
            places = highest(self.scores, wanted)
            firsts = places[np.sort(np.unique(owners[self.passages[places]], return_index=True)[1])][:topn]
            if len(firsts) == topn or wanted >= len(self.scores):
                return self.where(firsts)
            wanted *= 4


class Encoded(NamedTuple):
    """A sentence encoder's `rows` for all passages, their `mean`, and its row for one `query`.

    `unrelated` is the cosine that it gives to texts that have nothing in common.
    """

    rows: np.ndarray
    mean: np.ndarray
    query: np.ndarray
    unrelated: float


def ranked(
    query: Query, segments: Segments, by: By, topn: int, allowed: np.ndarray | None, encoded: Encoded | None = None
) -> Scored:
    """Score the passages that may be among the `topn` documents. `allowed` marks those that may be hits, if not all."""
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
        return _among(Scored(np.arange(len(cosines)), cosines), allowed)
    has_vector = bool(query.seen and query.vector.any())
    if by == "vectors":
        candidates = (
            _near(query, segments, max(_NEAR_BY_VECTORS, 4 * topn), allowed) if has_vector else np.zeros(0, int)
        )
        return _among(Scored(np.sort(candidates), segments.rows(np.sort(candidates)) @ query.vector), allowed)
    words = word_scores(query, len(segments.owners))
    if by == "words" or not (has_vector or encoded):
        scored = _among(with_any_score(words), allowed)
    else:
        scored = _joined(query, segments, words, topn, allowed, encoded)
    best = scored.scores.max(initial=0)
    for passages, gain in query.favoured:
        if (among := is_among(scored.passages, passages)).any():
            behind = best - scored.scores[among].max() if gain >= _GAIN_THAT_LEADS else 0
            scored.scores[among] += max(gain * best, behind + _LEAD * best)
    if len(listings := segments.holders((LISTING,)).passages):
        scored.scores[is_among(scored.passages, listings)] *= _SHARE_OF_A_LISTING
    return scored


def with_any_score(scores: np.ndarray) -> Scored:
    matching = np.flatnonzero(scores > 0)
    return Scored(matching, scores[matching])


def _among(scored: Scored, allowed: np.ndarray | None) -> Scored:
    return scored if allowed is None else scored.where(allowed[scored.passages])


def _near(query: Query, segments: Segments, count: int, allowed: np.ndarray | None) -> np.ndarray:
    """Return enough of the nearest passages that about `count` of them are allowed."""
    if allowed is None:
        return segments.near(query.vector, count)
    if (kept := int(np.count_nonzero(allowed))) <= _NEAR_BY_VECTORS:
        return np.flatnonzero(allowed)
    return segments.near(query.vector, count * len(allowed) // kept)


def _joined(
    query: Query, segments: Segments, words: np.ndarray, topn: int, allowed: np.ndarray | None, encoded: Encoded | None
) -> Scored:
    """Return the weighted mean of the scores, each scaled so that the mean passage has 0 and the best 1.

    The query's vectors first move toward the passages that are best by that same measure. They count less for a
    query whose weight lies in what they cannot see: a symbol, a new word, or a common word that completes a term.
    """
    cosines = encoded.rows @ encoded.query if encoded else None
    candidates = np.arange(len(words))
    if len(segments.parts[0].vectors.centres):
        count = max(_BEST_BY_EACH_SCORE, 2 * topn)
        best = [
            _best(each if allowed is None else each * allowed, count) for each in (words, cosines) if each is not None
        ]
        near = _near(query, segments, max(_NEAR_IN_A_HYBRID, 4 * topn), allowed)
        favoured = (passages[highest(words[passages], count)] for passages, _ in query.favoured)
        candidates = np.unique(np.concatenate([*best, near, *favoured]))
    candidates = candidates if allowed is None else candidates[allowed[candidates]]
    if not len(candidates):
        return Scored(candidates, words[:0])
    weight = (_WEIGHT_OF_VECTORS_BESIDE_AN_ENCODER if encoded else _WEIGHT_OF_VECTORS) * query.seen**2
    spaces = [_Space(segments.rows(candidates), segments.mean_vector, query.vector, weight, _FEEDBACK)]
    if encoded:
        rows = encoded.rows if len(candidates) == len(words) else encoded.rows[candidates]
        weight = _weight_of_encoder(query)
        spaces.append(_Space(rows, encoded.mean, encoded.query, weight, _ENCODER_FEEDBACK))
    by_words = _scaled(words[candidates], words.mean())
    first = by_words + sum(space.scores(space.query) for space in spaces)
    total = 1 + sum(space.weight for space in spaces)
    leaders = highest(first, _FEEDBACK_PASSAGES)
    shares = np.exp((first[leaders] - first[leaders[0]]) * 2 / total / _FEEDBACK_TEMPERATURE)
    shares /= shares.sum()
    moved = (space.scores(space.query + space.feedback * shares @ space.rows[leaders]) for space in spaces)
    return Scored(candidates, (by_words + sum(moved)) / total)


def _weight_of_encoder(query: Query) -> float:
    own_words = (
        _OWN_WORDS_UNKNOWN
        if query.keyness is None
        else float(np.interp(query.keyness, _KEYNESS_OF_THOSE[::-1], (1, 0)))
    )
    least, most = _WEIGHTS_OF_ENCODER
    return float(least * (most / least) ** own_words * (1 - query.literal_share) ** 2)


class _Space(NamedTuple):
    """The candidates' `rows` in one space of vectors, with the `mean` of all passages', and the query's own."""

    rows: np.ndarray
    mean: np.ndarray
    query: np.ndarray
    weight: float
    feedback: float

    def scores(self, query: np.ndarray) -> np.ndarray:
        """Score the candidates. `@` would wake other threads for so small a product, and they would then spin."""
        return self.weight * _scaled(np.vecdot(self.rows, query.astype(np.float32)), self.mean @ query)


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    leading = np.flatnonzero(scores > 0.25 * scores.max())
    return np.asarray(leading[np.argpartition(scores[leading], -count)[-count:]] if len(leading) > count else leading)


def _scaled(scores: np.ndarray, mean: float) -> np.ndarray:
    spread = scores.max() - mean
    return np.asarray((scores - mean) / spread if spread > 1e-6 else scores / max(scores.max(), 1e-6))
