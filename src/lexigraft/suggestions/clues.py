"""What spelling and the text itself say for or against two words' being synonyms."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.occurrences import Lists, examples_of
from lexigraft.suggestions.statements import Statement, Statements
from lexigraft.terminology.abbreviations import is_abbreviation
from lexigraft.terminology.spellings import are_of_a_series, differing, is_fragment, pieces, plain_spelling
from lexigraft.text.inflection import lemma_candidates
from lexigraft.text.vocabulary import Vocabulary

# What each adds to a cosine. Tuned on terms held out of the Disease Ontology, with other seeds than the manual's.
_STATED = 0.4
_SURE = 0.4  # A sentence that gives another name less surely than this is no statement.
_BRACKETED = 0.15
_SPELT_ALIKE = 0.4
_INITIALS = 0.15
_SHARED_LETTERS = 0.2  # For the share of their runs of three letters that both have.
_LISTED = -0.35
_SURELY_SIBLINGS = -1.0
RULED_OUT = -2.0
# Two words count as listed in full once they stand together in this share of the rarer one's uses, and a few more.
_SHARE_OF_A_LIST = 0.1
_FEWEST_FOR_A_LIST = 3
_SHARE_OF_SENTENCES = 0.3
_SAMPLES_OF_A_SPELLING = 5


class Clues:
    """The evidence on pairs of words, which are rows of the `vocabulary`. `lemmas` has the row of each word's lemma.

    Only a sheet that is made `for_each_term` of a lexicon weighs the words that the text puts in brackets.
    """

    def __init__(
        self, vocabulary: Vocabulary, language: str, lemmas: np.ndarray, corpus: Corpus | None, for_each_term: bool
    ) -> None:
        self.vocabulary, self.language, self.lemmas = vocabulary, language, lemmas
        self.statements = Statements(corpus, vocabulary, language, with_brackets=for_each_term)
        self._corpus, self._lists = corpus, Lists(corpus, vocabulary) if corpus else None
        sure = [each for each in self.statements.other_names.values() if max(each.sentences.values()) >= _SURE]
        self._abbreviations = self._by_rows(self.statements.abbreviations.values() if for_each_term else ())
        self._other_names = self._by_rows(sure)
        self._bracketed = self._by_rows(self.statements.bracketed.values())

    def leads(self, term: int) -> set[int]:
        """The words that are worth weighing for a term, however far their vectors are."""
        alike = self._spelt_alike[self._plain_singular(self.vocabulary.words[term])]
        return {*self._abbreviations[term], *self._other_names[term], *self._bracketed[term], *alike} - {term}

    def statement(self, term: int, other: int) -> Statement | None:
        return self._abbreviations[term].get(other) or self._other_names[term].get(other)

    def kind(self, term: int, other: int) -> str:
        words = self.vocabulary.words
        if self.lemmas[term] == self.lemmas[other] and self.plain(words[term]) != self.plain(words[other]):
            return "inflection"
        if other in self._abbreviations[term]:
            return "abbreviation"
        return self.kind_by_spelling(words[term], words[other])

    def kind_by_spelling(self, first: str, second: str) -> str:
        if self.plain(first) == self.plain(second):
            return "spelling"
        if not self._bases(first).isdisjoint(self._bases(second)):
            return "inflection"
        own, theirs = self.singular_pieces(first), self.singular_pieces(second)
        return "spelling" if len(own) > 1 and own == theirs else "synonym"

    def plain(self, term: str) -> str:
        return plain_spelling(term, self.language)

    def rule_out(self, first: str, second: str) -> bool:
        """Whether one is the other's fragment, or both are of a series."""
        own, theirs = self.singular_pieces(first), self.singular_pieces(second)
        return self.plain(first) != self.plain(second) and (is_fragment(own, theirs) or are_of_a_series(own, theirs))

    def singular_pieces(self, term: str) -> tuple[str, ...]:
        return tuple(self.plain(word.removesuffix("s") if len(word) > 3 else word) for word in pieces(term))

    def weights(self, term: int, candidates: np.ndarray) -> np.ndarray:
        """What to add to each candidate's score."""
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
            elif self.rule_out(own, other) or (listed[place] == 1 and row not in self._bracketed[term]):
                weights[place] = _SURELY_SIBLINGS
            elif row in self._bracketed[term]:
                weights[place] = _BRACKETED
            else:
                initials = is_abbreviation(own, other) or is_abbreviation(other, own)
                siblings = max(listed[place], self.differ_by_siblings(own, other))
                weights[place] = _INITIALS * initials + _LISTED * siblings
                weights[place] += _SHARED_LETTERS * (1 - siblings) * _shared_letters(self.plain(own), self.plain(other))
        return weights

    def listed(self, term: int, candidates: np.ndarray) -> np.ndarray:
        """From 0 to 1, how surely the text lists or contrasts each with the term, as it does not synonyms."""
        if self._lists is None:
            return np.zeros(len(candidates))
        uses = np.minimum(self._lists.uses[term], self._lists.uses[candidates])
        return np.minimum(1, self._lists.times(term, candidates) / (_FEWEST_FOR_A_LIST + _SHARE_OF_A_LIST * uses))

    def share_sentences(self, term: int, other: int) -> bool:
        """Return whether two words often stand in one sentence. Writers choose between synonyms, and use one."""
        return self._lists is not None and self._lists.share_of_sentences(term, other) > _SHARE_OF_SENTENCES

    def written_as_code(self, words: list[str]) -> set[str]:
        """Return those of the words that the text writes in capitals, as `COM`, or as a function, as `eval()`."""
        examples = examples_of(words, self._corpus, _SAMPLES_OF_A_SPELLING) if self._corpus and words else {}
        return {
            word for word, each in examples.items() if each.spelling.isupper() or f"{each.spelling}(" in each.quote.text
        }

    def differ_by_siblings(self, first: str, second: str) -> float:
        """The same for the one word in which two terms differ, as `acute pain` and `chronic pain` do."""
        own, theirs = differing(pieces(first), pieces(second))
        if len(own) != 1 or len(theirs) != 1 or len(pieces(first)) == 1:
            return 0
        word, other = self.vocabulary.find(own[0]), self.vocabulary.find(theirs[0])
        return 0 if word is None or other is None else float(self.listed(word, np.array([other]))[0])

    def _plain_singular(self, term: str) -> str:
        return "".join(self.singular_pieces(term))

    def _bases(self, term: str) -> set[str]:
        """Its plain spelling, with and without an English plural."""
        forms = [term, *lemma_candidates(term.casefold(), "noun", "en")] if self.language == "en" else [term]
        return set(map(self.plain, forms))

    @cached_property
    def _spelt_alike(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, word in enumerate(self.vocabulary.words):
            rows[self._plain_singular(word)].append(row)
        return rows

    def _by_rows(self, statements: Iterable[Statement]) -> dict[int, dict[int, Statement]]:
        found: dict[int, dict[int, Statement]] = defaultdict(dict)
        for each in statements:
            first, second = self.vocabulary.find(each.first), self.vocabulary.find(each.second)
            if first is not None and second is not None and first != second:
                found[first].setdefault(second, each)
                found[second].setdefault(first, each)
        return found


def _shared_letters(first: str, second: str) -> float:
    own, theirs = ({text[at : at + 3] for at in range(len(text) - 2)} for text in (first, second))
    return 2 * len(own & theirs) / max(1, len(own) + len(theirs))
