"""The LightningDataModule that serves skip-gram's pairs."""

import numpy as np
import torch

from lexigraft.cores import threads_per_process
from lexigraft.corpus.corpus import Corpus, SplitName
from lexigraft.io.sources import PathLike
from lexigraft.kernels.engine import PairBatch
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.models.datamodule import CorpusDataModule, share_of
from lexigraft.models.loader import StepLoader
from lexigraft.models.word2vec.settings import PairSettings
from lexigraft.models.word2vec.sources import PairSources
from lexigraft.randomness import derive_seed

# Even a small corpus needs enough steps for the rate to fall smoothly.
_FEWEST_STEPS = 32
_MOST_WORKERS = 8


class SkipGramDataModule(CorpusDataModule):
    """Serves `PairBatch`es, made on the fly from a prepared corpus. Validation pairs are natural only.

    A `lexicon` object takes the place of the lexicons that `settings` names.
    """

    def __init__(
        self,
        corpus: Corpus | PathLike,
        settings: PairSettings | None = None,
        *,
        lexicon: Lexicon | None = None,
        seed: int = 0,
    ) -> None:
        self.settings = settings or PairSettings()
        super().__init__(corpus, seed, self.settings.validation, self.settings.test)
        self._sources = PairSources(self.corpus, self.settings, lexicon)
        self.vocabulary = self._sources.vocabulary
        self.words, self.lexicons = self._sources.words, self._sources.lexicons
        self._sources.check_ratio(share_of(self._splits["train"], 0, self.training_words // 200_000 + 1, None))

    def train_dataloader(self) -> StepLoader[PairBatch]:
        split = self._splits["train"]

        def make(epoch: int, index: int, count: int) -> PairBatch:
            sentences = share_of(split, index, count, derive_seed(self._seed, epoch))
            return self._batch(self._sources.augmented(sentences, derive_seed(self._seed, epoch, index)))

        steps = max(self._steps("train"), min(_FEWEST_STEPS * self._ranks, split.size))
        return StepLoader(make, steps, self.trainer, training=True, workers=self._workers)

    def val_dataloader(self) -> StepLoader[PairBatch] | list[PairBatch]:
        return self._held_out_loader("validation")

    def test_dataloader(self) -> StepLoader[PairBatch] | list[PairBatch]:
        return self._held_out_loader("test")

    def _held_out_loader(self, name: SplitName) -> StepLoader[PairBatch] | list[PairBatch]:
        def make(epoch: int, index: int, count: int) -> PairBatch:
            focus, context, _ = self._sources.natural(
                share_of(self._splits[name], index, count, None), derive_seed(index)
            )
            return self._batch((focus, context, np.zeros(len(focus), bool)))

        return StepLoader(make, self._steps(name), self.trainer, training=False) if self._splits[name].size else []

    def _steps(self, name: SplitName) -> int:
        words = self.corpus.word_count * self._splits[name].size / len(self.corpus)
        # Wide windows get fewer words, to keep a batch's memory the same.
        return int(np.ceil(words / self.settings.batch_words * max(1, self.settings.window / 5)))

    @property
    def _ranks(self) -> int:
        return self.trainer.world_size if self.trainer else 1

    @property
    def _workers(self) -> int:
        # One thread makes pairs for about eight that train on them, and a GPU takes all that it can get.
        cores = threads_per_process(None, self.trainer.num_devices if self.trainer else 1)
        return min(_MOST_WORKERS, cores if self._on_cuda else 1 + cores // 6)

    @property
    def _on_cuda(self) -> bool:
        return self.trainer is not None and self.trainer.strategy.root_device.type == "cuda"

    def _batch(self, arrays: tuple[np.ndarray, ...]) -> PairBatch:
        tensors = map(torch.from_numpy, arrays)
        if self.trainer is None or not self._on_cuda:
            return PairBatch(*tensors)
        # A new thread would otherwise pin through device 0.
        with torch.cuda.device(self.trainer.strategy.root_device):
            return PairBatch(*(tensor.pin_memory() for tensor in tensors))
