"""The report: one HTML page that loads nothing else."""

from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

from lexigraft.io.atomic import write_text
from lexigraft.report.folders import without_folders
from lexigraft.report.neighbours import probe_words
from lexigraft.report.terminal import score_notes, score_table
from lexigraft.scores.row import Row
from lexigraft.vectors.neighbors import with_forms_apart
from lexigraft.vectors.vectors import Vectors

TextTable = tuple[Sequence[str], Sequence[Sequence[str]]]

MOST_CHANGED = "The common words whose neighbours changed most"
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c1c1c; background: white; max-width: 72rem;
       margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.15rem; margin: 2rem 0 .5rem; border-bottom: 1px solid #ccc }
div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; white-space: pre-line; padding: .2rem 1.2rem .2rem .4rem }
tbody tr:nth-child(odd) { background: #f3f5f7 }
svg { max-width: 100%; height: auto }
pre { background: #f3f5f7; padding: 1rem; columns: 20rem; white-space: pre-wrap }
p { color: #555; margin: .3rem 0 }
"""


def write_report(
    path: Path,
    title: str,
    rows: list[Row],
    sets: Mapping[str, Vectors],
    histories: Mapping[str, list[dict[str, Any]]],
    settings: str,
    notes: Sequence[str] = (),
    tables: Mapping[str, TextTable] | None = None,
    verdicts: Sequence[str] = (),
) -> None:
    """`tables` take the place of the tables of `rows`."""
    from lexigraft.report import plots

    tables = score_tables(rows) if tables is None else tables
    figures = {
        "Curves": plots.curves(histories),
        "Distances between word pairs": plots.violins(rows),
        "Ranking similar pairs above related pairs": plots.precision_against_recall(rows),
    }
    sections = {
        "Verdict": _paragraphs(verdicts),
        **{heading: _table(*table) for heading, table in tables.items()},
        "Notes": _paragraphs([*notes, *score_notes(rows)]),
        **{heading: plots.to_svg(figure) for heading, figure in figures.items() if figure},
        "Nearest neighbours": _table(["word", *sets], _neighbours(sets)),
        "Settings": f"<pre>{escape(without_folders(settings))}</pre>",
    }
    _write_page(path, title, sections)


def write_tables_page(path: Path, title: str, tables: Mapping[str, TextTable], notes: Sequence[str]) -> None:
    sections = {heading: _table(*table) for heading, table in tables.items()}
    _write_page(path, title, {**sections, "Notes": _paragraphs(notes)})


def _paragraphs(notes: Sequence[str]) -> str:
    return "".join(f"<p>{escape(without_folders(note))}</p>" for note in notes)


def _write_page(path: Path, title: str, sections: Mapping[str, str]) -> None:
    body = "\n".join(f"<h2>{escape(heading)}</h2>\n{content}" for heading, content in sections.items() if content)
    write_text(
        path,
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n<h1>{escape(title)}</h1>\n{body}\n</html>\n",
    )


def score_tables(rows: list[Row]) -> dict[str, TextTable]:
    return {
        "Scores, with 95% intervals": score_table([row for row in rows if row.task != "difference"]),
        "Paired differences": score_table([row for row in rows if row.task == "difference"]),
    }


def lexicon_notes(overlap: Mapping[str, Mapping[str, int]]) -> list[str]:
    counts = ", ".join(f"{each['held']:,} of {each['total']:,} in {dataset}" for dataset, each in overlap.items())
    return [f"Benchmark pairs that have vectors and that the run's lexicons list: {counts}."] if overlap else []


def _neighbours(sets: Mapping[str, Vectors]) -> list[list[str]]:
    def nearest(vectors: Vectors, word: str) -> str:
        if (row := vectors.find(word)) is None:
            return ""
        forms, others = (", ".join(dict(each)) for each in with_forms_apart(vectors, word, vectors.words[row], 10))
        return f"Forms: {forms}\n{others}" if forms else others

    words = probe_words(next(iter(sets.values()))) if sets else []
    return [[word, *(nearest(vectors, word) for vectors in sets.values())] for word in words]


def _table(headings: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
    def cells(tag: str, texts: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>\n"

    body = "".join(cells("td", line) for line in lines)
    return f"<div><table><thead>{cells('th', headings)}</thead><tbody>{body}</tbody></table></div>" if lines else ""
