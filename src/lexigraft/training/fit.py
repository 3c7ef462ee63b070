"""Training of a model in memory from a corpus and a recipe. Nothing is written or printed."""

import atexit
import re
import signal
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

import pytorch_lightning as pl
from pytorch_lightning.utilities.exceptions import SIGTERMException
from torch import distributed
from torch.multiprocessing import ProcessRaisedException

from lexigraft.console import log, progress
from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import Interrupted, LexigraftError, require
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.models.datamodule import CorpusDataModule
from lexigraft.models.module import VectorModule
from lexigraft.models.word2vec.continuing import ContinuedCorpus, copy_shared_rows, word_counts
from lexigraft.models.word2vec.module import SkipGram
from lexigraft.runs.folder import RunFolder
from lexigraft.runs.recipe import METHODS, Recipe
from lexigraft.runs.run import make_steps
from lexigraft.specialization.step import Step
from lexigraft.training.trainer import make_trainer, tidy_lightning


class TrainingResult(NamedTuple):
    """A recipe's data, model, post-training steps and lexicons. Only the first rank has the steps."""

    data: CorpusDataModule
    model: VectorModule
    steps: list[Step]
    knowledge: Knowledge


def fit(
    corpus: Corpus,
    recipe: Recipe,
    knowledge: Knowledge,
    trainer: pl.Trainer | None = None,
    checkpoint: Path | None = None,
    when_ready: Callable[[TrainingResult], None] | None = None,
) -> TrainingResult:
    """Build the recipe's data, model and post-training steps, train the model, and return them all.

    Training resumes from `checkpoint` if one is given. `when_ready` is called after every input has been validated,
    just before training starts.
    """
    with tidy_lightning():
        trainer = trainer or make_trainer(recipe, [])
        with progress("Setting up", 3) as advance:
            data, model = _data_and_model(corpus, recipe, knowledge)
            advance(2)
            steps = make_steps(recipe, data.words, knowledge, lambda: data.corpus) if trainer.is_global_zero else []
        fitted = TrainingResult(data, model, steps, knowledge)
        if when_ready:
            when_ready(fitted)
        log.info("%s %s on %s.", "Resuming" if checkpoint else "Training", recipe.method, corpus.summary())
        try:
            trainer.fit(model, datamodule=data, ckpt_path=checkpoint, weights_only=True)
        except SIGTERMException:  # Lightning's own handler would exit with 0.
            raise Interrupted("Stopped. Continue with --resume.", signal.SIGTERM) from None
        except ProcessRaisedException as error:  # A forked rank's error comes back as text.
            if own := re.search(r"lexigraft\.errors\.\w+: (.*)", str(error)):
                raise LexigraftError(own[1]) from None
            raise
        finally:
            if distributed.is_available() and distributed.is_initialized():
                atexit.register(_leave_process_group)
    return fitted


def _leave_process_group() -> None:
    """Destroy the distributed process group, so that its threads end before Python shuts down.

    Lightning does this only for NCCL. A gloo thread that frees a tensor during the shutdown aborts its process, and the
    launcher then kills the first rank while that is still writing the run.
    """
    if distributed.is_initialized():
        distributed.destroy_process_group()


def _data_and_model(corpus: Corpus, recipe: Recipe, knowledge: Knowledge) -> tuple[CorpusDataModule, VectorModule]:
    """Build the recipe's DataModule and model. With `continue_from`, start from the earlier run's words and weights."""
    method = METHODS[recipe.method]
    earlier = None
    if recipe.continue_from:
        require(recipe.method == "skipgram", "Only skip-gram and CBOW can continue from a run.")
        earlier = SkipGram.load_from_checkpoint(RunFolder(recipe.continue_from).result_checkpoint)
        corpus = ContinuedCorpus(corpus.path, word_counts(earlier), recipe.corpus.min_count)
    settings = replace(recipe.data, join_terms=False)  # The corpus's terms are already joined.
    lexicon = {"lexicon": knowledge} if recipe.method == "skipgram" else {}
    data = resolve_name(method.data_class)(corpus, settings, seed=recipe.seed, **lexicon)
    data.setup("fit")  # Called early, so that an unusable lexicon is rejected before anything is written.
    model = resolve_name(method.model_class)(data.vocabulary, recipe.model, seed=recipe.seed)
    if earlier:
        copy_shared_rows(model, earlier)
    return data, model
