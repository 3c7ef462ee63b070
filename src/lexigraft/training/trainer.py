"""Construction of a Lightning Trainer from a recipe."""

import logging
from argparse import ArgumentError
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from jsonargparse import ArgumentParser
from lightning_fabric.utilities.exceptions import MisconfigurationException
from pytorch_lightning.callbacks import Checkpoint
from pytorch_lightning.loggers import Logger
from pytorch_lightning.plugins.environments import LightningEnvironment, SLURMEnvironment
from pytorch_lightning.plugins.io import CheckpointIO
from pytorch_lightning.strategies import DDPStrategy

from lexigraft.console import quiet
from lexigraft.errors import LexigraftError
from lexigraft.io.checkpoints import read_checkpoint, write_checkpoint
from lexigraft.runs.recipe import Recipe
from lexigraft.training.launchers import check_process_count, slurm_role

# The file in which a forked rank passes its bare weights back to the main process.
_FORKED_WEIGHTS = ".temp.ckpt"


def make_trainer(recipe: Recipe, callbacks: list[pl.Callback]) -> pl.Trainer:
    """Build the Trainer from the recipe, adding `callbacks` to its own, and check it against the launcher."""
    options = asdict(recipe.trainer)
    del options["enable_progress_bar"], options["timeout_minutes"]
    callbacks = _instantiate(options.pop("callbacks"), pl.Callback) + callbacks
    loggers = _instantiate(options.pop("logger"), Logger)
    if options["accelerator"] == "auto" and not torch.cuda.is_available():
        options["accelerator"] = "cpu"  # Apple's GPU is used only when named.
    plugins: list[Any] = [AtomicCheckpointIO()]
    role = slurm_role(recipe.trainer)
    try:
        if role:
            plugins.append(SLURMEnvironment() if role == "rank" else LightningEnvironment())
        trainer = pl.Trainer(
            **options,
            callbacks=callbacks,
            logger=loggers or False,
            plugins=plugins,
            deterministic=recipe.deterministic or None,
            enable_checkpointing=any(isinstance(each, Checkpoint) for each in callbacks),
            enable_progress_bar=False,
            enable_model_summary=False,
            num_sanity_val_steps=0,
            use_distributed_sampler=False,
            enable_autolog_hparams=False,  # The loggers get the whole recipe.
        )
    except (MisconfigurationException, ValueError, TypeError, RuntimeError) as error:
        raise LexigraftError(f"The trainer's settings cannot be used: {error}") from None
    check_process_count(recipe.trainer, trainer.num_devices)
    if isinstance(trainer.strategy, DDPStrategy):
        # The public way to set the timeout is to pass a strategy, but Lightning should choose that.
        trainer.strategy._timeout = timedelta(minutes=recipe.trainer.timeout_minutes)  # noqa: SLF001
    return trainer


@contextmanager
def tidy_lightning() -> Iterator[None]:
    """Hide Lightning's info messages in the `with` block, then restore torch's thread count and deterministic mode."""
    threads, deterministic = torch.get_num_threads(), torch.are_deterministic_algorithms_enabled()
    try:
        with quiet("pytorch_lightning", "lightning_fabric", level=logging.WARNING):
            yield
    finally:
        torch.set_num_threads(threads)
        if torch.are_deterministic_algorithms_enabled() != deterministic:
            torch.use_deterministic_algorithms(deterministic)


def _instantiate(entries: list[dict[str, Any]], base: type) -> list[Any]:
    """Instantiate a recipe's `class_path` and `init_args` entries, which must name subclasses of `base`."""
    if not entries:
        return []
    parser = ArgumentParser(exit_on_error=False)
    parser.add_argument("--entries", type=list[base])  # type: ignore[valid-type]
    try:
        return list(parser.instantiate(parser.parse_object({"entries": entries})).entries)
    except (ArgumentError, MisconfigurationException, TypeError, ValueError, ImportError) as error:
        raise LexigraftError(f"A {base.__name__.lower()} in the recipe could not be created: {error}") from None


class AtomicCheckpointIO(CheckpointIO):
    """A plugin that writes checkpoints atomically, and reads them without unpickling objects.

    Lightning's own writer goes through the temporary folder, which may be on another file system.
    """

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        write_checkpoint(checkpoint, Path(path))

    def load_checkpoint(self, path: Any, map_location: Any = None, weights_only: bool | None = None) -> dict[str, Any]:
        """Read a lexigraft checkpoint, or the bare weights that a forked rank passes back."""
        if Path(path).name == _FORKED_WEIGHTS:
            return dict(torch.load(path, weights_only=True))
        return read_checkpoint(path)

    def remove_checkpoint(self, path: Any) -> None:
        Path(path).unlink(missing_ok=True)
