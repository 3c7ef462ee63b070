"""Which passages hold each key, and each pair of neighbouring keys, with BM25's weights as Lucene has them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.retrieval.collection import UNIT, Collection
from lexigraft.retrieval.keys import KeyReader, name_key
from lexigraft.retrieval.passages import Document
from lexigraft.retrieval.stored import position_in
from lexigraft.sequences import Sequences

_K1 = 1.2
_B = 0.75
_HEADING_COUNT = 2  # A word in the heading counts as this many in the text. Tuned on the same queries as the fit.
TITLE, SECTION = "T", "S"
_SUBTITLE = re.compile(r" [-–—|] |: ")


class Holders(NamedTuple):
    """Passages in rising order, each with a weight from 0 to 1 that grows with its count."""

    passages: np.ndarray
    weights: np.ndarray

    def common_with(self, other: "Holders") -> "Holders":
        """Return the passages that both have, with the lower weight of each."""
        passages, ours, theirs = np.intersect1d(self.passages, other.passages, True, True)
        return Holders(passages, np.minimum(self.weights[ours], other.weights[theirs]))


NOBODY = Holders(np.zeros(0, np.int32), np.zeros(0, np.float32))


class Postings(NamedTuple):
    """The sorted `keys`, with the passages of each, and the keys that follow it there, in rising order.

    A passage's `damping` grows with its length, beside the `mean_length`.
    """

    keys: list[str]
    passages: Sequences
    weights: np.ndarray
    followers: Sequences
    pair_passages: np.ndarray
    pair_counts: np.ndarray
    damping: np.ndarray
    mean_length: float

    @classmethod
    def of(cls, collection: Collection, documents: Sequence[Document], mean_length: float | None) -> "Postings":
        """Index a collection. `mean_length` is that of an earlier part of the index, with which this must compare."""
        size, numbers = len(collection), dict(collection.numbers)
        names = [[numbers.setdefault(key, len(numbers)) for key in own] for own in _names(documents, collection.reader)]
        named = Sequences(np.cumsum([0, *map(len, names)]), np.array([n for own in names for n in own], np.int32))
        keys = sorted(numbers)
        ranks = np.argsort([numbers[key] for key in keys]).astype(np.int32)

        def ranked(found: Sequence[Sequences]) -> list[Sequences]:
            return [Sequences(each.offsets, ranks[each.values]) for each in found]

        units = ranked(collection.keys_in(UNIT))
        lengths = np.asarray(sum(np.diff(np.searchsorted(np.flatnonzero(each.values), each.offsets)) for each in units))
        mean_length = mean_length or max(float(lengths.mean()), 1.0)
        damping = (_K1 * (1 - _B + _B * lengths / mean_length)).astype(np.float32)
        texts, headings, whole = (each.counts(len(keys)) for each in ranked([*collection.keys_in(), named]))
        counts = (texts + _HEADING_COUNT * headings + whole).tocsc()
        weights = (counts.data / (counts.data + damping[counts.indices])).astype(np.float32)
        holders = Sequences(counts.indptr, counts.indices.astype(np.int32))
        return cls(keys, holders, weights, *_pairs(units, len(keys), size), damping, mean_length)

    def of_key(self, key: str) -> Holders:
        if (number := position_in(self.keys, key)) is None:
            return NOBODY
        start, stop = self.passages.offsets[number : number + 2].tolist()
        return Holders(self.passages.values[start:stop], self.weights[start:stop])

    def of_pair(self, first: str, second: str) -> Holders:
        """Return the passages in which `second` follows `first`, with no punctuation between them."""
        before, after = position_in(self.keys, first), position_in(self.keys, second)
        if before is None or after is None:
            return NOBODY
        begin, end = self.followers.offsets[before : before + 2].tolist()
        start, stop = self.followers.values[begin:end].searchsorted(np.array([after, after + 1], np.int32)).tolist()
        if start == stop:
            return NOBODY
        passages, counts = (each[begin + start : begin + stop] for each in (self.pair_passages, self.pair_counts))
        return Holders(passages, counts / (counts + self.damping[passages]))


def _names(documents: Sequence[Document], reader: KeyReader) -> Iterator[list[str]]:
    """Yield for each passage the keys of the title and the section that begin in it."""
    for document in documents:
        section = None
        for passage in document.passages:
            names = [(SECTION, passage.section)] if passage.section and passage.section != section else []
            if section is None and passage.title:
                names += [(TITLE, passage.title), (TITLE, _SUBTITLE.split(passage.title)[0])]
            yield sorted({key for mark, name in names if (key := name_key(mark, reader.units(name)))})
            section = passage.section


def _pairs(units: list[Sequences], keys: int, size: int) -> tuple[Sequences, np.ndarray, np.ndarray]:
    """Count each pair of neighbouring keys in each passage. Return the followers, the passages and the counts."""
    from scipy.sparse import coo_array

    found = []
    for each in units:
        owners = np.repeat(np.arange(size, dtype=np.int32), each.sizes)
        kept = (owners[:-1] == owners[1:]) & (each.values[:-1] > 0) & (each.values[1:] > 0)
        found.append((each.values[:-1][kept], each.values[1:][kept].astype(np.int64) * size + owners[1:][kept]))
    firsts, rests = map(np.concatenate, zip(*found))
    counts = coo_array((np.ones(len(firsts), np.int32), (firsts, rests)), (keys, keys * size)).tocsr()
    followers, passages = (each.astype(np.int32) for each in np.divmod(counts.indices, size))
    return Sequences(counts.indptr, followers), passages, np.minimum(counts.data, 255).astype(np.uint8)
