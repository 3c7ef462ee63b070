"""Figures. They are made without pyplot, so they need no display and leave no state behind."""

import io
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lexigraft.report.terminal import headline_keys
from lexigraft.scores.row import Row
from lexigraft.scores.statistics import precision_and_recall

# Names come from users, so a $ must not begin mathematics.
_STYLE: Any = {
    "text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "lexigraft", "font.size": 9,
    "axes.spines.top": False, "axes.spines.right": False, "axes.titlesize": 9,
}  # fmt: skip
_GROUP_COLOURS = {"random": "#999999", "contextual": "#e69f00", "synonym": "#0072b2"}

Histories = Mapping[str, list[dict[str, Any]]]


@rc_context(_STYLE)
def curves(histories: Histories) -> Figure | None:
    """A panel for each loss and main score, and a line for each run."""
    keys = list(
        dict.fromkeys(key for epochs in histories.values() for record in epochs for key in headline_keys(record))
    )
    if not keys:
        return None
    figure, panels = _grid(len(keys), 4, 2.1)
    lines = {}
    for key, panel in zip(keys, panels):
        for place, (name, epochs) in enumerate(histories.items()):
            if points := [(record["epoch"], record[key]) for record in epochs if key in record]:
                lines[name] = panel.plot(*zip(*points), **_line_style(place), marker=".")[0]
        panel.set(title="\n".join(key.split("/")[-2:]), xlabel="epoch")
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    if len(lines) > 1:
        figure.set_figheight(figure.get_figheight() + 0.1 * len(lines))
        figure.legend(lines.values(), list(lines), loc="outside lower center", ncols=2, frameon=False)
    return figure


@rc_context(_STYLE)
def violins(rows: list[Row]) -> Figure | None:
    """The distances of random, contextual and synonym pairs: a panel for each vector set and measure."""
    panels_of: dict[tuple[str, str], dict[str, np.ndarray]] = {}
    for row in rows:
        if row.task == "distances" and row.evidence and np.ptp(row.evidence.values):
            panels_of.setdefault((row.vectors, row.metric.split("_")[1]), {})[row.dataset] = row.evidence.values
    if not panels_of:
        return None
    figure, panels = _grid(len(panels_of), 4, 2.4)
    for ((name, measure), groups), panel in zip(panels_of.items(), panels):
        drawn = panel.violinplot(list(groups.values()), showmedians=True, showextrema=False, points=50)
        for body, group in zip(drawn["bodies"], groups):
            body.set(facecolor=_GROUP_COLOURS[group], alpha=0.7)
        drawn["cmedians"].set(color="black")
        panel.set_xticks(range(1, len(groups) + 1), list(groups))
        panel.set(title=name[-42:], ylabel=f"{measure} distance")
    return figure


@rc_context(_STYLE)
def precision_against_recall(rows: list[Row]) -> Figure | None:
    ranked = [(row.vectors, row.evidence) for row in rows if row.metric == "average_precision" and row.evidence]
    if not ranked:
        return None
    figure = Figure(figsize=(7, 2.8), layout="constrained")
    panel, lines = figure.subplots(), []
    for place, (_, evidence) in enumerate(ranked):
        precision, recall, _ = precision_and_recall(evidence.values, evidence.gold)
        lines += panel.plot(recall, precision, **_line_style(place))
    panel.set(xlabel="recall", ylabel="precision")
    figure.legend(lines, [name for name, _ in ranked], loc="outside right upper", frameon=False)
    return figure


@rc_context(_STYLE)
def to_svg(figure: Figure) -> str:
    text = io.StringIO()
    with warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return text.getvalue()[text.getvalue().index("<svg") :]


def _grid(count: int, most_columns: int, height: float) -> tuple[Figure, list[Any]]:
    columns = min(count, most_columns)
    rows = -(-count // columns)
    figure = Figure(figsize=(2.9 * columns, height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _line_style(place: int) -> dict[str, Any]:
    return {"color": f"C{place % 10}", "linestyle": ("-", "--", ":", "-.")[place // 10 % 4], "linewidth": 1.2}
