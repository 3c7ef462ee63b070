"""The Word Embedding Association Test (Caliskan et al. 2017), from the positions of two lists of words on an axis.

Its paper measures a word by its mean cosine with one pole's words less that with the other's. That is the word's
position times a constant, so the effect size and the p are the same.
"""

import math

import numpy as np

from lexigraft.analysis.replicates.replicates import Replicates
from lexigraft.console import log

PAPER = "Caliskan et al. (2017)"
# Two lists of up to eight words, as in the paper, have fewer splits, so all of theirs are tried.
_MOST_SPLITS = 20_000
_VALUES_AT_ONCE = 4_000_000
LEVEL = 0.05


def association(
    first: np.ndarray, second: np.ndarray, resampled: np.ndarray, replicates: Replicates | None, seed: int
) -> dict[str, float | None]:
    """Return the effect size, its interval and its p, from the positions of both lists' words.

    `resampled` has a row for each replicate, with the positions of the first list and then the second's.
    """
    size, low, high = effect_size(first, second), None, None
    if replicates:
        margin = replicates.margins(np.array([effect_size(*np.split(row, [len(first)])) for row in resampled]))
        count = len(first) + len(second)
        largest = math.sqrt(count * (count - 1) / (len(first) * len(second)))  # With no spread inside either list.
        if np.isfinite(margin):
            low, high = np.clip([size - margin, size + margin], -largest, largest).tolist()
    return {"effect_size": size, "low": low, "high": high, **_p_values(first, second, seed)}


def effect_size(first: np.ndarray, second: np.ndarray) -> float:
    """Divide the difference of the lists' mean positions by the sample standard deviation of all the positions.

    A word without a position is left out. The result is NaN if that leaves a list empty.
    """
    first, second = first[np.isfinite(first)], second[np.isfinite(second)]
    if not (len(first) and len(second)):
        return math.nan
    spread = np.append(first, second).std(ddof=1)
    return float((first.mean() - second.mean()) / spread) if spread else 0.0


def describe_test(first: int, second: int) -> str:
    """Say for a paper's methods how lists of these sizes are compared."""
    splits = math.comb(first + second, first)
    tried = f"all {splits:,}" if splits <= _MOST_SPLITS else f"{_MOST_SPLITS:,} random"
    return (
        "The effect size is the difference between the lists' mean positions, divided by the sample standard deviation "
        f"of all their positions. Its two-sided p is from {tried} splits of the words into lists of those sizes."
    )


def _p_values(first: np.ndarray, second: np.ndarray, seed: int) -> dict[str, float]:
    """Test the difference against other splits of the same words. The paper's own test is the one-sided one."""
    from scipy.stats import permutation_test

    count = len(first) + len(second)
    if (least := 2 / math.comb(count, len(first))) > LEVEL:
        log.warning("With so few words, p cannot be below %.2g. Give each list at least four.", least)

    def p_value(alternative: str) -> float:
        result = permutation_test(
            (first, second),
            lambda a, b, axis: a.mean(axis) - b.mean(axis),
            n_resamples=_MOST_SPLITS,
            batch=max(1, _VALUES_AT_ONCE // count),
            alternative=alternative,
            random_state=np.random.default_rng(seed),
        )
        return float(result.pvalue)

    return {"p": p_value("two-sided"), "p_one_sided": p_value("greater")}
