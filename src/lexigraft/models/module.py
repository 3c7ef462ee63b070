"""The base class of both LightningModules: epoch means, curves, the divergence check and self-contained checkpoints."""

import inspect
import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, ClassVar, Self

import pytorch_lightning as pl
import torch

from lexigraft.errors import LexigraftError, did_you_mean, require
from lexigraft.io.checkpoints import read_checkpoint
from lexigraft.io.sources import PathLike
from lexigraft.io.upgrades import CHECKPOINT
from lexigraft.io.yaml_files import read_yaml
from lexigraft.models.curves import StepCurves
from lexigraft.models.hyperparameters import PlainHyperparameters, as_settings
from lexigraft.models.loader import placeholder_loader
from lexigraft.models.means import Means, Number
from lexigraft.models.optimizing import follow_schedule, mark_scheduled
from lexigraft.options import chosen_seed
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors


class VectorModule(pl.LightningModule, PlainHyperparameters):
    """A model whose result is word vectors."""

    section = "model"
    method: ClassVar[str]
    settings_class: ClassVar[type]
    logged_names: ClassVar[tuple[str, ...]]
    starting_loss: float | None = None

    def __init__(self, seed: int | None) -> None:
        super().__init__()
        self._seed, self._seed_given = chosen_seed(seed), seed is not None
        self._means, self._curves = Means(), StepCurves()
        self._own_optimizers: list[torch.optim.Optimizer] = []
        self._total_steps: float | None = None

    def vectors(self) -> Vectors:
        """Return a copy of the current word vectors."""
        raise NotImplementedError

    def labels(self) -> Vocabulary:
        """Return the vocabulary of `vectors()`."""
        return self.vectors().vocabulary

    @classmethod
    def load_from_checkpoint(  # type: ignore[override]
        cls,
        checkpoint_path: PathLike,
        map_location: Any = None,
        hparams_file: PathLike | None = None,
        strict: bool | None = None,
        weights_only: bool | None = None,
        **overrides: Any,
    ) -> Self:
        """Load a model from a checkpoint. No object is ever unpickled.

        Args:
            checkpoint_path: A checkpoint, or a run's folder for its last one.
            map_location: The device to put the model on.
            hparams_file: A YAML file of `overrides`.
            strict: Whether the stored weights' names must be exactly the model's.
            weights_only: Accepted for compatibility with Lightning, and ignored. Loading is always weights-only.
            overrides: Arguments of the constructor, or single settings such as `learning_rate`.
        """
        overrides = (read_yaml(hparams_file) if hparams_file else {}) | overrides
        module = cls.from_checkpoint(read_checkpoint(checkpoint_path), checkpoint_path, strict, overrides)
        if callable(map_location):
            return module.to(getattr(map_location(torch.UntypedStorage(0), "cpu"), "device", "cpu"))
        return module.to(map_location.get("cpu", "cpu") if isinstance(map_location, Mapping) else map_location or "cpu")

    @classmethod
    def from_checkpoint(
        cls,
        checkpoint: dict[str, Any],
        path: PathLike,
        strict: bool | None = None,
        overrides: Mapping[str, Any] | None = None,
    ) -> Self:
        """Build a model from a loaded checkpoint, and load its weights. `path` is used only in error messages.

        `overrides` replace stored constructor arguments or settings.
        """
        entry = checkpoint["lexigraft"]
        require(
            entry.get("method") == cls.method,
            f"{path} holds a {entry.get('method')} model, not {cls.method}. Load it with the class that trained it.",
        )
        try:
            stored = {"vocabulary": cls._vocabulary_from_entry(entry), "seed": entry["seed"]}
            stored["settings"] = entry["settings"] | {"pretrained": None}
            weights = checkpoint["state_dict"]
        except (KeyError, TypeError, AttributeError) as error:
            raise LexigraftError(f"{path} is damaged: {error}") from None
        module = cls(**cls._arguments(checkpoint.get("hyper_parameters", {}) | stored, overrides or {}))
        try:
            module.load_state_dict(weights, strict=module.strict_loading if strict is None else strict)
        except RuntimeError as error:
            raise LexigraftError(f"The weights in {path} do not fit this model: {error}") from None
        return module

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Synchronise the ranks, and add the method, settings, seed, vocabulary and running means to the checkpoint."""
        self.synchronize()
        description = {"method": self.method, "settings": asdict(self.settings), "seed": self._seed}
        entry = CHECKPOINT.stamped(description | self._vocabulary_entry())
        checkpoint["lexigraft"] = entry | {"sums": self._means.state(self.device), "ranks": self.trainer.world_size}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Check that the vocabulary and the number of ranks match the checkpoint, and restore the means and seed."""
        entry = checkpoint["lexigraft"]
        require(
            entry["words"] == self._vocabulary_entry()["words"],
            "The checkpoint's vocabulary differs from this model's. Use the corpus and settings that it was made with.",
        )
        # The number of ranks decides the number of steps, and so the learning-rate schedule and each rank's batches.
        ranks = self._trainer.world_size if self._trainer and self._trainer.state.fn == "fit" else None
        require(
            ranks in (None, entry.get("ranks", ranks)),
            f"The run began on {entry.get('ranks')} devices, and cannot be resumed on {ranks}. Use the same number.",
        )
        self._means.restore(entry["sums"], self.global_rank == 0)
        if not self._seed_given:
            self._seed = self.hparams["seed"] = entry["seed"]

    def val_dataloader(self) -> Any:
        """Return a placeholder loader, so that validation callbacks run even without validation data."""
        return placeholder_loader(self._trainer)

    def test_dataloader(self) -> Any:
        """Return a placeholder loader, so that test callbacks run even without test data."""
        return placeholder_loader(self._trainer)

    def on_train_start(self) -> None:
        """Find the total number of steps, check that the schedule can use it, and set the first learning rates."""
        self._total_steps = self.trainer.estimated_stepping_batches
        require(
            self.settings.schedule == "constant" or not self._scheduled_groups() or 0 <= self._total_steps < math.inf,
            "A linear schedule needs max_epochs or max_steps. Set one, or use the constant schedule.",
        )
        self._follow_schedule()
        self._curves.start_clock()

    def on_train_epoch_start(self) -> None:
        """Restart the timer of the training speed."""
        self._curves.start_clock()

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        """Set the next step's learning rates, and ask the Trainer to stop if `max_steps` is reached."""
        self._follow_schedule()  # So that callbacks see the rate of the next step before it is taken.
        if self.global_step == self.trainer.max_steps:
            self.trainer.should_stop = True  # Otherwise Lightning would end without validating the last weights.

    def on_validation_start(self) -> None:
        """Make the weights equal on all ranks before they are scored."""
        self.synchronize()

    def on_validation_end(self) -> None:
        """Restart the timer of the training speed, so that validation does not count."""
        self._curves.start_clock()

    def release_weights(self) -> None:
        """Replace all parameters with empty tensors, to free their memory for the steps that follow training.

        The Trainer would otherwise keep that memory alive.
        """
        for weights in self.parameters():
            weights.data = weights.data.new_empty(0)

    def synchronize(self) -> None:
        """Make the weights equal on all ranks, where DDP itself does not."""

    def may_save(self) -> bool:
        """Return whether a checkpoint may be saved now, which is when the ranks have just synchronised.

        Saving at another step would stall them, and alter a deterministic run. The base class always allows it.
        """
        return True

    def _vocabulary_entry(self) -> dict[str, Any]:
        """Return the vocabulary as plain values for a checkpoint, from which `_vocabulary_from_entry` rebuilds it."""
        raise NotImplementedError

    @classmethod
    def _vocabulary_from_entry(cls, entry: dict[str, Any]) -> Any:
        """Rebuild the vocabulary from a checkpoint's `lexigraft` entry."""
        raise NotImplementedError

    def _rates(self) -> list[float]:
        """Return this step's scheduled learning rate for each optimiser that the module creates itself."""
        raise NotImplementedError

    @classmethod
    def _arguments(cls, stored: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
        """Merge a checkpoint's `stored` arguments with `overrides`, and return the constructor's keyword arguments.

        An override that is not a constructor argument changes the setting of that name. An unknown name raises an
        error.
        """
        parameters = inspect.signature(cls).parameters.values()
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
        names = [each.name for each in parameters] + ([*stored, "pretrained"] if takes_any else [])
        known = [*names, *stored["settings"]]
        for name in overrides:
            if name not in known:
                raise LexigraftError(f"{cls.__name__} has no argument or setting {name}.{did_you_mean(name, known)}")
        given = overrides.get("settings") or {}
        settings = stored["settings"] | dict(given if isinstance(given, Mapping) else asdict(given))
        settings |= {name: value for name, value in overrides.items() if name not in names}
        arguments = {**stored, **overrides, "settings": as_settings(cls.settings_class, settings)}
        return {name: value for name, value in arguments.items() if name in names and not name.startswith("_")}

    def _schedule_optimizers(self, *optimizers: torch.optim.Optimizer) -> list[torch.optim.Optimizer]:
        """Register these optimisers to follow the settings' learning-rate schedule, and return them as a list.

        An optimiser that a subclass creates is not registered, and keeps its own rate.
        """
        self._own_optimizers = list(map(mark_scheduled, optimizers))
        return self._own_optimizers

    def _scheduled_groups(self) -> list[tuple[int, dict[str, Any]]]:
        """Return the index and the first parameter group of each scheduled optimiser that the Trainer is using."""
        in_use = self.trainer.optimizers
        return [(place, each.param_groups[0]) for place, each in enumerate(self._own_optimizers) if each in in_use]

    def _follow_schedule(self) -> None:
        """Set the scheduled optimisers' learning rates for the current step."""
        require(self._total_steps is not None, "on_train_start was overridden, and must call super().")
        if groups := self._scheduled_groups():
            rates = self._rates()
            for place, group in groups:
                follow_schedule(group, rates[place])

    def _add(self, name: str, total: Number, count: Number) -> None:
        """Add `count` items whose values sum to `total` to the named epoch mean, without waiting for the device."""
        self._means.add(name, total.detach() if isinstance(total, torch.Tensor) else total, count, self.device)

    def _log_mean(self, name: str) -> float | None:
        """Log, reset and return the named epoch mean. Return None, and log nothing, if it has no items."""
        mean = self._means.take(name, self.device)
        if mean is not None:
            self.log(name, mean, sync_dist=True)
        return mean

    def _check_loss(self, loss: float, ceiling: float) -> None:
        """Raise an error saying that training diverged, unless the loss is finite and below `ceiling`."""
        if math.isfinite(loss) and loss < ceiling:
            return
        rate = f"model.learning_rate, which is {self.settings.learning_rate}"
        raise LexigraftError(
            f"Training diverged in epoch {self.current_epoch + 1}: the loss is {loss:.4g}. No vectors were "
            f"written. Lower {rate if self._scheduled_groups() else 'the learning rate of your optimiser'}."
        )
