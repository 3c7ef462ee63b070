"""Documents cut into passages of about equal length, and the counts of words and seeds in each passage.

Every method scores passages, and a document's score is the mean of its passages' scores. That keeps a score from
depending on the document's length, and shows where in a document the concept occurs.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexigraft.corpus.corpus import Corpus
from lexigraft.kernels.sparse_rows import weighted_sums
from lexigraft.sequences import Sequences

# Tuned on the odd-numbered texts of 20 Newsgroups.
PASSAGE_WORDS = 300
_PASSAGES_AT_ONCE = 20_000


class Counts(NamedTuple):
    """How often each feature, such as a word or a seed, occurs in each passage.

    Attributes:
        names: The features' names.
        places: The token position in the corpus of each occurrence, in order.
        features: For each passage, the feature of each of its occurrences.
        matrix: The counts, with a row for each passage and a column for each feature.
    """

    names: list[str]
    places: np.ndarray
    features: Sequences
    matrix: csr_array

    def log_scaled(self) -> "Counts":
        """Return a copy with `log(1 + count)` for each count, so that a word's tenth use adds less than its first."""
        return self._replace(matrix=self.matrix.log1p())

    def passage_frequencies(self) -> np.ndarray:
        """Return the number of passages that contain each feature."""
        return np.bincount(self.matrix.indices, minlength=len(self.names))


class Part(NamedTuple):
    """One additive part of the passage scores: `scale[passage] * counts.matrix[passage] @ weights[:, concept]`."""

    counts: Counts
    scale: np.ndarray
    weights: np.ndarray

    def scores(self) -> np.ndarray:
        """Compute this part of the scores, with a row for each passage and a column for each concept."""
        return np.asarray(self.scale[:, None] * product(self.counts.matrix, self.weights))


class Passages:
    """A corpus's documents, each cut into equal passages.

    Attributes:
        starts: The token position of each passage's first word, and the end of the last passage.
        owners: The index of each passage's document.
        document_sizes: The number of words in each document.
    """

    def __init__(self, corpus: Corpus) -> None:
        """Cut each document into passages of about `PASSAGE_WORDS` words. An empty document gets no passage.

        `owners` has each passage's document, and `starts` its first token, followed by the end of the text.
        """
        self.corpus, self.tokens = corpus, corpus.columns["tokens"]
        firsts = corpus.offsets[corpus.documents.first_sentences()]
        self.document_sizes = sizes = np.diff(np.append(firsts, corpus.word_count))
        pieces = np.where(sizes > 0, np.maximum(1, np.round(sizes / PASSAGE_WORDS)), 0).astype(np.int64)
        self.owners = owners = np.repeat(np.arange(len(sizes)), pieces)
        within = np.arange(len(owners)) - (np.cumsum(pieces) - pieces)[owners]
        self.starts = np.append(firsts[owners] + within * sizes[owners] // pieces[owners], corpus.word_count)
        self.sizes = np.diff(self.starts)

    def __len__(self) -> int:
        return len(self.owners)

    def count(self, names: list[str], places: np.ndarray, features: np.ndarray) -> Counts:
        """Count each feature in each passage, given every occurrence's feature index and its sorted corpus position."""
        by_passage = Sequences(np.searchsorted(places, self.starts), features.astype(np.int32, copy=False))
        return Counts(names, places, by_passage, by_passage.counts(len(names)))

    def count_words(self, names: list[str], feature_of_word: np.ndarray) -> Counts:
        """Count words in each passage. `feature_of_word` maps each word type to an index in `names`, or to -1 to skip
        it.
        """
        features = feature_of_word.astype(np.int32)[self.tokens]
        places = np.flatnonzero(features >= 0)
        return self.count(names, places, features[places])

    def sum_by_document(self, matrix: csr_array) -> csr_array:
        """Sum a matrix with a row for each passage into one with a row for each document."""
        return self._by_document(np.ones(len(self))) @ matrix

    def document_frequencies(self, counts: Counts) -> np.ndarray:
        """Return the number of documents that contain each feature."""
        return np.bincount(self.sum_by_document(counts.matrix).indices, minlength=len(counts.names))

    def document_means(self, scores: np.ndarray) -> np.ndarray:
        """Average passage scores within each document, weighted by passage length. An empty document gets NaN."""
        means = np.asarray(self._by_document(self.sizes / self.document_sizes[self.owners]) @ scores)
        means[self.document_sizes == 0] = np.nan
        return means

    def _by_document(self, weights: np.ndarray) -> csr_array:
        """Return a sparse document-by-passage matrix with each passage's weight in the row of its document."""
        entries = weights.astype(np.float32), (self.owners.astype(np.int32), np.arange(len(self), dtype=np.int32))
        return csr_array(entries, (len(self.document_sizes), len(self)))


def product(matrix: csr_array, table: np.ndarray) -> np.ndarray:
    """Multiply a sparse matrix by a dense one, in 32 bits and on several threads."""
    return weighted_sums(matrix, np.ascontiguousarray(table, np.float32))


def inverse_lengths(matrix: csr_array, rows: np.ndarray) -> np.ndarray:
    """Return one over the norm of each row of `matrix @ rows`, or 0 for a zero row, in batches to save memory."""
    lengths = np.zeros(matrix.shape[0], np.float32)
    for start in range(0, len(lengths), _PASSAGES_AT_ONCE):
        sums = product(matrix[start : start + _PASSAGES_AT_ONCE], rows)
        lengths[start : start + len(sums)] = np.sqrt(np.einsum("ij,ij->i", sums, sums))
    return reciprocal(lengths)


def reciprocal(values: np.ndarray) -> np.ndarray:
    """Return one over each value, or 0 where the value is at most 1e-9."""
    return np.asarray(np.divide(1, values, out=np.zeros(values.shape, np.float32), where=values > 1e-9))
