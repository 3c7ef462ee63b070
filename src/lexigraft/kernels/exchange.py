"""Merging of the changes that several ranks made to their tables. It needs only all-reduce, on dense tensors.

A row's "effort" is the sum of the learning rates of the pairs that it was trained on.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import distributed

from lexigraft.kernels.engine import Band, PairBatch, WindowBatch

_ROWS_AT_ONCE = 8192
# On a CPU, a chunk of rows should fit into the cache.
_ROWS_IN_THE_CACHE = 512
_SAMPLED_PARTNERS = 2048
# A partial exchange skips a row until its effort, summed over the ranks, reaches this: about seven of a word's
# windows at a rate of 0.025. A higher threshold saves little time, and raises the loss on held-out text.
_EFFORT_WORTH_SENDING = 1.0
# The loss's curvature for one pair and its negatives, per squared length of the partner row.
_CURVATURE = 1.2
_AXES = 16
_ITERATIONS = 4


class PrincipalAxes(NamedTuple):
    """The principal axes of some rows, as orthonormal columns, and the rows' mean square along each axis.

    `squares` has one extra value at the end, which is the average over all the remaining directions.
    """

    axes: torch.Tensor
    squares: torch.Tensor


def principal_axes(rows: torch.Tensor) -> PrincipalAxes:
    """Estimate the principal axes of the rows, and the mean square along each axis, by subspace iteration."""
    count, dim = rows.shape
    axes = torch.eye(dim, min(_AXES, dim - 1), device=rows.device)
    for _ in range(_ITERATIONS):
        axes = torch.linalg.qr(rows.T @ (rows @ axes)).Q
    squares = (rows @ axes).square().mean(0)
    others = (rows.square().sum() / count - squares.sum()) / (dim - len(squares))
    return PrincipalAxes(axes, torch.cat([squares, others[None]]))


def merge_by_saturation(
    summed: torch.Tensor, effort: torch.Tensor, partners: PrincipalAxes, ranks: int
) -> torch.Tensor:
    """Rescale the ranks' `summed` changes to each row, to approximate what one process would have learned.

    `effort` is the sum of the learning rates of each row's pairs, on one rank. `partners` are the principal axes of
    the other table's rows, with which these rows were paired.

    In a direction of curvature h, one rank goes 1 - exp(-effort * h) of the way to the optimum, and one process with
    all the text goes 1 - exp(-ranks * effort * h). So the changes are averaged along the few directions in which
    each rank has converged, and added along the many that hold a word's meaning.
    """
    progress = (_CURVATURE * effort[:, None] * partners.squares).clamp_(min=1e-6)
    factors = torch.expm1(-ranks * progress) / (ranks * torch.expm1(-progress))
    along, elsewhere = factors[:, :-1], factors[:, -1:]
    return (summed * elsewhere).addmm_((summed @ partners.axes) * (along - elsewhere), partners.axes.T)


def merge_by_agreement(summed: torch.Tensor, squares: torch.Tensor, ranks: int) -> torch.Tensor:
    """Rescale the ranks' `summed` changes to each row, so that similar changes are averaged and unrelated ones added.

    `squares` is the sum of the squared lengths of the ranks' changes. A rare word that only one rank saw keeps its
    whole step. This rule is for tables whose rows' effort is not known.
    """
    return summed * (squares / summed.square().sum(1).clamp_(min=1e-30)).clamp_(1 / ranks, 1)[:, None]


class _ChangedRows(NamedTuple):
    """Changed rows of a table, with the table's last synchronised copy and the function that merges the changes."""

    table: torch.Tensor
    agreed: torch.Tensor
    rows: torch.Tensor
    merge_changes: Callable[[torch.Tensor], torch.Tensor]


class RowExchange:
    """Synchronises tables across ranks by exchanging only the rows that some rank has changed.

    With `noise`, the tables are skip-gram's input and output tables, and `count` must be called for each step. A
    partial exchange (one that is not `whole`) then skips the rows that have hardly been trained since they were last
    sent. That is most rows, and they keep their local values.
    """

    # Copies on a GPU: the tables, their last synchronised values, the sent rows, their sums, and DDP's unused buckets.
    COPIES = 5

    def __init__(self, tables: list[torch.Tensor], noise: torch.Tensor | None = None) -> None:
        """Copy the tables, as the state that all ranks agree on. `noise` is the distribution of negatives, if any."""
        self._tables = [table.detach() for table in tables]
        self._agreed = [table.clone() for table in self._tables]
        self._noise = None if noise is None else noise.to(self._tables[0])
        self._efforts = [table.new_zeros(len(table)) for table in self._tables]
        self._unsent_efforts = [table.new_zeros(len(table)) for table in self._tables]

    @property
    def has_partial_exchanges(self) -> bool:
        """Return whether an exchange can skip rarely trained rows, which needs the noise distribution."""
        return self._noise is not None

    @property
    def overlaps(self) -> bool:
        """Return whether exchanging during a training step saves time.

        It does not on a CPU, where the cores that train would also do the sending.
        """
        return self._tables[0].device.type != "cpu"

    def count(self, batch: PairBatch | Band | WindowBatch, rate: float) -> None:
        """Add a batch to each row's effort: the sum of the learning rates of the pairs that the row is in.

        Do nothing if there is no noise distribution.
        """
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
        """Exchange the changed rows with the other ranks now, and merge the changes into the tables.

        A `whole` exchange leaves equal tables on all ranks. Rows are sent in chunks, so no further table is allocated.
        """
        for table, agreed, rows, merge_changes in self._changed_rows(whole):
            start = agreed.index_select(0, rows)
            summed = table.index_select(0, rows).sub_(start)
            distributed.all_reduce(summed)
            merged = merge_changes(summed).add_(start)
            agreed.index_copy_(0, rows, merged)
            table.index_copy_(0, rows, merged)

    @contextmanager
    def merge_in_background(self, whole: bool = True) -> Iterator[None]:
        """Exchange the changed rows asynchronously while the `with` block trains, and merge them when it ends.

        Changes made inside the block are kept, and are sent with the next exchange.
        """
        parcels = []
        for changed in self._changed_rows(whole):
            sent = changed.table.index_select(0, changed.rows)
            summed = sent - changed.agreed.index_select(0, changed.rows)
            parcels.append((changed, sent, summed, distributed.all_reduce(summed, async_op=True)))
        yield
        for (table, agreed, rows, merge_changes), sent, summed, transfer in parcels:
            transfer.wait()
            merged = merge_changes(summed).add_(agreed.index_select(0, rows))
            agreed.index_copy_(0, rows, merged)
            table.index_copy_(0, rows, table.index_select(0, rows).sub_(sent).add_(merged))

    def _changed_rows(self, whole: bool) -> list[_ChangedRows]:
        """Find the rows that any rank has changed, and return them in chunks, each with its merge function.

        Unless `whole`, rows with little effort are left for a later exchange.
        """
        ranks, found = distributed.get_world_size(), []
        totals = [self._change_totals(number) for number in range(len(self._tables))]
        samples = [] if self._noise is None else [self._sample_rows(n, totals[n][1]) / ranks for n in (1, 0)]
        for number, (squares, latest) in enumerate(totals):
            partners = principal_axes(samples[number]) if samples else None
            effort = self._unsent_efforts[number] + latest
            waits = effort < (_EFFORT_WORTH_SENDING if partners and not whole else 0)
            self._unsent_efforts[number] = effort * waits
            for rows in ((squares != 0) & ~waits).nonzero().squeeze(1).split(_ROWS_AT_ONCE):
                if partners:
                    rule = partial(merge_by_saturation, effort=effort[rows] / ranks, partners=partners, ranks=ranks)
                else:
                    rule = partial(merge_by_agreement, squares=squares[rows], ranks=ranks)
                found.append(_ChangedRows(self._tables[number], self._agreed[number], rows, rule))
        return found

    def _change_totals(self, number: int) -> torch.Tensor:
        """Return the squared change and the effort of each row of table `number`, summed over the ranks.

        This resets the rank's effort counts for that table.
        """
        size = _ROWS_AT_ONCE if self.overlaps else _ROWS_IN_THE_CACHE
        chunks = zip(self._tables[number].split(size), self._agreed[number].split(size))
        squares = torch.cat([(now - agreed).square_().sum(1) for now, agreed in chunks])
        totals = torch.stack([squares, self._efforts[number]])
        self._efforts[number].zero_()
        distributed.all_reduce(totals)
        return totals

    def _sample_rows(self, number: int, effort: torch.Tensor) -> torch.Tensor:
        """Sample rows of table `number` in proportion to their effort, and return them summed over the ranks."""
        bounds = effort.cpu().double().cumsum(0)  # A GPU's running sums of floats may differ between ranks.
        points = (torch.arange(_SAMPLED_PARTNERS) + 0.5) / _SAMPLED_PARTNERS * bounds[-1]
        sample = self._tables[number][torch.searchsorted(bounds, points.double()).to(effort.device)]
        distributed.all_reduce(sample)
        return sample
