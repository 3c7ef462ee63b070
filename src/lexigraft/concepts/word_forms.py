"""Grouping word forms by their stems, for the method `blend`."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.text.function_words import stop_words
from lexigraft.text.inflection import lemma_candidates
from lexigraft.text.stems import stems_for
from lexigraft.vectors.vectors import Vectors, unit_length

_MOST_STEMS = 60_000
_WORDS_FOR_THE_MEAN = 10_000
# Unrelated words have a cosine near 0. Chosen by reading the forms of a few seeds in the UN debates.
_USED_ALIKE = 0.3


class WordForms:
    """A corpus's words, grouped by their stems.

    A stemmer also joins `warming` with `warmly`, and `extremism` with `extremely`. So a word with a seed's stem counts
    as that seed only if the text uses the two similarly. Otherwise it gets a separate stem.

    Args:
        corpus: The text.
        seeds: All the seeds.
        vectors: The run's text-only vectors.

    Attributes:
        of_seed: For each seed that is one plain word, the other words that count as it.
        numbers: The index of each of the most frequent stems.
        names: The most frequent word of each of those stems.
        word_counts: The count of each of the corpus's types.
    """

    def __init__(self, corpus: Corpus, seeds: Iterable[str], vectors: Vectors) -> None:
        types, tokenizer = corpus.types, corpus.vocabulary.tokenizer
        self._stemmer, self._language, self._vectors = stems_for(tokenizer), tokenizer.language, vectors
        self._mean = vectors.unit_rows(slice(_WORDS_FOR_THE_MEAN)).mean(axis=0)
        self._keys = keys = list(map(self._stem_key, types))
        self.word_counts = np.bincount(corpus.columns["tokens"], minlength=len(types))
        order = [word for word in np.argsort(-self.word_counts, kind="stable").tolist() if keys[word]]

        stems = {seed: self._stem_key(seed) for seed in seeds if seed.isalpha()}
        relatives: dict[str, list[int]] = {key: [] for key in stems.values()}
        for word in order:
            if keys[word] in relatives and types[word].isalpha():
                relatives[keys[word]].append(word)
        alike = {seed: [w for w in relatives[key] if self._are_alike(seed, types[w])] for seed, key in stems.items()}
        self.of_seed = {
            seed: [types[word] for word in words if types[word].casefold() != seed.casefold()]
            for seed, words in alike.items()
        }
        for word in set().union(*relatives.values()).difference(*alike.values()):
            keys[word] += " (apart)"

        commonest: dict[str, int] = {}
        for word in order:
            commonest.setdefault(keys[word], word)
        self.numbers = {key: number for number, key in enumerate(islice(commonest, _MOST_STEMS))}
        self.names = [types[commonest[key]] for key in self.numbers]
        function_words = stop_words(self._language)
        self.is_function_word = np.array([name.lower() in function_words for name in self.names], bool)

    def stems_of_words(self, numbers: dict[str, int]) -> np.ndarray:
        """Return, for each word type of the corpus, the index of its stem in `numbers`, or -1 if it is not there."""
        return np.array([numbers.get(key, -1) for key in self._keys], np.int32)

    def _stem_key(self, word: str) -> str:
        """Return a word's stems joined into one string, which is empty for numbers and punctuation."""
        return " ".join(stem for stem in self._stemmer.of(word) if not (stem[:1].isdigit() and stem[-1:].isdigit()))

    def _are_alike(self, seed: str, word: str) -> bool:
        """Return whether two words are forms of one noun, or have similar vectors.

        If either has no vector, any shared lemma is enough.
        """
        if self._share_a_lemma(seed, word, "noun"):
            return True
        rows = [self._vectors.find(seed), self._vectors.find(word)]
        if None in rows:
            return self._share_a_lemma(seed, word, "any")
        first, second = unit_length(self._vectors.unit_rows(rows) - self._mean)
        return bool(first @ second >= _USED_ALIKE)

    def _share_a_lemma(self, first: str, second: str, pos: str) -> bool:
        """Return whether two words have a possible lemma in common, for the part of speech `pos`."""
        own, other = ({word.lower(), *lemma_candidates(word.lower(), pos, self._language)} for word in (first, second))
        return not own.isdisjoint(other)
