"""A stand-in for gensim 4's `Word2Vec`."""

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
from lexigraft.compat.storage import State, restored_lexicons, stored_lexicons
from lexigraft.compat.vocabulary_rules import TrimRule
from lexigraft.cores import usable_cores
from lexigraft.io.sources import PathLike
from lexigraft.vectors.nearest import highest

if TYPE_CHECKING:
    from lexigraft.compat.epochs import Epochs, Workspace
    from lexigraft.lexicon.knowledge import LexiconInput
    from lexigraft.vectors.formats.gensim_saves import Saved

# gensim keeps its readers in this module too.
__all__ = ["LineSentence", "PathLineSentences", "Text8Corpus", "Word2Vec"]

_SAVED = (
    "vector_size", "alpha", "window", "min_count", "max_vocab_size", "sample", "seed", "workers", "min_alpha", "sg",
    "hs", "negative", "ns_exponent", "cbow_mean", "epochs", "sorted_vocab", "batch_words", "compute_loss", "comment",
    "max_final_vocab", "shrink_windows", "corpus_count", "corpus_total_words", "effective_min_count", "train_count",
    "running_training_loss", "total_train_time",
)  # fmt: skip
# Training on this many words takes several times as long as copying a row of each table.
_WORDS_FOR_A_ROW = 4


class Word2Vec(ModelVocabulary):
    """Train word vectors with gensim 4's arguments and defaults. The result is in `wv`.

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
        self._forget_words()
        if sentences is not None or corpus_file is not None:
            if isinstance(sentences, GeneratorType):
                raise TypeError("A generator can be read only once. Give a list, or an object that starts afresh.")
            read = read_sentences(sentences, corpus_file)
            self._count(read, trim_rule)
            self.prepare_vocab(trim_rule=trim_rule)
            self._train(read, epochs, callbacks, corpus_file is not None)
        else:
            refuse_if(trim_rule or callbacks, "trim_rule or callbacks here without sentences. Give them later")

    def __str__(self) -> str:
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}>"

    @property
    def layer1_size(self) -> int:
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
        """Train on a text, and return how many words were trained on and read. The rate follows the true totals."""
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
        """Summed over the latest `train`, if it was asked to `compute_loss`."""
        return self.running_training_loss

    def predict_output_word(self, context_words_list: Iterable[Any], topn: int = 10) -> list[tuple[Any, Any]] | None:
        """The likeliest words between these contexts, with their probabilities, or None if no context is known."""
        if not self.negative:
            raise RuntimeError("predict_output_word needs negative sampling. Train with negative above 0.")
        self.prepare_weights()
        rows = [self.wv.get_index(word) for word in context_words_list if self.wv.has_index_for(word)]
        if not rows:
            return None
        scores = self.syn1neg @ self._from_text()[rows].mean(axis=0)
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        return [(self.wv.index_to_key[row], chances[row]) for row in highest(chances, topn)]

    def score(
        self,
        sentences: Iterable[Any],
        total_sentences: int = 1_000_000,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> np.ndarray:
        """Compute the log probability of each of the first `total_sentences`, with `hs=1` (Taddy 2015)."""
        from lexigraft.compat.epochs import Weights, log_probabilities

        self._require_vocabulary()
        if not self.hs:
            raise RuntimeError("score needs hierarchical softmax. Train with hs=1 and negative=0.")
        read = read_sentences(islice(sentences, total_sentences), None)
        self.prepare_weights()
        weights, tree = Weights(self._from_text(), None, self.syn1), self._kept().tree(self._counts)
        tokens = read.renumbered(self.wv.key_to_index)
        return log_probabilities(weights, tree, tokens, read.offsets, self.window, not self.sg)

    def init_sims(self, replace: bool = False) -> None:
        self.wv.init_sims(replace)

    def _check_settings(self) -> None:
        refuse_if(not (self.sg or self.cbow_mean), "the sum of contexts (cbow_mean=0). Use their mean")
        if self.negative < 0 or not (self.hs or self.negative):
            raise ValueError("Nothing would be trained. Give negative above 0, or hs=1.")
        for name in ("vector_size", "window", "workers"):
            if getattr(self, name) < 1:
                raise ValueError(f"{name} must be at least 1, not {getattr(self, name)}.")

    def _require_vocabulary(self) -> None:
        if not len(self.wv):
            raise RuntimeError("you must first build vocabulary before training the model")

    def _train(self, read: Sentences, epochs: int, callbacks: Sequence[Any], from_file: bool) -> tuple[int, int]:
        self._check_settings()
        self._require_vocabulary()
        if epochs < 1:
            raise ValueError(f"epochs must be at least 1, not {epochs}.")
        began, tokens, graft = time.perf_counter(), read.renumbered(self.wv.key_to_index), None
        if self.lexicon is not None:
            graft = ModelGraft(self.lexicon, self.wv.to_lexigraft(), tokens, read.offsets)
            self.lexicon = graft.lexicons
        # With corpus_file, each of gensim's workers counts only its own words. Its higher rate gives other vectors.
        training = self._epochs(epochs, 1 / self.workers if from_file else 1)
        self._take_off_lexicon()
        self.running_training_loss = 0.0
        with self._sharing_tables(training):
            self._call(callbacks, "on_train_begin")
            for epoch in range(epochs):
                self._call(callbacks, "on_epoch_begin")
                loss = training.run(epoch, tokens, read.offsets)
                self.running_training_loss += loss if self.compute_loss else 0.0
                self._call(callbacks, "on_epoch_end")
        # After a short text, the padded tables stay for the next call. Copying them would outlast the training.
        if epochs * len(tokens) > _WORDS_FOR_A_ROW * len(self.wv):
            self._compact_tables()
        if graft:
            outputs = self.syn1neg if self.negative else None
            self._put_on_lexicon(graft.apply(self.wv.to_lexigraft(), outputs, self._locks == 0, self.seed))
        self.train_count += 1
        self.total_train_time += time.perf_counter() - began
        self._call(callbacks, "on_train_end")
        return training.words_trained, epochs * len(tokens)

    def _epochs(self, epochs: int, fall: float) -> "Epochs":
        from lexigraft.compat.epochs import Epochs, Plan, Weights

        self.prepare_weights()
        counts = self._counts
        plan = Plan(
            epochs=epochs,
            rates=(self.alpha, self.min_alpha),
            fall=fall,
            window=self.window,
            shortest=1 if self.shrink_windows else self.window,
            # From 1 on, gensim takes `sample` for the count above which words are thinned.
            sample=self.sample if (self.sample or 0) < 1 else self.sample * (3 + 5**0.5) / 2 / counts.sum(),
            negatives=self.negative,
            noise_power=self.ns_exponent,
            cbow=not self.sg,
            threads=min(self.workers, usable_cores()),
            seed=self.seed + self.train_count,
        )
        weights = Weights(self._from_text(), self.syn1neg if self.negative else None, self.syn1 if self.hs else None)
        return Epochs(plan, counts, weights, self._locks, self._kept())

    def _kept(self) -> "Workspace":
        from lexigraft.compat.epochs import Workspace

        self._workspace = self._workspace or Workspace()
        return self._workspace

    @property
    def _counts(self) -> np.ndarray:
        return np.asarray(np.maximum(self.wv.expandos["count"], 1))  # A word from `wv.add_vectors` has none.

    @property
    def _locks(self) -> np.ndarray:
        locks = np.ravel(self.wv.vectors_lockf)
        return np.full(len(self.wv), locks[0]) if len(locks) == 1 else np.resize(locks, len(self.wv))

    def _call(self, callbacks: Sequence[Any], event: str) -> None:
        for callback in callbacks:
            getattr(callback, event)(self)

    @contextmanager
    def _sharing_tables(self, training: "Epochs") -> Iterator[None]:
        """Put the tables that are trained in the model, so that callbacks see the vectors change."""
        inputs, outputs, nodes = training.weights
        self.wv.vectors = inputs
        self.syn1neg, self.syn1 = self.syn1neg if outputs is None else outputs, self.syn1 if nodes is None else nodes
        yield

    def _compact_tables(self) -> None:
        """Replace the views of the kernels' padded tables with ordinary arrays."""
        self.wv.vectors, self.syn1neg, self.syn1 = self.wv.vectors.copy(), self.syn1neg.copy(), self.syn1.copy()
        self._workspace = None

    def _forget_words(self) -> None:
        super()._forget_words()
        self._workspace = None
        self._text_vectors: np.ndarray | None = None

    def _put_on_lexicon(self, grafted: np.ndarray) -> None:
        self._text_vectors, self.wv.vectors = self.wv.vectors, grafted
        self._grafted_marks = _marks(grafted)

    def _take_off_lexicon(self) -> None:
        self.wv.vectors, self._text_vectors = self._from_text(), None

    def _from_text(self) -> np.ndarray:
        """What training goes on from, so that the lexicon is added once. A row that the user set or locked stays."""
        if self._text_vectors is None:
            return self.wv.vectors
        rows, known = self.wv.vectors.copy(), len(self._text_vectors)
        untouched = np.isclose(_marks(rows[:known]), self._grafted_marks, rtol=0, atol=1e-5) & (
            self._locks[:known] != 0
        )
        rows[:known][untouched] = self._text_vectors[untouched]
        return rows

    def state(self) -> State:
        self.prepare_weights()
        tables = {"syn1neg": self.syn1neg, "syn1": self.syn1}
        own = {
            "text_vectors": None if self._text_vectors is None else self._from_text(),
            "lexicons": stored_lexicons(self.lexicon),
        }
        return {**self.wv.state(), **tables, **own, "settings": {name: getattr(self, name) for name in _SAVED}}

    def restore(self, state: Mapping[str, Any]) -> None:
        settings = {"total_train_time": 0.0, **state["settings"]}
        vars(self).update({name: settings[name] for name in _SAVED})
        self.syn1neg, self.syn1, self.raw_vocab = state["syn1neg"], state.get("syn1", state["syn1neg"][:0]), {}
        self.lexicon = restored_lexicons(state["lexicons"])
        self.wv = object.__new__(self._VECTORS)
        self.wv.restore(state)
        self._text_vectors, self._grafted_marks = state["text_vectors"], _marks(self.wv.vectors)

    def adopt(self, saved: "Saved") -> None:
        # Earlier versions of gensim 4 lack a few settings.
        defaults = vars(Word2Vec())
        for name in _SAVED:
            value = saved.fields.get(name, defaults[name])
            if not isinstance(value, str | None if name == "comment" else int | float | None):
                raise TypeError(f"{name} is no plain value")
            setattr(self, name, value)
        self.wv = object.__new__(self._VECTORS)
        self.wv.adopt(saved.wv)
        self.vector_size, self.raw_vocab, self.lexicon, self._text_vectors = self.wv.vector_size, {}, None, None
        tables = (saved.array(name) for name in ("syn1neg", "syn1"))
        self.syn1neg, self.syn1 = (
            np.zeros((0, self.vector_size), np.float32)
            if each is None
            else each.reshape(len(each), self.vector_size)[: len(self.wv)]
            for each in tables
        )


def _marks(rows: np.ndarray) -> np.ndarray:
    """A number for each row, which shows whether the row was changed."""
    return np.asarray(rows @ np.sin(np.arange(1, rows.shape[1] + 1, dtype=np.float32)))
