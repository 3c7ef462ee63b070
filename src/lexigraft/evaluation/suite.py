"""Turning settings into tasks. Files are read at once, so that a bad one is named before any long work."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from lexigraft.corpus.store import Corpus
from lexigraft.errors import require
from lexigraft.evaluation.analogies import analogies, read_analogies
from lexigraft.evaluation.distances import distances, sample_groups
from lexigraft.evaluation.documents import NEWSGROUPS, read_documents
from lexigraft.evaluation.ranking import RankingSet, ranking, read_unscored_pairs
from lexigraft.evaluation.rows import Row
from lexigraft.evaluation.settings import TASKS, EvaluationSettings, TaskName
from lexigraft.evaluation.similarity import similarity
from lexigraft.evaluation.synonym_questions import generate_questions, read_questions, synonym_questions
from lexigraft.evaluation.word_pairs import WordPairs, read_benchmarks
from lexigraft.files.sources import plain_name
from lexigraft.lexicon.loading import load_lexicon
from lexigraft.lexicon.relations import Lexicon
from lexigraft.resources import packaged
from lexigraft.resources.catalogue import CATALOGUE, GROUPS, downloaded
from lexigraft.vectors.table import Vectors

_HALVES = ("wordsim_similarity_goldstandard", "wordsim_relatedness_goldstandard")
# The packaged sets are copies of these.
_ALREADY_PACKAGED = ("SimLex-999.txt", "combined.csv")


class Task(NamedTuple):
    """`run(vectors, sample)` gives rows. Only a task with a number of `items` is costly enough to sample."""

    name: str
    run: Callable[[Vectors, int | None], list[Row]]
    items: int | None = None


class Suite:
    """The tasks for vectors over `words`. Without `standard_data`, the similarity sets are only those given."""

    def __init__(
        self,
        settings: EvaluationSettings,
        words: list[str],
        corpus: Corpus | None = None,
        standard_data: bool = True,
    ) -> None:
        self._settings, self._words, self._corpus = settings, words, corpus
        self._language = corpus.settings.language if corpus else "en"
        # The standard sets are English.
        self._english = self._language == "en"
        self._named = settings.tasks is not None
        wanted = TASKS if settings.tasks is None else settings.tasks
        files = list(map(Path, settings.similarity))
        if self._english and (standard_data or not files) and {"similarity", "ranking"} & set(wanted):
            files += [file for file in _standard_similarity() if file.name not in {each.name for each in files}]
        self.benchmark_files = list(map(str, files))
        self.benchmarks: list[WordPairs] = read_benchmarks(files, settings.encoding)
        self.tasks = [task for name in TASKS if name in wanted for task in self._tasks_for(name)]

    def run(self, vectors: Vectors) -> list[Row]:
        # The linear classifier's sample limits its training documents, which only an epoch's haste calls for.
        samples = [None if task.name.startswith("classification") else self._settings.sample for task in self.tasks]
        return [row for task, sample in zip(self.tasks, samples) for row in task.run(vectors, sample)]

    def hint(self) -> str | None:
        """One line on how to get the data of the tasks that cannot run."""
        missing = [name for name in GROUPS["benchmarks"] if not downloaded(name) and name != "simlex999"]
        if self._named or not (missing and self._english):
            return None
        return f"More tasks run once their data ({', '.join(missing)}) is present: lexigraft download benchmarks"

    def _tasks_for(self, name: TaskName) -> list[Task]:
        tasks = list(getattr(self, f"_{name}")())
        option = "lexicon" if name == "distances" else name
        require(
            tasks or not self._named,
            f"The task {name} has no data. Give --{option}, or run: lexigraft download benchmarks",
        )
        return tasks

    def _similarity(self) -> Iterator[Task]:
        if self.benchmarks:
            yield Task(
                "similarity",
                lambda vectors, _: [row for each in self.benchmarks for row in similarity(vectors, each)],
            )

    def _ranking(self) -> Iterator[Task]:
        settings, present = self._settings, {each.name: each.pairs for each in self.benchmarks}
        if settings.ranking:
            similar, related = (read_unscored_pairs(path, settings.encoding) for path in settings.ranking)
            sets = RankingSet(plain_name(settings.ranking[0]).stem, similar, related)
        elif all(half in present for half in _HALVES):
            sets = RankingSet("wordsim353", present[_HALVES[0]], present[_HALVES[1]])
        else:
            return
        yield Task("ranking", lambda vectors, _: ranking(vectors, sets, settings.seed))

    def _analogies(self) -> Iterator[Task]:
        settings = self._settings
        for path in settings.analogies or [str(packaged.packaged(packaged.ANALOGIES))] * self._english:
            found = read_analogies(path, settings.encoding)
            yield Task(f"analogies/{found.name}", _bound(analogies, found, settings.seed), len(found.questions))

    def _synonyms(self) -> Iterator[Task]:
        settings = self._settings
        given = [read_questions(path, settings.encoding) for path in settings.synonyms]
        if given:
            yield Task(
                "synonyms",
                lambda vectors, _: [row for each in given for row in synonym_questions(vectors, each)],
            )
        elif self._has_lexicon:
            generated = cache(lambda: generate_questions(self._lexicon, self._words, settings.seed))
            yield Task("synonyms", lambda vectors, _: synonym_questions(vectors, generated()))

    def _distances(self) -> Iterator[Task]:
        if self._has_lexicon:
            groups = cache(lambda: sample_groups(self._words, self._lexicon, self._corpus, self._settings.seed))
            yield Task("distances", lambda vectors, _: distances(vectors, groups()))

    def _documents(self) -> Iterator[Task]:
        settings = self._settings
        if path := settings.documents or (NEWSGROUPS if self._english and downloaded(NEWSGROUPS) else None):
            from lexigraft.evaluation.classification import wmd_knn

            found = read_documents(path, settings.encoding, settings.seed)
            yield Task(f"documents/{found.name}", _bound(wmd_knn, found, settings.seed), len(found.test))

    def _classification(self) -> Iterator[Task]:
        for path in self._settings.classification:
            from lexigraft.evaluation.classification import linear_classifier

            found = read_documents(path, self._settings.encoding, self._settings.seed)
            yield Task(
                f"classification/{found.name}",
                _bound(linear_classifier, found, self._settings.seed),
                len(found.train),
            )

    @property
    def _has_lexicon(self) -> bool:
        if self._settings.lexicon:
            return len(self._lexicon) > 0
        return self._english

    @cached_property
    def _lexicon(self) -> Lexicon:
        return load_lexicon(
            self._settings.lexicon or "wordnet", language=self._language, encoding=self._settings.encoding
        )


def _bound(task: Callable[..., list[Row]], data: object, seed: int) -> Callable[[Vectors, int | None], list[Row]]:
    return lambda vectors, sample: task(vectors, data, sample, seed)


def _standard_similarity() -> list[Path]:
    fetched = [file for name, each in CATALOGUE.items() if each.kind == "similarity" for file in downloaded(name)]
    return [
        *map(packaged.packaged, packaged.SIMILARITY),
        *(file for file in fetched if file.name not in _ALREADY_PACKAGED),
    ]
