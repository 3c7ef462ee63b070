"""The Struct2Seq LightningModule."""

import math
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from pytorch_lightning.utilities.model_helpers import is_overridden
from torch.optim.lr_scheduler import ReduceLROnPlateau
from torch_geometric.data import Batch
from torchmetrics.text import BLEUScore

from lexigraft.console import log
from lexigraft.cores import threads_per_process
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import require, require_range
from lexigraft.models.hyperparameters import as_settings
from lexigraft.models.module import VectorModule
from lexigraft.models.optimizing import match_gradient_layout
from lexigraft.models.pretrained import pretrained_rows
from lexigraft.models.struct2seq.attention_network import AttentionNetwork
from lexigraft.models.struct2seq.gradients import average_gradients
from lexigraft.models.struct2seq.root_network import RootNetwork
from lexigraft.models.struct2seq.sentences import Sentences, Trees, batches_of
from lexigraft.models.struct2seq.trees import TreeVocabulary
from lexigraft.randomness import derive_seed
from lexigraft.runs.settings.struct2seq import Struct2SeqSettings
from lexigraft.vectors.trained import single_table_vectors, table_vocabulary
from lexigraft.vectors.vectors import Vectors

# A loss this many times that of a uniform guess means divergence.
_DIVERGED_LOSS_FACTOR = 20
_SAMPLES_SHOWN = 8
_WIDEST_BEAM = 32
_NEVER_CALLED = ("optimizer_step", "optimizer_zero_grad", "on_before_zero_grad", "configure_gradient_clipping")


class Struct2Seq(VectorModule):
    """A Tree-LSTM encoder and an LSTM decoder that learn word vectors by rebuilding sentences from their trees.

    It is trained on a `TreeDataModule`. A subclass may override `forward`, `loss` and `configure_optimizers`, which may
    return one optimiser or several.

    Args:
        vocabulary: The `vocabulary` of the `TreeDataModule`.
        settings: The model's size and its optimisation.
        pretrained: Vectors to start from, instead of the file that `settings` names.
        seed: The seed of the starting weights and all sampling. Default: that of `seed_everything`, or 0.
    """

    method = "struct2seq"
    settings_class = Struct2SeqSettings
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
        seed: int | None = None,
    ) -> None:
        super().__init__(seed)
        self.automatic_optimization = False
        self._settings = replace(as_settings(Struct2SeqSettings, settings))  # A copy, as a callback may change it.
        self._save_arguments()
        self.vocabulary = vocabulary if self.settings.attention else replace(vocabulary, relations=())
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self._seed)
            self._network = (AttentionNetwork if self.settings.attention else RootNetwork)(vocabulary, self.settings)
        if start := pretrained or self.settings.pretrained:
            rows, values = pretrained_rows(start, vocabulary.words, self.settings.dim)
            self._network.words.data[rows] = torch.from_numpy(values)
        self._network.words.requires_grad_(not self.settings.freeze)
        self._descended = False
        self._bleu = BLEUScore()
        self._generated: list[tuple[str, str]] = []
        self._sampling = self._generator(self._seed)

    @property
    def settings(self) -> Struct2SeqSettings:
        return self._settings

    @settings.setter
    def settings(self, settings: Struct2SeqSettings) -> None:
        """Copy the changed values into the existing settings object, which the network shares."""
        for name, value in asdict(settings).items():
            if value != getattr(self._settings, name):
                setattr(self._settings, name, value)

    @property
    def teacher_forcing(self) -> float:
        """Return the probability that the decoder is given the true previous word. A callback may set it."""
        return self.settings.teacher_forcing

    @teacher_forcing.setter
    def teacher_forcing(self, share: float) -> None:
        self.settings.teacher_forcing = share

    def forward(self, batch: Batch) -> torch.Tensor:
        """Return each sentence's mean cross-entropy of being rebuilt from its tree in the `batch`.

        In training, the softmax may be sampled.
        """
        return self._network.sentence_losses(batch, self._sampling_generator(), exact=not self.training)

    def loss(self, batch: Batch) -> torch.Tensor:
        """Return the weighted sum of the reconstruction, neighbour and contrastive losses that the settings turn on.

        Each is a mean over the sentences of the `batch`. In training, each is also added to its logged epoch mean.
        """
        settings, parts = self.settings, {}
        if settings.reconstruction_weight:
            parts["train_loss"] = settings.reconstruction_weight, self(batch).mean()
        if settings.neighbour_weight:
            parts["neighbour_loss"] = (
                settings.neighbour_weight,
                self._network.neighbour_loss(batch, self._sampling_generator()),
            )
        if settings.contrastive_weight and isinstance(self._network, AttentionNetwork):
            contrast = self._network.contrastive_loss(batch, self._sampling_generator())
            parts["contrastive_loss"] = settings.contrastive_weight, contrast
        total = torch.zeros((), device=self.device)
        for name, (weight, mean) in parts.items():
            total = total + weight * mean
            if self._trainer and self._trainer.training:
                self._add(name, mean * batch.num_graphs, batch.num_graphs)
        return total

    def vectors(self) -> Vectors:
        """Return a copy of the encoder's word vectors."""
        words, tokenizer = self.vocabulary.words, self.vocabulary.corpus_settings.make_tokenizer()
        vocabulary, table = (
            table_vocabulary(words, words, self.vocabulary.counts, tokenizer),
            self._network.words.detach().cpu(),
        )
        return single_table_vectors(vocabulary, table.numpy(), self.vocabulary.untrained, self.settings.center)

    @torch.no_grad()
    def encode(self, sentences: Sentences) -> np.ndarray:
        """Return a vector for each of the `sentences`: its root's state or, with attention, a weighted mean of its
        words.

        Args:
            sentences: Texts, which spaCy parses, or a `Corpus` that has parses.
        """
        batches = batches_of(sentences, self.vocabulary)
        return torch.cat([self._network.sentence_vectors(batch.to(self.device)) for batch, _ in batches]).cpu().numpy()

    @torch.no_grad()
    def reconstruct(self, sentences: Sentences, beam: int | None = None) -> list[str]:
        """Rebuild the `sentences` from their trees. The default `beam` is 5 with attention, and otherwise 1."""
        require_range("beam", 1 if beam is None else beam, 1, _WIDEST_BEAM + 1)
        batches = batches_of(sentences, self.vocabulary)
        return [text for batch, words in batches for text in self._network.texts(batch.to(self.device), words, beam)]

    def setup(self, stage: str) -> None:
        """Reject an unsupported precision and overridden hooks that would never run, and set torch's thread count."""
        require(
            self.trainer.precision in ("32-true", "bf16-mixed"), "Struct2Seq trains in 32-true or bf16-mixed precision."
        )
        for name in _NEVER_CALLED:
            require(
                not is_overridden(name, self, Struct2Seq),
                f"Struct2Seq optimises manually, so it never calls {name}. Use on_after_backward instead.",
            )
        torch.set_num_threads(threads_per_process(self.settings.threads, self.trainer.num_devices))

    def configure_optimizers(self) -> Any:
        """Return one optimiser for the dense layers and one for the word tables, both on the settings' schedule."""
        settings, dense, tables = self.settings, self._dense_parameters(), self._network.sparse_tables()
        rate, table_rate = settings.learning_rate, settings.table_learning_rate or settings.learning_rate
        if settings.optimizer == "sgd":
            return self._schedule_optimizers(torch.optim.SGD(dense, rate), torch.optim.SGD(tables, table_rate))
        return self._schedule_optimizers(torch.optim.Adam(dense, rate), torch.optim.SparseAdam(tables, table_rate))

    def training_step(self, batch: Batch, batch_idx: int) -> None:
        """Compute and record the batch's loss, check for divergence, and take an optimisation step manually."""
        require(not self.automatic_optimization, "Struct2Seq optimises manually. Override `loss` to change its loss.")
        self._follow_schedule()
        self._sampling = self._generator(self._seed, self.global_step, self.global_rank)
        loss = self.loss(batch)
        self._curves.add(self, self.global_step, loss.detach(), 1, batch.num_nodes)
        # Otherwise the check waits for the epoch's end: it would stall a GPU, and one rank must not stop alone.
        if self.device.type == "cpu" and self.trainer.world_size == 1:
            self._check_loss(loss.item(), math.inf)
        with torch.autocast(self.device.type, enabled=False):
            self._optimize_step(loss)

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        """Reject a loss that a subclass returned from `training_step` in vain, and step the per-step schedulers."""
        # A subclass that steps the optimisers itself may return what it likes.
        unused, self._descended = self._descended or self.global_step == 0, False
        require(
            not (unused and outputs and "loss" in outputs),
            "A loss from training_step is not used, as Struct2Seq optimises manually. Override `loss`.",
        )
        step_schedulers(self.trainer, "step", self.global_step)
        super().on_train_batch_end(outputs, batch, batch_idx)

    def on_train_epoch_end(self) -> None:
        """Step the per-epoch schedulers, log the epoch's mean losses, and raise an error if training diverged."""
        step_schedulers(self.trainer, "epoch", self.current_epoch + 1)
        loss = self._log_mean("train_loss") or 0.0
        self._log_mean("neighbour_loss")
        self._log_mean("contrastive_loss")
        uniform_loss = math.log(len(self.vocabulary)) * (
            float(self._network.rarity.max()) if self.settings.weight_by_rarity else 1
        )
        finite = bool(self._network.words.detach().sum().isfinite())
        self._check_loss(loss if finite else math.nan, _DIVERGED_LOSS_FACTOR * uniform_loss)

    def validation_step(self, batch: Batch, batch_idx: int, dataloader_idx: int = 0) -> None:
        """Add the batch's loss and reconstruction scores to the validation metrics."""
        self._measure("val", batch, batch_idx)

    def on_validation_epoch_end(self) -> None:
        """Log and reset the validation loss, accuracies and BLEU."""
        self._report("val")

    def test_step(self, batch: Batch, batch_idx: int, dataloader_idx: int = 0) -> None:
        """Add the batch's loss and reconstruction scores to the test metrics."""
        self._measure("test", batch, batch_idx)

    def on_test_epoch_end(self) -> None:
        """Log and reset the test loss, accuracies and BLEU."""
        self._report("test")

    def predict_step(self, batch: Batch | Trees | list[str], batch_idx: int = 0, dataloader_idx: int = 0) -> list[str]:
        """Return the sentences that the decoder rebuilds from a batch of trees or texts."""
        if isinstance(batch, Trees):
            return self._network.texts(batch.batch, batch.words, None)
        if isinstance(batch, Batch):
            return self._network.texts(batch, [self.vocabulary.text([word]) for word in batch.x.tolist()], None)
        return self.reconstruct(batch)

    def _optimize_step(self, loss: torch.Tensor) -> None:
        """Backpropagate the loss, average the gradients over the ranks, clip them, and step every optimiser."""
        require(
            all(weights.grad is None for weights in self.parameters()),
            "A gradient was computed outside Struct2Seq's training step. Override `loss` to add a term to the loss.",
        )
        # Not `manual_backward`, which would trigger DDP's own reduction.
        self.on_before_backward(loss)
        self.backward(loss)
        if self.trainer.world_size > 1:
            average_gradients(self.parameters(), set(self._network.sparse_tables()))
        self.on_after_backward()
        if self.settings.clip:
            torch.nn.utils.clip_grad_norm_(self._dense_parameters(), self.settings.clip)
        for optimizer in self.trainer.optimizers:
            match_gradient_layout(optimizer)
        # Lightning counts a step for each optimizer that is stepped through it.
        for optimizer in self.trainer.optimizers[1:]:
            optimizer.step()
        counted = self.optimizers()
        (counted[0] if isinstance(counted, list) else counted).step()
        self.zero_grad()
        self._descended = True

    def _rates(self) -> list[float]:
        """Return this step's learning rates for the dense layers and for the word tables."""
        settings = self.settings
        share = max(0, 1 - self.global_step / (self._total_steps or 1)) if settings.schedule == "linear" else 1
        return [share * settings.learning_rate, share * (settings.table_learning_rate or settings.learning_rate)]

    def _sampling_generator(self) -> torch.Generator:
        """Return the random generator for sampling, replacing it first if it is not on the module's device.

        A Trainer reseeds it at each step. Outside a Trainer, it continues from one call to the next.
        """
        if self._sampling.device != self.device:
            self._sampling = self._generator(self._seed)
        return self._sampling

    def _measure(self, stage: str, batch: Batch | None, index: int) -> None:
        """Add a validation or test batch's loss to the epoch's means. A None batch is ignored.

        Until `generated_sentences` is reached, also decode the batch, and record token accuracy, exact matches and
        BLEU.
        """
        if batch is None:
            return
        self._sampling = self._generator(index)
        losses = self(batch)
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
        """Log and reset a stage's loss, accuracies and BLEU. With `log_sentences`, also log some reconstructions."""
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
        """Return all the parameters except the tables that have sparse gradients."""
        tables = set(self._network.sparse_tables())
        return [each for each in self.parameters() if each not in tables]

    def _generator(self, *seeds: int) -> torch.Generator:
        """Return a new random generator on the module's device, seeded from `seeds`."""
        return torch.Generator(self.device).manual_seed(derive_seed(*seeds))

    def _vocabulary_entry(self) -> dict[str, Any]:
        """Return the vocabulary as plain values for a checkpoint."""
        return {
            "words": "\n".join(self.vocabulary.words),
            "counts": torch.from_numpy(self.vocabulary.counts),
            "corpus": asdict(self.vocabulary.corpus_settings),
            "relations": list(self.vocabulary.relations),
            "untrained": list(self.vocabulary.untrained),
        }

    @classmethod
    def _vocabulary_from_entry(cls, entry: dict[str, Any]) -> TreeVocabulary:
        """Rebuild the `TreeVocabulary` from a checkpoint's `lexigraft` entry."""
        words, counts, corpus = entry["words"].split("\n"), entry["counts"].numpy(), CorpusSettings(**entry["corpus"])
        return TreeVocabulary(words, counts, corpus, tuple(entry["relations"]), tuple(entry["untrained"]))


def step_schedulers(trainer: pl.Trainer, interval: str, completed: int) -> None:
    """Step the learning-rate schedulers of this `interval` that are due after `completed` steps or epochs.

    A scheduler that the user has already stepped is skipped. `ReduceLROnPlateau` is given `val_loss`.
    """
    for config in trainer.lr_scheduler_configs:
        scheduler = config.scheduler
        if config.interval != interval or scheduler.last_epoch >= completed // config.frequency:
            continue
        if not isinstance(scheduler, ReduceLROnPlateau):
            trainer.lightning_module.lr_scheduler_step(scheduler, None)
            continue
        require(
            scheduler.mode == "min" and "val_loss" in trainer.callback_metrics,
            "Struct2Seq gives val_loss to ReduceLROnPlateau, so it needs mode='min' and validation sentences. "
            "To use another metric, step the scheduler in a callback.",
        )
        trainer.lightning_module.lr_scheduler_step(scheduler, trainer.callback_metrics["val_loss"])
