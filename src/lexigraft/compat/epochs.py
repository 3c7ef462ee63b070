"""Training gensim's kind of model on our CPU engine, with no torch, files or output."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np

from lexigraft.cores import map_ahead
from lexigraft.errors import require
from lexigraft.kernels.fused_tree import descend_tree, huffman_tree
from lexigraft.kernels.noise import noise_distribution
from lexigraft.kernels.numba_engine import NumbaEngine
from lexigraft.kernels.settings import FEWEST_STEPS, EngineSettings, falling_rate
from lexigraft.kernels.subwords import Subwords, SubwordTables
from lexigraft.kernels.tiles import padded_table
from lexigraft.kernels.windows import Windows, draw_windows, keep_probabilities, keep_words
from lexigraft.randomness import derive_seed
from lexigraft.text.ngrams import Ngrams

_WORDS_IN_A_STEP = 250_000


class Plan(NamedTuple):
    """`rates` are the first and the last. `shortest` is the least reach of a window.

    Within an epoch, the rate falls only the share `fall` of the way to where the next begins.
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
    """The words' vectors, the output vectors of negative sampling, and those of hierarchical softmax's nodes."""

    inputs: np.ndarray
    outputs: np.ndarray | None
    nodes: np.ndarray | None


class Epochs:
    """`weights` are views of the tables that are trained. An input row moves by its share in `locks`."""

    def __init__(self, plan: Plan, counts: np.ndarray, weights: Weights, locks: np.ndarray) -> None:
        self._plan, self._dim = plan, weights.inputs.shape[1]
        self._tables = Weights(
            _padded(weights.inputs), *(each if each is None else _padded(each) for each in weights[1:])
        )
        self.weights = Weights(
            self._tables.inputs[:, : self._dim],
            *(each if each is None else each[:, : self._dim] for each in self._tables[1:]),
        )
        self._keep = np.append(keep_probabilities(counts, plan.sample), np.float32(0))
        self._tree = None if weights.nodes is None else huffman_tree(counts)
        asked = EngineSettings(
            noise=noise_distribution(counts, plan.noise_power),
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
        self._engine = NumbaEngine(asked)
        self._locked = np.flatnonzero(locks != 1)
        self._shares = locks[self._locked, None]
        self._subwords: tuple[Subwords, SubwordTables] | None = None
        self.words_trained = 0

    def add_subwords(self, ngrams: Ngrams, rows: np.ndarray) -> np.ndarray:
        """Train these n-grams' `rows` too. Returns a view of their table."""
        subwords = Subwords(ngrams, self._plan.threads)
        tables = SubwordTables(self._tables.inputs, _padded(self.weights.inputs), _padded(rows))
        subwords.settle(tables, np.arange(len(tables.own)))
        self._subwords = subwords, tables
        return np.asarray(tables.ngrams[:, : self._dim])

    def run(self, epoch: int, tokens: np.ndarray, offsets: np.ndarray) -> float:
        """Train one epoch, and return its summed loss."""
        plan = self._plan
        order = np.random.default_rng(derive_seed(plan.seed, epoch)).permutation(len(offsets) - 1)
        steps = math.ceil(len(tokens) / _WORDS_IN_A_STEP * max(1, plan.window / 5))
        parts = np.array_split(order, max(1, min(max(steps, FEWEST_STEPS), len(order))))
        loss = 0.0
        for step, windows in enumerate(self._batches(epoch, parts, tokens, offsets)):
            rate = falling_rate(*plan.rates, epoch * len(parts) + plan.fall * step, plan.epochs * len(parts))
            loss += self._step(windows, rate, derive_seed(plan.seed, epoch, step, 1))
        if self._subwords:
            self._subwords[0].compose_all(self._subwords[1])
        total = loss + self._tables.inputs.sum()
        require(math.isfinite(total), f"Training diverged. Lower alpha, which is {plan.rates[0]}.")
        return loss

    def log_probabilities(self, tokens: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Each sentence's, by hierarchical softmax, with whole windows and every known word."""
        plan, tables = self._plan, (self._tables.inputs, self._tables.nodes)
        assert self._tree is not None and tables[1] is not None
        every_word = np.append(np.ones(len(tables[0]), np.float32), np.float32(0))
        words, _, ends = keep_words(tokens, offsets, np.arange(len(offsets) - 1), every_word, 0)
        windows = draw_windows(words, ends, plan.window, 0, plan.window)
        sentences = map(range, [0, *ends[:-1]], ends)
        losses = [
            descend_tree((tables[0], tables[1]), windows, places, self._tree, 0, plan.cbow) for places in sentences
        ]
        return -np.array(losses, np.float32)

    def _batches(
        self, epoch: int, parts: list[np.ndarray], tokens: np.ndarray, offsets: np.ndarray
    ) -> Iterator[Windows]:
        plan = self._plan

        def make(step: int) -> Windows:
            seed = derive_seed(plan.seed, epoch, step)
            words, _, ends = keep_words(tokens, offsets, parts[step], self._keep, seed)
            self.words_trained += len(words)
            windows: Windows = draw_windows(words, ends, plan.window, seed + 1, plan.shortest)
            return windows

        with ThreadPoolExecutor(1) as pool:
            yield from map_ahead(pool, make, range(len(parts)), ahead=1)

    def _step(self, windows: Windows, rate: float, seed: int) -> float:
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


def _padded(rows: np.ndarray) -> np.ndarray:
    table = padded_table(*rows.shape)
    table[:, : rows.shape[1]] = rows
    return table
