"""The nearest neighbours of every word in a vocabulary, for the explorer's lists and its map.

`vectors.nearest` answers arbitrary queries. Here the queries are the words themselves, so each cosine is used for both
of its words, which halves the arithmetic.
"""

from typing import Literal

import numpy as np

from lexigraft.console import progress

_BLOCK = 1024
# A word, a cosine and a neighbour share one integer, so that a single sort ranks all the words' candidates.
# The cosine's bits are as exact as float32, and the neighbour's allow for 16 million words.
_COSINE_BITS, _ROW_BITS = 26, 24
_STEPS_IN_ONE = 1 << (_COSINE_BITS - 2)
_NONE = (1 << (_COSINE_BITS + _ROW_BITS)) - 1


def neighbour_graph(units: np.ndarray, complete: int, family: np.ndarray, topn: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's nearest rows and their cosines, best first. A list that is too short is padded with -1.

    Args:
        units: The vectors, of unit length.
        complete: The first `complete` words are compared with all words. Later words are compared only with those.
        family: A number for each word. Words that share one are never each other's neighbours.
        topn: The length of a list.
    """
    best = np.full((len(units), topn), _NONE, np.int64)
    firsts, others = _blocks(0, complete), _blocks(complete, len(units))
    # Compare each block with itself first. Words of similar frequency are often near, so few later cosines are higher.
    pairs = [(each, each) for each in firsts]
    pairs += [(each, later) for at, each in enumerate(firsts) for later in (*firsts[at + 1 :], *others)]
    with progress("Finding neighbours", len(pairs)) as advance:
        for done, (first, second) in enumerate(pairs, 1):
            cosines = units[first] @ units[second].T
            _keep_nearest(best[first], cosines, family[first], family, second)
            if first != second:
                _keep_nearest(best[second], cosines.T, family[second], family, first)
            advance(done)
    return np.where(best == _NONE, -1, best & ((1 << _ROW_BITS) - 1)), _unpack_cosines(best)


def _blocks(start: int, stop: int) -> list[slice]:
    """Split the range from `start` to `stop` into slices of at most `_BLOCK` rows."""
    return [slice(at, min(at + _BLOCK, stop)) for at in range(start, stop, _BLOCK)]


def _unpack_cosines(entries: np.ndarray) -> np.ndarray:
    """Unpack the cosines from packed neighbour entries. An empty entry gives -3, which is below any cosine."""
    return (1 - (entries >> _ROW_BITS) / _STEPS_IN_ONE).astype(np.float32)


def _keep_nearest(best: np.ndarray, cosines: np.ndarray, own: np.ndarray, family: np.ndarray, rows: slice) -> None:
    """Merge a block of candidates into `best`, the sorted and packed neighbour lists of some words, in place.

    `cosines` compares those words with the words at `rows`. `own` has those words' family numbers, and `family` has
    every word's. A candidate of the same family is skipped.
    """
    count, topn = best.shape
    floors = _unpack_cosines(best[:, -1])
    if (best[:, -1] == _NONE).any() and cosines.shape[1] > topn:
        allowed = np.where(own[:, None] == family[rows], -np.inf, cosines)
        floors = np.maximum(floors, np.partition(allowed, -topn)[:, -topn])
    beats = cosines >= floors[:, None]
    # Scan a transposed block in its memory order, which avoids a copy.
    order: Literal["C", "F"] = "C" if beats.flags.c_contiguous else "F"
    words, places = np.unravel_index(np.flatnonzero(beats.ravel(order)), beats.shape, order)
    is_other = own[words] != family[rows][places]
    words, places = words[is_other], places[is_other]
    distances = np.rint((1 - cosines[words, places].astype(np.float64)).clip(0) * _STEPS_IN_ONE).astype(np.int64)
    owners = np.arange(count) << (_COSINE_BITS + _ROW_BITS)
    found = owners[words] | distances << _ROW_BITS | rows.start + places
    ranked = np.sort(np.concatenate([(owners[:, None] | best).ravel(), found]))
    best[:] = ranked[np.searchsorted(ranked, owners)[:, None] + np.arange(topn)] & _NONE
