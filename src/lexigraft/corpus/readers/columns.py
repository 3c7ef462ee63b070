"""Readers for files with a text column: CSV, workbooks, JSON, JSON Lines and Parquet."""

import io
import os
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import pyarrow.parquet

from lexigraft.corpus.categories import decode_categories
from lexigraft.corpus.column_names import format_column_names
from lexigraft.corpus.passages import Document
from lexigraft.corpus.readers.plain import without_markup
from lexigraft.corpus.readers.reading import NoText, Reading
from lexigraft.corpus.readers.records import column_named, no_such_column, read_records
from lexigraft.errors import LexigraftError, require
from lexigraft.io.json_lines import json_items, json_records
from lexigraft.io.sources import Source
from lexigraft.io.tables import Header, Rows, Table, TableKind, read_table, recurs_in_column
from lexigraft.lexicon.formats.labels import heading_of

_WIKIEXTRACTOR_FIELDS = {"id", "url", "title"}
_ROWS_ABOVE_A_HEADER = 5


def read_jsonl(source: Source, reading: Reading) -> Iterator[Document]:
    """Read a JSON Lines file as one document per record. Leftover markup is removed from WikiExtractor's records."""

    def clean_record(record: dict[str, Any]) -> dict[str, Any]:
        """Remove leftover markup from the text of a WikiExtractor record. Return any other record unchanged."""
        extracted = record.keys() >= _WIKIEXTRACTOR_FIELDS and isinstance(record.get("text"), str)
        return record | {"text": without_markup(record["text"])} if extracted else record

    records = (clean_record(record) for _, record in json_records(source, reading.encoding()))
    return _read_json_documents(records, source, reading)


def read_json(source: Source, reading: Reading) -> Iterator[Document]:
    """Read a JSON file as documents. It holds an array of texts or records, which is streamed, or a single record."""
    return _read_json_documents(json_items(source, reading.encoding()), source, reading)


def _read_json_documents(records: Iterator[Any], source: Source, reading: Reading) -> Iterator[Document]:
    """Turn JSON records into documents, or raise `NoText` if the file looks like some program's configuration.

    That is a file among other inputs that holds a single object, with no text column and no prose.
    """
    first = list(islice(records, 2))
    is_lone = len(first) == 1 and isinstance(first[0], dict) and not reading.alone
    if is_lone and column_named(reading.settings.text_column, first[0]) is None and not _holds_prose(first[0]):
        raise NoText(source.name, "JSON files with no text")
    return read_records(chain(first, records), reading, source.name)


def _holds_prose(value: Any) -> bool:
    """Return whether a JSON value is, or contains at any depth, a string with more than 20 spaces."""
    if isinstance(value, str):
        return value.count(" ") > 20
    return isinstance(value, list | dict) and any(
        map(_holds_prose, value.values() if isinstance(value, dict) else value)
    )


def text_table(column: str) -> TableKind:
    """Return the `TableKind` for tables of texts, whose header is the row that has the heading `column`.

    If `column` is a number, the header is recognised by the heading `text`.
    """

    def judge(cells: list[str], below: Rows) -> Header:
        """Rate a row as a likely header if it has the text column's heading, and that is not a common value `below`."""
        places = _columns_with_heading(cells, "text" if column.isdecimal() else column)
        return Header.LIKELY if places and not recurs_in_column(cells, places[0], below) else Header.NO

    return TableKind("", ("text",), judge, separators=",;\t|", comments=False)


def read_csv(source: Source, reading: Reading) -> Iterator[Document]:
    """Read a CSV file or a workbook as one document per row.

    The setting `text_column` gives the text column by its heading, or by its number from 1. An empty file, or a
    glossary among other inputs, raises `NoText`.
    """
    if not source.head:
        raise NoText(source.name, "empty files")
    column = reading.settings.text_column
    table = read_table(source, text_table(column), None, reading.encoding())
    number = int(column[:9]) if column.isdecimal() else 0
    places = _columns_with_heading(table.header, column) or ([number - 1] if number else [])
    if not (places or reading.alone) and any(map(_is_glossary_header, table.sample[:_ROWS_ABOVE_A_HEADER])):
        raise NoText(source.name, "glossaries")
    if len(places) != 1:
        problem = f"{len(places)} columns are named {column!r}" if places else f"no header has a column {column!r}"
        first = format_column_names(column, table.header or next(iter(table.sample), []))
        raise LexigraftError(
            f"{source.name}: {problem}. Its columns are: {first}. "
            "Give the text column's heading or number with --text_column."
        )
    return read_records(_table_records(table, places[0], column), reading, source.name)


def _is_glossary_header(cells: list[str]) -> bool:
    """Return whether a row has headings for a headword and for synonyms, as a glossary kept with the texts has."""
    return {"word", "synonyms"} <= {heading.role for heading in map(heading_of, cells) if heading}


def _columns_with_heading(cells: list[str], heading: str) -> list[int]:
    """Return the indices of the cells that equal `heading`, ignoring case."""
    return [at for at, cell in enumerate(cells) if cell.casefold() == heading.casefold()]


def _table_records(table: Table, place: int, column: str) -> Iterator[dict[str, str | None]]:
    """Yield each table row as a dict by heading, with the cell at index `place` under the key `column`.

    A column with no heading is named by its number. A row with more cells than headings is an error, except in a table
    of one column, where the cells are joined again.
    """
    header = table.header
    for line, cells in table:
        require(
            not len(cells) > len(header) > 1,
            f"{table.name}, line {line}: the row has {len(cells)} cells, but the header has {len(header)}. "
            "Put double quotes around text that contains the separator.",
        )
        cells = [f"{table.separator} ".join(cells)] if len(header) == 1 else cells
        names = (header[at] if header and header[at] else str(at + 1) for at in range(len(cells)))
        others = {name: cell for at, (name, cell) in enumerate(zip(names, cells)) if at != place}
        yield {**others, column: "".join(cells[place : place + 1]) or None}


def read_parquet(source: Source, reading: Reading) -> Iterator[Document]:
    """Read a Parquet file as one document per row. List and binary columns other than the text are skipped."""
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
    """Return an iterator over a batch's rows as dicts. Values of an ordered categorical column keep their order."""
    columns = (
        decode_categories(each.dictionary.to_pylist(), each.indices.to_pylist())
        if getattr(each.type, "ordered", False)
        else each.to_pylist()
        for each in batch.columns
    )
    names = batch.schema.names
    return (dict(zip(names, row)) for row in zip(*columns))
