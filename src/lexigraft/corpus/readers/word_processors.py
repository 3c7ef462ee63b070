"""Readers for Word and RTF files: the body with its tables and text boxes, and then the notes.

Tracked changes are read as accepted. Headers, footers and comments are left out.
"""

from collections.abc import Iterator
from itertools import groupby

from lexigraft.corpus.passages import Document, PlacedText
from lexigraft.corpus.readers import rtf, word_xml
from lexigraft.corpus.readers.reading import NoText, Reading
from lexigraft.io.sources import Source


def read_docx(source: Source, reading: Reading) -> Iterator[Document]:
    """Read a Word file as one document."""
    yield _document(*word_xml.paragraphs_and_title(source, reading), source, reading)


def read_rtf(source: Source, reading: Reading) -> Iterator[Document]:
    """Read an RTF file as one document."""
    yield _document(*rtf.paragraphs_and_title(source, reading), source, reading)


def _document(paragraphs: list[PlacedText], title: str, source: Source, reading: Reading) -> Document:
    """Build a file's `Document`, merging consecutive code lines into one passage. Raise `NoText` if it is empty."""
    if not paragraphs:
        raise NoText(source.name, "documents with only pictures, headers or nothing at all")
    passages: list[PlacedText] = []
    for (is_code, place), own in groupby(paragraphs, lambda each: (each.is_code, each.place)):
        lines = list(own)
        passages += [PlacedText(" ".join(lines), place, True)] if is_code else lines
    return Document(reading.name, passages, {"title": title} if title else {})
