"""Vectors from wherever they are: a file, a run, a checkpoint or a name."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from lexigraft.errors import require
from lexigraft.io.file_options import with_encoding
from lexigraft.io.guard import note_inputs
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.sources import PathLike
from lexigraft.text.stored_tokenizers import stored_tokenizer
from lexigraft.vectors.formats.checkpoint import checkpoint_vectors
from lexigraft.vectors.formats.collector import Collector
from lexigraft.vectors.formats.detection import finish_writing, read_vectors, zip_names
from lexigraft.vectors.pretrained import locate_vectors
from lexigraft.vectors.run_vocabulary import run_vocabulary
from lexigraft.vectors.spelling import HashedSpelling
from lexigraft.vectors.trained import Table
from lexigraft.vectors.vectors import Vectors, require_finite

log = logging.getLogger(__name__)


class HasKeyedVectors(Protocol):
    """gensim's `KeyedVectors`, and our stand-in for it."""

    index_to_key: Any
    vectors: Any


VectorsInput = Vectors | PathLike | HasKeyedVectors


def load_vectors(
    source: VectorsInput,
    *,
    limit: int | None = None,
    vocabulary: Iterable[str] | None = None,
    table: Table | None = None,
    encoding: str | None = None,
    replace_errors: bool = False,
) -> Vectors:
    """Load word vectors. A file is streamed, so only the rows kept take memory.

    Args:
        source: A vector file, a run, a checkpoint, `KeyedVectors`, `google-news-sample`, or a name that gensim
            downloads.
        limit: Keep only this many first rows.
        vocabulary: Keep only the keys that match these words, in any case.
        table: The input vectors of a skip-gram run or checkpoint, its output vectors, or their sum. Without one,
            the recipe's steps are applied to a checkpoint or an unfinished run.
        encoding: The encoding of a file that is not UTF-8.
        replace_errors: Replace bytes that are not valid in a key.
    """
    if not isinstance(source, str | os.PathLike):
        require(table is None, "Only a run or a checkpoint has input and output tables.")
        vectors = as_vectors(source)
        if not np.isfinite(vectors.matrix.sum(dtype=np.float64)):
            for words, rows in vectors.blocks():
                require_finite(words, rows, "The vectors cannot be used")
        return _selected(vectors, "The vectors", limit, vocabulary)
    source, encoding = with_encoding(source, encoding)
    finish_writing(Path(source).expanduser())
    run = RunFolder.holding(source)
    run = RunFolder(source) if table else run
    if run.started:
        run.identity()
        note_inputs(file for file in run.files() if file != run.report)
        if table or not run.vectors.is_file():
            require(
                run.last.is_file(),
                f"{source} has no checkpoint yet. Continue it with `lexigraft train --resume`.",
            )
            if not run.finished:
                log.warning("%s is unfinished, so its checkpoint is used.", source)
            return _selected(_checkpoint_vectors(run.result_checkpoint, table), str(source), limit, vocabulary)
    path = locate_vectors(source)
    if any(name.endswith("data.pkl") for name in zip_names(path)):
        return _selected(_checkpoint_vectors(path, table), str(source), limit, vocabulary)
    require(table is None, f"{source} is a vector file. Only a run or a checkpoint has input and output tables.")
    vectors = read_vectors(path, limit=limit, vocabulary=vocabulary, encoding=encoding, replace_errors=replace_errors)
    if run.started:
        metrics = run.metrics()
        vectors.partition, vectors.summed = metrics.get("partition"), bool(metrics.get("summed"))
        vectors.vocabulary = run_vocabulary(run, vectors.words)
    return vectors


def as_vectors(source: Any) -> Vectors:
    """Vectors in memory: ours, `KeyedVectors`, or a model that has those as its `wv`."""
    keyed = getattr(source, "wv", source)
    if isinstance(keyed, Vectors):
        return keyed
    if hasattr(keyed, "to_lexigraft"):
        return keyed.to_lexigraft()
    require(hasattr(keyed, "index_to_key"), f"Expected vectors, a path or a name, but found {source!r:.60}.")
    size = sum(key is not None for key in keyed.index_to_key)
    vectors = Vectors(map(str, keyed.index_to_key[:size]), keyed.vectors[:size])
    if stored := getattr(keyed, "lexigraft_tokenizer", None):
        vectors.vocabulary.stored_tokenizer = stored_tokenizer(stored, "The KeyedVectors")
        vectors.summed = bool(getattr(keyed, "lexigraft_summed", False))
    if getattr(keyed, "bucket", 0):
        vectors.own_ngrams = HashedSpelling(keyed.vectors_ngrams.view(np.uint8), keyed.min_n, keyed.max_n)
    return vectors


def _checkpoint_vectors(path: Path, table: Table | None) -> Vectors:
    from lexigraft.io.checkpoints import read_checkpoint

    checkpoint, run = read_checkpoint(path), RunFolder.around(path)
    vectors = checkpoint_vectors(checkpoint, table, path)
    if vectors.vocabulary.stored_tokenizer is None and run.started:
        vectors.vocabulary.stored_tokenizer = run_vocabulary(run, []).stored_tokenizer
    if table or "specialized" in checkpoint["lexigraft"]:
        return vectors
    # The one import that runs upward: only training knows a recipe's steps.
    from lexigraft.training.final_vectors import after_steps

    return after_steps(vectors, path, checkpoint.get("lexigraft_run"))


def _selected(vectors: Vectors, name: str, limit: int | None, vocabulary: Iterable[str] | None) -> Vectors:
    if limit is None and vocabulary is None:
        return vectors
    kept = Collector(name, limit, vocabulary).select(vectors.words)
    require(kept, f"{name}: none of the words asked for is there.")
    return vectors.select(kept)
