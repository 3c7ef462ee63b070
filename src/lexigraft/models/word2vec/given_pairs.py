"""A user's own (word, context) pairs, from a corpus prepared with the format `pairs`."""

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import require
from lexigraft.kernels.windows import keep_probabilities
from lexigraft.lexicon.lexicon import PARTS_OF_SPEECH
from lexigraft.models.word2vec.pairs import NaturalPairs
from lexigraft.models.word2vec.settings import PairSettings

_CHUNK = 1 << 22


class _Column:
    """The vocabulary of the first or the second field."""

    def __init__(self, corpus: Corpus, tokens: np.ndarray, min_count: int, sample: float, option: str) -> None:
        types = corpus.types
        counts = np.zeros(len(types), np.int64)
        for start in range(0, len(tokens), _CHUNK):
            counts += np.bincount(tokens[start : start + _CHUNK], minlength=len(types))
        kept = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
        require(len(kept), f"{option} {min_count} leaves nothing of the pairs in {corpus.path}. Lower it.")
        self.tokens, self.names, self.counts = tokens, [types[token] for token in kept], counts[kept]
        self.rows, self.keep = np.zeros(len(types), np.int32), np.zeros(len(types), np.float32)
        self.rows[kept], self.keep[kept] = np.arange(len(kept)), keep_probabilities(self.counts, sample)


class GivenPairs:
    def __init__(self, corpus: Corpus, settings: PairSettings) -> None:
        tokens, sample = corpus.columns["tokens"], settings.sample
        self.words = _Column(corpus, tokens[0::2], corpus.settings.min_count, sample, "min_count")
        self.contexts = _Column(corpus, tokens[1::2], settings.context_min_count, sample, "context_min_count")

    def pairs(self, sentences: np.ndarray, seed: int) -> NaturalPairs:
        words, contexts = self.words.tokens[sentences], self.contexts.tokens[sentences]
        kept = np.random.default_rng(seed).random(len(words)) < self.words.keep[words] * self.contexts.keep[contexts]
        classes = np.full(np.count_nonzero(kept), PARTS_OF_SPEECH.index("any"), np.uint8)
        return NaturalPairs(self.words.rows[words[kept]], self.contexts.rows[contexts[kept]], classes)
