"""The sections from which the reports of a run, an evaluation and a study are made."""

from collections.abc import Mapping, Sequence
from typing import Any

from lexigraft.report import html
from lexigraft.report.score_tables import score_notes, score_tables, table_legend
from lexigraft.scores.row import Row
from lexigraft.vectors.neighbors import SplitNeighbors, split_neighbors
from lexigraft.vectors.vectors import Vectors

_NEIGHBOURS = 8


def scores_section(rows: list[Row], notes: Sequence[str] = (), opening: str = "") -> str:
    """Return the HTML section with the main scores after an `opening`. Notes and other scores are collapsed."""
    main, others = (
        [
            html.subsection(
                each.title, html.paragraphs([each.meaning], faint=True), html.table(each.headings, each.lines)
            )
            for each in score_tables(rows, is_main)
        ]
        for is_main in (True, False)
    )
    remarks = html.collapsible("Notes on the scores", html.paragraphs([*notes, *score_notes(rows)], faint=True))
    key = html.paragraphs([f"{opening} {table_legend(rows)}".strip()])
    return html.section("Scores", key, *main, remarks, html.collapsible("All other scores", *others)) if rows else ""


def neighbours_section(heading: str, words: Sequence[str], sets: Mapping[str, Vectors], opening: str = "") -> str:
    """Return an HTML section with each word's nearest words in each set of vectors. Its own forms are listed apart."""

    def column(vectors: Vectors) -> list[html.Cell]:
        """Return a table cell for each word, with its nearest words in these vectors."""
        keys = {word: vectors.words[row] for word in words if (row := vectors.find(word)) is not None}
        found = split_neighbors(vectors, keys, _NEIGHBOURS)
        return [_neighbours_cell(found.get(word)) for word in words]

    lines = list(map(list, zip([html.Cell(html.display_word(word)) for word in words], *map(column, sets.values()))))
    return html.section(heading, html.paragraphs([opening]), html.table(["word", *sets], lines))


def figures_section(histories: Mapping[str, list[dict[str, Any]]], rows: list[Row], notes: Sequence[str] = ()) -> str:
    """Return the HTML section with the runs' training curves, and collapsed plots of distances and rankings."""
    from lexigraft.report import plots

    def render(figures: list[tuple[Any, str]]) -> str:
        """Return the HTML for matplotlib figures with their captions."""
        return html.figures((plots.to_svg(figure), caption) for figure, caption in figures)

    curves = render(plots.curves(histories))
    caution = (
        "These curves show training only, before any later step. They use all of a benchmark's pairs, or a sample of a "
        "large benchmark, so they may not end at the scores above. A lower loss is better."
    )
    more = render([*plots.violins(rows), *plots.precision_against_recall(rows)])
    return html.section(
        "Figures",
        curves and html.paragraphs([caution, *notes], faint=True),
        curves,
        html.collapsible("Distances and rankings", more),
    )


def settings_list(settings: Mapping[str, Any]) -> str:
    """Return an HTML list of the settings that have a value, by flag name. A step's settings are prefixed with its
    method.
    """
    flat = {name: value for name, value in settings.items() if name != "specialize"}
    for step in settings.get("specialize", ()):
        flat |= {f"{step['method']}.{name}": value for name, value in step.items() if name != "method"}
    return html.facts({name: _format_value(value) for name, value in flat.items() if value not in (None, [], {})})


def lexicon_notes(overlap: Mapping[str, Mapping[str, int]]) -> list[str]:
    """Return a note on how many pairs of each benchmark the run's lexicons list, or no note if `overlap` is empty."""
    counts = ", ".join(f"{each['held']:,} of {each['total']:,} in {dataset}" for dataset, each in overlap.items())
    return [f"Benchmark pairs that have vectors and that the run's lexicons list: {counts}."] if overlap else []


def _neighbours_cell(found: SplitNeighbors | None) -> html.Cell:
    """Return a table cell with a word's neighbours and, as its remark, the word's own forms. None means no vector."""
    if found is None:
        return html.Cell("", "These vectors lack the word.")
    forms, others = (", ".join(map(html.display_word, dict(each))) for each in found)
    return html.Cell(others, forms and f"Forms: {forms}")


def _format_value(value: Any) -> str:
    """Format a setting's value as text, with lists joined by commas and booleans in lower case."""
    if isinstance(value, list | tuple):
        return ", ".join(map(_format_value, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
