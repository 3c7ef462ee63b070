"""The HTML report and the figure of `score`."""

import re
from html import escape
from pathlib import Path

from lexigraft.concepts.scores import (
    AGREEMENT_MEANING,
    ONLY_A_RANKING,
    Record,
    Scores,
    describe_seed_stability,
    matches_text,
)
from lexigraft.report import figures, html, plots

_MATCHES_SHOWN = 30
_MOST_SEEDS_UNFOLDED = 12
_SEEDS_MEANING = (
    "The correlation compares the ranking of documents with and without a seed. Near 1, the seed changes little; "
    "below 0.7, the ranking depends heavily on it. A word's percentage is how much it contributes to raising the "
    "top passages above the average."
)
_INTERVALS_MEANING = "The bars and the brackets are 95% intervals. All the plots use the same scale."
# An interval, or a p or q with its value.
_ONE_FIGURE = re.compile(r"\[[^][]+\d\]|\b[pq] [=<] [\d.]+")


def write_figure(path: Path, scores: Scores) -> None:
    """Write a figure with a panel for each concept, showing each group's mean score or, with labels, its share."""
    series, groups, measure = scores.series(shares=scores.has_shares)
    plots.write_figure(path, plots.trend_panels(series, groups, measure, scores.ordered))


def write_page(path: Path, scores: Scores, passages: bool) -> None:
    """Write the HTML report: the findings, the groups, the agreement with the labels, and each concept's explanation.

    With `passages`, it also quotes the corpus.
    """
    parts = [
        html.paragraphs(
            [
                *map(_insert_no_break_spaces, scores.findings()),
                scores.summary(),
                "" if scores.agreement else ONLY_A_RANKING,
            ]
        ),
        html.paragraphs(scores.notes, faint=True),
        _groups_section(scores, f"The share of documents by {scores.by}", shares=True) if scores.has_shares else "",
        _groups_section(scores, f"The mean score by {scores.by}", shares=False) if scores.groups else "",
    ]
    if scores.agreement:
        table = html.table(*scores.agreement_table())
        parts.append(html.section("Agreement with the labels", table, html.paragraphs([AGREEMENT_MEANING], faint=True)))
    advice = "" if passages else "To see each concept's highest passages here, run the command with --passages."
    parts += [
        html.section(
            "What is behind the scores",
            html.paragraphs([_SEEDS_MEANING, advice], faint=True),
            *(_concept_section(record, passages) for record in scores.concepts.values()),
        ),
        html.section("Methods", html.paragraphs([scores.methods])),
    ]
    title = f"Concepts by {scores.by}" if scores.by else "Concepts"
    html.write_page(path, title, parts, [figures.SCRIPT] if scores.groups else [])


def _insert_no_break_spaces(sentence: str) -> str:
    """Put no-break spaces inside a sentence's intervals, p-values and q-values, to keep each on one line."""
    return _ONE_FIGURE.sub(lambda found: found[0].replace(" ", "\N{NO-BREAK SPACE}"), sentence)


def _groups_section(scores: Scores, heading: str, shares: bool) -> str:
    """Return the HTML section with a figure and a table of the groups' mean scores or, if `shares`, their shares."""
    series, groups, measure = scores.series(shares)
    return html.section(
        heading,
        html.paragraphs([_INTERVALS_MEANING], faint=True),
        figures.savable_trends(series, groups, measure, scores.ordered),
        html.table(*scores.group_table(shares)),
    )


def _concept_section(record: Record, passages: bool) -> str:
    """Return the HTML for one concept: its top words, its seeds, added words and, if `passages`, quotations."""
    seeds = sorted(record["seeds"], key=lambda seed: -seed["count"])
    table = html.table(["seed", "count", "matched", "correlation without it"], list(map(_seed_row, seeds)))
    words = ", ".join(f"{html.display_word(each['word'])} ({each['share']:.0%})" for each in record["words"])
    quotes = []
    if passages:
        quotes = [
            f"<blockquote>{escape(each['text'])}<small>{escape(html.without_folders(each['id']))}</small></blockquote>"
            for each in record["passages"]
        ]
    added = html.paragraphs([", ".join(map(html.display_word, record["added"]))])
    return html.subsection(
        record["concept"],
        html.paragraphs([words and f"The words that contribute most: {words}.", describe_seed_stability(seeds)]),
        table if len(seeds) <= _MOST_SEEDS_UNFOLDED else html.collapsible(f"Its {len(seeds):,} seeds", table),
        html.collapsible(f"The {len(record['added']):,} words that were added", added),
        html.paragraphs(["The passages that score highest:" * bool(quotes)]),
        *quotes,
    )


def _seed_row(seed: Record) -> list[str]:
    """Return a seed's table row: the seed, its count, what it matched, and the ranking's correlation without it."""
    matched = matches_text(seed, _MATCHES_SHOWN) if seed["count"] else "not in the text"
    matched += " (too rare to have an effect)" if seed["count"] and not seed["has_effect"] else ""
    without = seed["correlation_without"]
    return [seed["seed"], f"{seed['count']:,}", matched, "" if without is None else f"{without:.2f}"]
