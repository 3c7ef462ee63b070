"""The page and the figure of `score`."""

import re
from html import escape
from pathlib import Path

from lexigraft.concepts.scores import AGREEMENT_MEANING, ONLY_A_RANKING, Record, Scores, matches_text, stability
from lexigraft.report import figures, html, plots

_MATCHES_SHOWN = 30
_MOST_SEEDS_UNFOLDED = 12
_SEEDS_MEANING = (
    "A seed's correlation is that between the documents' ranks with and without the seed. Near 1, the "
    "seed changes little. Each word's percentage is its part in lifting the highest passages above the average one."
)
_INTERVALS_MEANING = "The bars and the brackets are 95% intervals. All the figures have one scale."
# An interval, or a p or q with its value.
_ONE_FIGURE = re.compile(r"\[[^][]+\d\]|\b[pq] [=<] [\d.]+")


def write_figure(path: Path, scores: Scores) -> None:
    """Write a panel for each concept, with each group's mean score or, with labels, its share."""
    series, groups, measure = scores.series(shares=scores.has_shares)
    plots.write_figure(path, plots.trend_panels(series, groups, measure, scores.ordered))


def write_page(path: Path, scores: Scores, passages: bool) -> None:
    """Write the findings, the groups, the agreement with the labels, and what lies behind each concept."""
    parts = [
        html.paragraphs(
            [*map(_unbroken, scores.findings()), scores.summary(), "" if scores.agreement else ONLY_A_RANKING]
        ),
        html.paragraphs(scores.notes, faint=True),
        _groups(scores, f"The share of documents by {scores.by}", shares=True) if scores.has_shares else "",
        _groups(scores, f"The mean score by {scores.by}", shares=False) if scores.groups else "",
    ]
    if scores.agreement:
        table = html.table(*scores.agreement_table())
        parts.append(html.section("Agreement with the labels", table, html.paragraphs([AGREEMENT_MEANING], faint=True)))
    advice = "" if passages else "To see each concept's highest passages here, run the command with --passages."
    parts += [
        html.section(
            "What is behind the scores",
            html.paragraphs([_SEEDS_MEANING, advice], faint=True),
            *(_concept(record, passages) for record in scores.concepts.values()),
        ),
        html.section("Methods", html.paragraphs([scores.methods])),
    ]
    title = f"Concepts by {scores.by}" if scores.by else "Concepts"
    html.write_page(path, title, parts, [figures.SCRIPT] if scores.groups else [])


def _unbroken(sentence: str) -> str:
    """Keep each interval and each p on one line."""
    return _ONE_FIGURE.sub(lambda found: found[0].replace(" ", "\N{NO-BREAK SPACE}"), sentence)


def _groups(scores: Scores, heading: str, shares: bool) -> str:
    series, groups, measure = scores.series(shares)
    return html.section(
        heading,
        html.paragraphs([_INTERVALS_MEANING], faint=True),
        figures.savable_trends(series, groups, measure, scores.ordered),
        html.table(*scores.group_table(shares)),
    )


def _concept(record: Record, passages: bool) -> str:
    seeds = sorted(record["seeds"], key=lambda seed: -seed["count"])
    table = html.table(["seed", "count", "matched", "correlation without it"], list(map(_seed_line, seeds)))
    words = ", ".join(f"{html.spelt(each['word'])} ({each['share']:.0%})" for each in record["words"])
    quotes = [
        f"<blockquote>{escape(each['text'])}<small>{escape(html.without_folders(each['id']))}</small></blockquote>"
        for each in (record["passages"] if passages else ())
    ]
    added = html.paragraphs([", ".join(map(html.spelt, record["added"]))])
    return html.subsection(
        record["concept"],
        html.paragraphs([words and f"The words that contribute most: {words}.", stability(seeds)]),
        table if len(seeds) <= _MOST_SEEDS_UNFOLDED else html.folded(f"Its {len(seeds):,} seeds", table),
        html.folded(f"The {len(record['added']):,} words that were added", added),
        html.paragraphs(["The passages that score highest:" * bool(quotes)]),
        *quotes,
    )


def _seed_line(seed: Record) -> list[str]:
    matched = matches_text(seed, _MATCHES_SHOWN) if seed["count"] else "not in the text"
    matched += " (too rare to have an effect)" if seed["count"] and not seed["has_effect"] else ""
    without = seed["correlation_without"]
    return [seed["seed"], f"{seed['count']:,}", matched, "" if without is None else f"{without:.2f}"]
