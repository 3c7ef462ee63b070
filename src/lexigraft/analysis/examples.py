"""A sentence of the corpus for each of some words."""

from collections.abc import Iterable

import numpy as np

from lexigraft.corpus.corpus import Corpus

_READABLE = (8, 30)
_WORDS_AROUND = 15
_SENTENCES_AT_ONCE = 100_000


def example_sentences(corpus: Corpus, words: Iterable[str]) -> dict[str, str]:
    """The first of a readable length or, failing that, a stretch of any other."""
    tokens, offsets = corpus.columns["tokens"], corpus.offsets
    places = np.full(len(corpus.types), -1)
    for wanted in (True, False):
        for first in range(0, len(corpus), _SENTENCES_AT_ONCE):
            bounds = offsets[first : first + _SENTENCES_AT_ONCE + 1]
            lengths = np.diff(bounds)
            readable = (lengths >= _READABLE[0]) & (lengths <= _READABLE[1])
            found = bounds[0] + np.flatnonzero(np.repeat(readable == wanted, lengths))
            found = found[places[tokens[found]] < 0]
            new, firsts = np.unique(tokens[found], return_index=True)
            places[new] = found[firsts]

    def sentence_at(place: int) -> str:
        sentence = np.searchsorted(offsets, place, "right")
        start, stop = offsets[sentence - 1], offsets[sentence]
        if stop - start > _READABLE[1]:
            start, stop = max(start, place - _WORDS_AROUND), min(stop, place + _WORDS_AROUND)
        return " ".join(corpus.types[token] for token in tokens[start:stop]).replace("_", " ")

    rows = {word: corpus.vocabulary.find(word) for word in words}
    return {word: sentence_at(places[row]) for word, row in rows.items() if row is not None}
