"""Ranking similar pairs above merely related ones (Levy and Goldberg 2014)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lexigraft.errors import LexigraftError
from lexigraft.evaluation.comparison import bootstrap_interval
from lexigraft.evaluation.rows import FEWEST_ITEMS, Evidence, Row, no_score
from lexigraft.evaluation.similarity import pair_similarities
from lexigraft.files.sources import PathLike, single_source
from lexigraft.files.tables import read_table
from lexigraft.vectors.table import Vectors

Pairs = list[tuple[str, str]]


class RankingSet(NamedTuple):
    name: str
    similar: Pairs
    related: Pairs


def read_unscored_pairs(path: PathLike, encoding: str | None) -> Pairs:
    pairs = []
    with single_source(path) as source:
        for line, cells in read_table(source, encoding):
            if not cells[0].startswith("#"):
                if len(cells) < 2:
                    raise LexigraftError(f"{source.name}, line {line}: expected two words.")
                pairs.append((cells[0], cells[1]))
    return pairs


def precision_and_recall(cosines: np.ndarray, is_similar: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Both at each depth of the ranking, and which places hold a similar pair. Ties go against the vectors."""
    hits = np.take_along_axis(is_similar, np.lexsort((is_similar, -cosines), axis=-1), axis=-1)
    found = np.cumsum(hits, axis=-1)
    return found / np.arange(1, hits.shape[-1] + 1), found / np.maximum(1, found[..., -1:]), hits


def _average_precision(cosines: np.ndarray, is_similar: np.ndarray) -> np.ndarray:
    precision, _, hits = precision_and_recall(cosines, is_similar)
    return np.asarray((precision * hits).sum(axis=-1) / np.maximum(1, hits.sum(axis=-1)))


def _in_top_half(which: int) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    return lambda cosines, is_similar: precision_and_recall(cosines, is_similar)[which][..., cosines.shape[-1] // 2 - 1]


METRICS = {
    "average_precision": _average_precision,
    "precision_in_top_half": _in_top_half(0),
    "recall_in_top_half": _in_top_half(1),
}


def ranking(vectors: Vectors, sets: RankingSet, seed: int = 0) -> list[Row]:
    """Pairs on both lists are left out. In WordSim's halves, those are the unrelated ones."""
    both = set(sets.similar) & set(sets.related)
    similar, related = ([pair for pair in pairs if pair not in both] for pairs in (sets.similar, sets.related))
    covered, measures = pair_similarities(vectors, similar + related)
    cosines, is_similar = measures["cosine"], covered < len(similar)
    counts = len(covered), len(similar) + len(related)
    if min(is_similar.sum(), (~is_similar).sum()) < FEWEST_ITEMS:
        reason = f"it needs {FEWEST_ITEMS} covered pairs of each kind"
        return [no_score("ranking", sets.name, metric, *counts, reason) for metric in METRICS]

    def row(metric: str, statistic: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Row:
        interval = bootstrap_interval(lambda picks: statistic(cosines[picks], is_similar[picks]), len(covered), seed)
        evidence = Evidence(covered, cosines, is_similar, statistic)
        return Row(
            "ranking",
            sets.name,
            metric,
            float(statistic(cosines, is_similar)),
            *counts,
            *interval,
            _evidence=evidence,
        )

    return [row(metric, statistic) for metric, statistic in METRICS.items()]
