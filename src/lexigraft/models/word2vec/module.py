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
from lexigraft.models.optimizing import clip_gradients, match_gradient_layout, parameters_of, takes_sparse_gradients
from lexigraft.models.word2vec.exchanging import ExchangeSchedule
from lexigraft.models.word2vec.pairs import PairVocabulary
from lexigraft.models.word2vec.scores import (
    Lookup,
    cbow_predictions,
    damped_lookup,
    negative_sampling_loss,
    score_predictions,
    skipgram_predictions,
)
from lexigraft.models.word2vec.tables import SkipGramTables
from lexigraft.randomness import derive_seed
from lexigraft.runs.settings.skipgram import SkipGramSettings
from lexigraft.vectors.vectors import Vectors

# A loss this many times that of an untrained model means divergence, long before the numbers overflow.
_DIVERGED_LOSS_FACTOR = 10
# A model that ends this much worse than an untrained one has learned nothing of use.
_USELESS_LOSS_FACTOR = 1.5
# The loss of fewer pairs than this is too noisy to stop a run for.
_MIN_PAIRS_FOR_LOSS_CHECK = 100
# A step of a dense optimiser costs the same for any batch, so small batches are slow. The rows of a larger batch
# exceed 32 MB at 300 dimensions, and the system then zeroes fresh memory for every batch.
_PAIRS_PER_STEP = 24_576
# The fused engines call none of these methods, so overriding one switches training to autograd.
_NEED_AUTOGRAD = (
    "forward", "loss", "configure_optimizers", "word_rows", "context_rows", "backward", "on_before_backward",
    "on_after_backward", "on_before_optimizer_step", "on_before_zero_grad", "configure_gradient_clipping",
    "optimizer_step", "optimizer_zero_grad",
)  # fmt: skip
_OVERRIDE_LOSS = "would be ignored, because the fused kernel uses no autograd. Override `loss` to train by autograd."


class _InPlace(torch.optim.Optimizer):
    """An optimiser that changes nothing. The engines update the tables, but Lightning counts steps only through one."""

    def __init__(self, parameters: Any, rate: float) -> None:
        super().__init__(parameters, {"lr": rate})

    def step(self, closure: Any = None) -> Any:
        """Run the closure, if any, and return its result. Raise an error if a parameter has a gradient, which would be
        lost.
        """
        result = closure() if closure else None
        require(all(weights.grad is None for weights in parameters_of(self)), f"Your gradient {_OVERRIDE_LOSS}")
        return result


class SkipGram(SkipGramTables):
    """Skip-gram or CBOW with negative sampling, trained on batches of focus words, contexts and flags.

    A fused engine trains it, unless a subclass overrides `forward`, `loss` or `configure_optimizers`.
    With `Trainer(deterministic=True)`, the same seed and number of threads give the same bytes.

    Args:
        vocabulary: The `vocabulary` of the `SkipGramDataModule`.
        settings: The model's size and its optimisation.
        pretrained: Vectors to start from, instead of the file that `settings` names.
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
        self._exchanging: ExchangeSchedule | None = None
        self._generator = torch.Generator().manual_seed(derive_seed(self._seed, 0, 0))
        self._latest_batch: PairBatch | None = None
        self._predicted: Vectors | None = None
        self.continued = self.takes_bands = False
        self.frozen: dict[str, torch.Tensor] = {}
        self._frozen_values: dict[str, torch.Tensor] = {}

    def forward(self, batch: PairBatch | Sequence[torch.Tensor]) -> torch.Tensor:
        """Score a `batch`. Return a row for each pair or CBOW bag: the true target's score, and then each negative's
        score.
        """
        focus, context, is_augmented = as_pairs(batch)
        word_rows, context_rows = self._lookups()
        predict = cbow_predictions if self.settings.objective == "cbow" else skipgram_predictions
        predictions = predict(PairBatch(focus.long(), context.long(), is_augmented), word_rows)
        if self._generator.device != self.device:
            self._seed_negatives(self._generator.initial_seed())
        groups = max(1, math.ceil(len(predictions.targets) / self._negatives.group_size))
        return score_predictions(
            predictions, context_rows, self._negatives.draw(groups, self._generator), self._partition
        )

    def loss(self, batch: PairBatch) -> torch.Tensor:
        """Return the negative-sampling loss of the `batch`. It is a sum, so that SGD's learning rate matches
        word2vec's.
        """
        return negative_sampling_loss(self(batch))

    def configure_optimizers(self) -> Any:
        """Return plain SGD for autograd, or a no-op optimiser for an engine. Either follows the settings' schedule."""
        rate, learned = self.settings.learning_rate, [each for each in self.parameters() if each.requires_grad]
        return self._schedule_optimizers(
            torch.optim.SGD(learned, rate) if self._autograd_reasons() else _InPlace(self.parameters(), rate)
        )[0]

    @property
    def automatic_optimization(self) -> bool:
        """Return whether Lightning runs the optimiser, which it does only when the model is trained by autograd."""
        return self._automatic_optimization and bool(self._autograd_reasons())

    @automatic_optimization.setter
    def automatic_optimization(self, automatic_optimization: bool) -> None:
        self._automatic_optimization = automatic_optimization

    @property
    def pairs_per_step(self) -> int | None:
        """Return the target number of pairs in a batch for autograd, or None for an engine, which splits batches
        itself.
        """
        return None if self._engine else self.settings.torch_batch or _PAIRS_PER_STEP

    def takes_windows(self, window: int) -> bool:
        """Return whether the loader may serve a `WindowBatch` of this window size instead of listed pairs.

        That needs the Numba engine, no subwords, and no overridden `training_step`.
        """
        if self._subwords or is_overridden("training_step", self, SkipGram):
            return False
        return isinstance(self._engine, NumbaEngine) and self._engine.takes_windows(window)

    def setup(self, stage: str) -> None:
        """Check the precision and the GPU's memory, and choose between an engine and autograd."""
        settings, trainer, device = self.settings, self.trainer, self.trainer.strategy.root_device
        require(
            "true" not in str(trainer.precision) or trainer.precision == "32-true",
            "Skip-gram's tables have 32-bit precision. Set trainer.precision to 32-true or bf16-mixed.",
        )
        if device.type == "cuda" and self.device.type != "cuda":
            copies = 1 if trainer.world_size == 1 else RowExchange.COPIES
            require_room(device, sum(map(len, self.parameters())), settings.dim, copies)
        asked, changes = self._engine_settings(trainer.num_devices), self._autograd_reasons()
        if settings.subwords:
            self._subwords = TorchSubwords(self.ngram_index.own, asked.threads, fused=settings.engine != "torch")
        if changes:
            require(
                settings.engine in ("auto", "torch"),
                f"The {settings.engine} engine cannot train with {changes[0]}. Set model.engine to auto.",
            )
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
            self._log_training_method(asked, device)

    def on_train_start(self) -> None:
        """Prepare for training: choose sparse or dense gradients, save the frozen rows, and set up the ranks' exchange.

        For a continued run, also measure the validation loss before the first step.
        """
        require(self._engine or self._autograd_reasons(), "setup was overridden, and must call super().")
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
            self._exchanging = ExchangeSchedule(exchange, self.settings.sync_every)

    def training_step(self, batch: Any, batch_idx: int) -> torch.Tensor | None:
        """Train on a batch with the engine and return None, or else return the loss for autograd.

        Either way, record the loss and, in a single CPU process, check for divergence.
        """
        batch = as_batch(batch)
        self._follow_schedule()
        seed, count = derive_seed(self._seed, self.global_step, self.global_rank), self._count_predictions(batch)
        if self._engine:
            loss = self._fused_step(batch, seed)
        else:
            require(self.automatic_optimization, "To optimise manually, override training_step and call `loss` in it.")
            self._seed_negatives(seed + batch_idx % self.trainer.accumulate_grad_batches)
            loss = self.loss(batch)
        self._add("train_loss", loss, count)
        self._curves.add(self, self.global_step, _detach(loss), count, self._words_in(batch))
        # Otherwise the check waits for the epoch's end: it would stall a GPU, and one rank must not stop alone.
        if self.device.type == "cpu" and self.trainer.world_size == 1 and count >= _MIN_PAIRS_FOR_LOSS_CHECK:
            self._check_pair_loss(float(_detach(loss)) / int(count))
        if self._engine:
            self.optimizers().step()  # type: ignore[union-attr]
            return None
        return torch.as_tensor(loss)

    def manual_backward(self, loss: torch.Tensor, *args: Any, **kwargs: Any) -> None:
        """Backpropagate the loss, or raise an error if an engine trains the model and would ignore the gradient."""
        require(not self._engine, f"manual_backward {_OVERRIDE_LOSS}")
        super().manual_backward(loss, *args, **kwargs)

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        """Reject a loss returned from `training_step` while an engine trains, and then advance the schedule."""
        require(not (self._engine and outputs and "loss" in outputs), f"A loss from training_step {_OVERRIDE_LOSS}")
        super().on_train_batch_end(outputs, batch, batch_idx)

    def configure_gradient_clipping(
        self, optimizer: Any, gradient_clip_val: float | None = None, gradient_clip_algorithm: str | None = None
    ) -> None:
        """Clip the gradients if asked to, and convert them to the sparse or dense layout that the optimiser needs.

        The conversion is here because this is the last hook before the optimiser's step.
        """
        if gradient_clip_val:
            clip_gradients(parameters_of(optimizer), gradient_clip_val, gradient_clip_algorithm == "value")
        match_gradient_layout(optimizer)

    def on_train_epoch_end(self) -> None:
        """Synchronise the tables and log the mean loss. Raise an error if there were no pairs or training diverged."""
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
        # A decaying learning rate may still recover from a bad start, so the stricter check waits for the end.
        ended = self.global_step >= (self._total_steps or 0) or self.trainer.should_stop
        if self._engine and (ended or self.settings.schedule == "constant"):
            self._check_pair_loss(self._mean_loss([self._latest_batch]), _USELESS_LOSS_FACTOR)

    def validation_step(self, batch: Any, batch_idx: int, dataloader_idx: int = 0) -> None:
        """Add the batch's loss to the running mean `val_loss`."""
        self._measure("val_loss", batch, batch_idx)

    def on_validation_epoch_end(self) -> None:
        """Log and reset the mean validation loss."""
        self._log_mean("val_loss")

    def test_step(self, batch: Any, batch_idx: int, dataloader_idx: int = 0) -> None:
        """Add the batch's loss to the running mean `test_loss`."""
        self._measure("test_loss", batch, batch_idx)

    def on_test_epoch_end(self) -> None:
        """Log and reset the mean test loss."""
        self._log_mean("test_loss")

    def predict_step(self, batch: Any, batch_idx: int = 0, dataloader_idx: int = 0) -> torch.Tensor:
        """Return the rows of `vectors()` for a batch of words, of word ids, or of pairs, whose focus words are used."""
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
        """Release the copy of the vectors that was cached for prediction."""
        self._predicted = None

    def synchronize(self) -> None:
        """Make the tables equal on all ranks, if an engine is training on several."""
        if self._exchanging:
            self._stale |= self._exchanging.synchronize()

    def may_save(self) -> bool:
        """Return whether a checkpoint may be saved now: just after a full exchange, or always if there are no
        exchanges.
        """
        return not self._exchanging or self._exchanging.just_synchronized

    def _autograd_reasons(self) -> list[str]:
        """List the user's changes that require autograd, as phrases for a message: overridden methods and frozen
        tables.

        An empty list means that an engine can train the model.
        """
        # This runs several times a step and `is_overridden` is slow, so first filter out the unchanged methods.
        own = (
            name
            for name in _NEED_AUTOGRAD
            if getattr(getattr(self, name), "__func__", None) is not getattr(SkipGram, name)
        )
        changes = [f"your `{name}`" for name in own if is_overridden(name, self, SkipGram)]
        frozen = not all(table.requires_grad for table in self._learned_tables())
        return [*changes, "a frozen table"] if frozen else changes

    def _log_training_method(self, asked: EngineSettings, device: torch.device) -> None:
        """Log which engine trains the model, or why autograd does, and whether sharing of negatives was turned off."""
        if not self._engine:
            # Through Lightning's log, which is shown unless the user has silenced it.
            changes = " and ".join(self._autograd_reasons())
            rank_zero_info(
                f"{type(self).__name__} is trained by autograd, and not by the faster fused kernel, "
                f"because of {changes}."
            )
            return
        log.info("Engine: %s, on the %s.", self._engine.description, device.type.upper())
        if self.settings.share_negatives and not asked.shares:
            log.info(
                "Negatives are not shared, which is slower, because the final learning rate is above %s.",
                HIGHEST_LAST_RATE,
            )

    def _engine_settings(self, processes: int = 1) -> EngineSettings:
        """Build the `EngineSettings` for this model, dividing the machine's threads among `processes`."""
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
        """Train on a batch with the engine, exchanging rows with other ranks when due, and return the summed loss.

        Frozen rows are restored afterwards, and the batch is kept for the check at the epoch's end.
        """
        rate, exchanging = float(self.trainer.optimizers[0].param_groups[0]["lr"]), self._exchanging
        with (
            torch.autocast(self.device.type, enabled=False),
            exchanging.around_step(batch, rate, self.trainer.is_last_batch) if exchanging else nullcontext(),
        ):
            loss = self._run_engine(batch, rate, seed)
            for name, values in self._frozen_values.items():
                getattr(self, name).detach()[self.frozen[name]] = values
        if (
            self._latest_batch is None
            or isinstance(batch, Band)
            or count_predictions(batch, False) >= _MIN_PAIRS_FOR_LOSS_CHECK
        ):
            self._latest_batch = batch
        return loss

    def _run_engine(self, batch: Any, rate: float, seed: int) -> torch.Tensor | float:
        """Run one step of the engine, passing the changes on to any n-grams, and return the summed loss."""
        assert self._engine is not None
        if not (self._subwords and rate):
            return self._engine.step(self.inputs, self.outputs, batch, rate, seed)
        moved = batch.context if self.settings.objective == "cbow" else batch.focus
        # In CBOW, the words of a bag share one step.
        share = float(self._count_predictions(batch)) / max(1, len(batch.focus))
        self._stale = True
        with self._subwords.around(self._subword_tables, torch.bincount(moved).cpu().numpy(), rate * share):
            return self._engine.step(self.inputs, self.outputs, batch, rate, seed)

    def _lookups(self) -> tuple[Lookup, Lookup]:
        """Return the functions that look up word vectors and context vectors.

        While the module's own SGD trains, their gradients are damped as in the torch engine. Any other optimiser gets
        the true gradient.
        """
        groups = self._scheduled_groups() if self._trainer and self._trainer.training else []
        if not (groups and torch.is_grad_enabled() and (rate := groups[0][1]["lr"])):
            return self.word_rows, self.context_rows
        return damped_lookup(self.word_rows, self.inputs, rate), damped_lookup(self.context_rows, self.outputs, rate)

    def _seed_negatives(self, seed: int) -> None:
        """Replace the generator of negatives with a newly seeded one on the module's device."""
        self._generator = torch.Generator(self.device).manual_seed(seed)

    def _measure(self, name: str, batch: Any, index: int) -> None:
        """Compute a batch's loss without training, and add it to the running mean `name`. A None batch is ignored.

        The negatives are seeded by `index`, so they are the same in every epoch.
        """
        if batch is None:
            return
        batch = as_batch(batch)
        self._compose_all()
        self._seed_negatives(derive_seed(index))
        loss = self._run_engine(batch, 0.0, derive_seed(index)) if self._engine else self.loss(batch)
        self._add(name, loss, self._count_predictions(batch))

    def _mean_loss(self, batches: Iterable[PairBatch | None]) -> float:
        """Measure and return the mean loss per prediction on the batches, over all ranks, or 0 if there are none.

        The loss seen during training cannot serve, because shared negatives make it look too low.
        """
        self._add("measured", 0, 0)
        for index, batch in enumerate(batches):
            self._measure("measured", move_data_to_device(batch, self.device), index)
        return self._means.take("measured", self.device) or 0.0

    def _measure_start(self) -> None:
        """Measure the validation loss before training, log it, and store it as `starting_loss`."""
        loss = self._mean_loss(self.trainer.datamodule.val_dataloader())  # type: ignore[attr-defined]
        if loss and self.trainer.is_global_zero:
            self.starting_loss = loss
            log.info("Before training: val_loss %.3f", loss)

    @property
    def _noise(self) -> np.ndarray:
        """Return each context's probability of being drawn as a negative."""
        return noise_distribution(self.vocabulary.context_counts, self.settings.noise_power)

    @cached_property
    def _negatives(self) -> Negatives:
        """Return the sampler of negatives that `forward` uses."""
        return Negatives(self._engine_settings())

    def _count_predictions(self, batch: PairBatch | Band | WindowBatch) -> torch.Tensor | int:
        """Return the number of pairs in the batch or, for CBOW, the number of bags."""
        return count_predictions(batch, self.settings.objective == "cbow")

    def _words_in(self, batch: PairBatch | Band | WindowBatch) -> float:
        """Return the mean number of corpus words per batch or, for a user's own loader, the batch's number of pairs."""
        data = getattr(self.trainer, "datamodule", None)
        if isinstance(data, CorpusDataModule):
            return data.training_words / len(self.trainer.train_dataloader) / self.trainer.world_size  # type: ignore[arg-type]
        return len(batch.focus)

    @property
    def _last_rate(self) -> float:
        """Return the learning rate at the end of the schedule."""
        first = self.settings.learning_rate
        return first if self.settings.schedule == "constant" else min(first, self.settings.final_learning_rate)

    def _rates(self) -> list[float]:
        """Return this step's scheduled learning rate, as a list of one."""
        return [falling_rate(self.settings.learning_rate, self._last_rate, self.global_step, self._total_steps or 1)]

    def _check_pair_loss(self, loss: float, factor: float = _DIVERGED_LOSS_FACTOR) -> None:
        """Raise a divergence error if the mean loss per pair is not finite.

        When an engine trains, also raise it if the loss reaches `factor` times that of an untrained model.
        """
        untrained = (1 + self.settings.negatives) * math.log(2)
        self._check_loss(loss, factor * untrained if self._engine else math.inf)


def _detach(loss: torch.Tensor | float) -> torch.Tensor | float:
    """Return the loss, detached from the graph if it is a tensor."""
    return loss.detach() if isinstance(loss, torch.Tensor) else loss
