"""Documents cut into the passages that search ranks."""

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
# Other passages have up to about this many, which a sentence encoder reads to the end.
_PASSAGE_BYTES = 1200
# A passage with fewer, such as a lone heading, goes on into the next section or page.
_FEWEST_BYTES = 120
_BREAKS = (re.compile(r"\n|(?<=[.!?]) |(?<=[。！？])"), re.compile(r"\s"))
_LONGEST_LABEL = 300  # Characters. A longer column is text, and no name.
_UNSEARCHED_COLUMNS = ("title", "url", "link", "folder")
_FILE_NAME = re.compile(r"([^/]+)\.[A-Za-z][A-Za-z0-9]{1,4}")

Block = tuple[str, Place]


class Passage(NamedTuple):
    """A stretch of a document. `places` is JSON, with the offset and the `Place` of each part that has another.

    A document's first passage has a `label`, with the name of its file and its short columns, such as the sender.
    """

    title: str
    section: str
    text: str
    places: str = ""
    label: str = ""

    @property
    def heading(self) -> str:
        return self.title if self.section in self.title else f"{self.title} {self.section}".strip()

    @property
    def with_heading(self) -> str:
        return f"{self.heading} {self.text}".strip()

    def place_at(self, offset: int) -> Place:
        """Return where in its document the character at `offset` stands."""
        if not self.places:
            return NOWHERE
        return Place(*[place for start, *place in json.loads(self.places) if start <= offset][-1])


class Document(NamedTuple):
    """`file` names the part of the text that it was read from."""

    id: str
    columns: Mapping[str, str]
    passages: list[Passage]
    file: str = ""


def column_of(columns: Mapping[str, str], *names: str) -> str:
    """Return the value of the first column that has one of these names, in any case."""
    return next((value for name, value in columns.items() if name.lower() in names), "")


def cut_document(id: str, columns: Mapping[str, str], blocks: Iterable[Block], file: str = "") -> Document:
    """Gather a document's paragraphs into passages, which end where a section or a page does."""
    title = column_of(columns, "title")[:LONGEST_PLACE]
    blocks = [(unicodedata.normalize("NFC", text), place) for text, place in blocks if text]
    if len({place[:2] for _, place in blocks}) < 2 and sum(len(text.encode()) for text, _ in blocks) <= LONGEST_WHOLE:
        groups = [[list(parts_by_page(*block)) for block in blocks]]
    else:
        groups = _grouped(blocks)
    first, *others = (_joined(title, group) for group in groups)
    return Document(id, columns, [first._replace(label=_label(id, columns)), *others], file)


def _grouped(blocks: list[Block]) -> list[list[list[Block]]]:
    """Return the lines of each passage. A line has several parts if the page turns inside it."""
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
    """Cut a paragraph into lines that a passage can hold. A sentence that crosses pages stays in one."""
    line: list[Block] = []
    for part, own in parts_by_page(text, place):
        first, *others = pieces_of(part)
        line.append((" " * (bool(line) and part[:1] == " ") + first, own))
        for piece in others:
            yield line
            line = [(piece, own)]
    yield line


def _label(id: str, columns: Mapping[str, str]) -> str:
    """Return what finds a document beside its text: its file's name, and the short columns that there is room for."""
    label = file[1] if (file := _FILE_NAME.fullmatch(id.rpartition("/")[2])) else ""
    for name, value in columns.items():
        if value and name.lower() not in _UNSEARCHED_COLUMNS and len(label) + len(value) < _LONGEST_LABEL:
            label = f"{label} ; {value}" if label else value
    return unicodedata.normalize("NFC", label.encode(errors="replace").decode())


def documents_in(stored: "Documents") -> Iterator[Document]:
    """Yield the documents of a prepared corpus."""
    for _, group in groupby(stored.passages(), lambda row: row.document):
        rows = list(group)
        yield cut_document(rows[0].id or "", rows[0].columns, ((row.text, row.place) for row in rows))


def all_passages(documents: Iterable[Document]) -> list[Passage]:
    return [passage for document in documents for passage in document.passages]


def pieces_of(text: str) -> Iterator[str]:
    """Cut a long paragraph into pieces of about equal size, which end with a sentence where one is near."""
    count, start = len(text.encode()) // _PASSAGE_BYTES + 1, 0
    for piece in range(1, count):
        aim, slack = len(text) * piece // count, len(text) // count // 4
        found = next(filter(None, (each.search(text, aim - slack, aim + slack) for each in _BREAKS)), None)
        stop = found.end() if found else aim
        yield text[start:stop].strip()
        start = stop
    yield text[start:].strip()


def _joined(title: str, lines: list[list[Block]]) -> Passage:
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
