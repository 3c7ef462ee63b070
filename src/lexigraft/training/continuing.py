"""Training a finished run further, on new text."""

from collections.abc import Container
from dataclasses import asdict

import numpy as np

from lexigraft.corpus.corpus import read_terms
from lexigraft.corpus.phrases import lexicon_of_terms
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import require
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.specialization.spaces import rotation_onto
from lexigraft.training.recipe import load_recipe
from lexigraft.training.settings import WandbSettings
from lexigraft.vectors.load import load_vectors
from lexigraft.vectors.run_vocabulary import run_vocabulary
from lexigraft.vectors.vectors import Vectors

# At its first rate, a model forgets much of the earlier text.
_SHARE_OF_RATE = 0.5
_OF_THE_FILES = ("format", "text_column", "encoding", "subset", "documents", "skip_unreadable")


def carried_options(source: PathLike, config: PathLike | None) -> dict[str, object]:
    """What a new run takes from the one that it continues, beyond the recipe that it is given.

    That run may be a colleague's, so it never decides where logs go or which code runs.
    """
    run = RunFolder(source)
    require(run.resumable and run.last.is_file(), f"{source} is not a run with a checkpoint to continue from.")
    earlier = load_recipe(run.config)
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
        options |= {f"corpus.{name}": getattr(CorpusSettings, name) for name in _OF_THE_FILES}
        options |= {"model.freeze": False, "trainer.callbacks": [], "trainer.logger": []}
        options |= {f"wandb.{name}": value for name, value in asdict(WandbSettings()).items()}
        if earlier.trainer.callbacks:  # They may have logged the score that it selected by.
            options |= {"checkpoint.select": None, "checkpoint.direction": None}
        if not earlier.continue_from:
            options["model.learning_rate"] = earlier.model.learning_rate * _SHARE_OF_RATE
    return options


def check_continuable(source: PathLike, out: RunFolder, corpus: CorpusSettings) -> None:
    run = RunFolder(source)
    require(run.path.resolve() != out.path.resolve(), f"{source} is left as it is. Choose another --out.")
    theirs, ours = asdict(run_vocabulary(run, []).tokenizer), asdict(corpus.make_tokenizer())
    differences = [f"{name} {value}" for name, value in theirs.items() if ours[name] != value]
    require(not differences, f"The new text must be cut into words as that of {source} was: {', '.join(differences)}.")


def earlier_terms(source: PathLike, origins: Container[str] = ("lexicon", "text")) -> list[Lexicon]:
    """The run's terms of several words, so that the new text joins them too."""
    file = RunFolder(source).terms
    return [lexicon_of_terms(read_terms(file), origins)] if file.is_file() else []


def with_frozen_words(vectors: Vectors, source: PathLike) -> Vectors:
    """The earlier run's words get its very vectors, and the new ones are turned into that space."""
    earlier = load_vectors(source)
    rows = np.array([vectors.vocabulary.exact(word) for word in earlier.words], np.int64)
    matrix = vectors.matrix @ rotation_onto(vectors.matrix[rows], earlier.matrix)
    matrix[rows] = earlier.matrix
    return vectors.with_matrix(matrix, vectors.partition)
