"""What readers yield: documents, whose passages are text that is still to be tokenised, or sentences that are."""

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
# Each passage repeats its heading and its anchor. A longer heading is a paragraph in the wrong style.
LONGEST_PLACE = 300


class Place(NamedTuple):
    """Where a passage stands in its document: a PDF's page from 1, a heading, an HTML anchor, or a time in seconds."""

    page: int | None = None
    section: str | None = None
    anchor: str | None = None
    time: float | None = None


NOWHERE = Place()


class PlacedText(str):
    """A passage's text with its place. Code is kept for search, but is not cut into sentences or trained on."""

    __slots__ = ("is_code", "place")
    place: Place
    is_code: bool

    def __new__(cls, text: str, place: Place = NOWHERE, is_code: bool = False) -> Self:
        placed = super().__new__(cls, text)
        placed.place, placed.is_code = place, is_code
        return placed


@dataclass
class Sentence:
    """Tokens with what is known of them. `heads` holds positions in the sentence, and -1 for a root.

    `pauses` is 1 for each word after which punctuation was removed. `written` is the text that begins with this
    sentence, if that is not just its words. It is empty for a sentence that an earlier one's text covers.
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
    """A long one comes in pieces, so that memory stays bounded. Each piece but the first `goes_on`.

    A plain file may have millions of tiny ones, which come many at once: `starts` then has the id of each, under the
    place of its first passage.
    """

    id: str
    passages: Sequence[Passage]
    columns: Mapping[str, str] = NO_COLUMNS
    goes_on: bool = False
    starts: Mapping[int, str] | None = None


def in_pieces(id: str, passages: Iterable[Passage]) -> Iterator[Document]:
    remaining, goes_on = iter(passages), False
    while piece := list(islice(remaining, PASSAGES_IN_A_PIECE)):
        yield Document(id, piece, goes_on=goes_on)
        goes_on = True
