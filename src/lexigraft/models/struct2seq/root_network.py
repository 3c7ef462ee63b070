"""Struct2Seq as in Ramírez Echavarría (2022): the decoder sees only the state of the tree's root."""

import torch
from torch import nn
from torch.nn import functional
from torch_geometric.data import Batch

from lexigraft.models.struct2seq.decoder import Decoder, State
from lexigraft.models.struct2seq.encoder import TreeLSTM
from lexigraft.models.struct2seq.network import Network
from lexigraft.models.struct2seq.trees import TreeVocabulary
from lexigraft.runs.settings.struct2seq import Struct2SeqSettings


class RootNetwork(Network):
    """The Struct2Seq network with a Tree-LSTM encoder, and an LSTM decoder that starts from the root's state."""

    def __init__(self, vocabulary: TreeVocabulary, settings: Struct2SeqSettings) -> None:
        """Build the word tables, the encoder and the decoder."""
        super().__init__(vocabulary, settings)
        self.encoder = TreeLSTM(settings.dim, settings.hidden)
        decoder_dim = settings.dim if settings.tied else settings.hidden
        self.decoder = Decoder(decoder_dim, settings.hidden, -self.rarity, bool(settings.softmax_samples))

    def sparse_tables(self) -> list[nn.Parameter]:
        """Return the word tables, and also the decoder's output table if the softmax is sampled."""
        return super().sparse_tables() + ([self.decoder.output] if self._settings.softmax_samples else [])

    def sentence_vectors(self, batch: Batch) -> torch.Tensor:
        """Return the hidden state of each tree's root."""
        return self.encode(batch)[0]

    def encode(self, batch: Batch) -> State:
        """Return the hidden state and the cell state of each tree's root."""
        return self.encoder(functional.embedding(batch.x, self.words, sparse=True), batch.edge_index, batch.level)

    def sentence_losses(self, batch: Batch, generator: torch.Generator, exact: bool) -> torch.Tensor:
        """Return each sentence's mean cross-entropy, `<eos>` included. Unless `exact`, the softmax may be sampled."""
        settings, state = self._settings, self.encode(batch)
        targets, present = self.targets(batch)
        inputs = functional.pad(targets[:, :-1], (1, 0), value=self._vocabulary.start)
        if settings.teacher_forcing < 1:
            forced = torch.rand(inputs.shape, generator=generator, device=inputs.device) < settings.teacher_forcing
            inputs = self.decoder.feed_back(self._decoder_inputs, state, inputs, forced | ~present)
        states, wanted = self.decoder(self._decoder_inputs(inputs), state)[present], targets[present]
        if settings.softmax_samples and not exact:
            samples = torch.multinomial(self._noise, settings.softmax_samples, replacement=True, generator=generator)
            losses = self.decoder.sampled_losses(states, wanted, samples, (len(samples) * self._noise[samples]).log())
        else:
            losses = self.decoder.losses(states, wanted)
        if settings.weight_by_rarity:
            losses = losses * self.rarity[wanted]
        return losses.new_zeros(present.shape).masked_scatter(present, losses).sum(dim=1) / present.sum(dim=1)

    def generate(self, batch: Batch, beam: int = 1) -> torch.Tensor:
        """Decode each tree's root state into word ids by beam search, padded with `<eos>`."""
        steps, start, end = int(1.25 * batch.ptr.diff().max()) + 3, self._vocabulary.start, self._vocabulary.end
        guesses = self.decoder.search(self._decoder_inputs, self.encode(batch), start, end, steps, beam)
        return guesses.masked_fill((guesses == end).cumsum(dim=1) > 0, end)

    def _decoder_inputs(self, ids: torch.Tensor) -> torch.Tensor:
        """Look up word ids in the decoder's embedding table, which is the encoder's if the two are tied."""
        return functional.embedding(ids, self.words if self.decoder_words is None else self.decoder_words, sparse=True)
