"""Building a recipe's Lightning objects."""

import logging
import warnings
from argparse import ArgumentError
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import pytorch_lightning as pl
import torch
from lightning_fabric.utilities.exceptions import MisconfigurationException
from pytorch_lightning.loggers import Logger
from pytorch_lightning.plugins.environments import SLURMEnvironment

from lexigraft.corpus.store import Corpus
from lexigraft.errors import LexigraftError
from lexigraft.fitting.checkpoints import AtomicCheckpointIO
from lexigraft.fitting.datamodule import CorpusDataModule
from lexigraft.fitting.module import VectorModule
from lexigraft.skipgram.settings import PairSettings, SkipGramSettings
from lexigraft.struct2seq.settings import Struct2SeqSettings, TreeSettings
from lexigraft.training.recipe import Recipe


def data_and_model(recipe: Recipe, corpus: Corpus) -> tuple[CorpusDataModule, VectorModule]:
    if isinstance(recipe.data, PairSettings) and isinstance(recipe.model, SkipGramSettings):
        from lexigraft.skipgram.data import SkipGramDataModule
        from lexigraft.skipgram.module import SkipGram

        pairs = SkipGramDataModule(corpus, recipe.data, seed=recipe.seed)
        return pairs, SkipGram(pairs.vocabulary, recipe.model, seed=recipe.seed)
    from lexigraft.struct2seq.data import TreeDataModule
    from lexigraft.struct2seq.module import Struct2Seq

    assert isinstance(recipe.data, TreeSettings) and isinstance(recipe.model, Struct2SeqSettings)
    trees = TreeDataModule(corpus, recipe.data, seed=recipe.seed)
    return trees, Struct2Seq(trees.vocabulary, recipe.model, seed=recipe.seed)


def make_trainer(recipe: Recipe, callbacks: list[pl.Callback]) -> pl.Trainer:
    options = asdict(recipe.trainer)
    del options["enable_progress_bar"]
    callbacks = _instances(options.pop("callbacks"), pl.Callback) + callbacks
    loggers = _instances(options.pop("logger"), Logger)
    if options["accelerator"] == "auto" and not torch.cuda.is_available():
        options["accelerator"] = "cpu"  # Apple's GPU is used only when named.
    # Lightning's requeueing would keep checkpoints of its own beside the run's.
    plugins: list[Any] = [
        AtomicCheckpointIO(),
        *[SLURMEnvironment(auto_requeue=False)] * SLURMEnvironment.detect(),
    ]
    try:
        return pl.Trainer(
            **options,
            callbacks=callbacks,
            logger=loggers or False,
            plugins=plugins,
            deterministic=recipe.deterministic or None,
            enable_progress_bar=False,
            enable_model_summary=False,
            num_sanity_val_steps=0,
            use_distributed_sampler=False,
            log_every_n_steps=1,
        )
    except (MisconfigurationException, ValueError, TypeError) as error:
        raise LexigraftError(f"The trainer's settings cannot be used: {error}") from None


@contextmanager
def tidy_lightning() -> Iterator[None]:
    """Hide Lightning's tips, and undo what a run sets for the whole process."""
    loggers = [logging.getLogger(name) for name in ("pytorch_lightning", "lightning_fabric")]
    levels, threads = [each.level for each in loggers], torch.get_num_threads()
    deterministic = torch.are_deterministic_algorithms_enabled()
    try:
        for each in loggers:
            each.setLevel(logging.WARNING)
        with warnings.catch_warnings():
            for message in (
                ".*LeafSpec",
                "GPU available but not used",
                ".*resuming from a checkpoint that ended before",
                "Total length of `list` across ranks is zero",
            ):
                warnings.filterwarnings("ignore", message)
            yield
    finally:
        for each, level in zip(loggers, levels):
            each.setLevel(level)
        torch.set_num_threads(threads)
        if torch.are_deterministic_algorithms_enabled() != deterministic:
            torch.use_deterministic_algorithms(deterministic)


def _instances(entries: list[dict[str, Any]], base: type) -> list[Any]:
    if not entries:
        return []
    from jsonargparse import ArgumentParser

    parser = ArgumentParser(exit_on_error=False)
    parser.add_argument("--entries", type=list[base])  # type: ignore[valid-type]
    try:
        return list(parser.instantiate_classes(parser.parse_object({"entries": entries})).entries)
    except (ArgumentError, MisconfigurationException, TypeError, ValueError, ImportError) as error:
        raise LexigraftError(f"A {base.__name__.lower()} of the recipe could not be made: {error}") from None
