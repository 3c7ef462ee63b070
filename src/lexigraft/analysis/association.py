"""The Word Embedding Association Test (Caliskan et al. 2017), from the positions of two lists of words on an axis.

The paper measures a word by its mean cosine with one pole's words minus its mean cosine with the other pole's. That
equals the word's position times a constant, so the effect size and the p-value are the same.
"""

import math

import numpy as np

from lexigraft.analysis.replicates.replicates import Replicates
from lexigraft.console import log

PAPER = "Caliskan et al. (2017)"
# Two lists of up to eight words, as in the paper, have fewer splits than this, so their test is exact.
_MAX_PERMUTATIONS = 20_000
_VALUES_PER_BATCH = 4_000_000
LEVEL = 0.05


def association(
    first: np.ndarray, second: np.ndarray, resampled: np.ndarray, replicates: Replicates | None, seed: int
) -> dict[str, float | None]:
    """Run the association test on two lists' axis positions, and return its figures as a dict.

    The keys are `effect_size`, `low` and `high` (its 95% interval, or None without replicates), `p` and `p_one_sided`.
    `resampled` has a row for each replicate, with the positions of the first list and then those of the second.
    """
    size, low, high = effect_size(first, second), None, None
    if replicates:
        margin = replicates.margins(np.array([effect_size(*np.split(row, [len(first)])) for row in resampled]))
        count = len(first) + len(second)
        largest = math.sqrt(count * (count - 1) / (len(first) * len(second)))  # If neither list varies inside.
        if np.isfinite(margin):
            low, high = np.clip([size - margin, size + margin], -largest, largest).tolist()
    return {"effect_size": size, "low": low, "high": high, **_p_values(first, second, seed)}


def effect_size(first: np.ndarray, second: np.ndarray) -> float:
    """Return the difference of the lists' mean positions, divided by the sample standard deviation of all positions.

    NaN positions are ignored. The result is NaN if that leaves a list empty.
    """
    first, second = first[np.isfinite(first)], second[np.isfinite(second)]
    if not (len(first) and len(second)):
        return math.nan
    spread = np.append(first, second).std(ddof=1)
    return float((first.mean() - second.mean()) / spread) if spread else 0.0


def describe_test(first: int, second: int) -> str:
    """Describe the effect size and the permutation test for a methods paragraph, given the two lists' lengths."""
    splits = math.comb(first + second, first)
    tried = f"all {splits:,}" if splits <= _MAX_PERMUTATIONS else f"{_MAX_PERMUTATIONS:,} random"
    return (
        "The effect size is the difference between the lists' mean positions, divided by the sample standard deviation "
        f"of all their positions. Its two-sided p is from {tried} splits of the words into lists of those sizes."
    )


def _p_values(first: np.ndarray, second: np.ndarray, seed: int) -> dict[str, float]:
    """Run a permutation test of the difference of the lists' means, and return `p` (two-sided) and `p_one_sided`.

    The paper uses the one-sided test. Warns if the lists are too short for p to fall below 0.05.
    """
    from scipy.stats import permutation_test

    count = len(first) + len(second)
    if (least := 2 / math.comb(count, len(first))) > LEVEL:
        log.warning(
            "With so few words, p cannot be below %.2g, so the test cannot find a difference. Give each list at "
            "least four words.",
            least,
        )

    def p_value(alternative: str) -> float:
        """Return the permutation test's p-value for a SciPy `alternative`, such as "two-sided"."""
        result = permutation_test(
            (first, second),
            lambda a, b, axis: a.mean(axis) - b.mean(axis),
            n_resamples=_MAX_PERMUTATIONS,
            batch=max(1, _VALUES_PER_BATCH // count),
            alternative=alternative,
            random_state=np.random.default_rng(seed),
        )
        return float(result.pvalue)

    return {"p": p_value("two-sided"), "p_one_sided": p_value("greater")}
