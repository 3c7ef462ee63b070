"""Helpers for any optimiser: sparse or dense gradients, gradient clipping, and the learning-rate schedule."""

from collections.abc import Iterable
from typing import Any

import torch
from torch.optim import SGD, Adagrad, Optimizer, SparseAdam

_SCHEDULED = "scheduled_lr"


def takes_sparse_gradients(optimizer: Optimizer) -> bool:
    """Return whether the optimiser accepts sparse gradients, and has no dense state that they would leave stale."""
    dense_options = ("weight_decay", "momentum", "fused", "differentiable")
    plain = not any(group.get(name) for group in optimizer.param_groups for name in dense_options)
    return isinstance(optimizer, SparseAdam) or (isinstance(optimizer, SGD | Adagrad) and plain)


def match_gradient_layout(optimizer: Optimizer) -> None:
    """Convert each gradient to sparse or dense, as the optimiser requires."""
    sparse_only, dense_only = isinstance(optimizer, SparseAdam), not takes_sparse_gradients(optimizer)
    for weights in parameters_of(optimizer):
        if weights.grad is None:
            continue
        if sparse_only and not weights.grad.is_sparse:
            weights.grad = weights.grad.to_sparse(1)
        elif dense_only and weights.grad.is_sparse:
            weights.grad = weights.grad.to_dense()


def parameters_of(optimizer: Optimizer) -> list[torch.Tensor]:
    """Return the parameters of all the optimiser's groups."""
    return [weights for group in optimizer.param_groups for weights in group["params"]]


@torch.no_grad()
def clip_gradients(parameters: Iterable[torch.Tensor], limit: float, by_value: bool) -> None:
    """Clip the gradients in place to `limit`, by value or by total norm. Unlike torch's, this accepts sparse ones."""
    values = []
    for weights in parameters:
        if weights.grad is not None and weights.grad.is_sparse:
            weights.grad = weights.grad.coalesce()
            values.append(weights.grad.values())
        elif weights.grad is not None:
            values.append(weights.grad)
    if by_value:
        for each in values:
            each.clamp_(-limit, limit)
        return
    scale = (limit / (torch.nn.utils.get_total_norm(values) + 1e-6)).clamp(max=1)
    for each in values:
        each.mul_(scale)


def mark_scheduled(optimizer: Optimizer) -> Optimizer:
    """Record each group's current learning rate as set by the schedule, and return the optimiser.

    `follow_schedule` uses the record to notice when other code changes the rate.
    """
    for group in optimizer.param_groups:
        group[_SCHEDULED] = group["lr"]
    return optimizer


def follow_schedule(group: dict[str, Any], rate: float) -> None:
    """Set a parameter group's learning rate, unless other code has changed it, in which case that rate is kept."""
    if group.get("lr") == group.get(_SCHEDULED, group.get("lr")):
        group["lr"] = group[_SCHEDULED] = rate
    else:
        group[_SCHEDULED] = None
