"""What `compare` found: as a list, a DataFrame, a table, a figure and a page."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from lexigraft.errors import require
from lexigraft.group_usage.results import MARKS_MEANING, RANKING, TEST_MEANING, Record, chance, mark_of, with_interval
from lexigraft.report import html
from lexigraft.results import Results

SIDES = ("first", "second")
_MOST_DRAWN = 20
_SHIFT_MEANING = (
    "Shift is how far a word's vector has moved, in standard deviations beyond what is usual for words as frequent. "
    "Overlap is the share of its neighbours that it kept, and distance its cosine distance once the spaces are aligned."
)
_USE_MEANING = (
    "Use distance is the squared distance between the word's mean contexts in the two texts, with its 95% interval. "
    "It is 0 on average where they do not differ."
)


class CompareResults(Results):
    """A record for each word.

    Attributes:
        names: The names of the two sets.
        finding: What the test found, or why there was none.
    """

    def __init__(self, records: Iterable[Record], methods: str, names: Sequence[str], finding: str) -> None:
        super().__init__(records, methods)
        self.names, self.finding = names, finding
        # Two runs on one text have nothing to show but their shifts.
        self._is_tested = any(record.get("use_distance") for record in self)

    def long_rows(self) -> list[Record]:
        return [record | {side: ", ".join(record[side]) for side in SIDES} for record in self]

    def plot(self, ax: Any = None) -> Any:
        """Draw the first twenty words with their intervals and q, or their shifts, and return the matplotlib Axes.

        Args:
            ax: The Axes to draw on. Default: those of a new figure.
        """
        from lexigraft.report import plots

        return self._draw(plots.axes_or_new(ax))

    def table(self) -> tuple[list[str], list[list[str]]]:
        """Return the headings and the lines of the table for a terminal."""
        shown = ["use distance", "q", "shift"] if self._is_tested else ["shift", "overlap", "distance"]
        lines = [
            [
                each["word"],
                *map(_cells(each).__getitem__, [*shown, "counts"]),
                *(", ".join(each[side]) for side in SIDES),
            ]
            for each in self
        ]
        return ["word", *shown, "counts", *self._neighbour_headings], lines

    def write_page(self, path: Path, ranked: list[Record], notes: Sequence[str], were_named: bool) -> None:
        """Write a page that lists these records, and can look up any of the `ranked` ones."""
        from lexigraft.report import figures

        # On a page, the counts stand below their word.
        headings, lines = self.table()
        cells: list[list[Any]] = [
            [
                html.Cell(html.spelt(line[0]), f"counts {line[4]}".replace(" ", "\N{NO-BREAK SPACE}")),
                *line[1:4],
                *line[5:],
            ]
            for line in lines
        ]
        extent = f"The table has {len(self):,} of the {len(ranked):,} words that both sets have"
        extent += ". " if were_named else f". {RANKING} " if self._is_tested else ", ranked by their shift. "
        key = [
            extent + "The box above finds any other.",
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
                figures.savable([(self._draw(None).figure, " against ".join(self.names))]),
            ),
            html.section(
                "The words" if were_named else "The clearest differences",
                html.paragraphs(key, faint=True),
                html.table(headings[:4] + headings[5:], cells),
            ),
            html.section("How this was made", html.paragraphs([self.methods])),
        ]
        places, names = {record["word"]: place for place, record in enumerate(ranked)}, list(_cells(ranked[0]))
        records = [
            {
                "word": record["word"],
                "rank": 0 if were_named else rank,
                "cells": list(_cells(record).values()),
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
        from lexigraft.report import plots

        names = ("use_distance", "use_low", "use_high") if self._is_tested else ("shift",) * 3
        drawn = [record for record in self if record[names[0]] is not None][:_MOST_DRAWN]
        require(drawn, "There is no word to draw.")
        points = {html.spelt(record["word"]): plots.Point(*(record[name] for name in names)) for record in drawn}
        if not self._is_tested:
            return plots.ranking(points, "shift", ax)
        marks = {html.spelt(record["word"]): mark_of(record["q"]) for record in drawn}
        return plots.ranking(points, "use distance", ax, marks)


def _cells(record: Record) -> dict[str, str]:
    """Write each of a record's numbers, under its heading."""
    cells = {}
    if "p" in record:
        use = record["note"] or with_interval(record["use_distance"], record["use_low"], record["use_high"])
        cells = {"use distance": use, "p": chance(record["p"]), "q": chance(record["q"])}
    counts = ("?" if (count := record[f"{side}_count"]) is None else f"{count:,}" for side in SIDES)
    return (
        cells
        | {name: f"{record[name]:.2f}" for name in ("shift", "overlap", "distance")}
        | {"counts": " / ".join(counts)}
    )
