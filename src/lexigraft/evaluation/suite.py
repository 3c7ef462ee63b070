"""The tasks that some settings ask for."""

from pkgutil import resolve_name

from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import require
from lexigraft.evaluation.guessing import guessing
from lexigraft.evaluation.settings import EvaluationSettings
from lexigraft.evaluation.task import Task, TaskData
from lexigraft.evaluation.tasks.own import own_task
from lexigraft.lexicon.shelf import Shelf
from lexigraft.resources.catalogue import GROUPS, downloaded
from lexigraft.scores.kinds import TASKS, kind_of
from lexigraft.scores.row import Row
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
        shelf: Shelf | None = None,
    ) -> None:
        self._settings = settings
        self.data = TaskData(settings, vocabulary, corpus, standard_data, shelf)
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
