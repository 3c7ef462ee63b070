"""Benchmarks of scored word pairs, in the forms that they are published and saved in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lexigraft.errors import LexigraftError, require
from lexigraft.io.file_options import OPTION_MARK, distinct_tails, named_columns, table_path
from lexigraft.io.headings import Headings, header_test
from lexigraft.io.pair_columns import is_pair_header, pair_columns
from lexigraft.io.sources import PathLike, Source, files_under, plain_name, single_source
from lexigraft.io.tables import Record, parse_number, read_table

_POS_SUFFIX = re.compile(r"-[njvar]$")


_MOST_TITLE_ROWS = 12


@dataclass(frozen=True)
class WordPairs:
    name: str
    pairs: list[tuple[str, str]]
    scores: np.ndarray
    note: str = ""


def read_word_pairs(given: PathLike, encoding: str | None = None) -> WordPairs:
    path = table_path(given)
    with single_source(path) as source:
        pairs, scores, note = _parse(source, encoding, named_columns(given))
    # MEN's lemma form marks every word's part of speech.
    if all(_POS_SUFFIX.search(word) for pair in pairs for word in pair):
        pairs = [(first[:-2], second[:-2]) for first, second in pairs]
    return WordPairs(plain_name(path).stem, pairs, np.array(scores), note)


def read_benchmarks(paths: Iterable[PathLike], encoding: str | None = None) -> list[WordPairs]:
    """Each file, or each file in a folder. Files that share a stem are named in full."""
    found: dict[tuple[Path, str], tuple[Path, str]] = {}
    for path in paths:
        option = f"{OPTION_MARK}columns={','.join(named)}" if (named := named_columns(path)) else ""
        found |= {(file.resolve(), option): (file, option) for file in files_under(table_path(path))}
    files = list(found.values())
    names = distinct_names([file for file, _ in files])
    return [
        replace(read_word_pairs(f"{file}{option}", encoding), name=name if names.count(name) == 1 else name + option)
        for name, (file, option) in zip(names, files)
    ]


def distinct_names(files: list[Path]) -> list[str]:
    """Each file's stem or, where that is ambiguous, the end of its path."""
    stems, names = [plain_name(file).stem for file in files], distinct_tails(list(map(str, files)))
    return [stem if stems.count(stem) == 1 else name for stem, name in zip(stems, names)]


def _is_data(cells: list[str]) -> bool:
    numbers = [parse_number(cell) is not None for cell in cells]
    return len(cells) >= 3 and any(numbers[2:]) and numbers.count(False) >= 2 and cells[0][:1] != "#"


def _parse(source: Source, encoding: str | None, named: list[str]) -> tuple[list[tuple[str, str]], list[float], str]:
    is_header = header_test(named, is_pair_header)
    rows = list(read_table(source, encoding, fits=lambda cells: _is_data(cells) or is_header(cells)))
    first = next((place for place, row in enumerate(rows) if _is_data(row.cells)), None)
    # All that follows a known header is data, so that a damaged first row cannot pass for a title.
    first = next((place + 1 for place, row in enumerate(rows[:-1][:first]) if is_header(row.cells)), first)
    if first is None or sum(row.cells[0][:1] != "#" for row in rows[:first]) > _MOST_TITLE_ROWS:
        place = next((f", line {row.line}" for row in rows if row.cells[0][:1] != "#"), "")
        raise LexigraftError(f"{source.name}{place}: expected rows of two words and a score.")
    header = next((row.cells for row in reversed(rows[:first]) if len(row.cells) >= 3), [])
    data = [row for row in rows[first:] if row.cells[0][:1] != "#" and row.cells != header]
    require(data, f"{source.name} has a header, but no pairs.")
    fitting = header if is_header(header) or len(header) >= len(data[0].cells) else []
    headings = Headings(fitting, named, source.name, "WORD,WORD,SCORE")
    *word_columns, score_column = pair_columns(headings, [row.cells for row in data[:100]])
    if header and len(header) == len(data[0].cells) and score_column < len(header):
        _refuse_damaged_first_row(header, rows[first - 1], score_column, source.name)
    pairs, scores = [], []
    for line, cells in data:
        where = f"{source.name}, line {line}"
        require(
            len(cells) > max(*word_columns, score_column) and all(cells[column] for column in word_columns),
            f"{where}: expected two words and a score in column {score_column + 1}, but found {cells!r:.80}.",
        )
        require(
            not (
                len(cells) > max(len(header), len(data[0].cells))
                and cells[score_column].isdigit()
                and cells[score_column + 1].isdigit()
            ),
            f"{where}: more cells than the other rows. Quote a score with a decimal comma.",
        )
        score = parse_number(cells[score_column])
        if score is None:
            raise LexigraftError(f"{where}: the score {cells[score_column][:40]!r} is not a number.")
        pairs.append((cells[word_columns[0]], cells[word_columns[1]]))
        scores.append(score)
    chosen = f"words from {headings.listed(word_columns)}, and scores from {headings.listed([score_column])}"
    return pairs, scores, chosen if len(data[0].cells) > 3 else ""


def _refuse_damaged_first_row(header: list[str], row: Record, score_column: int, name: str) -> None:
    """A first row with a bad score would otherwise pass for a header."""
    cell = header[score_column]
    if re.fullmatch(r"[+-]?\d.*|nan|inf|n/?a|[?-]+", cell, re.IGNORECASE):
        raise LexigraftError(f"{name}, line {row.line}: the score {cell[:40]!r} is not a number.")
