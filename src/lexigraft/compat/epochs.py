"""The training loop of `Word2Vec` and `FastText`. It runs on the CPU engine, without torch, files or printing."""

import copy
import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np

from lexigraft.cores import map_ahead
from lexigraft.errors import require
from lexigraft.kernels.fused_tree import Tree, huffman_tree, sentence_losses
from lexigraft.kernels.noise import noise_distribution
from lexigraft.kernels.numba_engine import NumbaEngine
from lexigraft.kernels.settings import FEWEST_STEPS, EngineSettings, falling_rate
from lexigraft.kernels.subwords import Subwords, SubwordTables
from lexigraft.kernels.tiles import padded_table
from lexigraft.kernels.windows import Windows, draw_windows, keep_probabilities, keep_words
from lexigraft.randomness import derive_seed
from lexigraft.text.ngrams import Ngrams

_WORDS_IN_A_STEP = 250_000
# Starting a step takes about as long as training on this many words.
_FEWEST_WORDS_IN_A_STEP = 1000


class TrainingPlan(NamedTuple):
    """The hyperparameters of one call of `train`.

    `rates` are the first and the last learning rate. `shortest` is the smallest window size that may be drawn. Within
    an epoch, the rate falls only the fraction `fall` of the way to the next epoch's starting rate.
    """

    epochs: int
    rates: tuple[float, float]
    fall: float
    window: int
    shortest: int
    sample: float
    negatives: int
    noise_power: float
    cbow: bool
    threads: int
    seed: int


class Weights(NamedTuple):
    """A model's tables: word vectors, output vectors for negative sampling, and hierarchical softmax's nodes."""

    inputs: np.ndarray
    outputs: np.ndarray | None
    nodes: np.ndarray | None


class Workspace:
    """A cache of tables between calls of `train`, so that a short text needs no pass over the whole vocabulary."""

    def __init__(self) -> None:
        self._counts = np.zeros(0, np.int64)
        self._derived: dict[str, tuple[Any, Any]] = {}
        self._tables: list[tuple[np.ndarray, np.ndarray]] = []

    def __reduce__(self) -> tuple[Any, ...]:
        """Give a copied or pickled model an empty workspace."""
        return Workspace, ()

    def use_counts(self, counts: np.ndarray) -> None:
        """Record the word counts, and clear the cached values if the counts have changed."""
        if not np.array_equal(counts, self._counts):
            self._counts, self._derived = counts, {}

    def derived(self, name: str, settings: Any, make: Callable[[], Any]) -> Any:
        """Return the value cached under `name`. Call `make` to rebuild it if the word counts or `settings` changed."""
        if name not in self._derived or self._derived[name][0] != settings:
            self._derived[name] = settings, make()
        return self._derived[name][1]

    def tree(self, counts: np.ndarray) -> Tree:
        """Return the Huffman tree of these word counts, from the cache if they have not changed."""
        self.use_counts(counts)
        tree: Tree = self.derived("tree", None, lambda: huffman_tree(counts))
        return tree

    def padded(self, weights: Weights) -> tuple[Weights, Weights]:
        """Return the weights as padded tables for the kernels, and as views of those tables without the padding.

        A view that the previous call returned keeps its table, and is not copied again.
        """
        pairs = [None if rows is None else self._table_and_view(rows) for rows in weights]
        self._tables = [pair for pair in pairs if pair]
        tables, views = ([pair and pair[side] for pair in pairs] for side in range(2))
        return Weights._make(tables), Weights._make(views)

    def _table_and_view(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return a padded table for `rows` and its unpadded view. Reuse the cached pair if `rows` is that view."""
        for table, view in self._tables:
            if view is rows and view.flags.writeable:
                return table, view
        table = _padded_copy(rows)
        return table, table[:, : rows.shape[1]]


class EpochTrainer:
    """A trainer that runs the epochs of one call of `train`.

    `weights` are views of the tables being trained. `locks` scales each word vector's updates: 0 freezes the vector,
    and 1 trains it fully.
    """

    def __init__(
        self, plan: TrainingPlan, counts: np.ndarray, weights: Weights, locks: np.ndarray, kept: Workspace
    ) -> None:
        """Prepare the padded weights, subsampling probabilities and engine, reusing those cached in `kept`.

        `counts` has each word's count. `locks` has the share of its updates that each word keeps: 0 freezes a word.
        """
        self._plan, self._dim = plan, weights.inputs.shape[1]
        self._tables, self.weights = kept.padded(weights)
        kept.use_counts(counts)
        self._keep = kept.derived(
            "keep", plan.sample, lambda: np.append(keep_probabilities(counts, plan.sample), np.float32(0))
        )
        self._tree = None if weights.nodes is None else kept.tree(counts)
        noise = kept.derived("noise", plan.noise_power, lambda: noise_distribution(counts, plan.noise_power))
        # Only the copy starts threads, so none outlives the call.
        self._engine = copy.copy(kept.derived("engine", plan._replace(seed=0), lambda: _engine(plan, noise)))
        self._locked = np.flatnonzero(locks != 1)
        self._shares = locks[self._locked, None]
        self._subwords: tuple[Subwords, SubwordTables] | None = None
        self.words_trained = 0

    def add_subwords(self, ngrams: Ngrams, rows: np.ndarray) -> np.ndarray:
        """Train n-gram vectors too, starting from `rows`, and return a view of their table."""
        subwords = Subwords(ngrams, self._plan.threads)
        tables = SubwordTables(self._tables.inputs, _padded_copy(self.weights.inputs), _padded_copy(rows))
        subwords.settle(tables, np.arange(len(tables.own)))
        self._subwords = subwords, tables
        return np.asarray(tables.ngrams[:, : self._dim])

    def run(self, epoch: int, tokens: np.ndarray, offsets: np.ndarray) -> float:
        """Train one epoch on the shuffled sentences, and return its summed loss. Divergence raises an error."""
        plan = self._plan
        order = np.random.default_rng(derive_seed(plan.seed, epoch)).permutation(len(offsets) - 1)
        steps = math.ceil(len(tokens) / _WORDS_IN_A_STEP * max(1, plan.window / 5))
        fewest = min(FEWEST_STEPS, len(tokens) // _FEWEST_WORDS_IN_A_STEP)
        parts = np.array_split(order, max(1, min(max(steps, fewest), len(order))))
        loss = 0.0
        for step, windows in enumerate(self._batches(epoch, parts, tokens, offsets)):
            rate = falling_rate(*plan.rates, epoch * len(parts) + plan.fall * step, plan.epochs * len(parts))
            loss += self._step(windows, rate, derive_seed(plan.seed, epoch, step, 1))
        if self._subwords:
            self._subwords[0].compose_all(self._subwords[1])
        inputs = self._tables.inputs
        total = loss + (inputs.take(tokens, axis=0, mode="clip") if len(tokens) < len(inputs) else inputs).sum()
        require(math.isfinite(total), f"Training diverged. Lower alpha, which is {plan.rates[0]}.")
        return loss

    def _batches(
        self, epoch: int, parts: list[np.ndarray], tokens: np.ndarray, offsets: np.ndarray
    ) -> Iterator[Windows]:
        """Yield the context windows of each step, whose sentence indices are in `parts`.

        For a large text, another thread prepares the next batch during the current step.
        """
        plan = self._plan

        def make(step: int) -> Windows:
            """Subsample one step's words, add their number to `words_trained`, and draw their context windows."""
            seed = derive_seed(plan.seed, epoch, step)
            words, _, ends = keep_words(tokens, offsets, parts[step], self._keep, seed)
            self.words_trained += len(words)
            windows: Windows = draw_windows(words, ends, plan.window, seed + 1, plan.shortest)
            return windows

        if len(tokens) < _WORDS_IN_A_STEP:  # Another thread would take longer to wake than to make a batch.
            yield from map(make, range(len(parts)))
            return
        with ThreadPoolExecutor(1) as pool:
            yield from map_ahead(pool, make, range(len(parts)), ahead=1)

    def _step(self, windows: Windows, rate: float, seed: int) -> float:
        """Train on one batch and return its loss. The updates of locked word vectors are scaled back afterwards."""
        inputs, outputs, nodes = self._tables
        held, loss = inputs[self._locked], 0.0
        with (
            self._subwords[0].around(self._subwords[1], np.bincount(windows.words, windows.sizes), rate)
            if self._subwords
            else nullcontext()
        ):
            if self._tree is not None and nodes is not None:
                loss += self._engine.step_tree((inputs, nodes), windows, self._tree, rate)
            if outputs is not None:
                loss += self._engine.step_windows((inputs, outputs), windows, rate, seed)
        inputs[self._locked] = held + self._shares * (inputs[self._locked] - held)
        return loss


def log_probabilities(
    weights: Weights, tree: Tree, tokens: np.ndarray, offsets: np.ndarray, window: int, cbow: bool
) -> np.ndarray:
    """Compute each sentence's log probability by hierarchical softmax, with full windows and no subsampling.

    Only the rows of the text's words, and of the nodes on their paths, are copied for the kernel.
    """
    assert weights.nodes is not None
    every_word = np.append(np.ones(len(weights.inputs), np.float32), np.float32(0))
    words, _, ends = keep_words(tokens, offsets, np.arange(len(offsets) - 1), every_word, 0)
    used, words = np.unique(words, return_inverse=True)
    depths = tree.offsets[used + 1] - tree.offsets[used]
    starts = np.append(0, np.cumsum(depths))
    steps = np.arange(starts[-1]) + np.repeat(tree.offsets[used] - starts[:-1], depths)
    passed, nodes = np.unique(tree.nodes[steps], return_inverse=True)
    # The kernel expects more leaves than nodes, so leaves without paths are added.
    starts = np.append(starts, np.full(len(passed), starts[-1]))
    part = Tree(starts, nodes.astype(tree.nodes.dtype), tree.signs[steps])
    tables = _padded_copy(weights.inputs[used]), _padded_copy(weights.nodes[passed])
    windows = draw_windows(words.astype(np.int32), ends, window, 0, window)
    return -np.array(sentence_losses(tables, windows, ends, part, cbow), np.float32)


def _engine(plan: TrainingPlan, noise: np.ndarray) -> NumbaEngine:
    """Build the Numba training engine for a plan. `noise` is the distribution of the negative samples."""
    asked = EngineSettings(
        noise=noise,
        negatives=plan.negatives,
        share_negatives=True,
        rate=max(*plan.rates, 1e-9),
        partition=None,
        threads=plan.threads,
        deterministic=False,
        batch_size=None,
        cbow=plan.cbow,
        whole_steps=True,
        last_rate=plan.rates[1] + (plan.rates[0] - plan.rates[1]) * (1 - plan.fall) / plan.epochs,
    )
    return NumbaEngine(asked)


def _padded_copy(rows: np.ndarray) -> np.ndarray:
    """Copy a matrix into a new table whose rows are padded to the width that the kernels need."""
    table = padded_table(*rows.shape)
    table[:, : rows.shape[1]] = rows
    return table
