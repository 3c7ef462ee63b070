"""Converting records, such as a table's rows or Python values, to documents."""

import ast
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from lexigraft.console import Tally
from lexigraft.corpus.categories import Category, decode_categories
from lexigraft.corpus.column_names import format_column_names
from lexigraft.corpus.passages import NO_COLUMNS, Document, Passage, Sentence
from lexigraft.corpus.readers.reading import Reading
from lexigraft.corpus.readers.wrapping import paragraphs_in
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError
from lexigraft.io.lines import normalize_nfc
from lexigraft.io.tables import normalize_heading
from lexigraft.text.vocabulary import MOST_TERM_WORDS

# The last is what pandas calls an index in a Parquet file.
_ID_HEADINGS = ("id", "doc id", "docid", "document id", normalize_heading("__index_level_0__"))
_QUOTED = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\"""")
_PRINTED_LIST = re.compile(rf"\[(?:(?:{_QUOTED.pattern}),?\s*+)++\]")


def read_records(records: Iterable[Any], reading: Reading, name: str, first: int = 1) -> Iterator[Document]:
    """Yield one document per record: a text, a list of tokens, or a mapping with a text column.

    A mapping's other fields become the document's columns. Records with no id are numbered from `first`. Those with no
    text are counted in one warning. `name` names the input in messages.
    """
    missing = Tally("records with no text")
    for number, record in enumerate(records, first):
        where, id, columns = f"{name}, record {number - first + 1}", "", NO_COLUMNS
        if isinstance(record, Mapping):
            text_column, id_column = _text_and_id_columns(tuple(record), reading.settings.text_column)
            if text_column is None:
                raise no_such_column(reading.settings.text_column, record, where)
            id, columns = _cell_text(record.get(id_column)), _metadata_columns(record, text_column, id_column)
            record = record[text_column]
        if is_missing(record):
            missing.add(where.rpartition(", ")[2])
        yield Document(id or reading.id_of(number), _passages(record, reading, where), columns)
    missing.warn(name)


def frame_records(frame: Any, text_column: str) -> Iterator[dict[Any, Any]]:
    """Return an iterator over the rows of a pandas DataFrame, or the texts of a Series, as dicts.

    The index gives the ids, unless a column does, and its named levels are columns too. Ordered categories keep their
    order. A single column is the text, unless the user has named another.
    """
    frame = frame.to_frame(text_column) if frame.ndim == 1 else frame
    is_lone = len(frame.columns) == 1 and text_column == CorpusSettings.text_column
    columns = {text_column if is_lone else name: column.array for name, column in frame.items()}
    for name in frame.index.names:
        if name is not None and name not in columns:
            columns[name] = frame.index.get_level_values(name).array
    for name, values in columns.items():
        if getattr(values, "ordered", False):
            columns[name] = decode_categories(list(values.categories), values.codes.tolist())
    if column_named(text_column, columns) is None:
        likely = max(columns, key=lambda name: sum(len(str(each)) for each in columns[name][:20]), default="body")
        raise LexigraftError(
            f"The DataFrame has no column {text_column!r} among: {format_column_names(text_column, columns)}. "
            f"Rename the column that has the text, as in frame.rename(columns={{{likely!r}: {text_column!r}}})."
        )
    if _text_and_id_columns(tuple(columns), text_column)[1] is None:
        columns["id"] = ("/".join(map(_cell_text, each)) if isinstance(each, tuple) else each for each in frame.index)
    return (dict(zip(columns, row)) for row in zip(*columns.values()))


def column_named(wanted: str, names: Iterable[Any]) -> Any:
    """Return `wanted` if it is among `names`, or else a name that differs only in case, or else None."""
    names = list(names)
    return (
        wanted if wanted in names else next((each for each in names if str(each).casefold() == wanted.casefold()), None)
    )


def no_such_column(wanted: str, names: Iterable[Any], where: str) -> LexigraftError:
    """Build the error for a missing text column, which lists the columns that exist."""
    return LexigraftError(
        f"{where}: no column {wanted!r} among: {format_column_names(wanted, names)}. Name it with --text_column."
    )


def is_missing(value: Any) -> bool:
    """Return whether a value is None, NaN, or pandas's NA or NaT."""
    return (
        value is None
        or (isinstance(value, float) and math.isnan(value))
        or type(value).__name__ in ("NAType", "NaTType")
    )


@lru_cache(64)
def _text_and_id_columns(names: tuple[Any, ...], wanted: str) -> tuple[Any, Any]:
    """Return the names of the text column, which is `wanted`, and of the id column. A missing one is None."""
    ids = (name for heading in _ID_HEADINGS for name in names if normalize_heading(str(name)) == heading)
    return column_named(wanted, names), next(ids, None)


def _metadata_columns(record: Mapping[Any, Any], *skipped: Any) -> dict[str, str]:
    """Return a record's non-empty fields as strings, except the `skipped` ones.

    A nested dict is flattened by one level, with names such as `metadata.year`.
    """
    cells: dict[str, str] = {}
    for name, value in record.items():
        if name in skipped:
            continue
        inner = {f"{name}.{key}": each for key, each in value.items()} if isinstance(value, dict) else {name: value}
        cells |= {_clean(str(key)): text for key, each in inner.items() if (text := _cell_text(each))}
    return cells


def _cell_text(value: Any) -> str:
    """Convert a field's value to a string. Lists and dicts become JSON, and missing or binary values become ""."""
    if isinstance(value, Category):
        return value
    if is_missing(value) or isinstance(value, bytes | np.ndarray):
        return ""
    if isinstance(value, list | dict):
        return _clean(json.dumps(value, ensure_ascii=False, default=str)) if value else ""
    # pandas turns a column of years into floats if one cell is empty.
    return str(int(value)) if isinstance(value, float) and value.is_integer() else _clean(str(value))


def _passages(value: Any, reading: Reading, where: str) -> list[Passage]:
    """Convert a record's text field to passages: paragraphs for a string, or one `Sentence` for a token list.

    A list of sentences gives one passage each, and a missing value gives none. Any other type is an error.
    """
    if isinstance(value, np.ndarray):
        value = value.tolist()
    elif isinstance(value, str) and value.startswith("[") and _PRINTED_LIST.fullmatch(value):
        value = _parse_token_list(value, where)
    if isinstance(value, str):
        return [*paragraphs_in(_clean(value), reading)]
    if isinstance(value, list | tuple) and all(isinstance(token, str) for token in value):
        items = [_clean(token) for token in value]
        return [*filter(str.strip, items)] if _are_texts(items) else [Sentence(items)]
    if is_missing(value):
        return []
    raise LexigraftError(f"{where}: expected text or tokens, but found {value!r:.60}.")


def _parse_token_list(text: str, where: str) -> list[str]:
    """Parse a string such as `['a', 'b']` into tokens. pandas writes a token list to CSV in that form."""
    try:
        return [ast.literal_eval(token) if "\\" in token else token[1:-1] for token in _QUOTED.findall(text)]
    except (SyntaxError, ValueError):
        raise LexigraftError(f"{where}: {text[:60]!r} is not a valid list of tokens.") from None


def _are_texts(items: list[str]) -> bool:
    """Guess whether a list holds sentences or paragraphs, and not tokens, of which only a few have spaces."""
    spaced = [item for item in items if " " in item]
    if 2 * len(spaced) <= len(items):
        return False
    return any(item.rstrip()[-1:] in ".!?" or item.count(" ") >= MOST_TERM_WORDS for item in spaced) or all(
        item.count(" ") > 1 for item in items
    )


def _clean(text: str) -> str:
    """Normalise text to NFC, and replace lone surrogates with `?`."""
    # JSON can spell half an emoji, which no encoder accepts.
    return text if text.isascii() else normalize_nfc(text.encode(errors="replace").decode())
