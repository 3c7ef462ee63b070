"""Models that guess a word's vector from its character n-grams: fitted to finished vectors, or fastText's own."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from lexigraft.cores import usable_cores
from lexigraft.text.ngrams import FEW_WORDS, NgramIndex, Ngrams, fasttext_buckets, fasttext_ngrams
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.row_sums import RowSums, mean_of_rows
from lexigraft.vectors.watched_matrix import WatchedMatrix

MOST_WORDS = 200_000
_PENALTY = 0.01
# Stopping early guesses unseen words better than the exact fit does.
_ROUNDS = 2
# A word with this count gets the weight 0.5 in the fit.
_HALF_TRUSTED = 20
_LEAST_EIGENVALUE = 0.2
_COLUMNS_AT_ONCE = 32
_COLUMNS_IN_A_LINE = 16
_WORDS_AT_ONCE = 8192
# In fastText, this word has no n-grams.
_END_OF_LINE = b"</s>"


class FittedSpelling:
    """A ridge regression from the mean of a word's n-gram vectors to its vector, fitted on the commonest words.

    The solver is one fixed, symmetric linear map. So a few words can be guessed without fitting the n-gram table, as
    weighted sums of known words' rows, and with the same result.
    """

    def __init__(self, vocabulary: Vocabulary, sums: Callable[[np.ndarray, np.ndarray], Any] = RowSums) -> None:
        """Index the commonest words' n-grams, and set up the regression, in which rare words weigh less.

        Nothing is fitted yet. `sums` builds the object that sums groups of rows, such as `RowSums`.
        """
        self.words = [word.lower() for word in vocabulary.words[:MOST_WORDS]]
        self.index = NgramIndex(self.words)
        own, counts = self.index.own, vocabulary.frequencies[:MOST_WORDS]
        self._shares = (1 / np.maximum(own.totals, 1)).astype(np.float32)[:, None]
        self._trust = (counts / (counts + _HALF_TRUSTED)).astype(np.float32)[:, None]
        self._by_word = sums(own.offsets, own.ids)
        ends = np.cumsum(np.bincount(own.ids, minlength=len(self.index)))
        # Sorting each n-gram with its owner in one number is several times as fast as a stable argsort.
        owners = np.sort(own.ids.astype(np.int64) * len(self.words) + own.owners) % max(1, len(self.words))
        self._by_ngram = sums(np.append(0, ends), owners)
        # Dividing by its row sums keeps the system's eigenvalues at or below one.
        self._scale = 1 / self._multiply_by_system(np.ones((len(self.index), 1), np.float32))
        self._table: tuple[float, np.ndarray] | None = None
        self._effort = 0

    def guess(self, words: Sequence[str], watched: WatchedMatrix) -> np.ndarray:
        """Guess each word's vector from its n-grams and the known words' matrix. It is zero if no n-gram is known.

        The first few words are solved directly. After that, the n-gram table is fitted and cached.
        """
        self._effort += max(len(words), _COLUMNS_AT_ONCE // 2)
        if isinstance(watched.values, np.ndarray) and self._effort > watched.values.shape[1] / 2:
            return self._from_table(words, self._table_for(watched))
        matrix = watched.values
        ngrams, shares = self._ngrams(words)
        guessed = np.zeros((len(words), matrix.shape[1]), np.float32)
        owners, rows = ngrams.owners, matrix[: len(self.words)]
        for first in range(0, len(words), _COLUMNS_AT_ONCE):
            part = slice(first, first + _COLUMNS_AT_ONCE)
            asked = np.zeros((len(self.index), len(words[part])), np.float32)
            among = (owners >= first) & (owners < part.stop)
            np.add.at(asked, (ngrams.ids[among], owners[among] - first), 1)
            weights = self._trust * self._shares * self._by_word.of(self._solve(asked))
            guessed[part] = shares[part] * (weights.T @ rows)
        return guessed

    def _ngrams(self, words: Sequence[str]) -> tuple[Ngrams, np.ndarray]:
        """Return the lower-cased words' known n-grams, and a column of 1 divided by each word's number of n-grams."""
        ngrams = self.index.of([word.lower() for word in words])
        return ngrams, (1 / np.maximum(ngrams.totals, 1)).astype(np.float32)[:, None]

    def _from_table(self, words: Sequence[str], table: np.ndarray) -> np.ndarray:
        """Return the mean of each word's n-gram vectors in `table`. Unknown n-grams count as zero."""
        guessed = np.empty((len(words), table.shape[1]), np.float32)
        if len(words) <= FEW_WORDS:
            for place, word in enumerate(words):
                ids, total = self.index.of_one(word.lower())
                guessed[place] = np.add.reduce(table.take(ids, axis=0)) / max(1, total)
            return guessed

        def guess(first: int) -> None:
            """Fill in `guessed` for the block of words that starts at index `first`."""
            part = slice(first, first + _WORDS_AT_ONCE)
            ngrams, shares = self._ngrams(words[part])
            np.multiply(shares, RowSums(ngrams.offsets, ngrams.ids).of(table), out=guessed[part])

        with ThreadPoolExecutor(_threads()) as pool:
            list(pool.map(guess, range(0, len(words), _WORDS_AT_ONCE)))
        return guessed

    def table(self, matrix: np.ndarray) -> np.ndarray:
        """Return the n-gram vectors fitted to the word vectors `matrix`. They are cached until the matrix changes."""
        return self._table_for(WatchedMatrix(matrix))

    def _table_for(self, watched: WatchedMatrix) -> np.ndarray:
        """Return the cached n-gram table, and fit it again first if the matrix's checksum has changed."""
        checksum = watched.checksum(len(self.words))
        if self._table is None or self._table[0] != checksum:
            table = self._fit_by_columns(watched.values, len(self.index), 2 * _COLUMNS_AT_ONCE, lambda table: table)
            self._table = checksum, table
        return self._table[1]

    def predict_from_spelling(self, matrix: np.ndarray) -> np.ndarray:
        """Fit the n-grams to `matrix`, and return the vector that they alone predict for each word in the fit."""
        return self._fit_by_columns(
            matrix, len(self.words), _COLUMNS_IN_A_LINE, lambda table: self._shares * self._by_word.of(table)
        )

    def _fit_by_columns(
        self, matrix: np.ndarray, rows: int, width: int, finish: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """Fit the n-gram table to `matrix`, `width` columns at a time on several threads, and return the result.

        `finish` maps each block of the table to the same columns of the result, which has `rows` rows.
        """
        result = np.empty((rows, matrix.shape[1]), np.float32)

        def fit(first: int) -> None:
            """Solve the regression for the block of columns that starts at `first`, and write it into `result`."""
            columns = slice(first, first + width)
            targets = self._trust * self._shares * matrix[: len(self.words), columns]
            result[:, columns] = finish(self._solve(self._by_ngram.of(targets)))

        with ThreadPoolExecutor(_threads()) as pool:
            list(pool.map(fit, range(0, matrix.shape[1], width)))
        return result

    def _multiply_by_system(self, table: np.ndarray) -> np.ndarray:
        """Multiply an n-gram table by the matrix of the ridge regression's normal equations."""
        product = self._by_ngram.of(self._trust * self._shares**2 * self._by_word.of(table))
        product += np.float32(_PENALTY) * table
        return np.asarray(product)

    def _solve(self, residual: np.ndarray) -> np.ndarray:
        """Solve the normal equations approximately for the right-hand side `residual`, which is overwritten.

        It uses Chebyshev iteration, which unlike conjugate gradients takes the same steps for any right-hand side.
        """
        centre, radius = (1 + _LEAST_EIGENVALUE) / 2, (1 - _LEAST_EIGENVALUE) / 2
        ratio = radius / centre
        step = residual * (self._scale / centre)
        solution = step.copy()
        for _ in range(_ROUNDS - 1):
            residual -= self._multiply_by_system(step)
            ratio, before = 1 / (2 * centre / radius - ratio), ratio
            step *= ratio * before
            step += residual * (self._scale * (2 * ratio / radius))
            solution += step
        return solution


def _threads() -> int:
    """Return the number of threads for fitting and guessing: the usable cores, up to 4."""
    return min(4, usable_cores())


class HashedSpelling:
    """A fastText model's hashed n-gram vectors. `buckets` holds their rows as bytes, and may be memory-mapped."""

    def __init__(self, buckets: Any, shortest: int, longest: int, encoding: str = "utf-8") -> None:
        self.buckets, self.shortest, self.longest, self.encoding = buckets, shortest, longest, encoding

    def guess_one(self, word: str) -> np.ndarray:
        """Return the mean of a word's n-gram vectors, or zeros if it has no n-grams."""
        spelt = word.encode(self.encoding, "replace")
        used = fasttext_buckets(spelt, self.shortest, self.longest, len(self.buckets))
        if not len(used) or spelt == _END_OF_LINE:
            return np.zeros(self.buckets.shape[1] // 4, np.float32)
        return mean_of_rows(np.asarray(self.buckets[used]).view("<f4"))

    def guess(self, words: Sequence[str]) -> np.ndarray:
        """Return a row for each word: the mean of its n-gram vectors, or zeros if it has no n-grams."""
        if 0 < len(words) <= FEW_WORDS:
            return np.array(list(map(self.guess_one, words)))
        sums, totals = self.sums([word.encode(self.encoding, "replace") for word in words])
        return np.asarray(sums / np.maximum(totals, 1), np.float32)

    def sums(self, words: Sequence[bytes]) -> tuple[np.ndarray, np.ndarray]:
        """Return the sum of each word's n-gram vectors, and a column with each word's number of n-grams."""
        sums = np.zeros((len(words), self.buckets.shape[1] // 4), np.float32)
        totals = np.zeros((len(words), 1), np.float32)
        for first in range(0, len(words), 4096):
            part = slice(first, first + 4096)
            ngrams = fasttext_ngrams(words[part], self.shortest, self.longest, len(self.buckets))
            used, ids = np.unique(ngrams.ids, return_inverse=True)
            sums[part] = RowSums(ngrams.offsets, ids).of(np.asarray(self.buckets[used]).view("<f4"))
            totals[part, 0] = ngrams.totals
        ends = [word == _END_OF_LINE for word in words]
        sums[ends], totals[ends] = 0, 0
        return sums, totals


class SparseBuckets:
    """A table of `count` n-gram buckets that stores only the buckets in `filled`, as the first of `rows`.

    All other buckets share the remaining `rows`.
    """

    def __init__(self, count: int, filled: np.ndarray, rows: np.ndarray) -> None:
        self.shape = count, 4 * rows.shape[1]
        self.filled, self.rows = filled, rows

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, buckets: np.ndarray) -> np.ndarray:
        """Return the rows of these buckets as bytes. A bucket that is not filled gets one of the shared spare rows."""
        # `take` would copy all of a table whose rows are padded.
        return self.rows[self._row_numbers[buckets]].view(np.uint8)

    @cached_property
    def _row_numbers(self) -> np.ndarray:
        """Return the index in `rows` of every bucket. The buckets that are not filled take the spare rows in turn."""
        spare = np.arange(len(self.filled), len(self.rows), dtype=np.int32)
        numbers = np.tile(spare, len(self) // len(spare) + 1)
        numbers[self.filled] = np.arange(len(self.filled))
        return numbers
