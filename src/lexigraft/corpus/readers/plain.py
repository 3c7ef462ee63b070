"""Corpora as lines of text: plain, hard-wrapped, WikiExtractor's output and word2vecf's pairs."""

import html
import re
from collections.abc import Iterable, Iterator

from lexigraft.corpus.passages import Passage, Sentence
from lexigraft.errors import LexigraftError

Lines = Iterable[tuple[int, str]]

LONGEST_PASSAGE = 200_000
_TAG = re.compile(r"</?([a-z]{1,16})(?: [a-z]+=[^<>]{0,2000})? ?/?>")
_INLINE_TAGS = ("a", "b", "i", "u", "em", "sub", "sup", "span", "strong", "nowiki")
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
            yield without_markup(text)


def without_markup(text: str) -> str:
    """WikiExtractor leaves some tags in its text, and escapes them once or twice."""
    if "&" not in text and "<" not in text:
        return text
    return _TAG.sub(lambda tag: "" if tag[1] in _INLINE_TAGS else " ", html.unescape(html.unescape(text)))


def read_pairs(lines: Lines, name: str) -> Iterator[Sentence]:
    for number, text in lines:
        if fields := text.split():
            if len(fields) != 2:
                raise LexigraftError(f"{name}, line {number}: expected a word and a context, not {text[:60]!r}.")
            yield Sentence(fields)


def given_pairs(passages: Iterable[Passage]) -> Iterator[Sentence]:
    for number, passage in enumerate(passages, 1):
        fields = passage.split() if isinstance(passage, str) else passage.words
        if len(fields) != 2:
            raise LexigraftError(f"Pair {number}: expected a word and a context, not {fields!r:.60}.")
        yield Sentence(fields)
