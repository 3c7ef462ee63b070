"""The columns that are held fixed, and how much of the difference between the groups they leave."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# A number that is held fixed gets a knot for so many documents, since its effect need not be a straight line.
_DOCUMENTS_PER_KNOT = 20
_MOST_KNOTS = 20


class Control(NamedTuple):
    """A column that is held fixed. `values` has each document's number, or else the code of its category."""

    name: str
    values: np.ndarray
    is_number: bool


def basis_of(controls: Sequence[Control], rows: np.ndarray, roots: np.ndarray) -> np.ndarray:
    """Return an orthonormal basis of a constant and the controls. `roots` are the square roots of the rows' shares."""
    if not controls:
        return roots[:, None]
    columns = np.column_stack([np.ones(len(rows)), *(_columns(each, rows) for each in controls)])
    return orthonormal(roots[:, None] * columns)[0]


def predictors_of(groups: np.ndarray, trend: np.ndarray | None, rows: np.ndarray) -> np.ndarray:
    """Return a column for each group of these documents but the first, or one column for a trend."""
    if trend is None:
        return np.asarray(groups[rows, None] == np.unique(groups[rows])[1:])
    # The slope is then the change over the range that these documents cover, and none is extrapolated.
    return np.asarray(trend[rows, None] / (np.ptp(trend[rows]) or 1))


def share_left(predictors: np.ndarray, basis: np.ndarray, roots: np.ndarray) -> float:
    """Return the least share of its variance that any contrast of the predictors keeps, given the controls' `basis`.

    That is one over its variance inflation factor.
    """
    contrasts = orthonormal(roots[:, None] * (predictors - roots**2 @ predictors))[0]
    explained = basis.T @ contrasts
    return float(1 - np.linalg.eigvalsh(explained.T @ explained).max(initial=0))


def orthonormal(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return an orthonormal basis of the columns' span, and the matrix that turns the columns into it."""
    squares, axes = np.linalg.eigh(columns.T @ columns)
    transform = axes[:, squares > 1e-12] / np.sqrt(squares[squares > 1e-12])
    return columns @ transform, transform


def _columns(control: Control, rows: np.ndarray) -> np.ndarray:
    """Return a column for each category, or the basis of a linear spline for a number."""
    distinct, codes = np.unique(control.values[rows], return_inverse=True)
    count = min(len(distinct), 2 + min(len(rows) // _DOCUMENTS_PER_KNOT, _MOST_KNOTS))
    if not control.is_number or count == len(distinct):
        return np.asarray(codes[:, None] == np.arange(len(distinct)))
    knots = distinct[np.linspace(0, len(distinct) - 1, count).round().astype(int)]
    places = np.interp(control.values[rows], knots, np.arange(count))
    return np.asarray(np.maximum(0, 1 - np.abs(places[:, None] - np.arange(count))))
