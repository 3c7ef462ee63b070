"""Adding a glossary's rows to a lexicon, once the roles of its columns are known."""

from collections.abc import Iterator

from lexigraft.errors import LexigraftError
from lexigraft.io.file_options import OPTION_MARK
from lexigraft.io.rows import Record, is_accepted, parse_number
from lexigraft.io.spreadsheets import unescape_formula
from lexigraft.io.tables import Header, Table
from lexigraft.io.workbooks import is_merged
from lexigraft.lexicon.formats.cells import LIST_MARKS, as_term, column_separators, is_blank, terms_in
from lexigraft.lexicon.formats.headless import check_subheadings, check_titles
from lexigraft.lexicon.formats.labels import CONTENTS, LINKS, POS_LABELS, add_related, relation_of, role_of
from lexigraft.lexicon.formats.sections import Section, begins_section, only_cell, split_sections
from lexigraft.lexicon.formats.sheet_columns import Roles, judge_header
from lexigraft.lexicon.formats.solr import keep_spellings
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.reading import FileOptions

_DITTO_MARKS = '"〃″'
_NO_HEADWORD = f"rows left out, as they have no headword ({OPTION_MARK}fill_down=true takes the one above)"


def read_sheet(table: Table, roles: Roles, lexicon: Lexicon, options: FileOptions) -> None:
    """Add a table's rows to `lexicon` section by section, and record which columns were used and which ignored."""
    reading, rows = lexicon.reading, list(table)
    taken = [
        f"{table.listed([at])} as {'synonyms' if role in ('other', 'candidate') else role}"
        for at, role in enumerate(roles)
        if role
    ]
    reading.notes.append(f"Columns: {', '.join(taken)}.")
    ignored = [at for at, role in enumerate(roles) if not role and any(any(cells[at : at + 1]) for _, cells in rows)]
    for at in ignored:
        # A review sheet has many columns that only inform the reviewer. Warn only if one looks like links or answers.
        expected = bool(table.named) or ("accept" in roles and role_of(table.header[at]) not in (*CONTENTS, "accept"))
        reading.skip(f"ignored columns ({table.listed(ignored)[:200]})", table.listed([at]), expected)
    if table.header and "relation" not in roles:
        rows = list(_without_further_headers(table, rows, roles))
    headings = [row for row in table.titles if begins_section(only_cell(row))]
    marked = headings + [_heading_candidate(row, roles) or row for row in rows]
    sections = [(Section(), rows)] if options.legacy_rules else list(split_sections(marked, only_cell, table.name))
    is_checked = not (table.named or options.legacy_rules)
    if is_checked and "other" in roles and {"relation", *LINKS}.isdisjoint(roles) and len(sections) == 1:
        check_titles(table.titles, table)
    for section, own in sections:
        if is_checked and {"synonyms", "other"}.intersection(roles) and "relation" not in roles:
            check_subheadings(own, section.relation, table)
        add_rows(own, roles, lexicon, table.name, section, fills_down(table, options))


def _heading_candidate(row: Record, roles: Roles) -> Record | None:
    """Reduce a row to its headword if all its other cells are empty or ignored, and otherwise return None.

    This lets a section heading be recognised next to an ignored cell, such as a row number.
    """
    head = roles.index("word")
    if any(cell for cell, role in zip(row.cells, roles) if role and role != "word") or len(row.cells) > len(roles):
        return None
    return Record(row.line, [""] * head + [row.cells[head]]) if any(row.cells[head : head + 1]) else None


def fills_down(table: Table, options: FileOptions) -> bool:
    """Return whether a row with an empty headword takes the one above.

    The option `fill_down` turns this on. It is also on for text files in runs of earlier releases.
    """
    return options.fill_down or (options.legacy_rules and bool(table.separator))


def _without_further_headers(table: Table, rows: list[Record], roles: Roles) -> Iterator[Record]:
    """Yield the data rows, dropping repeats of the header and the second row of a merged header.

    A header with different roles begins a second table, which raises an error. A row with a number under a heading is
    data, whatever its words.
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
    """Add each row's headword, links, forms and definitions to `lexicon`, according to the columns' `roles`.

    `section` gives the default relation, part of speech and weight. With `fills_down`, an empty headword takes the one
    above, as in text that was saved from merged cells. `name` is the file's name for errors.
    """
    reading, head = lexicon.reading, roles.index("word")
    reviewed, paired = "accept" in roles, "other" in roles
    columns: dict[int, list[str]] = {at: [] for at, role in enumerate(roles) if role in (*CONTENTS, "terms")}
    for _, cells in rows:
        for at in columns.keys() & range(len(cells)):
            columns[at].append(cells[at])
    marks = {at: _separators_for_role(roles[at], reviewed, cells) for at, cells in columns.items()}
    word, above, headwords = "", section.relation, set[str]()
    for line, cells in rows:
        reading.counted["rows"] += 1
        where, cells = f"line {line}", list(map(unescape_formula, cells))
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
        # An empty relation cell below a non-default relation is ambiguous, since the two cells may have been merged.
        unclear = paired and above != section.relation
        stated = facts.get("relation") or (above if continued else "" if unclear else section.relation)
        above = relation_of(stated) or above
        own = _row_section(facts, stated, section, reviewed, lexicon, f"{name}, {where}")
        # A reviewer who accepts `NULL` or `NA` means the word, and not a missing value.
        if own is None or not (term := _clean_term(word, where, lexicon, reviewed)):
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
                    _clean_term(each, where, lexicon, reviewed and roles[at] == "candidate")
                    for each in terms_in(cell, marks[at])
                ]
                add_related(lexicon, term, others, relation, own.pos, own.weight)
                if relation == "synonyms":
                    keep_spellings(lexicon, term, others)


def _separators_for_role(role: str | None, reviewed: bool, cells: list[str]) -> str:
    """Return the characters that separate terms in a column with this role.

    A reviewed candidate is never split. The second term of a pair is not split at commas, since the first is not.
    """
    return "" if reviewed and role == "candidate" else LIST_MARKS if role == "other" else column_separators(cells)


def _clean_term(text: str, where: str, lexicon: Lexicon, is_accepted: bool) -> str:
    """Return the text as a term. For a date, an error or a missing value, record it as skipped and return "".

    A word that a reviewer has accepted, such as `NULL`, is always kept.
    """
    if is_accepted and text.isalpha():
        return text
    if (term := as_term(text)) is None:
        lexicon.reading.skip("dates, errors and missing values, which are not terms", f"{text!r}, {where}")
    return term or ""


def _row_section(
    facts: dict[str | None, str], stated: str, section: Section, reviewed: bool, lexicon: Lexicon, where: str
) -> Section | None:
    """Return a row's relation, part of speech and weight, or record why the row is skipped and return None.

    `facts` maps column roles to the row's cells, `stated` is the text of its relation, and `section` has the defaults.
    """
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
