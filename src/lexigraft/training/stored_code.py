"""Refusing code that only a run's folder names."""

import inspect
import re
from collections.abc import Container
from typing import Any

from lexigraft.errors import require
from lexigraft.io.run_folder import RunFolder
from lexigraft.training.recipe import Recipe

_OF_LIGHTNING = re.compile(r"(?:(?:pytorch_lightning|lightning\.pytorch)\.(?:callbacks|loggers)\.(?:[a-z_]+\.)?)?(\w+)")


def refuse_stored_code(recipe: Recipe, named: Container[str], run: RunFolder) -> None:
    """The `recipe` is the run's own. Only what the command has `named` again may be more than Lightning's classes."""
    for option in ("callbacks", "logger"):
        if f"trainer.{option}" not in named:
            for entry in getattr(recipe.trainer, option):
                require(
                    _is_lightnings_own(entry),
                    f"{run.config} names the class_path {entry.get('class_path')}, which would run code. If you trust "
                    f"it, name it again: resume with the --config that the run began with, or --config {run.config}.",
                )


def _is_lightnings_own(entry: dict[str, Any]) -> bool:
    """Whether it is a class of Lightning's, given no other class and no function to call."""
    from pytorch_lightning import callbacks, loggers

    found = _OF_LIGHTNING.fullmatch(str(entry.get("class_path")))
    kind = found and (getattr(callbacks, found[1], None) or getattr(loggers, found[1], None))
    arguments = entry.get("init_args") or {}
    if not (isinstance(kind, type) and isinstance(arguments, dict)) or entry.keys() - {"class_path", "init_args"}:
        return False
    constructors = [inspect.signature(vars(each)["__init__"]) for each in kind.__mro__ if "__init__" in vars(each)]
    hints = [
        str(each.parameters[name].annotation) for each in constructors for name in arguments if name in each.parameters
    ]
    return "class_path" not in str(arguments) and not any(re.search(r"Callable|_FN|[Tt]ype\[", hint) for hint in hints)
