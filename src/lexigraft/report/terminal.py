"""Tables and curves as text."""

import shutil
import sys
import textwrap
from collections.abc import Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from lexigraft.console import printable
from lexigraft.report.html import Cell
from lexigraft.report.score_tables import explained_marks, score_notes, score_tables
from lexigraft.scores.kinds import kind_of
from lexigraft.scores.row import Row
from lexigraft.scores.titles import main_rows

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


def print_scores(rows: list[Row], others_in: str) -> None:
    """The main scores. `others_in` says where the rest are."""
    tables = score_tables(rows, main=True)
    for table in tables:
        print(printable(f"{table.title}. {table.meaning}"))
        print_table(table.headings, [[_plain(cell) for cell in line] for line in table.lines])
    scores = [row for row in rows if row.task != "difference"]
    for note in score_notes(main_rows(scores)):
        print(printable(note))
    if tables:
        print(
            explained_marks(rows),
            *([f"The other scores are in {others_in}."] if score_tables(rows, main=False) else []),
        )


def _plain(cell: Cell) -> list[str]:
    return [cell.text, *cell.remark.split("\n")] if cell.remark else [cell.text]


def print_table(headings: Sequence[str], lines: Sequence[Sequence[str | list[str]]]) -> None:
    """A cell that is a list takes several lines on a terminal."""
    joint = "\n" if sys.stdout.isatty() else "  "

    if lines:
        table = Table(
            *(Column(Text(printable(each)), overflow="fold") for each in headings), box=box.SIMPLE_HEAD, pad_edge=False
        )
        for line in lines:
            table.add_row(
                *(Text(joint.join(map(printable, [cell] if isinstance(cell, str) else cell))) for cell in line)
            )
        Console(width=None if sys.stdout.isatty() else 10_000).print(table)


def _short(key: str) -> str:
    return key.split("/")[1] if "/" in key else key


def indented(text: str, depth: int = 5) -> str:
    """Indent a text, escape its control characters, and wrap it to the width of the terminal if there is one."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    return textwrap.fill(printable(text), width, initial_indent=" " * depth, subsequent_indent=" " * depth)
