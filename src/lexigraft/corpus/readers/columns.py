"""Corpora with a text column: JSON Lines, CSV and Parquet."""

import ast
import io
import math
import os
import re
from collections.abc import Iterable, Iterator
from itertools import starmap
from typing import Any

import numpy as np
import pyarrow
import pyarrow.parquet

from lexigraft.console import Tally
from lexigraft.corpus.passages import Passage, Sentence
from lexigraft.corpus.readers.plain import without_markup
from lexigraft.errors import LexigraftError, require
from lexigraft.io.json_lines import json_records
from lexigraft.io.lines import composed
from lexigraft.io.sources import Source
from lexigraft.io.tables import Header, Rows, TableKind, read_table, recurs
from lexigraft.text.vocabulary import MOST_TERM_WORDS

_WIKIEXTRACTOR_FIELDS = {"id", "url", "title"}
_QUOTED = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\"""")
_PRINTED_LIST = re.compile(rf"\[(?:(?:{_QUOTED.pattern}),?\s*+)++\]")


def read_jsonl(source: Source, column: str, encoding: str | None) -> Iterator[Passage]:
    records = json_records(source, encoding)

    def value_of(line: int, record: dict[str, Any]) -> Any:
        value = record[find_column(record, column, f"{source.name}, line {line}")]
        extracted = isinstance(value, str) and record.keys() >= _WIKIEXTRACTOR_FIELDS
        return without_markup(value) if extracted else value

    return read_values(starmap(value_of, records), source.name)


def read_csv(source: Source, column: str, encoding: str | None) -> Iterator[Passage]:
    """A table or a workbook. `column` is a heading, or a number from 1."""

    number = int(column[:9]) if column.isdecimal() else 0

    def headed(cells: list[str], heading: str) -> list[int]:
        return [at for at, cell in enumerate(cells) if cell.casefold() == heading.casefold()]

    def judge(cells: list[str], below: Rows) -> Header:
        places = headed(cells, "text" if number else column)
        return Header.LIKELY if places and not recurs(cells, places[0], below) else Header.NO

    table = read_table(source, TableKind("", ("text",), judge, separators=",;\t|", comments=False), None, encoding)
    header = table.header
    places = headed(header, column) or ([number - 1] if number else [])
    if len(places) != 1:
        problem = f"{len(places)} columns are named {column!r}" if places else f"no header has a column {column!r}"
        first = ", ".join(header or next(iter(table.sample), []))[:200]
        raise LexigraftError(f"{source.name}: {problem}, in: {first}. Name its heading or number with --text_column.")

    def values() -> Iterator[str | None]:
        for line, cells in table:
            require(
                not len(cells) > len(header) > 1,
                f"{source.name}, line {line}: {len(cells)} cells under {len(header)} headings. "
                "Quote text that holds the separator.",
            )
            own = cells if len(header) == 1 else cells[places[0] : places[0] + 1]
            yield f"{table.separator} ".join(own) or None

    yield from read_values(values(), source.name)


def read_parquet(source: Source, column: str) -> Iterator[Passage]:

    # Parquet is read from its end, so a compressed file or an archive's member must be held in memory.
    on_disk = os.path.isfile(source.name) and source.name.lower().endswith(source.suffix or "\0")
    try:
        file = pyarrow.parquet.ParquetFile(source.name if on_disk else io.BytesIO(source.stream.read()))
        batches = file.iter_batches(1024, columns=[find_column(file.schema_arrow.names, column, source.name)])
        yield from read_values((value for batch in batches for value in batch[0].to_pylist()), source.name)
    except (pyarrow.ArrowException, OSError) as error:
        raise LexigraftError(f"{source.name}: not a readable Parquet file ({error}).") from None


def read_objects(items: Iterable[Any], column: str, name: str) -> Iterator[Passage]:
    """Python values: strings, lists of tokens, or records with such a column."""
    values = (item[find_column(item, column, name)] if isinstance(item, dict) else item for item in items)
    return read_values(values, name)


def read_values(values: Iterable[Any], name: str) -> Iterator[Passage]:
    missing = Tally("records with no text")
    for number, value in enumerate(values, 1):
        if isinstance(value, np.ndarray):
            value = value.tolist()
        elif isinstance(value, str) and value.startswith("[") and _PRINTED_LIST.fullmatch(value):
            value = _printed_tokens(value, f"{name}, record {number}")
        if is_missing(value):
            missing.add(f"record {number}")
        elif isinstance(value, str):
            yield from filter(str.strip, _clean(value).splitlines())
        elif isinstance(value, list | tuple) and all(isinstance(token, str) for token in value):
            items = [_clean(token) for token in value]
            yield from filter(str.strip, items) if _are_texts(items) else [Sentence(items)]
        else:
            raise LexigraftError(f"{name}, record {number}: expected text or tokens, but found {value!r:.60}.")
    missing.warn(name)


def _printed_tokens(text: str, where: str) -> list[str]:
    """pandas writes a list of tokens to CSV as Python prints it."""
    try:
        return [ast.literal_eval(token) if "\\" in token else token[1:-1] for token in _QUOTED.findall(text)]
    except (SyntaxError, ValueError):
        raise LexigraftError(f"{where}: {text[:60]!r} is not a valid list of tokens.") from None


def _are_texts(items: list[str]) -> bool:
    """Whether a list holds a document's sentences or paragraphs. A list of tokens has few spaces, in its terms."""
    spaced = [item for item in items if " " in item]
    if 2 * len(spaced) <= len(items):
        return False
    return any(item.rstrip()[-1:] in ".!?" or item.count(" ") >= MOST_TERM_WORDS for item in spaced) or all(
        item.count(" ") > 1 for item in items
    )


def is_missing(value: Any) -> bool:
    """None, or one of pandas's marks for an empty cell."""
    return value is None or (isinstance(value, float) and math.isnan(value)) or type(value).__name__ == "NAType"


def _clean(text: str) -> str:
    # JSON can spell half an emoji, which no encoder accepts.
    return text if text.isascii() else composed(text.encode(errors="replace").decode())


def find_column(names: Iterable[str], wanted: str, where: str) -> str:
    names = list(names)
    if wanted in names:
        return wanted
    for name in names:
        if name.casefold() == wanted.casefold():
            return name
    raise LexigraftError(f"{where}: no column {wanted!r} among: {', '.join(names)[:200]}. Name it with --text_column.")
