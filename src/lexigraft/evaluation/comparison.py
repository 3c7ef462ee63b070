"""Comparing vector sets: a shared vocabulary, and a paired bootstrap of their differences."""

from collections.abc import Callable

import numpy as np

from lexigraft.errors import require
from lexigraft.evaluation.rows import FEWEST_ITEMS, Row, find_rows
from lexigraft.vectors.table import Vectors

_RESAMPLES = 1000
_AT_ONCE = 100


def on_shared_vocabulary(sets: list[Vectors]) -> list[Vectors]:
    """Each set cropped to the words of the smallest that have a vector in all."""
    words = min(sets, key=len).words
    shared = np.all([find_rows(each, words) >= 0 for each in sets], axis=0)
    require(shared.any(), "The vector sets share no word. Give --own_vocabulary to score each on its own.")
    return [each.crop(word for word, kept in zip(words, shared) if kept) for each in sets]


def bootstrap_interval(statistic: Callable[[np.ndarray], np.ndarray], count: int, seed: int) -> tuple[float, float]:
    """The central 95% of a statistic, which is given rows of resampled positions."""
    generator = np.random.default_rng(seed)
    draws = [statistic(generator.integers(count, size=(_AT_ONCE, count))) for _ in range(_RESAMPLES // _AT_ONCE)]
    low, high = np.nanpercentile(np.concatenate(draws), [2.5, 97.5])
    return float(low), float(high)


def differences(rows: list[Row], control: list[Row], seed: int = 0) -> list[Row]:
    """Each score minus the control's, over the items that both cover, resampled together."""
    baselines = {row.key: row for row in control}
    found = (_difference(row, baselines[row.key], seed) for row in rows if row.key in baselines)
    return [row for row in found if row]


def _difference(row: Row, control: Row, seed: int) -> Row | None:
    ours, theirs = row._evidence, control._evidence
    if ours is None or theirs is None or row.task == "distances":
        return None
    _, here, there = np.intersect1d(ours.items, theirs.items, return_indices=True)
    if len(here) < FEWEST_ITEMS:
        return None

    def difference(picks: np.ndarray) -> np.ndarray:
        a, b = here[picks], there[picks]
        return np.asarray(
            ours.statistic(ours.values[a], ours.gold[a]) - theirs.statistic(theirs.values[b], theirs.gold[b])
        )

    value = float(difference(np.arange(len(here))))
    low, high = bootstrap_interval(difference, len(here), seed)
    name = f"{row.vectors} - {control.vectors}"
    return Row(
        "difference",
        row.dataset,
        f"{row.metric}_difference",
        value,
        len(here),
        row.total,
        low,
        high,
        vectors=name,
    )
