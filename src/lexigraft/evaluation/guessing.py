"""Running a task with guessed vectors for its unseen words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from lexigraft.evaluation.task import Task
from lexigraft.scores.row import FEWEST_ITEMS, Evidence, Row, no_score
from lexigraft.scores.statistics import bootstrap_interval
from lexigraft.vectors.vectors import Vectors


def guessing(task: Task) -> Task:
    """The task's scores on all items and, where its items are words, on the seen and the unseen ones apart."""

    def run(vectors: Vectors, sample: int | None) -> list[Row]:
        rows = task.run(with_guesses(vectors, task.words), sample)
        seen = {name: _all_known(vectors, items) for name, items in task.items_of.items()}
        return rows + [part for row in rows if row.dataset in seen for part in _apart(row, seen[row.dataset])]

    return task._replace(run=run) if task.words else task


def with_guesses(vectors: Vectors, words: Sequence[str]) -> Vectors:
    unseen = [word for word in words if vectors.find(word) is None]
    if not unseen or vectors.features is not None:
        return vectors
    matrix = np.vstack([vectors.rows(slice(None)), vectors.embed(unseen)])
    return Vectors(vectors.words + unseen, matrix, tokenizer=vectors.tokenizer)


def _all_known(vectors: Vectors, items: Sequence[Sequence[str]]) -> np.ndarray:
    return np.array([all(vectors.find(word) is not None for word in item) for item in items], bool)


def _apart(row: Row, seen: np.ndarray) -> Iterator[Row]:
    """`seen` says of each of the data set's items whether all its words have vectors of their own."""
    if row.evidence is None:
        return
    for name, wanted in (("seen", True), ("unseen", False)):
        kept = seen[row.evidence.items] == wanted
        evidence = row.evidence.where(kept)
        yield _rescored(replace(row, metric=f"{row.metric}_{name}", covered=int(kept.sum()), note=""), evidence)


def _rescored(row: Row, evidence: Evidence) -> Row:
    if row.covered < FEWEST_ITEMS:
        return no_score(row.task, row.dataset, row.metric, row.covered, row.total)
    _, values, gold, statistic = evidence
    low, high = bootstrap_interval(lambda picks: statistic(values[picks], gold[picks]), row.covered, 0)
    return replace(row, value=float(statistic(values, gold)), low=low, high=high, evidence=evidence)
