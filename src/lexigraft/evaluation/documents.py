"""Labelled documents, as word counts with a training and a test split."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise, starmap
from typing import Any

import numpy as np

from lexigraft.console import log
from lexigraft.errors import require
from lexigraft.evaluation.items import find_rows
from lexigraft.evaluation.labelled_texts import labelled_texts
from lexigraft.io.file_options import table_path
from lexigraft.io.sources import PathLike, plain_name
from lexigraft.resources.catalogue import downloaded_files
from lexigraft.runs.settings.evaluation import NEWSGROUPS
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors

_TEST_SHARE = 0.2


@dataclass(eq=False)
class Documents:
    """A labelled data set as bags of words.

    `counts` has a row for each document and a column for each of `words`. `train` and `test` are row numbers.
    `tfidf_predictions` caches the TF-IDF baseline's label for each test document.
    """

    name: str
    words: list[str]
    counts: Any
    labels: np.ndarray
    train: np.ndarray
    test: np.ndarray
    tfidf_predictions: dict[int, int] = field(default_factory=dict)


def read_documents(
    path: PathLike, encoding: str | None = None, seed: int = 0, vocabulary: Vocabulary | None = None
) -> Documents:
    """Read labelled texts into word counts with a training and a test split, and validate the labels.

    The texts are tokenised as `vocabulary` does it. Numbers and punctuation are left out.
    """

    from scipy import sparse

    if path == NEWSGROUPS:
        require(
            downloaded_files(NEWSGROUPS), f"20 Newsgroups is not in the cache. Run: lexigraft download {NEWSGROUPS}"
        )
        path = downloaded_files(NEWSGROUPS)[0]
    documents = sorted(labelled_texts(path, encoding))
    require(
        documents,
        f"{path} holds no labelled documents. Use a folder for each class, or a table with text and label.",
    )
    classes, labels = np.unique([each.label for each in documents], return_inverse=True)
    _reject_near_duplicate_labels(classes.tolist(), path)
    require(len(classes) > 1, f"{path}: every document has the label {classes[0]!r}. At least two are needed.")
    require(
        len(classes) <= max(5, len(documents) // 2),
        f"{path}: {len(classes):,} labels for {len(documents):,} documents. Does each line begin with its label?",
    )
    reader = vocabulary or Vocabulary([], tokenizer=Tokenizer())
    words: dict[str, int] = {}
    columns: list[int] = []
    values: list[int] = []
    ends = [0]
    for tokens in reader.read_each(document.text for document in documents):
        counted = Counter(filter(_has_letters, tokens))
        columns += [words.setdefault(word, len(words)) for word in counted]
        values += counted.values()
        ends.append(len(columns))
    counts = sparse.csr_array(
        (np.array(values, np.float64), np.array(columns, np.int32), np.array(ends)), (len(documents), len(words))
    )
    train, test = _train_test_split(
        np.array([each.split for each in documents]), labels, _first_copies(counts), seed, path
    )
    return Documents(plain_name(table_path(path)).stem, list(words), counts, labels, train, test)


def _reject_near_duplicate_labels(labels: list[str], path: PathLike) -> None:
    """Raise an error if two labels differ only in case, Unicode form or a final full stop."""
    seen: dict[str, str] = {}
    for label in labels:
        twin = seen.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), label)
        require(twin == label, f"{path}: the labels {twin!r} and {label!r} may be one class. Spell each label one way.")


def _has_letters(word: str) -> bool:
    return word.isalpha() or any(map(str.isalpha, word))


def _first_copies(counts: Any) -> np.ndarray:
    """Return for each document the row of the first document with identical word counts, which may be itself."""
    ordered = counts.sorted_indices()
    first: dict[bytes, int] = {}
    spans = starmap(slice, pairwise(ordered.indptr.tolist()))
    keys = (ordered.indices[span].tobytes() + ordered.data[span].tobytes() for span in spans)
    return np.array([first.setdefault(key, row) for row, key in enumerate(keys)])


def _train_test_split(
    splits: np.ndarray, labels: np.ndarray, copies: np.ndarray, seed: int, path: PathLike
) -> tuple[np.ndarray, np.ndarray]:
    """Return the training rows and the test rows, by each document's split name in `splits`.

    If the data has no split, a seeded fifth of each class is tested. Duplicates, given by `copies`, stay together.
    """
    tested = splits == "test" if "test" in splits else np.isin(splits, ("dev", "val"))
    trained = splits == "train" if "train" in splits else ~tested
    if not (tested.any() and trained.any()):
        log.info("%s has no training and test split, so a random fifth of each class is used for testing.", path)
        order = np.random.default_rng(seed).permutation(len(labels))
        order = order[copies[order] == order]
        tested = np.zeros(len(labels), bool)
        for label in np.unique(labels):
            members = order[labels[order] == label]
            tested[members[: min(len(members) - 1, int(np.ceil(_TEST_SHARE * len(members))))]] = True
        tested = tested[copies]
        trained = ~tested
        require(tested.any(), f"{path}: too few documents for a test split. A class needs two different documents.")
    return np.flatnonzero(trained), np.flatnonzero(tested)


def document_weights(vectors: Vectors, documents: Documents, drop_stop_words: bool) -> Any:
    """Return a sparse matrix of each document's relative word frequencies, with a column for each row of `vectors`.

    Each row sums to one, except that a document with no known word has an empty row.
    """
    from scipy import sparse

    rows = find_rows(vectors, documents.words)
    known = np.flatnonzero((rows >= 0) & (content_words(documents) if drop_stop_words else True))
    onto_rows = sparse.csr_array((np.ones(len(known)), (known, rows[known])), (len(rows), len(vectors)))
    return _normalize_rows(documents.counts @ onto_rows)


def content_words(documents: Documents) -> np.ndarray:
    """Return a mask of the documents' words that are not English stop words."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return np.array([word.lower() not in ENGLISH_STOP_WORDS for word in documents.words], bool)


def _normalize_rows(rows: Any) -> Any:
    """Scale each row of a sparse matrix to sum to one, in place, and return the matrix."""
    rows.sort_indices()
    rows.data /= np.repeat(rows.sum(axis=1), np.diff(rows.indptr))
    return rows
