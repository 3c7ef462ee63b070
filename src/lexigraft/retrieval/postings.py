"""The inverted index: the passages that contain each key and each pair of adjacent keys, with Lucene's BM25 weights."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.retrieval.collection import UNIT, Collection
from lexigraft.retrieval.keys import KeyReader, name_key
from lexigraft.retrieval.passages import Document, Passage
from lexigraft.retrieval.stored import position_in
from lexigraft.sequences import Sequences, is_among

_K1 = 1.2
_B = 0.75
HEADING_COUNT = 2  # A word in the heading counts as this many in the text. Tuned on the queries named in cloze.py.
# A key that begins with one of these marks and a space stands for a whole title or heading, for a word of a label, or
# for a word in one spelling. Only the stems that have several spellings have keys for those.
TITLE, SECTION, LABEL, SPELT = "T", "S", "L", "W"
LISTING = "C contents"  # The key of the passages that are a book's index or its table of contents.
_PAGE_REFERENCE = re.compile(r"\.(?: ?\.){3} ?\d|[^\W\d], \d{1,4}(?:(?:, |[-–])\d{1,4})*$", re.MULTILINE)
_CHARACTERS_FOR_A_REFERENCE = 200
_FEWEST_REFERENCES = 4
_SUBTITLE = re.compile(r" [-–—|] |: ")


class PostingList(NamedTuple):
    """A posting list: passage numbers in ascending order, each with a term-frequency weight from 0 to 1."""

    passages: np.ndarray
    weights: np.ndarray

    def intersect(self, other: "PostingList") -> "PostingList":
        """Intersect two posting lists, keeping the lower weight for each passage."""
        passages, ours, theirs = np.intersect1d(self.passages, other.passages, True, True)
        return PostingList(passages, np.minimum(self.weights[ours], other.weights[theirs]))

    def downweight_except(self, kept: np.ndarray, share: float) -> "PostingList":
        """Return a copy in which passages that are not in the sorted array `kept` have their weight times `share`."""
        return PostingList(self.passages, np.where(is_among(self.passages, kept), self.weights, share * self.weights))


NO_PASSAGES = PostingList(np.zeros(0, np.int32), np.zeros(0, np.float32))


class Postings(NamedTuple):
    """One segment's inverted index. The field names are the names of its files on disk.

    For each of the sorted `keys`, `passages` and `weights` are its posting list, and `followers` are the keys that
    directly follow it, in ascending order. `pair_passages` and `pair_counts` are parallel to the followers. `damping`
    is BM25's length normalisation for each passage, relative to `mean_length`.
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
    def of(
        cls, collection: Collection, labels: Collection, documents: Sequence[Document], mean_length: float | None
    ) -> "Postings":
        """Build the inverted index of a collection and of its passages' `labels`, which are weighted like headings.

        `mean_length` is the mean passage length of an earlier segment, if any, so that their scores are comparable.
        """
        from scipy.sparse import csr_array

        size, numbers = len(collection), dict(collection.numbers)

        def number_keys(keys: Iterable[str]) -> np.ndarray:
            """Return the keys' numbers, assigning the next number to each new key."""
            return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)

        names = list(_heading_keys(documents, collection.reader))
        named = Sequences(np.cumsum([0, *map(len, names)]), number_keys(key for own in names for key in own))
        in_labels, label_keys = labels.keys_in()[0], list(labels.numbers)
        plain, marked = (
            Sequences(in_labels.offsets, number_keys(mark + key for key in label_keys)[in_labels.values])
            for mark in ("", f"{LABEL} ")
        )
        forms = Counter(key for key, word in collection.spellings | labels.spellings if word)
        spellings = [(key, word) for key, word in collection.spellings if word and forms[key] > 1]
        spelt_keys = number_keys(f"{SPELT} {word}" for _, word in spellings)
        keys = sorted(numbers)
        ranks = np.argsort([numbers[key] for key in keys]).astype(np.int32)

        def renumber(found: Sequence[Sequences]) -> list[Sequences]:
            """Renumber the keys in each of the sequences by their position in sorted order."""
            return [Sequences(each.offsets, ranks[each.values]) for each in found]

        units = renumber(collection.keys_in(UNIT))
        lengths = np.asarray(sum(np.diff(np.searchsorted(np.flatnonzero(each.values), each.offsets)) for each in units))
        mean_length = mean_length or max(float(lengths.mean()), 1.0)
        damping = (_K1 * (1 - _B + _B * lengths / mean_length)).astype(np.float32)
        texts, headings, labelled, *whole = (
            each.counts(len(keys)) for each in renumber([*collection.keys_in(), plain, marked, named])
        )
        spelt = csr_array(sum(collection.counts_of(spellings)))
        spelt = csr_array((spelt.data, ranks[spelt_keys[spelt.indices]], spelt.indptr), texts.shape)
        counts = (texts + HEADING_COUNT * (headings + labelled) + sum(whole) + spelt).tocsc()
        weights = (counts.data / (counts.data + damping[counts.indices])).astype(np.float32)
        holders = Sequences(counts.indptr, counts.indices.astype(np.int32))
        return cls(keys, holders, weights, *_count_pairs(units, len(keys), size), damping, mean_length)

    def of_key(self, key: str) -> PostingList:
        """Return a key's posting list, which is empty if the key is not indexed."""
        if (number := position_in(self.keys, key)) is None:
            return NO_PASSAGES
        start, stop = self.passages.offsets[number : number + 2].tolist()
        return PostingList(self.passages.values[start:stop], self.weights[start:stop])

    def of_pair(self, first: str, second: str) -> PostingList:
        """Return the posting list of `first` directly followed by `second`, with no punctuation between them."""
        before, after = position_in(self.keys, first), position_in(self.keys, second)
        if before is None or after is None:
            return NO_PASSAGES
        begin, end = self.followers.offsets[before : before + 2].tolist()
        start, stop = self.followers.values[begin:end].searchsorted(np.array([after, after + 1], np.int32)).tolist()
        if start == stop:
            return NO_PASSAGES
        passages, counts = (each[begin + start : begin + stop] for each in (self.pair_passages, self.pair_counts))
        return PostingList(passages, counts / (counts + self.damping[passages]))


def _heading_keys(documents: Sequence[Document], reader: KeyReader) -> Iterator[list[str]]:
    """Yield each passage's special keys: for a title or section heading that begins in it, and for a book's index."""
    for document in documents:
        section = None
        for passage in document.passages:
            names = [(SECTION, passage.section)] if passage.section and passage.section != section else []
            if section is None and passage.title:
                names += [(TITLE, passage.title), (TITLE, _SUBTITLE.split(passage.title)[0])]
            keys = {key for mark, name in names if (key := name_key(mark, reader.units(name)))}
            yield sorted(keys) + [LISTING] * _is_listing(passage)
            section = passage.section


def _is_listing(passage: Passage) -> bool:
    """Return whether a passage looks like a book's index or table of contents, by its many page references."""
    if not passage.place_at(0).page:
        return False
    references = len(_PAGE_REFERENCE.findall(passage.text))
    return references >= max(_FEWEST_REFERENCES, len(passage.text) / _CHARACTERS_FOR_A_REFERENCE)


def _count_pairs(units: list[Sequences], keys: int, size: int) -> tuple[Sequences, np.ndarray, np.ndarray]:
    """Count each pair of adjacent keys in each passage. `keys` and `size` are the numbers of keys and passages.

    Return the followers of each key, and parallel to those the passage numbers and the counts, capped at 255.
    """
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
