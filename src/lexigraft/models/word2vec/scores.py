"""Skip-gram's and CBOW's scores in a form that autograd can follow."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch.nn import functional

from lexigraft.kernels.engine import PairBatch, bag_beginnings
from lexigraft.kernels.torch_engine import damping

Lookup = Callable[[torch.Tensor], torch.Tensor]


class Predictions(NamedTuple):
    """Each row of `sources` predicts one of the output table's `targets`."""

    sources: torch.Tensor
    targets: torch.Tensor
    is_augmented: torch.Tensor


def of_pairs(pairs: PairBatch, word_rows: Lookup) -> Predictions:
    """Skip-gram: each focus word predicts its context."""
    return Predictions(word_rows(pairs.focus), pairs.context, pairs.is_augmented)


def of_bags(pairs: PairBatch, word_rows: Lookup) -> Predictions:
    """CBOW: the mean of a bag's contexts predicts its focus word."""
    begins = bag_beginnings(pairs)
    bags, rows = begins.cumsum(0) - 1, word_rows(pairs.context)
    sums = rows.new_zeros(int(begins.sum()), rows.shape[1]).index_add(0, bags, rows)
    return Predictions(sums / torch.bincount(bags)[:, None], pairs.focus[begins], pairs.is_augmented[begins])


def scores_of(
    predictions: Predictions, context_rows: Lookup, negatives: torch.Tensor, partition: int | None
) -> torch.Tensor:
    """A row for each prediction: its dot product with the target, and then with each negative.

    Prediction `i` takes row `i % len(negatives)` of the negatives, so that neighbours in the text do not share one.
    """
    sources, targets, is_augmented = predictions
    (count, dim), groups = sources.shape, len(negatives)
    if partition is not None:
        held = is_augmented[:, None] & (torch.arange(dim, device=sources.device) >= partition)
        sources = torch.where(held, sources.detach(), sources)
    target_rows, negative_rows = context_rows(torch.cat([targets, negatives.flatten()])).split(
        [count, negatives.numel()]
    )
    grouped = functional.pad(sources, (0, 0, 0, -count % groups)).view(-1, groups, dim).transpose(0, 1)
    negative = (grouped @ negative_rows.view(groups, -1, dim).mT).transpose(0, 1).flatten(0, 1)[:count]
    return torch.column_stack([torch.linalg.vecdot(sources, target_rows).to(negative.dtype), negative])


def negative_sampling_loss(scores: torch.Tensor) -> torch.Tensor:
    """The sum over the rows of -log sigmoid(true score) - sum of log sigmoid(-negative score)."""
    scores = scores.float()
    return functional.softplus(-scores[:, 0]).sum() + functional.softplus(scores[:, 1:]).sum()


def damped(lookup: Lookup, table: torch.Tensor, rate: float) -> Lookup:
    """The same rows, with a smaller gradient for one that a batch holds so often that SGD would overshoot."""

    def rows_of(ids: torch.Tensor) -> torch.Tensor:
        rows, factors = lookup(ids), damping(table, rate, (ids, 1))[ids, None]
        if rows.requires_grad:
            rows.register_hook(lambda gradient: gradient * factors)
        return rows

    return rows_of
