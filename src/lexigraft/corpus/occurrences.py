"""Where terms occur in a corpus: their counts, example sentences, and how often two are listed together."""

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
    """A term's count, one sentence that contains it, and its spelling there, which is empty if it was not located."""

    uses: int
    quote: Quote
    spelling: str


def find_examples(terms: Iterable[str], corpus: Corpus, samples: int = 1) -> dict[str, Example]:
    """Return the count and an example sentence of each term. Terms that the corpus lacks are left out.

    The example is the first sentence of a readable length that does not begin with the term or, failing that, another.
    With several `samples`, one is taken from each part of the text, and the first with the commonest spelling is kept.
    """
    types, tokens = Vocabulary(corpus.types, None, corpus.vocabulary.tokenizer), corpus.columns["tokens"]
    joined = {term.key for term in corpus.terms}
    spelt = {term: words for term in terms if (words := _term_token_ids(term, types, joined))}
    runs = list(dict.fromkeys(spelt.values()))
    number_of = np.full(len(types), -1)
    number_of[[run[0] for run in runs if len(run) == 1]] = [at for at, run in enumerate(runs) if len(run) == 1]
    single, several = np.flatnonzero((number_of >= 0)[tokens]), all_matches(tokens, corpus.goes_on(), runs, len(types))
    places, numbers = np.append(single, several.starts), np.append(number_of[tokens[single]], several.terms)
    sentences = np.searchsorted(corpus.offsets, places, "right") - 1
    lengths = np.diff(corpus.offsets)[sentences]
    # Prefer an occurrence that does not begin its sentence, since it shows the term's real capitalisation.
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


def _term_token_ids(term: str, types: Vocabulary, joined: Container[str]) -> tuple[int, ...]:
    """Return the word ids that spell a term in the corpus, or an empty tuple if a word is missing.

    `data directory` maps to the single token `data_directory` only if that is among the `joined` terms.
    """
    whole = types.find(term)
    rows = [whole] if whole is not None else list(map(types.find, types.read(term)))
    found = [types.words[row] for row in rows if row is not None]
    if " " in term and any("_" in word and word not in joined and word not in term.lower() for word in found):
        rows = list(map(types.find, types.tokenizer.words(term)))
    return () if None in rows else tuple(row for row in rows if row is not None)


class ListCooccurrences:
    """Counts of how often two words are listed together: adjacent, or with only function words between them.

    An example is `men and women`. Words are rows of the `vocabulary`, and a large corpus is sampled.
    """

    def __init__(self, corpus: Corpus, vocabulary: Vocabulary) -> None:
        """Count the pairs of nearby content words in an even sample of the corpus, skipping repeated sentences."""
        stop, self._size = stop_words(vocabulary.tokenizer.language), len(vocabulary)
        sample = even_sample(corpus, _MOST_WORDS_FOR_LISTS)
        tokens, lengths = sample.tokens, sample.lengths
        rows = np.array([-1 if (row := vocabulary.exact(word)) is None else row for word in corpus.types], np.int32)
        is_content = np.array([word.lower() not in stop for word in corpus.types])
        places = np.flatnonzero(is_content[tokens] & sample.first_copy_mask())
        sentences, words = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[places], rows[tokens[places]]
        near = (np.diff(places) <= _MOST_BETWEEN + 1) & (np.diff(sentences) == 0) & (words[:-1] >= 0) & (words[1:] >= 0)
        self._places = np.sort(words[words >= 0].astype(np.int64) << 32 | sentences[words >= 0])
        self.uses = np.bincount(words[words >= 0], minlength=self._size)
        self._codes, self._times = np.unique(self._encode_pairs(words[:-1][near], words[1:][near]), return_counts=True)

    def times(self, word: int, others: Sequence[int] | np.ndarray) -> np.ndarray:
        """Return how many times `word` is listed together with each of the `others`."""
        codes = self._encode_pairs(np.array(word), np.array(others, np.int64))
        if not len(self._codes):
            return np.zeros(len(codes), np.int64)
        places = np.minimum(np.searchsorted(self._codes, codes), len(self._codes) - 1)
        return np.asarray(self._times[places] * (self._codes[places] == codes))

    def share_of_sentences(self, word: int, other: int) -> float:
        """Return the fraction of the rarer word's sentences that also contain the other word.

        The fraction is high for two members of a long list.
        """
        own, theirs = (
            np.unique(self._places[slice(*np.searchsorted(self._places, [row << 32, (row + 1) << 32]))] & 0xFFFFFFFF)
            for row in (word, other)
        )
        return len(np.intersect1d(own, theirs, assume_unique=True)) / max(1, min(len(own), len(theirs)))

    def _encode_pairs(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Encode each unordered pair of word rows as one integer."""
        return np.asarray(np.minimum(first, second).astype(np.int64) * self._size + np.maximum(first, second))
