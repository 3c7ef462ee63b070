"""The default method, `blend`: four kinds of evidence for a concept, refined on the passages that show it best.

A passage and a concept's seeds are compared in each of four spaces:

1. The seeds themselves, counted by TF-IDF.
2. Topic vectors, fitted here so that a few words of a passage find the rest of it.
3. The run's own final vectors.
4. The packaged English vectors, which know everyday meanings such as good and bad. Only English has them.

The sum of the four standardised cosines is the first score. Then the passages that score highest on a concept, and
higher than on any other, describe it anew, as in relevance feedback (Rocchio 1971). The first score always keeps its
share, so that a concept stays near its seeds.

The numbers were tuned on the odd texts of SST-2, 20 Newsgroups and Banking77, and on climate in the UN debates.
"""

from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from lexigraft.concepts.passages import Counts, Part, Passages, inverse_lengths, inverted, product
from lexigraft.concepts.seeds import Seeds
from lexigraft.concepts.word_forms import WordForms
from lexigraft.retrieval.cloze import Schedule, add_prior, fitted_rows
from lexigraft.retrieval.collection import WeightedStems, inverse_frequency
from lexigraft.sequences import Sequences
from lexigraft.specialization.spaces import normalize
from lexigraft.text.inflection import lemma_candidates
from lexigraft.vectors.english import packaged_english
from lexigraft.vectors.vectors import Vectors

# Each space's weight in the first score, and in the feedback.
_SEED_WEIGHT = 1.5
_TOPIC_WEIGHTS = (1.5, 1.5)
_RUN_WEIGHTS = (1.0, 0.4)
_ENGLISH_WEIGHTS = (1.3, 0.4)
_FEEDBACK_WEIGHT = 1.5  # Beside 1 for the first score.
_ROUNDS = 3
_NO_CONCEPT = 0.5  # A passage with no score above this many standard deviations mostly describes no concept.
_SOFTNESS = 0.3  # The temperature with which a passage is shared among the concepts.
_RIDGE = 0.7  # As a share of the mean variance of a space's dimensions.

_TOPIC_WIDTH = 256
_TOPIC_SCHEDULE = Schedule(batch=256, temperature=0.45, most_steps=600)
_TOPIC_ROUNDS = 25
_TOPIC_PRIOR = 0.5
_TOPIC_NOISE = 0.1
# A fit to few passages depends on its seed, so several are made and set side by side.
_PASSAGES_FOR_ONE_FIT = 6000
_MOST_FITS = 4
_LEAST_SPREAD = 0.1
_PASSAGES_FOR_VARIANCES = 10_000


class _Sum(NamedTuple):
    """Passages' scores, and the direction in each space that gives them. Both have a column for each concept."""

    scores: np.ndarray
    directions: list[np.ndarray]

    def standardised(self, weight: float = 1) -> "_Sum":
        """Scale each column to a mean of 0 and a standard deviation of `weight`."""
        factors = weight * inverted(self.scores.std(axis=0, dtype=np.float64))
        return _Sum((self.scores - self.scores.mean(axis=0)) * factors, [each * factors for each in self.directions])

    def plus(self, other: "_Sum") -> "_Sum":
        return _Sum(self.scores + other.scores, [a + b for a, b in zip(self.directions, other.directions)])


class _Space(NamedTuple):
    """One kind of evidence.

    Attributes:
        rows: A vector for each feature, as long as the feature is rare.
        part: The features' counts in the text, and the factor that gives each passage's vector unit length.
        seeds: A vector for each seed.
        weights: The space's weight in the first score, and in the feedback.
        precision: The inverse of the passages' covariance, with a ridge. None for a space without feedback.
    """

    rows: Any
    part: Part
    seeds: Any
    weights: tuple[float, float]
    precision: np.ndarray | None = None


class Blend:
    """The method `blend`, fitted to one text. A score is in standard deviations above that text's mean passage.

    Args:
        concepts: Each concept's seeds.
        passages: The text.
        vectors: The run's final vectors.
        text_vectors: Those that the text alone gave.
        seed: The seed of the topic vectors.
    """

    unit = "standard deviations"
    papers = ("Lee et al. (2019)", "Rocchio (1971)")

    def __init__(
        self, concepts: dict[str, list[str]], passages: Passages, vectors: Vectors, text_vectors: Vectors, seed: int
    ) -> None:
        self.passages, self._concepts, corpus = passages, concepts, passages.corpus
        self._forms_in = partial(WordForms, seeds=list(chain(*concepts.values())), vectors=text_vectors)
        self._stems = stems = self._forms_in(corpus)
        self.seeds = Seeds(concepts, corpus, stems.of_seed)
        self._stem_of_word = stems.stems_of_words(stems.numbers)
        counts = passages.count_words(stems.names, self._stem_of_word)
        self._words = words = counts.damped()
        self._rarity = inverse_frequency(words.holders(), len(passages)).astype(np.float32)
        self._by_stem = words.matrix.T.tocsr()
        self._seed_words = self.seeds.words(self._stem_of_word, len(stems.names))

        self._word_weights = self._rarity * _spread(passages, counts)
        own = self._centred(vectors, [vectors.find(word) for word in corpus.types])
        self._spaces = [
            self._seed_space(),
            self._vector_space(self._topic_rows(own, seed), _TOPIC_WEIGHTS),
            self._vector_space(own * self._word_weights[:, None], _RUN_WEIGHTS),
        ]
        self.uses_english = corpus.vocabulary.tokenizer.language == "en"
        if self.uses_english:
            english = packaged_english()
            rows = self._centred(english, [_english_row(word, english) for word in corpus.types])
            self._spaces.append(self._vector_space(rows * self._word_weights[:, None], _ENGLISH_WEIGHTS))

        self.effective = self.seeds.counts > 0
        self._result = self._refined(self.seeds.membership, None)
        self._weights = [space.rows @ own for space, own in zip(self._spaces, self._result.directions)]
        self._parts = [space.part._replace(weights=own) for space, own in zip(self._spaces, self._weights)]
        self.offset = -sum(part.scores().mean(axis=0, dtype=np.float64) for part in self._parts)

    def applied_to(self, passages: Passages) -> tuple[Seeds, list[Part]]:
        """Return the seeds' matches in a text, and the summands of its scores, on the fitted text's scale."""
        if passages is self.passages:
            return self.seeds, self._parts
        stems = self._forms_in(passages.corpus)
        words = passages.count_words(self._words.names, stems.stems_of_words(self._stems.numbers)).damped()
        seeds = Seeds(self._concepts, passages.corpus, stems.of_seed)
        parts = [Part(seeds.by_passage(passages).damped(), self._inverse_sizes(words), self._weights[0])]
        for space, weights in zip(self._spaces[1:], self._weights[1:]):
            parts.append(Part(words, inverse_lengths(words.matrix, space.rows), weights))
        return seeds, parts

    def scores_with(self, membership: np.ndarray, concepts: np.ndarray) -> np.ndarray:
        """Score the passages on other lists of seeds. Each column replaces one of `concepts`, and the others stay."""
        claims = _claims(self._result.scores)
        rivals = np.maximum(claims.sum(axis=1, keepdims=True) - claims[:, concepts], 0)
        return self._refined(membership, rivals).scores

    def _refined(self, membership: np.ndarray, rivals: np.ndarray | None) -> _Sum:
        """Score the passages by the seeds, and then by feedback. By default the columns are each other's `rivals`."""
        first = self._combined([(space.seeds.T @ membership, space.weights[0]) for space in self._spaces], 1)
        current = first
        for _ in range(_ROUNDS):
            claims = _claims(current.scores)
            shares = claims / (1 + (claims.sum(axis=1, keepdims=True) if rivals is None else claims + rivals))
            # The highest passages count most, so that a rare concept does not drift to what merely surrounds it.
            shares *= np.maximum(current.scores, 0)
            shares = (shares - shares.mean(axis=0)).astype(np.float32)
            found = [(self._direction_of(shares, space), space.weights[1]) for space in self._spaces]
            current = first.plus(self._combined(found, _FEEDBACK_WEIGHT)).standardised()
        return current

    def _direction_of(self, shares: np.ndarray, space: _Space) -> np.ndarray:
        """Return the direction that best predicts the passages' `shares`, by ridge regression."""
        if space.precision is None:
            return np.zeros((space.rows.shape[1], shares.shape[1]), np.float32)
        by_stem = product(self._by_stem, space.part.scale[:, None] * shares)
        return np.asarray(space.precision @ (space.rows.T @ by_stem))

    def _combined(self, directions: list[tuple[np.ndarray, float]], weight: float) -> _Sum:
        """Sum the spaces' standardised cosines with these directions, by their weights, and standardise the sum."""
        scores, scaled = np.zeros((len(self.passages), directions[0][0].shape[1]), np.float32), []
        for space, (direction, own_weight) in zip(self._spaces, directions):
            if own_weight:
                found = _Sum(space.part._replace(weights=space.rows @ direction).scores(), [direction])
                own_scores, (direction,) = found.standardised(own_weight)
                scores += own_scores
            scaled.append(direction)
        return _Sum(scores, scaled).standardised(weight)

    def _seed_space(self) -> _Space:
        counts = self.seeds.by_passage(self.passages).damped()
        rarity = inverse_frequency(counts.holders(), len(self.passages)) * (self.seeds.counts > 0)
        rows = diags_array(rarity.astype(np.float32))
        return _Space(rows, Part(counts, self._inverse_sizes(self._words), np.zeros(0)), rows, (_SEED_WEIGHT, 0))

    def _inverse_sizes(self, words: Counts) -> np.ndarray:
        """Return one over the length of each passage's TF-IDF vector. It counts as holding at least one rare word."""
        squares = words.matrix.power(2) @ self._rarity**2
        return inverted(np.sqrt(np.maximum(squares, (np.log(2) * self._rarity.max(initial=1)) ** 2)))

    def _vector_space(self, rows: np.ndarray, weights: tuple[float, float]) -> _Space:
        scale, every = inverse_lengths(self._words.matrix, rows), len(self.passages) // _PASSAGES_FOR_VARIANCES + 1
        sample = product(self._words.matrix[::every], rows) * scale[::every, None]
        sample -= sample.mean(axis=0)
        covariance = (sample.T @ sample).astype(np.float64)
        covariance += (_RIDGE * np.trace(covariance) / len(covariance) + 1e-6) * np.eye(len(covariance))
        precision = np.linalg.inv(covariance).astype(np.float32)
        return _Space(rows, Part(self._words, scale, np.zeros(0)), self._seed_words @ rows, weights, precision)

    def _centred(self, vectors: Vectors, found: list[int | None]) -> np.ndarray:
        """Return each stem's mean direction in `vectors`, less the text's. `found` has the row of each word."""
        rows = np.array([-1 if row is None else row for row in found], np.int32)
        words = np.flatnonzero((rows >= 0) & (self._stem_of_word >= 0))
        used, columns = np.unique(rows[words], return_inverse=True)
        entries = self._stems.word_counts[words].astype(np.float32), (self._stem_of_word[words], columns)
        shares = csr_array(entries, (len(self._rarity), len(used)))
        stems = normalize(np.asarray(shares @ vectors.unit_rows(used), np.float32))
        weights = (shares.sum(axis=1) * self._word_weights).astype(np.float32)
        if np.count_nonzero(weights) > 2:
            stems[weights > 0] -= weights @ stems / weights.sum()
        return stems

    def _topic_rows(self, prior: np.ndarray, seed: int) -> np.ndarray:
        """Fit a row to each stem that several passages hold, by the inverse cloze task, starting from `prior`."""
        words, generator = self._words, np.random.default_rng(seed)
        is_used = (words.holders() > 1) & ~self._stems.is_function_word
        used, kept = np.flatnonzero(is_used), is_used[words.features.values]
        texts = Sequences(np.append(0, np.cumsum(kept))[words.features.offsets], words.features.values[kept])
        no_titles = Sequences(np.zeros_like(texts.offsets), texts.values[:0])
        text = WeightedStems(texts, no_titles, words.matrix, self._word_weights)
        fits = int(np.clip(_PASSAGES_FOR_ONE_FIT // len(self.passages), 1, _MOST_FITS))
        rows = np.zeros((len(is_used), fits * _TOPIC_WIDTH), np.float32)
        for own in np.hsplit(rows, fits):
            start = _TOPIC_NOISE * generator.standard_normal((len(used), _TOPIC_WIDTH), np.float32)
            add_prior(start, prior[used], _TOPIC_PRIOR, generator)
            own[used] = fitted_rows(text, used, start, _TOPIC_ROUNDS, generator, _TOPIC_SCHEDULE)
        return rows


def _spread(passages: Passages, counts: Counts) -> np.ndarray:
    """Return how evenly each word is spread over the documents, from nearly 0 to 1.

    A word whose uses lie in one document, as a novel's hero does, says which document it is and not what it is about.
    """
    by_document = passages.summed(counts.matrix)
    uses, in_one = by_document.sum(axis=0), by_document.max(axis=0).toarray().ravel()
    if_even = np.maximum(1, uses * passages.document_sizes.max() / len(passages.tokens))
    spread = np.where(uses > if_even + 0.5, (uses - in_one) * inverted(uses - if_even), 1)
    return np.asarray(np.clip(spread, _LEAST_SPREAD, 1), np.float32)


def _claims(scores: np.ndarray) -> np.ndarray:
    """Return how strongly each concept claims each passage, beside 1 for the claim that it is about none of them."""
    return np.exp(np.minimum((scores - _NO_CONCEPT) / _SOFTNESS, 300), dtype=np.float64)


def _english_row(word: str, english: Vectors) -> int | None:
    """Find a word among the packaged English vectors, which mostly hold lemmas."""
    word = word.lower()
    if (row := english.vocabulary.exact(word)) is not None:
        return row
    lemmas = [*lemma_candidates(word, "any", "en"), *lemma_candidates(word, "adjective", "en"), word.removesuffix("ly")]
    return next((row for lemma in lemmas if (row := english.vocabulary.exact(lemma)) is not None), None)
