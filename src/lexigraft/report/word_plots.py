"""A dot chart with a row for each word, which shows the word's value and its interval."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lexigraft.console import printable
from lexigraft.errors import require
from lexigraft.report.plots import axes_or_new, name_ticks, styled, use_fonts_for_all_characters

_MOST_DOTS = 200
_LONGEST_LABEL = 50
_NAMES_IN_A_LINE = 4
_INCHES_PER_DOT, _INCHES_AROUND = 0.22, 1.1


class Dot(NamedTuple):
    label: str
    value: float
    low: float | None
    high: float | None


@styled
def dot_chart(
    series: Mapping[str, Sequence[Dot]],
    measure: str,
    ax: Any = None,
    mark_zero: bool = False,
    has_intervals: bool = False,
) -> Any:
    """Draw a row for each dot with its interval, in a different colour for each series, and return the Axes.

    A legend names the series, unless there is only one, whose name is then the title. With `has_intervals`, a dot that
    has none is drawn hollow with a note, since a bare dot would look the most precise.
    """
    labels = [_label(dot.label) for dots in series.values() for dot in dots]
    require(
        len(labels) <= _MOST_DOTS,
        f"A figure has room for {_MOST_DOTS} words, but got {len(labels):,}. Ask for fewer, or use to_frame().",
    )
    panel, start, drawn = axes_or_new(ax), 0, []
    if ax is None:
        panel.figure.set_figheight(_INCHES_AROUND + _INCHES_PER_DOT * max(4, len(labels)))
    for dots in series.values():
        values, lows, highs = np.array([dot[1:] for dot in dots], float).reshape(-1, 3).T
        places, start = range(start, start + len(dots)), start + len(dots)
        lacking, errors = np.isnan(lows) & has_intervals, [values - lows, highs - values]
        drawn.append(panel.errorbar(values, places, xerr=errors, fmt="o", markersize=4.5))
        drawn[-1].lines[0].set_markevery(np.flatnonzero(~lacking).tolist())
        for value, place in zip(values[lacking], np.array(places)[lacking]):
            panel.plot(value, place, "o", markersize=4.5, markerfacecolor="none", color=drawn[-1].lines[0].get_color())
            beside = {"xytext": (6, 0), "textcoords": "offset points", "va": "center"}
            panel.annotate("too rare for an interval", (value, place), **beside, fontsize=7, style="italic")
    if mark_zero:
        panel.axvline(0, color="black", linewidth=0.5)
    name_ticks(panel.yaxis, labels)
    panel.set_xlabel(printable(measure), parse_math=False)
    panel.set_ylim(len(labels) - 0.4, -0.6)
    if len(series) > 1:
        above = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": _NAMES_IN_A_LINE}
        panel.legend(drawn, list(map(_label, series)), frameon=False, **above)
    else:
        panel.set_title(_label("".join(series)), parse_math=False)
    use_fonts_for_all_characters(panel)
    return panel


def _label(text: str) -> str:
    """Make text printable, and truncate it with an ellipsis to fit an axis label."""
    return printable(text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…")
