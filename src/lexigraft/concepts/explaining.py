"""Explanations of concept scores: each seed's matches and influence, and the top words and passages."""

from collections import Counter
from typing import Any

import numpy as np

from lexigraft.concepts.blend import Blend
from lexigraft.concepts.passages import Part, Passages
from lexigraft.concepts.published import Cosine, Dictionary
from lexigraft.concepts.seeds import Seeds
from lexigraft.corpus.quotes import quote_at
from lexigraft.vectors.nearest import top_indices

Method = Blend | Cosine | Dictionary

# A seed dominates if the rankings with and without it correlate below this, and so share under half their variance.
DOMINANT_SEED_CORRELATION = 0.7
_WORDS_SHOWN = 15
_PASSAGES_SHOWN = 3
_SHARE_EXPLAINED = 0.05  # A concept's top words are those that raise the scores of this top share of the passages.
# Rescoring without a seed is costly. With many seeds, only the most frequent are tried, as only they can matter much.
_SEEDS_TRIED_IN_ALL = 300
_FEWEST_SEEDS_TRIED = 3
_SCORES_AT_ONCE = 4_000_000
_DOCUMENTS_COMPARED = 20_000


def seed_records(method: Method, seeds: Seeds, document_scores: np.ndarray) -> list[list[dict[str, Any]]]:
    """Return, for each concept, a dict for each seed with its count, its matches and its influence on the ranking.

    `correlation_without` compares the document rankings with and without the seed, and `carries` says that the ranking
    depends heavily on that seed. `seeds` has the matches in the scored text, and `document_scores` has the scores of
    the text that the method was fitted to.
    """
    correlations = _correlations_without_seeds(method, document_scores)
    records = []
    for concept, own in enumerate(seeds.of_concept):
        is_alone = method.effective[own].sum() == 1
        records.append(
            [
                {
                    "seed": seeds.texts[seed],
                    "count": int(seeds.counts[seed]),
                    "matches": dict(seeds.forms[seed].most_common()),
                    "has_effect": bool(method.effective[seed]),
                    "correlation_without": (found := correlations.get((concept, seed))),
                    "carries": bool(method.effective[seed] and is_alone)
                    or (found is not None and found < DOMINANT_SEED_CORRELATION),
                }
                for seed in own
            ]
        )
    return records


def _correlations_without_seeds(method: Method, scores: np.ndarray) -> dict[tuple[int, int], float]:
    """Score the documents with one seed left out at a time, and return Spearman's correlations with `scores`.

    The keys are (concept index, seed index). If there are many seeds, only the most frequent are tried.
    """
    seeds, passages = method.seeds, method.passages
    most, tried = max(_FEWEST_SEEDS_TRIED, _SEEDS_TRIED_IN_ALL // len(seeds.concepts)), []
    for concept, own in enumerate(seeds.of_concept):
        effective = sorted((seed for seed in own if method.effective[seed]), key=lambda seed: -seeds.counts[seed])
        tried += [(concept, seed) for seed in effective[:most]] if len(effective) > 1 else []
    documents = np.flatnonzero(passages.document_sizes)
    documents = documents[:: len(documents) // _DOCUMENTS_COMPARED + 1]
    if len(documents) < 3:
        return {}
    correlations, at_once = {}, max(1, _SCORES_AT_ONCE // len(passages))
    for start in range(0, len(tried), at_once):
        concepts, left_out = np.array(some := tried[start : start + at_once]).T
        membership = seeds.membership[:, concepts]
        membership[left_out, np.arange(len(some))] = 0
        without = passages.document_means(method.scores_with(membership, concepts))[documents]
        whole = {concept: _standard_ranks(scores[documents, concept]) for concept in set(concepts.tolist())}
        for (concept, seed), column in zip(some, without.T):
            if whole[concept].any():
                correlations[concept, seed] = round(float(whole[concept] @ _standard_ranks(column)), 3)
    return correlations


def _standard_ranks(values: np.ndarray) -> np.ndarray:
    """Rank the values, with the mean rank for ties, and scale the ranks to a mean of 0 and a norm of 1."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2)[places] - len(values) / 2
    return np.asarray(ranks / (np.linalg.norm(ranks) or 1))


class ConceptEvidence:
    """The words and passages that explain each concept's scores, among the documents in the mask `kept`."""

    def __init__(self, passages: Passages, parts: list[Part], scores: np.ndarray, kept: np.ndarray) -> None:
        """Find the passages of the kept documents, and each part's scaled mean counts over those passages."""
        self._passages, self._parts, self._scores = passages, parts, scores
        self._kept = np.flatnonzero(kept[passages.owners])
        shares = kept[passages.owners] / max(1, len(self._kept))
        self._mean_counts = [(part.scale * shares) @ part.counts.matrix for part in parts]

    def words(self, concept: int) -> list[dict[str, Any]]:
        """Return the words that most raise a concept's top passages above the average, each with its share of that
        rise.
        """
        best = self._top_passages(concept, max(1, round(_SHARE_EXPLAINED * len(self._kept))))
        lifts: Counter[str] = Counter()
        total = 0.0
        for part, usual in zip(self._parts, self._mean_counts):
            extra = part.scale[best] @ part.counts.matrix[best] / max(1, len(best)) - usual
            own = extra * part.weights[:, concept]
            total += own.sum()
            # A word that lifts the score by being rarer here than elsewhere is no evidence for the concept.
            for feature in top_indices(own * (extra > 0), 10 * _WORDS_SHOWN).tolist():
                if extra[feature] > 0:
                    lifts[part.counts.names[feature]] += own[feature]
        leading = lifts.most_common(_WORDS_SHOWN) if total > 0 else []
        return [{"word": word, "share": round(float(lift / total), 3)} for word, lift in leading if lift > 0]

    def passages(self, concept: int) -> list[dict[str, Any]]:
        """Return quotations, with document id and score, of a concept's top passages from different documents.

        Each quotation is taken around the word that adds most to the score.
        """
        best = self._top_passages(concept, 50 * _PASSAGES_SHOWN)
        best = best[np.sort(np.unique(self._passages.owners[best], return_index=True)[1])[:_PASSAGES_SHOWN]]
        quotes = []
        for passage in best.tolist():
            if (place := self._top_token_position(passage, concept)) is not None:
                quote = quote_at(self._passages.corpus, place)
                quotes.append({"id": quote.id, "text": quote.text, "score": float(self._scores[passage, concept])})
        return quotes

    def _top_passages(self, concept: int, count: int) -> np.ndarray:
        """Return the indices of the `count` kept passages that score highest on a concept, best first."""
        return np.asarray(self._kept[top_indices(self._scores[self._kept, concept], count)])

    def _top_token_position(self, passage: int, concept: int) -> int | None:
        """Return the corpus position of the top-contributing token in the passage's top-contributing sentence.

        Returns None if no token raises the passage's score on this concept.
        """
        start = self._passages.starts[passage]
        weights = np.zeros(self._passages.sizes[passage])
        for counts, scale, by_feature in self._parts:
            own = slice(*counts.features.offsets[passage : passage + 2])
            added = scale[passage] * by_feature[counts.features.values[own], concept]
            np.add.at(weights, counts.places[own] - start, added)
        if weights.max() <= 0:
            return None
        sentences = np.searchsorted(self._passages.corpus.offsets, start + np.arange(len(weights)), "right")
        sentences -= sentences[0]
        chosen = np.bincount(sentences, np.maximum(weights, 0)).argmax()
        return int(start + np.where(sentences == chosen, weights, -np.inf).argmax())
