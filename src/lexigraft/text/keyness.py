"""Keyness: how much commoner a word is in a text than in its language at large, by wordfreq's frequencies."""

import re
from functools import cache, lru_cache

import numpy as np

from lexigraft.text.inflection import families
from lexigraft.text.vocabulary import Vocabulary

# Tuned on the medical text, the UN debates and PostgreSQL's manual, against the benchmarks' development pairs.
_KEYNESS_OF_A_FIELD_WORD = 0.8  # About six times as common as in the language.
_KEYNESS_WIDTH = 0.12
_COUNT_THAT_DESCRIBES = 25  # At this count, a word's membership is halved for lack of occurrences.
FIELD_WORD = 0.65  # The minimum `field_membership` of a word that is specific to the field.
# A word that is this many times as common as in the language has a specificity of 0.5.
_HALF_SPECIAL = 15
_COMMONEST = 300
# Rarer words are not pooled with their other forms, since finding a lemma is slow and they have few.
_WORDS_WITH_FORMS = 20_000
_WORDFREQ_CODES = {"no": "nb", "hr": "sh", "sr": "sh", "bs": "sh", "tl": "fil"}
_SEPARATORS = re.compile(r"[-_/ ]+")


@cache
def reference_frequencies(language: str, size: str = "best") -> dict[str, float]:
    """Return wordfreq's relative frequency of each word, commonest first, or an empty dict if it lacks the language.

    The list of the size `small` has only the words that occur at least once in a million.
    """
    import wordfreq

    code = _WORDFREQ_CODES.get(language, language)
    return wordfreq.get_frequency_dict(code, size) if code in wordfreq.available_languages(size) else {}


@lru_cache(1)  # A run asks for its one vocabulary several times.
def keyness(vocabulary: Vocabulary, language: str) -> tuple[np.ndarray, np.ndarray] | None:
    """Return each word's keyness and its count, both pooled over its inflected forms.

    Keyness is the base-10 logarithm of how much more frequent the word is in the text than in the language. Return None
    if the vocabulary has no counts, or the language has no reference frequencies.
    """
    if vocabulary.counts is None or not (reference := reference_frequencies(language)):
        return None
    rarest = next(reversed(reference.values()))

    def usual_share(word: str) -> float:
        """Return a word's relative frequency in the language, estimated from its parts if it is not listed."""
        if share := reference.get(word):
            return share
        # A compound is not listed, and is rarer than each of its parts.
        return 1 / sum(1 / reference.get(part, rarest) for part in _SEPARATORS.split(word))

    words = vocabulary.words
    lemmas = [*families(words[:_WORDS_WITH_FORMS], language), *words[_WORDS_WITH_FORMS:]]
    numbers: dict[str, int] = {}
    family = np.array([numbers.setdefault(lemma, len(numbers)) for lemma in lemmas])
    # The reference is case-folded, so words that differ only in case add their expected frequency once.
    folded = {word.casefold(): row for row, word in reversed(list(enumerate(words)))}
    expected = np.bincount(family[list(folded.values())], list(map(usual_share, folded)), len(numbers))[family]
    seen = np.bincount(family, vocabulary.frequencies)[family]
    return np.log10(seen / vocabulary.frequencies.sum() / np.maximum(expected, rarest)), seen


def field_membership(vocabulary: Vocabulary, language: str) -> np.ndarray:
    """Score from 0 to 1 how clearly each word is specific to the text's field.

    A word scores high if its keyness is high and it occurs often enough to learn from. All scores are 0 if keyness
    cannot be computed.
    """
    if (found := keyness(vocabulary, language)) is None:
        return np.zeros(len(vocabulary))
    key, seen = found
    described = seen**2 / (seen**2 + _COUNT_THAT_DESCRIBES**2)
    return np.asarray(described * (1 / (1 + np.exp((_KEYNESS_OF_A_FIELD_WORD - key) / _KEYNESS_WIDTH))))


def field_words(vocabulary: Vocabulary, language: str) -> np.ndarray:
    """Return the rows of the words that are specific to the text's field, by descending count times keyness."""
    if (found := keyness(vocabulary, language)) is None:
        return np.zeros(0, np.int64)
    order = np.argsort(-vocabulary.frequencies * found[0], kind="stable")
    return np.asarray(order[field_membership(vocabulary, language)[order] >= FIELD_WORD])


def word_specificity(vocabulary: Vocabulary, language: str) -> np.ndarray:
    """Score from 0 to 1 how specific each word is to the text, by its keyness, for ranking.

    If keyness cannot be computed, the score rises with the word's frequency rank, so only the commonest words score
    low.
    """
    if (found := keyness(vocabulary, language)) is None:
        ranks = np.argsort(np.argsort(-vocabulary.frequencies, kind="stable"))
        return np.asarray(ranks / (ranks + _COMMONEST))
    return np.asarray(1 / (1 + _HALF_SPECIAL / 10 ** found[0]))
