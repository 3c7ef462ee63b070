"""Counting the words of a corpus in bounded memory."""

import numpy as np

from lexigraft.console import with_progress

_WORDS_AT_ONCE = 1 << 22


def token_counts(tokens: np.ndarray, size: int) -> np.ndarray:
    """Count the occurrences of each id below `size`, in chunks. Larger ids are ignored.

    `np.bincount` would first copy all the tokens to a type twice as wide.
    """
    counts = np.zeros(size + 1, np.int64)
    for start in with_progress("Counting the words", range(0, len(tokens), _WORDS_AT_ONCE)):
        np.add.at(counts, np.minimum(tokens[start : start + _WORDS_AT_ONCE], size), 1)
    return counts[:size]
