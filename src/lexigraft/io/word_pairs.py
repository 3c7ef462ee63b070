"""Reading benchmarks of scored word pairs, in the forms in which they are published and saved."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from lexigraft.errors import require
from lexigraft.io.file_options import OPTION_MARK, distinct_tails, split_options, table_file, table_path
from lexigraft.io.scored_pairs import is_mostly, pair_kind, read_scored_pairs
from lexigraft.io.sources import PathLike, files_under, plain_name, single_source
from lexigraft.io.tables import INDEX, Header, Table, TableKind, read_table

_POS_SUFFIX = re.compile(r"-[njvar]$")
_WORD = re.compile(
    r"(word|term|wort|mot|palabra|w|verb|item|concept|phrase|sentence) ?([12ab]|one|two)"
    r"|(first|second|left|right) (word|term)"
)
_NOT_A_WORD = re.compile(r"pos( \d)?|part of speech|type|relation|category|group|notes?|comments?|source|split|cui \d")
_PARTS_OF_SPEECH = {"", "n", "v", "a", "j", "r", "noun", "verb", "adj", "adv", "adjective", "adverb"}
_KIND = pair_kind("word", _WORD, "\t;,|: ")
_UNSCORED = TableKind("WORD,WORD", ("word", "word"), lambda *rows: min(_KIND.judge(*rows), Header.LIKELY))


@dataclass(frozen=True)
class WordPairs:
    """A benchmark of word pairs with human scores. `note` says which columns of a wide table were used."""

    name: str
    pairs: list[tuple[str, str]]
    scores: np.ndarray
    note: str = ""


def read_word_pairs(given: PathLike, encoding: str | None = None) -> WordPairs:
    """Read a table of word pairs and their scores. The path may have `::columns=` and `::encoding=` options.

    Part-of-speech suffixes such as `-n` are removed if every word has one.
    """
    path, columns, encoding = table_file(given, encoding)
    with single_source(path, workbooks=True) as source:
        table = read_table(source, _KIND, columns, encoding)
        pairs, scores, note = read_scored_pairs(table, "word", partial(_word_columns, table))
    # MEN's lemma form marks every word's part of speech.
    if all(_POS_SUFFIX.search(word) for pair in pairs for word in pair):
        pairs = [(first[:-2], second[:-2]) for first, second in pairs]
    return WordPairs(plain_name(path).stem, pairs, scores, note)


def read_unscored_pairs(given: PathLike, encoding: str | None) -> list[tuple[str, str]]:
    """Read word pairs from the two columns that the user named, or that have word headings, or else the first two."""
    path, columns, encoding = table_file(given, encoding)
    with single_source(path, workbooks=True) as source:
        table = read_table(source, _UNSCORED, columns, encoding)
        rows = list(table)
    first, second = table.named_in_order(2, 2) or table.matching(_WORD)[:2] or [0, 1]
    for line, cells in rows:
        require(len(cells) > max(first, second), f"{source.name}, line {line}: expected two words.")
    return [(cells[first], cells[second]) for _, cells in rows]


def read_benchmarks(paths: Iterable[PathLike], encoding: str | None = None) -> list[WordPairs]:
    """Read a word-pair benchmark from each file, or from each file in a folder, and give each a distinct name."""
    found: dict[tuple[Path, str], tuple[Path, str]] = {}
    for path in paths:
        option = "".join(f"{OPTION_MARK}{name}={value}" for name, value in split_options(path)[1].items())
        found |= {(file.resolve(), option): (file, option) for file in files_under(table_path(path))}
    files = list(found.values())
    names = distinct_names([file for file, _ in files])
    return [
        replace(read_word_pairs(f"{file}{option}", encoding), name=name if names.count(name) == 1 else name + option)
        for name, (file, option) in zip(names, files)
    ]


def distinct_names(files: list[Path]) -> list[str]:
    """Return each file's stem or, where several files share a stem, enough of its path to tell it apart."""
    stems, names = [plain_name(file).stem for file in files], distinct_tails(list(map(str, files)))
    return [stem if stems.count(stem) == 1 else name for stem, name in zip(stems, names)]


def _word_columns(table: Table, columns: list[list[str]]) -> list[int]:
    """Return the indices of the columns that may hold the two words.

    They are found by heading, or else are the text columns that do not look like ids, parts of speech or notes.
    """
    if len(headed := table.matching(_WORD)) > 1:
        return sorted(headed, key=table.names.__getitem__)
    words = [at for at, cells in enumerate(columns) if is_mostly(cells, numbers=False)]
    last_number = max((at for at, cells in enumerate(columns) if is_mostly(cells, numbers=True)), default=0)
    for unlikely in (
        table.matching(INDEX) + table.matching(_NOT_A_WORD),
        [at for at in words if _are_ids(columns[at]) or set(map(str.lower, columns[at])) <= _PARTS_OF_SPEECH],
        [at for at in words if at > last_number and not table.header],
    ):
        if len(fewer := [at for at in words if at not in unlikely]) >= 2:
            words = fewer
    return words


def _are_ids(cells: list[str]) -> bool:
    """Return whether the cells are distinct ids: one common prefix followed by a number, as in `p1` and `p2`."""
    stems = {found[1] if (found := re.fullmatch(r"(\D*)\d+", cell)) else None for cell in cells}
    return len(stems) == 1 and None not in stems and len(set(cells)) == len(cells)
