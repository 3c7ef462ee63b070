"""A column's numbers or dates, in any spelling, as one scale that can be cut into periods."""

import calendar
import re
from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

import numpy as np
from dateutil import parser

from lexigraft.errors import LexigraftError, require
from lexigraft.io.rows import parse_number

_DAY_AND_MONTH = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4})\b.*")
_YEAR = re.compile(r"\d{4}")


class Scale(NamedTuple):
    """A date is its year with the share of it that has passed, so that a year can be a cut among dates."""

    values: np.ndarray
    dated: bool

    def name(self, values: np.ndarray) -> str:
        """For the period that holds these values, by its first and its last."""
        return "\N{EN DASH}".join(dict.fromkeys(map(self._written, (values.min(), values.max()))))

    def _written(self, value: float) -> str:
        if not self.dated:
            return f"{value:.10g}"
        year = int(value)
        return date.fromordinal(date(year, 1, 1).toordinal() + round((value - year) * _days_in(year))).isoformat()


def scale_of(texts: Sequence[str], what: str) -> Scale:
    """`what` names them in a message. Which of day and month comes first is decided for all of them together."""
    numbers = {text: parse_number(text) for text in set(texts)}
    dates = [text for text, number in numbers.items() if number is None]
    day_first = _day_comes_first(dates, what)
    numbers |= {text: _as_year(_date_of(text, day_first, what)) for text in dates}
    return Scale(np.array([numbers[text] for text in texts], float), bool(dates))


def _day_comes_first(texts: list[str], what: str) -> bool:
    found = [each for text in texts if (each := _DAY_AND_MONTH.fullmatch(text)) and int(each[1]) != int(each[3])]
    firsts, seconds = (any(int(each[side]) > 12 for each in found) for side in (1, 3))
    if firsts != seconds or not found:
        return firsts
    require(
        not firsts and all(each[2] == "." for each in found),
        f"In {what}, {found[0][0]} could begin with its day or its month. Write dates as year-month-day.",
    )
    return True


def _date_of(text: str, day_first: bool, what: str) -> date:

    try:
        if found := _DAY_AND_MONTH.fullmatch(text):
            day, month = (found[1], found[3]) if day_first else (found[3], found[1])
            return date(int(found[4]), int(month), int(day))
        if _YEAR.search(text):
            return parser.parse(text, default=datetime(1, 1, 1), ignoretz=True).date()
    except (ValueError, OverflowError):
        pass
    raise LexigraftError(f"In {what}, {text[:40]!r} is neither a number nor a date with a year of four digits.")


def _as_year(day: date) -> float:
    return day.year + (day.timetuple().tm_yday - 1) / _days_in(day.year)


def _days_in(year: int) -> int:
    return 365 + calendar.isleap(year)
