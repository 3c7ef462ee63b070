"""Signals that a text's authors single a phrase out, by using it in a heading or by defining it."""

import re

import numpy as np

from lexigraft.corpus.term_finder import Candidates
from lexigraft.terminology.words import CorpusWords
from lexigraft.text.grammar_words import defining_words
from lexigraft.text.vocabulary import MOST_TERM_WORDS

_NUMBERING = re.compile(r"^(?:\w+ )?(?:[A-Z]|\d+)(?:\.\d+)*\.?\s+(?=[^a-z])|^[\d.]+\s+")
_MARKS = re.compile(r"[,;:?()]")
_PART_OF_A_HEADING = 0.5  # The score of a phrase that is in a heading but is not its subject.
_WORDS_IN_A_NAME = 2


def score_heading_use(candidates: Candidates, words: CorpusWords) -> np.ndarray:
    """Score each candidate 1 if it is the subject of a heading, 0.5 if it only occurs in one, and otherwise 0."""
    is_function, parts, whole = candidates.classes.is_function, set(), set[tuple[int, ...]]()
    for heading in {_NUMBERING.sub("", each) for each in words.typography.headings}:
        for run in map(words.read, _MARKS.split(heading)):
            is_edge = [True, *is_function[list(run)].tolist(), True]
            # In `Creating shared objects`, the first word says what is done with the subject.
            first = int(candidates.language == "en" and len(run) > 1 and words.words[run[0]].endswith("ing"))
            is_edge[first] = is_edge[0]
            if 0 < len(run) - first <= _WORDS_IN_A_NAME:  # The rarest word of `Promise objects` is its subject.
                whole.add((min(run[first:], key=candidates.classes.counts.__getitem__),))
            for start in range(first, len(run)):
                for stop in range(start + 1, min(start + MOST_TERM_WORDS, len(run)) + 1):
                    parts.add(run[start:stop])
                    if is_edge[stop + 1] and (is_edge[start] or stop - start > 1):
                        whole.add(run[start:stop])
    return np.array([1 if run in whole else _PART_OF_A_HEADING * (run in parts) for run in candidates.runs.as_tuples()])


def is_defined(candidates: Candidates, opens: np.ndarray) -> np.ndarray:
    """Return whether a sentence defines each candidate, as `A factor is a` and `is called a factor` do.

    `opens` marks the first token of each sentence.
    """
    defining, classes, matches = defining_words(candidates.language), candidates.classes, candidates.runs.matches
    firsts, lasts = matches.starts, matches.stops - 1
    articles = classes.among(defining.articles)
    # `The result is a` describes one particular thing, and is no definition.
    indefinite = classes.among(frozenset(("a", "an"))) if candidates.language == "en" else articles
    is_subject = opens | (candidates.follows(indefinite) & np.roll(opens, 1))
    is_explained = candidates.precedes(classes.among(defining.copulas)) & np.roll(candidates.precedes(articles), -1)
    is_named = candidates.follows(classes.among(defining.naming))
    is_named |= candidates.follows(articles) & np.roll(is_named, 1)
    uses = (is_subject[firsts] & is_explained[lasts]) | (is_named[firsts] & ~candidates.joinable[lasts])
    return np.asarray(candidates.mean_over_matches(uses) > 0)
