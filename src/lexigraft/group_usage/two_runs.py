"""The test of `usage` for two separately trained runs, with each run's text as one group."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.console import log
from lexigraft.corpus.categories import Category
from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import LexigraftError, require
from lexigraft.group_usage.records import Comparison, Testing, describe_test
from lexigraft.group_usage.results import Record
from lexigraft.group_usage.uses import Uses, build_text
from lexigraft.groups.grouping import Grouping, build_grouping
from lexigraft.runs.methods import Methods
from lexigraft.vectors.vectors import Vectors

_WINDOW = 6
_USES_POOLED = 1000
_RUN = "run"


class UsageTest(NamedTuple):
    """The `usage` records of the tested words, notes on the design, and a description of the method."""

    records: list[Record]
    notes: Sequence[str]
    methods: Methods


class _BothTexts:
    """The documents of two corpora, with a column that names the run of each."""

    def __init__(self, corpora: Sequence[Corpus], names: Sequence[str]) -> None:
        self._parts, self._names = [corpus.documents for corpus in corpora], names
        self.ids = [id for part in self._parts for id in part.ids]
        self.column_names = [name for name in self._parts[0].column_names if name in self._parts[1].column_names]

    def __len__(self) -> int:
        return len(self.ids)

    def column(self, name: str) -> list[str | None]:
        """Return a column's values for the documents of both corpora. The column "run" has each document's run name."""
        if name == _RUN:
            return [own for own, part in zip(self._names, self._parts) for _ in range(len(part))]
        return [value for part in self._parts for value in part.column(name)]


def group_by_corpus(
    corpora: Sequence[Corpus], names: Sequence[str], unit: str | None, control: Sequence[str]
) -> Grouping:
    """Return a grouping in which each corpus is one group. Raise an error if a corpus has too few documents to test."""
    for corpus, name in zip(corpora, names):
        if (count := len(corpus.documents)) < Testing().fewest:
            raise LexigraftError(
                f"The text of {name} has too few documents: {count}, where a test needs {Testing().fewest}. "
                "Split it into more documents, or give more text."
            )
    require(len(set(map(str.casefold, names))) == 2, "The two runs have the same name. Rename one to test them.")
    groups = [Category.ranked(f"text of {name}", rank) for rank, name in enumerate(names)]
    return build_grouping(_BothTexts(corpora, groups), _RUN, unit=unit, control=control)


def compare_usage(corpora: Sequence[Corpus], grouping: Grouping, vectors: Vectors, rows: Sequence[int]) -> UsageTest:
    """Test whether the words at these `rows` of `vectors` are used differently in the two corpora.

    A run's vectors overfit the contexts of its own text, which would make any two texts seem to differ. So each word's
    vector is first rebuilt from its contexts in both texts together (Khodak et al. 2018).
    """
    text = build_text(corpora, vectors, grouping)
    for note in text.repeat_notes():
        log.info("%s", note)
    uses = Uses(text, vectors, _WINDOW)
    pooled = uses.mean_contexts(np.arange(len(vectors.words)), uses.table, _USES_POOLED)
    uses = Uses(uses.text, vectors.with_matrix(pooled.astype(np.float32)), _WINDOW)
    records = Comparison(uses, grouping, Testing()).test_words({vectors.words[row]: uses.of_token(row) for row in rows})
    count = sum(record["p"] is not None for record in records)
    methods = describe_test(text, grouping, Testing(), _WINDOW, vectors.dim, count)
    return UsageTest(records, [*grouping.notes, *text.repeat_notes()], methods)
