"""Reading the documents' metadata columns, and filtering documents by conditions on them."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Any, Protocol

import numpy as np

from lexigraft.console import log
from lexigraft.errors import LexigraftError, require
from lexigraft.groups.scales import parse_scale, try_parse_scale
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


def as_strings(given: Any) -> list[str]:
    """Return one value, several or None as a list of strings, so that `cuts=2000` means `cuts=["2000"]`."""
    if given is None:
        return []
    return [str(each) for each in given] if isinstance(given, Iterable) and not isinstance(given, str) else [str(given)]


def as_column_names(given: Any) -> list[str]:
    """Return one or several column names as a list. Raise an error if given a pandas column instead of its name."""
    if hasattr(given, "iloc") or (isinstance(given, list | tuple) and any(hasattr(each, "iloc") for each in given)):
        name = given.name if getattr(given, "ndim", 0) == 1 and isinstance(given.name, str) else "party"
        raise LexigraftError(
            f"Give a column's name, such as {name!r}, and not its values. To use a new column, add it to the "
            "DataFrame, and pass that as corpus=."
        )
    return as_strings(given)


def column_values(documents: HasColumns, column: str) -> list[str]:
    """Return each document's stripped value in a column, with "" for missing values such as `NA` or `null`.

    `path` and `id` give the document ids, unless a column has that name.
    """
    try:
        cells = documents.column(column)
    except LexigraftError:
        if column.casefold() not in ("path", "id"):
            raise
        cells = documents.ids
    # Keep the original object if it needs no stripping, since it may be a Category, which `strip` would lose.
    texts = {cell: cell if cell and cell == cell.strip() else (cell or "").strip() for cell in dict.fromkeys(cells)}
    missing = {text for text in texts.values() if text.casefold() in _MISSING}
    doubtful = {text for text in texts.values() if text.casefold() in _MISSING_AMONG_NUMBERS}
    others = set(texts.values()) - missing - doubtful - {""}
    if all(re.search(r"\d", text) for text in others):
        missing |= doubtful
    elif all(re.fullmatch("[A-Z]{2,4}", text) for text in others) and any(len(text) == 2 for text in others):
        missing.discard("NA")  # Among such codes it is Namibia, or North America.
    return ["" if texts[cell] in missing else texts[cell] for cell in cells]


def normalise_value(value: str) -> str:
    """Normalise a value for comparison, ignoring case, extra spaces, and the difference between 1990 and 1990.0."""
    number = parse_number(value) if _WHOLE_NUMBER.fullmatch(value) else None
    return " ".join(value.casefold().split()) if number is None else f"{number:.0f}"


def encode_values(values: Sequence[str]) -> np.ndarray:
    """Return an integer code for each value, from 0 in the sorted order of the normalised values. Missing values get
    -1.
    """
    keys = {value: normalise_value(value) for value in set(values)}
    numbers = {key: number for number, key in enumerate(sorted(set(keys.values()) - {""}))}
    return np.array([numbers.get(keys[value], -1) for value in values], np.int64)


def documents_meeting(documents: HasColumns, where: str | Sequence[str]) -> np.ndarray:
    """Return a mask of the documents that meet all the conditions in `where`.

    Conditions look like `country=FRA,DEU`, `party!=Green`, `year>=1990`, `date<=2019-06` and `path=reference/*`. A date
    stands for its whole year, month or day. It is an error if no document meets them.
    """
    kept, conditions = np.ones(len(documents), bool), as_strings(where)
    for condition in conditions:
        kept &= _condition_mask(documents, condition)
    require(kept.any(), f"No document meets {' and '.join(conditions)}. Check or loosen --where.")
    return kept


def _condition_mask(documents: HasColumns, condition: str) -> np.ndarray:
    """Parse one condition, such as `year>=1990`, and return a mask of the documents that meet it."""
    found = _CONDITION.fullmatch(condition)
    if found is None:
        raise LexigraftError(
            f"{condition!r} is not a valid condition. Write one such as country=FRA,DEU or year>=1990."
        )
    column, relation, wanted = found.groups()
    values = column_values(documents, column)
    if relation in ("=", "==", "!="):
        return np.asarray(_equal_to_any(values, wanted, column) != (relation == "!="))
    scale = parse_scale(values, column)
    if scale.reading:
        log.info("%s", scale.reading)
    first, last = scale.span(wanted.strip("'\""))
    known = scale.values
    return np.asarray({"<": known < first, "<=": known <= last, ">": known > last, ">=": known >= first}[relation])


def _equal_to_any(values: list[str], wanted: str, column: str) -> np.ndarray:
    """Return a mask of the values that match any item in the comma-separated list `wanted`.

    `wanted` is not split if it is itself one of the values. An item that matches nothing is an error.
    """
    keys = {value: normalise_value(value) for value in dict.fromkeys(values) if value}
    asked = [wanted] if normalise_value(wanted) in keys.values() else [each.strip(" '\"") for each in wanted.split(",")]
    matching: set[str] = set()
    for each in filter(None, asked):
        own = _matching_values(keys, each, column)
        require(own, f"No document has the {column} {each}. Values include: {', '.join(list(keys)[:_VALUES_SHOWN])}.")
        matching.update(own)
    return np.array([value in matching for value in values], bool)


def _matching_values(keys: dict[str, str], wanted: str, column: str) -> list[str]:
    """Return the column values that match `wanted`. `keys` maps each value to its normalised form.

    Equality is tried first, then `wanted` as a wildcard pattern or a parent folder, and then as a period of dates.
    """
    asked = normalise_value(wanted)
    if equal := [value for value, key in keys.items() if key == asked]:
        return equal
    pattern = asked.removeprefix("./").replace("[", "[[]")
    patterns = (pattern, pattern.rstrip("/") + "/*") if column.casefold() in ("path", "id", "folder") else (pattern,)
    if alike := [value for value, key in keys.items() if any(fnmatchcase(key, each) for each in patterns)]:
        return alike
    scale = try_parse_scale(list(keys), column)
    if scale is None or scale.kind != "dates":
        return []
    log.info("%s", scale.reading)
    first, last = scale.span(wanted)
    return [value for value, place in zip(keys, scale.values) if first <= place <= last]
