"""Averaging gradients over ranks. DDP cannot, because NCCL refuses the word tables' sparse gradients."""

from collections.abc import Collection, Iterable

import torch
from torch import distributed


@torch.no_grad()
def average_gradients(parameters: Iterable[torch.Tensor], tables: Collection[torch.Tensor]) -> None:
    """Two all-reduces of dense tensors: which rows of the `tables` any rank has touched, and then every value."""
    parameters = [each for each in parameters if each.requires_grad]
    gradients = [_gradient_of(each, each in tables) for each in parameters]
    rows = _touched_rows(gradients)
    values = [_on_rows(each, rows[place]) if each.is_sparse else each for place, each in enumerate(gradients)]
    flat = torch.cat([each.flatten() for each in values])
    distributed.all_reduce(flat)
    means = (flat / distributed.get_world_size()).split([each.numel() for each in values])
    for place, (parameter, mean) in enumerate(zip(parameters, means)):
        parameter.grad = mean.view_as(values[place]) if place not in rows else _sparse(rows[place], mean, parameter)


def _gradient_of(weights: torch.Tensor, sparse: bool) -> torch.Tensor:
    """Every rank must send the same layout, whichever losses reached these weights on it."""
    if weights.grad is None and sparse:
        return _sparse(weights.new_zeros(0, dtype=torch.int64), weights.new_zeros(0), weights)
    gradient = torch.zeros_like(weights) if weights.grad is None else weights.grad
    if not sparse:
        return gradient.to_dense()
    return gradient.coalesce() if gradient.is_sparse else gradient.to_sparse(1)


def _touched_rows(gradients: list[torch.Tensor]) -> dict[int, torch.Tensor]:
    sparse = {place: each for place, each in enumerate(gradients) if each.is_sparse}
    if not sparse:
        return {}
    touched = torch.zeros(len(sparse), max(map(len, sparse.values())), dtype=torch.int32, device=gradients[0].device)
    for marks, gradient in zip(touched, sparse.values()):
        marks[gradient.indices()[0]] = 1
    distributed.all_reduce(touched)
    return {place: marks.nonzero().squeeze(1) for place, marks in zip(sparse, touched)}


def _on_rows(gradient: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    values = gradient.values().new_zeros(len(rows), gradient.shape[1])
    return values.index_copy_(0, torch.searchsorted(rows, gradient.indices()[0]), gradient.values())


def _sparse(rows: torch.Tensor, values: torch.Tensor, like: torch.Tensor) -> torch.Tensor:
    return torch.sparse_coo_tensor(
        rows[None], values.view(len(rows), like.shape[1]), like.shape, is_coalesced=True, check_invariants=False
    )
