"""A run's replicates (Antoniak and Mimno 2018): training those that are missing, and intervals from their spread."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cached_property
from threading import Event
from typing import TYPE_CHECKING, Any

import numpy as np
import psutil

from lexigraft.analysis.replicates.storage import Manifest, Storage
from lexigraft.console import counted, log, progress, quiet
from lexigraft.cores import threads_per_process
from lexigraft.errors import LexigraftError, require, require_range
from lexigraft.io.fingerprint import digest
from lexigraft.libraries import require_whole
from lexigraft.runs.run import Run
from lexigraft.runs.settings.skipgram import PairSettings, SkipGramSettings
from lexigraft.vectors.vectors import Vectors

if TYPE_CHECKING:
    from lexigraft.analysis.replicates.resampling import Resampling
    from lexigraft.corpus.corpus import Corpus

USUAL_COUNT = 20
PAPER = "Antoniak and Mimno (2018)"
_MOST = 1000
# The number under which the whole text's vectors are kept, if they had to be trained again.
_WHOLE_TEXT = 0
# A replicate in training holds about six tables of 32-bit numbers, and its own copy of the text.
_BYTES_PER_NUMBER, _BYTES_PER_WORD = 24, 12


class Replicates:
    """The text's own vectors, and `count` more that were trained on resamples of its documents or units.

    Nothing is trained until it is needed, so that a caller can check the user's words first.

    Args:
        run: The run.
        count: How many replicates to use. A stored one is never trained again.
        unit: A column whose values are resampled whole. None or `none` resamples documents.
        instead: What a refusal offers to do instead.
        text: The run's text, if the run cannot find it, as when it was trained on a DataFrame.
    """

    def __init__(self, run: Run, count: int, unit: str | None, instead: str, text: Any = None) -> None:
        from lexigraft.analysis.replicates.resampling import column_of, resampling_of

        require(isinstance(count, int | np.integer), f"replicates is a number, such as {USUAL_COUNT}, not {count!r}.")
        require_range("replicates", count, 2, _MOST + 1)
        obstacle = _obstacle(run)
        require(not obstacle, f"{run} cannot have replicates, because {obstacle}. {instead}")
        self._unit = unit = column_of(unit)
        self._run, self._count, self._storage, self._instead = run, int(count), Storage(run, unit), instead
        self._source: tuple[Corpus, Resampling] | None = None
        if corpus := _text_now(run) if text is None else _given_text(run, text):
            self._source = corpus, resampling_of(corpus, run.recipe, unit)
        manifest = _manifest_for(run, *self._source) if self._source else self._storage.manifest()
        if manifest is None:
            raise self._text_is_gone()
        self._manifest, self._counts = manifest, np.array(manifest.counts)
        self._storage.keep_private()

    @classmethod
    def of(cls, source: object, count: int | None, unit: str | None, instead: str, text: Any) -> "Replicates":
        """Return the replicates of the run that `source` stands for. With no `count`, the usual number is taken."""
        require_whole("Resampling")
        if (run := Run.of(source)) is None:
            name = source if isinstance(source, str | os.PathLike) else "This set of vectors"
            raise LexigraftError(f"{name} is not a run, so there is no text to resample for replicates. {instead}")
        return cls(run, USUAL_COUNT if count is None else count, unit, instead, text)

    def __len__(self) -> int:
        return self._count

    @cached_property
    def vectors(self) -> Vectors:
        """Return the vectors of the whole text, whose rows are in the order of every replicate's."""
        words = self._manifest.words
        if not self._manifest.changed:
            own = self._run.text_vectors
            return own if len(own) == len(words) else own.select(slice(len(words)))  # Without `<unk>`.
        log.info("So that they match their replicates, these vectors are from the text as it is now.")
        (rows,) = self._stored([_WHOLE_TEXT])
        return Vectors(words, rows, counts=self._counts, tokenizer=self._run.vocabulary([]).stored_tokenizer)

    def matrices(self) -> Iterator[np.ndarray]:
        """Yield each replicate's rows, of any length. A word that its resample lacks has zeros."""
        return self._stored(range(1, self._count + 1))

    def margins(self, values: np.ndarray, rows: Sequence[int] | None = None) -> np.ndarray:
        """Return half the width of a 95% interval, from `values` whose first axis is the replicates.

        That is Student's t times their standard deviation. A bootstrap of n units understates a variance by the factor
        (n - 1) / n, which is undone. A replicate that lacks a word has NaN, and so has the result where most do.

        Args:
            values: A row for each replicate.
            rows: The word that each column is about. A word that is used five times rests on at most five units.
        """
        from scipy.special import stdtrit

        uses = np.inf if rows is None else np.maximum(self._counts[list(rows)], 2)
        present, units = np.isfinite(values).sum(axis=0), np.minimum(self._manifest.effective_units, uses)
        freedom = np.maximum(present - 1, 1)
        variance = np.nansum((values - mean_of(values)) ** 2, axis=0) / freedom * units / (units - 1)
        margins = stdtrit(np.minimum(freedom, units - 1), 0.975) * np.sqrt(variance)
        return np.where(present >= max(2, self._count / 2), margins, np.nan)

    @property
    def summary(self) -> str:
        """Return the number of replicates and what was resampled, for a note."""
        return f"{counted(self._count, 'replicate')}, on resamples of the {self._manifest.units}"

    def sentences(self) -> list[str]:
        """Describe the replicates for a paper's methods."""
        changed = ["The text was then edited, and this analysis used vectors trained anew on the edited text."]
        return [
            *(changed if self._manifest.changed else []),
            f"The same model was trained on {self._count} bootstrap samples of the {self._manifest.units}, each "
            "drawn with replacement.",
        ]

    def _stored(self, numbers: Sequence[int]) -> Iterator[np.ndarray]:
        """Train those of these replicates that are missing, and yield the rows of each."""
        if self._missing(numbers):
            if self._source is None:
                raise self._text_is_gone()
            with self._storage.writing(self._manifest):
                if missing := self._missing(numbers):  # Another process may have trained them meanwhile.
                    self._train(missing, *self._source)
        for number in numbers:
            rows = self._storage.read(self._manifest, number)
            if rows is None:
                raise LexigraftError(f"A replicate in {self._storage.home} was removed while in use. Try again.")
            yield rows

    def _missing(self, numbers: Sequence[int]) -> list[int]:
        return [number for number in numbers if self._storage.read(self._manifest, number) is None]

    def _train(self, numbers: list[int], corpus: "Corpus", units: "Resampling") -> None:
        """Train several at once, each on one thread, and store each as soon as it is done."""
        from lexigraft.analysis.replicates.resampling import name_possible_units
        from lexigraft.analysis.replicates.training import train_replicate
        from lexigraft.randomness import derive_seed

        recipe, stop = self._run.recipe, Event()

        def train(number: int) -> tuple[int, np.ndarray]:
            sentences = units.sentences.values if number == _WHOLE_TEXT else units.draw(recipe.seed, number)
            seed = derive_seed(derive_seed(recipe.seed, number))  # Another than the draw's.
            with quiet():
                return number, train_replicate(corpus, sentences, recipe, seed, stop)

        if numbers != [_WHOLE_TEXT]:
            log.info("Training %s, to be kept in %s.", counted(len(numbers), "replicate"), self._storage.home)
            if not self._unit:
                name_possible_units(corpus)
        size = _BYTES_PER_NUMBER * len(corpus.words) * recipe.model.dim + _BYTES_PER_WORD * corpus.word_count
        threads = threads_per_process(getattr(recipe.model, "threads", None))
        pool = ThreadPoolExecutor(max(1, min(threads, psutil.virtual_memory().available // (2 * size))))
        try:
            with progress("Training replicates", len(numbers)) as advance:
                for done, future in enumerate(as_completed(pool.submit(train, number) for number in numbers), 1):
                    self._storage.write(self._manifest, *future.result())
                    advance(done)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)

    def _text_is_gone(self) -> LexigraftError:
        return LexigraftError(
            f"{self._run} does not hold these replicates, and they cannot be trained, since its text is gone or was "
            f"passed from memory. Name the text with --corpus, or in Python with corpus=. {self._instead}"
        )


def wants_replicates(count: int | None, unit: str | None, text: object) -> bool:
    """Return whether the user has asked for replicates, by their number or by an option that only they use."""
    implied = bool(unit) or text is not None
    require(count != 0 or not implied, "--unit and --corpus are for replicates, and cannot go with --replicates 0.")
    return bool(count) or implied


def mean_of(values: np.ndarray) -> np.ndarray:
    """Return the mean over the replicates that have a value, or 0 where none has."""
    return np.asarray(np.nansum(values, axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1))


def _obstacle(run: Run) -> str | None:
    """Return why the run's training cannot be repeated on a resample, if it cannot."""
    recipe = run.recipe
    data, model, trainer = recipe.data, recipe.model, recipe.trainer
    if not (isinstance(data, PairSettings) and isinstance(model, SkipGramSettings)):
        return "only skip-gram and CBOW train quickly enough"
    obstacles = {
        "it is unfinished (see `lexigraft train --resume`)": not run.folder.finished,
        "a lexicon took part in its training, which would hide how much the text varies": recipe.trains_with_lexicon,
        "it started from other vectors, whose text cannot be resampled": recipe.continue_from or model.pretrained,
        "it was trained on word pairs, which have no documents": recipe.corpus.format == "pairs",
        "its vectors are not those of words": model.vectors == "output" and data.contexts == "dependency",
        "trainer.max_steps cut its training short": trainer.max_steps > 0,
        "trainer.limit_train_batches left out a part of its text": trainer.limit_train_batches is not None,
        "checkpoint.select chose its epoch": recipe.checkpoint.select,
    }
    return next((obstacle for obstacle, holds in obstacles.items() if holds), None)


def _text_now(run: Run) -> "Corpus | None":
    """Return the run's text as it is now, with its parses if it is unchanged, or None if no copy is left."""
    if changed := run.text.changed()[1]:
        require(
            getattr(run.recipe.data, "contexts", None) == "window" or changed.annotation == "parse",
            f"{run} needs parses for its replicates, and its text has changed since it was parsed. Train it again.",
        )
        return changed.noted()
    try:
        return run.text.trained().noted()
    except LexigraftError:
        return None


def _given_text(run: Run, given: Any) -> "Corpus":
    """Cut a text as the run's was cut, and refuse it if it is another."""
    from lexigraft.runs.text import corpus_for, terms_of

    with quiet():
        corpus = corpus_for(given, run.recipe, run.identity["derived"], terms_of(run.folder))
    require(
        _is_trained_on(run, corpus),
        f"That is not the text that {run} was trained on, since its words' counts differ. Give the whole text, or "
        "train a run on this one.",
    )
    return corpus


def _is_trained_on(run: Run, corpus: "Corpus") -> bool:
    """Return whether this is the run's text. One whose terms were joined anew is known only by its words' counts."""
    if corpus.fingerprint == run.identity["inputs"]["corpus"]:
        return True
    own = run.text_vectors.vocabulary
    counts = [] if own.counts is None else own.counts.tolist()
    return own.words[: len(corpus.words)] == corpus.words and counts[: len(corpus.words)] == corpus.counts.tolist()


def _manifest_for(run: Run, corpus: "Corpus", units: "Resampling") -> Manifest:
    text = digest(run.identity["id"], corpus.fingerprint)
    return Manifest(
        text=text,
        key=digest(text, units.fingerprint),
        changed=not _is_trained_on(run, corpus),
        units=units.description,
        effective_units=units.effective_units,
        words=corpus.words,
        counts=corpus.counts.tolist(),
    )
