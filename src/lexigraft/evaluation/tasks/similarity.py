"""Correlation with people's judgements of word similarity."""

import math
from collections.abc import Iterator

import numpy as np

from lexigraft.evaluation.items import pair_similarities
from lexigraft.evaluation.task import Task, TaskData
from lexigraft.io.word_pairs import WordPairs
from lexigraft.scores.row import FEWEST_ITEMS, Z_95, Evidence, Row, no_score
from lexigraft.scores.statistics import rank_correlation
from lexigraft.vectors.vectors import Vectors


def similarity(vectors: Vectors, benchmark: WordPairs) -> list[Row]:
    """Spearman's correlation over the covered pairs. Higher is better under both measures."""
    covered, measures = pair_similarities(vectors, benchmark.pairs)
    gold, counts = benchmark.scores[covered], (len(covered), len(benchmark.pairs))
    rows = []
    for measure, values in measures.items():
        names = ("similarity", benchmark.name, f"spearman_{measure}")
        if len(covered) < FEWEST_ITEMS:
            rows.append(no_score(*names, *counts))
        elif not np.isfinite(values).all():
            rows.append(no_score(*names, *counts, "the vectors hold nan or inf"))
        elif not (np.ptp(values) and np.ptp(gold)):
            rows.append(no_score(*names, *counts, "all covered pairs are equally similar"))
        else:
            rho = float(rank_correlation(values, gold))
            evidence = Evidence(covered, values, gold, rank_correlation)
            rows.append(Row(*names, rho, *counts, *_interval(rho, len(covered)), evidence=evidence))
    return rows


def _interval(rho: float, count: int) -> tuple[float, float]:
    """Fisher's transformation with the standard error of Bonett and Wright (2000)."""
    centre, half = (
        math.atanh(max(-0.999999, min(0.999999, rho))),
        Z_95 * math.sqrt((1 + rho**2 / 2) / (count - 3)),
    )
    return min(rho, math.tanh(centre - half)), max(rho, math.tanh(centre + half))


def similarity_tasks(data: TaskData) -> Iterator[Task]:
    if data.benchmarks:
        yield Task(
            "similarity", lambda vectors, _: [row for each in data.benchmarks for row in similarity(vectors, each)]
        )
