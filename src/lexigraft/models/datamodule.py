"""The base class of both DataModules, which holds a corpus, its splits and the seed of its shuffles."""

import os
from functools import cached_property
from typing import Any

import pytorch_lightning as pl
from pytorch_lightning.utilities import AttributeDict

from lexigraft.corpus.corpus import Corpus, SplitName
from lexigraft.corpus.splits import Split
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.models.hyperparameters import PlainHyperparameters
from lexigraft.options import chosen_seed
from lexigraft.text.vocabulary import Vocabulary


class CorpusDataModule(pl.LightningDataModule, PlainHyperparameters):
    """A DataModule over a prepared corpus.

    The constructor reads nothing. `vocabulary` loads only what it needs, and `setup` loads the rest.
    """

    section = "data"
    words: Vocabulary

    def __init__(self, corpus: Corpus | PathLike, settings: Any, seed: int | None) -> None:
        """Record the arguments as hyperparameters, and choose a seed if none is given. The corpus is opened later."""
        super().__init__()
        self._given_corpus, self.settings = corpus, settings
        self._given_seed, self._seed = seed, chosen_seed(seed)
        self._save_arguments(corpus=os.fspath(corpus.path if isinstance(corpus, Corpus) else corpus))

    @cached_property
    def corpus(self) -> Corpus:
        return self._opened

    @property
    def lexicons(self) -> list[Lexicon]:
        """Return the lexicons that are used during training. The base class has none."""
        return []

    @property
    def training_words(self) -> int:
        """Return the approximate number of words in one training epoch."""
        return self.corpus.word_count * self._splits["train"].size // len(self.corpus)

    @property
    def hparams_initial(self) -> AttributeDict:
        """Return the hyperparameters for the loggers, with the corpus's size and fingerprint added."""
        return AttributeDict(super().hparams_initial | self.text_facts())

    def text_facts(self) -> dict[str, Any]:
        """Return the corpus's size and fingerprint, under `text.*` keys for a logger."""
        facts = self.corpus.size | {"fingerprint": self.corpus.fingerprint}
        return {f"text.{name}": value for name, value in facts.items()}

    def prepare_data(self) -> None:
        """Open the corpus, and write to the cache whatever must be derived from it."""
        _ = self.corpus

    def setup(self, stage: str) -> None:
        """Choose the seed again, so that a later call of `seed_everything` takes effect."""
        # One DataModule may serve a sweep of seeds.
        self._seed = self.hparams["seed"] = chosen_seed(self._given_seed)

    def state_dict(self) -> dict[str, Any]:
        """Return the seed, which is all that a checkpoint needs to repeat the batches."""
        return {"seed": self._seed}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Restore the checkpoint's seed, unless a seed was given to the constructor."""
        if self._given_seed is None:
            self._seed = self.hparams["seed"] = state_dict["seed"]

    @cached_property
    def _opened(self) -> Corpus:
        """Return the corpus that was given to the constructor, opening it if it is a path."""
        return self._given_corpus if isinstance(self._given_corpus, Corpus) else Corpus(self._given_corpus)

    @cached_property
    def _splits(self) -> dict[SplitName, Split]:
        """Return the corpus's train, validation and test splits, by name."""
        names: tuple[SplitName, ...] = ("train", "validation", "test")
        return {name: self.corpus.split(name, self.settings.validation, self.settings.test) for name in names}
