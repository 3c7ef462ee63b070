"""Rows for words, terms and texts that have none of their own."""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import chain

import numpy as np

from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.row_sums import RowSums
from lexigraft.vectors.watched_matrix import WatchedMatrix

# A word with this share of the text counts for half in a mean (Arora et al. 2017).
HALF_WEIGHT = 3e-4


def embed_words(
    words: Sequence[str],
    vocabulary: Vocabulary,
    matrix: WatchedMatrix,
    guess: Callable[[list[str]], np.ndarray],
    as_typed: bool,
) -> np.ndarray:
    """Return a row for each word: its own, the mean of a term's words, or else a `guess` from its spelling.

    With `as_typed`, as in fastText, a word is not looked up in another case.
    """
    rows = list(map(vocabulary.exact if as_typed else vocabulary.find, words))
    if len(vocabulary):
        found = matrix.values[np.array([row or 0 for row in rows], np.intp)]
        embedded = np.ascontiguousarray(found if isinstance(found, np.ndarray) else found.toarray(), np.float32)
    else:
        embedded = np.zeros((len(words), matrix.values.shape[1]), np.float32)
    unseen, terms = {}, {}
    for place in [place for place, row in enumerate(rows) if row is None]:
        word, embedded[place] = words[place], 0
        if parts := _parts(word, vocabulary, as_typed):
            terms[place] = parts
        elif word.strip():
            unseen[place] = word if as_typed else vocabulary.tokenizer.normalize(word) or ""
    if unseen:
        embedded[list(unseen)] = guess(list(unseen.values()))
    if terms:
        embed = partial(embed_words, vocabulary=vocabulary, matrix=matrix, guess=guess, as_typed=as_typed)
        embedded[list(terms)] = weighted_means(terms.values(), vocabulary, embed)
    return embedded


def weighted_means(
    texts: Iterable[list[str]], vocabulary: Vocabulary, embed: Callable[[list[str]], np.ndarray]
) -> np.ndarray:
    """Compute the mean of each list's words, in which frequent words count for less."""
    numbers: dict[str, int] = {}
    ids, offsets = array("i"), [0]
    for words in texts:
        ids.extend([numbers.setdefault(word, len(numbers)) for word in words])
        offsets.append(len(ids))
    rows = embed(list(numbers))
    weights = rarity_weights(numbers, vocabulary) * rows.any(axis=1)
    if len(offsets) == 2:  # The mean of one text is a single product.
        weights *= np.bincount(ids, minlength=len(rows))
        return np.asarray(weights[None] @ rows / (weights.sum() or 1))
    sums = RowSums(np.array(offsets), np.array(ids))
    totals = sums.of(weights[:, None])
    return np.asarray(sums.of(weights[:, None] * rows) / np.where(totals > 0, totals, 1))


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
    """Weigh each word by how rare it is. An unknown word has the weight 1."""
    share_of = vocabulary.shares.item
    shares = np.array([0.0 if row is None else share_of(row) for row in map(vocabulary.find, words)])
    return np.asarray(HALF_WEIGHT / (HALF_WEIGHT + shares), np.float32)


def _parts(word: str, vocabulary: Vocabulary, as_typed: bool) -> list[str]:
    """The words of a term, or of a compound such as `insulin-dependent` if all of them are known."""
    if word.isalpha():
        return []
    if len(word.split()) > 1:
        return [part for part in vocabulary.read(word) if part != word]
    parts = [] if as_typed else re.split("[-_/]", word)
    return parts if all(part.isalpha() and vocabulary.find(part) is not None for part in parts) else []
