"""The keys under which a word is indexed and looked up, and how much it says in its language."""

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
# 7.7. Tuned on the same queries as the fit.
_FULL_WEIGHT_UP_TO = 5.8
_LEAST_WEIGHT_FROM = 6.3
LEAST_WEIGHT = 0.05
_SHARES_OF_GRAMMAR = (3e-4, 1.6e-3)  # A word of grammar with the first share is given the second. `mine` has less.
_LONGEST_ACRONYM = 8
_MOST_WORDS_IN_A_NAME = 12
_CHUNKS_REMEMBERED = 1 << 15

_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
UNSPACED = regex.compile(f"[{_SCRIPTS}]")
_CHARACTER_OR_RUN = regex.compile(rf"[{_SCRIPTS}]\p{{M}}*|[^{_SCRIPTS}]+")
_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
OPERATORS = r"\-+*/<>=~@#%^&|$\\"
_SYMBOL = regex.compile(rf"[{OPERATORS}]{{2,}}|(?!-)[{OPERATORS}\p{{S}}§]")
_PAUSE = re.compile(r"[.,;:!?…。，、；：！？]+")


class Word(NamedTuple):
    """One token of a text. Each key comes with its spelling there.

    `units` are the keys that follow each other in a phrase: the stems of its parts or, in a script without spaces, its
    characters. `others` find it too, such as `il6` for IL-6 and `WHO` beside `who`. `stems` have vectors.
    """

    token: str
    units: list[tuple[str, str]]
    others: list[tuple[str, str]]
    stems: list[str]


PAUSE = Word("", [("", "")], [], [])
"""Punctuation that ends a phrase."""


class KeyReader:
    """Cuts text into `Word`s. No word is left out, and digits are never masked."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = replace(tokenizer.for_running_text(), mask_digits=False)
        self.stems = stems_for(self.tokenizer)
        self.remembered = lru_cache(_CHUNKS_REMEMBERED)(self.words)

    def words(self, text: str) -> list[Word]:
        found = []
        for token in self.tokenizer.tokens(text):
            if word := self.tokenizer.normalize(token) or (token if UNSPACED.match(token) else None):
                found.append(self._word(token, word))
            elif _PAUSE.fullmatch(token):
                found.append(PAUSE)
        return found

    def units(self, text: str) -> tuple[str, ...]:
        """Return the keys of a term or a name, in order."""
        return tuple(key for chunk in text.split() for word in self.remembered(chunk) for key, _ in word.units if key)

    def _word(self, token: str, word: str) -> Word:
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
        elif not token[1:].islower() and len(humps := _HUMP.split(token)) > 1:
            inner = [(stem(part), part) for hump in humps for part in self.stems.parts(hump)]
            others += [part for part in inner if part not in units]
        return Word(token, units, others, stems)


def symbols_in(chunk: str) -> list[str]:
    """Return the operators and signs in a run of characters, which are keys too. A lone hyphen is none."""
    return [] if (chunk[:-1].isalnum() and chunk[-1] in ".,") or chunk.isalnum() else _SYMBOL.findall(chunk)


def name_key(mark: str, units: Iterable[str]) -> str | None:
    """Return the key of a whole title or heading, without the numbers around it. The `mark` tells which it is."""
    units = list(units)
    name = " ".join(unit for unit in units if not unit.replace(".", "").isdecimal())
    return f"{mark} {name}" if name and len(units) <= _MOST_WORDS_IN_A_NAME else None


@cache
def frequencies_in(language: str) -> dict[str, float]:
    """Return each common word's share of ordinary text, or nothing if the language has no such list.

    Words of grammar such as `why` count as commoner than they are, since questions have them and documents seldom do.
    """
    frequencies = dict(reference_frequencies(language, "small"))
    if language == "en":
        common = (word for word in FUNCTION_WORDS if frequencies.get(word, 0) > _SHARES_OF_GRAMMAR[0])
        frequencies |= {word: max(frequencies[word], _SHARES_OF_GRAMMAR[1]) for word in common}
    return frequencies


def weight_in_language(word: str, frequencies: Mapping[str, float]) -> float:
    """Return how much a word says, from `LEAST_WEIGHT` for `the` to 1. `frequencies` are its language's."""
    if not (share := frequencies.get(word.casefold())):
        return 1.0
    weight = (_LEAST_WEIGHT_FROM - 9 - math.log10(share)) / (_LEAST_WEIGHT_FROM - _FULL_WEIGHT_UP_TO)
    return min(1.0, max(LEAST_WEIGHT, weight))
