"""Finding multi-word terms in an array of word ids, and resolving overlaps between them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Matches(NamedTuple):
    """Occurrences of terms: term `terms[i]` covers the tokens from `starts[i]` up to `stops[i]`."""

    starts: np.ndarray
    stops: np.ndarray
    terms: np.ndarray

    def where(self, kept: np.ndarray) -> "Matches":
        """Return the matches that the mask or indices `kept` select."""
        return Matches(self.starts[kept], self.stops[kept], self.terms[kept])


def positions_in(keys: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Return each key's position in `known`, or -1. Arrow's hash table is several times as fast as a binary search."""
    import pyarrow as pa
    import pyarrow.compute as pc

    return np.asarray(pc.index_in(pa.array(keys), pa.array(known)).fill_null(-1).to_numpy())


class TermFinder:
    """A trie for finding multi-word terms in texts whose word ids are below `types`.

    It is walked from all positions at once. A state stands for the words matched so far.
    """

    def __init__(self, terms: Sequence[tuple[int, ...]], types: int) -> None:
        """Build the trie of `terms`, which are tuples of word ids, with one level for each word after the first."""
        self._types, self._begins = types, np.zeros(types, bool)
        self._begins[[term[0] for term in terms]] = True
        self._levels: list[tuple[np.ndarray, np.ndarray]] = []
        state_of = {term[:1]: term[0] for term in terms}
        for size in range(2, max(map(len, terms), default=0) + 1):
            prefixes = list(dict.fromkeys(term[:size] for term in terms if len(term) >= size))
            known = np.array([state_of[prefix[:-1]] * types + prefix[-1] for prefix in prefixes], np.int64)
            state_of = {prefix: state for state, prefix in enumerate(prefixes)}
            term_at = np.full(len(prefixes), -1)
            for number, term in enumerate(terms):
                if len(term) == size:
                    term_at[state_of[term]] = number
            self._levels.append((known, term_at))

    def matches(self, tokens: np.ndarray, goes_on: np.ndarray) -> Matches:
        """Find all occurrences of the terms, overlapping ones included.

        `goes_on[place]` is false where no term may continue to the next token, as at the end of a sentence.
        """
        found = [Matches(*np.zeros((3, 0), np.int64))]
        starts = np.flatnonzero(self._begins[tokens])
        states = tokens[starts]
        for size, (known, term_at) in enumerate(self._levels, 2):
            continuing = goes_on[starts + (size - 2)]
            starts, states = starts[continuing], states[continuing]
            states = positions_in(states.astype(np.int64) * self._types + tokens[starts + (size - 1)], known)
            starts, states = starts[states >= 0], states[states >= 0]
            found.append(Matches(starts, starts + size, term_at[states]).where(term_at[states] >= 0))
        return Matches(*map(np.concatenate, zip(*found)))


def continuation_mask(lengths: np.ndarray) -> np.ndarray:
    """Return a mask over the tokens of sentences of these `lengths`, which is false at each sentence's last token."""
    flags = np.ones(lengths.sum(), bool)
    flags[np.cumsum(lengths[lengths > 0]) - 1] = False
    return flags


def all_matches(tokens: np.ndarray, goes_on: np.ndarray, terms: Sequence[tuple[int, ...]], types: int) -> Matches:
    """Find all occurrences of multi-word `terms` in `tokens`, whose ids are below `types`.

    `goes_on` is false where no term may continue to the next token.
    """
    return TermFinder(terms, types).matches(tokens, goes_on)


def resolve_overlaps(matches: Matches, tokens: int) -> Matches:
    """Resolve overlaps, and return the remaining matches in text order. `tokens` is the length of the text.

    A longer match wins, and of equally long ones the earliest.
    """
    sizes = matches.stops - matches.starts
    taken, won = np.zeros(tokens, bool), np.zeros(len(sizes), bool)
    for size in range(sizes.max(initial=0), 1, -1):
        waiting = np.flatnonzero(sizes == size)
        while len(waiting):
            starts = matches.starts[waiting]
            # Nothing shorter is taken yet, so an overlap covers one of the ends.
            waiting = waiting[~(taken[starts] | taken[starts + size - 1])]
            clear = np.diff(matches.starts[waiting], prepend=-size) >= size
            won[waiting[clear]] = True
            taken[matches.starts[waiting[clear], None] + np.arange(size)] = True
            waiting = waiting[~clear]
    winners = np.flatnonzero(won)
    return matches.where(winners[np.argsort(matches.starts[winners], kind="stable")])


def inside_match_mask(matches: Matches, tokens: int) -> np.ndarray:
    """Return a mask of the positions that lie inside a match and after its first token.

    `tokens` is the length of the text. The mask has one more entry, for the position past the end.
    """
    inner = np.zeros(tokens + 1, bool)
    sizes = matches.stops - matches.starts
    for step in range(1, sizes.max(initial=0)):
        inner[matches.starts[sizes > step] + step] = True
    return inner
