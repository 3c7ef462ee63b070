"""Averaging of gradients over ranks. DDP cannot do it, because NCCL rejects the word tables' sparse gradients."""

from collections.abc import Collection, Iterable

import torch
from torch import distributed


@torch.no_grad()
def average_gradients(parameters: Iterable[torch.Tensor], tables: Collection[torch.Tensor]) -> None:
    """Replace each parameter's gradient with its mean over the ranks, keeping the gradients of `tables` sparse.

    This takes two all-reduces of dense tensors: one for which rows any rank has touched, and one for all the values.
    """
    parameters = [each for each in parameters if each.requires_grad]
    gradients = [_gradient_of(each, each in tables) for each in parameters]
    rows = _touched_rows(gradients)
    values = [_values_at_rows(each, rows[place]) if each.is_sparse else each for place, each in enumerate(gradients)]
    flat = torch.cat([each.flatten() for each in values])
    distributed.all_reduce(flat)
    means = (flat / distributed.get_world_size()).split([each.numel() for each in values])
    for place, (parameter, mean) in enumerate(zip(parameters, means)):
        parameter.grad = (
            mean.view_as(values[place]) if place not in rows else _sparse_like(rows[place], mean, parameter)
        )


def _gradient_of(weights: torch.Tensor, sparse: bool) -> torch.Tensor:
    """Return a parameter's gradient in the sparse or dense layout asked for, or zeros if it has none.

    Every rank must send the same layout, whichever losses reached the parameter on that rank.
    """
    if weights.grad is None and sparse:
        return _sparse_like(weights.new_zeros(0, dtype=torch.int64), weights.new_zeros(0), weights)
    gradient = torch.zeros_like(weights) if weights.grad is None else weights.grad
    if not sparse:
        return gradient.to_dense()
    return gradient.coalesce() if gradient.is_sparse else gradient.to_sparse(1)


def _touched_rows(gradients: list[torch.Tensor]) -> dict[int, torch.Tensor]:
    """Return the rows that are nonzero on any rank for each sparse gradient, keyed by its index in the list."""
    sparse = {place: each for place, each in enumerate(gradients) if each.is_sparse}
    if not sparse:
        return {}
    touched = torch.zeros(len(sparse), max(map(len, sparse.values())), dtype=torch.int32, device=gradients[0].device)
    for marks, gradient in zip(touched, sparse.values()):
        marks[gradient.indices()[0]] = 1
    distributed.all_reduce(touched)
    return {place: marks.nonzero().squeeze(1) for place, marks in zip(sparse, touched)}


def _values_at_rows(gradient: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    """Return a sparse gradient's values at `rows` as a dense matrix, with zeros for rows that it lacks.

    `rows` must be sorted, and include all the gradient's rows.
    """
    values = gradient.values().new_zeros(len(rows), gradient.shape[1])
    return values.index_copy_(0, torch.searchsorted(rows, gradient.indices()[0]), gradient.values())


def _sparse_like(rows: torch.Tensor, values: torch.Tensor, like: torch.Tensor) -> torch.Tensor:
    """Build a sparse tensor with the shape of `like`, which has `values` in the given `rows`."""
    return torch.sparse_coo_tensor(
        rows[None], values.view(len(rows), like.shape[1]), like.shape, is_coalesced=True, check_invariants=False
    )
