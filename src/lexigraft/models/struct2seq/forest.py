"""A batch of trees as padded matrices, and an order of their nodes that owes nothing to the sentence's."""

from typing import NamedTuple

import torch
from torch_geometric.data import Batch
from torch_geometric.utils import scatter, to_dense_batch

_MIXER = -7046029254386353131  # 2 ** 64 over the golden ratio, as a signed number.


class Forest(NamedTuple):
    """Each tensor begins with (trees, nodes). `nodes` are the batch's numbers, and a root is its own parent.

    `below[tree, k, j]` is 1 where `j` is `k` or lies under it. `twins[tree, k, j]` is 1 where `k` comes before
    `j`, has the same head and looks the same.
    """

    nodes: torch.Tensor
    present: torch.Tensor
    parents: torch.Tensor
    below: torch.Tensor
    twins: torch.Tensor


def heads_of(batch: Batch) -> torch.Tensor:
    heads, dependents = batch.edge_index
    return torch.arange(len(batch.x), device=heads.device).index_copy_(0, dependents, heads)


def forest_of(batch: Batch, linked: bool, in_sentence_order: bool) -> Forest:
    """Unless `linked`, each node stands alone, as in a bag of words.

    A decoder is given the order of the nodes' looks, or it would break ties by the true word order.
    """
    itself = torch.arange(len(batch.x), device=batch.x.device)
    heads, looks = (heads_of(batch), _looks(batch)) if linked else (itself, _mixed(batch.spelling))
    order = itself
    if not in_sentence_order:
        order = torch.argsort(looks, stable=True)
        order = order[torch.argsort(batch.batch[order], stable=True)]
    nodes, present = to_dense_batch(order, batch.batch, batch_size=batch.num_graphs)
    places = torch.argsort(order) - batch.ptr[batch.batch]
    columns = torch.arange(nodes.shape[1], device=nodes.device)
    parents = torch.where(present, places[heads[nodes]], columns)
    below = ((columns[:, None] == columns) | (columns[:, None] == parents[:, None, :])) & present[:, None, :]
    below = below.float()
    for _ in range(int(batch.level.max()).bit_length() if linked else 0):
        below = (below @ below).clamp_(max=1)
    family = (looks + _mixed(heads) if linked else looks)[nodes]
    twins = (family[:, :, None] == family[:, None, :]) & (columns[:, None] < columns) & present[:, :, None]
    return Forest(nodes, present, parents, below, twins.float())


def _looks(batch: Batch) -> torch.Tensor:
    """A hash of each node's word and relation, of all that lies under it, and of its ancestors' hashes."""
    heads, dependents = batch.edge_index
    looks = own = _mixed(_mixed(batch.spelling) + batch.relation)
    depth = int(batch.level.max())
    for _ in range(depth):
        looks = _mixed(own + scatter(looks[dependents], heads, dim_size=len(own)))
    own = looks
    for _ in range(depth):
        looks = own.index_add(0, dependents, _mixed(looks[heads]))
    return looks


def _mixed(values: torch.Tensor) -> torch.Tensor:
    values = (values + 1) * _MIXER
    return (values ^ (values >> 29)) * _MIXER
