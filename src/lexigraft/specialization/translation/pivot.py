"""The pivot, which is the set of vectors in the dictionary's other language."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.sparse import coo_array

from lexigraft.lexicon.bilingual.dictionary import Dictionary, Translation
from lexigraft.lexicon.synsets import packaged_definitions
from lexigraft.specialization.spaces import normalize, require_narrow, whiten_rows
from lexigraft.text.function_words import stop_words
from lexigraft.text.inflection import lemma_candidates
from lexigraft.vectors.english import packaged_english
from lexigraft.vectors.vectors import Vectors

# Weights relative to 1 for a synset's own words. Tuned on the odd lines of the Russian benchmarks.
_BROADER = 0.15
_DEFINITION = 0.15
_OPPOSITE = -0.35
_WEIGHT_OF_A_PHRASE = 0.3  # For a phrase with no vector of its own, relative to 1 for a word.


class Pivot:
    """The vectors of the dictionary's other language, by default the packaged English ones.

    `units` has them centred and at unit length. `row_of` is a cached lookup of a term's row.
    """

    def __init__(self, vectors: Vectors | None) -> None:
        """Check that the vectors do not have too many dimensions, and whiten their unit rows into `units`."""
        vectors = vectors or packaged_english()
        require_narrow(vectors.dim, "translate")
        self.vocabulary, self.language = vectors.vocabulary, vectors.tokenizer.language
        self.units = whiten_rows(vectors.unit_rows(slice(None)), 0)
        self._stop, self.row_of = stop_words(self.language), cache(self._row_of)

    def _row_of(self, term: str) -> int | None:
        """Return the row of a term, or else that of its lemma, or None."""
        if " " in term:
            return self.vocabulary.exact(term.lower().replace(" ", "_"))
        if (row := self.vocabulary.find(term)) is not None:
            return row
        rows = map(self.vocabulary.find, lemma_candidates(term.lower(), "any", self.language))
        return next((row for row in rows if row is not None), None)

    def places(self, translations: Sequence[Translation], dictionary: Dictionary) -> tuple[np.ndarray, np.ndarray]:
        """Return each translation's unit vector in the pivot's space, and a confidence in it from 0 to 1.

        The confidence is 0 if the pivot has none of the translation's words.
        """
        definitions = packaged_definitions() if dictionary.aligned else []
        parts = [
            self._phrase_weights(each)
            if isinstance(each, str)
            else self._synset_weights(each, dictionary, definitions[each])
            for each in translations
        ]
        owners = np.repeat(np.arange(len(parts)), [len(each) for each in parts])
        rows = np.array([row for each in parts for row in each], np.int64)
        weights = np.array([weight for each in parts for weight in each.values()], np.float32)
        sums = coo_array((weights, (owners, rows)), (len(parts), len(self.units))).tocsr()
        return normalize(sums @ self.units), np.clip(sums.sum(axis=1), 0, 1)

    def _phrase_weights(self, phrase: str) -> dict[int, float]:
        """Return the pivot rows that represent a word or phrase, with their weights.

        That is its own row if it has one, and else the rows of its content words, at a low weight.
        """
        if (row := self.row_of(phrase)) is not None:
            return {row: 1}
        words = [word for word in re.findall(r"\w+", phrase) if word.lower() not in self._stop]
        rows = [row for row in map(self.row_of, words) if row is not None]
        return {row: _WEIGHT_OF_A_PHRASE / len(words) for row in rows}

    def _synset_weights(self, number: int, dictionary: Dictionary, definition: str) -> dict[int, float]:
        """Return the pivot rows that represent a synset, with their weights.

        They are those of its lemmas, its definition and its first hypernym, and of its opposite with a negative weight.
        """
        synset, weights = dictionary.synsets[number], Counter[int]()
        parts = [
            (1.0, self._lemma_weights(number, dictionary)),
            (_DEFINITION, self._phrase_weights(definition.split(";")[0])),
        ]
        parts += [(_BROADER, self._lemma_weights(int(each), dictionary)) for each in synset.hypernyms.split()[:1]]
        parts += [(_OPPOSITE, self._lemma_weights(int(each), dictionary)) for each in synset.opposites.split()[:1]]
        for share, part in parts:
            total = sum(part.values())
            weights.update({row: share * weight / total for row, weight in part.items()})
        return dict(weights)

    def _lemma_weights(self, number: int, dictionary: Dictionary) -> dict[int, float]:
        """Return the pivot rows of a synset's lemmas, each weighted by how common this sense is for that lemma.

        A word's vector mostly reflects its common senses.
        """
        synset = dictionary.synsets[number]
        rows = (self.vocabulary.exact(lemma) for lemma in synset.lemmas.split())
        return {row: 1 / (1 + int(rank)) for row, rank in zip(rows, synset.ranks.split()) if row is not None}
