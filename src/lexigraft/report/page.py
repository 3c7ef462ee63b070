"""The sections from which the reports of a run, an evaluation and a study are made."""

from collections.abc import Mapping, Sequence
from typing import Any

from lexigraft.report import html
from lexigraft.report.score_tables import explained_marks, score_notes, score_tables
from lexigraft.scores.row import Row
from lexigraft.vectors.neighbors import FormsApart, with_forms_apart
from lexigraft.vectors.vectors import Vectors

_NEIGHBOURS = 8


def scores_section(rows: list[Row], notes: Sequence[str] = (), opening: str = "") -> str:
    """Show the main scores after an `opening` paragraph, with the notes and the other scores folded away."""
    main, others = (
        [
            html.subsection(
                each.title, html.paragraphs([each.meaning], faint=True), html.table(each.headings, each.lines)
            )
            for each in score_tables(rows, is_main)
        ]
        for is_main in (True, False)
    )
    remarks = html.folded("Notes on the scores", html.paragraphs([*notes, *score_notes(rows)], faint=True))
    key = html.paragraphs([f"{opening} {explained_marks(rows)}".strip()])
    return html.section("Scores", key, *main, remarks, html.folded("All other scores", *others)) if rows else ""


def neighbours_section(heading: str, words: Sequence[str], sets: Mapping[str, Vectors], opening: str = "") -> str:
    """Show each word's nearest words in each set of vectors, with its own forms apart."""

    def column(vectors: Vectors) -> list[html.Cell]:
        keys = {word: vectors.words[row] for word in words if (row := vectors.find(word)) is not None}
        found = with_forms_apart(vectors, keys, _NEIGHBOURS)
        return [_neighbours_cell(found.get(word)) for word in words]

    lines = list(map(list, zip([html.Cell(html.spelt(word)) for word in words], *map(column, sets.values()))))
    return html.section(heading, html.paragraphs([opening]), html.table(["word", *sets], lines))


def figures_section(histories: Mapping[str, list[dict[str, Any]]], rows: list[Row], notes: Sequence[str] = ()) -> str:
    from lexigraft.report import plots

    def drawn(figures: list[tuple[Any, str]]) -> str:
        return html.figures((plots.to_svg(figure), caption) for figure, caption in figures)

    curves = drawn(plots.curves(histories))
    caution = (
        "These curves follow training alone, and use all of a benchmark's pairs or a sample of a large one. So they "
        "need not end at the scores above. A lower loss is better."
    )
    more = drawn([*plots.violins(rows), *plots.precision_against_recall(rows)])
    return html.section(
        "Figures",
        curves and html.paragraphs([caution, *notes], faint=True),
        curves,
        html.folded("Distances and rankings", more),
    )


def settings_list(settings: Mapping[str, Any]) -> str:
    """List each setting that has a value, under its flag's name. A step's are under its method."""
    flat = {name: value for name, value in settings.items() if name != "specialize"}
    for step in settings.get("specialize", ()):
        flat |= {f"{step['method']}.{name}": value for name, value in step.items() if name != "method"}
    return html.facts({name: _written(value) for name, value in flat.items() if value not in (None, [], {})})


def lexicon_notes(overlap: Mapping[str, Mapping[str, int]]) -> list[str]:
    counts = ", ".join(f"{each['held']:,} of {each['total']:,} in {dataset}" for dataset, each in overlap.items())
    return [f"Benchmark pairs that have vectors and that the run's lexicons list: {counts}."] if overlap else []


def _neighbours_cell(found: FormsApart | None) -> html.Cell:
    if found is None:
        return html.Cell("", "These vectors lack the word.")
    forms, others = (", ".join(map(html.spelt, dict(each))) for each in found)
    return html.Cell(others, forms and f"Forms: {forms}")


def _written(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_written, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
