"""Files with a text column: CSV, workbooks, JSON, JSON Lines and Parquet."""

import io
import os
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import pyarrow.parquet

from lexigraft.corpus.categories import in_their_order
from lexigraft.corpus.column_names import listed_columns
from lexigraft.corpus.passages import Document
from lexigraft.corpus.readers.plain import without_markup
from lexigraft.corpus.readers.reading import NoText, Reading
from lexigraft.corpus.readers.records import column_named, no_such_column, read_records
from lexigraft.errors import LexigraftError, require
from lexigraft.io.json_lines import json_items, json_records
from lexigraft.io.sources import Source
from lexigraft.io.tables import Header, Rows, Table, TableKind, read_table, recurs
from lexigraft.lexicon.formats.labels import heading_of

_WIKIEXTRACTOR_FIELDS = {"id", "url", "title"}
_ROWS_ABOVE_A_HEADER = 5


def read_jsonl(source: Source, reading: Reading) -> Iterator[Document]:
    def cleaned(record: dict[str, Any]) -> dict[str, Any]:
        extracted = record.keys() >= _WIKIEXTRACTOR_FIELDS and isinstance(record.get("text"), str)
        return record | {"text": without_markup(record["text"])} if extracted else record

    records = (cleaned(record) for _, record in json_records(source, reading.encoding()))
    return _unless_settings(records, source, reading)


def read_json(source: Source, reading: Reading) -> Iterator[Document]:
    """An array of texts or records, or one record. An array is streamed."""
    return _unless_settings(json_items(source, reading.encoding()), source, reading)


def _unless_settings(records: Iterator[Any], source: Source, reading: Reading) -> Iterator[Document]:
    """Among other files, one lone object with no text is some program's settings."""
    first = list(islice(records, 2))
    is_lone = len(first) == 1 and isinstance(first[0], dict) and not reading.alone
    if is_lone and column_named(reading.settings.text_column, first[0]) is None and not _holds_prose(first[0]):
        raise NoText(source.name, "JSON files with no text")
    return read_records(chain(first, records), reading, source.name)


def _holds_prose(value: Any) -> bool:
    if isinstance(value, str):
        return value.count(" ") > 20
    return isinstance(value, list | dict) and any(
        map(_holds_prose, value.values() if isinstance(value, dict) else value)
    )


def text_table(column: str) -> TableKind:
    """Tables whose header has this heading or, if it is a number, the heading `text`."""

    def judge(cells: list[str], below: Rows) -> Header:
        places = _headed(cells, "text" if column.isdecimal() else column)
        return Header.LIKELY if places and not recurs(cells, places[0], below) else Header.NO

    return TableKind("", ("text",), judge, separators=",;\t|", comments=False)


def read_csv(source: Source, reading: Reading) -> Iterator[Document]:
    """A table or a workbook. The text's column is given by its heading, or by its number from 1."""
    if not source.head:
        raise NoText(source.name, "empty files")
    column = reading.settings.text_column
    table = read_table(source, text_table(column), None, reading.encoding())
    number = int(column[:9]) if column.isdecimal() else 0
    places = _headed(table.header, column) or ([number - 1] if number else [])
    if not (places or reading.alone) and any(map(_heads_a_glossary, table.sample[:_ROWS_ABOVE_A_HEADER])):
        raise NoText(source.name, "glossaries")
    if len(places) != 1:
        problem = f"{len(places)} columns are named {column!r}" if places else f"no header has a column {column!r}"
        first = listed_columns(column, table.header or next(iter(table.sample), []))
        raise LexigraftError(f"{source.name}: {problem}, in: {first}. Name its heading or number with --text_column.")
    return read_records(_rows(table, places[0], column), reading, source.name)


def _heads_a_glossary(cells: list[str]) -> bool:
    """Return whether the row names a headword and its synonyms. People keep a glossary beside their texts."""
    return {"word", "synonyms"} <= {heading.role for heading in map(heading_of, cells) if heading}


def _headed(cells: list[str], heading: str) -> list[int]:
    return [at for at, cell in enumerate(cells) if cell.casefold() == heading.casefold()]


def _rows(table: Table, place: int, column: str) -> Iterator[dict[str, str | None]]:
    """A column with no heading is named by its number."""
    header = table.header
    for line, cells in table:
        require(
            not len(cells) > len(header) > 1,
            f"{table.name}, line {line}: {len(cells)} cells under {len(header)} headings. "
            "Quote text that holds the separator.",
        )
        cells = [f"{table.separator} ".join(cells)] if len(header) == 1 else cells
        names = (header[at] if header and header[at] else str(at + 1) for at in range(len(cells)))
        others = {name: cell for at, (name, cell) in enumerate(zip(names, cells)) if at != place}
        yield {**others, column: "".join(cells[place : place + 1]) or None}


def read_parquet(source: Source, reading: Reading) -> Iterator[Document]:
    # Parquet is read from its end, so a compressed file or an archive's member must be held in memory.
    on_disk = os.path.isfile(source.name) and source.name.lower().endswith(source.suffix or "\0")
    try:
        file = pyarrow.parquet.ParquetFile(source.name if on_disk else io.BytesIO(source.stream.read()))
        schema, wanted = file.schema_arrow, reading.settings.text_column
        if (text := column_named(wanted, schema.names)) is None:
            raise no_such_column(wanted, schema.names, source.name)
        # Lists and binary values, such as embeddings and images, can be far larger than the text.
        small = [each.name for each in schema if each.name == text or not re.search("list|binary", str(each.type))]
        records = (record for batch in file.iter_batches(1024, columns=small) for record in _parquet_rows(batch))
        yield from read_records(records, reading, source.name)
    except (pyarrow.ArrowException, OSError) as error:
        raise LexigraftError(f"{source.name}: not a readable Parquet file ({error}).") from None


def _parquet_rows(batch: pyarrow.RecordBatch) -> Iterator[dict[str, Any]]:
    """Return the rows as records, in which ordered categories keep their order."""
    columns = (
        in_their_order(each.dictionary.to_pylist(), each.indices.to_pylist())
        if getattr(each.type, "ordered", False)
        else each.to_pylist()
        for each in batch.columns
    )
    names = batch.schema.names
    return (dict(zip(names, row)) for row in zip(*columns))
