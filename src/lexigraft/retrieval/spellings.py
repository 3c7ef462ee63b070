"""The documents' spellings of each key, for accent-insensitive, prefix and fuzzy lookup."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from lexigraft.sequences import Sequences
from lexigraft.text.stems import without_accents


class Spelling(NamedTuple):
    """A word as the documents spell it, with its index key and its number of occurrences."""

    word: str
    key: str
    uses: int


class Spellings(NamedTuple):
    """A table of the documents' words, sorted by their `plain` form without accents, with key numbers and counts.

    A key with accents is listed as a word too, with a count of 0. `by_key` has the positions of each key's words, and
    `by_ending` has the key numbers sorted by the reversed keys. The methods take the sorted `keys` that these numbers
    refer to.
    """

    plain: list[str]
    words: list[str]
    key_numbers: np.ndarray
    counts: np.ndarray
    by_key: Sequences
    by_ending: np.ndarray

    @classmethod
    def of(cls, uses: Mapping[tuple[str, str], int], keys: list[str]) -> "Spellings":
        """Build the table from `uses`, which has the count of each (key, spelling) pair, and the sorted `keys`."""
        numbers = {key: number for number, key in enumerate(keys)}
        counts = {(key, key): 0 for key, word in uses if word and without_accents(key) != key}
        counts |= uses
        rows = sorted(
            (without_accents(word), word, numbers[key], count) for (key, word), count in counts.items() if word
        )
        plain, words, own, totals = (list(column) for column in zip(*rows)) if rows else ([], [], [], [])
        key_numbers = np.array(own, np.int32)
        offsets = np.append(0, np.cumsum(np.bincount(key_numbers, minlength=len(keys))))
        by_key = Sequences(offsets, np.argsort(key_numbers, kind="stable").astype(np.int32))
        by_ending = np.array(sorted(range(len(keys)), key=lambda number: keys[number][::-1]), np.int32)
        return cls(plain, words, key_numbers, np.array(totals, np.int64), by_key, by_ending)

    def at(self, place: int, keys: list[str]) -> Spelling:
        """Return the spelling at position `place` of the table."""
        return Spelling(self.words[place], keys[self.key_numbers[place]], int(self.counts[place]))

    def of_key(self, number: int, keys: list[str]) -> list[Spelling]:
        """Return all spellings of the key with this number."""
        start, stop = self.by_key.offsets[number : number + 2].tolist()
        return [self.at(place, keys) for place in self.by_key.values[start:stop].tolist()]

    def find_unaccented(self, plain: str, keys: list[str]) -> list[Spelling]:
        """Return the spellings that equal `plain` once their accents are removed."""
        places = range(bisect_left(self.plain, plain), bisect_right(self.plain, plain))
        return [self.at(place, keys) for place in places]

    def beginning(self, plain: str, keys: list[str]) -> list[Spelling]:
        """Return the spellings that begin with `plain` once their accents are removed."""
        places = range(bisect_left(self.plain, plain), bisect_left(self.plain, plain + "\U0010ffff"))
        return [self.at(place, keys) for place in places]

    def near(self, plain: str, edits: int, keys: list[str]) -> Iterator[tuple[int, Spelling]]:
        """Yield (distance, spelling) for the words within `edits` edits of `plain`. Swapping adjacent letters is one
        edit.
        """
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        for _, distance, place in process.extract(
            plain, self.plain, scorer=OSA.distance, score_cutoff=edits, limit=None
        ):
            if self.counts[place]:
                yield distance, self.at(place, keys)

    def around(self, key: str, keys: list[str]) -> Iterator[tuple[str, str]]:
        """Yield (longer key, remainder) for each longer key that begins or ends with `key`."""
        for longer in keys[bisect_right(keys, key) : bisect_left(keys, key + "\U0010ffff")]:
            yield longer, longer[len(key) :]
        ending = key[::-1]
        for place in range(bisect_right(self.by_ending, ending, key=lambda number: keys[number][::-1]), len(keys)):
            if not (longer := keys[self.by_ending[place]]).endswith(key):
                break
            yield longer, longer[: -len(key)]
