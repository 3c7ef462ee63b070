"""Files of multiple-choice synonym questions."""

import re
from typing import NamedTuple

from lexigraft.errors import require
from lexigraft.io.file_options import named_columns, table_path
from lexigraft.io.headings import Headings, header_place, header_test, plain
from lexigraft.io.sources import PathLike, plain_name, single_source
from lexigraft.io.tables import parse_number, read_table

_WORD = re.compile(r"word|term|question|stem|target|cue|prompt|headword")
_ANSWER = re.compile(r"(correct |right )?(answer|synonym)|correct( choice| option)?|solution|key|gold")
_CHOICE = re.compile(r"(choice|option|distractor|alternative|candidate|wrong|incorrect|foil) ?(\d+|[a-h])?|[a-h]")
_NUMBERED_ANSWER = re.compile(r"answer ?(\d|[a-h])")


class Questions(NamedTuple):
    """Each question is its word, the right choice, and then the wrong ones."""

    name: str
    questions: list[list[str]]
    note: str = ""


def read_questions(given: PathLike, encoding: str | None = None) -> Questions:
    """By the header. Without one, a word and its choices: the first is right, unless a last column names another."""
    path, named = table_path(given), named_columns(given)
    with single_source(path) as source:
        table = read_table(source, encoding, fits=lambda cells: len(cells) > 2)
        rows = [row for row in table if row.cells[0][:1] != "#" or _is_header(row.cells)]
    place = header_place(rows, header_test(named, _is_header))
    header, rows = ([], rows) if place is None else (rows[place].cells, rows[place + 1 :])
    require(rows, f"{path} holds no questions.")
    headings = Headings(header, named, source.name, "WORD,ANSWER,CHOICE,CHOICE,...")
    columns = headings.given(3, 100) or (_columns(headings) if header else [])
    if not columns and all(parse_number(row.cells[0]) is not None for row in rows):
        headings.refuse("the word", [0, 1])
    questions = []
    for line, cells in rows:
        where = f"{source.name}, line {line}"
        require(not header or len(cells) <= len(header), f"{where}: more cells than headings.")
        if cells != header:
            questions.append(_by_columns(cells, columns, where) if columns else _by_order(cells, where))
    note = f"words from {headings.listed(columns[:1])}, and answers from {headings.listed(columns[1:2])}"
    return Questions(plain_name(path).stem, questions, note if columns else "")


def _is_header(cells: list[str]) -> bool:
    patterns = _WORD, _ANSWER, _CHOICE, _NUMBERED_ANSWER
    known = [any(pattern.fullmatch(plain(cell)) for pattern in patterns) for cell in cells]
    # `question, query, answer, key` is a question, so a header needs a heading that is no plain word.
    marked = any(re.search(r"\d|\b[a-h]$|^(distractor|choice|option)$", plain(cell)) for cell in cells)
    return sum(known) >= 2 and (marked or all(known))


def _columns(headings: Headings) -> list[int]:
    choices = headings.matching(_CHOICE) + headings.matching(_NUMBERED_ANSWER)
    if not choices:
        headings.refuse("the choices", [])
    words = headings.matching(_WORD)
    word = headings.one("the word", headings.matching(re.compile("word|term")), words)
    unknown = len(headings.cells) > len(words) + len(choices)
    return [word, headings.one("the answer", headings.matching(_ANSWER), [] if unknown else choices[:1]), *choices]


def _by_columns(cells: list[str], columns: list[int], where: str) -> list[str]:
    word, answer, *choices = (cells[column] if column < len(cells) else "" for column in columns)
    require(word and answer and any(choices), f"{where}: expected a word, its answer and a wrong choice.")
    place = _named_answer(answer, choices, where)
    right = answer if place is None else choices.pop(place)
    return [word, right, *filter(None, choices)]


def _by_order(cells: list[str], where: str) -> list[str]:
    word, *choices = cells
    require(len(choices) >= 2, f"{where}: expected a word and at least two choices.")
    answer = _named_answer(choices[-1], choices[:-1], where)
    choices = choices if answer is None else choices[:-1]
    return [word, choices.pop(answer or 0), *choices]


def _named_answer(cell: str, choices: list[str], where: str) -> int | None:
    """The choice that a cell names by its word, its letter or its number from 1."""
    folded = [choice.casefold() for choice in choices]
    if cell.casefold() in folded:
        return folded.index(cell.casefold())
    if len(cell) != 1 or not (cell.isascii() and cell.isalnum()):
        return None
    place = int(cell) - 1 if cell.isdigit() else ord(cell.lower()) - ord("a")
    require(0 <= place < len(choices), f"{where}: the answer {cell!r} is none of the {len(choices)} choices.")
    return place
