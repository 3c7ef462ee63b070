"""The types that readers yield: documents, whose passages are raw text or already tokenised sentences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from types import MappingProxyType
from typing import NamedTuple, Self

# The Universal Dependencies tags. Stored corpora hold positions in this list, so it may only grow.
TAGS = (
    "X", "NOUN", "VERB", "ADJ", "ADV", "PROPN", "PRON", "DET", "ADP",
    "AUX", "CCONJ", "SCONJ", "PART", "NUM", "INTJ", "SYM", "PUNCT",
)  # fmt: skip
TAG_IDS = {tag: index for index, tag in enumerate(TAGS)}

MAX_SENTENCE_LENGTH = 1000
# The longest heading or anchor, which is stored with every passage. A longer heading is a wrongly styled paragraph.
LONGEST_PLACE = 300


class Place(NamedTuple):
    """A passage's location in its document: a PDF's page from 1, a heading, an HTML anchor, or a time in seconds."""

    page: int | None = None
    section: str | None = None
    anchor: str | None = None
    time: float | None = None


NOWHERE = Place()


class PlacedText(str):
    """A passage's text with its location. Code is kept for search, but is not split into sentences or trained on."""

    __slots__ = ("is_code", "place")
    place: Place
    is_code: bool

    def __new__(cls, text: str, place: Place = NOWHERE, is_code: bool = False) -> Self:
        placed = super().__new__(cls, text)
        placed.place, placed.is_code = place, is_code
        return placed


@dataclass
class Sentence:
    """A tokenised sentence with its optional annotation. `heads` holds indices in the sentence, and -1 for a root.

    `pauses` is 1 for each word after which punctuation was removed. `written` is the original text that begins with
    this sentence, or None if that is just its words. It is empty if an earlier sentence's `written` includes this
    sentence.
    """

    words: list[str]
    tags: list[str] | None = None
    heads: list[int] | None = None
    relations: list[str] | None = None
    pauses: list[int] | None = None
    written: str | None = field(default=None, compare=False, repr=False)


Passage = str | Sentence

NO_COLUMNS: Mapping[str, str] = MappingProxyType({})
PASSAGES_IN_A_PIECE = 128


class Document(NamedTuple):
    """A document, or a piece of one, as a reader yields it.

    A long document comes in pieces, so that memory stays bounded. `goes_on` is true for each piece but the first.

    A plain file may have millions of tiny documents, which come many in one object. `starts` then maps the index of
    each document's first passage to its id.
    """

    id: str
    passages: Sequence[Passage]
    columns: Mapping[str, str] = NO_COLUMNS
    goes_on: bool = False
    starts: Mapping[int, str] | None = None


def split_document(id: str, passages: Iterable[Passage]) -> Iterator[Document]:
    """Yield one document as several `Document` pieces, each with at most `PASSAGES_IN_A_PIECE` passages."""
    remaining, goes_on = iter(passages), False
    while piece := list(islice(remaining, PASSAGES_IN_A_PIECE)):
        yield Document(id, piece, goes_on=goes_on)
        goes_on = True
