"""Whether a dictionary's map is any good, with no benchmark: how it translates entries that it was not shown."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexigraft.lexicon.bilingual.dictionary import Dictionary
from lexigraft.specialization.spaces import normalize
from lexigraft.specialization.translation.links import TranslationLinks
from lexigraft.specialization.translation.mapping import fitted
from lexigraft.specialization.translation.pivot import Pivot
from lexigraft.vectors.nearest import nearest_rows

_SHARE = 0.2
_FEWEST_JUDGED = 10
_MOST_JUDGED = 2000
_CANDIDATES = 30_000
_NEAREST = 10


class Found(NamedTuple):
    """Of so many held-out `entries`, the share with a listed translation in first place, and among the first ten."""

    entries: int
    first: float
    in_ten: float

    def in_words(self) -> str:
        return (
            f"With a fifth of the entries held out, a listed translation came first for {self.first:.0%} of "
            f"{self.entries:,} of them, and among the first ten for {self.in_ten:.0%}."
        )


def translations_found(
    rows: np.ndarray,
    trust: np.ndarray,
    weights: csr_array,
    links: TranslationLinks,
    pivot: Pivot,
    dictionary: Dictionary,
    seed: int,
) -> Found | None:
    """A lemma is held out with all its forms. Only headwords that the text has are judged."""
    is_held = (np.random.default_rng(seed).random(len(rows)) < _SHARE)[links.lemmas]
    own = links.weights
    judged = np.flatnonzero(is_held & (trust > 0) & (np.diff(own.indptr) > 0))
    judged = judged[:: len(judged) // _MOST_JUDGED + 1]
    if len(judged) < _FEWEST_JUDGED:
        return None
    taught = np.flatnonzero(~is_held & (trust * np.diff(weights.indptr) > 0))
    mapping = fitted(rows[taught], trust[taught], weights[taught], links.places).mapping
    candidates = pivot.units[:_CANDIDATES]
    nearest = nearest_rows(
        candidates,
        np.ones(len(candidates), np.float32),
        normalize(rows[judged] @ mapping),
        _NEAREST,
        [[]] * len(judged),
    )
    ranks = []
    for row, (found, _) in zip(judged.tolist(), nearest):
        listed = (links.translations[column] for column in own.indices[own.indptr[row] : own.indptr[row + 1]])
        right = {pivot.row_of(word) for translation in listed for word in dictionary.in_words(translation)}
        ranks.append(next((rank for rank, each in enumerate(found.tolist()) if each in right), _NEAREST))
    return Found(len(ranks), float(np.mean(np.array(ranks) == 0)), float(np.mean(np.array(ranks) < _NEAREST)))
