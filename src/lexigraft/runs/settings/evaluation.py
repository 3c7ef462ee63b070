"""The options of evaluation: which tasks to run, and on what data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from lexigraft.errors import require, require_choice, require_range
from lexigraft.io.file_options import table_path
from lexigraft.io.lines import check_encoding
from lexigraft.options import LEXICONS, TABLES, check_choices, named_files
from lexigraft.scores.kinds import TASKS

NEWSGROUPS = "20newsgroups"
if TYPE_CHECKING:
    TaskChoice = str | Callable[[Any], Any]
else:  # A flag or a recipe can give only a name, so that it never runs code.
    TaskChoice = Literal[tuple(TASKS)]


@dataclass(frozen=True, kw_only=True)
class EvaluationSettings:
    """The tasks to score vectors on, and their data.

    Args:
        tasks: The tasks to run. Default: every task whose data is present. In Python, also your own functions from
            `Vectors` to a number or to `Row`s.
        similarity: Files of scored word pairs. Default: the packaged and downloaded ones, which training always adds.
        ranking: A file of similar pairs and a file of related pairs. Default: WordSim's halves, if present.
        analogies: Files of analogies. Default: the Google set.
        synonyms: Files of synonym questions. Default: a set generated from the lexicon.
        sentences: Files of scored sentence pairs, such as the STS benchmark.
        documents: Labelled documents, to classify by their nearest neighbours under Word Mover's Distance. Default: 20
            Newsgroups, if downloaded.
        classification: Sets of labelled documents for the linear classifier.
        retrieval: Tables with a question and its correct document on each row, or folders in BEIR's layout, for which
            `::split=dev` chooses the judgements.
        lexicon: The lexicons for generated questions and synonym distances. Default: WordNet, for English. In
            retrieval, each way of searching is also scored with their synonyms.
        encoding: The encoding of those files, if not UTF-8.
        unknown: What to do with words that have no vector. `skip` leaves their items out. `embed` guesses them from
            their spelling, and scores all items together, and the seen and unseen ones separately.
        sample: Use a random sample of this many test documents, queries and analogies. Default: all or, after an
            epoch, as many as keep evaluation under a quarter of the training time.
        full: After training, run every task on all its items.
        seed: The seed of all samples.
    """

    tasks: list[TaskChoice] | None = None
    similarity: list[str] = field(default_factory=list, metadata=TABLES)
    ranking: list[str] = field(default_factory=list, metadata=TABLES)
    analogies: list[str] = field(default_factory=list, metadata=TABLES)
    synonyms: list[str] = field(default_factory=list, metadata=TABLES)
    sentences: list[str] = field(default_factory=list, metadata=TABLES)
    documents: str | None = field(default=None, metadata=TABLES)
    classification: list[str] = field(default_factory=list, metadata=TABLES)
    retrieval: list[str] = field(default_factory=list, metadata=TABLES)
    lexicon: list[str] = field(default_factory=list, metadata=LEXICONS)
    encoding: str | None = None
    unknown: Literal["skip", "embed"] = "skip"
    sample: int | None = None
    full: bool = False
    seed: int = 0

    def files(self) -> list[Path]:
        """Return the paths of the benchmark files and folders that these settings name. All must exist."""
        return [table_path(name) for name in named_files(self, TABLES) if name != NEWSGROUPS]

    def __post_init__(self) -> None:
        check_choices(self)
        for task in self.tasks or ():
            if not callable(task):
                require_choice("A task", task, TASKS)
        require(len(self.ranking) in (0, 2), "ranking takes two files: the similar pairs, then the related pairs.")
        require_range("sample", 1 if self.sample is None else self.sample, 1)
        require_range("seed", self.seed, 0)
        check_encoding(self.encoding)
