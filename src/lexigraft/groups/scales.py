"""Parsing a whole column as numbers, dates or ordered categories, so that it can be compared and cut into periods."""

import calendar
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

import numpy as np
from dateutil import parser
from dateutil.relativedelta import relativedelta

from lexigraft.corpus.categories import Category
from lexigraft.errors import LexigraftError, require
from lexigraft.io.rows import parse_number

Precision = Literal["year", "quarter", "month", "week", "day", "minute", "second"]

_LENGTHS: dict[Precision, relativedelta] = {
    "year": relativedelta(years=1),
    "quarter": relativedelta(months=3),
    "month": relativedelta(months=1),
    "week": relativedelta(weeks=1),
    "day": relativedelta(days=1),
    "minute": relativedelta(minutes=1),
    "second": relativedelta(seconds=1),
}
_YEAR, _MONTH, _DAY = r"(?P<year>1[5-9]\d\d|2[01]\d\d)", r"(?P<month>0[1-9]|1[0-2])", r"(?P<day>0[1-9]|[12]\d|3[01])"
# These look like numbers, and are dates only if the whole column has one such form.
_DATES_IN_DIGITS = tuple(
    map(
        re.compile,
        (
            rf"{_YEAR}{_MONTH}{_DAY}(\d{{4}}|\d{{6}})?(\.0)?",
            rf"{_YEAR}{_MONTH}(\.0)?",
            rf"{_YEAR}\.{_MONTH}",
            rf"(?P<month>0?[1-9]|1[0-2])\.{_YEAR}",
        ),
    )
)
_PARTIAL_DATES = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})(\.0)?",
        r"(?P<year>\d{4})[-/ ]?Q(?P<quarter>[1-4])",
        r"Q(?P<quarter>[1-4])[-/ ]*(?P<year>\d{4})",
        r"(?P<year>\d{4})[-/ ]?W(?P<week>\d\d?)",
        r"(?P<year>\d{4})[-/M](?P<month>\d\d?)",
        r"(?P<month>\d\d?)(?:[-/]|\. )(?P<year>\d{4})",
    )
)
_DAY_AND_MONTH = re.compile(r"(?<![\d:])(\d\d?) ?([./ -]) ?(\d\d?) ?\2 ?(\d{4})(?!\d)")
_YEAR_FIRST = re.compile(r"^(\d{4}) ?[.年년] ?(\d\d?) ?[.月월] ?(\d\d?)[.日일]?")
_TIME = re.compile(r"\d:\d\d(:\d\d)?")
_NAMES_A_DATE = re.compile(r"dat(e|um)|time|created|published|posted|utc", re.IGNORECASE)
# In a column with such a name, numbers in these ranges count from an epoch. Each entry is (low, high, epoch, step).
_EPOCHS = (
    (1e8, 5e9, datetime(1970, 1, 1), timedelta(seconds=1)),
    (1e11, 5e12, datetime(1970, 1, 1), timedelta(milliseconds=1)),
    (1e4, 8e4, datetime(1899, 12, 30), timedelta(days=1)),  # Excel's.
)
_DAYS_NAMED_BY_THE_MINUTE = 30


class Date(NamedTuple):
    """The period of time that a date string names, such as all of June for `2019-06`."""

    start: datetime
    precision: Precision

    def span(self) -> tuple[float, float]:
        """Return the period's first and last moments, as fractional years."""
        return _fractional_year(self.start), _fractional_year(
            self.start + _LENGTHS[self.precision] - timedelta(milliseconds=1)
        )

    def __str__(self) -> str:
        start = self.start
        if self.precision == "quarter":
            return f"{start.year}Q{(start.month + 2) // 3}"
        return start.isoformat(" ")[: {"year": 4, "month": 7, "minute": 16, "second": 19}.get(self.precision, 10)]


@dataclass(frozen=True)
class Scale:
    """A column's values as numbers. A date is its year plus the share of that year which has passed.

    Attributes:
        values: A number for each text, or NaN for an empty one.
        kind: What the column holds.
        labels: How each of those numbers is written in a period's name.
        span: Gives the lowest and the highest number that a cut or a bound stands for.
        reading: A sentence that shows how dates were read. It is empty for other columns.
    """

    values: np.ndarray
    kind: Literal["numbers", "dates", "categories"]
    labels: dict[float, str]
    span: Callable[[str], tuple[float, float]]
    reading: str = ""

    def name(self, values: np.ndarray) -> str:
        """Return a label for the range of `values`, made of the labels of the lowest and the highest."""
        ends = list(dict.fromkeys(self.labels[each] for each in (values.min(), values.max())))
        return (" to " if "-" in "".join(ends) else "\N{EN DASH}").join(ends)


def parse_scale(texts: Sequence[str], column: str) -> Scale:
    """Parse a whole column as ordered categories, numbers or dates, or raise an error. Empty strings are missing
    values.
    """
    distinct = [text for text in dict.fromkeys(texts) if text]
    require(distinct, f"No document has a value for {column}.")
    ranks: dict[str, float] = {text: float(text.rank) for text in distinct if isinstance(text, Category)}
    if len(ranks) == len(distinct):
        return _category_scale(texts, ranks, column)
    numbers = {text: number for text in distinct if (number := parse_number(text)) is not None}
    if len(numbers) < len(distinct):
        day_first = _day_comes_first(distinct, column)
        return _date_scale(texts, {text: _parse_date(text, day_first, column) for text in distinct}, day_first, column)
    if dates := _parse_numeric_dates(numbers, column):
        return _date_scale(texts, dates, None, column)
    return _number_scale(texts, numbers, column)


def try_parse_scale(texts: Sequence[str], column: str) -> Scale | None:
    """Parse a column as ordered categories, numbers or dates, or return None if it cannot be parsed as any of those."""
    with suppress(LexigraftError):
        return parse_scale(texts, column)
    return None


def _look_up_numbers(texts: Sequence[str], numbers: dict[str, float]) -> np.ndarray:
    """Look up each string in `numbers`, and return an array with NaN for those that are absent."""
    return np.array([numbers.get(text, np.nan) for text in texts], float)


def _category_scale(texts: Sequence[str], ranks: dict[str, float], column: str) -> Scale:
    """Build the scale of a column of ordered categories, from each category's rank."""

    def span(bound: str) -> tuple[float, float]:
        """Return the rank of the category `bound` as both ends of a range. An unknown category is an error."""
        found = [rank for text, rank in ranks.items() if text.casefold() == bound.casefold()]
        require(found, f"No document has the {column} {bound}. They have: {', '.join(sorted(ranks, key=ranks.get))}.")  # type: ignore[arg-type]
        return found[0], found[0]

    return Scale(_look_up_numbers(texts, ranks), "categories", {rank: str(text) for text, rank in ranks.items()}, span)


def _number_scale(texts: Sequence[str], numbers: dict[str, float], column: str) -> Scale:
    """Return a `Scale` with the number in each cell of a numeric column, and a label for each distinct number.

    `numbers` maps each of the cells' `texts` to its parsed value.
    """

    def span(bound: str) -> tuple[float, float]:
        """Return the lowest and highest number that `bound` stands for. In a column of years, it may be a date."""
        if (number := parse_number(bound)) is not None:
            return number, number
        are_years = all(1000 <= each < 3000 for each in numbers.values())
        require(are_years, f"{column} holds numbers such as {next(iter(numbers))}, and {bound!r} is not a number.")
        return _parse_date(bound, _day_comes_first([bound], column), column).span()

    return Scale(_look_up_numbers(texts, numbers), "numbers", {each: f"{each:.10g}" for each in numbers.values()}, span)


def _date_scale(texts: Sequence[str], dates: dict[str, Date], day_first: bool | None, column: str) -> Scale:
    """Build the scale of a date column from its parsed dates, with labels and a note that shows how a date was read."""

    def span(bound: str) -> tuple[float, float]:
        """Parse `bound` as a date, and return its first and last moments as fractional years."""
        if bound in dates:
            return dates[bound].span()
        return _parse_date(bound, _day_comes_first([bound], column) if day_first is None else day_first, column).span()

    years = {text: _fractional_year(date.start) for text, date in dates.items()}
    first, last = (pick(date.start for date in dates.values()) for pick in (min, max))
    by_day = (last - first).days > _DAYS_NAMED_BY_THE_MINUTE or all(each.start.hour == 0 for each in dates.values())
    labels = {years[text]: str(date)[: 10 if by_day else 16] for text, date in dates.items()}
    # The most informative example is a date whose day could be mistaken for a month.
    example = next((text for text, (start, _) in dates.items() if start.month != start.day <= 12), next(iter(dates)))
    start, precision = dates[example]
    meaning = f"{start.day} {start:%B} {start.year}"
    meaning = {
        "year": f"the year {start.year}",
        "quarter": f"the quarter from {meaning}",
        "month": meaning.partition(" ")[2],
        "week": f"the week from {meaning}",
    }.get(precision, meaning)
    reading = f"{column} is read as dates: {example} is {meaning}."
    return Scale(_look_up_numbers(texts, years), "dates", labels, span, reading)


def _parse_numeric_dates(numbers: dict[str, float], column: str) -> dict[str, Date]:
    """Parse a numeric column as dates, such as 20200315 or 03.2020, or return an empty dict for ordinary numbers.

    Unix times and Excel day numbers count as dates only if the column's name suggests a date.
    """
    for form in _DATES_IN_DIGITS:
        if all(map(form.fullmatch, numbers)):
            return {text: _parse_date(text, None, column) for text in numbers}
    low, high = min(numbers.values()), max(numbers.values())
    for least, most, epoch, step in _EPOCHS:
        if _NAMES_A_DATE.search(column) and least <= low and high < most:
            precision: Precision = "day" if step.days else "second"
            return {text: Date(epoch + number * step, precision) for text, number in numbers.items()}
    return {}


def _day_comes_first(texts: Sequence[str], column: str) -> bool | None:
    """Return whether the day precedes the month in these dates, or None if no date depends on the order.

    Raises an error if the order is inconsistent or ambiguous.
    """
    found = [each for text in texts if (each := _DAY_AND_MONTH.search(text)) and int(each[1]) != int(each[3])]
    if not found:
        return None
    days_first, months_first = ([each[0] for each in found if int(each[side]) > 12] for side in (1, 3))
    if days_first and months_first:
        raise LexigraftError(
            f"In {column}, {days_first[0]} begins with its day and {months_first[0]} with its month. "
            "Write dates as year-month-day."
        )
    require(
        days_first or months_first or all(each[2] == "." for each in found),
        f"In {column}, {found[0][0]} could begin with its day or its month. Write dates as year-month-day.",
    )
    return not months_first


def _parse_date(text: str, day_first: bool | None, column: str) -> Date:
    """Parse one string as a full or partial date, such as `2019Q2` or `5 March 2019`, or raise an error."""
    with suppress(ValueError, OverflowError):
        for form in (*_PARTIAL_DATES, *_DATES_IN_DIGITS):
            if found := form.fullmatch(text):
                return _date_from_parts(**{name: int(value) for name, value in found.groupdict().items()})
        if re.search(r"\d{4}", text) and parse_number(text) is None:
            return _parse_full_date(text, day_first)
    raise LexigraftError(
        f"In {column}, {text[:40]!r} is neither a number nor a date with a year of four digits. "
        "Write dates as year-month-day, and leave the cell empty where there is none."
    )


def _date_from_parts(
    year: int, quarter: int = 0, month: int | None = None, week: int | None = None, day: int | None = None
) -> Date:
    """Build a date from its numeric parts, with the precision of the finest part that is given."""
    if quarter:
        return Date(datetime(year, 3 * quarter - 2, 1), "quarter")
    if week is not None:
        return Date(datetime.fromisocalendar(year, week, 1), "week")
    if month is None:
        return Date(datetime(year, 1, 1), "year")
    return Date(datetime(year, month, day or 1), "day" if day else "month")


def _parse_full_date(text: str, day_first: bool | None) -> Date:
    """Parse a date that has a day or a month's name, and perhaps a time. Time zones are ignored."""
    time = _TIME.search(text)
    precision: Precision = "day" if not time else "second" if time[1] else "minute"
    with suppress(ValueError):
        return Date(datetime.fromisoformat(text).replace(tzinfo=None), precision)
    if found := _DAY_AND_MONTH.search(text):
        day, month = (found[1], found[3]) if day_first else (found[3], found[1])
        clock = re.search(r"\d\d?:\d\d(:\d\d)?( ?[AP]M)?", text, re.IGNORECASE)
        midnight = datetime(int(found[4]), int(month), int(day))
        return Date(parser.parse(clock[0], default=midnight) if clock else midnight, precision)
    # Parse with two different defaults: a field that differs between the results is missing from the text.
    text = _YEAR_FIRST.sub(r"\1-\2-\3", text)
    one, other = (parser.parse(text, default=datetime(n, n, n), ignoretz=True) for n in (1, 3))
    if (one.year, one.month) != (other.year, other.month):
        raise ValueError(text)
    return Date(one, precision if one.day == other.day else "month")


def _fractional_year(moment: datetime) -> float:
    """Convert a moment to a fractional year, such as 2019.5."""
    return moment.year + (moment - datetime(moment.year, 1, 1)) / timedelta(365 + calendar.isleap(moment.year))
