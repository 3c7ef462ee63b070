"""The choice of recipe for a new, resumed or continued run, and the checks that a run may be resumed."""

import inspect
import os
import re
from collections.abc import Container, Mapping
from typing import Any

from lexigraft.errors import LexigraftError, require
from lexigraft.io.file_options import split_options
from lexigraft.io.locations import CONFIGS
from lexigraft.io.sources import PathLike
from lexigraft.options import map_file_names
from lexigraft.resources.recipes import locate_config
from lexigraft.runs.folder import RunFolder
from lexigraft.runs.lexicons import relocate_files
from lexigraft.runs.recipe import CURRENT_RELEASE, Origin, Recipe, load_recipe, names_language
from lexigraft.training.continuing import inherited_options

# Options that do not affect the weights, and so may change when a run is resumed.
_CHANGEABLE_OPTIONS = (
    "checkpoint.every_seconds",
    "trainer.enable_progress_bar",
    "trainer.log_every_n_steps",
    "trainer.timeout",
    "evaluation.full",
    "wandb.",
    "continue_from",  # The earlier run is identified by its fingerprint, so its path may change.
    "lexicon_formats",
    "model.log_sentences",
)
_LIGHTNING_CLASS_PATH = re.compile(
    r"(?:(?:pytorch_lightning|lightning\.pytorch)\.(?:callbacks|loggers)\.(?:[a-z_]+\.)?)?(\w+)"
)


class ChangedKnowledge(LexigraftError):
    """The error for a run that cannot be resumed only because a lexicon or a pretrained model has changed."""


def recipe_for(
    run: RunFolder, config: PathLike | None, options: Mapping[str, Any], resume: bool, origin: Origin = CURRENT_RELEASE
) -> Recipe:
    """Load the recipe to train with, and apply `options` to it.

    It is `config` if that is given, or else the run's own when resuming, or else that of the run being continued, or
    else the default. A resumed or continued run also keeps some of its earlier options.
    """
    if resume and run.resumable:
        stored, identity = load_recipe(run.config), run.identity()
        origin = origin._replace(**identity["origin"])
        earlier = {name: stored.flat()[name] for name in (*origin.kept, "lexicon_formats", "lexicon_rules")}
        if config and not names_language(config, origin):  # It may have been detected.
            earlier["corpus.language"] = stored.corpus.language
        if config and origin.steps and _has_the_same_shipped_steps(config, stored, origin):
            earlier["specialize"] = stored.flat()["specialize"]  # The steps' defaults may differ in this release.
        own = relocate_files(stored, run, identity, take_changed=True)
        if own.continue_from and config:
            earlier |= inherited_options(options.get("continue_from", own.continue_from), config, options)
        elif not config:
            earlier = own.flat()
        return load_recipe(config or run.config, {**earlier, **options}, origin)
    if source := options.get("continue_from"):
        carried = inherited_options(source, config, options)
        return load_recipe(config or RunFolder(source).config, {**carried, **options}, origin)
    return load_recipe(config, options, origin)


def _has_the_same_shipped_steps(config: PathLike, stored: Recipe, origin: Origin) -> bool:
    """Return whether `config` is a built-in recipe whose post-training steps have the same methods as `stored`."""
    if locate_config(config).parent != CONFIGS:
        return False
    theirs, ours = ([step.method for step in each.specialize] for each in (load_recipe(config, {}, origin), stored))
    return theirs == ours


def check_resumable(run: RunFolder, recipe: Recipe, inputs: dict[str, str] | None = None) -> None:
    """Raise an error if the recipe, or the fingerprints in `inputs`, differ from those that the run started with.

    Options that do not affect the weights may differ. Corpus options are compared only when `inputs` is given.
    """
    free = list(_CHANGEABLE_OPTIONS)
    if not recipe.deterministic:
        free.append("model.threads")
    if inputs is None:  # The corpus's own settings are known only once it is open.
        free.append("corpus.")
    first = load_recipe(run.config)

    def comparable(name: str) -> str:
        """Reduce a file's name to its base name, so that the same file compares equal under another path.

        Reading options are dropped too if the run recorded the file's format, since a file that an earlier release read
        may need its columns named.
        """
        bare = os.path.basename(split_options(name)[0])
        return bare if bare in first.lexicon_formats else os.path.basename(name)

    stored, present = (map_file_names(each, comparable).flat() for each in (first, recipe))
    changes = [
        f"{key} was {stored.get(key)} and is now {value}"
        for key, value in present.items()
        if stored.get(key) != value and not key.startswith(tuple(free))
    ]
    before = run.identity()["inputs"]
    changed = [name for name, value in (inputs or {}).items() if before.get(name, value) != value]
    if changes or changed:
        kind = LexigraftError if changes or changed == ["corpus"] else ChangedKnowledge
        changes += [f"the {name} has changed" for name in changed]
        if changed == ["corpus"]:
            changes.append("the run's prepared corpus was not found, and this text does not reproduce it")
        raise kind(
            f"{run.path} cannot be resumed: {'; '.join(changes[:6])}. Restore what changed, or keep what the run has "
            f"learned with `--continue_from {run.path}` and another --out, or with `lexigraft export`."
        )


def refuse_stored_code(recipe: Recipe, named: Container[str], run: RunFolder) -> None:
    """Raise an error if the run's stored `recipe` has a callback or logger that is not one of Lightning's classes.

    Such a class could run any code. An option that the user has `named` again in this command is trusted.
    """
    for option in ("callbacks", "logger"):
        if f"trainer.{option}" not in named:
            for entry in getattr(recipe.trainer, option):
                require(
                    _is_lightning_class(entry),
                    f"{run.config} names the class_path {entry.get('class_path')}, which would run code. If you trust "
                    f"it, resume with the --config that the run began with, or with --config {run.config}.",
                )


def _is_lightning_class(entry: dict[str, Any]) -> bool:
    """Return whether a recipe's entry names one of Lightning's callbacks or loggers, with no class or callable
    argument.
    """
    from pytorch_lightning import callbacks, loggers

    found = _LIGHTNING_CLASS_PATH.fullmatch(str(entry.get("class_path")))
    kind = found and (getattr(callbacks, found[1], None) or getattr(loggers, found[1], None))
    arguments = entry.get("init_args") or {}
    if not (isinstance(kind, type) and isinstance(arguments, dict)) or entry.keys() - {"class_path", "init_args"}:
        return False
    constructors = [inspect.signature(vars(each)["__init__"]) for each in kind.__mro__ if "__init__" in vars(each)]
    hints = [
        str(each.parameters[name].annotation) for each in constructors for name in arguments if name in each.parameters
    ]
    return "class_path" not in str(arguments) and not any(re.search(r"Callable|_FN|[Tt]ype\[", hint) for hint in hints)
