"""The step `translate`, as a list of its stages."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.special import softmax

from lexigraft.console import log
from lexigraft.errors import require
from lexigraft.kernels.sparse_rows import weighted_sums
from lexigraft.lexicon.bilingual.sides import facing
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import term_identity
from lexigraft.specialization.spaces import joined, normalize, require_narrow, whitened
from lexigraft.specialization.step import Entries, Step
from lexigraft.specialization.translation.held_out import Found, translations_found
from lexigraft.specialization.translation.links import as_lexicon, links_of
from lexigraft.specialization.translation.mapping import Fit, fitted
from lexigraft.specialization.translation.pivot import Pivot
from lexigraft.specialization.translation.settings import TranslateSettings
from lexigraft.text.keyness import field_words
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.nearest import neighbour_table
from lexigraft.vectors.vectors import Vectors, require_finite

_FEWEST_ENTRIES = 10
# Dictionaries translate into common words, so more rows would only cost memory.
_MOST_PIVOT_WORDS = 200_000
# Tuned on the odd lines of the Russian and German benchmarks.
_TRANSLATION = 0.95  # Its share of a listed word's place, beside the map's guess.
_LEMMA = 1.0  # The weight of a lemma's translations for its form, beside the form's own.
# Words with and without an entry are hard to compare, so a dictionary that covers few common words lends less.
_COMMON_WORDS = 10_000
_FULL_COVER = 0.7
_WORDS_THAT_SET_THE_FIT = 2000
# Tuned on the held-out entries of the Russian and the Portuguese text.
_LEADERS_FOLLOWED = 5
_TEMPERATURE = 0.05
_MOST_LEADERS = 30_000


class Translate(Step):
    """After `apply`, `found` says how many held-out entries the map translated rightly, if there were enough."""

    def __init__(
        self,
        settings: TranslateSettings,
        vocabulary: Vocabulary,
        knowledge: Knowledge,
        load_vectors: Callable[..., Vectors],
    ) -> None:
        self._settings = settings
        self.pivot = Pivot(load_vectors(knowledge.pivot, limit=_MOST_PIVOT_WORDS) if knowledge.pivot else None)
        read = knowledge.open_dictionary(self.pivot.language)
        self.dictionary = facing(read, vocabulary, self.pivot.vocabulary, knowledge.language)
        name = read.reading.name
        require(name not in knowledge.left_out, f"{name} is left out.")
        held = {term_identity(word) for word in (*knowledge.held_words, *knowledge.held_terms.get(name, ()))}
        self.links = links_of(self.dictionary, vocabulary, self.pivot, knowledge.language, settings.new_words, held)
        self._size, self._weights = len(vocabulary), _with_lemmas(self.links.weights, self.links.lemmas)
        self._in_text = int(np.count_nonzero(np.diff(self._weights.indptr)[: self._size]))
        require(
            self._in_text >= _FEWEST_ENTRIES,
            f"The dictionary {name} translates {self._in_text} of the {self._size:,} words in the vocabulary "
            f"({', '.join(vocabulary.words[:5])}, ...) into the pivot's words, and {_FEWEST_ENTRIES} are needed.",
        )
        self.lexicons = [as_lexicon(self.links, self.dictionary)]
        self.found: Found | None = None
        self._used = np.zeros(0, bool)
        self._field_words = field_words(vocabulary, knowledge.language) if settings.keyness else np.zeros(0, np.int64)

    def entries(self, vocabulary: Vocabulary) -> list[Entries]:
        return [Entries(np.diff(self._weights.indptr)[: self._size] > 0, self._used)]

    def apply(self, vectors: Vectors, seed: int) -> Vectors:
        vocabulary = self.links.vocabulary
        log.info(
            "Translating: the dictionary has %s of the text's %s words or their lemmas, and adds %s headwords.",
            f"{self._in_text:,}", f"{self._size:,}", f"{len(vocabulary) - self._size:,}",
        )  # fmt: skip
        rows, trust = self._rows(vectors)
        self.found = translations_found(rows, trust, self._weights, self.links, self.pivot, self.dictionary, seed)
        if self.found:
            log.info("%s", self.found.in_words())
        in_pivot = self._in_pivot(rows, fitted(rows, trust, self._weights, self.links.places))
        common = np.argsort(-trust[: self._size], kind="stable")[:_COMMON_WORDS]
        covered = np.mean(np.diff(self._weights.indptr)[common] > 0)
        borrow = self._settings.borrow * min(1, covered / _FULL_COVER) ** 2
        result = Vectors(vocabulary.words, normalize(joined(rows, in_pivot, 1 - borrow, out=rows)))
        result.vocabulary = vocabulary
        return result

    def in_pivot(self, vectors: Vectors) -> np.ndarray:
        """Where each word stands among the pivot's."""
        rows, trust = self._rows(vectors)
        return self._in_pivot(rows, fitted(rows, trust, self._weights, self.links.places))

    def _rows(self, vectors: Vectors) -> tuple[np.ndarray, np.ndarray]:
        """Directions, and the trust in each. A new headword has the mean of its forms, or else a guess by spelling."""
        require_narrow(vectors.dim, "translate")
        own, words = vectors.unit_rows(slice(None)), self.links.vocabulary.words
        require_finite(vectors.words, own, "The vectors cannot be translated")
        counts = vectors.vocabulary.counts
        trust = np.log1p(vectors.vocabulary.frequencies if counts is None else counts) * own.any(axis=1)
        forms = coo_array(
            (trust.astype(np.float32), (self.links.lemmas[: self._size], np.arange(self._size))),
            (len(words), self._size),
        )
        new = weighted_sums(forms.tocsr()[self._size :], own)
        formless = np.flatnonzero(~new.any(axis=1))
        new[formless] = vectors.embed([words[self._size + place] for place in formless])
        rows = np.vstack([own, normalize(new)])
        return whitened(rows, 0) * rows.any(axis=1, keepdims=True), np.append(trust, np.zeros(len(new)))

    def _in_pivot(self, rows: np.ndarray, fit: Fit) -> np.ndarray:
        """Put each word where its translations stand. Any other word is only turned, and follows its neighbours."""
        guessed, translated = normalize(rows @ fit.rotation), fit.translated
        translated[self._not_borne_out(rows, fit)] = 0
        self._used = np.asarray(translated[: self._size].any(axis=1))
        placed = normalize((1 - _TRANSLATION) * guessed + _TRANSLATION * translated)
        if self._settings.follow:
            _follow_neighbours(rows[: self._size], guessed, placed, self._used, self._settings.follow)
        return placed

    def _not_borne_out(self, rows: np.ndarray, fit: Fit) -> np.ndarray:
        """Return the field's words whose translations fit their use in the text worse than most common words' do."""
        common = np.flatnonzero(fit.translated[: self._size].any(axis=1))[:_WORDS_THAT_SET_THE_FIT]
        usual, own = (
            np.einsum("ij,ij->i", normalize(rows[some] @ fit.mapping), fit.translated[some])
            for some in (common, self._field_words)
        )
        return np.asarray(self._field_words[own < np.median(usual)])


def _follow_neighbours(
    rows: np.ndarray, guessed: np.ndarray, placed: np.ndarray, listed: np.ndarray, share: float
) -> None:
    """Move each word with no entry toward the places of its nearest words that have one, so that it keeps them."""
    leaders, others = np.flatnonzero(listed)[:_MOST_LEADERS], np.flatnonzero(~listed & rows.any(axis=1))
    if not len(others) or len(leaders) < _LEADERS_FOLLOWED:
        return
    units = np.vstack([rows[leaders], rows[others]])
    nearest, cosines = neighbour_table(units, np.arange(len(leaders), len(units)), _LEADERS_FOLLOWED, len(leaders))
    weights = softmax(cosines / _TEMPERATURE, axis=1).astype(np.float32)
    offsets = np.arange(0, weights.size + 1, _LEADERS_FOLLOWED)
    means = weighted_sums(
        csr_array((weights.ravel(), nearest.ravel(), offsets), (len(others), len(leaders))), placed[leaders]
    )
    placed[others] = normalize((1 - share) * guessed[others] + share * means)


def _with_lemmas(weights: csr_array, lemmas: np.ndarray) -> csr_array:
    """An inflected form also has its lemma's translations."""
    is_form = (lemmas != np.arange(len(lemmas))).astype(np.float32)
    return csr_array(weights + weights[lemmas].multiply(_LEMMA * is_form[:, None]))
