"""The sentences of a corpus's training, validation and test splits."""

import numpy as np

from lexigraft.randomness import permute

_SENTENCES_AT_ONCE = 1 << 17
_TOKENS_AT_ONCE = 1 << 22


def sentences_of(
    split: tuple[int, int, int, int], places: np.ndarray | None = None, shuffle_seed: int | None = None
) -> np.ndarray:
    """The sentences at `places` of a split, or all of it, optionally after shuffling the split."""
    start, size, total, seed = split
    places = np.arange(size, dtype=np.int64) if places is None else places
    if shuffle_seed is not None:
        places = permute(places, size, shuffle_seed)
    return np.asarray(permute(places + start, total, seed))


def places_of(offsets: np.ndarray, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the tokens of these sentences lie in a store, and the sentences' lengths."""
    starts = offsets[sentences]
    lengths = offsets[sentences + 1] - starts
    return np.arange(lengths.sum()) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths), lengths


def words_only_in(sentences: np.ndarray, tokens: np.ndarray, offsets: np.ndarray, size: int) -> np.ndarray:
    """The ids below `size` of the words that these sentences hold, and no others do."""
    inside, everywhere = np.zeros((2, size), np.int64)
    for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
        places, _ = places_of(offsets, sentences[start : start + _SENTENCES_AT_ONCE])
        inside += np.bincount(tokens[places], minlength=size)[:size]
    for start in range(0, len(tokens), _TOKENS_AT_ONCE):
        everywhere += np.bincount(tokens[start : start + _TOKENS_AT_ONCE], minlength=size)[:size]
    return np.flatnonzero((inside == everywhere) & (inside > 0))


def sentences_with(words: np.ndarray, sentences: np.ndarray, tokens: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Those of the sentences that hold one of these words."""
    found = [sentences[:0]]
    for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
        some = sentences[start : start + _SENTENCES_AT_ONCE]
        places, lengths = places_of(offsets, some)
        found.append(np.repeat(some, lengths)[np.isin(tokens[places], words)])
    return np.unique(np.concatenate(found))
