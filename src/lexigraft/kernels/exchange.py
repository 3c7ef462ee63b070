"""Exchanging what several ranks learned since they last agreed. It needs only all-reduce, on dense tensors."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import distributed

from lexigraft.kernels.engine import Band, PairBatch, WindowBatch

_ROWS_AT_ONCE = 8192
# On a CPU, what is worked on at once should stay in the cache.
_ROWS_IN_THE_CACHE = 512
_SAMPLED_PARTNERS = 2048
# In a partial exchange, a row waits until the rates of its pairs on all ranks add up to this: about seven of a
# word's windows at a rate of 0.025. More saves little time, and raises the loss on held-out text.
_EFFORT_WORTH_SENDING = 1.0
# The loss's curvature for one pair and its negatives, per squared length of the partner row.
_CURVATURE = 1.2
_AXES = 16
_ITERATIONS = 4


class Spread(NamedTuple):
    """Orthonormal columns, and the rows' mean square along each. One more value stands for every other direction."""

    axes: torch.Tensor
    squares: torch.Tensor


def spread_of(rows: torch.Tensor) -> Spread:
    """Return the main axes of some rows, by subspace iteration."""
    count, dim = rows.shape
    axes = torch.eye(dim, min(_AXES, dim - 1), device=rows.device)
    for _ in range(_ITERATIONS):
        axes = torch.linalg.qr(rows.T @ (rows @ axes)).Q
    squares = (rows @ axes).square().mean(0)
    others = (rows.square().sum() / count - squares.sum()) / (dim - len(squares))
    return Spread(axes, torch.cat([squares, others[None]]))


def merged_by_saturation(summed: torch.Tensor, effort: torch.Tensor, partners: Spread, ranks: int) -> torch.Tensor:
    """Merge the ranks' changes to each row, by how near each rank has come to that row's goal.

    `effort` is the sum of the rates of each row's pairs, on one rank. `partners` are the rows it was paired with.

    In a direction of curvature h, one rank goes 1 - exp(-effort * h) of the way to the goal, and one process
    with all the text 1 - exp(-ranks * effort * h). So the changes are averaged along the few directions that
    each rank has exhausted, and added along the many that hold a word's meaning.
    """
    progress = (_CURVATURE * effort[:, None] * partners.squares).clamp_(min=1e-6)
    factors = torch.expm1(-ranks * progress) / (ranks * torch.expm1(-progress))
    along, elsewhere = factors[:, :-1], factors[:, -1:]
    return (summed * elsewhere).addmm_((summed @ partners.axes) * (along - elsewhere), partners.axes.T)


def merged_by_agreement(summed: torch.Tensor, squares: torch.Tensor, ranks: int) -> torch.Tensor:
    """Merge the ranks' changes to rows whose effort is not known, by how far they agree.

    `squares` is the sum of the squared lengths of the ranks' changes.

    Changes that agree in direction are one lesson learned several times, and are averaged. Unrelated changes
    are added, so a rare word that only one rank saw keeps its whole step.
    """
    return summed * (squares / summed.square().sum(1).clamp_(min=1e-30)).clamp_(1 / ranks, 1)[:, None]


class _Changed(NamedTuple):
    """Some rows of a table that a rank has changed, and the rule that merges the sum of the ranks' changes to them."""

    table: torch.Tensor
    agreed: torch.Tensor
    rows: torch.Tensor
    merged_from: Callable[[torch.Tensor], torch.Tensor]


class RowExchange:
    """Exchanges the rows that any rank has changed.

    With `noise`, the tables are skip-gram's two, and each step must be `count`ed. An exchange that is not `whole` then
    leaves out the rows that have hardly been trained since they were last sent. Those are most, and stay as they are.
    """

    # On a GPU: the tables, what was last agreed, the rows in flight and their sums, and DDP's unused buckets.
    COPIES = 5

    def __init__(self, tables: list[torch.Tensor], noise: torch.Tensor | None = None) -> None:
        self._tables = [table.detach() for table in tables]
        self._agreed = [table.clone() for table in self._tables]
        self._noise = None if noise is None else noise.to(self._tables[0])
        self._efforts = [table.new_zeros(len(table)) for table in self._tables]
        self._unsent_efforts = [table.new_zeros(len(table)) for table in self._tables]

    @property
    def has_partial_exchanges(self) -> bool:
        return self._noise is not None

    @property
    def overlaps(self) -> bool:
        """Whether `in_flight` saves time. On a CPU, the cores that train would also do the sending."""
        return self._tables[0].device.type != "cpu"

    def count(self, batch: PairBatch | Band | WindowBatch, rate: float) -> None:
        if self._noise is None:
            return
        if isinstance(batch, WindowBatch):  # A word is a context about as often as it is a focus.
            uses = np.bincount(batch.windows.words, batch.sizes, len(self._noise))
            effort = torch.from_numpy(rate * uses).to(self._noise)
            self._efforts[0] += effort
            self._efforts[1] += (effort + self._noise * effort.sum()) / 2
            return
        focus, contexts = batch[0].flatten(), batch[1]
        pairs = batch.pairs if isinstance(batch, Band) else len(focus)
        # An output row is moved as much by being a negative as by being a context.
        for effort, rows, share in zip(self._efforts, (focus, contexts), (rate, rate / 2)):
            used = rows >= 0
            effort.index_add_(0, rows.clamp(min=0), used * (share * pairs / used.sum().clamp(min=1)))
        self._efforts[1] += self._noise * (rate / 2 * pairs)

    def merge(self, whole: bool = True) -> None:
        """A `whole` one leaves equal tables on all ranks. Rows travel a few at a time, which needs no further table."""
        for table, agreed, rows, merged_from in self._changed_rows(whole):
            start = agreed.index_select(0, rows)
            summed = table.index_select(0, rows).sub_(start)
            distributed.all_reduce(summed)
            merged = merged_from(summed).add_(start)
            agreed.index_copy_(0, rows, merged)
            table.index_copy_(0, rows, merged)

    @contextmanager
    def in_flight(self, whole: bool = True) -> Iterator[None]:
        """The changes travel while the block trains on. What it learns is kept, and goes with the next exchange."""
        parcels = []
        for changed in self._changed_rows(whole):
            sent = changed.table.index_select(0, changed.rows)
            summed = sent - changed.agreed.index_select(0, changed.rows)
            parcels.append((changed, sent, summed, distributed.all_reduce(summed, async_op=True)))
        yield
        for (table, agreed, rows, merged_from), sent, summed, transfer in parcels:
            transfer.wait()
            merged = merged_from(summed).add_(agreed.index_select(0, rows))
            agreed.index_copy_(0, rows, merged)
            table.index_copy_(0, rows, table.index_select(0, rows).sub_(sent).add_(merged))

    def _changed_rows(self, whole: bool) -> list[_Changed]:
        ranks, found = distributed.get_world_size(), []
        totals = [self._totals(number) for number in range(len(self._tables))]
        samples = [] if self._noise is None else [self._sample(n, totals[n][1]) / ranks for n in (1, 0)]
        for number, (squares, latest) in enumerate(totals):
            partners = spread_of(samples[number]) if samples else None
            effort = self._unsent_efforts[number] + latest
            waits = effort < (_EFFORT_WORTH_SENDING if partners and not whole else 0)
            self._unsent_efforts[number] = effort * waits
            for rows in ((squares != 0) & ~waits).nonzero().squeeze(1).split(_ROWS_AT_ONCE):
                if partners:
                    rule = partial(merged_by_saturation, effort=effort[rows] / ranks, partners=partners, ranks=ranks)
                else:
                    rule = partial(merged_by_agreement, squares=squares[rows], ranks=ranks)
                found.append(_Changed(self._tables[number], self._agreed[number], rows, rule))
        return found

    def _totals(self, number: int) -> torch.Tensor:
        """Each row's squared change and its effort, summed over the ranks."""
        size = _ROWS_AT_ONCE if self.overlaps else _ROWS_IN_THE_CACHE
        chunks = zip(self._tables[number].split(size), self._agreed[number].split(size))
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
