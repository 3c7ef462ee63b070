"""Building a PDF page's lines from its characters and their bounding boxes.

PDFium guesses where words and lines end from the order of drawing. Its guesses are corrected here from the characters'
positions.
"""

import unicodedata
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexigraft.corpus.readers.pdf_directions import RIGHT_TO_LEFT, Glyph, in_reading_order
from lexigraft.corpus.readers.superscripts import is_mark_after, is_mark_before

Array = NDArray[Any]

# Distances are shares of a character's height, and were tuned on papers and manuals against pdftotext.
_WORD_GAP = 0.12
_TOUCHING = 0.04
_RAISED = 0.2
_WIDEST_LETTER_GAP = 0.2
_LONGEST_GAP_IN_A_LINE = 1.0
_OVERPRINTED = 0.2  # This one is a share of its width.
_ACCENT_REACH = 150  # PDFium may move an accent as far as the end of its line.
_SAME_WIDTH = 0.02
_MONOSPACED_SHARE = 0.9

_NOTHING, _SPACE, _NEW_LINE = 0, ord(" "), ord("\n")
_LINE_END_HYPHEN = 0xFFFE
FIRST_UNSPACED_CODE = 0x2E80
_ACCENTS = {chr(code): chr(code) for code in range(0x300, 0x370)} | dict(
    zip(
        "`´^ˆ~˜¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
    )
)
_DOTTED = {"ı": "i", "ȷ": "j"}


def _lookup_table(characters: Iterable[str]) -> Array:
    """Build a boolean lookup table, indexed by UTF-16 code, that is true for the given characters."""
    table = np.zeros(1 << 16, bool)
    table[list(map(ord, characters))] = True
    return table


_IS_BLANK = _lookup_table(" \t\r\n\xa0\u2002\u2003\u2009\u3000")
_IS_ACCENT = _lookup_table(_ACCENTS)
_IS_MARK = _lookup_table(each for each in map(chr, range(0x2000)) if unicodedata.category(each)[0] == "M")
_IS_VOWEL_SIGN = _lookup_table(each for each in map(chr, range(0x900, 0x1000)) if unicodedata.category(each) == "Mn")
_MAY_RUN_LEFT = _lookup_table(map(chr, [*range(0x590, 0x900), *range(0xFB1D, 0xFF00)]))
_IS_NARROW = _lookup_table("fijlrtI.,:;()[]/-!")
_IS_WIDE = _lookup_table("abcdeghkmnopqsuvwxyzABCDEFGHKLMNOPQRSTUVWXYZ0123456789")


class Line(NamedTuple):
    """A line of text on a PDF page.

    `top` and `bottom` are shares of the page's height, from its top. `section` is the title of a section that begins at
    this line.
    """

    text: str
    top: float
    bottom: float
    is_monospaced: bool | None = None
    """Whether the font is fixed-width. None if the characters would be equally wide in any font, as digits are."""
    unmapped: float = 0
    """The share of two sampled characters whose font has no map to Unicode, so that their codes may be garbage."""
    section: str | None = None


class Characters(NamedTuple):
    """A page's UTF-16 codes, and their boxes in four rows: left, top, right and bottom."""

    codes: Array
    boxes: Array
    size: tuple[float, float]
    extra_turns: int
    """The quarter turns clockwise from the page as it is shown to the page as it is measured here."""
    baseline_of: Callable[[int], float]
    is_unmapped: Callable[[int], int]


def lines_of(page: Characters) -> list[Line]:
    """Assemble a page's characters into lines, in the order of drawing.

    Text that is off the page or drawn twice is dropped. Accents are joined to their letters, and right-to-left text is
    put in reading order.
    """
    left, top, right, bottom = page.boxes
    is_blank = _IS_BLANK.take(page.codes)
    is_blank &= (page.codes != ord("\r")) | (right <= left)  # In TeX's fonts, that code draws a ligature.
    is_shown = ~is_blank & (right >= 0) & (left <= page.size[0]) & (bottom >= 0) & (top <= page.size[1])
    is_shown &= ~_overprint_mask(page, is_blank)
    accents = _extract_accents(page, is_shown)
    shown = np.flatnonzero(is_shown)
    if not len(shown):
        return []
    codes, boxes = page.codes.take(shown), page.boxes.take(shown, axis=1)
    separators = _separators(page, shown, is_blank)
    starts = np.flatnonzero(np.append(_NEW_LINE, separators) == _NEW_LINE)

    # Each character gets four slots: its code, two for accents, and the separator after it.
    cells = np.zeros((len(shown), 4), "<u2")
    cells[:, 0], cells[:-1, 3] = codes, separators
    for index, marks in accents.items():
        letter = chr(page.codes[index])
        spelt = _DOTTED.get(letter, letter) + marks[:2]
        cells[np.searchsorted(shown, index), : len(spelt)] = list(map(ord, spelt))
    text = cells.ravel().compress(cells.ravel() != 0).tobytes().decode("utf-16-le", "ignore")
    texts = text.split("\n")

    stops = np.append(starts[1:], len(shown))
    if _MAY_RUN_LEFT.take(codes).any():
        for number, (first, last) in enumerate(zip(shown[starts], shown[stops - 1])):
            if RIGHT_TO_LEFT.search(texts[number]):
                texts[number] = _reorder_rtl_line(page, slice(first, last + 1), is_shown) or texts[number]
    samples = shown[(starts + (stops - starts) * np.array([[0.3], [0.7]])).astype(int)].tolist()
    unmapped = [((page.is_unmapped(a) == 1) + (page.is_unmapped(b) == 1)) / 2 for a, b in zip(*samples)]
    tops, bottoms = _heights(page, boxes, starts, stops).tolist()
    return list(map(Line, texts, tops, bottoms, _detect_monospaced(codes, boxes, starts, stops), unmapped))


def _heights(page: Characters, boxes: Array, starts: Array, stops: Array) -> Array:
    """Return two rows with each line's top and bottom, as shares of the page's height.

    `starts` and `stops` give each line's characters in `boxes`. On a page of sideways text, a running header that is
    upright is measured on the page as shown.
    """
    heights: Array = np.add.reduceat(boxes[1::2], starts, axis=1) / (stops - starts) / page.size[1]
    if page.extra_turns % 2:
        across, down = abs(boxes[:2, stops - 1] - boxes[:2, starts])
        sides = boxes[::2, starts] / page.size[0]
        return np.where(down > across, sides if page.extra_turns == 3 else 1 - sides[::-1], heights)
    return heights


def _overprint_mask(page: Characters, is_blank: Array) -> Array:
    """Return a mask of the characters in second copies of words, which are drawn twice for bold or a shadow."""
    left, top, right, bottom = page.boxes
    order = np.argsort((page.codes * 1e4 + np.floor(bottom / 4)) * 1e5 + left)
    first, second = np.minimum(order[:-1], order[1:]), np.maximum(order[:-1], order[1:])
    reach = _OVERPRINTED * (right - left)[first]
    is_copy = (page.codes[first] == page.codes[second]) & (abs(left[first] - left[second]) < reach)
    # The letters of a ligature, such as ff, share one box.
    is_new = ~is_blank
    is_new[second[is_copy & (abs(top[first] - top[second]) < reach) & (second - first > 2)]] = False
    words = np.cumsum(is_blank)
    return np.asarray(np.bincount(words, is_new)[words] == 0)


def _extract_accents(page: Characters, is_shown: Array) -> dict[int, str]:
    """Find accents and vowel signs that are drawn separately from their letter, and clear them in `is_shown`.

    Return a dict from each such letter's index to its combining marks.
    """
    accents: dict[int, str] = {}
    left, top, right, bottom = page.boxes
    is_accent = _IS_ACCENT.take(page.codes)
    is_base = is_shown & ~is_accent
    if (is_sign := _IS_VOWEL_SIGN.take(page.codes)).any():  # Some programs draw these after the next few letters.
        is_base &= ~is_sign
        is_accent |= is_sign & (left + right < 2 * left[np.maximum.accumulate(is_base * np.arange(len(left)))])
    for index in np.flatnonzero(is_accent & is_shown).tolist():
        drawn, height = chr(page.codes[index]), bottom[index] - top[index]
        accent = _ACCENTS.get(drawn, drawn)
        if accent == drawn and abs(left[index] - right[index - 1]) < _TOUCHING * height:
            continue  # It is a combining mark that already follows its letter.
        middle, near = (left[index] + right[index]) / 2, slice(max(0, index - _ACCENT_REACH), index + _ACCENT_REACH)
        overlaps = np.minimum(bottom[near], bottom[index]) - np.maximum(top[near], top[index])
        under = np.flatnonzero(is_base[near] & (left[near] < middle) & (middle < right[near]) & (overlaps > height / 2))
        letters = [at for at in (under + near.start).tolist() if chr(page.codes[at]).isalpha()]
        if letters:
            letter = min(letters, key=lambda at: abs(left[at] + right[at] - 2 * middle))
            earlier = accents.get(letter, "")  # Of two accents before their letter, the upper is drawn first.
            accents[letter] = accent + earlier if index < letter else earlier + accent
            is_shown[index] = False
    return accents


def _separators(page: Characters, shown: Array, is_blank: Array) -> Array:
    """Return the code of the separator between each visible character and the next: none, a space or a newline.

    `shown` has the indices of the visible characters. PDFium's separators are corrected from the gaps between boxes.
    """

    def any_between(found: Array) -> Array:
        """Return, for each pair of consecutive visible characters, whether the mask `found` is true between them."""
        so_far = found.cumsum(dtype=np.int32).take(shown)
        return so_far[1:] > so_far[:-1]

    codes = page.codes.take(shown)
    left, top, right, bottom = page.boxes.take(shown, axis=1)
    heights = bottom - top
    height = np.maximum(np.minimum(heights[:-1], heights[1:]), 1e-3)
    is_mark = _IS_MARK.take(codes)
    for _ in range(2 * is_mark.any()):  # A vowel sign may end before the letter that it stands on.
        right[1:] = np.where(is_mark[1:], np.maximum(right[1:], right[:-1]), right[1:])
    advance = (left[1:] - right[:-1]) / height
    gap = np.maximum(advance, (left[:-1] - right[1:]) / height)
    on_one_row = np.minimum(bottom[:-1], bottom[1:]) - np.maximum(top[:-1], top[1:]) > height / 4
    goes_on = on_one_row & (left[1:] > left[:-1]) & (advance > -0.5)

    separators = any_between(is_blank) * np.uint8(_SPACE)
    ends_line = any_between(page.codes == _NEW_LINE) & ~(goes_on & (gap < _LONGEST_GAP_IN_A_LINE))
    if page.extra_turns:  # Between columns of Japanese, PDFium may put nothing.
        ends_line |= (top[1:] > top[:-1] + height / 2) & (left[1:] < left[:-1] - height)
    separators[ends_line | (codes[:-1] == _LINE_END_HYPHEN)] = _NEW_LINE

    # In spaced-out letters, a gap counts only for as much as it is wider than those beside it.
    inner = np.concatenate([[np.inf], np.where(separators == _NOTHING, np.maximum(gap, 0), np.inf), [np.inf]])
    usual = np.minimum(inner[:-2], inner[2:])

    # A space that PDFium made up has no width. Between characters that touch, it splits a word.
    is_made_up = (separators == _SPACE) & ~any_between(is_blank & (page.boxes[2] > page.boxes[0]))
    touches = is_made_up & goes_on & (gap < _TOUCHING + np.where(usual < _WIDEST_LETTER_GAP, usual, 0))
    separators[touches] = _NOTHING
    separators[is_made_up & on_one_row & (is_mark[:-1] | is_mark[1:]) & (advance < _WORD_GAP)] = _NOTHING

    is_spaced = np.minimum(codes[:-1], codes[1:]) < FIRST_UNSPACED_CODE
    least = np.where(is_spaced, _WORD_GAP, 1) * np.maximum(heights[:-1], heights[1:]) / height
    least += np.minimum(usual, _LONGEST_GAP_IN_A_LINE / 2)
    is_apart = gap > np.where(on_one_row | ~is_spaced, least, -_TOUCHING)  # Sideways words share no row and no column.
    separators[(separators == _NOTHING) & ~touches & ~is_mark[1:] & is_apart] = _SPACE

    # A box may follow its glyph's shape, so the baselines say whether a character is raised.
    changes = (abs(np.diff(heights)) > _WORD_GAP * height) | (np.diff(top) * np.diff(bottom) > 0)
    shifts = (separators == _NOTHING) & goes_on & changes & (abs(np.diff(bottom)) > _RAISED * height)
    for at in np.flatnonzero(shifts).tolist():
        before, after = _word_before(codes, separators, at), chr(codes[at + 1])
        may_begin, may_end = is_mark_after(before, after), is_mark_before(before, after)
        if may_begin or may_end:
            rise = (page.baseline_of(int(shown[at])) - page.baseline_of(int(shown[at + 1]))) / height[at]
            if (may_begin and rise > _RAISED) or (may_end and rise < -_RAISED):
                separators[at] = _SPACE
    return separators


def _word_before(codes: Array, separators: Array, last: int) -> str:
    """Return up to the last six characters of the word that ends at index `last`."""
    first = last
    while first > max(0, last - 5) and separators[first - 1] == _NOTHING:
        first -= 1
    return "".join(map(chr, codes[first : last + 1].tolist()))


def _detect_monospaced(codes: Array, boxes: Array, starts: Array, stops: Array) -> list[bool | None]:
    """Return for each line whether its font is fixed-width, or None if its characters cannot show that.

    A font is fixed-width if narrow letters, such as `i`, take as much room as wide ones.
    """
    widths, is_narrow, is_wide = boxes[2] - boxes[0], _IS_NARROW.take(codes), _IS_WIDE.take(codes)
    middle = np.repeat(widths[(starts + stops) // 2], stops - starts)
    is_same = (abs(widths - middle) < _SAME_WIDTH * middle) & (widths < boxes[3] - boxes[1]) & (codes < 128)
    is_even = np.add.reduceat(is_same, starts, dtype=int) >= _MONOSPACED_SHARE * (stops - starts)
    tells = np.logical_or.reduceat(is_narrow & is_same, starts) & np.logical_or.reduceat(is_wide & is_same, starts)
    return [even and (told or None) for even, told in zip(is_even.tolist(), tells.tolist())]


def _reorder_rtl_line(page: Characters, line: slice, is_shown: Array) -> str | None:
    """Return the text of a line with right-to-left script in reading order, or None if the line is not horizontal."""
    codes, boxes = page.codes[line], page.boxes[:, line]
    is_space = _IS_BLANK.take(codes) & (boxes[2] > boxes[0])
    _, top, _, bottom = boxes[:, is_shown[line]]
    height = (bottom - top).max()
    if np.ptp(bottom) > height:
        return None
    drawn = is_space | is_shown[line]
    letters = map(chr, np.where(is_space, _SPACE, codes)[drawn].tolist())
    text = in_reading_order(list(map(Glyph, letters, *boxes[::2, drawn].tolist())), height)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
