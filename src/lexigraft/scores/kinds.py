"""The table of evaluation tasks.

Their code is referred to by name and not imported, so any package can use the table.
"""

import re
from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple

_RANKS = "scores.statistics:rank_correlation"


class TaskKind(NamedTuple):
    """The description of one kind of evaluation task.

    Attributes:
        title: The task's name in tables.
        meaning: A sentence for the user on what its score means.
        tasks: The `module:function` in `evaluation.tasks` that builds the tasks.
        option: The field of the evaluation settings that names its data.
        headline: A regex for the metrics that tables show first.
        curve: The metric that is shown after each epoch, if any.
        statistic: The name of the function that computes a score from its items, or of a dict of those by metric.
        greater_is_better: Whether a higher score is better.
        judges_a_lexicon: Whether it is a fair test of a lexicon, which cannot score by listing the answers.
        reads_texts: Whether it reads running text. If so, vectors are never cropped to a shared vocabulary for it.
        closing_sample: The most items on which a run's final vectors are scored.
        samples_training: Whether a sample limits the data that the task trains on. That is done only to save time.
    """

    title: str
    meaning: str
    tasks: str
    option: str
    headline: str = ".*"
    curve: str = ""
    statistic: str = "scores.row:mean_of"
    greater_is_better: bool = True
    judges_a_lexicon: bool = False
    reads_texts: bool = False
    closing_sample: int | None = None
    samples_training: bool = False

    def statistic_of(self, metric: str) -> Callable[..., Any]:
        """Import and return the function that computes this metric from its items' values and gold values."""
        found = resolve_name(f"lexigraft.{self.statistic}")
        return found[metric] if isinstance(found, Mapping) else found


TASKS = {
    "similarity": TaskKind(
        "Word similarity",
        "How well the vectors rank word pairs as people do. 1 is full agreement, and 0 is none.",
        "similarity:similarity_tasks",
        "similarity",
        headline="spearman_cosine.*",
        curve="spearman_cosine",
        statistic=_RANKS,
        judges_a_lexicon=True,
    ),
    "ranking": TaskKind(
        "Similar before related",
        "Whether pairs that mean the same rank above pairs that are only related. 1 is best.",
        "ranking:ranking_tasks",
        "ranking",
        headline="(?!.*top_half).*",
        statistic="evaluation.tasks.ranking:METRICS",
    ),
    "analogies": TaskKind(
        "Analogies",
        "The share of questions such as “man is to king as woman is to what?” that are answered correctly.",
        "analogies:analogy_tasks",
        "analogies",
        headline="(?!.*3cosmul).*",
        closing_sample=2000,
    ),
    "synonyms": TaskKind(
        "Synonym questions",
        "The share of words whose synonym is the nearest among a few choices.",
        "synonyms:synonym_tasks",
        "synonyms",
    ),
    "distances": TaskKind(
        "Distances between pairs",
        "How far apart synonyms, neighbours in the text and random words lie.",
        "distances:distance_tasks",
        "lexicon",
        headline="",
        greater_is_better=False,
    ),
    "documents": TaskKind(
        "Documents by their neighbours",
        "The share of documents that get the right label by a vote of their ten nearest documents.",
        "document_neighbours:document_tasks",
        "documents",
        curve="wmd_knn_accuracy",
        judges_a_lexicon=True,
        closing_sample=100,
    ),
    "classification": TaskKind(
        "Document classification",
        "The share of documents that a linear model on their mean vectors labels correctly.",
        "classification:classification_tasks",
        "classification",
        judges_a_lexicon=True,
        closing_sample=2000,
        samples_training=True,
    ),
    "sentences": TaskKind(
        "Sentence similarity",
        "How well the vectors rank sentence pairs as people do. 1 is full agreement, and 0 is none.",
        "sentences:sentence_tasks",
        "sentences",
        statistic=_RANKS,
        judges_a_lexicon=True,
        reads_texts=True,
    ),
    "retrieval": TaskKind(
        "Search",
        "How near the top the right documents are found. 1 is the best order.",
        "retrieval:retrieval_tasks",
        "retrieval",
        headline="ndcg10_[a-z0-9_]*(?<!_minus_bm25)",
        curve="ndcg10_vectors",
        judges_a_lexicon=True,
        reads_texts=True,
        closing_sample=1000,
    ),
}
_DEFAULT_KIND = TaskKind("", "", "", "")


def kind_of(name: str) -> TaskKind:
    """Look up a `TaskKind` by a task's name or a score's key, such as `documents/posts`. Other tasks get defaults."""
    return TASKS.get(name.partition("/")[0], _DEFAULT_KIND)


def is_headline(task: str, metric: str) -> bool:
    """Return whether a metric is one of the task's main ones, which tables show first."""
    return bool(re.fullmatch(kind_of(task).headline, metric))


def greater_is_better(key: str) -> bool:
    """Return whether higher is better for a value that is logged under `key` during training.

    A task's score follows its `TaskKind`. For any other value, higher is better unless it is a loss or a distance.
    """
    for name in key.split("/")[:2]:
        if name in TASKS:
            return TASKS[name].greater_is_better
    return not key.endswith(("loss", "distance"))
