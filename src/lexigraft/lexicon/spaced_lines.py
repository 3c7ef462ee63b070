"""Whether lines such as `heart attack` are terms, or headwords with their neighbours."""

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
"""For each line, whether its words stand side by side, or None where that cannot be told."""
Evidence = Callable[[list[str]], Verdicts]

# The Disease Ontology's names have 40% in a medical text, and PPDB's lines 1%.
_LEAST_SHARE_OF_TERMS = 1 / 5
_MOST_SHARE_OF_LINKS = 1 / 20
_MOST_LINES = 20_000


def are_terms(lines: list[str], name: str, language: str, evidence: Evidence | None) -> bool:
    """A term's words stand side by side in the text or make one entry of WordNet, and linked words seldom do."""
    lines = lines[:: len(lines) // _MOST_LINES + 1]
    witnesses = ([evidence] if evidence else []) + ([_in_wordnet] if language == "en" else [])
    verdicts = zip(*(witness(lines) for witness in witnesses))
    judged = [any(each) for each in verdicts if any(verdict is not None for verdict in each)]
    share = sum(judged) / max(1, len(judged))
    require(
        not _MOST_SHARE_OF_LINKS <= share <= _LEAST_SHARE_OF_TERMS,
        f"{name} could list terms or links: of {len(judged):,} lines such as {lines[0][:40]!r}, {share:.0%} are terms "
        f"by the text or by WordNet. Write {name}{OPTION_MARK}format=terms if each line is one term, or "
        f"{name}{OPTION_MARK}format=lists if it is a headword and its synonyms.",
    )
    return share > _LEAST_SHARE_OF_TERMS


def side_by_side(vocabulary: Vocabulary, tokens: np.ndarray, goes_on: np.ndarray, lines: list[str]) -> Verdicts:
    """Whether each word of a line is somewhere followed by the next, in a text or inside the vocabulary's terms.

    `tokens` are the text's rows in the vocabulary, and `goes_on` is false at the end of a sentence or before a pause.
    """

    def pairs_of(words: list[str]) -> set[tuple[Any, ...]]:
        return set(pairwise(map(vocabulary.find, words)))

    wanted = [pairs_of(line.split()) for line in lines]
    judged = [all(None not in pair for pair in pairs) for pairs in wanted]
    sought = list(set().union(*compress(wanted, judged)))
    found = set(compress(sought, _occur(sought, tokens, goes_on, len(vocabulary))))
    found.update(*(pairs_of(word.split("_")) for word in vocabulary.words if "_" in word))
    verdicts = (pairs <= found if known else None for pairs, known in zip(wanted, judged))
    return [vocabulary.find(line) is not None or verdict for line, verdict in zip(lines, verdicts)]


def _occur(pairs: list[tuple[Any, ...]], tokens: np.ndarray, goes_on: np.ndarray, rows: int) -> np.ndarray:
    """Return whether each pair of rows stands side by side in the text. Tokens from `rows` on are rare words."""
    firsts, seconds = np.array(pairs, np.int64).reshape(-1, 2).T
    places = np.flatnonzero(np.isin(tokens, firsts) & goes_on)
    places = places[np.isin(tokens[places + 1], seconds)]
    return np.isin(firsts * rows + seconds, tokens[places].astype(np.int64) * rows + tokens[places + 1])


def joined_in(vocabulary: Vocabulary) -> Evidence | None:
    """Without the text, a vocabulary that has terms of several words still shows some."""
    has_terms = any("_" in word for word in vocabulary.words)
    return partial(side_by_side, vocabulary, np.zeros(0, np.int32), np.zeros(0, bool)) if has_terms else None


def _in_wordnet(lines: list[str]) -> Verdicts:
    entries = packaged_terms()
    keys = map(term_identity, lines)
    return [True if key in entries else False if entries.issuperset(key.split("_")) else None for key in keys]
