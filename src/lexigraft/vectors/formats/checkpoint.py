"""A reader for the vectors in a checkpoint, which does not build the model."""

from pathlib import Path
from typing import Any

from lexigraft.errors import LexigraftError, require
from lexigraft.text.stored_tokenizers import stored_tokenizer
from lexigraft.vectors.trained import (
    Table,
    single_table_vectors,
    skipgram_vectors,
    stored_counts_and_tokenizer,
    table_vocabulary,
)
from lexigraft.vectors.vectors import Vectors, check_partition


def checkpoint_vectors(checkpoint: dict[str, Any], table: Table | None, path: Path) -> Vectors:
    """Return a checkpoint's `table` if given, or else its stored vectors after the steps, or else the trained ones."""
    try:
        entry = checkpoint["lexigraft"]
        trained = _trained_vectors(entry, checkpoint["state_dict"], table, path)
        specialized = None if table else entry.get("specialized")
        if specialized and "words" in specialized:  # The steps changed the vocabulary, as `search` does.
            tokenizer = stored_tokenizer(specialized["tokenizer"], path)
            words, counts = specialized["words"].split("\n"), specialized["counts"].copy()
            matrix = specialized["matrix"].copy()
            return Vectors(words, matrix, tokenizer=tokenizer, counts=counts, summed=specialized["summed"])
        if specialized:
            return trained.with_matrix(specialized["matrix"].copy(), specialized["partition"])
        return trained
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise LexigraftError(f"{path} is damaged: {error}") from None


def _trained_vectors(entry: dict[str, Any], weights: dict[str, Any], table: Table | None, path: Path) -> Vectors:
    """Build the vectors from before any steps out of a checkpoint's metadata `entry` and its `weights`.

    For skip-gram, use `table`, or by default the table that its settings name.
    """
    words, settings = entry["words"].split("\n"), entry["settings"]
    if "outputs" not in weights:
        require(table is None, f"{path}: only skip-gram has a choice of tables.")
        vocabulary = table_vocabulary(words, words, *stored_counts_and_tokenizer(entry))
        return single_table_vectors(vocabulary, weights["_network.words"], entry["untrained"], settings["center"])
    inputs, outputs = (weights[name][:, : settings["dim"]] for name in ("inputs", "outputs"))
    contexts, share = entry["contexts"].split("\n"), settings["output_share"]
    vectors = skipgram_vectors(
        table or settings["vectors"], words, contexts, inputs, outputs, settings["center"], share
    )
    vectors.vocabulary = table_vocabulary(vectors.words, words, *stored_counts_and_tokenizer(entry))
    vectors.partition = check_partition(settings["partition"], settings["dim"])
    return vectors
