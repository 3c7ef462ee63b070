"""Starting a model from the tables of an earlier one."""

import logging
from typing import NamedTuple

import numpy as np
import torch

from lexigraft.errors import LexigraftError, require
from lexigraft.models.word2vec.module import SkipGram
from lexigraft.models.word2vec.sources import UNKNOWN

log = logging.getLogger(__name__)


class _Shared(NamedTuple):
    """The rows that two tables have for the same names."""

    new: torch.Tensor
    old: torch.Tensor


def counts_of(model: SkipGram) -> dict[str, int]:
    vocabulary, counts = model.vocabulary, model.vocabulary.counts
    if counts is None:
        raise LexigraftError("The run kept no counts of its words, so it cannot be continued.")
    return {word: int(count) for word, count in zip(vocabulary.words, counts) if word != UNKNOWN}


@torch.no_grad()
def take_over(model: SkipGram, earlier: SkipGram) -> None:
    """Copy the rows of all the words, contexts and n-grams that both models have."""
    for name in ("dim", "objective", "subwords", "min_ngram", "max_ngram"):
        value = getattr(earlier.settings, name)
        require(getattr(model.settings, name) == value, f"A continued run must keep model.{name} {value}.")
    words = _shared(model.vocabulary.words, earlier.vocabulary.words)
    contexts = _shared(model.vocabulary.contexts, earlier.vocabulary.contexts)
    model.inputs[words.new] = earlier.inputs[words.old]
    model.outputs[contexts.new] = earlier.outputs[contexts.old]
    if model.settings.subwords:
        ngrams = _shared(model.ngram_index.codes.tolist(), earlier.ngram_index.codes.tolist())
        model.ngrams[ngrams.new] = earlier.ngrams[ngrams.old]
        model.settle_own_rows(words.new.numpy())
    model.continued = True
    if model.settings.freeze:
        model.frozen = {"inputs": words.new, "outputs": contexts.new}
    kept = len(words.new)
    log.info("Continuing from %s words, with %s new ones.", f"{kept:,}", f"{len(model.inputs) - kept:,}")


def _shared(new: list, old: list) -> _Shared:
    rows = {name: row for row, name in enumerate(old)}
    pairs = np.array([(row, rows[name]) for row, name in enumerate(new) if name in rows], np.int64).reshape(-1, 2)
    return _Shared(*torch.from_numpy(pairs).T)
