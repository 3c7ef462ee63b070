"""The LightningDataModule that serves skip-gram's pairs."""

from functools import cached_property

import numpy as np
import torch
from torch.utils.data import DataLoader

from lexigraft.console import log
from lexigraft.cores import cores_per_process
from lexigraft.corpus.corpus import Corpus, SplitName
from lexigraft.corpus.prepare import with_terms
from lexigraft.corpus.splits import sentences_with, words_only_in
from lexigraft.io.sources import PathLike
from lexigraft.kernels.engine import Band, PairBatch, WindowBatch
from lexigraft.kernels.memory import free_bytes
from lexigraft.kernels.settings import FEWEST_STEPS
from lexigraft.lexicon.cache import LexiconCache
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.models.datamodule import CorpusDataModule
from lexigraft.models.hyperparameters import as_settings
from lexigraft.models.loader import StepLoader, nothing_held_out
from lexigraft.models.word2vec.device_text import DeviceCorpus, DeviceSynonyms, DeviceText
from lexigraft.models.word2vec.pairs import PairVocabulary
from lexigraft.models.word2vec.sources import PairSources
from lexigraft.randomness import derive_seed
from lexigraft.runs.settings.skipgram import PairSettings
from lexigraft.text.vocabulary import Vocabulary

Pairs = PairBatch | Band | WindowBatch

_MOST_WORKERS = 8
_SAMPLED_WORDS = 200_000
_WORDS_PREDICTED = 4096
_BYTES_PER_WORD = 5
_BYTES_PER_SENTENCE = 64


class SkipGramDataModule(CorpusDataModule):
    """Serves skip-gram's pairs of a word and a context, made on the fly from a prepared corpus.

    Validation pairs never have a synonym in a word's place. For the Triton engine, pairs are made on its GPU.

    Args:
        corpus: A prepared corpus, or its folder.
        settings: Which pairs to make.
        lexicon: A lexicon in memory, in the place of those that `settings` names.
        seed: The seed of the order and the sampling. Default: that of `seed_everything`, or 0.
    """

    def __init__(
        self,
        corpus: Corpus | PathLike,
        settings: PairSettings | None = None,
        *,
        lexicon: Lexicon | Knowledge | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(corpus, as_settings(PairSettings, settings), seed)
        self._lexicon = lexicon
        self._on_device: tuple[DeviceCorpus, DeviceSynonyms | None] | None = None
        if lexicon is not None:  # So that the module cannot be rebuilt from a checkpoint without it, in silence.
            self.hparams["lexicon"] = "(a Lexicon object, which must be given again)"

    @cached_property
    def corpus(self) -> Corpus:
        return with_terms(self._opened, self._knowledge.whole) if self.settings.join_terms else self._opened

    @property
    def vocabulary(self) -> PairVocabulary:
        return self._text_sources.vocabulary

    @property
    def words(self) -> Vocabulary:  # type: ignore[override]
        return self._text_sources.words

    @property
    def lexicons(self) -> list[Lexicon]:
        return self._sources.lexicons

    def setup(self, stage: str) -> None:
        super().setup(stage)
        _ = self._sources, self._reclaimed

    def train_dataloader(self) -> StepLoader[Pairs]:
        split = self._splits["train"]
        text, sources, reclaimed = self._device_text("train"), self._sources, self._reclaimed
        takes_windows = getattr(self.trainer and self.trainer.lightning_module, "takes_windows", None)
        unlisted = sources.has_only_windows and takes_windows and takes_windows(self.settings.window)

        def make(epoch: int, index: int, count: int) -> Pairs:
            order_seed, seed = derive_seed(self._seed, epoch), derive_seed(self._seed, epoch, index)
            if text:
                return text.band(index, count, order_seed, seed)
            sentences = np.append(split.sentences(index, count, order_seed), reclaimed[index::count])
            if unlisted:
                return WindowBatch(sources.windows(sentences, seed))
            return self._batch(sources.augmented(sentences, seed))

        steps = max(self._steps("train"), min(FEWEST_STEPS * self._ranks, split.size))
        return StepLoader(make, steps, self.trainer, training=True, workers=0 if text else self._workers)

    def val_dataloader(self) -> StepLoader[Pairs]:
        return self._held_out_loader("validation")

    def test_dataloader(self) -> StepLoader[Pairs]:
        return self._held_out_loader("test")

    def predict_dataloader(self) -> DataLoader:
        """The id of every word, in order."""
        return DataLoader(range(len(self.words)), batch_size=_WORDS_PREDICTED)  # type: ignore[arg-type]

    def teardown(self, stage: str) -> None:
        self._on_device = None

    def _held_out_loader(self, name: SplitName) -> StepLoader[Pairs]:
        if not len(self._still_held_out(self._splits[name].sentences())):
            return nothing_held_out(self.trainer)
        text, sources = self._device_text(name), self._text_sources

        def make(epoch: int, index: int, count: int) -> Pairs:
            if text:
                return text.band(index, count, 0, derive_seed(index))
            sentences = self._still_held_out(self._splits[name].sentences(index, count))
            focus, context, _ = sources.natural(sentences, derive_seed(index))
            return self._batch((focus, context, np.zeros(len(focus), bool)))

        return StepLoader(make, self._steps(name), self.trainer, training=False, workers=0 if text else 1)

    def _device_text(self, name: SplitName) -> DeviceText | None:
        """The split on the device, if the model's engine takes bands and these pairs can be made there."""
        if self.trainer is None or not getattr(self.trainer.lightning_module, "takes_bands", False):
            return None
        device = self.trainer.strategy.root_device
        if self._on_device is None:
            size = _BYTES_PER_WORD * self.corpus.word_count + _BYTES_PER_SENTENCE * len(self.corpus)
            too_large = "a corpus that does not fit the GPU" if size > free_bytes(device) // 2 else None
            if reason := self._sources.why_not_on_device() or too_large:
                if name == "train" and self.trainer.is_global_zero:
                    log.info("Pairs are made on the CPU, which is slower, because of %s.", reason)
                return None
            self._on_device = self._sources.on_device(device, self._sample)
        corpus, synonyms = self._on_device
        sentences = self._splits[name].sentences()
        if name == "train":
            return DeviceText(corpus, np.append(sentences, self._reclaimed), self.settings, synonyms)
        return DeviceText(corpus, self._still_held_out(sentences), self.settings, None)

    @cached_property
    def _knowledge(self) -> Knowledge:
        if isinstance(self._lexicon, Knowledge):
            return self._lexicon
        text = self._opened.settings
        of_text = Knowledge(text.language, text.encoding, LexiconCache(self._opened.side_by_side))
        return self.settings.knowledge(of_text).naming(self._lexicon)

    @cached_property
    def _text_sources(self) -> PairSources:
        return PairSources(self.corpus, self.settings)

    @cached_property
    def _sources(self) -> PairSources:
        """The text's, with the lexicons' added."""
        self._text_sources.link(self._knowledge)
        self._text_sources.check_ratio(self._sample)
        return self._text_sources

    @cached_property
    def _sample(self) -> np.ndarray:
        return self._splits["train"].sentences(0, self.training_words // _SAMPLED_WORDS + 1)

    @cached_property
    def _reclaimed(self) -> np.ndarray:
        """The held-out sentences with a word that no training sentence has. They are trained on instead."""
        held_out = np.append(self._splits["validation"].sentences(), self._splits["test"].sentences())
        text = self.corpus.columns["tokens"], self.corpus.offsets
        return sentences_with(words_only_in(held_out, *text, len(self.corpus.words)), held_out, *text)

    def _still_held_out(self, sentences: np.ndarray) -> np.ndarray:
        return sentences[~np.isin(sentences, self._reclaimed)]

    def _steps(self, name: SplitName) -> int:
        words = self.corpus.word_count * self._splits[name].size / len(self.corpus)
        # Wide windows get fewer words, to keep a batch's memory the same.
        steps = words / self.settings.batch_words * max(1, self.settings.window / 5)
        if pairs := self.trainer and getattr(self.trainer.lightning_module, "pairs_per_step", None):
            sampled = len(self._sources.augmented(self._sample, 0)[0])
            steps = max(steps, sampled / len(self._sample) * self._splits[name].size / pairs)
        return int(np.ceil(steps))

    @property
    def _ranks(self) -> int:
        return self.trainer.world_size if self.trainer else 1

    @property
    def _workers(self) -> int:
        # One thread makes pairs for about eight that train on them, and a GPU takes all that it can get.
        # OMP_NUM_THREADS is no limit here, since torchrun sets it to 1, which would leave a GPU waiting.
        cores = cores_per_process(self.trainer.num_devices if self.trainer else 1)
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
