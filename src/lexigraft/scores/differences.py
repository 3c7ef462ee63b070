"""A paired bootstrap of the difference between two vector sets' scores."""

import numpy as np

from lexigraft.scores.row import FEWEST_ITEMS, Row
from lexigraft.scores.statistics import bootstrap_interval


def differences(rows: list[Row], control: list[Row], seed: int = 0) -> list[Row]:
    """Each score minus the control's, over the items that both cover, resampled together."""
    baselines = {row.key: row for row in control}
    found = (_difference(row, baselines[row.key], seed) for row in rows if row.key in baselines)
    return [row for row in found if row]


def _difference(row: Row, control: Row, seed: int) -> Row | None:
    ours, theirs = row.evidence, control.evidence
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
