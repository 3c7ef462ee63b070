"""The HTML report of a study."""

from dataclasses import asdict, replace
from datetime import date
from pathlib import Path
from typing import Any

from lexigraft import __version__
from lexigraft.io.file_options import file_name
from lexigraft.options import map_file_names
from lexigraft.report import html
from lexigraft.report.html import without_folders
from lexigraft.report.page import figures_section, lexicon_notes, settings_list
from lexigraft.report.score_tables import coverage_of, score_cell, score_notes
from lexigraft.runs.run import Run
from lexigraft.scores.row import Row
from lexigraft.scores.titles import main_rows, score_name, task_title
from lexigraft.studies.plan import Plan
from lexigraft.studies.summary import Result
from lexigraft.studies.vector_sets import VectorSet

_MARKS = (
    "Each score is a mean over the seeds, with a 95% interval that allows for the benchmark's size and for the seeds. "
    "A signed figure is the difference from its control, on the same items."
)
_BEYOND_CHANCE = "A result is called better or worse only if its difference from the control is beyond chance."


def write_study_report(
    path: Path, plan: Plan, made: list[VectorSet], results: list[Result], first_seeds: list[Row], notes: list[str]
) -> None:
    """Write a study's HTML report, with its findings, score tables, figures and settings.

    `first_seeds` has the score rows of each variant's first seed, which the figures show.
    """
    shown = _shown_names([each.score.vectors for each in results])
    results = [
        replace(each, score=replace(each.score, vectors=shown[each.score.vectors]), control=shown.get(each.control, ""))
        for each in results
    ]
    firsts = {each.variant.name: Run(each.path) for each in reversed(made) if not each.variant.baseline}
    runs = {shown.get(name, without_folders(name)): run for name, run in reversed(firsts.items())}
    metrics = {name: run.metrics for name, run in runs.items()}
    remarks = [f"{name}: {note}" for name, each in metrics.items() for note in lexicon_notes(each["lexicon_pairs"])]
    main = {row.key for row in main_rows([each.score for each in results])}
    tables = _tables([each for each in results if each.score.key in main])
    others = _tables([each for each in results if each.score.key not in main])
    facts = {"Seeds": ", ".join(map(str, plan.seeds)), "Date": str(date.today()), "Version of lexigraft": __version__}
    scoring = {
        f"evaluation.{name}": value for name, value in asdict(map_file_names(plan.evaluation, file_name)).items()
    }
    parts = [
        html.verdict(_findings([each for each in results if each.score.key in main]), [_BEYOND_CHANCE]),
        html.paragraphs(notes),
        html.section(
            "Scores",
            html.paragraphs([_MARKS]),
            *tables,
            html.collapsible(
                "Notes on the scores",
                html.paragraphs([*remarks, *score_notes([each.score for each in results])], faint=True),
            ),
            html.collapsible("All other scores", *others),
        ),
        figures_section(
            {name: each["epochs"] for name, each in metrics.items()},
            [replace(row, vectors=shown[row.vectors]) for row in first_seeds],
            ["Figures show the first seed."],
        ),
        html.section(
            "To repeat this study",
            html.facts(facts),
            *_settings_sections(runs),
            html.collapsible("The evaluation settings", settings_list(scoring)),
        ),
    ]
    html.write_page(path, plan.title, parts)


def _shown_names(names: list[str]) -> dict[str, str]:
    """Map each row's name to a display name without folders, numbering them all if any two then clash.

    A grid over files names its rows by their paths.
    """
    shown = {name: without_folders(name) for name in names}
    if len(set(shown.values())) < len(shown):
        return {name: f"{own} ({number})" for number, (name, own) in enumerate(shown.items(), 1)}
    return shown


def _findings(results: list[Result]) -> list[tuple[str, str, str]]:
    """Compare each vector set with its control, and return a headline, details and a mark for each.

    The mark is `better` or `worse`, or empty if the scores are mixed or not clearly different.
    """
    marked: dict[tuple[str, str], dict[str, list[str]]] = {}
    for each in results:
        if each.difference:
            found = marked.setdefault((each.score.vectors, each.control), {})
            if mark := score_cell(each.score, each.difference, each.control).mark:
                name = score_name(each.score.dataset, each.score.metric)
                found.setdefault(mark, []).append(f"{name} ({each.difference.value:+.3f})")
    findings = []
    for (name, control), found in marked.items():
        mark = next(iter(found)) if len(found) == 1 else ""
        outcome = (
            f"{mark} than" if mark else "partly better and partly worse than" if found else "not clearly different from"
        )
        scores = " ".join(f"It is {each} on {'; '.join(names)}." for each, names in found.items())
        findings.append((f"{name} is {outcome} {control}.", scores, mark))
    return findings


def _tables(results: list[Result]) -> list[str]:
    """Build an HTML table for each task, with a row for each vector set and a column for each score."""
    by_task: dict[str, dict[str, dict[str, Result]]] = {}
    for each in results:
        by_task.setdefault(each.score.task, {}).setdefault(each.score.vectors, {})[each.score.key] = each
    tables = []
    for task, sets in by_task.items():
        columns = {key: each.score for found in sets.values() for key, each in found.items()}
        lines = [[html.Cell(name), *(_cell(found.get(key)) for key in columns)] for name, found in sets.items()]
        headings = ["vectors", *(score_name(row.dataset, row.metric) for row in columns.values())]
        title, meaning = task_title(task)
        tables.append(html.subsection(title, html.paragraphs([meaning], faint=True), html.table(headings, lines)))
    return tables


def _cell(result: Result | None) -> html.Cell:
    """Build the table cell for a result: its score, its difference from the control, and its coverage."""
    if result is None:
        return html.Cell("")
    cell = score_cell(result.score, result.difference, result.control)
    return cell._replace(remark=f"{cell.remark}\n{coverage_of([result.score])}".strip())


def _settings_sections(runs: dict[str, Run]) -> list[str]:
    """Build folded HTML lists of the settings that all runs share, and of those specific to each run.

    They come from the runs' records, since the command line may have overridden the study's file.
    """
    own: dict[str, dict[str, Any]] = {}
    for name, run in runs.items():
        flat = map_file_names(run.recipe, file_name).flat()
        own[name] = {key: value for key, value in flat.items() if key != "seed" and not key.startswith("evaluation.")}
    first = next(iter(own.values()), {})
    shared = {key: value for key, value in first.items() if all(each.get(key) == value for each in own.values())}
    apart = [
        html.collapsible(
            f"The settings specific to {name}", settings_list({key: each[key] for key in each if key not in shared})
        )
        for name, each in own.items()
    ]
    return [html.collapsible("The settings that all runs share", settings_list(shared)), *apart]
