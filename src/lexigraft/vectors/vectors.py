"""The `Vectors` class, which holds words and their matrix and answers queries about them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from lexigraft.console import log, with_progress
from lexigraft.corpus.readers.records import is_missing
from lexigraft.errors import LexigraftError, did_you_mean, require
from lexigraft.resources.extras import gensim_module
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.composition import embed_words, rarity_weights, rows_in_texts, rows_of_words, weighted_means
from lexigraft.vectors.cosines import cosine, length_of, lengths_of, scale_rows
from lexigraft.vectors.nearest import nearest_rows, nearest_to_one
from lexigraft.vectors.row_sums import RowSums
from lexigraft.vectors.spelling import FittedSpelling, HashedSpelling
from lexigraft.vectors.watched_matrix import WatchedMatrix

Query = str | np.ndarray | Sequence[str | np.ndarray]


_BLOCK_VALUES = 4_000_000


class Vectors:
    """Words and their vectors. Every training method returns this class, and every task and export takes it.

    `vectors[word]` is the row of a word as it is spelt in `words`, and `word in vectors` says whether there is one.

    Args:
        words: The keys, most frequent first where that is known.
        matrix: A row for each word: a NumPy array or, for feature vectors, a SciPy CSR array. It is kept as float32.
        features: The names of the columns, for feature vectors.
        partition: The number of leading dimensions that a lexicon shaped, if it was confined to those.
        tokenizer: The tokeniser that split the text into these words. Default: one inferred from the words.
        counts: Each word's count in the text.
        summed: Whether the vectors were fitted to documents, so that a row's length is its word's weight in a text.
    """

    def __init__(
        self,
        words: Iterable[str],
        matrix: Any,
        *,
        features: Sequence[str] | None = None,
        partition: int | None = None,
        tokenizer: Tokenizer | None = None,
        counts: np.ndarray | None = None,
        summed: bool = False,
    ) -> None:
        self.vocabulary = Vocabulary(words, counts, tokenizer)
        sparse = hasattr(matrix, "tocsr")
        self.matrix = _csr_array(matrix) if sparse else np.asarray(matrix, np.float32)
        self.features = None if features is None else list(features)
        self.partition, self.summed = partition, summed
        self.own_ngrams: HashedSpelling | None = None
        self.run: tuple[str, str] | None = None
        """The path and the id of the run whose result these are."""
        self._fitted: tuple[Vocabulary, FittedSpelling] | None = None
        require(
            self.matrix.ndim == 2 and self.matrix.shape[0] == len(self.words),
            f"{len(self.words)} words need a matrix with as many rows, but its shape is {self.matrix.shape}.",
        )

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.vocabulary.exact(word) is not None

    def __getitem__(self, word: str) -> np.ndarray:
        index = self.vocabulary.exact(word)
        if index is None:
            raise KeyError(word)
        return self.rows([index])[0]

    def __repr__(self) -> str:
        return f"Vectors({len(self):,} words, {self.dim} dimensions)"

    @property
    def matrix(self) -> Any:
        """Return the matrix, with a row for each word. You may edit it or replace it at any time."""
        return self._matrix.lend()

    @matrix.setter
    def matrix(self, matrix: Any) -> None:
        self._matrix = WatchedMatrix(matrix)

    @property
    def words(self) -> list[str]:
        """Return the keys, in the order of the rows of `matrix`."""
        return self.vocabulary.words

    @property
    def tokenizer(self) -> Tokenizer:
        """Return the tokeniser that split the training text, or else one inferred from the keys."""
        return self.vocabulary.tokenizer

    @property
    def dim(self) -> int:
        """Return the number of dimensions."""
        return int(self._matrix.values.shape[1])

    def find(self, word: str) -> int | None:
        """Return the number of a word's row, or None.

        Args:
            word: A word or term. It is looked up as written, then as the tokeniser normalises it, then ignoring case.
        """
        return self.vocabulary.find(word)

    def embed(self, words: str | Iterable[str]) -> np.ndarray:
        """Return a vector for any word or term, seen or not.

        An unseen word's vector is guessed from its spelling, and is zero only if none of its n-grams is known.

        Args:
            words: One string, which gives a vector, or several, which give a matrix. A missing value gives zeros.
        """
        if isinstance(words, str):
            return np.asarray(self.embed([words])[0])
        return self._embed_words(list(_strings(words, "word")))

    def encode(self, texts: str | Iterable[str]) -> np.ndarray:
        """Return a vector for a text: the mean of its words' unit-length vectors, weighted by rarity.

        For vectors that were fitted to documents (`summed`), it is the plain sum of the words' rows.

        Args:
            texts: One string, which gives a vector, or several, which give a matrix. A missing value gives zeros. For
                a DataFrame, the column `text` is used, or its only column.
        """
        if isinstance(texts, str):
            return np.asarray(self.encode([texts])[0])
        texts = _strings(texts, "text")
        if self.summed:
            return RowSums(*rows_in_texts(texts, self.vocabulary)).of(self._matrix.values)
        read = self.vocabulary.read_each(texts)
        return weighted_means(read, self.vocabulary, lambda words: unit_length(self._embed_words(words)))

    def weighted_rows(self, words: Sequence[str]) -> np.ndarray:
        """Return the weighted vector that each word contributes to a text in `encode`, before any averaging."""
        if self.summed:
            return RowSums(*rows_of_words([[word] for word in words], self.vocabulary)).of(self.matrix)
        return np.asarray(rarity_weights(words, self.vocabulary)[:, None] * unit_length(self.embed(words)))

    def _embed_words(self, words: list[str]) -> np.ndarray:
        """Return a vector for each word or term, guessing the unseen ones from their spelling."""
        as_typed = self.own_ngrams is not None and self.vocabulary.stored_tokenizer is None
        return embed_words(words, self.vocabulary, self._matrix, self._guess, as_typed)

    def _guess(self, words: list[str]) -> np.ndarray:
        """Guess vectors for unseen words, from fastText's n-grams if present, or else from n-grams fitted to the
        matrix.
        """
        return self.own_ngrams.guess(words) if self.own_ngrams else self.fitted_spelling().guess(words, self._matrix)

    def fitted_spelling(self) -> FittedSpelling:
        """Return the n-gram regression for this vocabulary. It is built on first use and cached."""
        if self._fitted is None or self._fitted[0] is not self.vocabulary:
            self._fitted = self.vocabulary, FittedSpelling(self.vocabulary)
        return self._fitted[1]

    def most_similar(
        self,
        positive: Query | None = None,
        topn: int = 10,
        *,
        negative: Query | None = None,
        limit: int | None = None,
    ) -> list[tuple[str, float]]:
        """Return the words that are nearest to a query, with their cosines.

        Zero vectors are never returned, and a zero query returns nothing.

        Args:
            positive: A word, a vector, or several of them. Each is scaled to unit length, and they are summed.
            topn: How many words to return.
            negative: Words or vectors to subtract.
            limit: Look only among this many of the commonest words.
        """
        return self._answer_queries([self._build_query(_as_terms(positive), _as_terms(negative))], topn, limit)[0]

    def most_similar_each(
        self, queries: Iterable[Query | Mapping[str, Query]], topn: int = 10, *, limit: int | None = None
    ) -> list[list[tuple[str, float]]]:
        """Answer many queries as `most_similar` does, but far faster.

        Args:
            queries: Each is a word, a vector, several of them, or a mapping with `positive` and `negative`.
            topn: How many words to return for each.
            limit: Look only among this many of the commonest words.
        """
        sides = (each if isinstance(each, Mapping) else {"positive": each} for each in queries)
        asked = [self._build_query(_as_terms(each.get("positive")), _as_terms(each.get("negative"))) for each in sides]
        return self._answer_queries(asked, topn, limit)

    def to_gensim(self) -> Any:
        """Return a copy as gensim's `KeyedVectors`. It needs gensim."""
        keyed = gensim_module("gensim.models", "to_gensim()").KeyedVectors(self.dim)
        keyed.add_vectors(self.words, self.rows(slice(None)))
        if self.vocabulary.counts is not None:
            keyed.expandos["count"] = self.vocabulary.counts.copy()
        if self.vocabulary.stored_tokenizer:
            keyed.lexigraft_tokenizer, keyed.lexigraft_summed = asdict(self.tokenizer), self.summed
        return keyed

    def _build_query(self, positive: list[Any], negative: list[Any]) -> tuple[np.ndarray, list[int]]:
        """Return the unit-length sum of the `positive` minus the `negative` terms, and the rows of the words among
        them.

        Each term is scaled to unit length first. A zero sum gives a warning.
        """
        require(positive or negative, "The query is empty. Give a word, or positive or negative words.")
        total, named = np.zeros(self.dim, np.float32), []
        for terms, sign in ((positive, 1), (negative, -1)):
            for term in terms:
                if isinstance(term, str):
                    named.append(self.row_of(term))
                    term = self.rows(named[-1:])[0]
                require(np.shape(term) == (self.dim,), f"A query is a word or a vector of {self.dim} numbers.")
                total += sign * unit_length(np.asarray(term, np.float32))
        if not total.any():
            asked = ", ".join(repr(self.words[row]) for row in named) or "The query"
            log.warning("%s gives a vector of zeros, which has no direction and so no neighbours.", asked)
        return unit_length(total), named

    def _answer_queries(
        self, asked: list[tuple[np.ndarray, list[int]]], topn: int, limit: int | None
    ) -> list[list[tuple[str, float]]]:
        """Return the `topn` nearest `(word, cosine)` pairs among the first `limit` words, for each query in `asked`.

        A query is a unit vector and the rows to leave out. A zero query gets an empty list.
        """
        require(limit is None or limit > 0, f"limit must be at least 1, not {limit}.")
        queries, named = np.array([query for query, _ in asked]), [rows for _, rows in asked]
        matrix = self._matrix.values[:limit]
        if len(asked) == 1 and isinstance(matrix, np.ndarray):
            found = [nearest_to_one(matrix, queries[0], topn, named[0])]
        else:
            found = list(nearest_rows(matrix, self.norms(slice(limit)), queries, topn, named))
        return [
            [(self.words[row], each) for row, each in zip(rows, cosines.tolist())] if query.any() else []
            for query, (rows, cosines) in zip(queries, found)
        ]

    def similarity(self, first: str, second: str) -> float:
        """Return the cosine of the words `first` and `second`."""
        return float(cosine(*self.rows([self.row_of(first), self.row_of(second)])))

    def features_of(self, word: str) -> list[str]:
        """Return the names of the features that `word` has. Only feature vectors have any."""
        if self.features is None:
            raise LexigraftError(
                "These vectors have no named features. Only those from `lexigraft baseline features` do."
            )
        return [self.features[column] for column in np.flatnonzero(self.rows([self.row_of(word)])[0])]

    def rows(self, indices: Any) -> np.ndarray:
        """Return the rows with these `indices` as a dense array."""
        rows = (self._matrix.values if isinstance(indices, list) else self.matrix)[indices]  # A list gives a copy.
        return rows if isinstance(rows, np.ndarray) else np.asarray(rows.toarray())

    def crop(self, words: Iterable[str]) -> "Vectors":
        """Return new `Vectors` with only those of `words` that `find` finds, in the given spelling and order."""
        found = {word: index for word in words if (index := self.find(word)) is not None}
        rows = np.fromiter(found.values(), np.int64, len(found))
        return self.select(rows, found)

    def select(self, rows: Any, words: Iterable[str] | None = None) -> "Vectors":
        """Return new `Vectors` with only the given `rows`, renamed to `words` if those are given."""
        vocabulary = self.vocabulary.subset(rows, words)
        selected = Vectors(vocabulary.words, self.matrix[rows], features=self.features, partition=self.partition)
        selected.vocabulary, selected.own_ngrams, selected.summed = vocabulary, self.own_ngrams, self.summed
        return selected

    def without_zeros(self) -> "Vectors":
        """Return the vectors without the words whose rows are all zero, or self if there are none."""
        kept = np.flatnonzero(self.norms())
        return self if len(kept) == len(self) else self.select(kept)

    def with_matrix(self, matrix: Any, partition: int | None = None, summed: bool = False) -> "Vectors":
        """Return new `Vectors` with another matrix, and the same words, tokeniser and counts."""
        changed = Vectors(self.words, matrix, partition=partition, summed=summed)
        changed.vocabulary = self.vocabulary
        return changed

    def part(self, start: int, stop: int) -> "Vectors":
        """Return vectors that have only the dimensions from `start` up to `stop`."""
        require(0 <= start < stop <= self.dim, f"{start}:{stop} is not a range within the {self.dim} dimensions.")
        return self.with_matrix(self.matrix[:, start:stop].copy(), summed=self.summed)

    def parts(self) -> dict[str, "Vectors"]:
        """Return the dimensions inside and outside the partition as `first` and `rest`, or `{}` without a partition."""
        return {name: self.named_part(name) for name in ("first", "rest")} if self.partition else {}

    def named_part(self, name: str) -> "Vectors":
        """Return the dimensions that `name` selects: the partition's `first` or `rest`, or a range `START:STOP`."""
        if name in ("first", "rest"):
            require(self.partition, "These vectors record no partition. Give the part as START:STOP.")
            return self.part(0, self.partition or 0) if name == "first" else self.part(self.partition or 0, self.dim)
        bounds = re.fullmatch(r"([0-9]{0,9}):([0-9]{0,9})", name)
        if bounds is None:
            raise LexigraftError(f"part must be first, rest or START:STOP, not {name!r}.")
        return self.part(int(bounds[1] or 0), int(bounds[2] or self.dim))

    def unit_rows(self, indices: Any) -> np.ndarray:
        """Return the rows with these `indices`, scaled to unit length."""
        return unit_length(self.rows(indices))

    def blocks(self, shown_as: str = "") -> Iterator[tuple[list[str], np.ndarray]]:
        """Yield `(words, dense rows)` in blocks of bounded size. `shown_as` labels a progress bar."""
        step = max(1, _BLOCK_VALUES // max(1, self.dim))
        starts = range(0, len(self), step)
        for start in with_progress(shown_as, starts) if shown_as else starts:
            yield self.words[start : start + step], self.rows(slice(start, start + step))

    def row_of(self, word: str) -> int:
        """Return a word's row number as `find` does, but raise `LexigraftError` with a suggestion if it has none."""
        index = self.find(word)
        if index is None:
            raise LexigraftError(f"{word!r} has no vector.{did_you_mean(word, self.words[:100_000])}")
        return index

    def norms(self, rows: Any = slice(None)) -> np.ndarray:
        """Compute each row's length. It is not cached, because callers may edit `matrix`."""
        matrix = self.matrix[rows]
        if isinstance(matrix, np.ndarray):
            return lengths_of(matrix)
        return np.asarray(np.sqrt(matrix.multiply(matrix).sum(axis=1))).ravel()


def unit_length(rows: np.ndarray) -> np.ndarray:
    """Scale a vector, or each row, to length one. Zero rows stay zero."""
    rows = np.asarray(rows)
    return rows / (length_of(rows) or 1.0) if rows.ndim == 1 else scale_rows(rows)


def require_finite(words: Sequence[str], rows: np.ndarray, where: object) -> None:
    """Raise `LexigraftError` if a row contains NaN or infinity. The message names `where` and the row's word."""
    finite = np.isfinite(rows).all(axis=1)
    if not finite.all():
        raise LexigraftError(
            f"{where}: the vector of {words[int(finite.argmin())]!r} holds nan or inf. "
            "The vectors are damaged, or their training diverged."
        )


def _csr_array(matrix: Any) -> Any:
    """Convert a sparse matrix to a float32 CSR array, importing SciPy only when needed."""
    from scipy.sparse import csr_array

    return csr_array(matrix, dtype=np.float32)


def check_partition(partition: float | None, dim: int) -> int | None:
    """Validate the fraction `partition` of `dim`, and return its number of dimensions, or None for unset or all."""
    if partition is None:
        return None
    require(0 < partition <= 1, f"partition is a share of the vector, above 0 and at most 1, not {partition}.")
    require(round(partition * dim), f"partition {partition} of {dim} dimensions rounds to 0. Give a larger share.")
    return round(partition * dim) if round(partition * dim) < dim else None


def _strings(given: Any, column: str) -> Iterator[str]:
    """Yield each string, with an empty one for a missing value. Of a DataFrame, read `column` or the only column."""
    if hasattr(given, "columns"):
        names = list(given.columns)
        found = names if len(names) == 1 else [name for name in names if str(name).casefold() == column]
        require(len(found) == 1, f"No single column {column!r} among: {str(names)[1:-1]:.200}. Pass just one column.")
        given = given[found[0]]
    for item in given:
        yield item if isinstance(item, str) else _empty_if_missing(item, column)


def _empty_if_missing(item: Any, expected: str) -> str:
    """Return an empty string for a missing value such as None or NaN. Raise `LexigraftError` for anything else."""
    require(is_missing(item), f"Expected a {expected}, not {item!r:.60}.")
    return ""


def _as_terms(query: Query | None) -> list[Any]:
    """Return a query as a list of terms: empty for None, and with one item for a single word or vector."""
    if query is None:
        return []
    return (
        [query]
        if isinstance(query, str) or (isinstance(query, np.ndarray) and query.dtype.kind == "f" and query.ndim == 1)
        else list(query)
    )
