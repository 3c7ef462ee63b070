"""Functions that compose vectors for unseen words, multi-word terms and whole texts."""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import chain

import numpy as np

from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.row_sums import RowSums
from lexigraft.vectors.watched_matrix import WatchedMatrix

# A word that makes up this fraction of the text gets the weight 0.5 in a mean (Arora et al. 2017).
HALF_WEIGHT = 3e-4


def embed_words(
    words: Sequence[str],
    vocabulary: Vocabulary,
    matrix: WatchedMatrix,
    guess: Callable[[list[str]], np.ndarray],
    as_typed: bool,
) -> np.ndarray:
    """Return a vector for each word: its stored row, the mean of a term's words, or a `guess` from its spelling.

    With `as_typed`, as in fastText, only the exact spelling is looked up. A blank string gives zeros.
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
        if parts := _split_term(word, vocabulary, as_typed):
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
    """Compute each text's mean word vector, weighted by rarity. `embed` gives the vectors of a list of words.

    Words with zero vectors are ignored.
    """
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
    """Tokenise the texts, and return `(offsets, rows)`: the matrix rows to sum for each text, for `RowSums`."""
    return rows_of_words(vocabulary.read_each(texts), vocabulary)


def rows_of_words(texts: Iterable[list[str]], vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
    """Return `(offsets, rows)`: the matrix rows to sum for each tokenised text, for `RowSums`.

    An unknown word contributes the rows of known words with the same stems.
    """

    @cache
    def rows_of(word: str) -> list[int]:
        """Return a word's row in a list or, for an unknown word, the rows of known words with the same stems."""
        return vocabulary.rows_by_stems(word) if (row := vocabulary.find(word)) is None else [row]

    rows, offsets = array("i"), [0]
    for words in texts:
        rows.extend(chain.from_iterable(map(rows_of, words)))
        offsets.append(len(rows))
    return np.array(offsets), np.array(rows, np.int32)


def rarity_weights(words: Iterable[str], vocabulary: Vocabulary) -> np.ndarray:
    """Return a weight for each word that falls as its frequency rises. An unknown word has the weight 1."""
    share_of = vocabulary.shares.item
    shares = np.array([0.0 if row is None else share_of(row) for row in map(vocabulary.find, words)])
    return np.asarray(HALF_WEIGHT / (HALF_WEIGHT + shares), np.float32)


def _split_term(word: str, vocabulary: Vocabulary, as_typed: bool) -> list[str]:
    """Split a multi-word term, or a compound of known words such as `insulin-dependent`. Return `[]` otherwise."""
    if word.isalpha():
        return []
    if len(word.split()) > 1:
        return [part for part in vocabulary.read(word) if part != word]
    parts = [] if as_typed else re.split("[-_/]", word)
    return parts if all(part.isalpha() and vocabulary.find(part) is not None for part in parts) else []
