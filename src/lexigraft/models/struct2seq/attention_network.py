"""Struct2Seq with attention: the decoder sees every node of the tree, and chooses the order of their words."""

import torch
from torch import nn
from torch.nn import functional
from torch_geometric.data import Batch
from torch_geometric.utils import scatter

from lexigraft.models.struct2seq.encoder import TreeLSTM
from lexigraft.models.struct2seq.forest import Forest, forest_of, heads_of
from lexigraft.models.struct2seq.network import Network
from lexigraft.models.struct2seq.pointer import PointerDecoder
from lexigraft.models.struct2seq.trees import TreeVocabulary
from lexigraft.runs.settings.struct2seq import Struct2SeqSettings
from lexigraft.vectors.composition import HALF_WEIGHT

_USUAL_BEAM = 5
_TEMPERATURE = 0.1
_STEPS_DOWN = 2
# This share of the relations is replaced by the unknown relation in training, so that its embedding is learned.
_HIDDEN_RELATIONS = 0.05


class NodeEncoder(nn.Module):
    """An encoder of each node of a tree. It sees no word positions and, unless `linked`, no edges or relations."""

    def __init__(self, dim: int, hidden: int, relations: int, linked: bool) -> None:
        """Build the layers that turn word vectors of size `dim` into node states of size `hidden`.

        `relations` is the number of dependency relations.
        """
        super().__init__()
        self.from_word = nn.Sequential(nn.Linear(dim, hidden), nn.LayerNorm(hidden))
        self.relations = nn.Embedding(relations + 1, hidden) if linked else None
        self.upwards = TreeLSTM(hidden, hidden) if linked else None
        self.downwards = nn.ModuleList(
            nn.Sequential(nn.Linear(2 * hidden, hidden), nn.GELU(), nn.Linear(hidden, hidden))
            for _ in range(_STEPS_DOWN)
        )
        self.norm = nn.LayerNorm(hidden)

    def forward(self, words: torch.Tensor, batch: Batch, generator: torch.Generator | None = None) -> torch.Tensor:
        """Return each node's state, from a Tree-LSTM pass up the tree and a few layers that look at the node's head.

        In training, a `generator` is given, with which some relations are hidden at random.
        """
        nodes, heads = self.from_word(words), None
        if self.relations and self.upwards:
            relations, heads = batch.relation, heads_of(batch)
            if generator:
                draws = torch.rand(len(words), generator=generator, device=words.device)
                relations = relations * (draws >= _HIDDEN_RELATIONS)
            nodes = nodes + self.relations(relations)
            nodes = nodes + 2 * self.upwards.nodes(nodes, batch.edge_index, batch.level)
        for layer in self.downwards:
            above = nodes if heads is None else nodes.index_select(0, heads)
            nodes = nodes + layer(torch.cat([nodes, above], dim=1))
        states: torch.Tensor = self.norm(nodes)
        return states


class AttentionNetwork(Network):
    """The Struct2Seq network with a node encoder and a pointer decoder."""

    def __init__(self, vocabulary: TreeVocabulary, settings: Struct2SeqSettings) -> None:
        """Build the word tables, the encoder, the decoder, and a gate whose weights start at zero."""
        super().__init__(vocabulary, settings)
        self._linked = settings.structure == "tree"
        self.encoder = NodeEncoder(settings.dim, settings.hidden, len(vocabulary.relations), self._linked)
        self.decoder = PointerDecoder(settings.hidden)
        self.gate = nn.Linear(settings.hidden, 1)
        nn.init.zeros_(self.gate.weight)

    def sentence_vectors(self, batch: Batch) -> torch.Tensor:
        """Return the mean of each sentence's word vectors, weighted by rarity and by a learned gate on the nodes."""
        weights, words = self._weighted_words(batch)
        sums, totals = (scatter(each, batch.batch, dim_size=batch.num_graphs) for each in (weights * words, weights))
        return torch.as_tensor(sums / totals.clamp(min=1e-12))

    def contrastive_loss(self, batch: Batch, generator: torch.Generator) -> torch.Tensor:
        """Split each sentence's words into two random halves, and return the InfoNCE loss of matching up the halves."""
        weights, words = self._weighted_words(batch, generator)
        sides = torch.randint(2, batch.x.shape, generator=generator, device=words.device)
        halves = scatter(weights * words, batch.batch + sides * batch.num_graphs, dim_size=2 * batch.num_graphs)
        first, second = functional.normalize(halves, dim=1, eps=1e-6).chunk(2)
        return -(first @ second.T / _TEMPERATURE).log_softmax(dim=1).diagonal().mean()

    def sentence_losses(self, batch: Batch, generator: torch.Generator, exact: bool) -> torch.Tensor:
        """Return each sentence's mean cross-entropy of pointing to its words in their true order.

        Unless `exact`, some relations are hidden at random, as in training.
        """
        forest = forest_of(batch, self._linked, in_sentence_order=True)
        losses = self.decoder.losses(self._encode_nodes(batch, forest, None if exact else generator), forest)
        if self._settings.weight_by_rarity:
            losses = losses * self.rarity[batch.x[forest.nodes]]
        return losses.sum(dim=1) / forest.present.sum(dim=1)

    def generate(self, batch: Batch, beam: int = 1) -> torch.Tensor:
        """Return each tree's word ids in the order that the decoder predicts, padded with `<eos>`."""
        nodes, present = self._predict_order(batch, beam)
        return functional.pad(
            batch.x[nodes].masked_fill(~present, self._vocabulary.end), (0, 1), value=self._vocabulary.end
        )

    def texts(self, batch: Batch, words: list[str], beam: int | None) -> list[str]:
        """Return each tree as a sentence, by putting `words`, one for each node, in the predicted order."""
        nodes, present = self._predict_order(batch, beam or _USUAL_BEAM)
        return [" ".join(words[node] for node in row[used].tolist()) for row, used in zip(nodes, present)]

    def _predict_order(self, batch: Batch, beam: int) -> tuple[torch.Tensor, torch.Tensor]:
        """Predict the word order by beam search. Return each tree's node indices in that order, and a mask of real
        nodes.
        """
        forest = forest_of(batch, self._linked, in_sentence_order=False)
        return forest.nodes.gather(
            1, self.decoder.order(self._encode_nodes(batch, forest), forest, beam)
        ), forest.present

    def _encode_nodes(self, batch: Batch, forest: Forest, generator: torch.Generator | None = None) -> torch.Tensor:
        """Encode the batch's nodes, and return their states as (trees, nodes, hidden), in the forest's order."""
        states = self.encoder(functional.embedding(batch.x, self.words, sparse=True), batch, generator)
        return functional.embedding(forest.nodes, states)

    def _weighted_words(
        self, batch: Batch, generator: torch.Generator | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Return each node's weight in its sentence's vector, and each node's word vector.

        The weight is a rarity weight times a learned gate, and is zero for an unknown word.
        """
        words = functional.embedding(batch.x, self.words, sparse=True)
        by_rarity = (
            HALF_WEIGHT / (HALF_WEIGHT + torch.exp(-self.rarity[batch.x])) * (batch.x < self._vocabulary.unknown)
        )
        return by_rarity[:, None] * torch.sigmoid(self.gate(self.encoder(words, batch, generator))), words
