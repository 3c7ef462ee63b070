"""Training one replicate by a run's recipe, on one thread and without Lightning, so that a seed fixes the result."""

import math
from contextlib import AbstractContextManager, nullcontext
from threading import Event

import numpy as np
import torch

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.counting import token_counts
from lexigraft.corpus.splits import token_positions
from lexigraft.errors import require
from lexigraft.kernels.engine import PairBatch, WindowBatch, count_predictions
from lexigraft.kernels.noise import noise_distribution
from lexigraft.kernels.numba_engine import NumbaEngine
from lexigraft.kernels.settings import FEWEST_STEPS, EngineSettings, falling_rate
from lexigraft.kernels.subwords import Subwords, SubwordTables
from lexigraft.kernels.tiles import padded_table
from lexigraft.models.word2vec.sources import PairSources
from lexigraft.randomness import derive_seed
from lexigraft.runs.recipe import Recipe
from lexigraft.runs.settings.skipgram import PairSettings, SkipGramSettings
from lexigraft.text.ngrams import NgramIndex
from lexigraft.vectors.trained import skipgram_vectors

_SENTENCES_AT_ONCE = 20_000


class Resample(Corpus):
    """An in-memory corpus of selected sentences of another corpus, with repeats allowed. The words keep their ids."""

    def __init__(self, corpus: Corpus, sentences: np.ndarray) -> None:
        """Copy the tokens of the sentences whose indices are `sentences`, in that order, and count the words again."""
        vars(self).update(vars(corpus))
        self.offsets = np.append(0, np.cumsum(np.diff(corpus.offsets)[sentences]))
        self._sentence_count, self.word_count = len(sentences), int(self.offsets[-1])
        self.columns = {name: np.empty(self.word_count, column.dtype) for name, column in corpus.columns.items()}
        for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
            places, _ = token_positions(corpus.offsets, sentences[start : start + _SENTENCES_AT_ONCE])
            for name, column in self.columns.items():
                column[self.offsets[start] :][: len(places)] = corpus.columns[name][places]
        self.counts = _count_words(self)


def train_replicate(corpus: Corpus, sentences: np.ndarray, recipe: Recipe, seed: int, stop: Event) -> np.ndarray:
    """Train word2vec vectors on the sentences with these indices, and return a row for each word of the corpus.

    A word that is too rare in those sentences gets a zero row. Setting `stop` raises InterruptedError.
    """
    data, model = recipe.data, recipe.model
    assert isinstance(data, PairSettings) and isinstance(model, SkipGramSettings)
    text = Resample(corpus, sentences)
    trainer = _Trainer(PairSources(text, data), model, data.window, seed)
    # Wide windows get fewer words in a step, as they do in the run.
    steps = math.ceil(text.word_count / data.batch_words * max(1, data.window / 5))
    steps, epochs = min(len(text), max(steps, FEWEST_STEPS)), recipe.trainer.max_epochs
    for epoch in range(epochs):
        order = np.random.default_rng(derive_seed(seed, epoch)).permutation(len(text))
        for step, part in enumerate(np.array_split(order, steps)):
            if stop.is_set():
                raise InterruptedError
            trainer.step(part, epoch * steps + step, epochs * steps)
    rows = trainer.vectors()[: len(corpus.words)]
    require(np.isfinite(rows).all(), "A replicate's training diverged. Train with a lower model.learning_rate.")
    kept = text.counts >= np.clip(_count_words(corpus), 1, recipe.corpus.min_count)
    if model.center and kept.any():
        rows -= rows[kept].mean(axis=0)
    rows[~kept] = 0
    return rows


def _count_words(text: Corpus) -> np.ndarray:
    """Count each word of the vocabulary, including its occurrences inside multi-word terms."""
    counts = token_counts(text.columns["tokens"], len(text.words))
    # The longest come first, since a term's part may be a shorter term.
    for term in sorted(text.terms, key=lambda term: -len(term.key)):
        if (row := text.vocabulary.exact(term.key)) is not None:
            for part in map(text.vocabulary.exact, term.parts):
                if part is not None:
                    counts[part] += counts[row]
    return counts


class _Trainer:
    """The embedding tables of skip-gram or CBOW, and the engine that updates them."""

    def __init__(self, sources: PairSources, model: SkipGramSettings, window: int, seed: int) -> None:
        """Build a single-threaded Numba engine and random starting tables, plus n-gram tables for subwords."""
        self._sources, self._model, self._seed, self._cbow = sources, model, seed, model.objective == "cbow"
        words, contexts, first = sources.vocabulary.words, sources.vocabulary.contexts, model.learning_rate
        self._rates = first, first if model.schedule == "constant" else min(first, model.final_learning_rate)
        settings = EngineSettings(
            noise=noise_distribution(sources.vocabulary.context_counts, model.noise_power),
            negatives=model.negatives,
            share_negatives=model.share_negatives,
            rate=first,
            partition=None,
            threads=1,
            deterministic=False,  # A single thread is already deterministic.
            batch_size=None,
            cbow=self._cbow,
            last_rate=self._rates[1],
        )
        self._engine = NumbaEngine(settings)
        self._takes_windows = sources.has_only_windows and self._engine.takes_windows(window)
        self._inputs, self._outputs = padded_table(len(words), model.dim), padded_table(len(contexts), model.dim)
        generator = np.random.default_rng(seed)
        for table in (self._inputs, self._outputs) if model.start == "thesis" else (self._inputs,):
            table[:, : model.dim] = (generator.random((len(table), model.dim), np.float32) - 0.5) * (2 / model.dim)
        self._subwords: tuple[Subwords, SubwordTables] | None = None
        if model.subwords:
            index = NgramIndex(words, model.min_ngram, model.max_ngram)
            own, ngrams = padded_table(len(words), model.dim), padded_table(max(1, len(index)), model.dim)
            own[:] = self._inputs
            self._subwords = Subwords(index.own, 1), SubwordTables(self._inputs, own, ngrams)

    def step(self, sentences: np.ndarray, step: int, steps: int) -> None:
        """Run one update on these sentences, at the scheduled learning rate for `step` out of `steps`."""
        rate, seed = falling_rate(*self._rates, step, steps), derive_seed(self._seed, step, 0)
        batch: PairBatch | WindowBatch
        if self._takes_windows:
            batch = WindowBatch(self._sources.windows(sentences, seed))
        else:
            batch = PairBatch(*map(torch.from_numpy, self._sources.augmented(sentences, seed)))
        with self._updating_ngrams(batch, rate):
            inputs, outputs = torch.from_numpy(self._inputs), torch.from_numpy(self._outputs)
            self._engine.step(inputs, outputs, batch, rate, derive_seed(self._seed, step, 1))

    def vectors(self) -> np.ndarray:
        """Return the word vectors that `model.vectors` selects, such as the input table, without centring them."""
        if self._subwords:
            self._subwords[0].compose_all(self._subwords[1])
        model, vocabulary = self._model, self._sources.vocabulary
        tables = self._inputs[:, : model.dim], self._outputs[:, : model.dim]
        chosen = skipgram_vectors(
            model.vectors, vocabulary.words, vocabulary.contexts, *tables, False, model.output_share
        )
        return np.asarray(chosen.matrix)

    def _updating_ngrams(self, batch: PairBatch | WindowBatch, rate: float) -> AbstractContextManager[None]:
        """Return a context manager in which a step also updates its words' character n-grams, if there are any."""
        if not self._subwords:
            return nullcontext()
        moved = (batch.context if self._cbow else batch.focus).numpy()
        share = float(count_predictions(batch, self._cbow)) / max(1, len(moved))  # CBOW's contexts share a step.
        return self._subwords[0].around(self._subwords[1], np.bincount(moved), rate * share)
