"""The sentences of a corpus's training, validation and test splits."""

from typing import NamedTuple

import numpy as np

from lexigraft.corpus.counting import token_counts
from lexigraft.randomness import permute

_SENTENCES_AT_ONCE = 1 << 17


class Split(NamedTuple):
    """A subset of a corpus's sentences: positions `start` up to `start + size` in a seeded shuffle of all `total`.

    A repeated sentence belongs to the same split as its first copy. For that, the sentences `lost` are removed from the
    range, and the sentences `gained` are added.
    """

    start: int
    size: int
    total: int
    seed: int
    lost: np.ndarray
    gained: np.ndarray

    def sentences(self, index: int = 0, count: int = 1, shuffle_seed: int | None = None) -> np.ndarray:
        """Return the sentence numbers in part `index` of `count` equal parts of the split.

        With a `shuffle_seed`, the split is shuffled before it is divided.
        """
        places = np.arange(self.size * index // count, self.size * (index + 1) // count, dtype=np.int64)
        if shuffle_seed is not None:
            places = permute(places, self.size, shuffle_seed)
        own = permute(places + self.start, self.total, self.seed)
        # `lost` is sorted, and a search in it does not grow with the corpus as `np.isin` would.
        is_lost = np.searchsorted(self.lost, own, "right") > np.searchsorted(self.lost, own)
        return np.append(own[~is_lost], self.gained[index::count])


def make_split(start: int, size: int, total: int, seed: int, repeats: np.ndarray) -> Split:
    """Build the split of positions `start` up to `start + size`, keeping each repeated sentence with its first copy.

    `repeats` has two rows: the numbers of the later copies, and those of their first copies.
    """
    is_inside = np.zeros(total if repeats.size else 0, bool)
    for first in range(start, start + size if repeats.size else start, _SENTENCES_AT_ONCE):
        is_inside[permute(np.arange(first, min(first + _SENTENCES_AT_ONCE, start + size)), total, seed)] = True
    copies, originals = is_inside[repeats]
    return Split(start, size, total, seed, repeats[0, copies & ~originals], repeats[0, originals & ~copies])


def token_positions(offsets: np.ndarray, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the corpus indices of all the tokens of these sentences, concatenated, and each sentence's length."""
    starts = offsets[sentences]
    lengths = offsets[sentences + 1] - starts
    return np.arange(lengths.sum()) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths), lengths


def words_only_in(sentences: np.ndarray, tokens: np.ndarray, offsets: np.ndarray, size: int) -> np.ndarray:
    """Return the ids below `size` of the words that occur in these sentences and nowhere else."""
    inside, everywhere = np.zeros(size, np.int64), token_counts(tokens, size)
    for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
        places, _ = token_positions(offsets, sentences[start : start + _SENTENCES_AT_ONCE])
        inside += token_counts(tokens[places], size)
    return np.flatnonzero((inside == everywhere) & (inside > 0))


def sentences_with(words: np.ndarray, sentences: np.ndarray, tokens: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return those `sentences` that contain at least one of the word ids `words`, sorted."""
    found = [sentences[:0]]
    for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
        some = sentences[start : start + _SENTENCES_AT_ONCE]
        places, lengths = token_positions(offsets, some)
        found.append(np.repeat(some, lengths)[np.isin(tokens[places], words)])
    return np.unique(np.concatenate(found))
