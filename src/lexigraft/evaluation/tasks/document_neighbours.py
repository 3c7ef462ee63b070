"""Document classification by nearest neighbours, under WMD, `encode` and TF-IDF."""

from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from lexigraft.console import progress
from lexigraft.cores import map_ahead, usable_cores
from lexigraft.evaluation.documents import NEWSGROUPS, Documents, content_words, document_weights, read_documents
from lexigraft.evaluation.items import seeded_sample
from lexigraft.evaluation.task import Task, TaskData, sampled_task
from lexigraft.resources.catalogue import downloaded_files
from lexigraft.scores.row import Row, accuracy_row, no_score
from lexigraft.vectors.nearest import nearest_rows
from lexigraft.vectors.vectors import Vectors, unit_length

NEIGHBOURS = 10
_WORDS_AT_ONCE = 20_000


def wmd_knn(vectors: Vectors, documents: Documents, sample: int | None = None, seed: int = 0) -> list[Row]:
    """Classify test documents by their nearest neighbours, and return the accuracy under WMD, `encode` and TF-IDF.

    WMD is the exact Word Mover's Distance. A test document with no known word gets the commonest class, and does not
    count as covered.
    """
    from lexigraft.evaluation.wmd.search import WmdIndex, cut_to_most_words

    tested = documents.test[seeded_sample(len(documents.test), sample, seed)]
    weights = cut_to_most_words(document_weights(vectors, documents, drop_stop_words=True))
    filled = np.diff(weights.indptr) > 0
    trained = documents.train[filled[documents.train]]
    names = "documents", documents.name, "wmd_knn_accuracy"
    others = [encode_knn(vectors, documents, tested), tfidf_knn(documents, tested)]
    if not len(trained):
        return [no_score(*names, 0, len(tested), "no training document has a known word"), *others]
    index = WmdIndex(vectors, weights[trained])
    commonest = _vote(documents.labels[documents.train])

    def predict(document: int) -> int:
        """Return the majority label of a document's WMD neighbours, or the commonest label if it has no known word."""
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
        progress("WMD", len(tested)) as advance,
    ):
        for prediction in map_ahead(pool, predict, tested.tolist(), ahead=16 * cores):
            predictions.append(prediction)
            advance(len(predictions))
    correct = np.array(predictions) == documents.labels[tested]
    return [accuracy_row(*names, tested, correct, len(tested), int(filled[tested].sum())), *others]


def encode_knn(vectors: Vectors, documents: Documents, tested: np.ndarray) -> Row:
    """Return the nearest-neighbour accuracy on the `tested` documents, by the cosine of their `encode` vectors."""
    names = "documents", documents.name, "encode_knn_accuracy"
    if vectors.features is not None:
        return no_score(*names, 0, len(tested), "feature vectors are too wide to encode documents")
    counts = documents.counts[np.append(documents.train, tested)].astype(np.float32).tocsc()
    used, rows = np.flatnonzero(np.diff(counts.indptr)), np.zeros((counts.shape[0], vectors.dim), np.float32)
    for some in np.array_split(used, len(used) // _WORDS_AT_ONCE + 1):
        rows += counts[:, some] @ vectors.weighted_rows([documents.words[word] for word in some])
    trained, asked = np.split(unit_length(rows), [len(documents.train)])
    labels, norms = documents.labels[documents.train], np.ones(len(trained), np.float32)
    nearest = nearest_rows(trained, norms, asked, NEIGHBOURS, [[]] * len(asked))
    predictions = [_vote(labels[found] if row.any() else labels) for row, (found, _) in zip(asked, nearest)]
    correct = np.array(predictions) == documents.labels[tested]
    return accuracy_row(*names, tested, correct, len(tested), int(asked.any(axis=1).sum()))


def tfidf_knn(documents: Documents, tested: np.ndarray) -> Row:
    """Return the nearest-neighbour accuracy on the `tested` documents for a baseline that uses no vectors.

    It uses the L1 distance between L1-normalised TF-IDF rows (Sato et al. 2022), and caches its predictions.
    """
    predictions = documents.tfidf_predictions
    if new := [document for document in tested.tolist() if document not in predictions]:
        from sklearn.feature_extraction.text import TfidfTransformer

        counts = documents.counts[:, np.flatnonzero(content_words(documents))]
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
    return replace(row, evidence=None)


def _vote(labels: Iterable[Any]) -> int:
    """Return the commonest label. A tie goes to the label that comes first, which is the nearest neighbour's."""
    return int(Counter(map(int, labels)).most_common(1)[0][0])


def document_tasks(data: TaskData) -> Iterator[Task]:
    """Yield the nearest-neighbour task for the given documents or, in English, for 20 Newsgroups if downloaded."""
    settings, path = data.settings, data.settings.documents
    if not path and data.english and downloaded_files(NEWSGROUPS):
        path = NEWSGROUPS
    if path:
        found = read_documents(path, settings.encoding, settings.seed, data.vocabulary)
        yield sampled_task(f"documents/{found.name}", wmd_knn, found, len(found.test), settings.seed)
