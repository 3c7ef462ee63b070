"""Multiple-choice synonym questions in the style of TOEFL."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from lexigraft.errors import LexigraftError, require
from lexigraft.evaluation.items import find_rows
from lexigraft.evaluation.task import Task, TaskData
from lexigraft.io.sources import PathLike, plain_name, single_source
from lexigraft.io.tables import read_table
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.scores.row import Row, accuracy_row
from lexigraft.text.function_words import FUNCTION_WORDS
from lexigraft.vectors.vectors import Vectors

GENERATED_QUESTIONS = 1000
_WRONG_CHOICES = 3
_HEADING = re.compile(
    r"(word|question|stem|target|answer|correct|choice|option|distractor|)[ _]?[\da-e]?", re.IGNORECASE
)


class Questions(NamedTuple):
    """Each question is its word, the right choice, and then the wrong ones."""

    name: str
    questions: list[list[str]]
    note: str = ""


def read_questions(path: PathLike, encoding: str | None = None) -> Questions:
    """A word and its choices on each line. The first choice is right, unless a last column names another."""
    questions = []
    with single_source(path) as source:
        rows = [
            row for row in read_table(source, encoding, fits=lambda cells: len(cells) > 2) if row.cells[0][:1] != "#"
        ]
    if rows and all(_HEADING.fullmatch(cell) for cell in rows[0].cells):
        rows = rows[1:]
    for line, (word, *choices) in rows:
        if len(choices) < 2:
            raise LexigraftError(f"{source.name}, line {line}: expected a word and at least two choices.")
        answer = _named_answer(choices[-1], choices[:-1], f"{source.name}, line {line}")
        choices = choices if answer is None else choices[:-1]
        questions.append([word, choices.pop(answer or 0), *choices])
    require(questions, f"{path} holds no questions.")
    return Questions(plain_name(path).stem, questions)


def _named_answer(cell: str, choices: list[str], where: str) -> int | None:
    """The choice that a last column names by its word, its letter or its number from 1."""
    if cell in choices:
        return choices.index(cell)
    if len(cell) != 1 or not (cell.isascii() and cell.isalnum()):
        return None
    place = int(cell) - 1 if cell.isdigit() else ord(cell.lower()) - ord("a")
    require(0 <= place < len(choices), f"{where}: the answer {cell!r} is none of the {len(choices)} choices.")
    return place


def synonym_pairs(lexicon: Lexicon, words: list[str], count: int, seed: int) -> list[tuple[str, str]]:
    """Up to `count` seeded words, each with one of its synonyms, all among `words`."""
    generator = np.random.default_rng(seed)
    known = set(words) - FUNCTION_WORDS
    pairs: list[tuple[str, str]] = []
    for row in generator.permutation(len(words)).tolist():
        synonyms = [other for other in lexicon.synonyms(words[row], language=None) if other in known]
        if synonyms and words[row] in known:
            pairs.append((words[row], synonyms[generator.integers(len(synonyms))]))
            if len(pairs) == count:
                break
    return pairs


def generate_questions(lexicon: Lexicon, words: list[str], seed: int) -> Questions:
    """The wrong choices are other questions' answers, so that frequency gives no hint."""
    generator = np.random.default_rng(seed)
    pairs = synonym_pairs(lexicon, words, GENERATED_QUESTIONS, seed)
    questions = []
    for word, answer in pairs:
        taken = {word, *lexicon.synonyms(word, language=None)}
        drawn = (pairs[place][1] for place in generator.integers(len(pairs), size=8 * _WRONG_CHOICES))
        wrong = list(dict.fromkeys(other for other in drawn if other not in taken))[:_WRONG_CHOICES]
        if len(wrong) == _WRONG_CHOICES:
            questions.append([word, answer, *wrong])
    return Questions("generated", questions, "generated from the lexicon, which favours vectors trained with it")


def synonym_questions(vectors: Vectors, benchmark: Questions) -> list[Row]:
    """Accuracy over the questions whose word, answer and some wrong choice are known. A tie is wrong."""
    items, correct = [], []
    for number, question in enumerate(benchmark.questions):
        rows = find_rows(vectors, question)
        if rows[:2].min() >= 0 and rows[2:].max() >= 0:
            units = vectors.unit_rows(rows[rows >= 0])
            cosines = units[1:] @ units[0]
            items.append(number)
            correct.append(cosines[0] > cosines[1:].max())
    total = len(benchmark.questions)
    return [accuracy_row("synonyms", benchmark.name, "synonym_accuracy", items, correct, total, note=benchmark.note)]


def synonym_tasks(data: TaskData) -> Iterator[Task]:
    given = [read_questions(path, data.settings.encoding) for path in data.settings.synonyms]
    if given:
        yield Task("synonyms", lambda vectors, _: [row for each in given for row in synonym_questions(vectors, each)])
    elif data.has_lexicon:
        generated = cache(lambda: generate_questions(data.lexicon, data.words, data.settings.seed))
        yield Task("synonyms", lambda vectors, _: synonym_questions(vectors, generated()))
