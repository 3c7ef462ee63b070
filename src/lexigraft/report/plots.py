"""Figures. They are made without pyplot, so they need no display and leave no state behind."""

import io
import re
from collections.abc import Mapping, Sequence
from textwrap import fill, shorten
from typing import IO, Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from lexigraft.report.terminal import headline_keys
from lexigraft.scores.row import Row
from lexigraft.scores.statistics import precision_and_recall
from lexigraft.scores.titles import score_name

# Names come from users, so a $ must not begin mathematics.
_STYLE: Any = {
    "text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "lexigraft", "font.size": 9,
    "axes.spines.top": False, "axes.spines.right": False, "axes.titlesize": 9,
}  # fmt: skip
_FONT_OF_ALL_GLYPHS = "Last Resort High-Efficiency"
_GROUP_COLOURS = {"random": "#999999", "contextual": "#e69f00", "synonym": "#0072b2"}

_COLOURS = ("#2a7fc1", "#e08a00", "#2a9d6f", "#d1604a", "#a672c4", "#8c8c8c")
Trend = Sequence[tuple[float, float, float, list[str]]]
_LOSSES = {"train_loss": "The loss in training", "val_loss": "The loss on held-out text"}
Captioned = tuple[Figure, str]
Histories = Mapping[str, list[dict[str, Any]]]


@rc_context(_STYLE)
def curves(histories: Histories) -> list[Captioned]:
    """A figure for each loss and main score, with a line for each run. With several runs, a key comes first."""
    keys = dict.fromkeys(key for epochs in histories.values() for record in epochs for key in headline_keys(record))
    drawn = [(_key(list(histories)), "The runs")] if keys and len(histories) > 1 else []
    for key in keys:
        figure, (panel,) = _grid(1, 1, 2.1)
        for place, epochs in enumerate(histories.values()):
            if points := [(record["epoch"], record[key]) for record in epochs if key in record]:
                panel.plot(*zip(*points), **_line_style(place), marker=".")
        panel.set(xlabel="epoch")
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        drawn.append((figure, _LOSSES.get(key) or (score_name(*key.split("/")[1:]) if "/" in key else key)))
    return drawn


@rc_context(_STYLE)
def violins(rows: list[Row]) -> list[Captioned]:
    """The cosine distances of random, contextual and synonym pairs: a figure for each set of vectors."""
    sets: dict[str, dict[str, np.ndarray]] = {}
    for row in rows:
        if row.metric == "mean_cosine_distance" and row.evidence and np.ptp(row.evidence.values):
            sets.setdefault(row.vectors, {})[row.dataset] = row.evidence.values
    drawn = []
    for name, groups in sets.items():
        figure, (panel,) = _grid(1, 1, 2.4)
        parts = panel.violinplot(list(groups.values()), showmedians=True, showextrema=False, points=50)
        for body, group in zip(parts["bodies"], groups):
            body.set(facecolor=_GROUP_COLOURS[group], alpha=0.7)
        parts["cmedians"].set(color="black")
        panel.set_xticks(range(1, len(groups) + 1), list(groups))
        panel.set(ylabel="cosine distance")
        drawn.append((figure, f"Distances between word pairs in {name}".removesuffix(" in ")))
    return drawn


@rc_context(_STYLE)
def precision_against_recall(rows: list[Row]) -> list[Captioned]:
    ranked = [(row.vectors, row.evidence) for row in rows if row.metric == "average_precision" and row.evidence]
    if not ranked:
        return []
    figure, (panel,) = _grid(1, 1, 2.6)
    for place, (_, evidence) in enumerate(ranked):
        precision, recall, _ = precision_and_recall(evidence.values, evidence.gold)
        panel.plot(recall, precision, **_line_style(place))
    panel.set(xlabel="recall", ylabel="precision")
    return [(figure, "Ranking similar pairs above related pairs"), (_key([name for name, _ in ranked]), "Its lines")]


@rc_context(_STYLE)
def trends(by_word: Mapping[str, Trend], groups: list[str], measure: str, ordered: bool) -> Figure:
    """A panel for each word, with each group's value and interval. The words that set a group apart stand beside it."""
    figure, panels = _grid(len(by_word), 3, 0.9 + 0.55 * len(groups))
    for (word, trend), panel in zip(by_word.items(), panels):
        values, lows, highs = (np.array([each[place] for each in trend]) for place in range(3))
        style = {"marker": "o", "linestyle": "-" if ordered else "", "capsize": 3, "color": _COLOURS[0]}
        panel.errorbar(values, range(len(groups)), xerr=[values - lows, highs - values], **style)
        panel.axvline(0, color="black", linewidth=0.5)
        apart = (shorten(", ".join(each[3]).replace("_", " "), 22, placeholder="").rstrip(",") for each in trend)
        panel.set_yticks(range(len(groups)), [f"{name[:24]}\n{words}".strip() for name, words in zip(groups, apart)])
        panel.set(title=word[:40], xlabel=fill(measure, 26), ylim=(len(groups) - 0.5, -0.5))
        panel.xaxis.set_major_locator(MaxNLocator(3))
    return figure


@rc_context(_STYLE)
def save(figure: Figure, stream: IO[bytes], format: str) -> None:
    """Write the figure. A PDF names its creator, by which it is known again in a folder of texts."""
    if format != "svg":
        figure.savefig(stream, format=format, dpi=200, metadata={"Creator": "lexigraft"})
        return
    # The viewer draws an SVG's text with its own fonts, so one that has every glyph spares a needless warning.
    if _FONT_OF_ALL_GLYPHS in get_font_names():
        for text in figure.findobj(Text):
            text.set_fontfamily([*text.get_fontfamily(), _FONT_OF_ALL_GLYPHS])
    figure.savefig(drawn := io.BytesIO(), format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    stream.write(drawn.getvalue().replace(f", '{_FONT_OF_ALL_GLYPHS}'".encode(), b""))


def to_svg(figure: Figure) -> str:
    """For a page, whose colours it takes: black becomes that of the text, and white is left out."""
    figure.set_facecolor("none")
    for panel in figure.axes:
        panel.set_facecolor("none")
    save(figure, stream := io.BytesIO(), "svg")
    text = stream.getvalue().decode()
    text = re.sub(r"(stroke|fill): #000000(?=[^<>]*>)", r"\1: currentColor", text[text.index("<svg") :])
    return text.replace("<svg", '<svg fill="currentColor"', 1)


def _grid(count: int, most_columns: int, height: float) -> tuple[Figure, list[Any]]:
    columns = min(count, most_columns)
    rows = -(-count // columns)
    figure = Figure(figsize=(3.6 * columns, height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _key(names: list[str]) -> Figure:
    labels = [fill(name[:200], 42) for name in names]
    figure = Figure(figsize=(3.6, 0.2 + sum(0.08 + 0.16 * (1 + label.count("\n")) for label in labels)))
    figure.legend(
        [Line2D([], [], **_line_style(place)) for place in range(len(names))], labels, loc="upper left", frameon=False
    )
    return figure


def _line_style(place: int) -> dict[str, Any]:
    return {"color": f"C{place % 10}", "linestyle": ("-", "--", ":", "-.")[place // 10 % 4], "linewidth": 1.2}
