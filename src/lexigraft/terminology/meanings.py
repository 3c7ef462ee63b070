"""Using the packaged English vectors to tell the words of a text's subject from the words of any formal writing.

The vectors know that `fraud` is like `bribery`, however small the text is. A word of another language takes the vector
of an English word that is spelt much like it, as many learned and technical words are.
"""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.vectors.english import packaged_english
from lexigraft.vectors.vectors import unit_length

# These constants were tuned in the same way as the weights in `ranking`.
_CENTRAL_WORDS, _NEAREST = 100, 10
_MOST_DEVIATIONS = 2  # Without this cap, a tight cluster such as the months would raise its own scores.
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
_UNRELATED = 0.4  # Any cosine below this counts as unrelated.


class Meanings(NamedTuple):
    """Two semantic scores for each word, which are 0 if it has no vector.

    Attributes:
        nearness: The word's similarity to the text's central words, in standard deviations.
        generality: The word's similarity to the nearest generic word, such as `method`, from 0 to 1.
    """

    nearness: np.ndarray
    generality: np.ndarray


def score_meanings(words: Sequence[str], wanted: np.ndarray, centrality: np.ndarray) -> Meanings:
    """Score each word's similarity to the text's central words, and to generic words such as `method`.

    Only the words at the indices `wanted` are scored. The central words are those with the highest `centrality`. If too
    few words have a packaged English vector, all scores are 0.
    """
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
    """Return each word's index in `english`, or else that of the commonest English word with its stem, or else -1."""
    exact = dict(zip(english, range(len(english))))
    by_stem = {stem: row for row in reversed(range(len(english))) for stem in _stems(english[row])}

    def row_of(word: str) -> int:
        """Return the index of the same English word, or else of one that shares the longest stem, or else -1."""
        return exact[word] if word in exact else next((by_stem[each] for each in _stems(word) if each in by_stem), -1)

    return np.array(list(map(row_of, words)), np.int64)


def _stems(word: str) -> list[str]:
    """Return a word's prefixes, longest first, from the whole word down to four letters fewer, but at least five long.

    Accents are removed first, and letters that sound alike, such as k and c, are merged.
    """
    plain = unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode().translate(_LIKE_SOUNDS)
    return [plain[:size] for size in range(len(plain), max(_SHORTEST_STEM, len(plain) - _LONGEST_ENDING) - 1, -1)]
