"""Per-step reporting of the training loss, learning rate and speed, to every logger and the progress bar."""

from time import perf_counter

import pytorch_lightning as pl

from lexigraft.models.means import Means, Number


class StepCurves:
    """Logs a point of the training curves every `log_every_n_steps`, with rank 0's mean loss since the last point.

    It does not use `LightningModule.log`, which would read the progress bar's value from the GPU at every step.
    """

    def __init__(self) -> None:
        self._means = Means()
        self._words, self._seconds = 0.0, 0.0
        self._mark = perf_counter()
        self._logged_step = -1

    def start_clock(self) -> None:
        """Restart the timer, so that time spent on scoring or saving since the last batch does not count."""
        self._mark = perf_counter()

    def add(self, module: pl.LightningModule, step: int, loss: Number, items: Number, words: float) -> None:
        """Record one batch's loss and word count, update the progress bar, and log a point if one is due.

        `step` is the optimiser's step, and `loss` is summed over `items` predictions. Only rank 0 records anything.
        """
        trainer = module.trainer
        if not trainer.is_global_zero:
            return
        self._means.add("loss", loss, items, module.device)
        self._words += words * trainer.world_size
        every = trainer.log_every_n_steps  # type: ignore[attr-defined]
        due = bool(every) and (step + 1) % every == 0 and step != self._logged_step
        if due:
            mean = self._means.take("loss", module.device, all_ranks=False)
        elif module.device.type == "cpu" or "loss" not in trainer.progress_bar_metrics:
            mean = float(loss) / max(1.0, float(items))
        else:
            mean = None
        if mean is not None:
            trainer.progress_bar_metrics["loss"] = mean
        self._seconds += perf_counter() - self._mark
        if due and mean is not None:
            self._log(trainer, step, mean)
        self.start_clock()

    def _log(self, trainer: pl.Trainer, step: int, loss: float) -> None:
        """Send the loss, learning rate, speed and epoch to every logger, and reset the speed counters."""
        point = {
            "train_loss_step": loss,
            "learning_rate": float(trainer.optimizers[0].param_groups[0]["lr"]),
            "words_per_second": self._words / self._seconds,
            "epoch": trainer.current_epoch,
        }
        for logger in trainer.loggers:
            logger.log_metrics(point, step)
        self._words, self._seconds, self._logged_step = 0.0, 0.0, step
