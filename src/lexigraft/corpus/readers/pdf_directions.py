"""Putting a PDF's lines of Arabic or Hebrew into reading order.

A PDF draws glyphs, and does not say in which order they are read. PDFium reverses some words and not others, so the
order is taken from where the glyphs stand.
"""

from bisect import bisect
from itertools import groupby
from typing import NamedTuple

import regex

_RTL = r"\p{Bidi_Class=R}\p{Bidi_Class=AL}"
RIGHT_TO_LEFT = regex.compile(f"[{_RTL}]")

_WORD_GAP = 0.13  # A share of the line's height.
_MARK = regex.compile(r"\p{Mn}")
_LAM_ALEF = regex.compile("\u0644[\u0622\u0623\u0625\u0627]")
_KIND = regex.compile(rf"(?P<R>[{_RTL}])|(?P<L>\p{{Bidi_Class=L}})|(?P<D>\d)|(?P<S>[-.,:/])|(?P<N>.)", regex.DOTALL)
# These match a line's string of kinds: right-to-left and left-to-right letters, digits, separators and neutrals.
_LEFT_TO_RIGHT_RUN = regex.compile(r"L(?:[SN]*+[LD])*+|D(?:S?[LD])*+")
_RIGHT_TO_LEFT_RUN = regex.compile(r"R(?:[DSN]*+R)*+")


class Glyph(NamedTuple):
    """A drawn character or ligature, with the x coordinates of its left and right edges."""

    text: str
    left: float
    right: float

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def in_reading_order(glyphs: list[Glyph], height: float) -> str:
    """Return the text of a line with right-to-left script in reading order, judging by its glyphs' positions.

    `glyphs` includes the spaces that were drawn. `height` is the line's height, which sets the size of a word gap.
    """
    seen = _visual_order(_merge_ligatures(glyphs), height)
    kinds = _direction_codes(seen)
    if kinds.count("R") >= kinds.count("L"):
        return "".join(_reverse_rtl(seen)).strip()
    for run in _RIGHT_TO_LEFT_RUN.finditer(kinds):
        seen[run.start() : run.end()] = _reverse_rtl(seen[run.start() : run.end()])
    return "".join(seen).strip()


def _merge_ligatures(glyphs: list[Glyph]) -> list[Glyph]:
    """Merge consecutive letters that share one box into a single glyph, in reading order.

    PDFium reverses the letters of most right-to-left ligatures. Lam-alef is left as it is, since alef never comes
    first.
    """
    joined = []
    for box, own in groupby(glyphs, lambda each: each[1:]):
        text = "".join(each.text for each in own)
        is_reversed = len(text) > 1 and RIGHT_TO_LEFT.search(text) and not _LAM_ALEF.fullmatch(text)
        joined.append(Glyph(text[::-1] if is_reversed else text, *box))
    return joined


def _visual_order(glyphs: list[Glyph], height: float) -> list[str]:
    """Return the letters in visual order, left to right, each with its vowel marks, and a space in each gap."""
    marks = [each for each in glyphs if _MARK.match(each.text)]
    letters = sorted((each for each in glyphs if not _MARK.match(each.text)), key=lambda each: each.middle)
    if not letters:
        return [each.text for each in marks]
    texts, middles = [each.text for each in letters], [each.middle for each in letters]
    for mark in marks:
        after = bisect(middles, mark.middle)
        near = range(max(0, after - 1), min(len(letters), after + 1))
        texts[min(near, key=lambda at: (texts[at] == " ", abs(middles[at] - mark.middle)))] += mark.text
    seen, edge = [" "], letters[0].left
    for letter, text in zip(letters, texts):
        is_apart = (
            text == " " or letter.left - edge > _WORD_GAP * height or _direction_codes([seen[-1], text]) in ("LR", "RL")
        )
        if is_apart and seen[-1] != " ":
            seen.append(" ")
        if text != " ":
            seen.append(text)
        edge = max(edge, letter.right)
    return seen


def _reverse_rtl(seen: list[str]) -> list[str]:
    """Reverse letters from visual into right-to-left reading order, except within numbers and Latin words."""
    turned = list(seen)
    for run in _LEFT_TO_RIGHT_RUN.finditer(_direction_codes(seen)):
        turned[run.start() : run.end()] = seen[run.start() : run.end()][::-1]
    return turned[::-1]


def _direction_codes(letters: list[str]) -> str:
    """Return a string with one direction code for each letter.

    The codes are R for right-to-left, L for left-to-right, D for a digit, S for a separator and N for neutral.
    """
    return "".join(found.lastgroup or "N" for found in _KIND.finditer("".join(each[0] for each in letters)))
