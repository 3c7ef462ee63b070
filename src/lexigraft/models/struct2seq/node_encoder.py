"""A state for each node, from its word and relation, from what lies under it and from what lies above."""

import torch
from torch import nn
from torch_geometric.data import Batch

from lexigraft.models.struct2seq.encoder import TreeLSTM
from lexigraft.models.struct2seq.forest import heads_of

_STEPS_DOWN = 2
# This share of the relations is hidden in training, which teaches the one that stands for an unknown relation.
_HIDDEN_RELATIONS = 0.05


class NodeEncoder(nn.Module):
    """It sees no positions. Unless `linked`, it sees no edges or relations either."""

    def __init__(self, dim: int, hidden: int, relations: int, linked: bool) -> None:
        super().__init__()
        self.from_word = nn.Sequential(nn.Linear(dim, hidden), nn.LayerNorm(hidden))
        self.relations = nn.Embedding(relations + 1, hidden) if linked else None
        self.upwards = TreeLSTM(hidden, hidden) if linked else None
        self.downwards = nn.ModuleList(
            nn.Sequential(nn.Linear(2 * hidden, hidden), nn.GELU(), nn.Linear(hidden, hidden))
            for _ in range(_STEPS_DOWN)
        )
        self.norm = nn.LayerNorm(hidden)

    def forward(self, words: torch.Tensor, batch: Batch, generator: torch.Generator | None = None) -> torch.Tensor:
        """A `generator` is given in training."""
        nodes, heads = self.from_word(words), None
        if self.relations and self.upwards:
            relations, heads = batch.relation, heads_of(batch)
            if generator:
                draws = torch.rand(len(words), generator=generator, device=words.device)
                relations = relations * (draws >= _HIDDEN_RELATIONS)
            nodes = nodes + self.relations(relations)
            nodes = nodes + 2 * self.upwards.nodes(nodes, batch.edge_index, batch.level)
        for layer in self.downwards:
            above = nodes if heads is None else nodes.index_select(0, heads)
            nodes = nodes + layer(torch.cat([nodes, above], dim=1))
        states: torch.Tensor = self.norm(nodes)
        return states
