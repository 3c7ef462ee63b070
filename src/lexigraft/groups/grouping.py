"""The design of a comparison: each document's group, its independent unit, and the control variables."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from lexigraft.console import log, pluralize
from lexigraft.errors import LexigraftError, require, require_range
from lexigraft.groups.columns import (
    HasColumns,
    as_column_names,
    as_strings,
    column_values,
    documents_meeting,
    encode_values,
    normalise_value,
)
from lexigraft.groups.controls import Control, build_predictors, control_basis, remaining_variance_share
from lexigraft.groups.scales import Scale, parse_scale, try_parse_scale
from lexigraft.groups.units import Nesting, Units, assign_units, combine_codes, is_unbalanced, measure_nesting

__all__ = ["Control", "Grouping", "assign_units", "build_grouping", "documents_meeting"]

MOST_GROUPS = 24
MOST_CONTROL_VALUES = 500
# With fewer units than this in a group, only a large difference can be detected.
FEW_UNITS = 10
_PERIODS_OF_A_TREND = 4
# Thresholds on `Nesting`. The speaker is still chosen as the unit if a few speakers have changed party. If more cross
# groups, or if the groups are periods, the column is only suggested.
_NESTED = 0.1
_NEARLY_NESTED = 0.3
_FEW_SPANNING = 0.2
# A control is advised only if it leaves this share of the groups' variance, and this share of the documents.
_LEFT_BY_ADVICE = 0.25
_FILLED_FOR_ADVICE = 0.9
_MOST_ADVISED = 3
# Two columns of numbers or dates with at least this rank correlation are redundant.
_REDUNDANT_CORRELATION = 0.95
_NAMES_AN_ID = re.compile(r"(^|[._ ])id(_str)?$", re.IGNORECASE)
_NAMES_A_PERSON = re.compile(
    r"(^|[._ ])(screen_?name|handle|(user|author|speaker|writer|sender)([._ ]?(name|id))?)$", re.IGNORECASE
)
_RECORD_OR_IMAGE = re.compile(r'\[?\{"|https?://\S+\.(png|jpe?g|gif|webp)$', re.IGNORECASE)


class HasNamedColumns(HasColumns, Protocol):
    """Documents that can also list their columns, as `Corpus.documents` does."""

    @property
    def column_names(self) -> Sequence[str]: ...


class Grouping(NamedTuple):
    """The design of a comparison. Each array has an entry for every document of the corpus.

    Attributes:
        names: The groups' names, in their order.
        groups: Each document's index in `names`, or -1 if it is left out.
        units: The number of each document's unit.
        ordered: Whether the groups are periods or ordered categories.
        by: The name of the column that made the groups.
        unit: The name of the column that gave the units, or None if they are the documents.
        controls: The columns that are held fixed.
        trend: For a trend, each document's number, scaled from 0 to 1. The groups then serve only for display.
        notes: Sentences for the reader, on how the columns were read and what limits the design.
    """

    names: list[str]
    groups: np.ndarray
    units: np.ndarray
    ordered: bool
    by: str = "group"
    unit: str | None = None
    controls: Sequence[Control] = ()
    trend: np.ndarray | None = None
    notes: Sequence[str] = ()

    @property
    def sizes(self) -> dict[str, int]:
        """Return the number of documents in each group."""
        return dict(zip(self.names, np.bincount(self.groups[self.groups >= 0]).tolist()))

    def unit_counts(self) -> list[int]:
        """Return the number of units in each group."""
        return [len(np.unique(self.units[self.groups == group])) for group in range(len(self.names))]

    def summary(self) -> str:
        """Return one sentence that lists the groups and their numbers of documents."""
        groups = ", ".join(f"{name} ({pluralize(size, 'document')})" for name, size in self.sizes.items())
        opening = f"Groups by {self.by}" if self.trend is None else f"A trend along {self.by}, shown in periods"
        return f"{opening}: {groups}."

    def description(self) -> str:
        """Describe the design, in a sentence for a methods paragraph."""
        kept = self.groups >= 0
        if self.trend is None:
            compared = f"in {len(self.names)} groups by {self.by} ({', '.join(self.names)})"
        else:
            compared = f"along {self.by}, as a linear trend"
        held = " and ".join(each.name + (" (as a linear spline)" if each.is_number else "") for each in self.controls)
        clusters = f"{self.unit} ({len(np.unique(self.units[kept])):,} clusters)" if self.unit else "document"
        return (
            f"We compared {pluralize(int(kept.sum()), 'document')} {compared}{held and f', controlling for {held}'}, "
            f"with errors clustered by {clusters}."
        )


def build_grouping(
    documents: HasNamedColumns,
    by: str | Sequence[str],
    periods: int | None = None,
    cuts: Any = (),
    where: str | Sequence[str] = (),
    unit: str | Sequence[str] | None = None,
    control: str | Sequence[str] = (),
    trend: bool = False,
    shown: int = _PERIODS_OF_A_TREND,
    ignored: Sequence[str] = (),
) -> Grouping:
    """Assign the documents to groups and independent units by their columns, and log how the columns were interpreted.

    Args:
        documents: A corpus's documents.
        by: The column whose values are the groups, or several whose combinations are. Numbers or dates with too
            many values to be groups give a trend.
        periods: Cut the column into this many periods of equal length.
        cuts: Instead of `periods`, begin a new period at each of these numbers or dates.
        where: Conditions for `documents_meeting`.
        unit: The column of the independent units, or "none" for the documents. By default it is the column whose
            repeated values each lie within one group, if there is one.
        control: Columns of categories, numbers or dates to hold fixed.
        trend: Test a trend along the column's numbers, however few they are. Periods then serve only for display.
        shown: The most periods in which a trend is shown.
        ignored: Columns that are never chosen as the default unit or suggested as controls.
    """
    columns, cuts, held = as_column_names(by), as_strings(cuts), list(dict.fromkeys(as_column_names(control)))
    require(columns, "Name the column that makes the groups, with --by.")
    require((periods is not None) + bool(cuts) < 2, "Give --periods or --cuts, not both.")
    values = {name: column_values(documents, name) for name in (*columns, *held)}
    used = [name.casefold() for name in (*columns, *held)]
    require(len(set(used)) == len(used), "A column is named twice in --by and --control. Name it once.")
    kept, notes = documents_meeting(documents, where), _Notes()
    for name, own in values.items():
        _leave_out_missing(own, name, kept, notes)

    if len(columns) == 1:
        grouping = _group_by_column(values[columns[0]], columns[0], kept, periods, cuts, trend, shown, notes)
    else:
        require(periods is None and not cuts and not trend, "Periods and trends need one column in --by.")
        grouping = _group_by_values({name: values[name] for name in columns}, kept)
    require(
        len(grouping.names) > 1,
        f"All the documents have {grouping.by} {grouping.names[0]}, and a comparison needs two groups.",
    )
    log.info("%s", grouping.summary())

    used += map(str.casefold, ignored)
    others = _other_columns(documents, used, combine_codes([encode_values(values[name]) for name in columns]), grouping)
    units = assign_units(documents, unit) if as_strings(unit) else _default_units(documents, others, grouping, notes)
    controls = [_build_control(name, values[name], kept, notes) for name in held]
    grouping = grouping._replace(units=units.numbers, unit=units.column, controls=controls)
    _check_units(grouping, notes)
    _warn_of_imbalance(others, grouping, notes)
    return grouping._replace(notes=notes)


@dataclass
class _Column:
    """A column that the user did not name: its values in the kept documents, and how they are nested in the groups."""

    name: str
    values: list[str]
    nesting: Nesting

    @cached_property
    def scale(self) -> Scale | None:
        """Return the column parsed as numbers, dates or ordered categories, or None if its values have no order."""
        return try_parse_scale(self.values, self.name)

    @property
    def filled(self) -> float:
        """Return the share of the documents that have a value."""
        return 1 - self.values.count("") / len(self.values)


class _Notes(list[str]):
    """A list of messages that are logged as they are added, and kept for the report."""

    def info(self, sentence: str) -> None:
        """Log a message at info level and keep it, unless it is empty."""
        if sentence:
            log.info("%s", sentence)
            self.append(sentence)

    def warn(self, sentence: str) -> None:
        """Log a warning and keep it."""
        log.warning("%s", sentence)
        self.append(sentence)


def _leave_out_missing(values: list[str], column: str, kept: np.ndarray, notes: _Notes) -> None:
    """Clear the mask `kept`, in place, for documents with no value in the column, and warn of how many there are."""
    empty = kept & np.array([not value for value in values])
    kept &= ~empty
    require(kept.any(), f"No document has a value for {column}.")
    if empty.any():
        notes.warn(f"Left out {pluralize(int(empty.sum()), 'document')} with no value for {column}.")


def _parse_kept_scale(values: list[str], column: str, kept: np.ndarray) -> Scale:
    """Parse a column as a scale from all its values or, if that fails, from those of the kept documents.

    All values are tried first because any date may show whether the day or the month comes first.
    """
    return try_parse_scale(values, column) or parse_scale(
        [each if keep else "" for each, keep in zip(values, kept)], column
    )


def _group_by_column(
    values: list[str],
    column: str,
    kept: np.ndarray,
    periods: int | None,
    cuts: list[str],
    trend: bool,
    shown: int,
    notes: _Notes,
) -> Grouping:
    """Group the kept documents by one column: by its values, by `periods` or `cuts`, or as a trend.

    Numbers or dates with too many distinct values become a trend, which is displayed in at most `shown` periods.
    """
    scale = None
    if periods is not None or cuts or trend:
        scale = _parse_kept_scale(values, column, kept)
    else:
        with suppress(LexigraftError):
            scale = _parse_kept_scale(values, column, kept)
    if scale is None:
        return _group_by_values({column: values}, kept)
    notes.info(scale.reading)
    places = scale.values[kept]
    distinct, sizes = np.unique(places, return_counts=True)
    if periods is not None or cuts:
        starts = _starts_of_periods(scale, places, periods, cuts)
    else:
        trend = trend or len(distinct) > MOST_GROUPS or (sizes.min() == 1 and len(distinct) > _PERIODS_OF_A_TREND)
        starts = distinct[1:]
        count = max(_PERIODS_OF_A_TREND, min(shown, len(places) // FEW_UNITS))
        if trend and len(distinct) > count:
            shares = np.arange(1, count) / count
            starts = np.setdiff1d(np.quantile(places, shares, method="higher"), distinct[0])
            starts = starts if len(starts) else distinct[1:2]
    if scale.kind == "dates" and not cuts and len(distinct) > MOST_GROUPS:
        # Start each period at the beginning of the day in its label, and not partway through that day.
        days = np.array([scale.span(scale.labels[each])[0] for each in distinct[np.searchsorted(distinct, starts)]])
        starts = days if (np.diff([distinct[0], *days]) > 0).all() else starts
    groups = np.where(kept, np.searchsorted(starts, scale.values, "right"), -1)
    require(
        len(np.unique(groups[kept])) > len(starts),
        f"A period would have no document, as {column} runs over {scale.name(places)}. Choose other --cuts.",
    )
    names = [scale.name(scale.values[groups == group]) for group in range(len(starts) + 1)]
    along = (scale.values - distinct[0]) / (distinct[-1] - distinct[0]) if trend and len(distinct) > 1 else None
    return Grouping(names, groups, np.arange(len(kept)), True, column, trend=along)


def _starts_of_periods(scale: Scale, places: np.ndarray, count: int | None, cuts: list[str]) -> np.ndarray:
    """Return the start of each period but the first, for `count` equal periods over `places`, or else for `cuts`."""
    if count is None:
        starts = np.unique([scale.span(each)[0] for cut in cuts for each in _split_cuts(cut, scale)])
        require_range("The number of periods", len(starts) + 1, 2, MOST_GROUPS + 1)
        return starts
    require(
        isinstance(count, int | np.integer),
        f"--periods must be a whole number, not {count!r}. To begin periods at dates, give --cuts.",
    )
    require_range("The number of periods", count, 2, MOST_GROUPS + 1)
    step = 1 if (places == places.round()).all() else 0  # 1946 to 2022 are 77 years.
    return np.asarray(np.linspace(places.min(), places.max() + step, count + 1)[1:-1].round(9))


def _split_cuts(cut: str, scale: Scale) -> list[str]:
    """Split a string of cut points at commas, unless the comma is part of one date or decimal number.

    `2019,2020` is two cuts. `March 5, 2019` is one, and so is `0,5` if the column runs from 0 to 1.
    """
    parts = [part.strip() for part in cut.split(",") if part.strip()]
    low, high = np.nanmin(scale.values), np.nanmax(scale.values)
    with suppress(LexigraftError):
        inside = [low < scale.span(part)[0] <= high for part in parts]
        if all(inside) or not (re.fullmatch(r"-?\d+,\d+", cut) and low < scale.span(cut)[0] <= high and low < 1000):
            return parts
    return [cut]


def _group_by_values(columns: dict[str, list[str]], kept: np.ndarray) -> Grouping:
    """Return an unordered grouping of the kept documents, with a group for each combination of the columns' values."""
    by = " and ".join(columns)
    groups = combine_codes([np.where(kept, _rank_values(values, name), -1) for name, values in columns.items()])
    require(
        groups.max() < MOST_GROUPS,
        f"{by} has {groups.max() + 1:,} values, and at most {MOST_GROUPS} groups are compared. Cut numbers or dates "
        f"with --periods or --cuts, or choose values with --where {next(iter(columns))}=A,B.",
    )
    firsts = [int(np.argmax(groups == group)) for group in range(groups.max() + 1)]
    names = [", ".join(values[first] for values in columns.values()) for first in firsts]
    return Grouping(names, groups, np.arange(len(kept)), False, by)


def _rank_values(values: list[str], column: str) -> np.ndarray:
    """Return each value's rank among the distinct values: by number or date if possible, and otherwise in natural
    order.

    In natural order, `wave 2` comes before `wave 10`.
    """
    if scale := try_parse_scale(values, column):
        return np.asarray(np.unique(scale.values, return_inverse=True)[1])
    keys = {value: normalise_value(value) for value in set(values)}
    order = sorted(set(keys.values()), key=lambda key: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), key), key))
    places = {key: place for place, key in enumerate(order)}
    return np.array([places[keys[value]] for value in values])


def _same_partition(first: np.ndarray, second: np.ndarray) -> bool:
    """Return whether two arrays of codes divide the documents into exactly the same sets."""
    return len(np.unique(first)) == len(np.unique(second)) == combine_codes([first + 1, second + 1]).max() + 1


def _other_columns(documents: HasNamedColumns, used: list[str], by: np.ndarray, grouping: Grouping) -> list[_Column]:
    """Return the columns that are not in `used`, as candidates for units or controls, with the fewest values first.

    Columns that merely restate the grouping column, whose codes are `by`, are left out. So are columns of JSON records
    or image URLs, which exports of social media posts have.
    """
    kept, others = np.flatnonzero(grouping.groups >= 0), []
    for name in (name for name in documents.column_names if name.casefold() not in used):
        values = column_values(documents, name)
        if _RECORD_OR_IMAGE.match(next(filter(None, values), "")):
            continue
        codes = encode_values(values := [values[at] for at in kept.tolist()])
        # A column that only restates the grouping one, as a session does its year, says nothing about the design.
        if not _same_partition(codes, by[kept]):
            others.append(_Column(name, values, measure_nesting(codes, grouping.groups[kept])))
    return sorted(others, key=lambda column: column.nesting.values)


def _default_units(documents: HasColumns, others: list[_Column], grouping: Grouping, notes: _Notes) -> Units:
    """Detect the column of independent units, such as the speaker, or fall back to one unit for each document.

    The first of `others` is chosen whose repeated values each lie within one group, if each group has several of them.
    If there is none, a note may suggest a column that nearly qualifies, or one with a name such as `author`.
    """
    offers = []
    for column in others:
        name, nesting = column.name, column.nesting
        if nesting.crossing > _NEARLY_NESTED or column.filled < 0.5:
            continue
        # Dates are nested in periods by construction, so they are not a unit.
        if grouping.ordered and column.scale and column.scale.kind == "dates":
            continue
        units = assign_units(documents, name)
        counts = grouping._replace(units=units.numbers).unit_counts()
        few_cross = nesting.crossing <= _NESTED or nesting.spanning <= _FEW_SPANNING
        if min(counts) == 1:
            if max(counts) > 1 and grouping.trend is None:
                notes.warn(
                    f"The group {grouping.names[counts.index(1)]} has only one {name}, so a difference may belong to "
                    f"that {name} and not to the group."
                )
        elif nesting.crossing == 0 or (few_cross and not grouping.ordered):
            notes.info(
                f"The unit is {name}: documents with the same {name} lie in the same group, so they are not "
                "independent evidence. Give --unit none to count each document separately."
            )
            return units
        else:
            offers.append((name, f"Documents with the same {name} mostly lie in the same group."))
    people = [
        each
        for each in others
        if _NAMES_A_PERSON.search(each.name)
        and each.filled >= _FILLED_FOR_ADVICE
        and each.nesting.values >= FEW_UNITS
        and np.isfinite(each.nesting.crossing)
    ]
    people.sort(key=lambda each: (bool(_NAMES_AN_ID.search(each.name)), -each.nesting.values))
    offers += [(each.name, f"Many documents have the same {each.name} as another.") for each in people]
    for name, reason in offers[:1]:
        notes.info(f"{reason} If they are not independent, add --unit {shlex.quote(name)}.")
    return assign_units(documents)


def _build_control(column: str, values: list[str], kept: np.ndarray, notes: _Notes) -> Control:
    """Build a numeric or categorical control from a column's values, and add a note that says which it is.

    Raises an error if the column is constant or has too many categories.
    """
    own = [value if keep else "" for value, keep in zip(values, kept)]
    scale, codes = try_parse_scale(values, column) or try_parse_scale(own, column), encode_values(own)
    require(codes.max() > 0, f"All the documents have the same {column}, so there is nothing to control for.")
    if scale and scale.kind != "categories":
        notes.info(scale.reading)
        notes.info(f"The test controls for {column}, as a number.")
        return Control(column, scale.values, True)
    require(
        codes.max() < MOST_CONTROL_VALUES,
        f"{column} has {codes.max() + 1:,} categories, and a control may have at most {MOST_CONTROL_VALUES}. "
        f"If its documents are not independent, give --unit {column}.",
    )
    notes.info(f"The test controls for {column}, as {codes.max() + 1:,} categories.")
    return Control(column, codes, False)


def _check_units(grouping: Grouping, notes: _Notes) -> None:
    """Raise an error if a group or the trend has only one independent unit, and warn if it has few."""
    unit, counts = grouping.unit or "document", grouping.unit_counts()
    fewest, where = min(counts), f"The group {grouping.names[int(np.argmin(counts))]}"
    if grouping.trend is not None:
        fewest, where = len(np.unique(grouping.units[grouping.groups >= 0])), "The trend"
    require(
        fewest > 1,
        f"{where} has only one {unit}, so its variation cannot be estimated. "
        "Leave it out with --where, or choose wider groups.",
    )
    if fewest < FEW_UNITS * (1 if grouping.trend is None else 2):
        notes.warn(
            f"{where} has only {fewest} {f'values of {unit}' if grouping.unit else 'documents'}, so the test has "
            "little power. A large p does not show that there is no difference."
        )


def _warn_of_imbalance(others: list[_Column], grouping: Grouping, notes: _Notes) -> None:
    """Warn of other columns in which the groups differ, and suggest `--control` for those that can be controls."""
    rows = np.flatnonzero(grouping.groups >= 0)
    advised: list[Control] = []
    inseparable: list[Control] = []
    for column in others:
        control = _candidate_control(column, grouping, rows)
        if control is None or any(
            _is_redundant(control, each) for each in (*grouping.controls, *advised, *inseparable)
        ):
            continue
        own = rows[[bool(value) for value in column.values]]
        for each in advised:
            own = own[~np.isnan(each.values[own])]
        roots = np.full(len(own), len(own) ** -0.5)
        basis = control_basis([*grouping.controls, *advised, control], own, roots)
        has_all_groups = len(np.unique(grouping.groups[own])) == len(grouping.names)
        predictors = build_predictors(grouping.groups, grouping.trend, own)
        if has_all_groups and remaining_variance_share(predictors, basis, roots) >= _LEFT_BY_ADVICE:
            advised.append(control)
        elif control.is_number and not (grouping.ordered or grouping.controls or advised):
            # Years that never overlap confound a comparison of parties. Between periods, that is expected.
            inseparable.append(control)
        if len(advised) == _MOST_ADVISED:
            break
    for control in inseparable[:1]:
        notes.warn(
            f"The groups also differ in {control.name}, which may explain a difference between them. They overlap too "
            "little in that column for --control to correct this."
        )
    if names := [each.name for each in advised]:
        notes.warn(
            f"The groups also differ in {' and '.join(names)}, which may explain a difference between them. "
            f"To correct for that, add --control {shlex.join(names)}."
        )


def _candidate_control(column: _Column, grouping: Grouping, rows: np.ndarray) -> Control | None:
    """Return the column as a control if it is suitable and the groups differ in it, and otherwise None.

    `rows` are the indices of the kept documents. Missing values become NaN.
    """
    if column.filled < _FILLED_FOR_ADVICE:
        return None
    scale, codes, groups = column.scale, encode_values(column.values), grouping.groups[rows]
    values, is_number = np.full(len(grouping.groups), np.nan), bool(scale and scale.kind != "categories")
    if scale and is_number:
        values[rows] = scale.values
        can_serve = not _NAMES_AN_ID.search(column.name) and not (
            grouping.ordered and _rises_with_groups(scale.values, groups)
        )
    else:
        values[rows] = np.where(codes >= 0, codes, np.nan)
        is_unit = column.name.casefold() == (grouping.unit or "").casefold()
        can_serve = not is_unit and column.nesting.crossing > _NEARLY_NESTED and codes.max() < MOST_CONTROL_VALUES
    return Control(column.name, values, is_number) if can_serve and is_unbalanced(codes, scale, groups) else None


def _is_redundant(new: Control, held: Control) -> bool:
    """Return whether the control `new` adds no information to the control `held`, as a date adds little to its year."""
    known = ~np.isnan(new.values) & ~np.isnan(held.values)
    own, other = (np.unique(each.values[known], return_inverse=True)[1] for each in (new, held))
    if held.is_number:
        return (
            new.is_number
            and min(own.max(), other.max()) > 0
            and abs(np.corrcoef(own, other)[0, 1]) >= _REDUNDANT_CORRELATION
        )
    return bool(combine_codes([own, other]).max() == other.max())


def _rises_with_groups(numbers: np.ndarray, groups: np.ndarray) -> bool:
    """Return whether each group's numbers are all at or above those of the previous group, ignoring NaN."""
    known = ~np.isnan(numbers)
    return bool((np.diff(numbers[known][np.lexsort((numbers[known], groups[known]))]) >= 0).all())
