"""The table of tasks, and those that some settings ask for."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import require
from lexigraft.evaluation.guessing import guessing
from lexigraft.evaluation.settings import EvaluationSettings, TaskName
from lexigraft.evaluation.task import Task, TaskData
from lexigraft.evaluation.tasks.analogies import analogy_tasks
from lexigraft.evaluation.tasks.classification import classification_tasks
from lexigraft.evaluation.tasks.distances import distance_tasks
from lexigraft.evaluation.tasks.document_neighbours import document_tasks
from lexigraft.evaluation.tasks.own import own_task
from lexigraft.evaluation.tasks.ranking import ranking_tasks
from lexigraft.evaluation.tasks.sentences import sentence_tasks
from lexigraft.evaluation.tasks.similarity import similarity_tasks
from lexigraft.evaluation.tasks.synonyms import synonym_tasks
from lexigraft.lexicon.shelf import Shelf
from lexigraft.resources.catalogue import GROUPS, downloaded
from lexigraft.scores.row import Row
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors


class TaskKind(NamedTuple):
    """`option` is the setting that gives the task its data.

    A task `judges_a_lexicon` if one cannot score on it by listing the answers, as it can on synonyms and analogies.
    """

    tasks: Callable[[TaskData], Iterator[Task]]
    option: str
    greater_is_better: bool = True
    judges_a_lexicon: bool = False


TASKS: dict[TaskName, TaskKind] = {
    "similarity": TaskKind(similarity_tasks, "similarity", judges_a_lexicon=True),
    "ranking": TaskKind(ranking_tasks, "ranking"),
    "analogies": TaskKind(analogy_tasks, "analogies"),
    "synonyms": TaskKind(synonym_tasks, "synonyms"),
    "distances": TaskKind(distance_tasks, "lexicon", greater_is_better=False),
    "documents": TaskKind(document_tasks, "documents", judges_a_lexicon=True),
    "classification": TaskKind(classification_tasks, "classification", judges_a_lexicon=True),
    "sentences": TaskKind(sentence_tasks, "sentences", judges_a_lexicon=True),
}


def greater_is_better(key: str) -> bool:
    """For a value logged during training: as its task says, and otherwise unless it is a loss or a distance."""
    for name, kind in TASKS.items():
        if name in key.split("/")[:2]:
            return kind.greater_is_better
    return not key.endswith(("loss", "distance"))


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
                tasks = list(kind.tasks(self.data))
                require(
                    tasks or settings.tasks is None,
                    f"The task {name} has no data. Give --{kind.option}, or run: lexigraft download benchmarks",
                )
                self.tasks += map(guessing, tasks) if settings.unknown == "embed" else tasks
        own = [own_task(task) for task in settings.tasks or () if callable(task)]
        require(len({task.name for task in own}) == len(own), "Your tasks need distinct names. Define them with def.")
        self.tasks += own

    def run(self, vectors: Vectors, shared: Vectors | None = None) -> list[Row]:
        """`shared` is the same set, cropped to the words that it is compared on. Sentences are always read whole."""
        rows = []
        for task in self.tasks:
            # The linear classifier's sample limits its training documents, which only an epoch's haste calls for.
            sample = None if task.name.startswith("classification") else self._settings.sample
            rows += task.run(vectors if shared is None or task.name.startswith("sentences") else shared, sample)
        return rows

    def hint(self) -> str | None:
        """One line on how to get the data of the tasks that cannot run."""
        missing = [name for name in GROUPS["benchmarks"] if not downloaded(name) and name != "simlex999"]
        if self._settings.tasks is not None or not (missing and self.data.english):
            return None
        return f"More tasks run once their data ({', '.join(missing)}) is present: lexigraft download benchmarks"
