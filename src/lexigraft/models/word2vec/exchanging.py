"""When the ranks of a fused skip-gram exchange their rows."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import torch

from lexigraft.kernels.engine import Band, PairBatch, WindowBatch
from lexigraft.kernels.exchange import RowExchange

# A checkpoint, and so a stop, waits for a whole exchange.
_ONE_WHOLE_IN = 8


class Exchanging:
    """Every `every` steps. On a GPU, it travels during the next step, unless the run is deterministic."""

    def __init__(self, exchange: RowExchange, every: int) -> None:
        self._exchange, self._every = exchange, every
        self._one_whole_in = _ONE_WHOLE_IN if exchange.has_partial_exchanges else 1
        self._unshared_steps, self._partial_exchanges, self._just_exchanged = 0, 0, False

    @property
    def ranks_have_just_met(self) -> bool:
        return not self._partial_exchanges and (self._just_exchanged or not self._unshared_steps)

    @contextmanager
    def around_step(self, batch: PairBatch | Band | WindowBatch, rate: float, last_of_epoch: bool) -> Iterator[None]:
        self._just_exchanged = self._unshared_steps >= self._every
        with self._exchange.in_flight(self._next_is_whole()) if self._just_exchanged else nullcontext():
            yield
        self._exchange.count(batch, rate)
        self._unshared_steps = 1 if self._just_exchanged else self._unshared_steps + 1
        due = self._unshared_steps >= self._every
        at_once = torch.are_deterministic_algorithms_enabled() or not self._exchange.overlaps
        if last_of_epoch:
            self.synchronize()
        elif due and at_once:
            self._exchange.merge(self._next_is_whole())
            self._unshared_steps = 0

    def synchronize(self) -> bool:
        """Make the tables equal on all ranks, and say whether they changed."""
        differ = bool(self._unshared_steps or self._partial_exchanges)
        self._unshared_steps = self._partial_exchanges = 0
        if differ:
            self._exchange.merge()
        return differ

    def _next_is_whole(self) -> bool:
        """Counts an exchange that is about to begin."""
        self._partial_exchanges = (self._partial_exchanges + 1) % self._one_whole_in
        return not self._partial_exchanges
