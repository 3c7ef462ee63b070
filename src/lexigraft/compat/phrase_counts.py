"""Counting words and the pairs that might be phrases, under gensim's keys: a pair is its words, joined by a delimiter.

Most pairs are too rare to be phrases, and spelling them would take most of the time. So a text is counted in arrays,
and the rare pairs are spelt only when someone asks for them.
"""

from collections.abc import Container, Iterable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from lexigraft.compat.sentences import Sentences, sentence_blocks

# Counting takes about 60 bytes for each word of a block.
_WORDS_IN_A_BLOCK = 8_000_000
# Fewer words are counted sooner one by one.
_FEWEST_FOR_ARRAYS = 1000
_BASE = np.uint64(0x9E3779B97F4A7C15)


class WatchedDict(dict[str, Any]):
    """A dict that counts its `writes`, so that what was derived from it is known to be stale if a user edits it."""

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


class _Tally(NamedTuple):
    """The distinct words and pairs of a text, in order of sight. Each covers the tokens from `firsts` to `lasts`."""

    text: Sentences
    delimiter: str
    firsts: np.ndarray
    lasts: np.ndarray
    counts: np.ndarray

    def spelt(self, kept: np.ndarray | slice = slice(None)) -> Iterable[tuple[str, int]]:
        """Return the key and the count of each entry that is `kept`."""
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
    """The count of each word and pair. `words_read` includes the connector words, which have no counts."""

    def __init__(self, counts: Mapping[str, int] | Iterable[tuple[str, int]] = ()) -> None:
        self._spelt = WatchedDict(counts)
        self._tally: _Tally | None = None
        self._fewest_spelt = 0.0
        self.words_read, self.pruning_bar = 0, 1

    @classmethod
    def of(
        cls, sentences: Iterable[Any], delimiter: str, connectors: Container[str], min_count: float, most_keys: int
    ) -> "PhraseCounts":
        """Count a text. Whenever there are more than `most_keys`, the rarest go, by a bar that rises each time."""
        counts = cls()
        for block in sentence_blocks(sentences, _WORDS_IN_A_BLOCK):
            if odd := [word for word in block.types if not isinstance(word, str)]:
                raise TypeError(f"Phrases are made of strings, and the text has the token {odd[0]!r:.40}.")
            counts.words_read += len(block.tokens)
            tally = _tally(block, delimiter, connectors) if len(block.tokens) >= _FEWEST_FOR_ARRAYS else None
            if tally is None or len(counts) + len(tally.counts) > most_keys:
                counts._add_one_by_one(block, delimiter, connectors, most_keys)
            elif len(counts):
                counts.add(tally.spelt())
            else:
                counts._spelt.update(tally.spelt((tally.counts >= min_count) | (tally.firsts == tally.lasts)))
                counts._tally, counts._fewest_spelt = tally, min_count
        return counts

    def __len__(self) -> int:
        return len(self._spelt if self._tally is None else self._tally.counts)

    @property
    def writes(self) -> int:
        return self._spelt.writes

    def whole(self) -> WatchedDict:
        """Return every count. Changes to the dict are changes to the counts."""
        if self._tally is not None:
            whole = WatchedDict(self._tally.spelt())
            whole.writes = self.writes
            self._spelt, self._tally = whole, None
        return self._spelt

    def with_at_least(self, count: float) -> Mapping[str, int]:
        """Return a dict that has every key of this count or more, and perhaps others."""
        return self._spelt if count >= self._fewest_spelt else self.whole()

    def of_word(self, word: str, delimiter: str) -> int:
        """Return a word's count. One with a delimiter may have been seen only as a rare pair."""
        return int(self._spelt.get(word) or (delimiter in word and self.whole().get(word)) or 0)

    def add(self, others: Iterable[tuple[str, int]]) -> None:
        counts = self.whole()
        counts.update([(key, counts.get(key, 0) + count) for key, count in others])

    def prune(self, bar: int) -> None:
        """Drop the keys whose count is below `bar`."""
        self._spelt = WatchedDict((key, count) for key, count in self.whole().items() if count >= bar)

    def _add_one_by_one(self, block: Sentences, delimiter: str, connectors: Container[str], most_keys: int) -> None:
        counts: dict[str, int] = dict(self.whole())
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
                counts = {key: count for key, count in counts.items() if count >= self.pruning_bar}
                self.pruning_bar += 1
        self._spelt = WatchedDict(counts)


def _tally(text: Sentences, delimiter: str, connectors: Container[str]) -> _Tally:
    """Count by a 64-bit hash of each key's letters, so that the word `a_b` and the pair `a`, `b` are one key."""
    tokens, places = text.tokens, np.arange(len(text.tokens), dtype=np.int32)
    is_word = np.array([word not in connectors for word in text.types], bool)
    counts, sights = np.bincount(tokens, minlength=len(is_word)), np.full(len(is_word), len(tokens), np.int32)
    np.minimum.at(sights, tokens, places)
    seen = np.flatnonzero(is_word & (counts > 0))

    places = places if is_word.all() else places[is_word.take(tokens)]
    is_pair = np.ones(len(places) + 1, bool)
    is_pair[np.searchsorted(places, text.offsets.astype(np.int32))] = False
    firsts, lasts = places[:-1][is_pair[1:-1]], places[1:][is_pair[1:-1]]
    hashes, shifts = _word_hashes(text.types, delimiter)
    keys, pairs, pair_counts = _distinct(_span_hashes(hashes, shifts, tokens, firsts, lasts))

    # gensim meets a word, and then the pair that ends with it. Each count is kept at the turn that first met its key.
    word_turns, pair_turns = 2 * sights[seen], 2 * lasts.take(pairs) + 1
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
    return _Tally(text, delimiter, np.where(turns & 1, beginnings.take(ends), ends), ends, totals.take(turns))


def _word_hashes(words: list[str], delimiter: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the hash of each word with a delimiter after it, and the factor that shifts a hash past that word.

    A hash is the sum of each letter times a power of `_BASE` that rises with its place. So it does not depend on where
    the letters are cut into words.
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
    """Hash the words of each span, from its last to its first."""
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


def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the sorted distinct keys, the first place of each, and its count, as `np.unique` does more slowly.

    Sorting numbers is far quicker than finding their order, so each key's place is put into its lowest bits.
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
