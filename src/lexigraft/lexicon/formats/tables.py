"""Telling a table with a header from a plain list, in text and in a workbook."""

from itertools import islice

from lexigraft.errors import require
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import Source
from lexigraft.io.tables import SEPARATORS, best_separator, declared_separator, rows_of, split_cells
from lexigraft.io.workbooks import workbook_sheets
from lexigraft.lexicon.formats.lists import has_sections, read_lists, read_rows
from lexigraft.lexicon.formats.sheets import HEADER_ROWS, header_roles, positional_roles, read_sheet
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.reading import FileOptions


def read_table_or_lists(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    lines = list(read_lines(source, options.encoding))
    declared = declared_separator(lines[0][1]) if lines else None
    lines = lines[1:] if declared else lines
    if options.format != "lists" and (options.columns or not has_sections(lines)):
        for place, (_, text) in enumerate(islice((each for each in lines if each[1].strip(" \t,;")), HEADER_ROWS)):
            for separator in [declared] if declared else SEPARATORS:
                header = split_cells(text.removeprefix("#"), separator)
                roles = header_roles(header, options.columns)
                # Such a line could as well be a title, or the words of a list.
                doubtful = separator in " :" or text.startswith("#")
                if roles and (options.columns or all(roles) or not (doubtful or (place and _is_mostly_unknown(roles)))):
                    below = lines[[text for _, text in lines].index(text) + 1 :]
                    lexicon.reading.format = "sheet"
                    return read_sheet(header, roles, rows_of(below, separator, source.name), lexicon, source.name)
    if roles := _without_header(options, source.name):
        lexicon.reading.format = "sheet"
        separator = declared or best_separator([text for _, text in lines[:200]])
        return read_sheet([], roles, rows_of(lines, separator, source.name), lexicon, source.name)
    lexicon.reading.format = "lists"
    return read_lists(lines, lexicon, source.name, certain=options.format == "lists")


def read_workbook(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Every sheet that has a header, or else the first as a plain list."""
    sheets = workbook_sheets(source)
    found = {}
    for title, rows in sheets.items():
        for place, (_, header) in enumerate(rows[:HEADER_ROWS]):
            if title not in found and (roles := header_roles(header, options.columns)):
                found[title] = header, roles, rows[place + 1 :]
    for title, rows in sheets.items():
        name = f"{source.name}, sheet {title}"
        if title in found:
            read_sheet(*found[title], lexicon, name)
        elif found or title != next(iter(sheets)):
            lexicon.reading.skip("sheets left out, as they have no header", repr(title))
        elif roles := _without_header(options, name):
            read_sheet([], roles, rows, lexicon, name)
        else:
            read_rows(rows, lexicon, source.name, certain=False)


def _is_mostly_unknown(roles: list[str | None]) -> bool:
    return 3 * sum(map(bool, roles)) < len(roles)


def _without_header(options: FileOptions, name: str) -> list[str | None] | None:
    """The roles that `columns` gives by position, where no header was found."""
    roles = positional_roles(options.columns)
    require(
        roles or not options.columns, f"{name}: none of its first rows has the headings in columns={options.columns}."
    )
    require(roles or options.format != "sheet", f"{name}: no header names a word and its links. Give its columns.")
    return roles
