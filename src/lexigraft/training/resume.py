"""Which recipe a run continues with, and what may differ from when it began."""

from collections.abc import Mapping
from typing import Any

from lexigraft.console import quiet
from lexigraft.errors import require
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.sources import PathLike
from lexigraft.training.recipe import DEFAULT_RECIPE, Recipe, load_recipe

# These do not alter the weights.
_FREE = ("checkpoint.every_seconds", "trainer.enable_progress_bar", "evaluation.full", "wandb.")


def recipe_for(run: RunFolder, config: PathLike | None, options: Mapping[str, Any], resume: bool) -> Recipe:
    """The recipe that is named, or else the run's own, or else the default."""
    if resume and run.started:
        return load_recipe(config or run.config, {**_earlier_defaults(run), **options})
    return load_recipe(config or DEFAULT_RECIPE, options)


def _earlier_defaults(run: RunFolder) -> dict[str, Any]:
    """A run of version 1 goes on cutting its text as it began to."""
    if run.identity()["format_version"] > 1:
        return {}
    stored = load_recipe(run.config).corpus
    return {"corpus.word_rules": 1, "corpus.tokenizer": stored.tokenizer, "corpus.mask_digits": stored.mask_digits}


def check_same(run: RunFolder, recipe: Recipe, inputs: dict[str, str] | None = None) -> None:
    """Refuse to resume with other settings or, once they are known, other inputs."""
    free = list(_FREE)
    if not recipe.deterministic:
        free.append("model.threads")
    if inputs is None:  # The corpus's own settings are known only once it is open.
        free.append("corpus.")
    with quiet():
        stored = load_recipe(run.config, _earlier_defaults(run)).flat()
    changes = [
        f"{key} was {stored.get(key)} and is now {value}"
        for key, value in recipe.flat().items()
        if stored.get(key) != value and not key.startswith(tuple(free))
    ]
    before = run.identity()["inputs"]
    changes += [f"the {name} has changed" for name, value in (inputs or {}).items() if before.get(name, value) != value]
    require(
        not changes,
        f"{run.path} cannot be resumed: {'; '.join(changes[:6])}. Restore what changed, or start a new run.",
    )
