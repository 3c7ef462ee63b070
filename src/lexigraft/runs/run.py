"""The `Run` class, which opens a stored run, and `load_vectors`, which loads vectors from any source."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lexigraft.console import log, quiet
from lexigraft.errors import LexigraftError, require
from lexigraft.io.checkpoint_arrays import read_arrays
from lexigraft.io.file_options import file_name, split_encoding
from lexigraft.io.fingerprint import content_digest
from lexigraft.io.guard import note_inputs
from lexigraft.io.sources import PathLike
from lexigraft.io.upgrades import RUN, RUN_VOCABULARY
from lexigraft.lexicon.cache import LexiconCache
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.spaced_lines import Evidence, vocabulary_evidence
from lexigraft.libraries import explain_missing_libraries
from lexigraft.runs.folder import RunFolder, locate_vectors
from lexigraft.runs.lexicons import knowledge_files, knowledge_names, knowledge_of, open_lexicons, relocate_files
from lexigraft.runs.recipe import Recipe, load_recipe, stored_recipe
from lexigraft.runs.settings.trainer import device_of
from lexigraft.specialization.distill import DistillSettings
from lexigraft.specialization.grafting.settings import GraftSettings
from lexigraft.specialization.spaces import rotation_onto
from lexigraft.specialization.step import Step
from lexigraft.specialization.steps import make_step
from lexigraft.text.stored_tokenizers import stored_tokenizer
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.formats.checkpoint import checkpoint_vectors
from lexigraft.vectors.formats.detection import finish_writing, read_vectors, zip_names
from lexigraft.vectors.sources import HasKeyedVectors, as_vectors, select_rows
from lexigraft.vectors.trained import Table
from lexigraft.vectors.vectors import Vectors, require_finite

if TYPE_CHECKING:
    from lexigraft.corpus.corpus import Corpus
    from lexigraft.runs.text import RunText

RunInput = PathLike | Vectors
"""A run's path, a `Run`, which is a path too, or the vectors that `train` returned."""
VectorsInput = RunInput | HasKeyedVectors


class Run:
    """A run that `train` stored. Each part is read when it is first used.

    Every function that takes a run's path takes a `Run` too.

    Args:
        run: The run's folder, or the vectors that `train` returned.
    """

    def __init__(self, run: RunInput) -> None:
        folder = _folder_of(run)
        if folder is None:
            raise LexigraftError(f"{str(run)[:200]} is not a run. Name the folder that `lexigraft train` wrote.")
        self.folder, self.path, self.identity = folder, folder.path, folder.identity()
        if isinstance(run, Vectors):
            self.vectors = run
        self.note_files()

    @classmethod
    def of(cls, source: object) -> "Run | None":
        """Return the run for a path, a `Run` or the vectors that `train` returned, or None if `source` is not a run."""
        if isinstance(source, Run):
            source.note_files()
            return source
        return cls(source) if isinstance(source, str | os.PathLike | Vectors) and _folder_of(source) else None

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    __str__ = __fspath__

    def __repr__(self) -> str:
        return f"Run({os.fspath(self)!r})"

    @cached_property
    def vectors(self) -> Vectors:
        """Return the final vectors. An unfinished run gives those of its checkpoint, after the recipe's steps."""
        return self.attach_to_vectors(self.read_vectors())

    @cached_property
    def text_vectors(self) -> Vectors:
        """Return the vectors that training itself gave, before any step added a lexicon to them."""
        return self.read_checkpoint(None, with_steps=False) if self.recipe.specialize else self.read_vectors()

    @property
    def corpus(self) -> "Corpus":
        """Return the run's text as it is now.

        It warns if the source has changed since training, or if the source is gone and a stored copy is used.
        """
        with explain_missing_libraries("A run's text"):
            return self.text.current()

    @cached_property
    def recipe(self) -> Recipe:
        """Return every setting, as in `recipe.model.dim`.

        Its file names point to the current locations of the files that the run read.
        """
        return relocate_files(self._stored_recipe, self.folder, self.identity)

    @cached_property
    def lexicons(self) -> list[Lexicon]:
        """Return the lexicons that the run used, with WordNet if that was grafted on."""
        knowledge = knowledge_of(self.recipe)
        with quiet():
            lexicons = open_lexicons(self.recipe, knowledge)
            for step in self.recipe.specialize:
                if isinstance(step, GraftSettings):
                    lexicons += step.knowledge(knowledge).add_wordnet(step.wordnet, self.vocabulary()).whole
        return list(dict.fromkeys(lexicons))

    @cached_property
    def metrics(self) -> dict[str, Any]:
        """Return the content of `metrics.json`: the epochs, the scores and the verdict."""
        return self.folder.metrics()

    @property
    def lexicon_names(self) -> list[str]:
        """Return the names of the lexicons and dictionaries that shaped the final vectors."""
        if (recorded := self.metrics.get("lexicons")) is not None:
            return list(recorded)
        try:
            return list(dict.fromkeys(file_name(each.reading.name) for each in self.lexicons))
        except LexigraftError:  # An early release recorded no names, and a lexicon's file is gone.
            return [Path(name).name for name in knowledge_names(self.recipe)]

    def names_of_lexicons(self, with_steps: bool) -> list[str]:
        """Return the names of the lexicons that shaped the final vectors or, without `with_steps`, the trained ones.

        The list is empty if `with_steps` is false and training itself used no lexicon.
        """
        return self.lexicon_names if with_steps or self.recipe.trains_with_lexicon else []

    @cached_property
    def text(self) -> "RunText":
        """Return the `RunText` that locates and opens this run's text."""
        from lexigraft.runs.text import RunText

        return RunText(self.folder, self.identity, lambda: self.recipe)

    def vocabulary(self, words: list[str] | None = None) -> Vocabulary:
        """Return a `Vocabulary` of `words`, or else of all the run's words, with the run's counts and tokeniser."""
        file = self.folder.vocabulary
        if not file.is_file():
            tokenizer = self._stored_recipe.corpus.make_tokenizer()
            return Vocabulary(self.text_vectors.words if words is None else words, None, tokenizer)
        content = RUN_VOCABULARY.read(file)
        counts, tokenizer = content.get("counts", {}), stored_tokenizer(content.get("tokenizer"), file)
        return Vocabulary.counted(list(counts) if words is None else words, counts, tokenizer)

    def read_vectors(self, limit: int | None = None, vocabulary: Iterable[str] | None = None) -> Vectors:
        """Read a new copy of the final vectors, keeping only the first `limit` rows or the words in `vocabulary`.

        A run without a vector file gives its checkpoint's vectors.
        """
        if not self.folder.vectors.is_file():
            return select_rows(self.read_checkpoint(None), str(self), limit, vocabulary)
        vectors = read_vectors(self.folder.vectors, limit=limit, vocabulary=vocabulary)
        vectors.partition, vectors.summed = self.metrics.get("partition"), bool(self.metrics.get("summed"))
        vectors.vocabulary = self.vocabulary(vectors.words)
        return vectors

    def read_checkpoint(self, table: Table | None, with_steps: bool = True) -> Vectors:
        """Read one of skip-gram's tables, or else the model's vectors, from the run's best or last checkpoint.

        Without a `table`, the recipe's steps are applied unless `with_steps` is false. It warns if the run is
        unfinished.
        """
        if not self.folder.last.is_file():
            lack = "its checkpoint is gone" if self.folder.finished else "it has no checkpoint yet"
            raise LexigraftError(f"These vectors cannot be read from {self}: {lack}. See `lexigraft train --resume`.")
        if not self.folder.finished:
            log.warning("%s is unfinished, so its checkpoint is used.", self)
        return _checkpoint_vectors(self.folder.result_checkpoint, table, with_steps)

    def attach_to_vectors(self, vectors: Vectors) -> Vectors:
        """Record this run's path and id on `vectors` and return them, so that functions accept them as the run."""
        vectors.run = os.path.abspath(self.path), self.identity["id"]
        return vectors

    def lexicon_cache(self, evidence: Evidence | None) -> LexiconCache:
        """Return a new lexicon cache that parses the run's lexicons in the formats that the run used."""
        return LexiconCache(evidence, self._stored_recipe.lexicon_formats)

    @cached_property
    def _stored_recipe(self) -> Recipe:
        """Load the recipe from the run's `config.yaml`, with its file names as they were stored."""
        return load_recipe(self.folder.config)

    def note_files(self) -> None:
        """Register the run's files as inputs of the current command.

        The command then does not overwrite them, and makes its outputs as private as they are.
        """
        note_inputs(file for file in self.folder.files() if file != self.folder.report)


def load_vectors(
    source: VectorsInput,
    *,
    limit: int | None = None,
    vocabulary: Iterable[str] | None = None,
    table: Table | None = None,
    text_alone: bool = False,
    encoding: str | None = None,
    replace_errors: bool = False,
) -> Vectors:
    """Load word vectors. A file is streamed, so only the rows kept take memory.

    Args:
        source: A vector file, a run, a checkpoint, `KeyedVectors`, `google-news-sample`, or a name that gensim
            downloads.
        limit: Keep only this many first rows.
        vocabulary: Keep only the keys that match these words, ignoring case.
        table: The input vectors of a skip-gram run or checkpoint, its output vectors, or their sum. Without one,
            the recipe's steps are applied to a checkpoint or an unfinished run.
        text_alone: Load a run's vectors as trained on the text, before any step added a lexicon.
        encoding: The encoding of a file that is not UTF-8.
        replace_errors: Replace bytes that are not valid in a key.
    """
    run = Run.of(source)
    if text_alone:
        if run is None:
            raise LexigraftError(f"{source} is not a run, so it has no vectors from the text alone.")
        require(
            not run.recipe.trains_with_lexicon,
            f"A lexicon took part in the training of {run}, so it has no vectors from the text alone. Drop text_alone.",
        )
        if not table:
            return select_rows(run.text_vectors, str(run), limit, vocabulary)
    if run and table:
        return select_rows(run.read_checkpoint(table), str(run), limit, vocabulary)
    if not isinstance(source, str | os.PathLike):
        require(table is None, "Only a run or a checkpoint has input and output tables.")
        vectors = as_vectors(source)
        if not np.isfinite(vectors.matrix.sum(dtype=np.float64)):
            for words, rows in vectors.blocks():
                require_finite(words, rows, "The vectors cannot be used")
        return select_rows(vectors, "The vectors", limit, vocabulary)
    if run:
        return run.vectors if limit is None and vocabulary is None else run.read_vectors(limit, vocabulary)
    source, encoding = split_encoding(source, encoding)
    finish_writing(Path(source).expanduser())
    path = locate_vectors(source)
    if any(name.endswith("data.pkl") for name in zip_names(path)):
        return select_rows(_checkpoint_vectors(path, table), source, limit, vocabulary)
    require(table is None, f"{source} is a vector file. Only a run or a checkpoint has input and output tables.")
    return read_vectors(path, limit=limit, vocabulary=vocabulary, encoding=encoding, replace_errors=replace_errors)


def corpus_of(run: RunInput) -> "Corpus":
    """Return the corpus that a run was trained on. If it is gone, it is prepared again from the text.

    Args:
        run: The run's folder.
    """
    return run_with_text(run).text.trained()


def run_with_text(source: object) -> Run:
    """Return the run for `source`. If it is not a run, raise an error that asks for `--corpus`."""
    if (run := Run.of(source)) is None:
        raise LexigraftError(f"{str(source)[:200]} is not a run, so its text is not known. Name the --corpus.")
    return run


def knowledge_for_vectors(
    vocabulary: Vocabulary, run: Run | None, encoding: str | None, evidence: Evidence | None = None
) -> Knowledge:
    """Build the `Knowledge` for a command that works on existing vectors, in their vocabulary's language.

    If the vectors come from a `run`, lexicons are parsed in the formats that the run used.
    """
    evidence = evidence or vocabulary_evidence(vocabulary)
    return Knowledge(
        vocabulary.tokenizer.language, encoding, run.lexicon_cache(evidence) if run else LexiconCache(evidence)
    )


def make_steps(
    recipe: Recipe, vocabulary: Vocabulary, knowledge: Knowledge, corpus: "Callable[[], Corpus]"
) -> list[Step]:
    """Build the steps that follow a recipe's training. By default, a `distill` teacher uses the trainer's device."""
    device = device_of(recipe.trainer)
    settings = [
        replace(step, teacher_device=step.teacher_device or device) if isinstance(step, DistillSettings) else step
        for step in recipe.specialize
    ]
    return [make_step(each, vocabulary, knowledge, corpus, load_vectors) for each in settings]


def apply_steps(trained: Vectors, recipe: Recipe, steps: list[Step]) -> Vectors:
    """Apply the steps in order to the trained vectors, and return the run's final vectors.

    With `model.freeze`, the earlier run's words get exactly their earlier vectors, and the new words are rotated into
    that space.
    """
    vectors = trained
    for step in steps:
        vectors = step.apply(vectors, recipe.seed)
    if not (recipe.continue_from and recipe.model.freeze):
        return vectors
    earlier = load_vectors(recipe.continue_from)
    rows = np.array([vectors.vocabulary.exact(word) for word in earlier.words], np.int64)
    matrix = vectors.matrix @ rotation_onto(vectors.matrix[rows], earlier.matrix)
    matrix[rows] = earlier.matrix
    return vectors.with_matrix(matrix, vectors.partition)


def _folder_of(source: RunInput) -> RunFolder | None:
    """Return the run folder for a path or for vectors that `train` returned, or None if there is no such run."""
    if not isinstance(source, Vectors):
        folder = RunFolder.of_source(source)
        return folder if folder.started else None
    if source.run:
        with suppress(LexigraftError):  # The run may have been replaced or deleted since.
            folder = RunFolder(source.run[0])
            return folder if folder.identity().get("id") == source.run[1] else None
    return None


def _checkpoint_vectors(path: Path, table: Table | None, with_steps: bool = True) -> Vectors:
    """Load the vectors of a checkpoint file, and apply its recipe's steps if it does not hold their result.

    With a `table`, or without `with_steps`, no steps are applied.
    """
    checkpoint, folder = read_arrays(path), RunFolder.of_checkpoint(path)
    if not with_steps:
        checkpoint["lexigraft"].pop("specialized", None)
    vectors = checkpoint_vectors(checkpoint, table, path)
    if vectors.vocabulary.stored_tokenizer is None and folder.resumable:
        vectors.vocabulary.stored_tokenizer = Run(folder.path).vocabulary([]).stored_tokenizer
    if table or not with_steps or "specialized" in checkpoint["lexigraft"]:
        return vectors
    if entry := checkpoint.get("lexigraft_run"):
        recipe, identity = stored_recipe(entry["recipe"], path), RUN.opened(entry["identity"], path)
    elif folder.resumable:
        recipe, identity = load_recipe(folder.config), folder.identity()
    else:  # It is from the user's own Trainer.
        return vectors
    recipe = relocate_files(recipe, folder, identity)
    if not recipe.specialize:
        return apply_steps(vectors, recipe, [])
    log.info("Applying the recipe's steps to %s.", path)
    try:
        unchanged = content_digest(knowledge_files(recipe)) == identity["inputs"]["lexicon"]
        require(unchanged, "A lexicon's file has changed since the run began.")
        steps = make_steps(recipe, vectors.vocabulary, knowledge_of(recipe), lambda: corpus_of(folder.path))
        return apply_steps(vectors, recipe, steps)
    except LexigraftError as error:
        hint = " For the vectors without the steps, name a --table." if recipe.method == "skipgram" else ""
        raise LexigraftError(f"The recipe's steps cannot be applied to {path}: {error}{hint}") from None
