"""Averaging scores over seeds, and comparing them with a control's."""

import math
from dataclasses import dataclass, replace
from statistics import fmean, stdev

from lexigraft.scores.differences import differences
from lexigraft.scores.kinds import is_headline
from lexigraft.scores.row import Row


@dataclass(frozen=True)
class Result:
    """One score of one variant, averaged over its seeds, with its difference from the control if it has one."""

    score: Row
    seeds: int
    difference: Row | None
    control: str


def summarize(by_seed: list[list[Row]], control_by_seed: list[list[Row]], control: str, seed: int) -> list[Result]:
    """Average each score of one variant over its seeds, along with its paired difference from the control.

    Seeds are paired in order, and a baseline's single result is paired with every seed. `seed` seeds the resampling for
    the differences' intervals.
    """
    pairs = range(max(len(by_seed), len(control_by_seed))) if control_by_seed else ()
    paired = [
        differences(
            [row for row in by_seed[n % len(by_seed)] if is_headline(row.task, row.metric)],
            control_by_seed[n % len(control_by_seed)],
            seed,
        )
        for n in pairs
    ]
    results = []
    for first in by_seed[0]:
        scores = [row for rows in by_seed for row in rows if row.key == first.key and row.value is not None]
        wanted = (first.dataset, f"{first.metric}_difference")
        changes = [row for rows in paired for row in rows if (row.dataset, row.metric) == wanted]
        results.append(
            Result(
                average_over_seeds(scores) if scores else first,
                len(scores),
                average_over_seeds(changes) if changes else None,
                control,
            )
        )
    return results


def average_over_seeds(rows: list[Row]) -> Row:
    """Average one score over seeds, with a 95% interval that combines the items' and the seeds' uncertainty."""
    from scipy.special import stdtrit

    values, lows, highs = ([getattr(row, name) for row in rows] for name in ("value", "low", "high"))
    mean = fmean(values)
    spread = stdtrit(len(rows) - 1, 0.975) * stdev(values) / math.sqrt(len(rows)) if len(rows) > 1 else 0.0
    low, high = mean - math.hypot(mean - fmean(lows), spread), mean + math.hypot(fmean(highs) - mean, spread)
    return replace(rows[0], value=mean, low=low, high=high)
