"""The CPU engine, which runs the fused Numba kernels on several threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from lexigraft.console import pluralize
from lexigraft.errors import require
from lexigraft.kernels import blocks, fused
from lexigraft.kernels.fused_cbow import bag_starts, descend_bags, negatives_needed
from lexigraft.kernels.fused_groups import descend_groups, plan_groups
from lexigraft.kernels.fused_tree import Tree, descend_tree
from lexigraft.kernels.fused_windows import (
    descend_window_bags,
    descend_windows,
    negatives_for_bags,
    negatives_for_windows,
)
from lexigraft.kernels.noise import alias_table, draw_negatives
from lexigraft.kernels.products import GROUP
from lexigraft.kernels.settings import EngineSettings
from lexigraft.kernels.tiles import TILE
from lexigraft.kernels.windows import Windows
from lexigraft.randomness import derive_seed

# A negative that stands for several pairs takes all their steps at once. These cap that step at the starting rate.
# A frequent word is seen often enough to average the noise away, and a rare one is not.
_LONGEST_STEP = 0.25
_LONGEST_RARE_STEP = 0.1
_FREQUENT_WORDS = 1000
_MOST_REPEATS = 9
# A run's pairs and their negatives all pull on the focus row before it moves, so together they can overshoot.
_LONGEST_RUN_STEP = 3.0
_LONGEST_RUN = 10
# Where a word's pairs fill several runs, groups are half empty, and single runs are faster.
_FEWEST_MEMBERS = 3
_CBOW_USES = 4
_USUAL_RATE = 0.05
_SLICES_PER_THREAD = 6
_FEWEST_PAIRS_OF_A_SLICE = 10_000
_FEWEST_WORDS_OF_A_SLICE = 2000
_MOST_BLOCKS = 64
_FEWEST_ROWS_PER_BLOCK = 32


Tables = tuple[np.ndarray, ...]


def longest_stable_run(rate: float, negatives: int) -> int:
    """Return the most pairs of one focus word that one update can take at this rate without overshooting."""
    return max(1, round(_LONGEST_RUN_STEP / (rate * (1 + negatives))))


def sharing_for(rate: float, negatives: int) -> fused.Sharing:
    """Return the limits on sharing negatives that keep training stable at this learning rate."""
    repeats, rare_repeats = (
        max(1, min(_MOST_REPEATS, int(step / rate))) for step in (_LONGEST_STEP, _LONGEST_RARE_STEP)
    )
    longest = min(_LONGEST_RUN, longest_stable_run(rate, negatives))
    return fused.Sharing(
        longest=longest, repeats=repeats, rare_repeats=rare_repeats, first_rare=_FREQUENT_WORDS, uses=8
    )


class NumbaEngine:
    """The CPU training engine.

    Its threads update the tables without locks. If `deterministic` is set, they work in rounds on disjoint rows
    instead.
    """

    def __init__(self, settings: EngineSettings) -> None:
        """Build the alias table for drawing negatives, and choose how many pairs may share them at this learning rate.

        Deterministic CBOW always uses one thread.
        """
        self._alias_table = alias_table(settings.noise)
        self._sharing = sharing_for(settings.rate, settings.negatives) if settings.shares else fused.Sharing()
        self._most_pairs = longest_stable_run(settings.rate, settings.negatives)
        # Measuring uses the sharing of a fixed rate, so that losses can be compared between learning rates.
        self._measuring = sharing_for(_USUAL_RATE, settings.negatives) if settings.share_negatives else fused.Sharing()
        self._negatives, self._partition = settings.negatives, settings.partition
        self._threads, self._deterministic = settings.threads, settings.deterministic
        self._cbow, self._whole_steps = settings.cbow, settings.whole_steps
        if settings.cbow and settings.deterministic:
            self._threads = 1  # A bag's rows span several blocks, so no thread could have them to itself.
        self.description = f"the fused Numba kernel, {pluralize(self._threads, 'thread')}"

    def takes_windows(self, window: int) -> bool:
        """Return whether the engine can train directly on windows of this size, which is faster than listing pairs."""
        if self._sharing.uses < GROUP or (self._deterministic and not self._cbow):
            return False
        return self._cbow or 2 * window <= self._most_pairs

    def step(self, inputs: Any, outputs: Any, batch: Any, rate: float, seed: int) -> float:
        """Train torch tables in place on a batch, and return the summed loss. A rate of zero only measures the loss."""
        tables = inputs.detach().numpy(), outputs.detach().numpy()
        if rate and hasattr(batch, "windows"):
            return self.step_windows(tables, batch.windows, rate, seed)
        pairs = [np.ascontiguousarray(each.numpy(), dtype) for each, dtype in zip(batch, (np.int32, np.int32, bool))]
        return self._step_pairs(tables, pairs, rate, seed)

    def step_windows(self, tables: Tables, windows: Windows, rate: float, seed: int) -> float:
        """Train NumPy tables in place on a text's windows, and return the summed loss.

        If the window kernels cannot be used with these settings, the pairs are listed first.
        """
        widest = int(max(windows.before.max(initial=0), windows.after.max(initial=0)))
        if not self.takes_windows(widest):
            return self._step_pairs(tables, windows.pairs(), rate, seed)
        _check_ids(windows.words, min(map(len, tables)))
        negatives, sharing = self._negatives, self._sharing._replace(longest=2 * widest)
        count_for = fused.negatives_by_length(negatives, sharing, 1)

        def skipgram(places: range) -> float:
            """Draw negatives, train skip-gram on these text positions, and return the loss."""
            drawn = self._draw(negatives_for_windows(len(places), count_for, sharing.uses), seed + places.start)
            return descend_windows(tables, windows, places, drawn, count_for, sharing, negatives, rate)

        def cbow(places: range) -> float:
            """Draw negatives, train CBOW on these text positions, and return the loss."""
            drawn = self._draw(negatives_for_bags(len(places), negatives), seed + places.start)
            return descend_window_bags(tables, windows, places, widest, drawn, negatives, rate, self._whole_steps)

        return self._sum_over_slices(cbow if self._cbow else skipgram, len(windows.words))

    def step_tree(self, tables: Tables, windows: Windows, tree: Tree, rate: float) -> float:
        """Train the tables in place on a text's windows by hierarchical softmax, and return the summed loss.

        The second table has a row for each of the tree's inner nodes.
        """
        _check_ids(windows.words, min(len(tables[0]), len(tables[1]) + 1))
        size = len(windows.words)
        threads = max(1, min(self._threads, size // _FEWEST_WORDS_OF_A_SLICE))
        return self._sum_over_slices(
            lambda places: descend_tree(tables, windows, places, tree, rate, self._cbow, threads), size
        )

    def _sum_over_slices(self, work: Callable[[range], float], size: int) -> float:
        """Split `range(size)` into slices, run `work` on them in the thread pool, and return the sum of the results.

        Each slice is a fraction of what remains, so that the threads finish together.
        """
        slices, start = [], 0
        while start < size:
            length = max(_FEWEST_WORDS_OF_A_SLICE, (size - start) // (2 * self._threads))
            slices.append(range(start, min(size, start + length)))
            start += length
        return sum(self._pool.map(work, slices))

    def _draw(self, count: int, seed: int) -> np.ndarray:
        """Sample `count` negatives from the noise distribution."""
        return np.asarray(draw_negatives(*self._alias_table, count, derive_seed(seed)))

    def _step_pairs(self, tables: Tables, pairs: list[np.ndarray], rate: float, seed: int) -> float:
        """Validate listed pairs, train the tables on them in the thread pool, and return the summed loss."""
        require(len({len(each) for each in pairs}) == 1, "A batch's three tensors must have the same length.")
        for ids, table in zip(pairs, tables[::-1] if self._cbow else tables):
            _check_ids(ids, len(table))
        if self._deterministic and rate and not self._cbow:
            return self._step_in_rounds(tables, pairs, rate, seed)
        count = max(1, min(self._threads * _SLICES_PER_THREAD, len(pairs[0]) // _FEWEST_PAIRS_OF_A_SLICE))
        slices = _split_pairs(pairs, count)
        return sum(
            self._pool.map(lambda n: self._train_slice(tables, slices[n], rate, derive_seed(seed, n)), range(count))
        )

    def __getstate__(self) -> dict[str, Any]:
        """Return the attributes to pickle, without the thread pool."""
        return {name: value for name, value in vars(self).items() if name != "_pool"}

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self._threads)

    def _step_in_rounds(self, tables: Tables, pairs: list[np.ndarray], rate: float, seed: int) -> float:
        """Train on the pairs deterministically, and return the summed loss.

        In each round, every thread works on a different block of input rows and a different block of output rows.
        """
        count = max(1, min(self._threads, _MOST_BLOCKS, min(map(len, tables)) // _FEWEST_ROWS_PER_BLOCK))
        dealt = [blocks.assign_blocks(len(table), count, seed + n) for n, table in enumerate(tables)]
        parts = list(
            self._pool.map(lambda part: blocks.sort_into_cells(*part, *dealt, count), _split_pairs(pairs, count))
        )

        def run_cell(input_block: int, turn: int) -> float:
            """Train on the pairs between `input_block` and its output block in round `turn`, and return the loss."""
            output_block = (input_block + turn) % count
            cell = input_block * count + output_block
            pieces = [[column[starts[cell] : starts[cell + 1]] for column in columns] for *columns, starts in parts]
            joined = [np.concatenate(column) for column in zip(*pieces)]
            return self._train_slice(tables, joined, rate, derive_seed(seed, cell), (dealt[1], output_block, count))

        return sum(sum(self._pool.map(run_cell, range(count), [turn] * count)) for turn in range(count))

    def _train_slice(
        self,
        tables: Tables,
        pairs: list[np.ndarray],
        rate: float,
        seed: int,
        block: tuple | None = None,
    ) -> float:
        """Draw negatives for the pairs, run the fused kernel that suits them on this thread, and return the loss.

        `block` confines the negatives to one block of output rows. It holds each row's block, the block to use, and the
        number of blocks.
        """
        if self._cbow:
            starts, uses = bag_starts(pairs[0], pairs[2]), min(self._sharing.uses, _CBOW_USES)
            drawn = draw_negatives(*self._alias_table, negatives_needed(len(starts) - 1, self._negatives, uses), seed)
            return descend_bags(
                tables, pairs, starts, drawn, self._negatives, uses, rate, self._partition, self._whole_steps
            )
        if rate and not block and self._sharing.uses >= GROUP:
            runs = fused.plan_runs(pairs[0], pairs[2], self._negatives, self._sharing, 1)
            groups = plan_groups(pairs[0], runs, self._sharing.uses)
            if len(runs.counts) >= _FEWEST_MEMBERS * len(groups.counts):
                drawn = draw_negatives(*self._alias_table, groups.negatives_needed + 1, seed)
                return descend_groups(tables, pairs, runs, groups, drawn, self._negatives, rate, self._partition)
        runs = fused.plan_runs(pairs[0], pairs[2], self._negatives, self._sharing if rate else self._measuring, TILE)
        drawn = draw_negatives(*self._alias_table, runs.negatives_needed, seed)
        if block:
            blocks.move_into_block(drawn, *block)
        return fused.descend(tables, pairs, runs, drawn, self._negatives, rate, self._partition)


def _check_ids(ids: np.ndarray, rows: int) -> None:
    """Raise an error unless all ids are from 0 to `rows - 1`.

    The kernels work on raw addresses, so a bad id would corrupt memory.
    """
    require(
        ids.view(np.uint32).max(initial=0) < rows,
        "A batch holds an id outside the vocabulary. Build the model and the batches from the same vocabulary.",
    )


def _split_pairs(pairs: list[np.ndarray], count: int) -> list[list[np.ndarray]]:
    """Split the parallel arrays of a batch into `count` consecutive parts of nearly equal length."""
    size = len(pairs[0])
    return [[column[size * n // count : size * (n + 1) // count] for column in pairs] for n in range(count)]
