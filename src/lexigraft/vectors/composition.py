"""Rows for words, terms and texts that have none of their own."""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import chain
from typing import Any

import numpy as np

from lexigraft.errors import require
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.row_sums import RowSums
from lexigraft.vectors.spelling import Spelling

# A word with this share of the text counts for half in a mean (Arora et al. 2017).
HALF_WEIGHT = 3e-4


def embed_words(
    words: Sequence[str], vocabulary: Vocabulary, matrix: Any, spelling: Callable[[], Spelling], as_typed: bool
) -> np.ndarray:
    """With `as_typed`, as in fastText, a word is not looked up in another case."""
    embedded = np.zeros((len(words), matrix.shape[1]), np.float32)
    rows, unseen, terms = {}, {}, {}
    for place, word in enumerate(words):
        require(isinstance(word, str), f"Item {place + 1} is {word!r:.40}, and not text.")
        if (row := vocabulary.exact(word) if as_typed else vocabulary.find(word)) is not None:
            rows[place] = row
        elif parts := _parts(word, vocabulary, as_typed):
            terms[place] = parts
        elif word.strip():
            unseen[place] = word if as_typed else vocabulary.tokenizer.normalize(word) or ""
    if rows:
        found = matrix[list(rows.values())]
        embedded[list(rows)] = found if isinstance(found, np.ndarray) else found.toarray()
    if unseen:
        embedded[list(unseen)] = spelling().guess(list(unseen.values()), matrix)
    if terms:
        embed = partial(embed_words, vocabulary=vocabulary, matrix=matrix, spelling=spelling, as_typed=as_typed)
        embedded[list(terms)] = weighted_means(terms.values(), vocabulary, embed)
    return embedded


def weighted_means(
    texts: Iterable[list[str]], vocabulary: Vocabulary, embed: Callable[[list[str]], np.ndarray]
) -> np.ndarray:
    """The mean of each list's words, in which frequent words count for less."""
    numbers: dict[str, int] = {}
    ids, offsets = array("i"), [0]
    for words in texts:
        ids.extend([numbers.setdefault(word, len(numbers)) for word in words])
        offsets.append(len(ids))
    weights = rarity_weights(numbers, vocabulary)[:, None]
    sums, rows = RowSums(np.array(offsets), np.array(ids)), embed(list(numbers))
    totals = sums.of(weights * rows.any(axis=1, keepdims=True))
    return np.asarray(sums.of(weights * rows) / np.where(totals > 0, totals, 1))


def rows_in_texts(texts: Iterable[str], vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
    """The rows that each text sums: where each text's begin, and their numbers."""
    return rows_of_words(vocabulary.read_each(texts), vocabulary)


def rows_of_words(texts: Iterable[list[str]], vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
    """The same for texts that are cut into words. A word with no row takes those of known words with its stems."""

    @cache
    def rows_of(word: str) -> list[int]:
        return vocabulary.rows_by_stems(word) if (row := vocabulary.find(word)) is None else [row]

    rows, offsets = array("i"), [0]
    for words in texts:
        rows.extend(chain.from_iterable(map(rows_of, words)))
        offsets.append(len(rows))
    return np.array(offsets), np.array(rows, np.int32)


def rarity_weights(words: Iterable[str], vocabulary: Vocabulary) -> np.ndarray:
    counts = vocabulary.frequencies
    shares = np.array([0 if (row := vocabulary.find(word)) is None else counts[row] for word in words]) / counts.sum()
    return np.asarray(HALF_WEIGHT / (HALF_WEIGHT + shares), np.float32)


def _parts(word: str, vocabulary: Vocabulary, as_typed: bool) -> list[str]:
    """The words of a term, or of a compound such as `insulin-dependent` if all of them are known."""
    if word.isalpha():
        return []
    if len(word.split()) > 1:
        return [part for part in vocabulary.read(word) if part != word]
    parts = [] if as_typed else re.split("[-_/]", word)
    return parts if all(part.isalpha() and vocabulary.find(part) is not None for part in parts) else []
