"""A replacement for gensim 4's `FastText`, and functions that load and save fastText's `.bin` files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lexigraft.compat.ngram_vectors import FastTextKeyedVectors
from lexigraft.compat.refusals import refuse_if
from lexigraft.compat.sentences import LONGEST_SENTENCE
from lexigraft.compat.vocabulary_rules import TrimRule
from lexigraft.compat.word2vec import Word2Vec
from lexigraft.errors import require
from lexigraft.io.atomic import replacing
from lexigraft.io.sources import PathLike, single_source
from lexigraft.text.ngrams import Ngrams, fasttext_ngrams
from lexigraft.vectors.formats import fasttext as files
from lexigraft.vectors.formats.collector import Collector
from lexigraft.vectors.spelling import SparseBuckets

if TYPE_CHECKING:
    from lexigraft.compat.epochs import EpochTrainer
    from lexigraft.lexicon.knowledge import LexiconInput


class FastText(Word2Vec):
    """A model that trains word vectors with character n-grams, with gensim 4's arguments and defaults.

    `lexicon` is as in `Word2Vec`.
    """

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
        seed: int | None = 1,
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
        lexicon: "LexiconInput | None" = None,
    ) -> None:
        """Create empty n-gram vectors, then build the vocabulary and train if a text is given."""
        refuse_if(word_ngrams != 1, "word_ngrams other than 1, and neither does gensim")
        self.wv = FastTextKeyedVectors(vector_size, min_n, max_n, bucket if max_n >= min_n else 0)
        super().__init__(
            sentences, corpus_file, vector_size, alpha, window, min_count, max_vocab_size, sample, seed, workers,
            min_alpha, sg, hs, negative, ns_exponent, cbow_mean, hashfxn, epochs, null_word, trim_rule, sorted_vocab,
            batch_words, False, callbacks, None, max_final_vocab, shrink_windows, lexicon,
        )  # fmt: skip

    def _new_vectors(self) -> FastTextKeyedVectors:
        """Return empty `FastTextKeyedVectors` with this model's dimensions and n-gram settings."""
        return FastTextKeyedVectors(self.vector_size, self.wv.min_n, self.wv.max_n, self.wv.bucket)

    @contextmanager
    def _sharing_tables(self, training: "EpochTrainer") -> Iterator[None]:
        """Add the vocabulary's n-gram rows to the training, and point the model at the tables being trained."""
        wv, stored = self.wv, self.wv.sparse_buckets()
        hashed = fasttext_ngrams(list(map(str, wv.index_to_key)), wv.min_n, wv.max_n, wv.bucket)
        filled, ids = np.unique(np.concatenate([hashed.ids, stored.filled]), return_inverse=True)
        ids = ids[: len(hashed.ids)]
        rows = np.vstack([stored[filled].view(np.float32), stored.rows[len(stored.filled) :]])
        # fastText takes the mean of a word's n-grams and its own row.
        rows = training.add_subwords(Ngrams(hashed.offsets, ids.astype(np.int32), hashed.totals + 1), rows)
        wv.buckets = SparseBuckets(wv.bucket, filled, rows)
        with super()._sharing_tables(training):
            yield

    def _apply_graft(self, grafted: np.ndarray) -> None:
        """Install the grafted vectors, and guess unseen words from them, since the trained n-grams no longer match."""
        super()._apply_graft(grafted)
        self.wv.guesser = self.wv.to_lexigraft().with_matrix(grafted)

    def _undo_graft(self) -> None:
        """Restore the vectors from before the graft, and use the trained n-grams for unseen words again."""
        super()._undo_graft()
        self.wv.guesser = None


def load_facebook_vectors(path: PathLike, encoding: str = "utf-8") -> FastTextKeyedVectors:
    """Load the word vectors and n-grams of a fastText model. The n-grams are memory-mapped.

    Args:
        path: The model's `.bin` file.
        encoding: The encoding of its words.
    """
    return _to_keyed_vectors(_read_model(path, encoding))


def load_facebook_model(path: PathLike, encoding: str = "utf-8") -> FastText:
    """Load a fastText model with its settings and output vectors, so that it can be trained further.

    Args:
        path: The model's `.bin` file.
        encoding: The encoding of its words.
    """
    read = _read_model(path, encoding)
    given = read.arguments
    refuse_if(given.model == files.SUPERVISED, "training a classifier further. Use load_facebook_vectors")
    hierarchical = given.loss == files.HIERARCHICAL
    model = FastText(
        vector_size=given.dim, window=given.window, epochs=given.epochs, min_count=given.min_count, sample=given.sample,
        sg=given.model == files.SKIPGRAM, hs=hierarchical, negative=0 if hierarchical else given.negatives,
    )  # fmt: skip
    model.wv, model.corpus_total_words = _to_keyed_vectors(read), read.tokens
    # fastText numbers the nodes of hierarchical softmax differently, so their vectors restart at zero.
    if not hierarchical and read.outputs.shape == (len(model.wv), 4 * given.dim):
        model.syn1neg = read.outputs.copy().view("<f4")
    model.prepare_weights()
    return model


def save_facebook_model(model: FastText, path: PathLike) -> None:
    """Write a `model` to `path` in fastText's `.bin` format, with its settings and output vectors."""
    vectors = model.wv.to_lexigraft()
    require(
        not any("\0" in word for word in vectors.words),
        f"{path} was not written: a key has a NUL character, which fastText's format cannot hold. Use `model.save`.",
    )
    model.prepare_weights()
    arguments = files.Arguments(
        model.vector_size, model.window, model.epochs, model.min_count, model.negative, sample=model.sample or 0,
        loss=files.NEGATIVE_SAMPLING if model.negative else files.HIERARCHICAL,
        model=files.SKIPGRAM if model.sg else files.CBOW,
    )  # fmt: skip
    with replacing(Path(path).expanduser()) as stream:
        files.write_fasttext(vectors, stream, arguments, model.syn1neg if model.negative else None)


def _read_model(path: PathLike, encoding: str) -> files.Model:
    """Read a fastText `.bin` model. Raise `LexigraftError` if the file has another format."""
    with single_source(path) as source:
        require(
            files.is_fasttext(source.head), f"{path} is not a fastText model. Use KeyedVectors.load_word2vec_format."
        )
        return files.read_fasttext(source, Collector(str(path), None, None), encoding, replace_errors=False)


def _to_keyed_vectors(read: files.Model) -> FastTextKeyedVectors:
    """Convert a loaded fastText model to `FastTextKeyedVectors`, with its word counts and n-grams."""
    loaded, ngrams = read.vectors, read.vectors.own_ngrams
    lengths = (ngrams.shortest, ngrams.longest, len(ngrams.buckets)) if ngrams else (0, 0, 0)
    keyed = FastTextKeyedVectors(loaded.dim, *lengths)
    keyed.add_vectors(loaded.words, loaded.matrix)
    keyed.expandos["count"] = loaded.vocabulary.frequencies.astype(np.int64)
    keyed.buckets = ngrams.buckets if ngrams else keyed.buckets
    return keyed
