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
from lexigraft.groups.controls import basis_of, orthonormal, predictors_of, share_left
from lexigraft.groups.grouping import Grouping

PAPERS = ("Kline and Santos (2012)", "Bell and McCaffrey (2002)")

# More units than this are dealt into this many clusters. Those are still independent, and a test's cost is bounded.
_MOST_CLUSTERS = 128
_DRAWS_AT_ONCE = 250
# A test stops early once this many draws have reached the statistic, or its fitted p is below the other.
_ENOUGH_REACHED = 50
_BEYOND_DOUBT = 1e-5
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
    """The controls leave nothing of the difference between the groups."""


def group_means(values: np.ndarray, grouping: Grouping) -> list[Estimate]:
    """Return each group's mean of one number for each document, with a 95% interval over the units.

    `values` has an entry for every document of the corpus, and NaN leaves one out. With controls, the means are
    those at the controls' averages. A group with no values gets NaN, as does the interval of one with a single unit.
    """
    rows = np.flatnonzero((grouping.groups >= 0) & np.isfinite(values))
    present = np.unique(grouping.groups[rows]).tolist()
    means = Regression(grouping._replace(trend=None), rows).means(values[rows]) if present else []
    found = dict(zip(present, means))
    return [found.get(group, Estimate(math.nan, math.nan, math.nan)) for group in range(len(grouping.names))]


def difference_p(values: np.ndarray, grouping: Grouping, draws: int = 1000, seed: int = 0) -> float:
    """Return p for the hypothesis that the groups' means are equal, or that there is no trend, given the controls.

    `values` is as for `group_means`. p is never below what the number of units allows.
    """
    rows = np.flatnonzero((grouping.groups >= 0) & np.isfinite(values))
    if len(np.unique(grouping.groups[rows])) < 2:
        return math.nan
    return Regression(grouping, rows).p(values[rows, None], draws, seed)


def adjusted(p: np.ndarray) -> np.ndarray:
    """Return Benjamini and Hochberg's (1995) q: the share of false findings among the tests with a p this low."""
    order = np.argsort(p)[::-1]
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q


class _Parts(NamedTuple):
    """An estimate, and what its clusters show about its noise.

    Attributes:
        estimate: The coefficients, as one flat vector.
        variance: The expected squared length of their error.
        parts: Each cluster's part of that error.
        products: The products of each two different clusters' parts, less what the fit alone makes them.
    """

    estimate: np.ndarray
    variance: float
    parts: np.ndarray
    products: np.ndarray


class Regression:
    """Weighted least squares for some of a grouping's documents. Groups that none of them is in are left out.

    Args:
        grouping: The design.
        rows: The numbers of the documents. Values are later given in this order.
        weights: How much each counts. By default all count alike.
    """

    def __init__(self, grouping: Grouping, rows: np.ndarray, weights: np.ndarray | None = None) -> None:
        weights = np.ones(len(rows)) if weights is None else weights
        self._roots = np.sqrt(weights / weights.sum())
        self._groups = np.unique(grouping.groups[rows], return_inverse=True)[1]
        _, firsts, self._units = np.unique(grouping.units[rows], return_index=True, return_inverse=True)
        self._clusters = _dealt(self._groups[firsts])[self._units]
        self._count, self._is_trend = min(len(firsts), _MOST_CLUSTERS), grouping.trend is not None

        self._controls = basis_of(grouping.controls, rows, self._roots)
        predictors = predictors_of(grouping.groups, grouping.trend, rows)
        weighted = self._roots[:, None] * predictors
        self._averages = self._roots @ weighted
        self._predictors, transform = orthonormal(weighted - self._controls @ (self._controls.T @ weighted))
        is_explained = grouping.controls and share_left(predictors, self._controls, self._roots) < _LEAST_LEFT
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
        """Test whether the predictors explain any of the values, which have a row for each document."""
        found = self._parts(values, self._predictors, self._controls)
        observed, scale = found.estimate @ found.estimate - found.variance, float(np.abs(found.products).max())
        if scale == 0:
            return 1.0
        return max(_flipped_p(float(observed) / scale, found.products / scale, draws, seed), self.least_p())

    def least_p(self) -> float:
        """Return the lowest p that these units allow: one in the number of ways to flip or to relabel them."""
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
        """Return each group's mean of one number for each document, at the averages of the controls."""
        return [self._estimate(values, weights) for weights in self._mean_weights().T]

    def slope(self, values: np.ndarray) -> Estimate:
        """Return how one number changes over the whole trend, or from the first group to the last."""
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
        count = self._slopes.shape[1]
        return np.asarray(self._roots[:, None] + self._slopes @ (np.eye(count + 1)[:, 1:] - self._averages).T)

    def _estimate(self, values: np.ndarray, weights: np.ndarray) -> Estimate:
        """Return a weighted sum of one number for each document, with its t interval."""
        value, column = float(weights * self._roots @ values), weights[:, None]
        half = self._quantile(column) * float(np.linalg.norm(self._parts(values[:, None], column, self._design).parts))
        return Estimate(value, value - half, value + half)

    def _quantile(self, weights: np.ndarray) -> float:
        """Return Student's t for a 95% interval, by the effective number of units. One unit gives NaN."""
        shares = np.bincount(self._units, np.abs(weights).sum(axis=1) * self._roots) ** 2
        if np.count_nonzero(shares > _TINY * shares.max()) < 2:
            return math.nan
        return float(stdtrit(max(min(shares.sum() ** 2 / (shares @ shares), self._count) - 1, 1), 0.975))

    def _squared_length(self, values: np.ndarray, weights: np.ndarray) -> Estimate:
        estimate, noise, parts, products = self._parts(values, weights, self._design)
        length, variance = float(estimate @ estimate), 2 * float(np.vdot(products, products))
        skew = 8 * float(np.vdot(products @ products, products)) / variance**1.5 if variance > 1e-24 else 0.0
        growth = 4 * float(np.sum((parts @ estimate) ** 2)) / max(length, 1e-12)
        return Estimate(length - noise, *_interval(length - noise, variance, skew, growth, self._quantile(weights)))

    def _parts(self, values: np.ndarray, weights: np.ndarray, basis: np.ndarray) -> _Parts:
        """Split the sums `weights.T @ values` by cluster, with the residuals of a fit on the orthonormal `basis`."""
        (rows, width), count, kind = weights.shape, self._count, values.dtype
        places = (self._clusters[:, None] * width + np.arange(width)).ravel()
        layout = places, np.arange(rows + 1) * width
        by_cluster = csc_array((weights.ravel().astype(kind), *layout), shape=(count * width, rows))
        # Values that are all alike must leave no rounding error to be tested.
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
        return _Parts(sums.reshape(count, -1).sum(axis=0), variance, parts, products)


def _dealt(groups: np.ndarray) -> np.ndarray:
    """Give a cluster to each unit of these groups.

    Dealing one group after another spreads a small group over many clusters. Within a group the order is random, since
    clusters that each held every year of a sorted table would hide the noise that the years bring.
    """
    if len(groups) <= _MOST_CLUSTERS:
        return np.arange(len(groups))
    clusters = np.empty(len(groups), np.int64)
    clusters[np.argsort(groups + np.random.default_rng(0).random(len(groups)))] = np.arange(len(groups))
    return clusters % _MOST_CLUSTERS


def _flipped_p(observed: float, products: np.ndarray, draws: int, seed: int) -> float:
    """Return the share of sign flips whose sum of products reaches the observed one. A few clusters get every flip."""
    count, products = len(products), products.astype(np.float32)
    reaching = observed - 1e-5 * max(1, abs(observed))
    if 2 ** (count - 1) <= draws:
        blocks = (_sums(signs, products) for signs in _all_signs(count))
        return sum(int(np.sum(sums >= reaching)) for sums in blocks) / 2 ** (count - 1)
    made = reached = 0
    largest = np.zeros(0)
    while True:
        sums = _sums(_signs(seed, made)[: draws - made, :count], products)
        made, reached = made + len(sums), reached + int(np.sum(sums >= reaching))
        p = (reached + 1) / (made + 1)
        if reached < _FEWEST_COUNTED:
            largest = np.sort(np.append(largest, sums))[-_LARGEST_KEPT - 1 :]
            p = max(_fitted_tail(observed, largest, made), reached / made)
        if made == draws or reached >= _ENOUGH_REACHED or p < _BEYOND_DOUBT:
            return p


def _sums(signs: np.ndarray, products: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("ij,ij->i", signs @ products, signs))


@lru_cache(16)
def _signs(seed: int, made: int) -> np.ndarray:
    """Return the next random signs. All tests share them, so a p does not depend on what else is tested."""
    return np.random.default_rng([seed, made]).choice(np.array([-1, 1], np.float32), (_DRAWS_AT_ONCE, _MOST_CLUSTERS))


def _all_signs(count: int) -> Iterator[np.ndarray]:
    """Yield every way to flip the clusters but the last, since flipping all of them changes nothing."""
    for numbers in np.array_split(np.arange(2 ** (count - 1)), 2 ** max(0, count - 12)):
        yield (1 - 2 * (numbers[:, None] >> np.arange(count) & 1)).astype(np.float32)


def _fitted_tail(observed: float, largest: np.ndarray, made: int) -> float:
    """Return p from an exponential tail above the lowest of the `largest`, allowing for the error in its scale."""
    count, excess = len(largest) - 1, float((largest - largest[0]).sum())
    if excess <= 0:
        return 1 / (made + 1)
    return float((count + 1) / (made + 1) * (1 + max(0.0, observed - largest[0]) / excess) ** -count)


def _interval(observed: float, variance: float, skew: float, growth: float, errors: float) -> tuple[float, float]:
    """Return the true distances `t` within so many `errors`, of `sqrt(variance + growth * t)`, of this one."""

    def bound(z: float) -> float:
        if (at_zero := observed + z * math.sqrt(variance)) <= 0:
            return at_zero
        half = z * z * growth / 2
        return observed + half + math.copysign(math.sqrt(max(0.0, half**2 + z * z * (variance + growth * observed))), z)

    # The estimate's upper tail is the longer one (Cornish and Fisher).
    return bound(-errors - max(0.0, skew) * (_Z_95**2 - 1) / 6), bound(errors)
