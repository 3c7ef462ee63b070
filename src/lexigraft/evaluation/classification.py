"""Document classification: nearest neighbours under WMD and under TF-IDF, and a linear model on mean vectors."""

import warnings
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from lexigraft.console import progress
from lexigraft.cores import map_ahead, usable_cores
from lexigraft.evaluation.documents import Documents
from lexigraft.evaluation.rows import Row, accuracy_row, find_rows, no_score, seeded_sample
from lexigraft.vectors.table import Vectors

NEIGHBOURS = 10


def document_weights(vectors: Vectors, documents: Documents, drop_stop_words: bool) -> Any:
    """Each document's share of each row of `vectors`. A document with no known word is an empty row."""
    rows = find_rows(vectors, documents.words)
    known = np.flatnonzero((rows >= 0) & (_content_words(documents) if drop_stop_words else True))
    onto_rows = sparse.csr_array((np.ones(len(known)), (known, rows[known])), (len(rows), len(vectors)))
    return _summing_to_one(documents.counts @ onto_rows)


def wmd_knn(vectors: Vectors, documents: Documents, sample: int | None = None, seed: int = 0) -> list[Row]:
    """The accuracy of exact WMD neighbours, and of L1-normalised TF-IDF on the same test documents.

    A test document with no known word gets the commonest class, and does not count as covered.
    """
    from lexigraft.evaluation.wmd_search import WmdIndex

    tested = documents.test[seeded_sample(len(documents.test), sample, seed)]
    weights = document_weights(vectors, documents, drop_stop_words=True)
    filled = np.diff(weights.indptr) > 0
    trained = documents.train[filled[documents.train]]
    names, baseline = ("documents", documents.name, "wmd_knn_accuracy"), tfidf_knn(documents, tested)
    if not len(trained):
        return [no_score(*names, 0, len(tested), "no training document has a known word"), baseline]
    index = WmdIndex(vectors, weights[trained])
    commonest = _vote(documents.labels[documents.train])

    def predict(document: int) -> int:
        if not filled[document]:
            return commonest
        span = slice(*weights.indptr[document : document + 2])
        nearest = index.nearest(weights.indices[span], weights.data[span], NEIGHBOURS)
        return _vote(documents.labels[trained[neighbour]] for _, neighbour in nearest)

    predictions = []
    cores = usable_cores()
    with (
        threadpool_limits(1),
        ThreadPoolExecutor(cores) as pool,
        progress("WMD", len(tested), len(tested) > 500) as advance,
    ):
        for prediction in map_ahead(pool, predict, tested.tolist(), ahead=16 * cores):
            predictions.append(prediction)
            advance(len(predictions))
    correct = np.array(predictions) == documents.labels[tested]
    return [accuracy_row(*names, tested, correct, len(tested), int(filled[tested].sum())), baseline]


def tfidf_knn(documents: Documents, tested: np.ndarray) -> Row:
    """Neighbours by the L1 distance between L1-normalised TF-IDF rows (Sato et al. 2022). It uses no vectors."""
    predictions = documents.tfidf_predictions
    if new := [document for document in tested.tolist() if document not in predictions]:
        from sklearn.feature_extraction.text import TfidfTransformer

        counts = documents.counts[:, np.flatnonzero(_content_words(documents))]
        if counts.shape[1]:
            counts = TfidfTransformer(norm="l1").fit(counts[documents.train]).transform(counts)
        by_word = counts[documents.train].tocsc()
        for document in new:
            span = slice(*counts.indptr[document : document + 2])
            sharing = by_word[:, counts.indices[span]]
            # Between rows that sum to one, the distance is 2 less twice their overlap.
            overlap = np.minimum(sharing.data, np.repeat(counts.data[span], np.diff(sharing.indptr)))
            totals = np.bincount(sharing.indices, overlap, len(documents.train))
            predictions[document] = _vote(
                documents.labels[documents.train[np.argsort(-totals, kind="stable")[:NEIGHBOURS]]]
            )
    correct = [predictions[document] == documents.labels[document] for document in tested.tolist()]
    row = accuracy_row("documents", documents.name, "tfidf_knn_accuracy", tested, correct, len(tested))
    return replace(row, _evidence=None)


def linear_classifier(vectors: Vectors, documents: Documents, sample: int | None = None, seed: int = 0) -> list[Row]:
    """Logistic regression on each document's mean vector. A `sample` limits the training documents."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    trained = documents.train[seeded_sample(len(documents.train), sample, seed)]
    tested, labels = documents.test, documents.labels
    weights = document_weights(vectors, documents, drop_stop_words=False).astype(np.float32)
    covered = int((np.diff(weights.indptr)[tested] > 0).sum())
    names = ("classification", documents.name, "linear_accuracy")
    if len(set(labels[trained])) < 2:
        return [no_score(*names, covered, len(tested), "the training documents are all of one class")]
    # Standardising makes the score independent of the vectors' scale.
    scaler = StandardScaler(with_mean=not sparse.issparse(vectors.matrix))
    model = make_pipeline(scaler, LogisticRegression(C=0.1, max_iter=1000))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        model.fit(weights[trained] @ vectors.matrix, labels[trained])
    note = "the fit did not converge" if any(each.category is ConvergenceWarning for each in caught) else ""
    correct = model.predict(weights[tested] @ vectors.matrix) == labels[tested]
    return [accuracy_row(*names, tested, correct, len(tested), covered, note)]


def _content_words(documents: Documents) -> np.ndarray:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return np.array([word not in ENGLISH_STOP_WORDS for word in documents.words], bool)


def _summing_to_one(rows: Any) -> Any:
    rows.sort_indices()
    rows.data /= np.repeat(rows.sum(axis=1), np.diff(rows.indptr))
    return rows


def _vote(labels: Iterable[Any]) -> int:
    """The commonest label. A tie goes to the one that comes first, which is the nearest."""
    return int(Counter(map(int, labels)).most_common(1)[0][0])
