"""PDF, through PDFium."""

import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from functools import cache
from statistics import quantiles

from loky import ProcessPoolExecutor

from lexigraft.cores import worker_processes
from lexigraft.corpus.passages import Document
from lexigraft.corpus.readers.pdf_pages import pages_of
from lexigraft.corpus.readers.reading import NoText, Reading
from lexigraft.corpus.readers.wrapping import SPLIT, as_one_line, with_whole_words
from lexigraft.errors import LexigraftError
from lexigraft.io import limits
from lexigraft.io.lines import composed, read_bytes
from lexigraft.io.sources import Source

_SECONDS = 30
_SECONDS_PER_MEGABYTE = 10
_LINES_AT_AN_EDGE = 2
_LONGEST_HEAD = 120
_PAGE_NUMBER = re.compile(r"[-–—\s]*((?i:page|seite|p\.) )?(\d+|[ivxl]+)( ?(/|of|von) ?\d+)?[-–—\s]*")
# A line that is shorter than this share of a full one ends its paragraph.
_SHORT = 0.7

Pages = list[list[str]]


def read_pdf(source: Source, reading: Reading) -> Iterator[Document]:
    pages = [list(filter(None, map(str.strip, composed(page).splitlines()))) for page in _pages_apart(source)]
    lines = [line for page in _without_running_lines(pages) for line in page]
    if not any(any(map(str.isalpha, line)) for line in lines):
        raise NoText(source.name, "PDFs with no text layer, such as scans")
    yield Document(reading.name, with_whole_words(list(_paragraphs(lines)), reading.settings.language))


@cache
def _worker() -> ProcessPoolExecutor:
    return worker_processes(1)


def _pages_apart(source: Source) -> list[str]:
    """In another process, since a damaged file can crash or hang compiled code."""
    data = read_bytes(source, limits.MAX_PDF_BYTES)
    seconds = _SECONDS + _SECONDS_PER_MEGABYTE * len(data) // 1_000_000
    try:
        pages: list[str] = _worker().submit(pages_of, data).result(seconds)
        return pages
    except ValueError as error:
        raise LexigraftError(f"{source.name} is a PDF that is damaged or locked: {error}") from None
    except (TimeoutError, BrokenExecutor):
        _worker().shutdown(kill_workers=True)
        _worker.cache_clear()
        raise LexigraftError(f"{source.name} is a damaged PDF: its reader failed or took over {seconds} s.") from None


def _without_running_lines(pages: Pages) -> Pages:
    """Without page numbers, and without the heads and feet that recur apart from their numbers."""

    def pattern(line: str) -> str:
        return re.sub(r"\d+", "#", line)

    def edge(page: list[str], depth: int) -> set[str]:
        return {*page[:depth], *page[-depth:]}

    recurring = Counter(each for page in pages for each in set(map(pattern, edge(page, _LINES_AT_AN_EDGE))))
    # A head that names a short chapter does not recur, but it holds the page's number.
    offsets = Counter(
        number - at for at, page in enumerate(pages) for line in edge(page, 1) for number in _numbers(line)
    )
    offset = next((offset for offset, count in offsets.most_common(1) if count > max(2, len(pages) // 2)), None)

    def is_running(line: str, at: int, outermost: bool) -> bool:
        if _PAGE_NUMBER.fullmatch(line) or (outermost and offset is not None and at + offset in _numbers(line)):
            return True
        return len(line) < _LONGEST_HEAD and recurring[pattern(line)] >= (
            2 if outermost else min(3, max(2, len(pages)))
        )

    def trimmed(page: list[str], at: int) -> list[str]:
        """From its start."""
        depth = 0
        while depth < min(_LINES_AT_AN_EDGE, len(page)) and is_running(page[depth], at, outermost=depth == 0):
            depth += 1
        return page[depth:]

    kept = [trimmed(trimmed(page, at)[::-1], at)[::-1] for at, page in enumerate(pages)]
    return kept if any(kept) else pages


def _numbers(line: str) -> set[int]:
    """Those at its start and its end."""
    return {int(each) for each in re.findall(r"^\d{1,5}\b|\b\d{1,5}$", line)}


def _paragraphs(lines: list[str]) -> Iterator[str]:
    """A paragraph goes on across pages."""
    full = quantiles(map(len, lines), n=4)[-1] if len(lines) > 1 else 0
    start = 0
    for stop, line in enumerate(lines, 1):
        following = lines[stop] if stop < len(lines) else ""
        if not following or (len(line) < _SHORT * full and not following[0].islower() and line[-1] != SPLIT):
            yield as_one_line(lines[start:stop])
            start = stop
