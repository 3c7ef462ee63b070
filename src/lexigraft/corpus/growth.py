"""Numbering a corpus's words after those of an earlier model, so that the model can be trained further on it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.io.sources import PathLike
from lexigraft.text.vocabulary import Vocabulary


class GrownCorpus(Corpus):
    """Counts are those of both texts. The tokens are renumbered in memory, and the files stay as they are."""

    def __init__(self, path: PathLike, earlier: Mapping[str, int], min_count: int) -> None:
        super().__init__(path)
        self._earlier, self._min_count = earlier, min_count
        stored, counts = list(zip(*self._entries(None))), dict(earlier)
        for word, count in stored:
            if word in counts or count >= min_count:
                counts[word] = counts.get(word, 0) + count
        self.words = sorted(counts, key=counts.__getitem__, reverse=True)
        self.counts = np.array([counts[word] for word in self.words], np.int64)
        self.vocabulary = Vocabulary(self.words, self.counts, self.settings.make_tokenizer())
        self.types = self.words + [word for word, _ in stored if word not in counts]
        ids = {word: number for number, word in enumerate(self.types)}
        self.columns["tokens"] = np.array([ids[word] for word, _ in stored], np.int32)[self.columns["tokens"]]

    def __reduce__(self) -> tuple[Any, ...]:
        return GrownCorpus, (self.path, self._earlier, self._min_count)
