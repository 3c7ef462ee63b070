"""Which text a run was trained on, and the way back to its corpus."""

import json
import logging
import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lexigraft import __version__
from lexigraft.console import quiet
from lexigraft.corpus.corpus import Corpus, is_corpus, read_terms
from lexigraft.corpus.phrases import lexicon_of_terms
from lexigraft.corpus.prepare import earlier_corpus, open_corpus
from lexigraft.corpus.readers.inputs import Inputs
from lexigraft.errors import LexigraftError, require
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.training.continuing import earlier_terms
from lexigraft.training.inputs import corpus_for
from lexigraft.training.knowledge import knowledge_of, open_lexicons
from lexigraft.training.recipe import Recipe
from lexigraft.training.run_files import own_recipe

log = logging.getLogger(__name__)


def text_record(
    given: Inputs, corpus: Corpus, run: RunFolder, config: PathLike | None, changes: Mapping[str, Any]
) -> dict[str, Any]:
    """`paths` are the text's own, `given` those that the command named, and `corpus` is the prepared one."""
    flags = {"out": run.path, **({"config": config} if config else {}), **changes}
    arguments = [part for name, value in flags.items() for part in (f"--{name}", *_as_arguments(value))]
    return {
        "paths": given.sources,
        "given": given.absolute,
        "corpus": None if corpus.temporary else os.path.abspath(corpus.path),
        "command": shlex.join(["lexigraft", "train", *given.given, *arguments]).replace(
            "--deterministic true", "--deterministic"
        ),
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "version": __version__,
    }


def corpus_of(run: PathLike) -> Corpus:
    """Return the corpus that a run was trained on. If it is gone, it is prepared again from the text.

    Args:
        run: The run's folder.
    """
    folder = RunFolder.holding(run)
    require(folder.resumable, f"{run} is not a run, so its text is not known. Name the --corpus.")
    identity = folder.identity()
    for corpus in _candidates(folder, identity):
        if corpus.fingerprint == identity["inputs"]["corpus"]:
            return corpus
    paths = ", ".join(identity["text"].get("paths", ()))
    cause = f"its text, {paths}, is gone or has changed" if paths else "it records no paths of its text"
    raise LexigraftError(f"The corpus of {run} is not at hand, and {cause}. Name the --corpus.")


def _candidates(run: RunFolder, identity: dict[str, Any]) -> Iterator[Corpus]:
    """The cheapest first."""
    text, recipe = identity["text"], own_recipe(run)
    if text.get("corpus") and is_corpus(Path(text["corpus"])):
        with suppress(LexigraftError):
            yield Corpus(text["corpus"])
    if not text and (cached := earlier_corpus(None, {"fingerprint": identity["inputs"]["corpus"]}, recipe.corpus)):
        yield cached
    if text.get("given"):
        log.info("The corpus of %s is gone, so it is prepared again.", run.path)
        with suppress(LexigraftError):
            yield corpus_for(text["given"], recipe, identity["derived"], _lexicons(recipe))
    if text.get("paths"):  # A lexicon, or a corpus that was given, may be gone too. The run has kept their terms.
        with suppress(LexigraftError):
            terms = [lexicon_of_terms(read_terms(run.terms), ["lexicon"])] if run.terms.is_file() else []
            yield open_corpus(text["paths"], recipe.corpus, terms)


def _lexicons(recipe: Recipe) -> list[Lexicon]:
    with quiet():
        named = open_lexicons(recipe, knowledge_of(recipe)) if recipe.data.join_terms else []
    return named + (earlier_terms(recipe.continue_from) if recipe.continue_from else [])


def _as_arguments(value: Any) -> list[str]:
    values = value if isinstance(value, list | tuple) and value else [value]
    return [
        os.fspath(each) if isinstance(each, str | os.PathLike) else json.dumps(each, default=str) for each in values
    ]
