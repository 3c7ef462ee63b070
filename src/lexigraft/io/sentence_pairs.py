"""Benchmarks of scored sentence pairs, such as STS, SICK and BIOSSES."""

import re
from dataclasses import dataclass

import numpy as np

from lexigraft.errors import LexigraftError, require
from lexigraft.io.file_options import named_columns, table_path
from lexigraft.io.headings import MOST_TITLE_ROWS, Headings, header_place, header_test, plain
from lexigraft.io.lines import head_text
from lexigraft.io.pair_columns import mostly, score_column
from lexigraft.io.sources import PathLike, Source, plain_name, single_source
from lexigraft.io.tables import Record, parse_number, read_table

_SENTENCE = re.compile(r"(sentence|sent|s|text|question) ?([12ab]|one|two)|(first|second) (sentence|text)")
_SAMPLE = 200


@dataclass(frozen=True)
class SentencePairs:
    """`sentences` holds the first of every pair, and then the second of every pair."""

    name: str
    sentences: list[str]
    scores: np.ndarray
    note: str = ""


def read_sentence_pairs(given: PathLike, encoding: str | None = None) -> SentencePairs:
    path, named = table_path(given), named_columns(given)
    with single_source(path) as source:
        header, rows = _table(source, encoding, named)
        # Only a tab never stands inside a sentence, so only there can further cells be further columns.
        ragged = "\t" in head_text(source, encoding)
    headings = Headings(header, named, source.name, "SENTENCE,SENTENCE,SCORE")
    width = len(header) or min(len(cells) for _, cells in rows if _is_data(cells))
    first, second, score = headings.given(3, 3) or _columns(headings, [cells for _, cells in rows[:_SAMPLE]], width)
    scores = []
    for line, cells in rows:
        where = f"{source.name}, line {line}"
        require(
            len(cells) > max(first, second, score) and cells[first] and cells[second],
            f"{where}: expected two sentences and a score, but found {cells!r:.80}.",
        )
        require(ragged or len(cells) <= width, f"{where}: more cells than the other rows. Quote its sentences.")
        scores.append(parse_number(cells[score]))
        require(scores[-1] is not None, f"{where}: the score {cells[score][:40]!r} is not a number.")
    sentences = [cells[column] for column in (first, second) for _, cells in rows]
    note = f"sentences from {headings.listed([first, second])}, and scores from {headings.listed([score])}"
    return SentencePairs(plain_name(path).stem, sentences, np.array(scores), note if width > 3 else "")


def _is_data(cells: list[str]) -> bool:
    numbers = [parse_number(cell) is not None for cell in cells]
    return any(numbers) and numbers.count(False) >= 2


def _table(source: Source, encoding: str | None, named: list[str]) -> tuple[list[str], list[Record]]:
    """The header, if there is one, and the rows below it."""
    is_header = header_test(named, lambda cells: sum(bool(_SENTENCE.fullmatch(plain(cell))) for cell in cells) > 1)
    separators = ("\t",) if head_text(source, encoding).count("\t") > 3 else ("\t", ";", ",", "|")
    rows = list(read_table(source, encoding, separators=separators, fits=_is_data, multiline=True))
    first = next((place for place, row in enumerate(rows[:MOST_TITLE_ROWS]) if _is_data(row.cells)), None)
    if first is None:
        raise LexigraftError(f"{source.name}: expected rows of two sentences and a score.")
    place = header_place(rows, is_header)
    if place is None and first and len(rows[first - 1].cells) >= len(rows[first].cells):
        place = first - 1
        # Headings are short. A row of sentences is data whose score is damaged.
        if any(len(cell.split()) > 3 or cell.endswith(".") for cell in rows[place].cells):
            return [], rows[place:]
    if place is None:
        return [], rows[first:]
    below = [row for row in rows[place + 1 :] if row.cells != rows[place].cells]
    require(below, f"{source.name}: expected rows of two sentences and a score below the header.")
    return rows[place].cells, below


def _columns(headings: Headings, sample: list[list[str]], width: int) -> list[int]:
    columns = [[cells[column] if column < len(cells) else "" for cells in sample] for column in range(width)]
    texts = headings.matching(_SENTENCE)
    if len(texts) < 2:
        texts = [column for column, cells in enumerate(columns) if mostly(cells, numbers=False)]
    if len(texts) > 2:
        texts = [column for column in texts if 2 * sum(" " in cell for cell in columns[column]) > len(sample)] or texts
    if len(texts) != 2:
        headings.refuse("the two sentences", texts if len(texts) > 2 else [])
    numeric = [column for column, cells in enumerate(columns) if mostly(cells, numbers=True)]
    numeric = [column for column in numeric if not _counts_rows(columns[column])] or numeric
    return [*texts, score_column(headings, columns, numeric, after=-1)]


def _counts_rows(cells: list[str]) -> bool:
    """Whether these are whole numbers that nearly always rise, as row numbers do even where they start again."""
    if not all(cell.isdecimal() and len(cell) < 18 for cell in cells):
        return False
    return len(cells) > 1 and float(np.mean(np.diff(list(map(int, cells))) > 0)) > 0.9
