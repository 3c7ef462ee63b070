"""Counting what some lexicons hold of a benchmark."""

import numpy as np

from lexigraft.io.word_pairs import WordPairs
from lexigraft.lexicon.lexicon import Lexicon, term_identity


def pairs_held(lexicons: list[Lexicon], benchmark: WordPairs) -> int:
    """How many of a benchmark's pairs any of the lexicons links directly."""
    held = np.zeros(len(benchmark.pairs), bool)
    for lexicon in lexicons:
        numbers = [[lexicon.number_of(term_identity(word)) for word in pair] for pair in benchmark.pairs]
        size, links = len(lexicon.keys), lexicon.links
        codes = [-1 if a is None or b is None else min(a, b) * size + max(a, b) for a, b in numbers]
        low, high = np.minimum(links.firsts, links.seconds), np.maximum(links.firsts, links.seconds)
        held |= np.isin(codes, low.astype(np.int64) * size + high)
    return int(held.sum())
