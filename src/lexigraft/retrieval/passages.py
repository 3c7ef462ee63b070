"""Cutting documents into the passages that search ranks."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from lexigraft.corpus.passages import LONGEST_PLACE, NOWHERE, Place
from lexigraft.corpus.readers.pdf_turns import parts_by_page

if TYPE_CHECKING:
    from lexigraft.corpus.documents import Documents

# A document of up to this many bytes stays whole, as an abstract should, unless it has sections or pages.
LONGEST_WHOLE = 4000
# Other passages have up to about this many bytes, which a sentence encoder reads without truncating.
_PASSAGE_BYTES = 1200
# A passage with fewer bytes, such as a lone heading, continues into the next section or page.
_FEWEST_BYTES = 120
_BREAKS = (re.compile(r"\n|(?<=[.!?]) |(?<=[。！？])"), re.compile(r"\s"))
_LONGEST_LABEL = 300  # Characters. A longer column is running text and not metadata.
_UNSEARCHED_COLUMNS = ("title", "url", "link", "folder")
_FILE_NAME = re.compile(r"([^/]+)\.[A-Za-z][A-Za-z0-9]{1,4}")

Block = tuple[str, Place]


class Passage(NamedTuple):
    """A part of a document that is ranked as one unit.

    `places` is a JSON list with the character offset and the `Place` wherever the page, section or time changes. A
    document's first passage has a `label`, with its file's name and its short columns, such as the sender.
    """

    title: str
    section: str
    text: str
    places: str = ""
    label: str = ""

    @property
    def heading(self) -> str:
        """Return the title followed by the section, or only the title if it contains the section."""
        return self.title if self.section in self.title else f"{self.title} {self.section}".strip()

    @property
    def with_heading(self) -> str:
        """Return the passage's text with its heading in front."""
        return f"{self.heading} {self.text}".strip()

    def place_at(self, offset: int) -> Place:
        """Return the location in the document (page, section and so on) of the character at `offset` of the text."""
        if not self.places:
            return NOWHERE
        return Place(*[place for start, *place in json.loads(self.places) if start <= offset][-1])


class Document(NamedTuple):
    """A document cut into passages. `file` names the source file that it was read from."""

    id: str
    columns: Mapping[str, str]
    passages: list[Passage]
    file: str = ""


def column_of(columns: Mapping[str, str], *names: str) -> str:
    """Return the value of the first column with one of these lowercase names, ignoring case, or an empty string."""
    return next((value for name, value in columns.items() if name.lower() in names), "")


def cut_document(id: str, columns: Mapping[str, str], blocks: Iterable[Block], file: str = "") -> Document:
    """Build a `Document` by grouping its paragraphs (`blocks`) into passages.

    Passages end at a size limit, and where a section or a page ends. A short document with neither stays whole.
    """
    title = column_of(columns, "title")[:LONGEST_PLACE]
    blocks = [(unicodedata.normalize("NFC", text), place) for text, place in blocks if text]
    if len({place[:2] for _, place in blocks}) < 2 and sum(len(text.encode()) for text, _ in blocks) <= LONGEST_WHOLE:
        groups = [[list(parts_by_page(*block)) for block in blocks]]
    else:
        groups = _group_into_passages(blocks)
    first, *others = (_join_lines(title, group) for group in groups)
    return Document(id, columns, [first._replace(label=_label(id, columns)), *others], file)


def _group_into_passages(blocks: list[Block]) -> list[list[list[Block]]]:
    """Group paragraphs into passages, ending one at the size limit or at a new section or page.

    Each passage is a list of lines, and each line a list of blocks. It has several if it crosses a page break.
    """
    groups: list[list[list[Block]]] = [[]]
    size, before = 0, NOWHERE
    for text, place in blocks:
        for line in _lines(text, place):
            own = sum(len(part.encode()) for part, _ in line)
            if size >= _FEWEST_BYTES and (size + own > _PASSAGE_BYTES or place[:2] != before[:2]):
                groups.append([])
                size = 0
            groups[-1].append(line)
            size, before = size + own, place
    return groups


def _lines(text: str, place: Place) -> Iterator[list[Block]]:
    """Cut a paragraph into lines that fit in a passage. A sentence that crosses a page break stays in one line."""
    line: list[Block] = []
    for part, own in parts_by_page(text, place):
        first, *others = split_paragraph(part)
        line.append((" " * (bool(line) and part[:1] == " ") + first, own))
        for piece in others:
            yield line
            line = [(piece, own)]
    yield line


def _label(id: str, columns: Mapping[str, str]) -> str:
    """Return a document's searchable metadata: its file name without the extension, and the short columns that fit."""
    label = file[1] if (file := _FILE_NAME.fullmatch(id.rpartition("/")[2])) else ""
    for name, value in columns.items():
        if value and name.lower() not in _UNSEARCHED_COLUMNS and len(label) + len(value) < _LONGEST_LABEL:
            label = f"{label} ; {value}" if label else value
    return unicodedata.normalize("NFC", label.encode(errors="replace").decode())


def documents_in(stored: "Documents") -> Iterator[Document]:
    """Yield the documents of a prepared corpus, cut into passages."""
    for _, group in groupby(stored.passages(), lambda row: row.document):
        rows = list(group)
        yield cut_document(rows[0].id or "", rows[0].columns, ((row.text, row.place) for row in rows))


def all_passages(documents: Iterable[Document]) -> list[Passage]:
    return [passage for document in documents for passage in document.passages]


def split_paragraph(text: str) -> Iterator[str]:
    """Cut a long paragraph into passage-sized pieces of about equal length, at sentence ends where possible."""
    count, start = len(text.encode()) // _PASSAGE_BYTES + 1, 0
    for piece in range(1, count):
        aim, slack = len(text) * piece // count, len(text) // count // 4
        found = next(filter(None, (each.search(text, aim - slack, aim + slack) for each in _BREAKS)), None)
        stop = found.end() if found else aim
        yield text[start:stop].strip()
        start = stop
    yield text[start:].strip()


def _join_lines(title: str, lines: list[list[Block]]) -> Passage:
    """Join lines into one `Passage`, recording the offsets at which the location in the document changes."""
    places, offset, before = [], 0, None
    for line in lines:
        for text, place in line:
            if place != before:
                places.append((offset, *place))
            offset, before = offset + len(text), place
        offset += 1
    stated = json.dumps(places, ensure_ascii=False) if any(each[1:] != NOWHERE for each in places) else ""
    text = "\n".join("".join([part for part, _ in line]) for line in lines)
    return Passage(title, (before and before.section) or "", text, stated)
