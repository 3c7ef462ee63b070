"""Readers for users' glossaries: a table with a header, headwords with their synonyms, or a list of terms."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from operator import itemgetter

from lexigraft.errors import require
from lexigraft.io.lines import read_lines
from lexigraft.io.rows import Record, rows_of, split_cells
from lexigraft.io.sources import Source
from lexigraft.io.tables import Header, Table, TableKind, read_tables, table_in
from lexigraft.lexicon.formats.cells import COMMAS, LIST_MARKS, column_separators, split_outside_terms, terms_in
from lexigraft.lexicon.formats.headless import (
    check_first_row,
    check_prose,
    check_shape,
    check_subheadings,
    check_titles,
    guess_roles,
)
from lexigraft.lexicon.formats.labels import POS_LABELS, add_related, heading_of
from lexigraft.lexicon.formats.sections import Section, begins_section, only_cell, split_sections
from lexigraft.lexicon.formats.sheet_columns import (
    SHEET,
    SHEET_WITH_NAMED_COLUMNS,
    Roles,
    headed_roles,
    judge_header,
    named_roles,
)
from lexigraft.lexicon.formats.sheets import add_rows, fills_down, read_sheet
from lexigraft.lexicon.languages import short_code
from lexigraft.lexicon.lexicon import Lexicon, term_identity
from lexigraft.lexicon.reading import FileOptions

_COMMENT = re.compile(r"(?:^\"?|\s)#(?:\s.*)?$|^\s*\"?#.*|^//.*")
_AFTER_HEADWORD = re.compile(
    r"(?=[\s:<=→←↔⇒⇔-])(?<=\S)(?::\s+|\s*(?:<?--?>|<--?|<?=>|<=|=|[→←↔⇒⇔])\s*|\s+[-–—]\s+)(?=\S)"
)
_MOST_TITLES = 20
_MOST_WORDS_BEFORE_A_MARK = 10
_HEADLESS = SHEET._replace(judge=lambda cells, below: Header.NO)
TABLE_SUFFIXES = (".csv", ".tsv")


def read_workbook(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Read into `lexicon` every sheet of a workbook that has a header.

    If none has, read the first sheet that is not a cover sheet as a plain word list.
    """
    tables = read_tables(source, _table_kind(options), options.columns, None)
    lists = [table for table in tables if options.legacy_rules or not _is_cover(table, tables)]
    chosen = [table for table in tables if table.header] or lists[:1]
    for table in tables:
        if table not in chosen:
            lexicon.reading.skip("sheets left out, as they have no header", table.name.rpartition(", ")[2])
        elif not _read_by_columns(table, lexicon, options):
            rows = list(table)
            rows = rows[_is_heading_of_terms(rows) :]
            sections = (
                [(Section(), rows)] if options.legacy_rules else list(split_sections(rows, only_cell, table.name))
            )
            _add_sections(sections, table, lexicon, options)


def read_glossary(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Read a text glossary into `lexicon`, detecting whether it is a table with a header, a term list or word lists."""
    lines = list(read_lines(source, options.encoding))
    headings = [text for _, text in lines if begins_section(text)]
    sectioned = bool(headings)
    table = table_in(
        lines, source.name, _HEADLESS if options.format in ("lists", "terms") else _table_kind(options), options.columns
    )
    if sectioned and not options.columns and (options.legacy_rules or not _header_covers_sections(table)):
        table = table_in(lines, source.name, _HEADLESS, None)
    lexicon.reading.format = "sheet"
    if _read_by_columns(table, lexicon, options):
        return
    lexicon.reading.format = "lists"
    filled = list(_without_comments(lines[bool(lines and lines[0][1].strip('"').startswith("sep=")) :], lexicon))
    separator = table.separator if 2 * sum(len(cells) > 1 for cells in table.sample) > len(table.sample) else " "
    if separator == " " and not (sectioned or options.format) and _are_terms(filled, source, table, options):
        options = replace(options, format="terms")
    if options.format == "terms":
        _add_terms(filled, source, lexicon, fills_down(table, options))
        return
    if not (options.format or options.legacy_rules or sectioned):
        _check_comments(lines, filled, table)
    sections = [
        (section, _split_section_lines(own, separator, section, source, lexicon))
        for section, own in split_sections(filled, itemgetter(1), source.name)
    ]
    # A hand-typed section heading shows a plain list. A spreadsheet pads its headings, and may have other columns.
    if source.suffix not in TABLE_SUFFIXES and any(text.endswith("]") for text in headings):
        options = replace(options, format="lists")
    _add_sections(sections, table, lexicon, options)


def read_one_way(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Read a word list into `lexicon` as the script of Faruqui et al. (2015) does, which their results depend on.

    Links lead only from a line's first word to the others, and a later line for a headword replaces an earlier one.
    """
    rows = (line.split() for _, line in read_lines(source, options.encoding))
    lexicon.one_way = True
    for word, others in {term_identity(words[0]): words[1:] for words in rows if words}.items():
        lexicon.add(word, others)


def _table_kind(options: FileOptions) -> TableKind:
    """Choose the `TableKind` for a glossary. Its header test is more lenient if the user has named the columns."""
    return SHEET_WITH_NAMED_COLUMNS if options.columns and not options.legacy_rules else SHEET


def _is_cover(sheet: Table, sheets: list[Table]) -> bool:
    """Return whether a sheet looks like a cover sheet: a few rows of one cell each, while another has more cells."""
    is_brief = len(sheet.sample) <= _MOST_TITLES and all(sum(map(bool, cells)) == 1 for cells in sheet.sample)
    return is_brief and any(
        sum(bool(cell) for row in each.sample for cell in row) > len(sheet.sample) for each in sheets
    )


def _header_covers_sections(table: Table) -> bool:
    """Return whether the detected header of a file with sections should be used as its column header.

    It must come before all section headings, or be unmistakable and directly below the first one.
    """
    headings = [row for row in table.titles if begins_section(only_cell(row))]
    is_sure = headings == table.titles[-1:] and judge_header(table.header, []) == Header.SURE
    return bool(table.header) and table.separator not in (" ", ":") and (is_sure or not headings)


def _read_by_columns(table: Table, lexicon: Lexicon, options: FileOptions) -> bool:
    """Read the table into `lexicon` if the options or a header give its columns' roles. Return whether it was read."""
    # Between spaces or colons, a title or a line of words could pass for a header.
    headed = table.header and (table.separator not in (" ", ":") or all(map(heading_of, table.header)))
    if options.columns:
        read_sheet(table, named_roles(table), lexicon, options)
    elif headed:
        read_sheet(table, headed_roles(table, short_code(options.language or options.usual_language)), lexicon, options)
    elif options.format == "sheet":
        table.refuse("no header names a word and its links")
    return bool(options.columns or headed)


def _without_comments(lines: list[tuple[int, str]], lexicon: Lexicon) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines with their comments removed, skipping those left blank.

    A comment that looks like a table row, such as `#tag,word`, is recorded for a warning.
    """
    for line, text in lines:
        if re.match(r"#\w+[,;\t]", text):
            lexicon.reading.skip("lines that begin with #, which were taken for comments", f"line {line}")
        if "#" in text or text.startswith("//"):
            # Inside quotation marks, or before a further cell of a table, # is part of a term.
            text = text if text.count('"') > 1 and text.lstrip('" ')[0] != "#" else _COMMENT.sub("", text)
        if text.strip(" \t,;|"):
            yield line, text


def _check_comments(lines: list[tuple[int, str]], filled: list[tuple[int, str]], table: Table) -> None:
    """Raise an error if a comment such as `# Antonyms` between the entries seems to begin a section.

    `filled` has the lines that are not blank or comments. Comments above those are checked as titles instead.
    """
    if filled:
        comments = [Record(line, [text]) for line, text in lines if line > filled[0][0] and text.startswith("#")]
        check_subheadings([*comments, Record(filled[-1][0], [])], "synonyms", table)


def _is_spaced(text: str) -> bool:
    """Return whether a line has several words that are separated only by spaces."""
    apart = "\t" in text.strip() or '"' in text or _AFTER_HEADWORD.search(text)
    return not apart and len(text.split()) > 1 and len(split_outside_terms(text, LIST_MARKS + COMMAS)) == 1


def _is_heading_of_terms(rows: list[Record]) -> bool:
    """Return whether the rows form a single column whose first cell is a heading such as `Term`."""
    found = len(rows) > 1 and all(len(cells) == 1 for _, cells in rows) and heading_of(rows[0].cells[0])
    return bool(found and found.role == "word")


def _are_terms(lines: list[tuple[int, str]], source: Source, table: Table, options: FileOptions) -> bool:
    """Return whether a file with no separator lists one term on each line, rather than headwords with synonyms."""
    if _is_heading_of_terms([Record(line, [text.strip(' "')]) for line, text in lines[:2]]):
        return True
    spaced = [Record(line, text.split()) for line, text in lines if _is_spaced(text)]
    if not spaced:
        return all(len(_split_line(text, " ")) == 1 for _, text in lines)
    if guess_roles(spaced, trust_few=True)[2:3] not in ([], ["synonyms"]):  # Weights or relations follow the words.
        return False
    check_prose(spaced, table)
    return options.are_terms([" ".join(cells) for _, cells in spaced], source.name)


def _add_terms(lines: list[tuple[int, str]], source: Source, lexicon: Lexicon, fill_down: bool) -> None:
    """Add each line to `lexicon` as one term. Cells after a tab are still read as the term's synonyms."""
    lexicon.reading.format = "terms"
    rows = [Record(line, split_cells(text.strip(" ,;"), "\t")) for line, text in lines]
    for line, cells in rows:
        if len(cells) == 1 and len(split_outside_terms(cells[0], ",;|")) > 1:
            lexicon.reading.skip("lines with a separator, each of which was read as one term", f"line {line}")
    rows = rows[_is_heading_of_terms(rows) :]
    add_rows(rows, guess_roles(rows), lexicon, source.name, Section(), fill_down)


def _split_section_lines(
    lines: list[tuple[int, str]], separator: str, section: Section, source: Source, lexicon: Lexicon
) -> list[Record]:
    """Split the lines of one section into cells, at the file's separator or else at one found in the line itself."""
    if section.relation == "definitions":
        return [_split_definition(line, text, source.name) for line, text in lines]
    if section.relation == "word":
        return [Record(line, [text.strip()]) for line, text in lines]
    marked = sum(bool(_split_at_mark(text)) for _, text in lines)
    quoted = any('"' in text for _, text in lines)
    if separator != " " and 2 * marked <= len(lines) and (source.suffix in TABLE_SUFFIXES or quoted):
        return list(rows_of(lines, separator, source.name))
    rows: list[Record] = []
    # If almost no line has a mark after its headword, a hyphen between spaces is just a token, and not such a mark.
    hyphens_are_words = separator == " " and 100 * marked < len(lines)
    for line, text in lines:
        cells = _split_line(text.replace(" - ", " ") if hyphens_are_words else text, separator)
        is_title = text[0].isupper() and len(rows) < _MOST_TITLES and all(len(row.cells) == 1 for row in rows)
        if separator != " " and separator not in text and len(cells) > 1 and (is_title or _is_spaced(text)):
            cells = [text.strip()] if is_title else cells
            read_as = "one term" if is_title else "a headword and its synonyms"
            lexicon.reading.skip(f"lines that lack the file's separator, and were read as {read_as}", f"line {line}")
        rows.append(Record(line, cells))
    return rows


def _split_definition(line: int, text: str, name: str) -> Record:
    """Split a line into a term and its definition, at a tab or a mark such as `:`. Raise an error if it has neither."""
    cells = text.split("\t") if "\t" in text else _AFTER_HEADWORD.split(text, 1)
    require(len(cells) > 1, f"{name}, line {line}: expected a term, a tab and its definition.")
    return Record(line, cells)


def _split_at_mark(text: str) -> list[str]:
    """Split a line into its headword and the rest, at a mark such as `:` or `=`.

    Return an empty list unless such a mark follows a plausible headword and comes before any separator.
    """
    parts = _AFTER_HEADWORD.split(text.strip(), 1)
    if len(parts) == 1:
        return []
    fits = not re.search(r'["\t]', text) and len(split_outside_terms(parts[0], ",;|")) == 1
    is_term = parts[0].count("(") == parts[0].count(")") and parts[0].count(" ") < _MOST_WORDS_BEFORE_A_MARK
    return parts if fits and is_term else []


def _split_line(text: str, usual: str) -> list[str]:
    """Split a line into cells at the first kind of separator that it has.

    These are tried in order: tabs, a mark after the headword, the file's `usual` separator, other list separators, and
    spaces.
    """
    if "\t" in text.strip() or (usual == "\t" and usual in text):
        return split_cells(text, "\t")
    if marked := _split_at_mark(text):
        return marked
    others = (each for each in ";|," if len(split_outside_terms(text, each)) > 1)
    separator = usual if usual != " " and usual in text else next(others, " ")
    if "(" in text and '"' not in text and len(split_outside_terms(text, separator, between_digits=True)) == 1:
        separator = next(others, separator)  # The usual separator occurs only inside brackets.
    if separator == " " and (text.count('"') < 2):
        return text.split()
    if separator == " ":
        return next(csv.reader([text.strip()], delimiter=" ", skipinitialspace=True))
    if '"' in text:
        return split_cells(text, separator)
    return split_outside_terms(text, separator, between_digits=separator == usual)


def _add_sections(
    sections: list[tuple[Section, list[Record]]], table: Table, lexicon: Lexicon, options: FileOptions
) -> None:
    """Guess the columns' roles in each section of a table with no header, and add its rows to `lexicon`.

    Unless the options declare a plain list, raise an error if the layout suggests another kind of table.
    """
    is_checked = not (options.format == "lists" or options.legacy_rules)
    for section, rows in sections:
        margin = min((at for _, cells in rows for at, cell in enumerate(cells) if cell), default=0)
        rows = [Record(line, cells[margin:]) for line, cells in rows if cells[margin:]]
        roles = guess_roles(rows, trust_few=options.legacy_rules)
        if section.relation == "definitions":
            roles = ["word", *["definitions"] * len(roles)]
        elif is_checked and len(roles) > 1:
            if "relation" not in roles and len(sections) == 1:
                check_titles(takewhile(lambda row: len(row.cells) == 1, rows), table)
            if "relation" not in roles:
                check_subheadings(rows, section.relation, table)
            check_first_row(rows, roles, table)
            check_shape(rows, roles, table)
        if rows:
            _add_plain_rows(rows, roles, section, table, lexicon, options)


def _add_plain_rows(
    rows: list[Record], roles: Roles, section: Section, table: Table, lexicon: Lexicon, options: FileOptions
) -> None:
    """Add one section's rows of a table with no header to `lexicon`, and note how the columns were read."""
    if "pos" in roles:
        for line, cells in rows:
            if (cell := dict(zip(roles, cells)).get("pos")) and cell.lower().rstrip(".") not in POS_LABELS:
                lexicon.reading.skip("words left out of a column of parts of speech", f"{cell[:30]!r}, line {line}")
    labels = [f"column {at + 1} as {role}" for at, role in enumerate(roles) if role in ("relation", "pos", "weight")]
    note = f"Columns: {', '.join(['the first as word', *labels])}, and the others as {section.relation}."
    lexicon.reading.notes += [note] * (note not in lexicon.reading.notes and len(roles) > 1)
    if table.separator == " " and set(roles[1:]) == {"synonyms"}:
        lexicon.reading.counted["rows"] += len(rows)
        for _, (word, *cells) in rows:  # No spreadsheet wrote these, so dates and `NA` are words.
            others = [
                term
                for cell in cells
                for term in ([cell] if cell.isalnum() else terms_in(cell, column_separators([cell])))
            ]
            add_related(lexicon, word, others, *section)
    else:
        add_rows(rows, roles, lexicon, table.name, section, fills_down(table, options))
