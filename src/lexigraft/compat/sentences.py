"""Sentences as gensim takes them, read once into arrays of numbers."""

import os
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np

from lexigraft.cores import map_ahead, usable_cores
from lexigraft.corpus.shard import cut_to
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import PathLike, sources

LONGEST_SENTENCE = 10_000
_CHARACTERS_AT_ONCE = 1 << 22
# A smaller file is read before Arrow could be imported.
_SMALLEST_FOR_ARROW = 4_000_000


class LineSentence:
    """Each line of a file, which may be compressed, or of a folder's files, split at white space.

    Args:
        source: A path, or an open file.
        max_sentence_length: A longer line is cut into several sentences.
        limit: Read only this many first lines.
    """

    def __init__(self, source: Any, max_sentence_length: int = LONGEST_SENTENCE, limit: int | None = None) -> None:
        self.source, self.max_sentence_length, self.limit = source, max_sentence_length, limit

    def __iter__(self) -> Iterator[list[str]]:
        longest = self.max_sentence_length
        for line in self.lines():
            words = line.split()
            if len(words) > longest:
                yield from (words[start : start + longest] for start in range(0, len(words), longest))
            elif words:
                yield words

    def lines(self) -> Iterator[str]:
        if hasattr(self.source, "seek"):
            self.source.seek(0)
            return islice((line.decode() if isinstance(line, bytes) else line for line in self.source), self.limit)
        return islice((line for lines in _lines_by_file(self.source) for line in lines), self.limit)


class PathLineSentences(LineSentence):
    """The lines of the files in the folder `source`, in the order of their names, as `LineSentence` reads them.

    `limit` and `max_sentence_length` hold for each file.
    """

    def lines(self) -> Iterator[str]:
        return (line for lines in _lines_by_file(self.source) for line in islice(lines, self.limit))


class Text8Corpus:
    """The words of the file `fname` as sentences of `max_sentence_length` words, whatever its lines."""

    def __init__(self, fname: PathLike, max_sentence_length: int = LONGEST_SENTENCE) -> None:
        self.fname, self.max_sentence_length = fname, max_sentence_length

    def __iter__(self) -> Iterator[list[str]]:
        words = (word for line in LineSentence(self.fname).lines() for word in line.split())
        while sentence := list(islice(words, self.max_sentence_length)):
            yield sentence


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
    sentences = LineSentence(file) if iterable is None else iterable
    if isinstance(sentences, LineSentence) and _is_large(sentences):
        return _read_in_blocks(sentences)
    numbers: defaultdict[Any, int] = defaultdict(count().__next__)
    tokens, offsets = array("i"), array("q", [0])
    for place, sentence in enumerate(sentences, 1):
        if isinstance(sentence, str) or not isinstance(sentence, Iterable):
            raise TypeError(f"Sentence {place} is {sentence!r:.40}, and not a list of tokens.")
        tokens.extend(map(numbers.__getitem__, sentence))
        offsets.append(len(tokens))
    return Sentences(list(numbers), np.frombuffer(tokens, np.int32), np.array(offsets, np.int64))


def _lines_by_file(path: PathLike) -> Iterator[Iterator[str]]:
    for source in sources(path):
        yield (line for _, line in read_lines(source, compose=False, cut_at=_CHARACTERS_AT_ONCE))


def _is_large(sentences: LineSentence) -> bool:
    """A subclass's own way of splitting is kept, whatever the size."""
    if type(sentences).__iter__ is not LineSentence.__iter__ or not isinstance(sentences.source, str | os.PathLike):
        return False
    return not os.path.isfile(sentences.source) or os.path.getsize(sentences.source) >= _SMALLEST_FOR_ARROW


def _read_in_blocks(sentences: LineSentence) -> Sentences:
    """The same result as one sentence at a time gives, but Arrow splits and numbers the words, on all cores."""
    from lexigraft.text.spaces import split_at_spaces

    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    tokens, lengths, threads = array("i"), [np.zeros(0, np.int64)], usable_cores()
    with ThreadPoolExecutor(threads) as pool:
        for words, counts in map_ahead(pool, split_at_spaces, _blocks(sentences.lines()), threads):
            types = words.dictionary.to_pylist()
            own = np.fromiter(map(numbers.__getitem__, types), np.int32, len(types))
            tokens.frombytes(own[words.indices.to_numpy()].tobytes())
            lengths.append(counts)
    cut, _ = cut_to(sentences.max_sentence_length, np.concatenate(lengths))
    return Sentences(list(numbers), np.frombuffer(tokens, np.int32), np.append(0, np.cumsum(cut)))


def _blocks(lines: Iterable[str]) -> Iterator[list[str]]:
    """Lines that have words, with only ASCII's white space between those."""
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
