"""The LightningDataModule that serves skip-gram's pairs."""

from functools import cached_property

import numpy as np
import torch
from torch.utils.data import DataLoader

from lexigraft.console import log
from lexigraft.cores import cores_per_process
from lexigraft.corpus.corpus import Corpus, SplitName
from lexigraft.corpus.prepare import join_new_terms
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
from lexigraft.models.loader import StepLoader, placeholder_loader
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
    """A DataModule that serves skip-gram's (word, context) pairs, made on the fly from a prepared corpus.

    Synonyms are never substituted in validation pairs. For the Triton engine, pairs are made on the GPU.

    Args:
        corpus: A prepared corpus, or its folder.
        settings: How pairs are made: the kind of context, the window, subsampling and the use of lexicons.
        lexicon: A lexicon in memory, to use instead of those that `settings` names.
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
        if lexicon is not None:  # This marker keeps a checkpoint from silently rebuilding the module without it.
            self.hparams["lexicon"] = "(a Lexicon object, which must be given again)"

    @cached_property
    def corpus(self) -> Corpus:
        """Return the corpus, with the lexicons' multi-word terms joined into single tokens if `join_terms` is set."""
        return join_new_terms(self._opened, self._knowledge.whole) if self.settings.join_terms else self._opened

    @property
    def vocabulary(self) -> PairVocabulary:
        """Return the words and contexts that label the rows of the model's two tables."""
        return self._text_sources.vocabulary

    @property
    def words(self) -> Vocabulary:  # type: ignore[override]
        """Return the vocabulary of the focus words."""
        return self._text_sources.words

    @property
    def lexicons(self) -> list[Lexicon]:
        return self._sources.lexicons

    def setup(self, stage: str) -> None:
        """Choose the seed, build the pair sources, and find the held-out sentences that must be trained on."""
        super().setup(stage)
        _ = self._sources, self._moved_to_training

    def train_dataloader(self) -> StepLoader[Pairs]:
        """Return the loader of shuffled training batches, as bands, windows or listed pairs to suit the engine."""
        split = self._splits["train"]
        text, sources, moved_to_training = self._device_text("train"), self._sources, self._moved_to_training
        takes_windows = getattr(self.trainer and self.trainer.lightning_module, "takes_windows", None)
        unlisted = sources.has_only_windows and takes_windows and takes_windows(self.settings.window)

        def make(epoch: int, index: int, count: int) -> Pairs:
            """Build training batch `index` of the epoch's `count`: a band on the device, windows, or listed pairs."""
            order_seed, seed = derive_seed(self._seed, epoch), derive_seed(self._seed, epoch, index)
            if text:
                return text.band(index, count, order_seed, seed)
            sentences = np.append(split.sentences(index, count, order_seed), moved_to_training[index::count])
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
        """Return a loader of the id of every word, in order."""
        return DataLoader(range(len(self.words)), batch_size=_WORDS_PREDICTED)  # type: ignore[arg-type]

    def teardown(self, stage: str) -> None:
        """Release the copy of the corpus on the GPU."""
        self._on_device = None

    def _held_out_loader(self, name: SplitName) -> StepLoader[Pairs]:
        """Return the loader of validation or test pairs, without lexicon pairs, or a placeholder if there are none."""
        if not len(self._still_held_out(self._splits[name].sentences())):
            return placeholder_loader(self.trainer)
        text, sources = self._device_text(name), self._text_sources

        def make(epoch: int, index: int, count: int) -> Pairs:
            """Build held-out batch `index` of `count`, which is the same in every epoch."""
            if text:
                return text.band(index, count, 0, derive_seed(index))
            sentences = self._still_held_out(self._splits[name].sentences(index, count))
            focus, context, _ = sources.natural_pairs(sentences, derive_seed(index))
            return self._batch((focus, context, np.zeros(len(focus), bool)))

        return StepLoader(make, self._steps(name), self.trainer, training=False, workers=0 if text else 1)

    def _device_text(self, name: SplitName) -> DeviceText | None:
        """Return a split as a `DeviceText`, copying the corpus to the device on first use.

        Return None if the model's engine takes no bands, or if these pairs cannot be made on the device.
        """
        if self.trainer is None or not getattr(self.trainer.lightning_module, "takes_bands", False):
            return None
        device = self.trainer.strategy.root_device
        if self._on_device is None:
            size = _BYTES_PER_WORD * self.corpus.word_count + _BYTES_PER_SENTENCE * len(self.corpus)
            too_large = "a corpus that does not fit the GPU" if size > free_bytes(device) // 2 else None
            if reason := self._sources.why_not_on_device() or too_large:
                if name == "train" and self.trainer.is_global_zero:
                    log.info("Training pairs are made on the CPU, which is slower than the GPU, because of %s.", reason)
                return None
            self._on_device = self._sources.on_device(device, self._sample_sentences)
        corpus, synonyms = self._on_device
        sentences = self._splits[name].sentences()
        if name == "train":
            return DeviceText(corpus, np.append(sentences, self._moved_to_training), self.settings, synonyms)
        return DeviceText(corpus, self._still_held_out(sentences), self.settings, None)

    @cached_property
    def _knowledge(self) -> Knowledge:
        """Return the lexicons to train with: those given to the constructor, or else those named in the settings."""
        if isinstance(self._lexicon, Knowledge):
            return self._lexicon
        text = self._opened.settings
        of_text = Knowledge(text.language, text.encoding, LexiconCache(self._opened.side_by_side))
        return self.settings.knowledge(of_text).with_lexicons(self._lexicon)

    @cached_property
    def _text_sources(self) -> PairSources:
        """Build the corpus's pair sources, without loading any lexicon."""
        return PairSources(self.corpus, self.settings)

    @cached_property
    def _sources(self) -> PairSources:
        """Add the lexicons to the text's pair sources, warn if they cover too few words, and return the sources."""
        self._text_sources.link(self._knowledge)
        self._text_sources.check_ratio(self._sample_sentences)
        return self._text_sources

    @cached_property
    def _sample_sentences(self) -> np.ndarray:
        """Return the indices of a fixed sample of the training sentences, of up to about 200,000 words."""
        return self._splits["train"].sentences(0, self.training_words // _SAMPLED_WORDS + 1)

    @cached_property
    def _moved_to_training(self) -> np.ndarray:
        """Return the held-out sentences with a word found in no training sentence. They are trained on instead."""
        held_out = np.append(self._splits["validation"].sentences(), self._splits["test"].sentences())
        text = self.corpus.columns["tokens"], self.corpus.offsets
        return sentences_with(words_only_in(held_out, *text, len(self.corpus.words)), held_out, *text)

    def _still_held_out(self, sentences: np.ndarray) -> np.ndarray:
        """Return `sentences` without those that were moved into the training data."""
        return sentences[~np.isin(sentences, self._moved_to_training)]

    def _steps(self, name: SplitName) -> int:
        """Return the number of batches in a split, from `batch_words` and any limit on the model's pairs per step."""
        words = self.corpus.word_count * self._splits[name].size / len(self.corpus)
        # Wide windows get fewer words, to keep a batch's memory the same.
        steps = words / self.settings.batch_words * max(1, self.settings.window / 5)
        if pairs := self.trainer and getattr(self.trainer.lightning_module, "pairs_per_step", None):
            sampled = len(self._sources.augmented(self._sample_sentences, 0)[0])
            steps = max(steps, sampled / len(self._sample_sentences) * self._splits[name].size / pairs)
        return int(np.ceil(steps))

    @property
    def _ranks(self) -> int:
        """Return the number of training processes, or 1 without a Trainer."""
        return self.trainer.world_size if self.trainer else 1

    @property
    def _workers(self) -> int:
        """Return the number of threads that should build training batches."""
        # One thread makes pairs for about eight that train on them, but a GPU needs every core.
        # OMP_NUM_THREADS is no limit here, since torchrun sets it to 1, which would leave a GPU waiting.
        cores = cores_per_process(self.trainer.num_devices if self.trainer else 1)
        return min(_MOST_WORKERS, cores if self._on_cuda else 1 + cores // 6)

    @property
    def _on_cuda(self) -> bool:
        return self.trainer is not None and self.trainer.strategy.root_device.type == "cuda"

    def _batch(self, arrays: tuple[np.ndarray, ...]) -> PairBatch:
        """Convert the arrays to a `PairBatch` of tensors, in pinned memory when training on CUDA."""
        tensors = map(torch.from_numpy, arrays)
        if self.trainer is None or not self._on_cuda:
            return PairBatch(*tensors)
        # A new thread would otherwise pin through device 0.
        with torch.cuda.device(self.trainer.strategy.root_device):
            return PairBatch(*(tensor.pin_memory() for tensor in tensors))
