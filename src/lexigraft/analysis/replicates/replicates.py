"""A run's bootstrap replicates (Antoniak and Mimno 2018), trained on demand, and the intervals that they give."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cached_property
from threading import Event
from typing import TYPE_CHECKING, Any

import numpy as np
import psutil

from lexigraft.analysis.replicates.storage import Manifest, Storage
from lexigraft.console import log, pluralize, progress, quiet
from lexigraft.cores import threads_per_process
from lexigraft.errors import LexigraftError, require, require_range
from lexigraft.io.fingerprint import digest
from lexigraft.libraries import require_full_install
from lexigraft.runs.run import Run
from lexigraft.runs.settings.skipgram import PairSettings, SkipGramSettings
from lexigraft.vectors.vectors import Vectors

if TYPE_CHECKING:
    from lexigraft.analysis.replicates.resampling import Resampling
    from lexigraft.corpus.corpus import Corpus

DEFAULT_COUNT = 20
PAPER = "Antoniak and Mimno (2018)"
_MAX_REPLICATES = 1000
# The replicate number under which the whole text's vectors are stored, if they had to be retrained.
_WHOLE_TEXT = 0
# A replicate in training holds about six tables of 32-bit numbers, and its own copy of the text.
_BYTES_PER_NUMBER, _BYTES_PER_WORD = 24, 12


class Replicates:
    """A run's text-only vectors, and `count` more sets that are trained on resamples of its documents or units.

    Nothing is trained until it is needed, so that a caller can check the user's words first.

    Args:
        run: The run.
        count: How many replicates to use. A stored one is never trained again.
        unit: A column whose values are resampled whole. None or `none` resamples documents.
        instead: A sentence that error messages end with, to say what the user can do instead.
        text: The run's text, if the run cannot find it, as when it was trained on a DataFrame.
    """

    def __init__(self, run: Run, count: int, unit: str | None, instead: str, text: Any = None) -> None:
        from lexigraft.analysis.replicates.resampling import build_resampling, unit_column

        require(
            isinstance(count, int | np.integer), f"replicates must be a number, such as {DEFAULT_COUNT}, not {count!r}."
        )
        require_range("replicates", count, 2, _MAX_REPLICATES + 1)
        obstacle = _why_not_repeatable(run)
        require(not obstacle, f"{run} cannot have replicates, because {obstacle}. {instead}")
        self._unit = unit = unit_column(unit)
        self._run, self._count, self._storage, self._instead = run, int(count), Storage(run, unit), instead
        self._source: tuple[Corpus, Resampling] | None = None
        if corpus := _current_corpus(run) if text is None else _prepare_given_text(run, text):
            self._source = corpus, build_resampling(corpus, run.recipe, unit)
        manifest = _build_manifest(run, *self._source) if self._source else self._storage.manifest()
        if manifest is None:
            raise self._missing_text_error()
        self._manifest, self._counts = manifest, np.array(manifest.counts)
        self._storage.keep_private()

    @classmethod
    def of(cls, source: object, count: int | None, unit: str | None, instead: str, text: Any) -> "Replicates":
        """Return the replicates of the run that `source` refers to, or raise an error if it is not a run.

        A `count` of None means 20. The other arguments are those of the class.
        """
        require_full_install("Resampling")
        if (run := Run.of(source)) is None:
            name = source if isinstance(source, str | os.PathLike) else "This set of vectors"
            raise LexigraftError(f"{name} is not a run, so there is no text to resample for replicates. {instead}")
        return cls(run, DEFAULT_COUNT if count is None else count, unit, instead, text)

    def __len__(self) -> int:
        return self._count

    @cached_property
    def vectors(self) -> Vectors:
        """Return the text-only vectors of the whole text, with rows in the same order as every replicate's.

        If the text has changed since the run, they are retrained on the current text.
        """
        words = self._manifest.words
        if not self._manifest.changed:
            own = self._run.text_vectors
            return own if len(own) == len(words) else own.select(slice(len(words)))  # Without `<unk>`.
        log.info("The text has changed since the run, so vectors retrained on the current text are used.")
        (rows,) = self._load_or_train([_WHOLE_TEXT])
        return Vectors(words, rows, counts=self._counts, tokenizer=self._run.vocabulary([]).stored_tokenizer)

    def matrices(self) -> Iterator[np.ndarray]:
        """Yield each replicate's matrix, after training any that are missing.

        Only a row's direction is meaningful. A word that is too rare in a resample has a zero row.
        """
        return self._load_or_train(range(1, self._count + 1))

    def margins(self, values: np.ndarray, rows: Sequence[int] | None = None) -> np.ndarray:
        """Return the half-width of a 95% interval for each column of `values`.

        That is Student's t times the standard deviation over the replicates. A bootstrap of n units understates a
        variance by the factor (n - 1) / n, which is corrected. NaN marks a replicate that lacks a word, and the result
        is NaN where most replicates do.

        Args:
            values: A row for each replicate.
            rows: The vocabulary row of each column's word. A word with five occurrences counts as at most five units.
        """
        from scipy.special import stdtrit

        uses = np.inf if rows is None else np.maximum(self._counts[list(rows)], 2)
        present, units = np.isfinite(values).sum(axis=0), np.minimum(self._manifest.effective_units, uses)
        freedom = np.maximum(present - 1, 1)
        variance = np.nansum((values - nanmean_or_zero(values)) ** 2, axis=0) / freedom * units / (units - 1)
        margins = stdtrit(np.minimum(freedom, units - 1), 0.975) * np.sqrt(variance)
        return np.where(present >= max(2, self._count / 2), margins, np.nan)

    @property
    def summary(self) -> str:
        """Return a phrase for messages, such as "20 replicates, on resamples of the 65 documents"."""
        return f"{pluralize(self._count, 'replicate')}, on resamples of the {self._manifest.units}"

    def sentences(self) -> list[str]:
        """Return the sentences that describe the replicates in a methods paragraph."""
        changed = ["The text was then edited, and this analysis used vectors trained anew on the edited text."]
        return [
            *(changed if self._manifest.changed else []),
            f"The same model was trained on {self._count} bootstrap samples of the {self._manifest.units}, each "
            "drawn with replacement.",
        ]

    def _load_or_train(self, numbers: Sequence[int]) -> Iterator[np.ndarray]:
        """Yield the stored matrix of each replicate in `numbers`, after training any that are missing."""
        if self._missing_numbers(numbers):
            if self._source is None:
                raise self._missing_text_error()
            with self._storage.writing(self._manifest):
                if missing := self._missing_numbers(numbers):  # Another process may have trained them meanwhile.
                    self._train(missing, *self._source)
        for number in numbers:
            rows = self._storage.read(self._manifest, number)
            if rows is None:
                raise LexigraftError(f"A replicate in {self._storage.home} was removed while in use. Try again.")
            yield rows

    def _missing_numbers(self, numbers: Sequence[int]) -> list[int]:
        """Return the replicate numbers that have no valid file in storage."""
        return [number for number in numbers if self._storage.read(self._manifest, number) is None]

    def _train(self, numbers: list[int], corpus: "Corpus", units: "Resampling") -> None:
        """Train the replicates in `numbers` in parallel, each on one thread, and store each as soon as it is done."""
        from lexigraft.analysis.replicates.resampling import suggest_unit_columns
        from lexigraft.analysis.replicates.training import train_replicate
        from lexigraft.randomness import derive_seed

        recipe, stop = self._run.recipe, Event()

        def train(number: int) -> tuple[int, np.ndarray]:
            """Draw one replicate's resample and train on it. Return its number and its matrix."""
            sentences = units.sentences.values if number == _WHOLE_TEXT else units.draw(recipe.seed, number)
            seed = derive_seed(derive_seed(recipe.seed, number))  # Differs from the resampling seed.
            with quiet():
                return number, train_replicate(corpus, sentences, recipe, seed, stop)

        if numbers != [_WHOLE_TEXT]:
            log.info("Training %s, to be kept in %s.", pluralize(len(numbers), "replicate"), self._storage.home)
            if not self._unit:
                suggest_unit_columns(corpus)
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

    def _missing_text_error(self) -> LexigraftError:
        """Return the error for replicates that cannot be trained because the run's text is unavailable."""
        return LexigraftError(
            f"{self._run} lacks these replicates, and they cannot be trained, because its text is gone or was "
            f"passed from memory. Name the text with --corpus, or in Python with corpus=. {self._instead}"
        )


def wants_replicates(count: int | None, unit: str | None, text: object) -> bool:
    """Return whether the user asked for replicates, by a count or by giving a `unit` or a `text`.

    Raises an error if either is given with a count of 0.
    """
    implied = bool(unit) or text is not None
    require(count != 0 or not implied, "--unit and --corpus are for replicates, and cannot go with --replicates 0.")
    return bool(count) or implied


def nanmean_or_zero(values: np.ndarray) -> np.ndarray:
    """Return each column's mean, ignoring NaN, or 0 for a column that has only NaN."""
    return np.asarray(np.nansum(values, axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1))


def _why_not_repeatable(run: Run) -> str | None:
    """Return the reason why the run's training cannot be repeated on a resample, or None if it can."""
    recipe = run.recipe
    data, model, trainer = recipe.data, recipe.model, recipe.trainer
    if not (isinstance(data, PairSettings) and isinstance(model, SkipGramSettings)):
        return "only skip-gram and CBOW are fast enough to retrain many times"
    obstacles = {
        "it is unfinished (see `lexigraft train --resume`)": not run.folder.finished,
        "a lexicon took part in its training, which would hide how much the text varies": recipe.trains_with_lexicon,
        "it started from other vectors, whose text cannot be resampled": recipe.continue_from or model.pretrained,
        "it was trained on word pairs, which have no documents": recipe.corpus.format == "pairs",
        "its vectors are for dependency contexts and not for words": model.vectors == "output"
        and data.contexts == "dependency",
        "trainer.max_steps cut its training short": trainer.max_steps > 0,
        "trainer.limit_train_batches left out a part of its text": trainer.limit_train_batches is not None,
        "checkpoint.select chose its epoch": recipe.checkpoint.select,
    }
    return next((obstacle for obstacle, holds in obstacles.items() if holds), None)


def _current_corpus(run: Run) -> "Corpus | None":
    """Return the current version of the run's corpus, or None if no copy is left.

    Raises an error if training needs dependency parses and the text has changed since it was parsed.
    """
    if changed := run.text.changed()[1]:
        require(
            getattr(run.recipe.data, "contexts", None) == "window" or changed.annotation == "parse",
            f"{run} needs parses for its replicates, and its text has changed since it was parsed. Train it again.",
        )
        return changed.register_as_input()
    try:
        return run.text.trained().register_as_input()
    except LexigraftError:
        return None


def _prepare_given_text(run: Run, given: Any) -> "Corpus":
    """Tokenize a given text with the run's settings, and raise an error if it is not the run's training text."""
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
    """Return whether `corpus` is the run's training text, by its fingerprint or else by its words and their counts.

    The fingerprint differs if multi-word terms were joined again.
    """
    if corpus.fingerprint == run.identity["inputs"]["corpus"]:
        return True
    own = run.text_vectors.vocabulary
    counts = [] if own.counts is None else own.counts.tolist()
    return own.words[: len(corpus.words)] == corpus.words and counts[: len(corpus.words)] == corpus.counts.tolist()


def _build_manifest(run: Run, corpus: "Corpus", units: "Resampling") -> Manifest:
    """Build the manifest that identifies replicates of this run, corpus and resampling units."""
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
