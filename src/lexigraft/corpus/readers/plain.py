"""Readers for corpora as lines of text: plain, hard-wrapped, WikiExtractor's output and word2vecf's pairs."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

from lexigraft.console import log
from lexigraft.corpus.passages import PASSAGES_IN_A_PIECE, Document, Passage, Sentence, split_document
from lexigraft.corpus.readers.reading import Lines, Reading
from lexigraft.corpus.readers.wrapping import unwrap_lines
from lexigraft.errors import LexigraftError
from lexigraft.io.lines import head_text
from lexigraft.io.sources import Source

_ATTRIBUTE = re.compile(r'(\w++)="(.*?)"(?= \w+="|>)')
_TAG = re.compile(r"</?([a-z]{1,16})(?: [a-z]+=[^<>]{0,2000})? ?/?>")
_INLINE_TAGS = ("a", "b", "i", "u", "em", "sub", "sup", "span", "strong", "nowiki")
_UNITS = {"lines": "line", "blocks": "block between blank lines"}


def read_plain(source: Source, reading: Reading) -> Iterator[Document]:
    """Read a plain text file, with each line, each block between blank lines or the whole file as a document."""
    unit = _document_unit(source, reading, "blocks" if _has_blocks(head_text(source, reading.encoding())) else "lines")
    lines = reading.lines(source)
    return _documents(_number_by_block(lines) if unit == "blocks" else lines, unit, reading)


def read_wrapped(source: Source, reading: Reading) -> Iterator[Document]:
    """Read hard-wrapped text as documents, joining the lines of each block into a paragraph."""
    unit = _document_unit(source, reading, "blocks")
    return _documents(unwrap_lines(reading.lines(source), reading.settings.language), unit, reading)


def _has_blocks(head: str) -> bool:
    """Return whether blank lines divide a text into blocks, and do not just occur once or twice among many lines."""
    lines = head.strip().split("\n")
    gaps = sum(not line.strip() and bool(before.strip()) for before, line in pairwise(lines))
    return gaps > 2 or 10 * gaps >= len(lines)


def _document_unit(source: Source, reading: Reading, if_alone: str) -> str:
    """Return what counts as one document: "lines", "blocks" or "files".

    The `documents` setting decides. If it is "auto", the result is "files" for several files, and `if_alone`, which is
    logged, for a single one.
    """
    if reading.settings.documents != "auto":
        return reading.settings.documents
    if not reading.alone:
        return "files"
    log.info("Each %s of %s is one document. The option `documents` changes that.", _UNITS[if_alone], source.name)
    return if_alone


def _number_by_block(lines: Lines) -> Lines:
    """Yield each line with the number of its block's first line in place of its own. Blank lines get 0."""
    first = 0
    for number, text in lines:
        first = (first or number) if text.strip() else 0
        yield first, text


def _documents(lines: Lines, unit: str, reading: Reading) -> Iterator[Document]:
    """Group numbered lines into documents, skipping blank lines. Lines with the same number form one document.

    With the unit "files", all lines form one. For speed, a yielded `Document` is a batch of lines, whose `starts` says
    where each document begins.
    """
    if unit == "files":
        yield from split_document(reading.name, (text for _, text in lines if text and not text.isspace()))
        return
    before, prefix = 0, reading.id_of(0).removesuffix("0")
    while piece := list(islice(lines, PASSAGES_IN_A_PIECE)):
        if not (filled := [line for line in piece if line[1] and not line[1].isspace()]):
            continue
        numbers, texts = zip(*filled)
        starts = {at: f"{prefix}{own}" for at, (last, own) in enumerate(pairwise((before, *numbers))) if own != last}
        yield Document("", texts, starts=starts)
        before = numbers[-1]


def read_wikiextractor(source: Source, reading: Reading) -> Iterator[Document]:
    """Read WikiExtractor's output as one document per `<doc>` element, with its attributes as columns."""
    id, columns, passages = reading.name, dict[str, str](), list[str]()
    for number, text in reading.lines(source):
        if text.startswith(("<doc ", "</doc>")):
            if passages:
                yield Document(id, passages, columns)
            columns = {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(text[:2000])}
            id, passages = columns.pop("id", reading.id_of(number)), []
        elif text and not text.isspace():
            passages.append(without_markup(text))
    if passages:
        yield Document(id, passages, columns)


def without_markup(text: str) -> str:
    """Remove the HTML tags that WikiExtractor leaves in its text, and undo up to two levels of escaping."""
    if "&" not in text and "<" not in text:
        return text
    return _TAG.sub(lambda tag: "" if tag[1] in _INLINE_TAGS else " ", html.unescape(html.unescape(text)))


def read_pairs(source: Source, reading: Reading) -> Iterator[Document]:
    """Read a word2vecf file of `word context` lines as one document of two-token sentences."""
    return split_document(reading.name, _pairs(reading.lines(source), source.name))


def _pairs(lines: Lines, name: str) -> Iterator[Sentence]:
    """Yield each `word context` line as a two-token sentence. Any other line that is not blank is an error."""
    for number, text in lines:
        if fields := text.split():
            if len(fields) != 2:
                raise LexigraftError(
                    f"{name}, line {number}: expected a word and a context, not {text[:60]!r}. "
                    "Write one pair on each line."
                )
            yield Sentence(fields)


def given_pairs(passages: Iterable[Passage]) -> Iterator[Sentence]:
    """Yield each passage given from Python as a sentence of a word and a context. Other lengths are an error."""
    for number, passage in enumerate(passages, 1):
        fields = passage.split() if isinstance(passage, str) else passage.words
        if len(fields) != 2:
            raise LexigraftError(f"Pair {number}: expected a word and a context, not {fields!r:.60}.")
        yield Sentence(fields)
