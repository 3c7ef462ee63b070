"""A regression of documents' values on their groups, with controls, unequal noise and clusters.

The values may be one number or a vector for each document. The test flips the sign of each unit's part of the
coefficients, which is a wild cluster bootstrap of the scores (Kline and Santos 2012). Variances have the small-sample
correction of Bell and McCaffrey (2002), as one factor for each unit.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array
from scipy.special import ndtri, stdtrit

from lexigraft.errors import LexigraftError
from lexigraft.groups.controls import build_predictors, control_basis, orthonormal, remaining_variance_share
from lexigraft.groups.grouping import Grouping

PAPERS = ("Kline and Santos (2012)", "Bell and McCaffrey (2002)")

# More units than this are merged into this many clusters, which are still independent. That bounds a test's cost.
_MOST_CLUSTERS = 128
_DRAWS_AT_ONCE = 250
# A test stops early once this many draws have reached the statistic, or its p is below `_EARLY_STOP_P`.
_ENOUGH_REACHED = 50
_EARLY_STOP_P = 1e-5
# With fewer such draws than this, p comes from a tail that is fitted to the largest ones.
_FEWEST_COUNTED = 5
_LARGEST_KEPT = 30
# Controls must leave this share of the groups' variance. With less, an estimate rests on a few documents.
_LEAST_LEFT = 0.02
_TINY = 1e-9
_Z_95 = float(ndtri(0.975))


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


class Confounded(LexigraftError):
    """The error raised when the controls explain the grouping, so that their effects cannot be separated."""


def group_means(values: np.ndarray, grouping: Grouping) -> list[Estimate]:
    """Return each group's mean of `values`, with a 95% interval that is clustered by unit.

    `values` has an entry for every document of the corpus, and NaN leaves a document out. With controls, the means are
    adjusted to the controls' averages. A group with no values gets NaN, and one with a single unit gets a NaN interval.
    """
    rows = np.flatnonzero((grouping.groups >= 0) & np.isfinite(values))
    present = np.unique(grouping.groups[rows]).tolist()
    means = Regression(grouping._replace(trend=None), rows).means(values[rows]) if present else []
    found = dict(zip(present, means))
    return [found.get(group, Estimate(math.nan, math.nan, math.nan)) for group in range(len(grouping.names))]


def difference_p(values: np.ndarray, grouping: Grouping, draws: int = 1000, seed: int = 0) -> float:
    """Return the p-value for the hypothesis that the groups' means are equal, or that there is no trend, given the
    controls.

    `values` has an entry for every document, and NaN leaves a document out. The result is NaN with fewer than two
    groups, and is never below what the number of units allows.
    """
    rows = np.flatnonzero((grouping.groups >= 0) & np.isfinite(values))
    if len(np.unique(grouping.groups[rows])) < 2:
        return math.nan
    return Regression(grouping, rows).p(values[rows, None], draws, seed)


def q_values(p: np.ndarray) -> np.ndarray:
    """Convert p-values to Benjamini and Hochberg's (1995) q-values, which control the false discovery rate."""
    order = np.argsort(p)[::-1]
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q


class _ClusterErrors(NamedTuple):
    """Regression coefficients, with each cluster's contribution to their sampling error.

    Attributes:
        estimate: The coefficients, as one flat vector.
        variance: The expected squared length of their error.
        parts: Each cluster's part of that error.
        products: The dot product of the parts of each pair of different clusters, minus the bias that the fit causes.
    """

    estimate: np.ndarray
    variance: float
    parts: np.ndarray
    products: np.ndarray


class Regression:
    """Weighted least squares on a subset of a grouping's documents. Groups with no document in the subset are left out.

    Args:
        grouping: The design.
        rows: The indices of the documents. The methods take `values` in this order.
        weights: Each document's weight. By default they are equal.
    """

    def __init__(self, grouping: Grouping, rows: np.ndarray, weights: np.ndarray | None = None) -> None:
        weights = np.ones(len(rows)) if weights is None else weights
        self._roots = np.sqrt(weights / weights.sum())
        self._groups = np.unique(grouping.groups[rows], return_inverse=True)[1]
        _, firsts, self._units = np.unique(grouping.units[rows], return_index=True, return_inverse=True)
        self._clusters = _assign_clusters(self._groups[firsts])[self._units]
        self._count, self._is_trend = min(len(firsts), _MOST_CLUSTERS), grouping.trend is not None

        self._controls = control_basis(grouping.controls, rows, self._roots)
        predictors = build_predictors(grouping.groups, grouping.trend, rows)
        weighted = self._roots[:, None] * predictors
        self._averages = self._roots @ weighted
        self._predictors, transform = orthonormal(weighted - self._controls @ (self._controls.T @ weighted))
        is_explained = (
            grouping.controls and remaining_variance_share(predictors, self._controls, self._roots) < _LEAST_LEFT
        )
        if is_explained or self._predictors.shape[1] < predictors.shape[1]:
            held = " and ".join(each.name for each in grouping.controls)
            raise Confounded(
                f"{grouping.by} hardly varies once {held} is held fixed, so the two cannot be told apart. Leave the "
                "control out. If it names a speaker or the like, give it as the --unit."
            )
        # Each column's product with the weighted values is a coefficient.
        self._slopes = self._predictors @ transform.T
        self._design = np.hstack([self._controls, self._predictors])

    def p(self, values: np.ndarray, draws: int, seed: int) -> float:
        """Return the wild cluster bootstrap p-value for whether the groups, or the trend, explain any of `values`.

        `values` has a row for each document, and `draws` is the most sign flips to try.
        """
        found = self._cluster_errors(values, self._predictors, self._controls)
        observed, scale = found.estimate @ found.estimate - found.variance, float(np.abs(found.products).max())
        if scale == 0:
            return 1.0
        return max(_sign_flip_p(float(observed) / scale, found.products / scale, draws, seed), self.least_p())

    def least_p(self) -> float:
        """Return the smallest p-value that the units allow: one over the number of ways to flip or relabel them."""
        informative = np.bincount(self._clusters, (self._predictors**2).sum(axis=1)) > _TINY
        least = 2.0 ** (1 - min(int(informative.sum()), len(self._units) - self._controls.shape[1]))
        group_of_unit = np.zeros(self._units.max() + 1, np.int64)
        group_of_unit[self._units] = self._groups
        if not self._is_trend and (group_of_unit[self._units] == self._groups).all():
            sizes = np.bincount(group_of_unit).tolist()
            # Groups of one size can also swap their names, which changes no distance.
            alike = [sizes.count(size) for size in set(sizes)]
            ways = math.lgamma(sum(sizes) + 1) - sum(math.lgamma(size + 1) for size in sizes)
            least = max(least, math.exp(sum(math.lgamma(count + 1) for count in alike) - ways))
        return min(least, 1.0)

    def means(self, values: np.ndarray) -> list[Estimate]:
        """Return each group's mean of the documents' `values`, with a 95% interval, at the averages of the controls."""
        return [self._estimate(values, weights) for weights in self._mean_weights().T]

    def slope(self, values: np.ndarray) -> Estimate:
        """Return the change in `values` over the whole trend, or from the first group to the last.

        The estimate has a 95% interval.
        """
        return self._estimate(values, self._slopes[:, -1])

    def distance(self, values: np.ndarray) -> Estimate:
        """Return the squared distance between two groups' mean rows, averaged over all pairs of groups.

        For a trend, it is between the fitted rows at its two ends. What noise adds is subtracted, so the result is 0
        on average where nothing differs, and can be below 0.
        """
        count = self._slopes.shape[1]
        # The mean over pairs is a quadratic form of the coefficients, and this is its square root.
        root = np.linalg.cholesky(2 / count * (np.eye(count) - 1 / (count + 1)))
        return self._squared_length(values, self._slopes @ root)

    def distances_from_first(self, values: np.ndarray) -> list[Estimate]:
        """Return the squared distance of each later group's mean row from the first group's."""
        return [self._squared_length(values, weights[:, None]) for weights in self._slopes.T]

    def _mean_weights(self) -> np.ndarray:
        """Return a document-by-group matrix of the regression weights that give each group's adjusted mean."""
        count = self._slopes.shape[1]
        return np.asarray(self._roots[:, None] + self._slopes @ (np.eye(count + 1)[:, 1:] - self._averages).T)

    def _estimate(self, values: np.ndarray, weights: np.ndarray) -> Estimate:
        """Return a weighted sum of the documents' `values`, with a cluster-robust 95% t interval."""
        value, column = float(weights * self._roots @ values), weights[:, None]
        half = self._t_quantile(column) * float(
            np.linalg.norm(self._cluster_errors(values[:, None], column, self._design).parts)
        )
        return Estimate(value, value - half, value + half)

    def _t_quantile(self, weights: np.ndarray) -> float:
        """Return Student's t for a 95% interval, with degrees of freedom from the effective number of units.

        A single unit gives NaN.
        """
        shares = np.bincount(self._units, np.abs(weights).sum(axis=1) * self._roots) ** 2
        if np.count_nonzero(shares > _TINY * shares.max()) < 2:
            return math.nan
        return float(stdtrit(max(min(shares.sum() ** 2 / (shares @ shares), self._count) - 1, 1), 0.975))

    def _squared_length(self, values: np.ndarray, weights: np.ndarray) -> Estimate:
        """Estimate the squared norm of the coefficients that `weights` give, with a 95% interval.

        The bias that noise adds to a squared norm is subtracted.
        """
        estimate, noise, parts, products = self._cluster_errors(values, weights, self._design)
        length, variance = float(estimate @ estimate), 2 * float(np.vdot(products, products))
        skew = 8 * float(np.vdot(products @ products, products)) / variance**1.5 if variance > 1e-24 else 0.0
        growth = 4 * float(np.sum((parts @ estimate) ** 2)) / max(length, 1e-12)
        return Estimate(
            length - noise, *_distance_interval(length - noise, variance, skew, growth, self._t_quantile(weights))
        )

    def _cluster_errors(self, values: np.ndarray, weights: np.ndarray, basis: np.ndarray) -> _ClusterErrors:
        """Compute the coefficients that `weights` give from `values`, and each cluster's contribution to their error.

        The errors are estimated from the residuals of a fit on the orthonormal `basis`, with a small-sample correction.
        """
        (rows, width), count, kind = weights.shape, self._count, values.dtype
        places = (self._clusters[:, None] * width + np.arange(width)).ravel()
        layout = places, np.arange(rows + 1) * width
        by_cluster = csc_array((weights.ravel().astype(kind), *layout), shape=(count * width, rows))
        # Subtract the first row, so that identical values give exact zeros and no rounding error is tested.
        weighted = (values - values[0]) * self._roots[:, None].astype(kind)
        sums, overlaps = by_cluster @ weighted, by_cluster @ basis.astype(kind)
        parts = (sums - overlaps @ (basis.T.astype(kind) @ weighted)).reshape(count, -1)

        # A fit shrinks each cluster's residuals, and makes those of different clusters slightly opposed.
        whole = np.bincount(self._clusters, np.einsum("ij,ij->i", weights, weights))
        fitted = overlaps.reshape(count, -1)
        left = np.maximum(whole - np.einsum("ij,ij->i", fitted, fitted), 1e-4 * whole + _TINY * whole.max())
        noise = np.einsum("ij,ij->i", parts, parts) / left
        shared = (basis.T * noise[self._clusters]) @ basis
        half = (noise[:, None] * fitted - (overlaps @ shared).reshape(count, -1) / 2).astype(kind)
        variance = float(noise @ left + 2 * np.vdot(half, fitted))
        factors = np.sqrt(whole / left)[:, None].astype(kind)
        parts, half, fitted = factors * parts, factors * half, factors * fitted
        products = np.hstack([parts, half, fitted]) @ np.hstack([parts, fitted, half]).T
        np.fill_diagonal(products, 0)
        return _ClusterErrors(sums.reshape(count, -1).sum(axis=0), variance, parts, products)


def _assign_clusters(groups: np.ndarray) -> np.ndarray:
    """Return a cluster index for each unit, given each unit's group, using at most `_MOST_CLUSTERS` clusters.

    Units are assigned round-robin, one group after another, which spreads a small group over many clusters. Within a
    group the order is random, since clusters that each held every year of a sorted table would hide the variation
    between years.
    """
    if len(groups) <= _MOST_CLUSTERS:
        return np.arange(len(groups))
    clusters = np.empty(len(groups), np.int64)
    clusters[np.argsort(groups + np.random.default_rng(0).random(len(groups)))] = np.arange(len(groups))
    return clusters % _MOST_CLUSTERS


def _sign_flip_p(observed: float, products: np.ndarray, draws: int, seed: int) -> float:
    """Return a p-value: the share of sign flips `s` of the clusters for which `s @ products @ s` reaches `observed`.

    With few clusters, every flip is tried. Otherwise up to `draws` random flips are, and a very small p is extrapolated
    from a fitted tail.
    """
    count, products = len(products), products.astype(np.float32)
    reaching = observed - 1e-5 * max(1, abs(observed))
    if 2 ** (count - 1) <= draws:
        blocks = (_quadratic_forms(signs, products) for signs in _all_signs(count))
        return sum(int(np.sum(sums >= reaching)) for sums in blocks) / 2 ** (count - 1)
    made = reached = 0
    largest = np.zeros(0)
    while True:
        sums = _quadratic_forms(_random_signs(seed, made)[: draws - made, :count], products)
        made, reached = made + len(sums), reached + int(np.sum(sums >= reaching))
        p = (reached + 1) / (made + 1)
        if reached < _FEWEST_COUNTED:
            largest = np.sort(np.append(largest, sums))[-_LARGEST_KEPT - 1 :]
            p = max(_tail_p(observed, largest, made), reached / made)
        if made == draws or reached >= _ENOUGH_REACHED or p < _EARLY_STOP_P:
            return p


def _quadratic_forms(signs: np.ndarray, products: np.ndarray) -> np.ndarray:
    """Return the quadratic form `s @ products @ s` for each row `s` of `signs`."""
    return np.asarray(np.einsum("ij,ij->i", signs @ products, signs))


@lru_cache(16)
def _random_signs(seed: int, made: int) -> np.ndarray:
    """Return the batch of random ±1 signs that follows `made` earlier draws.

    All tests share the same signs, so a p-value does not depend on what else is tested.
    """
    return np.random.default_rng([seed, made]).choice(np.array([-1, 1], np.float32), (_DRAWS_AT_ONCE, _MOST_CLUSTERS))


def _all_signs(count: int) -> Iterator[np.ndarray]:
    """Yield, in batches, every vector of ±1 for `count` clusters with the last sign fixed, since flipping all changes
    nothing.
    """
    for numbers in np.array_split(np.arange(2 ** (count - 1)), 2 ** max(0, count - 12)):
        yield (1 - 2 * (numbers[:, None] >> np.arange(count) & 1)).astype(np.float32)


def _tail_p(observed: float, largest: np.ndarray, made: int) -> float:
    """Extrapolate the p-value of `observed` from an exponential tail fitted to the `largest` of `made` random draws.

    The formula allows for the error in the tail's scale.
    """
    count, excess = len(largest) - 1, float((largest - largest[0]).sum())
    if excess <= 0:
        return 1 / (made + 1)
    return float((count + 1) / (made + 1) * (1 + max(0.0, observed - largest[0]) / excess) ** -count)


def _distance_interval(
    observed: float, variance: float, skew: float, growth: float, errors: float
) -> tuple[float, float]:
    """Return the (low, high) confidence interval for a true squared distance `t`, given its estimate `observed`.

    The interval has all `t` within `errors` standard errors of the estimate, where the standard error is `sqrt(variance
    + growth * t)`. The lower end is corrected for `skew`.
    """

    def bound(z: float) -> float:
        """Return the true distance that lies `z` of its own standard errors from the observed one."""
        if (at_zero := observed + z * math.sqrt(variance)) <= 0:
            return at_zero
        half = z * z * growth / 2
        return observed + half + math.copysign(math.sqrt(max(0.0, half**2 + z * z * (variance + growth * observed))), z)

    # The estimate's upper tail is the longer one (Cornish and Fisher).
    return bound(-errors - max(0.0, skew) * (_Z_95**2 - 1) / 6), bound(errors)
