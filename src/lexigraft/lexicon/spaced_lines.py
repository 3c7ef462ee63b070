"""Deciding whether lines such as `heart attack` are multi-word terms, or headwords with their synonyms."""

from collections.abc import Callable
from functools import partial
from itertools import compress, pairwise
from typing import Any

import numpy as np

from lexigraft.errors import require
from lexigraft.io.file_options import OPTION_MARK
from lexigraft.lexicon.lexicon import term_identity
from lexigraft.lexicon.synsets import packaged_terms
from lexigraft.text.vocabulary import Vocabulary

Verdicts = list[bool | None]
"""For each line, whether its words occur next to each other, or None if that is unknown."""
Evidence = Callable[[list[str]], Verdicts]

# Thresholds on the share of lines whose words are adjacent. In a medical text, that is 40% of the Disease Ontology's
# names, and 1% of PPDB's lines.
_LEAST_SHARE_OF_TERMS = 1 / 5
_MOST_SHARE_OF_LINKS = 1 / 20
_MOST_LINES = 20_000


def are_terms(lines: list[str], name: str, language: str, evidence: Evidence | None) -> bool:
    """Return whether the lines of the file `name` are multi-word terms, rather than headwords with synonyms.

    A term's words are adjacent in the text (checked by `evidence`) or form one WordNet entry, which is rare for
    synonyms. Raise an error if the share of such lines is inconclusive.
    """
    lines = lines[:: len(lines) // _MOST_LINES + 1]
    checks = ([evidence] if evidence else []) + ([_wordnet_evidence] if language == "en" else [])
    verdicts = zip(*(check(lines) for check in checks))
    judged = [any(each) for each in verdicts if any(verdict is not None for verdict in each)]
    share = sum(judged) / max(1, len(judged))
    require(
        not _MOST_SHARE_OF_LINKS <= share <= _LEAST_SHARE_OF_TERMS,
        f"{name} could list terms or links: of {len(judged):,} lines such as {lines[0][:40]!r}, {share:.0%} occur as "
        f"phrases in the text or in WordNet. Write {name}{OPTION_MARK}format=terms if each line is one term, or "
        f"{name}{OPTION_MARK}format=lists if it is a headword and its synonyms.",
    )
    return share > _LEAST_SHARE_OF_TERMS


def side_by_side(vocabulary: Vocabulary, tokens: np.ndarray, goes_on: np.ndarray, lines: list[str]) -> Verdicts:
    """Return, for each line, whether every pair of consecutive words in it is also adjacent in the text.

    Pairs inside the vocabulary's multi-word terms count too. A line with an unknown word gives None. `tokens` is the
    text as vocabulary rows, and `goes_on` is false at the end of a sentence or before a pause.
    """

    def pairs_of(words: list[str]) -> set[tuple[Any, ...]]:
        """Return the pairs of consecutive words as vocabulary rows, with None for an unknown word."""
        return set(pairwise(map(vocabulary.find, words)))

    wanted = [pairs_of(line.split()) for line in lines]
    judged = [all(None not in pair for pair in pairs) for pairs in wanted]
    sought = list(set().union(*compress(wanted, judged)))
    found = set(compress(sought, _pairs_occur(sought, tokens, goes_on, len(vocabulary))))
    found.update(*(pairs_of(word.split("_")) for word in vocabulary.words if "_" in word))
    verdicts = (pairs <= found if known else None for pairs, known in zip(wanted, judged))
    return [vocabulary.find(line) is not None or verdict for line, verdict in zip(lines, verdicts)]


def _pairs_occur(pairs: list[tuple[Any, ...]], tokens: np.ndarray, goes_on: np.ndarray, rows: int) -> np.ndarray:
    """Return whether each pair of vocabulary rows occurs as consecutive tokens in the text.

    `goes_on` marks the tokens that may begin a pair. `rows` is the vocabulary's size, and higher tokens are rare words.
    """
    firsts, seconds = np.array(pairs, np.int64).reshape(-1, 2).T
    places = np.flatnonzero(np.isin(tokens, firsts) & goes_on)
    places = places[np.isin(tokens[places + 1], seconds)]
    return np.isin(firsts * rows + seconds, tokens[places].astype(np.int64) * rows + tokens[places + 1])


def vocabulary_evidence(vocabulary: Vocabulary) -> Evidence | None:
    """Return a `side_by_side` check that uses only the vocabulary's multi-word terms, or None if it has none.

    It stands in for the text when that is not available.
    """
    has_terms = any("_" in word for word in vocabulary.words)
    return partial(side_by_side, vocabulary, np.zeros(0, np.int32), np.zeros(0, bool)) if has_terms else None


def _wordnet_evidence(lines: list[str]) -> Verdicts:
    """Return, for each line, True if it is a WordNet entry, False if only its separate words are, and else None."""
    entries = packaged_terms()
    keys = map(term_identity, lines)
    return [True if key in entries else False if entries.issuperset(key.split("_")) else None for key in keys]
