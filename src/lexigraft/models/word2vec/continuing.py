"""Initialisation of a model from the tables of an earlier one, for continued training."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch

from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import LexigraftError, require
from lexigraft.io.sources import PathLike
from lexigraft.models.word2vec.module import SkipGram
from lexigraft.models.word2vec.sources import UNKNOWN
from lexigraft.text.vocabulary import Vocabulary


class _SharedRows(NamedTuple):
    """The row indices, in a new and an old table, of the keys that both tables have."""

    new: torch.Tensor
    old: torch.Tensor


def word_counts(model: SkipGram) -> dict[str, int]:
    """Return the corpus count of each of the model's words except `<unk>`. Raise an error if it has no counts."""
    vocabulary, counts = model.vocabulary, model.vocabulary.counts
    if counts is None:
        raise LexigraftError(
            "The earlier run saved no word counts, so it cannot be continued. Train a new run on both texts."
        )
    return {word: int(count) for word, count in zip(vocabulary.words, counts) if word != UNKNOWN}


@torch.no_grad()
def copy_shared_rows(model: SkipGram, earlier: SkipGram) -> None:
    """Copy into `model` the rows of all the words, contexts and n-grams that it shares with `earlier`.

    Mark the model as continued and, with `freeze`, the copied words and contexts as frozen. Raise an error if the
    dimension, objective or subword settings differ.
    """
    for name in ("dim", "objective", "subwords", "min_ngram", "max_ngram"):
        value = getattr(earlier.settings, name)
        require(getattr(model.settings, name) == value, f"A continued run must keep model.{name} {value}.")
    words = _shared_rows(model.vocabulary.words, earlier.vocabulary.words)
    contexts = _shared_rows(model.vocabulary.contexts, earlier.vocabulary.contexts)
    model.inputs[words.new] = earlier.inputs[words.old]
    model.outputs[contexts.new] = earlier.outputs[contexts.old]
    if model.settings.subwords:
        ngrams = _shared_rows(model.ngram_index.codes.tolist(), earlier.ngram_index.codes.tolist())
        model.ngrams[ngrams.new] = earlier.ngrams[ngrams.old]
        model.settle_own_rows(words.new.numpy())
    model.continued = True
    if model.settings.freeze:
        model.frozen = {"inputs": words.new, "outputs": contexts.new}
    kept = len(words.new)
    log.info("Continuing from %s words, with %s new ones.", f"{kept:,}", f"{len(model.inputs) - kept:,}")


def _shared_rows(new: list, old: list) -> _SharedRows:
    """Return the indices in `new` and in `old` of the keys that occur in both lists."""
    rows = {name: row for row, name in enumerate(old)}
    pairs = np.array([(row, rows[name]) for row, name in enumerate(new) if name in rows], np.int64).reshape(-1, 2)
    return _SharedRows(*torch.from_numpy(pairs).T)


class ContinuedCorpus(Corpus):
    """A corpus whose vocabulary and counts also include those of an earlier text.

    The tokens are renumbered in memory, and the files are not changed.
    """

    def __init__(self, path: PathLike, earlier: Mapping[str, int], min_count: int) -> None:
        """Open the corpus at `path`, add the `earlier` word counts to its own, and renumber its tokens by the totals.

        Every earlier word is kept. A new word needs `min_count` occurrences.
        """
        super().__init__(path)
        self._earlier, self._min_count = earlier, min_count
        stored, counts = list(zip(*self._read_vocabulary(None))), dict(earlier)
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
        return ContinuedCorpus, (self.path, self._earlier, self._min_count)
