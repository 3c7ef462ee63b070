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
    """`words` take the first ids, and the special words the next. `counts` covers both.

    `relations` take the ids from 1, and 0 stands for any other. No training sentence holds the words `untrained`.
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
        return len(self.words)

    @property
    def start(self) -> int:
        return len(self.words) + 1

    @property
    def end(self) -> int:
        return len(self.words) + 2

    def relation_ids(self, names: list[str]) -> np.ndarray:
        ids = {name: number for number, name in enumerate(self.relations, 1)}
        return np.array([ids.get(name, 0) for name in names], np.int64)

    def text(self, ids: list[int]) -> str:
        """The words up to the first `<eos>`."""
        ids = ids[: ids.index(self.end)] if self.end in ids else ids
        return " ".join(self.words[each] if each < self.unknown else SPECIAL_WORDS[each - self.unknown] for each in ids)


def tree_batch(
    words: np.ndarray, heads: np.ndarray, lengths: np.ndarray, numbers: np.ndarray, **labels: np.ndarray
) -> Batch:
    """A batch with the nodes' words `x`, edges from head to dependent, each node's `level` and the target `y`.

    `heads` holds each head's distance from its dependent, and 0 for a root. `numbers` name the sentences.
    `labels` have a number for each node: its `relation` to its head, and a `spelling` that tells rare words apart.
    """
    bounds, trees = np.concatenate([[0], np.cumsum(lengths)]), np.repeat(np.arange(len(lengths)), lengths)
    nodes = np.arange(len(words))
    parents = nodes + heads
    _refuse((parents < bounds[trees]) | (parents >= bounds[trees + 1]), numbers[trees], "a head lies outside it")
    _refuse(np.bincount(trees, heads == 0, len(lengths)) != 1, numbers, "it must have exactly one root")
    # Each round doubles the distance that a node has climbed.
    levels, reached = (heads != 0).astype(np.int64), parents
    for _ in range(int(lengths.max()).bit_length()):
        levels, reached = levels + levels[reached], reached[reached]
    _refuse(heads[reached] != 0, numbers[trees], "its heads form a cycle")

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


def _refuse(faulty: np.ndarray, numbers: np.ndarray, fault: str) -> None:
    if faulty.any():
        raise LexigraftError(f"The tree of sentence {numbers[faulty.argmax()] + 1:,} is malformed: {fault}.")
