"""Replacements for the tokenisers of `gensim.utils`."""

import re
import unicodedata
from collections.abc import Iterator

from lexigraft.compat.vocabulary_rules import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP

__all__ = ["RULE_DEFAULT", "RULE_DISCARD", "RULE_KEEP", "deaccent", "simple_preprocess", "to_unicode", "tokenize"]

_TOKEN = re.compile(r"[^\W\d]+")
# No accent is among the plain Latin, Greek and Cyrillic letters, which make up most of a text.
_MAY_BE_AN_ACCENT = re.compile(r"[^\x00-\u02ff\u0370-\u0482]+")
_ASCII_MARKS_AS_SPACES = bytes(code if code > 127 or _TOKEN.match(chr(code)) else 32 for code in range(256))


def simple_preprocess(doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15) -> list[str]:
    """Return a text's tokens in lower case, without those that begin with an underscore.

    Args:
        doc: The text. Bytes that are not UTF-8 are dropped.
        deacc: Remove accents.
        min_len: Drop tokens with fewer letters.
        max_len: Drop tokens with more letters.
    """
    text = to_unicode(doc, errors="ignore").lower()
    tokens = _tokens(deaccent(text) if deacc else text)
    if "_" in text:
        tokens = [token for token in tokens if token[0] != "_"]
    return [token for token in tokens if min_len <= len(token) <= max_len]


def tokenize(
    text: str | bytes,
    lowercase: bool = False,
    deacc: bool = False,
    encoding: str = "utf8",
    errors: str = "strict",
    to_lower: bool = False,
    lower: bool = False,
) -> Iterator[str]:
    """Yield the tokens of a text: each run of letters and underscores. `deacc` removes accents.

    `to_lower` and `lower` are aliases of `lowercase`.
    """
    text = to_unicode(text, encoding, errors)
    if lowercase or to_lower or lower:
        text = text.lower()
    return iter(_tokens(deaccent(text) if deacc else text))


def deaccent(text: str | bytes) -> str:
    """Remove the accents from a text's letters."""
    text = to_unicode(text)
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _MAY_BE_AN_ACCENT.sub(_without_marks, unicodedata.normalize("NFD", text)))


def to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    """Decode bytes, and return a string as it is."""
    if not isinstance(text, str | bytes | bytearray | memoryview):
        raise TypeError(f"Expected a text, not {text!r:.40}.")
    return text if isinstance(text, str) else str(text, encoding, errors)


def _tokens(text: str) -> list[str]:
    """Return the runs of letters and underscores in a text.

    It splits at ASCII punctuation and digits first, which is fast, and uses the regular expression only on the pieces
    that still contain other characters.
    """
    spaced = text.encode(errors="replace").translate(_ASCII_MARKS_AS_SPACES).decode()
    chunks = spaced.split()
    if spaced.isascii() or "".join(chunks).isalpha():
        return chunks
    tokens = []
    for chunk in chunks:
        if chunk.isalpha():
            tokens.append(chunk)
        else:
            tokens += _TOKEN.findall(chunk)
    return tokens


def _without_marks(letters: re.Match[str]) -> str:
    """Return the matched text without its combining accents (Unicode category Mn)."""
    return "".join([letter for letter in letters[0] if unicodedata.category(letter) != "Mn"])
