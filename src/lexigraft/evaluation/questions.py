"""Reading files of multiple-choice synonym questions."""

import re
from typing import NamedTuple

from lexigraft.errors import require
from lexigraft.io.file_options import table_file
from lexigraft.io.rows import parse_number
from lexigraft.io.sources import PathLike, plain_name, single_source
from lexigraft.io.tables import Header, Rows, Table, TableKind, normalize_heading, read_table

_WORD = re.compile(r"word|term|question|stem|target|cue|prompt|headword")
_ANSWER = re.compile(r"(correct |right )?(answer|synonym)|correct( choice| option)?|solution|key|gold")
_CHOICE = re.compile(r"(choice|option|distractor|alternative|candidate|wrong|incorrect|foil) ?(\d+|[a-h])?|[a-h]")
_NUMBERED_ANSWER = re.compile(r"answer ?(\d|[a-h])")


class Questions(NamedTuple):
    """A set of synonym questions. Each is a list of its word, the right choice, and then the wrong ones."""

    name: str
    questions: list[list[str]]
    note: str = ""


def read_questions(given: PathLike, encoding: str | None = None) -> Questions:
    """Read multiple-choice synonym questions from a table, finding the columns by the header.

    Without a header, a row is a word and its choices. The first choice is right, unless a last column names another.
    """
    path, named, encoding = table_file(given, encoding)
    kind = TableKind(
        "WORD,ANSWER,CHOICE,CHOICE,...", ("word", "answer", "choice"), _detect_header, lambda cells: len(cells) > 2
    )
    with single_source(path, workbooks=True) as source:
        table = read_table(source, kind, named, encoding)
        header, rows = table.header, table.without_remarks()
    require(rows, f"{path} holds no questions. Write each on a line, as WORD,ANSWER,CHOICE,CHOICE.")
    columns = table.named_in_order(3, 100) or (_columns(table) if header else [])
    if not columns and all(parse_number(row.cells[0]) is not None for row in rows):
        table.refuse("the word could be in column 1 or column 2")
    questions = []
    for line, cells in rows:
        where = f"{source.name}, line {line}"
        require(not header or len(cells) <= len(header), f"{where}: more cells than headings.")
        questions.append(_parse_by_columns(cells, columns, where) if columns else _parse_by_order(cells, where))
    note = f"words from {table.listed(columns[:1])}, and answers from {table.listed(columns[1:2])}"
    return Questions(plain_name(path).stem, questions, note if columns else "")


def _detect_header(cells: list[str], below: Rows) -> Header:
    """Decide whether a row is likely to be the header, by how many of its cells are known headings."""
    patterns = _WORD, _ANSWER, _CHOICE, _NUMBERED_ANSWER
    known = [any(pattern.fullmatch(normalize_heading(cell)) for pattern in patterns) for cell in cells]
    # `question, query, answer, key` is a question, so a header needs a heading that is not an ordinary word.
    marked = any(re.search(r"\d|\b[a-h]$|^(distractor|choice|option)$", normalize_heading(cell)) for cell in cells)
    return Header.LIKELY if sum(known) >= 2 and (marked or all(known)) else Header.NO


def _columns(table: Table) -> list[int]:
    """Return the positions of the word's column, the answer's column, and then the choices' columns, by the header."""
    choices = table.matching(_CHOICE) + table.matching(_NUMBERED_ANSWER)
    if not choices:
        table.refuse("no column seems to hold the choices")
    words = table.matching(_WORD)
    word = table.one("the word", table.matching(re.compile("word|term")), words)
    unknown = len(table.header) > len(words) + len(choices)
    return [word, table.one("the answer", table.matching(_ANSWER), [] if unknown else choices[:1]), *choices]


def _parse_by_columns(cells: list[str], columns: list[int], where: str) -> list[str]:
    """Parse a row into `[word, right choice, *wrong choices]`. `columns` locates the word, answer and choices."""
    word, answer, *choices = (cells[column] if column < len(cells) else "" for column in columns)
    require(word and answer and any(choices), f"{where}: expected a word, its answer and a wrong choice.")
    place = _named_answer(answer, choices, where)
    right = answer if place is None else choices.pop(place)
    return [word, right, *filter(None, choices)]


def _parse_by_order(cells: list[str], where: str) -> list[str]:
    """Parse a row of a table with no header into `[word, right choice, *wrong choices]`.

    The first choice is right, unless the last cell names another.
    """
    word, *choices = cells
    require(len(choices) >= 2, f"{where}: expected a word and at least two choices.")
    answer = _named_answer(choices[-1], choices[:-1], where)
    choices = choices if answer is None else choices[:-1]
    return [word, choices.pop(answer or 0), *choices]


def _named_answer(cell: str, choices: list[str], where: str) -> int | None:
    """Return the index of the choice that a cell names by its word, its letter or its number from 1, or None."""
    folded = [choice.casefold() for choice in choices]
    if cell.casefold() in folded:
        return folded.index(cell.casefold())
    if len(cell) != 1 or not (cell.isascii() and cell.isalnum()):
        return None
    place = int(cell) - 1 if cell.isdigit() else ord(cell.lower()) - ord("a")
    require(0 <= place < len(choices), f"{where}: the answer {cell!r} is not among the {len(choices)} choices.")
    return place
