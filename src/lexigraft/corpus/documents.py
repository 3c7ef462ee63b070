"""A corpus's documents: their ids, their columns and their text as it was written.

They are one Parquet file with a row for each passage. Its row groups are small and have their own checksums, so one
passage can be read without the rest.
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from lexigraft.corpus.categories import pack_columns, unpack_columns
from lexigraft.corpus.column_names import format_column_names
from lexigraft.corpus.passages import NOWHERE, Passage, Place, PlacedText
from lexigraft.errors import LexigraftError, require
from lexigraft.io.atomic import replacing

# `id` and `columns` (JSON) are set only in a document's first row. `sentence` numbers the row's first sentence.
_PLACE_TYPES = {"page": pa.int32(), "section": pa.string(), "anchor": pa.string(), "time": pa.float64()}
_SCHEMA = pa.schema(
    [("id", pa.string()), ("columns", pa.large_string()), ("text", pa.large_string())]
    + [(name, pa.int64()) for name in ("document", "sentence", "sentences")]
    + [*_PLACE_TYPES.items(), ("is_code", pa.bool_())]
)
_BYTES_IN_A_GROUP = 1 << 20


class StoredDocument(NamedTuple):
    """A document of a prepared corpus.

    `text` has its passages, each beginning on a new line. `sentences` is the range of its sentence numbers in the
    corpus.
    """

    id: str
    text: str
    columns: dict[str, str]
    sentences: range


class StoredPassage(NamedTuple):
    """One passage as it was written. Only a document's first passage has its `id` and `columns`."""

    id: str | None
    columns: dict[str, str]
    text: str
    document: int
    sentences: range
    place: Place = NOWHERE
    is_code: bool = False


class PassageBatch(NamedTuple):
    """The original passages of one shard, with the documents that they belong to.

    `starts` has the index of the first passage of each document that begins in the shard. `ids` and `columns` have an
    entry for each of those documents.
    """

    passages: list[Passage]
    starts: list[int]
    ids: list[str]
    columns: list[Mapping[str, str] | None]

    def add(
        self, passages: Sequence[Passage], taken: range, starts: Mapping[int, str], columns: Mapping[str, str]
    ) -> None:
        """Append the `passages` whose indices are in `taken`, and record the documents that begin among them.

        `starts` maps the index of a document's first passage to its id. Each of those documents gets the `columns`.
        """
        if len(taken) < len(passages):
            starts = {place: id for place, id in starts.items() if place in taken}
        shift = len(self.passages) - taken.start
        self.starts.extend([place + shift for place in starts])
        self.ids.extend(starts.values())
        self.columns.extend([columns or None] * len(starts))
        self.passages.extend(passages[taken.start : taken.stop])

    def save(self, path: Path) -> None:
        """Write the passages to an Arrow file, a row for each, with a document's id and columns in its first row."""
        texts: Any = self.passages
        if not isinstance(texts[0], str):
            texts = [" ".join(each.words) if each.written is None else each.written for each in texts]
        places = np.full(len(texts), -1)
        places[self.starts] = np.arange(len(self.starts))
        begun = pa.array(places, mask=places < 0)
        cells = [each and pack_columns(each) for each in self.columns]
        ids, columns = (
            _arrow_strings(self.ids, pa.string()).take(begun),
            _arrow_strings(cells, pa.large_string()).take(begun),
        )
        table = pa.table(
            {"id": ids, "columns": columns, "text": pa.array(texts, pa.large_string())} | _location_columns(texts)
        )
        with replacing(path) as stream, pa.ipc.new_stream(stream, table.schema) as writer:
            writer.write_table(table)


def _location_columns(texts: Sequence[str]) -> dict[str, pa.Array]:
    """Build the Arrow columns for each passage's page, section, anchor and time, and for whether it is code."""
    types = _PLACE_TYPES | {"is_code": pa.bool_()}
    if PlacedText not in set(map(type, texts)):
        return {name: pa.nulls(len(texts), kind) for name, kind in types.items()}
    rows = [(*each.place, each.is_code) if isinstance(each, PlacedText) else (*NOWHERE, None) for each in texts]
    return {name: pa.array(values, kind) for (name, kind), values in zip(types.items(), zip(*rows))}


def _arrow_strings(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    """Convert strings to an Arrow array, replacing any characters that cannot be encoded as UTF-8."""
    try:
        return pa.array(values, kind)
    except UnicodeEncodeError:  # A file's name need not be valid in any encoding.
        return pa.array([each and each.encode(errors="replace") for each in values], kind)


class DocumentWriter:
    """A writer that merges the shards' passages into one Parquet file.

    It compresses on a background thread while the next shard is merged. `unwanted` has the numbers of the documents to
    leave out.
    """

    def __init__(self, file: Path, unwanted: np.ndarray) -> None:
        """Open the Parquet `file`, and start the thread that writes to it."""
        self.count = self._seen = 0
        self._unwanted, self._thread = unwanted, ThreadPoolExecutor(1)
        self._writing: Future[None] = self._thread.submit(lambda: None)
        self._writer = pyarrow.parquet.ParquetWriter(
            file,
            _SCHEMA,
            compression="zstd",
            use_dictionary=False,
            write_statistics=["document", "sentence"],
            write_page_checksum=True,
        )

    def add(self, shard: Path, passage_of_sentence: np.ndarray, sentences_before: int) -> np.ndarray:
        """Append a shard's passages, and return the index, among its sentences, at which each document begins.

        `passage_of_sentence` has the passage number of each of the shard's sentences, and `sentences_before` is the
        number of sentences in earlier shards.
        """
        with pa.OSFile(str(shard)) as stream:
            table = pa.ipc.open_stream(stream).read_all()
        begins = table["id"].is_valid().to_numpy()
        # A sentence with no text of its own is part of the previous passage, so its row is merged into that one.
        is_own = begins | (pc.binary_length(table["text"]).to_numpy() > 0)
        is_own[0] = True
        if not is_own.all():
            table, begins = table.filter(is_own), begins[is_own]
            passage_of_sentence = (np.cumsum(is_own) - 1)[passage_of_sentence]
        seen = self._seen - 1 + np.cumsum(begins)
        firsts = np.searchsorted(passage_of_sentence, np.arange(len(table) + 1))
        kept = ~np.isin(seen, self._unwanted)
        numbers = self.count - 1 + np.cumsum(begins & kept)
        numbered = {"document": numbers, "sentence": sentences_before + firsts[:-1], "sentences": np.diff(firsts)}
        table = pa.table(dict(zip(table.column_names, table.columns)) | numbered, schema=_SCHEMA)
        self._seen, self.count = int(seen[-1]) + 1, int(numbers[-1]) + 1
        rows = max(1, len(table) * _BYTES_IN_A_GROUP // table.nbytes)
        self._writing.result()
        if kept.any():
            self._writing = self._thread.submit(
                self._writer.write_table, table if kept.all() else table.filter(kept), rows
            )
        return np.asarray(firsts[:-1][begins])

    def close(self) -> None:
        """Wait for the background write, close the file, and raise any error that the write met."""
        self._thread.shutdown()
        self._writer.close()
        self._writing.result()


class Documents(Sequence[StoredDocument]):
    """A prepared corpus's documents, in the order of the input."""

    def __init__(self, file: Path, count: int) -> None:
        """Open the Parquet `file` of `count` documents, and index each row group's first document and sentence."""
        self._path, self._count = file, count
        self._group, self._table = lru_cache(4)(self._read_group), lru_cache(8)(self._read_table)
        with self._reporting_damage():
            self._file = pyarrow.parquet.ParquetFile(file, page_checksum_verification=True)
            groups = [self._file.metadata.row_group(at) for at in range(self._file.num_row_groups)]
            self._firsts = {
                name: [group.column(_SCHEMA.names.index(name)).statistics.min for group in groups]
                for name in ("document", "sentence")
            }

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, key: int | str) -> StoredDocument: ...

    @overload
    def __getitem__(self, key: slice) -> list[StoredDocument]: ...

    def __getitem__(self, key: int | str | slice) -> StoredDocument | list[StoredDocument]:
        """Return a document by its number or its id, or a list of documents for a slice."""
        if isinstance(key, slice):
            return [self[number] for number in range(len(self))[key]]
        if isinstance(key, str):
            require(key in self._number_by_id, f"No document has the id {key!r}.")
        number = self._number_by_id[key] if isinstance(key, str) else range(len(self))[key]
        firsts = self._firsts["document"]
        groups = range(max(0, bisect_right(firsts, number - 1) - 1), bisect_right(firsts, number))
        return _join_passages([row for group in groups for row in self._group(group) if row.document == number])

    def __iter__(self) -> Iterator[StoredDocument]:
        return (_join_passages(list(rows)) for _, rows in groupby(self.passages(), lambda row: row.document))

    @cached_property
    def ids(self) -> list[str]:
        """Return the id of each document, in order."""
        with self._reporting_damage():
            return list(self._file.read(["id"])["id"].drop_null().to_pylist())

    @cached_property
    def column_names(self) -> list[str]:
        """Return the names of the columns that any document has."""
        return list(dict.fromkeys(key for record in self.records for key in record))

    def column(self, name: str) -> list[str | None]:
        """Return each document's value in the named column, or None where it has none, without reading any text.

        If no column has exactly this name, case is ignored.
        """
        names = self.column_names
        own = name if name in names else next((key for key in names if key.casefold() == name.casefold()), None)
        if own is None:
            raise LexigraftError(
                f"The documents have no column {name!r}. They have: {format_column_names(name, names)}."
            )
        return [record.get(own) for record in self.records]

    def first_sentences(self) -> np.ndarray:
        """Return the number of each document's first sentence."""
        with self._reporting_damage():
            table = self._file.read(["id", "sentence"])
        return np.asarray(table.filter(table["id"].is_valid())["sentence"].to_numpy())

    def passage(self, sentence: int) -> tuple[str, str]:
        """Return the id of a sentence's document, and the original text of the passage that contains the sentence."""
        id, passage = self.passage_with(sentence)
        return id, passage.text

    def passage_with(self, sentence: int) -> tuple[str, StoredPassage]:
        """Return the id of a sentence's document, and the `StoredPassage` that contains the sentence.

        Only that one row is converted to Python objects.
        """
        table = self._table(max(0, bisect_right(self._firsts["sentence"], sentence) - 1))
        row = max(0, int(np.searchsorted(table["sentence"].to_numpy(), sentence, "right")) - 1)
        (found,) = _table_to_passages(table.slice(row, 1))
        if sentence not in found.sentences:
            raise IndexError(f"The corpus has no sentence {sentence}.")
        return self.ids[found.document], found

    def passages(self) -> Iterator[StoredPassage]:
        """Yield every passage of the corpus in order, reading one row group at a time."""
        return (row for group in range(self._file.num_row_groups) for row in self._read_group(group))

    @cached_property
    def records(self) -> list[dict[str, str]]:
        """Return each document's columns, without reading any text."""
        with self._reporting_damage():
            table = self._file.read(["id", "columns"])
            return [
                unpack_columns(each or "{}") for each in table.filter(table["id"].is_valid())["columns"].to_pylist()
            ]

    @cached_property
    def _number_by_id(self) -> dict[str, int]:
        """Map each document id to its number. If an id is repeated, the first document wins."""
        return {id: number for number, id in reversed(list(enumerate(self.ids)))}

    def _read_group(self, group: int) -> list[StoredPassage]:
        """Return the passages of one Parquet row group."""
        return _table_to_passages(self._table(group))

    def _read_table(self, group: int) -> pa.Table:
        """Read one Parquet row group as an Arrow table."""
        with self._reporting_damage():
            return self._file.read_row_group(group)

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        """Convert low-level read errors inside the block into an error that says the file is damaged."""
        try:
            yield
        except (OSError, ValueError, pa.ArrowException) as error:
            raise LexigraftError(f"{self._path} is damaged ({error}). Prepare the corpus again.") from None


def _table_to_passages(table: pa.Table) -> list[StoredPassage]:
    """Convert each row of a table from the documents file to a `StoredPassage`."""
    return [
        StoredPassage(
            id,
            unpack_columns(cells) if cells else {},
            text,
            document,
            range(first, first + count),
            Place(*rest[:-1]),
            any(rest[-1:]),
        )
        for id, cells, text, document, first, count, *rest in zip(*table.to_pydict().values())
    ]


def _join_passages(rows: list[StoredPassage]) -> StoredDocument:
    """Combine the passages of one document into a `StoredDocument`, with their texts joined by newlines."""
    text = "\n".join(row.text for row in rows if row.text)
    return StoredDocument(
        rows[0].id or "", text, rows[0].columns, range(rows[0].sentences.start, rows[-1].sentences.stop)
    )
