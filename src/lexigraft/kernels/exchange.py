"""Exchanging what several ranks learned since they last agreed. It needs only all-reduce, on dense tensors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import distributed

from lexigraft.kernels.engine import Band, PairBatch
from lexigraft.kernels.merging import merged_by_agreement, merged_by_saturation, spread_of

_ROWS_AT_ONCE = 8192
_SAMPLED_PARTNERS = 2048


class _Parcel(NamedTuple):
    """Some rows of a table, their values when they were sent, and their changes, which `transfer` is summing."""

    rows: torch.Tensor
    sent: torch.Tensor
    summed: torch.Tensor
    transfer: Any


class RowExchange:
    """Exchanges the rows that any rank has changed.

    With `noise`, the tables are skip-gram's two, and each step must be `count`ed.
    """

    # The tables, what was last agreed, the two halves of the parcels, and DDP's buckets, which lie unused.
    COPIES = 5

    def __init__(self, tables: list[torch.Tensor], noise: torch.Tensor | None = None) -> None:
        self._tables = [table.detach() for table in tables]
        self._agreed = [table.clone() for table in self._tables]
        self._noise = None if noise is None else noise.to(self._tables[0])
        self._efforts = [table.new_zeros(len(table)) for table in self._tables]

    def count(self, batch: PairBatch | Band, rate: float) -> None:
        if self._noise is None:
            return
        focus, contexts = batch[0].flatten(), batch[1]
        pairs = batch.pairs if isinstance(batch, Band) else len(focus)
        # An output row is moved as much by being a negative as by being a context.
        for effort, rows, share in zip(self._efforts, (focus, contexts), (rate, rate / 2)):
            used = rows >= 0
            effort.index_add_(0, rows.clamp(min=0), used * (share * pairs / used.sum().clamp(min=1)))
        self._efforts[1] += self._noise * (rate / 2 * pairs)

    def merge(self) -> None:
        """Leaves equal tables on all ranks."""
        with self.in_flight():
            pass

    @contextmanager
    def in_flight(self) -> Iterator[None]:
        """The changes travel while the block trains on. What it learns is kept, and goes with the next exchange."""
        ranks = distributed.get_world_size()
        totals = [self._totals(number) for number in range(len(self._tables))]
        samples = [] if self._noise is None else [self._sample(n, totals[n][1]) / ranks for n in (1, 0)]
        parcels = [self._send(number, squares) for number, (squares, _) in enumerate(totals)]
        yield
        for number, (squares, effort) in enumerate(totals):
            table, agreed = self._tables[number], self._agreed[number]
            partners = spread_of(samples[number]) if samples else None
            for rows, sent, summed, transfer in parcels[number]:
                transfer.wait()
                if partners:
                    merged = merged_by_saturation(summed, effort[rows] / ranks, partners, ranks)
                else:
                    merged = merged_by_agreement(summed, squares[rows], ranks)
                agreed.index_copy_(0, rows, merged.add_(agreed.index_select(0, rows)))
                table.index_copy_(0, rows, table.index_select(0, rows).sub_(sent).add_(merged))

    def _totals(self, number: int) -> torch.Tensor:
        """Each row's squared change and its effort, summed over the ranks."""
        chunks = zip(self._tables[number].split(_ROWS_AT_ONCE), self._agreed[number].split(_ROWS_AT_ONCE))
        squares = torch.cat([(now - agreed).square_().sum(1) for now, agreed in chunks])
        totals = torch.stack([squares, self._efforts[number]])
        self._efforts[number].zero_()
        distributed.all_reduce(totals)
        return totals

    def _sample(self, number: int, effort: torch.Tensor) -> torch.Tensor:
        """Rows in proportion to their effort, summed over the ranks."""
        bounds = effort.cpu().double().cumsum(0)  # A GPU's running sums of floats may differ between ranks.
        points = (torch.arange(_SAMPLED_PARTNERS) + 0.5) / _SAMPLED_PARTNERS * bounds[-1]
        sample = self._tables[number][torch.searchsorted(bounds, points.double()).to(effort.device)]
        distributed.all_reduce(sample)
        return sample

    def _send(self, number: int, squares: torch.Tensor) -> list[_Parcel]:
        parcels = []
        for rows in (squares != 0).nonzero().squeeze(1).split(_ROWS_AT_ONCE):
            sent = self._tables[number].index_select(0, rows)
            change = sent - self._agreed[number].index_select(0, rows)
            parcels.append(_Parcel(rows, sent, change, distributed.all_reduce(change, async_op=True)))
        return parcels
