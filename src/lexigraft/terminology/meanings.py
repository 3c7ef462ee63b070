"""What the packaged English vectors say of a text's words: which belong to its subject, and which to any subject.

They know that `fraud` is like `bribery`, however small the text is. A word of another language takes the vector of an
English word that is spelt much like it, as many learned and technical words are.
"""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.vectors.english import packaged_english
from lexigraft.vectors.vectors import unit_length

# All were chosen as the weights in `ranking` were.
_CENTRAL_WORDS, _NEAREST = 100, 10
_MOST_DEVIATIONS = 2  # Or a tight set, such as the months, would lift itself.
_SHORTEST_STEM, _LONGEST_ENDING = 5, 4
_LIKE_SOUNDS = str.maketrans("kyz", "cis")
# Formal writing on any subject uses these far more than everyday language does, so keyness alone would list them.
_WORDS_OF_ANY_SUBJECT = """
    example result method approach aspect context purpose objective situation condition factor level basis element
    section chapter paragraph figure appendix description introduction conclusion discussion overview definition
    implementation application evaluation comparison development improvement determination establishment use
    information possibility importance difference relation respect addition number amount type case order
    different various important specific general appropriate necessary possible particular relevant effective
    obtain describe present consider determine provide include january
""".split()  # noqa: SIM905
_UNRELATED = 0.4  # Cosines below this are all alike.


class Meanings(NamedTuple):
    """Two values for each word, which are 0 where it has no vector.

    Attributes:
        nearness: How near it is to the text's central words, in standard deviations.
        generality: How near it is to a word that any subject uses, from 0 to 1.
    """

    nearness: np.ndarray
    generality: np.ndarray


def meanings_of(words: Sequence[str], wanted: np.ndarray, centrality: np.ndarray) -> Meanings:
    """Measure the words whose positions are `wanted`. The central ones are those with the highest `centrality`."""
    vectors, found = packaged_english(), Meanings(*np.zeros((2, len(words))))
    english = _english_rows([words[row] for row in wanted.tolist()], vectors.words)
    rows, english = wanted[english >= 0], english[english >= 0]
    if len(rows) <= _CENTRAL_WORDS:
        return found
    units = vectors.unit_rows(english)
    general = units @ vectors.unit_rows([vectors.row_of(word) for word in _WORDS_OF_ANY_SUBJECT]).T
    found.generality[rows] = (general.max(axis=1) - _UNRELATED).clip(0) / (1 - _UNRELATED)
    units = unit_length(units - units.mean(axis=0))
    central = np.argsort(-centrality[rows], kind="stable")[:_CENTRAL_WORDS]
    cosines = units @ units[central].T
    cosines[central, np.arange(len(central))] = 0
    means = np.sort(cosines, axis=1)[:, -_NEAREST:].mean(axis=1)
    found.nearness[rows] = np.clip((means - means.mean()) / means.std(), -_MOST_DEVIATIONS, _MOST_DEVIATIONS)
    return found


def _english_rows(words: Sequence[str], english: Sequence[str]) -> np.ndarray:
    """Return the row of each word among the `english` ones, or else of the commonest with its stem, or else -1."""
    exact = dict(zip(english, range(len(english))))
    by_stem = {stem: row for row in reversed(range(len(english))) for stem in _stems(english[row])}

    def row_of(word: str) -> int:
        return exact[word] if word in exact else next((by_stem[each] for each in _stems(word) if each in by_stem), -1)

    return np.array(list(map(row_of, words)), np.int64)


def _stems(word: str) -> list[str]:
    """Return a word without its accents and then without more and more of its ending."""
    plain = unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode().translate(_LIKE_SOUNDS)
    return [plain[:size] for size in range(len(plain), max(_SHORTEST_STEM, len(plain) - _LONGEST_ENDING) - 1, -1)]
