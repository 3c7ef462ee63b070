"""Correlation with people's judgements of word similarity."""

import math
from collections.abc import Iterator

import numpy as np

from lexigraft.console import pluralize
from lexigraft.evaluation.items import pair_similarities, words_in
from lexigraft.evaluation.task import Task, TaskData
from lexigraft.io.word_pairs import WordPairs
from lexigraft.scores.row import FEWEST_ITEMS, Z_95, ItemScores, Row, no_score
from lexigraft.scores.statistics import rank_correlation
from lexigraft.vectors.vectors import Vectors


def similarity(vectors: Vectors, benchmark: WordPairs, all_pairs: bool = False) -> list[Row]:
    """Return Spearman's correlation with a word benchmark, by cosine and by Euclidean distance. Higher is better.

    Only pairs with vectors count. With `all_pairs`, the others count too, and get the median similarity.
    """
    covered, measures = pair_similarities(vectors, benchmark.pairs)
    total, note = len(benchmark.pairs), benchmark.note
    if all_pairs and FEWEST_ITEMS <= len(covered) < total:
        for measure, values in measures.items():
            measures[measure] = np.full(total, np.median(values))
            measures[measure][covered] = values
        filled = f"{pluralize(total - len(covered), 'pair')} with no vector got the median similarity"
        note = "; ".join(filter(None, [note, filled]))
        covered = np.arange(total)
    gold = benchmark.scores[covered]
    return [
        correlation_row(
            ("similarity", benchmark.name, f"spearman_{measure}"),
            ItemScores(covered, values, gold, rank_correlation),
            total,
            note,
        )
        for measure, values in measures.items()
    ]


def correlation_row(names: tuple[str, str, str], evidence: ItemScores, total: int, note: str) -> Row:
    """Return a row with Spearman's correlation and its interval, or with no score if it cannot be computed.

    `names` are the task, the data set and the metric.
    """
    counts = len(evidence.items), total
    if len(evidence.items) < FEWEST_ITEMS:
        return no_score(*names, *counts)
    if not np.isfinite(evidence.values).all():
        return no_score(*names, *counts, "the vectors hold nan or inf")
    if not (np.ptp(evidence.values) and np.ptp(evidence.gold)):
        return no_score(*names, *counts, "all covered pairs are equally similar")
    rho = float(rank_correlation(evidence.values, evidence.gold))
    return Row(*names, rho, *counts, *_interval(rho, counts[0]), note=note, evidence=evidence)


def _interval(rho: float, count: int) -> tuple[float, float]:
    """Return the 95% interval of Spearman's `rho` over `count` items.

    It uses Fisher's transformation with the standard error of Bonett and Wright (2000).
    """
    centre, half = (
        math.atanh(max(-0.999999, min(0.999999, rho))),
        Z_95 * math.sqrt((1 + rho**2 / 2) / (count - 3)),
    )
    return min(rho, math.tanh(centre - half)), max(rho, math.tanh(centre + half))


def similarity_tasks(data: TaskData) -> Iterator[Task]:
    """Yield one task that scores all the word similarity benchmarks, if there are any."""

    def run(vectors: Vectors, sample: int | None) -> list[Row]:
        return [row for each in data.benchmarks for row in similarity(vectors, each, data.settings.unknown == "embed")]

    if data.benchmarks:
        words = words_in(pair for each in data.benchmarks for pair in each.pairs)
        yield Task("similarity", run, words=words, items_of={each.name: each.pairs for each in data.benchmarks})
