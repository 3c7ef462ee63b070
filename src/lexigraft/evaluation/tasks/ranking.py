"""Ranking similar pairs above merely related ones (Levy and Goldberg 2014)."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from lexigraft.evaluation.items import pair_similarities, words_in
from lexigraft.evaluation.task import Task, TaskData
from lexigraft.io.file_options import table_path
from lexigraft.io.sources import plain_name
from lexigraft.io.word_pairs import read_unscored_pairs
from lexigraft.scores.row import FEWEST_ITEMS, ItemScores, Row, no_score
from lexigraft.scores.statistics import bootstrap_interval, precision_and_recall
from lexigraft.vectors.vectors import Vectors

_HALVES = ("wordsim_similarity_goldstandard", "wordsim_relatedness_goldstandard")
Pairs = list[tuple[str, str]]


class RankingSet(NamedTuple):
    """A ranking benchmark: pairs that are similar in meaning, and pairs that are only related."""

    name: str
    similar: Pairs
    related: Pairs


def _average_precision(cosines: np.ndarray, is_similar: np.ndarray) -> np.ndarray:
    """Return the average precision of ranking the similar pairs first by cosine, along the last axis."""
    precision, _, hits = precision_and_recall(cosines, is_similar)
    return np.asarray((precision * hits).sum(axis=-1) / np.maximum(1, hits.sum(axis=-1)))


def _in_top_half(which: int) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Return a statistic for the precision (`which` is 0) or the recall (1) in the top half of the ranking."""
    return lambda cosines, is_similar: precision_and_recall(cosines, is_similar)[which][..., cosines.shape[-1] // 2 - 1]


METRICS = {
    "average_precision": _average_precision,
    "precision_in_top_half": _in_top_half(0),
    "recall_in_top_half": _in_top_half(1),
}


def ranking(vectors: Vectors, sets: RankingSet, seed: int = 0) -> list[Row]:
    """Score how well cosine ranks similar pairs above related ones, with a row for each of the `METRICS`.

    Pairs on both lists are left out. In WordSim's halves, those are the unrelated ones.
    """
    both = set(sets.similar) & set(sets.related)
    similar, related = ([pair for pair in pairs if pair not in both] for pairs in (sets.similar, sets.related))
    covered, measures = pair_similarities(vectors, similar + related)
    cosines, is_similar = measures["cosine"], covered < len(similar)
    counts = len(covered), len(similar) + len(related)
    if min(is_similar.sum(), (~is_similar).sum()) < FEWEST_ITEMS:
        reason = f"it needs {FEWEST_ITEMS} covered pairs of each kind"
        return [no_score("ranking", sets.name, metric, *counts, reason) for metric in METRICS]

    def row(metric: str, statistic: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Row:
        """Compute one metric over the covered pairs, and return its row with a bootstrap interval."""
        interval = bootstrap_interval(lambda picks: statistic(cosines[picks], is_similar[picks]), len(covered), seed)
        evidence = ItemScores(covered, cosines, is_similar, statistic)
        return Row(
            "ranking",
            sets.name,
            metric,
            float(statistic(cosines, is_similar)),
            *counts,
            *interval,
            evidence=evidence,
        )

    return [row(metric, statistic) for metric, statistic in METRICS.items()]


def ranking_tasks(data: TaskData) -> Iterator[Task]:
    """Yield the ranking task for the two given files, or else for WordSim's halves if both are present."""
    settings, present = data.settings, {each.name: each.pairs for each in data.benchmarks}
    if settings.ranking:
        similar, related = (read_unscored_pairs(path, settings.encoding) for path in settings.ranking)
        sets = RankingSet(plain_name(table_path(settings.ranking[0])).stem, similar, related)
    elif all(half in present for half in _HALVES):
        sets = RankingSet("wordsim353", present[_HALVES[0]], present[_HALVES[1]])
    else:
        return
    words = words_in(sets.similar + sets.related)
    yield Task("ranking", lambda vectors, _: ranking(vectors, sets, settings.seed), words=words)
