"""Reading tables from text or workbooks: finding the separator, the header and the columns that the user named."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from enum import IntEnum
from itertools import chain, islice, takewhile
from typing import NamedTuple, NoReturn

from lexigraft.console import Tally
from lexigraft.errors import LexigraftError, require
from lexigraft.io.file_options import OPTION_MARK, Column, parse_columns
from lexigraft.io.lines import read_lines
from lexigraft.io.rows import Record, rows_of
from lexigraft.io.sources import Source
from lexigraft.io.workbooks import expand_merged_cells, is_workbook, workbook_sheets

INDEX = re.compile(r"|(\w+ )*(id|ids|no|nr|index|number)|item|row|unnamed 0")
COMMENT = re.compile(r"#(\s|#|$)|//")
_SAMPLE_LINES = 2000
_SAMPLE_CHARACTERS = 4_000_000
_SAMPLE_ROWS = 200
_MOST_TITLES = 20
_MOST_WIDE_TITLES = 3
# Cells often hold spaces, so the space must fit far more rows than another separator does.
_WEIGHT_OF_SPACE = 0.6

_BINARY_TABLES = {
    "an Office file of the old kind, such as .xls, or one with a password": re.compile(rb"\xd0\xcf\x11\xe0\xa1\xb1"),
    "a Parquet file": re.compile(rb"PAR1\x15"),
    "an Arrow file": re.compile(rb"ARROW1\0"),
    "an SQLite database": re.compile(rb"SQLite format 3\0"),
    "a pickle": re.compile(rb"\x80[\x04\x05]\x95"),
    "a file of SPSS, Stata or R": re.compile(rb"\$FL[23]@|<stata_dta>|(RDX\d\n)?X\n\0\0\0"),
}

Rows = list[list[str]]


class Header(IntEnum):
    """How likely a row is to be the header. Only a `SURE` one may come below a data row that is as wide."""

    NO = 0
    LIKELY = 1
    SURE = 2


class TableKind(NamedTuple):
    """A description of the tables that one reader expects.

    `usage` is the example of `::columns=` for error messages. `roles` are the roles of the columns that this option
    lists, of which the last may repeat, and `role_of` returns the role that a name means. `judge` rates a row as a
    header, given the rows below it. With `comments`, rows such as `# note` are skipped.
    """

    usage: str
    roles: tuple[str, ...]
    judge: Callable[[list[str], Rows], Header]
    is_data: Callable[[list[str]], bool] = lambda cells: len(cells) > 1
    separators: str = "\t;,|: "
    comments: bool = True
    role_of: Callable[[str], str | None] | None = None


def normalize_heading(heading: str) -> str:
    """Normalise a heading to lower-case words and numbers, without accents or punctuation.

    `Human (mean)` gives `human mean`, `prefLabel1` gives `pref label 1`, and `Définition` gives `definition`.
    """
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", heading[:200]))
    return " ".join(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unaccented).casefold()))


class Table:
    """A table whose header has been detected. Iterating over it gives the data rows below the header.

    `header` has the headings, `names` their normalised forms, `titles` the rows above the header, and `sample` the
    cells of the first data rows.
    """

    def __init__(self, rows: Iterator[Record], name: str, kind: TableKind, columns: str | None, separator: str) -> None:
        """Read the first `rows`, find the header among them, and keep a `sample` of the data rows.

        `columns` is the text of the user's `columns=` option, if any. `name` is used in errors.
        """
        self.name, self.separator, self._kind = name, separator, kind
        self._first, self._rest = list(islice(rows, _SAMPLE_LINES if kind.comments else _SAMPLE_ROWS)), rows
        self._asked = parse_columns(columns, kind.roles, kind.role_of) if columns else []
        self._place = self._find_header()
        self.header = [] if self._place is None else _headings(self._first[self._place])
        self.titles = self._first[: self._place or 0]
        self.names = [normalize_heading(cell) for cell in self.header]
        self.sample = [row.cells for row in islice(self._data_rows(self._first), _SAMPLE_ROWS)]

    def __iter__(self) -> Iterator[Record]:
        """Return the data rows. Warn if rows above the header look like data, or raise an error if many do."""
        wide = [row for row in self.titles if self._kind.is_data(row.cells) and not row.cells[0].startswith("#")]
        as_wide = [row for row in wide if _width(row.cells) >= _width(self.header)]
        if len(as_wide) > _MOST_WIDE_TITLES and self.titles[-1].line + 1 == self._first[len(self.titles)].line:
            self.refuse(f"line {self.titles[-1].line + 1} looks like a header, but the rows above it look like data")
        first = f"line {wide[0].line}" if wide else ""
        Tally("rows above the header, which were left out", len(wide), first).warn(self.name)
        return self._data_rows(chain(self._first, self._rest))

    def without_remarks(self) -> list[Record]:
        """Return the data rows, dropping remarks such as `#see below` with a warning.

        A row that starts with `#` but looks like data, as with `#metoo`, is kept.
        """
        rows, remarks = [], Tally("rows that begin with # and look like comments, which were left out")
        for row in self:
            if row.cells[0].startswith("#") and not self._kind.is_data(row.cells):
                remarks.add(f"line {row.line}")
            else:
                rows.append(row)
        remarks.warn(self.name)
        return rows

    @property
    def comments(self) -> list[str]:
        """Return the text of the comment rows at the top of the table, which start with `#` or `//`."""
        return [" ".join(row.cells) for row in takewhile(lambda row: row.cells[0].startswith(("#", "//")), self._first)]

    @property
    def named(self) -> dict[int, str]:
        """Return the role of each column that the user named in `::columns=`, by column index."""
        return {self._position(each): each.role for each in self._asked}

    def named_in_order(self, fewest: int, most: int) -> list[int]:
        """Return the indices of the columns named in `::columns=`, in the order of their roles, or [] if none were.

        Raise an error unless there are from `fewest` to `most`, with the expected roles.
        """
        named, roles = self.named, self._kind.roles
        fits = sorted(named.values(), key=roles.index) == [*roles, *roles[-1:] * len(named)][: len(named)]
        require(not self._asked or (fits and fewest <= len(named) <= most), f"Name the columns as in {self._example}.")
        return sorted(named, key=lambda column: roles.index(named[column]))

    def column(self, place: int) -> list[str]:
        """Return the cells of the sample rows at column index `place`, with "" where a row is too short."""
        return [cells[place] if place < len(cells) else "" for cells in self.sample]

    def matching(self, pattern: re.Pattern[str], among: Iterable[int] | None = None) -> list[int]:
        """Return the indices of the columns whose normalised heading fully matches, optionally only from `among`."""
        columns = range(len(self.names)) if among is None else among
        return [column for column in columns if column < len(self.names) and pattern.fullmatch(self.names[column])]

    def one(self, what: str, *tiers: Sequence[int]) -> int:
        """Return the only column index in the first non-empty list of candidates in `tiers`.

        Raise an error if that list has several, or if all are empty. `what` describes the column in the message.
        """
        found = next(filter(None, tiers), [])
        if len(found) != 1:
            self.refuse(f"{what} could be in {self.listed(found)}" if found else f"no column seems to hold {what}")
        return found[0]

    def refuse(self, problem: str, other_way: str = "") -> NoReturn:
        """Raise an error that states `problem`, shows the first rows, and explains how to name the columns.

        `other_way` is appended to that advice.
        """
        begun = [self.header] * bool(self.header) + self.sample[:3]
        shown = " / ".join(" | ".join(" ".join(cell.split())[:30] for cell in cells[:12]) for cells in begun[:3])
        raise LexigraftError(
            f"{self.name}: {problem}. It begins: {shown}. Name the columns, as in {self._example}{other_way}."
        )

    def listed(self, columns: Sequence[int]) -> str:
        """Format columns for a message, by their quoted headings or else as "column 3"."""
        return ", ".join(
            repr(self.header[column][:40]) if any(self.header[column : column + 1]) else f"column {column + 1}"
            for column in columns
        )

    @property
    def _example(self) -> str:
        """Return the file's name with an example of `::columns=`, for error messages."""
        return f"{self.name.partition(', sheet ')[0]}{OPTION_MARK}columns={self._kind.usage}"

    def _data_rows(self, rows: Iterable[Record]) -> Iterator[Record]:
        """Yield the rows after the header, skipping comments and repeats of the header."""
        for row in islice(rows, 0 if self._place is None else self._place + 1, None):
            if not (row.cells == self.header or (self._kind.comments and COMMENT.match(row.cells[0]))):
                yield row

    def _find_header(self) -> int | None:
        """Return the index of the header row, or None if the table has none.

        It is the first row that looks like a header and has only titles above it, or else the last comment that looks
        like one.
        """
        found: int | None = None
        titles: list[Record] = []
        data = [row for row in self._first if not row.cells[0].startswith(("#", "//"))]
        for place, row in enumerate(self._first):
            commented = len(titles) == len(data) or row is not data[len(titles)]
            below = [each.cells for each in data[len(titles) + (not commented) :][:_SAMPLE_ROWS]]
            judged = self._rate_header(cells := _headings(row), below)
            if commented:
                found = place if judged and len(cells) >= max(map(len, below[:3]), default=0) else found
                continue
            as_wide = any(self._kind.is_data(each.cells) and _width(each.cells) >= _width(cells) for each in titles)
            if judged == Header.SURE or (judged and not as_wide):
                return place
            if len(titles) == _MOST_TITLES or (found is not None and self._kind.is_data(row.cells)):
                break
            titles.append(row)
        return found

    def _rate_header(self, cells: list[str], below: Rows) -> Header:
        """Rate a row as a header. It is sure if it has all the headings that the user named.

        If it lacks a heading that is the only way to find a column, it is no header. Otherwise the table kind's `judge`
        decides.
        """
        wanted = {normalize_heading(each.heading) for each in self._asked if each.heading}
        if wanted and wanted.issubset(map(normalize_heading, cells)):
            return Header.SURE
        if any(each.place is None for each in self._asked):
            return Header.NO
        return self._kind.judge(cells, below)

    def _position(self, asked: Column) -> int:
        """Return the index of a column that the user named: by heading if the header has all the named headings.

        Otherwise use its position, or raise an error if it has none.
        """
        by_heading = all(normalize_heading(each.heading) in self.names for each in self._asked if each.heading)
        if asked.heading and by_heading:
            return self.one(
                asked.heading, [at for at, name in enumerate(self.names) if name == normalize_heading(asked.heading)]
            )
        if asked.place is None:
            self.refuse(f"none of its first rows has the headings {', '.join(each.heading for each in self._asked)}")
        return asked.place


def refuse_binary_table(source: Source) -> None:
    """Raise an error that names the format if a file is a binary table, such as Parquet, SQLite or `.xls`.

    Such a file would otherwise be reported as text in the wrong encoding.
    """
    for kind, signature in _BINARY_TABLES.items():
        require(not signature.match(source.head), f"{source.name} is {kind}. Save it as .xlsx or CSV.")


def read_tables(source: Source, kind: TableKind, columns: str | None, encoding: str | None) -> list[Table]:
    """Read a text file as a list of one table, or a workbook as one table per visible, non-empty sheet."""
    refuse_binary_table(source)
    if not is_workbook(source):
        return [table_in(read_lines(source, encoding), source.name, kind, columns)]
    sheets = workbook_sheets(source).items()
    return [Table(iter(rows), f"{source.name}, sheet {title}", kind, columns, "") for title, rows in sheets]


def read_table(source: Source, kind: TableKind, columns: str | None, encoding: str | None) -> Table:
    """Read a file's only table. In a workbook, sheets with a header are preferred, and several are an error."""
    tables = read_tables(source, kind, columns, encoding)
    tables = [table for table in tables if table.header] or tables
    require(
        len(tables) == 1,
        f"{source.name} has {len(tables)} sheets that could hold the table. Save the right one as CSV.",
    )
    return tables[0]


def table_in(lines: Iterable[tuple[int, str]], name: str, kind: TableKind, columns: str | None) -> Table:
    """Parse numbered lines as a table, with the separator that fits best or that a first line `sep=` declares."""
    lines, size = iter(lines), 0
    sample: list[tuple[int, str]] = []
    for line in islice(lines, _SAMPLE_LINES):
        sample.append(line)
        size += len(line[1])
        if size > _SAMPLE_CHARACTERS and len(sample) > 2 * _MOST_TITLES:
            break
    if declared := sample and re.fullmatch(r'"?sep=(.)"?', sample[0][1]):  # Excel's way to name it.
        separator, sample = declared[1], sample[1:]
    else:
        separator = max(kind.separators, key=lambda each: _score_separator(sample, each, kind, columns))
    return Table(rows_of(chain(sample, lines), separator, name), name, kind, columns, separator)


def _score_separator(
    sample: list[tuple[int, str]], separator: str, kind: TableKind, columns: str | None
) -> tuple[float, ...]:
    """Score how well a separator suits the sample lines, as a tuple in which higher is better.

    It has whether a header is found, the share of rows that look like data, whether the separator is a tab, and minus
    the number of rows that look badly split.
    """
    rows: list[Record] = []
    with suppress(LexigraftError):  # A quoted cell is open where the sample ends, or this is not the separator.
        rows.extend(rows_of(sample, separator, ""))
    table = Table(iter(rows), "", kind, columns, separator)
    data = [row.cells for row in rows if not row.cells[0].startswith("#")]
    data = data or [row.cells for row in rows if not COMMENT.match(row.cells[0])]
    share = sum(map(kind.is_data, data)) / max(1, len(data))
    # A header is not trusted if its cells contain another separator that most lines have.
    usual = {each for each in "\t;,|" if 2 * sum(each in text for _, text in sample) > len(data)} - {separator}
    headed = len(table.header) > 1 and share > 0 and separator not in " :" and usual.isdisjoint("".join(table.header))
    untidy = sum(bool(re.search(r'[\t;,|]|^"', cells[0])) or cells[-1].count('"') % 2 for cells in data)
    return headed, share * (_WEIGHT_OF_SPACE if separator == " " else 1), separator == "\t", -untidy


def _headings(row: Record) -> list[str]:
    """Return a row's cells as headings, with merged cells repeated and a leading comment mark removed."""
    first, *rest = expand_merged_cells(row.cells)
    return [first.lstrip("#/ "), *rest]


def _width(cells: list[str]) -> int:
    """Count the non-empty cells."""
    return sum(map(bool, cells))


def recurs_in_column(cells: list[str], place: int, below: Rows) -> bool:
    """Return whether `cells[place]` recurs in its column in over a fifth of the rows `below`.

    It is then a value and not a heading, as `text` is in `anna,text,Hello`.
    """
    return 5 * sum(row[place : place + 1] == [cells[place]] and row != cells for row in below) > len(below)
