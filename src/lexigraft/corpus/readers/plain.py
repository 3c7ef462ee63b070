"""Corpora as lines of text: plain, hard-wrapped, WikiExtractor's output and word2vecf's pairs."""

import html
import re
from collections.abc import Iterable, Iterator

from lexigraft.corpus.passages import Sentence
from lexigraft.errors import LexigraftError

Lines = Iterable[tuple[int, str]]

LONGEST_PASSAGE = 200_000
_SENTENCE_END = re.compile(r"[.!?:。]['\"”’)\]]*$")
_BREAK_INSIDE = re.compile(r"\w[.!?]['\"”’)]* +\w")


def looks_wrapped(head: str) -> bool:
    """Whether most lines stop near one margin in mid-sentence, while sentences end inside lines."""
    lines = [line.rstrip() for line in head.split("\n")[:400] if line.strip()]
    if len(lines) < 4:
        return False
    margin = sorted(map(len, lines))[len(lines) * 9 // 10]
    cut = sum(len(line) >= 0.75 * margin and not _SENTENCE_END.search(line) for line in lines)
    breaks = sum(bool(_BREAK_INSIDE.search(line)) for line in lines)
    return 30 <= margin <= 130 and cut >= 0.5 * len(lines) and breaks >= 0.1 * len(lines)


def read_plain(lines: Lines) -> Iterator[str]:
    return (text for _, text in lines if text and not text.isspace())


def read_wrapped(lines: Lines) -> Iterator[str]:
    paragraph: list[str] = []
    size = 0
    for _, text in lines:
        if text := text.strip():
            paragraph.append(text)
            size += len(text)
        if paragraph and (not text or size > LONGEST_PASSAGE):
            yield " ".join(paragraph)
            paragraph, size = [], 0
    if paragraph:
        yield " ".join(paragraph)


def read_wikiextractor(lines: Lines) -> Iterator[str]:
    for text in read_plain(lines):
        if not text.startswith(("<doc ", "</doc>")):
            yield html.unescape(text)


def read_pairs(lines: Lines, name: str) -> Iterator[Sentence]:
    for number, text in lines:
        if fields := text.split():
            if len(fields) != 2:
                raise LexigraftError(f"{name}, line {number}: expected a word and a context, not {text[:60]!r}.")
            yield Sentence(fields)
