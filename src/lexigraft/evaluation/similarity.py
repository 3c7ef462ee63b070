"""Correlation with people's judgements of word similarity."""

import math

import numpy as np

from lexigraft.evaluation.rows import FEWEST_ITEMS, Z_95, Evidence, Row, find_rows, no_score
from lexigraft.evaluation.word_pairs import WordPairs
from lexigraft.vectors.table import Vectors, unit_length

# torchmetrics sums tied ranks in 32 bits, which can overflow beyond this many items.
_TORCHMETRICS_LIMIT = 46_000


def pair_similarities(vectors: Vectors, pairs: list[tuple[str, str]]) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The positions of the covered pairs, with their cosines and their Euclidean distances negated."""
    rows = find_rows(vectors, pairs).reshape(-1, 2)
    covered = np.flatnonzero((rows >= 0).all(axis=1))
    first, second = (vectors.rows(rows[covered, side]).astype(np.float64) for side in (0, 1))
    cosines = np.einsum("ij,ij->i", unit_length(first), unit_length(second))
    # Rounding keeps equal values tied, whatever the order of the sums.
    return covered, {"cosine": cosines.round(12), "euclidean": -np.linalg.norm(first - second, axis=1)}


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
            rho = spearman(values, gold)
            evidence = Evidence(covered, values, gold, rank_correlation)
            rows.append(Row(*names, rho, *counts, *_interval(rho, len(covered)), _evidence=evidence))
    return rows


def spearman(values: np.ndarray, gold: np.ndarray) -> float:
    if len(values) > _TORCHMETRICS_LIMIT:
        return float(rank_correlation(values, gold))
    import torch
    from torchmetrics.functional.regression import spearman_corrcoef

    return float(spearman_corrcoef(torch.from_numpy(values), torch.from_numpy(gold)))


def rank_correlation(values: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """Spearman's correlation along the last axis, for many resamples at once."""
    from scipy.stats import rankdata

    a, b = (unit_length(rankdata(each, axis=-1) - (each.shape[-1] + 1) / 2) for each in (values, gold))
    return np.asarray((a * b).sum(axis=-1))


def _interval(rho: float, count: int) -> tuple[float, float]:
    """Fisher's transformation with the standard error of Bonett and Wright (2000)."""
    centre, half = (
        math.atanh(max(-0.999999, min(0.999999, rho))),
        Z_95 * math.sqrt((1 + rho**2 / 2) / (count - 3)),
    )
    return min(rho, math.tanh(centre - half)), max(rho, math.tanh(centre + half))
