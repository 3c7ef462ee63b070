"""The callback that scores a model's vectors whenever Lightning validates or tests."""

from collections.abc import Container
from dataclasses import replace
from time import perf_counter
from typing import Any

import pytorch_lightning as pl

from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus
from lexigraft.evaluation.suite import Suite
from lexigraft.evaluation.task import Task
from lexigraft.lexicon.cache import LexiconCache
from lexigraft.runs.settings.evaluation import EvaluationSettings
from lexigraft.scores.kinds import kind_of
from lexigraft.scores.row import Row
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.training.callbacks.stopwatch import Stopwatch
from lexigraft.training.dashboard import log_media
from lexigraft.vectors.vectors import Vectors

# The slow tasks' time budget, as a share of an epoch's training time. With the fast tasks, scoring stays within 25%.
_SHARE_OF_TRAINING = 0.05
_SMALLEST_SAMPLE = 25
_GROWTH = 4


class Evaluation(pl.Callback):
    """A callback that scores the model's vectors whenever Lightning validates or tests.

    Each score is logged as `task/dataset/metric`. During training, slow tasks use a seeded sample whose size is fixed
    at the first scoring. A task that fails gives a warning, and training continues. `rows` holds the latest results, on
    rank 0.

    Args:
        settings: The tasks and their data. Default: every task whose data is present.
    """

    def __init__(self, settings: EvaluationSettings | None = None) -> None:
        self.settings = settings or EvaluationSettings()
        self.rows: list[Row] = []
        self.suite: Suite | None = None
        self._samples: dict[str, int] = {}
        self._failed: set[str] = set()
        self._clock = Stopwatch()
        self._scored_step: int | None = None
        self._scored: Vectors | None = None

    def setup(self, trainer: pl.Trainer, pl_module: Any, stage: str) -> None:
        """Load the evaluation data on rank 0, unless it is already loaded."""
        if trainer.is_global_zero and self.suite is None:
            self.read_data(
                pl_module.vectors().vocabulary, getattr(getattr(trainer, "datamodule", None), "corpus", None)
            )

    def on_train_start(self, trainer: pl.Trainer, pl_module: Any) -> None:
        """Start timing the epoch, and forget which step was last scored."""
        self._clock.start()
        self._scored_step = None

    def on_validation_epoch_end(self, trainer: pl.Trainer, pl_module: Any) -> None:
        """Score the vectors and log the scores, except during Lightning's sanity check."""
        if not trainer.sanity_checking:
            self._log_scores(trainer, pl_module)

    def on_test_epoch_end(self, trainer: pl.Trainer, pl_module: Any) -> None:
        """Score the vectors and log the scores."""
        self._log_scores(trainer, pl_module)

    def on_train_epoch_end(self, trainer: pl.Trainer, pl_module: Any) -> None:
        """Score the vectors if validation has not done so at this step, and a checkpoint may need the scores.

        Lightning can write a checkpoint without validating, as with `limit_val_batches=0`.
        """
        validates = trainer.check_val_every_n_epoch == 1
        saves = any(getattr(each, "_save_on_train_epoch_end", None) for each in trainer.checkpoint_callbacks)
        if (validates or saves) and self._scored_step != trainer.global_step:
            self._log_scores(trainer, pl_module)

    def teardown(self, trainer: pl.Trainer, pl_module: Any, stage: str) -> None:
        """Release the last copy of the vectors that was scored."""
        self._scored = None

    def state_dict(self) -> dict[str, Any]:
        """Return each task's chosen sample size and the epoch's training time so far, for a checkpoint."""
        return {"samples": self._samples, "epoch_seconds": self._clock.lap()}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._samples, self._clock.seconds = dict(state_dict["samples"]), state_dict["epoch_seconds"]

    def read_data(self, words: Vocabulary, corpus: Corpus | None, lexicon_cache: LexiconCache | None = None) -> None:
        """Build the suite of evaluation tasks for this vocabulary and corpus, and log its hint if it has one."""
        self.suite = Suite(self.settings, words, corpus, lexicon_cache=lexicon_cache)
        if hint := self.suite.hint():
            log.info("%s", hint)

    def logged_names(self, vectors: Vectors) -> list[str]:
        """Return the names of the scores that an epoch will log, found by running each task on a small sample."""
        assert self.suite is not None
        parts = {"": vectors, **{f"{name}/": part for name, part in vectors.parts().items()}}
        return [
            prefix + row.key
            for prefix, part in parts.items()
            for task in self.suite.tasks
            if not prefix or task.name == "similarity"
            for row in task.run(part, _SMALLEST_SAMPLE)
        ]

    def final_scores(self, vectors: Vectors, kinds: Container[str] | None = None) -> list[Row]:
        """Return the final scores, computed on all the data if `full` is set, or else on samples of a fixed size.

        Unlike an epoch's samples, those do not depend on the machine's speed. `kinds` limits the tasks.
        """
        return self.score(vectors, self.settings.full, closing=True, kinds=kinds)

    def score(
        self, vectors: Vectors, full: bool = False, closing: bool = False, kinds: Container[str] | None = None
    ) -> list[Row]:
        """Run the tasks on the vectors and on each part of partitioned vectors, and return the rows of scores.

        `full` uses all the data, `closing` uses the fixed sample sizes of final scores, and `kinds` limits the tasks.
        Unless `full`, the parts are scored only on similarity.
        """
        assert self.suite is not None
        tasks = [task for task in self.suite.tasks if kinds is None or task.name.partition("/")[0] in kinds]
        rows = [row for task in tasks for row in self._run_task(task, vectors, full, closing)]
        for name, part in vectors.parts().items():
            for task in tasks:
                if full or task.name == "similarity":
                    rows += [replace(row, vectors=name) for row in self._run_task(task, part, full, closing)]
        return rows

    def _log_scores(self, trainer: pl.Trainer, pl_module: Any) -> None:
        """Score the model's vectors on rank 0, send the plots to W&B, and log the scores on every rank."""
        self._clock.lap()
        pl_module.synchronize()
        scores = {}
        if trainer.is_global_zero and self.suite and self.suite.tasks:
            # The last copy is freed only now, so that the new one gets its memory. Fresh pages cost more than scoring.
            self._scored = None
            self._scored = vectors = pl_module.vectors()
            self.rows = self.score(vectors) if trainer.state.fn == "fit" else self.final_scores(vectors)
            scores = logged_scores(self.rows)
            log_media(trainer, vectors, self.rows, max(0, trainer.global_step - 1))
        # Every rank must log, or a callback that monitors a score would wait for the others forever.
        pl_module.log_dict(trainer.strategy.broadcast(scores), sync_dist=True, reduce_fx="max")
        self._scored_step = trainer.global_step
        self._clock.reset()

    def _run_task(self, task: Task, vectors: Vectors, full: bool, closing: bool) -> list[Row]:
        """Run one task on all its items or on a sample, and return its rows. On failure, warn once and return []."""
        try:
            if full or task.items is None:
                return task.run(vectors, None)
            settled = kind_of(task.name).closing_sample if closing else self._samples.get(task.name)
            if sample := self.settings.sample or settled:
                return task.run(vectors, sample)
            return self._choose_sample_size(task, task.items, vectors)
        except Exception as error:  # A failed task must not cost hours of training.
            if task.name not in self._failed:
                log.warning(
                    "The evaluation task %s failed, so its score is missing. Training continues. The error was: %s",
                    task.name,
                    error,
                )
            self._failed.add(task.name)
            return []

    def _choose_sample_size(self, task: Task, items: int, vectors: Vectors) -> list[Row]:
        """Run a task on ever larger samples while its time budget allows, and return the last run's rows.

        The final sample size is remembered for later epochs.
        """
        assert self.suite is not None
        costly = sum(each.items is not None for each in self.suite.tasks)
        deadline = perf_counter() + _SHARE_OF_TRAINING * self._clock.seconds / costly
        sample = _SMALLEST_SAMPLE
        while True:
            began = perf_counter()
            rows = task.run(vectors, sample)
            ended = perf_counter()
            if sample >= items or ended + _GROWTH * (ended - began) > deadline:
                self._samples[task.name] = sample
                return rows
            sample *= _GROWTH


def logged_scores(rows: list[Row], prefix: str = "") -> dict[str, float]:
    """Return the rows' values keyed by `prefix` and their logged names, skipping rows without a value."""
    return {prefix + row.logged_name: row.value for row in rows if row.value is not None}
