"""From a corpus and a recipe to a model in memory. Nothing is written or printed."""

import logging
import signal
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

import pytorch_lightning as pl
from pytorch_lightning.utilities.exceptions import SIGTERMException

from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import Interrupted
from lexigraft.models.datamodule import CorpusDataModule
from lexigraft.models.methods import METHODS
from lexigraft.models.module import VectorModule
from lexigraft.specialization.step import Step, StepInputs
from lexigraft.specialization.steps import make_step
from lexigraft.training.knowledge import lexicon_encoding, planned_steps
from lexigraft.training.recipe import Recipe
from lexigraft.training.trainer import make_trainer, tidy_lightning
from lexigraft.vectors.vectors import Vectors

log = logging.getLogger(__name__)


class Fitted(NamedTuple):
    """A recipe's data and model, and the steps that follow training. Only the first rank has the steps."""

    data: CorpusDataModule
    model: VectorModule
    steps: list[Step]
    seed: int

    def vectors(self) -> Vectors:
        """The model's vectors, after the steps."""
        vectors = self.model.vectors()
        for step in self.steps:
            vectors = step.apply(vectors, self.seed)
        return vectors


def fit(
    corpus: Corpus,
    recipe: Recipe,
    trainer: pl.Trainer | None = None,
    checkpoint: Path | None = None,
    when_ready: Callable[[CorpusDataModule], None] | None = None,
) -> Fitted:
    """Train, from `checkpoint` if there is one. `when_ready` is called once every input has been accepted."""
    with tidy_lightning():
        trainer = trainer or make_trainer(recipe, [])
        method = METHODS[recipe.method]
        data = resolve_name(method.data_class)(corpus, recipe.data, seed=recipe.seed)
        model = resolve_name(method.model_class)(data.vocabulary, recipe.model, seed=recipe.seed)
        steps = _steps(recipe, data) if trainer.is_global_zero else []
        if when_ready:
            when_ready(data)
        log.info("%s %s on %s.", "Resuming" if checkpoint else "Training", recipe.method, corpus.summary())
        try:
            trainer.fit(model, datamodule=data, ckpt_path=checkpoint, weights_only=True)
        except SIGTERMException:  # Lightning's own handler would exit with 0.
            raise Interrupted("Stopped. Continue with --resume.", signal.SIGTERM) from None
    return Fitted(data, model, steps, recipe.seed)


def _steps(recipe: Recipe, data: CorpusDataModule) -> list[Step]:
    inputs = StepInputs(data.words, None, lexicon_encoding(recipe))
    return [make_step(settings, inputs) for settings in planned_steps(recipe)]
