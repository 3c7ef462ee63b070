"""Documents cut into the passages that search ranks."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from lexigraft.corpus.passages import LONGEST_PLACE, NOWHERE, Place

if TYPE_CHECKING:
    from lexigraft.corpus.documents import Documents

# A document of up to this many bytes stays whole, as an abstract should, unless it has sections or pages.
LONGEST_WHOLE = 4000
# Other passages have up to about this many, which a sentence encoder reads to the end.
_PASSAGE_BYTES = 1200
# A passage with fewer, such as a lone heading, goes on into the next section or page.
_FEWEST_BYTES = 120
_BREAKS = (re.compile(r"\n|(?<=[.!?]) |(?<=[。！？])"), re.compile(r"\s"))

Block = tuple[str, Place]


class Passage(NamedTuple):
    """A stretch of a document. `places` is JSON, with the offset and the `Place` of each part that has another."""

    title: str
    section: str
    text: str
    places: str = ""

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
        return Document(id, columns, [_joined(title, blocks)], file)
    groups: list[list[Block]] = [[]]
    size, before = 0, NOWHERE
    for text, place in blocks:
        for piece in pieces_of(text):
            own = len(piece.encode())
            if size >= _FEWEST_BYTES and (size + own > _PASSAGE_BYTES or place[:2] != before[:2]):
                groups.append([])
                size = 0
            groups[-1].append((piece, place))
            size, before = size + own, place
    return Document(id, columns, [_joined(title, group) for group in groups], file)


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


def _joined(title: str, blocks: list[Block]) -> Passage:
    places, offset, before = [], 0, None
    for text, place in blocks:
        if place != before:
            places.append((offset, *place))
        offset, before = offset + len(text) + 1, place
    stated = json.dumps(places, ensure_ascii=False) if any(place != NOWHERE for _, place in blocks) else ""
    return Passage(title, (before and before.section) or "", "\n".join(text for text, _ in blocks), stated)
