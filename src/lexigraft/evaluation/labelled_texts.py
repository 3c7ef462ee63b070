"""Texts with their labels: in a folder for each class, a table, JSON Lines, or a line each."""

import logging
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from lexigraft.console import Tally
from lexigraft.errors import LexigraftError, require
from lexigraft.io.file_options import named_columns, table_path
from lexigraft.io.headings import MOST_TITLE_ROWS, Headings, header_place, header_test, plain
from lexigraft.io.json_lines import json_records
from lexigraft.io.lines import head_text, read_document, read_lines
from lexigraft.io.sources import PathLike, Source, sources
from lexigraft.io.tables import read_table, split_cells

log = logging.getLogger(__name__)

_SPLIT = re.compile(r"(?:^|[^a-z])(train|test|dev|val)(?:ing|id|idation)?(?:$|[^a-z])")
_LABELLED_LINE = re.compile(r"\s*(?:__label__)?(\S+)\s+(.*)")
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_TEXT = re.compile("text|sentence|document|content|body|review|message")
_LABEL = re.compile("label|class|category|target|topic|sentiment")
_SEPARATORS = ",;\t|"
_USAGE = "TEXT,LABEL"


class LabelledText(NamedTuple):
    split: str
    label: str
    text: str


def labelled_texts(given: PathLike, encoding: str | None) -> Iterator[LabelledText]:
    path, named = table_path(given), named_columns(given)
    guessed = Tally("documents that are not UTF-8, and were read as Latin-1")
    # Files in one folder cannot be of several classes, so they hold their own labels.
    one_folder = _in_one_folder(path)
    for source in sources(path):
        *folders, name = source.relative.parts
        if _is_notice(source):
            continue
        if not folders or one_folder or source.suffix in (".csv", ".tsv", ".jsonl", ".json"):
            split = _split_in([name, *reversed(folders)])
            for own, label, text in _rows(source, encoding, named):
                yield LabelledText(_split_in([own]) or split, label, text)
        else:
            yield LabelledText(_split_in(folders[-2::-1]), folders[-1], read_document(source, encoding, guessed))
    guessed.warn(path)


def _in_one_folder(path: PathLike) -> bool:
    folders = (source.relative.parent for source in sources(path) if not _is_notice(source))
    first = next(folders, None)
    return all(folder == first for folder in folders)


def _is_notice(source: Source) -> bool:
    return source.relative.name.lower().startswith(("readme", "license"))


def _split_in(names: list[str]) -> str:
    return next((found[1] for name in names if (found := _SPLIT.search(name.lower()))), "")


def _rows(source: Source, encoding: str | None, named: list[str]) -> Iterator[LabelledText]:
    head = head_text(source, encoding).lstrip()
    lines = [line for line in head.split("\n")[:MOST_TITLE_ROWS] if line.strip()]
    if head.startswith("{"):
        return _json_rows(source, encoding, named)
    headed = any(_is_header(split_cells(line, each)) for line in lines for each in _SEPARATORS)
    tabbed = bool(lines) and all("\t" in line for line in lines) and "__label__" not in head
    if named or headed or tabbed or source.suffix == ".csv":
        return _table_rows(source, encoding, named, "\t" if tabbed else _SEPARATORS)
    return _line_rows(source, encoding)


def _is_header(cells: list[str]) -> bool:
    return all(any(pattern.fullmatch(plain(cell)) for cell in cells) for pattern in (_TEXT, _LABEL))


def _by_heading(headings: Headings) -> list[int]:
    return headings.given(2, 2) or [
        headings.one(f"the {name}", headings.matching(re.compile(name)), headings.matching(pattern))
        for name, pattern in (("text", _TEXT), ("label", _LABEL))
    ]


def _by_content(headings: Headings, sample: list[list[str]]) -> list[int]:
    """The text is the longest column, and the label the only other one whose values repeat."""
    columns = list(zip(*sample))
    if not columns:
        headings.refuse("the text", [])
    text = max(range(len(columns)), key=lambda column: sum(len(cell.split()) for cell in columns[column]) + column / 99)
    others = [column for column in range(len(columns)) if column != text]
    repeating = [column for column in others if len(set(columns[column])) < len(sample)]
    return [text, headings.one("the label", repeating, others)]


def _json_rows(source: Source, encoding: str | None, named: list[str]) -> Iterator[LabelledText]:
    for line, record in json_records(source, encoding):
        headings, values = Headings(list(record), named, source.name, _USAGE), list(record.values())
        where = f"{source.name}, line {line}"
        require(named or _is_header(headings.cells), f"{where}: expected a text and a label.")
        yield _row(values, _by_heading(headings), headings, where)


def _table_rows(source: Source, encoding: str | None, named: list[str], separators: str) -> Iterator[LabelledText]:
    is_header = header_test(named, _is_header)
    numbered = named and all(each.isdecimal() for each in named)
    fits = (lambda cells: len(cells) > 1) if numbered or separators == "\t" else is_header
    rows = read_table(source, encoding, separators=separators, fits=fits, multiline=True)
    sample = list(islice(rows, 200))
    place = header_place(sample, is_header)
    header, sample = ([], sample) if place is None else (sample[place].cells, sample[place + 1 :])
    headings = Headings(header, named, source.name, _USAGE)
    if not (header or named or separators == "\t"):
        headings.refuse("the text and the label, as no header row names them", [])
    columns = _by_heading(headings) if header or named else _by_content(headings, [row.cells for row in sample])
    if len(header) != 2:
        text, label = (headings.listed([column]) for column in columns)
        log.info("%s: texts from %s, and labels from %s.", source.name, text, label)
    for line, cells in chain(sample, rows):
        where = f"{source.name}, line {line}"
        require(len(cells) <= len(header or sample[0].cells), f"{where}: more cells than headings. Quote the text.")
        if cells != header:
            yield _row([*cells, *[""] * len(header)], columns, headings, where)


def _row(values: list[object], columns: list[int], headings: Headings, where: str) -> LabelledText:
    text, label = (values[column] if column < len(values) else None for column in columns)
    if not isinstance(text, str) or label in (None, ""):
        raise LexigraftError(f"{where}: expected a text and a label.")
    require(not isinstance(label, list) or len(label) == 1, f"{where}: several labels. A document may have only one.")
    split = values[headings.names.index("split")] if "split" in headings.names else ""
    return LabelledText(str(split), str(label), text)


def _line_rows(source: Source, encoding: str | None) -> Iterator[LabelledText]:
    for line, text in read_lines(source, encoding):
        where, labels = f"{source.name}, line {line}", _FASTTEXT_LABEL.findall(text)
        require(len(labels) < 2, f"{where}: several labels ({', '.join(labels)[:60]}). A document may have only one.")
        if labels:
            yield LabelledText("", labels[0], _FASTTEXT_LABEL.sub("", text).strip())
        elif found := _LABELLED_LINE.match(text):
            yield LabelledText("", found[1], found[2])
        else:
            require(not text.strip(), f"{where}: expected a text and a label.")
