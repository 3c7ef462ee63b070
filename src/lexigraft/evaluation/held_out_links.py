"""Scoring a lexicon without a benchmark, by hiding some terms' links and checking if they are still near a synonym."""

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

Synonyms = dict[int, set[int]]
"""A map from each term's row number to the row numbers of its synonyms."""


def synonym_rows(lexicon: Lexicon, vocabulary: Vocabulary) -> np.ndarray:
    """Return the lexicon's distinct synonym pairs that are in the vocabulary, as an (n, 2) array of row numbers."""
    pairs = np.sort(linked_pairs(lexicon, term_rows(lexicon, vocabulary), "synonyms"), axis=1)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    return np.column_stack(np.divmod(np.unique(pairs @ [len(vocabulary), 1]), len(vocabulary)))


def partners_by_row(pairs: np.ndarray) -> Synonyms:
    """Convert pairs of rows to a symmetric dict from each row to the set of its partners."""
    table: Synonyms = {}
    for first, second in pairs.tolist():
        table.setdefault(first, set()).add(second)
        table.setdefault(second, set()).add(first)
    return table


def choose_held_out(pairs: np.ndarray, seed: int) -> Synonyms:
    """Choose a seeded fifth of the terms to hide, no two of them synonyms, and return each with its synonyms.

    The result is empty if there are too few for a score. Whole terms are hidden and not single links, because with only
    a~b hidden, a~c and b~c would still bring the two together.
    """
    synonyms, held = partners_by_row(pairs), Synonyms()
    wanted = min(_MOST_HELD_OUT, max(FEWEST_ITEMS, round(_SHARE * len(synonyms))))
    for term in np.random.default_rng(seed).permutation(list(synonyms)).tolist():
        if len(held) < wanted and held.keys().isdisjoint(synonyms[term]):
            held[term] = synonyms[term]
    return held if len(held) >= FEWEST_ITEMS and len(pairs) >= 2 * FEWEST_ITEMS else {}


def synonyms_found(vectors: Vectors, held: Synonyms, name: str) -> Row:
    """Score the share of held-out terms that have a synonym among their nearest words. `name` is the lexicon's."""
    nearest, _ = neighbour_table(vectors.unit_rows(slice(None)), np.array(list(held)), NEAREST)
    found = [not synonyms.isdisjoint(rows) for synonyms, rows in zip(held.values(), nearest.tolist())]
    note = f"{len(held):,} of its terms had all their links hidden, for this score only"
    return accuracy_row("lexicon", name, f"held_out_in_nearest_{NEAREST}", list(held), found, len(held), note=note)
