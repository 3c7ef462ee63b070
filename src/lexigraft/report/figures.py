"""A page's figures, with buttons that save each as SVG or PNG.

Put `figures_html(...)` among a page's parts, and `SCRIPT` among its scripts:

    html.write_page(path, title, [figures.figures_html([(figure, "climate")])], [figures.SCRIPT])
"""

from collections.abc import Iterable, Mapping, Sequence

from lexigraft.report import html, plots

SCRIPT = "figures.js"
_STYLE = (
    "<style>.savable figure { margin-bottom: .75rem } "
    ".savable figcaption, #found figcaption { color: var(--ink); font-size: 1rem; font-weight: 600 }</style>"
)


def figures_html(drawn: Iterable[plots.Captioned]) -> str:
    """Return the HTML for matplotlib figures with their captions. `SCRIPT` adds the buttons that save each figure."""
    markup = html.figures((plots.to_svg(figure), caption) for figure, caption in drawn)
    return markup and f'{_STYLE}<div class="savable">{markup}</div>'


def savable_trends(
    series: Mapping[str, plots.Trend], groups: Sequence[str], measure: str, ordered: bool, marks: plots.Marks = None
) -> str:
    """Return the HTML for one savable figure per series, all on one scale. The arguments are as in
    `plots.trend_panels`.
    """
    limits = plots.limits_of(series.values())
    return figures_html(
        (plots.trend_panels({"": trend}, groups, measure, ordered, limits, marks and {"": marks[title]}), title)
        for title, trend in series.items()
    )
