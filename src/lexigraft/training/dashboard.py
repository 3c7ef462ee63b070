"""Weights & Biases: the logger, and the plots and tables that go beside the curves."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pytorch_lightning as pl
from pytorch_lightning.loggers import WandbLogger

from lexigraft.errors import LexigraftError
from lexigraft.io.run_folder import RunFolder
from lexigraft.report.neighbours import probe_words
from lexigraft.scores.row import Row
from lexigraft.training.recipe import Recipe
from lexigraft.training.sweeps import sweep_trial
from lexigraft.vectors.vectors import Vectors

log = logging.getLogger(__name__)


@contextmanager
def logging_to_wandb(trainer: pl.Trainer, recipe: Recipe, run: RunFolder, run_id: str | None) -> Iterator[None]:
    """A W&B run that the caller has open is logged to, and left open."""
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    import wandb

    ours = wandb.run is None
    logger = _start_wandb(recipe, run, run_id)
    trainer.loggers = [*trainer.loggers, logger]
    failed = True
    try:
        yield
        failed = False
    finally:
        if ours:
            logger.experiment.finish(exit_code=int(failed))


def _start_wandb(recipe: Recipe, run: RunFolder, run_id: str | None) -> WandbLogger:
    """The id is the folder's or the sweep's, so a resumed run continues its curves."""
    import wandb

    settings = recipe.wandb
    logger = WandbLogger(
        name=settings.name or run.path.resolve().name,
        save_dir=run.path,
        id=sweep_trial() or run_id,
        project=settings.project,
        entity=settings.entity,
        group=settings.group,
        mode=settings.mode,
        resume="allow",
        config=recipe.flat(),
    )
    try:
        _ = logger.experiment
    except wandb.Error as error:
        raise LexigraftError(f"W&B could not start: {error} Run `wandb login`, or use --wandb.mode offline.") from None
    return logger


def log_media(trainer: pl.Trainer, vectors: Vectors, rows: list[Row]) -> None:
    for logger in trainer.loggers:
        if isinstance(logger, WandbLogger):
            try:
                logger.log_metrics(_media(vectors, rows), trainer.global_step)
            except Exception as error:  # As with a failed score, training goes on.
                log.warning("Plots could not be sent to W&B: %s", error)


def _media(vectors: Vectors, rows: list[Row]) -> dict[str, Any]:
    import wandb

    from lexigraft.report.plots import violins

    table = [[word, other, cosine] for word in probe_words(vectors) for other, cosine in vectors.most_similar(word, 8)]
    media: dict[str, Any] = {"neighbours": wandb.Table(columns=["word", "neighbour", "cosine"], data=table)}
    if figure := violins(rows):
        media["distances/violins"] = wandb.Image(figure)
    return media
