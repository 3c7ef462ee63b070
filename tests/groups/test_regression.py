"""The regression behind `usage` and `score`, against SciPy, formulas and simulations whose truth is known."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from lexigraft.groups.grouping import Control, Grouping
from lexigraft.groups.regression import Confounded, Regression, difference_p, group_means, q_values


def design(groups, units=None, **more):
    groups = np.asarray(groups, int)
    units = np.arange(len(groups)) if units is None else units
    return Grouping(list("abcdef"[: groups.max() + 1]), groups, units, False, **more)


def fit(grouping, weights=None):
    return Regression(grouping, np.arange(len(grouping.groups)), weights)


def test_a_groups_mean_has_students_interval():
    values, groups = np.random.default_rng(0).normal(5, 2, 30), np.repeat([0, 1, 2], [6, 10, 14])
    for group, found in enumerate(group_means(values, design(groups))):
        own = values[groups == group]
        assert found == pytest.approx((own.mean(), *stats.ttest_1samp(own, 0).confidence_interval()))


def test_the_interval_is_over_units():
    values, units = np.random.default_rng(0).normal(size=40), np.arange(40) // 4
    first = group_means(values, design(units // 5, units))[0]
    assert first[1:] == pytest.approx(
        stats.ttest_1samp(values.reshape(10, 4).mean(axis=1)[:5], 0).confidence_interval()
    )


def test_documents_with_no_value_or_no_group_are_left_out():
    values = np.array([1, 3, np.nan, 100, 5, 7, np.nan])
    means = group_means(values, design([0, 0, 0, -1, 1, 1, 2]))
    assert [each.value for each in means] == pytest.approx([2, 6, np.nan], nan_ok=True)


def test_a_controlled_difference_is_that_of_least_squares():
    generator = np.random.default_rng(0)
    region, groups = generator.integers(4, size=90), generator.integers(2, size=90)
    values = generator.normal(size=90) + region + groups
    expected = np.linalg.lstsq(np.column_stack([groups, np.eye(4)[region]]), values)[0][0]
    first, second = group_means(values, design(groups, controls=[Control("region", region, False)]))
    assert second.value - first.value == pytest.approx(expected)


@pytest.mark.parametrize("count", [2, 3, 4])
def test_the_distance_leaves_out_each_rows_product_with_itself(count):
    groups = np.repeat(np.arange(count), np.arange(count) + 4)
    rows = np.random.default_rng(count).normal(size=(len(groups), 6))

    def product(first, second):
        return (rows @ rows.T)[(groups[:, None] == first) & (groups == second) & ~np.eye(len(rows), dtype=bool)].mean()

    expected = np.mean([product(a, a) + product(b, b) - 2 * product(a, b) for a, b in combinations(range(count), 2)])
    assert fit(design(groups)).distance(rows).value == pytest.approx(expected)


def test_a_paired_p_is_that_of_scipys_exact_test():
    before, after = np.random.default_rng(1).normal([[0], [0.8]], size=(2, 9))
    exact = stats.permutation_test((before, after), lambda a, b: (a - b).mean(), permutation_type="samples")
    grouping = design(np.repeat([0, 1], 9), np.tile(np.arange(9), 2))
    assert difference_p(np.append(before, after), grouping) == pytest.approx(exact.pvalue)


def test_p_is_near_welchs():
    groups = np.repeat([0, 1], [60, 300])
    values = np.random.default_rng(2).normal(0.9 * (groups == 0), 1 + 2 * (groups == 0))
    expected = stats.ttest_ind(values[:60], values[60:], equal_var=False).pvalue
    assert difference_p(values, design(groups), 20_000) == pytest.approx(expected, rel=0.4)


@pytest.mark.parametrize(
    ("groups", "units", "least"),
    [(np.repeat([0, 1], 10), np.tile(np.arange(10), 2), 2 / 2**10), (np.arange(40) // 20, np.arange(40) // 5, 2 / 70)],
)
def test_p_is_never_below_what_the_units_allow(groups, units, least):
    values = 100 * groups + np.random.default_rng(0).normal(size=len(groups))
    assert difference_p(values, design(groups, units)) == pytest.approx(least)


def test_values_that_are_all_alike_do_not_differ():
    assert difference_p(np.full(30, 0.1), design(np.arange(30) % 2)) == 1


def test_a_control_that_fixes_the_group_is_refused():
    speaker = np.arange(40) // 5
    with pytest.raises(Confounded, match="speaker"):
        fit(design(speaker % 2, controls=[Control("speaker", speaker, False)]))


def test_q_is_scipys():
    p = np.random.default_rng(0).random(200) ** 3
    assert q_values(p) == pytest.approx(stats.false_discovery_control(p))


def null_case(name, generator, width):
    """Return rows in which the groups do not differ, and a design that says what else shapes them."""
    own, year = np.arange(160), generator.normal(size=160)

    def noise(count=160):
        return generator.normal(size=(count, width)) * np.arange(1, width + 1) ** -0.5

    if name == "a small noisy group":
        return noise() * (1 + 3 * (own < 25))[:, None], design(own < 25)
    if name == "a curved effect of the year":
        late = year + generator.normal(size=160) > 0
        return noise() + np.tanh(2 * year)[:, None] * noise(1), design(late, controls=[Control("year", year, True)])
    if name == "few clusters":
        return noise() + noise(12)[own % 12], design(own % 2, own % 12)
    if name == "a control for each pair":
        return (noise() + noise(80)[own // 2])[:60], design(own[:60] % 2, controls=[Control("pair", own // 2, False)])
    return noise() * (1 + np.abs(year))[:, None], design(year > 0, trend=year)


@pytest.mark.parametrize("width", [1, 32])
@pytest.mark.parametrize(
    "name", ["a small noisy group", "a curved effect of the year", "few clusters", "a control for each pair", "a trend"]
)
def test_one_in_twenty_differs_by_chance(name, width):
    generator = np.random.default_rng(0)
    cases = (null_case(name, generator, width) for _ in range(400))
    assert 0.02 <= np.mean([fit(grouping).p(rows, 250, 0) <= 0.05 for rows, grouping in cases]) <= 0.08


def test_the_interval_of_a_distance_covers_the_truth():
    generator, groups = np.random.default_rng(0), np.arange(80) % 2
    shift, regression = np.full(16, 0.25), fit(design(groups))
    found = [regression.distance(generator.normal(size=(80, 16)) + groups[:, None] * shift) for _ in range(300)]
    assert 0.92 <= np.mean([each.low <= shift @ shift <= each.high for each in found]) <= 0.99
