"""Struct2Seq's weights and losses, apart from the training loop."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch_geometric.data import Batch
from torch_geometric.utils import to_dense_batch

from lexigraft.kernels.noise import noise_distribution
from lexigraft.models.struct2seq.decoder import Decoder, State
from lexigraft.models.struct2seq.encoder import TreeLSTM
from lexigraft.models.struct2seq.neighbours import neighbour_loss
from lexigraft.models.struct2seq.settings import Struct2SeqSettings
from lexigraft.models.struct2seq.trees import TreeVocabulary
from lexigraft.models.word2vec.windows import keep_probabilities

_NOISE_POWER = 0.75
_NEIGHBOUR_NEGATIVES = 128


class Network(nn.Module):
    _noise: torch.Tensor
    rarity: torch.Tensor
    _keep: torch.Tensor
    _kept_noise: torch.Tensor

    def __init__(self, vocabulary: TreeVocabulary, settings: Struct2SeqSettings) -> None:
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

        def table(columns: int) -> nn.Parameter:
            return nn.Parameter(settings.start_scale * torch.randn(size, columns))

        self.words = table(settings.dim)
        self.decoder_words = None if settings.tied else table(settings.hidden)
        self.contexts = nn.Parameter(torch.zeros(size, settings.dim)) if settings.neighbour_weight else None
        self.encoder = TreeLSTM(settings.dim, settings.hidden)
        decoder_dim = settings.dim if settings.tied else settings.hidden
        self.decoder = Decoder(decoder_dim, settings.hidden, -self.rarity, bool(settings.softmax_samples))

    def sparse_tables(self) -> list[nn.Parameter]:
        """The parameters of which a batch touches only some rows."""
        tables = (
            self.words,
            self.decoder_words,
            self.contexts,
            self.decoder.output if self._settings.softmax_samples else None,
        )
        return [table for table in tables if table is not None]

    def encode(self, batch: Batch) -> State:
        return self.encoder(functional.embedding(batch.x, self.words, sparse=True), batch.edge_index, batch.level)

    def sentence_losses(self, batch: Batch, generator: torch.Generator, exact: bool) -> torch.Tensor:
        """Each sentence's mean cross-entropy, `<eos>` included. Unless `exact`, the softmax may be sampled."""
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

    def neighbour_loss(self, batch: Batch, generator: torch.Generator) -> torch.Tensor:
        """The auxiliary loss for each sentence, on average."""
        assert self.contexts is not None
        drawn = torch.multinomial(self._kept_noise, _NEIGHBOUR_NEGATIVES, replacement=True, generator=generator)
        contexts, negatives = functional.embedding(torch.cat([batch.x, drawn]), self.contexts, sparse=True).split(
            [len(batch.x), len(drawn)]
        )
        words = functional.embedding(batch.x, self.words, sparse=True)
        total = neighbour_loss(batch, words, contexts, negatives, self._keep[batch.x], self._settings.neighbour_steps)
        return total / batch.num_graphs

    def targets(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        """A row for each sentence, filled up with `<eos>`, and which places count: its words and one `<eos>`."""
        words, present = to_dense_batch(batch.y, batch.batch, self._vocabulary.end, batch_size=batch.num_graphs)
        return functional.pad(words, (0, 1), value=self._vocabulary.end), functional.pad(present, (1, 0), value=True)

    def generate(self, batch: Batch) -> torch.Tensor:
        """Greedy decoding with no help from the target. Every place after an `<eos>` holds one too."""
        steps = int(1.25 * batch.ptr.diff().max()) + 4
        inputs = batch.x.new_full((batch.num_graphs, steps), self._vocabulary.start)
        guesses = self.decoder.feed_back(
            self._decoder_inputs, self.encode(batch), inputs, torch.zeros_like(inputs).bool()
        )[:, 1:]
        return guesses.masked_fill((guesses == self._vocabulary.end).cumsum(dim=1) > 0, self._vocabulary.end)

    def _decoder_inputs(self, ids: torch.Tensor) -> torch.Tensor:
        return functional.embedding(ids, self.words if self.decoder_words is None else self.decoder_words, sparse=True)
