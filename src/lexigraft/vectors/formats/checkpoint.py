"""The vectors in a checkpoint, read without building its model."""

from pathlib import Path
from typing import Any

from lexigraft.errors import LexigraftError, require
from lexigraft.io.checkpoints import read_checkpoint
from lexigraft.vectors.trained import Table, chosen_table, labelled, only_table, stored_labels
from lexigraft.vectors.vectors import Vectors, check_partition


def read_checkpoint_vectors(path: Path, table: Table | None) -> Vectors:
    checkpoint = read_checkpoint(path)
    try:
        entry = checkpoint["lexigraft"]
        vectors = _vectors(entry, checkpoint["state_dict"], table, path)
        vectors.vocabulary = labelled(vectors.words, entry["words"].split("\n"), *stored_labels(entry))
        return vectors
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise LexigraftError(f"{path} is damaged: {error}") from None


def _vectors(entry: dict[str, Any], weights: dict[str, Any], table: Table | None, path: Path) -> Vectors:
    words, settings = entry["words"].split("\n"), entry["settings"]
    if table is None and (specialized := entry.get("specialized")):
        return Vectors(words, specialized["matrix"].numpy().copy(), partition=specialized["partition"])
    if "outputs" not in weights:
        require(table is None, f"{path}: only skip-gram has a choice of tables.")
        return only_table(words, weights["_network.words"].numpy(), settings["center"])
    inputs, outputs = (weights[name][:, : settings["dim"]].numpy() for name in ("inputs", "outputs"))
    contexts = entry["contexts"].split("\n")
    share = settings["output_share"]
    vectors = chosen_table(table or settings["vectors"], words, contexts, inputs, outputs, settings["center"], share)
    vectors.partition = check_partition(settings["partition"], settings["dim"])
    return vectors
