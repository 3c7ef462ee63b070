"""The design of a comparison: each document's group, its unit, and the columns that are held fixed."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from lexigraft.console import counted, log
from lexigraft.errors import LexigraftError, require, require_range
from lexigraft.groups.columns import HasColumns, as_names, as_texts, codes_of, documents_meeting, key_of, values_of
from lexigraft.groups.controls import Control, basis_of, predictors_of, share_left
from lexigraft.groups.scales import Scale, scale_if_any, scale_of
from lexigraft.groups.units import Nesting, Units, combined, is_unbalanced, nesting_of, units_of

__all__ = ["Control", "Grouping", "documents_meeting", "grouping_of", "units_of"]

MOST_GROUPS = 24
MOST_CONTROL_VALUES = 500
# With fewer units than this in a group, only a large difference can show.
FEW_UNITS = 10
_PERIODS_OF_A_TREND = 4
# A speaker is still the unit if a few have changed party. With more crossing, or between periods, it is only offered.
_NESTED = 0.1
_NEARLY_NESTED = 0.3
_FEW_SPANNING = 0.2
# A control is advised only if it leaves this share of the groups' variance, and this share of the documents.
_LEFT_BY_ADVICE = 0.25
_FILLED_FOR_ADVICE = 0.9
_MOST_ADVISED = 3
# Two columns of numbers or dates with this rank correlation say the same.
_ALIKE = 0.95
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
        groups: Each document's place in `names`, or -1 if it is left out.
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
        """Name the groups and their sizes, in one sentence."""
        groups = ", ".join(f"{name} ({counted(size, 'document')})" for name, size in self.sizes.items())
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
            f"We compared {counted(int(kept.sum()), 'document')} {compared}{held and f', controlling for {held}'}, "
            f"with errors clustered by {clusters}."
        )


def grouping_of(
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
    """Sort the documents into groups and units, and log what was understood.

    Args:
        documents: A corpus's documents.
        by: The column whose values are the groups, or several whose combinations are. Numbers or dates with too
            many values to be groups give a trend.
        periods: Cut the column into this many periods of equal length.
        cuts: Or begin a new period at each of these numbers or dates.
        where: Conditions for `documents_meeting`.
        unit: The column of the independent units, or "none" for the documents. By default it is the column whose
            repeated values each lie within one group, if there is one.
        control: Columns of categories, numbers or dates to hold fixed.
        trend: Test a trend along the column's numbers, however few they are. Periods then serve only for display.
        shown: The most periods in which a trend is shown.
        ignored: Columns that are no part of the design, and so can be neither the default unit nor unbalanced.
    """
    columns, cuts, held = as_names(by), as_texts(cuts), list(dict.fromkeys(as_names(control)))
    require(columns, "Name the column that makes the groups, with --by.")
    require((periods is not None) + bool(cuts) < 2, "Give --periods or --cuts, not both.")
    values = {name: values_of(documents, name) for name in (*columns, *held)}
    used = [name.casefold() for name in (*columns, *held)]
    require(len(set(used)) == len(used), "A column is named twice in --by and --control. Name it once.")
    kept, notes = documents_meeting(documents, where), _Notes()
    for name, own in values.items():
        _leave_out_missing(own, name, kept, notes)

    if len(columns) == 1:
        grouping = _by_one(values[columns[0]], columns[0], kept, periods, cuts, trend, shown, notes)
    else:
        require(periods is None and not cuts and not trend, "Periods and trends need one column in --by.")
        grouping = _by_several({name: values[name] for name in columns}, kept)
    require(
        len(grouping.names) > 1,
        f"All the documents have {grouping.by} {grouping.names[0]}, and a comparison needs two groups.",
    )
    log.info("%s", grouping.summary())

    used += map(str.casefold, ignored)
    others = _other_columns(documents, used, combined([codes_of(values[name]) for name in columns]), grouping)
    units = units_of(documents, unit) if as_texts(unit) else _default_units(documents, others, grouping, notes)
    controls = [_control(name, values[name], kept, notes) for name in held]
    grouping = grouping._replace(units=units.numbers, unit=units.column, controls=controls)
    _check_units(grouping, notes)
    _note_imbalance(others, grouping, notes)
    return grouping._replace(notes=notes)


@dataclass
class _Column:
    """A column that the request does not name: its values in the documents kept, and how it lies in the groups."""

    name: str
    values: list[str]
    nesting: Nesting

    @cached_property
    def scale(self) -> Scale | None:
        return scale_if_any(self.values, self.name)

    @property
    def filled(self) -> float:
        """Return the share of the documents that have a value."""
        return 1 - self.values.count("") / len(self.values)


class _Notes(list[str]):
    """Sentences that are logged now, and kept for a page."""

    def tell(self, sentence: str) -> None:
        if sentence:
            log.info("%s", sentence)
            self.append(sentence)

    def warn(self, sentence: str) -> None:
        log.warning("%s", sentence)
        self.append(sentence)


def _leave_out_missing(values: list[str], column: str, kept: np.ndarray, notes: _Notes) -> None:
    empty = kept & np.array([not value for value in values])
    kept &= ~empty
    require(kept.any(), f"No document has a value for {column}.")
    if empty.any():
        notes.warn(f"Left out, for having no {column}: {counted(int(empty.sum()), 'document')}.")


def _scale_within(values: list[str], column: str, kept: np.ndarray) -> Scale:
    """Read the whole column, since any of its dates may settle their order, or failing that the documents kept."""
    return scale_if_any(values, column) or scale_of([each if keep else "" for each, keep in zip(values, kept)], column)


def _by_one(
    values: list[str],
    column: str,
    kept: np.ndarray,
    periods: int | None,
    cuts: list[str],
    trend: bool,
    shown: int,
    notes: _Notes,
) -> Grouping:
    scale = None
    if periods is not None or cuts or trend:
        scale = _scale_within(values, column, kept)
    else:
        with suppress(LexigraftError):
            scale = _scale_within(values, column, kept)
    if scale is None:
        return _by_several({column: values}, kept)
    notes.tell(scale.reading)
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
        # A period begins with the day that names it, and not at some hour of it.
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
    """Return where each period but the first begins: at equal steps, or at the cuts."""
    if count is None:
        starts = np.unique([scale.span(each)[0] for cut in cuts for each in _listed_cuts(cut, scale)])
        require_range("The number of periods", len(starts) + 1, 2, MOST_GROUPS + 1)
        return starts
    require(isinstance(count, int | np.integer), f"periods is their number, not {count!r}. For dates, give --cuts.")
    require_range("The number of periods", count, 2, MOST_GROUPS + 1)
    step = 1 if (places == places.round()).all() else 0  # 1946 to 2022 are 77 years.
    return np.asarray(np.linspace(places.min(), places.max() + step, count + 1)[1:-1].round(9))


def _listed_cuts(cut: str, scale: Scale) -> list[str]:
    """Split `2019,2020` into two cuts. `March 5, 2019` is one, and so is `0,5` where the column runs from 0 to 1."""
    parts = [part.strip() for part in cut.split(",") if part.strip()]
    low, high = np.nanmin(scale.values), np.nanmax(scale.values)
    with suppress(LexigraftError):
        inside = [low < scale.span(part)[0] <= high for part in parts]
        if all(inside) or not (re.fullmatch(r"-?\d+,\d+", cut) and low < scale.span(cut)[0] <= high and low < 1000):
            return parts
    return [cut]


def _by_several(columns: dict[str, list[str]], kept: np.ndarray) -> Grouping:
    """Make a group of each value, or of each combination of several columns' values."""
    by = " and ".join(columns)
    groups = combined([np.where(kept, _places_in_order(values, name), -1) for name, values in columns.items()])
    require(
        groups.max() < MOST_GROUPS,
        f"{by} has {groups.max() + 1:,} values, and at most {MOST_GROUPS} groups are compared. Cut numbers or dates "
        f"with --periods or --cuts, or choose values with --where {next(iter(columns))}=A,B.",
    )
    firsts = [int(np.argmax(groups == group)) for group in range(groups.max() + 1)]
    names = [", ".join(values[first] for values in columns.values()) for first in firsts]
    return Grouping(names, groups, np.arange(len(kept)), False, by)


def _places_in_order(values: list[str], column: str) -> np.ndarray:
    """Number the values by their scale, or else by the alphabet, in which `wave 2` comes before `wave 10`."""
    if scale := scale_if_any(values, column):
        return np.asarray(np.unique(scale.values, return_inverse=True)[1])
    keys = {value: key_of(value) for value in set(values)}
    order = sorted(set(keys.values()), key=lambda key: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), key), key))
    places = {key: place for place, key in enumerate(order)}
    return np.array([places[keys[value]] for value in values])


def _same_partition(first: np.ndarray, second: np.ndarray) -> bool:
    return len(np.unique(first)) == len(np.unique(second)) == combined([first + 1, second + 1]).max() + 1


def _other_columns(documents: HasNamedColumns, used: list[str], by: np.ndarray, grouping: Grouping) -> list[_Column]:
    """Return the other columns, those with the fewest values first. `by` has the codes of the grouping column.

    Columns of whole records or of images' addresses, as exports of posts have, are left out.
    """
    kept, others = np.flatnonzero(grouping.groups >= 0), []
    for name in (name for name in documents.column_names if name.casefold() not in used):
        values = values_of(documents, name)
        if _RECORD_OR_IMAGE.match(next(filter(None, values), "")):
            continue
        codes = codes_of(values := [values[at] for at in kept.tolist()])
        # A column that only restates the grouping one, as a session does its year, says nothing about the design.
        if not _same_partition(codes, by[kept]):
            others.append(_Column(name, values, nesting_of(codes, grouping.groups[kept])))
    return sorted(others, key=lambda column: column.nesting.values)


def _default_units(documents: HasColumns, others: list[_Column], grouping: Grouping, notes: _Notes) -> Units:
    """Take the widest column whose repeated values each lie within one group, if each group has several of them.

    Failing that, offer one column: the widest that nearly does so, or one that is named as an author is.
    """
    offers = []
    for column in others:
        name, nesting = column.name, column.nesting
        if nesting.crossing > _NEARLY_NESTED or column.filled < 0.5:
            continue
        # Times lie within periods because they make them.
        if grouping.ordered and column.scale and column.scale.kind == "dates":
            continue
        units = units_of(documents, name)
        counts = grouping._replace(units=units.numbers).unit_counts()
        few_cross = nesting.crossing <= _NESTED or nesting.spanning <= _FEW_SPANNING
        if min(counts) == 1:
            if max(counts) > 1 and grouping.trend is None:
                notes.warn(
                    f"The group {grouping.names[counts.index(1)]} has only one {name}, so a difference may belong to "
                    f"that {name} and not to the group."
                )
        elif nesting.crossing == 0 or (few_cross and not grouping.ordered):
            notes.tell(
                f"The unit is {name}: documents with the same {name} lie in the same group, so they are not "
                "independent evidence. --unit none counts each document."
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
        notes.tell(f"{reason} If they are not independent, add --unit {shlex.quote(name)}.")
    return units_of(documents)


def _control(column: str, values: list[str], kept: np.ndarray, notes: _Notes) -> Control:
    own = [value if keep else "" for value, keep in zip(values, kept)]
    scale, codes = scale_if_any(values, column) or scale_if_any(own, column), codes_of(own)
    require(codes.max() > 0, f"All the documents have the same {column}, so there is nothing to control for.")
    if scale and scale.kind != "categories":
        notes.tell(scale.reading)
        notes.tell(f"{column} is held fixed, as a number.")
        return Control(column, scale.values, True)
    require(
        codes.max() < MOST_CONTROL_VALUES,
        f"{column} has {codes.max() + 1:,} categories, and a control may have {MOST_CONTROL_VALUES}. "
        f"If its documents are not independent, give --unit {column}.",
    )
    notes.tell(f"{column} is held fixed, as {codes.max() + 1:,} categories.")
    return Control(column, codes, False)


def _check_units(grouping: Grouping, notes: _Notes) -> None:
    """Refuse a design in which nothing shows the noise, and warn of one in which little does."""
    unit, counts = grouping.unit or "document", grouping.unit_counts()
    fewest, where = min(counts), f"The group {grouping.names[int(np.argmin(counts))]}"
    if grouping.trend is not None:
        fewest, where = len(np.unique(grouping.units[grouping.groups >= 0])), "The trend"
    require(
        fewest > 1,
        f"{where} has only one {unit}, so nothing shows how much it varies. "
        "Leave it out with --where, or choose wider groups.",
    )
    if fewest < FEW_UNITS * (1 if grouping.trend is None else 2):
        notes.warn(
            f"{where} has only {fewest} {f'values of {unit}' if grouping.unit else 'documents'}, so the test has "
            "little power. A large p does not show that there is no difference."
        )


def _note_imbalance(others: list[_Column], grouping: Grouping, notes: _Notes) -> None:
    """Name a few columns that could explain a difference, and advise as controls only those that would work."""
    rows = np.flatnonzero(grouping.groups >= 0)
    advised: list[Control] = []
    inseparable: list[Control] = []
    for column in others:
        control = _as_control(column, grouping, rows)
        if control is None or any(_restates(control, each) for each in (*grouping.controls, *advised, *inseparable)):
            continue
        own = rows[[bool(value) for value in column.values]]
        for each in advised:
            own = own[~np.isnan(each.values[own])]
        roots = np.full(len(own), len(own) ** -0.5)
        basis = basis_of([*grouping.controls, *advised, control], own, roots)
        has_all_groups = len(np.unique(grouping.groups[own])) == len(grouping.names)
        predictors = predictors_of(grouping.groups, grouping.trend, own)
        if has_all_groups and share_left(predictors, basis, roots) >= _LEFT_BY_ADVICE:
            advised.append(control)
        elif control.is_number and not (grouping.ordered or grouping.controls or advised):
            # Between parties, even years that never overlap are a confounder. Between periods, they are the periods.
            inseparable.append(control)
        if len(advised) == _MOST_ADVISED:
            break
    for control in inseparable[:1]:
        notes.warn(
            f"The groups also differ in {control.name}, which may explain a difference between them. They overlap so "
            "little in it that a control would leave little to compare."
        )
    if names := [each.name for each in advised]:
        notes.warn(
            f"The groups also differ in {' and '.join(names)}, which may explain a difference between them. "
            f"To hold that fixed, add --control {shlex.join(names)}."
        )


def _as_control(column: _Column, grouping: Grouping, rows: np.ndarray) -> Control | None:
    """Return the column as a control, with NaN where it has no value, if it can be one and the groups differ in it."""
    if column.filled < _FILLED_FOR_ADVICE:
        return None
    scale, codes, groups = column.scale, codes_of(column.values), grouping.groups[rows]
    values, is_number = np.full(len(grouping.groups), np.nan), bool(scale and scale.kind != "categories")
    if scale and is_number:
        values[rows] = scale.values
        can_serve = not _NAMES_AN_ID.search(column.name) and not (
            grouping.ordered and _rises_with(scale.values, groups)
        )
    else:
        values[rows] = np.where(codes >= 0, codes, np.nan)
        is_unit = column.name.casefold() == (grouping.unit or "").casefold()
        can_serve = not is_unit and column.nesting.crossing > _NEARLY_NESTED and codes.max() < MOST_CONTROL_VALUES
    return Control(column.name, values, is_number) if can_serve and is_unbalanced(codes, scale, groups) else None


def _restates(new: Control, held: Control) -> bool:
    """Return whether a column says nothing beyond one that is held fixed, as a date beside its year."""
    known = ~np.isnan(new.values) & ~np.isnan(held.values)
    own, other = (np.unique(each.values[known], return_inverse=True)[1] for each in (new, held))
    if held.is_number:
        return new.is_number and min(own.max(), other.max()) > 0 and abs(np.corrcoef(own, other)[0, 1]) >= _ALIKE
    return bool(combined([own, other]).max() == other.max())


def _rises_with(numbers: np.ndarray, groups: np.ndarray) -> bool:
    """Return whether each group's numbers all lie at or above those of the group before."""
    known = ~np.isnan(numbers)
    return bool((np.diff(numbers[known][np.lexsort((numbers[known], groups[known]))]) >= 0).all())
