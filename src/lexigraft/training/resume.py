"""Which recipe a run continues with, and what may differ from when it began."""

from collections.abc import Mapping
from typing import Any

from lexigraft.errors import require
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.sources import PathLike
from lexigraft.training.recipe import DEFAULT_RECIPE, Recipe, load_recipe

# These do not alter the weights.
_FREE = ("checkpoint.every_seconds", "trainer.enable_progress_bar", "evaluation.full", "wandb.")


def recipe_for(run: RunFolder, config: PathLike | None, options: Mapping[str, Any], resume: bool) -> Recipe:
    """The recipe that is named, or else the run's own, or else the default."""
    if not config and resume and run.started:
        config = run.config
    return load_recipe(config or DEFAULT_RECIPE, options)


def check_same(run: RunFolder, recipe: Recipe, inputs: dict[str, str] | None = None) -> None:
    """Refuse to resume with other settings or, once they are known, other inputs."""
    free = list(_FREE)
    if not recipe.deterministic:
        free.append("model.threads")
    if inputs is None:  # The corpus's own settings are known only once it is open.
        free.append("corpus.")
    stored = load_recipe(run.config).flat()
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
