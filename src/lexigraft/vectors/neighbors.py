"""A word's nearest words, with its own forms apart."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.text.inflection import families
from lexigraft.vectors.vectors import Vectors

# More than the forms that a word has in most languages.
ROOM_FOR_FORMS = 60

Scored = list[tuple[str, float]]
Ranked = dict[str, Scored]


class FormsApart(NamedTuple):
    """A word's own inflected forms among its nearest words, and the other words."""

    forms: Scored
    others: Scored


def with_forms_apart(vectors: Vectors, queries: Mapping[str, str | np.ndarray], topn: int) -> dict[str, FormsApart]:
    """List each word's own forms, and `topn` other words. `queries` has each word's key or its guessed vector."""
    found = vectors.most_similar_each(queries.values(), topn + ROOM_FOR_FORMS)
    return {
        word: _apart(vectors, query if isinstance(query, str) else word, nearest, topn)
        for (word, query), nearest in zip(queries.items(), found)
    }


def _apart(vectors: Vectors, key: str, nearest: Scored, topn: int) -> FormsApart:
    own, *theirs = families([key, *dict(nearest)], vectors.tokenizer.language, vectors)
    forms = [each for each, family in zip(nearest, theirs) if family == own]
    return FormsApart(forms, [each for each, family in zip(nearest, theirs) if family != own][:topn])


def listed(words: str | Sequence[str]) -> Sequence[str]:
    return [words] if isinstance(words, str) else words
