"""A run's scores in three stages, and what leaving out each of its lexicons would cost."""

import logging
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from lexigraft.console import progress, quiet
from lexigraft.errors import LexigraftError
from lexigraft.evaluation.held_out_links import Synonyms, choose_held_out, synonym_rows, synonyms_found
from lexigraft.evaluation.listed_pairs import ALL_PAIRS, UNLISTED, ListedPairs, listed_in, pair_codes, with_unlisted
from lexigraft.io.file_options import distinct_tails
from lexigraft.io.word_pairs import WordPairs
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import Lexicon, merged
from lexigraft.lexicon.links import term_rows
from lexigraft.lexicon.shelf import is_named
from lexigraft.scores.differences import differences
from lexigraft.scores.kinds import TASKS
from lexigraft.scores.row import Row
from lexigraft.specialization.grafting.step import Graft
from lexigraft.specialization.steps import make_step
from lexigraft.training.final_vectors import final_vectors
from lexigraft.training.fit import Fitted
from lexigraft.training.recipe import Recipe
from lexigraft.vectors.vectors import Vectors

log = logging.getLogger(__name__)

Scorer = Callable[[Vectors, Container[str]], list[Row]]
"""Scores vectors on those of the run's tasks that have these names."""

_FAIR_TASKS = [name for name, kind in TASKS.items() if kind.judges_a_lexicon]


class Stages(NamedTuple):
    """The scores of the text alone, of the steps with no lexicon, and of the result. A needless stage is empty.

    `credit` has each lexicon's gains under its name, or None for one that training has seen.
    """

    text: list[Row]
    bare: list[Row]
    final: list[Row]
    credit: dict[str, list[Row] | None]


class Trial:
    """Repeats a run's steps on the vectors from its `text`, without some of what they knew."""

    def __init__(
        self, recipe: Recipe, fitted: Fitted, text: Vectors, benchmarks: list[WordPairs], score: Scorer
    ) -> None:
        self._recipe, self._fitted, self._text, self._score = recipe, fitted, text, score
        self._in_steps = _by_name([lexicon for step in fitted.steps for lexicon in step.lexicons])
        self._in_training = _by_name(fitted.data.lexicons)
        names = list(self._in_steps | self._in_training)
        self._shown = dict(zip(names, distinct_tails(names)))
        self._links = {
            name: ListedPairs.of([*self._in_steps.get(name, ()), *self._in_training.get(name, ())], text.vocabulary)
            for name in names
        }
        codes = [np.zeros(0, np.int64), *(each.codes for each in self._links.values())]
        self.listed = ListedPairs(text.vocabulary, np.unique(np.concatenate(codes)))
        self.listed_by_benchmark = listed_in(benchmarks, [self.listed] if names else [])
        self._judged = [name for name in self._in_steps if name not in self._in_training]

    def stages(self, vectors: Vectors) -> Stages:
        """`vectors` are the run's result."""
        # The result and the text are scored, and each repeat of the steps is made and scored.
        repeats = bool(self._in_steps) + bool(self._held) + (len(self._judged) if len(self._in_steps) > 1 else 0)
        with progress("Scoring", 1 + bool(self._fitted.steps) + 2 * repeats) as advance:
            done = count(1)
            self._advance = lambda: advance(next(done))
            return self._stages(vectors)

    def _stages(self, vectors: Vectors) -> Stages:
        credit: dict[str, list[Row] | None] = {self._shown[name]: None for name in self._in_training}
        final = self._scores(vectors, TASKS)
        if not self._fitted.steps:
            return Stages([], [], final, credit)
        text = self._scores(self._text, TASKS) + self._held_out_scores(self._text)
        if not self._in_steps:
            return Stages(text, [], final, credit)
        log.info("Repeating the steps without each lexicon, to see what it adds.")
        bare = self._bare_scores()
        without_any = bare or text
        final += self._held_out_scores(self._blind()) if self._held else []
        for name in self._judged:
            control = without_any if len(self._in_steps) == 1 else self._fair_scores_without(name)
            fair = _fair(final, self._shown[name])
            credit[self._shown[name]] = differences(fair, _whole(control), self._recipe.seed, together=True)
        return Stages(text, bare, final, credit)

    @cached_property
    def _held(self) -> dict[str, Synonyms]:
        """Each lexicon's held-out terms. One that comes by name is judged by the benchmarks, if there are any."""
        held = {}
        for name in self._judged:
            if is_named(name) and self.listed_by_benchmark:
                continue
            pairs = synonym_rows(merged(self._in_steps[name]), self._text.vocabulary)
            for other in self._links.keys() - {name}:  # Its links would give the answer away.
                pairs = pairs[~np.isin(pair_codes(pairs), self._links[other].codes)]
            if terms := choose_held_out(pairs, self._recipe.seed):
                held[name] = terms
        return held

    def _scores(self, vectors: Vectors, tasks: Container[str]) -> list[Row]:
        rows = with_unlisted(self._score(vectors, tasks), self.listed_by_benchmark)
        self._advance()
        return rows

    def _held_out_scores(self, vectors: Vectors) -> list[Row]:
        return [synonyms_found(vectors, terms, self._shown[name]) for name, terms in self._held.items()]

    def _bare_scores(self) -> list[Row]:
        """Of the steps with no lexicon at all, if those change anything."""
        bare = self._without(*self._in_steps)
        return [] if bare is self._text else self._scores(bare, TASKS) + self._held_out_scores(bare)

    def _fair_scores_without(self, name: str) -> list[Row]:
        vectors = self._without(name)
        return self._scores(vectors, _FAIR_TASKS) + self._held_out_scores(vectors)

    def _without(self, *names: str) -> Vectors:
        return self._repeated(replace(self._fitted.knowledge, left_out=frozenset(names)))

    def _blind(self) -> Vectors:
        """The result, if each lexicon had not known its held-out terms in any of their spellings."""
        spellings = {}
        for name, terms in self._held.items():
            lexicon = merged(self._in_steps[name])
            is_held = np.isin(term_rows(lexicon, self._text.vocabulary), list(terms))
            spellings[name] = [*compress(lexicon.keys, is_held), *(self._text.words[row] for row in terms)]
        return self._repeated(replace(self._fitted.knowledge, held_terms=spellings))

    def _repeated(self, knowledge: Knowledge) -> Vectors:
        steps, data = [], self._fitted.data
        with quiet():
            for settings, step in zip(self._recipe.specialize, self._fitted.steps):
                with suppress(LexigraftError):  # A step that is left with no links has nothing to do.
                    again = make_step(settings, data.words, knowledge, lambda: data.corpus) if step.lexicons else step
                    if isinstance(again, Graft) and isinstance(step, Graft):
                        again.follow(step)
                    steps.append(again)
            vectors = final_vectors(self._text, self._recipe, steps)
        self._advance()
        return vectors


def _by_name(lexicons: list[Lexicon]) -> dict[str, list[Lexicon]]:
    """Without lists of terms, which move no vector."""
    named: dict[str, list[Lexicon]] = {}
    for lexicon in lexicons:
        if not lexicon.only_lists_terms:
            named.setdefault(lexicon.reading.name, []).append(lexicon)
    return named


def _whole(rows: list[Row]) -> list[Row]:
    """Without the scores of a vector's parts."""
    return [row for row in rows if not row.vectors]


def _fair(rows: list[Row], lexicon: str) -> list[Row]:
    """The scores that this lexicon cannot get by listing the answers."""
    partly_listed = {row.dataset for row in rows if row.metric == UNLISTED}

    def is_fair(row: Row) -> bool:
        if row.task == "lexicon":
            return row.dataset == lexicon
        if row.task == "similarity":
            return row.metric == (UNLISTED if row.dataset in partly_listed else ALL_PAIRS)
        return row.task in _FAIR_TASKS

    return list(filter(is_fair, _whole(rows)))
