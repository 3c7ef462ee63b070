"""The keys under which words are indexed and looked up, and how informative a word is in its language."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from lexigraft.text.function_words import FUNCTION_WORDS
from lexigraft.text.keyness import reference_frequencies
from lexigraft.text.stems import stems_for
from lexigraft.text.tokenizer import Tokenizer

# A word counts less the commoner it is in its language, on Zipf's scale, where `fire` has 5.3, `what` 6.4 and `the`
# 7.7. Tuned on the queries named in cloze.py.
_FULL_WEIGHT_UP_TO = 5.8
_LEAST_WEIGHT_FROM = 6.3
LEAST_WEIGHT = 0.05
# The threshold leaves out function words that also have a meaning of their own, such as `mine`.
_FUNCTION_WORD_FREQUENCIES = (3e-4, 1.6e-3)  # Function words above the first frequency get at least the second.
_LONGEST_ACRONYM = 8
_MOST_WORDS_IN_A_NAME = 12
_CHUNK_CACHE_SIZE = 1 << 15

_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
UNSPACED = regex.compile(f"[{_SCRIPTS}]")
_CHARACTER_OR_RUN = regex.compile(rf"[{_SCRIPTS}]\p{{M}}*|[^{_SCRIPTS}]+")
_CAMEL_CASE_BOUNDARY = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
OPERATORS = r"\-+*/<>=~@#%^&|$\\"
_SYMBOL = regex.compile(rf"[{OPERATORS}]{{2,}}|(?!-)[{OPERATORS}\p{{S}}§]")
_PAUSE = re.compile(r"[.,;:!?…。，、；：！？]+")


class Word(NamedTuple):
    """One token of a text, with its index keys. `units` and `others` are (key, spelling) pairs.

    `units` are the keys that follow each other in a phrase: the stems of the token's parts or, in a script without
    spaces, its characters. `others` are further keys that find the token, such as `il6` for IL-6 and `WHO` as well as
    `who`. `stems` are the keys that have vectors.
    """

    token: str
    units: list[tuple[str, str]]
    others: list[tuple[str, str]]
    stems: list[str]


PAUSE = Word("", [("", "")], [], [])
"""Punctuation that ends a phrase."""


class KeyReader:
    """A tokeniser that turns text into `Word`s. It drops no word, and never masks digits."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = replace(tokenizer.for_running_text(), mask_digits=False)
        self.stems = stems_for(self.tokenizer)
        self.cached_words = lru_cache(_CHUNK_CACHE_SIZE)(self.words)

    def words(self, text: str) -> list[Word]:
        """Split text into `Word`s, with `PAUSE` for each punctuation mark that ends a phrase."""
        found = []
        for token in self.tokenizer.tokens(text):
            if word := self.tokenizer.normalize(token) or (token if UNSPACED.match(token) else None):
                found.append(self._word(token, word))
            elif _PAUSE.fullmatch(token):
                found.append(PAUSE)
        return found

    def units(self, text: str) -> tuple[str, ...]:
        """Return the keys of a term or a name, in order."""
        return tuple(key for chunk in text.split() for word in self.cached_words(chunk) for key, _ in word.units if key)

    def _word(self, token: str, word: str) -> Word:
        """Build the `Word` for a token. `word` is the token's normalised form.

        The extra keys are its form without hyphens, its acronym in capitals, or its camel-case parts.
        """
        stem = self.stems.stem
        units = parts = [(stem(part), part) for part in self.stems.parts(word)]
        others = [(stem(solid), self.tokenizer.lower(word)) for solid in self.stems.solid(word)]
        stems = [key for key, _ in parts + others]
        if not word.isascii() and UNSPACED.search(word):
            pieces = [piece for _, part in parts for piece in _CHARACTER_OR_RUN.findall(part)]
            units = [(piece if UNSPACED.match(piece) else stem(piece), piece) for piece in pieces]
            others += [part for part in parts if part not in units]
        if token.isupper():
            others += [(token, "")] if token.isalpha() and 1 < len(token) <= _LONGEST_ACRONYM else []
        elif not token[1:].islower() and len(humps := _CAMEL_CASE_BOUNDARY.split(token)) > 1:
            inner = [(stem(part), part) for hump in humps for part in self.stems.parts(hump)]
            others += [part for part in inner if part not in units]
        return Word(token, units, others, stems)


def symbols_in(chunk: str) -> list[str]:
    """Return the operators and symbols in a chunk of text, which are index keys too. A lone hyphen is skipped."""
    return [] if (chunk[:-1].isalnum() and chunk[-1] in ".,") or chunk.isalnum() else _SYMBOL.findall(chunk)


def name_key(mark: str, units: Iterable[str]) -> str | None:
    """Return the index key for a whole title or heading without its numbers, or None if it is empty or too long.

    `mark` is the prefix that tells a title from a section heading, and `units` are the keys of its words.
    """
    units = list(units)
    name = " ".join(unit for unit in units if not unit.replace(".", "").isdecimal())
    return f"{mark} {name}" if name and len(units) <= _MOST_WORDS_IN_A_NAME else None


@cache
def frequencies_in(language: str) -> dict[str, float]:
    """Return each common word's relative frequency in a language, or an empty dict if the language has no list.

    English function words such as `why` are made more frequent than they are, because questions use them and documents
    seldom do.
    """
    frequencies = dict(reference_frequencies(language, "small"))
    if language == "en":
        common = (word for word in FUNCTION_WORDS if frequencies.get(word, 0) > _FUNCTION_WORD_FREQUENCIES[0])
        frequencies |= {word: max(frequencies[word], _FUNCTION_WORD_FREQUENCIES[1]) for word in common}
    return frequencies


def weight_in_language(word: str, frequencies: Mapping[str, float]) -> float:
    """Return how informative a word is, from `LEAST_WEIGHT` for `the` to 1, by its frequency in the language."""
    if not (share := frequencies.get(word.casefold())):
        return 1.0
    weight = (_LEAST_WEIGHT_FROM - 9 - math.log10(share)) / (_LEAST_WEIGHT_FROM - _FULL_WEIGHT_UP_TO)
    return min(1.0, max(LEAST_WEIGHT, weight))
