"""A dictionary's entries as weighted links from a vocabulary's words to vectors in the pivot's space."""

from collections.abc import Collection, Container, Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array

from lexigraft.lexicon.bilingual.dictionary import Dictionary, Translation
from lexigraft.lexicon.lexicon import Lexicon, term_identity
from lexigraft.specialization.translation.pivot import Pivot
from lexigraft.text.inflection import lemma_candidates
from lexigraft.text.vocabulary import Vocabulary

_MOST_TRANSLATIONS = 30
_MOST_SHARING = 12  # If more words than this share a translation, they are not treated as synonyms.


class TranslationLinks(NamedTuple):
    """The weighted links from a vocabulary's words to their translations.

    `weights` has a row for each word and a column for each of `translations`, whose vectors in the pivot's space are
    `places`. `vocabulary` has the text's words, and then added headwords with a count of 0. `lemmas` has the row of
    each word's lemma, which may be the word itself.
    """

    vocabulary: Vocabulary
    weights: csr_array
    translations: list[Translation]
    places: np.ndarray
    lemmas: np.ndarray


def link_translations(
    dictionary: Dictionary, text: Vocabulary, pivot: Pivot, language: str, new_words: int, held: Collection[str]
) -> TranslationLinks:
    """Link the text's words, and up to `new_words` further headwords, to their translations in the pivot's space.

    Earlier translations get higher weights. Headwords whose normalised key is in `held` are left out.
    """
    entries = _entries_by_key(dictionary, text, held)
    lemmas = _find_lemmas(text, dictionary, entries, language)
    words = [*text.words, *_choose_new_words(entries, text, set(lemmas.values()), pivot, new_words)]
    counts = np.append(text.frequencies if text.counts is None else text.counts, np.zeros(len(words) - len(text), int))
    vocabulary = Vocabulary(words, None if text.counts is None else counts, text.stored_tokenizer)

    columns: dict[Translation, int] = {}
    cells = [
        (row, columns.setdefault(translation, len(columns)), rank)
        for row, word in enumerate(words)
        for rank, translation in enumerate(entries.get(word, [])[:_MOST_TRANSLATIONS], 1)
    ]
    rows, numbers, ranks = np.array(cells, np.int64).reshape(-1, 3).T
    places, trust = pivot.places(list(columns), dictionary)
    # Later translations get less weight, except in a wordnet, whose senses are unordered.
    values = trust[numbers] / (1 if dictionary.aligned else np.sqrt(ranks))
    weights = coo_array((values.astype(np.float32), (rows, numbers)), (len(words), len(columns))).tocsr()
    weights.eliminate_zeros()
    row_of = {word: row for row, word in enumerate(words)}
    lemma_rows = np.array([row_of.get(lemmas.get(word, word), row) for row, word in enumerate(words)])
    return TranslationLinks(vocabulary, weights, list(columns), places, lemma_rows)


def as_lexicon(links: TranslationLinks, dictionary: Dictionary) -> Lexicon:
    """Build a general lexicon in which words that share a translation are synonyms.

    It shows which pairs the dictionary supplied, so that a score on those pairs is not credited to the dictionary.
    """
    lexicon, by_translation = Lexicon(), links.weights.tocsc()
    lexicon.reading, lexicon.general = dictionary.reading, True
    for rows in np.split(by_translation.indices, by_translation.indptr[1:-1]):
        if 1 < len(rows) <= _MOST_SHARING:
            lexicon.add_set([links.vocabulary.words[row] for row in rows], "any")
    return lexicon


def _entries_by_key(dictionary: Dictionary, text: Vocabulary, held: Collection[str]) -> dict[str, list[Translation]]:
    """Return the dictionary's entries keyed by each headword as the text's tokenizer spells it.

    Headwords in `held` are left out, and so are phrases that the vocabulary does not have as terms.
    """
    entries: dict[str, list[Translation]] = {}
    has_terms = any("_" in word for word in text.words)
    for headword, translations in dictionary.entries.items():
        if (" " in headword and not has_terms) or (held and term_identity(headword) in held):
            continue
        key = text.tokenizer.normalize(headword.replace(" ", "_"))
        # Imported vectors may differ from the dictionary in case or accents.
        if key and text.exact(key) is None and not text.stored_tokenizer and (row := text.find(headword)) is not None:
            key = text.words[row]
        if key and key[0].isalpha() and (" " not in headword or text.exact(key) is not None):
            entries.setdefault(key, []).extend(translations)
    return entries


def _find_lemmas(text: Vocabulary, dictionary: Dictionary, entries: Container[str], language: str) -> dict[str, str]:
    """Map each inflected word of the text to its headword in `entries`, by the dictionary's forms or by rule."""
    declared = {
        text.tokenizer.normalize(form): text.tokenizer.normalize(each) for form, each in dictionary.forms.items()
    }
    lemmas = {}
    for word in text.words:
        candidates = [declared.get(word), *(lemma_candidates(word, "any", language) if word.isalpha() else ())]
        if lemma := next((each for each in candidates if each and each != word and each in entries), None):
            lemmas[word] = lemma
    return lemmas


def _choose_new_words(
    entries: dict[str, list[Translation]], text: Vocabulary, lemmas: Container[str], pivot: Pivot, most: int
) -> list[str]:
    """Choose up to `most` headwords that the text lacks, to add to the vocabulary.

    Lemmas of the text's words come first, and then the headwords with the most frequent translations.
    """

    def lowest_pivot_row(translations: Iterable[Translation]) -> int:
        """Return the translations' lowest pivot row: 0 for a synset, and the pivot's size if none has a row."""
        rows = (pivot.vocabulary.exact(each) if isinstance(each, str) else 0 for each in translations)
        return min((row for row in rows if row is not None), default=len(pivot.units))

    lacking = [word for word in entries if text.exact(word) is None]
    return sorted(lacking, key=lambda word: (word not in lemmas, lowest_pivot_row(entries[word])))[:most]
