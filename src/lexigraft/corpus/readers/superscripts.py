"""Telling a footnote mark, which must be split from the word beside it, from a superscript inside a word."""

import re

# Shorter words are units and variables, as in km², and abbreviations, as in the French Mme.
_WORD_END = re.compile(r"[^\W\d_]{3}\W{0,3}$")
_NUMBER_END = re.compile(r"\d\W{0,3}$")


def is_mark_after(before: str, raised: str) -> bool:
    """Return whether the superscript `raised` must be split from the text `before` it.

    It is split in `theory¹²` and `10³`, but not in `1st` or `m²`.
    """
    before = before[-6:]
    if raised[:1].isdigit():
        return bool(_WORD_END.search(before) or _NUMBER_END.search(before))
    return raised[:1].islower() and bool(_WORD_END.search(before)) and not before[-3:].isupper()


def is_mark_before(raised: str, after: str) -> bool:
    """Return whether the superscript `raised` must be split from the text `after` it, as in the footnote `¹²See`."""
    if raised[-1:].isdigit():
        return after[:1].isalnum()
    return raised[-1:].islower() and after[:1].isupper()
