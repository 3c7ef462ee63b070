"""The PDF reader, which joins the pages' lines into paragraphs, each with its page and its section."""

import re
import time
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median, quantiles
from typing import NamedTuple

from lexigraft.corpus.passages import Document, Place, PlacedText
from lexigraft.corpus.readers.gibberish import has_no_words, is_symbol_soup, is_unprintable
from lexigraft.corpus.readers.pdf_heads import Pages, remove_headers_and_footers
from lexigraft.corpus.readers.pdf_lines import Line
from lexigraft.corpus.readers.pdf_pages import Page, PdfInfo, pages_of
from lexigraft.corpus.readers.pdf_turns import place_with_turns
from lexigraft.corpus.readers.pdf_worker import WorkerFailed, run_in_worker
from lexigraft.corpus.readers.reading import NoText, NotLanguage, Reading
from lexigraft.corpus.readers.wrapping import SPLIT, dehyphenate, join_lines
from lexigraft.errors import LexigraftError, require
from lexigraft.io import limits
from lexigraft.io.lines import normalize_nfc, read_bytes
from lexigraft.io.sources import Source

_SECONDS = 30
_SECONDS_PER_MEGABYTE = 10
_SHORT_LINE = 0.7  # A line shorter than this share of a full line ends its paragraph.
_PARAGRAPH_STEP = 1.4  # So does a vertical gap of this many times the usual line spacing.
_USUAL_EMPTY_PAGES = 1 / 3  # Covers and blank pages are seldom over this share of the pages.
_USUAL_UNMAPPED = 0.1  # The unmapped symbols of formulas are seldom over this share of a page's text.
# A document with more of its text in a fixed-width font is a typescript, and that text is not code.
_MOST_CODE = 0.6
_SMALL_PRINT = 0.93  # Footnotes are at most this share of the height of the lines above them.
_LONGEST_SENTENCE = 600  # A page with more characters and no full stop is a list or a table.
_RANGES_NAMED = 8

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
# The codes of TeX's two text encodings, which its bitmap fonts give in place of letters.
_TEX_LIGATURES = dict(zip(b"\x0b\x0c\x0d\x0e\x0f\x1b\x1c\x1d\x1e\x1f", ["ff", "fi", "fl", "ffi", "ffl"] * 2))
_RADICALS = re.compile("[\u2e80-\u2fdf]")
# Fonts draw these with the glyphs of ideographs too, but Unicode gives them no equivalents.
_IDEOGRAPHS = {
    pair[0]: pair[1]
    for pair in """⺠民 ⻄西 ⻅见 ⻆角 ⻉贝 ⻋车 ⻑長 ⻒镸 ⻓长 ⻔门 ⻘青 ⻙韦 ⻚页 ⻛风 ⻜飞 ⻝食
    ⻢马 ⻣骨 ⻤鬼 ⻥鱼 ⻦鸟 ⻧卤 ⻨麦 ⻩黄 ⻫斉 ⻬齐 ⻭歯 ⻮齿 ⻯竜 ⻰龙 ⻲亀""".split()  # noqa: SIM905
}
_SENTENCE_END = re.compile(r"[.!?](?<=[^\W\d_]{4}.)(?= [^\W\d_a-z])|[。！？](?=\w)")
_LETTER = re.compile(r"[^\W\d_]")
_FINAL_MARK = re.compile(r"[.!?:。！？؟।]['\"”’)\]」]?$")
_PLACEHOLDER_TITLE = re.compile(
    r"untitled.*|microsoft \w+ - .*|.*\.(docx?|dvi|pdf|html?|tex|indd|qxd|rtf|odt|xlsx?|pptx?)"
)


class _Row(NamedTuple):
    """A line of a PDF, with its page and section, and whether it is code or part of a footnote."""

    line: Line
    place: Place
    is_code: bool
    is_note: bool


def read_pdf(source: Source, reading: Reading) -> Iterator[Document]:
    """Read a PDF's text layer as one document of paragraphs, without running headers and page numbers.

    Pages that are damaged, garbled or without text are reported. A PDF with no readable text raises an error.
    """
    info, read = _read_in_worker(source)
    damaged = [number for number, page in enumerate(read, 1) if page.is_damaged]
    drawn = [page.lines for page in read]
    legible = list(map(_without_gibberish, drawn))
    garbled = [
        number
        for number, (a, b) in enumerate(zip(drawn, legible), 1)
        if _count_characters(b) < (1 - _USUAL_UNMAPPED) * _count_characters(a)
    ]
    pages = [[own for line in lines if (own := _clean_line(line)).text] for lines in legible]
    body = remove_headers_and_footers(pages)
    if not any(body):  # The pages are all alike, or are scans with a stamp on each. One copy is kept.
        first = next((at for at, lines in enumerate(pages) if any(_LETTER.search(line.text) for line in lines)), None)
        body = [lines if at == first else [] for at, lines in enumerate(pages)]
    if not any(character.isalnum() for lines in body for line in lines for character in line.text):
        require(not damaged, f"{source.name} is a damaged PDF: no page with text can be read.")
        raise NotLanguage(source.name) if garbled else NoText(source.name, "PDFs with no text layer, such as scans")

    empty = sorted({number for number, lines in enumerate(body, 1) if not lines}.difference(damaged, garbled))
    if damaged:
        reading.lost(f"{_format_page_ranges(damaged)} of {len(pages):,}: damaged")
    if garbled:
        reading.lost(
            f"{_format_page_ranges(garbled)} of {len(pages):,}: "
            "text that is not language, as a font has no map to Unicode (try OCR)"
        )
    if len(empty) > _USUAL_EMPTY_PAGES * len(pages):
        reading.lost(f"{_format_page_ranges(empty)} of {len(pages):,}: no text layer")

    # Body and footnotes are joined separately, so that a paragraph can continue past a page's footnotes.
    rows = _annotate_lines(body)
    found = [each for notes in (False, True) for each in _paragraphs([r for r in rows if r.is_note == notes])]
    paragraphs = [piece for pieces in sorted(found, key=lambda each: each[0].place.page or 0) for piece in pieces]
    texts = dehyphenate(paragraphs, reading.settings.language)
    passages = [PlacedText(text, each.place, each.is_code) for text, each in zip(texts, paragraphs)]
    has_title = info.title and not _PLACEHOLDER_TITLE.fullmatch(info.title.lower())
    yield Document(reading.name, passages, {"title": normalize_nfc(info.title)} if has_title else {})


def _read_in_worker(source: Source) -> tuple[PdfInfo, list[Page]]:
    """Extract a PDF's metadata and pages in a worker process, and return both.

    A page that crashes or hangs the worker is marked as damaged, and a new worker continues after it. A PDF that cannot
    be opened, or takes too long, raises an error.
    """
    data = read_bytes(source, limits.MAX_PDF_BYTES)
    seconds = _SECONDS + _SECONDS_PER_MEGABYTE * len(data) // 1_000_000
    deadline, info = time.monotonic() + seconds, None
    pages: list[Page] = []
    while info is None or len(pages) < info.pages:
        try:
            for item in run_in_worker(pages_of, data, len(pages), seconds=seconds / 2):
                if isinstance(item, PdfInfo):
                    info = item
                else:
                    pages.append(item)
                require(time.monotonic() < deadline, f"{source.name} is a damaged PDF: reading took over {seconds} s.")
        except WorkerFailed:
            if info is None or time.monotonic() > deadline:
                raise LexigraftError(f"{source.name} is a damaged PDF: reading it crashed or took too long.") from None
            pages.append(Page([], is_damaged=True))
    require(not info.problem, f"{source.name} is a PDF that is damaged or locked: {info.problem}")
    return info, pages


def _without_gibberish(lines: list[Line]) -> list[Line]:
    """Return a page's lines without the garbled ones in fonts that have no map to Unicode.

    Such lines stay if their codes spell words. If the remaining text is garbled too, no lines are returned.
    """
    unmapped = [line for line in lines if line.unmapped == 1]
    if has_no_words(" ".join(line.text.translate(_TEX_LIGATURES) for line in unmapped)):
        # A few such lines are formulas. Where there are many, the lines that are partly in such a font go too.
        most = 0 if _count_characters(unmapped) > _USUAL_UNMAPPED * _count_characters(lines) else 0.5
        lines = [line for line in lines if line.unmapped <= most]
    text = " ".join(line.text for line in lines)
    return [] if is_unprintable(text) or is_symbol_soup(text) else lines


def _clean_line(line: Line) -> Line:
    """Return a line with control characters removed, accents composed, and CJK radicals replaced by ideographs."""
    if line.text.isascii() and line.text.isprintable():
        return line
    text = _CONTROLS.sub(" ", line.text.translate(_TEX_LIGATURES) if line.unmapped else line.text).strip()
    text = _RADICALS.sub(lambda found: _IDEOGRAPHS.get(found[0]) or unicodedata.normalize("NFKC", found[0]), text)
    return line._replace(text=normalize_nfc(text))


def _count_characters(lines: list[Line]) -> int:
    """Count the characters in the lines."""
    return sum([len(line.text) for line in lines])


def _format_page_ranges(numbers: list[int]) -> str:
    """Format page numbers as ranges for a message, as in "pages 2-5, 9"."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    ranges = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_RANGES_NAMED]]
    return f"page{'s' * (len(numbers) > 1)} {', '.join(ranges)}{' and others' * (len(runs) > _RANGES_NAMED)}"


def _annotate_lines(pages: Pages) -> list[_Row]:
    """Return the lines of all pages in one list, each with its page and section, and marked if code or footnote.

    Code is a run of two or more lines in a fixed-width font, or one such line after a colon.
    """
    monospaced = sum(_count_characters([line for line in lines if line.is_monospaced]) for lines in pages)
    is_typescript = monospaced > _MOST_CODE * sum(map(_count_characters, pages))
    rows: list[_Row] = []
    section, before = None, ""
    for number, lines in enumerate(pages, 1):
        first_note = len(rows) + _first_footnote(lines)
        place = Place(number, section)
        for may_be_code, group in groupby(lines, lambda line: line.is_monospaced is not False):
            run = list(group)
            # One such line may be an address or a name inside a sentence, unless a colon has led up to it.
            is_block = may_be_code and not is_typescript and (len(run) > 1 or before.endswith(":"))
            is_code = is_block and 2 * _count_characters(
                [line for line in run if line.is_monospaced]
            ) > _count_characters(run)
            for line in run:
                if line.section:
                    place = Place(number, section := line.section)
                rows.append(_Row(line, place, is_code, len(rows) >= first_note))
            before = run[-1].text
    return rows


def _first_footnote(lines: list[Line]) -> int:
    """Return the index of a page's first footnote line, judging by small print, or `len(lines)` if it has none."""
    heights = [line.bottom - line.top for line in lines]
    first, small = len(lines), _SMALL_PRINT * median(heights or [0])
    while first and heights[first - 1] < small and lines[first - 1].top > 0.5 and not lines[first - 1].section:
        first -= 1
    return len(lines) if first < len(lines) and lines[first].is_monospaced else first


def _paragraphs(rows: list[_Row]) -> Iterator[list[PlacedText]]:
    """Join lines into paragraphs, and yield each as a list of passages: several if it continues across pages."""
    if not rows:
        return
    lengths = [len(row.line.text) for row in rows if not row.is_code]
    full = quantiles(lengths, n=4)[-1] if len(lengths) > 1 else 0
    usual_step = median([step for a, b in pairwise(rows) if (step := b.line.bottom - a.line.bottom) > 0] or [1])

    def ends_paragraph(row: _Row, following: _Row) -> bool:
        """Return whether a paragraph ends between `row` and `following`, as after a short line or before a wide gap."""
        if following.line.section or row.is_code != following.is_code:
            return True
        if row.is_code:
            return row.place != following.place
        if row.line.text[-1] == SPLIT or following.line.text[0].islower():
            return False
        if row.place != following.place and _FINAL_MARK.search(row.line.text):
            return True
        return (
            len(row.line.text) < _SHORT_LINE * full
            or following.line.bottom - row.line.bottom > _PARAGRAPH_STEP * usual_step
        )

    edges = [0, *(at for at, pair in enumerate(pairwise(rows), 1) if ends_paragraph(*pair)), len(rows)]
    for start, stop in pairwise(edges):
        if rows[start].is_code:
            code = " ".join(row.line.text for row in rows[start:stop]).replace(SPLIT, "-")
            yield [PlacedText(code, rows[start].place, True)]
        else:
            yield list(_split_at_pages(rows[start:stop]))


def _split_at_pages(rows: list[_Row]) -> Iterator[PlacedText]:
    """Join a paragraph's lines into passages, starting a new one after each sentence that crosses a page break.

    The rest of the paragraph then has the number of the page that it is on.
    """
    held: list[tuple[str, Place]] = []
    for place, own in groupby(rows, lambda row: row.place):
        text = join_lines([row.line.text for row in own])
        if held and (end := _SENTENCE_END.search(text)):
            yield _join_across_pages([*held, (text[: end.end()], place)])
            held, text = [], text[end.end() :].lstrip()
        elif held and len(text) > _LONGEST_SENTENCE and not held[-1][0].endswith((SPLIT, "-")):
            yield _join_across_pages(held)
            held = []
        held.append((text, place))
    yield _join_across_pages(held)


def _join_across_pages(parts: list[tuple[str, Place]]) -> PlacedText:
    """Join pieces of text from consecutive pages into one passage, whose place records the page breaks."""
    return PlacedText(join_lines([text for text, _ in parts]), place_with_turns(parts))
