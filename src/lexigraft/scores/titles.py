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
    "_minus_bm25": "less BM25's",
    "wmd": "by Word Mover's Distance",
    "encode(?!r)": "by encode",
    "tfidf": "by TF-IDF, with no vectors",
    "spearman_mean": "by mean vectors",
    "sif": "by weighted means",
    "dynamax": "by fuzzy overlap",
    "spearman_tree": "by the tree encoder",
}
_OF_HELD_OUT_TERMS = (
    "Finding synonyms",
    "For this score, some terms were removed from a lexicon. It is the share of them that still have a synonym among "
    "their ten nearest words.",
)


def task_title(task: str) -> tuple[str, str]:
    """Return a task's title, and a line on what its score means. A user's own task has only its name."""
    return _OF_HELD_OUT_TERMS if task == "lexicon" else (kind_of(task).title or task, kind_of(task).meaning)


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
    """Return the scores to judge by. A score over all pairs gives way to one over the pairs that no lexicon lists."""
    fairer = {
        row.key.removesuffix("_unlisted") for row in rows if row.metric.endswith("_unlisted") and row.value is not None
    }
    main = [row for row in rows if is_headline(row.task, row.metric) and row.key not in fairer]
    fair = [row for row in main if not flatters(row)]
    # Hidden terms judge one lexicon, against a run without it. Beside the text alone, the score would mislead.
    return [row for row in fair if row.task != "lexicon"] or fair or main or rows


def flatters(row: Row) -> bool:
    """Return whether a step can raise the score with no real gain, by scaling vectors or by knowing the answers."""
    return "euclidean" in row.metric or row.dataset == "generated"
