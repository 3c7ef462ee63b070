"""How a `Word2Vec` gets its words and their starting vectors, by gensim's steps."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from lexigraft.compat.keyed_rows import extended
from lexigraft.compat.keyedvectors import KeyedVectors
from lexigraft.compat.sentences import Sentences, read_sentences
from lexigraft.compat.storage import Stored
from lexigraft.compat.vocabulary_rules import TrimRule, count_words, effective_min_count, is_kept
from lexigraft.io.sources import PathLike

# What gensim reckons for a word's entries in its dictionaries.
_BYTES_FOR_A_WORD = 500


class ModelVocabulary(Stored):
    """`syn1neg` has the output vectors of negative sampling, and `syn1` the nodes' of hierarchical softmax."""

    wv: KeyedVectors
    syn1neg: np.ndarray
    syn1: np.ndarray
    raw_vocab: dict[Any, int]
    vector_size: int
    seed: int
    hs: int
    negative: int
    min_count: int
    sample: float
    sorted_vocab: int
    max_vocab_size: int | None
    max_final_vocab: int | None
    _first_without_vector: int | None = None

    def build_vocab(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: PathLike | None = None,
        update: bool = False,
        progress_per: int = 10_000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule = None,
        min_count: int | None = None,
        sample: float | None = None,
    ) -> None:
        """Count a text's words, keep the frequent ones, and give them starting vectors. `update` keeps the old ones."""
        self.scan_vocab(corpus_iterable, corpus_file, trim_rule=trim_rule)
        self.prepare_vocab(update, keep_raw_vocab, trim_rule, min_count, sample)
        self.prepare_weights(update)

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule = None,
        update: bool = False,
    ) -> None:
        """Like `build_vocab`, from words that are already counted."""
        self.corpus_count, self.raw_vocab = corpus_count or 0, dict(word_freq)
        self.prepare_vocab(update, keep_raw_vocab, trim_rule)
        self.prepare_weights(update)

    def scan_vocab(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: PathLike | None = None,
        progress_per: int = 10_000,
        workers: int | None = None,
        trim_rule: TrimRule = None,
    ) -> tuple[int, int]:
        """Count a text's words into `raw_vocab`. Returns how many words and sentences it has."""
        self._count(read_sentences(corpus_iterable, corpus_file), trim_rule)
        return self.corpus_total_words, self.corpus_count

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Choose the words from `raw_vocab`, and return how many were kept and dropped. A `dry_run` changes nothing."""
        if update and not len(self.wv):
            raise RuntimeError("There is no vocabulary to update. Call build_vocab without update first.")
        counts, fewest = self.raw_vocab, self.min_count if min_count is None else min_count
        bar = effective_min_count(counts, fewest, self.max_final_vocab)
        kept = [word for word, seen in counts.items() if is_kept(word, seen, bar, trim_rule)]
        if not dry_run:
            self.min_count, self.effective_min_count = fewest, bar
            self.sample = self.sample if sample is None else sample
            self._take_words(kept, update)
            self.raw_vocab = counts if keep_raw_vocab else {}
        total = sum(map(counts.__getitem__, kept))
        return {"drop_unique": len(counts) - len(kept), "retain_total": total, "num_retained_words": len(kept)}

    def prepare_weights(self, update: bool = False) -> None:
        """Give starting vectors to the words that `prepare_vocab` added, and output vectors to all that lack them."""
        wv, known = self.wv, self._first_without_vector
        if known is not None:
            draws = np.random.default_rng([self.seed, known]).random((len(wv) - known, self.vector_size), np.float32)
            draws -= 0.5
            np.divide(draws, self.vector_size / 2, out=wv.vectors[known:])
            self._first_without_vector = None
        if len(wv.vectors_lockf) > 1:
            wv.vectors_lockf = np.pad(wv.vectors_lockf, (0, len(wv) - len(wv.vectors_lockf)), constant_values=1)
        if self.negative and len(self.syn1neg) < len(wv):
            self.syn1neg = extended(self.syn1neg, len(wv))
        if self.hs and len(self.syn1) < len(wv):
            self.syn1 = extended(self.syn1, len(wv))

    def reset_from(self, other_model: "ModelVocabulary") -> None:
        """Start afresh with another model's vocabulary."""
        other, self.corpus_count = other_model.wv, other_model.corpus_count
        self._forget_words()
        self.wv.index_to_key, self.wv.key_to_index = other.index_to_key.copy(), other.key_to_index.copy()
        self.wv.expandos["count"] = other.expandos["count"].astype(np.int64)
        self.wv.vectors, self._first_without_vector = extended(self.wv.vectors, len(other)), 0
        self.prepare_weights()

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """Return the bytes of each part of the model, and their `total`."""
        size = vocab_size or len(self.wv)
        table = 4 * size * self.vector_size
        parts = {**(report or {}), "vocab": _BYTES_FOR_A_WORD * size, "vectors": table}
        if self.hs:
            parts["syn1"] = table
        if self.negative:
            parts["syn1neg"] = table
        parts["total"] = sum(parts.values())
        return parts

    def _count(self, read: Sentences, trim_rule: TrimRule) -> None:
        self.raw_vocab = count_words(read, self.max_vocab_size, trim_rule)
        self.corpus_total_words, self.corpus_count = len(read.tokens), read.size

    def _take_words(self, words: list[Any], update: bool) -> None:
        if not update:
            self._forget_words()
        wv = self.wv
        self._first_without_vector = len(wv)
        wv.append_keys(words)
        added = np.array([self.raw_vocab.get(word, 0) for word in wv.index_to_key], np.int64)
        wv.expandos["count"] = wv.expandos.get("count", 0) + added
        if self.sorted_vocab and not update:
            wv.sort_by_descending_frequency()

    def _forget_words(self) -> None:
        self.wv = self._new_vectors()
        self.syn1neg, self.syn1 = np.zeros((2, 0, self.vector_size), np.float32)

    def _new_vectors(self) -> KeyedVectors:
        return KeyedVectors(self.vector_size)
