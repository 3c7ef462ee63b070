"""A batch of trees as padded matrices, with an order of their nodes that does not reveal the word order."""

from typing import NamedTuple

import torch
from torch_geometric.data import Batch
from torch_geometric.utils import scatter, to_dense_batch

_MIXER = -7046029254386353131  # 2 ** 64 over the golden ratio, as a signed number.


class Forest(NamedTuple):
    """A batch of trees as padded tensors, whose shapes begin with (trees, nodes).

    `nodes` are indices into the batch, and `present` masks the padding. In `parents`, a root is its own parent.
    `below[tree, k, j]` is 1 where `j` is `k` or a descendant of `k`. `twins[tree, k, j]` is 1 where `k` comes before
    `j`, and the two have the same head and identical subtrees.
    """

    nodes: torch.Tensor
    present: torch.Tensor
    parents: torch.Tensor
    below: torch.Tensor
    twins: torch.Tensor


def heads_of(batch: Batch) -> torch.Tensor:
    """Return the index of each node's head. A root is its own head."""
    heads, dependents = batch.edge_index
    return torch.arange(len(batch.x), device=heads.device).index_copy_(0, dependents, heads)


def forest_of(batch: Batch, linked: bool, in_sentence_order: bool) -> Forest:
    """Convert a batch of trees to a padded `Forest`. Unless `linked`, edges are ignored, as in a bag of words.

    Unless `in_sentence_order`, each tree's nodes are sorted by a hash of their content. A decoder needs that order, or
    it would break ties by the true word order.
    """
    itself = torch.arange(len(batch.x), device=batch.x.device)
    heads, hashes = (heads_of(batch), _node_hashes(batch)) if linked else (itself, _hash(batch.spelling))
    order = itself
    if not in_sentence_order:
        order = torch.argsort(hashes, stable=True)
        order = order[torch.argsort(batch.batch[order], stable=True)]
    nodes, present = to_dense_batch(order, batch.batch, batch_size=batch.num_graphs)
    places = torch.argsort(order) - batch.ptr[batch.batch]
    columns = torch.arange(nodes.shape[1], device=nodes.device)
    parents = torch.where(present, places[heads[nodes]], columns)
    below = ((columns[:, None] == columns) | (columns[:, None] == parents[:, None, :])) & present[:, None, :]
    below = below.float()
    for _ in range(int(batch.level.max()).bit_length() if linked else 0):
        below = (below @ below).clamp_(max=1)
    family = (hashes + _hash(heads) if linked else hashes)[nodes]
    twins = (family[:, :, None] == family[:, None, :]) & (columns[:, None] < columns) & present[:, :, None]
    return Forest(nodes, present, parents, below, twins.float())


def _node_hashes(batch: Batch) -> torch.Tensor:
    """Return a hash for each node, of its word, relation, descendants and ancestors, but not of its position."""
    heads, dependents = batch.edge_index
    hashes = own = _hash(_hash(batch.spelling) + batch.relation)
    depth = int(batch.level.max())
    for _ in range(depth):
        hashes = _hash(own + scatter(hashes[dependents], heads, dim_size=len(own)))
    own = hashes
    for _ in range(depth):
        hashes = own.index_add(0, dependents, _hash(hashes[heads]))
    return hashes


def _hash(values: torch.Tensor) -> torch.Tensor:
    """Hash each of a tensor's 64-bit integers."""
    values = (values + 1) * _MIXER
    return (values ^ (values >> 29)) * _MIXER
