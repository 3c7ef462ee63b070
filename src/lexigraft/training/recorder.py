"""What a run keeps of its training: the folder's files, the scores, the report and the W&B log."""

import logging
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import torch

from lexigraft.console import quiet
from lexigraft.corpus.corpus import TERMS
from lexigraft.io.atomic import write_text
from lexigraft.io.checkpoints import read_checkpoint, write_checkpoint
from lexigraft.io.run_folder import RunFolder
from lexigraft.lexicon.holdout import pairs_held
from lexigraft.models.datamodule import CorpusDataModule
from lexigraft.models.methods import load_model
from lexigraft.report.page import lexicon_notes, write_report
from lexigraft.scores.row import Row
from lexigraft.training.callbacks.evaluation import Evaluation, logged_scores
from lexigraft.training.callbacks.history import History
from lexigraft.training.callbacks.saving import Saving
from lexigraft.training.dashboard import logging_to_wandb
from lexigraft.training.fit import Fitted
from lexigraft.training.recipe import Recipe
from lexigraft.training.trainer import make_trainer, tidy_lightning
from lexigraft.vectors.export import write_vectors
from lexigraft.vectors.run_vocabulary import save_vocabulary
from lexigraft.vectors.vectors import Vectors

log = logging.getLogger(__name__)


class Recorder(ExitStack):
    """Owns the run's Trainer. Every rank has one, but only the first claims the folder, evaluates and writes."""

    def __init__(self, run: RunFolder, recipe: Recipe, resume: bool, overwrite: bool) -> None:
        super().__init__()
        self._run = run
        self._scoring = Evaluation(recipe.evaluation)
        self._history = History(run, recipe.trainer.enable_progress_bar)
        with ExitStack() as stack:
            stack.enter_context(tidy_lightning())
            self.trainer = make_trainer(recipe, [self._scoring, self._history, Saving(run, recipe.checkpoint)])
            stack.enter_context(run.claimed(resume, overwrite) if self.trainer.is_global_zero else quiet())
            self.push(stack.pop_all())

    def begin(
        self, recipe: Recipe, identity: tuple[dict[str, str], dict[str, Any]] | None, data: CorpusDataModule
    ) -> None:
        """`identity` is what `RunFolder.begin` keeps of a new run's inputs, or None for a run that is resumed."""
        if not self.trainer.is_global_zero:
            return
        self._scoring.read_data(data.words, data.corpus)
        if identity:
            self._run.begin(recipe.to_yaml(), *identity)
        if recipe.wandb.mode != "disabled":
            self.enter_context(logging_to_wandb(self.trainer, recipe, self._run))

    def finish(self, recipe: Recipe, fitted: Fitted) -> Vectors:
        if not self.trainer.is_global_zero:
            return fitted.model.vectors()
        run, epochs = self._run, self._history.epochs
        if recipe.checkpoint.select:
            fitted = fitted._replace(model=load_model(run.best))
        vectors = fitted.vectors()
        if fitted.steps:
            self._keep_in_checkpoint(vectors)
        save_vocabulary(run, vectors.vocabulary)
        if fitted.data.corpus.settings.phrases:
            write_text(run.terms, (fitted.data.corpus.path / TERMS).read_text("utf-8"))
        write_vectors(vectors, run.vectors, overwrite=True)

        name = run.path.resolve().name
        rows = self._final_scores(recipe, fitted, vectors)
        rows = [replace(row, vectors=f"{name} ({row.vectors})" if row.vectors else name) for row in rows]
        held = self._pairs_held(fitted)
        notes = [f"Corpus: {fitted.data.corpus.summary()}.", *lexicon_notes(held)]
        write_report(run.report, name, rows, {name: vectors}, {name: epochs}, recipe.to_yaml(), notes)
        run.write_metrics(
            finished=True,
            epochs=epochs,
            final=[row.as_dict() for row in rows],
            words_per_epoch=fitted.data.training_words,
            partition=vectors.partition,
            lexicon_pairs=held,
        )
        log.info("Wrote %s and %s.", run.vectors, run.report)
        return vectors

    def _final_scores(self, recipe: Recipe, fitted: Fitted, vectors: Vectors) -> list[Row]:
        rows = self._scoring.rows
        if fitted.steps or recipe.checkpoint.select or recipe.evaluation.full or not rows:
            rows = self._scoring.score(vectors, recipe.evaluation.full)
        scores = logged_scores(rows, "final/")
        for logger in self.trainer.loggers:
            logger.log_metrics(scores, self.trainer.global_step)
            logger.save()
        return rows

    def _keep_in_checkpoint(self, vectors: Vectors) -> None:
        """The checkpoint stands for the run's vectors too."""
        checkpoint = read_checkpoint(self._run.result_checkpoint)
        specialized = {"matrix": torch.from_numpy(vectors.matrix), "partition": vectors.partition}
        checkpoint["lexigraft"]["specialized"] = specialized
        write_checkpoint(checkpoint, self._run.result_checkpoint)

    def _pairs_held(self, fitted: Fitted) -> dict[str, dict[str, int]]:
        lexicons = [*fitted.data.lexicons, *(lexicon for step in fitted.steps for lexicon in step.lexicons)]
        suite = self._scoring.suite
        if not (lexicons and suite):
            return {}
        return {
            each.name: {"held": pairs_held(lexicons, each), "total": len(each.pairs)} for each in suite.data.benchmarks
        }
