"""Telling text that is not language, by its characters alone, so that no language or script is favoured."""

import re
import string
import unicodedata

import regex

# Less text than this many characters is never judged.
_FEWEST_CHARACTERS = 60
_SAMPLE = 2000
# Prose has next to none of the first kind. Formulas and code have many symbols, but few in long runs.
_MOST_UNPRINTABLE = 0.3
_MOST_SYMBOLS = 0.5
_MANY_SYMBOLS = 10
_FEWEST_WORDS = 0.5
# Languages in Latin letters have over 30% vowels. The numbers of a TrueType font's glyphs spell about 15%.
_FEWEST_VOWELS = 0.24
_MOST_SCRIPTS = 7  # As Unicode's names tell them apart, Japanese with some English has six.

_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Co}\ufffd]")
_SYMBOLS = string.punctuation.encode()
_WITHOUT_LETTERS = re.compile(r"[!-@\[-`{-~]{4,}")
_REPEATS = re.compile(r"(.)\1{2,}")
_NUMBER = re.compile(r"[-+–(\[<>$£€#]{0,3}[\d.,:/-]+[%)\]*,;]{0,4}")
_NAME = re.compile("[a-z]{3,}")
_WORD = regex.compile(r"\W{0,2}(\p{Lu}?\p{Ll}++|\p{Lu}++)([-'’/]\p{L}++)*+\W{0,3}|\P{Lo}*+\p{Lo}.*")


def is_unprintable(text: str) -> bool:
    """Say whether much of a text is control characters, private codes or marks for undecoded bytes."""
    if _sample(text).replace("\ufffe", "").isprintable():  # That code is PDFium's for a hyphen at a line's end.
        return False
    sample = "".join(_tokens(text))
    return len(sample) >= _FEWEST_CHARACTERS and len(_UNPRINTABLE.findall(sample)) > _MOST_UNPRINTABLE * len(sample)


def is_symbol_soup(text: str) -> bool:
    """Say whether a text is mostly punctuation, as it is when a font numbers its letters from `!` on.

    Only long runs of varied symbols count, so that numbers, code and rows of dots do not.
    """
    sample = _sample(text).encode(errors="replace")
    if len(sample.translate(None, _SYMBOLS)) > (1 - _MOST_SYMBOLS / 2) * len(sample):
        return False  # Most pages end here, which saves looking at each word.
    tokens = [token for token in _tokens(text) if len(set(token)) > 1]
    size = sum(map(len, tokens))
    runs = "".join(run for token in tokens if not _NUMBER.fullmatch(token) for run in _WITHOUT_LETTERS.findall(token))
    symbols = runs.encode().translate(None, string.digits.encode())
    return size >= _FEWEST_CHARACTERS and len(symbols) > _MOST_SYMBOLS * size and len(set(symbols)) >= _MANY_SYMBOLS


def has_no_words(text: str) -> bool:
    """Say whether most of a text is not shaped like words or numbers.

    This is a strict test, for text that is already suspect because its font has no map to Unicode.
    """
    tokens = _tokens(text)
    letters = [each for each in "".join(tokens).lower() if each.isalpha()]
    latin = [each for each in letters if each.isascii()]
    if len(latin) >= _FEWEST_CHARACTERS and sum(map(latin.count, "aeiouy")) < _FEWEST_VOWELS * len(latin):
        return True
    if len({unicodedata.name(each, "").partition(" ")[0] for each in set(letters)}) > _MOST_SCRIPTS:
        return True
    sound = [each for each in tokens if not _UNPRINTABLE.search(each)]
    return sum(map(_size_in_words, sound)) < _FEWEST_WORDS * sum(map(len, tokens))


def _size_in_words(token: str) -> int:
    """Count the characters of a word or a number, or else of the names inside a piece of code."""
    if _WORD.fullmatch(token) or _NUMBER.fullmatch(token) or len(token) == 1:
        return len(token)
    return sum(map(len, _NAME.findall(token)))


def _sample(text: str) -> str:
    start = max(0, (len(text) - _SAMPLE) // 2)
    return text[start : start + _SAMPLE]


def _tokens(text: str) -> list[str]:
    """Split a sample of a text at its spaces, with long runs of one character cut short."""
    return _REPEATS.sub(r"\1", _sample(text)).split()
