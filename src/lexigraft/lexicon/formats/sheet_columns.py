"""Finding a glossary's header, and the role of each column from its heading or from the `columns` option."""

import re

from lexigraft.io.rows import parse_number
from lexigraft.io.tables import Header, Rows, Table, TableKind, recurs_in_column
from lexigraft.lexicon.formats.labels import CONTENTS, LINKS, Heading, heading_of, relation_of, relations_in, role_of

Roles = list[str | None]
_HEADING_LIKE = re.compile(r"[^\W\d_]+( [^\W\d_]+)*( \d\d?)?")
_WORD_ROLES = ("word", "source", *CONTENTS)
_FIGURES_OF_TERMS = frozenset(("score", "count", "documents", "passage", "document"))
_FEWEST_FIGURE_COLUMNS = 3
_SINGLE_COLUMN_ROLES = ("relation", "pos", "weight", "accept")


def judge_header(cells: list[str], below: Rows) -> Header:
    """Rate how likely a row is to be a glossary's header, given the rows below it.

    A header has a technical heading such as `synonyms`, consists mostly of known headings, or is capitalised above
    lower-case rows.
    """
    filled = [at for at, cell in enumerate(cells) if cell]
    found = [each for at in filled if (each := heading_of(cells[at])) and not _is_value(cells, at, below)]
    if len(filled) < 2 or any(relation_of(cells[at]) and _holds_relations(below, at) for at in filled):
        return Header.NO
    if any(each.sure for each in found):
        return Header.SURE if len(found) > 1 or (below and cells[filled[0]][0].isupper()) else Header.LIKELY
    roles = {each.role for each in found}
    headed = len(found) > 1 and (2 * len(found) > len(filled) or ("word" in roles and not roles.isdisjoint(CONTENTS)))
    return Header.LIKELY if headed or (below and _is_capitalised_above_lower_case(cells, below)) else Header.NO


def _judge_header_of_named_columns(cells: list[str], below: Rows) -> Header:
    """Rate a possible header more leniently than `judge_header`, for a table whose columns the user has named.

    One known heading in a capitalised row is enough, since the roles do not depend on the header.
    """
    has_heading = any(heading_of(cell) and not _is_value(cells, at, below) for at, cell in enumerate(cells))
    is_capitalised = sum(map(bool, cells)) > 1 and all(cell[0].isupper() for cell in cells if cell)
    return judge_header(cells, below) or (Header.LIKELY if has_heading and is_capitalised else Header.NO)


def _holds_relations(rows: Rows, place: int) -> bool:
    """Return whether the column at index `place` mostly names relations, and is not just a few stray notes."""
    cells = ["".join(row[place : place + 1]) for row in rows]
    return names_relations(cells) and not _are_stray_notes(cells)


def _is_value(cells: list[str], place: int, below: Rows) -> bool:
    """Return whether the cell at index `place` is data although it looks like a heading.

    It is data if it recurs in its column, or if most of the column looks like headings too.
    """
    column = _column([row for row in below if row != cells], place)
    return recurs_in_column(cells, place, below) or 2 * sum(bool(role_of(cell)) for cell in column) > len(column) > 1


def _column(rows: Rows, place: int) -> list[str]:
    """Return the non-empty cells of the column at index `place`."""
    return [row[place] for row in rows if place < len(row) and row[place]]


def _is_capitalised_above_lower_case(cells: list[str], below: Rows) -> bool:
    """Return whether a row has only capitalised words, while most rows below it begin in lower case."""
    capitalised = all(
        _HEADING_LIKE.fullmatch(cell) and cell[0].isupper() and (cell[1:2].islower() or len(cell) > 4)
        for cell in cells
        if cell
    )
    small = sum(any(cell[:1].islower() for cell in row[:2]) for row in below)
    return capitalised and len(below) > 2 and 2 * small > len(below)


def names_relations(cells: list[str]) -> bool:
    """Return whether most of the non-empty cells name a relation."""
    filled = [cell for cell in cells if cell]
    return 2 * sum(bool(relation_of(cell)) for cell in filled) > len(filled)


SHEET = TableKind("word,synonym or Heading=word,Heading=synonym", ("word", "synonyms"), judge_header, role_of=role_of)
SHEET_WITH_NAMED_COLUMNS = SHEET._replace(judge=_judge_header_of_named_columns)


def named_roles(table: Table) -> Roles:
    """Return each column's role from the `columns` option. A second `word` column gets the role `other`."""
    named = table.named
    heads = [at for at, role in named.items() if role == "word"]
    if not heads:
        table.refuse("columns= names no column as the word")
    width = max(len(table.header), max(named) + 1)
    return ["other" if at in heads[1:] else named.get(at) for at in range(width)]


def headed_roles(table: Table, language: str) -> Roles:
    """Infer each column's role from its heading, with None for a column to ignore.

    A column gives links only if its heading says so. `language` chooses among columns in several languages. An
    ambiguous header raises an error.
    """
    if {"term", "candidate", "accept"} <= set(table.names):
        return _reviewed_roles(table)
    if _is_sheet_of_terms(table.names):
        if "accept" not in table.names:
            table.refuse("it lists found terms, but has no column accept to mark the ones that you want")
        return _roles_in_sheet_of_terms(table)
    headings = _headings_in_one_language(table, language)
    roles: Roles = [each and each.role for each in headings]
    reviewed = "accept" in roles
    if not reviewed and ("candidate" in roles or "cosine" in table.names):
        table.refuse("it lists suggestions, but has no column accept to mark the ones that you want")
    head = _headword_column(table, headings)
    linked = any(role in LINKS for at, role in enumerate(roles) if at != head)
    unnamed = [at for at, role in enumerate(roles) if not (role or reviewed or at == head)]
    possible = [at for at in unnamed if names_relations(table.column(at))]
    likely = [at for at in possible if not _are_stray_notes(table.column(at))]
    for at in likely if likely or linked or "relation" in roles else possible:
        roles[at] = "relation"
    paired = "relation" in roles or roles[head] == "source" or "other" in table.names
    for at, role in enumerate(roles):
        if role == "word" and at != head:
            roles[at] = "other"
        elif (role == "other" and (linked or not paired)) or (role == "weight" and reviewed):
            roles[at] = None
        elif role == "source":
            # In a table of pairs, `label` says how alike they are.
            roles[at] = (
                "weight"
                if table.names[at] == "label" and not linked and all(map(_is_number, table.column(at)))
                else None
            )
    roles[head] = "word"
    for role in _SINGLE_COLUMN_ROLES:
        table.one(f"the {role}", [at for at, each in enumerate(roles) if each == role] or [0])
    if not (reviewed or any(role in CONTENTS for role in roles)):
        table.refuse("no heading names a column of synonyms or other links", ", or for a plain list, ::format=lists")
    return [role or None for role in roles]


def _is_sheet_of_terms(names: list[str]) -> bool:
    """Return whether the headings are those of a sheet from the `terms` command, even if some were deleted."""
    figures = len(_FIGURES_OF_TERMS.intersection(names))
    if "accept" not in names:
        return "term" in names and figures >= _FEWEST_FIGURE_COLUMNS
    has_our_forms = "variants" in names or set(names) == {"term", "abbreviation", "accept"}
    return "term" in names and (figures > 1 or has_our_forms)


def _are_stray_notes(cells: list[str]) -> bool:
    """Return whether a column is at least half empty, and names relations only by everyday words such as `same`."""
    return 2 * sum(map(bool, cells)) <= len(cells) and not any(map(relations_in, cells))


def _reviewed_roles(table: Table, names: tuple[str, ...] = ("term", "candidate", "accept", "relation")) -> Roles:
    """Return the roles of the columns headed by `names`, and None for all others.

    The default names are those of the sheet that `suggest` writes, plus a `relation` column that a reviewer may add.
    """
    roles: Roles = [None] * len(table.names)
    for name in set(names).intersection(table.names):
        places = [at for at, each in enumerate(table.names) if each == name]
        roles[table.one(f"the column {name}", places)] = role_of(name)
    return roles


def _roles_in_sheet_of_terms(table: Table) -> Roles:
    """Return the column roles for a sheet from the `terms` command, which lists terms without linking them.

    A column that a reviewer added is read only if its heading is unambiguous, such as `synonyms` or `definition`.
    """
    roles = _reviewed_roles(table, ("term", "accept"))
    for at, heading in enumerate(map(heading_of, table.header)):
        if table.names[at] in ("variants", "abbreviation"):
            roles[at] = "terms"
        elif heading and ((heading.sure and heading.role in LINKS) or heading.role == "definitions"):
            roles[at] = heading.role
    return roles


def _is_number(cell: str) -> bool:
    return parse_number(cell) is not None


def _headings_in_one_language(table: Table, wanted: str) -> list[Heading | None]:
    """Parse the table's headings, giving an empty role to word columns in other languages than the one to read.

    Next to a plain `Synonyms`, `Synonyms (DE)` counts as another language. Raise an error if the headings name several
    languages and `wanted` is not among them.
    """
    headings = list(map(heading_of, table.header))
    present = {each.language for each in headings if each and each.role and each.language}
    if len(present) > 1 and wanted not in present:
        table.refuse(f"its columns are in several languages, {' and '.join(sorted(present))}", ", or give ::language=")
    bare = {each.role for each in headings if each and each.role and not each.language}
    doubled = {(each.role, each.language) for each in headings if each and each.language and each.role in bare}
    left_out: set[str | None] = {each for each in present if each != wanted and len(present) > 1}
    left_out.update([None] if ("word", wanted) in doubled else [language for _, language in doubled])
    return [
        Heading("") if each and each.role in _WORD_ROLES and each.language in left_out else each for each in headings
    ]


def _headword_column(table: Table, headings: list[Heading | None]) -> int:
    """Return the index of the headword column. Raise an error if there is no single best candidate."""
    heads, sources, links = (
        [at for at, each in enumerate(headings) if each and each.role in roles]
        for roles in (["word"], ["source"], LINKS)
    )
    names = [table.names[at] for at in heads]
    if len(set(names)) == len(names) == 2 and names[0][:-1] == names[1][:-1] and not links:  # word1 and word2
        return heads[0]
    # Beside `Synonyms`, the one column with a heading of the user's own, such as `Drug`, holds the headwords.
    sure = any(each and each.sure for each in headings)
    own = [
        at
        for at, each in enumerate(headings)
        if not each and table.header[at] and (sure or table.names[at].endswith((" name", " term")))
    ]
    before = sorted(at for at in own + sources if at < min(links, default=len(headings)))
    all_synonyms = links[:1] if len(links) > 1 and {role_of(table.header[at]) for at in links} == {"synonyms"} else []
    return table.one("the headword", heads, before, sources + own, all_synonyms)
