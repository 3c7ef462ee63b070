"""A text's words as terms are counted: in lower case, and with the forms of a word as one."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.word_classes import english_classes, fold_case
from lexigraft.terminology.spellings import plain_spelling
from lexigraft.text.function_words import stop_words
from lexigraft.text.inflection import families, lemma_candidates

# Finding a lemma is slow, and the rarer words of a large text are in no term that is worth listing.
_WORDS_WITH_FORMS = 50_000
_NO_PLURALS = ("ss", "us", "is", "ics", "news", "species", "means", "windows", "aids", "https")


class Words:
    """The words of a corpus that keeps their case.

    Attributes:
        words: The distinct words in lower case.
        folded: For each of the corpus's word ids, its position in `words`.
        lemmas: For each of `words`, the position of its commonest inflected form.
    """

    def __init__(self, corpus: Corpus, language: str) -> None:
        self._tokenizer, self._language = corpus.vocabulary.tokenizer.for_running_text(), language
        self.words, self.folded = fold_case(corpus)
        counts = np.bincount(self.folded[: len(corpus.counts)], corpus.counts, len(self.words))
        rows, stop = np.argsort(-counts, kind="stable")[:_WORDS_WITH_FORMS].tolist(), stop_words(language)
        rows = [row for row in rows if self.words[row] not in stop]
        common = [self.words[row] for row in rows]
        self._names = dict(zip(rows, _singulars(common) if language == "en" else families(common, language)))
        commonest: dict[str, int] = {}
        self.lemmas = np.arange(len(self.words), dtype=np.int32)
        self.lemmas[rows] = [commonest.setdefault(name, row) for row, name in self._names.items()]
        self._plain_word = cache(self._spell_plainly)

    def read(self, text: str) -> tuple[int, ...]:
        """Return the `lemmas` of a text's words, or nothing if the corpus lacks one of them."""
        rows = [self._rows.get(self._tokenizer.lower(word), -1) for word in self._tokenizer.words(text)]
        return () if -1 in rows else tuple(self.lemmas[rows].tolist())

    def among(self, listed: Iterable[str]) -> np.ndarray:
        """Return whether each of `words` is one of the `listed`."""
        found = np.zeros(len(self.words), bool)
        found[[self._rows[word] for word in listed if word in self._rows]] = True
        return found

    def variant_key(self, term: tuple[int, ...]) -> str:
        """Return a key that a term shares with its other spellings, as `data types` does with `datatype`."""
        return "".join(map(self._plain_word, term))

    def _spell_plainly(self, row: int) -> str:
        name = self._names.get(row, self.words[row])
        if self._language == "en" and name.replace("-", "").isalpha() and name.isascii():
            return plain_spelling(name, "en")
        return name.replace("-", "")

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words))))


def _singulars(words: Sequence[str]) -> list[str]:
    """Undo English plurals. Verbs' forms stay, as `logging` is no `log`."""
    present = set(words)

    def singular(word: str) -> str:
        if word.endswith(_NO_PLURALS):
            return word
        forms = sorted(lemma_candidates(word, "noun", "en"), key=lambda each: each not in present)
        return next((each for each in forms if "noun" in english_classes(each)), word)

    return list(map(singular, words))
