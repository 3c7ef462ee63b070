"""Validation of a run's inputs before any long work, and fingerprints by which a change to them is noticed."""

import json
import os
import shlex
from collections.abc import Mapping
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lexigraft import __version__
from lexigraft.corpus.corpus import Corpus, read_terms
from lexigraft.corpus.phrases import lexicon_of_terms
from lexigraft.corpus.prepare import (
    can_be_read_again,
    explaining_options,
    find_older_corpus,
    open_corpus,
    prepared_path,
)
from lexigraft.corpus.readers.inputs import CorpusInput, Inputs
from lexigraft.io.fingerprint import content_digest
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.cache import lexicon_files
from lexigraft.options import MODELS, named_files
from lexigraft.runs.folder import RunFolder, locate_vectors
from lexigraft.runs.lexicons import knowledge_files
from lexigraft.runs.recipe import Origin, Recipe, stated_corpus_options
from lexigraft.runs.text import earlier_texts
from lexigraft.specialization.distill import DistillSettings
from lexigraft.training.launchers import check_devices


def check_inputs(given: CorpusInput | Corpus, recipe: Recipe, run: RunFolder) -> None:
    """Check that the run's folder is not inside an input folder, and that the recipe's devices and files exist."""
    if not isinstance(given, Corpus):
        Inputs(given, recipe.corpus).check_outside(run.path)
    check_devices(recipe.trainer)
    check_named_files(recipe)


def check_named_files(recipe: Recipe) -> None:
    """Raise an error if a benchmark, lexicon or file of vectors that the recipe names cannot be found."""
    recipe.evaluation.files()
    lexicon_files(recipe.evaluation.lexicon)
    knowledge_files(recipe)
    for name in _named_vectors(recipe):
        locate_vectors(name)


def _named_vectors(recipe: Recipe) -> list[str]:
    """Return the names of the vectors that the recipe reads: pretrained vectors and the pivots of translation."""
    sections = [recipe.model, recipe.data, *(step for step in recipe.specialize if step.method == "translate")]
    return [name for section in sections for name in named_files(section, MODELS)]


def fingerprints(recipe: Recipe, corpus: Corpus) -> dict[str, str]:
    """Return content digests of the corpus, the lexicons and the pretrained models, by which changes are noticed."""
    starts = list(map(locate_vectors, _named_vectors(recipe)))
    starts += [RunFolder(recipe.continue_from).result_checkpoint] if recipe.continue_from else []
    teachers = [
        Path(step.teacher).expanduser()
        for step in recipe.specialize
        if isinstance(step, DistillSettings) and step.teacher
    ]
    return {
        "corpus": corpus.fingerprint,
        "lexicon": content_digest(knowledge_files(recipe)),
        "pretrained model": content_digest([*starts, *filter(Path.exists, teachers)]),
    }


def explaining_corpus_options() -> AbstractContextManager[None]:
    """Return a context that adds, to errors naming an option of `prepare`, its `--corpus.` spelling for `train`."""
    return explaining_options("With train, write {}.", "--corpus.")


def original_corpus(run: RunFolder, given: CorpusInput | Corpus, recipe: Recipe) -> Corpus | None:
    """Return the prepared corpus that a resumed run started with, or None if it cannot be recovered here.

    It is `given` itself, an earlier release's cached copy of `given`, or `given` prepared again with the run's saved
    terms.
    """
    facts = {"fingerprint": run.identity()["inputs"]["corpus"]}
    corpus = Corpus(path) if (path := prepared_path(given)) else None
    if corpus and (corpus.fingerprint, corpus.settings) == (facts["fingerprint"], recipe.corpus):
        return corpus
    if cached := find_older_corpus(given, facts, recipe.corpus):
        return cached
    if corpus or not (recipe.corpus.phrases and run.identity()["origin"] and run.terms.is_file()):
        return None
    if not can_be_read_again(given, recipe.corpus):
        return None
    # An earlier release may have found different phrases, so prepare the text with those that the run saved.
    again = open_corpus(given, recipe.corpus, [lexicon_of_terms(read_terms(run.terms), ["lexicon"])])
    return again if again.fingerprint == facts["fingerprint"] else None


def corpus_options(
    given: CorpusInput | Corpus, config: PathLike | None, recipe: Recipe, changes: Mapping[str, Any], origin: Origin
) -> dict[str, Any]:
    """Return the corpus settings that the user explicitly asked for, in `changes` or in the recipe file, by name."""
    stated = stated_corpus_options(config, origin) if config and prepared_path(given) else {}
    values = vars(recipe.corpus)
    # A built-in recipe's corpus options are meant for raw text, and must not force a prepared corpus to be reparsed.
    names = [name for name, own in stated.items() if own or (name == "mask_digits" and values[name])]
    names += [key.removeprefix("corpus.") for key in changes if key.startswith("corpus.")]
    names += ["phrases"] if recipe.continue_from and recipe.corpus.phrases else []
    return {name: values[name] for name in names}


def text_record(
    given: Inputs, corpus: Corpus, run: RunFolder, config: PathLike | None, changes: Mapping[str, Any]
) -> dict[str, Any]:
    """Describe where a run's text came from and how to repeat the run, as a dict to store with the run.

    It has the text's `paths`, the paths as `given`, the prepared `corpus` and the `command`. `earlier` lists the texts
    of the runs that this one continues, or is None if only its recipe can tell.
    """
    return {
        "paths": given.sources,
        "given": given.absolute,
        "source_digest": corpus.facts.source_digest,
        "corpus": None if corpus.temporary else os.path.abspath(corpus.path),
        "earlier": earlier_texts(changes["continue_from"]) if changes.get("continue_from") else None if config else [],
        "command": (_command_line if given.given else _python_call)(given, run, config, changes),
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "version": __version__,
    }


def _command_line(given: Inputs, run: RunFolder, config: PathLike | None, changes: Mapping[str, Any]) -> str:
    """Return the `lexigraft train` shell command that repeats this run."""
    words = ["lexigraft", "train", *given.given]
    for name, value in {"out": run.path, **({"config": config} if config else {}), **changes}.items():
        values = value if isinstance(value, list | tuple) and value else [value]
        written = [
            os.fspath(each) if isinstance(each, str | os.PathLike) else json.dumps(each, default=str) for each in values
        ]
        words += [f"--{name}", *written]
    return shlex.join(words).replace("--deterministic true", "--deterministic")


def _python_call(given: Inputs, run: RunFolder, config: PathLike | None, changes: Mapping[str, Any]) -> str:
    """Return the `lexigraft.train(...)` call that repeats a run whose text was in memory, and so has no path."""
    named = json.loads(json.dumps({"out": run.path, "config": config, "options": dict(changes)}, default=str))
    return f"lexigraft.train(corpus, {', '.join(f'{name}={value!r}' for name, value in named.items() if value)})"
