"""Plain names for scores."""

import re

from lexigraft.scores.kinds import is_headline, kind_of
from lexigraft.scores.row import Row

# Each part of a metric's name that is matched adds its words.
_PARTS = {
    "_unlisted": "pairs that no lexicon lists",
    "spearman_euclidean": "by Euclidean distance",
    "^semantic": "on meaning",
    "^syntactic": "on grammar",
    "3cosmul": "by 3CosMul",
    "mean_cosine": "cosine distance",
    "mean_euclidean": "Euclidean distance",
    "average_precision": "average precision",
    "^precision": "precision in the top half",
    "^recall_": "recall in the top half",
    "^ndcg10": "nDCG@10",
    "^map": "MAP",
    "^recall100": "recall@100",
    "_vectors": "the vectors alone",
    "_hybrid|_search": "vectors and BM25",
    "(?<!minus)_bm25(?=$|_minus)": "BM25",
    "rm3": "BM25 with RM3",
    "_synonyms|_lexicon": "BM25 with the synonyms",
    "_minus_bm25": "less BM25's",
    "wmd": "by Word Mover's Distance",
    "encode": "by encode",
    "tfidf": "by TF-IDF, with no vectors",
    "spearman_mean": "by mean vectors",
    "sif": "by weighted means",
    "dynamax": "by fuzzy overlap",
    "spearman_tree": "by the tree encoder",
}
_OF_HELD_OUT_TERMS = (
    "Held-out synonyms",
    "The share of terms that have a synonym among their ten nearest words, though the lexicon was not told any.",
)


def task_title(task: str) -> tuple[str, str]:
    """Its title, and a line on what its score means. A user's own task has only its name."""
    return _OF_HELD_OUT_TERMS if task == "lexicon" else (kind_of(task).title or task, kind_of(task).meaning)


def score_name(dataset: str, metric: str) -> str:
    """As in `simlex999, pairs that no lexicon lists`."""
    parts = [words for pattern, words in _PARTS.items() if re.search(pattern, metric)]
    is_usual = re.fullmatch(r"spearman_cosine|(synonym|linear)_accuracy|held_out_in_nearest_\d+", metric)
    dataset = "questions made from the lexicon" if dataset == "generated" else dataset
    return ", ".join(filter(None, [dataset, *(parts or ([] if is_usual else [metric]))]))


def main_rows(rows: list[Row]) -> list[Row]:
    """Those to judge by. A score over all pairs gives way to one over the pairs that no lexicon lists."""
    fairer = {
        row.key.removesuffix("_unlisted") for row in rows if row.metric.endswith("_unlisted") and row.value is not None
    }
    main = [row for row in rows if is_headline(row.task, row.metric) and row.key not in fairer]
    return [row for row in main if not flatters(row)] or main or rows


def flatters(row: Row) -> bool:
    """Whether a step can raise it with no gain: by scaling the vectors, or by knowing who set the questions."""
    return "euclidean" in row.metric or row.dataset == "generated"
