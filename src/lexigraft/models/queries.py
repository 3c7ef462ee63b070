"""Asking a trained model about some words or sentences."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

import numpy as np

from lexigraft.errors import LexigraftError, require_range
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.sources import PathLike
from lexigraft.models.methods import load_model
from lexigraft.vectors.neighbors import Ranked, listed

if TYPE_CHECKING:
    from lexigraft.models.struct2seq.module import Struct2Seq
    from lexigraft.models.struct2seq.sentences import Sentences


def contexts(run: PathLike, words: str | Sequence[str], *, topn: int = 10) -> Ranked:
    """List the contexts that each word activates most, with their dot products.

    Args:
        run: A skip-gram run or checkpoint.
        words: The words to look up.
        topn: How many to list.
    """
    from lexigraft.models.word2vec.module import SkipGram

    require_range("topn", topn, 1)
    model = load_model(run)
    if not isinstance(model, SkipGram):
        raise LexigraftError(f"{run} is not a skip-gram model, so it has no contexts.")
    return {word: model.activated_contexts(word, topn) for word in listed(words)}


def encode(run: PathLike, sentences: "Sentences") -> np.ndarray:
    """Turn sentences into vectors with a Struct2Seq model.

    Args:
        run: A Struct2Seq run or checkpoint.
        sentences: The sentences. In Python, also a parsed corpus.
    """
    return _struct2seq(run).encode(sentences)


def reconstruct(run: PathLike, sentences: "Sentences", *, beam: int | None = None) -> list[str]:
    """Rebuild sentences from their trees with a Struct2Seq model.

    Args:
        run: A Struct2Seq run or checkpoint.
        sentences: The sentences. In Python, also a parsed corpus.
        beam: How many beginnings the search keeps. Default: 5 with attention, and otherwise 1.
    """
    return _struct2seq(run).reconstruct(sentences, beam)


def tree_model(source: PathLike) -> "Struct2Seq | None":
    """The Struct2Seq model that some vectors come from, if they do."""
    run = RunFolder(source)
    if not (run.result_checkpoint.is_file() or (run.path.is_file() and run.path.suffix == ".ckpt")):
        return None
    model = load_model(source)
    return cast("Struct2Seq", model) if model.method == "struct2seq" else None


def _struct2seq(run: PathLike) -> "Struct2Seq":
    from lexigraft.models.struct2seq.module import Struct2Seq

    model = load_model(run)
    if not isinstance(model, Struct2Seq):
        raise LexigraftError(f"{run} is not a Struct2Seq model. Train one with --config struct2seq.")
    return model
