"""Merging what several ranks learned since they last agreed. It needs only all-reduce, on dense tensors."""

import torch
from torch import distributed

_ROWS_AT_ONCE = 8192


class RowExchange:
    """Exchanges the rows of one table that any rank has changed."""

    COPIES = 2

    def __init__(self, table: torch.Tensor) -> None:
        self._agreed = table.detach().clone()

    @torch.no_grad()
    def merge(self, table: torch.Tensor) -> None:
        chunks = zip(table.split(_ROWS_AT_ONCE), self._agreed.split(_ROWS_AT_ONCE))
        squares = torch.cat([(now - agreed).square_().sum(1) for now, agreed in chunks])
        distributed.all_reduce(squares)
        for rows in (squares != 0).nonzero().squeeze(1).split(_ROWS_AT_ONCE):
            agreed = self._agreed.index_select(0, rows)
            change = table.index_select(0, rows).sub_(agreed)
            distributed.all_reduce(change)
            agreed.addcmul_(change, merge_factors(squares[rows], change, distributed.get_world_size()).unsqueeze(1))
            self._agreed.index_copy_(0, rows, agreed)
            table.index_copy_(0, rows, agreed)


def merge_factors(squares: torch.Tensor, summed: torch.Tensor, ranks: int) -> torch.Tensor:
    """How much of the summed change to apply, given the sum of the ranks' squared lengths.

    Changes that agree in direction are one lesson learned several times, and are averaged. Unrelated changes
    are added, so a rare word that only one rank saw keeps its whole step.
    """
    return (squares / summed.square().sum(1).clamp_(min=1e-30)).clamp_(1 / ranks, 1)
