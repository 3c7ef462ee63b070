"""Merging several ranks' changes to a table, into about what one process would have made of all their text."""

from typing import NamedTuple

import torch

# The loss's curvature for one pair and its negatives, per squared length of the partner row.
_CURVATURE = 1.2
_AXES = 16
_ITERATIONS = 4


class Spread(NamedTuple):
    """Orthonormal columns, and the rows' mean square along each. One more value stands for every other direction."""

    axes: torch.Tensor
    squares: torch.Tensor


def spread_of(rows: torch.Tensor) -> Spread:
    """The main axes of some rows, by subspace iteration."""
    count, dim = rows.shape
    axes = torch.eye(dim, min(_AXES, dim - 1), device=rows.device)
    for _ in range(_ITERATIONS):
        axes = torch.linalg.qr(rows.T @ (rows @ axes)).Q
    squares = (rows @ axes).square().mean(0)
    others = (rows.square().sum() / count - squares.sum()) / (dim - len(squares))
    return Spread(axes, torch.cat([squares, others[None]]))


def merged_by_saturation(summed: torch.Tensor, effort: torch.Tensor, partners: Spread, ranks: int) -> torch.Tensor:
    """`effort` is the sum of the rates of each row's pairs, on one rank. `partners` are the rows it was paired with.

    In a direction of curvature h, one rank goes 1 - exp(-effort * h) of the way to the goal, and one process
    with all the text 1 - exp(-ranks * effort * h). So the changes are averaged along the few directions that
    each rank has exhausted, and added along the many that hold a word's meaning.
    """
    progress = (_CURVATURE * effort[:, None] * partners.squares).clamp_(min=1e-6)
    factors = torch.expm1(-ranks * progress) / (ranks * torch.expm1(-progress))
    along, elsewhere = factors[:, :-1], factors[:, -1:]
    return (summed * elsewhere).addmm_((summed @ partners.axes) * (along - elsewhere), partners.axes.T)


def merged_by_agreement(summed: torch.Tensor, squares: torch.Tensor, ranks: int) -> torch.Tensor:
    """For rows whose effort is not known. `squares` is the sum of the squared lengths of the ranks' changes.

    Changes that agree in direction are one lesson learned several times, and are averaged. Unrelated changes
    are added, so a rare word that only one rank saw keeps its whole step.
    """
    return summed * (squares / summed.square().sum(1).clamp_(min=1e-30)).clamp_(1 / ranks, 1)[:, None]
