"""Replacements for gensim's sentence readers, and the conversion of sentences to arrays of token ids."""

import math
import os
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np

from lexigraft.cores import map_ahead, usable_cores
from lexigraft.corpus.shard import split_lengths
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import PathLike, sources

LONGEST_SENTENCE = 10_000
_CHARACTERS_AT_ONCE = 1 << 22
# A smaller file is read before Numba could be imported.
_SMALLEST_FOR_NUMBA = 4_000_000
_WORDS_AT_ONCE = 4096

_Piece = tuple[np.ndarray, np.ndarray]
"""The token ids of some sentences, and the length of each sentence."""


class LineSentence:
    """An iterable over the lines of a file or folder, each split at white space. Files may be compressed.

    Args:
        source: A path, or an open file.
        max_sentence_length: A longer line is cut into several sentences.
        limit: Read only this many first lines.
    """

    def __init__(self, source: Any, max_sentence_length: int = LONGEST_SENTENCE, limit: int | None = None) -> None:
        self.source, self.max_sentence_length, self.limit = source, max_sentence_length, limit

    def __iter__(self) -> Iterator[list[str]]:
        """Yield each line's words, in pieces of at most `max_sentence_length` words."""
        longest = self.max_sentence_length
        for line in self.lines():
            words = line.split()
            if len(words) > longest:
                yield from (words[start : start + longest] for start in range(0, len(words), longest))
            elif words:
                yield words

    def lines(self) -> Iterator[str]:
        """Return an iterator over the first `limit` lines, unsplit. An open file is rewound first."""
        if hasattr(self.source, "seek"):
            self.source.seek(0)
            return islice((line.decode() if isinstance(line, bytes) else line for line in self.source), self.limit)
        return islice((line for lines in _lines_by_file(self.source) for line in lines), self.limit)


class PathLineSentences(LineSentence):
    """An iterable over the lines of the files in the folder `source`, in name order, split at white space.

    `limit` and `max_sentence_length` apply to each file.
    """

    def lines(self) -> Iterator[str]:
        """Return an iterator over the first `limit` lines of each file, unsplit."""
        return (line for lines in _lines_by_file(self.source) for line in islice(lines, self.limit))


class Text8Corpus:
    """An iterable over the words of the file `fname`, in lists of `max_sentence_length`, ignoring line breaks."""

    def __init__(self, fname: PathLike, max_sentence_length: int = LONGEST_SENTENCE) -> None:
        self.fname, self.max_sentence_length = fname, max_sentence_length

    def __iter__(self) -> Iterator[list[str]]:
        """Yield the file's words in lists of `max_sentence_length`, ignoring line breaks."""
        words = (word for line in LineSentence(self.fname).lines() for word in line.split())
        while sentence := list(islice(words, self.max_sentence_length)):
            yield sentence


class Sentences(NamedTuple):
    """A text as token ids. Sentence `i` is `tokens[offsets[i]:offsets[i + 1]]`.

    An id is an index into `types`, the distinct words in order of first occurrence.
    """

    types: list[Any]
    tokens: np.ndarray
    offsets: np.ndarray

    @property
    def size(self) -> int:
        """Return the number of sentences."""
        return len(self.offsets) - 1

    def renumbered(self, rows: Mapping[Any, int]) -> np.ndarray:
        """Return the tokens as their row numbers in `rows`. An unknown word gets `len(rows)`."""
        return np.array([rows.get(word, len(rows)) for word in self.types], np.int32)[self.tokens]


def read_sentences(iterable: Iterable[Any] | None, file: PathLike | None) -> Sentences:
    """Read a whole text into token ids, from either an `iterable` of token lists or a `file` of lines."""
    if (iterable is None) == (file is None):
        raise TypeError("Give either sentences or a corpus_file, and not both.")
    if file is not None and not os.path.isfile(file):
        raise TypeError(f"corpus_file must be the path of a file, not {file!r}.")
    return next(sentence_blocks(LineSentence(file) if iterable is None else iterable, math.inf))


def sentence_blocks(sentences: Iterable[Any], most_words: float) -> Iterator[Sentences]:
    """Yield a text as token ids, in blocks of whole sentences with about `most_words` tokens.

    A word has the same id in every block. The last block may be empty.
    """
    numbers: defaultdict[Any, int] = defaultdict(count().__next__)
    if isinstance(sentences, LineSentence) and _can_use_compiled_reader(sentences):
        pieces = _pieces_of_file(sentences, numbers)
    else:
        pieces = _pieces_of_iterable(sentences, numbers)
    tokens, lengths = array("i"), [np.zeros(1, np.int64)]

    def block() -> Sentences:
        """Return the tokens and sentence lengths collected so far as `Sentences`."""
        return Sentences(list(numbers), np.frombuffer(tokens, np.int32), np.cumsum(np.concatenate(lengths)))

    for own_tokens, own_lengths in pieces:
        tokens.frombytes(own_tokens.tobytes())
        lengths.append(own_lengths)
        if len(tokens) >= most_words:
            yield block()
            tokens, lengths = array("i"), lengths[:1]
    yield block()


def _pieces_of_iterable(sentences: Iterable[Any], numbers: Mapping[Any, int]) -> Iterator[_Piece]:
    """Yield the token ids and the sentence lengths of a few thousand tokens at a time. `numbers` gives the ids.

    Raise TypeError if a sentence is not a list of tokens.
    """
    words: list[Any] = []
    stops = [0]
    for place, sentence in enumerate(sentences, 1):
        if type(sentence) is not list and (isinstance(sentence, str) or not isinstance(sentence, Iterable)):
            raise TypeError(f"Sentence {place} is {sentence!r:.40}, and not a list of tokens.")
        words.extend(sentence)
        stops.append(len(words))
        if len(words) >= _WORDS_AT_ONCE:
            yield _word_ids(words, numbers), np.diff(stops)
            words, stops = [], [0]
    yield _word_ids(words, numbers), np.diff(stops)


def _word_ids(words: list[Any], numbers: Mapping[Any, int]) -> np.ndarray:
    """Return each word's id in `numbers`, as an int32 array."""
    return np.fromiter(map(numbers.__getitem__, words), np.int32, len(words))


def _lines_by_file(path: PathLike) -> Iterator[Iterator[str]]:
    """Yield an iterator of lines for each file at `path`. Very long lines are split."""
    for source in sources(path):
        yield (line for _, line in read_lines(source, compose=False, cut_at=_CHARACTERS_AT_ONCE))


def _can_use_compiled_reader(sentences: LineSentence) -> bool:
    """Return whether to use the compiled reader: the source is the path of a large file or of a folder.

    A subclass that overrides `__iter__` never qualifies, so that its own splitting is kept.
    """
    if type(sentences).__iter__ is not LineSentence.__iter__ or not isinstance(sentences.source, str | os.PathLike):
        return False
    return not os.path.isfile(sentences.source) or os.path.getsize(sentences.source) >= _SMALLEST_FOR_NUMBA


def _pieces_of_file(sentences: LineSentence, numbers: Mapping[Any, int]) -> Iterator[_Piece]:
    """Yield the token ids and the sentence lengths of each block of lines, tokenised on all cores.

    The result is the same as that of iterating over `sentences`.
    """
    from lexigraft.compat.numbering import number_words

    threads = usable_cores()
    with ThreadPoolExecutor(threads) as pool:
        for types, tokens, lengths in map_ahead(pool, number_words, _blocks(sentences.lines()), threads):
            yield _word_ids(types, numbers)[tokens], split_lengths(sentences.max_sentence_length, lengths)[0]


def _blocks(lines: Iterable[str]) -> Iterator[list[str]]:
    """Group the non-blank lines into blocks of about 8 million characters, with all white space made spaces."""
    block, size = [], 0
    for line in lines:
        if not line.isprintable():  # Any other white space is unprintable.
            line = " ".join(line.split())
        if line and not line.isspace():
            block.append(line)
            size += len(line)
        if size >= 2 * _CHARACTERS_AT_ONCE:
            yield block
            block, size = [], 0
    if block:
        yield block
