"""The HTML report and the figure of `usage`."""

import os
import shlex
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from lexigraft import __version__
from lexigraft.console import log
from lexigraft.errors import require
from lexigraft.group_usage.results import (
    CAUTION,
    MARKS_MEANING,
    RANKING,
    TEST_MEANING,
    Record,
    UsageResults,
    format_p,
    format_test_cells,
    matched_forms,
)
from lexigraft.io.file_options import split_options
from lexigraft.report import figures, html, plots

_DISTANCE_MEANING = (
    "Distance is the squared distance between {}, with its 95% interval. Higher means more different. It is 0 on "
    "average if nothing differs, so it can fall below 0."
)
# These flags take one column each time.
_REPEATED = ("by", "unit")
_MOST_DRAWN = 120
_FEWEST_LISTED = 50


def write_figure(path: Path, results: UsageResults) -> None:
    """Write a figure with a panel for each requested word, or for the top words of a ranking."""
    series = _series_to_draw(results)
    require(
        series,
        "No word could be tested, so there is no figure to draw. Choose commoner words, or lower --min_documents.",
    )
    if len(series) < len(results.shown):
        log.warning("%s", _omitted_words_note(results, series))
    grouping, marks = results.grouping, results.marks(results.shown)
    plots.write_figure(path, plots.trend_panels(series, grouping.names, results.measure, grouping.ordered, marks=marks))


def write_usage_page(path: Path, results: UsageResults, request: Mapping[str, Any], passages: bool) -> None:
    """Write the HTML report of `usage`, which quotes the corpus only if `passages` is set.

    `request` has the call's non-default arguments, so that the page can show the command for testing another word.
    """
    grouping, series = results.grouping, _series_to_draw(results)
    listed = results[: max(_FEWEST_LISTED, len(results.shown))]
    is_cut = len(listed) < len(results)
    between = "the groups' mean uses" if grouping.trend is None else "the uses at the two ends of the fitted trend"
    about_figures = (
        "All the plots use the same scale. The bars are 95% intervals. The words under a group are the context words "
        "that distinguish it."
    )
    parts = [
        html.paragraphs([results.finding()]),
        html.template("lookup.html"),
        html.paragraphs([grouping.summary(), *grouping.notes, CAUTION]),
        html.section(
            "The trends" if grouping.ordered else "The groups",
            html.paragraphs(
                [f"{about_figures} {MARKS_MEANING}" * bool(series), _omitted_words_note(results, series)], faint=True
            ),
            figures.savable_trends(
                series, grouping.names, results.measure, grouping.ordered, results.marks(results.shown)
            ),
        ),
        html.section(
            f"The {len(listed):,} clearest differences of {len(results):,}" if is_cut else "The words",
            html.paragraphs([_DISTANCE_MEANING.format(between), RANKING * is_cut, TEST_MEANING], faint=True),
            html.table(*results.table(listed)),
        ),
        html.section(
            "How this was made",
            html.paragraphs([results.methods]),
            html.paragraphs([f"Made on {date.today()}, by lexigraft {__version__}."], faint=True),
        ),
    ]
    data = {
        "records": [_word_page_data(results, record, passages) for record in results],
        "groups": grouping.names,
        "ordered": grouping.ordered,
        "measure": results.measure,
        "limits": plots.limits_of(series.values()),
        "call": _repeat_command(request),
    }
    html.write_page(path, f"Use by {grouping.by}", parts, [figures.SCRIPT, "lookup.js", "usage.js"], data)


def _series_to_draw(results: UsageResults) -> dict[str, plots.Trend]:
    """Return the plot points of the shown words that were tested, keyed by word, for at most `_MOST_DRAWN` words."""
    return dict(list(results.trends(results.shown).items())[:_MOST_DRAWN])


def _omitted_words_note(results: UsageResults, series: Mapping[str, plots.Trend]) -> str:
    """Return a note on the shown words that are missing from the plotted `series`, or "" if none is."""
    if len(series) == _MOST_DRAWN < len(results.shown):
        return f"Only the first {_MOST_DRAWN} of the {len(results.shown):,} words are drawn."
    absent = [word for record in results.shown if (word := html.display_word(record["word"])) not in series]
    return f"These words have too few uses to be drawn: {', '.join(absent)}." if absent else ""


def _word_page_data(results: UsageResults, record: Record, passages: bool) -> Record:
    """Return the data that the page's script shows for one word.

    A ranking has thousands of words, so each group is a compact list and not a dict.
    """
    groups = [
        [group["uses"], group["documents"], group["per_million"], point and [round(each, 4) for each in point]]
        for group, point in zip(record["groups"], results.points(record))
    ]
    shown = {"word": record["word"], "figures": format_test_cells(record), "groups": groups}
    if "apart" in record["groups"][0]:
        kept = ("nearest", "apart", *["passages"] * passages)
        shown["evidence"] = [{name: group[name] for name in kept} for group in record["groups"]]
    if record.get("axis_p") is not None:
        shown["axis"] = f"p {format_p(record['axis_p'])}, q {format_p(record['axis_q'])}"
    return shown | ({"matched": matched_forms(record)} if "matched" in record else {})


def _repeat_command(request: Mapping[str, Any]) -> dict[str, Any]:
    """Return a dict whose `start` is the beginning of a shell command that repeats the request.

    If the inputs were Python objects, it is the beginning of a Python call. Paths outside the working directory are cut
    to their last part, and listed under `folder`.
    """
    given = dict(request)
    run, corpus = given.pop("run"), given.pop("corpus", ())
    texts = list(corpus) if isinstance(corpus, list | tuple) else [corpus]
    are_named = all(isinstance(each, str | os.PathLike) for each in (run, *texts))
    if not are_named or (len(texts) > 1 and not os.path.exists(split_options(os.fspath(texts[0]))[0])):
        arguments = ["run", *(f"{name}={value!r}" for name, value in given.items()), *["corpus=corpus"] * bool(texts)]
        return {"python": True, "start": f"lexigraft.usage({', '.join(arguments)}"}
    paths = [Path(each).expanduser() for each in (run, *texts)]
    # A page is made to be shared, so it names no folder above the working one.
    elsewhere = [path for path in paths if path.is_absolute() and not path.is_relative_to(Path.cwd())]
    names = [
        path.name if path in elsewhere else os.path.relpath(path) if path.is_absolute() else os.fspath(typed)
        for path, typed in zip(paths, (run, *texts))
    ]
    words = ["lexigraft", "usage", names[0], *["--corpus"] * bool(texts), *names[1:]]
    for name, value in given.items():
        values = [] if value is True else value if isinstance(value, list) else [value]
        values = [",".join(each) if isinstance(each, list) else str(each) for each in values]
        words += [f"--{name}={each}" for each in values] if name in _REPEATED and values[1:] else [f"--{name}", *values]
    return {"start": shlex.join(words), "folder": " and ".join(path.name for path in elsewhere)}
