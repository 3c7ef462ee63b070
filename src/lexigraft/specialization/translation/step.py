"""The `translate` step, which runs the translation stages in order."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.special import softmax

from lexigraft.console import log
from lexigraft.errors import require
from lexigraft.kernels.sparse_rows import weighted_sums
from lexigraft.lexicon.bilingual.sides import orient_dictionary
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import term_identity
from lexigraft.specialization.spaces import blend_spaces, normalize, require_narrow, whiten_rows
from lexigraft.specialization.step import EntryMasks, Step
from lexigraft.specialization.translation.held_out import TranslationAccuracy, held_out_accuracy
from lexigraft.specialization.translation.links import as_lexicon, link_translations
from lexigraft.specialization.translation.mapping import PivotMap, fit_pivot_map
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
_TRANSLATION = 0.95  # The translations' share of a word's vector in the pivot's space. The map gives the rest.
_LEMMA = 1.0  # The weight of a lemma's translations for its form, relative to the form's own.
# Words with and without an entry are hard to compare, so `borrow` is reduced if few common words have one.
_COMMON_WORDS = 10_000
_FULL_COVER = 0.7
_WORDS_THAT_SET_THE_FIT = 2000
# Tuned on the held-out entries of the Russian and the Portuguese text.
_LEADERS_FOLLOWED = 5
_TEMPERATURE = 0.05
_MOST_LEADERS = 30_000


class Translate(Step):
    """The `translate` step, which blends each word's vector with those of its translations in the pivot language.

    After `apply`, `found` has the accuracy on held-out entries, or None if there were too few.
    """

    def __init__(
        self,
        settings: TranslateSettings,
        vocabulary: Vocabulary,
        knowledge: Knowledge,
        load_vectors: Callable[..., Vectors],
    ) -> None:
        """Load the pivot's vectors and the dictionary, and link each word to its translations that have vectors.

        `load_vectors` is the function that reads the pivot. Raise an error if too few words are translated.
        """
        self._settings = settings
        self.pivot = Pivot(load_vectors(knowledge.pivot, limit=_MOST_PIVOT_WORDS) if knowledge.pivot else None)
        read = knowledge.open_dictionary(self.pivot.language)
        self.dictionary = orient_dictionary(read, vocabulary, self.pivot.vocabulary, knowledge.language)
        name = read.reading.name
        require(
            name not in knowledge.left_out, f"{name} is left out. The step translate cannot run without its dictionary."
        )
        held = {term_identity(word) for word in (*knowledge.held_words, *knowledge.held_terms.get(name, ()))}
        self.links = link_translations(
            self.dictionary, vocabulary, self.pivot, knowledge.language, settings.new_words, held
        )
        self._size, self._weights = len(vocabulary), _add_lemma_weights(self.links.weights, self.links.lemmas)
        self._in_text = int(np.count_nonzero(np.diff(self._weights.indptr)[: self._size]))
        require(
            self._in_text >= _FEWEST_ENTRIES,
            f"The dictionary {name} translates {self._in_text} of the {self._size:,} words in the vocabulary "
            f"({', '.join(vocabulary.words[:5])}, ...) into words that have vectors, and at least {_FEWEST_ENTRIES} "
            "are needed. Check that it is for the text's language.",
        )
        self.lexicons = [as_lexicon(self.links, self.dictionary)]
        self.found: TranslationAccuracy | None = None
        self._used = np.zeros(0, bool)
        self._field_words = field_words(vocabulary, knowledge.language) if settings.keyness else np.zeros(0, np.int64)

    def entries(self, vocabulary: Vocabulary) -> list[EntryMasks]:
        """Return, in a list of one, masks of the words that have a translation and whose translation was used."""
        return [EntryMasks(np.diff(self._weights.indptr)[: self._size] > 0, self._used)]

    def apply(self, vectors: Vectors, seed: int) -> Vectors:
        """Map the vectors into the pivot's space, blend the result with the originals, and return new vectors.

        Headwords that the text lacks are appended. A dictionary that covers few common words gets a smaller share. The
        accuracy on held-out entries is logged and stored in `found`.
        """
        vocabulary = self.links.vocabulary
        log.info(
            "Translating: the dictionary has %s of the text's %s words or their lemmas, and adds %s headwords.",
            f"{self._in_text:,}", f"{self._size:,}", f"{len(vocabulary) - self._size:,}",
        )  # fmt: skip
        rows, trust = self._rows_and_trust(vectors)
        self.found = held_out_accuracy(rows, trust, self._weights, self.links, self.pivot, self.dictionary, seed)
        if self.found:
            log.info("%s", self.found.in_words())
        in_pivot = self._place_in_pivot(rows, fit_pivot_map(rows, trust, self._weights, self.links.places))
        common = np.argsort(-trust[: self._size], kind="stable")[:_COMMON_WORDS]
        covered = np.mean(np.diff(self._weights.indptr)[common] > 0)
        borrow = self._settings.borrow * min(1, covered / _FULL_COVER) ** 2
        result = Vectors(vocabulary.words, normalize(blend_spaces(rows, in_pivot, 1 - borrow, out=rows)))
        result.vocabulary = vocabulary
        return result

    def in_pivot(self, vectors: Vectors) -> np.ndarray:
        """Fit the map, and return the unit vector in the pivot's space of each word, including the added headwords."""
        rows, trust = self._rows_and_trust(vectors)
        return self._place_in_pivot(rows, fit_pivot_map(rows, trust, self._weights, self.links.places))

    def _rows_and_trust(self, vectors: Vectors) -> tuple[np.ndarray, np.ndarray]:
        """Return centred unit rows for the text's words and the added headwords, and each row's weight for fitting.

        The weight is the log of the word's count, and 0 for an added headword. Such a headword gets the mean of its
        inflected forms, or else a vector guessed from its spelling.
        """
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
        return whiten_rows(rows, 0) * rows.any(axis=1, keepdims=True), np.append(trust, np.zeros(len(new)))

    def _place_in_pivot(self, rows: np.ndarray, fit: PivotMap) -> np.ndarray:
        """Return each word's unit vector in the pivot's space, and record whose translations were used.

        A translated word lies near its translations. Any other word is rotated, and then moved toward its nearest
        translated neighbours.
        """
        guessed, translated = normalize(rows @ fit.rotation), fit.translated
        translated[self._unsupported_domain_words(rows, fit)] = 0
        self._used = np.asarray(translated[: self._size].any(axis=1))
        placed = normalize((1 - _TRANSLATION) * guessed + _TRANSLATION * translated)
        if self._settings.follow:
            _follow_neighbours(rows[: self._size], guessed, placed, self._used, self._settings.follow)
        return placed

    def _unsupported_domain_words(self, rows: np.ndarray, fit: PivotMap) -> np.ndarray:
        """Return the rows of the domain words whose translations fit the map worse than the median common word's do."""
        common = np.flatnonzero(fit.translated[: self._size].any(axis=1))[:_WORDS_THAT_SET_THE_FIT]
        usual, own = (
            np.einsum("ij,ij->i", normalize(rows[some] @ fit.mapping), fit.translated[some])
            for some in (common, self._field_words)
        )
        return np.asarray(self._field_words[own < np.median(usual)])


def _follow_neighbours(
    rows: np.ndarray, guessed: np.ndarray, placed: np.ndarray, listed: np.ndarray, share: float
) -> None:
    """Move each untranslated word toward its nearest translated neighbours, by updating `placed` in place.

    This keeps them neighbours in the pivot's space. `rows` are the text's vectors, `guessed` their rotations into that
    space, and `listed` marks the translated words. The neighbours get `share` of the result.
    """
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


def _add_lemma_weights(weights: csr_array, lemmas: np.ndarray) -> csr_array:
    """Add each lemma's translation weights to the rows of its inflected forms. `lemmas` has each word's lemma row."""
    is_form = (lemmas != np.arange(len(lemmas))).astype(np.float32)
    return csr_array(weights + weights[lemmas].multiply(_LEMMA * is_form[:, None]))
