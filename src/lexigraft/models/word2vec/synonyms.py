"""Augmented pairs: copies of natural pairs with a synonym as the focus, and lexicon neighbours as contexts."""

import numpy as np
from numba import njit

from lexigraft.compiling import compiled
from lexigraft.models.word2vec.pairs import NO_CLASS, NaturalPairs
from lexigraft.randomness import random_below, random_bits, random_fraction
from lexigraft.sequences import Sequences

# The most copies of one pair. Without a cap, a small glossary's copies would swamp its words' real pairs.
MOST_COPIES = 4.0


class SynonymSampler:
    """Adds copies of the text's pairs with a synonym as the focus word, until they are `ratio` of all pairs.

    `links` has `classes` lists of synonyms for each word: one list, or one for each part of speech. With `counts`,
    synonyms are chosen in proportion to their frequency.
    """

    def __init__(self, links: Sequences, classes: int, ratio: float, counts: np.ndarray | None) -> None:
        """Compute the cumulative weights for drawing synonyms by their `counts`. With None, they are drawn uniformly.

        `links` lists the synonyms' rows for each word, in each of `classes` word classes.
        """
        self.links, self.classes, self.ratio = links, classes, ratio
        self._degrees = links.sizes.astype(np.int32)
        weights = counts[links.values] if counts is not None else np.zeros(0)
        self.cumulative = np.concatenate([[0], np.cumsum(weights)]).astype(np.float64)

    def reachable_ratio(self, pairs: NaturalPairs) -> float:
        """Return the highest possible share of augmented pairs, with `MOST_COPIES` copies of each eligible pair."""
        copies = MOST_COPIES * _count_eligible(pairs.focus, pairs.classes, self._degrees, self.classes)
        return copies / max(1, copies + len(pairs.focus))

    def copies_needed(self, pairs: NaturalPairs) -> tuple[float, int]:
        """Return the copies of each eligible pair that are needed to reach the ratio, and the number of eligible pairs.

        A pair is eligible if its focus word has a synonym. The copies are capped at `MOST_COPIES`.
        """
        eligible = _count_eligible(pairs.focus, pairs.classes, self._degrees, self.classes)
        return min(MOST_COPIES, self.ratio / (1 - self.ratio) * len(pairs.focus) / max(1, eligible)), eligible

    def augment(self, pairs: NaturalPairs, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Insert synonym copies among the pairs to reach the ratio, and return the focus words, contexts and flags."""
        return _with_synonyms(*pairs, *self.links, self.classes, self.cumulative, *self.copies_needed(pairs), seed)


@njit(inline="always")
def _entry(word: int, word_class: int, classes: int) -> int:
    """Return the index in the links table for a word and its part-of-speech class."""
    return np.uint64(word * classes + min(word_class, classes - 1))  # type: ignore[return-value]


@compiled(nogil=True)
def _count_eligible(focus: np.ndarray, focus_classes: np.ndarray, degrees: np.ndarray, classes: int) -> int:
    """Count the pairs whose focus word may be replaced, and has a synonym for its part of speech."""
    eligible = 0
    for pair in range(len(focus)):
        eligible += (focus_classes[pair] != NO_CLASS) & (degrees[_entry(focus[pair], focus_classes[pair], classes)] > 0)
    return eligible


@compiled(nogil=True)
def _with_synonyms(
    focus: np.ndarray, context: np.ndarray, focus_classes: np.ndarray, offsets: np.ndarray, targets: np.ndarray,
    classes: int, cumulative: np.ndarray, copies: float, eligible: int, seed: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:  # fmt: skip
    """Return the pairs' focus words, contexts and augmented flags, with synonym copies inserted.

    After each eligible word's pairs come, on average, `copies` copies of them with a sampled synonym as the focus. The
    synonym is chosen by the `cumulative` weights if there are any, and otherwise uniformly.
    """
    size = len(focus) + int(np.ceil(copies)) * eligible
    all_focus, all_context, is_augmented = np.empty(size, np.int32), np.empty(size, np.int32), np.zeros(size, np.bool_)
    # Copies are due at even intervals from a random start, which keeps their number close to what is asked.
    due, made, start = np.float64(random_fraction(random_bits(seed + 1, 0))), 0, 0
    for pair in range(len(focus)):
        all_focus[made], all_context[made] = focus[pair], context[pair]
        made += 1
        if pair + 1 < len(focus) and focus[pair + 1] == focus[pair] and focus_classes[pair + 1] == focus_classes[pair]:
            continue
        # A synonym takes the word's place in all its pairs at once.
        entry = _entry(focus[pair], focus_classes[pair], classes)
        first, last = offsets[entry], offsets[entry + np.uint64(1)]
        due += copies * ((focus_classes[pair] != NO_CLASS) & (last > first))
        while due >= 1:
            due -= 1
            bits = random_bits(seed, made)
            choice = first + random_below(bits, last - first)
            if len(cumulative) > 1:
                point = cumulative[first] + random_fraction(bits) * (cumulative[last] - cumulative[first])
                choice = first + np.searchsorted(cumulative[first + 1 : last], point, side="right")
            for copied in range(start, pair + 1):
                all_focus[made], all_context[made], is_augmented[made] = targets[choice], context[copied], True
                made += 1
        start = pair + 1
    return all_focus[:made], all_context[:made], is_augmented[:made]


@compiled(nogil=True)
def lexicon_context_pairs(
    words: np.ndarray, offsets: np.ndarray, targets: np.ndarray, use_all: bool, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Pair each word with one sampled lexicon neighbour or, with `use_all`, with all of them (Kiela et al. 2015).

    Return the focus words and the contexts.
    """
    size = 0
    for word in words:
        degree = offsets[word + 1] - offsets[word]
        size += degree if use_all else min(1, degree)
    focus, context = np.empty(size, np.int32), np.empty(size, np.int32)
    made = 0
    for place, word in enumerate(words):
        first, last = offsets[word], offsets[word + 1]
        if not use_all and last > first:
            first += random_below(random_bits(seed, place), last - first)
            last = first + 1
        for link in range(first, last):
            focus[made], context[made] = word, targets[link]
            made += 1
    return focus, context
