"""The commands that train, and flags such as `--model.dim`, which change a recipe."""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lexigraft.analysis.neighbors import neighbors
from lexigraft.cli.flags import Parser
from lexigraft.report.terminal import print_brief_scores, print_table, print_wrapped
from lexigraft.resources.samples import write_samples
from lexigraft.runs.folder import RunFolder
from lexigraft.runs.recipe import METHODS, Recipe, option_suggestion, sections_of
from lexigraft.runs.run import Run
from lexigraft.scores.row import Row
from lexigraft.specialization.steps import STEPS
from lexigraft.studies.study import study
from lexigraft.training.demo import demo
from lexigraft.training.launchers import sweep_trial
from lexigraft.training.resume import recipe_for
from lexigraft.training.train import train

_STEP_HELP = (
    "false leaves the graft out. --graft.NAME changes one of its settings, which `lexigraft specialize --help` lists. "
    "Other steps, such as --distill, are switched and set in the same way."
)
_COMMON_FLAGS = (
    "--out",
    "--data.lexicon",
    "--data.dictionary",
    "--corpus.language",
    "--corpus.phrases",
    "--corpus.min_count",
    "--config",
    "--model.dim",
    "--trainer.max_epochs",
    "--evaluation.similarity",
    "--resume",
    "--overwrite",
)
# The lists of scores in metrics.json, with short headings for their columns. The first keeps its own.
_STAGE_HEADINGS = {
    "before_steps": "",
    "without_lexicons": "adjusted, no lexicon",
    "final": "finished",
    "changes": "finished",
}
_STUDY_FLAGS = "--corpus", "--out", "--similarity", "--documents", "--data.lexicon", "--wandb.mode"


def train_shell(arguments: list[str]) -> None:
    """Run `lexigraft train` with these command-line arguments, and print the verdict and the main scores."""
    parser = Parser(train, "CORPUS --out RUN [--config RECIPE|FILE.yaml] [--SECTION.NAME VALUE]")
    parser.add("corpus", nargs="+", metavar="CORPUS")
    parser.add("--out", required=True, metavar="RUN")
    parser.add_keywords(config={"metavar": "RECIPE"}, continue_from={"metavar": "RUN"})
    _add_recipe_flags(parser, _recipe_named_in(arguments))
    parser.shorten_help(_COMMON_FLAGS, arguments)
    given = _read_with_options(parser, arguments)
    if trial := sweep_trial():  # Every trial has the same command.
        given["out"] = Path(given["out"], trial)
    train(**given)
    if _is_first_rank():
        run = Run(given["out"])
        _print_verdict_and_scores(run.metrics)
        print()
        print_wrapped(f"The intervals, the other scores and your terms' neighbours are in {run.folder.report}.")


def study_shell(arguments: list[str]) -> None:
    """Run `lexigraft study` with these command-line arguments, and print its tables."""
    parser = Parser(study, "FILE.yaml --corpus CORPUS --out DIR [--SECTION.NAME VALUE]")
    parser.add("file", metavar="FILE.yaml")
    parser.add("--corpus", nargs="+", default=None)
    parser.add("--out", required=True, metavar="DIR")
    parser.add("--similarity", dest="evaluation.similarity", nargs="+", action="extend", help="Files of scored pairs.")
    parser.add("--documents", dest="evaluation.documents", help="Labelled documents.")
    _add_recipe_flags(parser, None)
    parser.shorten_help(_STUDY_FLAGS, arguments)
    print(Path(study(**_read_with_options(parser, arguments)), "results.md").read_text("utf-8"))


def demo_shell(arguments: list[str]) -> None:
    """Run `lexigraft demo` with these command-line arguments: train on the sample, or only write the sample files."""
    parser = Parser(demo, "[--out RUN | --samples DIR]")
    parser.add("--out", metavar="RUN")
    parser.add("--samples", metavar="DIR", help="Do not train, but write the files that the manual's guides use.")
    parser.add_keywords()
    given = parser.read(arguments)
    if "samples" not in given:
        _run_demo(given)
    elif len(given) > 1:
        parser.error("--samples trains nothing, so it takes no other option.")
    else:
        print(write_samples(given["samples"]))


def _run_demo(given: dict[str, Any]) -> None:
    """Train the demo, and print its verdict, its scores, and a few words' neighbours with and without WordNet."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        given.setdefault("out", Path(scratch, "with WordNet"))
        sets, metrics = demo(**given), Run(given["out"]).metrics
    _print_verdict_and_scores(metrics, only="cosine")
    words = ["large", "begin", "car", "war", "quickly"]
    nearest = [neighbors(vectors, words, topn=4, forms_apart=True) for vectors in sets.values()]
    lines = [[word, *(", ".join(dict(each[word].others)) for each in nearest)] for word in nearest[0]]
    print_table(["nearest to", *sets], lines)


def _print_verdict_and_scores(metrics: dict[str, Any], only: str = "") -> None:
    """Print a run's verdict, and then its main scores whose metric's name contains `only`."""
    for point in metrics.get("summary") or metrics.get("verdicts", []):  # An earlier release wrote no summary.
        print_wrapped(point)
    rows = []
    for stage, heading in _STAGE_HEADINGS.items():
        stage_rows = [Row(**row) for row in metrics.get(stage, []) if only in row["metric"]]
        if heading and stage_rows:
            name = metrics["final" if stage == "changes" else stage][0]["vectors"]
            stage_rows = [replace(row, vectors=row.vectors.replace(name, heading, 1)) for row in stage_rows]
        rows += stage_rows
    print_brief_scores(rows)


def _recipe_named_in(arguments: list[str]) -> Recipe:
    """Load the recipe that the command-line arguments name or resume.

    It is needed before the arguments are parsed, because it decides which flags there are.
    """
    finder = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for flag in ("--config", "--out", "--continue_from"):
        finder.add_argument(flag, nargs="?")
    found, rest = finder.parse_known_args(arguments)
    resume, config = "--resume" in rest, None if found.config == "None" else found.config
    run = RunFolder(found.out or "").training_folder(resume, False)
    moved = {"continue_from": found.continue_from} if resume and run.resumable and found.continue_from else {}
    return recipe_for(run, config, moved, resume)


def _add_recipe_flags(parser: Parser, recipe: Recipe | None) -> None:
    """Add a flag for each option of the `recipe` and of every step. With no recipe, add the flags of every method."""
    for method in [recipe.method] if recipe else METHODS:
        for section, kind in sections_of(method).items():
            parser.add_settings(kind, f"{section}.", values=vars(recipe)[section] if recipe else None)
    for method, step in STEPS.items():
        summary = _STEP_HELP if method == "graft" else argparse.SUPPRESS
        parser.add(f"--{method}", dest=method, metavar="true|false", help=summary)
        parser.add_settings(step.settings, f"{method}.", skip=["method"])
        parser.leave_out_of_help(f"{method}.")
    parser.suggest = option_suggestion


def _read_with_options(parser: Parser, arguments: list[str]) -> dict[str, Any]:
    """Parse the arguments into a function's keywords. Those with a dot, such as `model.dim`, go under `options`."""
    given = parser.read(arguments)
    options = {name: given.pop(name) for name in list(given) if "." in name or name in STEPS}
    return {**given, "options": options}


def _is_first_rank() -> bool:
    """Return whether this process is rank 0, the only one that prints."""
    from pytorch_lightning.utilities import rank_zero_only

    return not getattr(rank_zero_only, "rank", 0)
