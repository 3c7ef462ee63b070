"""Exact nearest documents under Word Mover's Distance, with most solves ruled out by lower bounds."""

import bisect
from itertools import pairwise

import numpy as np
import ot
from scipy import sparse

from lexigraft.console import log, pluralize
from lexigraft.errors import LexigraftError
from lexigraft.evaluation.wmd.bounds import INFINITE_COST, Query, bound_all, tighten, tighten_each, to_costs
from lexigraft.vectors.vectors import Vectors

ITERATION_LIMITS = (1_000_000, 1_000_000_000)
_OPTIMAL = 1
_TYPICAL_WORDS = 1500
_SHORTLIST_PER_NEIGHBOUR = 8
_PADDING = 16
_GROUP = 64
# A long query is compared with one block of documents at a time, so that its cost table has at most this many cells.
_MOST_COSTS = 16_000_000
# An exact solve takes about 40 bytes for each pair of words.
MOST_WORDS = 3000


def transport_cost(first: np.ndarray, second: np.ndarray, costs: np.ndarray) -> float:
    """Return the exact optimal transport cost between two weight vectors, using POT.

    At its iteration limit POT returns too low a cost, so this retries with a higher limit and then raises an error.
    """
    for limit in ITERATION_LIMITS:
        _, outcome = ot.emd(first, second, costs, numItermax=limit, log=True, center_dual=False, check_marginals=False)
        if outcome["result_code"] == _OPTIMAL:
            return float(outcome["cost"])
    raise LexigraftError(
        f"Word Mover's Distance did not converge for texts of {len(first)} and {len(second)} words. Try shorter texts."
    )


def cut_to_most_words(documents: sparse.csr_array) -> sparse.csr_array:
    """Return a copy in which each document keeps only its `MOST_WORDS` heaviest words, rescaled to sum to one."""
    documents = documents.copy()
    long = np.flatnonzero(np.diff(documents.indptr) > MOST_WORDS)
    for document in long:
        weights = documents.data[slice(*documents.indptr[document : document + 2])]
        weights[np.argsort(-weights, kind="stable")[MOST_WORDS:]] = 0
        weights /= weights.sum()
    if len(long):
        log.info(
            "Word Mover's Distance uses only the %d commonest words of %s.",
            MOST_WORDS,
            pluralize(len(long), "long document"),
        )
    documents.eliminate_zeros()
    return documents


class _Part:
    """A block of consecutive documents, from document `first` on. Its words are numbered by position in `used`."""

    def __init__(self, documents: sparse.csr_array, first: int) -> None:
        """Renumber the words of `documents`, a matrix of word weights, and sample the block's `typical` words."""
        self.first = first
        self.used, words = np.unique(documents.indices, return_inverse=True)
        self.arrays = documents.indptr.astype(np.int64), words.astype(np.int32), documents.data.astype(np.float64)
        # A draw from the average document, whose prices suit all documents roughly.
        drawn = np.random.default_rng(0).choice(words, _TYPICAL_WORDS, p=documents.data / documents.data.sum())
        typical, counts = np.unique(drawn, return_counts=True)
        self.typical = typical.astype(np.int32), counts / counts.sum()


class WmdIndex:
    """An index for exact nearest-neighbour search by Word Mover's Distance.

    Each row of `documents` has weights over the rows of `vectors`, which sum to one.
    """

    def __init__(self, vectors: Vectors, documents: sparse.csr_array) -> None:
        """Gather the vectors of the words in use. `documents` has a row of word weights for each document."""
        self._vectors, self._documents = vectors, documents
        self._parts = {1: [_Part(documents, 0)]}
        self._used = self._parts[1][0].used
        self._matrix = vectors.matrix[self._used]
        self._squares = vectors.norms() ** 2

    def distance(self, words: np.ndarray, weights: np.ndarray, document: int) -> float:
        """Return the exact Word Mover's Distance from a query (`words` and `weights`) to one indexed document."""
        span = slice(*self._documents.indptr[document : document + 2])
        return transport_cost(weights, self._documents.data[span], self.costs(words, self._documents.indices[span]))

    def costs(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the matrix of Euclidean distances between two lists of words, given as row numbers."""
        a, b = (self._vectors.matrix[rows].astype(np.float64) for rows in (first, second))
        products = (a @ b.T).toarray() if sparse.issparse(a) else a @ b.T
        squares = (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * products
        squares[first[:, None] == second] = 0
        return np.asarray(np.sqrt(np.maximum(squares, 0, out=squares), out=squares))

    def nearest(self, words: np.ndarray, weights: np.ndarray, k: int) -> list[tuple[float, int]]:
        """Return the `k` nearest documents as sorted (distance, document) pairs, exactly as a full search would."""
        found: list[tuple[float, int]] = []
        for part in self._parts_for(len(words)):
            self._search(part, words, weights, k, found)
        return found[:k]

    def _parts_for(self, length: int) -> list[_Part]:
        """Split the documents into enough blocks that a query of `length` words has a small cost table for each."""
        count, total = 1, self._documents.shape[0]
        while count < total and max(len(part.used) for part in self._parts[count]) * length > _MOST_COSTS:
            count = min(2 * count, total)
            if count not in self._parts:
                bounds = (np.arange(count + 1) * total // count).tolist()
                self._parts[count] = [_Part(self._documents[first:end], first) for first, end in pairwise(bounds)]
        return self._parts[count]

    def _search(
        self, part: _Part, words: np.ndarray, weights: np.ndarray, k: int, found: list[tuple[float, int]]
    ) -> None:
        """Insert into the sorted list `found` each (distance, document) of the part that may be among the `k` nearest.

        Lower bounds rule out most documents without an exact solve.
        """
        query = self._query(part, words, weights)
        discounts = np.zeros(query.costs.shape[1], np.float32)
        discounts[len(words) :] = INFINITE_COST
        tighten(query, *part.typical, discounts, np.inf, 0.05, 30)
        problem = (query, *part.arrays, discounts)
        bounds = bound_all(*problem)

        def solve(document: int) -> None:
            """Compute a document's exact distance, insert it into `found`, and mark the document as done."""
            bisect.insort(found, (self.distance(words, weights, part.first + document), part.first + document))
            bounds[document] = np.inf

        # Good first neighbours set a tight threshold for all the rest.
        shortlist = np.argsort(bounds)[: _SHORTLIST_PER_NEIGHBOUR * k]
        tighten_each(*problem, shortlist, bounds, np.inf, 0.03, 12)
        for document in shortlist[np.argsort(bounds[shortlist])[: max(0, k - len(found))]].tolist():
            solve(document)
        if len(found) < k:
            return
        # The rest go in groups, most promising first, so that a poor threshold soon improves.
        left = np.flatnonzero(bounds <= found[k - 1][0])
        for group in np.array_split(left[np.argsort(bounds[left])], 1 + len(left) // _GROUP):
            threshold = found[k - 1][0]
            tighten_each(*problem, group[bounds[group] <= threshold], bounds, threshold, 0.03, 80)
            for document in group[np.argsort(bounds[group])].tolist():
                if bounds[document] <= found[k - 1][0]:
                    solve(document)

    def _query(self, part: _Part, words: np.ndarray, weights: np.ndarray) -> Query:
        """Build a `Query` with the distance from each of the part's words to each query word, padded for SIMD."""
        padded = np.pad(words, (0, -len(words) % _PADDING), mode="edge")
        whole = len(part.used) == len(self._used)
        matrix = self._matrix if whole else self._vectors.matrix[part.used]
        costs = np.ascontiguousarray(matrix @ self._vectors.rows(padded).T)
        to_costs(costs, self._squares[part.used], self._squares[padded])
        _, rows, places = np.intersect1d(part.used, words, assume_unique=True, return_indices=True)
        columns = np.full(len(part.used), -1, np.int32)
        columns[rows], costs[rows, places] = places, INFINITE_COST
        return Query(costs, columns, weights)
