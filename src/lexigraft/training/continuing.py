"""Training a finished run further, on new text."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from lexigraft.corpus.corpus import Corpus, Term, read_terms
from lexigraft.corpus.phrases import lexicon_of_terms
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import require
from lexigraft.io.fingerprint import content_digest
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.specialization.spaces import rotation_onto
from lexigraft.training.recipe import Recipe, load_recipe
from lexigraft.training.run_files import knowledge_names, own_recipe
from lexigraft.training.settings import WandbSettings
from lexigraft.vectors.load import load_vectors
from lexigraft.vectors.run_vocabulary import run_vocabulary
from lexigraft.vectors.vectors import Vectors

# At its first rate, a model forgets much of the earlier text.
_SHARE_OF_RATE = 0.5
_OF_THE_FILES = ("format", "text_column", "encoding", "subset", "documents", "skip_unreadable")


def carried_options(source: PathLike, config: PathLike | None, given: Mapping[str, Any]) -> dict[str, object]:
    """What a new run takes from the one that it continues, beyond the recipe that it is given.

    That run may be a colleague's, so it never decides where logs go or which code runs.
    """
    run = _continued_run(source)
    earlier = own_recipe(run)
    require(
        earlier.method == "skipgram" and earlier.corpus.format != "pairs",
        f"{source} cannot be continued: only skip-gram and CBOW runs on text can.",
    )
    cutting = asdict(run_vocabulary(run, []).tokenizer)
    cutting["tokenizer"] = cutting.pop("splitter")
    options = {f"corpus.{name}": value for name, value in cutting.items()}
    options |= {"corpus.phrases": earlier.corpus.phrases, "model.dim": earlier.model.dim, "model.pretrained": None}
    options["lexicon_formats"] = earlier.lexicon_formats
    if config is None:
        options |= _own_files(run, earlier, given)
        options |= {f"corpus.{name}": getattr(CorpusSettings, name) for name in _OF_THE_FILES}
        options |= {"model.freeze": False, "trainer.callbacks": [], "trainer.logger": []}
        options |= {f"wandb.{name}": value for name, value in asdict(WandbSettings()).items()}
        if earlier.trainer.callbacks:  # They may have logged the score that it selected by.
            options |= {"checkpoint.select": None, "checkpoint.direction": None}
        if not earlier.continue_from:
            options["model.learning_rate"] = earlier.model.learning_rate * _SHARE_OF_RATE
    return options


def check_continuable(source: PathLike, out: RunFolder, corpus: CorpusSettings) -> None:
    run = _continued_run(source)
    require(run.path.resolve() != out.path.resolve(), f"{source} is left as it is. Choose another --out.")
    theirs, ours = asdict(run_vocabulary(run, []).tokenizer), asdict(corpus.make_tokenizer())
    differences = [f"{name} {value}" for name, value in theirs.items() if ours[name] != value]
    require(not differences, f"The new text must be cut into words as that of {source} was: {', '.join(differences)}.")


def _continued_run(source: PathLike) -> RunFolder:
    run = RunFolder(source)
    run.recover()
    require(
        run.path.exists(),
        f"{source}, the run to continue from, is not there. If it was moved, give its new place with --continue_from.",
    )
    require(run.resumable and run.last.is_file(), f"{source} is not a run with a checkpoint to continue from.")
    return run


def _own_files(run: RunFolder, own: Recipe, given: Mapping[str, Any]) -> dict[str, Any]:
    """The options that name the run's files, where those now are. Another file of the same name is refused."""
    stored = load_recipe(run.config).flat()
    options = {name: value for name, value in own.flat().items() if value != stored[name] and name != "continue_from"}
    names = knowledge_names(own)
    still_used = set(names) & set(knowledge_names(load_recipe(run.config, {**options, **given})))
    if still_used and "data.lexicon" not in given:
        same = all(os.path.exists(os.path.expanduser(name)) for name in names)
        require(
            same and content_digest(names) == run.identity()["inputs"]["lexicon"],
            f"{run.path} keeps no copy of {', '.join(dict.fromkeys(names))}, which is gone or has changed. Name the "
            "lexicons to use with --data.lexicon, or give a --config.",
        )
    return options


def terms_so_far(corpus: Corpus, source: PathLike | None) -> list[Term]:
    """The corpus's terms, and those of the run that is continued, which stay terms though this text lacks them."""
    if source is None or not (file := RunFolder(source).terms).is_file():
        return corpus.terms
    own = {term.key for term in corpus.terms}
    return corpus.terms + [term for term in read_terms(file) if term.key not in own]


def earlier_terms(source: PathLike) -> list[Lexicon]:
    """The run's terms of several words, so that the new text joins them too, however rare they are in it."""
    file = RunFolder(source).terms
    if not file.is_file():
        return []
    lexicon = lexicon_of_terms(read_terms(file), ("lexicon", "text"))
    lexicon.has_vectors = True
    return [lexicon]


def with_frozen_words(vectors: Vectors, source: PathLike) -> Vectors:
    """The earlier run's words get its very vectors, and the new ones are turned into that space."""
    earlier = load_vectors(source)
    rows = np.array([vectors.vocabulary.exact(word) for word in earlier.words], np.int64)
    matrix = vectors.matrix @ rotation_onto(vectors.matrix[rows], earlier.matrix)
    matrix[rows] = earlier.matrix
    return vectors.with_matrix(matrix, vectors.partition)
