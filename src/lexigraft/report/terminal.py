"""Tables and curves as text."""

import sys
from collections.abc import Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from lexigraft.console import printable
from lexigraft.scores.kinds import kind_of
from lexigraft.scores.row import Row

_BARS = "▁▂▃▄▅▆▇█"


def headline_keys(record: dict[str, Any]) -> list[str]:
    """The losses and main scores among an epoch's many."""
    losses = [key for key in record if "/" not in key and key not in ("epoch", "step", "seconds")]
    scores = [key for key in record if key.count("/") == 2 and key.rpartition("/")[2] == kind_of(key).curve]
    return losses + scores


def epoch_line(record: dict[str, Any], epochs: int) -> str:
    scores = "  ".join(f"{_short(key)} {record[key]:.3f}" for key in headline_keys(record))
    return f"Epoch {record['epoch']}/{epochs} ({record['seconds']:.1f} s)  {scores}"


def print_curves(epochs: list[dict[str, Any]]) -> None:
    lines = []
    for key in headline_keys(epochs[-1]) if len(epochs) > 1 else ():
        values = [record[key] for record in epochs if key in record]
        low, span = min(values), max(values) - min(values) or 1
        shown = values[:: -(-len(values) // 40)]
        curve = "".join(_BARS[round((value - low) / span * (len(_BARS) - 1))] for value in shown)
        lines.append([_short(key), f"{values[0]:.3f}", curve, f"{values[-1]:.3f}"])
    print_table(["by epoch", "first", "curve", "last"], lines)


def score_table(rows: list[Row]) -> tuple[list[str], list[list[str]]]:
    """One column for each vector set."""
    names = list(dict.fromkeys(row.vectors for row in rows))
    grouped: dict[str, dict[str, Row]] = {}
    for row in rows:
        grouped.setdefault(row.key, {})[row.vectors] = row
    lines = []
    for found in grouped.values():
        first = next(iter(found.values()))
        coverage = ", ".join(dict.fromkeys(f"{row.covered}/{row.total}" for row in found.values()))
        metric = first.metric + (" (some listed)" if f"{first.key}_unlisted" in grouped else "")
        lines.append([first.dataset, metric, *(_score(found.get(name)) for name in names), coverage])
    return ["dataset", "metric", *names, "covered"], lines


def score_notes(rows: list[Row]) -> list[str]:
    """Of a distance's note, only what comes before its statistics."""
    notes = (
        (row.dataset, row.note.partition("median")[0].rstrip("; ") if row.task == "distances" else row.note)
        for row in rows
    )
    return list(dict.fromkeys(f"{dataset}: {note}." for dataset, note in notes if note))


def print_scores(rows: list[Row]) -> None:
    for is_difference in (False, True):
        print_table(*score_table([row for row in rows if (row.task == "difference") == is_difference]))
    for note in score_notes(rows):
        print(printable(note))


def print_table(headings: Sequence[str], lines: Sequence[Sequence[str]]) -> None:

    if lines:
        table = Table(
            *(Column(Text(printable(each)), overflow="fold") for each in headings), box=box.SIMPLE_HEAD, pad_edge=False
        )
        for line in lines:
            table.add_row(*(Text(printable(cell)) for cell in line))
        Console(width=None if sys.stdout.isatty() else 10_000).print(table)


def _score(row: Row | None) -> str:
    if row is None or row.value is None:
        return "no score" if row else ""
    return f"{row.value:.3f}" + (f" [{row.low:.3f}, {row.high:.3f}]" if row.low is not None else "")


def _short(key: str) -> str:
    return key.split("/")[1] if "/" in key else key
