"""The reader for Hugging Face datasets: a folder from `save_to_disk`, or `hf:NAME[:CONFIG[:SPLIT]]`."""

import os
from collections.abc import Iterator
from pathlib import Path

from lexigraft.corpus.passages import Document
from lexigraft.corpus.readers.reading import Reading
from lexigraft.corpus.readers.records import read_records
from lexigraft.errors import LexigraftError, require

HUB_PREFIX = "hf:"


def local_path(location: str) -> str | None:
    """Return the local file or folder that an input names, or None for a dataset on the Hugging Face Hub."""
    if not location.startswith(HUB_PREFIX):
        return location
    name = os.path.expanduser(_split_location(location)[0])
    return name if os.path.exists(name) else None


def is_saved_dataset(folder: Path) -> bool:
    """Return whether `save_to_disk` wrote this folder. A `state.json` alone is too common to prove that."""
    has_table = all((folder / name).is_file() for name in ("state.json", "dataset_info.json"))
    return (has_table and any(folder.glob("*.arrow"))) or (folder / "dataset_dict.json").is_file()


def hub_revision(location: str) -> str | None:
    """Return the current commit hash of a dataset on the Hub, or None if it cannot be fetched."""
    import huggingface_hub

    try:
        return huggingface_hub.dataset_info(_split_location(location)[0], timeout=30).sha
    except Exception:  # The error is reported later, when the dataset is read.
        return None


def read_dataset(location: str, reading: Reading) -> Iterator[Document]:
    """Read a Hugging Face dataset as one document per record, from the split that is named or else `train`."""
    import datasets

    try:
        if location.startswith(HUB_PREFIX):
            name, config, split = _split_location(location)
            name = local_path(location) or name
            dataset = datasets.load_dataset(name, config or None, split=split or "train", streaming=True)
        else:
            dataset = datasets.load_from_disk(os.path.expanduser(location))
        if isinstance(dataset, dict):
            splits = ["train"] if "train" in dataset else list(dataset)
            require(
                len(splits) == 1,
                f"{location} has no split train. Give the folder of one of its splits: {', '.join(splits)}.",
            )
            dataset = dataset[splits[0]]
        yield from read_records(dataset, reading, location, first=0)
    except LexigraftError:
        raise
    except Exception as error:  # The library raises many kinds, for the network and for the data.
        raise LexigraftError(f"{location}: the dataset could not be read: {error}") from None


def _split_location(location: str) -> list[str]:
    """Split `hf:NAME:CONFIG:SPLIT` into its three parts, with an empty string for each that is missing."""
    return [*location.removeprefix(HUB_PREFIX).split(":"), "", ""][:3]
