"""A lexicon's links between the rows of one vocabulary, as flat arrays."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from lexigraft.lexicon.inflection import FUNCTION_WORDS
from lexigraft.lexicon.lexicon import Lexicon, Relation
from lexigraft.text.tokenizer import lexicon_key


class Links(NamedTuple):
    """Entry `i` is linked with the rows `targets[offsets[i]:offsets[i + 1]]`."""

    offsets: np.ndarray
    targets: np.ndarray

    @property
    def degrees(self) -> np.ndarray:
        return np.diff(self.offsets)

    def pairs(self) -> np.ndarray:
        """One row of (entry, target) for each link."""
        return np.column_stack([np.repeat(np.arange(len(self.degrees)), self.degrees), self.targets])


def link_rows(
    lexicon: Lexicon,
    words: Sequence[str],
    relation: Relation = "synonyms",
    *,
    classes: Sequence[str] = ("any",),
    language: str | None = None,
    skip_function_words: bool = False,
) -> Links:
    """Entry `row * len(classes) + c` holds the links of `words[row]` as the part of speech `classes[c]`.

    With a `language`, an inflected word is linked with its lemma and with the lemma's neighbours. Of keys that
    differ only in case, the lower-case one, or else the first, is the target of links.
    """
    keys = [lexicon_key(word) for word in words]
    rows = {key: row for row, key in reversed(list(enumerate(keys)))}
    rows.update({key: row for row, key in enumerate(keys) if key == words[row]})
    skipped = FUNCTION_WORDS if skip_function_words else frozenset()
    for word in skipped:
        rows.pop(word, None)
    entries: list[list[int]] = []
    for key in keys:
        for pos in classes:
            linked = () if key in skipped else lexicon.neighbours(key, relation, pos, language, relation == "synonyms")
            entries.append(sorted([rows[other] for other in linked if other in rows]))
    offsets = np.concatenate([[0], np.cumsum([len(entry) for entry in entries])]).astype(np.int64)
    return Links(offsets, np.fromiter(chain.from_iterable(entries), np.int32, offsets[-1]))
