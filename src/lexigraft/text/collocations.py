"""Terms that a text's statistics find, by normalised pointwise mutual information (Bouma 2009)."""

from typing import NamedTuple

import numpy as np

from lexigraft.text.term_matching import positions_in
from lexigraft.text.vocabulary import MOST_TERM_WORDS

# Words that go on with one and the same word this often are a piece of something longer.
_FRAGMENT = 0.9


class _Grams(NamedTuple):
    """The frequent runs of one length. `left` and `right` are each run less its last and its first word."""

    words: np.ndarray
    counts: np.ndarray
    left: np.ndarray
    right: np.ndarray


def find_collocations(
    tokens: np.ndarray, joinable: np.ndarray, may_begin: np.ndarray, may_end: np.ndarray, fewest: int, threshold: float
) -> list[tuple[int, ...]]:
    """Runs of word ids that occur `fewest` times, and whose NPMI is above `threshold` wherever they are cut in two.

    `joinable[place]` says whether a term may go on from that token to the next. `may_begin` and `may_end` have an
    entry for each word id.
    """
    levels = _frequent_runs(tokens, joinable, len(may_begin), fewest)
    found: list[tuple[int, ...]] = []
    for size in range(2, MOST_TERM_WORDS + 1):
        grams, longer = levels[size - 1], levels[size]
        extended = np.zeros(len(grams.counts), np.int64)
        np.maximum.at(extended, longer.left, longer.counts * may_end[longer.words[:, -1]])
        np.maximum.at(extended, longer.right, longer.counts * may_begin[longer.words[:, 0]])
        whole = may_begin[grams.words[:, 0]] & may_end[grams.words[:, -1]] & (extended < _FRAGMENT * grams.counts)
        bound = _weakest_bond(levels[:size], len(tokens)) >= threshold
        found += map(tuple, grams.words[whole & bound].tolist())
    return found


def _frequent_runs(tokens: np.ndarray, joinable: np.ndarray, types: int, fewest: int) -> list[_Grams]:
    """A run can be frequent only if both runs within it are, so each length looks at fewer places."""
    ids = np.arange(types)
    levels = [_Grams(ids[:, None], np.bincount(tokens, minlength=types), ids, ids)]
    frequent = (levels[0].counts >= fewest)[tokens]
    places = np.flatnonzero(frequent[:-1] & frequent[1:] & joinable[:-1])
    left, right = tokens[places], tokens[places + 1]
    for _ in range(MOST_TERM_WORDS):
        shorter = levels[-1]
        keys = left.astype(np.int64) * len(shorter.counts) + right
        distinct, counts = np.unique(keys, return_counts=True)
        distinct, counts = distinct[counts >= fewest], counts[counts >= fewest]
        lefts, rights = np.divmod(distinct, max(1, len(shorter.counts)))
        levels.append(_Grams(np.hstack([shorter.words[lefts], shorter.words[rights, -1:]]), counts, lefts, rights))
        grams = positions_in(keys, distinct)
        kept = np.flatnonzero((grams[:-1] >= 0) & (grams[1:] >= 0) & (places[1:] == places[:-1] + 1))
        places, left, right = places[kept], grams[kept], grams[kept + 1]
    return levels


def _weakest_bond(levels: list[_Grams], total: int) -> np.ndarray:
    """The least NPMI between the two parts of each of the longest runs."""
    size, joint = len(levels), levels[-1].counts / total
    starts = ends = np.arange(len(joint))
    start_counts, end_counts = {}, {}
    for length in range(size - 1, 0, -1):
        starts, ends = levels[length].left[starts], levels[length].right[ends]
        start_counts[length], end_counts[length] = levels[length - 1].counts[starts], levels[length - 1].counts[ends]
    expected = np.max([start_counts[length] / total * end_counts[size - length] / total for length in start_counts], 0)
    return np.asarray(np.log(joint / expected) / -np.log(joint))
