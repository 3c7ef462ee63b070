"""Bootstrap intervals, and statistics that are computed for many resamples at once along the last axis."""

from collections.abc import Callable

import numpy as np

from lexigraft.vectors.vectors import unit_length

_RESAMPLES = 1000

_RESAMPLES_FOR_AN_ERROR = 300
_AT_ONCE = 100


def bootstrap_interval(statistic: Callable[[np.ndarray], np.ndarray], count: int, seed: int) -> tuple[float, float]:
    """Return a statistic's 95% percentile bootstrap interval over `count` items.

    `statistic` takes an array with a row of item positions for each resample.
    """
    low, high = np.nanpercentile(_bootstrap_values(statistic, count, seed, _RESAMPLES), [2.5, 97.5])
    return float(low), float(high)


def bootstrap_error(statistic: Callable[[np.ndarray], np.ndarray], count: int, seed: int) -> float:
    """Return a statistic's bootstrap standard error over `count` items. It takes rows of resampled positions."""
    return float(np.nanstd(_bootstrap_values(statistic, count, seed, _RESAMPLES_FOR_AN_ERROR)))


def _bootstrap_values(
    statistic: Callable[[np.ndarray], np.ndarray], count: int, seed: int, resamples: int
) -> np.ndarray:
    """Return the statistic's value on each of `resamples` seeded bootstrap samples of `count` items."""
    generator = np.random.default_rng(seed)
    return np.concatenate(
        [statistic(generator.integers(count, size=(_AT_ONCE, count))) for _ in range(resamples // _AT_ONCE)]
    )


def rank_correlation(values: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """Return Spearman's correlation along the last axis, for many resamples at once."""
    a, b = (unit_length(_centred_ranks(each)) for each in (values, gold))
    return np.asarray((a * b).sum(axis=-1))


def _centred_ranks(values: np.ndarray) -> np.ndarray:
    """Rank values along the last axis, centred on zero. Ties share their mean rank.

    SciPy's `rankdata` is avoided because it sorts stably, which takes several times as long.
    """
    count, order = values.shape[-1], np.argsort(values, axis=-1)
    ordered, begins = np.take_along_axis(values, order, -1), np.ones(values.shape, bool)
    begins[..., 1:] = ordered[..., 1:] != ordered[..., :-1]
    starts = np.flatnonzero(begins)
    sizes, ranks = np.diff(starts, append=values.size), np.empty(values.shape)
    np.put_along_axis(ranks, order, np.repeat(starts % count + (sizes - count) / 2, sizes).reshape(values.shape), -1)
    return ranks


def precision_and_recall(cosines: np.ndarray, is_similar: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rank pairs by cosine, and return the precision and recall at each depth, and `is_similar` in that order.

    Among ties, the similar pairs rank last, so ties count against the vectors.
    """
    hits = np.take_along_axis(is_similar, np.lexsort((is_similar, -cosines), axis=-1), axis=-1)
    found = np.cumsum(hits, axis=-1)
    return found / np.arange(1, hits.shape[-1] + 1), found / np.maximum(1, found[..., -1:]), hits
