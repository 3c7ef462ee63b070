"""A replacement for gensim 4's `Word2Vec`."""

import gc
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from types import GeneratorType
from typing import TYPE_CHECKING, Any

import numpy as np

from lexigraft.compat.grafted import ModelGraft
from lexigraft.compat.keyedvectors import KeyedVectors
from lexigraft.compat.model_vocabulary import ModelVocabulary
from lexigraft.compat.refusals import refuse_if
from lexigraft.compat.sentences import (
    LONGEST_SENTENCE,
    LineSentence,
    PathLineSentences,
    Sentences,
    Text8Corpus,
    read_sentences,
)
from lexigraft.compat.storage import State, deserialize_lexicons, serialize_lexicons
from lexigraft.compat.vocabulary_rules import TrimRule
from lexigraft.cores import usable_cores
from lexigraft.io.sources import PathLike
from lexigraft.vectors.nearest import top_indices

if TYPE_CHECKING:
    from lexigraft.compat.epochs import EpochTrainer, Workspace
    from lexigraft.lexicon.knowledge import LexiconInput
    from lexigraft.vectors.formats.gensim_saves import GensimSave

# gensim keeps its readers in this module too.
__all__ = ["LineSentence", "PathLineSentences", "Text8Corpus", "Word2Vec"]

_SAVED_SETTINGS = (
    "vector_size", "alpha", "window", "min_count", "max_vocab_size", "sample", "seed", "workers", "min_alpha", "sg",
    "hs", "negative", "ns_exponent", "cbow_mean", "epochs", "sorted_vocab", "batch_words", "compute_loss", "comment",
    "max_final_vocab", "shrink_windows", "corpus_count", "corpus_total_words", "effective_min_count", "train_count",
    "running_training_loss", "total_train_time",
)  # fmt: skip
# Training on this many words takes several times as long as copying a row of each table.
_WORDS_FOR_A_ROW = 4


class Word2Vec(ModelVocabulary):
    """A model that trains word vectors, with gensim 4's arguments and defaults. The result is in `wv`.

    Every argument but `lexicon` has the name and the meaning that it has in gensim.

    Args:
        lexicon: Names or files of lexicons, which are grafted onto the vectors after each `train`.
    """

    _VECTORS: type[KeyedVectors] = KeyedVectors
    _workspace: "Workspace | None" = None

    def __init__(
        self,
        sentences: Iterable[Any] | None = None,
        corpus_file: PathLike | None = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule = None,
        sorted_vocab: int = 1,
        batch_words: int = LONGEST_SENTENCE,
        compute_loss: bool = False,
        callbacks: Sequence[Any] = (),
        comment: str | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        lexicon: "LexiconInput | None" = None,
    ) -> None:
        refuse_if(hashfxn is not hash, "hashfxn. The seed alone decides the starting vectors")
        refuse_if(null_word, "null_word")
        self.vector_size, self.window, self.shrink_windows = vector_size, int(window), shrink_windows
        self.alpha, self.min_alpha, self.epochs = float(alpha), float(min_alpha), epochs
        self.min_count, self.max_vocab_size, self.max_final_vocab = min_count, max_vocab_size, max_final_vocab
        self.sg, self.hs, self.cbow_mean = int(sg), int(hs), int(cbow_mean)
        self.negative, self.ns_exponent, self.sample = int(negative), ns_exponent, sample
        self.seed = int(np.random.SeedSequence().generate_state(1)[0]) if seed is None else seed
        self.workers, self.batch_words = int(workers), batch_words
        self.sorted_vocab, self.compute_loss, self.comment = sorted_vocab, bool(compute_loss), comment
        self.corpus_count = self.corpus_total_words = self.train_count = 0
        self.effective_min_count, self.running_training_loss, self.total_train_time = min_count, 0.0, 0.0
        self.raw_vocab = {}
        self.lexicon = lexicon
        self._check_settings()
        self._clear_vocabulary()
        if sentences is not None or corpus_file is not None:
            if isinstance(sentences, GeneratorType):
                raise TypeError("A generator can be read only once. Give a list, or an iterable that can be restarted.")
            read = read_sentences(sentences, corpus_file)
            self._count(read, trim_rule)
            self.prepare_vocab(trim_rule=trim_rule)
            self._train(read, epochs, callbacks, corpus_file is not None)
        else:
            refuse_if(
                trim_rule or callbacks,
                "trim_rule or callbacks here without sentences. Give trim_rule to build_vocab, and callbacks to train",
            )

    def __str__(self) -> str:
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}>"

    @property
    def layer1_size(self) -> int:
        """Return `vector_size`, under gensim's older name."""
        return self.vector_size

    def train(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: PathLike | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Sequence[Any] = (),
    ) -> tuple[int, int]:
        """Train on a text for `epochs`, and return the numbers of tokens trained on and of tokens read.

        Call `build_vocab` first. As in gensim, `epochs` and either `total_examples` or `total_words` are required, but
        the learning rate's schedule follows the text's actual size. `start_alpha` and `end_alpha` replace the model's
        rates.
        """
        refuse_if(word_count or queue_factor != 2, "word_count or queue_factor")
        self._require_vocabulary()
        if total_examples is None and total_words is None:
            raise ValueError("Give total_examples or total_words, such as total_examples=model.corpus_count.")
        if epochs is None:
            raise ValueError("Give epochs, such as epochs=model.epochs.")
        self.alpha, self.min_alpha = start_alpha or self.alpha, end_alpha or self.min_alpha
        self.epochs, self.compute_loss = epochs, compute_loss
        return self._train(read_sentences(corpus_iterable, corpus_file), epochs, callbacks, corpus_file is not None)

    def get_latest_training_loss(self) -> float:
        """Return the loss summed over the latest call of `train`, or 0 if `compute_loss` was off."""
        return self.running_training_loss

    def predict_output_word(self, context_words_list: Iterable[Any], topn: int = 10) -> list[tuple[Any, Any]] | None:
        """Return the `topn` likeliest centre words for these context words, as `(word, probability)` pairs.

        Return None if no context word is known. The model must use negative sampling.
        """
        if not self.negative:
            raise RuntimeError("predict_output_word needs negative sampling. Train with negative above 0.")
        self.prepare_weights()
        rows = [self.wv.get_index(word) for word in context_words_list if self.wv.has_index_for(word)]
        if not rows:
            return None
        scores = self.syn1neg @ self._ungrafted_vectors()[rows].mean(axis=0)
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        return [(self.wv.index_to_key[row], chances[row]) for row in top_indices(chances, topn)]

    def score(
        self,
        sentences: Iterable[Any],
        total_sentences: int = 1_000_000,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> np.ndarray:
        """Compute the log probability of each sentence, up to `total_sentences` (Taddy 2015). It needs `hs=1`."""
        from lexigraft.compat.epochs import Weights, log_probabilities

        self._require_vocabulary()
        if not self.hs:
            raise RuntimeError("score needs hierarchical softmax. Train with hs=1 and negative=0.")
        read = read_sentences(islice(sentences, total_sentences), None)
        self.prepare_weights()
        weights, tree = Weights(self._ungrafted_vectors(), None, self.syn1), self._get_workspace().tree(self._counts)
        tokens = read.renumbered(self.wv.key_to_index)
        return log_probabilities(weights, tree, tokens, read.offsets, self.window, not self.sg)

    def init_sims(self, replace: bool = False) -> None:
        """Refresh `wv.norms` and, with `replace`, scale the word vectors to unit length. No query needs this call."""
        self.wv.init_sims(replace)

    def _check_settings(self) -> None:
        """Raise an error for `cbow_mean=0` in CBOW, for no training objective, or for a size or count below 1."""
        refuse_if(not (self.sg or self.cbow_mean), "the sum of contexts (cbow_mean=0). Use their mean")
        if self.negative < 0 or not (self.hs or self.negative):
            raise ValueError("Nothing would be trained. Give negative above 0, or hs=1.")
        for name in ("vector_size", "window", "workers"):
            if getattr(self, name) < 1:
                raise ValueError(f"{name} must be at least 1, not {getattr(self, name)}.")

    def _require_vocabulary(self) -> None:
        """Raise RuntimeError if the vocabulary is empty."""
        if not len(self.wv):
            raise RuntimeError("you must first build vocabulary before training the model")

    def _train(self, read: Sentences, epochs: int, callbacks: Sequence[Any], from_file: bool) -> tuple[int, int]:
        """Run the epochs and callbacks, graft any lexicon, and return the numbers of tokens trained on and read.

        `from_file` imitates the slower decay of the learning rate that gensim has with `corpus_file`.
        """
        self._check_settings()
        self._require_vocabulary()
        if epochs < 1:
            raise ValueError(f"epochs must be at least 1, not {epochs}.")
        began, tokens, graft = time.perf_counter(), read.renumbered(self.wv.key_to_index), None
        if self.lexicon is not None:
            graft = ModelGraft(self.lexicon, self.wv.to_lexigraft(), tokens, read.offsets)
            self.lexicon = graft.lexicons
        # With corpus_file, each of gensim's workers counts only its own words. Its higher rate gives other vectors.
        with _garbage_collection_paused():
            training = self._make_trainer(epochs, 1 / self.workers if from_file else 1)
        self._undo_graft()
        self.running_training_loss = 0.0
        with self._sharing_tables(training):
            self._run_callbacks(callbacks, "on_train_begin")
            for epoch in range(epochs):
                self._run_callbacks(callbacks, "on_epoch_begin")
                loss = training.run(epoch, tokens, read.offsets)
                self.running_training_loss += loss if self.compute_loss else 0.0
                self._run_callbacks(callbacks, "on_epoch_end")
        # After a short text, the padded tables stay for the next call. Copying them would cost more than training.
        if epochs * len(tokens) > _WORDS_FOR_A_ROW * len(self.wv):
            self._compact_tables()
        if graft:
            outputs = self.syn1neg if self.negative else None
            self._apply_graft(graft.apply(self.wv.to_lexigraft(), outputs, self._locks == 0, self.seed))
        self.train_count += 1
        self.total_train_time += time.perf_counter() - began
        self._run_callbacks(callbacks, "on_train_end")
        return training.words_trained, epochs * len(tokens)

    def _make_trainer(self, epochs: int, fall: float) -> "EpochTrainer":
        """Build the trainer from the model's settings and weights. See `TrainingPlan` for `fall`."""
        from lexigraft.compat.epochs import EpochTrainer, TrainingPlan, Weights

        self.prepare_weights()
        counts = self._counts
        plan = TrainingPlan(
            epochs=epochs,
            rates=(self.alpha, self.min_alpha),
            fall=fall,
            window=self.window,
            shortest=1 if self.shrink_windows else self.window,
            # From 1 on, gensim takes `sample` for the count above which words are subsampled.
            sample=self.sample if (self.sample or 0) < 1 else self.sample * (3 + 5**0.5) / 2 / counts.sum(),
            negatives=self.negative,
            noise_power=self.ns_exponent,
            cbow=not self.sg,
            threads=min(self.workers, usable_cores()),
            seed=self.seed + self.train_count,
        )
        weights = Weights(
            self._ungrafted_vectors(), self.syn1neg if self.negative else None, self.syn1 if self.hs else None
        )
        return EpochTrainer(plan, counts, weights, self._locks, self._get_workspace())

    def _get_workspace(self) -> "Workspace":
        """Return the cache that is kept between calls of `train`, creating it on first use."""
        from lexigraft.compat.epochs import Workspace

        self._workspace = self._workspace or Workspace()
        return self._workspace

    @property
    def _counts(self) -> np.ndarray:
        """Return each word's count, raised to at least 1."""
        return np.asarray(np.maximum(self.wv.expandos["count"], 1))  # A word from `wv.add_vectors` has none.

    @property
    def _locks(self) -> np.ndarray:
        """Return `vectors_lockf` with a value for each word: the factor that scales its training updates."""
        locks = np.ravel(self.wv.vectors_lockf)
        return np.full(len(self.wv), locks[0]) if len(locks) == 1 else np.resize(locks, len(self.wv))

    def _run_callbacks(self, callbacks: Sequence[Any], event: str) -> None:
        """Call the method named `event` on each callback, with this model as the argument."""
        for callback in callbacks:
            getattr(callback, event)(self)

    @contextmanager
    def _sharing_tables(self, training: "EpochTrainer") -> Iterator[None]:
        """Point the model's vectors at the tables being trained, so that callbacks see them change."""
        inputs, outputs, nodes = training.weights
        self.wv.vectors = inputs
        self.syn1neg, self.syn1 = self.syn1neg if outputs is None else outputs, self.syn1 if nodes is None else nodes
        yield

    def _compact_tables(self) -> None:
        """Replace the views of the kernels' padded tables with ordinary arrays."""
        self.wv.vectors, self.syn1neg, self.syn1 = self.wv.vectors.copy(), self.syn1neg.copy(), self.syn1.copy()
        self._workspace = None

    def _clear_vocabulary(self) -> None:
        """Empty the vocabulary and the weights, and drop the training cache and the vectors from before the graft."""
        super()._clear_vocabulary()
        self._workspace = None
        self._text_vectors: np.ndarray | None = None

    def _apply_graft(self, grafted: np.ndarray) -> None:
        """Make `grafted` the word vectors. Keep the trained ones, and checksums that reveal later edits by the user."""
        self._text_vectors, self.wv.vectors = self.wv.vectors, grafted
        self._grafted_checksums = _row_checksums(grafted)

    def _undo_graft(self) -> None:
        """Restore the word vectors from before the graft, so that training continues from those."""
        self.wv.vectors, self._text_vectors = self._ungrafted_vectors(), None

    def _ungrafted_vectors(self) -> np.ndarray:
        """Return the word vectors from before the graft, so that repeated training adds the lexicon only once.

        A row that the user has since edited, added or locked keeps its current value.
        """
        if self._text_vectors is None:
            return self.wv.vectors
        rows, known = self.wv.vectors.copy(), len(self._text_vectors)
        untouched = np.isclose(_row_checksums(rows[:known]), self._grafted_checksums, rtol=0, atol=1e-5) & (
            self._locks[:known] != 0
        )
        rows[:known][untouched] = self._text_vectors[untouched]
        return rows

    def state(self) -> State:
        """Return the vectors, output tables, lexicons and settings for `save` to write."""
        self.prepare_weights()
        tables = {"syn1neg": self.syn1neg, "syn1": self.syn1}
        own = {
            "text_vectors": None if self._text_vectors is None else self._ungrafted_vectors(),
            "lexicons": serialize_lexicons(self.lexicon),
        }
        return {**self.wv.state(), **tables, **own, "settings": {name: getattr(self, name) for name in _SAVED_SETTINGS}}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Load the vectors, output tables, lexicons and settings from a dict that `state` returned."""
        settings = {"total_train_time": 0.0, **state["settings"]}
        vars(self).update({name: settings[name] for name in _SAVED_SETTINGS})
        self.syn1neg, self.syn1, self.raw_vocab = state["syn1neg"], state.get("syn1", state["syn1neg"][:0]), {}
        self.lexicon = deserialize_lexicons(state["lexicons"])
        self.wv = object.__new__(self._VECTORS)
        self.wv.restore(state)
        self._text_vectors, self._grafted_checksums = state["text_vectors"], _row_checksums(self.wv.vectors)

    def restore_from_gensim(self, saved: "GensimSave") -> None:
        """Load the settings, word vectors and output tables of a model that gensim 4 saved."""
        # Earlier versions of gensim 4 lack a few settings.
        defaults = vars(Word2Vec())
        for name in _SAVED_SETTINGS:
            value = saved.fields.get(name, defaults[name])
            if not isinstance(value, str | None if name == "comment" else int | float | None):
                raise TypeError(f"{name} has the wrong type: comment must be a string, and the other settings numbers")
            setattr(self, name, value)
        self.wv = object.__new__(self._VECTORS)
        self.wv.restore_from_gensim(saved.wv)
        self.vector_size, self.raw_vocab, self.lexicon, self._text_vectors = self.wv.vector_size, {}, None, None
        tables = (saved.array(name) for name in ("syn1neg", "syn1"))
        self.syn1neg, self.syn1 = (
            np.zeros((0, self.vector_size), np.float32)
            if each is None
            else each.reshape(len(each), self.vector_size)[: len(self.wv)]
            for each in tables
        )


def _row_checksums(rows: np.ndarray) -> np.ndarray:
    """Compute a checksum for each row, as its dot product with a fixed vector, to detect edits."""
    return np.asarray(rows @ np.sin(np.arange(1, rows.shape[1] + 1, dtype=np.float32)))


@contextmanager
def _garbage_collection_paused() -> Iterator[None]:
    """Pause the garbage collector, and then restore its state.

    Loading Numba makes so many objects that it starts several full collections, each of which visits every token of the
    caller's sentences. With 3M words in lists, those took a quarter of a first call.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
