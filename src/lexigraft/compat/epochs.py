"""Training gensim's kind of model on our CPU engine, with no Trainer, files or output."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import torch

from lexigraft.cores import map_ahead
from lexigraft.errors import require
from lexigraft.kernels.engine import FEWEST_STEPS, EngineSettings, PairBatch
from lexigraft.kernels.noise import noise_distribution
from lexigraft.kernels.numba_engine import NumbaEngine
from lexigraft.kernels.subwords import Subwords, SubwordTables
from lexigraft.kernels.tiles import padded_table
from lexigraft.models.word2vec.windows import keep_probabilities, keep_words, window_pairs
from lexigraft.randomness import derive_seed
from lexigraft.text.ngrams import Ngrams

# Skip-gram shares negatives as if its rate were this much higher, and only within a window. More costs it scores.
_CAUTION = 2


class Plan(NamedTuple):
    """`rates` are the first and the last. `shortest` is the least reach of a window."""

    epochs: int
    rates: tuple[float, float]
    window: int
    shortest: int
    sample: float
    negatives: int
    noise_power: float
    cbow: bool
    threads: int
    step_words: int
    seed: int


class Epochs:
    """`inputs` and `outputs` are views of the tables that are trained. An input row moves by its share in `locks`."""

    def __init__(
        self, plan: Plan, counts: np.ndarray, inputs: np.ndarray, outputs: np.ndarray, locks: np.ndarray
    ) -> None:
        self._plan, self._dim = plan, inputs.shape[1]
        self._tables = _padded(inputs), _padded(outputs)
        self.inputs, self.outputs = (table.numpy()[:, : self._dim] for table in self._tables)
        self._keep = np.append(keep_probabilities(counts, plan.sample), np.float32(0))
        noise = noise_distribution(counts, plan.noise_power)
        asked = EngineSettings(
            noise=noise,
            negatives=plan.negatives,
            share_negatives=True,
            rate=max(*plan.rates, 1e-9) * (1 if plan.cbow else _CAUTION),
            partition=None,
            threads=plan.threads,
            deterministic=False,
            batch_size=None,
            cbow=plan.cbow,
            whole_steps=True,
            reuse_negatives=plan.cbow,
        )
        self._engine = NumbaEngine(asked)
        locks = np.resize(locks, len(inputs))
        self._locked = np.flatnonzero(locks != 1)
        self._shares = locks[self._locked, None]
        self._subwords: tuple[Subwords, SubwordTables] | None = None
        self.words_trained = 0

    def add_subwords(self, ngrams: Ngrams, rows: np.ndarray) -> np.ndarray:
        """Train these n-grams' `rows` too. Returns a view of their table."""
        subwords = Subwords(ngrams, self._plan.threads, fused=True)
        tables = SubwordTables(self._tables[0], _padded(self.inputs), _padded(rows))
        subwords.settle(tables, np.arange(len(self.inputs)))
        self._subwords = subwords, tables
        return np.asarray(tables.ngrams.numpy()[:, : self._dim])

    def run(self, epoch: int, tokens: np.ndarray, offsets: np.ndarray) -> float:
        """Train one epoch, and return its summed loss."""
        plan, (first, last) = self._plan, self._plan.rates
        order = np.random.default_rng(derive_seed(plan.seed, epoch)).permutation(len(offsets) - 1)
        steps = math.ceil(len(tokens) / plan.step_words * max(1, plan.window / 5))
        parts = np.array_split(order, max(1, min(max(steps, FEWEST_STEPS), len(order))))
        loss = 0.0
        for step, batch in enumerate(self._batches(epoch, parts, tokens, offsets)):
            rate = first + (last - first) * (epoch + (step + 0.5) / len(parts)) / plan.epochs
            loss += self._step(batch, rate, derive_seed(plan.seed, epoch, step, 1))
        if self._subwords:
            self._subwords[0].compose_all(self._subwords[1])
        require(math.isfinite(loss + self.inputs.sum()), f"Training diverged. Lower alpha, which is {first}.")
        return loss

    def _batches(
        self, epoch: int, parts: list[np.ndarray], tokens: np.ndarray, offsets: np.ndarray
    ) -> Iterator[PairBatch]:
        plan = self._plan

        def make(step: int) -> PairBatch:
            seed = derive_seed(plan.seed, epoch, step)
            words, _, ends = keep_words(tokens, offsets, parts[step], self._keep, seed)
            self.words_trained += len(words)
            classes = np.zeros(len(words), np.uint8)
            focus, context, _ = window_pairs(words, classes, ends, plan.window, False, seed + 1, plan.shortest)
            return PairBatch(*map(torch.from_numpy, (focus, context, np.zeros(len(focus), bool))))

        with ThreadPoolExecutor(1) as pool:
            yield from map_ahead(pool, make, range(len(parts)), ahead=1)

    def _step(self, batch: PairBatch, rate: float, seed: int) -> float:
        held = self.inputs[self._locked]
        if self._subwords:
            subwords, tables = self._subwords
            with subwords.around(tables, batch.context if self._plan.cbow else batch.focus, rate):
                loss = self._engine.step(*self._tables, batch, rate, seed)
        else:
            loss = self._engine.step(*self._tables, batch, rate, seed)
        self.inputs[self._locked] = held + self._shares * (self.inputs[self._locked] - held)
        return loss


def _padded(rows: np.ndarray) -> torch.Tensor:
    table = padded_table(*rows.shape)
    table[:, : rows.shape[1]] = rows
    return torch.from_numpy(table)
