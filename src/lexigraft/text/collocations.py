"""Word sequences ("runs") that recur in a text, and how strongly their words are associated (Bouma 2009)."""

from typing import NamedTuple

import numpy as np

from lexigraft.text.term_matching import Matches, positions_in
from lexigraft.text.vocabulary import MOST_TERM_WORDS

# A run is a fragment if the same word extends it in this share of its occurrences.
_FRAGMENT = 0.9
NO_WORD = -1


class Runs(NamedTuple):
    """Recurring sequences of word ids. Each is a row of `words`, padded with `NO_WORD`.

    A run's bond is the lowest normalised pointwise mutual information (NPMI) over all ways to split it in two, or 1 for
    a single word. `nested` counts its occurrences inside its commonest longer run. `matches` has the occurrences of all
    the runs.
    """

    words: np.ndarray
    counts: np.ndarray
    bonds: np.ndarray
    nested: np.ndarray
    matches: Matches

    @property
    def sizes(self) -> np.ndarray:
        """Return the number of words in each run."""
        return np.asarray((self.words != NO_WORD).sum(axis=1))

    @property
    def last_words(self) -> np.ndarray:
        """Return the id of each run's last word."""
        return np.asarray(self.words[np.arange(len(self.words)), self.sizes - 1])

    def as_tuples(self) -> list[tuple[int, ...]]:
        """Return each run as a tuple of word ids, without padding."""
        return [tuple(row[:size]) for row, size in zip(self.words.tolist(), self.sizes.tolist())]

    def where(self, kept: np.ndarray) -> "Runs":
        """Return the runs for which the mask `kept` is true, with their matches renumbered."""
        matches = self.matches.where(kept[self.matches.terms])
        matches = matches._replace(terms=(np.cumsum(kept, dtype=np.int32) - 1)[matches.terms])
        return Runs(self.words[kept], self.counts[kept], self.bonds[kept], self.nested[kept], matches)


class _Grams(NamedTuple):
    """The frequent word n-grams of one length.

    `left` and `right` are the indices, among the n-grams one word shorter, of each n-gram's prefix and suffix. The
    n-gram `numbers[i]` begins at the token `places[i]`.
    """

    words: np.ndarray
    counts: np.ndarray
    left: np.ndarray
    right: np.ndarray
    places: np.ndarray
    numbers: np.ndarray


def recurring_runs(
    tokens: np.ndarray, joinable: np.ndarray, may_begin: np.ndarray, may_end: np.ndarray, fewest: int, shortest: int
) -> Runs:
    """Find the sequences of at least `shortest` words that occur at least `fewest` times.

    A sequence that nearly always occurs inside the same longer one is left out. `joinable[place]` says whether a term
    may continue from that token to the next. `may_begin` and `may_end` say, for each word id, whether a term may begin
    or end with it.
    """
    levels = _frequent_runs(tokens, joinable, len(may_begin), fewest)
    found, numbered = [], 0
    for size in range(shortest, MOST_TERM_WORDS + 1):
        grams, longer = levels[size - 1], levels[size]
        extended = np.zeros(len(grams.counts), np.int64)
        np.maximum.at(extended, longer.left, longer.counts * may_end[longer.words[:, -1]])
        np.maximum.at(extended, longer.right, longer.counts * may_begin[longer.words[:, 0]])
        kept = may_begin[grams.words[:, 0]] & may_end[grams.words[:, -1]] & (extended < _FRAGMENT * grams.counts)
        words = np.pad(grams.words, ((0, 0), (0, MOST_TERM_WORDS - size)), constant_values=NO_WORD)
        bonds = _lowest_npmi(levels[:size], len(tokens)) if size > 1 else np.ones(len(words))
        runs = Runs(words, grams.counts, bonds, extended, Matches(grams.places, grams.places + size, grams.numbers))
        runs = runs.where(kept & (grams.counts >= fewest))
        found.append((*runs[:-1], runs.matches.starts, runs.matches.stops, runs.matches.terms + numbered))
        numbered += len(runs.counts)
    words, counts, bonds, nested, *matches = map(np.concatenate, zip(*found))
    return Runs(words, counts, bonds, nested, Matches(*matches))


def _frequent_runs(tokens: np.ndarray, joinable: np.ndarray, types: int, fewest: int) -> list[_Grams]:
    """Return the counts of all single words, and then the n-grams of each length that occur at least `fewest` times.

    An n-gram can be frequent only if its prefix and its suffix are, so few positions remain at each length.
    """
    ids, places = np.arange(types), np.arange(len(tokens), dtype=np.int32)
    levels = [_Grams(ids[:, None], np.bincount(tokens, minlength=types), ids, ids, places, tokens)]
    frequent = (levels[0].counts >= fewest)[tokens]
    places = places[:-1][frequent[:-1] & frequent[1:] & joinable[:-1]]
    left, right = tokens[places], tokens[places + 1]
    for _ in range(MOST_TERM_WORDS):
        shorter = levels[-1]
        keys = left.astype(np.int64) * len(shorter.counts) + right
        distinct, counts = np.unique(keys, return_counts=True)
        distinct, counts = distinct[counts >= fewest], counts[counts >= fewest]
        lefts, rights = np.divmod(distinct, max(1, len(shorter.counts)))
        grams = positions_in(keys, distinct)
        places, grams = places[grams >= 0], grams[grams >= 0]
        words = np.hstack([shorter.words[lefts], shorter.words[rights, -1:]])
        levels.append(_Grams(words, counts, lefts, rights, places, grams))
        kept = np.flatnonzero(places[1:] == places[:-1] + 1)
        places, left, right = places[kept], grams[kept], grams[kept + 1]
    return levels


def _lowest_npmi(levels: list[_Grams], total: int) -> np.ndarray:
    """Compute, for each n-gram of the last level, the lowest NPMI over all ways to split it in two.

    `total` is the number of tokens in the text.
    """
    size, joint = len(levels), levels[-1].counts / total
    starts = ends = np.arange(len(joint))
    start_counts, end_counts = {}, {}
    for length in range(size - 1, 0, -1):
        starts, ends = levels[length].left[starts], levels[length].right[ends]
        start_counts[length], end_counts[length] = levels[length - 1].counts[starts], levels[length - 1].counts[ends]
    expected = np.max([start_counts[length] / total * end_counts[size - length] / total for length in start_counts], 0)
    return np.asarray(np.log(joint / expected) / -np.log(joint))
