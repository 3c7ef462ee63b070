"""Measuring how a run's steps, and each of its lexicons, changed the neighbours of the text's words."""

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
from lexigraft.text.keyness import field_words, word_specificity
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.nearest import neighbour_table, row_overlap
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
    """What all steps together did to the neighbours.

    Each row of `most_changed` has a word, and its neighbours before and after. `unsupported` is the share of final
    neighbours that are unrelated in the text's own vectors. `set_aside` has the words for which a general lexicon's
    senses were not used, with those most special to the text first.
    """

    most_changed: list[list[str]]
    unsupported: float | None
    set_aside: list[str]


class Neighbourhoods:
    """A comparison of words' nearest neighbours in two sets of vectors.

    Only the commonest words are searched, and a word's own inflected forms never count as its neighbours.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._words = vocabulary, vocabulary.words[:_CANDIDATES]
        self._language = vocabulary.tokenizer.language

    @cached_property
    def field_words(self) -> np.ndarray:
        """Return the rows of the field's most central words, or none if the language has no reference frequencies."""
        rows = field_words(self._vocabulary, self._language)
        return self._content_words(rows.tolist(), _FIELD_WORDS)

    def kept(self, before: Vectors, after: Vectors) -> float | None:
        """Return how many of its ten nearest neighbours a word keeps, on average, from `before` to `after`.

        The average is over the field's own words or, if none is known, over common words. It is None if there are no
        words.
        """
        asked = self.field_words if len(self.field_words) else self._common_words[:_FIELD_WORDS]
        old, new = (self._nearest(self._units(each), asked, NEIGHBOURS_KEPT) for each in (before, after))
        return float(row_overlap(old, new).mean() * NEIGHBOURS_KEPT) if old.size else None

    def examples(self, before: Vectors, after: Vectors, moved: np.ndarray, links: ListedPairs) -> list[tuple[str, str]]:
        """Return up to three pairs of a word and its new nearest neighbour, to show what a lexicon did.

        The word is among the rows `moved`, and the pair is among the lexicon's `links`.
        """
        asked = self._content_words(moved.tolist(), _EXAMPLES_TRIED)
        old, new = (self._nearest(self._units(each), asked, NEIGHBOURS_KEPT) for each in (before, after))
        if not old.size:
            return []
        pairs = np.column_stack([asked, new[:, 0]])
        is_new, was_near = old[:, 0] != new[:, 0], (old == new[:, :1]).any(axis=1)
        places = np.flatnonzero(is_new & np.isin(pair_codes(pairs), links.codes))
        distinct = {frozenset(pairs[at]): pairs[at] for at in places[np.argsort(was_near[places], kind="stable")]}
        return [(self._words[word], self._words[other]) for word, other in islice(distinct.values(), _EXAMPLES)]

    def effects(self, steps: list[Step], before: Vectors, after: Vectors) -> Effects:
        """Compare the common words' neighbours before and after all steps, and list the words whose senses were set
        aside.
        """
        words, asked, text = self._words, self._common_words, self._units(before)
        text = unit_length(text - text.mean(axis=0))
        old, new = (self._nearest(units, asked, _COMPARED) for units in (text, self._units(after)))

        def named(rows: np.ndarray) -> str:
            """Join the words of the first few `rows` with commas."""
            return ", ".join(words[row] for row in rows[:_NEIGHBOURS_SHOWN])

        places = np.argsort(row_overlap(old, new), kind="stable")[:_WORDS_SHOWN]
        changed = [[words[asked[place]], named(old[place]), named(new[place])] for place in places]
        support = np.einsum("id,ijd->ij", text[asked], text[new[:, :_NEIGHBOURS_SHOWN]])
        doubted = sorted({row for step in steps if isinstance(step, Graft) for row in step.set_aside.tolist()})
        special = word_specificity(self._vocabulary, self._language) ** 2 * np.log1p(self._vocabulary.frequencies)
        doubted.sort(key=lambda row: -special[row] if row < len(special) else 0)
        set_aside = [words[row] for row in self._content_words(doubted) if row < _GRAMMAR_WORDS + _COMMON_WORDS]
        return Effects(changed, float((support < _LEAST_SUPPORT).mean()) if support.size else None, set_aside)

    @cached_property
    def _common_words(self) -> np.ndarray:
        """Return the rows of about 2,000 common content words."""
        skipped = _GRAMMAR_WORDS if len(self._words) > _COMMON_WORDS else 0
        return self._content_words(range(skipped, skipped + _COMMON_WORDS))

    @cached_property
    def _families(self) -> list[str]:
        """Return each word's lemma, which it shares with its inflected forms."""
        return families(self._words, self._language)

    def _content_words(self, rows: Iterable[int], most: int | None = None) -> np.ndarray:
        """Return the first `most` of these rows whose words are content words."""
        words, stop = self._words, stop_words(self._language)
        return np.array(
            [row for row in rows if row < len(words) and _is_content_word(words[row], stop)][:most], np.int64
        )

    def _units(self, vectors: Vectors) -> np.ndarray:
        """Return the commonest words' vectors, scaled to unit length."""
        return vectors.unit_rows(slice(len(self._words)))

    def _nearest(self, units: np.ndarray, asked: np.ndarray, count: int) -> np.ndarray:
        """Return the rows of the `count` nearest neighbours of each row in `asked`, without its own inflected forms."""
        return neighbour_table(units, asked, count, families=self._families)[0]


def _is_content_word(word: str, stop: Container[str]) -> bool:
    """Return whether a word is a content word: no stop word, number, abbreviation with a full stop, or ASCII word of
    under three letters.
    """
    return word not in stop and not (word.isdecimal() or word.endswith(".")) and (len(word) > 2 or not word.isascii())
