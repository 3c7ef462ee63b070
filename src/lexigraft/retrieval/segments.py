"""The parts of a search index: a model for parsing queries, and immutable segments of documents.

The names of the fields of `Model` and `Segment`, and of the tuples inside them, are the names of files on disk.
"""

import hashlib
import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property, lru_cache, reduce
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np

from lexigraft.errors import require
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.retrieval.collection import Collection
from lexigraft.retrieval.glossary import Glossary, Term
from lexigraft.retrieval.keys import UNSPACED, KeyReader, frequencies_in
from lexigraft.retrieval.passage_vectors import PassageVectors, StemVectors
from lexigraft.retrieval.passages import Document, Passage, all_passages
from lexigraft.retrieval.postings import HEADING_COUNT, NO_PASSAGES, SPELT, PostingList, Postings
from lexigraft.retrieval.spellings import Spelling, Spellings
from lexigraft.retrieval.stored import TextTable, position_in

_KEY_CACHE_SIZE = 4096
_BOUNDARY_REACH = 400  # A phrase that spans two passages may reach this many characters into each.


class Model(NamedTuple):
    """The part of an index that parsing a query needs apart from the documents: tokeniser, vectors and synonyms.

    The language's `common_words` and their relative frequencies (`shares`) are stored here, so that a search need not
    load a frequency list. In `synonyms`, a term's keys are joined by spaces.
    """

    tokenizer: dict[str, Any]
    vectors: StemVectors
    common_words: list[str]
    shares: np.ndarray
    synonyms: dict[str, list[str]]

    @classmethod
    def of(cls, reader: KeyReader, vectors: StemVectors, lexicons: list[Lexicon]) -> "Model":
        """Build a model from a tokeniser, the stem vectors, the language's frequencies and the lexicons' synonyms."""
        frequencies = frequencies_in(reader.tokenizer.language)
        linked = Glossary.of(lexicons, reader, frequencies).synonyms
        synonyms = {" ".join(term): list(map(" ".join, others)) for term, others in linked.items()}
        shares = np.array(list(frequencies.values()), np.float32)
        return cls(asdict(reader.tokenizer), vectors, list(frequencies), shares, synonyms)


class Segment(NamedTuple):
    """An immutable index of some documents and their passages. `owners` has each passage's document number."""

    documents: TextTable
    passages: TextTable
    owners: np.ndarray
    postings: Postings
    spellings: Spellings
    vectors: PassageVectors

    @classmethod
    def of(
        cls,
        documents: Sequence[Document],
        collection: Collection,
        table: StemVectors,
        mean_length: float | None = None,
        clustered: bool = True,
    ) -> "Segment":
        """Index the documents, whose passages are tokenised in `collection`, with the stem vectors in `table`.

        `mean_length` is the mean passage length of an earlier segment, if there is one.
        """
        passages = all_passages(documents)
        labels = Collection([Passage("", "", each.label) for each in passages], collection.reader)
        postings = Postings.of(collection, labels, documents, mean_length)
        return cls(
            TextTable.of(list(map(Record.of, documents))),
            TextTable.of(passages),
            np.repeat(np.arange(len(documents), dtype=np.int32), [len(each.passages) for each in documents]),
            postings,
            Spellings.of(collection.spellings + labels.spellings, postings.keys),
            PassageVectors.of(table, collection, clustered),
        )

    def records(self) -> list["Record"]:
        """Return the `Record` of each document in the segment."""
        return [Record(*row) for row in self.documents.rows()]

    def read(self, without: Sequence[int] = ()) -> Iterator[Document]:
        """Yield the segment's documents with their passages, skipping the document numbers in `without`."""
        passages, removed = [Passage(*row) for row in self.passages.rows()], set(without)
        starts = np.searchsorted(self.owners, np.arange(len(self.documents.bounds) + 1)).tolist()
        for number, (record, (start, stop)) in enumerate(zip(self.records(), pairwise(starts))):
            if number not in removed:
                yield Document(record.id, json.loads(record.columns), passages[start:stop], record.file)


class Record(NamedTuple):
    """A document's metadata, with a `digest` of its passages for detecting edits. `columns` is JSON."""

    id: str
    file: str
    columns: str
    digest: str

    @classmethod
    def of(cls, document: Document) -> "Record":
        """Build a document's record, hashing its passages and serialising its columns."""
        content = "\0".join(
            part for passage in document.passages for part in (passage.section, passage.text, passage.places)
        )
        digest = hashlib.blake2b(content.encode(), digest_size=8).hexdigest()
        return cls(document.id, document.file, json.dumps(dict(document.columns), ensure_ascii=False), digest)


class Segments:
    """A view of several segments as one index, with passages and documents numbered consecutively across them.

    `present` is a mask of the documents that were not removed. `alive` is that mask for passages, or None if no
    document was removed.

    Args:
        parts: The segments. Only the first may have clusters.
        removed: For each segment, the numbers of its documents that the text no longer has.
    """

    def __init__(self, parts: Sequence[Segment], removed: Sequence[Sequence[int]]) -> None:
        self.parts = parts
        self.starts = np.cumsum([0, *(len(each.owners) for each in parts)]).tolist()
        self._first_documents = np.cumsum([0, *(len(each.documents.bounds) for each in parts)]).tolist()
        self.owners = np.concatenate([each.owners + first for each, first in zip(parts, self._first_documents)])
        self.present = np.ones(self._first_documents[-1], bool)
        for numbers, first in zip(removed, self._first_documents):
            self.present[np.array(numbers, np.int64) + first] = False
        self.alive = None if self.present.all() else self.present[self.owners]
        self.passage_count = len(self.owners) if self.alive is None else int(self.alive.sum())
        self.word_count = self.passage_count * parts[0].postings.mean_length
        self.mean_vector = np.average([each.vectors.mean for each in parts], 0, np.diff(self.starts)).astype(np.float32)
        self.spellings_of = lru_cache(_KEY_CACHE_SIZE)(self._spellings_of)

    def holders(self, term: Term) -> PostingList:
        """Return the posting list of a key or a sequence of adjacent keys, leaving out removed documents."""
        found = []
        for part, start in zip(self.parts, self.starts):
            if len(term) == 1:
                own = part.postings.of_key(term[0])
            else:
                own = reduce(PostingList.intersect, (part.postings.of_pair(*pair) for pair in pairwise(term)))
            found.append(PostingList(own.passages + start, own.weights) if start else own)
        whole = found[0] if len(found) == 1 else PostingList(*map(np.concatenate, zip(*found)))
        if self.alive is None:
            return whole
        kept = self.alive[whole.passages]
        return PostingList(whole.passages[kept], whole.weights[kept])

    def has(self, key: str) -> bool:
        """Return whether a key occurs in any document that has not been removed."""
        if self.alive is None:
            return any(position_in(part.postings.keys, key) is not None for part in self.parts)
        return len(self.holders((key,)).passages) > 0

    def containing(self, text: str) -> np.ndarray:
        """Return the numbers of the passages that contain this substring, by scanning all the stored text."""
        found = np.concatenate([part.passages.containing(text) + start for part, start in zip(self.parts, self.starts)])
        return np.asarray(found[self.present[self.owners[found]]])

    def passages_with_spelling(self, key: str, words: set[str]) -> np.ndarray:
        """Return the sorted passages in which `key` is spelt as one of `words`. Removed documents are included."""
        found = [NO_PASSAGES.passages]
        for part, start in zip(self.parts, self.starts):
            at = position_in(keys := part.postings.keys, key)
            own = {each.word for each in part.spellings.of_key(at, keys) if each.uses} if at is not None else set()
            wanted = [key] if own <= words else [f"{SPELT} {word}" for word in own & words]
            found += [part.postings.of_key(each).passages + start for each in wanted]
        passages = np.sort(np.concatenate(found))
        return passages[np.diff(passages, prepend=-1) > 0]

    def matching(self, pattern: re.Pattern[str], among: np.ndarray) -> PostingList:
        """Return a posting list of the passages in `among` that match `pattern`, weighted by BM25's term frequency."""
        found, damping = [], []
        for part, numbers in self._split_by_segment(among):
            damping.append(part.postings.damping[numbers])
            for title, section, text, _, label in part.passages.rows(numbers):
                in_heading = bool(pattern.search(f"{title}\0{section}\0{label}"))
                found.append(len(pattern.findall(text)) + HEADING_COUNT * in_heading)
        counts = np.array(found, np.float32)
        return PostingList(among[counts > 0], (counts / (counts + np.concatenate(damping)))[counts > 0])

    def match_across_passages(self, pattern: re.Pattern[str], number: int) -> int | None:
        """Return the offset in passage `number` of a match that ends in the next passage, or None if there is none."""
        if number + 1 == len(self.owners) or self.owners[number] != self.owners[number + 1]:
            return None
        own, following = self.passage(number), self.passage(number + 1)
        if own.section != following.section:
            return None
        gap = "" if UNSPACED.match(following.text) else " "
        text, end = own.text + gap + following.text[:_BOUNDARY_REACH], len(own.text)
        found = pattern.finditer(text, max(0, end - _BOUNDARY_REACH))
        return next((each.start() for each in found if each.start() < end < each.end()), None)

    def rows(self, passages: np.ndarray) -> np.ndarray:
        """Return the vectors of the given passages, whose numbers must be in ascending order."""
        found = [
            part.vectors.rows if len(numbers) == len(part.owners) else part.vectors.rows.take(numbers, axis=0)
            for part, numbers in self._split_by_segment(passages)
        ]
        return np.asarray(found[0] if len(found) == 1 else np.concatenate(found))

    def near(self, query: np.ndarray, count: int) -> np.ndarray:
        """Return about `count` passages near a query vector, and all passages of segments that have no clusters."""
        return np.concatenate([part.vectors.near(query, count) + start for part, start in zip(self.parts, self.starts)])

    def passage(self, number: int) -> Passage:
        part = bisect_right(self.starts, number) - 1
        return Passage(*self.parts[part].passages.row(number - self.starts[part]))

    def record(self, document: int) -> Record:
        """Return the stored record of the document with this number, counted across all the segments."""
        part = bisect_right(self._first_documents, document) - 1
        return Record(*self.parts[part].documents.row(document - self._first_documents[part]))

    def read(self) -> list[Document]:
        """Return the documents that have not been removed, with their passages."""
        return list(compress((each for part in self.parts for each in part.read()), self.present))

    def values(self, field: str) -> list[str]:
        """Return one field of every document's `Record`, including removed documents."""
        place = Record._fields.index(field)
        return [value for part in self.parts for (value,) in part.documents.rows(cells=slice(place, place + 1))]

    @cached_property
    def documents(self) -> "Columns":
        """Return the ids and columns of the documents that have not been removed."""
        ids, columns = (list(compress(self.values(field), self.present)) for field in ("id", "columns"))
        return Columns(ids, list(map(json.loads, columns)))

    def _spellings_of(self, key: str) -> list[Spelling]:
        """Return the spellings of a key in the documents, the most frequent first."""
        numbers = ((part, position_in(part.postings.keys, key)) for part in self.parts)
        found = (part.spellings.of_key(at, part.postings.keys) for part, at in numbers if at is not None)
        return sorted((each for own in found for each in own if each.uses), key=lambda each: -each.uses)

    def _split_by_segment(self, passages: np.ndarray) -> Iterator[tuple[Segment, np.ndarray]]:
        """Split sorted passage numbers by segment, and yield each segment with its local passage numbers."""
        bounds = np.searchsorted(passages, self.starts).tolist()
        for part, start, (first, last) in zip(self.parts, self.starts, pairwise(bounds)):
            yield part, passages[first:last] - start


class Columns:
    """The documents' ids and columns without their text, for evaluating `where` conditions."""

    def __init__(self, ids: list[str], records: list[dict[str, str]]) -> None:
        self.ids, self._records = ids, records

    def __len__(self) -> int:
        return len(self.ids)

    def column(self, name: str) -> list[str | None]:
        """Return each document's value in a column, whose name may differ in case. Raise if it does not exist."""
        names = dict.fromkeys(key for record in self._records for key in record)
        own = name if name in names else next((key for key in names if key.casefold() == name.casefold()), "")
        require(own, f"The documents have no column {name!r}. They have: {', '.join(['path', *names])[:200]}.")
        return [record.get(own) for record in self._records]
