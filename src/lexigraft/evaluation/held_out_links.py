"""A score for people with no benchmark: how many of their lexicon's links the vectors find without being told."""

import numpy as np

from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.links import linked_pairs, term_rows
from lexigraft.scores.row import FEWEST_ITEMS, Row, accuracy_row
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.nearest import neighbour_table
from lexigraft.vectors.vectors import Vectors

NEAREST = 10
_SHARE = 0.2
_MOST_HELD_OUT = 1000


def synonym_rows(lexicon: Lexicon, vocabulary: Vocabulary) -> np.ndarray:
    """Each distinct pair of synonyms that the vocabulary holds, as two rows."""
    pairs = np.sort(linked_pairs(lexicon, term_rows(lexicon, vocabulary), "synonyms"), axis=1)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    return np.column_stack(np.divmod(np.unique(pairs @ [len(vocabulary), 1]), len(vocabulary)))


def choose_held_out(pairs: np.ndarray, seed: int) -> np.ndarray:
    """A fifth of the pairs, or none where too few would be left on either side."""
    count = min(_MOST_HELD_OUT, max(FEWEST_ITEMS, round(_SHARE * len(pairs))))
    return np.random.default_rng(seed).permutation(pairs)[: count if len(pairs) >= 2 * FEWEST_ITEMS else 0]


def links_found(vectors: Vectors, pairs: np.ndarray, name: str) -> Row:
    """A link is found if either word is among the other's nearest."""
    nearest, _ = neighbour_table(vectors.unit_rows(slice(None)), pairs.ravel(), NEAREST)
    found = (nearest == pairs[:, ::-1].reshape(-1, 1)).any(axis=1).reshape(-1, 2).any(axis=1)
    note = f"these {len(pairs):,} synonym links were left out for this score alone"
    metric = f"held_out_in_nearest_{NEAREST}"
    return accuracy_row("lexicon", name, metric, range(len(pairs)), found, len(pairs), note=note)
