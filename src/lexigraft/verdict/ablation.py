"""Scoring a run in three stages, and measuring each lexicon's gain by repeating the steps without it."""

from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress, count
from typing import Literal, NamedTuple

import numpy as np

from lexigraft.console import log, progress, quiet
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.prepare import lexicons_to_join
from lexigraft.errors import LexigraftError
from lexigraft.evaluation.held_out_links import Synonyms, choose_held_out, synonym_rows, synonyms_found
from lexigraft.evaluation.listed_pairs import (
    ALL_PAIRS,
    UNLISTED,
    ListedPairs,
    add_unlisted_scores,
    listed_pair_masks,
    pair_codes,
)
from lexigraft.io.file_options import distinct_tails, file_name
from lexigraft.io.word_pairs import WordPairs
from lexigraft.lexicon.cache import is_named
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import Lexicon, merge_lexicons
from lexigraft.lexicon.links import term_rows
from lexigraft.resources.catalogue import is_general_benchmark
from lexigraft.runs.recipe import Recipe
from lexigraft.runs.run import apply_steps, load_vectors
from lexigraft.scores.differences import change_key, change_verdict, differences, paired_score
from lexigraft.scores.kinds import TASKS
from lexigraft.scores.row import Row
from lexigraft.specialization.step import EntryMasks, Step
from lexigraft.specialization.steps import make_step
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors
from lexigraft.verdict.effects import Neighbourhoods

Scorer = Callable[[Vectors, Container[str]], list[Row]]
"""Scores vectors on those of the run's tasks that have these names."""

_FAIR_TASKS = [name for name, kind in TASKS.items() if kind.judges_a_lexicon]


class Gain(NamedTuple):
    """A lexicon's `change` to one score, and that score `without` the lexicon, on the same items."""

    change: Row
    without: float


class Findings(NamedTuple):
    """What one lexicon did to the text's words, and its gains against the same run without it.

    `joined` lists its terms of several words that became one token. `entries` counts the vocabulary's words that have
    an entry in it, and `share` is their share of the text. `moved` counts the words whose vectors it changed. Each of
    the `examples` is a word and its new nearest word. `kept` is how many of ten neighbours the field's words kept.

    `gains` has every score that the lexicon cannot raise merely by listing the answers. `with_entry` has the gains on
    the user's pairs whose words both have an entry, and `without_entry` those on the other pairs. A lexicon that took
    part in training, or that only lists terms, has only `joined`.
    """

    name: str
    role: Literal["step", "training", "terms"]
    general: bool
    joined: list[str]
    entries: int = 0
    share: float = 0.0
    moved: int = 0
    examples: Sequence[tuple[str, str]] = ()
    kept: float | None = None
    gains: Sequence[Gain] = ()
    with_entry: Sequence[Gain] = ()
    without_entry: Sequence[Gain] = ()


class Stages(NamedTuple):
    """A run's scores in three stages, with the findings on each lexicon.

    `text` scores the vectors before the steps, `bare` those after steps with no lexicon, and `final` the result. A
    stage is empty if it would equal another.
    """

    text: list[Row]
    bare: list[Row]
    final: list[Row]
    lexicons: list[Findings]


class Sources(NamedTuple):
    """The inputs of a run: its corpus and vocabulary, the lexicons used in training, its steps, and all lexicons."""

    corpus: Corpus
    words: Vocabulary
    in_training: list[Lexicon]
    steps: list[Step]
    knowledge: Knowledge


class LexiconAblation:
    """The experiment that measures each lexicon: the steps are repeated on the text's own vectors without it."""

    def __init__(
        self, recipe: Recipe, sources: Sources, text: Vectors, benchmarks: list[WordPairs], score: Scorer
    ) -> None:
        """List the lexicons of the steps and of training. Only those that took no part in training can be judged.

        `text` has the vectors from before the steps, and `score` is the function that evaluates vectors.
        """
        self._recipe, self._sources, self._text, self._words = recipe, sources, text, text.vocabulary
        self._benchmarks, self._score = benchmarks, score
        self.neighbourhoods = Neighbourhoods(self._words)
        self._in_steps = _by_name([lexicon for step in sources.steps for lexicon in step.lexicons])
        self._in_training = _by_name(sources.in_training)
        names = list(self._in_steps | self._in_training)
        self._shown = dict(zip(names, distinct_tails(names)))
        self._judged = [name for name in self._in_steps if name not in self._in_training]

    @cached_property
    def listed(self) -> ListedPairs:
        """Return the pairs of words that any of the run's lexicons links."""
        return ListedPairs.among_any(self._links.values(), self._words)

    @cached_property
    def listed_by_benchmark(self) -> dict[str, np.ndarray]:
        """Return, for each similarity benchmark, a mask of its pairs that a lexicon links."""
        return listed_pair_masks(self._benchmarks, [self.listed] if self._links else [])

    @cached_property
    def _links(self) -> dict[str, ListedPairs]:
        """Return the pairs of words that each lexicon links, by the lexicon's name."""
        return {
            name: ListedPairs.of([*self._in_steps.get(name, ()), *self._in_training.get(name, ())], self._words)
            for name in self._shown
        }

    def stages(self, vectors: Vectors) -> Stages:
        """Score the run's final `vectors` and its earlier stages, and measure each lexicon, with a progress bar."""
        # The result and the text are scored, and each repeat of the steps is made and scored.
        repeats = (
            bool(self._in_steps) + bool(self._held_out_terms) + (len(self._judged) if len(self._in_steps) > 1 else 0)
        )
        with progress("Scoring", 1 + bool(self._sources.steps) + 2 * repeats) as advance:
            done = count(1)
            self._advance = lambda: advance(next(done))
            return self._stages(vectors)

    def _stages(self, vectors: Vectors) -> Stages:
        """Score the final `vectors`, the text's own, and those from the steps without all lexicons and without each
        one.
        """
        final = self._scores(vectors, TASKS)
        found = [self._joined_terms_finding(name, own, "training") for name, own in self._in_training.items()]
        lists = [each for each in self._sources.knowledge.whole if each.only_lists_terms]
        found += [self._joined_terms_finding(each.reading.name, [each], "terms") for each in lists]
        if not self._sources.steps:
            return Stages([], [], final, found)
        text = self._scores(self._text, TASKS) + self._held_out_scores(self._text)
        if not self._in_steps:
            return Stages(text, [], final, found)
        log.info("Adjusting the vectors again without each lexicon, to measure what that lexicon adds.")
        final += self._held_out_scores(self._vectors_without_held_out_terms()) if self._held_out_terms else []
        control = self._apply_steps(self._steps_without(*self._in_steps))
        bare = [] if control is self._text else self._scores(control, TASKS) + self._held_out_scores(control)
        scores = bare or text
        for name in self._judged:
            if len(self._in_steps) > 1:
                control = self._apply_steps(self._steps_without(name))
                scores = self._scores(control, _FAIR_TASKS) + self._held_out_scores(control)
            found.append(self._findings(name, vectors, final, control, scores))
        return Stages(text, bare, final, sorted(found, key=lambda each: each.general))

    def _joined_terms_finding(
        self, name: str, lexicons: list[Lexicon], role: Literal["step", "training", "terms"]
    ) -> Findings:
        """Return a lexicon's findings with only its name, its role, and the terms that were joined in the text because
        of it.
        """
        corpus = self._sources.corpus
        rows = {
            row for each in lexicons_to_join(lexicons, corpus.settings) for row in term_rows(each, self._words).tolist()
        }
        joined = [each.key for each in corpus.terms if each.source == "lexicon" and self._words.exact(each.key) in rows]
        return Findings(self._shown.get(name, file_name(name)), role, all(each.general for each in lexicons), joined)

    def _findings(
        self, name: str, result: Vectors, rows: list[Row], control: Vectors, control_rows: list[Row]
    ) -> Findings:
        """Measure one lexicon, by comparing the run's `result` with the `control` vectors, which were made without it.

        `rows` are the result's scores, and `control_rows` the control's.
        """
        listed, used = np.any([own for lexicon, own in self._entries if lexicon.reading.name == name], axis=0)
        fair, counts = _fair_scores(rows, self._shown[name]), self._words.frequencies

        def gains(scores: list[Row]) -> list[Gain]:
            """Return the gain of each of these scores over the control's score on the same items."""
            controls = of_whole_vectors(control_rows)
            after, before = ({change_key(row): row for row in each} for each in (scores, controls))
            changes = differences(scores, controls, self._recipe.seed, together=True)
            return [Gain(row, paired_score(before[change_key(row)], after[change_key(row)])) for row in changes]

        # Listing a pair can raise a score unfairly, but never lower it. So a fall on all pairs counts too.
        whole = [row for row in of_whole_vectors(rows) if row.task == "similarity" and row.metric == ALL_PAIRS]
        unfair = [row for row in whole if row not in fair]
        fallen = {change_key(each.change) for each in gains(unfair) if change_verdict(each.change) == "worse"}
        fair += [row for row in unfair if change_key(row) in fallen]
        with_entry, without_entry = self._by_entry(fair, listed)
        return self._joined_terms_finding(name, self._in_steps[name], "step")._replace(
            entries=int(listed.sum()),
            share=float(counts[listed].sum() / counts.sum()),
            moved=int(used.sum()),
            examples=self.neighbourhoods.examples(control, result, np.flatnonzero(used), self._links[name]),
            kept=self.neighbourhoods.kept(control, result),
            gains=gains(fair),
            with_entry=gains(with_entry),
            without_entry=gains(without_entry),
        )

    @cached_property
    def _entries(self) -> list[tuple[Lexicon, EntryMasks]]:
        """Return each lexicon of each step, with the words that it lists and the words that it moved."""
        return [each for step in self._sources.steps for each in zip(step.lexicons, step.entries(self._words))]

    def _by_entry(self, rows: list[Row], listed: np.ndarray) -> tuple[list[Row], list[Row]]:
        """Split each score on the user's own word pairs in two: pairs whose words are both `listed`, and the other
        pairs.
        """
        pairs, both, others = {each.name: each.pairs for each in self._benchmarks}, [], []
        for row in rows:
            if row.task == "similarity" and row.evidence and not is_general_benchmark(row.dataset):
                words = [pairs[row.dataset][item] for item in row.evidence.items]
                have = np.array(
                    [all((at := self._words.find(word)) is not None and listed[at] for word in pair) for pair in words],
                    bool,
                )
                both.append(replace(row, evidence=row.evidence.where(have)))
                others.append(replace(row, evidence=row.evidence.where(~have)))
        return both, others

    @cached_property
    def _held_out_terms(self) -> dict[str, Synonyms]:
        """Choose, for each lexicon, terms whose entries are hidden in order to test it, and return them with their
        synonyms.

        A published lexicon, such as WordNet, gets none if there are benchmarks to judge it by.
        """
        held = {}
        for name in self._judged:
            if is_named(name) and self.listed_by_benchmark:
                continue
            pairs = synonym_rows(merge_lexicons(self._in_steps[name]), self._words)
            for other in self._links.keys() - {name}:  # Its links would give the answer away.
                pairs = pairs[~np.isin(pair_codes(pairs), self._links[other].codes)]
            if terms := choose_held_out(pairs, self._recipe.seed):
                held[name] = terms
        return held

    def _scores(self, vectors: Vectors, tasks: Container[str]) -> list[Row]:
        """Score vectors on these tasks, add the scores on pairs that no lexicon lists, and advance the progress bar."""
        rows = add_unlisted_scores(self._score(vectors, tasks), self.listed_by_benchmark)
        self._advance()
        return rows

    def _held_out_scores(self, vectors: Vectors) -> list[Row]:
        """Score, for each lexicon, how often these vectors find a synonym of its held-out terms."""
        return [synonyms_found(vectors, terms, self._shown[name]) for name, terms in self._held_out_terms.items()]

    def _steps_without(self, *names: str) -> list[Step]:
        """Build the run's steps again, without the lexicons of these names."""
        return self._steps_with(replace(self._sources.knowledge, left_out=frozenset(names)))

    def _vectors_without_held_out_terms(self) -> Vectors:
        """Return the vectors that the steps give when each lexicon's held-out terms are hidden, in every spelling."""
        spellings = {}
        for name, terms in self._held_out_terms.items():
            lexicon = merge_lexicons(self._in_steps[name])
            is_held = np.isin(term_rows(lexicon, self._words), list(terms))
            spellings[name] = [*compress(lexicon.keys, is_held), *(self._words.words[row] for row in terms)]
        return self._apply_steps(self._steps_with(replace(self._sources.knowledge, held_terms=spellings)))

    def _steps_with(self, knowledge: Knowledge) -> list[Step]:
        """Build the run's steps again with other `knowledge`. A step that is left with no links is dropped."""
        steps, sources = [], self._sources
        for settings, step in zip(self._recipe.specialize, self._sources.steps):
            with quiet(), suppress(LexigraftError):  # A step that is left with no links has nothing to do.
                again = partial(make_step, settings, sources.words, knowledge, lambda: sources.corpus, load_vectors)
                steps.append(again() if step.lexicons else step)
        return steps

    def _apply_steps(self, steps: list[Step]) -> Vectors:
        """Apply steps quietly to the text's own vectors, advance the progress bar, and return the result."""
        with quiet():
            vectors = apply_steps(self._text, self._recipe, steps)
        self._advance()
        return vectors


def _by_name(lexicons: list[Lexicon]) -> dict[str, list[Lexicon]]:
    """Group the lexicons by name, without lists of terms, which move no vector."""
    named: dict[str, list[Lexicon]] = {}
    for lexicon in lexicons:
        if not lexicon.only_lists_terms:
            named.setdefault(lexicon.reading.name, []).append(lexicon)
    return named


def of_whole_vectors(rows: list[Row]) -> list[Row]:
    """Return only the scores of whole vectors, and not those of a part of their dimensions."""
    return [row for row in rows if not row.vectors]


def _fair_scores(rows: list[Row], lexicon: str) -> list[Row]:
    """Return the scores that this lexicon cannot raise merely by listing the answers."""
    partly_listed = {row.dataset for row in rows if row.metric == UNLISTED}

    def is_fair(row: Row) -> bool:
        """Return whether a score is on held-out terms, on unlisted pairs, or of a task that can judge a lexicon."""
        if row.task == "lexicon":
            return row.dataset == lexicon
        if row.task == "similarity":
            return row.metric == (UNLISTED if row.dataset in partly_listed else ALL_PAIRS)
        return row.task in _FAIR_TASKS

    return list(filter(is_fair, of_whole_vectors(rows)))
