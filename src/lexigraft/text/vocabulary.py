"""The vocabulary: words with their counts, and the rules for looking up text that a user typed."""

import operator
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import pairwise, starmap
from typing import Any

import numpy as np

from lexigraft.io.lines import normalize_nfc
from lexigraft.text.function_words import stop_words
from lexigraft.text.segmenters import SEGMENTED
from lexigraft.text.stems import Stems, stems_for
from lexigraft.text.tokenizer import Tokenizer, lexicon_key, term_key

MOST_TERM_WORDS = 5
_CHUNKS_REMEMBERED = 1 << 17
# The count that is assumed for a word if neither counts nor the order of the words show its frequency.
_USUAL_COUNT = 30
_FIRST_WORDS = 100
# The share of adjacent words in order that marks a list as alphabetical. Other collations than Python's swap a few.
_SORTED = 0.85
_STANDARD_ERRORS = 3
_JOINTS = re.compile(r"[-_.'&]")


class Vocabulary:
    """An ordered list of words, with their counts and the tokeniser that produced them.

    `counts` is None if the text behind the words is not known.
    """

    def __init__(
        self, words: Iterable[str], counts: np.ndarray | None = None, tokenizer: Tokenizer | None = None
    ) -> None:
        self.words = list(words)
        self.counts = counts
        self.stored_tokenizer = tokenizer
        self._words_of_chunks: dict[str, list[str]] = {}

    @classmethod
    def counted(cls, words: list[str], counts: Mapping[str, int], tokenizer: Tokenizer | None) -> "Vocabulary":
        """Build a vocabulary with counts looked up in a mapping, or with no counts if the mapping lacks any word."""
        known = all(word in counts for word in words)
        return cls(words, np.array([counts[word] for word in words], np.int64) if known else None, tokenizer)

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """Return the tokeniser that produced the words or, if none was stored, one inferred from them."""
        return self.stored_tokenizer or Tokenizer.matching(self.words)

    @property
    def frequencies(self) -> np.ndarray:
        """Return each word's count as a float of at least 1, or an estimate if there are no counts.

        If the words are ordered by frequency, the estimate follows Zipf's law, with 5 for the last word. Otherwise all
        words get the same middling count, except stop words.
        """
        if self.counts is not None:
            return np.maximum(self.counts, 1).astype(np.float64)
        if self.is_by_frequency:
            return 5 * len(self) / np.arange(1, len(self) + 1)
        grammar = np.array([word.lower() in stop_words(self.tokenizer.language) for word in self.words])
        return np.where(grammar, max(_USUAL_COUNT, len(self)), _USUAL_COUNT).astype(np.float64)

    @cached_property
    def shares(self) -> np.ndarray:
        """Return each word's share of the text, by `frequencies`."""
        frequencies = self.frequencies
        return np.asarray(frequencies / frequencies.sum())

    @cached_property
    def is_by_frequency(self) -> bool:
        """Return whether the words seem to be ordered by descending frequency. With counts, that is assumed.

        Without counts, the first words must not be in alphabetical order and, in a large vocabulary, must be shorter
        than average, as common words are in any language.
        """
        if self.counts is not None:
            return True
        first = self.words[:_FIRST_WORDS]
        for keys in (first, [word.casefold() for word in first]):
            rising = sum(starmap(operator.lt, pairwise(keys)))
            if len(first) > 2 and max(rising, len(first) - 1 - rising) > _SORTED * (len(first) - 1):
                return False
        lengths = np.array([len(word) for word in self.words[:: len(self) // 10_000 + 1]])
        if len(self) < 10 * _FIRST_WORDS or not lengths.std():
            return True
        shorter_by = lengths.mean() - np.mean([len(word) for word in first])
        return bool(shorter_by > _STANDARD_ERRORS * lengths.std() / len(first) ** 0.5)

    def sample(self, count: int) -> list[str]:
        """Return up to `count` words: the commonest or, if the order is not by frequency, evenly spaced ones."""
        return self.words[:count] if self.is_by_frequency else self.words[:: len(self) // count + 1]

    def subset(self, rows: Any, words: Iterable[str] | None = None) -> "Vocabulary":
        """Return a vocabulary of the given rows, with their counts. `words`, if given, replaces their spellings."""
        counts = None if self.counts is None else self.counts[rows]
        if words is None:
            words = self.words[rows] if isinstance(rows, slice) else [self.words[row] for row in rows]
        return Vocabulary(words, counts, self.stored_tokenizer)

    def exact(self, word: str) -> int | None:
        """Return the row of exactly this spelling, or None. Composed and decomposed accents count as equal."""
        index = self._index.get(word)
        return self._composed_index.get(normalize_nfc(word)) if index is None and not word.isascii() else index

    def find(self, word: str) -> int | None:
        """Return the row of a word or term, or None. Try it as written, as the tokeniser reads it, and in any case."""
        row = self._index.get(word)
        if row is not None:
            return row
        if word.isascii() and word.isalpha():
            row = self._index.get(self.tokenizer.lower(word))
            return self._folded_index.get(word.lower()) if row is None else row
        for form in self._lookup_forms(word):
            for row in (
                self.exact(form),
                self.exact(self.tokenizer.lower(form)),
                self._folded_index.get(lexicon_key(form)),
            ):
                if row is not None:
                    return row
        return None

    def rows_by_stems(self, word: str) -> list[int]:
        """Return, for each of a word's stems, the row of the first word that has just that stem, if there is one."""
        return [row for stem in self._stems.of(word) if (row := self._by_stem.get(stem)) is not None]

    def read(self, text: str) -> list[str]:
        """Tokenise raw text into words, joining the longest multi-word terms that the vocabulary has.

        An unknown compound is split into its parts if any of them is known.
        """
        known, words = self._words_of_chunks, []
        for chunk in self._chunks(text):
            if (own := known.get(chunk)) is None:
                if len(known) >= _CHUNKS_REMEMBERED:
                    known.clear()
                own = known[chunk] = self._chunk_words(chunk)
            words += own
        return self._join_terms(words)

    def read_each(self, texts: Iterable[str]) -> Iterator[list[str]]:
        """Tokenise each text into a list of words, as `read` does."""
        return map(self.read, texts)

    def _join_terms(self, words: list[str]) -> list[str]:
        """Replace each sequence of words that is a known term by its token, from left to right and longest first."""
        firsts, anywhere = self._term_starts, self.tokenizer.language in SEGMENTED
        read: list[str] = []
        done = 0
        for place in [place for place, word in enumerate(words[:-1]) if anywhere or word.lower() in firsts]:
            if place >= done and (size := self._term_size(words[place : place + MOST_TERM_WORDS])) > 1:
                read += [*words[done:place], term_key(words[place : place + size])]
                done = place + size
        return read + words[done:]

    def _lookup_forms(self, word: str) -> Iterator[str]:
        """Yield the forms under which to look a word up: as written, normalised, and tokenised and joined as a term."""
        yield word
        tokenizer = self.tokenizer
        if whole := tokenizer.normalize(word):
            yield whole
        # A term in a script without spaces is its own key, so no segmenter is needed here.
        if tokenizer.splitter != "whitespace" or " " in word:
            tokens = (token for chunk in word.split() for token in tokenizer.cut(chunk))
            if words := [each for token in tokens if (each := self._raw_text_tokenizer.normalize(token))]:
                yield term_key(words)

    def _chunks(self, text: str) -> list[str]:
        """Split text at white space or, in a language that needs a segmenter, into the tokeniser's tokens."""
        return self.tokenizer.tokens(text) if self.tokenizer.language in SEGMENTED else text.split()

    def _chunk_words(self, chunk: str) -> list[str]:
        """Tokenise and normalise one chunk. An unknown compound is split into its parts if any of them is known."""
        tokenizer = self._raw_text_tokenizer
        if chunk.isalpha() or (self.tokenizer.splitter == "whitespace" and self._is_key(chunk)):
            return [word] if (word := tokenizer.normalize(chunk)) else []
        words: list[str] = []
        for word in filter(None, map(tokenizer.normalize, tokenizer.cut(chunk))):
            parts = [] if word.isalpha() or self._is_key(word) else list(filter(None, _JOINTS.split(word)))
            words += parts if any(map(self._is_key, parts)) else [word]
        return words

    def _is_key(self, word: str) -> bool:
        """Return whether the vocabulary has the word, exactly or in another case or Unicode form."""
        return word in self._index or lexicon_key(word) in self._folded_index

    def _term_size(self, words: list[str]) -> int:
        """Return how many of the first `words` form the longest known term, or 1 if they begin none."""
        for size in range(len(words), 1, -1):
            if self._is_key(term_key(words[:size])):
                return size
        return 1

    @cached_property
    def _raw_text_tokenizer(self) -> Tokenizer:
        """Return the tokeniser for raw text, which drops punctuation even if the vocabulary has punctuation keys."""
        return replace(self.tokenizer, drop_punctuation=True)

    @property
    def _stems(self) -> Stems:
        return stems_for(self.tokenizer)

    @cached_property
    def _by_stem(self) -> dict[str, int]:
        """Map each word's stems, joined by spaces, to the first row that has them."""
        return _first_rows([" ".join(self._stems.of(word)) for word in self.words])

    @cached_property
    def _term_starts(self) -> set[str]:
        """Return the case-folded first words of all the multi-word terms, with and without a possessive."""
        firsts = {key.partition("_")[0] for key in self._folded_index if "_" in key}
        return firsts | {first.removesuffix("'s") for first in firsts}

    @cached_property
    def _index(self) -> dict[str, int]:
        """Map each word to its first row."""
        return _first_rows(self.words)

    @cached_property
    def _composed_index(self) -> dict[str, int]:
        """Map each word, with its accents composed, to its first row."""
        return _first_rows([normalize_nfc(word) for word in self.words])

    @cached_property
    def _folded_index(self) -> dict[str, int]:
        """Map each word's `lexicon_key`, which ignores case and Unicode variants, to its first row."""
        keys = [word if (key := lexicon_key(word)) == word else key for word in self.words]
        return self._index if keys == self.words else _first_rows(keys)


def _first_rows(keys: list[str]) -> dict[str, int]:
    """Map each key to the index of its first occurrence."""
    return dict(zip(reversed(keys), range(len(keys) - 1, -1, -1)))
