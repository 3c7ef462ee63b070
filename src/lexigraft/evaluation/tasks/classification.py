"""Document classification by a linear model on mean vectors."""

from collections.abc import Iterator

import numpy as np

from lexigraft.evaluation.documents import Documents, document_weights, read_documents
from lexigraft.evaluation.items import seeded_sample
from lexigraft.evaluation.task import Task, TaskData, sampled_task
from lexigraft.scores.row import Row, accuracy_row, no_score
from lexigraft.vectors.vectors import Vectors


def linear_classifier(vectors: Vectors, documents: Documents, sample: int | None = None, seed: int = 0) -> list[Row]:
    """Train logistic regression on the documents' mean vectors, and return its test accuracy as a row.

    `sample` limits the number of training documents.
    """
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
    scaler = StandardScaler(with_mean=isinstance(vectors.matrix, np.ndarray))
    classifier = LogisticRegression(C=0.1, max_iter=1000)
    model = make_pipeline(scaler, classifier).fit(weights[trained] @ vectors.matrix, labels[trained])
    note = (
        "the classifier did not converge, so the score may be too low"
        if classifier.n_iter_.max() >= classifier.max_iter
        else ""
    )
    correct = model.predict(weights[tested] @ vectors.matrix) == labels[tested]
    return [accuracy_row(*names, tested, correct, len(tested), covered, note)]


def classification_tasks(data: TaskData) -> Iterator[Task]:
    """Yield a linear classification task for each labelled data set in the settings."""
    settings = data.settings
    for path in settings.classification:
        found = read_documents(path, settings.encoding, settings.seed, data.vocabulary)
        yield sampled_task(f"classification/{found.name}", linear_classifier, found, len(found.train), settings.seed)
