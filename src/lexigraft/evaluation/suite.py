"""The tasks that some settings ask for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import LexigraftError, require
from lexigraft.evaluation.task import Task, TaskData
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.cache import LexiconCache
from lexigraft.resources.catalogue import GROUPS, downloaded
from lexigraft.runs.settings.evaluation import EvaluationSettings
from lexigraft.scores.kinds import TASKS, kind_of
from lexigraft.scores.row import FEWEST_ITEMS, ItemScores, Row, no_score
from lexigraft.scores.statistics import bootstrap_interval
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors


class Suite:
    """The tasks for a vocabulary. Files are read at once, so that a bad one is named before any long work."""

    def __init__(
        self,
        settings: EvaluationSettings,
        vocabulary: Vocabulary,
        corpus: Corpus | None = None,
        standard_data: bool = True,
        lexicon_cache: LexiconCache | None = None,
        encoder: bool | PathLike = False,
    ) -> None:
        self._settings = settings
        self.data = TaskData(settings, vocabulary, corpus, standard_data, lexicon_cache, encoder)
        self.tasks: list[Task] = []
        for name, kind in TASKS.items():
            if settings.tasks is None or name in settings.tasks:
                tasks = list(resolve_name(f"lexigraft.evaluation.tasks.{kind.tasks}")(self.data))
                require(
                    tasks or settings.tasks is None,
                    f"The task {name} has no data. Give --{kind.option}, or run: lexigraft download benchmarks",
                )
                self.tasks += map(guessing, tasks) if settings.unknown == "embed" else tasks
        own = [own_task(task) for task in settings.tasks or () if callable(task)]
        require(len({task.name for task in own}) == len(own), "Your tasks need distinct names. Define them with def.")
        self.tasks += own

    def run(self, vectors: Vectors, shared: Vectors | None = None) -> list[Row]:
        """`shared` is the same set, cropped to the words that it is compared on. Texts are read whole."""
        rows = []
        for task in self.tasks:
            kind = kind_of(task.name)
            sample = None if kind.samples_training else self._settings.sample
            rows += task.run(vectors if shared is None or kind.reads_texts else shared, sample)
        return rows

    def hint(self) -> str | None:
        """One line on how to get the data of the tasks that cannot run."""
        missing = any(not downloaded(name) for name in GROUPS["benchmarks"] if name != "simlex999")
        if self._settings.tasks is not None or not (missing and self.data.english):
            return None
        return "For more benchmarks than the packaged ones, run: lexigraft download benchmarks"


def guessing(task: Task) -> Task:
    """Return a task that guesses vectors for unseen words, and also scores the seen and the unseen items apart."""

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
    """Yield a score for the seen items and one for the unseen. An item is `seen` if all its words have vectors."""
    if row.evidence is None:
        return
    for name, wanted in (("seen", True), ("unseen", False)):
        kept = seen[row.evidence.items] == wanted
        evidence = row.evidence.where(kept)
        yield _rescored(replace(row, metric=f"{row.metric}_{name}", covered=int(kept.sum()), note=""), evidence)


def _rescored(row: Row, evidence: ItemScores) -> Row:
    if row.covered < FEWEST_ITEMS:
        return no_score(row.task, row.dataset, row.metric, row.covered, row.total)
    _, values, gold, statistic = evidence
    low, high = bootstrap_interval(lambda picks: statistic(values[picks], gold[picks]), row.covered, 0)
    return replace(row, value=float(statistic(values, gold)), low=low, high=high, evidence=evidence)


def own_task(function: Callable[[Vectors], Any]) -> Task:
    """Make a task of a function that gives `Row`s, or a number, which then takes the function's name."""
    named = getattr(function, "func", function)
    name = getattr(named, "__name__", type(named).__name__)

    def run(vectors: Vectors, sample: int | None) -> list[Row]:
        result = function(vectors)
        rows = list(result) if isinstance(result, Iterable) and not hasattr(result, "ndim") else [result]
        if all(isinstance(row, Row) for row in rows):
            return [replace(row, vectors="") for row in rows]
        try:
            return [Row("", name, "", float(result), len(vectors), len(vectors))]
        except (TypeError, ValueError):
            raise LexigraftError(f"The task {name} must give a number or Rows, not {result!r:.60}.") from None

    return Task(name, run)
