"""The commands that ask vectors or a model about some words or sentences."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lexigraft.errors import LexigraftError, require_range

if TYPE_CHECKING:
    import numpy as np

    from lexigraft.files.sources import PathLike
    from lexigraft.struct2seq.module import Struct2Seq
    from lexigraft.struct2seq.sentences import Sentences
    from lexigraft.training.loading import VectorsInput

Ranked = dict[str, list[tuple[str, float]]]


def neighbors(
    vectors: VectorsInput,
    words: str | Sequence[str],
    *,
    topn: int = 10,
    limit: int | None = None,
    encoding: str | None = None,
    replace_errors: bool = False,
) -> Ranked:
    """List each word's nearest words, with their cosines.

    Args:
        vectors: A vector file, run, checkpoint or name.
        words: The words to look up.
        topn: How many to list.
        limit: Load only this many first rows.
        encoding: The encoding of a file that is not UTF-8.
        replace_errors: Replace bytes that are not valid in a key.
    """
    from lexigraft.training.loading import load_vectors

    require_range("topn", topn, 1)
    loaded = load_vectors(vectors, limit=limit, encoding=encoding, replace_errors=replace_errors)
    return {word: loaded.most_similar(word, topn) for word in _listed(words)}


def contexts(run: PathLike, words: str | Sequence[str], *, topn: int = 10) -> Ranked:
    """List the contexts that each word activates most, with their dot products.

    Args:
        run: A skip-gram run or checkpoint.
        words: The words to look up.
        topn: How many to list.
    """
    from lexigraft.skipgram.module import SkipGram
    from lexigraft.training.loading import load_model

    require_range("topn", topn, 1)
    model = load_model(run)
    if not isinstance(model, SkipGram):
        raise LexigraftError(f"{run} is not a skip-gram model, so it has no contexts.")
    return {word: model.activated_contexts(word, topn) for word in _listed(words)}


def encode(run: PathLike, sentences: Sentences) -> np.ndarray:
    """Turn sentences into vectors with a Struct2Seq model.

    Args:
        run: A Struct2Seq run or checkpoint.
        sentences: The sentences. In Python, also a parsed corpus.
    """
    return _struct2seq(run).encode(sentences)


def reconstruct(run: PathLike, sentences: Sentences) -> list[str]:
    """Rebuild sentences from their trees with a Struct2Seq model.

    Args:
        run: A Struct2Seq run or checkpoint.
        sentences: The sentences. In Python, also a parsed corpus.
    """
    return _struct2seq(run).reconstruct(sentences)


def _struct2seq(run: PathLike) -> Struct2Seq:
    from lexigraft.struct2seq.module import Struct2Seq
    from lexigraft.training.loading import load_model

    model = load_model(run)
    if not isinstance(model, Struct2Seq):
        raise LexigraftError(f"{run} is not a Struct2Seq model. Train one with --config struct2seq.")
    return model


def _listed(words: str | Sequence[str]) -> Sequence[str]:
    return [words] if isinstance(words, str) else words
