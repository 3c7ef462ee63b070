"""The callback that keeps each epoch's losses and scores, and shows progress on the terminal."""

import math
from contextlib import ExitStack
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import Checkpoint

from lexigraft.console import log, progress
from lexigraft.report.terminal import epoch_line
from lexigraft.runs.folder import RunFolder
from lexigraft.training.callbacks.stopwatch import Stopwatch


class History(Checkpoint):
    """A callback that records each epoch's metrics and shows a progress bar.

    It is a `Checkpoint`, because Lightning calls those after the model has logged its epoch's means.
    """

    def __init__(self, run: RunFolder, show_bar: bool) -> None:
        self.epochs: list[dict[str, Any]] = []
        self._run, self._show_bar = run, show_bar
        self._clock = Stopwatch()
        self._bar = ExitStack()
        self._advance: Any = None
        self.furthest_step = 0

    def on_train_start(self, trainer: pl.Trainer, pl_module: Any) -> None:
        """Start timing the training."""
        self._clock.start()

    def on_train_batch_end(self, trainer: pl.Trainer, pl_module: Any, outputs: Any, batch: Any, batch_idx: int) -> None:
        """Add the batch's time to the epoch's, and update the progress bar, opening it on the first batch."""
        if trainer.is_last_batch and pl_module.device.type == "cuda":
            torch.cuda.synchronize()
        self._clock.lap()
        if self._advance is None:
            show = self._show_bar and trainer.is_global_zero
            bar = progress(f"Epoch {trainer.current_epoch + 1}", trainer.num_training_batches, show)
            self._advance = self._bar.enter_context(bar)
        loss = trainer.progress_bar_metrics.get("loss")
        self._advance(batch_idx + 1, "" if loss is None else f"loss {loss:.3f}")

    def on_train_epoch_start(self, trainer: pl.Trainer, pl_module: Any) -> None:
        """Restart the timer, so that the time between epochs does not count."""
        self._clock.start()

    def on_train_epoch_end(self, trainer: pl.Trainer, pl_module: Any) -> None:
        """Record the epoch's time and metrics. On rank 0, log a summary line and write the run's metrics file."""
        self._close_bar()
        scores = {name: float(value) for name, value in trainer.callback_metrics.items()}
        record = {"epoch": trainer.current_epoch + 1, "step": trainer.global_step, "seconds": self._clock.seconds}
        self.epochs.append(record | {name: value for name, value in sorted(scores.items()) if math.isfinite(value)})
        self._clock.reset()
        if trainer.is_global_zero:
            log.info("%s", epoch_line(self.epochs[-1], trainer.max_epochs or 0))
            self.furthest_step = max(self.furthest_step, trainer.global_step)
            self._run.write_metrics(finished=False, epochs=self.epochs, furthest_step=self.furthest_step)

    def on_exception(self, trainer: pl.Trainer, pl_module: Any, exception: BaseException) -> None:
        """Close the progress bar."""
        self._close_bar()

    def state_dict(self) -> dict[str, Any]:
        """Return the finished epochs' records and the current epoch's seconds, for a checkpoint."""
        return {"epochs": self.epochs, "seconds": self._clock.seconds}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.epochs, self._clock.seconds = list(state_dict["epochs"]), state_dict["seconds"]

    def _close_bar(self) -> None:
        self._bar.close()
        self._advance = None
