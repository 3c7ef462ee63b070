"""What a run's steps, and each of its lexicons, did to the neighbours of the text's own words."""

from collections.abc import Container, Iterable
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from lexigraft.evaluation.listed_pairs import ListedPairs, pair_codes
from lexigraft.specialization.grafting.step import Graft
from lexigraft.specialization.step import Step
from lexigraft.text.function_words import stop_words
from lexigraft.text.inflection import families
from lexigraft.text.keyness import field_words, specialness
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.nearest import neighbour_table, shared_share
from lexigraft.vectors.vectors import Vectors, unit_length

NEIGHBOURS_KEPT = 10
_COMMON_WORDS = 2000
# The very commonest words are mostly grammar, and have no sense to keep.
_GRAMMAR_WORDS = 100
_CANDIDATES = 20_000
_FIELD_WORDS = 300
_COMPARED = 20
_WORDS_SHOWN = 8
_NEIGHBOURS_SHOWN = 5
_EXAMPLES, _EXAMPLES_TRIED = 3, 200
# Below this cosine, the text finds two words unrelated.
_LEAST_SUPPORT = 0.1


class Effects(NamedTuple):
    """What all steps did together. `most_changed` has rows of a word and its neighbours before and after.

    `unsupported` is the share of neighbours that the text finds unrelated, and `set_aside` has the words for which a
    general lexicon's senses were set aside, the most special first.
    """

    most_changed: list[list[str]]
    unsupported: float | None
    set_aside: list[str]


class Neighbourhoods:
    """Compares the neighbours of a text's commoner words in two sets of vectors, without a word's own forms."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._words = vocabulary, vocabulary.words[:_CANDIDATES]
        self._language = vocabulary.tokenizer.language

    @cached_property
    def field_words(self) -> np.ndarray:
        """Return the rows of the field's most central words, if keyness is known."""
        rows = field_words(self._vocabulary, self._language)
        return self._with_a_sense(rows.tolist(), _FIELD_WORDS)

    def kept(self, before: Vectors, after: Vectors) -> float | None:
        """Return how many of their nearest neighbours the field's words keep on average, or else the common words."""
        asked = self.field_words if len(self.field_words) else self._common_words[:_FIELD_WORDS]
        old, new = (self._nearest(self._units(each), asked, NEIGHBOURS_KEPT) for each in (before, after))
        return float(shared_share(old, new).mean() * NEIGHBOURS_KEPT) if old.size else None

    def examples(self, before: Vectors, after: Vectors, moved: np.ndarray, links: ListedPairs) -> list[tuple[str, str]]:
        """Return common words of the rows `moved` whose nearest word is now one that the lexicon links them with."""
        asked = self._with_a_sense(moved.tolist(), _EXAMPLES_TRIED)
        old, new = (self._nearest(self._units(each), asked, NEIGHBOURS_KEPT) for each in (before, after))
        if not old.size:
            return []
        pairs = np.column_stack([asked, new[:, 0]])
        is_new, was_near = old[:, 0] != new[:, 0], (old == new[:, :1]).any(axis=1)
        places = np.flatnonzero(is_new & np.isin(pair_codes(pairs), links.codes))
        distinct = {frozenset(pairs[at]): pairs[at] for at in places[np.argsort(was_near[places], kind="stable")]}
        return [(self._words[word], self._words[other]) for word, other in islice(distinct.values(), _EXAMPLES)]

    def effects(self, steps: list[Step], before: Vectors, after: Vectors) -> Effects:
        """Compare the common words' neighbours before and after all steps."""
        words, asked, text = self._words, self._common_words, self._units(before)
        text = unit_length(text - text.mean(axis=0))
        old, new = (self._nearest(units, asked, _COMPARED) for units in (text, self._units(after)))

        def named(rows: np.ndarray) -> str:
            return ", ".join(words[row] for row in rows[:_NEIGHBOURS_SHOWN])

        places = np.argsort(shared_share(old, new), kind="stable")[:_WORDS_SHOWN]
        changed = [[words[asked[place]], named(old[place]), named(new[place])] for place in places]
        support = np.einsum("id,ijd->ij", text[asked], text[new[:, :_NEIGHBOURS_SHOWN]])
        doubted = sorted({row for step in steps if isinstance(step, Graft) for row in step.set_aside.tolist()})
        special = specialness(self._vocabulary, self._language) ** 2 * np.log1p(self._vocabulary.frequencies)
        doubted.sort(key=lambda row: -special[row] if row < len(special) else 0)
        set_aside = [words[row] for row in self._with_a_sense(doubted) if row < _GRAMMAR_WORDS + _COMMON_WORDS]
        return Effects(changed, float((support < _LEAST_SUPPORT).mean()) if support.size else None, set_aside)

    @cached_property
    def _common_words(self) -> np.ndarray:
        skipped = _GRAMMAR_WORDS if len(self._words) > _COMMON_WORDS else 0
        return self._with_a_sense(range(skipped, skipped + _COMMON_WORDS))

    @cached_property
    def _families(self) -> list[str]:
        return families(self._words, self._language)

    def _with_a_sense(self, rows: Iterable[int], most: int | None = None) -> np.ndarray:
        words, stop = self._words, stop_words(self._language)
        return np.array([row for row in rows if row < len(words) and _has_a_sense(words[row], stop)][:most], np.int64)

    def _units(self, vectors: Vectors) -> np.ndarray:
        return vectors.unit_rows(slice(len(self._words)))

    def _nearest(self, units: np.ndarray, asked: np.ndarray, count: int) -> np.ndarray:
        return neighbour_table(units, asked, count, families=self._families)[0]


def _has_a_sense(word: str, stop: Container[str]) -> bool:
    return word not in stop and not (word.isdecimal() or word.endswith(".")) and (len(word) > 2 or not word.isascii())
