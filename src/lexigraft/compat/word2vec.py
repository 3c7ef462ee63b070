"""A stand-in for gensim 4's `Word2Vec`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from types import GeneratorType
from typing import TYPE_CHECKING, Any

import numpy as np

from lexigraft.compat.keyed_vectors import KeyedVectors
from lexigraft.compat.refusals import refuse_if
from lexigraft.compat.sentences import LONGEST_SENTENCE, Sentences, read_sentences
from lexigraft.compat.storage import State, Stored
from lexigraft.compat.stored_lexicons import restored_lexicons, stored_lexicons
from lexigraft.compat.vocabulary_rules import TrimRule, count_words, effective_min_count, is_kept
from lexigraft.cores import usable_cores
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.knowledge import Knowledge, LexiconInput
from lexigraft.lexicon.shelf import Shelf
from lexigraft.lexicon.spaced_lines import side_by_side
from lexigraft.specialization.grafting.settings import GraftSettings
from lexigraft.specialization.step import Step
from lexigraft.specialization.steps import make_step
from lexigraft.vectors.nearest import highest

if TYPE_CHECKING:
    from lexigraft.compat.epochs import Epochs

# One step of ours is as long as this many of gensim's jobs.
_JOBS_IN_A_STEP = 25
_OUTPUT_SHARE = 0.5
_SAVED = (
    "vector_size", "alpha", "window", "min_count", "max_vocab_size", "sample", "seed", "workers", "min_alpha", "sg",
    "hs", "negative", "ns_exponent", "cbow_mean", "epochs", "sorted_vocab", "batch_words", "compute_loss", "comment",
    "max_final_vocab", "shrink_windows", "corpus_count", "corpus_total_words", "effective_min_count", "train_count",
    "running_training_loss",
)  # fmt: skip


class CallbackAny2Vec:
    """Override any of these. gensim's own class serves as well."""

    def on_train_begin(self, model: Any) -> None: ...
    def on_epoch_begin(self, model: Any) -> None: ...
    def on_epoch_end(self, model: Any) -> None: ...
    def on_train_end(self, model: Any) -> None: ...


class Word2Vec(Stored):
    """gensim's arguments, with its defaults. `lexicon` is grafted onto the vectors after each `train`."""

    _VECTORS: type[KeyedVectors] = KeyedVectors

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
        seed: int = 1,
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
        lexicon: LexiconInput | None = None,
    ) -> None:
        refuse_if(hashfxn is not hash, "hashfxn. The seed alone decides the starting vectors")
        refuse_if(null_word, "null_word")
        self.vector_size, self.window, self.shrink_windows = vector_size, int(window), shrink_windows
        self.alpha, self.min_alpha, self.epochs = float(alpha), float(min_alpha), epochs
        self.min_count, self.max_vocab_size, self.max_final_vocab = min_count, max_vocab_size, max_final_vocab
        self.sg, self.hs, self.cbow_mean = int(sg), int(hs), int(cbow_mean)
        self.negative, self.ns_exponent, self.sample = int(negative), ns_exponent, sample
        self.seed, self.workers, self.batch_words = seed, int(workers), batch_words
        self.sorted_vocab, self.compute_loss, self.comment = sorted_vocab, bool(compute_loss), comment
        self.corpus_count = self.corpus_total_words = self.train_count = 0
        self.effective_min_count, self.running_training_loss = min_count, 0.0
        self.raw_vocab: dict[Any, int] = {}
        self.lexicon = lexicon
        self._check_settings()
        self.wv = self._new_vectors()
        self.syn1neg = np.zeros((0, vector_size), np.float32)
        self._text_vectors: np.ndarray | None = None
        if sentences is not None or corpus_file is not None:
            if isinstance(sentences, GeneratorType):
                raise TypeError("A generator can be read only once. Give a list, or an object that starts afresh.")
            read = read_sentences(sentences, corpus_file)
            self._scan(read, False, False, trim_rule)
            self._train(read, epochs, callbacks)
        else:
            refuse_if(trim_rule or callbacks, "trim_rule or callbacks here without sentences. Give them later")

    def __str__(self) -> str:
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}>"

    @property
    def layer1_size(self) -> int:
        return self.vector_size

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
        """`progress_per` spaces gensim's log lines, and none are written here."""
        self.min_count, self.sample = min_count or self.min_count, sample or self.sample
        self._scan(read_sentences(corpus_iterable, corpus_file), update, keep_raw_vocab, trim_rule)

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule = None,
        update: bool = False,
    ) -> None:
        if update and not len(self.wv):
            raise RuntimeError("There is no vocabulary to update. Call build_vocab without update first.")
        self.corpus_count, self.raw_vocab = corpus_count or 0, dict(word_freq) if keep_raw_vocab else {}
        self.effective_min_count = effective_min_count(word_freq, self.min_count, self.max_final_vocab)
        if not update:
            self.wv, self.syn1neg, self._text_vectors = self._new_vectors(), self.syn1neg[:0], None
        self._take_off_lexicon()
        wv, known = self.wv, len(self.wv)
        bar = self.effective_min_count
        wv.append_keys(word for word, seen in word_freq.items() if is_kept(word, seen, bar, trim_rule))
        added = np.array([word_freq.get(word, 0) for word in wv.index_to_key], np.int64)
        wv.expandos["count"] = wv.expandos.get("count", 0) + added
        if self.sorted_vocab and not update:
            wv.sort_by_descending_frequency()
        draws = np.random.default_rng([self.seed, known]).random((len(wv) - known, self.vector_size), np.float32)
        wv.vectors[known:] = (2 * draws - 1) / self.vector_size
        if len(wv.vectors_lockf) > 1:
            wv.vectors_lockf = np.pad(wv.vectors_lockf, (0, len(wv) - known), constant_values=1)
        self.syn1neg = np.pad(self.syn1neg, ((0, len(wv) - known), (0, 0)))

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
        """Returns how many words were trained on, and how many were read. The rate follows the true totals."""
        refuse_if(word_count or queue_factor != 2, "word_count or queue_factor")
        self._require_vocabulary()
        if total_examples is None and total_words is None:
            raise ValueError("Give total_examples or total_words, such as total_examples=model.corpus_count.")
        if epochs is None:
            raise ValueError("Give epochs, such as epochs=model.epochs.")
        self.alpha, self.min_alpha = start_alpha or self.alpha, end_alpha or self.min_alpha
        self.epochs, self.compute_loss = epochs, compute_loss
        return self._train(read_sentences(corpus_iterable, corpus_file), epochs, callbacks)

    def get_latest_training_loss(self) -> float:
        """Summed over the latest `train`, if it was asked to `compute_loss`."""
        return self.running_training_loss

    def predict_output_word(self, context_words_list: Iterable[Any], topn: int = 10) -> list[tuple[Any, Any]] | None:
        """The likeliest words between these contexts, with their probabilities, or None if no context is known."""
        rows = [self.wv.get_index(word) for word in context_words_list if self.wv.has_index_for(word)]
        if not rows:
            return None
        inputs = self.wv.vectors if self._text_vectors is None else self._text_vectors
        scores = self.syn1neg @ inputs[rows].mean(axis=0)
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        return [(self.wv.index_to_key[row], chances[row]) for row in highest(chances, topn)]

    def score(self, *args: Any, **kwargs: Any) -> None:
        refuse_if(True, "score(), which needs hierarchical softmax")

    def init_sims(self, replace: bool = False) -> None:
        self.wv.init_sims(replace)

    def reset_from(self, other_model: "Word2Vec") -> None:
        """Start afresh with another model's vocabulary."""
        counts = dict(zip(other_model.wv.index_to_key, other_model.wv.expandos["count"].tolist()))
        self.build_vocab_from_freq(counts, corpus_count=other_model.corpus_count, trim_rule=lambda *_: 2)

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        size = vocab_size or len(self.wv)
        table = 4 * size * self.vector_size
        parts = {**(report or {}), "vocab": 500 * size, "vectors": table, "syn1neg": table}
        return {**parts, "total": sum(parts.values())}

    def _check_settings(self) -> None:
        refuse_if(self.hs, "hierarchical softmax (hs=1). Use negative sampling: hs=0, negative=5")
        refuse_if(not (self.sg or self.cbow_mean), "the sum of contexts (cbow_mean=0). Use their mean")
        for name in ("vector_size", "window", "negative", "workers", "batch_words"):
            if getattr(self, name) < 1:
                raise ValueError(f"{name} must be at least 1, not {getattr(self, name)}.")

    def _require_vocabulary(self) -> None:
        if not len(self.wv):
            raise RuntimeError("you must first build vocabulary before training the model")

    def _new_vectors(self) -> KeyedVectors:
        return KeyedVectors(self.vector_size)

    def _scan(self, read: Sentences, update: bool, keep_raw_vocab: bool, trim_rule: TrimRule) -> None:
        counts = count_words(read, self.max_vocab_size, trim_rule)
        self.build_vocab_from_freq(counts, keep_raw_vocab, read.size, trim_rule, update)
        self.corpus_total_words = len(read.tokens)

    def _train(self, read: Sentences, epochs: int, callbacks: Sequence[Any]) -> tuple[int, int]:
        from lexigraft.compat.epochs import Epochs, Plan

        self._check_settings()
        self._require_vocabulary()
        if epochs < 1:
            raise ValueError(f"epochs must be at least 1, not {epochs}.")
        self._take_off_lexicon()
        wv, counts = self.wv, self.wv.expandos["count"]
        tokens = read.renumbered(wv.key_to_index)
        # A lexicon that cannot be used is refused before the training.
        step = None if self.lexicon is None else self._graft(tokens, read.offsets)
        plan = Plan(
            epochs=epochs,
            rates=(self.alpha, self.min_alpha),
            window=self.window,
            shortest=1 if self.shrink_windows else self.window,
            # From 1 on, gensim takes `sample` for the count above which words are thinned.
            sample=self.sample if (self.sample or 0) < 1 else self.sample * (3 + 5**0.5) / 2 / counts.sum(),
            negatives=self.negative,
            noise_power=self.ns_exponent,
            cbow=not self.sg,
            threads=min(self.workers, usable_cores()),
            step_words=_JOBS_IN_A_STEP * self.batch_words,
            seed=self.seed + self.train_count,
        )
        training = Epochs(plan, counts, wv.vectors, self.syn1neg, wv.vectors_lockf)
        self.running_training_loss = 0.0
        with self._sharing_tables(training):
            self._call(callbacks, "on_train_begin")
            for epoch in range(epochs):
                self._call(callbacks, "on_epoch_begin")
                loss = training.run(epoch, tokens, read.offsets)
                self.running_training_loss += loss if self.compute_loss else 0.0
                self._call(callbacks, "on_epoch_end")
        self.train_count += 1
        if step:
            text = wv.to_lexigraft().with_matrix(wv.vectors + np.float32(_OUTPUT_SHARE) * self.syn1neg)
            self._put_on_lexicon(step.apply(text, self.seed).matrix)
        self._call(callbacks, "on_train_end")
        return training.words_trained, epochs * len(tokens)

    def _graft(self, tokens: np.ndarray, offsets: np.ndarray) -> Step:
        vocabulary = self.wv.to_lexigraft().vocabulary
        goes_on = np.ones(len(tokens), bool)
        goes_on[offsets[1:] - 1] = False
        knowledge = Knowledge(shelf=Shelf(partial(side_by_side, vocabulary, tokens, goes_on))).naming(self.lexicon)
        knowledge.require_more_than_terms()
        self.lexicon = knowledge.as_given()
        return make_step(GraftSettings(wordnet="never"), vocabulary, knowledge)

    def _call(self, callbacks: Sequence[Any], event: str) -> None:
        for callback in callbacks:
            getattr(callback, event)(self)

    @contextmanager
    def _sharing_tables(self, training: "Epochs") -> Iterator[None]:
        """Callbacks see the vectors as they are trained."""
        self.wv.vectors, self.syn1neg = training.inputs, training.outputs
        try:
            yield
        finally:
            self.wv.vectors, self.syn1neg = training.inputs.copy(), training.outputs.copy()

    def _put_on_lexicon(self, grafted: np.ndarray) -> None:
        self._text_vectors, self.wv.vectors = self.wv.vectors, grafted

    def _take_off_lexicon(self) -> None:
        """Training goes on from what the text taught, so that the lexicon is added only once."""
        if self._text_vectors is not None:
            self.wv.vectors, self._text_vectors = self._text_vectors, None

    def state(self) -> State:
        own = {"syn1neg": self.syn1neg, "text_vectors": self._text_vectors, "lexicons": stored_lexicons(self.lexicon)}
        return {**self.wv.state(), **own, "settings": {name: getattr(self, name) for name in _SAVED}}

    def restore(self, state: Mapping[str, Any]) -> None:
        vars(self).update({name: state["settings"][name] for name in _SAVED})
        self.syn1neg, self._text_vectors, self.raw_vocab = state["syn1neg"], state["text_vectors"], {}
        self.lexicon = restored_lexicons(state["lexicons"])
        self.wv = object.__new__(self._VECTORS)
        self.wv.restore(state)
