"""Dependency trees as torch-geometric batches."""

from dataclasses import dataclass

import numpy as np
import torch
from torch_geometric.data import Batch

from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError

SPECIAL_WORDS = ("<unk>", "<sos>", "<eos>")


@dataclass(frozen=True)
class TreeVocabulary:
    """The words and dependency relations of a Struct2Seq model.

    `words` take the first ids, and `SPECIAL_WORDS` the next. `counts` covers both. `relations` take the ids from 1, and
    0 stands for an unknown relation. `untrained` are the ids of the words that no training sentence contains.
    """

    words: list[str]
    counts: np.ndarray
    corpus_settings: CorpusSettings
    relations: tuple[str, ...] = ()
    untrained: tuple[int, ...] = ()

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def unknown(self) -> int:
        """Return the id of `<unk>`."""
        return len(self.words)

    @property
    def start(self) -> int:
        """Return the id of `<sos>`."""
        return len(self.words) + 1

    @property
    def end(self) -> int:
        """Return the id of `<eos>`."""
        return len(self.words) + 2

    def relation_ids(self, names: list[str]) -> np.ndarray:
        """Return the id of each relation name, or 0 for an unknown one."""
        ids = {name: number for number, name in enumerate(self.relations, 1)}
        return np.array([ids.get(name, 0) for name in names], np.int64)

    def text(self, ids: list[int]) -> str:
        """Join the words of the ids with spaces, up to the first `<eos>`."""
        ids = ids[: ids.index(self.end)] if self.end in ids else ids
        return " ".join(self.words[each] if each < self.unknown else SPECIAL_WORDS[each - self.unknown] for each in ids)


def tree_batch(
    words: np.ndarray, heads: np.ndarray, lengths: np.ndarray, numbers: np.ndarray, **labels: np.ndarray
) -> Batch:
    """Validate concatenated dependency trees of the given `lengths`, and build a torch-geometric batch of them.

    The batch has the nodes' words `x`, edges from head to dependent, each node's depth `level`, and the target `y`.

    `heads` holds each head's offset from its dependent, and 0 for a root. `numbers` identify the sentences in errors.
    `labels` have a number for each node: its `relation` to its head, and a `spelling` that tells rare words apart.
    """
    bounds, trees = np.concatenate([[0], np.cumsum(lengths)]), np.repeat(np.arange(len(lengths)), lengths)
    nodes = np.arange(len(words))
    parents = nodes + heads
    _reject_malformed(
        (parents < bounds[trees]) | (parents >= bounds[trees + 1]), numbers[trees], "a head lies outside it"
    )
    _reject_malformed(np.bincount(trees, heads == 0, len(lengths)) != 1, numbers, "it must have exactly one root")
    # Each round doubles the distance that a node has climbed.
    levels, reached = (heads != 0).astype(np.int64), parents
    for _ in range(int(lengths.max()).bit_length()):
        levels, reached = levels + levels[reached], reached[reached]
    _reject_malformed(heads[reached] != 0, numbers[trees], "its heads form a cycle")

    dependents, ids, ptr = (
        np.flatnonzero(heads),
        torch.from_numpy(words.astype(np.int64)),
        torch.from_numpy(bounds),
    )
    edges = torch.from_numpy(np.stack([parents[dependents], dependents]))
    nodewise = {name: torch.from_numpy(values.astype(np.int64)) for name, values in labels.items()}
    nodewise |= {"x": ids, "y": ids, "level": torch.from_numpy(levels)}
    batch = Batch(**nodewise, edge_index=edges, batch=torch.from_numpy(trees), ptr=ptr)
    # What `Batch.from_data_list` would record, at a hundredth of its cost. It lets a batch be taken apart again.
    slices = dict.fromkeys(nodewise, ptr) | {"edge_index": ptr - torch.arange(len(ptr))}
    shifts = dict.fromkeys(nodewise, torch.zeros(len(lengths), dtype=torch.int64)) | {"edge_index": ptr[:-1]}
    batch._num_graphs, batch._slice_dict, batch._inc_dict = len(lengths), slices, shifts  # noqa: SLF001 (see above)
    return batch


def _reject_malformed(faulty: np.ndarray, numbers: np.ndarray, fault: str) -> None:
    """Raise an error for the first entry of the mask `faulty` that is true, naming its sentence and the `fault`."""
    if faulty.any():
        raise LexigraftError(f"The tree of sentence {numbers[faulty.argmax()] + 1:,} is malformed: {fault}.")
