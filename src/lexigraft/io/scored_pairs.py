"""Reading tables of two items and a human score, for both word and sentence benchmarks."""

import re
from collections.abc import Callable
from itertools import takewhile
from statistics import median_low
from typing import NamedTuple

import numpy as np

from lexigraft.console import Tally
from lexigraft.errors import require
from lexigraft.io.rows import parse_number
from lexigraft.io.tables import INDEX, Header, Rows, Table, TableKind, normalize_heading

_FILLER = "(scores?|ratings?|judge?ments?|similarity|relatedness|sim|standard|value)"
_HUMAN_SCORE = re.compile(
    rf"({_FILLER} )*((human|gold|goldstandard) ?)?(mean|avg|average|human|gold|goldstandard)( {_FILLER})*"
)
_SCORE = re.compile(
    r"(.* )?(sim|related|score|rating|human|judge|mean|avg|average|gold|value|label|ahnlich|bewert|wert|mittel|moyenne"
    r"|media|puntua|punteg|оценк|сходств|близост).*"
)
_NOT_HUMAN_SCORE = re.compile(
    r"(.* )?(n|num|count|raters|annotators|sd|std|stdev|dev|deviation|var|variance|se|rank"
    r"|model\w*|pred\w*|cos|cosine|system|auto\w*|machine|\w*bert|glove|fasttext|vec|w 2 v|embeddings?)( .*)?"
)
_SAMPLE = 200
_SERIAL_OR_YEAR = re.compile(r"0\d+|(19|20)\d\d(?!\d|[.,]\d).*")
_DAMAGED_SCORE = re.compile(r"[+-]?\d.*|nan|inf|n/?a|#.*|[?-]+", re.IGNORECASE)


class ScoredPairs(NamedTuple):
    """Pairs with their scores. `note` says which columns were used, if the table has more than three."""

    pairs: list[tuple[str, str]]
    scores: np.ndarray
    note: str


def pair_kind(item: str, heading: re.Pattern[str], separators: str) -> TableKind:
    """Return the `TableKind` for tables of two items and a score.

    `item` is "word" or "sentence", and `heading` matches the usual headings of the two item columns.
    """

    def judge(cells: list[str], below: Rows) -> Header:
        """Rate a row as a header: sure with two item headings, and likely if it has short labels above a scored row."""
        scored = _is_scored(cells)
        # Raters' columns may be headed by numbers. Beside a number, `w1` is too short to tell.
        if (
            sum(bool(heading.fullmatch(normalize_heading(cell))) and (len(cell) > 2 or not scored) for cell in cells)
            >= 2
        ):
            return Header.SURE
        # Headings are short. A row of sentences, or with a damaged number, is data.
        damaged = any(_DAMAGED_SCORE.fullmatch(cell) or len(cell.split()) > 4 or cell.endswith(".") for cell in cells)
        above_data = below and _is_scored(below[0]) and len(cells) >= len(below[0])
        return Header.LIKELY if above_data and not (scored or damaged) else Header.NO

    return TableKind(f"{item},{item},score".upper(), (item, item, "score"), judge, _is_scored, separators)


def read_scored_pairs(table: Table, item: str, item_columns: Callable[[list[list[str]]], list[int]]) -> ScoredPairs:
    """Read the pairs and scores from a table, guessing the columns unless the user named them.

    `item` is "word" or "sentence". `item_columns` gets the first cells of each column, and returns the indices of the
    columns that could hold the two items. A malformed row is an error.
    """
    rows = table.without_remarks()
    if not table.header:  # Rows above the first pair that are narrower than it are titles.
        first = next(filter(_is_scored, table.sample), None)
        where = f"{table.name}, line {rows[0].line}" if rows else table.name
        require(first, f"{where}: expected two {item}s and a score.")
        titles = list(takewhile(lambda row: len(row.cells) < len(first or ()), rows))
        wide = [f"line {line}" for line, cells in titles if len(cells) > 1]
        Tally("rows above the first pair, which were left out", len(wide), "".join(wide[:1])).warn(table.name)
        rows = rows[len(titles) :]
    require(rows, f"{table.name}: expected rows of two {item}s and a score below the header.")
    width = len(table.header) or median_low(len(row.cells) for row in rows)
    sample = [row.cells + [""] * width for row in rows[:_SAMPLE]]
    columns = [[cells[at] for cells in sample] for at in range(width)]
    if not (chosen := table.named_in_order(3, 3)):
        items = item_columns(columns)
        if len(items) != 2:
            table.refuse(f"the two {item}s could be in {table.listed(items or range(width))}")
        chosen = [*items, _score_column(table, columns, items)]
    pairs, scores = [], []
    for line, cells in rows:
        where = f"{table.name}, line {line}"
        first_item, second_item, score = (cells[at] if at < len(cells) else "" for at in chosen)
        require(first_item and second_item and score, f"{where}: expected two {item}s and a score, not {cells!r:.80}.")
        # Any separator but a tab may occur inside a cell, so extra cells may be a cell that was split by mistake.
        require(
            len(cells) <= width or table.separator in "\t" or (item == "word" and not cells[width].isdigit()),
            f"{where}: more cells than the other rows. Quote cells that contain the separator, such as 7,5.",
        )
        scores.append(parse_number(score))
        require(scores[-1] is not None, f"{where}: the score {score[:40]!r} is not a number.")
        pairs.append((" ".join(first_item.split()), " ".join(second_item.split())))
    note = f"{item}s from {table.listed(chosen[:2])}, and scores from {table.listed(chosen[2:])}"
    return ScoredPairs(pairs, np.array(scores), note if width > 3 else "")


def _is_scored(cells: list[str]) -> bool:
    """Return whether a row has at least one number, and at least two cells that are not numbers."""
    numbers = [parse_number(cell) is not None for cell in cells]
    return any(numbers) and numbers.count(False) >= 2


def is_mostly(cells: list[str], numbers: bool) -> bool:
    """Return whether most cells are numbers or, if `numbers` is false, are non-empty text."""
    fitting = [bool(cell) and (parse_number(cell) is not None) == numbers for cell in cells]
    return 2 * sum(fitting) > len(cells) or (len(cells) < 3 and fitting[0])


def _score_column(table: Table, columns: list[list[str]], items: list[int]) -> int:
    """Return the index of the column of human scores, or raise an error if it is ambiguous.

    It is found by its heading or, with no header, among the numeric columns that are not ids or years. Among several,
    the mean of the others is preferred, and then one with values other than 0 and 1. `items` has the indices of the two
    item columns.
    """
    numeric = [at for at, cells in enumerate(columns) if is_mostly(cells, numbers=True) and at not in items]
    if table.header:
        barred = table.matching(INDEX) + table.matching(_NOT_HUMAN_SCORE) + items
        # If no column is numeric, the likeliest is still chosen, so that the error can name the bad line.
        allowed = [at for at in numeric or range(len(columns)) if at not in barred]
        found = table.matching(_HUMAN_SCORE, allowed) or table.matching(_SCORE, allowed)
    else:
        labels = [
            at
            for at in numeric
            if _are_years_or_serials(columns[at]) or (at < items[0] and _are_row_numbers(columns[at]))
        ]
        found = [at for at in numeric if at not in labels] or numeric
    graded = [at for at in found if not set(map(parse_number, columns[at])) <= {0, 1, None}]
    return table.one("the score", [at for at in graded if _is_mean(at, graded, columns)], graded, found)


def _are_years_or_serials(cells: list[str]) -> bool:
    """Return whether most cells are years, or serial numbers with leading zeros, as in the STS benchmark."""
    return 2 * sum(bool(_SERIAL_OR_YEAR.fullmatch(cell)) for cell in cells) > len(cells)


def _are_row_numbers(cells: list[str]) -> bool:
    """Return whether the cells look like row numbers: integers that nearly always rise, allowing for restarts."""
    if not all(cell.isdecimal() and len(cell) < 18 for cell in cells):
        return False
    return len(cells) > 1 and float(np.mean(np.diff(list(map(int, cells))) > 0)) > 0.9


def _is_mean(column: int, among: list[int], columns: list[list[str]]) -> bool:
    """Return whether the column at index `column` is about the mean of at least two other columns in `among`."""
    if len(among) < 3:
        return False
    values = {each: np.array([parse_number(cell) for cell in columns[each]], float) for each in among}
    own, others = np.ma.masked_invalid(values.pop(column)), np.ma.masked_invalid(list(values.values()))
    return bool(np.ma.mean(abs(own - others.mean(axis=0))) < 0.02 * np.ma.ptp(own))
