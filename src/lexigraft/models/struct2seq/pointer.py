"""A decoder that attends over a tree's nodes and copies one at each step (Vinyals et al. 2015)."""

from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

from lexigraft.models.struct2seq.beams import Carried, beam_search
from lexigraft.models.struct2seq.forest import Forest

_RULED_OUT = -1e9
_FEATURES = 5


class _Keys(NamedTuple):
    """Each node's attention keys as the next word and as a subtree to enter, and the weights of its features."""

    word: torch.Tensor
    subtree: torch.Tensor
    feature_weights: torch.Tensor


class PointerDecoder(nn.Module):
    """A decoder that outputs each node of a tree exactly once.

    `nodes` always has the shape (trees, nodes, hidden), in the order of the `Forest`.
    """

    def __init__(self, hidden: int) -> None:
        """Build the LSTM, and the query and key layers that score nodes whose states have the size `hidden`."""
        super().__init__()
        self.opening = nn.Linear(hidden, hidden)
        self.lstm = nn.LSTM(hidden, hidden, batch_first=True)
        self.queries = nn.Sequential(nn.Linear(2 * hidden, hidden), nn.GELU(), nn.Linear(hidden, 2 * hidden))
        self.keys = nn.Linear(hidden, 2 * hidden + _FEATURES)

    def losses(self, nodes: torch.Tensor, forest: Forest) -> torch.Tensor:
        """Return the cross-entropy of each word, given the true words before it. `nodes` must be in sentence order."""
        size = nodes.shape[1]
        states, _ = self._run_lstm(torch.cat([self._first_input(nodes, forest), nodes[:, :-1]], dim=1), None)
        written = nodes.new_ones(size, size, dtype=torch.float32).tril(-1) * forest.present[:, None, :]
        scores = self._next_word_scores(states, written, nodes, self._keys(nodes), forest)
        return -scores.diagonal(dim1=1, dim2=2) * forest.present

    def order(self, nodes: torch.Tensor, forest: Forest, beam: int) -> torch.Tensor:
        """Predict the word order by beam search, and return the positions of each tree's nodes in that order.

        Entries after a tree's last node are meaningless.
        """
        (trees, size, hidden), keys, opening = nodes.shape, self._keys(nodes), self._first_input(nodes, forest)

        def step(carried: Carried, choices: torch.Tensor | None) -> tuple[Carried, torch.Tensor]:
            """Mark each beam's last choice as written, advance the LSTM, and return the new state and
            log-probabilities.
            """
            h, c, written = carried
            inputs = opening
            if choices is not None:
                inputs = nodes.gather(1, choices[:, :, None].expand(-1, -1, hidden))
                written = written.scatter(2, choices[:, :, None], 1.0) * forest.present[:, None, :]
            _, state = self._run_lstm(
                inputs.reshape(-1, 1, hidden), (h.reshape(1, -1, hidden), c.reshape(1, -1, hidden))
            )
            h, c = (each.view(trees, -1, hidden) for each in state)
            scores = self._next_word_scores(h, written, nodes, keys, forest)
            done = written.sum(dim=2, keepdim=True) == forest.present.sum(dim=1)[:, None, None]
            waiting = functional.pad(scores.new_zeros(1), (0, size - 1), value=_RULED_OUT)
            return (h, c, written), torch.where(done, waiting, scores)

        h, written = (nodes.new_zeros(trees, 1, width, dtype=torch.float32) for width in (hidden, size))
        return beam_search(step, (h, h, written), size, beam)

    def _next_word_scores(
        self, states: torch.Tensor, written: torch.Tensor, nodes: torch.Tensor, keys: _Keys, forest: Forest
    ) -> torch.Tensor:
        """Return each node's log-probability of being the next word, with the nodes already `written` ruled out.

        `states` and `written` have a row for each step, or for each beam.
        """
        left = forest.present[:, None, :].float() - written
        remaining = left @ nodes / left.sum(dim=2, keepdim=True).clamp(min=1)
        to_word, to_subtree = self.queries(torch.cat([states, remaining], dim=2)).chunk(2, dim=2)
        begun, unfinished = ((each @ forest.below.mT > 0).float() for each in (written, left))
        # A word's score includes the score of entering each subtree that contains it and is not yet begun.
        entering = (to_subtree @ keys.subtree.mT * (1 - begun)) @ forest.below
        scores = (to_word @ keys.word.mT + entering) * states.shape[2] ** -0.5
        for feature, weights in zip(
            _order_features(written, left, begun, begun * unfinished, forest), keys.feature_weights.unbind(2)
        ):
            scores = scores + feature * weights[:, None, :]
        # Identical siblings must be chosen in order, so that they do not split one word's probability.
        return scores.float().masked_fill((left == 0) | (left @ forest.twins > 0), _RULED_OUT).log_softmax(dim=2)

    def _keys(self, nodes: torch.Tensor) -> _Keys:
        """Project each node's state to its word key, its subtree key and its feature weights."""
        return _Keys(*self.keys(nodes).split([nodes.shape[2], nodes.shape[2], _FEATURES], dim=2))

    def _first_input(self, nodes: torch.Tensor, forest: Forest) -> torch.Tensor:
        """Return the LSTM's first input for each tree: a projection of the mean of its nodes' states."""
        present = forest.present[:, :, None]
        opening: torch.Tensor = self.opening((nodes * present).sum(dim=1, keepdim=True) / present.sum(1, keepdim=True))
        return opening

    def _run_lstm(self, inputs: torch.Tensor, state: Carried | None) -> tuple[torch.Tensor, Carried]:
        """Run the LSTM in float32 from `state`, and return the hidden states of all steps and the final (h, c)."""
        # In full precision, since many CPUs have no LSTM in bfloat16.
        with torch.autocast(inputs.device.type, enabled=False):
            states, last = self.lstm(inputs.float(), state)
        return states, last


def _order_features(
    written: torch.Tensor, left: torch.Tensor, begun: torch.Tensor, open_: torch.Tensor, forest: Forest
) -> tuple[torch.Tensor, ...]:
    """Return five binary features of each node as a candidate for the next word, given the words written so far.

    They say whether choosing the node abandons a half-written subtree (those are marked in `open_`), whether its
    subtree has several words left, whether its subtree is begun, whether its parent is written, and whether its
    parent's subtree is begun.
    """
    parents = forest.parents[:, None, :].expand_as(written)
    leaves_a_subtree_open = open_ @ (1 - forest.below) > 0
    has_words_to_come = left @ forest.below.mT > 1
    return leaves_a_subtree_open, has_words_to_come, begun, written.gather(2, parents), begun.gather(2, parents)
