"""The base of both Struct2Seq networks: the word tables, and a loss that trains them on neighbours in the tree."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch_geometric.data import Batch
from torch_geometric.utils import to_dense_adj, to_dense_batch

from lexigraft.kernels.noise import noise_distribution
from lexigraft.kernels.windows import keep_probabilities
from lexigraft.models.struct2seq.trees import TreeVocabulary
from lexigraft.runs.settings.struct2seq import Struct2SeqSettings

_NOISE_POWER = 0.75
_NEIGHBOUR_NEGATIVES = 128
_NEGATIVES_PER_PAIR = 5


def closeness(batch: Batch, steps: int) -> torch.Tensor:
    """Return a weight for each pair of nodes in each tree: 1 across one edge, falling linearly to 0 past `steps`."""
    edges = to_dense_adj(batch.edge_index, batch.batch, batch_size=batch.num_graphs)
    itself = torch.eye(edges.shape[1], device=edges.device)
    reached = one_step = edges + edges.mT + itself
    total = reached.clone()
    for _ in range(steps - 1):
        reached = (reached @ one_step).clamp_(max=1)
        total += reached
    return total / steps * (1 - itself)


def neighbour_loss(
    batch: Batch,
    words: torch.Tensor,
    contexts: torch.Tensor,
    negatives: torch.Tensor,
    keep: torch.Tensor,
    steps: int,
) -> torch.Tensor:
    """Return skip-gram's loss, summed over all pairs of nodes that are at most `steps` edges apart in a tree.

    `words`, `contexts` and the subsampling probabilities `keep` have a row for each node. Pairs are weighted by their
    probability of being sampled, and all share the `negatives`, so the loss is two matrix products.
    """
    dense_words, present = to_dense_batch(words, batch.batch, batch_size=batch.num_graphs)
    dense_contexts, dense_keep = (
        to_dense_batch(each, batch.batch, batch_size=batch.num_graphs)[0] for each in (contexts, keep)
    )
    weights = closeness(batch, steps) * dense_keep[:, :, None] * dense_keep[:, None, :]
    attraction = (weights * functional.logsigmoid(dense_words @ dense_contexts.mT)).sum()
    repulsion = (weights.sum(dim=2)[present] * functional.logsigmoid(words @ -negatives.T).mean(dim=1)).sum()
    return -(attraction + _NEGATIVES_PER_PAIR * repulsion)


class Network(nn.Module):
    """The base class of Struct2Seq's networks, which holds the word tables and the word-frequency buffers."""

    _noise: torch.Tensor
    rarity: torch.Tensor
    _keep: torch.Tensor
    _kept_noise: torch.Tensor

    def __init__(self, vocabulary: TreeVocabulary, settings: Struct2SeqSettings) -> None:
        """Create the word tables, and compute the noise distributions, rarity and subsampling rates from the counts."""
        super().__init__()
        self._vocabulary, self._settings = vocabulary, settings
        counts, size = vocabulary.counts, len(vocabulary)
        keep = keep_probabilities(counts, settings.neighbour_sample) * (np.arange(size) < vocabulary.unknown)
        derived = {
            "_noise": noise_distribution(counts, _NOISE_POWER),
            "rarity": -np.log(counts / counts.sum()),
            "_keep": keep,
            "_kept_noise": noise_distribution(counts * (keep > 0), _NOISE_POWER),
        }
        for name, values in derived.items():
            self.register_buffer(name, torch.from_numpy(values).float(), persistent=False)

        self.words = self._table(settings.dim)
        self.decoder_words = None if settings.tied else self._table(settings.hidden)
        self.contexts = nn.Parameter(torch.zeros(size, settings.dim)) if settings.neighbour_weight else None

    def sparse_tables(self) -> list[nn.Parameter]:
        """Return the parameters with sparse gradients: the tables of which a batch touches only some rows."""
        return [table for table in (self.words, self.decoder_words, self.contexts) if table is not None]

    def sentence_vectors(self, batch: Batch) -> torch.Tensor:
        """Return a vector for each sentence of the batch. Subclasses implement this."""
        raise NotImplementedError

    def sentence_losses(self, batch: Batch, generator: torch.Generator, exact: bool) -> torch.Tensor:
        """Return each sentence's mean cross-entropy. Unless `exact`, training's random approximations are used."""
        raise NotImplementedError

    def generate(self, batch: Batch, beam: int = 1) -> torch.Tensor:
        """Decode each tree into word ids, without teacher forcing. Every position after an `<eos>` is `<eos>` too."""
        raise NotImplementedError

    def texts(self, batch: Batch, words: list[str], beam: int | None) -> list[str]:
        """Decode each tree into a sentence. Only the attention network uses `words`, the nodes' written forms."""
        return [self._vocabulary.text(ids) for ids in self.generate(batch, beam or 1).tolist()]

    def neighbour_loss(self, batch: Batch, generator: torch.Generator) -> torch.Tensor:
        """Sample negatives, and return skip-gram's loss on neighbours in the trees, averaged over the sentences."""
        assert self.contexts is not None
        drawn = torch.multinomial(self._kept_noise, _NEIGHBOUR_NEGATIVES, replacement=True, generator=generator)
        contexts, negatives = functional.embedding(torch.cat([batch.x, drawn]), self.contexts, sparse=True).split(
            [len(batch.x), len(drawn)]
        )
        words = functional.embedding(batch.x, self.words, sparse=True)
        total = neighbour_loss(batch, words, contexts, negatives, self._keep[batch.x], self._settings.neighbour_steps)
        return total / batch.num_graphs

    def targets(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        """Return each sentence's word ids, padded with `<eos>`, and a mask that covers its words and one `<eos>`."""
        words, present = to_dense_batch(batch.y, batch.batch, self._vocabulary.end, batch_size=batch.num_graphs)
        return functional.pad(words, (0, 1), value=self._vocabulary.end), functional.pad(present, (1, 0), value=True)

    def _table(self, columns: int) -> nn.Parameter:
        """Create a randomly initialised parameter with a row for each word of the vocabulary."""
        return nn.Parameter(self._settings.start_scale * torch.randn(len(self._vocabulary), columns))
