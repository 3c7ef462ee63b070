"""Detecting garbled text from its characters alone, so that no language or script is favoured."""

import re
import string
import unicodedata

import regex

# Text with fewer characters than this is too short to judge.
_FEWEST_CHARACTERS = 60
_SAMPLE = 2000
# Prose has almost no unprintable characters. Formulas and code have many symbols, but few in long runs.
_MOST_UNPRINTABLE = 0.3
_MOST_SYMBOLS = 0.5
_MANY_SYMBOLS = 10
_FEWEST_WORDS = 0.5
# Languages in Latin letters have over 30% vowels. TrueType glyph ids, read as text, have about 15%.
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
    """Return whether much of a text is control characters, private-use characters or replacement characters."""
    if _sample(text).replace("\ufffe", "").isprintable():  # That code is PDFium's for a hyphen at a line's end.
        return False
    sample = "".join(_tokens(text))
    return len(sample) >= _FEWEST_CHARACTERS and len(_UNPRINTABLE.findall(sample)) > _MOST_UNPRINTABLE * len(sample)


def is_symbol_soup(text: str) -> bool:
    """Return whether a text is mostly punctuation, as it is when a font numbers its letters from `!` on.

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
    """Return whether a text looks garbled: too few vowels, too many scripts, or few tokens like words or numbers.

    This is a strict test, for text that is already suspect because its font has no map to Unicode.
    """
    tokens = _tokens(text)
    letters = [each for each in "".join(tokens).lower() if each.isalpha()]
    latin = [each for each in letters if each.isascii()]
    if len(latin) >= _FEWEST_CHARACTERS and sum(map(latin.count, "aeiouy")) < _FEWEST_VOWELS * len(latin):
        return True
    if len({unicodedata.name(each, "").partition(" ")[0] for each in set(letters)}) > _MOST_SCRIPTS:
        return True
    printable = [each for each in tokens if not _UNPRINTABLE.search(each)]
    return sum(map(_wordlike_length, printable)) < _FEWEST_WORDS * sum(map(len, tokens))


def _wordlike_length(token: str) -> int:
    """Return a token's length if it looks like a word or a number, or else the length of its lower-case runs.

    The second case gives credit for the identifiers in a piece of code.
    """
    if _WORD.fullmatch(token) or _NUMBER.fullmatch(token) or len(token) == 1:
        return len(token)
    return sum(map(len, _NAME.findall(token)))


def _sample(text: str) -> str:
    """Return up to `_SAMPLE` characters from the middle of a text."""
    start = max(0, (len(text) - _SAMPLE) // 2)
    return text[start : start + _SAMPLE]


def _tokens(text: str) -> list[str]:
    """Split a sample of a text at white space, after reducing each run of 3 or more equal characters to one."""
    return _REPEATS.sub(r"\1", _sample(text)).split()
