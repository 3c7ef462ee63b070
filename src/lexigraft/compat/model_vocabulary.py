"""The methods that build a `Word2Vec` model's vocabulary and initial vectors, in the same stages as gensim."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from lexigraft.compat.keyed_rows import pad_rows
from lexigraft.compat.keyedvectors import KeyedVectors
from lexigraft.compat.sentences import Sentences, read_sentences
from lexigraft.compat.storage import Saveable
from lexigraft.compat.vocabulary_rules import TrimRule, count_words, effective_min_count, is_kept
from lexigraft.io.sources import PathLike

# gensim's estimate of the memory that a word takes in its dictionaries.
_BYTES_FOR_A_WORD = 500


class ModelVocabulary(Saveable):
    """The part of `Word2Vec` that builds the vocabulary and allocates the weights.

    `syn1neg` holds the output vectors of negative sampling, and `syn1` the node vectors of hierarchical softmax.
    """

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
        """Count a text's words, keep those that reach `min_count`, and give them random initial vectors.

        The text is lists of tokens, or a `corpus_file` with a sentence on each line. `update` adds to the existing
        vocabulary, which is otherwise replaced. `trim_rule(word, count, min_count)` can keep or discard any word.
        """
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
        """Build the vocabulary and initial vectors as `build_vocab` does, from a mapping of words to counts."""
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
        """Count a text's words into `raw_vocab`, and return the text's numbers of tokens and of sentences."""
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
        """Choose the vocabulary from the counts in `raw_vocab`, by `min_count`, `max_final_vocab` and `trim_rule`.

        Return the numbers of words dropped (`drop_unique`) and kept (`num_retained_words`), and the kept words' total
        count (`retain_total`). A `dry_run` changes nothing.
        """
        if update and not len(self.wv):
            raise RuntimeError("There is no vocabulary to update. Call build_vocab without update first.")
        counts, fewest = self.raw_vocab, self.min_count if min_count is None else min_count
        threshold = effective_min_count(counts, fewest, self.max_final_vocab)
        kept = [word for word, seen in counts.items() if is_kept(word, seen, threshold, trim_rule)]
        if not dry_run:
            self.min_count, self.effective_min_count = fewest, threshold
            self.sample = self.sample if sample is None else sample
            self._add_words(kept, update)
            self.raw_vocab = counts if keep_raw_vocab else {}
        total = sum(map(counts.__getitem__, kept))
        return {"drop_unique": len(counts) - len(kept), "retain_total": total, "num_retained_words": len(kept)}

    def prepare_weights(self, update: bool = False) -> None:
        """Give random vectors to the words that `prepare_vocab` added, and zero output vectors to words without any."""
        wv, known = self.wv, self._first_without_vector
        if known is not None:
            draws = np.random.default_rng([self.seed, known]).random((len(wv) - known, self.vector_size), np.float32)
            draws -= 0.5
            np.divide(draws, self.vector_size / 2, out=wv.vectors[known:])
            self._first_without_vector = None
        if len(wv.vectors_lockf) > 1:
            wv.vectors_lockf = np.pad(wv.vectors_lockf, (0, len(wv) - len(wv.vectors_lockf)), constant_values=1)
        if self.negative and len(self.syn1neg) < len(wv):
            self.syn1neg = pad_rows(self.syn1neg, len(wv))
        if self.hs and len(self.syn1) < len(wv):
            self.syn1 = pad_rows(self.syn1, len(wv))

    def reset_from(self, other_model: "ModelVocabulary") -> None:
        """Copy another model's vocabulary and counts, and reset all weights to their initial values."""
        other, self.corpus_count = other_model.wv, other_model.corpus_count
        self._clear_vocabulary()
        self.wv.index_to_key, self.wv.key_to_index = other.index_to_key.copy(), other.key_to_index.copy()
        self.wv.expandos["count"] = other.expandos["count"].astype(np.int64)
        self.wv.vectors, self._first_without_vector = pad_rows(self.wv.vectors, len(other)), 0
        self.prepare_weights()

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """Estimate the memory in bytes of each part of the model, and the `total`, for `vocab_size` words if given."""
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
        """Set `raw_vocab`, `corpus_total_words` and `corpus_count` from the sentences `read`."""
        self.raw_vocab = count_words(read, self.max_vocab_size, trim_rule)
        self.corpus_total_words, self.corpus_count = len(read.tokens), read.size

    def _add_words(self, words: list[Any], update: bool) -> None:
        """Add `words` to the vocabulary, and add their counts from `raw_vocab`.

        Without `update`, the old vocabulary is dropped first, and the new one is sorted by count if `sorted_vocab` is
        set.
        """
        if not update:
            self._clear_vocabulary()
        wv = self.wv
        self._first_without_vector = len(wv)
        wv.append_keys(words)
        added = np.array([self.raw_vocab.get(word, 0) for word in wv.index_to_key], np.int64)
        wv.expandos["count"] = wv.expandos.get("count", 0) + added
        if self.sorted_vocab and not update:
            wv.sort_by_descending_frequency()

    def _clear_vocabulary(self) -> None:
        """Replace the word vectors and both output tables with empty ones."""
        self.wv = self._new_vectors()
        self.syn1neg, self.syn1 = np.zeros((2, 0, self.vector_size), np.float32)

    def _new_vectors(self) -> KeyedVectors:
        """Return empty `KeyedVectors` with this model's dimensions."""
        return KeyedVectors(self.vector_size)
