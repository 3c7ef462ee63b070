"""The units that are independent of each other, such as speakers, and the columns that could explain a difference."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.errors import require
from lexigraft.groups.columns import HasColumns, as_names, codes_of, values_of
from lexigraft.groups.scales import Scale

# A column is no unit if fewer of the documents repeat a value, since so few may share a group by chance.
_LEAST_REPEATED = 0.1
# Cramér's V from which a column is called unbalanced, if its p is also below the other. Cohen calls 0.1 small.
_LEAST_IMBALANCE = 0.15
_IMBALANCE_P = 0.01
_BANDS_OF_A_NUMBER = 5
_FEWEST_PER_VALUE = 4


class Units(NamedTuple):
    """Each document's unit, numbered from 0, and the column that gave it. With no column, each document is a unit."""

    numbers: np.ndarray
    column: str | None


class Nesting(NamedTuple):
    """How a column lies in the groups.

    Attributes:
        values: The number of its values.
        crossing: The documents outside their value's main group, as a share of those that chance would put there. It
            is infinite if hardly any value is repeated.
        spanning: The share of its repeated values that lie in several groups.
    """

    values: int
    crossing: float
    spanning: float


def units_of(documents: HasColumns, unit: str | Sequence[str] | None = None) -> Units:
    """Return the units that a column gives, or several columns together. None and "none" give the documents.

    A document that has no value is a unit by itself.
    """
    columns = [] if is_none(unit) else as_names(unit)
    if not columns:
        return Units(np.arange(len(documents)), None)
    codes, name = combined([codes_of(values_of(documents, column)) for column in columns]), " and ".join(columns)
    require(codes.max() >= 0, f"No document has a value for {name}.")
    return Units(with_own_units(codes), name)


def is_none(unit: str | Sequence[str] | None) -> bool:
    """Return whether the user has asked for no unit."""
    return [each.casefold() for each in as_names(unit)] == ["none"]


def combined(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Number the combinations of several columns' codes in their order, with -1 where any is missing."""
    codes, present = np.full(len(columns[0]), -1), np.min(columns, axis=0) >= 0
    codes[present] = 0
    for column in columns:
        codes[present] = np.unique((codes * (column.max() + 1) + column)[present], return_inverse=True)[1]
    return codes


def with_own_units(codes: np.ndarray) -> np.ndarray:
    """Give each document whose code is missing a number of its own."""
    return np.where(codes >= 0, codes, codes.max() + np.cumsum(codes < 0))


def nesting_of(codes: np.ndarray, groups: np.ndarray) -> Nesting:
    """Measure how far a column's repeated values each lie within one group."""
    units = np.unique(with_own_units(codes), return_inverse=True)[1]
    count, width = int(units.max()) + 1, groups.max() + 1
    if (repeats := len(units) - count) < _LEAST_REPEATED * len(units):
        return Nesting(count, math.inf, 1.0)
    pairs, together = np.unique(units * width + groups, return_counts=True)
    in_main_group = np.zeros(count, np.int64)
    np.maximum.at(in_main_group, pairs // width, together)
    by_chance = repeats * (1 - np.bincount(groups).max() / len(groups))
    sizes = np.bincount(units)
    spanning = (in_main_group < sizes)[sizes > 1].mean()
    return Nesting(count, float((len(units) - in_main_group.sum()) / by_chance), float(spanning))


def is_unbalanced(codes: np.ndarray, scale: Scale | None, groups: np.ndarray) -> bool:
    """Return whether the groups clearly differ in the column with these codes. A `scale` is cut into bands.

    A column with one value in each group, as a speaker has one party, is part of what the groups are, and so is not.
    """
    from scipy.special import chdtrc

    present = codes >= 0
    if combined([groups, codes]).max() <= groups.max():
        return False
    if scale and len(np.unique(codes[present])) > _BANDS_OF_A_NUMBER:
        cuts = np.quantile(scale.values[present], np.linspace(0, 1, _BANDS_OF_A_NUMBER + 1)[1:-1])
        codes = np.searchsorted(cuts, scale.values)
    rows, columns = (np.unique(each[present], return_inverse=True)[1] for each in (codes, groups))
    count, shape = len(rows), (rows.max(initial=0) + 1, columns.max(initial=0) + 1)
    if min(shape) < 2 or count < _FEWEST_PER_VALUE * shape[0]:
        return False
    table = np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / count
    chi_square, freedom = ((table - expected) ** 2 / expected).sum(), (shape[0] - 1) * (shape[1] - 1)
    squared_v = (chi_square - freedom) / count / (min(shape) - 1)
    return bool(squared_v >= _LEAST_IMBALANCE**2 and chdtrc(freedom, chi_square) < _IMBALANCE_P)
