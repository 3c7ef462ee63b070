"""The default method, `blend`: four kinds of evidence for a concept, refined on the passages that show it best.

A passage and a concept's seeds are compared in each of four spaces:

1. The seeds themselves, counted by TF-IDF.
2. Topic vectors, fitted here so that a few words of a passage find the rest of it.
3. The run's own final vectors.
4. The packaged English vectors, which know everyday meanings such as good and bad. Only English has them.

The sum of the four standardised cosines is the first score. Then the passages that score highest on a concept, and
higher than on any other, describe it anew, as in relevance feedback (Rocchio 1971). The first score always keeps its
share, so that a concept stays near its seeds.

The constants were tuned on the odd-numbered texts of SST-2, 20 Newsgroups and Banking77, and on the concept of climate
in the UN debates.
"""

from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from lexigraft.concepts.passages import Counts, Part, Passages, inverse_lengths, product, reciprocal
from lexigraft.concepts.seeds import Seeds
from lexigraft.concepts.word_forms import WordForms
from lexigraft.retrieval.cloze import Schedule, add_prior, train_cloze_rows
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
_FEEDBACK_WEIGHT = 1.5  # Relative to 1 for the first score.
_ROUNDS = 3
_NO_CONCEPT = 0.5  # A passage with no score above this many standard deviations mostly describes no concept.
_TEMPERATURE = 0.3  # The temperature with which a passage is shared among the concepts.
_RIDGE = 0.7  # As a share of the mean variance of a space's dimensions.

_TOPIC_WIDTH = 256
_TOPIC_SCHEDULE = Schedule(batch=256, temperature=0.45, most_steps=600)
_TOPIC_ROUNDS = 25
_TOPIC_PRIOR = 0.5
_TOPIC_NOISE = 0.1
# A fit to few passages depends on its random seed, so several fits are concatenated.
_PASSAGES_FOR_ONE_FIT = 6000
_MOST_FITS = 4
_LEAST_SPREAD = 0.1
_PASSAGES_FOR_VARIANCES = 10_000


class _LinearScores(NamedTuple):
    """Passage scores, and the direction in each space that produces them. Both have a column for each concept."""

    scores: np.ndarray
    directions: list[np.ndarray]

    def standardise(self, weight: float = 1) -> "_LinearScores":
        """Return a copy with each score column at mean 0 and standard deviation `weight`, and directions scaled to
        match.
        """
        factors = weight * reciprocal(self.scores.std(axis=0, dtype=np.float64))
        return _LinearScores(
            (self.scores - self.scores.mean(axis=0)) * factors, [each * factors for each in self.directions]
        )

    def plus(self, other: "_LinearScores") -> "_LinearScores":
        """Return the elementwise sum of two sets of scores, and of their directions."""
        return _LinearScores(self.scores + other.scores, [a + b for a, b in zip(self.directions, other.directions)])


class _Space(NamedTuple):
    """One of the vector spaces in which passages are compared with seeds.

    Attributes:
        rows: A vector for each feature, which is longer for a rarer feature.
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
        text_vectors: The run's text-only vectors.
        seed: The random seed for the topic vectors.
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
        self._words = words = counts.log_scaled()
        self._idf = inverse_frequency(words.passage_frequencies(), len(passages)).astype(np.float32)
        self._by_stem = words.matrix.T.tocsr()
        self._seed_words = self.seeds.words(self._stem_of_word, len(stems.names))

        self._word_weights = self._idf * _dispersion(passages, counts)
        own = self._centred_stem_vectors(vectors, [vectors.find(word) for word in corpus.types])
        self._spaces = [
            self._seed_space(),
            self._vector_space(self._fit_topic_vectors(own, seed), _TOPIC_WEIGHTS),
            self._vector_space(own * self._word_weights[:, None], _RUN_WEIGHTS),
        ]
        self.uses_english = corpus.vocabulary.tokenizer.language == "en"
        if self.uses_english:
            english = packaged_english()
            rows = self._centred_stem_vectors(english, [_english_row(word, english) for word in corpus.types])
            self._spaces.append(self._vector_space(rows * self._word_weights[:, None], _ENGLISH_WEIGHTS))

        self.effective = self.seeds.counts > 0
        self._result = self._score_with_feedback(self.seeds.membership, None)
        self._weights = [space.rows @ own for space, own in zip(self._spaces, self._result.directions)]
        self._parts = [space.part._replace(weights=own) for space, own in zip(self._spaces, self._weights)]
        self.offset = -sum(part.scores().mean(axis=0, dtype=np.float64) for part in self._parts)

    def score_parts(self, passages: Passages) -> tuple[Seeds, list[Part]]:
        """Return the seeds' matches in `passages`, and the parts that add up to their scores on the fitted text's
        scale.
        """
        if passages is self.passages:
            return self.seeds, self._parts
        stems = self._forms_in(passages.corpus)
        words = passages.count_words(self._words.names, stems.stems_of_words(self._stems.numbers)).log_scaled()
        seeds = Seeds(self._concepts, passages.corpus, stems.of_seed)
        parts = [Part(seeds.by_passage(passages).log_scaled(), self._inverse_tfidf_norms(words), self._weights[0])]
        for space, weights in zip(self._spaces[1:], self._weights[1:]):
            parts.append(Part(words, inverse_lengths(words.matrix, space.rows), weights))
        return seeds, parts

    def scores_with(self, membership: np.ndarray, concepts: np.ndarray) -> np.ndarray:
        """Score the fitted passages with alternative seed lists, one for each column of `membership`.

        Column `i` replaces the seeds of concept `concepts[i]`, while the other concepts keep their scores.
        """
        claims = _softmax_weights(self._result.scores)
        rivals = np.maximum(claims.sum(axis=1, keepdims=True) - claims[:, concepts], 0)
        return self._score_with_feedback(membership, rivals).scores

    def _score_with_feedback(self, membership: np.ndarray, rivals: np.ndarray | None) -> _LinearScores:
        """Score the passages by their similarity to the seeds, and refine the scores by rounds of relevance feedback.

        `membership` has a row for each seed and a column for each concept. `rivals` has the competing concepts' weight
        on each passage. If it is None, the columns compete with each other.
        """
        first = self._combine_spaces([(space.seeds.T @ membership, space.weights[0]) for space in self._spaces], 1)
        current = first
        for _ in range(_ROUNDS):
            claims = _softmax_weights(current.scores)
            shares = claims / (1 + (claims.sum(axis=1, keepdims=True) if rivals is None else claims + rivals))
            # The highest passages count most, so that a rare concept does not drift to what merely surrounds it.
            shares *= np.maximum(current.scores, 0)
            shares = (shares - shares.mean(axis=0)).astype(np.float32)
            found = [(self._fit_direction(shares, space), space.weights[1]) for space in self._spaces]
            current = first.plus(self._combine_spaces(found, _FEEDBACK_WEIGHT)).standardise()
        return current

    def _fit_direction(self, shares: np.ndarray, space: _Space) -> np.ndarray:
        """Return, for each concept, the direction in `space` that best predicts the passages' `shares`, by ridge
        regression.

        A space without feedback gives zeros.
        """
        if space.precision is None:
            return np.zeros((space.rows.shape[1], shares.shape[1]), np.float32)
        by_stem = product(self._by_stem, space.part.scale[:, None] * shares)
        return np.asarray(space.precision @ (space.rows.T @ by_stem))

    def _combine_spaces(self, directions: list[tuple[np.ndarray, float]], weight: float) -> _LinearScores:
        """Return the weighted sum of the passages' standardised cosines in all spaces, scaled to standard deviation
        `weight`.

        `directions` has a (direction, weight) pair for each space.
        """
        scores, scaled = np.zeros((len(self.passages), directions[0][0].shape[1]), np.float32), []
        for space, (direction, own_weight) in zip(self._spaces, directions):
            if own_weight:
                found = _LinearScores(space.part._replace(weights=space.rows @ direction).scores(), [direction])
                own_scores, (direction,) = found.standardise(own_weight)
                scores += own_scores
            scaled.append(direction)
        return _LinearScores(scores, scaled).standardise(weight)

    def _seed_space(self) -> _Space:
        """Build the space that scores a passage by the TF-IDF counts of the seeds themselves."""
        counts = self.seeds.by_passage(self.passages).log_scaled()
        rarity = inverse_frequency(counts.passage_frequencies(), len(self.passages)) * (self.seeds.counts > 0)
        rows = diags_array(rarity.astype(np.float32))
        return _Space(rows, Part(counts, self._inverse_tfidf_norms(self._words), np.zeros(0)), rows, (_SEED_WEIGHT, 0))

    def _inverse_tfidf_norms(self, words: Counts) -> np.ndarray:
        """Return one over the norm of each passage's TF-IDF vector. The norm is at least that of a single rare word."""
        squares = words.matrix.power(2) @ self._idf**2
        return reciprocal(np.sqrt(np.maximum(squares, (np.log(2) * self._idf.max(initial=1)) ** 2)))

    def _vector_space(self, rows: np.ndarray, weights: tuple[float, float]) -> _Space:
        """Build a space from a vector for each stem, with the passages' norms and their ridge-regularised precision
        matrix.
        """
        scale, every = inverse_lengths(self._words.matrix, rows), len(self.passages) // _PASSAGES_FOR_VARIANCES + 1
        sample = product(self._words.matrix[::every], rows) * scale[::every, None]
        sample -= sample.mean(axis=0)
        covariance = (sample.T @ sample).astype(np.float64)
        covariance += (_RIDGE * np.trace(covariance) / len(covariance) + 1e-6) * np.eye(len(covariance))
        precision = np.linalg.inv(covariance).astype(np.float32)
        return _Space(rows, Part(self._words, scale, np.zeros(0)), self._seed_words @ rows, weights, precision)

    def _centred_stem_vectors(self, vectors: Vectors, found: list[int | None]) -> np.ndarray:
        """Return a vector for each stem: the normalised mean of its words' unit vectors, minus the text's mean vector.

        `found` has the row in `vectors` of each word type of the corpus, or None.
        """
        rows = np.array([-1 if row is None else row for row in found], np.int32)
        words = np.flatnonzero((rows >= 0) & (self._stem_of_word >= 0))
        used, columns = np.unique(rows[words], return_inverse=True)
        entries = self._stems.word_counts[words].astype(np.float32), (self._stem_of_word[words], columns)
        shares = csr_array(entries, (len(self._idf), len(used)))
        stems = normalize(np.asarray(shares @ vectors.unit_rows(used), np.float32))
        weights = (shares.sum(axis=1) * self._word_weights).astype(np.float32)
        if np.count_nonzero(weights) > 2:
            stems[weights > 0] -= weights @ stems / weights.sum()
        return stems

    def _fit_topic_vectors(self, prior: np.ndarray, seed: int) -> np.ndarray:
        """Train a topic vector for each stem by the inverse cloze task, starting from `prior`.

        Function words, and stems that occur in only one passage, get zeros. For a small text, several fits are
        concatenated.
        """
        words, generator = self._words, np.random.default_rng(seed)
        is_used = (words.passage_frequencies() > 1) & ~self._stems.is_function_word
        used, kept = np.flatnonzero(is_used), is_used[words.features.values]
        texts = Sequences(np.append(0, np.cumsum(kept))[words.features.offsets], words.features.values[kept])
        no_titles = Sequences(np.zeros_like(texts.offsets), texts.values[:0])
        text = WeightedStems(texts, no_titles, words.matrix, self._word_weights)
        fits = int(np.clip(_PASSAGES_FOR_ONE_FIT // len(self.passages), 1, _MOST_FITS))
        rows = np.zeros((len(is_used), fits * _TOPIC_WIDTH), np.float32)
        for own in np.hsplit(rows, fits):
            start = _TOPIC_NOISE * generator.standard_normal((len(used), _TOPIC_WIDTH), np.float32)
            add_prior(start, prior[used], _TOPIC_PRIOR, generator)
            own[used] = train_cloze_rows(text, used, start, _TOPIC_ROUNDS, generator, _TOPIC_SCHEDULE)
        return rows


def _dispersion(passages: Passages, counts: Counts) -> np.ndarray:
    """Return how evenly each word is spread over the documents, from 0.1 (all in one) to 1.

    A word that is concentrated in one document, such as a novel's hero, identifies the document and not its topic.
    """
    by_document = passages.sum_by_document(counts.matrix)
    uses, in_one = by_document.sum(axis=0), by_document.max(axis=0).toarray().ravel()
    if_even = np.maximum(1, uses * passages.document_sizes.max() / len(passages.tokens))
    spread = np.where(uses > if_even + 0.5, (uses - in_one) * reciprocal(uses - if_even), 1)
    return np.asarray(np.clip(spread, _LEAST_SPREAD, 1), np.float32)


def _softmax_weights(scores: np.ndarray) -> np.ndarray:
    """Return each concept's unnormalised softmax weight for each passage, where "no concept" has the weight 1."""
    return np.exp(np.minimum((scores - _NO_CONCEPT) / _TEMPERATURE, 300), dtype=np.float64)


def _english_row(word: str, english: Vectors) -> int | None:
    """Return the row of a word, or else of its lemma, in the packaged English vectors, or None if neither is there."""
    word = word.lower()
    if (row := english.vocabulary.exact(word)) is not None:
        return row
    lemmas = [*lemma_candidates(word, "any", "en"), *lemma_candidates(word, "adjective", "en"), word.removesuffix("ly")]
    return next((row for lemma in lemmas if (row := english.vocabulary.exact(lemma)) is not None), None)
