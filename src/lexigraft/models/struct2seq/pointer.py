"""A decoder that attends over a tree's nodes and copies one at each step (Vinyals et al. 2015)."""

from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

from lexigraft.models.struct2seq.beams import Carried, beam_search
from lexigraft.models.struct2seq.forest import Forest

_RULED_OUT = -1e9
_SIGNS = 5


class _Keys(NamedTuple):
    """What the attention needs of each node: as the next word, as a subtree to enter, and its signs' weights."""

    word: torch.Tensor
    subtree: torch.Tensor
    signs: torch.Tensor


class PointerDecoder(nn.Module):
    """Writes each node once. `nodes` always has the shape (trees, nodes, hidden), in the order of the `Forest`."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.opening = nn.Linear(hidden, hidden)
        self.lstm = nn.LSTM(hidden, hidden, batch_first=True)
        self.queries = nn.Sequential(nn.Linear(2 * hidden, hidden), nn.GELU(), nn.Linear(hidden, 2 * hidden))
        self.keys = nn.Linear(hidden, 2 * hidden + _SIGNS)

    def losses(self, nodes: torch.Tensor, forest: Forest) -> torch.Tensor:
        """The cross-entropy of each word, given those before it. The nodes are in the sentence's order."""
        size = nodes.shape[1]
        states, _ = self._recur(torch.cat([self._opening(nodes, forest), nodes[:, :-1]], dim=1), None)
        written = nodes.new_ones(size, size, dtype=torch.float32).tril(-1) * forest.present[:, None, :]
        scores = self._choices(states, written, nodes, self._keys(nodes), forest)
        return -scores.diagonal(dim1=1, dim2=2) * forest.present

    def order(self, nodes: torch.Tensor, forest: Forest, beam: int) -> torch.Tensor:
        """The places of each tree's nodes as they are written. What follows the last one means nothing."""
        (trees, size, hidden), keys, opening = nodes.shape, self._keys(nodes), self._opening(nodes, forest)

        def step(carried: Carried, choices: torch.Tensor | None) -> tuple[Carried, torch.Tensor]:
            h, c, written = carried
            inputs = opening
            if choices is not None:
                inputs = nodes.gather(1, choices[:, :, None].expand(-1, -1, hidden))
                written = written.scatter(2, choices[:, :, None], 1.0) * forest.present[:, None, :]
            _, state = self._recur(inputs.reshape(-1, 1, hidden), (h.reshape(1, -1, hidden), c.reshape(1, -1, hidden)))
            h, c = (each.view(trees, -1, hidden) for each in state)
            scores = self._choices(h, written, nodes, keys, forest)
            done = written.sum(dim=2, keepdim=True) == forest.present.sum(dim=1)[:, None, None]
            waiting = functional.pad(scores.new_zeros(1), (0, size - 1), value=_RULED_OUT)
            return (h, c, written), torch.where(done, waiting, scores)

        h, written = (nodes.new_zeros(trees, 1, width, dtype=torch.float32) for width in (hidden, size))
        return beam_search(step, (h, h, written), size, beam)

    def _choices(
        self, states: torch.Tensor, written: torch.Tensor, nodes: torch.Tensor, keys: _Keys, forest: Forest
    ) -> torch.Tensor:
        """The log-probability of each node. `states` and `written` have a row for each step, or for each beam."""
        left = forest.present[:, None, :].float() - written
        remaining = left @ nodes / left.sum(dim=2, keepdim=True).clamp(min=1)
        to_word, to_subtree = self.queries(torch.cat([states, remaining], dim=2)).chunk(2, dim=2)
        begun, unfinished = ((each @ forest.below.mT > 0).float() for each in (written, left))
        # To write a word is to enter every subtree above it that is not yet begun.
        entering = (to_subtree @ keys.subtree.mT * (1 - begun)) @ forest.below
        scores = (to_word @ keys.word.mT + entering) * states.shape[2] ** -0.5
        for sign, weights in zip(_signs(written, left, begun, begun * unfinished, forest), keys.signs.unbind(2)):
            scores = scores + sign * weights[:, None, :]
        # Twins are taken in turn, so that they do not split one word's chance.
        return scores.float().masked_fill((left == 0) | (left @ forest.twins > 0), _RULED_OUT).log_softmax(dim=2)

    def _keys(self, nodes: torch.Tensor) -> _Keys:
        return _Keys(*self.keys(nodes).split([nodes.shape[2], nodes.shape[2], _SIGNS], dim=2))

    def _opening(self, nodes: torch.Tensor, forest: Forest) -> torch.Tensor:
        present = forest.present[:, :, None]
        opening: torch.Tensor = self.opening((nodes * present).sum(dim=1, keepdim=True) / present.sum(1, keepdim=True))
        return opening

    def _recur(self, inputs: torch.Tensor, state: Carried | None) -> tuple[torch.Tensor, Carried]:
        # In full precision, since many CPUs have no LSTM in bfloat16.
        with torch.autocast(inputs.device.type, enabled=False):
            states, last = self.lstm(inputs.float(), state)
        return states, last


def _signs(
    written: torch.Tensor, left: torch.Tensor, begun: torch.Tensor, open_: torch.Tensor, forest: Forest
) -> tuple[torch.Tensor, ...]:
    """What the words so far say about each node as the next. `open_` marks subtrees that are half written."""
    parents = forest.parents[:, None, :].expand_as(written)
    leaves_a_subtree_open = open_ @ (1 - forest.below) > 0
    has_words_to_come = left @ forest.below.mT > 1
    return leaves_a_subtree_open, has_words_to_come, begun, written.gather(2, parents), begun.gather(2, parents)
