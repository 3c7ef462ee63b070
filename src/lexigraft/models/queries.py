"""Loading of a trained model, and queries that need the model and not only its vectors."""

import os
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

import numpy as np

from lexigraft.errors import LexigraftError, require, require_range
from lexigraft.runs.recipe import METHODS
from lexigraft.runs.run import Run, RunInput
from lexigraft.vectors.neighbors import Ranked, as_word_list
from lexigraft.vectors.vectors import Vectors

if TYPE_CHECKING:
    from lexigraft.models.module import VectorModule
    from lexigraft.models.struct2seq.module import Struct2Seq
    from lexigraft.models.struct2seq.sentences import Sentences


def contexts(run: RunInput, words: str | Sequence[str], *, topn: int = 10) -> Ranked:
    """List the contexts that each word predicts most strongly, with their dot products.

    Args:
        run: A skip-gram run or checkpoint.
        words: The words to look up.
        topn: How many contexts to list for each word.
    """
    from lexigraft.models.word2vec.module import SkipGram

    require_range("topn", topn, 1)
    model = load_model(run)
    if not isinstance(model, SkipGram):
        raise LexigraftError(f"{run} is not a skip-gram model, so it has no contexts.")
    return {word: model.activated_contexts(word, topn) for word in as_word_list(words)}


def encode(run: RunInput, sentences: "Sentences") -> np.ndarray:
    """Turn sentences into vectors with a Struct2Seq model.

    Args:
        run: A Struct2Seq run or checkpoint.
        sentences: The sentences. In Python, also a parsed corpus.
    """
    return _struct2seq(run).encode(sentences)


def reconstruct(run: RunInput, sentences: "Sentences", *, beam: int | None = None) -> list[str]:
    """Rebuild sentences from their trees with a Struct2Seq model.

    Args:
        run: A Struct2Seq run or checkpoint.
        sentences: The sentences. In Python, also a parsed corpus.
        beam: The width of the beam search. Default: 5 with attention, and otherwise 1.
    """
    return _struct2seq(run).reconstruct(sentences, beam)


def load_model(source: RunInput) -> "VectorModule":
    """Load the model from a checkpoint file, or from the checkpoint that gave a run its vectors."""
    from lexigraft.io.checkpoints import read_checkpoint

    if (run := Run.of(source)) and run.folder.result_checkpoint.is_file():
        source = run.folder.result_checkpoint
    if isinstance(source, Vectors):
        raise LexigraftError("These vectors are not from a run with a checkpoint, so they have no model.")
    checkpoint = read_checkpoint(source)
    method = checkpoint["lexigraft"].get("method")
    require(method in METHODS, f"{source} holds a model of an unknown kind, {method!r}. It may need a newer lexigraft.")
    # A subclass's checkpoint may have further weights, but none may be missing.
    model: VectorModule = resolve_name(METHODS[method].model_class).from_checkpoint(checkpoint, source, strict=False)
    missing = model.state_dict().keys() - checkpoint["state_dict"].keys()
    require(not missing, f"{source} is damaged: it lacks {', '.join(sorted(missing))}.")
    return model


def tree_model(source: object) -> "Struct2Seq | None":
    """Load the Struct2Seq model behind a run, a run's vectors or a checkpoint. Return None for any other source."""
    path = run.folder.result_checkpoint if (run := Run.of(source)) else source
    if not (isinstance(path, str | os.PathLike) and os.fspath(path).endswith(".ckpt") and os.path.isfile(path)):
        return None
    model = load_model(path)
    return cast("Struct2Seq", model) if model.method == "struct2seq" else None


def _struct2seq(run: RunInput) -> "Struct2Seq":
    """Load the model of a run or checkpoint, and raise an error unless it is a Struct2Seq model."""
    from lexigraft.models.struct2seq.module import Struct2Seq

    model = load_model(run)
    if not isinstance(model, Struct2Seq):
        raise LexigraftError(f"{run} is not a Struct2Seq model. Train one with --config struct2seq.")
    return model
