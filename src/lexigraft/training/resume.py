"""Which recipe a run continues with, and what may differ from when it began."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from lexigraft.console import quiet
from lexigraft.errors import LexigraftError
from lexigraft.io.file_options import split_options
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.load import is_named
from lexigraft.training.continuing import carried_options
from lexigraft.training.recipe import Recipe, default_recipe, load_recipe

# These do not alter the weights.
_FREE = ("checkpoint.every_seconds", "trainer.enable_progress_bar", "trainer.timeout", "evaluation.full", "wandb.")
_PATHS = (
    "lexicon", "context_lexicon", "exclude_pairs", "exclude_words", "pretrained", "continue_from", "teacher",
    "similarity", "ranking", "analogies", "synonyms", "documents", "classification", "sentences",
)  # fmt: skip


class ChangedKnowledge(LexigraftError):
    """A run differs from what is asked for only by the content of a lexicon or a pretrained model."""


def recipe_for(run: RunFolder, config: PathLike | None, options: Mapping[str, Any], resume: bool) -> Recipe:
    """The recipe that is named, or else the run's own, or else that of the run that it continues, or the default."""
    if resume and run.resumable:
        earlier = _earlier_defaults(run)
        with quiet():
            stored = load_recipe(run.config, earlier).flat()
        if stored["continue_from"] and config:
            earlier = carried_options(options.get("continue_from", stored["continue_from"]), config)
        elif not config:
            earlier |= _found_from(run.identity().get("folder"), stored)
        return load_recipe(config or run.config, {**earlier, **options}, former=run.identity()["format_version"] == 1)
    if source := options.get("continue_from"):
        return load_recipe(config or RunFolder(source).config, {**carried_options(source, config), **options})
    return load_recipe(config or default_recipe(options), options)


def _found_from(folder: str | None, stored: dict[str, Any]) -> dict[str, Any]:
    """The options that name files by their way from the folder in which the run began."""

    def found(name: str) -> str:
        there = folder and not is_named(name) and Path(folder, split_options(name)[0]).exists()
        return os.path.join(folder or "", name) if there else name

    moved = _with_paths(stored, found)
    return {key: value for key, value in moved.items() if value != stored[key]}


def _with_paths(values: dict[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    changed = dict(values)
    for key, value in values.items():
        if key == "specialize":
            changed[key] = [_with_paths(step, change) for step in value]
        elif value and key.rpartition(".")[2] in _PATHS:
            changed[key] = change(value) if isinstance(value, str) else list(map(change, value))
    return changed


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
    # A file may be reached by another way. Its content is compared below.
    stored, present = (_with_paths(each, os.path.basename) for each in (stored, recipe.flat()))
    changes = [
        f"{key} was {stored.get(key)} and is now {value}"
        for key, value in present.items()
        if stored.get(key) != value and not key.startswith(tuple(free))
    ]
    before = run.identity()["inputs"]
    changed = [name for name, value in (inputs or {}).items() if before.get(name, value) != value]
    if changes or changed:
        kind = LexigraftError if changes or "corpus" in changed else ChangedKnowledge
        changes += [f"the {name} has changed" for name in changed]
        raise kind(f"{run.path} cannot be resumed: {'; '.join(changes[:6])}. Restore what changed, or start a new run.")
