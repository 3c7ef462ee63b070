"""Flags such as `--model.dim`, which change a recipe."""

import argparse
from typing import Any

from lexigraft.cli.flags import Parser
from lexigraft.training.recipe import Recipe, load_recipe, option_suggestion, sections_of
from lexigraft.training.run_folder import RunFolder


def recipe_named_in(arguments: list[str]) -> Recipe:
    """The recipe decides which flags there are, so it is found first."""
    finder = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for flag in ("--config", "--out"):
        finder.add_argument(flag, nargs="?")
    found, rest = finder.parse_known_args(arguments)
    return load_recipe(found.config or RunFolder(found.out or "").default_recipe("--resume" in rest))


def add_recipe_flags(parser: Parser, recipe: Recipe | None) -> None:
    """With no `recipe`, the flags of both methods."""
    added: dict[str, set[str]] = {}
    for method in [recipe.method] if recipe else ["skipgram", "struct2seq"]:
        for section, kind in sections_of(method).items():
            if set(vars(kind)["__dataclass_fields__"]) - added.setdefault(section, set()):
                parser.add_settings(kind, f"{section}.", added[section], getattr(recipe, section, None))
                added[section].update(vars(kind)["__dataclass_fields__"])
    # Messages about a corpus name its options as `prepare` does.
    for name in sorted(added["corpus"] - {"seed"}):
        parser.add(f"--{name}", dest=f"corpus.{name}", help=argparse.SUPPRESS)
    parser.add("--lexicon", dest="data.lexicon", nargs="+", action="extend", help=argparse.SUPPRESS)
    parser.add("--similarity", dest="evaluation.similarity", nargs="+", action="extend", help=argparse.SUPPRESS)
    parser.add("--documents", dest="evaluation.documents", help=argparse.SUPPRESS)
    parser.suggest = option_suggestion


def read_with_options(parser: Parser, arguments: list[str]) -> dict[str, Any]:
    given = parser.read(arguments)
    options = {name: given.pop(name) for name in list(given) if "." in name}
    return {**given, "options": options}
