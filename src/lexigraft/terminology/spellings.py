"""Comparing two terms by spelling, to detect variants, fragments, and members of a series."""

import re
import unicodedata
from functools import lru_cache

# Differences that never make another word. Most are British and American.
_VARIANTS = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"(?<=...)our", "or"),
        (r"(?<=..[iy])s(?=e|ing|ation|able)", "z"),
        (r"(?<=..[bt])re(?=s?$)", "er"),
        (r"(?<=log)ue(?=s?$)", ""),
        (r"(?<=.....)ical$", "ic"),
        (r"(?<=...)([lt])\1(?=...|ed|er|or)", r"\1"),
        (r"(?<=sul)ph", "f"),
        (r"(?<=leu)c", "k"),
        (r"(?<=..[^e])eing$", "ing"),
    )
]
_LIGATURE = re.compile("(?<=.)[ao]e(?=..)|^[ao]e(?=...)")
_MEMBER_OF_A_SERIES = re.compile(
    r"\d+|[^\W\d]|[ivx]+|alpha|beta|gamma|delta|epsilon|kappa|first|second|third|one|two|three|four|five"
)
_GREEK = "GREEK SMALL LETTER "


@lru_cache(1 << 17)
def pieces(term: str) -> tuple[str, ...]:
    """Split a term into lower-case words, numbers and plus signs, without any possessive.

    A Greek letter among Latin ones is replaced by its name, such as `alpha`.
    """
    text = re.sub(r"['’]s\b", "", term.casefold())
    if not text.isascii() and re.search("[a-z]", text):
        names = (unicodedata.name(letter, "") for letter in text)
        text = "".join(
            f" {name.split()[-1].lower()} " if name.startswith(_GREEK) else letter for letter, name in zip(text, names)
        )
    return tuple(re.findall(r"\d+|[^\W\d_]+|\+", text)) or (text,)


@lru_cache(1 << 17)
def plain_spelling(term: str, language: str) -> str:
    """Return a key that is equal for spelling variants of a term, such as IL-6 and IL6, or tumour and tumor.

    It differs for IL-6 and IL-8, and for esotropia and exotropia.
    """
    words = list(pieces(term))
    if language == "en":
        for pattern, plain in _VARIANTS:
            words = [pattern.sub(plain, word) for word in words]
        words = [unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode() or word for word in words]
    # Numbers stay apart, so that 1-2 is not 12.
    joined = re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))
    return _LIGATURE.sub("e", joined) if language == "en" else joined.replace("ё", "е")


def is_fragment(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Return whether either term's words occur consecutively within the longer term, as `tea` does in `green tea`."""
    short, long = sorted((first, second), key=len)
    return len(short) < len(long) and any(long[at : at + len(short)] == short for at in range(len(long)))


def differing_words(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """Return the words that only `first` has, and the words that only `second` has."""
    return [word for word in first if word not in second], [word for word in second if word not in first]


def are_of_a_series(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Return whether two terms differ only by a number or a letter, as `hepatitis B` and `hepatitis E` do."""
    own, theirs = differing_words(first, second)
    if not (own and theirs and len(own) < len(first)) or list(map(_roman_to_digit, own)) == list(
        map(_roman_to_digit, theirs)
    ):
        return False
    return all(map(_MEMBER_OF_A_SERIES.fullmatch, own + theirs))


def _roman_to_digit(piece: str) -> str:
    """Convert a Roman numeral from i to vi to a digit, so that `type II` equals `type 2`. Other text is unchanged."""
    return {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6"}.get(piece, piece)
