"""Abbreviations that a text defines in brackets, as in `body mass index (BMI)` (Schwartz and Hearst 2003)."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import NamedTuple

_BRACKETS = re.compile(r"[(\[（]\s*+(?=[\d.-]*+[^\W\d_])([^()\[\]（）;,=<>]{2,80}+)[)\]）;,]")
_MAY_BE_SHORT = re.compile(r"[\w.&/+-]{2,10}")
_BREAK = re.compile(r"[.!?]\s+(?=[^a-z])|[;:()\[\]\"“”‘«„]|,\s")
_CLOSING_QUOTES = '"”’»“'
_MOST_WORDS_WITHOUT_A_LETTER = 1
_CHARACTERS_BEFORE = 160


class Definition(NamedTuple):
    """An abbreviation with its long form. `start` and `end` bound the span of text that has both."""

    long: str
    short: str
    start: int
    end: int


def has_brackets(text: str) -> bool:
    """Return whether a text has an opening bracket, as a quick check before searching for abbreviations."""
    return "(" in text or "[" in text or "（" in text


def definitions_in(text: str, stop: Container[str]) -> Iterator[Definition]:
    """Yield the abbreviations that a text defines. Either form may be the one in brackets. `stop` has stop words."""
    if not has_brackets(text):
        return
    for found in _BRACKETS.finditer(text):
        lead, inside = text[max(0, found.start() - _CHARACTERS_BEFORE) : found.start()], " ".join(found[1].split())
        end = found.start() - (len(lead) - len(lead := lead.rstrip().rstrip(_CLOSING_QUOTES)))
        if not lead[-1:].isalnum():
            continue
        if _looks_like_abbreviation(inside) and (long := _long_form(inside, _BREAK.split(lead)[-1].split(), stop)):
            yield Definition(long, inside, end - len(long), found.end())
            continue
        last = lead.rsplit(None, 1)[-1]
        last = "" if last.islower() else _BREAK.split(last)[-1]
        if _looks_like_abbreviation(last) and _long_form(last, inside.split(), stop) == inside:
            yield Definition(inside, last, end - len(last), found.end())


def is_abbreviation(short: str, long: str) -> bool:
    """Return whether `short` is the initials of the multi-word term `long`, ignoring case and a plural s."""
    words = re.findall(r"[^\W_]+", long.casefold())
    return len(words) > 1 and short.casefold().removesuffix("s") == "".join(word[0] for word in words).removesuffix("s")


@lru_cache(1 << 14)
def _looks_like_abbreviation(word: str) -> bool:
    """Return whether a word's length and capitals are those of an abbreviation. A name such as `Paris` is rejected."""
    if word.islower() or not _MAY_BE_SHORT.fullmatch(word) or sum(map(str.isalpha, word)) < 2:
        return False
    return any(map(str.isupper, word[1:])) or (word[0].isupper() and (len(word) < 5 or not word.isalpha()))


def _long_form(short: str, words: list[str], stop: Container[str]) -> str | None:
    """Return the final `words` that the abbreviation `short` stands for, as a string, or None.

    Prefer words whose initials spell it, and otherwise take the fewest that contain its letters in order.
    """
    letters = [each for each in short.casefold() if each.isalnum()]
    sizes = range(1, min(len(words), len(letters) + 5, 2 * len(letters)) + 1)
    endings = [words[-size:] for size in sizes if words[-size][0].casefold() == letters[0]]
    endings = [each for each in endings if each[0].lower() not in stop and short not in each]
    written = [" ".join(each) for each in endings]
    for text in written:
        if _initials(text, stop) in (letters, letters[:-1] if short.endswith("s") else None):
            return text
    for text, ending in zip(written, endings):
        rest = iter(text.casefold()[1:])
        if all(letter in rest for letter in letters[1:]):
            # Reject the long form if its last word contributes no letter to the abbreviation.
            belongs = not set(letters[1:]).isdisjoint(ending[-1].casefold()) and ending[-1].lower() not in stop
            # Reject it too if several words give no initial, as in `checked for version-control directories (CVS)`.
            belongs &= (Counter(_initials(text, stop)) - Counter(letters)).total() <= _MOST_WORDS_WITHOUT_A_LETTER
            return text if belongs and len(text) > len(short) + 2 else None
    return None


def _initials(text: str, stop: Container[str]) -> list[str]:
    """Return the lower-case first letter of each word of the text, skipping the `stop` words."""
    return [word[0] for word in re.findall(r"[^\W_]+", text.casefold()) if word not in stop]
