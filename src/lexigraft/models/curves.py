"""The loss, the rate and the speed of training, for every logger and the progress bar."""

from time import perf_counter

import pytorch_lightning as pl

from lexigraft.models.means import Means, Number


class StepCurves:
    """Logs a point every `log_every_n_steps`, with the first rank's mean loss since the last one.

    It does not use `LightningModule.log`, which would read the bar's value from the GPU at every step.
    """

    def __init__(self) -> None:
        self._means = Means()
        self._words, self._seconds = 0.0, 0.0
        self._mark = perf_counter()
        self._logged_step = -1

    def start_clock(self) -> None:
        """Leave out the time since the last batch, in which the model was scored or saved."""
        self._mark = perf_counter()

    def add(self, module: pl.LightningModule, step: int, loss: Number, items: Number, words: float) -> None:
        """Count a batch of the optimiser's step `step`. `loss` is the sum over its `items`."""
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
        point = {
            "train_loss_step": loss,
            "learning_rate": float(trainer.optimizers[0].param_groups[0]["lr"]),
            "words_per_second": self._words / self._seconds,
            "epoch": trainer.current_epoch,
        }
        for logger in trainer.loggers:
            logger.log_metrics(point, step)
        self._words, self._seconds, self._logged_step = 0.0, 0.0, step
