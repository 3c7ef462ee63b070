"""The table of tasks, with every fact about each. A task's code is named and not imported, so any package can ask."""

import re
from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple

_RANKS = "scores.statistics:rank_correlation"


class TaskKind(NamedTuple):
    """`tasks` is the function in `evaluation.tasks` that makes them from the settings' field `option`.

    `headline` matches the metrics that tables show first, and `curve` those that an epoch's line shows. `statistic`
    gives a score from its items, or maps each metric to a function that does. A task `judges_a_lexicon` if one cannot
    score on it by listing the answers. One that `reads_texts` is never cropped to the words that several sets share.
    `closing_sample` is the most items on which a run's result is scored. With `samples_training`, a sample limits
    what the task learns from, which only haste calls for.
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
        "Whether pairs that mean the same rank above pairs that only go together.",
        "ranking:ranking_tasks",
        "ranking",
        headline="(?!.*top_half).*",
        statistic="evaluation.tasks.ranking:METRICS",
    ),
    "analogies": TaskKind(
        "Analogies",
        "The share of questions such as “man is to king as woman is to what?” that are answered rightly.",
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
        "The share of documents whose ten nearest others give the right label.",
        "document_neighbours:document_tasks",
        "documents",
        curve="wmd_knn_accuracy",
        judges_a_lexicon=True,
        closing_sample=100,
    ),
    "classification": TaskKind(
        "Document classification",
        "The share of documents that a linear model on their mean vectors labels rightly.",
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
_ANY_OTHER = TaskKind("", "", "", "")


def kind_of(name: str) -> TaskKind:
    """By a task's name or a score's key, as in `documents/posts`. A user's own task has the usual facts."""
    return TASKS.get(name.partition("/")[0], _ANY_OTHER)


def is_headline(task: str, metric: str) -> bool:
    return bool(re.fullmatch(kind_of(task).headline, metric))


def greater_is_better(key: str) -> bool:
    """For a value logged during training: as its task says, and otherwise unless it is a loss or a distance."""
    for name in key.split("/")[:2]:
        if name in TASKS:
            return TASKS[name].greater_is_better
    return not key.endswith(("loss", "distance"))
