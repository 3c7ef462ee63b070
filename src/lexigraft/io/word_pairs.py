"""Benchmarks of scored word pairs, in the forms that they are published and saved in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lexigraft.errors import LexigraftError, require
from lexigraft.io.sources import PathLike, Source, files_under, plain_name, single_source
from lexigraft.io.tables import Record, parse_number, read_table

_POS_SUFFIX = re.compile(r"-[njvar]$")
_SCORE_HEADING = re.compile(r"sim|score|mean|avg|average|gold|rating|related|human", re.IGNORECASE)
_WORD_HEADING = re.compile(r"(word|term|wort|mot|palabra|w|verb)[ _]?[12ab]", re.IGNORECASE)
_INDEX_HEADING = re.compile(r"|id|no\.?|nr\.?|#|index|pair[ _]?id|unnamed: 0", re.IGNORECASE)
_MOST_TITLE_ROWS = 12


@dataclass(frozen=True)
class WordPairs:
    name: str
    pairs: list[tuple[str, str]]
    scores: np.ndarray


def read_word_pairs(path: PathLike, encoding: str | None = None) -> WordPairs:
    with single_source(path) as source:
        pairs, scores = _parse(source, encoding)
    # MEN's lemma form marks every word's part of speech.
    if all(_POS_SUFFIX.search(word) for pair in pairs for word in pair):
        pairs = [(first[:-2], second[:-2]) for first, second in pairs]
    return WordPairs(plain_name(path).stem, pairs, np.array(scores))


def read_benchmarks(paths: Iterable[PathLike], encoding: str | None = None) -> list[WordPairs]:
    """Each file, or each file in a folder. Files that share a stem are named in full."""
    files = list({file.resolve(): file for path in paths for file in files_under(path)}.values())
    benchmarks = [read_word_pairs(file, encoding) for file in files]
    names = distinct_names(files)
    return [WordPairs(name, each.pairs, each.scores) for name, each in zip(names, benchmarks)]


def distinct_names(files: list[Path]) -> list[str]:
    """Each file's stem or, where that is ambiguous, its name or its path."""
    stems, names = [plain_name(file).stem for file in files], [file.name for file in files]
    return [
        stem if stems.count(stem) == 1 else name if names.count(name) == 1 else str(file)
        for stem, name, file in zip(stems, names, files)
    ]


def _is_data(cells: list[str]) -> bool:
    numbers = [parse_number(cell) is not None for cell in cells]
    return len(cells) >= 3 and any(numbers[2:]) and numbers.count(False) >= 2 and cells[0][:1] != "#"


def _is_header(cells: list[str]) -> bool:
    return len(cells) >= 3 and sum(bool(_WORD_HEADING.fullmatch(cell)) for cell in cells) >= 2


def _parse(source: Source, encoding: str | None) -> tuple[list[tuple[str, str]], list[float]]:
    rows = list(read_table(source, encoding, fits=lambda cells: _is_data(cells) or _is_header(cells)))
    first = next((place for place, row in enumerate(rows) if _is_data(row.cells)), None)
    # All that follows a known header is data, so that a damaged first row cannot pass for a title.
    first = next((place + 1 for place, row in enumerate(rows[:-1][:first]) if _is_header(row.cells)), first)
    if first is None or sum(row.cells[0][:1] != "#" for row in rows[:first]) > _MOST_TITLE_ROWS:
        place = next((f", line {row.line}" for row in rows if row.cells[0][:1] != "#"), "")
        raise LexigraftError(f"{source.name}{place}: expected rows of two words and a score.")
    header = next((row.cells for row in reversed(rows[:first]) if len(row.cells) >= 3), [])
    data = [row for row in rows[first:] if row.cells[0][:1] != "#" and row.cells != header]
    require(data, f"{source.name} has a header, but no pairs.")
    word_columns, score_column = _columns(header, data)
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
    return pairs, scores


def _refuse_damaged_first_row(header: list[str], row: Record, score_column: int, name: str) -> None:
    """A first row with a bad score would otherwise pass for a header."""
    cell = header[score_column]
    if re.fullmatch(r"[+-]?\d.*|nan|inf|n/?a|[?-]+", cell, re.IGNORECASE):
        raise LexigraftError(f"{name}, line {row.line}: the score {cell[:40]!r} is not a number.")


def _columns(header: list[str], data: list[Record]) -> tuple[list[int], int]:
    """The columns of the two words and of the score: by heading if there is one, else by content."""
    sample = [row.cells for row in data[:100]]
    width = max(len(sample[0]), len(header) * _is_header(header))

    def mostly(column: int, test: object) -> bool:
        cells = [cells[column] for cells in sample if column < len(cells)]
        kinds = [None if not cell else parse_number(cell) is not None for cell in cells]
        return 2 * kinds.count(test) > len(sample) or (len(sample) < 3 and kinds[:1] == [test])  # type: ignore[arg-type]

    names = [name.lstrip("# ") for name in header] if len(header) >= width else []
    named = [column for column, name in enumerate(names) if _WORD_HEADING.fullmatch(name)]
    texts = [column for column in range(width) if mostly(column, False)]
    words = named[:2] if len(named) >= 2 else texts[:2] if len(texts) >= 2 else [0, 1]
    numeric = [column for column in range(width) if column not in words and mostly(column, True)]
    if names:
        numeric = [column for column in numeric if not _INDEX_HEADING.fullmatch(names[column])]
    scored = [column for column in numeric if names and _SCORE_HEADING.search(names[column])]
    after = [column for column in numeric if column > words[1]]
    return words, (scored or after or numeric or [2])[0]
