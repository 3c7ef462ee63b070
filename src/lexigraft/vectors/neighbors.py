"""Nearest-neighbour lists in which a word's own inflected forms are separated from other words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.text.inflection import families
from lexigraft.vectors.vectors import Vectors

# More than the forms that a word has in most languages.
ROOM_FOR_FORMS = 60

Scored = list[tuple[str, float]]
Ranked = dict[str, Scored]


class SplitNeighbors(NamedTuple):
    """A word's neighbours, split into its own inflected forms and the other words."""

    forms: Scored
    others: Scored


def split_neighbors(vectors: Vectors, queries: Mapping[str, str | np.ndarray], topn: int) -> dict[str, SplitNeighbors]:
    """Find each word's neighbours, split into its own inflected forms and the `topn` nearest other words.

    `queries` maps each word to its key in `vectors`, or to its guessed vector.
    """
    found = vectors.most_similar_each(queries.values(), topn + ROOM_FOR_FORMS)
    return {
        word: _separate_forms(vectors, query if isinstance(query, str) else word, nearest, topn)
        for (word, query), nearest in zip(queries.items(), found)
    }


def _separate_forms(vectors: Vectors, key: str, nearest: Scored, topn: int) -> SplitNeighbors:
    """Split the neighbours `nearest` into inflected forms of `key` and the first `topn` other words."""
    own, *theirs = families([key, *dict(nearest)], vectors.tokenizer.language, vectors)
    forms = [each for each, family in zip(nearest, theirs) if family == own]
    return SplitNeighbors(forms, [each for each, family in zip(nearest, theirs) if family != own][:topn])


def as_word_list(words: str | Sequence[str]) -> Sequence[str]:
    """Wrap a single string in a list, and return any other sequence unchanged."""
    return [words] if isinstance(words, str) else words
