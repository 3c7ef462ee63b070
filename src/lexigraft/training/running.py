"""Carrying out a recipe: prepare, fit and finish."""

import os
import signal
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import pytorch_lightning as pl
from pytorch_lightning.utilities.exceptions import SIGTERMException

from lexigraft.console import log, quiet
from lexigraft.corpus.inputs import CorpusInput
from lexigraft.corpus.store import Corpus
from lexigraft.errors import Interrupted
from lexigraft.files.atomic import sole_writer
from lexigraft.training.assembly import data_and_model, make_trainer, tidy_lightning
from lexigraft.training.dashboard import start_wandb
from lexigraft.training.finishing import Finishing
from lexigraft.training.history import History
from lexigraft.training.inputs import corpus_for, fingerprints
from lexigraft.training.loading import load_vectors
from lexigraft.training.recipe import Recipe
from lexigraft.training.run_folder import RunFolder
from lexigraft.training.saving import Saving
from lexigraft.training.scoring import Evaluation
from lexigraft.vectors.table import Vectors


def run_recipe(
    given: CorpusInput | Corpus,
    recipe: Recipe,
    run: RunFolder,
    asked: Mapping[str, Any],
    resume: bool,
    overwrite: bool,
) -> Vectors:
    """Every rank runs this. Only rank 0 claims the folder, evaluates and writes."""
    with ExitStack() as stack:
        stack.enter_context(tidy_lightning())
        scoring, history = Evaluation(recipe.evaluation), History(run, recipe.trainer.enable_progress_bar)
        trainer = make_trainer(recipe, [scoring, history, Saving(run, recipe.checkpoint)])
        leading = trainer.is_global_zero
        stack.enter_context(_claimed(run, resume, overwrite) if leading else quiet())
        resuming = resume and run.started
        if resuming:
            run.check_same(recipe)
        corpus = corpus_for(given, recipe, dict(asked))
        recipe = replace(recipe, corpus=corpus.settings)
        if resuming:
            run.check_same(recipe, fingerprints(recipe, corpus))
            if run.finished:
                log.info("%s is already finished.", run.path)
                return load_vectors(run.path)
        data, model = data_and_model(recipe, corpus)
        if leading:
            scoring._read_data(data._words, corpus)
            finishing = Finishing(recipe, run, data, scoring)
            if not resuming:
                run.begin(recipe, fingerprints(recipe, corpus), dict(asked))
            if recipe.wandb.mode != "disabled":
                stack.enter_context(_logging_to_wandb(trainer, recipe, run))
        checkpoint = run.last if resuming and run.last.is_file() else None
        log.info("%s %s on %s.", "Resuming" if checkpoint else "Training", recipe.method, corpus._summary())
        try:
            trainer.fit(model, datamodule=data, ckpt_path=checkpoint, weights_only=True)
        except SIGTERMException:  # It came before `Saving` took the signal over, and would exit with 0.
            raise Interrupted("Stopped. Continue with --resume.", signal.SIGTERM) from None
        return finishing.finish(model, history.epochs, trainer) if leading else model.vectors()


@contextmanager
def _claimed(run: RunFolder, resume: bool, overwrite: bool) -> Iterator[None]:
    created = not run.path.exists()
    with sole_writer(run.path):
        try:
            run.check_free(resume, overwrite)
            yield
        finally:
            # A run that was refused leaves nothing behind.
            if created and set(os.listdir(run.path)) <= {".lock"}:
                (run.path / ".lock").unlink(missing_ok=True)
                run.path.rmdir()


@contextmanager
def _logging_to_wandb(trainer: pl.Trainer, recipe: Recipe, run: RunFolder) -> Iterator[None]:
    logger = start_wandb(recipe, run)
    trainer.loggers = [*trainer.loggers, logger]
    failed = True
    try:
        yield
        failed = False
    finally:
        logger.experiment.finish(exit_code=int(failed))
