"""Words in order, with their counts, and the rules by which typed text finds their rows."""

import operator
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import pairwise, starmap
from typing import Any

import numpy as np

from lexigraft.io.lines import composed
from lexigraft.text.function_words import stop_words
from lexigraft.text.segmenters import SEGMENTED
from lexigraft.text.stems import Stems, stems_for
from lexigraft.text.tokenizer import Tokenizer, lexicon_key, term_key

MOST_TERM_WORDS = 5
_CHUNKS_REMEMBERED = 1 << 17
# Where nothing tells how often a word was seen, it is taken for one of middling frequency.
_USUAL_COUNT = 30
_FIRST_WORDS = 100
# Another collation than Python's puts a few neighbours in the other order.
_SORTED = 0.85
_STANDARD_ERRORS = 3
_JOINTS = re.compile(r"[-_.'&]")


class Vocabulary:
    """`counts` is None where the text behind the words is not known."""

    def __init__(
        self, words: Iterable[str], counts: np.ndarray | None = None, tokenizer: Tokenizer | None = None
    ) -> None:
        self.words = list(words)
        self.counts = counts
        self.stored_tokenizer = tokenizer
        self._words_of_chunks: dict[str, list[str]] = {}

    @classmethod
    def counted(cls, words: list[str], counts: Mapping[str, int], tokenizer: Tokenizer | None) -> "Vocabulary":
        """With those of `counts` that belong to `words`, if it has them all."""
        known = all(word in counts for word in words)
        return cls(words, np.array([counts[word] for word in words], np.int64) if known else None, tokenizer)

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """The one that cut the text, or else one that matches the words."""
        return self.stored_tokenizer or Tokenizer.matching(self.words)

    @property
    def frequencies(self) -> np.ndarray:
        """The counts, or else a guess at them: by Zipf's law if the order is by frequency, the last seen five times."""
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
        """Whether the commonest words come first. Those are in no alphabetical order, and are short in any language."""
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
        """The commonest words or, where the order does not tell them, words from all over the list."""
        return self.words[:count] if self.is_by_frequency else self.words[:: len(self) // count + 1]

    def subset(self, rows: Any, words: Iterable[str] | None = None) -> "Vocabulary":
        """Some rows, perhaps under other spellings."""
        counts = None if self.counts is None else self.counts[rows]
        if words is None:
            words = self.words[rows] if isinstance(rows, slice) else [self.words[row] for row in rows]
        return Vocabulary(words, counts, self.stored_tokenizer)

    def exact(self, word: str) -> int | None:
        index = self._index.get(word)
        return self._accented.get(composed(word)) if index is None and not word.isascii() else index

    def find(self, word: str) -> int | None:
        """The row of a word or term as it is written, else as the tokeniser reads it, else in any case."""
        row = self._index.get(word)
        if row is not None:
            return row
        if word.isascii() and word.isalpha():
            row = self._index.get(self.tokenizer.lower(word))
            return self._folded.get(word.lower()) if row is None else row
        for form in self._readings(word):
            for row in (self.exact(form), self.exact(self.tokenizer.lower(form)), self._folded.get(lexicon_key(form))):
                if row is not None:
                    return row
        return None

    def rows_by_stems(self, word: str) -> list[int]:
        """For each of a word's stems, the first word that has just that stem, if there is one."""
        return [row for stem in self._stems.of(word) if (row := self._by_stem.get(stem)) is not None]

    def read(self, text: str) -> list[str]:
        """Return a running text's words, with the longest known terms joined. An unknown compound gives its parts."""
        known, words = self._words_of_chunks, []
        for chunk in self._chunks(text):
            if (own := known.get(chunk)) is None:
                if len(known) >= _CHUNKS_REMEMBERED:
                    known.clear()
                own = known[chunk] = self._chunk_words(chunk)
            words += own
        return self._joined(words)

    def read_each(self, texts: Iterable[str]) -> Iterator[list[str]]:
        """Read each of several texts."""
        return map(self.read, texts)

    def _joined(self, words: list[str]) -> list[str]:
        """Join the longest known term at each word that can begin one."""
        firsts, anywhere = self._term_starts, self.tokenizer.language in SEGMENTED
        read: list[str] = []
        done = 0
        for place in [place for place, word in enumerate(words[:-1]) if anywhere or word.lower() in firsts]:
            if place >= done and (size := self._term_size(words[place : place + MOST_TERM_WORDS])) > 1:
                read += [*words[done:place], term_key(words[place : place + size])]
                done = place + size
        return read + words[done:]

    def _readings(self, word: str) -> Iterator[str]:
        yield word
        tokenizer = self.tokenizer
        if whole := tokenizer.normalize(word):
            yield whole
        # A term in a script without spaces is its own key, so no segmenter is needed here.
        if tokenizer.splitter != "whitespace" or " " in word:
            tokens = (token for chunk in word.split() for token in tokenizer.cut(chunk))
            if words := [each for token in tokens if (each := self._running.normalize(token))]:
                yield term_key(words)

    def _chunks(self, text: str) -> list[str]:
        return self.tokenizer.tokens(text) if self.tokenizer.language in SEGMENTED else text.split()

    def _chunk_words(self, chunk: str) -> list[str]:
        tokenizer = self._running
        if chunk.isalpha() or (self.tokenizer.splitter == "whitespace" and self._is_key(chunk)):
            return [word] if (word := tokenizer.normalize(chunk)) else []
        words: list[str] = []
        for word in filter(None, map(tokenizer.normalize, tokenizer.cut(chunk))):
            parts = [] if word.isalpha() or self._is_key(word) else list(filter(None, _JOINTS.split(word)))
            words += parts if any(map(self._is_key, parts)) else [word]
        return words

    def _is_key(self, word: str) -> bool:
        return word in self._index or lexicon_key(word) in self._folded

    def _term_size(self, words: list[str]) -> int:
        for size in range(len(words), 1, -1):
            if self._is_key(term_key(words[:size])):
                return size
        return 1

    @cached_property
    def _running(self) -> Tokenizer:
        """Punctuation in running text is no word, even where some keys are punctuation."""
        return replace(self.tokenizer, drop_punctuation=True)

    @property
    def _stems(self) -> Stems:
        return stems_for(self.tokenizer)

    @cached_property
    def _by_stem(self) -> dict[str, int]:
        return _first_rows([" ".join(self._stems.of(word)) for word in self.words])

    @cached_property
    def _term_starts(self) -> set[str]:
        firsts = {key.partition("_")[0] for key in self._folded if "_" in key}
        return firsts | {first.removesuffix("'s") for first in firsts}

    @cached_property
    def _index(self) -> dict[str, int]:
        return _first_rows(self.words)

    @cached_property
    def _accented(self) -> dict[str, int]:
        return _first_rows([composed(word) for word in self.words])

    @cached_property
    def _folded(self) -> dict[str, int]:
        keys = [word if (key := lexicon_key(word)) == word else key for word in self.words]
        return self._index if keys == self.words else _first_rows(keys)


def _first_rows(keys: list[str]) -> dict[str, int]:
    return dict(zip(reversed(keys), range(len(keys) - 1, -1, -1)))
