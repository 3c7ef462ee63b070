"""The auxiliary loss, in which a word's vector predicts the words near it in the tree."""

import torch
from torch.nn import functional
from torch_geometric.data import Batch
from torch_geometric.utils import to_dense_adj, to_dense_batch

_NEGATIVES_PER_PAIR = 5


def closeness(batch: Batch, steps: int) -> torch.Tensor:
    """For each tree, the weight of each pair of nodes: 1 across one edge, falling evenly to 0 past `steps`."""
    edges = to_dense_adj(batch.edge_index, batch.batch, batch_size=batch.num_graphs)
    itself = torch.eye(edges.shape[1], device=edges.device)
    reached = one_step = edges + edges.mT + itself
    total = reached.clone()
    for _ in range(steps - 1):
        reached = (reached @ one_step).clamp_(max=1)
        total += reached
    return total / steps * (1 - itself)


def neighbour_loss(
    batch: Batch,
    words: torch.Tensor,
    contexts: torch.Tensor,
    negatives: torch.Tensor,
    keep: torch.Tensor,
    steps: int,
) -> torch.Tensor:
    """Skip-gram's loss, summed over all pairs. `words`, `contexts` and `keep` have a row for each node.

    Pairs are weighted by their chance of being drawn, and all share the `negatives`, so the loss is two matrix
    products.
    """
    dense_words, present = to_dense_batch(words, batch.batch, batch_size=batch.num_graphs)
    dense_contexts, dense_keep = (
        to_dense_batch(each, batch.batch, batch_size=batch.num_graphs)[0] for each in (contexts, keep)
    )
    weights = closeness(batch, steps) * dense_keep[:, :, None] * dense_keep[:, None, :]
    attraction = (weights * functional.logsigmoid(dense_words @ dense_contexts.mT)).sum()
    repulsion = (weights.sum(dim=2)[present] * functional.logsigmoid(words @ -negatives.T).mean(dim=1)).sum()
    return -(attraction + _NEGATIVES_PER_PAIR * repulsion)
