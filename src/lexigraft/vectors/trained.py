"""Conversion of a model's weight tables to word vectors, whether they are in memory or in a checkpoint."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import require
from lexigraft.text.stored_tokenizers import stored_tokenizer
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors

Table = Literal["input", "output", "sum"]

_ROWS_IN_CACHE = 256


def check_table(table: Table, words: list[str], contexts: list[str]) -> None:
    """Raise `LexigraftError` if the table `sum` is asked of a model whose contexts are not its words."""
    require(
        table != "sum" or contexts[: len(words)] == words,
        "Input and output vectors cannot be added, because this model's contexts are not words. Use the input table.",
    )


def table_keys(table: Table, words: list[str], contexts: list[str]) -> list[str]:
    """Return the keys of a table's rows: `words`, or `contexts` for an output table whose contexts are not words."""
    return contexts if table == "output" and contexts[: len(words)] != words else words


def skipgram_vectors(
    table: Table,
    words: list[str],
    contexts: list[str],
    inputs: np.ndarray,
    outputs: np.ndarray,
    center: bool,
    output_share: float,
) -> Vectors:
    """Return a copy of skip-gram's input table, its output table, or their sum, as `Vectors`.

    In the sum, the outputs are weighted by `output_share`. With `center`, the mean vector is subtracted.
    """
    check_table(table, words, contexts)
    words = table_keys(table, words, contexts)
    matrix, total = np.empty((len(words), inputs.shape[1]), np.float32), np.zeros(inputs.shape[1])
    for start in range(0, len(words), _ROWS_IN_CACHE):
        part = slice(start, min(start + _ROWS_IN_CACHE, len(words)))
        block = matrix[part]
        block[:] = inputs[part] if table == "input" else outputs[part]
        if table == "sum":
            block *= np.float32(output_share)
            block += inputs[part]
        total += block.sum(axis=0)
    if center:
        matrix -= (total / len(words)).astype(np.float32)
    return Vectors(words, matrix)


def single_table_vectors(vocabulary: Vocabulary, table: np.ndarray, untrained: Sequence[int], center: bool) -> Vectors:
    """Return the words' rows of a model's single table as `Vectors`, without the rows `untrained`.

    Special tokens' rows, which follow the words', are dropped too. With `center`, the mean vector is subtracted.
    """
    rows = np.setdiff1d(np.arange(len(vocabulary)), untrained)
    kept, matrix = vocabulary.subset(rows), table[rows]
    matrix = matrix - matrix.mean(axis=0) if center else matrix
    return Vectors(kept.words, matrix, tokenizer=kept.stored_tokenizer, counts=kept.counts)


def table_vocabulary(
    keys: list[str], words: list[str], counts: np.ndarray | None, tokenizer: Tokenizer | None
) -> Vocabulary:
    """Build the `Vocabulary` of `keys`. It gets the `counts` only if the keys are the `words`, and not contexts."""
    return Vocabulary(keys, counts[: len(words)] if counts is not None and keys == words else None, tokenizer)


def stored_counts_and_tokenizer(description: dict[str, Any]) -> tuple[np.ndarray | None, Tokenizer | None]:
    """Return the word counts and the tokeniser from a checkpoint's metadata. Each is None if it was not stored."""
    counts = None if description["counts"] is None else np.asarray(description["counts"]).astype(np.int64)
    if "corpus" in description:
        return counts, CorpusSettings(**description["corpus"]).make_tokenizer()
    return counts, description["tokenizer"] and stored_tokenizer(description["tokenizer"], "The checkpoint")
