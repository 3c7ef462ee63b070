"""When the ranks of a fused skip-gram exchange their rows."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import torch

from lexigraft.kernels.engine import Band, PairBatch, WindowBatch
from lexigraft.kernels.exchange import RowExchange


class Exchanging:
    """Every `every` steps. On a GPU, it travels during the next step, unless the run is deterministic."""

    def __init__(self, exchange: RowExchange, every: int) -> None:
        self._exchange, self._every = exchange, every
        self._unshared_steps, self._just_exchanged = 0, False

    @property
    def ranks_have_just_met(self) -> bool:
        return self._just_exchanged or not self._unshared_steps

    @contextmanager
    def around_step(self, batch: PairBatch | Band | WindowBatch, rate: float, last_of_epoch: bool) -> Iterator[None]:
        self._just_exchanged = self._unshared_steps >= self._every
        with self._exchange.in_flight() if self._just_exchanged else nullcontext():
            yield
        self._exchange.count(batch, rate)
        self._unshared_steps = 1 if self._just_exchanged else self._unshared_steps + 1
        due = self._unshared_steps >= self._every
        at_once = torch.are_deterministic_algorithms_enabled() or not self._exchange.overlaps
        if last_of_epoch or (due and at_once):
            self.synchronize()

    def synchronize(self) -> bool:
        """Make the tables equal on all ranks, and say whether they changed."""
        unshared, self._unshared_steps = self._unshared_steps, 0
        if unshared:
            self._exchange.merge()
        return bool(unshared)
