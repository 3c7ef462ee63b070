"""A stand-in for gensim 4's `FastText`, and fastText's own files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from lexigraft.compat.ngram_vectors import FastTextKeyedVectors
from lexigraft.compat.refusals import refuse_if
from lexigraft.compat.sentences import LONGEST_SENTENCE
from lexigraft.compat.vocabulary_rules import TrimRule
from lexigraft.compat.word2vec import Word2Vec
from lexigraft.errors import require
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.knowledge import LexiconInput
from lexigraft.text.ngrams import Ngrams, fasttext_ngrams
from lexigraft.vectors.export import export
from lexigraft.vectors.load import load_vectors
from lexigraft.vectors.spelling import SparseBuckets

if TYPE_CHECKING:
    from lexigraft.compat.epochs import Epochs


class FastText(Word2Vec):
    """gensim's arguments, with its defaults. `lexicon` is grafted onto the vectors after each `train`."""

    _VECTORS = FastTextKeyedVectors
    wv: FastTextKeyedVectors

    def __init__(
        self,
        sentences: Iterable[Any] | None = None,
        corpus_file: PathLike | None = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        word_ngrams: int = 1,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        min_n: int = 3,
        max_n: int = 6,
        sorted_vocab: int = 1,
        bucket: int = 2_000_000,
        trim_rule: TrimRule = None,
        batch_words: int = LONGEST_SENTENCE,
        callbacks: Sequence[Any] = (),
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        lexicon: LexiconInput | None = None,
    ) -> None:
        refuse_if(word_ngrams != 1, "word_ngrams other than 1, and neither does gensim")
        self.wv = FastTextKeyedVectors(vector_size, min_n, max_n, bucket if max_n >= min_n else 0)
        super().__init__(
            sentences, corpus_file, vector_size, alpha, window, min_count, max_vocab_size, sample, seed, workers,
            min_alpha, sg, hs, negative, ns_exponent, cbow_mean, hashfxn, epochs, null_word, trim_rule, sorted_vocab,
            batch_words, False, callbacks, None, max_final_vocab, shrink_windows, lexicon,
        )  # fmt: skip

    def _new_vectors(self) -> FastTextKeyedVectors:
        return FastTextKeyedVectors(self.vector_size, self.wv.min_n, self.wv.max_n, self.wv.bucket)

    @contextmanager
    def _sharing_tables(self, training: "Epochs") -> Iterator[None]:
        wv, stored = self.wv, self.wv.buckets
        hashed = fasttext_ngrams(list(map(str, wv.index_to_key)), wv.min_n, wv.max_n, wv.bucket)
        filled, ids = np.unique(hashed.ids, return_inverse=True)
        rows = np.vstack([stored[filled].view(np.float32), stored.rows[len(stored.filled) :]])
        # fastText takes the mean of a word's n-grams and its own row.
        rows = training.add_subwords(Ngrams(hashed.offsets, ids.astype(np.int32), hashed.totals + 1), rows)
        wv.buckets = SparseBuckets(wv.bucket, filled, rows)
        with super()._sharing_tables(training):
            yield

    def _put_on_lexicon(self, grafted: np.ndarray) -> None:
        super()._put_on_lexicon(grafted)
        self.wv.guesser = self.wv.to_lexigraft().with_matrix(grafted)

    def _take_off_lexicon(self) -> None:
        super()._take_off_lexicon()
        self.wv.guesser = None


def load_facebook_vectors(path: PathLike, encoding: str = "utf-8") -> FastTextKeyedVectors:
    """The vectors and n-grams of a fastText model, whose n-grams stay in the file."""
    loaded = load_vectors(path, encoding=encoding)
    ngrams = loaded.own_ngrams
    require(ngrams, f"{path} is not a fastText model with n-grams. Use KeyedVectors.load_word2vec_format.")
    assert ngrams is not None
    keyed = FastTextKeyedVectors(loaded.dim, ngrams.shortest, ngrams.longest, len(ngrams.buckets))
    keyed.add_vectors(loaded.words, loaded.matrix)
    keyed.buckets, keyed.expandos["count"] = ngrams.buckets, loaded.vocabulary.frequencies.astype(np.int64)
    return keyed


def save_facebook_model(model: FastText, path: PathLike) -> None:
    export(model.wv, path, format="fasttext", overwrite=True)
