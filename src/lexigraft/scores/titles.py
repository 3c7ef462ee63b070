"""Readable names for tasks and scores, and the choice of which scores to show first."""

import re

from lexigraft.scores.kinds import is_headline, kind_of
from lexigraft.scores.row import Row

# Each part of a metric's name that is matched adds its words.
_PARTS = {
    "_unlisted": "pairs that no lexicon lists",
    "spearman_euclidean": "by Euclidean distance",
    "^semantic": "on meaning",
    "^syntactic": "on grammar",
    "3cosmul": "by the multiplicative formula",
    "mean_cosine": "cosine distance",
    "mean_euclidean": "Euclidean distance",
    "average_precision": "average precision",
    "^precision": "precision in the top half",
    "^recall_": "recall in the top half",
    "^ndcg10": "nDCG@10",
    "^map": "MAP",
    "^recall100": "recall@100",
    "_vectors": "the vectors alone",
    "_search": "vectors and BM25",
    "_hybrid(?!_encoder)": "the default search (vectors and BM25)",
    "_hybrid_encoder": "the default search with the encoder",
    "(?<!hybrid)_encoder": "the encoder alone",
    "(?<!minus)_bm25(?=$|_minus|_synonyms)": "BM25 alone",
    "rm3": "BM25 with RM3",
    "_synonyms|_lexicon": "with the glossary",
    "_minus_bm25": "minus BM25's score",
    "wmd": "by Word Mover's Distance",
    "encode(?!r)": "by encode",
    "tfidf": "by TF-IDF, with no vectors",
    "spearman_mean": "by mean vectors",
    "sif": "by weighted means",
    "dynamax": "by fuzzy overlap",
    "spearman_tree": "by the tree encoder",
}
_HELD_OUT_TITLE = (
    "Finding synonyms",
    "For this score, some terms were removed from a lexicon. It is the share of them that still have a synonym among "
    "their ten nearest words.",
)


def task_title(task: str) -> tuple[str, str]:
    """Return a task's title, and a sentence on what its score means. A user's own task has only its name."""
    return _HELD_OUT_TITLE if task == "lexicon" else (kind_of(task).title or task, kind_of(task).meaning)


def score_name(dataset: str, metric: str) -> str:
    """Name a score in words, as in `simlex999, pairs that no lexicon lists`."""
    parts = [words for pattern, words in _PARTS.items() if re.search(pattern, metric)]
    is_usual = re.fullmatch(r"spearman_cosine|(synonym|linear)_accuracy|held_out_in_nearest_\d+", metric)
    return ", ".join(filter(None, [benchmark_name(dataset, metric), *(parts or ([] if is_usual else [metric]))]))


def benchmark_name(dataset: str, metric: str) -> str:
    """Return a benchmark's name, or describe one that was made from a lexicon."""
    if metric.startswith("held_out"):
        return f"terms hidden from {dataset}"
    return "the lexicon's own synonyms" if dataset == "generated" else dataset


def main_rows(rows: list[Row]) -> list[Row]:
    """Return the headline scores by which to judge the vectors, or all rows if there are none.

    A score over the pairs that no lexicon lists replaces the one over all pairs. Scores that a step can inflate, and
    scores on held-out terms, are returned only if there are no others.
    """
    fairer = {
        row.key.removesuffix("_unlisted") for row in rows if row.metric.endswith("_unlisted") and row.value is not None
    }
    main = [row for row in rows if is_headline(row.task, row.metric) and row.key not in fairer]
    fair = [row for row in main if not can_be_inflated(row)]
    # The held-out score compares one lexicon with a run without it. Against the text-only vectors, it would mislead.
    return [row for row in fair if row.task != "lexicon"] or fair or main or rows


def can_be_inflated(row: Row) -> bool:
    """Return whether a step can raise the score with no real gain, by scaling vectors or by knowing the answers."""
    return "euclidean" in row.metric or row.dataset == "generated"
