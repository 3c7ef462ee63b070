"""The interface of a skip-gram and CBOW training engine, and the kinds of batch that engines take."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch

from lexigraft.errors import require
from lexigraft.kernels.windows import Windows


class PairBatch(NamedTuple):
    """A batch of listed pairs: the focus words' ids, the contexts' ids, and flags for the pairs from a lexicon."""

    focus: torch.Tensor
    context: torch.Tensor
    is_augmented: torch.Tensor


class Band(NamedTuple):
    """A batch that encodes the pairs of a stretch of text as bit masks. Only the Triton engine takes bands.

    Where bit `k` of `masks[i]` is set, `focus[layer, i]` is paired with `contexts[i + k - window]`. The first layer is
    the text, and later layers hold synonyms. A focus of -1 is an empty position. `pairs` is the number of pairs, and
    `kept` is the approximate fraction of the positions, from the first on, that are in use.
    """

    focus: torch.Tensor
    contexts: torch.Tensor
    masks: torch.Tensor
    is_augmented: torch.Tensor
    window: int
    pairs: torch.Tensor | int
    kept: float = 1.0


class WindowBatch:
    """A batch of windows, on which the Numba engine trains without listing their pairs.

    Other code can use it as a `PairBatch`, in which case the pairs are listed on first access.
    """

    def __init__(self, windows: Windows) -> None:
        """Count the windows' `pairs`, and the `bags`: the windows that have at least one context."""
        self.windows, self.sizes = windows, windows.sizes
        # Counted here, on the loader's thread, since the kernel's threads would wait for it.
        self.pairs, self.bags = int(self.sizes.sum()), int(np.count_nonzero(self.sizes))

    @cached_property
    def _listed(self) -> PairBatch:
        """List the windows' pairs as a `PairBatch`."""
        return PairBatch(*map(torch.from_numpy, self.windows.pairs()))

    @property
    def focus(self) -> torch.Tensor:
        return self._listed.focus

    @property
    def context(self) -> torch.Tensor:
        return self._listed.context

    @property
    def is_augmented(self) -> torch.Tensor:
        """Return a flag for each pair, which is true if the pair came from a lexicon and not from the text."""
        return self._listed.is_augmented

    def __iter__(self) -> Iterator[torch.Tensor]:
        return iter(self._listed)

    def __getitem__(self, place: int) -> torch.Tensor:
        return self._listed[place]

    def __len__(self) -> int:
        return len(PairBatch._fields)


# A window's positions must fit the 31 bits of a mask.
WIDEST_BAND = 15


class Engine(Protocol):
    """An implementation of the negative-sampling update. `description` names it in the log."""

    description: str

    def step(
        self, inputs: torch.Tensor, outputs: torch.Tensor, batch: Any, rate: float, seed: int
    ) -> torch.Tensor | float:
        """Train the tables in place on a batch, and return the summed loss. A rate of zero only measures the loss."""


def as_batch(batch: Any) -> PairBatch | Band | WindowBatch:
    """Return a `Band` or a `WindowBatch` unchanged, and convert any other batch to a `PairBatch`."""
    return batch if isinstance(batch, Band | WindowBatch) else as_pairs(batch)


def count_predictions(batch: PairBatch | Band | WindowBatch, cbow: bool) -> torch.Tensor | int:
    """Return the number of pairs in the batch or, with `cbow`, the number of bags of contexts."""
    if isinstance(batch, Band):
        return batch.pairs
    if isinstance(batch, WindowBatch):
        return batch.bags if cbow else batch.pairs
    return bag_start_mask(batch).sum() if cbow else len(batch.focus)


def as_pairs(batch: Any) -> PairBatch:
    """Validate a batch from any DataLoader, and convert it to a `PairBatch`.

    The batch is a sequence or a mapping of tensors: focus words, contexts and, optionally, flags for augmented pairs.
    """
    columns = list(batch.values() if isinstance(batch, Mapping) else batch)
    if isinstance(batch, Mapping):
        require(set(batch) <= set(PairBatch._fields), f"A batch's keys must be {', '.join(PairBatch._fields)}.")
        columns = [batch[name] for name in PairBatch._fields if name in batch]
    require(
        len(columns) in (2, 3)
        and not isinstance(batch, torch.Tensor)
        and all(isinstance(each, torch.Tensor) and each.shape == (len(columns[0]),) for each in columns),
        "A batch must hold 1-D tensors of equal length: focus words, contexts and, optionally, flags.",
    )
    focus, context, *flags = columns
    require(not (focus.is_floating_point() or context.is_floating_point()), "A batch's ids must be integers.")
    return PairBatch(focus, context, flags[0].bool() if flags else torch.zeros_like(focus, dtype=torch.bool))


def bag_start_mask(pairs: PairBatch) -> torch.Tensor:
    """Return a mask of the pairs that start a CBOW bag: a run of pairs with the same focus word and flag."""
    begins = torch.ones_like(pairs.is_augmented)
    begins[1:] = (pairs.focus[1:] != pairs.focus[:-1]) | (pairs.is_augmented[1:] != pairs.is_augmented[:-1])
    return begins
