"""PDF, as Poppler's pdftotext reads it."""

import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from reference_readers import Reference

SUFFIXES = (".pdf",)
MARGIN = 0.15
"""The share of a page's height, at the top and at the bottom, in which a running head or foot may stand."""

_PAGE = re.compile(r'<page width="[^"]*" height="([^"]*)">(.*?)</page>', re.DOTALL)
_LINE = re.compile(r'<line xMin="[^"]*" yMin="([^"]*)"[^>]*>(.*?)</line>', re.DOTALL)
_WORD = re.compile(r">([^<]*)</word>")
_NUMBER = re.compile(r"\d+|\b[ivxl]+\b")
_PAGE_NUMBER = re.compile(r"\W*(page )?#( ?(/|of) ?#)?\W*", re.IGNORECASE)


class Line(NamedTuple):
    page: int
    top: int
    text: str

    @property
    def pattern(self) -> tuple[int, str]:
        return self.top, _NUMBER.sub("#", self.text)


def read(path: Path) -> Reference:
    """Return pdftotext's text as the prose, but for running heads and page numbers, which may be kept or dropped."""
    running = _running_lines(_pdftotext(path, "-bbox-layout"))
    unseen = Counter((line.page, word) for line in running for word in line.text.split())
    prose = []
    for page, text in enumerate(_pdftotext(path).split("\f")):
        for word in text.split():
            unseen[page, word] -= 1
            if unseen[page, word] < 0:
                prose.append(word)
    return Reference(" ".join(prose), "\n".join(line.text for line in running))


def _running_lines(layout: str) -> list[Line]:
    """Find the rows in a margin that hold a page number, or a line that recurs at the same height on another page."""
    lines = [
        Line(page, round(float(top)), " ".join(_WORD.findall(words)))
        for page, (height, content) in enumerate(_PAGE.findall(layout))
        for top, words in _LINE.findall(content)
        if not MARGIN * float(height) < float(top) < (1 - MARGIN) * float(height)
    ]
    pages = Counter(pattern for _, pattern in {(line.page, line.pattern) for line in lines})
    rows = {line[:2] for line in lines if pages[line.pattern] > 1 or _PAGE_NUMBER.fullmatch(line.pattern[1])}
    return [line for line in lines if line[:2] in rows]


def _pdftotext(path: Path, *options: str) -> str:
    done = subprocess.run(["pdftotext", *options, path, "-"], capture_output=True, check=True, timeout=600)
    return done.stdout.decode(errors="replace")
