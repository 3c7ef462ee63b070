"""A run's scores in three stages, and what leaving out each of its lexicons would cost."""

from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from lexigraft.console import log, progress, quiet
from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import LexigraftError
from lexigraft.evaluation.held_out_links import Synonyms, choose_held_out, synonym_rows, synonyms_found
from lexigraft.evaluation.listed_pairs import ALL_PAIRS, UNLISTED, ListedPairs, listed_in, pair_codes, with_unlisted
from lexigraft.io.file_options import distinct_tails
from lexigraft.io.word_pairs import WordPairs
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import Lexicon, merged
from lexigraft.lexicon.links import term_rows
from lexigraft.lexicon.shelf import is_named
from lexigraft.runs.recipe import Recipe
from lexigraft.runs.run import apply_steps, load_vectors
from lexigraft.scores.differences import differences
from lexigraft.scores.kinds import TASKS
from lexigraft.scores.row import Row
from lexigraft.specialization.step import Step
from lexigraft.specialization.steps import make_step
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors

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


class Sources(NamedTuple):
    """What a run learned from: its corpus and `words`, the lexicons that were `in_training`, and its steps."""

    corpus: Corpus
    words: Vocabulary
    in_training: list[Lexicon]
    steps: list[Step]
    knowledge: Knowledge


class LexiconAblation:
    """Repeats a run's steps on the vectors from its `text`, each time without some of what the lexicons know."""

    def __init__(
        self, recipe: Recipe, sources: Sources, text: Vectors, benchmarks: list[WordPairs], score: Scorer
    ) -> None:
        self._recipe, self._sources, self._text, self._words = recipe, sources, text, text.vocabulary
        self._benchmarks, self._score = benchmarks, score
        self._in_steps = _by_name([lexicon for step in sources.steps for lexicon in step.lexicons])
        self._in_training = _by_name(sources.in_training)
        names = list(self._in_steps | self._in_training)
        self._shown = dict(zip(names, distinct_tails(names)))
        self._judged = [name for name in self._in_steps if name not in self._in_training]

    @cached_property
    def listed(self) -> ListedPairs:
        """The pairs that any lexicon links."""
        return ListedPairs.among_any(self._links.values(), self._words)

    @cached_property
    def listed_by_benchmark(self) -> dict[str, np.ndarray]:
        return listed_in(self._benchmarks, [self.listed] if self._links else [])

    @cached_property
    def _links(self) -> dict[str, ListedPairs]:
        return {
            name: ListedPairs.of([*self._in_steps.get(name, ()), *self._in_training.get(name, ())], self._words)
            for name in self._shown
        }

    def stages(self, vectors: Vectors) -> Stages:
        """Score the run's result, which is `vectors`, and each stage on the way to it."""
        # The result and the text are scored, and each repeat of the steps is made and scored.
        repeats = bool(self._in_steps) + bool(self._held) + (len(self._judged) if len(self._in_steps) > 1 else 0)
        with progress("Scoring", 1 + bool(self._sources.steps) + 2 * repeats) as advance:
            done = count(1)
            self._advance = lambda: advance(next(done))
            return self._stages(vectors)

    def _stages(self, vectors: Vectors) -> Stages:
        credit: dict[str, list[Row] | None] = {self._shown[name]: None for name in self._in_training}
        final = self._scores(vectors, TASKS)
        if not self._sources.steps:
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
            pairs = synonym_rows(merged(self._in_steps[name]), self._words)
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
        bare = self._applied(self._steps_without(*self._in_steps))
        return [] if bare is self._text else self._scores(bare, TASKS) + self._held_out_scores(bare)

    def _fair_scores_without(self, name: str) -> list[Row]:
        vectors = self._applied(self._steps_without(name))
        return self._scores(vectors, _FAIR_TASKS) + self._held_out_scores(vectors)

    def _steps_without(self, *names: str) -> list[Step]:
        return self._steps_with(replace(self._sources.knowledge, left_out=frozenset(names)))

    def _blind(self) -> Vectors:
        """The result, if each lexicon had not known its held-out terms in any of their spellings."""
        spellings = {}
        for name, terms in self._held.items():
            lexicon = merged(self._in_steps[name])
            is_held = np.isin(term_rows(lexicon, self._words), list(terms))
            spellings[name] = [*compress(lexicon.keys, is_held), *(self._words.words[row] for row in terms)]
        return self._applied(self._steps_with(replace(self._sources.knowledge, held_terms=spellings)))

    def _steps_with(self, knowledge: Knowledge) -> list[Step]:
        steps, sources = [], self._sources
        for settings, step in zip(self._recipe.specialize, self._sources.steps):
            with quiet(), suppress(LexigraftError):  # A step that is left with no links has nothing to do.
                again = partial(make_step, settings, sources.words, knowledge, lambda: sources.corpus, load_vectors)
                steps.append(again() if step.lexicons else step)
        return steps

    def _applied(self, steps: list[Step]) -> Vectors:
        with quiet():
            vectors = apply_steps(self._text, self._recipe, steps)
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
