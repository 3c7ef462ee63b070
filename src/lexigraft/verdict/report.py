"""A run's report: the verdict, the evidence for it, and how to do the run again."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lexigraft.console import pluralize
from lexigraft.io.file_options import distinct_tails, file_name, split_options
from lexigraft.options import map_file_names
from lexigraft.report import html
from lexigraft.report.page import figures_section, lexicon_notes, neighbours_section, scores_section, settings_list
from lexigraft.results import methods_paragraph
from lexigraft.runs.folder import RunFolder
from lexigraft.runs.methods import describe_recipe
from lexigraft.runs.recipe import Recipe
from lexigraft.scores.differences import change_key, change_verdict
from lexigraft.scores.row import Row
from lexigraft.scores.titles import score_name
from lexigraft.vectors.vectors import Vectors
from lexigraft.verdict.ablation import Gain
from lexigraft.verdict.verdict import LISTED, LexiconVerdict, Verdict, source_before_steps

# A loss that moves by less than this share in an epoch has settled.
_SETTLED = 0.01
_FINISHED = "finished vectors"
_AGAIN = "-again"
_GAINS = (
    "Each lexicon is compared with the same run without that lexicon. A higher score is better, and 1 is the best. "
    "Brackets hold a difference's 95% interval."
)


def write_run_report(
    run: RunFolder,
    recipe: Recipe,
    metrics: Mapping[str, Any],
    verdict: Verdict,
    rows: list[Row],
    sets: Mapping[str, Vectors],
    words: Sequence[str],
) -> None:
    """Write the run's page.

    Args:
        run: The run's folder.
        recipe: Its settings.
        metrics: The content of its metrics.json.
        verdict: Its verdict.
        rows: The scores of each stage, and their changes.
        sets: The vectors from before any steps, and last the result, under the run's name.
        words: The words whose neighbours are shown.
    """
    *before, name = sets
    columns = dict(zip([*before, _FINISHED], sets.values()))
    final = {Row(**row).vectors for row in (*metrics["final"], *metrics["changes"])}
    rows = [
        replace(row, vectors=row.vectors.replace(name, _FINISHED, 1)) if row.vectors in final else row for row in rows
    ]
    changed = [[", ".join(map(html.display_word, cell.split(", "))) for cell in row] for row in metrics["most_changed"]]
    methods = describe_recipe(recipe, metrics)
    shown = "Each of these terms is shown with its nearest words. Scores see few of your words, so read these too."
    has_gains = any(each.checks for each in verdict.lexicons)
    parts = [
        html.verdict(verdict.summary, _limits(verdict, has_gains or bool(metrics["changes"]))),
        html.section(
            "What each lexicon did",
            html.paragraphs([_GAINS] if has_gains else []),
            *map(_lexicon_part, verdict.lexicons),
        ),
        neighbours_section("Your terms, before and after" if before else "Your terms", words, columns, shown),
        html.section("The common words whose neighbours changed most", html.table(["word", *columns], changed)),
        html.section("Also worth knowing", html.paragraphs([*verdict.notes, whether_settled(metrics["epochs"])])),
        scores_section(rows, lexicon_notes(metrics["lexicon_pairs"]), _what_scores_compare(recipe, metrics)),
        figures_section({name: metrics["epochs"]}, rows),
        html.section("Methods", html.paragraphs([methods_paragraph(methods.sentences, None, methods.papers)])),
        _how_to_repeat(run.identity(), recipe, metrics),
    ]
    html.write_page(run.report, name, parts)


def whether_settled(epochs: Sequence[Mapping[str, Any]]) -> str:
    """Say whether the loss had stopped falling by the last epoch, and what to try if it had not."""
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


def _limits(verdict: Verdict, has_figures: bool) -> list[str]:
    """Return sentences that say what "better" and "worse" mean, and which lexicons the run could not judge on the
    user's terms.
    """
    limits = ["Better and worse mean a difference beyond chance."] if has_figures else []
    if unjudged := [each.title for each in verdict.lexicons if each.is_compared and LISTED not in each.checks]:
        limits.append(
            f"No score shows whether your field's terms that have an entry in {' or '.join(unjudged)} got better. To "
            "measure that, train with a file of word pairs that you have scored, as --evaluation.similarity."
        )
    return limits


def _lexicon_part(lexicon: LexiconVerdict) -> str:
    """Return the HTML for one lexicon: its effect, and a table of each score without it and with it."""
    lines = [_gain_line(subject, gain) for subject, gains in lexicon.checks.items() for gain in gains]
    table = html.table(["measured on", "same run without it", "with it", "difference"], lines)
    return html.subsection(lexicon.title, html.paragraphs([lexicon.effect]), table)


def _gain_line(subject: str, gain: Gain) -> list[html.Cell]:
    """Return a table's row for one gain: what it was measured on, the scores without and with the lexicon, and their
    difference.
    """
    row, mark = gain.change, change_verdict(gain.change)
    return [
        html.Cell(subject.capitalize(), f"{score_name(*change_key(row))} ({pluralize(row.covered, 'item')})"),
        html.Cell(f"{gain.without:.3f}"),
        html.Cell(f"{gain.without + (row.value or 0):.3f}"),
        html.Cell(f"{row.value:+.3f} {mark or 'not clear'}", f"[{row.low:+.3f}, {row.high:+.3f}]", mark),
    ]


def _what_scores_compare(recipe: Recipe, metrics: Mapping[str, Any]) -> str:
    """Return the sentences that say which vectors the tables of scores compare, or nothing if the run had no steps."""
    if not metrics["before_steps"]:
        return ""
    opening = f"These tables compare the finished vectors with those from {source_before_steps(recipe)}."
    if not metrics["without_lexicons"]:
        return opening
    return (
        f"{opening} So a difference here comes from everything that was added, and is no single lexicon's. The column "
        "“vectors with no lexicon” shows how much of it needs none."
    )


def _how_to_repeat(identity: Mapping[str, Any], recipe: Recipe, metrics: Mapping[str, Any]) -> str:
    """Return the HTML section with the command that repeats the run, its inputs, and all its settings."""
    text = identity["text"]
    command = text.get("command", "")
    if command.startswith("lexigraft.train("):
        advice, command = "Call this in Python, with the same text as `corpus`", _portable_call(command, recipe.seed)
    else:
        advice, command = "Run this", _portable_command(command, identity["folder"], recipe.seed)
    advice += (
        ", in a folder that holds the files that it names. Their own folders are left out, as you may share this page."
    )
    if not recipe.deterministic:
        advice += " Training on several threads is not exactly repeatable, so the figures will differ a little."
    size = metrics["text"]
    facts = {
        "Text": ", ".join(dict.fromkeys(map(file_name, text.get("paths", ())))),
        "Size": f"{pluralize(size['words'], 'word')}, with a vocabulary of {size['vocabulary']:,}",
        "Lexicons": ", ".join(metrics["lexicons"]),
        "Date": text.get("date", "")[:10],
        "Version of lexigraft": text.get("version", ""),
    }
    return html.section(
        "To repeat this run",
        html.paragraphs([advice] if command else []),
        html.command(command),
        html.facts(facts),
        html.collapsible("Every setting", settings_list(map_file_names(recipe, file_name).flat())),
    )


def _portable_call(call: str, seed: int) -> str:
    """Rewrite a Python call so that it names no private folder, and replaces no run."""
    call = re.sub(r"out='([^']*)'", lambda out: f"out='{Path(out[1]).name}{_AGAIN}'", call, count=1)
    call = f"{call[:-1]}, seed={seed})" if seed and "'seed':" not in call else call
    return re.sub(r"'([^']*)'", lambda quoted: repr(file_name(quoted[1])), call)


def _portable_command(command: str, folder: str, seed: int) -> str:
    """Rewrite a command that was given in `folder` so that it names no private folder, and replaces no run.

    Files of the same name keep just enough of their folders to be told apart.
    """
    words = shlex.split(command)
    if "--out" not in words:
        return command
    out = words.index("--out") + 1

    def whole(word: str) -> str:
        """Return the absolute path that a word of the command would name, without any `::` options."""
        return os.path.abspath(os.path.join(folder, os.path.expanduser(split_options(word)[0])))

    # A word with a slash may be no path: a shipped recipe such as `thesis/skipgram`, or a value in JSON.
    paths = {
        word: whole(word)
        for word in words[2:out] + words[out + 1 :]
        if word and word[0] not in "[{" and (os.path.isabs(word) or os.path.exists(whole(word)))
    }
    places = list(dict.fromkeys(paths.values()))
    tails = dict(zip(places, distinct_tails(places)))
    shown = [
        tails[paths[word]] + word.removeprefix(split_options(word)[0]) if word in paths else word for word in words
    ]
    shown[out] = f"{Path(whole(words[out])).name}{_AGAIN}"
    return shlex.join(shown + (["--seed", str(seed)] if seed and "--seed" not in words else []))
