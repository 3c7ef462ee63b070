"""What both LightningModules share: epoch means, curves, the divergence check and self-contained checkpoints."""

import inspect
import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, ClassVar, Self

import pytorch_lightning as pl
import torch

from lexigraft.errors import LexigraftError, require, suggestion
from lexigraft.io.checkpoints import read_checkpoint
from lexigraft.io.sources import PathLike
from lexigraft.io.upgrades import CHECKPOINT
from lexigraft.io.yaml_files import read_yaml
from lexigraft.models.curves import StepCurves
from lexigraft.models.hyperparameters import PlainHyperparameters, as_settings
from lexigraft.models.loader import nothing_held_out
from lexigraft.models.means import Means, Number
from lexigraft.models.optimizing import follow_schedule, scheduled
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
        """A copy of the word vectors as they are now."""
        raise NotImplementedError

    def labels(self) -> Vocabulary:
        """The words of `vectors()`."""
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
            weights_only: Taken for Lightning's sake. Loading is always as if it were true.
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
        entry = checkpoint["lexigraft"]
        require(entry.get("method") == cls.method, f"{path} holds a {entry.get('method')} model, not {cls.method}.")
        try:
            stored = {"vocabulary": cls._vocabulary_in(entry), "seed": entry["seed"]}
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
        self.synchronize()
        description = {"method": self.method, "settings": asdict(self.settings), "seed": self._seed}
        entry = CHECKPOINT.stamped(description | self._vocabulary_entry())
        checkpoint["lexigraft"] = entry | {"sums": self._means.state(self.device), "ranks": self.trainer.world_size}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        entry = checkpoint["lexigraft"]
        require(
            entry["words"] == self._vocabulary_entry()["words"],
            "The checkpoint has another vocabulary than this model.",
        )
        # The number of steps, and with it the rate's fall and each rank's batches, follows from the ranks.
        ranks = self._trainer.world_size if self._trainer and self._trainer.state.fn == "fit" else None
        require(
            ranks in (None, entry.get("ranks", ranks)),
            f"The run began on {entry.get('ranks')} devices, and cannot go on with {ranks}. Make as many available.",
        )
        self._means.restore(entry["sums"], self.global_rank == 0)
        if not self._seed_given:
            self._seed = self.hparams["seed"] = entry["seed"]

    def val_dataloader(self) -> Any:
        return nothing_held_out(self._trainer)

    def test_dataloader(self) -> Any:
        return nothing_held_out(self._trainer)

    def on_train_start(self) -> None:
        self._total_steps = self.trainer.estimated_stepping_batches
        require(
            self.settings.schedule == "constant" or not self._scheduled_groups() or 0 <= self._total_steps < math.inf,
            "A linear schedule needs max_epochs or max_steps. Set one, or use the constant schedule.",
        )
        self._follow_schedule()
        self._curves.start_clock()

    def on_train_epoch_start(self) -> None:
        self._curves.start_clock()

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        self._follow_schedule()  # So that callbacks see the rate of the next step before it is taken.
        if self.global_step == self.trainer.max_steps:
            self.trainer.should_stop = True  # Otherwise Lightning would end without validating the last weights.

    def on_validation_start(self) -> None:
        self.synchronize()

    def on_validation_end(self) -> None:
        self._curves.start_clock()

    def release_weights(self) -> None:
        """Free their memory for the steps that follow training. The Trainer would hold on to it."""
        for weights in self.parameters():
            weights.data = weights.data.new_empty(0)

    def synchronize(self) -> None:
        """Make the weights equal on all ranks, where DDP itself does not."""

    def may_save(self) -> bool:
        """Whether the ranks have just met. Saving at another step would stall them, and alter a deterministic run."""
        return True

    def _vocabulary_entry(self) -> dict[str, Any]:
        """Plain values from which `_vocabulary_in` rebuilds the vocabulary."""
        raise NotImplementedError

    @classmethod
    def _vocabulary_in(cls, entry: dict[str, Any]) -> Any:
        raise NotImplementedError

    def _rates(self) -> list[float]:
        """The schedule's rate for this step, for each optimiser that the module makes itself."""
        raise NotImplementedError

    @classmethod
    def _arguments(cls, stored: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
        """The constructor's arguments. An override that is none of them is a single setting."""
        parameters = inspect.signature(cls).parameters.values()
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
        names = [each.name for each in parameters] + ([*stored, "pretrained"] if takes_any else [])
        known = [*names, *stored["settings"]]
        for name in overrides:
            if name not in known:
                raise LexigraftError(f"{cls.__name__} has no argument or setting {name}.{suggestion(name, known)}")
        given = overrides.get("settings") or {}
        settings = stored["settings"] | dict(given if isinstance(given, Mapping) else asdict(given))
        settings |= {name: value for name, value in overrides.items() if name not in names}
        arguments = {**stored, **overrides, "settings": as_settings(cls.settings_class, settings)}
        return {name: value for name, value in arguments.items() if name in names and not name.startswith("_")}

    def _own(self, *optimizers: torch.optim.Optimizer) -> list[torch.optim.Optimizer]:
        """Put these optimisers under the settings' schedule. A user's own keep their rates."""
        self._own_optimizers = list(map(scheduled, optimizers))
        return self._own_optimizers

    def _scheduled_groups(self) -> list[tuple[int, dict[str, Any]]]:
        in_use = self.trainer.optimizers
        return [(place, each.param_groups[0]) for place, each in enumerate(self._own_optimizers) if each in in_use]

    def _follow_schedule(self) -> None:
        require(self._total_steps is not None, "on_train_start was overridden, and must call super().")
        if groups := self._scheduled_groups():
            rates = self._rates()
            for place, group in groups:
                follow_schedule(group, rates[place])

    def _add(self, name: str, total: Number, count: Number) -> None:
        """Add to an epoch's mean, without waiting for the device."""
        self._means.add(name, total.detach() if isinstance(total, torch.Tensor) else total, count, self.device)

    def _log_mean(self, name: str) -> float | None:
        mean = self._means.take(name, self.device)
        if mean is not None:
            self.log(name, mean, sync_dist=True)
        return mean

    def _check_loss(self, loss: float, ceiling: float) -> None:
        if math.isfinite(loss) and loss < ceiling:
            return
        rate = f"model.learning_rate, which is {self.settings.learning_rate}"
        raise LexigraftError(
            f"Training diverged in epoch {self.current_epoch + 1}: the loss is {loss:.4g}. No vectors were "
            f"written. Lower {rate if self._scheduled_groups() else 'the rate of your optimiser'}."
        )
