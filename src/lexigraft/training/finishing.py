"""What follows the last epoch: specialisation, the vector file, final scores and the report."""

from dataclasses import replace
from typing import Any

import pytorch_lightning as pl
import torch

from lexigraft.console import log
from lexigraft.evaluation.word_pairs import pairs_held
from lexigraft.fitting.checkpoints import AtomicCheckpointIO, read_checkpoint
from lexigraft.fitting.datamodule import CorpusDataModule
from lexigraft.fitting.module import VectorModule
from lexigraft.report.page import lexicon_notes, write_report
from lexigraft.specialization.steps import Step
from lexigraft.training.loading import load_model
from lexigraft.training.recipe import Recipe
from lexigraft.training.run_folder import RunFolder
from lexigraft.training.scoring import Evaluation, logged_scores
from lexigraft.vectors.table import Vectors
from lexigraft.vectors.writing import write_vectors


class Finishing:
    """Made before training, so that a lexicon that cannot be used is refused first."""

    def __init__(self, recipe: Recipe, run: RunFolder, data: CorpusDataModule, scoring: Evaluation) -> None:
        self._recipe, self._run, self._data, self._scoring = recipe, run, data, scoring
        # What is held out of the training lexicon is held out of every step's.
        held_out = {name: getattr(recipe.data, name, []) for name in ("exclude_pairs", "exclude_words")}
        steps = [
            replace(step, **{name: getattr(step, name) + files for name, files in held_out.items()})
            for step in recipe.specialize
        ]
        self._steps = [
            Step(replace(step, language=step.language or recipe.corpus.language), data._words) for step in steps
        ]

    def finish(self, model: VectorModule, epochs: list[dict[str, Any]], trainer: pl.Trainer) -> Vectors:
        recipe, run, scoring = self._recipe, self._run, self._scoring
        vectors = (load_model(run.best) if recipe.checkpoint.select else model).vectors()
        if self._steps:
            vectors = self._specialized(vectors)
        write_vectors(vectors, run.vectors, overwrite=True)
        rows = scoring.rows
        if self._steps or recipe.checkpoint.select or recipe.evaluation.full or not rows:
            rows = scoring._score(vectors, recipe.evaluation.full)
        for logger in trainer.loggers:
            logger.log_metrics(logged_scores(rows, "final/"), trainer.global_step)
            logger.save()
        name = run.path.resolve().name
        rows = [replace(row, vectors=f"{name} ({row.vectors})" if row.vectors else name) for row in rows]
        held = self._pairs_held()
        notes = [f"Corpus: {self._data.corpus._summary()}.", *lexicon_notes(held)]
        write_report(run.report, name, rows, {name: vectors}, {name: epochs}, recipe.to_yaml(), notes)
        run.write_metrics(
            finished=True,
            epochs=epochs,
            final=[row.as_dict() for row in rows],
            words_per_epoch=self._data._training_words,
            partition=vectors.partition,
            lexicon_pairs=held,
        )
        log.info("Wrote %s and %s.", run.vectors, run.report)
        return vectors

    def _specialized(self, vectors: Vectors) -> Vectors:
        for step in self._steps:
            vectors = step.apply(vectors, self._recipe.seed)
        # The checkpoint stands for the run's vectors too.
        path = self._run.result_checkpoint
        checkpoint = read_checkpoint(path)
        checkpoint["lexigraft"]["specialized"] = {
            "matrix": torch.from_numpy(vectors.matrix),
            "partition": vectors.partition,
        }
        AtomicCheckpointIO().save_checkpoint(checkpoint, path)
        return vectors

    def _pairs_held(self) -> dict[str, dict[str, int]]:
        lexicons, suite = (
            [*self._data._lexicons, *(step.lexicon for step in self._steps)],
            self._scoring._suite,
        )
        if not (lexicons and suite):
            return {}
        return {each.name: {"held": pairs_held(lexicons, each), "total": len(each.pairs)} for each in suite.benchmarks}
