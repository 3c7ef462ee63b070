"""The rows of a glossary whose columns have their roles."""

from collections.abc import Iterator

from lexigraft.errors import LexigraftError
from lexigraft.io.file_options import OPTION_MARK
from lexigraft.io.rows import Record, is_accepted, parse_number
from lexigraft.io.spreadsheets import unguarded
from lexigraft.io.tables import Header, Table
from lexigraft.io.workbooks import is_merged
from lexigraft.lexicon.formats.cells import LIST_MARKS, as_term, is_blank, marks_of, terms_in
from lexigraft.lexicon.formats.headless import check_subheadings, check_titles
from lexigraft.lexicon.formats.labels import CONTENTS, LINKS, POS_LABELS, add_related, relation_of, role_of
from lexigraft.lexicon.formats.sections import Section, begins_section, in_sections, only_cell
from lexigraft.lexicon.formats.sheet_columns import Roles, judge_header
from lexigraft.lexicon.formats.solr import keep_spellings
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.reading import FileOptions

_DITTO_MARKS = '"〃″'
_NO_HEADWORD = f"rows left out, as they have no headword ({OPTION_MARK}fill_down=true takes the one above)"


def read_sheet(table: Table, roles: Roles, lexicon: Lexicon, options: FileOptions) -> None:
    reading, rows = lexicon.reading, list(table)
    taken = [
        f"{table.listed([at])} as {'synonyms' if role in ('other', 'candidate') else role}"
        for at, role in enumerate(roles)
        if role
    ]
    reading.notes.append(f"Columns: {', '.join(taken)}.")
    ignored = [at for at, role in enumerate(roles) if not role and any(any(cells[at : at + 1]) for _, cells in rows)]
    for at in ignored:
        # The sheet of suggestions has many columns for the reviewer's eyes, but none that looks like links or answers.
        expected = bool(table.named) or ("accept" in roles and role_of(table.header[at]) not in (*CONTENTS, "accept"))
        reading.skip(f"ignored columns ({table.listed(ignored)[:200]})", table.listed([at]), expected)
    if table.header and "relation" not in roles:
        rows = list(_without_further_headers(table, rows, roles))
    headings = [row for row in table.titles if begins_section(only_cell(row))]
    marked = headings + [_as_heading(row, roles) or row for row in rows]
    sections = [(Section(), rows)] if options.as_before else list(in_sections(marked, only_cell, table.name))
    is_checked = not (table.named or options.as_before)
    if is_checked and "other" in roles and {"relation", *LINKS}.isdisjoint(roles) and len(sections) == 1:
        check_titles(table.titles, table)
    for section, own in sections:
        if is_checked and {"synonyms", "other"}.intersection(roles) and "relation" not in roles:
            check_subheadings(own, section.relation, table)
        add_rows(own, roles, lexicon, table.name, section, fills_down(table, options))


def _as_heading(row: Record, roles: Roles) -> Record | None:
    """Return a row that has a headword and no links without its ignored cells, such as a row number.

    It may then be a section's heading.
    """
    head = roles.index("word")
    if any(cell for cell, role in zip(row.cells, roles) if role and role != "word") or len(row.cells) > len(roles):
        return None
    return Record(row.line, [""] * head + [row.cells[head]]) if any(row.cells[head : head + 1]) else None


def fills_down(table: Table, options: FileOptions) -> bool:
    """Return whether an empty headword is the one above. It was so in the text files of earlier runs."""
    return options.fill_down or (options.as_before and bool(table.separator))


def _without_further_headers(table: Table, rows: list[Record], roles: Roles) -> Iterator[Record]:
    """A header may be repeated, or have a second row. One with other roles begins another table.

    A row that has a number under a heading is data, whatever its words.
    """
    head = roles.index("word")
    for row in rows:
        numbers = (cell != name and parse_number(cell) is not None for cell, name in zip(row.cells, table.header))
        if judge_header(row.cells, []) == Header.SURE and not any(numbers):
            if list(map(role_of, row.cells)) != list(map(role_of, table.header)):
                table.refuse(f"line {row.line} is the header of a second table")
        elif not (any(map(is_merged, row.cells[head : head + 1])) and row.cells[head] == table.header[head]):
            yield row


def add_rows(rows: list[Record], roles: Roles, lexicon: Lexicon, name: str, section: Section, fills_down: bool) -> None:
    """With `fills_down`, an empty headword is the one above, as in text that was saved from merged cells."""
    reading, head = lexicon.reading, roles.index("word")
    reviewed, paired = "accept" in roles, "other" in roles
    columns: dict[int, list[str]] = {at: [] for at, role in enumerate(roles) if role in (*CONTENTS, "terms")}
    for _, cells in rows:
        for at in columns.keys() & range(len(cells)):
            columns[at].append(cells[at])
    marks = {at: _marks(roles[at], reviewed, cells) for at, cells in columns.items()}
    word, above, headwords = "", section.relation, set[str]()
    for line, cells in rows:
        reading.counted["rows"] += 1
        where, cells = f"line {line}", list(map(unguarded, cells))
        facts = dict(zip(roles, cells))
        if len(cells) > len(roles):
            reading.skip("cells beyond the last column, which were ignored", f"{cells[-1][:30]!r}, {where}")
        continued = is_blank(facts.get("word", "").strip(_DITTO_MARKS))
        if continued and not (fills_down and word):
            if not all(map(is_blank, cells)):  # A row of dashes is a ruler.
                reading.skip(_NO_HEADWORD, where)
            continue
        if continued:
            reading.skip("rows with no headword, which took the one above", where, expected=True)
        else:
            word = cells[head]
        # Below another relation, an empty cell may have been merged with it.
        unclear = paired and above != section.relation
        stated = facts.get("relation") or (above if continued else "" if unclear else section.relation)
        above = relation_of(stated) or above
        own = _row_section(facts, stated, section, reviewed, lexicon, f"{name}, {where}")
        # A reviewer who accepts `NULL` or `NA` means the word, and no missing value.
        if own is None or not (term := _checked(word, where, lexicon, reviewed)):
            continue
        lexicon.number(term)
        reading.variants.discard(term)
        headwords.add(term)
        for at, cell in enumerate(cells[: len(roles)]):
            relation = own.relation if roles[at] in ("synonyms", "other", "candidate") else roles[at]
            if relation == "definitions":
                lexicon.add_definition(term, cell, own.weight)
            elif at in marks and relation in ("word", "terms"):
                for each in terms_in(cell, marks[at]):
                    lexicon.number(each)
                    if relation == "terms" and each not in headwords:
                        reading.variants.add(each)
            elif at in marks:
                others = [
                    _checked(each, where, lexicon, reviewed and roles[at] == "candidate")
                    for each in terms_in(cell, marks[at])
                ]
                add_related(lexicon, term, others, relation, own.pos, own.weight)
                if relation == "synonyms":
                    keep_spellings(lexicon, term, others)


def _marks(role: str | None, reviewed: bool, cells: list[str]) -> str:
    """The second term of a pair is as whole as the first."""
    return "" if reviewed and role == "candidate" else LIST_MARKS if role == "other" else marks_of(cells)


def _checked(text: str, where: str, lexicon: Lexicon, is_accepted: bool) -> str:
    if is_accepted and text.isalpha():
        return text
    if (term := as_term(text)) is None:
        lexicon.reading.skip("dates, errors and missing values, which are no terms", f"{text!r}, {where}")
    return term or ""


def _row_section(
    facts: dict[str | None, str], stated: str, section: Section, reviewed: bool, lexicon: Lexicon, where: str
) -> Section | None:
    """The row's relation, part of speech and weight, or None if it is left out."""
    skip, line = lexicon.reading.skip, where.rpartition(", ")[2]
    if reviewed and not is_accepted(facts.get("accept", ""), where):
        return skip("rows that are not accepted", line, expected=True)
    weight = parse_number(facts["weight"]) if facts.get("weight") else section.weight
    if weight is None:
        raise LexigraftError(f"{where}: the weight {facts['weight'][:30]!r} is not a number.")
    if weight <= 0:
        return skip("rows with a weight of 0 or less", line, expected=True)
    if not (relation := relation_of(stated) or (stated == section.relation and stated)):
        return skip("rows left out, as their relation is not known", f"{stated[:30]!r}, {line}")
    return Section(relation, POS_LABELS.get(facts.get("pos", "").lower().rstrip("."), section.pos), weight)
