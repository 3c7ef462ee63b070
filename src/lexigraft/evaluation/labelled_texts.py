"""Reading labelled texts from a folder for each class, a table, JSON Lines, or a file with a text on each line."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, takewhile
from typing import Any, NamedTuple

from lexigraft.console import log
from lexigraft.errors import EncodingError, LexigraftError, require
from lexigraft.io.file_options import OPTION_MARK, TableFile, table_file
from lexigraft.io.json_lines import json_records
from lexigraft.io.lines import head_text, read_document, read_lines
from lexigraft.io.rows import Record
from lexigraft.io.sources import PathLike, Source, sources
from lexigraft.io.tables import (
    Header,
    Rows,
    Table,
    TableKind,
    normalize_heading,
    read_table,
    recurs_in_column,
    table_in,
)
from lexigraft.io.workbooks import is_workbook
from lexigraft.resources.catalogue import published_encoding

_SPLIT = re.compile(r"(?:^|[^a-z])(train|test|dev|val)(?:ing|id|idation)?(?:$|[^a-z])")
_DATE = re.compile(r"(1[6-9]|20)\d\d([-_./]\d\d?){0,2}")
_LABELLED_LINE = re.compile(r"\s*(\S+)\s+(.*)")
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_TEXT = re.compile("text|sentence|document|content|body|review|message")
_LABEL = re.compile("label|class|category|target|topic|sentiment")
_SENTENCE_STARTS = frozenset(("the", "an", "this", "these", "it", "he", "she", "we", "they", "there", "in", "i"))
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")


class LabelledText(NamedTuple):
    split: str
    label: str
    text: str


def labelled_texts(given: PathLike, encoding: str | None) -> Iterator[LabelledText]:
    """Yield each text in a file or folder with its split and its label, detecting the layout."""
    file = table_file(given, encoding)
    file = file._replace(encoding=published_encoding(file.path) or file.encoding)
    classes = _folder_classes({source.relative.parent.parts for source in _sources(file)})
    for source in _sources(file):
        *folders, name = source.relative.parts
        split, label = classes[tuple(folders)]
        if label and source.suffix not in (*_TABLE_SUFFIXES, ".jsonl", ".json"):
            yield LabelledText(split, label, _document(source, file))
        else:
            for own, label, text in _read_file(source, file):
                # A spreadsheet or pandas writes the class 1 as 1.0.
                label = re.sub(r"^(-?\d+)[.,]0+$", r"\1", label)
                yield LabelledText(_split_in([own, name, *reversed(folders)]), label, text)


def _document(source: Source, file: TableFile) -> str:
    """Read a whole file as one text. If it cannot be decoded, raise an error that suggests an encoding."""
    try:
        return read_document(source, file.encoding)
    except EncodingError as error:
        raise LexigraftError(
            f"{error.problem} Save it as UTF-8 or, if all the documents have one encoding, name that, as in "
            f"{file.path}{OPTION_MARK}encoding={error.likely}."
        ) from None


def _sources(file: TableFile) -> Iterator[Source]:
    """Yield the data files under a path, skipping README and licence files."""
    found = sources(file.path, workbooks=True)
    return (source for source in found if not source.relative.name.lower().startswith(("readme", "license")))


def _folder_classes(folders: set[tuple[str, ...]]) -> dict[tuple[str, ...], tuple[str, str]]:
    """Infer each folder's (split, class) from its path's parts. Either may be empty.

    The class is the first name below the folders' common prefix that is neither a split nor a date.
    """
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*folders))))
    below = {folder: list(folder[shared:]) for folder in folders}
    nested = [names for names in below.values() if names]
    depth = min(map(len, nested), default=0)
    level = next((at for at in range(depth) if depth > 1 and all(_split_in([each[at]]) for each in nested)), None)
    splits = {folder: _split_in([names.pop(level)]) for folder, names in below.items() if names and level is not None}
    return {
        folder: (splits.get(folder, ""), next(chain((name for name in names if not _DATE.fullmatch(name)), names), ""))
        for folder, names in below.items()
    }


def _split_in(names: list[str]) -> str:
    """Return the first split (`train`, `test`, `dev` or `val`) that any of the names mentions, or an empty string."""
    return next((found[1] for name in names if (found := _SPLIT.search(name.lower()))), "")


def _detect_header(cells: list[str], below: Rows) -> Header:
    """Decide whether a row is the header: it is if it names both a text column and a label column."""
    headings = [
        normalize_heading(cell) for place, cell in enumerate(cells) if not recurs_in_column(cells, place, below)
    ]
    return Header.SURE if all(any(map(pattern.fullmatch, headings)) for pattern in (_TEXT, _LABEL)) else Header.NO


_KIND = TableKind("TEXT,LABEL", ("text", "label"), _detect_header, separators="\t;,|", comments=False)


def _read_file(source: Source, file: TableFile) -> Iterator[LabelledText]:
    """Read the labelled texts in one file, detecting whether it is a table, JSON Lines or labelled lines."""
    if is_workbook(source):
        return _table_rows(read_table(source, _KIND, file.columns, None))
    head = head_text(source, file.encoding)
    if head.lstrip().startswith("{"):
        return _json_rows(source, file)
    first_lines = [line for line in head.split("\n")[:20] if line.strip()]
    tabbed = bool(first_lines) and all("\t" in line for line in first_lines) and "__label__" not in head
    # Quotation marks are removed, so that a stray one in a file that is not a table cannot open a quoted cell.
    headed = table_in(enumerate(line.replace('"', "") for line in first_lines), source.name, _KIND, None).header
    if file.columns or headed or tabbed or source.suffix == ".csv":
        return _table_rows(read_table(source, _KIND, file.columns, file.encoding))
    return iter(_line_rows(source, file.encoding))


def _columns(table: Table) -> list[int]:
    """Return the positions of the text column and the label column, or raise an error if they are unclear."""
    if named := table.named_in_order(2, 2):
        return named
    if table.header:
        kinds = (("text", _TEXT), ("label", _LABEL))
        return [
            table.one(f"the {name}", table.matching(re.compile(name)), table.matching(each)) for name, each in kinds
        ]
    # With no header, the text is the longer of two columns.
    columns = list(zip(*table.sample))
    if table.separator != "\t" or len(columns) != 2 or any(all(map(_DATE.fullmatch, cells)) for cells in columns):
        table.refuse("no header row names the text and the label")
    first, second = (sum(len(cell.split()) for cell in cells) for cells in columns)
    return [0, 1] if first > second else [1, 0]


def _json_rows(source: Source, file: TableFile) -> Iterator[LabelledText]:
    """Yield a labelled text for each JSON Lines record, finding its text and label by their keys."""
    layouts: dict[tuple[str, ...], tuple[Table, list[int]]] = {}
    for line, record in json_records(source, file.encoding):
        where, keys = f"{source.name}, line {line}", tuple(record)
        if keys not in layouts:
            table = Table(iter([Record(line, list(keys) or [""])]), where, _KIND, file.columns, "")
            require(table.header, f"{where}: expected a text and a label.")
            layouts[keys] = table, _columns(table)
        yield _parse_row(list(record.values()), *layouts[keys], where)


def _table_rows(table: Table) -> Iterator[LabelledText]:
    """Yield a labelled text for each row of a table, and raise an error for a row with too many cells."""
    columns = _columns(table)
    if len(table.header) != 2:
        log.info("%s: texts from %s, and labels from %s.", table.name, *(table.listed([each]) for each in columns))
    for line, cells in table:
        where = f"{table.name}, line {line}"
        require(
            len(cells) <= len(table.header or table.sample[0]), f"{where}: more cells than headings. Quote the text."
        )
        yield _parse_row([*cells, *[""] * len(table.header)], table, columns, where)


def _parse_row(values: list[Any], table: Table, columns: list[int], where: str) -> LabelledText:
    """Validate one row's values, and return its split, label and text. `where` locates the row in errors."""
    text, label = (values[column] if column < len(values) else None for column in columns)
    if not isinstance(text, str) or label in (None, ""):
        raise LexigraftError(f"{where}: expected a text and a label.")
    require(not isinstance(label, list) or len(label) == 1, f"{where}: several labels. A document may have only one.")
    return LabelledText(str(values[table.names.index("split")]) if "split" in table.names else "", str(label), text)


def _line_rows(source: Source, encoding: str | None) -> list[LabelledText]:
    """Read a file with a text on each line, labelled by fastText's `__label__` or else by its first word."""
    marked, unmarked = [], []
    for line, text in read_lines(source, encoding):
        where, labels = f"{source.name}, line {line}", _FASTTEXT_LABEL.findall(text)
        require(len(labels) < 2, f"{where}: several labels ({', '.join(labels)[:60]}). A document may have only one.")
        if labels:
            marked.append(LabelledText("", labels[0], _FASTTEXT_LABEL.sub("", text).strip()))
        elif found := _LABELLED_LINE.match(text):
            unmarked.append(LabelledText("", found[1], found[2]))
        else:
            require(not text.strip(), f"{where}: expected a text and a label.")
    require(
        not _are_plain_sentences(unmarked),
        f"{source.name} looks like plain sentences that do not begin with labels. Put a tab after each label, "
        "or __label__ before it.",
    )
    return marked + unmarked


def _are_plain_sentences(rows: list[LabelledText]) -> bool:
    """Return whether the supposed labels look like the first words of ordinary, unlabelled sentences."""
    counts = Counter(row.label for row in rows)
    whole = sum(row.label.istitle() and row.text[:1].islower() and row.text.rstrip()[-1:] in ".!?" for row in rows)
    lone = sum(count == 1 for count in counts.values())
    return (
        2 * whole > len(rows)
        or (lone > 5 and 3 * lone > len(counts))
        or not _SENTENCE_STARTS.isdisjoint(map(str.lower, counts))
    )
