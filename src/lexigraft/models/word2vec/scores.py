"""Skip-gram's and CBOW's scores, computed differentiably for training by autograd."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch.nn import functional

from lexigraft.kernels.engine import PairBatch, bag_start_mask
from lexigraft.kernels.torch_engine import damping

Lookup = Callable[[torch.Tensor], torch.Tensor]


class Predictions(NamedTuple):
    """A batch of predictions: each vector in `sources` predicts the output row whose id is in `targets`."""

    sources: torch.Tensor
    targets: torch.Tensor
    is_augmented: torch.Tensor


def skipgram_predictions(pairs: PairBatch, word_rows: Lookup) -> Predictions:
    """Return skip-gram's predictions, in which each focus word's vector predicts its context."""
    return Predictions(word_rows(pairs.focus), pairs.context, pairs.is_augmented)


def cbow_predictions(pairs: PairBatch, word_rows: Lookup) -> Predictions:
    """Return CBOW's predictions, in which the mean of a bag's context vectors predicts its focus word."""
    begins = bag_start_mask(pairs)
    bags, rows = begins.cumsum(0) - 1, word_rows(pairs.context)
    sums = rows.new_zeros(int(begins.sum()), rows.shape[1]).index_add(0, bags, rows)
    return Predictions(sums / torch.bincount(bags)[:, None], pairs.focus[begins], pairs.is_augmented[begins])


def score_predictions(
    predictions: Predictions, context_rows: Lookup, negatives: torch.Tensor, partition: int | None
) -> torch.Tensor:
    """Return a row of scores for each prediction: its dot product with the target, and then with each negative.

    Prediction `i` uses row `i % len(negatives)` of the negatives, so that neighbours in the text do not share one. For
    an augmented prediction, only the first `partition` columns of the source get a gradient.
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
    """Return the sum of -log sigmoid(score) over the first column, and of -log sigmoid(-score) over the others."""
    scores = scores.float()
    return functional.softplus(-scores[:, 0]).sum() + functional.softplus(scores[:, 1:]).sum()


def damped_lookup(lookup: Lookup, table: torch.Tensor, rate: float) -> Lookup:
    """Wrap a row lookup to scale down the gradient of rows so frequent in a batch that SGD would overshoot."""

    def rows_of(ids: torch.Tensor) -> torch.Tensor:
        """Look up the rows, and register a hook that scales their gradients by the damping factors."""
        rows, factors = lookup(ids), damping(table, rate, (ids, 1))[ids, None]
        if rows.requires_grad:
            rows.register_hook(lambda gradient: gradient * factors)
        return rows

    return rows_of
