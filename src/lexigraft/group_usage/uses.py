"""Each use of a word as a vector: its context's rows, taken to the words' space (Khodak et al. 2018)."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from lexigraft.compiling import compiled
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.pieces import whole_of
from lexigraft.specialization.spaces import whitened
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors

_WORDS_FOR_THE_MAP = 10_000
_USES_FOR_THE_MAP = 100
_USES_FOR_THE_AXES = 50_000
_AXES_TESTED = 96
_HALF_WEIGHT = 1e-3  # A word with this share of the text counts half in a context.
_RIDGE = 1e-3  # As a share of the contexts' mean variance.


class Occurrences(NamedTuple):
    """The places of a word, or of the first of `length` words, and the document of each."""

    places: np.ndarray
    length: int
    documents: np.ndarray


class Uses:
    """Only the documents that are `kept` count, and of a repeated sentence only the first copy.

    `units` are the words' directions, less their mean.
    """

    def __init__(self, corpus: Corpus, vectors: Vectors, kept: np.ndarray, window: int) -> None:
        self.corpus, self.vectors, self._window = corpus, vectors, window
        self._tokens, self.types = corpus.columns["tokens"], Vocabulary(corpus.types, None, corpus.vocabulary.tokenizer)
        self._starts = np.append(corpus.offsets[corpus.documents.first_sentences()], corpus.word_count)
        self.lengths = np.diff(self._starts)
        self.row_of_type = np.array(
            [-1 if (row := vectors.find(word)) is None else row for word in corpus.types], np.int32
        )
        self._rows = self.row_of_type[self._tokens]
        counted = np.flatnonzero(np.repeat(kept, self.lengths) & whole_of(corpus).outside_repeats())
        self.counts = np.bincount(self._tokens[counted], minlength=len(corpus.types))
        self._places = counted[np.argsort(self._tokens[counted], kind="stable")]
        self._firsts = np.append(0, np.cumsum(self.counts))
        self.units = whitened(vectors.unit_rows(slice(None)), 0)

    def of_type(self, token: int) -> Occurrences:
        return self._at(self._places[self._firsts[token] : self._firsts[token + 1]], 1)

    def of_term(self, term: str) -> Occurrences:
        """A word, or a term whether or not the corpus has joined its words."""
        whole = self.types.find(term)
        tokens = [whole] if whole is not None else list(map(self.types.find, self.types.read(term.replace("_", " "))))
        if not tokens or tokens[0] is None or None in tokens:
            return self._at(np.zeros(0, np.int64), 1)
        places = self.of_type(tokens[0]).places
        ends = self.corpus.offsets[np.searchsorted(self.corpus.offsets, places, "right")]
        places = places[places + len(tokens) <= ends]
        return self._at(
            places[(self._tokens[places[:, None] + np.arange(len(tokens))] == tokens).all(axis=1)], len(tokens)
        )

    def sums(self, found: Occurrences, owners: np.ndarray, count: int) -> np.ndarray:
        """For each of `count` owners, the sum of its uses. Each has unit length, so frequency biases no mean."""
        return self._sums(found, self.table, True, owners, count)

    def sums_to_test(self, found: Occurrences, owners: np.ndarray, count: int) -> np.ndarray:
        """The same in the space of `table_to_test`."""
        return self._sums(found, self.table_to_test, True, owners, count)

    def around(self, found: Occurrences) -> tuple[np.ndarray, np.ndarray]:
        """The row of each word in these uses' contexts, and the number of its use."""
        steps = np.r_[-self._window : 0, found.length : found.length + self._window]
        places, bounds = found.places[:, None] + steps, self._bounds(found)
        uses, columns = np.nonzero((places >= bounds[:, :1]) & (places < bounds[:, 1:]))
        rows = self._rows[places[uses, columns]]
        return rows[rows >= 0], uses[rows >= 0]

    @cached_property
    def table(self) -> np.ndarray:
        """Rows whose sum over a context estimates the direction of the word in its middle, by ridge regression."""
        shares = np.bincount(self._rows[self._rows >= 0], minlength=len(self.units)) / len(self._rows)
        weighted = self.units * (_HALF_WEIGHT / (_HALF_WEIGHT + shares))[:, None].astype(np.float32)
        types = np.flatnonzero((self.row_of_type >= 0) & (self.counts > 0))[:_WORDS_FOR_THE_MAP]
        sizes = np.minimum(self.counts[types], _USES_FOR_THE_MAP)
        owners = np.repeat(np.arange(len(types)), sizes)
        within = (np.arange(len(owners)) - np.repeat(np.cumsum(sizes) - sizes, sizes)) * self.counts[types][owners]
        sampled = self._at(self._places[self._firsts[types][owners] + within // sizes[owners]], 1)
        # A mean of few uses is mostly noise, and counts for less.
        trust = np.sqrt(sizes / _USES_FOR_THE_MAP)[:, None]
        means = trust * self._sums(sampled, weighted, False, owners, len(types)) / sizes[:, None]
        products = means.T @ means
        products += (_RIDGE * np.trace(products) / len(products) + 1e-12) * np.eye(len(products))
        mapping = np.linalg.solve(products, means.T @ (trust * self.units[self.row_of_type[types]]))
        return np.asarray(weighted @ mapping.astype(np.float32))

    @cached_property
    def table_to_test(self) -> np.ndarray:
        """`table` on the main axes of all uses, which is as telling and far quicker to permute."""
        sample = self._at(self._places[:: len(self._places) // _USES_FOR_THE_AXES + 1], 1)
        rows = self.sums(sample, np.arange(len(sample.places)), len(sample.places))
        return np.asarray(self.table @ np.linalg.eigh(rows.T @ rows)[1][:, -_AXES_TESTED:])

    def _at(self, places: np.ndarray, length: int) -> Occurrences:
        return Occurrences(places, length, np.searchsorted(self._starts, places, "right") - 1)

    def _bounds(self, found: Occurrences) -> np.ndarray:
        return np.column_stack([self._starts[found.documents], self._starts[found.documents + 1]])

    def _sums(
        self, found: Occurrences, table: np.ndarray, as_directions: bool, owners: np.ndarray, count: int
    ) -> np.ndarray:
        sums = np.zeros((count, table.shape[1]), np.float32)
        around = found.places, found.length, self._bounds(found), self._window
        add_contexts(self._rows, *around, table, as_directions, owners, sums)
        return sums


@compiled(nogil=True, fastmath=True)
def add_contexts(
    rows: np.ndarray, places: np.ndarray, length: int, bounds: np.ndarray, window: int, table: np.ndarray,
    as_directions: bool, owners: np.ndarray, sums: np.ndarray,
) -> None:  # fmt: skip
    """Add the context of each `rows[place : place + length]` to its owner's sum. A word `d` places away weighs `1 / d`.

    `rows` has each token's row, or -1. `bounds[i]` has the first and the stopping place of use `i`'s document.
    """
    context = np.empty(table.shape[1], np.float32)
    for use, place in enumerate(places):
        context[:] = 0
        for at in range(max(bounds[use, 0], place - window), min(bounds[use, 1], place + length + window)):
            if rows[at] >= 0 and not place <= at < place + length:
                row, weight = table[rows[at]], np.float32(1 / max(place - at, at - place - length + 1))
                for column in range(len(context)):
                    context[column] += weight * row[column]
        square = np.float32(0)
        for column in range(len(context)):
            square += context[column] * context[column]
        scale, total = np.float32(1 / np.sqrt(square + 1e-20) if as_directions else 1), sums[owners[use]]
        for column in range(len(context)):
            total[column] += scale * context[column]
