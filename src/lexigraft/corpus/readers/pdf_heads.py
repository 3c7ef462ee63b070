"""Removing a PDF's running headers, running footers and page numbers."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lexigraft.corpus.readers.pdf_lines import Line

Pages = list[list[Line]]

_ROWS_AT_AN_EDGE = 3
_MOST_PARTS = 3  # A header has a left, a middle and a right part. A row with more belongs to a table.
_COPIED_SHARE = 0.8
_LONGEST_HEAD = 200
# These two are shares of the page's height.
_MARGIN = 0.15
_SAME_HEIGHT = 0.004
_FEWEST_NUMBERED_PAGES = 3
_PAGE_NUMBER = re.compile(r"[-–—\s]*((?i:page|seite|p\.) )?(\d{1,4}|[ivxl]{1,7})( ?(/|of|von) ?\d+)?[-–—\s]*")
_NUMBER = re.compile(r"(?<![\d.,])\d{1,5}(?![.,]?\d)")
_FOOTNOTE = re.compile(r"\d+ ?\D.* .* .*[.!?。][)'\"”’]?")  # A number, and then a sentence.
_DATE = re.compile(r"\d[-/]\d\d?[-/]\d")


class _Candidate(NamedTuple):
    """A line that may be a header or footer, with the index of its page and its index `at` on that page."""

    page: int
    at: int
    line: Line


def remove_headers_and_footers(pages: Pages) -> Pages:
    """Drop page numbers, and the lines that recur at one height at the top or the bottom of the pages.

    A line that recurs on only some pages is kept once, since it may be a slide's title or a table's header.
    """
    dropped: set[tuple[int, int]] = set()
    sure: set[tuple[int, int]] = set()
    counts = Counter(text for lines in pages for text in {line.text for line in lines})
    copies = {page for page, lines in enumerate(pages) if _is_copy(lines, counts)}
    for from_top in (True, False):
        rows = {page: _edge_rows(lines, from_top) for page, lines in enumerate(pages) if lines}
        for depth in range(_ROWS_AT_AN_EDGE):
            rows = {page: own for page, own in rows.items() if len(own[depth]) <= _MOST_PARTS}
            candidates = [_Candidate(page, at, pages[page][at]) for page, own in rows.items() for at in own[depth]]
            running, repeated = _find_running_lines(candidates, len(pages), copies, from_top, depth)
            dropped |= running
            sure |= {
                (page, at)
                for page, at in running
                if not depth and (from_top or _PAGE_NUMBER.fullmatch(pages[page][at].text))
            }
            # The next row inwards is checked only on pages where this row was a header or footer.
            found = {page for page, _ in running | repeated}
            rows = {page: own for page, own in rows.items() if page in found and len(own) > depth + 1}
    dropped = sure | _lines_outside_body(pages, dropped)
    return [[line for at, line in enumerate(lines) if (page, at) not in dropped] for page, lines in enumerate(pages)]


def _lines_outside_body(pages: Pages, dropped: set[tuple[int, int]]) -> set[tuple[int, int]]:
    """Keep only those `dropped` lines at whose height at least half of all pages' lines are dropped too.

    Lines are given as (page, line index). At any other height most pages have body text, so a line there recurs by
    chance, as a closing brace does, or follows the page numbers by chance, as footnotes do.
    """
    kept, gone = list[float](), list[float]()
    for page, lines in enumerate(pages):
        for at, line in enumerate(lines):
            (gone if (page, at) in dropped else kept).append((line.top + line.bottom) / 2)
    kept.sort()
    gone.sort()

    def count_at_height(line: Line, middles: list[float]) -> int:
        """Count the sorted vertical midpoints in `middles` that lie between the line's top and bottom."""
        return bisect_left(middles, line.bottom) - bisect_left(middles, line.top)

    return {
        (page, at)
        for page, at in dropped
        if count_at_height(pages[page][at], gone) >= count_at_height(pages[page][at], kept)
    }


def _is_copy(lines: list[Line], counts: Counter[str]) -> bool:
    """Return whether most of a page's lines occur on other pages too, as with a slide that is shown in steps.

    `counts` has the number of pages for each line's text. Such a page's outer lines recur without being headers.
    """
    repeated = sum(counts[line.text] > 1 for line in lines)
    return repeated > _ROWS_AT_AN_EDGE and repeated > _COPIED_SHARE * len(lines)


def _edge_rows(lines: list[Line], from_top: bool) -> list[list[int]]:
    """Group the indices of a page's top or bottom lines by position into up to three rows, from the edge inwards."""
    rows: list[list[int]] = []
    for at in sorted(range(len(lines)), key=lambda at: lines[at].bottom, reverse=not from_top):
        if rows and abs(lines[at].bottom - lines[rows[-1][0]].bottom) < _SAME_HEIGHT:
            rows[-1].append(at)
        elif len(rows) < _ROWS_AT_AN_EDGE:
            rows.append([at])
        else:
            break
    return rows


def _find_running_lines(
    candidates: list[_Candidate], pages: int, copies: set[int], from_top: bool, depth: int
) -> tuple[set[tuple[int, int]], set[tuple[int, int]]]:
    """Find the candidates that are page numbers, or running headers or footers.

    Return two sets of (page, line index): the lines to drop, and the first occurrences of recurring lines that are kept
    once. `pages` is the page count, `copies` has the pages that repeat others, and `depth` counts rows from the page's
    edge.
    """
    running: list[_Candidate] = []
    kept_once: list[_Candidate] = []
    by_text, by_numbered_text, by_offset = defaultdict(list), defaultdict(list), defaultdict(list)
    for each in candidates:
        text = each.line.text
        if len(text) > _LONGEST_HEAD:
            continue
        if depth == 0 and _PAGE_NUMBER.fullmatch(text) and (_in_margin(each.line) or not text.isalnum()):
            running.append(each)
        if each.page not in copies:
            by_text[text].append(each)
        for number in _NUMBER.finditer(text):
            if _DATE.search(text, max(0, number.start() - 6), number.end() + 6):
                continue
            offset, before, after = int(number[0]) - each.page, text[: number.start()], text[number.end() :]
            by_numbered_text[offset, before, after].append(each)
            # The header of a short chapter does not recur, so it is recognised by its page number alone.
            if depth == 0 and not (before and after) and (from_top or not _FOOTNOTE.fullmatch(text)):
                by_offset[offset].append(each)
    for (_, before, after), group in by_numbered_text.items():
        if len(group) > 1 and (before or after):
            running += [each for level in _group_by_height(group) if _is_numbering(level, pages) for each in level]
        elif len(group) > 1:
            running += group
    for group in by_offset.values():
        for level in _group_by_height(group):
            if len(level) >= _FEWEST_NUMBERED_PAGES and _is_numbering(level, pages):
                running += level
    numbered = set(running)
    with_new_text = {
        each.page for each in candidates if len(by_text.get(each.line.text, ())) < 2 and each not in numbered
    }
    for group in by_text.values():
        for first, *others in _group_by_height(group):
            is_everywhere = 2 * (len(others) + 1) > pages and (
                _in_margin(first.line) or (not from_top and len(others) > 1)
            )
            if is_everywhere or _in_margin(first.line):
                running += [each for each in others if is_everywhere or each.page not in with_new_text]
                (running if is_everywhere and not first.line.section else kept_once).append(first)
    return {each[:2] for each in running if not each.line.section}, {each[:2] for each in kept_once}


def _is_numbering(level: list[_Candidate], pages: int) -> bool:
    """Return whether enough lines have numbers that rise with the page to take them for page numbering.

    They must be on over half of the `pages`, or on at least three and in the margin.
    """
    return 2 * len(level) > pages or (len(level) >= _FEWEST_NUMBERED_PAGES and _in_margin(level[0].line))


def _in_margin(line: Line) -> bool:
    """Return whether a line reaches into the top or bottom margin of its page."""
    return line.top < _MARGIN or line.bottom > 1 - _MARGIN


def _group_by_height(group: list[_Candidate]) -> Iterator[list[_Candidate]]:
    """Group candidates by their height on the page, and yield each group that spans several pages, in page order."""
    levels: list[list[_Candidate]] = []
    for each in sorted(group, key=lambda each: each.line.bottom):
        if levels and each.line.bottom - levels[-1][0].line.bottom < _SAME_HEIGHT:
            levels[-1].append(each)
        else:
            levels.append([each])
    for level in levels:
        if len({each.page for each in level}) > 1:
            yield sorted(level, key=lambda each: each.page)
