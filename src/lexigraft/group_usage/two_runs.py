"""The test of `usage` for two runs that were trained apart, with each run's text as a group."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.console import log
from lexigraft.corpus.categories import Category
from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import LexigraftError, require
from lexigraft.group_usage.records import Comparison, Testing, describe_test
from lexigraft.group_usage.results import Record
from lexigraft.group_usage.uses import Uses, text_of
from lexigraft.groups.grouping import Grouping, grouping_of
from lexigraft.runs.methods import Methods
from lexigraft.vectors.vectors import Vectors

_WINDOW = 6
_USES_POOLED = 1000
_RUN = "run"


class Tested(NamedTuple):
    """The records of `usage` for some words, the notes on the design, and how they were made."""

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
        if name == _RUN:
            return [own for own, part in zip(self._names, self._parts) for _ in range(len(part))]
        return [value for part in self._parts for value in part.column(name)]


def design_of(corpora: Sequence[Corpus], names: Sequence[str], unit: str | None, control: Sequence[str]) -> Grouping:
    """Return the design in which each corpus is a group, or raise an error that says why there can be no test."""
    for corpus, name in zip(corpora, names):
        if (count := len(corpus.documents)) < Testing().fewest:
            raise LexigraftError(
                f"The text of {name} has too few documents: {count}, where a test needs {Testing().fewest}."
            )
    require(len(set(map(str.casefold, names))) == 2, "The two runs have the same name.")
    groups = [Category.ranked(f"text of {name}", rank) for rank, name in enumerate(names)]
    return grouping_of(_BothTexts(corpora, groups), _RUN, unit=unit, control=control)


def tested_in(corpora: Sequence[Corpus], grouping: Grouping, vectors: Vectors, rows: Sequence[int]) -> Tested:
    """Test the words with these `rows` of `vectors`.

    A run's vectors have fitted the chance contexts of its own text, which would make any two texts differ. So each
    word's vector is first made again from its contexts in both texts together (Khodak et al. 2018).
    """
    text = text_of(corpora, vectors, grouping)
    for note in text.on_repeats():
        log.info("%s", note)
    uses = Uses(text, vectors, _WINDOW)
    pooled = uses.mean_contexts(np.arange(len(vectors.words)), uses.table, _USES_POOLED)
    uses = Uses(uses.text, vectors.with_matrix(pooled.astype(np.float32)), _WINDOW)
    records = Comparison(uses, grouping, Testing()).tested({vectors.words[row]: uses.of_token(row) for row in rows})
    count = sum(record["p"] is not None for record in records)
    methods = describe_test(text, grouping, Testing(), _WINDOW, vectors.dim, count)
    return Tested(records, [*grouping.notes, *text.on_repeats()], methods)
