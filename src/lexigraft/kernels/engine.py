"""What every engine of skip-gram and CBOW is given, and what it does."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch

from lexigraft.errors import require
from lexigraft.kernels.windows import Windows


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


class WindowBatch:
    """A batch whose pairs the Numba engine needs no list of. For anything else, it serves as a `PairBatch`."""

    def __init__(self, windows: Windows) -> None:
        self.windows, self.sizes = windows, windows.sizes
        # Counted here, on the loader's thread, since the kernel's threads would wait for it.
        self.pairs, self.bags = int(self.sizes.sum()), int(np.count_nonzero(self.sizes))

    @cached_property
    def _listed(self) -> PairBatch:
        return PairBatch(*map(torch.from_numpy, self.windows.pairs()))

    @property
    def focus(self) -> torch.Tensor:
        return self._listed.focus

    @property
    def context(self) -> torch.Tensor:
        return self._listed.context

    @property
    def is_augmented(self) -> torch.Tensor:
        return self._listed.is_augmented

    def __iter__(self) -> Iterator[torch.Tensor]:
        return iter(self._listed)

    def __getitem__(self, place: int) -> torch.Tensor:
        return self._listed[place]

    def __len__(self) -> int:
        return len(PairBatch._fields)


# A window's places must fit the 31 bits of a mask.
WIDEST_BAND = 15


class Engine(Protocol):
    description: str

    def step(
        self, inputs: torch.Tensor, outputs: torch.Tensor, batch: Any, rate: float, seed: int
    ) -> torch.Tensor | float:
        """Update the tables in place, and return the summed loss. A rate of zero only measures."""


def as_batch(batch: Any) -> PairBatch | Band | WindowBatch:
    """An engine's own kind of batch as it is, and any other as pairs."""
    return batch if isinstance(batch, Band | WindowBatch) else as_pairs(batch)


def count_predictions(batch: PairBatch | Band | WindowBatch, cbow: bool) -> torch.Tensor | int:
    """The number of pairs, or of CBOW's bags."""
    if isinstance(batch, Band):
        return batch.pairs
    if isinstance(batch, WindowBatch):
        return batch.bags if cbow else batch.pairs
    return bag_beginnings(batch).sum() if cbow else len(batch.focus)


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
