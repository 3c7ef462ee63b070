"""Telling text that is not language, by its characters alone, so that no language or script is favoured."""

import re
import string

import regex

# Less text than this many characters is never judged.
_FEWEST_CHARACTERS = 60
_SAMPLE = 2000
# Prose has next to none of the first kind. Formulas and source code reach about a third of the second.
_MOST_UNPRINTABLE = 0.3
_MOST_SYMBOLS = 0.55
_FEWEST_WORDS = 0.5

_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Co}\ufffd]")
_SYMBOLS = string.punctuation.encode()
_REPEATS = re.compile(r"(.)\1{2,}")
_NUMBER = re.compile(r"[-+–(\[<>$£€#]{0,3}[\d.,:/-]+[%)\]*,;]{0,4}")
_WORD = regex.compile(r"\W{0,2}(\p{Lu}?\p{Ll}+|[A-Z]*[AEIOUY][A-Z]*|\p{Lo}[\p{Lo}\p{M}]*)([-'’/]\p{L}+)*\W{0,3}")
_LONGEST_WORD = 40


def is_unprintable(text: str) -> bool:
    """Say whether much of a text is control characters, private codes or marks for undecoded bytes."""
    if _sample(text).isprintable():
        return False
    sample = "".join(_tokens(text))
    return len(sample) >= _FEWEST_CHARACTERS and len(_UNPRINTABLE.findall(sample)) > _MOST_UNPRINTABLE * len(sample)


def is_symbol_soup(text: str) -> bool:
    """Say whether a text is mostly punctuation, as it is when a font numbers its letters from `!` on.

    Numbers, rules and rows of dots are not counted against it.
    """
    sample = _sample(text).encode(errors="replace")
    if len(sample.translate(None, _SYMBOLS)) > (1 - _MOST_SYMBOLS / 2) * len(sample):
        return False  # Most pages end here, which saves looking at each word.
    tokens = [token for token in _tokens(text) if len(set(token)) > 1]
    size = sum(map(len, tokens))
    symbols = sum(each in string.punctuation for token in tokens if not _NUMBER.fullmatch(token) for each in token)
    return size >= _FEWEST_CHARACTERS and symbols > _MOST_SYMBOLS * size


def has_no_words(text: str) -> bool:
    """Say whether most of a text is not shaped like words or numbers.

    This is a strict test, for text that is already suspect because its font has no map to Unicode.
    """
    tokens = _tokens(text)
    sound = [each for each in tokens if len(each) <= _LONGEST_WORD and not _UNPRINTABLE.search(each)]
    words = sum(len(each) for each in sound if _WORD.fullmatch(each) or _NUMBER.fullmatch(each) or len(each) == 1)
    return words < _FEWEST_WORDS * sum(map(len, tokens))


def _sample(text: str) -> str:
    start = max(0, (len(text) - _SAMPLE) // 2)
    return text[start : start + _SAMPLE]


def _tokens(text: str) -> list[str]:
    """Split a sample of a text at its spaces, with long runs of one character cut short."""
    return _REPEATS.sub(r"\1", _sample(text)).split()
