"""A row of unit length for each passage. In a large collection they lie in clusters, of which a query reads a few."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np

from lexigraft.kernels.sparse_rows import weighted_sums
from lexigraft.retrieval.collection import Passage
from lexigraft.sequences import Sequences
from lexigraft.vectors.composition import rows_in_texts
from lexigraft.vectors.nearest import highest
from lexigraft.vectors.vectors import Vectors, unit_length

# Up to here, every passage is compared with a query.
MOST_READ_WHOLE = 20_000
_PASSAGES_IN_A_CLUSTER = 200
_PASSAGES_AT_ONCE = 10_000
_SAMPLED_FOR_CLUSTERS = 40_000


class PassageVectors(NamedTuple):
    """Cluster `i` has the passages `members[offsets[i]:offsets[i + 1]]`, and `mean` is that of all `rows`."""

    rows: np.ndarray
    mean: np.ndarray
    centres: np.ndarray
    offsets: np.ndarray
    members: np.ndarray

    @classmethod
    def of(cls, vectors: Vectors, passages: Iterable[Passage], count: int, clustered: bool = True) -> "PassageVectors":
        rows, passages = np.empty((count, vectors.dim), np.float32), iter(passages)
        for start in range(0, count, _PASSAGES_AT_ONCE):
            texts = [f"{each.title} {each.text}" for each in islice(passages, _PASSAGES_AT_ONCE)]
            rows[start : start + len(texts)] = unit_length(_encoded(vectors, texts))
        centres = _centres(rows) if clustered and count > MOST_READ_WHOLE else rows[:0]
        blocks = np.array_split(rows, count // _PASSAGES_AT_ONCE + 1) if len(centres) else []
        clusters = np.concatenate([np.zeros(0, np.int64), *((block @ centres.T).argmax(axis=1) for block in blocks)])
        offsets = np.append(0, np.cumsum(np.bincount(clusters, minlength=len(centres))))
        return cls(rows, rows.mean(axis=0), centres, offsets, np.argsort(clusters, kind="stable"))

    def near(self, query: np.ndarray, count: int) -> np.ndarray:
        """About so many passages, from the clusters nearest to the query."""
        nearest = highest(self.centres @ query, max(1, 4 * count // _PASSAGES_IN_A_CLUSTER))
        enough = np.searchsorted(np.cumsum(self.offsets[nearest + 1] - self.offsets[nearest]), count) + 1
        return Sequences(self.offsets, self.members).taken(nearest[:enough]).values


def _encoded(vectors: Vectors, texts: list[str]) -> np.ndarray:
    """As `encode` gives them, but on several threads where that is a plain sum."""
    if not vectors.summed:
        return vectors.encode(texts)
    counts = Sequences(*rows_in_texts(texts, vectors.vocabulary)).counts(len(vectors))
    return weighted_sums(counts, np.ascontiguousarray(vectors.matrix))


def _centres(rows: np.ndarray) -> np.ndarray:
    from sklearn.cluster import KMeans

    sample = rows[:: len(rows) // _SAMPLED_FOR_CLUSTERS + 1]
    clusters = min(len(rows) // _PASSAGES_IN_A_CLUSTER, len(sample) // 10)
    fitted = KMeans(clusters, init="random", n_init=1, max_iter=8, random_state=0).fit(sample)
    return unit_length(fitted.cluster_centers_.astype(np.float32))
