"""Scoring a lexicon with no benchmark, by hiding some terms' links and counting those that still find a synonym."""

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
"""The rows of each term's synonyms, under its own row."""


def synonym_rows(lexicon: Lexicon, vocabulary: Vocabulary) -> np.ndarray:
    """Each distinct pair of synonyms that the vocabulary holds, as two rows."""
    pairs = np.sort(linked_pairs(lexicon, term_rows(lexicon, vocabulary), "synonyms"), axis=1)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    return np.column_stack(np.divmod(np.unique(pairs @ [len(vocabulary), 1]), len(vocabulary)))


def both_ways(pairs: np.ndarray) -> Synonyms:
    table: Synonyms = {}
    for first, second in pairs.tolist():
        table.setdefault(first, set()).add(second)
        table.setdefault(second, set()).add(first)
    return table


def choose_held_out(pairs: np.ndarray, seed: int) -> Synonyms:
    """A fifth of the terms, no two of which are synonyms, or none if those would be too few for a score.

    A term must lose all its links. With only a~b hidden, a~c and b~c would still bring the two together.
    """
    synonyms, held = both_ways(pairs), Synonyms()
    wanted = min(_MOST_HELD_OUT, max(FEWEST_ITEMS, round(_SHARE * len(synonyms))))
    for term in np.random.default_rng(seed).permutation(list(synonyms)).tolist():
        if len(held) < wanted and held.keys().isdisjoint(synonyms[term]):
            held[term] = synonyms[term]
    return held if len(held) >= FEWEST_ITEMS and len(pairs) >= 2 * FEWEST_ITEMS else {}


def synonyms_found(vectors: Vectors, held: Synonyms, name: str) -> Row:
    """The share of the held-out terms that have one of their synonyms among their nearest words."""
    nearest, _ = neighbour_table(vectors.unit_rows(slice(None)), np.array(list(held)), NEAREST)
    found = [not synonyms.isdisjoint(rows) for synonyms, rows in zip(held.values(), nearest.tolist())]
    note = f"{len(held):,} of its terms lost all their links, for this score alone"
    return accuracy_row("lexicon", name, f"held_out_in_nearest_{NEAREST}", list(held), found, len(held), note=note)
