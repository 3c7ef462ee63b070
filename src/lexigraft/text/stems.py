"""The stems by which words are matched in search."""

import re
import unicodedata
from functools import cache

import regex
import Stemmer

from lexigraft.text.inflection import lemma_candidates
from lexigraft.text.tokenizer import Tokenizer

_PART = regex.compile(r"[\p{L}\p{N}\p{M}\u200c\u200d]+(?:(?<=\d)[.,]\d+)*(?:\++|(?<=\p{L})#)?|\p{Emoji_Presentation}")
_HYPHENATED = re.compile(r"[^\W_]+(-[^\W_]+)+")
_ENGLISH_CLITIC = re.compile(r"'(s|re|ve|ll|d|m)(?![^\W_])")
_SNOWBALL_CODES = {"nb": "no", "nn": "no"}
# Accents, and the vowel points of Hebrew and Arabic. The vowel signs of Indian scripts and Thai are letters, and stay.
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u064b-\u065f\u0670\u200c\u200d]")
_PLAIN_LETTERS = str.maketrans(dict(zip("øłđðħıŧəɛɔŋɓɗƙةى", "olddhiteeonbdkهي")) | {"æ": "ae", "œ": "oe", "þ": "th"})


class Stems:
    """A stemmer that uses Snowball if it has the language, and otherwise dictionary lemmas or the unchanged words."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        """Choose the function `stem` for the tokeniser's language."""
        self._tokenizer, language = tokenizer.for_running_text(), tokenizer.language
        try:
            self.stem = Stemmer.Stemmer(_SNOWBALL_CODES.get(language, language), 0).stemWord
        except KeyError:
            self.stem = lambda word: lemma_candidates(word, "any", language)[0]

    def parts(self, word: str) -> list[str]:
        """Split a lower-cased word at hyphens, underscores and other punctuation, dropping English clitics."""
        word = self._tokenizer.lower(word)
        if word.isalpha():
            return [word]
        if self._tokenizer.language == "en":
            word = "not" if word == "n't" else _ENGLISH_CLITIC.sub("", word)
        return list(_PART.findall(word))

    def solid(self, word: str) -> list[str]:
        """Return a list with a hyphenated word lower-cased and without its hyphens, so that IL-6 matches IL6.

        The list is empty for any other word.
        """
        return [self._tokenizer.lower(word).replace("-", "")] if "-" in word and _HYPHENATED.fullmatch(word) else []

    def of(self, word: str) -> list[str]:
        """Return the stems of a word's parts and, if it is hyphenated, the stem of its form without hyphens."""
        return list(map(self.stem, self.parts(word) + self.solid(word)))


@cache
def stems_for(tokenizer: Tokenizer) -> Stems:
    """Return the cached stemmer for a tokeniser."""
    return Stems(tokenizer)


def without_accents(word: str) -> str:
    """Strip a word's accents, and replace letters such as ø and æ by plain ones.

    A word that is not ASCII is also case-folded.
    """
    if word.isascii():
        return word
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", word.casefold())).translate(_PLAIN_LETTERS)
    return unicodedata.normalize("NFC", plain)
