"""The schedule on which the ranks of a fused skip-gram exchange their rows."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import torch

from lexigraft.kernels.engine import Band, PairBatch, WindowBatch
from lexigraft.kernels.exchange import RowExchange

# One exchange in this many sends all changed rows. Saving a checkpoint, and so stopping, waits for such a full one.
_FULL_EXCHANGE_INTERVAL = 8


class ExchangeSchedule:
    """Runs a `RowExchange` every `every` steps. On a GPU it overlaps the next step, unless the run is deterministic."""

    def __init__(self, exchange: RowExchange, every: int) -> None:
        self._exchange, self._every = exchange, every
        self._full_exchange_interval = _FULL_EXCHANGE_INTERVAL if exchange.has_partial_exchanges else 1
        self._unshared_steps, self._partial_exchanges, self._just_exchanged = 0, 0, False

    @property
    def just_synchronized(self) -> bool:
        """Return whether the ranks have just completed a full exchange, so that a checkpoint may be saved."""
        return not self._partial_exchanges and (self._just_exchanged or not self._unshared_steps)

    @contextmanager
    def around_step(self, batch: PairBatch | Band | WindowBatch, rate: float, last_of_epoch: bool) -> Iterator[None]:
        """Wrap one training step: count its batch, and exchange rows during or after the step if that is due.

        The last step of an epoch is always followed by a full exchange.
        """
        self._just_exchanged = self._unshared_steps >= self._every
        with self._exchange.merge_in_background(self._next_is_whole()) if self._just_exchanged else nullcontext():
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
        """Make the tables equal on all ranks, and return whether that needed an exchange."""
        differ = bool(self._unshared_steps or self._partial_exchanges)
        self._unshared_steps = self._partial_exchanges = 0
        if differ:
            self._exchange.merge()
        return differ

    def _next_is_whole(self) -> bool:
        """Count an exchange that is about to begin, and return whether it should be a full one."""
        self._partial_exchanges = (self._partial_exchanges + 1) % self._full_exchange_interval
        return not self._partial_exchanges
