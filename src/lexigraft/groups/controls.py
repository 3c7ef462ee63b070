"""Control variables for the regression, and how much of the variation between groups remains after them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# A numeric control gets one spline knot per this many documents, since its effect need not be linear.
_DOCUMENTS_PER_KNOT = 20
_MOST_KNOTS = 20


class Control(NamedTuple):
    """A column that is controlled for. `values` has each document's number, or else the code of its category."""

    name: str
    values: np.ndarray
    is_number: bool


def control_basis(controls: Sequence[Control], rows: np.ndarray, roots: np.ndarray) -> np.ndarray:
    """Return an orthonormal basis of the intercept and the controls, for the documents at `rows`.

    `roots` are the square roots of those documents' weights, which sum to 1.
    """
    if not controls:
        return roots[:, None]
    columns = np.column_stack([np.ones(len(rows)), *(_design_columns(each, rows) for each in controls)])
    return orthonormal(roots[:, None] * columns)[0]


def build_predictors(groups: np.ndarray, trend: np.ndarray | None, rows: np.ndarray) -> np.ndarray:
    """Return the predictors for the documents at `rows`: an indicator for each group but the first, or one trend
    column.
    """
    if trend is None:
        return np.asarray(groups[rows, None] == np.unique(groups[rows])[1:])
    # The slope is then the change over the range that these documents cover, and none is extrapolated.
    return np.asarray(trend[rows, None] / (np.ptp(trend[rows]) or 1))


def remaining_variance_share(predictors: np.ndarray, basis: np.ndarray, roots: np.ndarray) -> float:
    """Return the smallest share of variance that any contrast of the predictors keeps once the controls are removed.

    That is one over its variance inflation factor. `basis` comes from `control_basis`, and `roots` are the square roots
    of the weights.
    """
    contrasts = orthonormal(roots[:, None] * (predictors - roots**2 @ predictors))[0]
    explained = basis.T @ contrasts
    return float(1 - np.linalg.eigvalsh(explained.T @ explained).max(initial=0))


def orthonormal(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return an orthonormal basis of the columns' span, and the matrix that turns the columns into it."""
    squares, axes = np.linalg.eigh(columns.T @ columns)
    transform = axes[:, squares > 1e-12] / np.sqrt(squares[squares > 1e-12])
    return columns @ transform, transform


def _design_columns(control: Control, rows: np.ndarray) -> np.ndarray:
    """Return a control's design columns: an indicator for each category, or a linear spline basis for a number."""
    distinct, codes = np.unique(control.values[rows], return_inverse=True)
    count = min(len(distinct), 2 + min(len(rows) // _DOCUMENTS_PER_KNOT, _MOST_KNOTS))
    if not control.is_number or count == len(distinct):
        return np.asarray(codes[:, None] == np.arange(len(distinct)))
    knots = distinct[np.linspace(0, len(distinct) - 1, count).round().astype(int)]
    places = np.interp(control.values[rows], knots, np.arange(count))
    return np.asarray(np.maximum(0, 1 - np.abs(places[:, None] - np.arange(count))))
