"""What both DataModules share: a corpus, its split and seeded shares of its sentences."""

import pytorch_lightning as pl

from lexigraft.corpus.corpus import Corpus, SplitName
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.lexicon import Lexicon


class CorpusDataModule(pl.LightningDataModule):
    def __init__(self, corpus: Corpus | PathLike, seed: int, validation: float | None, test: float | None) -> None:
        super().__init__()
        self.corpus = corpus if isinstance(corpus, Corpus) else Corpus(corpus)
        self._seed = seed
        self.words = self.corpus.vocabulary
        self.lexicons: list[Lexicon] = []
        names: tuple[SplitName, ...] = ("train", "validation", "test")
        self._splits = {name: self.corpus.split(name, validation, test) for name in names}

    @property
    def training_words(self) -> int:
        """About how many words one epoch passes over."""
        return self.corpus.word_count * self._splits["train"].size // len(self.corpus)
