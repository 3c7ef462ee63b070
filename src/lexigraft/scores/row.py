"""The result of an evaluation task: a score with its interval and the per-item results behind it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np

Z_95 = 1.959964
FEWEST_ITEMS = 5


class ItemScores(NamedTuple):
    """The per-item results behind a score, for paired comparisons and for plots.

    `items` are the items' numbers in the benchmark. `statistic(values, gold)` gives the score along the last axis.
    """

    items: np.ndarray
    values: np.ndarray
    gold: np.ndarray
    statistic: Callable[[np.ndarray, np.ndarray], np.ndarray]

    def where(self, kept: np.ndarray) -> "ItemScores":
        """Return the results of only the items that the mask `kept` selects."""
        return ItemScores(self.items[kept], self.values[kept], self.gold[kept], self.statistic)


@dataclass(frozen=True)
class Row:
    """One score with its 95% interval.

    Args:
        task: The kind of task, such as `similarity`.
        dataset: The benchmark.
        metric: What was measured, such as `spearman_cosine`.
        value: The score, or None if too few items were covered.
        covered: The number of items whose words have vectors.
        total: The number of all items.
        low: The lower end of the interval.
        high: The upper end of the interval.
        note: A remark, such as why there is no score.
        vectors: The name of the vectors that were scored.
        evidence: Each item's result, from which two sets' scores are compared.
    """

    task: str
    dataset: str
    metric: str
    value: float | None
    covered: int
    total: int
    low: float | None = None
    high: float | None = None
    note: str = ""
    vectors: str = ""
    evidence: ItemScores | None = field(default=None, repr=False, compare=False)

    @property
    def key(self) -> str:
        """Return `task/dataset/metric`, leaving out empty parts."""
        return "/".join(filter(None, (self.task, self.dataset, self.metric)))

    @property
    def logged_name(self) -> str:
        """Return the name under which the score is logged: `vectors/key`, or only `key` if `vectors` is empty.

        In training, `vectors` names a part of the vector, such as `first` or `rest`.
        """
        return f"{self.vectors}/{self.key}" if self.vectors else self.key

    def as_dict(self) -> dict[str, Any]:
        """Return the fields as a dict, with `vectors` first and without `evidence`."""
        return {"vectors": self.vectors} | {each.name: getattr(self, each.name) for each in fields(self) if each.repr}


def no_score(task: str, dataset: str, metric: str, covered: int, total: int, reason: str = "") -> Row:
    """Return a row with no value and a note that says why. The default reason is that too few items are covered."""
    reason = reason or f"only {covered} of {total} items are covered, and a score needs {FEWEST_ITEMS}"
    return Row(task, dataset, metric, None, covered, total, note=f"no score: {reason}")


def mean_of(values: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """Return the mean of `values` along the last axis. `gold` is unused, and is there to fit `ItemScores.statistic`."""
    return np.asarray(values.mean(axis=-1))


def accuracy_row(
    task: str,
    dataset: str,
    metric: str,
    items: Any,
    correct: Any,
    total: int,
    covered: int | None = None,
    note: str = "",
) -> Row:
    """Return a row with the share of `correct` items and its Wilson interval, or no score if too few are covered."""
    outcomes, count = np.asarray(correct, float), len(correct)
    covered = count if covered is None else covered
    if not covered or covered < min(FEWEST_ITEMS, total):
        return no_score(task, dataset, metric, covered, total)
    share, widening = float(outcomes.mean()), Z_95**2 / count
    centre = (share + widening / 2) / (1 + widening)
    half = Z_95 * math.sqrt((share * (1 - share) + widening / 4) / count) / (1 + widening)
    evidence = ItemScores(np.asarray(items), outcomes, outcomes, mean_of)
    low, high = min(share, max(0.0, centre - half)), max(share, min(1.0, centre + half))
    return Row(task, dataset, metric, share, covered, total, low, high, note, evidence=evidence)
