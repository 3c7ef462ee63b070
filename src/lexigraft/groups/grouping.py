"""Which group each document is in, and which unit it is resampled with."""

import operator
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.console import counted, log
from lexigraft.corpus.documents import Documents
from lexigraft.errors import LexigraftError, require, require_range
from lexigraft.groups.scales import scale_of
from lexigraft.io.rows import parse_number

MOST_GROUPS = 24
_CONDITION = re.compile(r"\s*(.+?)\s*(!=|<=|>=|==?|<|>)\s*(.+?)\s*")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Grouping(NamedTuple):
    """For each document, its place in `names` or -1, and the number of its unit. `ordered` groups are periods."""

    names: list[str]
    groups: np.ndarray
    units: np.ndarray
    ordered: bool


def grouping_of(
    documents: Documents, by: str, periods: int | None, cuts: Sequence[str], where: Sequence[str], unit: str | None
) -> Grouping:
    require(not (periods is not None and cuts), "Give --periods or --cuts, not both.")
    kept = documents_meeting(documents, where)
    values = _present(documents, by, kept)
    units = np.arange(len(documents))
    if unit:
        units = np.unique(list(map(_key, _present(documents, unit, kept))), return_inverse=True)[1]
    chosen = [values[number] for number in np.flatnonzero(kept)]
    names, found = _by_periods(chosen, by, periods, cuts) if periods is not None or cuts else _by_values(chosen, by)
    groups = np.full(len(documents), -1)
    groups[kept] = found
    require(len(names) > 1, f"All the documents have {by} {names[0]}, and a comparison needs two groups.")
    for group, name in enumerate(names):
        require(
            len(set(units[groups == group].tolist())) > 1,
            f"The group {name} has only one {unit or 'document'}, so nothing shows how use varies within it. "
            f"Leave it out with --where, or choose wider groups.",
        )
    return Grouping(names, groups, units, bool(periods or cuts) or None not in map(parse_number, names))


def documents_meeting(documents: Documents, where: Sequence[str]) -> np.ndarray:
    """Return for each document whether it meets all the conditions, such as `country=FRA,DEU` and `year>=1990`."""
    kept = np.ones(len(documents), bool)
    for condition in where:
        kept &= _meets(documents, condition)
    require(kept.any(), f"No document meets {' and '.join(where)}.")
    return kept


def _key(value: str) -> str:
    """The same for values that differ only in case, in spacing, or as 1990 and 1990.0 do."""
    number = parse_number(value) if re.fullmatch(r"-?\d{1,14}([.,]0+)?", value) else None
    return " ".join(value.casefold().split()) if number is None else f"{number:.0f}"


def _values(documents: Documents, column: str) -> list[str]:
    return [(value or "").strip() for value in documents.column(column)]


def _present(documents: Documents, column: str, kept: np.ndarray) -> list[str]:
    """A column's values. Documents that have none are taken out of `kept`."""
    values = _values(documents, column)
    empty = kept & np.array([not value for value in values])
    kept &= ~empty
    require(kept.any(), f"No document has a value for {column}.")
    if empty.any():
        log.warning("Left out, for having no %s: %s.", column, counted(int(empty.sum()), "document"))
    return values


def _meets(documents: Documents, condition: str) -> np.ndarray:
    found = _CONDITION.fullmatch(condition)
    if found is None:
        raise LexigraftError(f"{condition!r} is no condition. Write one such as country=FRA,DEU or year>=1990.")
    column, relation, wanted = found.groups()
    values = _values(documents, column)
    if relation in _ORDERS:
        present = np.flatnonzero(list(map(bool, values)))
        scale = scale_of([*(values[number] for number in present), wanted], column)
        known, bound = scale.values[:-1], scale.values[-1]
        met = np.zeros(len(values), bool)
        met[present] = _ORDERS[relation](np.floor(known) if scale.dated and wanted.isdecimal() else known, bound)
        return met
    keys = list(map(_key, values))
    asked = {_key(wanted)} if _key(wanted) in keys else {_key(each.strip()) for each in wanted.split(",")}
    absent = ", ".join(sorted(asked - set(keys)))
    require(
        not absent, f"No document has the {column} {absent}. Some have: {', '.join(list(dict.fromkeys(values))[:8])}."
    )
    return np.array([key in asked for key in keys]) != (relation == "!=")


def _by_values(values: list[str], column: str) -> tuple[list[str], np.ndarray]:
    keys = list(map(_key, values))
    written = dict(zip(reversed(keys), reversed(values)))
    require(
        len(written) <= MOST_GROUPS,
        f"{column} has {len(written):,} values, and at most {MOST_GROUPS} groups are compared. Cut numbers or dates "
        f"with --periods or --cuts, or choose values with --where {column}=A,B.",
    )
    numeric = None not in map(parse_number, written)
    order = sorted(written, key=lambda key: (parse_number(key) or 0 if numeric else 0, key))
    return [key if numeric else written[key] for key in order], np.array(list(map(order.index, keys)))


def _by_periods(values: list[str], column: str, count: int | None, cuts: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """`count` periods of equal length, or periods that each begin at one of the `cuts`."""
    require_range("The number of periods", len(cuts) + 1 if count is None else count, 2, MOST_GROUPS + 1)
    scale = scale_of([*values, *cuts], column)
    places = scale.values[: len(values)]
    if count is None:
        starts = np.unique(scale.values[len(values) :])
    else:
        step = 1 if (places == places.round()).all() else 0  # 1946 to 2022 are 77 years.
        starts = np.linspace(places.min(), places.max() + step, count + 1)[1:-1].round(9)
    groups = np.searchsorted(starts, places, "right")
    require(
        len(set(groups.tolist())) > len(starts),
        f"A period would have no document, as {column} runs over {scale.name(places)}. Choose other --cuts.",
    )
    return [scale.name(places[groups == group]) for group in range(len(starts) + 1)], groups
