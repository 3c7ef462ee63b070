"""Correlation with people's judgements of sentence similarity, for several ways to compare sentences."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from lexigraft.errors import require
from lexigraft.evaluation.task import Task, TaskData
from lexigraft.evaluation.tasks.similarity import correlation_row
from lexigraft.io.sentence_pairs import SentencePairs
from lexigraft.scores.row import ItemScores, Row
from lexigraft.scores.statistics import rank_correlation
from lexigraft.vectors.composition import rarity_weights
from lexigraft.vectors.vectors import Vectors, unit_length


def sentence_similarity(vectors: Vectors, benchmark: SentencePairs) -> list[Row]:
    """Return Spearman's correlation with the benchmark's scores for each method of comparing sentences.

    The methods are TF-IDF, mean vectors, SIF, WMD, DynaMax and `encode`. Every pair counts, because an unknown word's
    vector is estimated from its spelling.
    """
    from sklearn.feature_extraction.text import TfidfTransformer

    words, counts = _word_counts(vectors, benchmark.sentences)
    require(words, f"The sentences of {benchmark.name} have no words.")
    rows, pairs = vectors.embed(words), len(benchmark.scores)
    tfidf = TfidfTransformer().fit_transform(counts)
    weights = rarity_weights(words, vectors.vocabulary)
    weighted = counts.multiply(weights).tocsr()
    similarities = {
        "tfidf": np.asarray(tfidf[:pairs].multiply(tfidf[pairs:]).sum(axis=1)).ravel(),
        "mean": _cosines(counts @ rows),
        "sif": _cosines(_remove_first_component(weighted @ rows / np.maximum(1, counts.sum(axis=1))[:, None])),
        "wmd": _negated_distances(weighted, unit_length(rows)),
        "dynamax": _fuzzy_overlaps(counts, unit_length(rows) * weights[:, None]),
        "encode": _cosines(vectors.encode(benchmark.sentences)),
    }
    return [_row(benchmark, method, values) for method, values in similarities.items()]


def encoder_similarity(encode: Callable[[list[str]], np.ndarray], benchmark: SentencePairs) -> Row:
    """Return Spearman's correlation with the benchmark's scores for the cosines of a tree encoder's vectors.

    A sentence of punctuation alone has no tree, and gets a zero vector.
    """
    worded = [place for place, text in enumerate(benchmark.sentences) if any(map(str.isalnum, text))]
    encoded = encode([benchmark.sentences[place] for place in worded])
    rows = np.zeros((len(benchmark.sentences), encoded.shape[1]))
    rows[worded] = encoded
    return _row(benchmark, "tree", _cosines(rows))


def sentence_tasks(data: TaskData) -> Iterator[Task]:
    """Yield a task for each sentence similarity benchmark in the settings."""

    def run(benchmark: SentencePairs, vectors: Vectors, sample: int | None) -> list[Row]:
        return sentence_similarity(vectors, benchmark)

    for benchmark in data.sentence_pairs:
        yield Task(f"sentences/{benchmark.name}", partial(run, benchmark))


def _row(benchmark: SentencePairs, method: str, values: np.ndarray) -> Row:
    """Return the row for Spearman's correlation between one method's similarities and the benchmark's scores."""
    # Rounding keeps equal values tied, whatever the order of the sums.
    evidence = ItemScores(np.arange(len(values)), values.round(6), benchmark.scores, rank_correlation)
    return correlation_row(("sentences", benchmark.name, f"spearman_{method}"), evidence, len(values), benchmark.note)


def _word_counts(vectors: Vectors, sentences: list[str]) -> tuple[list[str], Any]:
    """Tokenise the sentences, and return their distinct words and a sparse sentence-by-word count matrix."""
    from scipy.sparse import csr_array
    from sklearn.feature_extraction import DictVectorizer

    counter = DictVectorizer()
    counts = counter.fit_transform(map(Counter, vectors.vocabulary.read_each(sentences)))
    return counter.feature_names_, csr_array(counts)


def _cosines(rows: np.ndarray) -> np.ndarray:
    """Return the cosine of each row in the first half of `rows` with the matching row in the second half."""
    first, second = np.split(unit_length(np.asarray(rows, np.float64)), 2)
    return np.asarray((first * second).sum(axis=1))


def _remove_first_component(rows: np.ndarray) -> np.ndarray:
    """Remove from the sentence vectors their projection on their first singular vector, as in Arora et al. (2017)."""
    direction = np.linalg.svd(rows, full_matrices=False)[2][0]
    return np.asarray(rows - np.outer(rows @ direction, direction))


def _negated_distances(weights: Any, units: np.ndarray) -> np.ndarray:
    """Return the negated Word Mover's Distance of each sentence pair, with the cosine distance as the cost.

    `weights` has the word weights of all first sentences and then of all second ones, and `units` has the words' unit
    vectors. A pair with an empty sentence has the distance 1, like unrelated sentences.
    """
    from lexigraft.evaluation.wmd.search import transport_cost

    bounds = weights.indptr[1:-1]
    bags = list(zip(np.split(weights.indices, bounds), np.split(weights.data.astype(np.float64), bounds)))
    distances = np.ones(len(bags) // 2)
    for pair, ((first, supply), (second, demand)) in enumerate(zip(bags, bags[len(distances) :])):
        if len(first) and len(second):
            costs = np.maximum(0, 1 - units[first].astype(np.float64) @ units[second].T) * (first[:, None] != second)
            distances[pair] = transport_cost(supply / supply.sum(), demand / demand.sum(), costs)
    return -distances


def _fuzzy_overlaps(counts: Any, rows: np.ndarray) -> np.ndarray:
    """Return the DynaMax fuzzy Jaccard similarity of each sentence pair (Zhelezniak et al. 2019).

    A word belongs to a sentence to the degree of its best match there. `counts` has all first sentences and then all
    second ones, and `rows` has the words' vectors.
    """
    bags = np.split(counts.indices, counts.indptr[1:-1])
    overlaps = np.zeros(len(bags) // 2)
    for pair, (first, second) in enumerate(zip(bags, bags[len(overlaps) :])):
        both = rows[np.concatenate([first, second])].astype(np.float64)
        memberships = np.array([(both @ rows[bag].T).max(axis=1, initial=0) for bag in (first, second)])
        overlaps[pair] = memberships.min(axis=0).sum() / (memberships.max(axis=0).sum() or 1)
    return overlaps
