"""Scores as tables with plain titles, for a page or a terminal."""

from typing import NamedTuple

from lexigraft.report.html import Cell
from lexigraft.scores.differences import change_verdict
from lexigraft.scores.kinds import kind_of
from lexigraft.scores.row import Row
from lexigraft.scores.titles import benchmark_name, can_be_inflated, main_rows, score_name, task_title

_INTERVALS = "Brackets hold 95% intervals."
_DIFFERENCES = (
    "A figure with + or - is a difference on the same items. It is marked better or worse only if it is beyond chance."
)


class ScoreTable(NamedTuple):
    """One task's scores, with a column for each set of vectors."""

    title: str
    meaning: str
    headings: list[str]
    lines: list[list[Cell]]


def score_tables(rows: list[Row], main: bool) -> list[ScoreTable]:
    """Build a table for each task, of its main scores or (if not `main`) of all its other scores.

    A score that got significantly worse counts as a main one.
    """
    scores = [row for row in rows if row.task != "difference"]
    changes = {(row.dataset, row.metric, row.vectors): row for row in rows if row.task == "difference"}
    keys, first = {row.key for row in main_rows(scores)}, scores[0].vectors if scores else ""

    def cell(row: Row | None) -> Cell:
        """Return the cell for a score with its difference from the first set of vectors, or an empty cell for None."""
        change = row and changes.get((row.dataset, f"{row.metric}_difference", f"{row.vectors} - {first}"))
        return score_cell(row, change, first) if row else Cell("")

    keys |= {row.key for row in scores if cell(row).mark == "worse"}
    by_task: dict[str, dict[str, dict[str, Row]]] = {}
    for row in scores:
        if (row.key in keys) == main:
            by_task.setdefault(row.task, {}).setdefault(row.key, {})[row.vectors] = row
    tables = []
    for task, by_key in by_task.items():
        names = list(dict.fromkeys(name for found in by_key.values() for name in found))
        lines = [
            [_label(list(found.values())), *(cell(found.get(name)) for name in names)] for found in by_key.values()
        ]
        tables.append(ScoreTable(*task_title(task), ["benchmark", *names], lines))
    return tables


def score_cell(row: Row, change: Row | None, control: str) -> Cell:
    """Return a table cell with a score, its interval, and its `change` from the vectors named `control`.

    The change is left out where it could mislead, as for a gain that comes from knowing the answers.
    """
    if row.value is None:
        return Cell("no score")
    interval = "" if row.low is None else f"[{row.low:.3f}, {row.high:.3f}]"
    mark = change_verdict(change, kind_of(row.task).greater_is_better) if change else ""
    # Knowing the answers cannot lower a score, so such a fall is real.
    if not change or change.low is None or (can_be_inflated(row) and (mark != "worse" or "euclidean" in row.metric)):
        return Cell(f"{row.value:.3f}", interval)
    difference = f"{change.value:+.3f} [{change.low:+.3f}, {change.high:+.3f}] against {control}"
    return Cell(f"{row.value:.3f} {mark}".strip(), f"{interval}\n{difference}", mark)


def score_notes(rows: list[Row]) -> list[str]:
    """Return the rows' distinct notes as sentences, each after its benchmark. Distances' statistics are left out."""
    notes = (
        (f"distances, {row.dataset}", row.note.partition("median")[0].rstrip("; "))
        if row.task == "distances"
        else (benchmark_name(row.dataset, row.metric), row.note)
        for row in rows
    )
    return list(dict.fromkeys(f"{dataset}: {note}." for dataset, note in notes if note))


def coverage_of(rows: list[Row]) -> str:
    """Return a phrase such as `covers 950 of 999`, listing each distinct coverage among the rows."""
    return f"covers {', '.join(dict.fromkeys(f'{row.covered:,} of {row.total:,}' for row in rows))}"


def _label(rows: list[Row]) -> Cell:
    """Return the first cell of a score's table row: its readable name, with its coverage as the remark."""
    return Cell(score_name(rows[0].dataset, rows[0].metric), coverage_of(rows))


def table_legend(rows: list[Row]) -> str:
    """Return the sentences that explain the brackets and any signed differences in these rows' tables."""
    return f"{_INTERVALS} {_DIFFERENCES}" if any(row.task == "difference" for row in rows) else _INTERVALS
