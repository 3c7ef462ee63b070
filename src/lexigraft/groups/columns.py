"""The values of the documents' columns, and the conditions that choose documents by them."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Any, Protocol

import numpy as np

from lexigraft.console import log
from lexigraft.errors import LexigraftError, require
from lexigraft.groups.scales import scale_if_any, scale_of
from lexigraft.io.rows import parse_number

_CONDITION = re.compile(r"\s*(.+?)\s*(!=|<=|>=|==?|<|>)\s*(.+?)\s*")
_WHOLE_NUMBER = re.compile(r"-?\d{1,14}([.,]0+)?")
# What R, pandas, Excel and databases write for an empty cell.
_MISSING = frozenset(("na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "\\n"))
# These may be categories, but among numbers or dates they are empty cells too.
_MISSING_AMONG_NUMBERS = frozenset(("none", "unknown", "undated", "n.d.", "n.a.", "-", "–", "—", ".", "?"))
_VALUES_SHOWN = 8


class HasColumns(Protocol):
    """Documents with ids and columns. `column` raises a LexigraftError for a name that none of them has."""

    @property
    def ids(self) -> Sequence[str]: ...

    def __len__(self) -> int: ...

    def column(self, name: str) -> Sequence[str | None]: ...


def as_texts(given: Any) -> list[str]:
    """Return one value, several or None as a list of texts, so that `cuts=2000` means `cuts=["2000"]`."""
    if given is None:
        return []
    return [str(each) for each in given] if isinstance(given, Iterable) and not isinstance(given, str) else [str(given)]


def as_names(given: Any) -> list[str]:
    """Return the names of columns as `as_texts` does, and refuse a DataFrame's column in place of its name."""
    if hasattr(given, "iloc") or (isinstance(given, list | tuple) and any(hasattr(each, "iloc") for each in given)):
        name = given.name if getattr(given, "ndim", 0) == 1 and isinstance(given.name, str) else "party"
        raise LexigraftError(
            f"Give a column's name, such as {name!r}, and not its values. To use a new column, add it to the "
            "DataFrame, and pass that as corpus=."
        )
    return as_texts(given)


def values_of(documents: HasColumns, column: str) -> list[str]:
    """Return each document's value, or "" if it is missing. `path` and `id` give the ids, unless they are columns."""
    try:
        cells = documents.column(column)
    except LexigraftError:
        if column.casefold() not in ("path", "id"):
            raise
        cells = documents.ids
    # A text that needs no stripping is kept as it is, since it may be a Category.
    texts = {cell: cell if cell and cell == cell.strip() else (cell or "").strip() for cell in dict.fromkeys(cells)}
    missing = {text for text in texts.values() if text.casefold() in _MISSING}
    doubtful = {text for text in texts.values() if text.casefold() in _MISSING_AMONG_NUMBERS}
    others = set(texts.values()) - missing - doubtful - {""}
    if all(re.search(r"\d", text) for text in others):
        missing |= doubtful
    elif all(re.fullmatch("[A-Z]{2,4}", text) for text in others) and any(len(text) == 2 for text in others):
        missing.discard("NA")  # Among such codes it is Namibia, or North America.
    return ["" if texts[cell] in missing else texts[cell] for cell in cells]


def key_of(value: str) -> str:
    """Return the same text for values that differ only in case, in spacing, or as 1990 and 1990.0 do."""
    number = parse_number(value) if _WHOLE_NUMBER.fullmatch(value) else None
    return " ".join(value.casefold().split()) if number is None else f"{number:.0f}"


def codes_of(values: Sequence[str]) -> np.ndarray:
    """Number the distinct values from 0, in the order of their keys. A missing value gets -1."""
    keys = {value: key_of(value) for value in set(values)}
    numbers = {key: number for number, key in enumerate(sorted(set(keys.values()) - {""}))}
    return np.array([numbers.get(keys[value], -1) for value in values], np.int64)


def documents_meeting(documents: HasColumns, where: str | Sequence[str]) -> np.ndarray:
    """Return for each document whether it meets all the conditions.

    Conditions look like `country=FRA,DEU`, `party!=Green`, `year>=1990`, `date<=2019-06` and `path=reference/*`. A
    date stands for its whole year, month or day. A condition that no document meets is an error.
    """
    kept, conditions = np.ones(len(documents), bool), as_texts(where)
    for condition in conditions:
        kept &= _meets(documents, condition)
    require(kept.any(), f"No document meets {' and '.join(conditions)}.")
    return kept


def _meets(documents: HasColumns, condition: str) -> np.ndarray:
    found = _CONDITION.fullmatch(condition)
    if found is None:
        raise LexigraftError(f"{condition!r} is no condition. Write one such as country=FRA,DEU or year>=1990.")
    column, relation, wanted = found.groups()
    values = values_of(documents, column)
    if relation in ("=", "==", "!="):
        return np.asarray(_equal_to_any(values, wanted, column) != (relation == "!="))
    scale = scale_of(values, column)
    if scale.reading:
        log.info("%s", scale.reading)
    first, last = scale.span(wanted.strip("'\""))
    known = scale.values
    return np.asarray({"<": known < first, "<=": known <= last, ">": known > last, ">=": known >= first}[relation])


def _equal_to_any(values: list[str], wanted: str, column: str) -> np.ndarray:
    """Return which values are among those that `wanted` lists with commas, unless it is itself one value."""
    keys = {value: key_of(value) for value in dict.fromkeys(values) if value}
    asked = [wanted] if key_of(wanted) in keys.values() else [each.strip(" '\"") for each in wanted.split(",")]
    matching: set[str] = set()
    for each in filter(None, asked):
        own = _matching(keys, each, column)
        require(own, f"No document has the {column} {each}. Some have: {', '.join(list(keys)[:_VALUES_SHOWN])}.")
        matching.update(own)
    return np.array([value in matching for value in values], bool)


def _matching(keys: dict[str, str], wanted: str, column: str) -> list[str]:
    """Return the values that equal `wanted`, or else match it as a pattern, lie in it as a folder, or as a date."""
    asked = key_of(wanted)
    if equal := [value for value, key in keys.items() if key == asked]:
        return equal
    pattern = asked.removeprefix("./").replace("[", "[[]")
    patterns = (pattern, pattern.rstrip("/") + "/*") if column.casefold() in ("path", "id", "folder") else (pattern,)
    if alike := [value for value, key in keys.items() if any(fnmatchcase(key, each) for each in patterns)]:
        return alike
    scale = scale_if_any(list(keys), column)
    if scale is None or scale.kind != "dates":
        return []
    log.info("%s", scale.reading)
    first, last = scale.span(wanted)
    return [value for value, place in zip(keys, scale.values) if first <= place <= last]
