"""The Struct2Seq LightningModule."""

import logging
import math
from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np
import torch
from torch_geometric.data import Batch
from torchmetrics.text import BLEUScore

from lexigraft.cores import threads_per_process
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import require, require_range
from lexigraft.models.module import VectorModule
from lexigraft.models.pretrained import pretrained_rows
from lexigraft.models.struct2seq.attention_network import AttentionNetwork
from lexigraft.models.struct2seq.gradients import average_gradients
from lexigraft.models.struct2seq.root_network import RootNetwork
from lexigraft.models.struct2seq.sentences import Sentences, batches_of
from lexigraft.models.struct2seq.settings import Struct2SeqSettings
from lexigraft.models.struct2seq.trees import TreeVocabulary
from lexigraft.randomness import derive_seed
from lexigraft.vectors.trained import labelled, only_table
from lexigraft.vectors.vectors import Vectors

log = logging.getLogger(__name__)

# A loss this many times that of an even guess means divergence.
_DIVERGED = 20
_SAMPLES_SHOWN = 8
_WIDEST_BEAM = 32


class Struct2Seq(VectorModule):
    """A Tree-LSTM encoder and an LSTM decoder, trained on a `TreeDataModule`, whose `vocabulary` it takes.

    `pretrained` takes the place of the file that `settings` names.
    """

    method = "struct2seq"
    logged_names = (
        "train_loss",
        "neighbour_loss",
        "contrastive_loss",
        "val_loss",
        "val_token_accuracy",
        "val_exact_match",
        "val_bleu",
    )

    def __init__(
        self,
        vocabulary: TreeVocabulary,
        settings: Struct2SeqSettings | None = None,
        *,
        pretrained: Vectors | None = None,
        seed: int = 0,
    ) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.settings, self._seed = settings or Struct2SeqSettings(), seed
        self.vocabulary = vocabulary if self.settings.attention else replace(vocabulary, relations=())
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self._network = (AttentionNetwork if self.settings.attention else RootNetwork)(vocabulary, self.settings)
        if start := pretrained or self.settings.pretrained:
            rows, values = pretrained_rows(start, vocabulary.words, self.settings.dim)
            self._network.words.data[rows] = torch.from_numpy(values)
        self._bleu = BLEUScore()
        self._generated: list[tuple[str, str]] = []

    def vectors(self) -> Vectors:
        """A copy of the encoder's word vectors."""
        words, tokenizer = self.vocabulary.words, self.vocabulary.corpus_settings.make_tokenizer()
        vocabulary, table = (
            labelled(words, words, self.vocabulary.counts, tokenizer),
            self._network.words.detach().cpu(),
        )
        return only_table(vocabulary, table.numpy(), self.vocabulary.untrained, self.settings.center)

    @torch.no_grad()
    def encode(self, sentences: Sentences) -> np.ndarray:
        """A row for each sentence: its root's hidden state or, with attention, the gated mean of its words.

        Give texts, or a parsed `Corpus`.
        """
        batches = batches_of(sentences, self.vocabulary)
        return torch.cat([self._network.sentence_vectors(batch.to(self.device)) for batch, _ in batches]).cpu().numpy()

    @torch.no_grad()
    def reconstruct(self, sentences: Sentences, beam: int | None = None) -> list[str]:
        """What the decoder makes of each sentence's tree. The default `beam` is 5 with attention, and otherwise 1."""
        require_range("beam", 1 if beam is None else beam, 1, _WIDEST_BEAM + 1)
        batches = batches_of(sentences, self.vocabulary)
        return [text for batch, words in batches for text in self._network.texts(batch.to(self.device), words, beam)]

    def setup(self, stage: str) -> None:
        require(self.trainer.precision != "16-mixed", "Struct2Seq trains in 32-true or bf16-mixed precision.")
        torch.set_num_threads(threads_per_process(self.settings.threads, self.trainer.num_devices))

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        settings, dense, tables = self.settings, self._dense_parameters(), self._network.sparse_tables()
        if settings.optimizer == "sgd":
            return [
                torch.optim.SGD(dense, settings.learning_rate),
                torch.optim.SGD(tables, settings.learning_rate),
            ]
        return [
            torch.optim.Adam(dense, settings.learning_rate),
            torch.optim.SparseAdam(tables, settings.learning_rate),
        ]

    def on_train_start(self) -> None:
        self._count_steps(self.settings.schedule)

    def training_step(self, batch: Batch, batch_idx: int) -> None:
        settings, generator = self.settings, self._generator(self._seed, self.global_step, self.global_rank)
        loss = torch.zeros((), device=self.device)
        if settings.reconstruction_weight:
            losses = self._network.sentence_losses(batch, generator, exact=False)
            self._add("train_loss", losses.sum(), len(losses))
            loss = loss + settings.reconstruction_weight * losses.mean()
        if settings.neighbour_weight:
            auxiliary = self._network.neighbour_loss(batch, generator)
            self._add("neighbour_loss", auxiliary * batch.num_graphs, batch.num_graphs)
            loss = loss + settings.neighbour_weight * auxiliary
        if settings.contrastive_weight and isinstance(self._network, AttentionNetwork):
            contrast = self._network.contrastive_loss(batch, generator)
            self._add("contrastive_loss", contrast * batch.num_graphs, batch.num_graphs)
            loss = loss + settings.contrastive_weight * contrast
        if self.trainer.world_size == 1:
            self._check_loss(loss.item(), math.inf, settings.learning_rate)
        with torch.autocast(self.device.type, enabled=False):
            self._descend(loss)

    def on_train_epoch_end(self) -> None:
        loss = self._log_mean("train_loss") or 0.0
        self._log_mean("neighbour_loss")
        self._log_mean("contrastive_loss")
        even_guess = math.log(len(self.vocabulary)) * (
            float(self._network.rarity.max()) if self.settings.weight_by_rarity else 1
        )
        finite = bool(self._network.words.detach().sum().isfinite())
        self._check_loss(loss if finite else math.nan, _DIVERGED * even_guess, self.settings.learning_rate)

    def validation_step(self, batch: Batch, batch_idx: int) -> None:
        self._measure("val", batch, batch_idx)

    def on_validation_epoch_end(self) -> None:
        self._report("val")

    def test_step(self, batch: Batch, batch_idx: int) -> None:
        self._measure("test", batch, batch_idx)

    def on_test_epoch_end(self) -> None:
        self._report("test")

    def _descend(self, loss: torch.Tensor) -> None:
        settings = self.settings
        self.zero_grad()
        # Not `manual_backward`, which would wake DDP's own reduction.
        loss.backward()
        if self.trainer.world_size > 1:
            average_gradients(self.parameters())
        if settings.clip:
            torch.nn.utils.clip_grad_norm_(self._dense_parameters(), settings.clip)
        dense, tables = self.trainer.optimizers
        share = 1 - self.global_step / self._total_steps if settings.schedule == "linear" else 1
        dense.param_groups[0]["lr"] = share * settings.learning_rate
        tables.param_groups[0]["lr"] = share * (settings.table_learning_rate or settings.learning_rate)
        # Lightning counts a step for each optimizer that is stepped through it.
        if not settings.freeze:
            tables.step()
        self.optimizers()[0].step()  # type: ignore[index]

    def _measure(self, stage: str, batch: Batch, index: int) -> None:
        losses = self._network.sentence_losses(batch, self._generator(index), exact=True)
        self._add(f"{stage}_loss", losses.sum(), len(losses))
        if len(self._generated) * self.trainer.world_size >= self.settings.generated_sentences:
            return
        targets, present = self._network.targets(batch)
        guesses = self._network.generate(batch)
        right = (guesses[:, : targets.shape[1]] == targets) & present
        self._add(f"{stage}_token_accuracy", right.sum(), present.sum())
        self._add(f"{stage}_exact_match", (right == present).all(dim=1).sum(), len(targets))
        texts = [[self.vocabulary.text(ids) for ids in each.tolist()] for each in (targets, guesses)]
        self._bleu.update(texts[1], [[text] for text in texts[0]])
        self._generated += zip(*texts)

    def _report(self, stage: str) -> None:
        for name in ("loss", "token_accuracy", "exact_match"):
            self._log_mean(f"{stage}_{name}")
        if not self._generated:
            return
        self.log(f"{stage}_bleu", self._bleu.compute(), sync_dist=True)
        self._bleu.reset()
        samples, self._generated = self._generated[:: len(self._generated) // _SAMPLES_SHOWN + 1], []
        if self.settings.log_sentences and self.trainer.is_global_zero:
            log.info('"%s" is rebuilt as "%s".', *min(samples, key=lambda sample: abs(len(sample[0]) - 60)))
            for logger in self.loggers:
                if hasattr(logger, "log_text"):
                    logger.log_text(
                        "reconstructions",
                        ["sentence", "reconstruction"],
                        list(map(list, samples)),
                        step=self.global_step,
                    )

    def _dense_parameters(self) -> list[torch.nn.Parameter]:
        tables = set(self._network.sparse_tables())
        return [each for each in self.parameters() if each not in tables]

    def _generator(self, *seeds: int) -> torch.Generator:
        return torch.Generator(self.device).manual_seed(derive_seed(*seeds))

    def _description(self) -> dict[str, Any]:
        return {
            "settings": asdict(self.settings),
            "seed": self._seed,
            "words": "\n".join(self.vocabulary.words),
            "counts": torch.from_numpy(self.vocabulary.counts),
            "corpus": asdict(self.vocabulary.corpus_settings),
            "relations": list(self.vocabulary.relations),
            "untrained": list(self.vocabulary.untrained),
        }

    @classmethod
    def _from_description(cls, description: dict[str, Any]) -> Self:
        corpus = CorpusSettings(**description["corpus"])
        words, counts = description["words"].split("\n"), description["counts"].numpy()
        vocabulary = TreeVocabulary(
            words, counts, corpus, tuple(description["relations"]), tuple(description["untrained"])
        )
        return cls(
            vocabulary,
            replace(Struct2SeqSettings(**description["settings"]), pretrained=None),
            seed=description["seed"],
        )
