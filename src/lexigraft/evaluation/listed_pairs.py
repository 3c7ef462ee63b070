"""The pairs of words that a run's lexicons link, and similarity scores without them.

A lexicon that lists a benchmark's pair has been given the answer, so only the other pairs can judge it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexigraft.evaluation.tasks.similarity import correlation_row
from lexigraft.io.atomic import replacing
from lexigraft.io.word_pairs import WordPairs
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.links import linked_pairs, term_rows
from lexigraft.scores.row import Row
from lexigraft.text.vocabulary import Vocabulary

ALL_PAIRS, UNLISTED = "spearman_cosine", "spearman_cosine_unlisted"


class ListedPairs(NamedTuple):
    """The word pairs that some lexicons link. `codes` has a sorted integer code for each pair of vocabulary rows."""

    vocabulary: Vocabulary
    codes: np.ndarray

    @classmethod
    def of(cls, lexicons: Iterable[Lexicon], vocabulary: Vocabulary) -> "ListedPairs":
        """Collect the pairs of vocabulary words that any of the lexicons links, by any relation."""
        pairs = [linked_pairs(lexicon, term_rows(lexicon, vocabulary)) for lexicon in lexicons]
        return cls(vocabulary, np.unique(pair_codes(np.vstack([np.zeros((0, 2), np.int64), *pairs]))))

    @classmethod
    def among_any(cls, each: Iterable["ListedPairs"], vocabulary: Vocabulary) -> "ListedPairs":
        """Return the union of several sets of listed pairs over the same vocabulary."""
        return cls(vocabulary, np.unique(np.concatenate([np.zeros(0, np.int64), *(own.codes for own in each)])))

    @classmethod
    def read(cls, file: Path, vocabulary: Vocabulary) -> "ListedPairs":
        """Load the pairs from a file that `write` made."""
        with np.load(file) as arrays:
            return cls(vocabulary, np.cumsum(arrays["steps"]))

    def write(self, file: Path) -> None:
        """Save the pairs to a compressed NumPy file, as the differences between consecutive codes."""
        with replacing(file) as stream:  # The differences between sorted numbers are small, and compress well.
            np.savez_compressed(stream, steps=np.diff(self.codes, prepend=0))

    def among(self, benchmark: WordPairs) -> np.ndarray:
        """Return a mask of the benchmark's pairs that are listed."""
        rows = [
            [-1 if (row := self.vocabulary.find(word)) is None else row for word in pair] for pair in benchmark.pairs
        ]
        return np.isin(pair_codes(np.array(rows, np.int64)), self.codes)


def pair_codes(pairs: np.ndarray) -> np.ndarray:
    """Encode each pair of row numbers as one integer, which is the same for either order."""
    return np.asarray(np.sort(pairs, axis=1) @ [1 << 32, 1])


def listed_pair_masks(benchmarks: Sequence[WordPairs], listed: Sequence[ListedPairs]) -> dict[str, np.ndarray]:
    """Return by benchmark name a mask of the pairs that any of `listed` has, or an empty dict if `listed` is empty."""
    return {each.name: np.any([own.among(each) for own in listed], axis=0) for each in benchmarks} if listed else {}


def add_unlisted_scores(rows: list[Row], listed: dict[str, np.ndarray]) -> list[Row]:
    """Return the rows, adding a score on the unlisted pairs after each similarity score that covers listed pairs.

    The original score gets a note that says so. `listed` has each benchmark's mask of listed pairs.
    """
    result = []
    for row in rows:
        result.append(row)
        if (row.task, row.metric) != ("similarity", ALL_PAIRS) or row.evidence is None or row.dataset not in listed:
            continue
        is_listed = listed[row.dataset]
        if (kept := ~is_listed[row.evidence.items]).all():
            continue
        mark = f"a lexicon lists {(~kept).sum():,} of the {row.covered:,} covered pairs, so judge by the unlisted ones"
        result[-1] = replace(row, note="; ".join(filter(None, [row.note, mark])))
        names, total = (row.task, row.dataset, UNLISTED), int((~is_listed).sum())
        result.append(replace(correlation_row(names, row.evidence.where(kept), total, ""), vectors=row.vectors))
    return result
