"""Labelled documents, as word counts with a training and a test split."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from lexigraft.console import Tally
from lexigraft.errors import LexigraftError, require
from lexigraft.evaluation.items import find_rows
from lexigraft.io.json_lines import json_records
from lexigraft.io.lines import head_text, read_document, read_lines
from lexigraft.io.sources import PathLike, Source, plain_name, sources
from lexigraft.io.tables import read_table, split_cells
from lexigraft.resources.catalogue import downloaded
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors

log = logging.getLogger(__name__)

NEWSGROUPS = "20newsgroups"
_SPLIT = re.compile(r"(?:^|[^a-z])(train|test|dev|val)(?:ing|id|idation)?(?:$|[^a-z])")
_LABELLED_LINE = re.compile(r"\s*(?:__label__)?(\S+)\s+(.*)")
_TEXT_COLUMNS = ("text", "sentence", "document", "content", "body", "review", "message")
_LABEL_COLUMNS = ("label", "class", "category", "target", "topic", "sentiment")
_TEST_SHARE = 0.2


class _Document(NamedTuple):
    split: str
    label: str
    text: str


@dataclass(eq=False)
class Documents:
    """`counts` has a row for each document and a column for each of `words`. `train` and `test` are rows."""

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
    """The texts are read as `vocabulary` reads them. Numbers and marks are left out."""

    from scipy import sparse

    if path == NEWSGROUPS:
        require(downloaded(NEWSGROUPS), f"20 Newsgroups is not in the cache. Run: lexigraft download {NEWSGROUPS}")
        path = downloaded(NEWSGROUPS)[0]
    documents = sorted(_all_documents(path, encoding))
    require(
        documents,
        f"{path} holds no labelled documents. Use a folder for each class, or a table with text and label.",
    )
    classes, labels = np.unique([each.label for each in documents], return_inverse=True)
    require(len(classes) > 1, f"{path}: every document has the label {classes[0]!r}. At least two are needed.")
    require(
        len(classes) <= max(5, len(documents) // 2),
        f"{path}: {len(classes):,} labels for {len(documents):,} documents. Does each line begin with its label?",
    )
    read = (vocabulary or Vocabulary([], tokenizer=Tokenizer())).read
    words: dict[str, int] = {}
    columns: list[int] = []
    values: list[int] = []
    ends = [0]
    for document in documents:
        counted = Counter(filter(_has_letters, read(document.text)))
        columns += [words.setdefault(word, len(words)) for word in counted]
        values += counted.values()
        ends.append(len(columns))
    counts = sparse.csr_array(
        (np.array(values, np.float64), np.array(columns, np.int32), np.array(ends)), (len(documents), len(words))
    )
    train, test = _split(np.array([each.split for each in documents]), labels, seed, path)
    return Documents(plain_name(path).stem, list(words), counts, labels, train, test)


def _has_letters(word: str) -> bool:
    return word.isalpha() or any(map(str.isalpha, word))


def _split(splits: np.ndarray, labels: np.ndarray, seed: int, path: PathLike) -> tuple[np.ndarray, np.ndarray]:
    tested = splits == "test" if "test" in splits else np.isin(splits, ("dev", "val"))
    trained = splits == "train" if "train" in splits else ~tested
    if not (tested.any() and trained.any()):
        log.info("%s has no training and test split, so a seeded fifth of each class is tested.", path)
        order = np.random.default_rng(seed).permutation(len(labels))
        tested = np.zeros(len(labels), bool)
        for label in np.unique(labels):
            members = order[labels[order] == label]
            tested[members[: min(len(members) - 1, int(np.ceil(_TEST_SHARE * len(members))))]] = True
        trained = ~tested
        require(tested.any(), f"{path}: no class has the two documents that a split needs.")
    return np.flatnonzero(trained), np.flatnonzero(tested)


def _all_documents(path: PathLike, encoding: str | None) -> Iterator[_Document]:
    guessed = Tally("documents that are not UTF-8, and were read as Latin-1")
    for source in sources(path):
        *folders, name = source.relative.parts
        splits = [found[1] for part in folders if (found := _SPLIT.search(part.lower()))]
        own_split = _SPLIT.search(name.lower())
        is_table = source.suffix in (".csv", ".tsv", ".jsonl", ".json")
        if name.lower().startswith(("readme", "license")):
            continue
        if not folders or is_table or (own_split and len(folders) == 1 and not splits):
            yield from _labelled_rows(source, own_split[1] if own_split else splits[-1] if splits else "", encoding)
        else:
            yield _Document(splits[0] if splits else "", folders[-1], read_document(source, encoding, guessed))
    guessed.warn(path)


def _labelled_rows(source: Source, split: str, encoding: str | None) -> Iterator[_Document]:
    head = head_text(source, encoding).lstrip()
    records: Iterator[tuple[int, dict[str, Any]]]
    if head.startswith("{"):
        records = (
            (line, {key.lower(): value for key, value in record.items()})
            for line, record in json_records(source, encoding)
        )
    elif source.suffix == ".csv" or any(_is_header(split_cells(line, "\t")) for line in head.split("\n")[:20]):
        records = _table_records(source, encoding)
    else:
        records = _line_records(source, encoding)
    for line, record in records:
        text, label = (
            next((record[name] for name in names if name in record), None) for names in (_TEXT_COLUMNS, _LABEL_COLUMNS)
        )
        if not isinstance(text, str) or label in (None, ""):
            raise LexigraftError(f"{source.name}, line {line}: expected a text and a label.")
        named = _SPLIT.search(str(record.get("split", "")).lower())
        yield _Document(named[1] if named else split, str(label), text)


def _is_header(cells: list[str]) -> bool:
    names = {cell.lower() for cell in cells}
    return bool(names.intersection(_TEXT_COLUMNS) and names.intersection(_LABEL_COLUMNS))


def _table_records(source: Source, encoding: str | None) -> Iterator[tuple[int, dict[str, Any]]]:
    rows = read_table(source, encoding, separators=",;\t|", fits=_is_header, multiline=True)
    header = next(([cell.lower() for cell in cells] for _, cells in islice(rows, 20) if _is_header(cells)), None)
    if header is None:
        raise LexigraftError(f"{source.name}: no header row names the columns text and label.")
    for line, cells in rows:
        require(
            len(cells) <= len(header),
            f"{source.name}, line {line}: more cells than headings. Quote the text.",
        )
        yield line, dict(zip(header, chain(cells, [""] * len(header))))


def _line_records(source: Source, encoding: str | None) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, text in read_lines(source, encoding):
        if text.strip():
            found = _LABELLED_LINE.match(text)
            yield line, {"label": found[1], "text": found[2]} if found else {}


def document_weights(vectors: Vectors, documents: Documents, drop_stop_words: bool) -> Any:
    """Each document's share of each row of `vectors`. A document with no known word is an empty row."""
    from scipy import sparse

    rows = find_rows(vectors, documents.words)
    known = np.flatnonzero((rows >= 0) & (content_words(documents) if drop_stop_words else True))
    onto_rows = sparse.csr_array((np.ones(len(known)), (known, rows[known])), (len(rows), len(vectors)))
    return _summing_to_one(documents.counts @ onto_rows)


def content_words(documents: Documents) -> np.ndarray:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return np.array([word.lower() not in ENGLISH_STOP_WORDS for word in documents.words], bool)


def _summing_to_one(rows: Any) -> Any:
    rows.sort_indices()
    rows.data /= np.repeat(rows.sum(axis=1), np.diff(rows.indptr))
    return rows
