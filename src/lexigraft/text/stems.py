"""The stems by which words are matched in search."""

import re
from functools import cache

import regex
import Stemmer

from lexigraft.resources.word_lists import library_words
from lexigraft.text.function_words import stop_words
from lexigraft.text.inflection import lemma_candidates
from lexigraft.text.tokenizer import Tokenizer

_PART = regex.compile(r"[\p{L}\p{N}\p{M}\u200c\u200d]+(?:(?<=\d)[.,]\d+)*\+*|\p{Emoji_Presentation}")
_HYPHENATED = re.compile(r"[^\W_]+(-[^\W_]+)+")
_SNOWBALL_CODES = {"nb": "no", "nn": "no"}


class Stems:
    """Snowball's stems where the language has some, and otherwise its dictionary's lemmas, or the words themselves."""

    def __init__(self, tokenizer: Tokenizer) -> None:

        self._tokenizer, language = tokenizer.for_running_text(), tokenizer.language
        # The lists at hand for other languages hold words such as `year` and `first`. There, rarity alone counts.
        self._stop = _english_stop_words() if language == "en" else frozenset()
        try:
            self._stem = Stemmer.Stemmer(_SNOWBALL_CODES.get(language, language), 0).stemWord
        except KeyError:
            self._stem = lambda word: lemma_candidates(word, "any", language)[0]

    def parts(self, word: str) -> list[str]:
        """A word's parts, without stop words. A hyphenated word is also written as one, so that IL-6 meets IL6."""
        word = self._tokenizer.lower(word)
        if word in self._stop:
            return []
        parts = [word] if word.isalpha() else _PART.findall(word)
        solid = [word.replace("-", "")] if len(parts) > 1 and _HYPHENATED.fullmatch(word) else []
        return [part for part in parts + solid if part not in self._stop]

    def of(self, word: str) -> list[str]:
        return list(map(self._stem, self.parts(word)))

    def in_text(self, text: str) -> list[str]:
        return [stem for word in self._tokenizer.words(text) for stem in self.of(word)]


@cache
def stems_for(tokenizer: Tokenizer) -> Stems:
    return Stems(tokenizer)


@cache
def _english_stop_words() -> frozenset[str]:
    def load() -> frozenset[str]:
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return frozenset(ENGLISH_STOP_WORDS)

    return library_words("scikit-learn", "en", load) | stop_words("en")
