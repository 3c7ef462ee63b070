"""Building and running the evaluation tasks that the settings ask for."""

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
from lexigraft.resources.catalogue import GROUPS, downloaded_files
from lexigraft.runs.settings.evaluation import EvaluationSettings
from lexigraft.scores.kinds import TASKS, kind_of
from lexigraft.scores.row import FEWEST_ITEMS, ItemScores, Row, no_score
from lexigraft.scores.statistics import bootstrap_interval
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors


class Suite:
    """The evaluation tasks for a vocabulary.

    Their files are read at once, so that a bad one is reported before any long work.
    """

    def __init__(
        self,
        settings: EvaluationSettings,
        vocabulary: Vocabulary,
        corpus: Corpus | None = None,
        standard_data: bool = True,
        lexicon_cache: LexiconCache | None = None,
        encoder: bool | PathLike = False,
    ) -> None:
        """Load the data, and build the tasks that `settings` selects. Raise an error if a named task has no data.

        `standard_data` and `encoder` are passed to `TaskData`.
        """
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
                self.tasks += map(embed_unknown_words, tasks) if settings.unknown == "embed" else tasks
        own = [custom_task(task) for task in settings.tasks or () if callable(task)]
        require(len({task.name for task in own}) == len(own), "Your tasks need distinct names. Define them with def.")
        self.tasks += own

    def run(self, vectors: Vectors, shared: Vectors | None = None) -> list[Row]:
        """Run every task on the vectors, and return all the score rows.

        `shared` is the same vectors cropped to the vocabulary of a comparison. Tasks that read texts use the whole set.
        """
        rows = []
        for task in self.tasks:
            kind = kind_of(task.name)
            sample = None if kind.samples_training else self._settings.sample
            rows += task.run(vectors if shared is None or kind.reads_texts else shared, sample)
        return rows

    def hint(self) -> str | None:
        """Return a line on how to download more benchmarks, or None if none are missing or they would not be used."""
        missing = any(not downloaded_files(name) for name in GROUPS["benchmarks"] if name != "simlex999")
        if self._settings.tasks is not None or not (missing and self.data.english):
            return None
        return "For more benchmarks than the packaged ones, run: lexigraft download benchmarks"


def embed_unknown_words(task: Task) -> Task:
    """Wrap a task so that it estimates vectors for unknown words, and also scores seen and unseen items separately."""

    def run(vectors: Vectors, sample: int | None) -> list[Row]:
        """Run the task with estimated vectors added, and append the scores on seen and on unseen items."""
        rows = task.run(add_estimated_rows(vectors, task.words), sample)
        seen = {name: _all_known(vectors, items) for name, items in task.items_of.items()}
        return rows + [
            part for row in rows if row.dataset in seen for part in _seen_and_unseen_rows(row, seen[row.dataset])
        ]

    return task._replace(run=run) if task.words else task


def add_estimated_rows(vectors: Vectors, words: Sequence[str]) -> Vectors:
    """Return the vectors with an estimated row for each of `words` that they lack. Feature vectors are unchanged."""
    unseen = [word for word in words if vectors.find(word) is None]
    if not unseen or vectors.features is not None:
        return vectors
    matrix = np.vstack([vectors.rows(slice(None)), vectors.embed(unseen)])
    return Vectors(vectors.words + unseen, matrix, tokenizer=vectors.tokenizer)


def _all_known(vectors: Vectors, items: Sequence[Sequence[str]]) -> np.ndarray:
    """Return a mask of the items whose words are all in the vectors' vocabulary."""
    return np.array([all(vectors.find(word) is not None for word in item) for item in items], bool)


def _seen_and_unseen_rows(row: Row, seen: np.ndarray) -> Iterator[Row]:
    """Yield a row's score on the seen items, then on the unseen. `seen` marks items whose words are all known."""
    if row.evidence is None:
        return
    for name, wanted in (("seen", True), ("unseen", False)):
        kept = seen[row.evidence.items] == wanted
        evidence = row.evidence.where(kept)
        yield _rescore(replace(row, metric=f"{row.metric}_{name}", covered=int(kept.sum()), note=""), evidence)


def _rescore(row: Row, evidence: ItemScores) -> Row:
    """Recompute a row's value and bootstrap interval from `evidence`. With too few items, there is no score."""
    if row.covered < FEWEST_ITEMS:
        return no_score(row.task, row.dataset, row.metric, row.covered, row.total)
    _, values, gold, statistic = evidence
    low, high = bootstrap_interval(lambda picks: statistic(values[picks], gold[picks]), row.covered, 0)
    return replace(row, value=float(statistic(values, gold)), low=low, high=high, evidence=evidence)


def custom_task(function: Callable[[Vectors], Any]) -> Task:
    """Wrap a user's function as a task. It may return `Row`s, or a number, which then takes the function's name."""
    named = getattr(function, "func", function)
    name = getattr(named, "__name__", type(named).__name__)

    def run(vectors: Vectors, sample: int | None) -> list[Row]:
        """Call the user's function on the vectors, and convert its result to rows."""
        result = function(vectors)
        rows = list(result) if isinstance(result, Iterable) and not hasattr(result, "ndim") else [result]
        if all(isinstance(row, Row) for row in rows):
            return [replace(row, vectors="") for row in rows]
        try:
            return [Row("", name, "", float(result), len(vectors), len(vectors))]
        except (TypeError, ValueError):
            raise LexigraftError(f"The task {name} must return a number or Rows, not {result!r:.60}.") from None

    return Task(name, run)
