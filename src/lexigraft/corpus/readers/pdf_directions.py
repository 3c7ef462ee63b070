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
    text: str
    left: float
    right: float

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def in_reading_order(glyphs: list[Glyph], height: float) -> str:
    """Spell a line from its glyphs, among which are the spaces that were drawn."""
    seen = _as_seen(_with_ligatures(glyphs), height)
    kinds = _kinds(seen)
    if kinds.count("R") >= kinds.count("L"):
        return "".join(_reversed(seen)).strip()
    for run in _RIGHT_TO_LEFT_RUN.finditer(kinds):
        seen[run.start() : run.end()] = _reversed(seen[run.start() : run.end()])
    return "".join(seen).strip()


def _with_ligatures(glyphs: list[Glyph]) -> list[Glyph]:
    """Join the letters that share one glyph. PDFium mostly reverses those of Arabic, but alef never comes first."""
    joined = []
    for box, own in groupby(glyphs, lambda each: each[1:]):
        text = "".join(each.text for each in own)
        is_reversed = len(text) > 1 and RIGHT_TO_LEFT.search(text) and not _LAM_ALEF.fullmatch(text)
        joined.append(Glyph(text[::-1] if is_reversed else text, *box))
    return joined


def _as_seen(glyphs: list[Glyph], height: float) -> list[str]:
    """List the letters from left to right, each with its vowel marks, and with a space in each gap."""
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
        is_apart = text == " " or letter.left - edge > _WORD_GAP * height or _kinds([seen[-1], text]) in ("LR", "RL")
        if is_apart and seen[-1] != " ":
            seen.append(" ")
        if text != " ":
            seen.append(text)
        edge = max(edge, letter.right)
    return seen


def _reversed(seen: list[str]) -> list[str]:
    """Read letters from right to left, but for the numbers and the Latin words among them."""
    turned = list(seen)
    for run in _LEFT_TO_RIGHT_RUN.finditer(_kinds(seen)):
        turned[run.start() : run.end()] = seen[run.start() : run.end()][::-1]
    return turned[::-1]


def _kinds(letters: list[str]) -> str:
    return "".join(found.lastgroup or "N" for found in _KIND.finditer("".join(each[0] for each in letters)))
