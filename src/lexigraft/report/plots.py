"""Drawing figures with matplotlib.

Figures for files and pages avoid pyplot, so they need no display and leave no state behind.
"""

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from textwrap import fill
from threading import RLock
from typing import IO, Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font, get_font_names
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter, MaxNLocator

from lexigraft.console import log, printable
from lexigraft.io.atomic import replacing
from lexigraft.report.terminal import headline_keys
from lexigraft.scores.row import Row
from lexigraft.scores.statistics import precision_and_recall
from lexigraft.scores.titles import score_name

# Names come from users, so a $ must not begin mathematics.
_STYLE: Any = {
    "text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "lexigraft", "font.size": 9,
    "axes.spines.top": False, "axes.spines.right": False, "axes.titlesize": 9, "pdf.fonttype": 42,
}  # fmt: skip
_FONT_OF_ALL_GLYPHS = "Last Resort High-Efficiency"
_GROUP_COLOURS = {"random": "#999999", "contextual": "#e69f00", "synonym": "#0072b2"}

_COLOURS = ("#2a7fc1", "#e08a00", "#2a9d6f", "#d1604a", "#a672c4", "#8c8c8c")
_MARKERS = "osD^v"
# With more groups, their names are slanted, and no words fit under them.
_MOST_LEVEL_NAMES = 6
_INCHES_FOR_A_LETTER = 0.075
_WORDS_UNDER_A_GROUP = 3
_WIDEST_FIGURE = 12.5  # In inches.
_LOSSES = {"train_loss": "The loss in training", "val_loss": "The loss on held-out text"}
Captioned = tuple[Figure, str]
Histories = Mapping[str, list[dict[str, Any]]]
Limits = tuple[float, float]
_DRAWING = RLock()


class Point(NamedTuple):
    """A group's value with its interval, and some words to write under the group's name."""

    value: float
    low: float
    high: float
    words: Sequence[str] = ()


class Mark(NamedTuple):
    """A significance test's result for a series: a short `text` to follow its name, and whether it is beyond chance."""

    text: str
    is_finding: bool


Marks = Mapping[str, Mark] | None
Trend = Sequence[Point | None]
"""A point for each group, or None where a group has no value."""


@contextmanager
def _style() -> Iterator[None]:
    """Apply this project's matplotlib settings under a lock, and restore the previous ones afterwards."""
    # matplotlib keeps its settings for the whole process, so two threads must not set and restore them at once.
    # Its own `rc_context` would do this, but changes the process's warning filters as it copies the settings.
    with _DRAWING:
        before = {name: rcParams[name] for name in _STYLE}
        try:
            rcParams.update(_STYLE)
            yield
        finally:
            rcParams.update(before)


styled = _style()
"""Decorates a function that draws or saves a figure, so that it has the style of all the others."""


@styled
def curves(histories: Histories) -> list[Captioned]:
    """Plot each loss and main score against the epoch, with a line for each run, and return the captioned figures.

    With several runs, the first figure is a legend.
    """
    keys = dict.fromkeys(key for epochs in histories.values() for record in epochs for key in headline_keys(record))
    drawn = [(_legend_figure(list(histories)), "The runs")] if keys and len(histories) > 1 else []
    for key in keys:
        figure, (panel,) = _grid(1, 1, 2.1)
        for place, epochs in enumerate(histories.values()):
            if points := [(record["epoch"], record[key]) for record in epochs if key in record]:
                panel.plot(*zip(*points), **_line_style(place), marker=".")
        panel.set(xlabel="epoch")
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        drawn.append((figure, _LOSSES.get(key) or (score_name(*key.split("/")[1:]) if "/" in key else key)))
    return drawn


@styled
def violins(rows: list[Row]) -> list[Captioned]:
    """Return a captioned violin plot for each set of vectors, of the cosine distances of each group of word pairs."""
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
        name_ticks(panel.xaxis, list(groups), first=1)
        panel.set(ylabel="cosine distance")
        drawn.append((figure, f"Distances between word pairs in {name}".removesuffix(" in ")))
    return drawn


@styled
def precision_against_recall(rows: list[Row]) -> list[Captioned]:
    """Return a precision-recall plot of the ranking task, with a line for each set of vectors, and its legend."""
    ranked = [(row.vectors, row.evidence) for row in rows if row.metric == "average_precision" and row.evidence]
    if not ranked:
        return []
    figure, (panel,) = _grid(1, 1, 2.6)
    for place, (_, evidence) in enumerate(ranked):
        precision, recall, _ = precision_and_recall(evidence.values, evidence.gold)
        panel.plot(recall, precision, **_line_style(place))
    panel.set(xlabel="recall", ylabel="precision")
    return [
        (figure, "Ranking similar pairs above related pairs"),
        (_legend_figure([name for name, _ in ranked]), "Key to the lines"),
    ]


@styled
def trend_panels(
    series: Mapping[str, Trend],
    groups: Sequence[str],
    measure: str,
    ordered: bool,
    limits: Limits | None = None,
    marks: Marks = None,
) -> Figure:
    """Draw a panel for each series, with the groups from left to right and all panels on one scale.

    Args:
        series: For each title, a point for each group.
        groups: The groups' names.
        measure: What the values are.
        ordered: Whether to join the points with lines, as for groups that are periods.
        limits: The scale, for a figure that must share it with others. See `limits_of`.
        marks: For each title, the result of its test. A series that may be chance has hollow points.
    """
    lines = max(
        (len(point.words[:_WORDS_UNDER_A_GROUP]) for trend in series.values() for point in trend if point), default=0
    )
    has_room = len(groups) <= _MOST_LEVEL_NAMES
    longest = max(map(len, groups))
    # In inches. Level names stand side by side, and slanted ones reach down.
    for_a_group = 0.85 if lines else _INCHES_FOR_A_LETTER * min(longest + 1, 12)
    width = max(3.6, 0.7 + (for_a_group if has_room else 0.3) * len(groups))
    height = 2.3 + (0.14 * lines if has_room else 0.7 * _INCHES_FOR_A_LETTER * min(longest, 24))
    figure, panels = _grid(len(series), max(1, int(_WIDEST_FIGURE // width)), height, width)
    for (title, trend), panel in zip(series.items(), panels):
        _draw_points(panel, trend, ordered, 0.0, color=_COLOURS[0], **_significance_style(title, marks))
        under = [point.words[:_WORDS_UNDER_A_GROUP] if point and has_room else () for point in trend]
        _label_trend(panel, groups, measure, under)
        panel.set_title(_series_label(title, 40, marks))
        panel.set_ylim(limits or limits_of(series.values()))
    return figure


@styled
def trend_lines(
    series: Mapping[str, Trend], groups: Sequence[str], measure: str, ordered: bool, ax: Any = None, marks: Marks = None
) -> Any:
    """Draw all the series on one Axes, with intervals and a legend, and return the Axes.

    This is what a result's `plot(ax)` calls.
    """
    ax = axes_or_new(ax)
    drawn = []
    for place, (title, trend) in enumerate(series.items()):
        shift = (place - (len(series) - 1) / 2) * min(0.06, 0.5 / len(series))
        style = {"color": _COLOURS[place % len(_COLOURS)], "marker": _MARKERS[place // len(_COLOURS) % len(_MARKERS)]}
        drawn.append(_draw_points(ax, trend, ordered, shift, **style, **_significance_style(title, marks)))
    _label_trend(ax, groups, measure, [()] * len(groups))
    ax.legend(drawn, [_series_label(title, 40, marks) for title in series], frameon=False, ncols=1 + len(series) // 8)
    use_fonts_for_all_characters(ax)
    return ax


@styled
def ranking(points: Mapping[str, Point], measure: str, ax: Any = None, marks: Marks = None) -> Any:
    """Draw a row for each name, with its value and interval, on `ax` or in a new figure. Return the Axes."""
    panel = _grid(1, 1, 0.7 + 0.19 * len(points))[1][0] if ax is None else ax
    values, lows, highs = np.array([point[:3] for point in points.values()], float).T
    errors = np.maximum(0, [values - lows, highs - values])
    for place, name in enumerate(points):
        style = {"marker": "o", "markersize": 4, "color": _COLOURS[0]} | _significance_style(name, marks)
        panel.errorbar(values[place], place, xerr=errors[:, [place]], **style)
    panel.axvline(0, color="black", linewidth=0.5)
    name_ticks(panel.yaxis, [_series_label(name, 22, marks) for name in points])
    panel.set(xlabel=measure, ylim=(len(points) - 0.5, -0.5))
    panel.xaxis.set_major_locator(MaxNLocator(4))
    if ax is not None:
        use_fonts_for_all_characters(ax)
    return panel


@styled
def axes_for_rows(count: int) -> Any:
    """Return the Axes of a new figure that is tall enough for `count` rows of words, without using pyplot."""
    return _grid(1, 1, 1.1 + 0.22 * max(4, count), 6)[1][0]


def axes_or_new(ax: Any) -> Any:
    """Return `ax`, or else the Axes of a new pyplot figure, which a notebook shows and `plt.show()` opens."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=(6, 3.6), layout="constrained")[1]


def limits_of(trends: Iterable[Trend]) -> Limits:
    """Return the axis limits (low, high) that cover all the trends' points and intervals, with a margin."""
    ends = np.array([point[:3] for trend in trends for point in trend if point] or [(0, 0, 0)], float)
    low, high = float(np.nanmin(ends)), float(np.nanmax(ends))
    margin = 0.06 * (high - low) or 1.0
    return low - margin, high + margin


def write_figure(path: Path, figure: Figure) -> None:
    """Write the figure atomically, in the format of the path's extension: .svg, .pdf or .png."""
    with replacing(path) as stream:
        save(figure, stream, path.suffix[1:].lower())


@styled
def save(figure: Figure, stream: IO[bytes], format: str) -> None:
    """Write the figure to a stream as SVG, PDF or PNG.

    A PDF embeds TrueType fonts, and names lexigraft as its creator, so that it is recognised in a folder of texts.
    """
    if format != "svg":
        use_fonts_for_all_characters(figure)
        figure.savefig(stream, format=format, dpi=200, metadata={"Creator": "lexigraft"})
        return
    # The viewer draws an SVG's text with its own fonts, so a fallback with every glyph avoids a needless warning.
    if _FONT_OF_ALL_GLYPHS in get_font_names():
        _add_fonts(figure, [_FONT_OF_ALL_GLYPHS])
    figure.savefig(drawn := io.BytesIO(), format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    stream.write(drawn.getvalue().replace(f", '{_FONT_OF_ALL_GLYPHS}'".encode(), b""))


def use_fonts_for_all_characters(drawing: Any) -> None:
    """Add installed fallback fonts to a Figure's or Axes' texts, and warn about characters that no font has."""
    texts = drawing.findobj(Text)
    characters = {each for text in texts for each in text.get_text() if each.isprintable()}
    lacking, added = _missing_glyphs(findfont(FontProperties()), characters), []
    # TrueType files come first, since only they are embedded well in a PDF.
    for font in sorted(fontManager.ttflist, key=lambda font: (not font.fname.endswith(".ttf"), font.name)):
        if lacking and font.name != _FONT_OF_ALL_GLYPHS and font.style == "normal" and 300 < int(font.weight) < 600:
            with suppress(OSError, RuntimeError):  # A font may have been removed since matplotlib listed it.
                left = _missing_glyphs(font.fname, lacking)
                added += [font.name] * (left != lacking)
                lacking = left
    if lacking:
        log.warning(
            "No installed font has %s, so the figure shows boxes. Save it as .svg, or install a font for them.",
            " ".join(sorted(lacking)[:5]),
        )
        added += [_FONT_OF_ALL_GLYPHS] * (_FONT_OF_ALL_GLYPHS in get_font_names())
    _add_fonts(drawing, added)


def to_svg(figure: Figure) -> str:
    """Return the figure as inline SVG, with a transparent background and with black as the page's text colour."""
    figure.set_facecolor("none")
    for panel in figure.axes:
        panel.set_facecolor("none")
    save(figure, stream := io.BytesIO(), "svg")
    text = stream.getvalue().decode()
    text = re.sub(r"(stroke|fill): #000000(?=[^<>]*>)", r"\1: currentColor", text[text.index("<svg") :])
    return text.replace("<svg", '<svg fill="currentColor"', 1)


def _missing_glyphs(font: str, characters: set[str]) -> set[str]:
    """Return the characters for which the font file has no glyph."""
    glyphs = get_font(font)
    return {each for each in characters if not glyphs.get_char_index(ord(each))}


def _add_fonts(drawing: Any, names: list[str]) -> None:
    """Append the named fonts as fallbacks to every text in a Figure or Axes."""
    if not names:
        return
    for text in drawing.findobj(Text):
        text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *names])))


def _draw_points(panel: Any, trend: Trend, ordered: bool, shift: float, **style: Any) -> Any:
    """Draw a trend's points with error bars, moved sideways by `shift` and joined if `ordered`. Return the artist."""
    values, lows, highs = np.array([point[:3] if point else (np.nan,) * 3 for point in trend], float).T
    style = {"marker": "o", "markersize": 4.5, "capsize": 3} | style | ({} if ordered else {"linestyle": ""})
    errors = np.maximum(0, [values - lows, highs - values])
    return panel.errorbar(np.arange(len(trend)) + shift, values, yerr=errors, **style)


def _significance_style(name: str, marks: Marks) -> dict[str, Any]:
    """Return the plot style for a series: hollow and dotted if its result may be chance, and otherwise no change."""
    if marks and not marks[name].is_finding:
        return {"markerfacecolor": "none", "linestyle": ":", "linewidth": 1, "elinewidth": 0.6}
    return {}


def _series_label(name: str, length: int, marks: Marks) -> str:
    """Return a series' label: its name cut to `length`, followed by its test result if there are `marks`."""
    if not marks:
        return _truncate(name, length)
    return f"{_truncate(name, length)} ({marks[name].text})" if name else marks[name].text


def _label_trend(panel: Any, groups: Sequence[str], measure: str, under: Sequence[Sequence[str]]) -> None:
    """Label a trend panel's axes, with each group's words from `under` below its name, and draw a line at zero."""
    if len(groups) <= _MOST_LEVEL_NAMES:
        width = max(11, 40 // len(groups))
        names = [fill(printable(name), width, max_lines=4, placeholder="…") for name in groups]
        name_ticks(panel.xaxis, names, fontsize=8)
        depth = 19 + 10 * max(name.count("\n") for name in names)
        for place, words in enumerate(under):
            if words:
                where = {"xycoords": ("data", "axes fraction"), "xytext": (0, -depth), "textcoords": "offset points"}
                text = "\n".join(_truncate(word, width + 3) for word in words)
                panel.annotate(text, (place, 0), **where, ha="center", va="top", fontsize=7, style="italic")
    else:
        names = [_truncate(name, 24) for name in groups]
        slanted: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        name_ticks(panel.xaxis, names, fontsize=8, **slanted)
    limits = panel.get_ylim()
    panel.axhline(0, color="black", linewidth=0.5)
    panel.set(ylabel=fill(_truncate(measure, 80), 28), xlim=(-0.5, len(groups) - 0.5), ylim=limits)
    panel.yaxis.set_major_locator(MaxNLocator(4))


def name_ticks(axis: Any, names: list[str], first: int = 0, **style: Any) -> None:
    """Label an axis's ticks with the names, at whole numbers from `first`.

    It does not pass the names to `set_ticks`, which would change the process's warning filters.
    """
    axis.set_ticks(range(first, first + len(names)))
    axis.set_major_formatter(FixedFormatter(names))
    for label in axis.get_ticklabels():
        label.set(parse_math=False, **style)


def _truncate(text: str, length: int) -> str:
    """Make text printable, and truncate it to `length` characters with an ellipsis."""
    text = printable(text)
    return text if len(text) <= length else text[: length - 1] + "…"


def _grid(count: int, most_columns: int, height: float, width: float = 3.6) -> tuple[Figure, list[Any]]:
    """Create a figure with `count` panels in a grid, each `width` by `height` inches. Return it and its Axes."""
    columns = min(count, most_columns)
    rows = -(-count // columns)
    figure = Figure(figsize=(width * columns, height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _legend_figure(names: list[str]) -> Figure:
    """Return a figure that has only a legend, with each name next to its line style."""
    labels = [fill(name[:200], 42) for name in names]
    figure = Figure(figsize=(3.6, 0.2 + sum(0.08 + 0.16 * (1 + label.count("\n")) for label in labels)))
    figure.legend(
        [Line2D([], [], **_line_style(place)) for place in range(len(names))], labels, loc="upper left", frameon=False
    )
    return figure


def _line_style(place: int) -> dict[str, Any]:
    """Return a distinct colour and dash pattern for the line with the index `place`."""
    return {"color": f"C{place % 10}", "linestyle": ("-", "--", ":", "-.")[place // 10 % 4], "linewidth": 1.2}
