"""Passages encoded as sequences of key numbers, from which the index is built and the vectors are trained."""

import itertools
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lexigraft.retrieval.keys import LEAST_WEIGHT, KeyReader, symbols_in, weight_in_language
from lexigraft.retrieval.passages import Passage
from lexigraft.sequences import Sequences

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Flags in the two lowest bits of a key's code: the key is a unit of a phrase, or a stem that gets a vector.
UNIT, STEM = 1, 2
_TEXTS_AT_ONCE = 4096


def inverse_frequency(holders: np.ndarray, passages: int) -> np.ndarray:
    """Return Lucene's IDF for each key. `holders` counts the passages with each key, out of `passages` in all."""
    return np.asarray(np.log1p((passages - holders + 0.5) / (holders + 0.5)), np.float32)


class Collection:
    """A tokenised set of passages: the keys of each passage's text and heading, as numbers.

    Keys are numbered in order of first occurrence. Key 0 is punctuation that ends a phrase.

    Attributes:
        spellings: How often each key occurs in each spelling.
        words: How often each word, and each part of one, occurs.
    """

    def __init__(self, passages: Sequence[Passage], reader: KeyReader) -> None:
        """Tokenise the passages' texts and headings, and number their keys. Each distinct chunk is tokenised once."""
        self.reader, self.numbers = reader, {"": 0}
        self.spellings, self.words = Counter[tuple[str, str]](), Counter[str]()
        chunks = defaultdict[str, int](itertools.count().__next__)
        texts = _number_chunks([each.text for each in passages], chunks)
        headings = _number_chunks([each.heading for each in passages], chunks)
        counts = sum(np.bincount(each.values, minlength=len(chunks)) for each in (texts, headings))
        offsets, codes, spelt = [0], array("i"), array("i")
        self._spelling_numbers: dict[tuple[str, str], int] = {}
        for chunk, count in zip(chunks, np.asarray(counts).tolist()):
            for code, spelling in self._encode_chunk(chunk, count):
                codes.append(code)
                spelt.append(self._spelling_numbers.setdefault(spelling, len(self._spelling_numbers)))
            offsets.append(len(codes))
        self._chunks, self._spelt = (texts, headings), Sequences(np.array(offsets), np.array(spelt, np.int32))
        by_chunk = Sequences(np.array(offsets), np.array(codes, np.int32))
        self._texts, self._headings = _expand_chunks(texts, by_chunk), _expand_chunks(headings, by_chunk)

    def __len__(self) -> int:
        return len(self._texts.offsets) - 1

    def keys_in(self, kind: int = UNIT | STEM, among: np.ndarray | None = None) -> tuple[Sequences, Sequences]:
        """Return the key numbers of each passage's text, and those of each passage's heading.

        `kind` selects only the phrase units (`UNIT`) or only the stems that get vectors (`STEM`). With one of those,
        the mask `among` over key numbers restricts the keys further.
        """

        def select_keys(codes: Sequences) -> Sequences:
            """Keep the codes that `kind` and `among` select, and convert them to key numbers."""
            if kind == UNIT | STEM:
                return Sequences(codes.offsets, codes.values >> 2)
            kept = (codes.values & kind) > 0
            places = np.flatnonzero(kept if among is None else kept & among[codes.values >> 2])
            return Sequences(np.searchsorted(places, codes.offsets), codes.values[places] >> 2)

        return select_keys(self._texts), select_keys(self._headings)

    def counts_of(self, spellings: Sequence[tuple[str, str]]) -> list["csr_array"]:
        """Count the (key, spelling) pairs, and return two passage-by-pair matrices: for texts and for headings."""
        numbers = np.array([self._spelling_numbers[each] for each in spellings], np.int64)
        by_chunk = self._spelt.counts(len(self._spelling_numbers))[:, numbers]
        return [each.counts(by_chunk.shape[0]) @ by_chunk for each in self._chunks]

    def numbered(self, sequences: Iterable[Iterable[str]]) -> Sequences:
        """Convert sequences of keys to sequences of key numbers, dropping the keys that no passage has."""
        numbers = [[self.numbers[key] for key in each if key in self.numbers] for each in sequences]
        return Sequences(
            np.cumsum([0, *map(len, numbers)]), np.fromiter(itertools.chain.from_iterable(numbers), np.int32)
        )

    def _encode_chunk(self, chunk: str, count: int) -> list[tuple[int, tuple[str, str]]]:
        """Tokenise a whitespace-delimited chunk, and return `(code, (key, spelling))` for each of its keys.

        A code is the key's number with the `UNIT` and `STEM` flags in its low bits. New keys get numbers, and `count`,
        the chunk's frequency, is added to `spellings` and `words`.
        """
        codes, numbers = [], self.numbers
        for word in self.reader.words(chunk):
            for place, spelt in enumerate(word.units + word.others):
                kind = UNIT * (place < len(word.units)) + STEM * (spelt[0] in word.stems)
                codes.append((numbers.setdefault(spelt[0], len(numbers)) << 2 | kind, spelt))
                self.spellings[spelt] += count
            if word.stems and (whole := self.reader.tokenizer.normalize(word.token)):
                stems = self.reader.stems
                for each in dict.fromkeys([whole, *stems.parts(whole), *stems.solid(whole)]):
                    self.words[each] += count
        return codes + [(numbers.setdefault(symbol, len(numbers)) << 2, (symbol, "")) for symbol in symbols_in(chunk)]


class WeightedStems(NamedTuple):
    """The training data for search vectors: each passage's informative stems, and a weight for each stem.

    `counts` is a passage-by-key matrix over texts and titles together.
    """

    texts: Sequences
    titles: Sequences
    counts: "csr_array"
    weights: np.ndarray

    @classmethod
    def of(cls, collection: Collection, frequencies: Mapping[str, float]) -> "WeightedStems":
        """Extract a collection's stems, and weight each by its IDF and by how informative its words are.

        `frequencies` are the language's word frequencies. Stop words are dropped, unless nothing else would remain.
        """
        size = len(collection.numbers)
        numbers, counts = [collection.numbers[key] for key, _ in collection.spellings], [*collection.spellings.values()]
        informativeness = np.array([weight_in_language(word, frequencies) for _, word in collection.spellings])
        weights = np.bincount(numbers, informativeness * counts, size) / np.maximum(
            np.bincount(numbers, counts, size), 1
        )
        texts, titles = collection.keys_in(STEM, weights > 2 * LEAST_WEIGHT)
        if not len(texts.values):
            texts, titles = collection.keys_in(STEM)
        found = texts.counts(size) + titles.counts(size)
        holders = np.bincount(found.indices, minlength=size)
        weights = weights * inverse_frequency(holders, len(collection)) * (holders > 0)
        return cls(texts, titles, found, weights.astype(np.float32))


def _number_chunks(texts: list[str], numbers: defaultdict[str, int]) -> Sequences:
    """Split texts at white space into sequences of chunk numbers. `numbers` assigns a number to each new chunk."""
    offsets, values = [0], array("i")
    for text in texts:
        values.extend(map(numbers.__getitem__, text.split()))
        offsets.append(len(values))
    return Sequences(np.array(offsets), np.array(values, np.int32))


def _expand_chunks(texts: Sequences, by_chunk: Sequences) -> Sequences:
    """Replace each chunk number in `texts` with that chunk's key codes from `by_chunk`."""
    parts = np.array_split(texts.values, len(texts.offsets) // _TEXTS_AT_ONCE + 1)
    ends = np.append(0, np.cumsum(by_chunk.sizes[texts.values]))
    return Sequences(ends[texts.offsets], np.concatenate([by_chunk.select_by_index(part).values for part in parts]))
