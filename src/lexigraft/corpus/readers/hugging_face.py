"""Hugging Face datasets: a folder from `save_to_disk`, or `hf:NAME[:CONFIG[:SPLIT]]`."""

import os
from collections.abc import Iterator

from lexigraft.corpus.passages import Passage
from lexigraft.corpus.readers.columns import read_objects
from lexigraft.errors import LexigraftError, require

HUB_PREFIX = "hf:"


def local_path(location: str) -> str | None:
    """The file or folder that an input names, or None for a dataset on the Hub."""
    if not location.startswith(HUB_PREFIX):
        return location
    name = os.path.expanduser(_parts(location)[0])
    return name if os.path.exists(name) else None


def hub_revision(location: str) -> str | None:
    """The commit that a dataset on the Hub is at now, or None if the Hub does not tell."""
    import huggingface_hub

    try:
        return huggingface_hub.dataset_info(_parts(location)[0], timeout=30).sha
    except Exception:  # Reading the dataset then names the cause.
        return None


def read_dataset(location: str, column: str) -> Iterator[Passage]:
    """The split that is named, or else `train`."""
    import datasets

    try:
        if location.startswith(HUB_PREFIX):
            name, config, split = _parts(location)
            name = local_path(location) or name
            dataset = datasets.load_dataset(name, config or None, split=split or "train", streaming=True)
        else:
            dataset = datasets.load_from_disk(os.path.expanduser(location))
        if isinstance(dataset, dict):
            splits = ["train"] if "train" in dataset else list(dataset)
            require(len(splits) == 1, f"{location} has no split train. Name the folder of one: {', '.join(splits)}.")
            dataset = dataset[splits[0]]
        yield from read_objects(dataset, column, location)
    except LexigraftError:
        raise
    except Exception as error:  # The library raises many kinds, for the network and for the data.
        raise LexigraftError(f"{location}: the dataset could not be read: {error}") from None


def _parts(location: str) -> list[str]:
    return [*location.removeprefix(HUB_PREFIX).split(":"), "", ""][:3]
