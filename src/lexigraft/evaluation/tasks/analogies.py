"""Analogies: a is to b as c is to what?"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from lexigraft.errors import LexigraftError, require
from lexigraft.evaluation.items import find_rows, seeded_sample, words_in
from lexigraft.evaluation.task import Task, TaskData, sampled_task
from lexigraft.io.file_options import table_file
from lexigraft.io.sources import PathLike, plain_name, single_source
from lexigraft.io.tables import Header, Rows, TableKind, normalize_heading, read_table
from lexigraft.resources.packaged import ANALOGIES
from lexigraft.scores.row import Row, accuracy_row
from lexigraft.vectors.vectors import Vectors

# As in gensim, only this many words from the start of the vocabulary can be answers.
_CANDIDATES = 300_000
_QUESTIONS_AT_ONCE = 256
METHODS = ("3cosadd", "3cosmul")


class Analogies(NamedTuple):
    """An analogy benchmark. Each question is four words, and the mask `syntactic` marks those about grammar."""

    name: str
    questions: list[list[str]]
    syntactic: np.ndarray

    @property
    def words(self) -> list[str]:
        """Return the distinct words of the questions and of their accepted answers."""
        return words_in([*question[:3], *answers(question)] for question in self.questions)


def answers(question: list[str]) -> list[str]:
    """Return a question's accepted answers. BATS lists several in the fourth cell, as in `puppy/pup`."""
    return list(filter(None, question[3].split("/"))) or question[3:]


def _detect_header(cells: list[str], below: Rows) -> Header:
    """Decide whether a row is likely to be the header: it is if every cell is like `word 1` or `term a`."""
    return (
        Header.LIKELY
        if all(re.fullmatch(r"(word|term) [1-4a-d]", normalize_heading(cell)) for cell in cells)
        else Header.NO
    )


def read_analogies(path: PathLike, encoding: str | None = None) -> Analogies:
    """Read an analogy benchmark with four words on each line.

    A line that begins with a colon starts a section. Those named `gram...` or `synt...` are syntactic.
    """
    questions, syntactic, in_syntactic = [], [], False
    path, columns, encoding = table_file(path, encoding)
    kind = TableKind("WORD,WORD,WORD,WORD", ("word",), _detect_header, lambda cells: len(cells) == 4, "\t;, ")
    with single_source(path, workbooks=True) as source:
        table = read_table(source, kind, columns, encoding)
        named = table.named_in_order(4, 4)
        for line, cells in table.without_remarks():
            cells = [cells[at] for at in named] if named and len(cells) > max(named) else cells
            if cells[0].startswith(":"):
                in_syntactic = " ".join(cells).lstrip(": ").lower().startswith(("gram", "synt"))
            else:
                if len(cells) != 4:
                    raise LexigraftError(f"{source.name}, line {line}: expected four words, not {len(cells)}.")
                questions.append(cells)
                syntactic.append(in_syntactic)
    require(questions, f"{path} holds no analogies. Write four words on each line, as in: man king woman queen.")
    return Analogies(plain_name(path).stem, questions, np.array(syntactic))


def analogies(vectors: Vectors, benchmark: Analogies, sample: int | None = None, seed: int = 0) -> list[Row]:
    """Score analogy accuracy by 3CosAdd and 3CosMul (Levy and Goldberg 2014), for semantic and syntactic questions.

    Only questions whose four words are known count.
    """
    if len(vectors) > _CANDIDATES:
        vectors = vectors.select(slice(_CANDIDATES))
    asked = seeded_sample(len(benchmark.questions), sample, seed)
    questions = [benchmark.questions[number] for number in asked]
    right = [[each for each in answers(question) if vectors.find(each) is not None] for question in questions]
    rows = find_rows(vectors, [[*question[:3], (own or question[3:])[0]] for question, own in zip(questions, right)])
    known = np.asarray((rows >= 0).all(axis=1))
    keys = [{vectors.words[vectors.row_of(each)].casefold() for each in own} for own in compress(right, known)]
    best = zip(METHODS, best_answers(vectors, rows[known, :3]))
    correct = {method: np.array([word in own for word, own in zip(words, keys)], bool) for method, words in best}
    results = []
    for kind, wanted in (("semantic", False), ("syntactic", True)):
        of_kind = benchmark.syntactic[asked] == wanted
        if not of_kind.any():
            continue
        for method, outcomes in correct.items():
            names = ("analogies", benchmark.name, f"{kind}_{method}_accuracy")
            results.append(accuracy_row(*names, asked[known & of_kind], outcomes[of_kind[known]], int(of_kind.sum())))
    return results


def best_answers(vectors: Vectors, questions: np.ndarray) -> list[list[str]]:
    """Return the case-folded answers to the questions, as one list for 3CosAdd and one for 3CosMul.

    Each question is the row numbers of its three words. Those words are never an answer, in upper or lower case. A tie
    goes to the earlier row.
    """
    folded, rows_of = list(map(str.casefold, vectors.words)), defaultdict(list)
    for row, word in enumerate(folded):
        rows_of[word].append(row)
    lengths = np.where((norms := vectors.norms()) > 0, norms, 1)
    found: list[list[str]] = [[] for _ in METHODS]
    for start in range(0, len(questions), _QUESTIONS_AT_ONCE):
        some = questions[start : start + _QUESTIONS_AT_ONCE]
        words, places = np.unique(some, return_inverse=True)
        # Feature vectors stay sparse, since they may have a column for each word.
        dots = (vectors.matrix[words] / lengths[words, None]) @ vectors.matrix.T
        shifted = (dots if isinstance(dots, np.ndarray) else dots.toarray()) / lengths + 1
        for question, (a, b, c) in zip(some, places.reshape(some.shape)):
            given = [row for own in question for row in rows_of[folded[own]]]
            by_method = shifted[b] + shifted[c] - shifted[a], shifted[b] * shifted[c] / (shifted[a] + 2e-6)
            for scores, words_found in zip(by_method, found):
                scores[given] = -np.inf
                words_found.append("" if scores[best := scores.argmax()] == -np.inf else folded[best])
    return found


def analogy_tasks(data: TaskData) -> Iterator[Task]:
    """Yield a task for each analogy file in the settings or, for English with none, for the packaged benchmark."""
    paths = data.settings.analogies
    if not paths and data.english:
        paths = [str(ANALOGIES)]
    for path in paths:
        found = read_analogies(path, data.settings.encoding)
        task = sampled_task(f"analogies/{found.name}", analogies, found, len(found.questions), data.settings.seed)
        yield task._replace(items_of={found.name: found.questions})
