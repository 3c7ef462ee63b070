"""The skip-gram LightningModule."""

import logging
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np
import torch
from pytorch_lightning.utilities import move_data_to_device

from lexigraft.cores import threads_per_process
from lexigraft.errors import require
from lexigraft.kernels.engine import HIGHEST_LAST_RATE, Band, EngineSettings, PairBatch, bag_beginnings
from lexigraft.kernels.engines import choose_engine, make_engine
from lexigraft.kernels.exchange import RowExchange
from lexigraft.kernels.memory import require_room
from lexigraft.kernels.noise import noise_distribution
from lexigraft.kernels.subwords import Subwords, SubwordTables
from lexigraft.kernels.tiles import padded_table
from lexigraft.models.module import VectorModule
from lexigraft.models.pretrained import pretrained_rows
from lexigraft.models.word2vec.pairs import PairVocabulary
from lexigraft.models.word2vec.settings import SkipGramSettings
from lexigraft.randomness import derive_seed
from lexigraft.text.ngrams import NgramIndex
from lexigraft.vectors.trained import Table, check_table, chosen_table, labelled, stored_labels
from lexigraft.vectors.vectors import Vectors, check_partition

log = logging.getLogger(__name__)

# A loss this many times that of an untrained model means divergence, long before the numbers overflow.
_DIVERGED = 10
# A model that ends this much worse than an untrained one has learned nothing of use.
_USELESS = 1.5


class _InPlace(torch.optim.Optimizer):
    """The engines update the tables themselves, but Lightning counts steps only through an optimizer."""

    def __init__(self, parameters: Any) -> None:
        super().__init__(parameters, {})

    def step(self, closure: Any = None) -> Any:
        return closure() if closure else None


class SkipGram(VectorModule):
    """Skip-gram or CBOW with negative sampling, trained on `PairBatch`es.

    `vocabulary` is the DataModule's. With `Trainer(deterministic=True)`, the same seed and number of threads
    give the same bytes. `pretrained` takes the place of the file that `settings` names.
    """

    method = "skipgram"
    logged_names = ("train_loss", "val_loss")

    def __init__(
        self,
        vocabulary: PairVocabulary,
        settings: SkipGramSettings | None = None,
        *,
        pretrained: Vectors | None = None,
        seed: int = 0,
    ) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.vocabulary, self.settings, self._seed = vocabulary, settings or SkipGramSettings(), seed
        self._partition = check_partition(self.settings.partition, self.settings.dim)
        check_table(self.settings.vectors, vocabulary.words, vocabulary.contexts)
        require_room(torch.device("cpu"), len(vocabulary.words) + len(vocabulary.contexts), self.settings.dim)
        inputs, outputs = self._starting_tables(pretrained)
        self.inputs, self.outputs = (
            torch.nn.Parameter(torch.from_numpy(inputs)),
            torch.nn.Parameter(torch.from_numpy(outputs)),
        )
        require(
            self.settings.objective != "cbow" or vocabulary.contexts == vocabulary.words,
            "CBOW needs the words of a window as its contexts.",
        )
        self._subwords: Subwords | None = None
        self._latest_batch: PairBatch | None = None
        self._stale = False
        if self.settings.subwords:
            self.ngram_index = NgramIndex(vocabulary.words, self.settings.min_ngram, self.settings.max_ngram)
            sizes = len(inputs), max(1, len(self.ngram_index))
            require_room(torch.device("cpu"), sum(sizes), self.settings.dim)
            own, ngrams = (padded_table(size, self.settings.dim) for size in sizes)
            own[:] = inputs
            self.own, self.ngrams = (torch.nn.Parameter(torch.from_numpy(table)) for table in (own, ngrams))
        self._exchange: RowExchange | None = None
        self._unshared_steps, self._just_exchanged = 0, False
        self.continued = self.takes_bands = False
        self.frozen: dict[str, torch.Tensor] = {}
        self._frozen_values: dict[str, torch.Tensor] = {}

    def vectors(self, table: Table | None = None) -> Vectors:
        """A copy of the word vectors: the table that the settings name, or another."""
        self._compose_all()
        settings, words, contexts = self.settings, self.vocabulary.words, self.vocabulary.contexts
        inputs, outputs = (each.detach()[:, : settings.dim].cpu().numpy() for each in (self.inputs, self.outputs))
        vectors = chosen_table(
            table or settings.vectors, words, contexts, inputs, outputs, settings.center, settings.output_share
        )
        vectors.vocabulary = labelled(vectors.words, words, self.vocabulary.counts, self.vocabulary.tokenizer)
        vectors.partition = self._partition
        return vectors

    def activated_contexts(self, word: str, topn: int = 10) -> list[tuple[str, float]]:
        """The contexts whose vectors have the largest dot product with the word's."""
        row = self.vectors("input").row_of(word)
        best = (self.outputs.detach() @ self.inputs.detach()[row]).topk(min(topn, len(self.outputs)))
        return [(self.vocabulary.contexts[n], score) for n, score in zip(best.indices.tolist(), best.values.tolist())]

    def setup(self, stage: str) -> None:
        settings, device = self.settings, self.trainer.strategy.root_device
        require(
            "true" not in str(self.trainer.precision) or self.trainer.precision == "32-true",
            "Skip-gram trains in 32-bit precision.",
        )
        if device.type == "cuda" and self.device.type != "cuda":
            copies = 1 if self.trainer.world_size == 1 else RowExchange.COPIES
            require_room(device, sum(map(len, self.parameters())), settings.dim, copies)
        asked = EngineSettings(
            noise=self._noise,
            negatives=settings.negatives,
            share_negatives=settings.share_negatives,
            rate=settings.learning_rate,
            partition=self._partition,
            threads=threads_per_process(settings.threads, self.trainer.num_devices),
            deterministic=torch.are_deterministic_algorithms_enabled(),
            batch_size=settings.torch_batch,
            cbow=settings.objective == "cbow",
            subwords=settings.subwords,
            last_rate=self._last_rate,
        )
        engine = choose_engine(settings.engine, device, asked)
        self._engine, self.takes_bands = make_engine(engine, asked), engine == "triton"
        if settings.subwords:
            self._subwords = Subwords(self.ngram_index.own, asked.threads, fused=settings.engine != "torch")
        if stage == "fit" and self.trainer.is_global_zero:
            log.info("Engine: %s, on the %s.", self._engine.description, device.type.upper())
            if settings.share_negatives and not asked.shares:
                log.info("It is sharing no negatives, since the rate ends above %s.", HIGHEST_LAST_RATE)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return _InPlace(self.parameters())

    def on_train_start(self) -> None:
        self._count_steps(self.settings.schedule)
        self._frozen_values = {name: getattr(self, name).detach()[rows] for name, rows in self.frozen.items()}
        if self.continued and self.global_step == 0:
            self._measure_start()
        if self.trainer.world_size > 1:
            plain = self.settings.objective == "skipgram" and not self.settings.subwords
            self._exchange = RowExchange(self._learned_tables(), torch.from_numpy(self._noise) if plain else None)

    def training_step(self, batch: PairBatch, batch_idx: int) -> None:
        seed, rate = derive_seed(self._seed, self.global_step, self.global_rank), self._rate()
        with self._exchanging(batch, rate):
            loss, count = self._step(batch, rate, seed), self._predictions(batch)
            for name, values in self._frozen_values.items():
                getattr(self, name).detach()[self.frozen[name]] = values
        self._add("train_loss", loss, count)
        self._latest_batch = batch
        self.optimizers().step()  # type: ignore[union-attr]
        # Elsewhere the check waits for the epoch's end: a GPU would stall, and a lone rank must not stop.
        if self.device.type == "cpu" and self.trainer.world_size == 1:
            self._check_pair_loss(float(loss) / max(1, int(count)))

    def on_train_epoch_end(self) -> None:
        self.synchronize()
        self._compose_all()
        loss = self._log_mean("train_loss")
        require(
            loss is not None,
            "The corpus gave no pair to train on. Lower min_count, set data.sample to 0, or give more text.",
        )
        # A table's sum is finite only if every value is, and takes no copy.
        finite = bool((self.inputs.detach().sum() + self.outputs.detach().sum()).isfinite())
        self._check_pair_loss(loss or 0.0 if finite else math.nan)
        # A falling rate may yet mend a bad start.
        ended = self.global_step >= self._total_steps or self.trainer.should_stop
        if self._latest_batch and (ended or self.settings.schedule == "constant"):
            self._check_pair_loss(self._mean_loss([self._latest_batch]), _USELESS)

    def validation_step(self, batch: PairBatch, batch_idx: int) -> None:
        self._measure("val_loss", batch, batch_idx)

    def on_validation_epoch_end(self) -> None:
        self._log_mean("val_loss")

    def test_step(self, batch: PairBatch, batch_idx: int) -> None:
        self._measure("test_loss", batch, batch_idx)

    def on_test_epoch_end(self) -> None:
        self._log_mean("test_loss")

    def _mean_loss(self, batches: Iterable[PairBatch]) -> float:
        """Over all ranks. It is measured afresh, since the loss during training is flattered by shared negatives."""
        for index, batch in enumerate(batches):
            self._measure("measured", move_data_to_device(batch, self.device), index)
        self._add("measured", 0, 0)
        total, count = self._summed_over_ranks("measured")
        del self._sums["measured"]
        return total / max(1, count)

    def _measure_start(self) -> None:
        loss = self._mean_loss(self.trainer.datamodule.val_dataloader())  # type: ignore[attr-defined]
        if loss and self.trainer.is_global_zero:
            self.starting_loss = loss
            log.info("Before training: val_loss %.3f", loss)

    def settle_own_rows(self, rows: np.ndarray) -> None:
        """After these words' input vectors and the n-grams were set from outside."""
        Subwords(self.ngram_index.own, 1, fused=True).settle(self._subword_tables, rows)

    def _measure(self, name: str, batch: PairBatch, index: int) -> None:
        self._compose_all()
        self._add(name, self._step(batch, 0.0, derive_seed(index)), self._predictions(batch))

    def _step(self, batch: PairBatch, rate: float, seed: int) -> torch.Tensor | float:
        if not (self._subwords and rate):
            return self._engine.step(self.inputs, self.outputs, batch, rate, seed)
        moved = batch.context if self.settings.objective == "cbow" else batch.focus
        # In CBOW, the words of a bag share one step.
        share = float(self._predictions(batch)) / max(1, len(batch.focus))
        self._stale = True
        with self._subwords.around(self._subword_tables, moved, rate * share):
            return self._engine.step(self.inputs, self.outputs, batch, rate, seed)

    @property
    def _noise(self) -> np.ndarray:
        return noise_distribution(self.vocabulary.context_counts, self.settings.noise_power)

    @property
    def _subword_tables(self) -> SubwordTables:
        return SubwordTables(self.inputs, self.own, self.ngrams)

    def _compose_all(self) -> None:
        if self._subwords and self._stale:
            self._subwords.compose_all(self._subword_tables)
            self._stale = False

    def _predictions(self, batch: PairBatch | Band) -> torch.Tensor | int:
        if isinstance(batch, Band):
            return batch.pairs
        return bag_beginnings(batch).sum() if self.settings.objective == "cbow" else len(batch.focus)

    def _learned_tables(self) -> list[torch.Tensor]:
        return [self.own, self.ngrams, self.outputs] if self.settings.subwords else [self.inputs, self.outputs]

    @property
    def _last_rate(self) -> float:
        first = self.settings.learning_rate
        return first if self.settings.schedule == "constant" else min(first, self.settings.final_learning_rate)

    def _rate(self) -> float:
        first, last = self.settings.learning_rate, self._last_rate
        if first == last:
            return first
        return first + (last - first) * min(self.global_step + 0.5, self._total_steps - 0.5) / self._total_steps

    def _check_pair_loss(self, loss: float, factor: float = _DIVERGED) -> None:
        self._check_loss(loss, factor * (1 + self.settings.negatives) * math.log(2), self.settings.learning_rate)

    @contextmanager
    def _exchanging(self, batch: PairBatch, rate: float) -> Iterator[None]:
        """Around a step. An exchange that is due travels during it, unless the run is deterministic."""
        if not self._exchange:
            yield
            return
        self._just_exchanged = self._unshared_steps >= self.settings.sync_every
        with self._exchange.in_flight() if self._just_exchanged else nullcontext():
            yield
        self._exchange.count(batch, rate)
        self._unshared_steps = 1 if self._just_exchanged else self._unshared_steps + 1
        due = self._unshared_steps >= self.settings.sync_every
        if self.trainer.is_last_batch or (due and torch.are_deterministic_algorithms_enabled()):
            self.synchronize()

    def synchronize(self) -> None:
        if self._exchange and self._unshared_steps:
            self._exchange.merge()
            self._unshared_steps, self._stale = 0, True

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_save_checkpoint(checkpoint)
        self._compose_all()  # The checkpoint shares the tables' memory, and `inputs` is what readers take.

    def may_save(self) -> bool:
        return self._just_exchanged or not self._unshared_steps

    def _starting_tables(self, pretrained: Vectors | None) -> tuple[np.ndarray, np.ndarray]:
        dim, thesis = self.settings.dim, self.settings.start == "thesis"
        inputs, outputs = (padded_table(len(rows), dim) for rows in (self.vocabulary.words, self.vocabulary.contexts))
        generator = np.random.default_rng(self._seed)
        for table in (inputs, outputs) if thesis else (inputs,):
            generator.random(out=table, dtype=np.float32)
            table -= 0.5
            table *= 2 / dim
            table[:, dim:] = 0
        if start := pretrained or self.settings.pretrained:
            rows, values = pretrained_rows(start, self.vocabulary.words, dim)
            if thesis:
                inputs[:] = 0
            inputs[rows, :dim] = values
        return inputs, outputs

    def _description(self) -> dict[str, Any]:
        vocabulary = self.vocabulary
        return {
            "settings": asdict(self.settings),
            "seed": self._seed,
            # One string loads far faster than a list through torch's restricted unpickler.
            "words": "\n".join(vocabulary.words),
            "contexts": "\n".join(vocabulary.contexts),
            "context_counts": torch.from_numpy(vocabulary.context_counts.astype(np.float64)),
            "counts": None if vocabulary.counts is None else torch.from_numpy(vocabulary.counts.astype(np.int64)),
            "tokenizer": None if vocabulary.tokenizer is None else asdict(vocabulary.tokenizer),
        }

    @classmethod
    def _from_description(cls, description: dict[str, Any]) -> Self:
        words, contexts = description["words"].split("\n"), description["contexts"].split("\n")
        settings = replace(SkipGramSettings(**description["settings"]), pretrained=None)
        return cls(
            PairVocabulary(words, contexts, description["context_counts"].numpy(), *stored_labels(description)),
            settings,
            seed=description["seed"],
        )
