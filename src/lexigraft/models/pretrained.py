"""Initialisation of a model's word table from pretrained vectors."""

import numpy as np

from lexigraft.console import log
from lexigraft.errors import require
from lexigraft.runs.run import load_vectors
from lexigraft.vectors.vectors import Vectors


def pretrained_rows(start: Vectors | str, words: list[str], dim: int) -> tuple[list[int], np.ndarray]:
    """Return the indices of the `words` that have a pretrained vector in `start`, and a matrix of those vectors.

    Raise an error if the vectors do not have `dim` dimensions, or have none of the words.
    """
    vectors = start if isinstance(start, Vectors) else load_vectors(start, vocabulary=words)
    require(
        vectors.dim == dim,
        f"The pretrained vectors have {vectors.dim} dimensions, not {dim}. Set model.dim to {vectors.dim}.",
    )
    found = {row: index for row, word in enumerate(words) if (index := vectors.find(word)) is not None}
    require(found, "The pretrained vectors share no word with the corpus. Check their language and spelling.")
    log.info("Starting %s of %s words from pretrained vectors.", f"{len(found):,}", f"{len(words):,}")
    return list(found), vectors.rows(list(found.values()))
