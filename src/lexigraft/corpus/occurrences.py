"""Where terms stand in a corpus: how often, in which sentence, and how often in a list with each other."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.pieces import even_sample
from lexigraft.corpus.quotes import Citation, Quote, cite
from lexigraft.text.function_words import stop_words
from lexigraft.text.term_matching import all_matches
from lexigraft.text.vocabulary import Vocabulary

_READABLE = (8, 30)
_WORSE_THAN_ANY = 4
_MOST_BETWEEN = 2
_MOST_WORDS_FOR_LISTS = 4_000_000


class Example(NamedTuple):
    """A term's count, one of its sentences, and its spelling there, which is empty if that cannot be told."""

    uses: int
    quote: Quote
    spelling: str


def examples_of(terms: Iterable[str], corpus: Corpus, samples: int = 1) -> dict[str, Example]:
    """Find for each term that the text has its first sentence of a readable length or, failing that, any other.

    With several `samples`, one is taken from each part of the text, and the first with the usual spelling is kept.
    """
    types, tokens = Vocabulary(corpus.types, None, corpus.vocabulary.tokenizer), corpus.columns["tokens"]
    joined = {term.key for term in corpus.terms}
    spelt = {term: words for term in terms if (words := _tokens_of(term, types, joined))}
    runs = list(dict.fromkeys(spelt.values()))
    number_of = np.full(len(types), -1)
    number_of[[run[0] for run in runs if len(run) == 1]] = [at for at, run in enumerate(runs) if len(run) == 1]
    single, several = np.flatnonzero((number_of >= 0)[tokens]), all_matches(tokens, corpus.goes_on(), runs, len(types))
    places, numbers = np.append(single, several.starts), np.append(number_of[tokens[single]], several.terms)
    sentences = np.searchsorted(corpus.offsets, places, "right") - 1
    lengths = np.diff(corpus.offsets)[sentences]
    # A use inside a sentence shows the term's own case.
    faults = 2 * ((lengths < _READABLE[0]) | (lengths > _READABLE[1])) + (places == corpus.offsets[sentences])
    best = np.full((len(runs), samples), _WORSE_THAN_ANY * len(tokens))
    np.minimum.at(best.reshape(-1), numbers * samples + places * samples // len(tokens), places + len(tokens) * faults)
    faults, places = np.divmod(best, len(tokens))
    owners, parts = np.nonzero((faults == faults.min(axis=1, keepdims=True)) & (faults < _WORSE_THAN_ANY))
    citations: dict[int, list[Citation]] = defaultdict(list)
    # In the order of the text, so that each part of it is read once.
    for place, owner in sorted(zip(places[owners, parts].tolist(), owners.tolist())):
        citations[owner].append(cite(corpus, place, len(runs[owner])))
    counts, found = np.bincount(numbers, minlength=len(runs)), {}
    for owner, own in citations.items():
        spellings = [each.written for each in own]
        quote, _, spelling = max(own, key=lambda each: (spellings.count(each.written), each.written.islower()))
        found[runs[owner]] = Example(int(counts[owner]), quote, spelling)
    return {term: found[run] for term, run in spelt.items() if run in found}


def _tokens_of(term: str, types: Vocabulary, joined: Container[str]) -> tuple[int, ...]:
    """Return a term's word ids. `data directory` is the token `data_directory` only if the corpus joined it."""
    whole = types.find(term)
    rows = [whole] if whole is not None else list(map(types.find, types.read(term)))
    found = [types.words[row] for row in rows if row is not None]
    if " " in term and any("_" in word and word not in joined and word not in term.lower() for word in found):
        rows = list(map(types.find, types.tokenizer.words(term)))
    return () if None in rows else tuple(row for row in rows if row is not None)


class Lists:
    """How often two words stand side by side, or with only function words between them, as in `men and women`."""

    def __init__(self, corpus: Corpus, vocabulary: Vocabulary) -> None:
        stop, self._size = stop_words(vocabulary.tokenizer.language), len(vocabulary)
        sample = even_sample(corpus, _MOST_WORDS_FOR_LISTS)
        tokens, lengths = sample.tokens, sample.lengths
        rows = np.array([-1 if (row := vocabulary.exact(word)) is None else row for word in corpus.types], np.int32)
        is_content = np.array([word.lower() not in stop for word in corpus.types])
        places = np.flatnonzero(is_content[tokens] & sample.outside_repeats())
        sentences, words = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[places], rows[tokens[places]]
        near = (np.diff(places) <= _MOST_BETWEEN + 1) & (np.diff(sentences) == 0) & (words[:-1] >= 0) & (words[1:] >= 0)
        self._places = np.sort(words[words >= 0].astype(np.int64) << 32 | sentences[words >= 0])
        self.uses = np.bincount(words[words >= 0], minlength=self._size)
        self._codes, self._times = np.unique(self._coded(words[:-1][near], words[1:][near]), return_counts=True)

    def times(self, word: int, others: Sequence[int] | np.ndarray) -> np.ndarray:
        codes = self._coded(np.array(word), np.array(others, np.int64))
        if not len(self._codes):
            return np.zeros(len(codes), np.int64)
        places = np.minimum(np.searchsorted(self._codes, codes), len(self._codes) - 1)
        return np.asarray(self._times[places] * (self._codes[places] == codes))

    def share_of_sentences(self, word: int, other: int) -> float:
        """Return the share of the rarer word's sentences that have the other too, as the members of a long list do."""
        own, theirs = (
            np.unique(self._places[slice(*np.searchsorted(self._places, [row << 32, (row + 1) << 32]))] & 0xFFFFFFFF)
            for row in (word, other)
        )
        return len(np.intersect1d(own, theirs, assume_unique=True)) / max(1, min(len(own), len(theirs)))

    def _coded(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.asarray(np.minimum(first, second).astype(np.int64) * self._size + np.maximum(first, second))
