"""The skip-gram LightningModule: trained by a fused engine or, where a subclass changes it, by autograd."""

import math
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from functools import cached_property
from typing import Any

import numpy as np
import torch
from pytorch_lightning.utilities import move_data_to_device, rank_zero_info
from pytorch_lightning.utilities.model_helpers import is_overridden

from lexigraft.console import log
from lexigraft.cores import threads_per_process
from lexigraft.errors import require
from lexigraft.kernels.engine import (
    Band,
    Engine,
    PairBatch,
    WindowBatch,
    as_batch,
    as_pairs,
    count_predictions,
)
from lexigraft.kernels.engines import choose_engine, make_engine
from lexigraft.kernels.exchange import RowExchange
from lexigraft.kernels.memory import require_room
from lexigraft.kernels.noise import noise_distribution
from lexigraft.kernels.numba_engine import NumbaEngine
from lexigraft.kernels.settings import HIGHEST_LAST_RATE, EngineSettings, falling_rate
from lexigraft.kernels.torch_engine import Negatives
from lexigraft.kernels.torch_subwords import TorchSubwords
from lexigraft.models.datamodule import CorpusDataModule
from lexigraft.models.optimizing import clip_gradients, lay_out_gradients, parameters_of, takes_sparse_gradients
from lexigraft.models.word2vec.exchanging import Exchanging
from lexigraft.models.word2vec.pairs import PairVocabulary
from lexigraft.models.word2vec.scores import Lookup, damped, negative_sampling_loss, of_bags, of_pairs, scores_of
from lexigraft.models.word2vec.tables import SkipGramTables
from lexigraft.randomness import derive_seed
from lexigraft.runs.settings.skipgram import SkipGramSettings
from lexigraft.vectors.vectors import Vectors

# A loss this many times that of an untrained model means divergence, long before the numbers overflow.
_DIVERGED = 10
# A model that ends this much worse than an untrained one has learned nothing of use.
_USELESS = 1.5
# The loss of fewer pairs says too little to stop a run.
_FEWEST_JUDGED = 100
# A step of a dense optimiser costs the same for any batch, so small ones are slow. A larger one's rows pass
# 32 MB at 300 dimensions, and the system then clears fresh memory for each.
_PAIRS_PER_STEP = 24_576
# The fused engines call none of these.
_NEED_AUTOGRAD = (
    "forward", "loss", "configure_optimizers", "word_rows", "context_rows", "backward", "on_before_backward",
    "on_after_backward", "on_before_optimizer_step", "on_before_zero_grad", "configure_gradient_clipping",
    "optimizer_step", "optimizer_zero_grad",
)  # fmt: skip
_OVERRIDE_LOSS = "cannot reach the fused kernel. Override `loss`, and the model is trained by autograd."


class _InPlace(torch.optim.Optimizer):
    """The engines update the tables themselves, but Lightning counts steps only through an optimizer."""

    def __init__(self, parameters: Any, rate: float) -> None:
        super().__init__(parameters, {"lr": rate})

    def step(self, closure: Any = None) -> Any:
        result = closure() if closure else None
        require(all(weights.grad is None for weights in parameters_of(self)), f"Your gradient {_OVERRIDE_LOSS}")
        return result


class SkipGram(SkipGramTables):
    """Skip-gram or CBOW with negative sampling, trained on batches of focus words, contexts and flags.

    A fused engine trains it, unless a subclass overrides `forward`, `loss` or `configure_optimizers`.
    With `Trainer(deterministic=True)`, the same seed and number of threads give the same bytes.

    Args:
        vocabulary: The DataModule's.
        settings: The model's size and its optimisation.
        pretrained: Vectors to start from, in the place of the file that `settings` names.
        seed: The seed of the starting weights and the negatives. Default: that of `seed_everything`, or 0.
    """

    logged_names = ("train_loss", "val_loss")

    def __init__(
        self,
        vocabulary: PairVocabulary,
        settings: SkipGramSettings | None = None,
        *,
        pretrained: Vectors | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(vocabulary, settings, pretrained, seed)
        self._engine: Engine | None = None
        self._exchanging: Exchanging | None = None
        self._generator = torch.Generator().manual_seed(derive_seed(self._seed, 0, 0))
        self._latest_batch: PairBatch | None = None
        self._predicted: Vectors | None = None
        self.continued = self.takes_bands = False
        self.frozen: dict[str, torch.Tensor] = {}
        self._frozen_values: dict[str, torch.Tensor] = {}

    def forward(self, batch: PairBatch | Sequence[torch.Tensor]) -> torch.Tensor:
        """Score a `batch`. Each pair or CBOW bag gets a row: the true context's score, and then the negatives'."""
        focus, context, is_augmented = as_pairs(batch)
        word_rows, context_rows = self._lookups()
        predict = of_bags if self.settings.objective == "cbow" else of_pairs
        predictions = predict(PairBatch(focus.long(), context.long(), is_augmented), word_rows)
        if self._generator.device != self.device:
            self._seed_negatives(self._generator.initial_seed())
        groups = max(1, math.ceil(len(predictions.targets) / self._negatives.group_size))
        return scores_of(predictions, context_rows, self._negatives.draw(groups, self._generator), self._partition)

    def loss(self, batch: PairBatch) -> torch.Tensor:
        """Return the negative-sampling loss, summed over the `batch`, so that SGD's rate means what word2vec's does."""
        return negative_sampling_loss(self(batch))

    def configure_optimizers(self) -> Any:
        """Plain SGD, whose rate follows the settings' schedule."""
        rate, learned = self.settings.learning_rate, [each for each in self.parameters() if each.requires_grad]
        return self._own(torch.optim.SGD(learned, rate) if self._changes() else _InPlace(self.parameters(), rate))[0]

    @property
    def automatic_optimization(self) -> bool:
        return self._automatic_optimization and bool(self._changes())

    @automatic_optimization.setter
    def automatic_optimization(self, automatic_optimization: bool) -> None:
        self._automatic_optimization = automatic_optimization

    @property
    def pairs_per_step(self) -> int | None:
        """About how many pairs a batch should have. The engines cut a large one up themselves."""
        return None if self._engine else self.settings.torch_batch or _PAIRS_PER_STEP

    def takes_windows(self, window: int) -> bool:
        """Whether a batch may be a `WindowBatch`. A subclass's own step always gets listed pairs."""
        if self._subwords or is_overridden("training_step", self, SkipGram):
            return False
        return isinstance(self._engine, NumbaEngine) and self._engine.takes_windows(window)

    def setup(self, stage: str) -> None:
        settings, trainer, device = self.settings, self.trainer, self.trainer.strategy.root_device
        require(
            "true" not in str(trainer.precision) or trainer.precision == "32-true",
            "Skip-gram's tables have 32-bit precision. Use 32-true or bf16-mixed.",
        )
        if device.type == "cuda" and self.device.type != "cuda":
            copies = 1 if trainer.world_size == 1 else RowExchange.COPIES
            require_room(device, sum(map(len, self.parameters())), settings.dim, copies)
        asked, changes = self._engine_settings(trainer.num_devices), self._changes()
        if settings.subwords:
            self._subwords = TorchSubwords(self.ngram_index.own, asked.threads, fused=settings.engine != "torch")
        if changes:
            require(settings.engine in ("auto", "torch"), f"The {settings.engine} engine cannot follow {changes[0]}.")
            self._engine, self.takes_bands = None, False
            if settings.threads:
                torch.set_num_threads(settings.threads)
        else:
            require(
                stage != "fit" or trainer.precision != "16-mixed",
                "The precision 16-mixed scales gradients, and the fused kernel has none: it always trains in 32 bits. "
                "Use 32-true or bf16-mixed.",
            )
            engine = choose_engine(settings.engine, device, asked)
            self._engine, self.takes_bands = make_engine(engine, asked), engine == "triton"
        if stage == "fit" and trainer.is_global_zero:
            self._say_how_it_trains(asked, device)

    def on_train_start(self) -> None:
        require(self._engine or self._changes(), "setup was overridden, and must call super().")
        super().on_train_start()
        ranks = self.trainer.world_size
        # DDP reduces only dense gradients.
        self._sparse = ranks == 1 and all(map(takes_sparse_gradients, self.trainer.optimizers))
        self._frozen_values = {name: getattr(self, name).detach()[rows] for name, rows in self.frozen.items()}
        if self.continued and self.global_step == 0:
            self._measure_start()
        if self._engine and ranks > 1:
            plain = self.settings.objective == "skipgram" and not self.settings.subwords
            exchange = RowExchange(self._learned_tables(), torch.from_numpy(self._noise) if plain else None)
            self._exchanging = Exchanging(exchange, self.settings.sync_every)

    def training_step(self, batch: Any, batch_idx: int) -> torch.Tensor | None:
        batch = as_batch(batch)
        self._follow_schedule()
        seed, count = derive_seed(self._seed, self.global_step, self.global_rank), self._predictions(batch)
        if self._engine:
            loss = self._fused_step(batch, seed)
        else:
            require(self.automatic_optimization, "To optimise manually, override training_step and call `loss` in it.")
            self._seed_negatives(seed + batch_idx % self.trainer.accumulate_grad_batches)
            loss = self.loss(batch)
        self._add("train_loss", loss, count)
        self._curves.add(self, self.global_step, _value_of(loss), count, self._words_in(batch))
        # Elsewhere the check waits for the epoch's end: a GPU would stall, and a lone rank must not stop.
        if self.device.type == "cpu" and self.trainer.world_size == 1 and count >= _FEWEST_JUDGED:
            self._check_pair_loss(float(_value_of(loss)) / int(count))
        if self._engine:
            self.optimizers().step()  # type: ignore[union-attr]
            return None
        return torch.as_tensor(loss)

    def manual_backward(self, loss: torch.Tensor, *args: Any, **kwargs: Any) -> None:
        require(not self._engine, f"manual_backward {_OVERRIDE_LOSS}")
        super().manual_backward(loss, *args, **kwargs)

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        require(not (self._engine and outputs and "loss" in outputs), f"A loss from training_step {_OVERRIDE_LOSS}")
        super().on_train_batch_end(outputs, batch, batch_idx)

    def configure_gradient_clipping(
        self, optimizer: Any, gradient_clip_val: float | None = None, gradient_clip_algorithm: str | None = None
    ) -> None:
        """Also lays the gradients out for the optimiser, since this is the last hook before its step."""
        if gradient_clip_val:
            clip_gradients(parameters_of(optimizer), gradient_clip_val, gradient_clip_algorithm == "value")
        lay_out_gradients(optimizer)

    def on_train_epoch_end(self) -> None:
        self.synchronize()
        self._compose_all()
        loss = self._log_mean("train_loss")
        require(
            loss is not None or is_overridden("training_step", self, SkipGram),
            "The corpus gave no pair to train on. Lower min_count, set data.sample to 0, or give more text.",
        )
        # A table's sum is finite only if every value is, and takes no copy.
        finite = bool((self.inputs.detach().sum() + self.outputs.detach().sum()).isfinite())
        self._check_pair_loss(loss or 0.0 if finite else math.nan)
        # A falling rate may yet mend a bad start.
        ended = self.global_step >= (self._total_steps or 0) or self.trainer.should_stop
        if self._engine and (ended or self.settings.schedule == "constant"):
            self._check_pair_loss(self._mean_loss([self._latest_batch]), _USELESS)

    def validation_step(self, batch: Any, batch_idx: int, dataloader_idx: int = 0) -> None:
        self._measure("val_loss", batch, batch_idx)

    def on_validation_epoch_end(self) -> None:
        self._log_mean("val_loss")

    def test_step(self, batch: Any, batch_idx: int, dataloader_idx: int = 0) -> None:
        self._measure("test_loss", batch, batch_idx)

    def on_test_epoch_end(self) -> None:
        self._log_mean("test_loss")

    def predict_step(self, batch: Any, batch_idx: int = 0, dataloader_idx: int = 0) -> torch.Tensor:
        """The rows of `vectors()` for a batch of words, of their ids, or of pairs, whose focus words are taken."""
        if self._predicted is None or batch_idx == 0:
            self._predicted = self.vectors()
        if isinstance(batch, torch.Tensor):
            ids = batch
        elif isinstance(batch, Sequence) and isinstance(batch[0], str):
            ids = torch.tensor([self._predicted.row_of(word) for word in batch])
        else:
            ids = batch[0] if isinstance(batch, Sequence) else as_pairs(batch).focus
        return torch.from_numpy(self._predicted.matrix)[ids.long().cpu()]

    def on_predict_end(self) -> None:
        self._predicted = None

    def synchronize(self) -> None:
        if self._exchanging:
            self._stale |= self._exchanging.synchronize()

    def may_save(self) -> bool:
        return not self._exchanging or self._exchanging.ranks_have_just_met

    def _changes(self) -> list[str]:
        """Name what the user has changed that only autograd can follow."""
        # Lightning asks several times a step, and its own test is slow, so that sees only the methods that differ.
        own = (
            name
            for name in _NEED_AUTOGRAD
            if getattr(getattr(self, name), "__func__", None) is not getattr(SkipGram, name)
        )
        changes = [f"your `{name}`" for name in own if is_overridden(name, self, SkipGram)]
        frozen = not all(table.requires_grad for table in self._learned_tables())
        return [*changes, "a frozen table"] if frozen else changes

    def _say_how_it_trains(self, asked: EngineSettings, device: torch.device) -> None:
        if not self._engine:
            # Through Lightning's log, which is shown unless the user has silenced it.
            changes = " and ".join(self._changes())
            rank_zero_info(f"{type(self).__name__} is trained by autograd, and not by the fused kernel, for {changes}.")
            return
        log.info("Engine: %s, on the %s.", self._engine.description, device.type.upper())
        if self.settings.share_negatives and not asked.shares:
            log.info("It is sharing no negatives, since the rate ends above %s.", HIGHEST_LAST_RATE)

    def _engine_settings(self, processes: int = 1) -> EngineSettings:
        settings = self.settings
        return EngineSettings(
            noise=self._noise,
            negatives=settings.negatives,
            share_negatives=settings.share_negatives,
            rate=settings.learning_rate,
            partition=self._partition,
            threads=threads_per_process(settings.threads, processes),
            deterministic=torch.are_deterministic_algorithms_enabled(),
            batch_size=settings.torch_batch,
            cbow=settings.objective == "cbow",
            subwords=settings.subwords,
            last_rate=self._last_rate,
        )

    def _fused_step(self, batch: Any, seed: int) -> torch.Tensor | float:
        rate, exchanging = float(self.trainer.optimizers[0].param_groups[0]["lr"]), self._exchanging
        with (
            torch.autocast(self.device.type, enabled=False),
            exchanging.around_step(batch, rate, self.trainer.is_last_batch) if exchanging else nullcontext(),
        ):
            loss = self._run_engine(batch, rate, seed)
            for name, values in self._frozen_values.items():
                getattr(self, name).detach()[self.frozen[name]] = values
        if self._latest_batch is None or isinstance(batch, Band) or count_predictions(batch, False) >= _FEWEST_JUDGED:
            self._latest_batch = batch
        return loss

    def _run_engine(self, batch: Any, rate: float, seed: int) -> torch.Tensor | float:
        assert self._engine is not None
        if not (self._subwords and rate):
            return self._engine.step(self.inputs, self.outputs, batch, rate, seed)
        moved = batch.context if self.settings.objective == "cbow" else batch.focus
        # In CBOW, the words of a bag share one step.
        share = float(self._predictions(batch)) / max(1, len(batch.focus))
        self._stale = True
        with self._subwords.around(self._subword_tables, torch.bincount(moved).cpu().numpy(), rate * share):
            return self._engine.step(self.inputs, self.outputs, batch, rate, seed)

    def _lookups(self) -> tuple[Lookup, Lookup]:
        """The module's own SGD is damped, as the torch engine is. Any other optimiser gets the true gradient."""
        groups = self._scheduled_groups() if self._trainer and self._trainer.training else []
        if not (groups and torch.is_grad_enabled() and (rate := groups[0][1]["lr"])):
            return self.word_rows, self.context_rows
        return damped(self.word_rows, self.inputs, rate), damped(self.context_rows, self.outputs, rate)

    def _seed_negatives(self, seed: int) -> None:
        self._generator = torch.Generator(self.device).manual_seed(seed)

    def _measure(self, name: str, batch: Any, index: int) -> None:
        if batch is None:
            return
        batch = as_batch(batch)
        self._compose_all()
        self._seed_negatives(derive_seed(index))
        loss = self._run_engine(batch, 0.0, derive_seed(index)) if self._engine else self.loss(batch)
        self._add(name, loss, self._predictions(batch))

    def _mean_loss(self, batches: Iterable[PairBatch | None]) -> float:
        """Over all ranks. It is measured afresh, since the loss during training is flattered by shared negatives."""
        self._add("measured", 0, 0)
        for index, batch in enumerate(batches):
            self._measure("measured", move_data_to_device(batch, self.device), index)
        return self._means.take("measured", self.device) or 0.0

    def _measure_start(self) -> None:
        loss = self._mean_loss(self.trainer.datamodule.val_dataloader())  # type: ignore[attr-defined]
        if loss and self.trainer.is_global_zero:
            self.starting_loss = loss
            log.info("Before training: val_loss %.3f", loss)

    @property
    def _noise(self) -> np.ndarray:
        return noise_distribution(self.vocabulary.context_counts, self.settings.noise_power)

    @cached_property
    def _negatives(self) -> Negatives:
        return Negatives(self._engine_settings())

    def _predictions(self, batch: PairBatch | Band | WindowBatch) -> torch.Tensor | int:
        return count_predictions(batch, self.settings.objective == "cbow")

    def _words_in(self, batch: PairBatch | Band | WindowBatch) -> float:
        """The words of text behind a batch or, for another loader's, its focus words."""
        data = getattr(self.trainer, "datamodule", None)
        if isinstance(data, CorpusDataModule):
            return data.training_words / len(self.trainer.train_dataloader) / self.trainer.world_size  # type: ignore[arg-type]
        return len(batch.focus)

    @property
    def _last_rate(self) -> float:
        first = self.settings.learning_rate
        return first if self.settings.schedule == "constant" else min(first, self.settings.final_learning_rate)

    def _rates(self) -> list[float]:
        return [falling_rate(self.settings.learning_rate, self._last_rate, self.global_step, self._total_steps or 1)]

    def _check_pair_loss(self, loss: float, factor: float = _DIVERGED) -> None:
        untrained = (1 + self.settings.negatives) * math.log(2)
        self._check_loss(loss, factor * untrained if self._engine else math.inf)


def _value_of(loss: torch.Tensor | float) -> torch.Tensor | float:
    return loss.detach() if isinstance(loss, torch.Tensor) else loss
