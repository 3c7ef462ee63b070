"""The LSTM decoder, with a full or a sampled softmax."""

from collections.abc import Callable

import torch
from torch import nn
from torch.nn import functional

from lexigraft.models.struct2seq.beams import Carried, beam_search

State = tuple[torch.Tensor, torch.Tensor]
Embed = Callable[[torch.Tensor], torch.Tensor]

_MOST_LOGITS = 20_000_000


class Decoder(nn.Module):
    """An LSTM that predicts a sentence word by word from an initial state."""

    def __init__(self, dim: int, hidden: int, log_frequencies: torch.Tensor, sampled: bool) -> None:
        """Build the LSTM and the output table, whose last column is each word's bias.

        With `sampled`, for a sampled softmax, the biases start at the words' `log_frequencies`.
        """
        super().__init__()
        self.lstm = nn.LSTM(dim, hidden, batch_first=True)
        # The last column is the bias, so that one sparse lookup returns both weights and bias.
        self.output = nn.Parameter(
            torch.empty(len(log_frequencies), hidden + 1).uniform_(-(hidden**-0.5), hidden**-0.5)
        )
        if sampled:  # Few words are sampled at a time, so learning their frequencies would be slow.
            self.output.data[:, -1] = log_frequencies

    def forward(self, inputs: torch.Tensor, state: State) -> torch.Tensor:
        """Return the LSTM's hidden state at each step. Each sentence is a row of `inputs`, with its own initial
        `state`.
        """
        return self._run_lstm(inputs, state)[0]

    def losses(self, states: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        """Return the cross-entropy of each target word, with a softmax over the whole vocabulary."""
        step = max(1, _MOST_LOGITS // len(self.output))
        pieces = zip(states.split(step), targets.split(step))
        return torch.cat(
            [functional.cross_entropy(self._logits(some), wanted, reduction="none") for some, wanted in pieces]
        )

    def sampled_losses(
        self, states: torch.Tensor, targets: torch.Tensor, samples: torch.Tensor, log_expected: torch.Tensor
    ) -> torch.Tensor:
        """Estimate the cross-entropy of each target word by a sampled softmax over the words in `samples`.

        `log_expected` is the logarithm of each sample's expected count among the samples.
        """
        states = functional.pad(states, (0, 1), value=1.0)
        right, rivals = functional.embedding(torch.cat([targets, samples]), self.output, sparse=True).split(
            [len(targets), len(samples)]
        )
        logits = torch.addmm(-log_expected, states, rivals.T).masked_fill_(targets[:, None] == samples, -1e4)
        return functional.softplus(logits.float().logsumexp(dim=1) - (states * right).sum(dim=1))

    @torch.no_grad()
    def feed_back(self, embed: Embed, state: State, inputs: torch.Tensor, forced: torch.Tensor) -> torch.Tensor:
        """Return a copy of the word ids `inputs` in which each that is not `forced` is the decoder's own prediction."""
        inputs = inputs.clone()
        for step in range(1, inputs.shape[1]):
            states, state = self._run_lstm(embed(inputs[:, step - 1 : step]), state)
            guessing = (~forced[:, step]).nonzero().squeeze(1)
            inputs[guessing, step] = self._logits(states[guessing, 0]).argmax(dim=1)
        return inputs

    def search(self, embed: Embed, state: State, start: int, end: int, steps: int, beam: int) -> torch.Tensor:
        """Decode `steps` word ids for each sentence by beam search, beginning with the token `start`.

        After the token `end`, only `end` can follow.
        """
        only_end = torch.full_like(self.output[:, 0], -torch.inf)
        only_end[end] = 0

        def step(carried: Carried, words: torch.Tensor | None) -> tuple[Carried, torch.Tensor]:
            """Feed each beam's last word to the LSTM, and return the new state and next-word log-probabilities."""
            h, c = carried
            words = torch.full(h.shape[:2], start, device=h.device) if words is None else words
            _, after = self._run_lstm(embed(words.view(-1, 1)), (h.flatten(0, 1), c.flatten(0, 1)))
            carried = tuple(each.view(h.shape) for each in after)
            scores = self._logits(carried[0]).float().log_softmax(dim=2)
            return carried, torch.where(words[:, :, None] == end, only_end, scores)

        return beam_search(step, (state[0][:, None], state[1][:, None]), steps, beam)

    def _run_lstm(self, inputs: torch.Tensor, state: State) -> tuple[torch.Tensor, State]:
        """Run the LSTM in float32 from `state`, and return the hidden states of all steps and the final (h, c)."""
        # In full precision, since many CPUs have no LSTM in bfloat16.
        with torch.autocast(inputs.device.type, enabled=False):
            states, (h, c) = self.lstm(inputs, (state[0][None].float(), state[1][None].float()))
        return states, (h[0], c[0])

    def _logits(self, states: torch.Tensor) -> torch.Tensor:
        """Return the score of every word of the vocabulary for each hidden state."""
        return functional.pad(states, (0, 1), value=1.0) @ self.output.T
