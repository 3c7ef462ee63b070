"""A text's words as they are counted for finding terms: lower-cased, and with inflected forms grouped."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, cached_property

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.pieces import Piece
from lexigraft.corpus.word_classes import english_classes, english_lemmas, fold_case, parsed_wordnet
from lexigraft.terminology.spellings import plain_spelling
from lexigraft.terminology.typography import Typography
from lexigraft.text.function_words import stop_words
from lexigraft.text.inflection import is_known, lemma_candidates

# Finding a lemma is slow, and the rarer words of a large text are in no term that is worth listing.
_WORDS_WITH_FORMS = 50_000
_NO_PLURALS = ("ss", "us", "is", "ics", "news", "species", "means", "windows", "aids", "https")
NOUNS_HAVE_CAPITALS = ("de", "lb")
# The endings that are tried on a long word that the dictionary lacks, as it does most of a field's compounds.
_ENDINGS = {"de": ("n", "s", "e", "en", "es")}
_SHORTEST_STEM = 6
# A German adjective has a capital inside a name, as in `Beratender Ausschuss`, and must not be taken for a noun.
_ADJECTIVE = re.compile("....(end|isch|lich|ig)e[mnrs]?$")
# A slash makes one term of two names if it joins them this often, and in this share of the rarer one's uses.
_FEWEST_SLASHED, _LEAST_SHARE_SLASHED = 3, 0.3


class CorpusWords:
    """The words of a case-preserving corpus, lower-cased and grouped by lemma.

    Attributes:
        words: The distinct words in lower case.
        counts: The number of occurrences of each of `words`.
        folded: For each of the corpus's word ids, its position in `words`.
        lemmas: For each of `words`, the position of its commonest inflected form.
        typography: The abbreviations, headings and slashes of the original text.
        slashed: The pairs of positions in `words` that a slash joins into one term, as in `HIV/AIDS`.
    """

    def __init__(self, corpus: Corpus, language: str) -> None:
        """Merge the words that differ only in case, map the common ones to lemmas, and scan the text's typography.

        `folded` gives the row in `words` for each token id. `lemmas` gives, for each row, the row of its lemma's
        commonest form.
        """
        self._tokenizer, self._language = corpus.vocabulary.tokenizer.for_running_text(), language
        self.words, self.folded = fold_case(corpus)
        self.counts = np.bincount(self.folded[: len(corpus.counts)], corpus.counts, len(self.words))
        rarest_first = np.argsort(corpus.counts, kind="stable")
        usual = dict(zip(self.folded[rarest_first].tolist(), rarest_first.tolist()))
        rows, stop = np.argsort(-self.counts, kind="stable")[:_WORDS_WITH_FORMS].tolist(), stop_words(language)
        rows = [row for row in rows if self.words[row] not in stop]
        self._usual_case = {self.words[row]: corpus.types[usual[row]] for row in rows if row in usual}
        self._lemma = cache(self._find_lemma)
        commonest: dict[str, int] = {}
        self.lemmas = np.arange(len(self.words), dtype=np.int32)
        self.lemmas[rows] = [commonest.setdefault(self._lemma(self.words[row]), row) for row in rows]
        self.typography = Typography(corpus, language)
        self.slashed = {
            (pair[0], pair[1])
            for names, times in self.typography.slashed.items()
            if times >= _FEWEST_SLASHED and -1 not in (pair := self._rows_of(names))
            if times >= _LEAST_SHARE_SLASHED * self.counts[pair].min()
        }

    def read(self, text: str) -> tuple[int, ...]:
        """Tokenise a text, and return the lemma id of each word, or an empty tuple if the corpus lacks any of them."""
        rows = self._rows_of(self._tokenizer.words(text))
        return () if -1 in rows else tuple(self.lemmas[rows].tolist())

    def among(self, listed: Iterable[str]) -> np.ndarray:
        """Return a mask of the `words` that are in `listed`."""
        return self.values_of(dict.fromkeys(listed, 1)) > 0

    def values_of(self, values: Mapping[str, int]) -> np.ndarray:
        """Convert a mapping from words to numbers into an array aligned with `words`, with 0 for missing words."""
        found, known = np.zeros(len(self.words)), [word for word in values if word in self._rows]
        found[[self._rows[word] for word in known]] = [values[word] for word in known]
        return found

    def joinable(self, piece: Piece) -> np.ndarray:
        """Return a mask of the piece's tokens after which a term may continue.

        A sentence end or punctuation stops a term, except the slash in a pair such as `HIV/AIDS`.
        """
        paused = piece.paused()
        if self.slashed:
            opens = np.zeros(len(self.words), bool)
            opens[[first for first, _ in self.slashed]] = True
            places, paused = np.flatnonzero(opens[self.folded][piece.tokens[:-1]]), paused.copy()
            pairs = zip(*(self.folded[piece.tokens[places + step]].tolist() for step in (0, 1)))
            paused[places[[pair in self.slashed for pair in pairs]]] = False
        return np.asarray(piece.goes_on() & ~paused)

    def variant_key(self, term: tuple[int, ...]) -> str:
        """Return a key that is equal for a term's spelling variants, such as `data types` and `datatype`.

        Outside English, only the last word is lemmatised, because an inflected word before it is no part of a compound:
        `Euroopan neuvosto` is not `Eurooppa-neuvosto`.
        """
        *before, last = (self.words[row] for row in term)
        lemmas = [*(map(self._lemma, before) if self._language == "en" else before), self._lemma(last)]
        return "".join(map(self._normalize_spelling, lemmas))

    def key_of(self, text: str) -> str:
        """Return a key that is equal for a term's inflections and spelling variants, even if the corpus lacks it."""
        words = map(self._tokenizer.lower, self._tokenizer.words(text.replace("_", " ")))
        return "".join(self._normalize_spelling(self._lemma(word)) for word in words)

    def is_base_form(self, word: str) -> bool:
        """Return whether a word is its own lemma."""
        return self._lemma(self._tokenizer.lower(word)) == self._tokenizer.lower(word).casefold()

    def _find_lemma(self, word: str) -> str:
        """Return the lemma of a lower-case word: its singular in English, and otherwise the dictionary's lemma.

        A long German word that the dictionary lacks loses its ending, if the text has the shorter word.
        """
        if not word[-1:].isalpha():
            return word
        if self._language == "en":
            return _singular(word, self._usual_case)
        # The dictionary tells the noun `Rat` from the verb `rat` by its capital.
        written = self._usual_case.get(word, word.capitalize())
        is_noun = self._language in NOUNS_HAVE_CAPITALS and written[0].isupper() and not _ADJECTIVE.search(word)
        written = written.capitalize() if is_noun else word
        lemma = lemma_candidates(written, "any", self._language)[0]
        if lemma == word and not is_known(written, self._language):
            stems = (word.removesuffix(ending) for ending in _ENDINGS.get(self._language, ()) if word.endswith(ending))
            if stem := next((each for each in stems if len(each) >= _SHORTEST_STEM and each in self._usual_case), None):
                return self._lemma(stem)
        return lemma.casefold()

    def _normalize_spelling(self, word: str) -> str:
        """Remove a word's hyphens and, in English, normalise variants such as British and American spellings."""
        if self._language == "en" and word.replace("-", "").isalpha() and word.isascii():
            return plain_spelling(word, "en")
        return word.replace("-", "")

    def _rows_of(self, words: Iterable[str]) -> list[int]:
        """Return the index of each word, once lower-cased, in `self.words`, or -1 if it is not there."""
        return [self._rows.get(self._tokenizer.lower(word), -1) for word in words]

    @cached_property
    def _rows(self) -> dict[str, int]:
        """Map each of `words` to its index."""
        return dict(zip(self.words, range(len(self.words))))


def _singular(word: str, usual: Mapping[str, str]) -> str:
    """Return the singular of an English plural noun. Any other word, such as a verb form, is returned unchanged.

    `usual` maps the text's lower-case words to their usual capitalisation.
    """
    written, nouns = usual.get(word, word), english_lemmas()["noun"]
    if acronym := re.fullmatch(r"(.*[A-Z]{2}\d*)e?s", written):
        return acronym[1].lower()
    forms = [] if word.endswith(_NO_PLURALS) else lemma_candidates(word, "noun", "en")
    if re.search("[a-z][A-Z]", written):  # `readLines` is not the plural of `readline`.
        return next((each for each in forms if usual.get(each) == written[: len(each)]), word)
    if word in nouns:  # `alias` is not the plural of `alia`, and `data` is a word of its own.
        forms = [each for each in forms if each in nouns]
    elif word in _irregular_plurals():
        forms.append(_irregular_plurals()[word])
    adjectives = english_lemmas()["adjective"]  # One that has a plural is a noun too, as `executable` is.
    forms.sort(key=lambda each: (each not in usual, each not in nouns))
    return next(
        (each for each in forms if "noun" in english_classes(each) or (each in usual and each in adjectives)), word
    )


@cache
def _irregular_plurals() -> dict[str, str]:
    """Map each of WordNet's irregular plurals to its singular."""
    return {form: lemma for pos, form, lemma in parsed_wordnet().irregular_forms if pos == "noun"}
