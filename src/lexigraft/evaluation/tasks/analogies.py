"""Analogies: a is to b as c is to what?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lexigraft.errors import LexigraftError, require
from lexigraft.evaluation.items import find_rows, seeded_sample, words_in
from lexigraft.evaluation.task import Task, TaskData, sampled
from lexigraft.io.sources import PathLike, plain_name, single_source
from lexigraft.io.tables import read_table
from lexigraft.resources.packaged import ANALOGIES
from lexigraft.scores.row import Row, accuracy_row
from lexigraft.vectors.vectors import Vectors

# As in gensim, answers are sought among this many first words.
_CANDIDATES = 300_000
_MOST_COSINES = 12_000_000


class Analogies(NamedTuple):
    name: str
    questions: list[list[str]]
    syntactic: np.ndarray

    @property
    def words(self) -> list[str]:
        return words_in(self.questions)


def read_analogies(path: PathLike, encoding: str | None = None) -> Analogies:
    """Four words a line. Sections begin with a colon, and those named `gram...` or `syntactic...` are syntactic."""
    questions, syntactic, in_syntactic = [], [], False
    with single_source(path) as source:
        for line, cells in read_table(source, encoding, separators="\t;, ", fits=lambda cells: len(cells) == 4):
            if cells[0].startswith(":"):
                in_syntactic = " ".join(cells).lstrip(": ").lower().startswith(("gram", "synt"))
            elif not cells[0].startswith("#"):
                if len(cells) != 4:
                    raise LexigraftError(f"{source.name}, line {line}: expected four words, not {len(cells)}.")
                questions.append(cells)
                syntactic.append(in_syntactic)
    require(questions, f"{path} holds no analogies.")
    return Analogies(plain_name(path).stem, questions, np.array(syntactic))


def analogies(vectors: Vectors, benchmark: Analogies, sample: int | None = None, seed: int = 0) -> list[Row]:
    """Accuracy by 3CosAdd and 3CosMul (Levy and Goldberg 2014) over the questions whose four words are known."""
    if len(vectors) > _CANDIDATES:
        vectors = vectors.select(np.arange(_CANDIDATES))
    asked = seeded_sample(len(benchmark.questions), sample, seed)
    rows = find_rows(vectors, [benchmark.questions[number] for number in asked])
    known = (rows >= 0).all(axis=1)
    correct = _answer(vectors, rows[known])
    results = []
    for kind, wanted in (("semantic", False), ("syntactic", True)):
        of_kind = benchmark.syntactic[asked] == wanted
        for method, outcomes in correct.items() if of_kind.any() else ():
            names = ("analogies", benchmark.name, f"{kind}_{method}_accuracy")
            results.append(accuracy_row(*names, asked[known & of_kind], outcomes[of_kind[known]], int(of_kind.sum())))
    return results


def _answer(vectors: Vectors, questions: np.ndarray) -> dict[str, np.ndarray]:
    correct = {method: np.zeros(len(questions), bool) for method in ("3cosadd", "3cosmul")}
    start = 0
    while start < len(questions):
        # Neighbouring questions reuse their words, so each word's cosines are computed once for many.
        places: dict[int, int] = {}
        stop = start
        while stop < len(questions) and len(places) * len(vectors) < _MOST_COSINES:
            for row in questions[stop, :3].tolist():
                places.setdefault(row, len(places))
            stop += 1
        shifted = vectors.cosines(vectors.unit_rows(list(places)))
        shifted += 1
        for number in range(start, stop):
            a, b, c = (shifted[places[row]] for row in questions[number, :3].tolist())
            for method, scores in (("3cosadd", b + c - a), ("3cosmul", b * c / (a + 2e-6))):
                correct[method][number] = _best_is_answer(vectors.words, scores, questions[number])
        start = stop
    return correct


def _best_is_answer(words: list[str], scores: np.ndarray, question: np.ndarray) -> bool:
    *given, answer = (words[row].casefold() for row in question)
    scores[question[:3]] = -np.inf
    while scores[best := int(scores.argmax())] > -np.inf:
        if words[best].casefold() not in given:
            return words[best].casefold() == answer
        scores[best] = -np.inf
    return False


def analogy_tasks(data: TaskData) -> Iterator[Task]:
    paths = data.settings.analogies
    if not paths and data.english:
        paths = [str(ANALOGIES)]
    for path in paths:
        found = read_analogies(path, data.settings.encoding)
        task = sampled(f"analogies/{found.name}", analogies, found, len(found.questions), data.settings.seed)
        yield task._replace(items_of={found.name: found.questions})
