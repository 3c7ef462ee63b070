"""BM25 as Lucene computes it, with a glossary's synonyms and with RM3's feedback."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexigraft.retrieval.collection import Collection
from lexigraft.retrieval.synonyms import Term, Variant
from lexigraft.vectors.nearest import highest

_K1 = 1.2
_B = 0.75
_FEEDBACK_PASSAGES = 10
_FEEDBACK_STEMS = 10
_FEEDBACK_SHARE = 0.5


class Postings(NamedTuple):
    """Stem `i` is in the passages `passages[offsets[i]:offsets[i + 1]]`, in rising order, with these `weights`."""

    offsets: np.ndarray
    passages: np.ndarray
    weights: np.ndarray


def postings_of(collection: Collection) -> Postings:
    lengths = collection.counts.sum(axis=1)
    counts = collection.counts.tocsc()
    saturation = (_K1 * (1 - _B + _B * lengths / max(lengths.mean(), 1e-9))).astype(np.float32)
    weights = counts.data / (counts.data + saturation[counts.indices])
    weights *= np.repeat(collection.rarity, np.diff(counts.indptr))
    return Postings(counts.indptr, counts.indices, weights)


class Bm25:
    """Scores `size` passages. A term among the `synonyms`' keys scores as the best of its ways to be written."""

    def __init__(
        self, postings: Postings, stems: Sequence[str], size: int, synonyms: Mapping[Term, Sequence[Term]]
    ) -> None:
        self.postings, self.stems, self.size, self.synonyms = postings, stems, size, synonyms
        self._numbers = {stem: number for number, stem in enumerate(stems)}
        self._longest = max(map(len, synonyms), default=0)

    @classmethod
    def of(cls, collection: Collection, variants: Iterable[Variant] = ()) -> "Bm25":
        synonyms = {each.stems: each.synonyms for each in variants}
        return cls(postings_of(collection), collection.stems, len(collection), synonyms)

    def scores(self, stems: Sequence[str]) -> np.ndarray:
        plain, terms, place = Counter[str](), [], 0
        while place < len(stems):
            runs = (tuple(stems[place : place + size]) for size in range(self._longest, 0, -1))
            if term := next((run for run in runs if run in self.synonyms), None):
                terms.append(term)
            else:
                plain[stems[place]] += 1
            place += len(term) if term else 1
        scores = self._weighted(plain)
        for term in terms:
            best = self._weighted(Counter(term))
            for synonym in self.synonyms[term]:
                passages, whole = self._with_all(synonym)
                best[passages] = np.maximum(best[passages], whole)
            scores += best
        return scores

    def with_feedback(self, stems: Sequence[str], counts: csr_array) -> np.ndarray:
        """RM3 (Abdul-Jaleel et al. 2004): the query gains the likeliest stems in its best passages' `counts`."""
        scores = self.scores(stems)
        best = highest(scores, _FEEDBACK_PASSAGES)
        best = best[scores[best] > 0]
        if not len(best):
            return scores
        likelihoods = (scores[best] / counts[best].sum(axis=1)) @ counts[best]
        likeliest = highest(likelihoods, _FEEDBACK_STEMS)
        gained = self._weighted(
            {self.stems[stem]: likelihoods[stem] / likelihoods[likeliest].sum() for stem in likeliest}
        )
        return np.asarray((1 - _FEEDBACK_SHARE) * scores / len(stems) + _FEEDBACK_SHARE * gained)

    def _weighted(self, stems: Mapping[str, float]) -> np.ndarray:
        scores = np.zeros(self.size, np.float32)
        for stem, weight in stems.items():
            passages, weights = self._postings_of(stem)
            np.add.at(scores, passages, weights if weight == 1 else np.float32(weight) * weights)
        return scores

    def _with_all(self, term: Term) -> tuple[np.ndarray, np.ndarray]:
        """The passages that hold all of a term's stems, and their scores for it."""
        (passages, scores), *others = sorted(map(self._postings_of, term), key=lambda each: len(each[0]))
        for more, weights in others:
            places = np.searchsorted(more, passages) % len(more)
            held = more[places] == passages
            passages, scores = passages[held], scores[held] + weights[places[held]]
        return passages, scores

    def _postings_of(self, stem: str) -> tuple[np.ndarray, np.ndarray]:
        number = self._numbers.get(stem)
        span = slice(0) if number is None else slice(*self.postings.offsets[number : number + 2])
        return self.postings.passages[span], self.postings.weights[span]
