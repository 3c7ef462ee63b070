"""Independent units, such as speakers, and tests of how other columns relate to the groups."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.errors import require
from lexigraft.groups.columns import HasColumns, as_column_names, column_values, encode_values
from lexigraft.groups.scales import Scale

# A column is not a unit if under this share of documents repeat a value, since so few may share a group by chance.
_LEAST_REPEATED = 0.1
# A column is unbalanced if Cramér's V is at least this, and p is below `_IMBALANCE_P`. Cohen calls a V of 0.1 small.
_LEAST_IMBALANCE = 0.15
_IMBALANCE_P = 0.01
_BANDS_OF_A_NUMBER = 5
_FEWEST_PER_VALUE = 4


class Units(NamedTuple):
    """Each document's unit, numbered from 0, and the column that gave it. With no column, each document is a unit."""

    numbers: np.ndarray
    column: str | None


class Nesting(NamedTuple):
    """How far each of a column's values is confined to one group.

    Attributes:
        values: The number of its values.
        crossing: The documents outside their value's main group, as a share of those that chance would put there. It
            is infinite if hardly any value is repeated.
        spanning: The share of its repeated values that lie in several groups.
    """

    values: int
    crossing: float
    spanning: float


def assign_units(documents: HasColumns, unit: str | Sequence[str] | None = None) -> Units:
    """Assign each document to an independent unit, by its values in the column or columns `unit`.

    With None or "none", each document is its own unit. So is a document that has no value.
    """
    columns = [] if is_no_unit(unit) else as_column_names(unit)
    if not columns:
        return Units(np.arange(len(documents)), None)
    codes, name = (
        combine_codes([encode_values(column_values(documents, column)) for column in columns]),
        " and ".join(columns),
    )
    require(codes.max() >= 0, f"No document has a value for {name}.")
    return Units(fill_missing_codes(codes), name)


def is_no_unit(unit: str | Sequence[str] | None) -> bool:
    """Return whether `unit` is the word "none", by which the user makes each document its own unit."""
    return [each.casefold() for each in as_column_names(unit)] == ["none"]


def combine_codes(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Combine several arrays of codes into one code for each distinct combination, or -1 where any code is -1.

    The codes follow the sorted order of the combinations.
    """
    codes, present = np.full(len(columns[0]), -1), np.min(columns, axis=0) >= 0
    codes[present] = 0
    for column in columns:
        codes[present] = np.unique((codes * (column.max() + 1) + column)[present], return_inverse=True)[1]
    return codes


def fill_missing_codes(codes: np.ndarray) -> np.ndarray:
    """Replace each missing code (-1) with a new, unique code."""
    return np.where(codes >= 0, codes, codes.max() + np.cumsum(codes < 0))


def measure_nesting(codes: np.ndarray, groups: np.ndarray) -> Nesting:
    """Measure how far each repeated value of a column, given as `codes`, is confined to one group."""
    units = np.unique(fill_missing_codes(codes), return_inverse=True)[1]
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
    """Return whether a column's values clearly differ between the groups, by a chi-square test and Cramér's V.

    With a `scale`, the values are first cut into quantile bands. A column with one value in each group, as a speaker
    has one party, defines the groups and gives False.
    """
    from scipy.special import chdtrc

    present = codes >= 0
    if combine_codes([groups, codes]).max() <= groups.max():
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
