"""The callback that writes checkpoints: periodically, for the best epoch, and when asked to stop."""

import signal
import threading
from pathlib import Path
from time import monotonic
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import Checkpoint

from lexigraft.console import progress
from lexigraft.errors import Interrupted, did_you_mean, require
from lexigraft.runs.folder import RunFolder
from lexigraft.runs.settings.trainer import CheckpointSettings
from lexigraft.scores.kinds import greater_is_better

# SLURM can send SIGUSR1 shortly before a job's time is up.
_STOP_SIGNALS = [signal.Signals[name] for name in ("SIGINT", "SIGTERM", "SIGUSR1") if hasattr(signal, name)]
# Every epoch is saved, unless the weights are larger than this and saving would take more than this share of the time.
_SMALL_BYTES = 1 << 20
_SHARE_OF_TIME = 0.02
# The write speed that is assumed until a save has been timed.
_USUAL_BYTES_A_SECOND = 5e8


class Saving(Checkpoint):
    """A callback that writes the run's last and best checkpoints, and saves before stopping on a signal."""

    def __init__(self, run: RunFolder, settings: CheckpointSettings) -> None:
        self._run, self._settings = run, settings
        self._best: float | None = None
        self._saved_at = self._save_seconds = 0.0
        self._bytes = self._signal = self._agreed_signal = 0
        self._ended_early = False
        self.stopped_together = False
        self.run_entry: dict[str, Any] | None = None
        self._handlers: dict[int, Any] = {}

    def on_fit_start(self, trainer: pl.Trainer, pl_module: Any) -> None:
        """Stop a resumed run at once if its checkpoint says that a callback had ended it early."""
        trainer.should_stop |= self._ended_early  # Lightning's checkpoints forget that a callback ended the run.

    def on_train_start(self, trainer: pl.Trainer, pl_module: Any) -> None:
        """Estimate how long a save takes, and install the handlers of the stop signals."""
        self._saved_at = monotonic()
        self._bytes = sum(each.nbytes for each in pl_module.parameters())
        self._save_seconds = self._bytes / _USUAL_BYTES_A_SECOND
        # These replace Lightning's handlers, which stop without saving, or requeue with checkpoints of their own.
        if threading.current_thread() is threading.main_thread():
            self._handlers = {number: signal.signal(number, self._note_signal) for number in _STOP_SIGNALS}

    def on_train_batch_end(self, trainer: pl.Trainer, pl_module: Any, outputs: Any, batch: Any, batch_idx: int) -> None:
        """Save in the middle of an epoch if it is time or a signal arrived, and stop after a signal."""
        # After an epoch's last batch, the save waits for the epoch's end, so that its scores are not lost.
        ends_epoch = trainer.is_last_batch or trainer.should_stop or trainer.global_step == trainer.max_steps
        if pl_module.may_save() and not ends_epoch:
            self._save_if(trainer, False)
            self._stop_if_asked(trainer)

    def on_train_epoch_start(self, trainer: pl.Trainer, pl_module: Any) -> None:
        """Stop if a signal led to a save at the end of the previous epoch."""
        self._stop_if_asked(trainer)

    def on_train_epoch_end(self, trainer: pl.Trainer, pl_module: Any) -> None:
        """Save the best checkpoint if the selected score improved, and the last checkpoint if that is due or cheap.

        Stopping on a signal waits for the next hook, since the loggers get the epoch's values only after this one.
        """
        self._ended_early = trainer.should_stop
        if self._settings.select and self._improved(trainer, self._settings.select):
            self._save(trainer, self._run.best)
        last = trainer.current_epoch + 1 == trainer.max_epochs or trainer.global_step == trainer.max_steps
        cheap = self._bytes < _SMALL_BYTES or self._save_seconds < _SHARE_OF_TIME * (monotonic() - self._saved_at)
        self._save_if(trainer, last or trainer.should_stop or cheap or bool(self._settings.select))

    def on_train_end(self, trainer: pl.Trainer, pl_module: Any) -> None:
        """Restore the signal handlers, and stop if a signal led to the last save."""
        self._restore_handlers()
        self._stop_if_asked(trainer)

    def on_exception(self, trainer: pl.Trainer, pl_module: Any, exception: BaseException) -> None:
        """Restore the signal handlers."""
        self._restore_handlers()

    def on_save_checkpoint(self, trainer: pl.Trainer, pl_module: Any, checkpoint: dict[str, Any]) -> None:
        """Add the run's recipe and identity to the checkpoint."""
        # With the recipe, a checkpoint gives the run's vectors wherever it is copied to.
        checkpoint["lexigraft_run"] = self.run_entry

    def state_dict(self) -> dict[str, Any]:
        """Return the best score so far and whether a callback ended the run early, for a checkpoint."""
        return {"best": self._best, "ended_early": self._ended_early}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._best, self._ended_early = state_dict["best"], state_dict.get("ended_early", False)

    def _save_if(self, trainer: pl.Trainer, wanted: bool) -> None:
        """Save the last checkpoint if, on any rank, it is `wanted`, the save interval has passed, or a signal arrived.

        All ranks must call this together. It also records the signal that they agree on.
        """
        votes = [self._signal, int(wanted or monotonic() - self._saved_at >= self._settings.every_seconds)]
        if trainer.world_size > 1:
            # Clocks differ, and a signal may reach one rank only.
            ballot = torch.tensor(votes, device=trainer.strategy.root_device)
            torch.distributed.all_reduce(ballot, torch.distributed.ReduceOp.MAX)
            votes = ballot.tolist()
        if any(votes):
            self._save(trainer, self._run.last)
        self._agreed_signal = votes[0]

    def _stop_if_asked(self, trainer: pl.Trainer) -> None:
        """Raise `Interrupted` if the ranks have agreed to stop on a signal."""
        if self._agreed_signal:
            self.stopped_together = trainer.world_size > 1
            raise Interrupted(f"Stopped at step {trainer.global_step}. Continue with --resume.", self._agreed_signal)

    def _save(self, trainer: pl.Trainer, path: Path) -> None:
        """Write a full checkpoint to `path`, and record when that ended and how long it took."""
        began = monotonic()
        with progress("Saving", None, trainer.is_global_zero):
            trainer.save_checkpoint(path, weights_only=False)
        self._saved_at = monotonic()
        self._save_seconds = self._saved_at - began

    def _improved(self, trainer: pl.Trainer, name: str) -> bool:
        """Return whether the metric `name` beats its best value so far, and record it if so.

        A missing metric is an error, unless it was logged in an earlier epoch.
        """
        if name not in trainer.callback_metrics:
            if self._best is not None:
                return False
            check_selectable(name, list(trainer.callback_metrics))
        direction = self._settings.direction
        lowest = direction == "min" if direction else not greater_is_better(name)
        score = float(trainer.callback_metrics[name]) * (-1 if lowest else 1)
        improved = self._best is None or score > self._best
        self._best = score if improved else self._best
        return improved

    def _note_signal(self, number: int, frame: Any) -> None:
        """Record a stop signal, to be handled at the next save. Raise `Interrupted` at once on a Ctrl-C that follows
        one.
        """
        if self._signal and number == signal.SIGINT:
            raise Interrupted("Stopped without saving.", number)
        self._signal = number

    def _restore_handlers(self) -> None:
        """Reinstall the signal handlers that were in place before training."""
        while self._handlers:
            signal.signal(*self._handlers.popitem())


def check_selectable(name: str, known: list[str]) -> None:
    """Raise an error unless `name`, the value of `checkpoint.select`, is one of the `known` metrics."""
    require(
        name in known,
        f"checkpoint.select names {name}, which this run does not score.{did_you_mean(name, known)} "
        f"Choose from: {', '.join(sorted(known))}.",
    )
