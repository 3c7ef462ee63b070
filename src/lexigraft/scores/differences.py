"""A paired bootstrap of the difference between two vector sets' scores."""

from statistics import NormalDist

import numpy as np

from lexigraft.scores.row import FEWEST_ITEMS, Row
from lexigraft.scores.statistics import bootstrap_error, bootstrap_interval


def differences(rows: list[Row], control: list[Row], seed: int = 0, together: bool = False) -> list[Row]:
    """Return a row for each score minus the matching `control` score, with a paired bootstrap interval.

    Only items that both cover are compared. With `together`, the intervals are widened so that all hold at once with
    95% confidence (Bonferroni). A verdict that names whichever score moved needs that, because one score in twenty
    would move by chance.
    """
    baselines = {row.key: row for row in control}
    paired = [row for row in rows if row.key in baselines and row.evidence and row.task != "distances"]
    found = (_difference(row, baselines[row.key], seed, len(paired) if together else None) for row in paired)
    return [row for row in found if row]


def change_key(row: Row) -> tuple[str, str]:
    """Return a row's (benchmark, metric), without the suffix `_difference`, so a score and its differences match."""
    return row.dataset, row.metric.removesuffix("_difference")


def change_verdict(change: Row, greater_is_better: bool = True) -> str:
    """Return `better` or `worse` for a difference whose interval excludes zero, and otherwise an empty string."""
    rose, fell = (change.low or 0) > 0, (change.high or 0) < 0
    return "" if not (rose or fell) else "better" if rose == greater_is_better else "worse"


def paired_score(row: Row, other: Row) -> float:
    """Recompute the score of `row` over only the items that `other` covers too."""
    assert row.evidence and other.evidence
    shared = row.evidence.where(np.isin(row.evidence.items, other.evidence.items))
    return float(shared.statistic(shared.values, shared.gold))


def _difference(row: Row, control: Row, seed: int, among: int | None) -> Row | None:
    """Return the row for `row` minus `control` on their shared items, or None if too few items are shared.

    `among` is the number of comparisons for a Bonferroni correction, or None for a plain 95% interval.
    """
    ours, theirs = row.evidence, control.evidence
    if ours is None or theirs is None:
        return None
    _, here, there = np.intersect1d(ours.items, theirs.items, return_indices=True)
    if len(here) < FEWEST_ITEMS:
        return None

    def difference(picks: np.ndarray) -> np.ndarray:
        """Return the difference between the two scores on the shared items at the positions `picks`."""
        a, b = here[picks], there[picks]
        return np.asarray(
            ours.statistic(ours.values[a], ours.gold[a]) - theirs.statistic(theirs.values[b], theirs.gold[b])
        )

    value = float(difference(np.arange(len(here))))
    if among is None:
        low, high = bootstrap_interval(difference, len(here), seed)
    else:  # This far into the tails, percentiles would need many more resamples than a standard error does.
        half = NormalDist().inv_cdf(1 - 0.025 / among) * bootstrap_error(difference, len(here), seed)
        low, high = value - half, value + half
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
