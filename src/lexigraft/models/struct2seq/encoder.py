"""The Child-Sum Tree-LSTM (Tai et al. 2015; Ramírez Echavarría 2022, equation 5.3)."""

from collections.abc import Iterator

import torch
from torch import nn
from torch_geometric.utils import scatter


class TreeLSTM(nn.Module):
    """A Child-Sum Tree-LSTM that runs over all trees of a batch at once, from the deepest level to the roots.

    A level is a distance from the root, so the children of one level's nodes are exactly the next level.
    """

    def __init__(self, dim: int, hidden: int) -> None:
        """Build the gates' layers, for inputs of size `dim` and states of size `hidden`."""
        super().__init__()
        self.from_word = nn.Linear(dim, 4 * hidden)  # The gates i, o, u and f.
        self.from_children = nn.Linear(hidden, 3 * hidden, bias=False)
        self.forget_child = nn.Linear(hidden, hidden, bias=False)

    def forward(
        self, words: torch.Tensor, edges: torch.Tensor, levels: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the hidden state and the cell state of each tree's root. `words` has a vector for each node."""
        *_, roots = self._level_states(words, edges, levels)
        return roots

    def nodes(self, words: torch.Tensor, edges: torch.Tensor, levels: torch.Tensor) -> torch.Tensor:
        """Return the hidden state of every node, in the order of `words`."""
        by_level = [h for h, _ in self._level_states(words, edges, levels)][::-1]
        return torch.cat(by_level).index_select(0, torch.argsort(torch.argsort(levels, stable=True)))

    def _level_states(
        self, words: torch.Tensor, edges: torch.Tensor, levels: torch.Tensor
    ) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        """Yield the hidden states and cell states of each level's nodes, from the deepest level to the roots."""
        hidden = self.forget_child.in_features
        order, sizes = torch.argsort(levels, stable=True), torch.bincount(levels)
        place_in_level = torch.argsort(order) - (sizes.cumsum(0) - sizes)[levels]
        parents = torch.zeros_like(levels).index_copy_(0, edges[1], place_in_level[edges[0]])
        by_level = zip(
            self.from_word(words.index_select(0, order)).split(sizes.tolist()),
            parents[order].split(sizes.tolist()),
        )

        below = None
        for gates, own_parents in reversed(list(by_level)):
            iou, forget = gates.split([3 * hidden, hidden], dim=1)
            kept: torch.Tensor | float = 0.0
            if below is not None:
                child_h, child_c, parent = below
                iou = iou + self.from_children(scatter(child_h, parent, dim_size=len(gates)))
                f = torch.sigmoid(forget.index_select(0, parent) + self.forget_child(child_h))
                kept = scatter(f * child_c, parent, dim_size=len(gates))
            i, o, u = iou.chunk(3, dim=1)
            c = torch.sigmoid(i) * torch.tanh(u.contiguous()) + kept
            below = torch.sigmoid(o) * torch.tanh(c), c, own_parents
            yield below[:2]
