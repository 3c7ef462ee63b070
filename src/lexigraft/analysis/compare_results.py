"""The results of `compare`, as a list, a DataFrame, a table, a figure and an HTML page."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from lexigraft.errors import require
from lexigraft.group_usage.results import (
    MARKS_MEANING,
    RANKING,
    TEST_MEANING,
    Record,
    format_interval,
    format_p,
    significance_mark,
)
from lexigraft.report import html
from lexigraft.results import Results

SIDES = ("first", "second")
_MOST_DRAWN = 20
_SHIFT_MEANING = (
    "Shift is how far a word's vector has moved, in standard deviations beyond what is usual for words as frequent. "
    "Overlap is the share of its neighbours that it kept, and distance is its cosine distance once the spaces are "
    "aligned. A higher shift or distance, or a lower overlap, means more change."
)
_USE_MEANING = (
    "Use distance is the squared distance between the word's mean contexts in the two texts, with its 95% interval. "
    "It is 0 on average if they do not differ, and higher means more different."
)


class CompareResults(Results):
    """The result of `compare`: a dict for each word, with its shift, its neighbours and any test result.

    Attributes:
        names: The names of the two sets.
        finding: What the test found, or why there was none.
    """

    def __init__(self, records: Iterable[Record], methods: str, names: Sequence[str], finding: str) -> None:
        super().__init__(records, methods)
        self.names, self.finding = names, finding
        # Two runs on the same text have use distances of 0, so only their shifts are shown.
        self._is_tested = any(record.get("use_distance") for record in self)

    def long_rows(self) -> list[Record]:
        """Return a flat row for each word, with each neighbour list joined into one string."""
        return [record | {side: ", ".join(record[side]) for side in SIDES} for record in self]

    def plot(self, ax: Any = None) -> Any:
        """Draw the first twenty words with their intervals and q, or their shifts, and return the matplotlib Axes.

        Args:
            ax: The Axes to draw on. Default: those of a new figure.
        """
        from lexigraft.report import plots

        return self._draw(plots.axes_or_new(ax))

    def table(self) -> tuple[list[str], list[list[str]]]:
        """Return the headings and the rows of the results table, as strings."""
        shown = ["use distance", "q", "shift"] if self._is_tested else ["shift", "overlap", "distance"]
        lines = [
            [
                each["word"],
                *map(_format_cells(each).__getitem__, [*shown, "counts"]),
                *(", ".join(each[side]) for side in SIDES),
            ]
            for each in self
        ]
        return ["word", *shown, "counts", *self._neighbour_headings], lines

    def write_page(self, path: Path, ranked: list[Record], notes: Sequence[str], were_named: bool) -> None:
        """Write an HTML report that lists these records, with a search box for any word in `ranked`.

        `were_named` says that the user chose the listed words, so that they are not the top of a ranking.
        """
        from lexigraft.report import figures

        # On a page, the counts stand below their word.
        headings, lines = self.table()
        cells: list[list[Any]] = [
            [
                html.Cell(html.display_word(line[0]), f"counts {line[4]}".replace(" ", "\N{NO-BREAK SPACE}")),
                *line[1:4],
                *line[5:],
            ]
            for line in lines
        ]
        extent = f"The table has {len(self):,} of the {len(ranked):,} words that both sets have"
        extent += ". " if were_named else f". {RANKING} " if self._is_tested else ", ranked by their shift. "
        key = [
            extent + "Use the search box above to find any other word.",
            *[_USE_MEANING, TEST_MEANING] * self._is_tested,
            _SHIFT_MEANING,
        ]
        parts = [
            html.paragraphs([self.finding]),
            html.template("lookup.html"),
            html.paragraphs(notes),
            html.section(
                "The first words",
                html.paragraphs([MARKS_MEANING * self._is_tested], faint=True),
                figures.figures_html([(self._draw(None).figure, " against ".join(self.names))]),
            ),
            html.section(
                "The words" if were_named else "The clearest differences",
                html.paragraphs(key, faint=True),
                html.table(headings[:4] + headings[5:], cells),
            ),
            html.section("How this was made", html.paragraphs([self.methods])),
        ]
        places, names = {record["word"]: place for place, record in enumerate(ranked)}, list(_format_cells(ranked[0]))
        records = [
            {
                "word": record["word"],
                "rank": 0 if were_named else rank,
                "cells": list(_format_cells(record).values()),
                "neighbours": [[places[word] for word in record[side]] for side in SIDES],
            }
            for rank, record in enumerate(ranked, 1)
        ]
        data = {"records": records, "headings": [*names, *self._neighbour_headings]}
        html.write_page(path, "What changed", parts, [figures.SCRIPT, "lookup.js", "compare.js"], data)

    @property
    def _neighbour_headings(self) -> list[str]:
        return [f"neighbours in {name}" for name in self.names]

    def _draw(self, ax: Any) -> Any:
        """Plot the first words' use distances with intervals, or their shifts if untested, and return the Axes."""
        from lexigraft.report import plots

        names = ("use_distance", "use_low", "use_high") if self._is_tested else ("shift",) * 3
        drawn = [record for record in self if record[names[0]] is not None][:_MOST_DRAWN]
        require(drawn, "There is no word to draw. None could be tested: try commoner words.")
        points = {html.display_word(record["word"]): plots.Point(*(record[name] for name in names)) for record in drawn}
        if not self._is_tested:
            return plots.ranking(points, "shift", ax)
        marks = {html.display_word(record["word"]): significance_mark(record["q"]) for record in drawn}
        return plots.ranking(points, "use distance", ax, marks)


def _format_cells(record: Record) -> dict[str, str]:
    """Format a record's numbers as table cells, keyed by column heading."""
    cells = {}
    if "p" in record:
        use = record["note"] or format_interval(record["use_distance"], record["use_low"], record["use_high"])
        cells = {"use distance": use, "p": format_p(record["p"]), "q": format_p(record["q"])}
    counts = ("?" if (count := record[f"{side}_count"]) is None else f"{count:,}" for side in SIDES)
    return (
        cells
        | {name: f"{record[name]:.2f}" for name in ("shift", "overlap", "distance")}
        | {"counts": " / ".join(counts)}
    )
