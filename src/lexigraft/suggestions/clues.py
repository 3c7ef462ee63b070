"""Evidence from spelling and from the text for or against two words being synonyms."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.occurrences import ListCooccurrences, find_examples
from lexigraft.suggestions.statements import Statement, Statements
from lexigraft.terminology.abbreviations import is_abbreviation
from lexigraft.terminology.spellings import are_of_a_series, differing_words, is_fragment, pieces, plain_spelling
from lexigraft.text.inflection import lemma_candidates
from lexigraft.text.vocabulary import Vocabulary

# What each kind of evidence adds to a cosine. Tuned on terms held out of the Disease Ontology, with seeds other than
# those of the manual's figures.
_STATED = 0.4
_LEAST_CONFIDENCE = 0.4  # A statement of another name is ignored below this confidence.
_BRACKETED = 0.15
_SPELT_ALIKE = 0.4
_INITIALS = 0.15
_SHARED_LETTERS = 0.2  # Multiplies the share of character trigrams that two terms have in common.
_LISTED = -0.35
_SURELY_SIBLINGS = -1.0
RULED_OUT = -2.0
# Two words get the full list score once they are listed together in this share of the rarer one's uses, plus a few.
_SHARE_OF_A_LIST = 0.1
_FEWEST_FOR_A_LIST = 3
_SHARE_OF_SENTENCES = 0.3
_SAMPLES_OF_A_SPELLING = 5


class SynonymEvidence:
    """The evidence on whether pairs of words are synonyms. Words are rows of the `vocabulary`.

    `lemmas` has the row of each word's lemma. Abbreviations and words in brackets are indexed by row only with
    `for_each_term`, which means that the sheet lists candidates for each term of a lexicon.
    """

    def __init__(
        self, vocabulary: Vocabulary, language: str, lemmas: np.ndarray, corpus: Corpus | None, for_each_term: bool
    ) -> None:
        """Collect the abbreviations, other names and lists in `corpus`, if there is one, and index them by row."""
        self.vocabulary, self.language, self.lemmas = vocabulary, language, lemmas
        self.statements = Statements(corpus, vocabulary, language, with_brackets=for_each_term)
        self._corpus, self._lists = corpus, ListCooccurrences(corpus, vocabulary) if corpus else None
        sure = [
            each for each in self.statements.other_names.values() if max(each.sentences.values()) >= _LEAST_CONFIDENCE
        ]
        self._abbreviations = self._index_by_rows(self.statements.abbreviations.values() if for_each_term else ())
        self._other_names = self._index_by_rows(sure)
        self._bracketed = self._index_by_rows(self.statements.bracketed.values())

    def extra_candidates(self, term: int) -> set[int]:
        """Return the rows to consider for a term however distant their vectors: those stated in the text or spelt
        alike.
        """
        alike = self._spelt_alike[self._plain_singular(self.vocabulary.words[term])]
        return {*self._abbreviations[term], *self._other_names[term], *self._bracketed[term], *alike} - {term}

    def statement(self, term: int, other: int) -> Statement | None:
        """Return where the text gives one row as the other's abbreviation or other name, or None."""
        return self._abbreviations[term].get(other) or self._other_names[term].get(other)

    def kind(self, term: int, other: int) -> str:
        """Classify a pair of rows as `inflection`, `abbreviation`, `spelling` or `synonym`."""
        words = self.vocabulary.words
        if self.lemmas[term] == self.lemmas[other] and self.plain(words[term]) != self.plain(words[other]):
            return "inflection"
        if other in self._abbreviations[term]:
            return "abbreviation"
        return self.kind_by_spelling(words[term], words[other])

    def kind_by_spelling(self, first: str, second: str) -> str:
        """Classify two terms, by their spelling alone, as `spelling` variants, an `inflection`, or else `synonym`."""
        if self.plain(first) == self.plain(second):
            return "spelling"
        if not self._base_spellings(first).isdisjoint(self._base_spellings(second)):
            return "inflection"
        own, theirs = self.singular_pieces(first), self.singular_pieces(second)
        return "spelling" if len(own) > 1 and own == theirs else "synonym"

    def plain(self, term: str) -> str:
        """Return a key that is equal for spelling variants of the term, such as tumour and tumor."""
        return plain_spelling(term, self.language)

    def is_ruled_out(self, first: str, second: str) -> bool:
        """Return whether two terms cannot be synonyms: one is a fragment of the other, or both belong to a series."""
        own, theirs = self.singular_pieces(first), self.singular_pieces(second)
        return self.plain(first) != self.plain(second) and (is_fragment(own, theirs) or are_of_a_series(own, theirs))

    def singular_pieces(self, term: str) -> tuple[str, ...]:
        """Split a term into its words and numbers, each with a final s removed and its spelling normalised."""
        return tuple(self.plain(word.removesuffix("s") if len(word) > 3 else word) for word in pieces(term))

    def weights(self, term: int, candidates: np.ndarray) -> np.ndarray:
        """Return the bonus or penalty that the evidence adds to each candidate's score as a synonym of `term`.

        A candidate that is a fragment of the term, or contains it, gets `RULED_OUT`.
        """
        words, listed = self.vocabulary.words, self.listed(term, candidates)
        own, weights = words[term], np.zeros(len(candidates), np.float32)
        for place, row in enumerate(candidates.tolist()):
            other = words[row]
            if self.statement(term, row):
                weights[place] = _STATED
            elif self._plain_singular(own) == self._plain_singular(other) or self.plain(own) == self.plain(other):
                weights[place] = _SPELT_ALIKE
            elif is_fragment(self.singular_pieces(own), self.singular_pieces(other)):
                weights[place] = RULED_OUT
            elif self.is_ruled_out(own, other) or (listed[place] == 1 and row not in self._bracketed[term]):
                weights[place] = _SURELY_SIBLINGS
            elif row in self._bracketed[term]:
                weights[place] = _BRACKETED
            else:
                initials = is_abbreviation(own, other) or is_abbreviation(other, own)
                siblings = max(listed[place], self.contrast_score(own, other))
                weights[place] = _INITIALS * initials + _LISTED * siblings
                weights[place] += (
                    _SHARED_LETTERS * (1 - siblings) * _trigram_similarity(self.plain(own), self.plain(other))
                )
        return weights

    def listed(self, term: int, candidates: np.ndarray) -> np.ndarray:
        """Score from 0 to 1 how often the text lists or contrasts each candidate with the term, as in `men and women`.

        A high score is evidence against their being synonyms.
        """
        if self._lists is None:
            return np.zeros(len(candidates))
        uses = np.minimum(self._lists.uses[term], self._lists.uses[candidates])
        return np.minimum(1, self._lists.times(term, candidates) / (_FEWEST_FOR_A_LIST + _SHARE_OF_A_LIST * uses))

    def share_sentences(self, term: int, other: int) -> bool:
        """Return whether two words often occur in the same sentence, which synonyms rarely do."""
        return self._lists is not None and self._lists.share_of_sentences(term, other) > _SHARE_OF_SENTENCES

    def written_as_code(self, words: list[str]) -> set[str]:
        """Return the `words` that the text writes in capitals, like `COM`, or as a function call, like `eval()`."""
        examples = find_examples(words, self._corpus, _SAMPLES_OF_A_SPELLING) if self._corpus and words else {}
        return {
            word for word, each in examples.items() if each.spelling.isupper() or f"{each.spelling}(" in each.quote.text
        }

    def contrast_score(self, first: str, second: str) -> float:
        """Score from 0 to 1 how often the text lists together the two words by which two multi-word terms differ.

        For `acute pain` and `chronic pain`, those are `acute` and `chronic`. Return 0 unless the terms differ by
        exactly one word.
        """
        own, theirs = differing_words(pieces(first), pieces(second))
        if len(own) != 1 or len(theirs) != 1 or len(pieces(first)) == 1:
            return 0
        word, other = self.vocabulary.find(own[0]), self.vocabulary.find(theirs[0])
        return 0 if word is None or other is None else float(self.listed(word, np.array([other]))[0])

    def _plain_singular(self, term: str) -> str:
        """Return a key that is equal for a term's spelling variants and its plural in s."""
        return "".join(self.singular_pieces(term))

    def _base_spellings(self, term: str) -> set[str]:
        """Return the normalised spellings of a term and, in English, of its possible singulars."""
        forms = [term, *lemma_candidates(term.casefold(), "noun", "en")] if self.language == "en" else [term]
        return set(map(self.plain, forms))

    @cached_property
    def _spelt_alike(self) -> dict[str, list[int]]:
        """Group the vocabulary's rows by a key that ignores spelling variants and plurals."""
        rows = defaultdict(list)
        for row, word in enumerate(self.vocabulary.words):
            rows[self._plain_singular(word)].append(row)
        return rows

    def _index_by_rows(self, statements: Iterable[Statement]) -> dict[int, dict[int, Statement]]:
        """Index statements by the rows of their two terms, in both directions, skipping terms that have no row."""
        found: dict[int, dict[int, Statement]] = defaultdict(dict)
        for each in statements:
            first, second = self.vocabulary.find(each.first), self.vocabulary.find(each.second)
            if first is not None and second is not None and first != second:
                found[first].setdefault(second, each)
                found[second].setdefault(first, each)
        return found


def _trigram_similarity(first: str, second: str) -> float:
    """Return the Dice coefficient of the two strings' sets of character trigrams."""
    own, theirs = ({text[at : at + 3] for at in range(len(text) - 2)} for text in (first, second))
    return 2 * len(own & theirs) / max(1, len(own) + len(theirs))
