"""From the table that training gave to a run's vectors, at its end or from any of its checkpoints."""

import logging
from pathlib import Path
from typing import Any

from lexigraft.errors import LexigraftError, require
from lexigraft.io.fingerprint import content_digest
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.upgrades import RUN
from lexigraft.specialization.step import Step
from lexigraft.training.continuing import with_frozen_words
from lexigraft.training.inputs import knowledge_files
from lexigraft.training.knowledge import knowledge_of, make_steps
from lexigraft.training.recipe import Recipe, load_recipe, stored_recipe
from lexigraft.training.run_files import with_own_files
from lexigraft.training.run_text import corpus_of
from lexigraft.vectors.vectors import Vectors

log = logging.getLogger(__name__)


def final_vectors(trained: Vectors, recipe: Recipe, steps: list[Step]) -> Vectors:
    vectors = trained
    for step in steps:
        vectors = step.apply(vectors, recipe.seed)
    return with_frozen_words(vectors, recipe.continue_from) if recipe.continue_from and recipe.model.freeze else vectors


def after_steps(trained: Vectors, checkpoint: Path, entry: dict[str, Any] | None) -> Vectors:
    """A checkpoint's vectors after the steps of the recipe in its `entry`, or else of the run that it lies in."""
    run = RunFolder.around(checkpoint)
    if entry:
        recipe, identity = stored_recipe(entry["recipe"], checkpoint), RUN.opened(entry["identity"], checkpoint)
    elif run.resumable:
        recipe, identity = load_recipe(run.config), run.identity()
    else:  # It is from the user's own Trainer.
        return trained
    recipe = with_own_files(recipe, run, identity)
    if not recipe.specialize:
        return final_vectors(trained, recipe, [])
    log.info("Applying the recipe's steps to %s.", checkpoint)
    try:
        unchanged = content_digest(knowledge_files(recipe)) == identity["inputs"]["lexicon"]
        require(unchanged, "A lexicon's file has changed since the run began.")
        return final_vectors(
            trained, recipe, make_steps(recipe, trained.vocabulary, knowledge_of(recipe), lambda: corpus_of(run.path))
        )
    except LexigraftError as error:
        hint = " For the text's own vectors, name a --table." if recipe.method == "skipgram" else ""
        raise LexigraftError(f"The recipe's steps cannot be applied to {checkpoint}: {error}{hint}") from None
