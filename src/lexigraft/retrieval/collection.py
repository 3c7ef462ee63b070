"""Documents as passages, and passages as the numbers of their stems."""

import re
from array import array
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraft.sequences import Sequences
from lexigraft.text.stems import stems_for
from lexigraft.text.tokenizer import Tokenizer

# A document of more bytes is searched by passages of about half as many. An abstract stays whole.
LONGEST_PASSAGE = 4000
_BREAKS = (re.compile(r"\n|(?<=[.!?]) |(?<=[。！？])"), re.compile(r"\s"))
_TEXTS_AT_ONCE = 4096


class Document(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def columns(self) -> Mapping[str, str]: ...


class Passage(NamedTuple):
    document: int
    title: str
    text: str


def passages_of(documents: Iterable[Document]) -> Iterator[Passage]:
    for number, document in enumerate(documents):
        title = next((value for name, value in document.columns.items() if name.lower() == "title"), "")
        for text in _pieces(document.text):
            yield Passage(number, title, text)


def _pieces(text: str) -> Iterator[str]:
    """A long text in pieces of about equal size, which end with a sentence where one is near."""
    size = len(text.encode())
    count, start = (1 if size <= LONGEST_PASSAGE else round(2 * size / LONGEST_PASSAGE)), 0
    for piece in range(1, count):
        aim, slack = len(text) * piece // count, len(text) // count // 4
        found = next(filter(None, (each.search(text, aim - slack, aim + slack) for each in _BREAKS)), None)
        stop = found.end() if found else aim
        yield text[start:stop].strip()
        start = stop
    yield text[start:].strip()


class StemReader:
    """Numbers stems in order of first sight. `word_counts` has the words that it has read, and their parts."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer, self.stems = tokenizer.for_running_text(), stems_for(tokenizer)
        self.numbers: dict[str, int] = {}
        self._chunks: dict[str, int] = {}
        self._offsets, self._values, self._seen = array("q", [0]), array("i"), np.zeros(0, np.int64)

    def read(self, texts: Iterable[str]) -> Sequences:
        texts, sizes, values = iter(texts), [np.zeros(1, np.int64)], array("i")
        while some := list(islice(texts, _TEXTS_AT_ONCE)):
            lists = pc.utf8_split_whitespace(pa.array(some, pa.large_string()))
            encoded = pc.dictionary_encode(lists.flatten())
            chunks = np.array(list(map(self._chunk, encoded.dictionary.to_pylist())), np.int64)
            chunks = chunks[encoded.indices.to_numpy()]
            self._seen = np.append(self._seen, np.zeros(len(self._chunks) - len(self._seen), np.int64))
            self._seen += np.bincount(chunks, minlength=len(self._seen))
            stems = Sequences(np.array(self._offsets), np.array(self._values)).taken(chunks)
            sizes.append(np.diff(stems.offsets[lists.offsets.to_numpy()]))
            values.frombytes(stems.values.tobytes())
        return Sequences(np.cumsum(np.concatenate(sizes)), np.frombuffer(values, np.int32))

    def word_counts(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        for chunk, count in zip(self._chunks, self._seen.tolist()):
            for word in self.tokenizer.words(chunk):
                for each in dict.fromkeys([word, *self.stems.parts(word)]):
                    counts[each] = counts.get(each, 0) + count
        return counts

    def _chunk(self, chunk: str) -> int:
        if (number := self._chunks.get(chunk)) is None:
            number = self._chunks[chunk] = len(self._chunks)
            stems = self.stems.in_text(chunk)
            self._values.extend([self.numbers.setdefault(stem, len(self.numbers)) for stem in stems])
            self._offsets.append(len(self._values))
        return number


class Collection:
    """`texts` and `titles` have the stems of each passage, and `owners` its document's number."""

    def __init__(self, passages: Iterable[Passage], tokenizer: Tokenizer) -> None:
        self.reader, owners, titles = StemReader(tokenizer), array("i"), []

        def noted(passage: Passage) -> str:
            owners.append(passage.document)
            titles.append(passage.title)
            return passage.text

        self.texts = self.reader.read(map(noted, passages))
        self.titles, self.owners = self.reader.read(titles), np.array(owners)
        self.stems = list(self.reader.numbers)
        self.counts = self.texts.counts(len(self.stems)) + self.titles.counts(len(self.stems))
        holders = np.bincount(self.counts.indices, minlength=len(self.stems))
        self.rarity = np.log1p((len(owners) - holders + 0.5) / (holders + 0.5)).astype(np.float32)
        """Each stem's inverse document frequency, as Lucene has it."""

    def __len__(self) -> int:
        return len(self.owners)

    def numbered(self, sequences: Iterable[Iterable[str]]) -> Sequences:
        """Some sequences of stems as numbers, without the stems that no passage has."""
        numbers = [[self.reader.numbers[stem] for stem in each if stem in self.reader.numbers] for each in sequences]
        return Sequences(np.cumsum([0, *map(len, numbers)]), np.fromiter(chain.from_iterable(numbers), np.int32))
