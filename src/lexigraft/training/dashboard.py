"""Logging to Weights & Biases: the logger, the plots and tables that accompany the curves, and the summary."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pytorch_lightning as pl
from pytorch_lightning.loggers import WandbLogger

from lexigraft.console import log
from lexigraft.errors import LexigraftError
from lexigraft.io.atomic import make_folder
from lexigraft.report.neighbours import probe_words
from lexigraft.runs.folder import RunFolder
from lexigraft.runs.recipe import Recipe
from lexigraft.scores.row import Row
from lexigraft.training.launchers import sweep_trial
from lexigraft.vectors.vectors import Vectors

_LONGEST_JOB_TYPE = 64


class _ResumedLogger(WandbLogger):
    """A W&B logger that skips the steps W&B already has. A killed run repeats the steps after its last checkpoint."""

    logged_steps = 0

    def log_metrics(self, metrics: Mapping[str, Any], step: int | None = None) -> None:
        """Log the metrics, unless their step was already logged before the run was resumed."""
        if step is None or step >= self.logged_steps:
            super().log_metrics(metrics, step)


@contextmanager
def logging_to_wandb(
    trainer: pl.Trainer, recipe: Recipe, run: RunFolder, run_id: str | None, logged_steps: int
) -> Iterator[None]:
    """Add a W&B logger to the Trainer, and finish its W&B run when the `with` block ends.

    Steps before `logged_steps` are not logged again. A W&B run that the caller already has open is used, and left open.
    """
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    import wandb

    ours = wandb.run is None
    logger = _start_wandb(recipe, run, run_id)
    logger.logged_steps = logged_steps
    trainer.loggers = [*trainer.loggers, logger]
    failed = True
    try:
        yield
        failed = False
    finally:
        if ours:
            logger.experiment.finish(exit_code=int(failed))


def _start_wandb(recipe: Recipe, run: RunFolder, run_id: str | None) -> _ResumedLogger:
    """Start or resume the W&B run, and return its logger.

    Its id is the sweep trial's, or else `run_id`, so a resumed run continues its curves.
    """
    import wandb

    settings = recipe.wandb
    make_folder(run.path / "wandb")  # Created here, since W&B would use the default permissions.
    logger = _ResumedLogger(
        name=settings.name or run.path.resolve().name,
        save_dir=run.path,
        id=sweep_trial() or run_id,
        project=settings.project,
        entity=settings.entity,
        group=settings.group,
        job_type=settings.entry and settings.entry[:_LONGEST_JOB_TYPE],
        mode=settings.mode,
        resume="allow",
        experiment=wandb.run,
    )
    try:
        _ = logger.experiment
    except wandb.Error as error:
        raise LexigraftError(f"W&B could not start: {error} Run `wandb login`, or use --wandb.mode offline.") from None
    return logger


def log_media(trainer: pl.Trainer, vectors: Vectors, rows: list[Row], step: int, prefix: str = "") -> None:
    """Send a table of nearest neighbours and violin plots of the `rows` to any W&B logger. A failure only warns."""
    for logger in _wandb_loggers(trainer):
        try:
            logger.log_metrics({prefix + name: each for name, each in _media(vectors, rows).items()}, step)
        except Exception as error:  # As with a failed score, training goes on.
            log.warning("Plots could not be sent to W&B: %s", error)


def log_summary(trainer: pl.Trainer, stages: Mapping[str, list[Row]], verdicts: list[str]) -> None:
    """Write each stage's scores, with their intervals and coverage, and the verdict to the W&B run's summary."""
    summary: dict[str, Any] = {"verdict": "\n".join(verdicts)} if verdicts else {}
    for stage, rows in stages.items():
        for row in rows:
            name = f"{stage}/{row.logged_name}"
            facts = {"low": row.low, "high": row.high, "covered": row.covered, "total": row.total}
            summary |= {name: row.value} | {f"{name}/{fact}": value for fact, value in facts.items()}
    for logger in _wandb_loggers(trainer):
        logger.experiment.summary.update({name: value for name, value in summary.items() if value is not None})


def log_vectors(trainer: pl.Trainer, run: RunFolder) -> None:
    """Upload the run's vectors and vocabulary file, which has the tokeniser, as a W&B artifact."""
    for logger in _wandb_loggers(trainer):
        import wandb

        artifact = wandb.Artifact(f"vectors-{logger.experiment.id}", type="word-vectors")
        for file in (run.vectors, run.vocabulary):
            artifact.add_file(str(file))
        logger.experiment.log_artifact(artifact)


def _wandb_loggers(trainer: pl.Trainer) -> list[WandbLogger]:
    return [logger for logger in trainer.loggers if isinstance(logger, WandbLogger)]


def _media(vectors: Vectors, rows: list[Row]) -> dict[str, Any]:
    """Build the W&B table of some sample words' nearest neighbours and, if the rows allow one, a violin plot."""
    import wandb

    from lexigraft.report.plots import violins

    words = probe_words(vectors.vocabulary)
    nearest = zip(words, vectors.most_similar_each(words, 8))
    table = [[word, other, cosine] for word, own in nearest for other, cosine in own]
    media: dict[str, Any] = {"neighbours": wandb.Table(columns=["word", "neighbour", "cosine"], data=table)}
    if drawn := violins(rows):
        media["distances/violins"] = wandb.Image(drawn[0][0])
    return media
