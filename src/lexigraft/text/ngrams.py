"""Hashing the character n-grams of many words at once."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

SHORTEST, LONGEST = 3, 6
# Only the start of a longer token, such as an address or a sequence of bases, is looked at.
_MOST_CHARACTERS = 100
_MULTIPLIER, _SHIFT = 0x9E3779B97F4A7C15, 29
_FNV_BASIS, _FNV_PRIME = 2166136261, 16777619
# For up to this many words, hashing one by one is faster than hashing with arrays.
FEW_WORDS = 8


class Ngrams(NamedTuple):
    """The n-gram ids of several words. Word `i` has `ids[offsets[i]:offsets[i + 1]]`.

    `totals[i]` is the number of all its n-grams, including the unknown ones that have no id.
    """

    offsets: np.ndarray
    ids: np.ndarray
    totals: np.ndarray

    @property
    def owners(self) -> np.ndarray:
        """Return, for each entry of `ids`, the index of the word that it belongs to."""
        return np.repeat(np.arange(len(self.totals)), np.diff(self.offsets))


class NgramIndex:
    """An index of the character n-grams that occur more than once in a list of words.

    `own` has the n-grams of those words. The hash codes have 64 bits, so in practice none collide.
    """

    def __init__(self, words: Sequence[str], shortest: int = SHORTEST, longest: int = LONGEST) -> None:
        """Number the repeated n-grams of `shortest` to `longest` characters, and list each word's n-grams in `own`."""
        self.lengths = shortest, longest
        codes, totals = ngram_codes(words, shortest, longest)
        distinct, numbers, counts = np.unique(codes, return_inverse=True, return_counts=True)
        shared = counts > 1
        self.codes = distinct[shared]
        self.own = _drop_unknown_ngrams(np.where(shared, np.cumsum(shared) - 1, -1)[numbers], totals)

    def __len__(self) -> int:
        return len(self.codes)

    def of(self, words: Sequence[str]) -> Ngrams:
        """Look up each word's n-grams, and return the ids of those that are in the index."""
        codes, totals = ngram_codes(words, *self.lengths)
        if not len(self):
            return _drop_unknown_ngrams(np.full(len(codes), -1), totals)
        order = np.argsort(codes)  # Searching in sorted order makes better use of the CPU's cache.
        places = np.empty(len(codes), np.int64)
        places[order] = np.minimum(np.searchsorted(self.codes, codes[order]), len(self) - 1)
        return _drop_unknown_ngrams(np.where(self.codes[places] == codes, places, -1), totals)

    def of_one(self, word: str) -> tuple[np.ndarray, int]:
        """Return the ids of one word's indexed n-grams, and the number of all its n-grams, without array overhead."""
        shortest, longest = self.lengths
        found: list[int] = []
        ending: list[int] = []  # The codes of the n-grams that end at this character, shortest first.
        for character in map(ord, f"<{word[:_MOST_CHARACTERS]}>"):
            ending = [
                (mixed := (code ^ character) * _MULTIPLIER & 0xFFFFFFFFFFFFFFFF) ^ mixed >> _SHIFT
                for code in (1, *ending[: longest - 1])
            ]
            found += ending[max(0, shortest - 1) :]
        if shortest <= 1:  # A lone < or > says nothing.
            del found[-len(ending)], found[0]
        codes = np.array(found, np.uint64)
        places = self.codes.searchsorted(codes)
        return places[self.codes.take(places, mode="clip") == codes] if len(self) else places[:0], len(codes)

    def buckets(self, words: Sequence[str], count: int) -> np.ndarray:
        """Return each indexed n-gram's fastText bucket, out of `count`. `words` must be those that built the index."""
        codes, _ = ngram_codes(words, *self.lengths)
        known = np.isin(codes, self.codes)
        buckets = np.zeros(len(self), np.int64)
        cut = [word[:_MOST_CHARACTERS] for word in words]
        buckets[self.own.ids] = fasttext_ngrams(cut, *self.lengths, count).ids[known]
        return buckets


def ngram_codes(words: Sequence[str], shortest: int, longest: int) -> tuple[np.ndarray, np.ndarray]:
    """Hash every character n-gram of each `<word>` to 64 bits.

    Return the hashes, concatenated word by word, and the number that each word has.
    """
    marked = [f"<{word[:_MOST_CHARACTERS]}>" for word in words]
    characters = np.frombuffer("".join(marked).encode("utf-32-le", "surrogatepass"), np.uint32)

    def extend(codes: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Mix the character at each of the `places` into the corresponding hash."""
        mixed = (codes ^ characters[places]) * np.uint64(_MULTIPLIER)
        return np.asarray(mixed ^ (mixed >> np.uint64(_SHIFT)))

    return _all_ngrams(np.array(list(map(len, marked)), np.int64), shortest, longest, np.uint64(1), extend)


def fasttext_ngrams(words: Sequence[str | bytes], shortest: int, longest: int, buckets: int) -> Ngrams:
    """Return the fastText bucket of every character n-gram of each word.

    As in fastText, n-grams are cut at UTF-8 characters, and hashed by FNV-1a with each byte treated as signed.
    """
    marked = [b"<" + (word if isinstance(word, bytes) else word.encode("utf-8", "replace")) + b">" for word in words]
    data = np.frombuffer(b"".join(marked), np.int8)
    starts = np.flatnonzero(data >= -64)  # As signed numbers, UTF-8's continuation bytes are below -64.
    sizes = np.diff(starts, append=len(data))

    def extend(codes: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Mix the UTF-8 bytes of the character at each of the `places` into the corresponding hash, in place."""
        for step in range(sizes.max(initial=0)):
            longer = sizes[places] > step
            mixed = codes[longer] ^ data[starts[places[longer]] + step].astype(np.uint32)
            codes[longer] = mixed * np.uint32(_FNV_PRIME)
        return codes

    lengths = np.diff(np.searchsorted(starts, np.cumsum([0, *map(len, marked)])))
    codes, totals = _all_ngrams(lengths, shortest, longest if buckets else 0, np.uint32(_FNV_BASIS), extend)
    return _drop_unknown_ngrams(codes.astype(np.int64) % max(1, buckets), totals)


def fasttext_buckets(word: bytes, shortest: int, longest: int, buckets: int) -> np.ndarray:
    """Return the fastText buckets of one word's n-grams: those of `fasttext_ngrams`, but in another order.

    The n-grams that end at the same byte are hashed together, as 64-bit lanes of one integer, with the shortest in the
    lowest lane.
    """
    longest = min(longest, len(word) + 2)
    if not buckets or longest < max(1, shortest):
        return np.zeros(0, np.int64)
    ones = (1 << 64 * longest) // 0xFFFFFFFFFFFFFFFF
    low_halves, size, first = ones * 0xFFFFFFFF, 8 * longest, 8 * max(0, shortest - 1)
    lanes = filled = 0
    found = []
    for byte in b"<" + word + b"> ":  # The space only ends the last character.
        if byte & 0xC0 != 0x80:  # A new character begins.
            if filled > first:
                found.append(lanes.to_bytes(size, "little")[first:filled])
            lanes, filled = lanes << 64 | _FNV_BASIS, filled + 8
        lanes = (lanes ^ (byte if byte < 0x80 else byte | 0xFFFFFF00) * ones) * _FNV_PRIME & low_halves
    if shortest <= 1:  # A lone < or > says nothing.
        found[0], found[-1] = b"", found[-1][8:]
    return np.frombuffer(b"".join(found), "<i8") % buckets


def _all_ngrams(
    sizes: np.ndarray, shortest: int, longest: int, start: Any, extend: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Hash all n-grams of the concatenated words, and return the hashes, word by word, and each word's count of them.

    `sizes` has each word's length, with its `<` and `>`. A hash begins as `start`, and `extend(codes, places)` mixes
    the character at each place into the corresponding hash.
    """
    ends = np.repeat(np.cumsum(sizes), sizes)
    places = np.arange(len(ends))
    longest = min(longest, sizes.max(initial=0))
    table = np.zeros((len(ends), max(0, longest - max(1, shortest) + 1)), start.dtype)
    valid = np.zeros(table.shape, bool)
    codes = np.full(len(ends), start)
    for size in range(1, longest + 1):
        codes = extend(codes, np.minimum(places + size - 1, ends - 1))
        if size >= shortest:
            column = size - max(1, shortest)
            table[:, column], valid[:, column] = codes, places + size <= ends
            if size == 1:  # A lone < or > says nothing.
                valid[np.cumsum(sizes) - 1, 0] = valid[np.cumsum(sizes) - sizes, 0] = False
    before = np.concatenate([[0], np.cumsum(valid.sum(axis=1))])
    return table[valid], np.diff(before[np.cumsum(sizes)], prepend=0)


def _drop_unknown_ngrams(ids: np.ndarray, totals: np.ndarray) -> Ngrams:
    """Build `Ngrams` from concatenated ids, dropping the negative (unknown) ones. Word `i` has `totals[i]` of `ids`."""
    before = np.concatenate([[0], np.cumsum(ids >= 0)])
    return Ngrams(before[np.concatenate([[0], np.cumsum(totals)])], ids[ids >= 0].astype(np.int32), totals)
