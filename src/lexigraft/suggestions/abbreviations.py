"""Abbreviations that a text defines in brackets, as in `body mass index (BMI)` (Schwartz and Hearst 2003)."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

_BRACKETS = re.compile(r"(?<=\w)\s*[(\[（]\s*([^()\[\]（）;,]{2,80}?)\s*[)\]）;,]")
_BREAK = re.compile(r"[.!?]\s+(?=[^a-z])|[;:()\[\]\"“”]|,\s")
_CHARACTERS_BEFORE = 160
_LONGEST_SHORT_FORM = 10


class Definition(NamedTuple):
    """`start` and `end` are those of both forms in the text."""

    long: str
    short: str
    start: int
    end: int


def definitions_in(text: str, stop: Container[str]) -> Iterator[Definition]:
    """Either form may be the one in brackets."""
    for found in _BRACKETS.finditer(text):
        before = _BREAK.split(text[max(0, found.start() - _CHARACTERS_BEFORE) : found.start()])[-1].split()
        inside = " ".join(found[1].split())
        if _may_be_short(inside) and (long := _long_form(inside, before, stop)):
            yield Definition(long, inside, found.start() - len(long), found.end())
        elif before and _may_be_short(before[-1]) and _long_form(before[-1], inside.split(), stop) == inside:
            yield Definition(inside, before[-1], found.start() - len(before[-1]), found.end())


def is_abbreviation(short: str, long: str) -> bool:
    """Whether one word is the initials of the other term, in whatever case."""
    words = re.findall(r"[^\W_]+", long.casefold())
    return len(words) > 1 and short.casefold().removesuffix("s") == "".join(word[0] for word in words).removesuffix("s")


def _may_be_short(word: str) -> bool:
    """A capital that only begins an ordinary word, as in `(Paris)`, is no sign of one."""
    letters = [each for each in word if each.isalpha()]
    marked = any(map(str.isupper, word[1:])) or (word[0].isupper() and (len(word) < 5 or not word.isalpha()))
    return marked and len(letters) > 1 and len(word) <= _LONGEST_SHORT_FORM and bool(re.fullmatch(r"[\w.&/+-]+", word))


def _long_form(short: str, words: list[str], stop: Container[str]) -> str | None:
    """The last words whose initials spell the short form, or else the fewest that hold its letters in order."""
    letters = [each for each in short.casefold() if each.isalnum()]
    endings = [words[-size:] for size in range(1, min(len(words), len(letters) + 5, 2 * len(letters)) + 1)]
    endings = [each for each in endings if each[0].lower() not in stop and short not in each]
    written = [" ".join(each) for each in endings]
    for text in written:
        initials = [word[0] for word in re.findall(r"[^\W_]+", text.casefold()) if word not in stop]
        if initials in (letters, letters[:-1] if short.endswith("s") else None):
            return text
    for text, ending in zip(written, endings):
        rest = iter(text.casefold()[1:])
        if text.casefold()[0] == letters[0] and all(letter in rest for letter in letters[1:]):
            # A last word that gives no letter belongs to something else.
            belongs = not set(letters[1:]).isdisjoint(ending[-1].casefold()) and ending[-1].lower() not in stop
            return text if belongs and len(text) > len(short) + 2 else None
    return None
