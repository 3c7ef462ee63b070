"""What a run's steps did to the vectors, for better and for worse."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from lexigraft.console import quiet
from lexigraft.evaluation.held_out_links import choose_held_out, links_found, synonym_rows
from lexigraft.lexicon.shelf import is_named
from lexigraft.scores.differences import differences
from lexigraft.scores.row import Row
from lexigraft.specialization.steps import make_step
from lexigraft.text.function_words import FUNCTION_WORDS
from lexigraft.training.final_vectors import final_vectors
from lexigraft.training.fit import Fitted
from lexigraft.training.knowledge import augments, of_steps
from lexigraft.training.recipe import Recipe
from lexigraft.vectors.shifts import neighbour_overlap
from lexigraft.vectors.vectors import Vectors

log = logging.getLogger(__name__)

_COMMON_WORDS, _CANDIDATES, _COMPARED = 2000, 15_000, 20
_WORDS_SHOWN, _NEIGHBOURS_SHOWN = 8, 5


def held_out_scores(recipe: Recipe, fitted: Fitted, text: Vectors) -> tuple[list[Row], list[Row]]:
    """For each lexicon file, the scores before and after steps that are repeated without a share of its links."""
    words, lexicons = text.words, (each for use in of_steps(recipe, fitted.knowledge) for each in use.as_given())
    files = dict.fromkeys(each for each in lexicons if not (is_named(each.reading.name) or each.only_lists_terms))
    held = {}
    # Links that training has seen cannot be held out afterwards.
    for lexicon in () if augments(recipe) else files:
        if len(pairs := choose_held_out(synonym_rows(lexicon, text.vocabulary), recipe.seed)):
            held[Path(lexicon.reading.name).name] = pairs
        else:
            log.info("%s has too few synonyms in the text to hold some out for a score.", lexicon.reading.name)
    if not held:
        return [], []
    log.info("Repeating the steps without some of your links, to see how many are found.")
    barred = [(words[first], words[second]) for pairs in held.values() for first, second in pairs.tolist()]
    vocabulary, knowledge = fitted.data.words, fitted.knowledge.without(barred)
    with quiet():
        steps = [
            make_step(each, vocabulary, knowledge) if each.takes_lexicon else step
            for each, step in zip(recipe.specialize, fitted.steps)
        ]
        blind = final_vectors(text, recipe, steps)
    before, after = ([links_found(each, pairs, name) for name, pairs in held.items()] for each in (text, blind))
    return before, after


def verdicts(before: list[Row], after: list[Row], name_before: str, seed: int) -> list[str]:
    """Which scores rose or fell by more than chance would explain."""
    whole = [replace(row, vectors="") for row in after if not row.vectors and "euclidean" not in row.metric]
    changes = differences(whole, [row for row in before if not row.vectors], seed)
    lines = []
    for verdict, rows in (
        ("Better", [row for row in changes if (row.low or 0) > 0]),
        ("Worse", [row for row in changes if (row.high or 0) < 0]),
    ):
        listed = ", ".join(f"{row.dataset} {row.metric.removesuffix('_difference')} {row.value:+.3f}" for row in rows)
        if changes:
            lines.append(f"{verdict} than {name_before}, beyond chance: {listed or 'nothing that was measured'}.")
    return lines


def most_changed(before: Vectors, after: Vectors) -> list[list[str]]:
    """The common words that kept the fewest neighbours, each with its nearest before and after."""
    common = enumerate(before.words[:_COMMON_WORDS])
    asked = np.array([row for row, word in common if len(word) > 2 and word not in FUNCTION_WORDS], np.int64)
    units = (each.unit_rows(slice(_CANDIDATES)) for each in (before, after))
    order = np.argsort(neighbour_overlap(next(units), next(units), asked, _COMPARED), kind="stable")
    words = [before.words[row] for row in asked[order[:_WORDS_SHOWN]]]
    nearest = [each.most_similar_each(words, _NEIGHBOURS_SHOWN) for each in (before, after)]
    return [[word, *(", ".join(dict(side)) for side in sides)] for word, *sides in zip(words, *nearest)]
