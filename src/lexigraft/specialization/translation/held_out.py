"""Evaluating the map to the pivot language without a benchmark, on dictionary entries that were held out."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexigraft.lexicon.bilingual.dictionary import Dictionary
from lexigraft.specialization.spaces import normalize
from lexigraft.specialization.translation.links import TranslationLinks
from lexigraft.specialization.translation.mapping import fit_pivot_map
from lexigraft.specialization.translation.pivot import Pivot
from lexigraft.vectors.nearest import nearest_rows

_SHARE = 0.2
_FEWEST_JUDGED = 10
_MOST_JUDGED = 2000
_CANDIDATES = 30_000
_NEAREST = 10


class TranslationAccuracy(NamedTuple):
    """Translation accuracy on a number of held-out `entries`.

    `first` is the share with a listed translation in first place, and `in_ten` the share with one among the first ten.
    """

    entries: int
    first: float
    in_ten: float

    def in_words(self) -> str:
        """Describe the accuracy in a sentence for the user."""
        return (
            f"In a test on {self.entries:,} dictionary entries that were held out, the nearest word was a correct "
            f"translation for {self.first:.0%}, and one of the nearest ten was for {self.in_ten:.0%}. "
            "Higher is better. With little text these shares are low, and words with an entry can still gain."
        )


def held_out_accuracy(
    rows: np.ndarray,
    trust: np.ndarray,
    weights: csr_array,
    links: TranslationLinks,
    pivot: Pivot,
    dictionary: Dictionary,
    seed: int,
) -> TranslationAccuracy | None:
    """Fit the map without a random fifth of the entries, and measure how well it translates those.

    A lemma is held out with all its forms, and only headwords that occur in the text are scored. Return None if there
    are too few. `rows`, `trust` and `weights` are as for `fit_pivot_map`.
    """
    is_held = (np.random.default_rng(seed).random(len(rows)) < _SHARE)[links.lemmas]
    own = links.weights
    judged = np.flatnonzero(is_held & (trust > 0) & (np.diff(own.indptr) > 0))
    judged = judged[:: len(judged) // _MOST_JUDGED + 1]
    if len(judged) < _FEWEST_JUDGED:
        return None
    training_rows = np.flatnonzero(~is_held & (trust * np.diff(weights.indptr) > 0))
    mapping = fit_pivot_map(rows[training_rows], trust[training_rows], weights[training_rows], links.places).mapping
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
    return TranslationAccuracy(
        len(ranks), float(np.mean(np.array(ranks) == 0)), float(np.mean(np.array(ranks) < _NEAREST))
    )
