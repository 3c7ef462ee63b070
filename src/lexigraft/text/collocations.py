"""Runs of words that recur in a text, and how closely their words are bound (Bouma 2009)."""

from typing import NamedTuple

import numpy as np

from lexigraft.text.term_matching import Matches, positions_in
from lexigraft.text.vocabulary import MOST_TERM_WORDS

# Words that go on with one and the same word this often are a piece of something longer.
_FRAGMENT = 0.9
NO_WORD = -1


class Runs(NamedTuple):
    """Runs of word ids, each a row of `words` that is padded with `NO_WORD`.

    A run's bond is the least normalised pointwise mutual information (NPMI) of its two parts, wherever it is cut. A
    single word's is 1. `nested` counts its uses inside its commonest longer run, and `matches` are the places of all.
    """

    words: np.ndarray
    counts: np.ndarray
    bonds: np.ndarray
    nested: np.ndarray
    matches: Matches

    @property
    def sizes(self) -> np.ndarray:
        return np.asarray((self.words != NO_WORD).sum(axis=1))

    @property
    def last_words(self) -> np.ndarray:
        return np.asarray(self.words[np.arange(len(self.words)), self.sizes - 1])

    def as_tuples(self) -> list[tuple[int, ...]]:
        return [tuple(row[:size]) for row, size in zip(self.words.tolist(), self.sizes.tolist())]

    def where(self, kept: np.ndarray) -> "Runs":
        """Return the runs for which `kept` is true, numbered anew."""
        matches = self.matches.where(kept[self.matches.terms])
        matches = matches._replace(terms=(np.cumsum(kept, dtype=np.int32) - 1)[matches.terms])
        return Runs(self.words[kept], self.counts[kept], self.bonds[kept], self.nested[kept], matches)


class _Grams(NamedTuple):
    """The frequent runs of one length. `left` and `right` are each run less its last and its first word.

    The run `numbers[i]` begins at the token `places[i]`.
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
    """Find the runs of at least `shortest` words that occur `fewest` times, and are no mere piece of a longer run.

    `joinable[place]` says whether a term may go on from that token to the next. `may_begin` and `may_end` have an
    entry for each word id.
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
        bonds = _weakest_bond(levels[:size], len(tokens)) if size > 1 else np.ones(len(words))
        runs = Runs(words, grams.counts, bonds, extended, Matches(grams.places, grams.places + size, grams.numbers))
        runs = runs.where(kept & (grams.counts >= fewest))
        found.append((*runs[:-1], runs.matches.starts, runs.matches.stops, runs.matches.terms + numbered))
        numbered += len(runs.counts)
    words, counts, bonds, nested, *matches = map(np.concatenate, zip(*found))
    return Runs(words, counts, bonds, nested, Matches(*matches))


def _frequent_runs(tokens: np.ndarray, joinable: np.ndarray, types: int, fewest: int) -> list[_Grams]:
    """Count the runs of each length. A run can be frequent only if both runs within it are, so few places remain."""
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


def _weakest_bond(levels: list[_Grams], total: int) -> np.ndarray:
    """Compute the least NPMI between the two parts of each of the longest runs."""
    size, joint = len(levels), levels[-1].counts / total
    starts = ends = np.arange(len(joint))
    start_counts, end_counts = {}, {}
    for length in range(size - 1, 0, -1):
        starts, ends = levels[length].left[starts], levels[length].right[ends]
        start_counts[length], end_counts[length] = levels[length - 1].counts[starts], levels[length - 1].counts[ends]
    expected = np.max([start_counts[length] / total * end_counts[size - length] / total for length in start_counts], 0)
    return np.asarray(np.log(joint / expected) / -np.log(joint))
