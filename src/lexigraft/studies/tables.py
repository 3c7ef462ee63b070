"""A study's results as Markdown, CSV and LaTeX."""

import re
from pathlib import Path
from typing import Any

from lexigraft.io.atomic import write_text
from lexigraft.io.spreadsheets import csv_text
from lexigraft.report.html import TextTable
from lexigraft.scores.kinds import is_headline
from lexigraft.scores.row import Row
from lexigraft.studies.summary import Result

_LATEX = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", **{mark: "\\" + mark for mark in "&%$#_{}"},
}  # fmt: skip


def headline_tables(results: list[Result]) -> dict[str, TextTable]:
    """Build the text tables of the main scores, keyed by title: the means, and the differences from the control."""
    shown = [each for each in results if is_headline(each.score.task, each.score.metric)]
    columns = {each.score.key: _heading(each.score) for each in shown}
    rows: dict[str, dict[str, Result]] = {}
    for each in shown:
        rows.setdefault(each.score.vectors, {})[each.score.key] = each
    scores = [
        [name, *(_cell(found[key].score, "") if key in found else "" for key in columns)]
        for name, found in rows.items()
    ]
    changes = [
        [
            name,
            next(iter(found.values())).control,
            *(_cell(found[key].difference, "+") if key in found else "" for key in columns),
        ]
        for name, found in rows.items()
        if any(each.difference for each in found.values())
    ]
    return {
        "Means, with 95% intervals": (["vectors", *columns.values()], scores),
        "Paired differences from the control": (["vectors", "control", *columns.values()], changes),
    }


def write_tables(folder: Path, results: list[Result]) -> None:
    """Write the results to `results.md`, `results.tex` and `results.csv` in `folder`."""
    tables = {heading: table for heading, table in headline_tables(results).items() if table[1]}
    write_text(
        folder / "results.md",
        "\n".join(f"## {heading}\n\n{markdown(*table)}" for heading, table in tables.items()),
    )
    write_text(folder / "results.tex", "\n".join(_latex(heading, *table) for heading, table in tables.items()))
    write_text(folder / "results.csv", _csv(results))


def markdown(headings: Any, lines: Any) -> str:
    """Format headings and rows of cells as a Markdown table, escaping special characters."""

    def line(cells: list[str]) -> str:
        """Format one row of a Markdown table, collapsing whitespace and escaping special characters."""
        return (
            "| "
            + " | ".join(
                re.sub(r"([|<>*`$\\~&]|\]\(|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", " ".join(cell.split()))
                for cell in cells
            )
            + " |\n"
        )

    return line(headings) + "|---" * len(headings) + "|\n" + "".join(map(line, lines))


def _latex(caption: str, headings: Any, lines: Any) -> str:
    """Format headings and rows of cells as a LaTeX table with a caption, escaping special characters."""

    def escape(text: str) -> str:
        """Escape LaTeX's special characters."""
        return "".join(_LATEX.get(character, character) for character in text)

    head, *body = (" & ".join(map(escape, cells)) + r" \\" for cells in (headings, *lines))
    opening = [
        r"\begin{table}",
        rf"\caption{{{escape(caption)}}}",
        rf"\begin{{tabular}}{{{'l' * len(headings)}}}",
    ]
    return "\n".join([*opening, head, r"\hline", *body, r"\end{tabular}", r"\end{table}", ""])


def _csv(results: list[Result]) -> str:
    """Format the results as CSV, with each score's interval, number of seeds and difference from the control."""
    records = []
    for each in results:
        change = {
            f"difference{suffix}": getattr(each.difference, name, None)
            for suffix, name in (("", "value"), ("_low", "low"), ("_high", "high"))
        }
        records.append({**each.score.as_dict(), "seeds": each.seeds, "control": each.control, **change})
    return csv_text(records)


def _heading(row: Row) -> str:
    """Return a score's column heading: its dataset, followed by its metric unless that is the usual Spearman."""
    return row.dataset if row.metric == "spearman_cosine" else f"{row.dataset} {row.metric.removesuffix('_accuracy')}"


def _cell(row: Row | None, sign: str) -> str:
    """Format a score and its interval for a text table. `sign` is `+` to show the sign of a positive value."""
    if row is None or row.value is None:
        return "no score" if row else ""
    return f"{row.value:{sign}.3f} [{row.low:.3f}, {row.high:.3f}]"
