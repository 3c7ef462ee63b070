"""Vectors for stems and passages. Large collections are clustered, so that a query reads only a few clusters."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lexigraft.retrieval.collection import STEM, Collection
from lexigraft.retrieval.stored import position_in
from lexigraft.sequences import Sequences
from lexigraft.text.stems import Stems
from lexigraft.vectors.nearest import top_indices
from lexigraft.vectors.vectors import Vectors, unit_length

_POWER = 0.75  # A stem's row is weighted by its count to this power. Tuned on the queries named in cloze.py.
# With up to this many passages there are no clusters, and every passage is compared with the query.
MAX_UNCLUSTERED = 20_000
_PASSAGES_IN_A_CLUSTER = 200
_PASSAGES_AT_ONCE = 10_000
_SAMPLED_FOR_CLUSTERS = 40_000


class StemVectors(NamedTuple):
    """A table with a vector in `rows` for each of the sorted `stems`. A text's vector is the sum of its stems'."""

    stems: list[str]
    rows: np.ndarray

    @classmethod
    def of(cls, vectors: Vectors, stems: Stems, words: Iterable[str] = ()) -> "StemVectors":
        """Build the table by giving each stem the vector of the first word that has only that stem.

        Vectors that were fitted to documents supply their own words. Any others are looked up for the given `words`.
        """
        if vectors.summed:
            words = [word for word, has_row in zip(vectors.words, np.asarray(vectors.matrix.any(axis=1))) if has_row]
        firsts: dict[str, str] = {}
        for word in words:
            if len(own := stems.of(word)) == 1:
                firsts.setdefault(own[0], word)
        ordered = sorted(firsts)
        rows = np.empty((len(ordered), vectors.dim), np.float16)
        for start in range(0, len(ordered), _PASSAGES_AT_ONCE):
            some = [firsts[stem] for stem in ordered[start : start + _PASSAGES_AT_ONCE]]
            rows[start : start + len(some)] = vectors.weighted_rows(some)
        return cls(ordered, rows)

    def row_of(self, stem: str) -> np.ndarray | None:
        """Return a stem's vector, or None if it has none."""
        place = position_in(self.stems, stem)
        return None if place is None else self.rows[place].astype(np.float32)


class PassageVectors(NamedTuple):
    """The passages' unit vectors (`rows`) and their `mean`. `clusters` lists the passages nearest each of the
    `centres`.
    """

    rows: np.ndarray
    mean: np.ndarray
    centres: np.ndarray
    clusters: Sequences

    @classmethod
    def of(cls, table: StemVectors, collection: Collection, clustered: bool) -> "PassageVectors":
        """Compute each passage's unit vector from its stems. With `clustered`, also cluster a large collection."""
        places = [position_in(table.stems, key) for key in collection.numbers]
        known = [number for number, place in enumerate(places) if place is not None]
        texts, headings = (each.counts(len(places))[:, known] for each in collection.keys_in(STEM))
        counts, stem_rows = (
            (texts + headings).power(_POWER),
            table.rows[[place for place in places if place is not None]].astype(np.float32),
        )
        rows = np.empty((len(collection), table.rows.shape[1]), np.float32)
        blocks = [slice(start, start + _PASSAGES_AT_ONCE) for start in range(0, len(rows), _PASSAGES_AT_ONCE)]
        for block in blocks:
            rows[block] = unit_length(counts[block] @ stem_rows)
        if not (clustered and len(rows) > MAX_UNCLUSTERED):
            order = np.arange(len(rows), dtype=np.int32)
            return cls(rows, rows.mean(axis=0), rows[:0], Sequences(np.array([0, len(rows)]), order))
        centres = _centres(rows)
        nearest = np.concatenate([(rows[block] @ centres.T).argmax(axis=1) for block in blocks])
        offsets = np.append(0, np.cumsum(np.bincount(nearest, minlength=len(centres))))
        order = np.argsort(nearest, kind="stable").astype(np.int32)
        return cls(rows, rows.mean(axis=0), centres, Sequences(offsets, order))

    def near(self, query: np.ndarray, count: int) -> np.ndarray:
        """Return about `count` passage numbers from the clusters nearest the query, or all if there are no clusters."""
        if not len(self.centres):
            return self.clusters.values
        nearest = top_indices(np.vecdot(self.centres, query), max(1, 4 * count // _PASSAGES_IN_A_CLUSTER))
        enough = np.searchsorted(np.cumsum(self.clusters.sizes[nearest]), count) + 1
        return self.clusters.select_by_index(nearest[:enough]).values


def _centres(rows: np.ndarray) -> np.ndarray:
    """Run k-means on a sample of the passage vectors, and return the cluster centres at unit length."""
    from sklearn.cluster import KMeans

    sample = rows[:: len(rows) // _SAMPLED_FOR_CLUSTERS + 1]
    clusters = min(len(rows) // _PASSAGES_IN_A_CLUSTER, len(sample) // 10)
    fitted = KMeans(clusters, init="random", n_init=1, max_iter=8, random_state=0).fit(sample)
    return unit_length(fitted.cluster_centers_.astype(np.float32))
