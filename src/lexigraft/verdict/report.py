"""A run's report: what was trained on what, what that bought, and how to do it again."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from lexigraft.console import counted
from lexigraft.io.file_options import file_name
from lexigraft.options import with_files
from lexigraft.report import html
from lexigraft.report.page import figures_section, lexicon_notes, neighbours_section, scores_section, settings_list
from lexigraft.runs.folder import RunFolder
from lexigraft.runs.recipe import Recipe
from lexigraft.scores.row import Row
from lexigraft.vectors.vectors import Vectors

# A loss that moves by less than this share in an epoch has settled.
_SETTLED = 0.01
_STEP_NAMES = {
    "graft": "the graft",
    "translate": "borrowing through a dictionary",
    "search": "a fit to the documents",
    "distill": "a blend with a pretrained encoder",
}


def write_run_report(
    run: RunFolder,
    recipe: Recipe,
    corpus: str,
    metrics: Mapping[str, Any],
    rows: list[Row],
    sets: Mapping[str, Vectors],
    words: Sequence[str],
) -> None:
    """`corpus` is its summary. `sets` has the vectors before any steps, and last the result, under the run's name."""
    name, text = list(sets)[-1], run.identity()["text"]
    files = ", ".join(dict.fromkeys(map(file_name, text.get("paths", ()))))
    fell = any(row.task == "difference" and (row.high or 0) < 0 for row in rows)
    no_harm = "No score fell beyond chance. Scores see few of your words, so read the neighbours below too."
    opening = [
        _what_was_trained(recipe, files, corpus, metrics),
        *metrics["verdicts"],
        no_harm if metrics["before_steps"] and not fell else "",
        whether_settled(metrics["epochs"]),
    ]
    changed = [[", ".join(map(html.spelt, cell.split(", "))) for cell in row] for row in metrics["most_changed"]]
    facts = {"Text": files, "Lexicons": ", ".join(metrics["lexicons"]), "Command": _shown(text.get("command", ""))}
    facts |= {"Date": text.get("date", "")[:10], "Version of lexigraft": text.get("version", "")}
    parts = [
        html.paragraphs(opening),
        neighbours_section("Your terms, before and after" if len(sets) > 1 else "Your terms", words, sets),
        html.section("The common words whose neighbours changed most", html.table(["word", *sets], changed)),
        scores_section(rows, lexicon_notes(metrics["lexicon_pairs"])),
        figures_section({name: metrics["epochs"]}, rows),
        html.section(
            "To repeat this run",
            html.facts(facts),
            html.folded("Every setting", settings_list(with_files(recipe, file_name).flat())),
        ),
    ]
    html.write_page(run.report, name, parts)


def whether_settled(epochs: Sequence[Mapping[str, Any]]) -> str:
    key = next((key for key in ("val_loss", "train_loss") if epochs and key in epochs[-1]), "")
    losses = [record[key] for record in epochs if key in record]
    if len(losses) < 2 or min(losses) <= 0:
        return "Too few epochs were scored to tell whether training had settled."
    name = "the loss on held-out text" if key == "val_loss" else "the loss"
    fall, above_best = 1 - losses[-1] / losses[-2], losses[-1] / min(losses) - 1
    if above_best > _SETTLED:
        return f"Training did not settle: {name} ended {above_best:.1%} above its lowest. Fewer epochs may be better."
    if fall > _SETTLED:
        return f"Training had not settled: {name} still fell by {fall:.1%} in the last epoch. More epochs may help."
    return f"Training had settled: {name} moved by {abs(fall):.1%} in the last epoch."


def _what_was_trained(recipe: Recipe, files: str, corpus: str, metrics: Mapping[str, Any]) -> str:
    model = {"skipgram": "Skip-gram", "cbow": "CBOW"}.get(vars(recipe.model).get("objective", ""), "Struct2Seq")
    epochs = counted(metrics["epochs"][-1]["epoch"] if metrics["epochs"] else 0, "epoch")
    steps = ", then ".join(_STEP_NAMES.get(step.method, f"the step {step.method}") for step in recipe.specialize)
    lexicons = " and ".join(metrics["lexicons"])
    return " ".join(
        filter(
            None,
            [
                f"{model} was trained for {epochs} on {files or 'a text'}: {corpus}.",
                steps and f"Then came {steps}.",
                lexicons and f"The knowledge is from {lexicons}.",
            ],
        )
    )


def _shown(command: str) -> str:
    """Without the folders above its files. A shipped recipe's name, such as `thesis/skipgram`, is no path."""
    if command.startswith("lexigraft.train("):
        return re.sub(r"'([^']*)'", lambda quoted: repr(file_name(quoted[1])), command)
    return shlex.join(
        word if before == "--config" and not os.path.exists(word) else file_name(word) if os.sep in word else word
        for before, word in pairwise(["", *shlex.split(command)])
    )
