"""What both DataModules share: a corpus, its split and the seed of its shuffles."""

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
    """The constructor reads nothing. `vocabulary` does the work that it needs, and `setup` the rest."""

    section = "data"
    words: Vocabulary

    def __init__(self, corpus: Corpus | PathLike, settings: Any, seed: int | None) -> None:
        super().__init__()
        self._given_corpus, self.settings = corpus, settings
        self._given_seed, self._seed = seed, chosen_seed(seed)
        self._save_arguments(corpus=os.fspath(corpus.path if isinstance(corpus, Corpus) else corpus))

    @cached_property
    def corpus(self) -> Corpus:
        return self._opened

    @property
    def lexicons(self) -> list[Lexicon]:
        """Those that take part in training."""
        return []

    @property
    def training_words(self) -> int:
        """About how many words one epoch passes over."""
        return self.corpus.word_count * self._splits["train"].size // len(self.corpus)

    @property
    def hparams_initial(self) -> AttributeDict:
        return AttributeDict(super().hparams_initial | self.text_facts())

    def text_facts(self) -> dict[str, Any]:
        """The corpus's size and fingerprint, for a logger."""
        facts = self.corpus.size | {"fingerprint": self.corpus.fingerprint}
        return {f"text.{name}": value for name, value in facts.items()}

    def prepare_data(self) -> None:
        """Open the corpus, and write to the cache whatever must be derived from it."""
        _ = self.corpus

    def setup(self, stage: str) -> None:
        # One DataModule may serve a sweep of seeds.
        self._seed = self.hparams["seed"] = chosen_seed(self._given_seed)

    def state_dict(self) -> dict[str, Any]:
        return {"seed": self._seed}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        if self._given_seed is None:
            self._seed = self.hparams["seed"] = state_dict["seed"]

    @cached_property
    def _opened(self) -> Corpus:
        return self._given_corpus if isinstance(self._given_corpus, Corpus) else Corpus(self._given_corpus)

    @cached_property
    def _splits(self) -> dict[SplitName, Split]:
        names: tuple[SplitName, ...] = ("train", "validation", "test")
        return {name: self.corpus.split(name, self.settings.validation, self.settings.test) for name in names}
