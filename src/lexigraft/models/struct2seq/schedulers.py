"""Stepping a user's rate schedulers, which Lightning leaves to a module that optimises manually."""

import pytorch_lightning as pl
from torch.optim.lr_scheduler import ReduceLROnPlateau

from lexigraft.errors import require


def step_schedulers(trainer: pl.Trainer, interval: str, completed: int) -> None:
    """Step those of this `interval` that are due after so many steps or epochs, unless the user already has."""
    for config in trainer.lr_scheduler_configs:
        scheduler = config.scheduler
        if config.interval != interval or scheduler.last_epoch >= completed // config.frequency:
            continue
        if not isinstance(scheduler, ReduceLROnPlateau):
            trainer.lightning_module.lr_scheduler_step(scheduler, None)
            continue
        require(
            scheduler.mode == "min" and "val_loss" in trainer.callback_metrics,
            "Struct2Seq steps ReduceLROnPlateau by val_loss, so it needs the mode min and validation sentences. "
            "For another score, step it in a callback.",
        )
        trainer.lightning_module.lr_scheduler_step(scheduler, trainer.callback_metrics["val_loss"])
