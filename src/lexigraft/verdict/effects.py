"""What a run's steps did to its common words' neighbours."""

from typing import NamedTuple

import numpy as np

from lexigraft.specialization.grafting.step import Graft
from lexigraft.specialization.step import Step
from lexigraft.text.function_words import stop_words
from lexigraft.text.inflection import families
from lexigraft.vectors.nearest import neighbour_table, shared_share
from lexigraft.vectors.vectors import Vectors, unit_length

_COMMON_WORDS = 2000
# The very commonest words are mostly grammar, and have no sense to keep.
_GRAMMAR_WORDS = 100
_CANDIDATES = 20_000
_COMPARED = 20
_WORDS_SHOWN = 8
_NEIGHBOURS_SHOWN = 5
# Below this cosine, the text finds two words unrelated.
_LEAST_SUPPORT = 0.1


class Effects(NamedTuple):
    """`most_changed` has rows of a word and its neighbours before and after. No word's own forms count as neighbours.

    `unsupported` is the share of neighbours that the text finds unrelated, and `set_aside` has the words that a general
    lexicon seemed not to describe.
    """

    most_changed: list[list[str]]
    unsupported: float | None
    set_aside: list[str]


def effects_of(steps: list[Step], before: Vectors, after: Vectors) -> Effects:
    """Compare the common words' neighbours before and after the steps."""
    words, language = before.words[:_CANDIDATES], before.tokenizer.language
    stop, family = stop_words(language), families(words, language)
    skipped = _GRAMMAR_WORDS if len(words) > _COMMON_WORDS else 0
    common = range(skipped, min(len(words), skipped + _COMMON_WORDS))
    asked = np.array([row for row in common if _has_a_sense(words[row], stop)], np.int64)
    text, final = (each.unit_rows(slice(len(words))) for each in (before, after))
    text = unit_length(text - text.mean(axis=0))
    old, new = (neighbour_table(units, asked, _COMPARED, families=family)[0] for units in (text, final))

    def named(rows: np.ndarray) -> str:
        return ", ".join(words[row] for row in rows[:_NEIGHBOURS_SHOWN])

    places = np.argsort(shared_share(old, new), kind="stable")[:_WORDS_SHOWN]
    changed = [[words[asked[place]], named(old[place]), named(new[place])] for place in places]
    support = np.einsum("id,ijd->ij", text[asked], text[new[:, :_NEIGHBOURS_SHOWN]])
    doubted = sorted({row for step in steps if isinstance(step, Graft) for row in step.set_aside.tolist()})
    set_aside = [words[row] for row in doubted if row < common.stop and _has_a_sense(words[row], stop)]
    return Effects(changed, float((support < _LEAST_SUPPORT).mean()) if support.size else None, set_aside)


def _has_a_sense(word: str, stop: frozenset[str]) -> bool:
    return word not in stop and (len(word) > 2 or not word.isascii())
