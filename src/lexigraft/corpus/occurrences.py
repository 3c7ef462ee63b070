"""Where terms stand in a corpus: how often, in which sentence, and how often in a list with each other."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.pieces import whole_of
from lexigraft.corpus.quotes import Quote, quote_at
from lexigraft.text.function_words import stop_words
from lexigraft.text.term_matching import all_matches
from lexigraft.text.vocabulary import Vocabulary

_READABLE = (8, 30)
_MOST_BETWEEN = 2


class Example(NamedTuple):
    uses: int
    quote: Quote


def examples_of(terms: Iterable[str], corpus: Corpus) -> dict[str, Example]:
    """For each term that the text has, its first sentence of a readable length or, failing that, any other."""
    types, tokens = Vocabulary(corpus.types, None, corpus.vocabulary.tokenizer), corpus.columns["tokens"]
    spelt = {term: words for term in terms if (words := _tokens_of(term, types))}
    runs = list(dict.fromkeys(spelt.values()))
    number_of = np.full(len(types), -1)
    number_of[[run[0] for run in runs if len(run) == 1]] = [at for at, run in enumerate(runs) if len(run) == 1]
    single, several = np.flatnonzero((number_of >= 0)[tokens]), all_matches(tokens, corpus.goes_on(), runs, len(types))
    places, numbers = np.append(single, several.starts), np.append(number_of[tokens[single]], several.terms)
    lengths = np.diff(corpus.offsets)
    readable = np.repeat((lengths >= _READABLE[0]) & (lengths <= _READABLE[1]), lengths)[places]
    best = np.full(len(runs), 2 * len(tokens))
    np.minimum.at(best, numbers, places + len(tokens) * ~readable)
    counts, best = np.bincount(numbers, minlength=len(runs)), best % len(tokens)
    # In the order of the text, so that each part of it is read once.
    found = {
        runs[at]: Example(int(counts[at]), quote_at(corpus, int(best[at]))) for at in np.argsort(best) if counts[at]
    }
    return {term: found[run] for term, run in spelt.items() if run in found}


def _tokens_of(term: str, types: Vocabulary) -> tuple[int, ...]:
    whole = types.find(term)
    rows = [whole] if whole is not None else list(map(types.find, types.read(term)))
    return () if None in rows else tuple(row for row in rows if row is not None)


class Lists:
    """How often two words stand side by side, or with only function words between them, as in `men and women`."""

    def __init__(self, corpus: Corpus, vocabulary: Vocabulary) -> None:
        stop, self._size = stop_words(vocabulary.tokenizer.language), len(vocabulary)
        tokens, lengths = corpus.columns["tokens"], np.diff(corpus.offsets)
        rows = np.array([-1 if (row := vocabulary.exact(word)) is None else row for word in corpus.types], np.int32)
        is_content = np.array([word.lower() not in stop for word in corpus.types])
        places = np.flatnonzero(is_content[tokens] & whole_of(corpus).outside_repeats())
        sentences, words = np.repeat(np.arange(len(corpus), dtype=np.int32), lengths)[places], rows[tokens[places]]
        near = (np.diff(places) <= _MOST_BETWEEN + 1) & (np.diff(sentences) == 0) & (words[:-1] >= 0) & (words[1:] >= 0)
        self.uses = np.bincount(words[words >= 0], minlength=self._size)
        self._codes, self._times = np.unique(self._coded(words[:-1][near], words[1:][near]), return_counts=True)

    def times(self, word: int, others: Sequence[int] | np.ndarray) -> np.ndarray:
        codes = self._coded(np.array(word), np.array(others, np.int64))
        if not len(self._codes):
            return np.zeros(len(codes), np.int64)
        places = np.minimum(np.searchsorted(self._codes, codes), len(self._codes) - 1)
        return np.asarray(self._times[places] * (self._codes[places] == codes))

    def _coded(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.asarray(np.minimum(first, second).astype(np.int64) * self._size + np.maximum(first, second))
