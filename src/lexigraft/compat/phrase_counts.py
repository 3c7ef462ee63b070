"""Counts of words and of candidate phrases. As in gensim, a pair's key is its words joined by a delimiter.

Most pairs are too rare to be phrases, and building their string keys would take most of the time. So a text is counted
in arrays, and the keys of rare pairs are built only on demand.
"""

from collections.abc import Container, Iterable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from lexigraft.compat.sentences import Sentences, sentence_blocks

# Counting takes about 60 bytes for each word of a block.
_WORDS_IN_A_BLOCK = 8_000_000
# For fewer words than this, a Python loop is faster than arrays.
_FEWEST_FOR_ARRAYS = 1000
_BASE = np.uint64(0x9E3779B97F4A7C15)


class WatchedDict(dict[str, Any]):
    """A dict that counts assignments and updates in `writes`, so that a cache can tell when a user has edited it."""

    writes = 0

    def __setitem__(self, key: str, value: Any) -> None:
        self.writes += 1
        super().__setitem__(key, value)

    def update(self, *others: Any, **items: Any) -> None:
        self.writes += 1
        super().update(*others, **items)

    def __ior__(self, other: Any) -> "WatchedDict":  # type: ignore[override, misc]
        self.update(other)
        return self


class _ArrayCounts(NamedTuple):
    """The counts of a text's distinct words and pairs, as arrays in order of first occurrence.

    Entry `i` first occurs as the tokens from `firsts[i]` to `lasts[i]`, inclusive.
    """

    text: Sentences
    delimiter: str
    firsts: np.ndarray
    lasts: np.ndarray
    counts: np.ndarray

    def keys_and_counts(self, kept: np.ndarray | slice = slice(None)) -> Iterable[tuple[str, int]]:
        """Build the string keys of the entries that `kept` selects, and return `(key, count)` pairs."""
        firsts, lasts, tokens = self.firsts[kept], self.lasts[kept], self.text.tokens
        words = np.array(self.text.types, object)
        keys, adjacent, apart = words[tokens[lasts]], lasts - firsts == 1, lasts - firsts > 1
        keys[adjacent] = (words + np.array(self.delimiter, object))[tokens[firsts[adjacent]]] + keys[adjacent]
        if apart.any():
            running = words[tokens].tolist()
            spans = zip(firsts[apart].tolist(), lasts[apart].tolist())
            keys[apart] = np.array([self.delimiter.join(running[first : last + 1]) for first, last in spans], object)
        return zip(keys.tolist(), self.counts[kept].tolist())


class PhraseCounts:
    """The count of each word and pair. `words_read` includes connector words, which have no counts of their own."""

    def __init__(self, counts: Mapping[str, int] | Iterable[tuple[str, int]] = ()) -> None:
        self._by_key = WatchedDict(counts)
        self._arrays: _ArrayCounts | None = None
        self._min_count_keyed = 0.0
        self.words_read, self.prune_threshold = 0, 1

    @classmethod
    def of(
        cls, sentences: Iterable[Any], delimiter: str, connectors: Container[str], min_count: float, most_keys: int
    ) -> "PhraseCounts":
        """Count the words and the pairs of neighbouring words in a text. A pair may span `connectors`.

        Whenever there are more than `most_keys` keys, those below a rising threshold are dropped. Pairs below
        `min_count` are counted too, but their string keys may be built later.
        """
        counts = cls()
        for block in sentence_blocks(sentences, _WORDS_IN_A_BLOCK):
            if odd := [word for word in block.types if not isinstance(word, str)]:
                raise TypeError(f"Phrases are made of strings, and the text has the token {odd[0]!r:.40}.")
            counts.words_read += len(block.tokens)
            tally = _count_arrays(block, delimiter, connectors) if len(block.tokens) >= _FEWEST_FOR_ARRAYS else None
            if tally is None or len(counts) + len(tally.counts) > most_keys:
                counts._add_one_by_one(block, delimiter, connectors, most_keys)
            elif len(counts):
                counts.add(tally.keys_and_counts())
            else:
                counts._by_key.update(
                    tally.keys_and_counts((tally.counts >= min_count) | (tally.firsts == tally.lasts))
                )
                counts._arrays, counts._min_count_keyed = tally, min_count
        return counts

    def __len__(self) -> int:
        return len(self._by_key if self._arrays is None else self._arrays.counts)

    @property
    def writes(self) -> int:
        """Return how often the dict of counts has been written to."""
        return self._by_key.writes

    def all_counts(self) -> WatchedDict:
        """Return the dict of all counts, building the rare pairs' keys if needed. Editing it changes the counts."""
        if self._arrays is not None:
            all_counts = WatchedDict(self._arrays.keys_and_counts())
            all_counts.writes = self.writes
            self._by_key, self._arrays = all_counts, None
        return self._by_key

    def with_at_least(self, count: float) -> Mapping[str, int]:
        """Return a dict of counts that has every key seen at least `count` times, and perhaps rarer ones."""
        return self._by_key if count >= self._min_count_keyed else self.all_counts()

    def count_of_word(self, word: str, delimiter: str) -> int:
        """Return a word's count, or 0. A word that contains the delimiter is also looked up among the rare pairs."""
        return int(self._by_key.get(word) or (delimiter in word and self.all_counts().get(word)) or 0)

    def add(self, others: Iterable[tuple[str, int]]) -> None:
        """Add the `(key, count)` pairs in `others` to the counts."""
        counts = self.all_counts()
        counts.update([(key, counts.get(key, 0) + count) for key, count in others])

    def prune(self, threshold: int) -> None:
        """Drop the keys whose count is below `threshold`."""
        self._by_key = WatchedDict((key, count) for key, count in self.all_counts().items() if count >= threshold)

    def _add_one_by_one(self, block: Sentences, delimiter: str, connectors: Container[str], most_keys: int) -> None:
        """Count a block's words and pairs in a Python loop, pruning after any sentence that exceeds `most_keys`."""
        counts: dict[str, int] = dict(self.all_counts())
        words = [block.types[token] for token in block.tokens.tolist()]
        for start, stop in pairwise(block.offsets.tolist()):
            before = -1
            for place in range(start, stop):
                if (word := words[place]) not in connectors:
                    counts[word] = counts.get(word, 0) + 1
                    if before >= 0:
                        pair = delimiter.join(words[before : place + 1])
                        counts[pair] = counts.get(pair, 0) + 1
                    before = place
            if len(counts) > most_keys:
                counts = {key: count for key, count in counts.items() if count >= self.prune_threshold}
                self.prune_threshold += 1
        self._by_key = WatchedDict(counts)


def _count_arrays(text: Sentences, delimiter: str, connectors: Container[str]) -> _ArrayCounts:
    """Count a text's words and pairs with array operations.

    They are grouped by a 64-bit hash of their characters, so that the word `a_b` and the pair `a`, `b` are one key.
    """
    tokens, places = text.tokens, np.arange(len(text.tokens), dtype=np.int32)
    is_word = np.array([word not in connectors for word in text.types], bool)
    counts, first_seen = np.bincount(tokens, minlength=len(is_word)), np.full(len(is_word), len(tokens), np.int32)
    np.minimum.at(first_seen, tokens, places)
    seen = np.flatnonzero(is_word & (counts > 0))

    places = places if is_word.all() else places[is_word.take(tokens)]
    is_pair = np.ones(len(places) + 1, bool)
    is_pair[np.searchsorted(places, text.offsets.astype(np.int32))] = False
    firsts, lasts = places[:-1][is_pair[1:-1]], places[1:][is_pair[1:-1]]
    hashes, shifts = _word_hashes(text.types, delimiter)
    keys, pairs, pair_counts = _fast_unique(_span_hashes(hashes, shifts, tokens, firsts, lasts))

    # To match gensim's order of keys, token i has turn 2i, and the pair that ends there has turn 2i + 1.
    # Each count is stored at the first turn with its key.
    word_turns, pair_turns = 2 * first_seen[seen], 2 * lasts.take(pairs) + 1
    totals = np.zeros(2 * len(tokens), np.int32)
    totals[word_turns], totals[pair_turns] = counts[seen], pair_counts
    if len(keys):
        nearest = np.minimum(np.searchsorted(keys, hashes[seen]), len(keys) - 1)
        alike = keys[nearest] == hashes[seen]
        earlier, later = np.sort([word_turns[alike], pair_turns[nearest[alike]]], axis=0)
        totals[earlier] += totals[later]
        totals[later] = 0

    turns = np.flatnonzero(totals > 0).astype(np.int32)
    beginnings, ends = np.zeros(len(tokens), np.int32), turns >> 1
    beginnings[lasts] = firsts
    return _ArrayCounts(text, delimiter, np.where(turns & 1, beginnings.take(ends), ends), ends, totals.take(turns))


def _word_hashes(words: list[str], delimiter: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the hash of each word with a delimiter after it, and the factor that shifts a hash past that word.

    A hash is the sum of each character times a power of `_BASE` that rises with its position. So it does not depend on
    how the characters are split into words.
    """
    letters = np.frombuffer(delimiter.join([*words, ""]).encode("utf-32-le", "surrogatepass"), np.uint32)
    sizes = np.fromiter(map(len, words), np.int64, len(words)) + len(delimiter)
    starts, powers = np.cumsum(sizes) - sizes, _BASE ** np.arange(sizes.max() + 1, dtype=np.uint64)
    sums = np.zeros(len(letters) + 1, np.uint64)
    np.cumsum((letters + 1) * powers[1:][np.arange(len(letters)) - np.repeat(starts, sizes)], out=sums[1:])
    return sums[starts + sizes] - sums[starts], powers[sizes]


def _span_hashes(
    hashes: np.ndarray, shifts: np.ndarray, tokens: np.ndarray, firsts: np.ndarray, lasts: np.ndarray
) -> np.ndarray:
    """Compute the hash of each span of `tokens`, from `firsts` to `lasts` inclusive, out of its words' hashes."""
    keys = hashes.take(tokens.take(lasts))
    longer, step = np.flatnonzero(lasts - firsts > 1), 1
    while len(longer):
        connectors = tokens[lasts[longer] - step]
        keys[longer] = keys[longer] * shifts[connectors] + hashes[connectors]
        step += 1
        longer = longer[lasts[longer] - firsts[longer] > step]
    words = tokens.take(firsts).astype(np.intp)
    keys *= shifts.take(words)
    keys += hashes.take(words)
    return np.asarray(keys)


def _fast_unique(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the sorted distinct keys, each key's first index, and its count, like `np.unique` but faster.

    `sort` is far quicker than `argsort`, so each key's index is packed into its lowest bits before sorting.
    """
    low = np.uint64((1 << len(keys).bit_length()) - 1)
    packed = np.arange(len(keys), dtype=np.uint64)
    packed |= keys & ~low
    packed.sort()
    packed &= low
    order = packed.view(np.int64)
    keys = keys.take(order)
    if (keys[1:] < keys[:-1]).any():  # Two keys differ only in those bits.
        exact = np.argsort(keys, kind="stable")
        keys, order = keys.take(exact), order.take(exact)
    groups = np.flatnonzero(np.append(len(keys) > 0, keys[1:] != keys[:-1]))
    return keys.take(groups), order.take(groups), np.diff(groups, append=len(keys))
