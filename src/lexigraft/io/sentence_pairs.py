"""Reading benchmarks of scored sentence pairs, such as STS, SICK and BIOSSES."""

import re
from dataclasses import dataclass
from functools import partial

import numpy as np

from lexigraft.io.file_options import table_file
from lexigraft.io.scored_pairs import is_mostly, pair_kind, read_scored_pairs
from lexigraft.io.sources import PathLike, plain_name, single_source
from lexigraft.io.tables import Table, read_table

_SENTENCE = re.compile(r"(sentence|sent|s|text|question) ?([12ab]|one|two)|(first|second) (sentence|text)")
_KIND = pair_kind("sentence", _SENTENCE, "\t;,|")._replace(comments=False)


@dataclass(frozen=True)
class SentencePairs:
    """A benchmark of scored sentence pairs. `sentences` has the first of every pair, and then the second of each."""

    name: str
    sentences: list[str]
    scores: np.ndarray
    note: str = ""


def read_sentence_pairs(given: PathLike, encoding: str | None = None) -> SentencePairs:
    """Read a table of sentence pairs and their scores. The path may have `::columns=` and `::encoding=` options."""
    path, columns, encoding = table_file(given, encoding)
    with single_source(path, workbooks=True) as source:
        table = read_table(source, _KIND, columns, encoding)
        pairs, scores, note = read_scored_pairs(table, "sentence", partial(_sentence_columns, table))
    return SentencePairs(plain_name(path).stem, [pair[side] for side in (0, 1) for pair in pairs], scores, note)


def _sentence_columns(table: Table, columns: list[list[str]]) -> list[int]:
    """Return the indices of the columns that may hold the sentences: by heading, or else those with mostly text."""
    if len(headed := table.matching(_SENTENCE)) > 1:
        return sorted(headed, key=table.names.__getitem__)
    texts = [at for at, cells in enumerate(columns) if is_mostly(cells, numbers=False)]
    spaced = [at for at in texts if 2 * sum(" " in cell for cell in columns[at]) > len(columns[at])]
    return spaced if len(texts) > 2 and spaced else texts
