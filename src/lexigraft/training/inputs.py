"""A run's inputs: checked before any long work, and fingerprinted so that a change is noticed."""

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
    earlier_corpus,
    explaining_options,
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
    if not isinstance(given, Corpus):
        Inputs(given, recipe.corpus).check_outside(run.path)
    check_devices(recipe.trainer)
    check_named_files(recipe)


def check_named_files(recipe: Recipe) -> None:
    recipe.evaluation.files()
    lexicon_files(recipe.evaluation.lexicon)
    knowledge_files(recipe)
    for name in _named_vectors(recipe):
        locate_vectors(name)


def _named_vectors(recipe: Recipe) -> list[str]:
    """Those that training starts from, and the pivots."""
    sections = [recipe.model, recipe.data, *(step for step in recipe.specialize if step.method == "translate")]
    return [name for section in sections for name in named_files(section, MODELS)]


def fingerprints(recipe: Recipe, corpus: Corpus) -> dict[str, str]:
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


def naming_options_as_train_does() -> AbstractContextManager[None]:
    return explaining_options("With train, write {}.", "--corpus.")


def corpus_begun_with(run: RunFolder, given: CorpusInput | Corpus, recipe: Recipe) -> Corpus | None:
    """A run's own corpus, if that is what is given or what an earlier release cached of it."""
    facts = {"fingerprint": run.identity()["inputs"]["corpus"]}
    corpus = Corpus(path) if (path := prepared_path(given)) else None
    if corpus and (corpus.fingerprint, corpus.settings) == (facts["fingerprint"], recipe.corpus):
        return corpus
    if cached := earlier_corpus(given, facts, recipe.corpus):
        return cached
    if corpus or not (recipe.corpus.phrases and run.identity()["origin"] and run.terms.is_file()):
        return None
    if not can_be_read_again(given, recipe.corpus):
        return None
    # An earlier release found other phrases than this one does, and the run has kept them.
    again = open_corpus(given, recipe.corpus, [lexicon_of_terms(read_terms(run.terms), ["lexicon"])])
    return again if again.fingerprint == facts["fingerprint"] else None


def corpus_options(
    given: CorpusInput | Corpus, config: PathLike | None, recipe: Recipe, changes: Mapping[str, Any], origin: Origin
) -> dict[str, Any]:
    """What the user asks of a prepared corpus, by flags or in a recipe."""
    stated = stated_corpus_options(config, origin) if config and prepared_path(given) else {}
    values = vars(recipe.corpus)
    # A shipped recipe says how raw text is best prepared, and does not send a prepared corpus back to the parser.
    names = [name for name, own in stated.items() if own or (name == "mask_digits" and values[name])]
    names += [key.removeprefix("corpus.") for key in changes if key.startswith("corpus.")]
    names += ["phrases"] if recipe.continue_from and recipe.corpus.phrases else []
    return {name: values[name] for name in names}


def text_record(
    given: Inputs, corpus: Corpus, run: RunFolder, config: PathLike | None, changes: Mapping[str, Any]
) -> dict[str, Any]:
    """Describe a run's text: its own `paths`, those that were `given`, its prepared `corpus` and the `command`.

    `earlier` has the texts of the runs that it continues, or None if only its recipe can tell.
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
    words = ["lexigraft", "train", *given.given]
    for name, value in {"out": run.path, **({"config": config} if config else {}), **changes}.items():
        values = value if isinstance(value, list | tuple) and value else [value]
        written = [
            os.fspath(each) if isinstance(each, str | os.PathLike) else json.dumps(each, default=str) for each in values
        ]
        words += [f"--{name}", *written]
    return shlex.join(words).replace("--deterministic true", "--deterministic")


def _python_call(given: Inputs, run: RunFolder, config: PathLike | None, changes: Mapping[str, Any]) -> str:
    """Write the call that repeats a run whose text was in memory, and so has no name."""
    named = json.loads(json.dumps({"out": run.path, "config": config, "options": dict(changes)}, default=str))
    return f"lexigraft.train(corpus, {', '.join(f'{name}={value!r}' for name, value in named.items() if value)})"
