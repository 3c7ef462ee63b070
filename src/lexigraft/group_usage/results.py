"""The results of `usage`, as a list, a DataFrame, a sheet, a figure and summary sentences."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from lexigraft.console import join_first, pluralize
from lexigraft.errors import require
from lexigraft.groups.columns import as_strings
from lexigraft.groups.grouping import Grouping
from lexigraft.report.html import display_word
from lexigraft.results import Results
from lexigraft.text.tokenizer import lexicon_key

if TYPE_CHECKING:
    from lexigraft.report.plots import Mark, Trend

Record = dict[str, Any]

SIGNIFICANT = 0.05
CAUTION = "The test compares contexts, so a difference may come from a change of topic as well as of meaning."
TEST_MEANING = (
    "p says how often chance alone gives so clear a difference. q corrects it for the number of words tested: of the "
    "words with q below 0.05, about one in twenty is there by chance."
)
RANKING = "Words with q below 0.05 come first, by the lower end of their interval. The rest follow by p."
MARKS_MEANING = (
    "Hollow points may be chance: their q is 0.05 or more. Intervals are not corrected for the number of words tested."
)
_MOST_LINES = 6
_FORMS_SHOWN = 8


class UsageResults(Results):
    """The result of `usage`: a dict for each word. `to_frame()` has a row for each word and group.

    Attributes:
        grouping: The design, with the unit that was found and the `notes` on it.
        poles: The two ends of the axis, if there is one.
        shown: The first records, which have their groups' neighbours and passages.
    """

    def __init__(
        self, records: Iterable[Record], methods: str, grouping: Grouping, poles: list[list[str]], shown: int
    ) -> None:
        super().__init__(records, methods)
        self.grouping, self.poles, self.shown = grouping, poles, self[:shown]

    def long_rows(self) -> list[Record]:
        """Return a flat row for each word and group, all with the same columns."""
        rows = [
            {"word": record["word"], **_flatten_record(group), **_flatten_record(record, skip=("uses", "documents"))}
            for record in self
            for group in record["groups"]
        ]
        return _fill_missing_columns(rows)

    def to_frame(self) -> Any:
        """Return a DataFrame with a row for each word and group. The column `group` keeps the groups' order."""
        frame = super().to_frame()
        if len(frame):
            groups = frame["group"].astype("category")
            frame["group"] = groups.cat.set_categories(self.grouping.names, ordered=self.grouping.ordered)
        return frame

    def sheet_rows(self) -> list[Record]:
        """Return one row for each word, with columns for each group."""
        rows = []
        for record in self:
            cells = ((group["group"], _flatten_record(group, skip=("group",))) for group in record["groups"])
            rows.append(
                _flatten_record(record) | {f"{group}: {name}": own[name] for group, own in cells for name in own}
            )
        return _fill_missing_columns(rows)

    def plot(self, ax: Any = None, words: str | Sequence[str] = ()) -> Any:
        """Draw a line for each word, with its intervals and q, and return the matplotlib Axes.

        A word whose q is 0.05 or more has hollow points and a dotted line.

        Args:
            ax: The Axes to draw on. Default: those of a new figure.
            words: The words to draw. Default: those that were named, or the first six of a ranking.
        """
        from lexigraft.report import plots

        records = self.shown if len(self.shown) == len(self) else self.shown[:_MOST_LINES]
        if asked := as_strings(words):
            known = {lexicon_key(record["word"]): record for record in reversed(self) if any(self.points(record))}
            absent = [word for word in asked if lexicon_key(word) not in known]
            require(
                not absent, f"These results have nothing to plot for {', '.join(absent)}. Name it in usage(words=...)."
            )
            records = [known[lexicon_key(word)] for word in asked]
        series = self.trends(records)
        require(
            series,
            "No word could be tested, so there is no figure to draw. Choose commoner words, or lower min_documents.",
        )
        return plots.trend_lines(
            series, self.grouping.names, self.measure, self.grouping.ordered, ax, self.marks(records)
        )

    def marks(self, records: Iterable[Record]) -> "dict[str, Mark]":
        """Return each tested word's plot annotation: its q-value (along the axis, if any) and whether it is
        significant.
        """
        name = "axis_q" if self.poles else "q"
        return {
            display_word(record["word"]): significance_mark(record[name])
            for record in records
            if record[name] is not None
        }

    def trends(self, records: Iterable[Record]) -> "dict[str, Trend]":
        """Return each tested word's plot points, one for each group, with the group's distinctive words."""
        from lexigraft.report.plots import Point

        return {
            display_word(record["word"]): [
                Point(point[0], point[1], point[2], list(map(display_word, group.get("apart", ())))) if point else None
                for group, point in zip(record["groups"], self.points(record))
            ]
            for record in records
            if any(self.points(record))
        }

    def points(self, record: Record) -> list[tuple[float, ...] | None]:
        """Return each group's (value, low, high) for plotting a word, or None for a group that has no value.

        The value is the position on the axis if there is one, and otherwise the distance from the first group.
        """
        found = [group.get("axis" if self.poles else "from_first") for group in record["groups"]]
        points = [each and tuple(each.values()) for each in found]
        if any(points) and not self.poles:
            # The distances are from the first group, or in a trend from the first that has the word often enough.
            before = range(next(place for place, point in enumerate(points) if point))
            points[max(before, key=lambda place: record["groups"][place]["documents"])] = (0.0, 0.0, 0.0)
        return points

    @property
    def measure(self) -> str:
        """Return the label of the plotted quantity: the axis between the poles, or distance from the first group."""
        if self.poles:
            return f"{self.poles[1][0]} (−) to {self.poles[0][0]} (+)"
        return f"distance from {self.grouping.names[0] if self.grouping.trend is None else 'its first period'}"

    def finding(self) -> str:
        """Return a summary of how many of the tested words differ significantly in use."""
        verb = "differs" if self.grouping.trend is None else f"changes with {self.grouping.by}"
        along = sum((record.get("axis_q") or 1) < SIGNIFICANT for record in self)
        return summarise_tests(self, verb) + (
            f" Along the axis, it does so for {along:,} of them." if self.poles else ""
        )

    def table(self, records: Iterable[Record]) -> tuple[list[str], list[list[str]]]:
        """Return the headings and the rows of a table of these records, as strings."""
        axis = ("axis_p", "axis_q") if self.poles else ()
        lines = [
            [
                display_word(each["word"]),
                *format_test_cells(each),
                *(format_p(each[name]) for name in axis),
                f"{each['uses']:,}",
            ]
            for each in records
        ]
        return ["word", "distance", "p", "q", *(name.replace("_", " ") for name in axis), "uses"], lines


def significance_sort_key(p: float | None, q: float | None, low: float | None) -> tuple[int, float]:
    """Return a sort key that puts significant words first, then other words by p, and untested words last.

    Significant words are sorted by `low`, the lower end of their interval, highest first.
    """
    if p is None or q is None or low is None:
        return 2, 0
    return (0, -low) if q < SIGNIFICANT else (1, p)


def significance_mark(q: float) -> "Mark":
    """Return the plot annotation for a q-value: its text, and whether it is significant."""
    from lexigraft.report.plots import Mark

    return Mark(f"q {format_p(q)}", q < SIGNIFICANT)


def summarise_tests(records: Sequence[Record], verb: str = "differs") -> str:
    """Return a summary of how many records have q below 0.05, and how many could not be tested."""
    tested = [record for record in records if record["p"] is not None]
    differing = sum(record["q"] < SIGNIFICANT for record in tested)
    untested = f" {len(records) - len(tested):,} more could not be tested." if len(tested) < len(records) else ""
    return f"Use {verb} beyond chance for {differing:,} of the {pluralize(len(tested), 'word')} tested.{untested}"


def format_test_cells(record: Record) -> list[str]:
    """Return three table cells: the distance with its interval, p and q. An untested word gets a note instead."""
    if record["p"] is None:
        return [record["note"], "", ""]
    return [
        format_interval(record["distance"], record["low"], record["high"]),
        format_p(record["p"]),
        format_p(record["q"]),
    ]


def format_interval(value: float, low: float, high: float) -> str:
    """Format a value and its interval to three decimals, as in `0.120 [0.050, 0.190]`."""
    return f"{value:z.3f} [{low:z.3f}, {high:z.3f}]"


def format_p(value: float | None) -> str:
    """Format a p-value or q-value, with enough digits to show on which side of 0.05 it lies. None gives ""."""
    if value is None:
        return ""
    return "<0.0001" if value < 0.0001 else f"{value:.{4 if value < 0.01 else 3 if value < 0.1 else 2}f}"


def matched_forms(record: Record) -> str:
    """Format the most frequent words that a record's pattern matched, with their counts."""
    forms = [f"{form} ({count:,})" for form, count in record.get("matched", {}).items()]
    return join_first(forms, _FORMS_SHOWN)


def _flatten_record(record: Record, skip: Sequence[str] = ()) -> Record:
    """Flatten a word's or a group's record into cells, leaving out `skip`, its groups and its passages.

    An estimate becomes three cells, and a list of words becomes one string.
    """
    cells = {}
    for name, value in record.items():
        if name in (*skip, "groups", "passages"):
            continue
        if name in ("nearest", "apart", "matched"):
            cells[name] = ", ".join(value)
        elif isinstance(value, dict):
            cells |= {name: value["value"], f"{name}_low": value["low"], f"{name}_high": value["high"]}
        else:
            cells[name] = value
    return cells


def _fill_missing_columns(rows: list[Record]) -> list[Record]:
    """Give all rows the same keys in the same order, with None for missing values."""
    columns = dict.fromkeys(name for row in sorted(rows, key=len, reverse=True) for name in row)
    return [columns | row for row in rows]
