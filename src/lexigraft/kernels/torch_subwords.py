"""Subword training for tables that are torch tensors, on any device."""

from typing import Any

import numpy as np
import torch
from torch.nn import functional

from lexigraft.kernels.subwords import Subwords, SubwordTables
from lexigraft.text.ngrams import Ngrams

_NGRAMS_AT_ONCE = 65_536


class TorchSubwords(Subwords):
    """`Subwords` for tensors. With `fused`, CPU tables use the compiled loops, and otherwise torch operations."""

    def __init__(self, ngrams: Ngrams, threads: int, fused: bool) -> None:
        super().__init__(ngrams, threads)
        self._fused = fused

    @torch.no_grad()
    def settle(self, tables: SubwordTables, rows: np.ndarray) -> None:
        """Adjust these words' own rows to match their composed vectors, without recording gradients."""
        super().settle(tables, rows)

    @torch.no_grad()
    def compose(self, tables: SubwordTables, rows: np.ndarray) -> torch.Tensor:
        """Set these rows of the composed table to own row plus n-gram mean, and return a copy of them."""
        if arrays := self._as_arrays(tables):
            return torch.from_numpy(super().compose(arrays, rows))
        tables.composed[rows] = composed = self.rows_of(tables, rows)
        return composed

    def rows_of(self, tables: SubwordTables, rows: np.ndarray, sparse: bool = False) -> torch.Tensor:
        """Return each of these words' own row plus the mean of its n-grams' rows, differentiably."""
        device = tables.own.device
        owners, ids = (torch.from_numpy(each).to(device) for each in self._entries(rows))
        places, shares = (torch.from_numpy(each).to(device) for each in (rows, self._shares[rows]))
        firsts = torch.searchsorted(owners, torch.arange(len(rows), device=device))
        sums = functional.embedding_bag(ids, tables.ngrams, firsts, mode="sum", sparse=sparse)
        return functional.embedding(places, tables.own, sparse=sparse) + shares[:, None] * sums

    @torch.no_grad()
    def _distribute_changes(
        self, tables: SubwordTables, rows: np.ndarray, before: Any, parts: np.ndarray, kept: np.ndarray
    ) -> None:
        """Distribute each word's change since `before` between its own row (by `kept`) and its n-grams (by `parts`)."""
        if arrays := self._as_arrays(tables):
            super()._distribute_changes(arrays, rows, before.numpy(), parts, kept)
            return
        device = tables.own.device
        owners, ids, places, taken, left = (
            torch.from_numpy(each).to(device) for each in (*self._entries(rows), rows, parts, kept)
        )
        changes = tables.composed[places] - before
        tables.own.index_add_(0, places, left[:, None] * changes)
        for some, own in zip(ids.split(_NGRAMS_AT_ONCE), owners.split(_NGRAMS_AT_ONCE)):
            tables.ngrams.index_add_(0, some, changes[own].mul_(taken[some, None]))

    def _entries(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return two arrays over the n-grams of the words in `rows`: the word's index in `rows`, and the id."""
        sizes = self._offsets[rows + 1] - self._offsets[rows]
        places = np.arange(sizes.sum()) + np.repeat(self._offsets[rows] - (np.cumsum(sizes) - sizes), sizes)
        return np.repeat(np.arange(len(rows)), sizes), self._ids[places].astype(np.int64)

    def _as_arrays(self, tables: SubwordTables) -> SubwordTables | None:
        """Return NumPy views of the tables if the compiled CPU loops are to be used, or else None."""
        if not self._fused or tables.own.device.type != "cpu":
            return None
        return SubwordTables(*(table.detach().numpy() for table in tables))
