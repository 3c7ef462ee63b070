"""Sentences as gensim takes them, read once into arrays of numbers."""

import os
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np

from lexigraft.io.lines import read_lines
from lexigraft.io.sources import PathLike, sources

LONGEST_SENTENCE = 10_000


class LineSentence:
    """Each line of a file, which may be compressed, or of a folder's files, split at white space."""

    def __init__(self, source: Any, max_sentence_length: int = LONGEST_SENTENCE, limit: int | None = None) -> None:
        self.source, self.max_sentence_length, self.limit = source, max_sentence_length, limit

    def __iter__(self) -> Iterator[list[str]]:
        longest = self.max_sentence_length
        for line in islice(self._lines(), self.limit):
            words = line.split()
            if len(words) > longest:
                yield from (words[start : start + longest] for start in range(0, len(words), longest))
            elif words:
                yield words

    def _lines(self) -> Iterator[str]:
        if hasattr(self.source, "seek"):
            self.source.seek(0)
            yield from (line.decode() if isinstance(line, bytes) else line for line in self.source)
            return
        for source in sources(self.source):
            yield from (line for _, line in read_lines(source, compose=False, cut_at=1 << 22))


class Sentences(NamedTuple):
    """Sentence `i` is `tokens[offsets[i]:offsets[i + 1]]`, as positions in `types`, which are in order of sight."""

    types: list[Any]
    tokens: np.ndarray
    offsets: np.ndarray

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def renumbered(self, rows: Mapping[Any, int]) -> np.ndarray:
        """The tokens as `rows`, with one past the last for any other word."""
        return np.array([rows.get(word, len(rows)) for word in self.types], np.int32)[self.tokens]


def read_sentences(iterable: Iterable[Any] | None, file: PathLike | None) -> Sentences:
    if (iterable is None) == (file is None):
        raise TypeError("Give either sentences or a corpus_file, and not both.")
    if file is not None and not os.path.isfile(file):
        raise TypeError(f"corpus_file must be the path of a file, not {file!r}.")
    numbers: defaultdict[Any, int] = defaultdict(count().__next__)
    tokens, offsets = array("i"), array("q", [0])
    for place, sentence in enumerate(LineSentence(file) if iterable is None else iterable, 1):
        if isinstance(sentence, str) or not isinstance(sentence, Iterable):
            raise TypeError(f"Sentence {place} is {sentence!r:.40}, and not a list of tokens.")
        tokens.extend(map(numbers.__getitem__, sentence))
        offsets.append(len(tokens))
    return Sentences(list(numbers), np.array(tokens, np.int32), np.array(offsets, np.int64))
