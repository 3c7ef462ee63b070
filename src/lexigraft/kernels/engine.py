"""What every engine of skip-gram and CBOW is given, and what it does."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch

from lexigraft.errors import require


class PairBatch(NamedTuple):
    """Rows of the input table, rows of the output table, and which pairs come from a lexicon."""

    focus: torch.Tensor
    context: torch.Tensor
    is_augmented: torch.Tensor


class Band(NamedTuple):
    """The pairs of a stretch of text, without listing them. Only the Triton engine takes these.

    Where bit `k` of `masks[i]` is set, `focus[layer, i]` is paired with `contexts[i + k - window]`. The first layer
    is the text, and later ones hold synonyms. A focus of -1 is an empty place. `pairs` counts the pairs, and
    about the share `kept` of the places, from the first on, are in use.
    """

    focus: torch.Tensor
    contexts: torch.Tensor
    masks: torch.Tensor
    is_augmented: torch.Tensor
    window: int
    pairs: torch.Tensor | int
    kept: float = 1.0


# A window's places must fit the 31 bits of a mask.
WIDEST_BAND = 15
# An engine keeps one rate for a step, so even a small corpus needs this many in an epoch for a smooth fall.
FEWEST_STEPS = 32
HIGHEST_LAST_RATE = 0.01


class EngineSettings(NamedTuple):
    """`noise` is each output row's chance of being drawn as a negative. `rate` is the highest learning rate.

    `whole_steps` is word2vec's reading of CBOW's gradient, and without `reuse_negatives` no negative serves two
    windows of skip-gram. Only the Numba engine heeds these two. `last_rate` is where the rate ends.
    """

    noise: np.ndarray
    negatives: int
    share_negatives: bool
    rate: float
    partition: int | None
    threads: int
    deterministic: bool
    batch_size: int | None
    cbow: bool = False
    whole_steps: bool = False
    reuse_negatives: bool = True
    subwords: bool = False
    last_rate: float = 0.0

    @property
    def shares(self) -> bool:
        """Whether pairs share negatives. The noise of that dies away only as the rate falls."""
        return self.share_negatives and self.last_rate <= HIGHEST_LAST_RATE


class Engine(Protocol):
    description: str

    def step(
        self, inputs: torch.Tensor, outputs: torch.Tensor, batch: PairBatch, rate: float, seed: int
    ) -> torch.Tensor | float:
        """Update the tables in place, and return the summed loss. A rate of zero only measures."""


def falling_rate(first: float, last: float, step: int, steps: float) -> float:
    """The rate in the middle of a step, on a straight line from `first` to `last`."""
    return first if first == last else first + (last - first) * min(step + 0.5, steps - 0.5) / steps


def as_pairs(batch: Any) -> PairBatch:
    """A batch of any DataLoader: focus words, contexts and, if some pairs are augmented, their flags."""
    columns = list(batch.values() if isinstance(batch, Mapping) else batch)
    if isinstance(batch, Mapping):
        require(set(batch) <= set(PairBatch._fields), f"A batch's keys must be {', '.join(PairBatch._fields)}.")
        columns = [batch[name] for name in PairBatch._fields if name in batch]
    require(
        len(columns) in (2, 3)
        and not isinstance(batch, torch.Tensor)
        and all(isinstance(each, torch.Tensor) and each.shape == (len(columns[0]),) for each in columns),
        "A batch must be equally long tensors of one dimension: focus words, contexts and, optionally, flags.",
    )
    focus, context, *flags = columns
    require(not (focus.is_floating_point() or context.is_floating_point()), "A batch's ids must be whole numbers.")
    return PairBatch(focus, context, flags[0].bool() if flags else torch.zeros_like(focus, dtype=torch.bool))


def bag_beginnings(pairs: PairBatch) -> torch.Tensor:
    """Which pairs begin one of CBOW's bags: a run of pairs with the same focus word."""
    begins = torch.ones_like(pairs.is_augmented)
    begins[1:] = (pairs.focus[1:] != pairs.focus[:-1]) | (pairs.is_augmented[1:] != pairs.is_augmented[:-1])
    return begins
