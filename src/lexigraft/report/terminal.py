"""Printing tables, scores and paragraphs on a terminal."""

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
from lexigraft.report.score_tables import score_notes, score_tables, table_legend
from lexigraft.scores.kinds import kind_of
from lexigraft.scores.row import Row
from lexigraft.scores.titles import main_rows

_SCREEN_WIDTH = 100
_COLUMN_GAP = "   "


def headline_keys(record: dict[str, Any]) -> list[str]:
    """Return the keys of the losses and the main scores in an epoch's record."""
    losses = [key for key in record if "/" not in key and key not in ("epoch", "step", "seconds")]
    scores = [key for key in record if key.count("/") == 2 and key.rpartition("/")[2] == kind_of(key).curve]
    return losses + scores


def epoch_line(record: dict[str, Any], epochs: int) -> str:
    """Write the line that reports one epoch: its number out of `epochs`, its seconds, its losses and its scores."""
    scores = "  ".join(f"{_short(key)} {record[key]:.3f}" for key in headline_keys(record))
    return f"Epoch {record['epoch']}/{epochs} ({record['seconds']:.1f} s)  {scores}"


def print_scores(rows: list[Row], others_in: str) -> None:
    """Print tables of the main scores, with their intervals and notes. `others_in` says where the other scores are."""
    tables = score_tables(rows, main=True)
    for table in tables:
        print(printable(f"{table.title}. {table.meaning}"))
        print_table(table.headings, [[_plain(cell) for cell in line] for line in table.lines])
    scores = [row for row in rows if row.task != "difference"]
    for note in score_notes(main_rows(scores)):
        print(printable(note))
    if tables:
        print(
            table_legend(rows),
            *([f"The other scores are in {others_in}."] if score_tables(rows, main=False) else []),
        )


def print_brief_scores(rows: list[Row]) -> None:
    """Print the main scores without their intervals, in as few lines as possible."""
    tables = score_tables(rows, main=True)
    for table in tables:
        print()
        print_wrapped(f"{table.title}. {table.meaning}")
        lines = [["", *table.headings[1:]], *([cell.text for cell in line] for line in table.lines)]
        widths = [max(map(len, column)) for column in zip(*lines)]
        for line in lines:
            print(printable(f"  {_COLUMN_GAP.join(map(str.ljust, line, widths))}".rstrip()))


def print_wrapped(text: str) -> None:
    """Print a paragraph in lines of at most 100 columns, or of the terminal's width if that is less."""
    width = min(_SCREEN_WIDTH, shutil.get_terminal_size().columns) if sys.stdout.isatty() else _SCREEN_WIDTH
    print(textwrap.fill(printable(text), width, break_long_words=False, break_on_hyphens=False))


def _plain(cell: Cell) -> list[str]:
    """Return a cell's text and its remark as lines of plain text."""
    return [cell.text, *cell.remark.split("\n")] if cell.remark else [cell.text]


def print_table(headings: Sequence[str], lines: Sequence[Sequence[str | list[str]]]) -> None:
    """Print a table, unless it has no `lines`. A cell that is a list takes several lines on a terminal, and one line in
    a pipe.
    """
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
    """Return the benchmark's name from a key such as `similarity/men/spearman_cosine`, or the whole key of a loss."""
    return key.split("/")[1] if "/" in key else key


def indented(text: str, depth: int = 5) -> str:
    """Indent a text, escape its control characters, and wrap it to the width of the terminal if there is one."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    return textwrap.fill(printable(text), width, initial_indent=" " * depth, subsequent_indent=" " * depth)
