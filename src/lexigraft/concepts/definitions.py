"""Reading concepts and their seed words from a spreadsheet, a dict, or a LIWC or quanteda dictionary."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lexigraft.baselines.liwc import read_liwc
from lexigraft.console import Tally, log, pluralize
from lexigraft.corpus.readers.records import is_missing
from lexigraft.errors import LexigraftError, require
from lexigraft.io import limits
from lexigraft.io.file_options import table_file
from lexigraft.io.rows import Record, is_accepted, parse_answer, trim_cells
from lexigraft.io.sources import PathLike, single_source
from lexigraft.io.spreadsheets import unescape_formula
from lexigraft.io.tables import INDEX, Header, Rows, Table, TableKind, normalize_heading, read_tables
from lexigraft.io.yaml_files import read_yaml
from lexigraft.lexicon.formats.cells import is_blank, terms_in

ConceptsInput = PathLike | Mapping[str, Any] | Iterable[Mapping[str, Any]]
"""A file, a dict from each concept to its seeds, a DataFrame, or the records that `suggest` returned."""

_HEADINGS = {
    "concept": re.compile(
        r"(concept|category|categorie|topic|theme|dimension|construct|class|label|key|emotion)s?( name)?|name"
        r"|konzept|kategorie|thema|concepto|categoria|tema"
    ),
    "seeds": re.compile(
        r"(seed|(seed |key |search )?(word|term)|keyword|indicator|phrase|pattern|entry|entrie|dic term)s?"
        r"( list)?( \d+)?|wort|worter|begriffe?|mots?|palabras?|woorden"
    ),
    "accept": re.compile("accept(ed)?|keep|approved?|include|value|association"),
}
# LIWC's dictionaries begin with a line that holds only %.
_LIWC_START = re.compile(rb"(\xef\xbb\xbf)?\s*%\s")
_MOST_LEVELS = 5


class Concepts(NamedTuple):
    """The concepts that the user has defined, with their seed words.

    Attributes:
        seeds: Each concept's seeds.
        is_finished: Whether the seeds are a complete dictionary, to which no words are added by default.
        rejected: For each concept of a reviewed sheet, the words that the user rejected.
    """

    seeds: dict[str, list[str]]
    is_finished: bool = False
    rejected: Mapping[str, list[str]] = {}


def read_concepts(given: ConceptsInput, encoding: str | None = None) -> Concepts:
    """Read concepts from a file, a dict, a DataFrame or records. Raise an error if any concept has no seeds."""
    if isinstance(given, str | os.PathLike):
        name, concepts = os.fspath(given), _read_file(given, encoding)
    elif isinstance(given, Mapping):
        name, concepts = "The concepts", Concepts(_merge_concepts(_flatten_concepts(given)))
    else:
        name = "The concepts"
        concepts = _read_table(Table(iter(_rows_in_memory(given)), name, _KIND, None, ""), "concept")
    require(concepts.seeds, f"{name}: no concept was found. Give each concept a name and a few seed words.")
    most = limits.MAX_CONCEPTS
    require(len(concepts.seeds) <= most, f"{name}: there are {len(concepts.seeds):,} concepts. The limit is {most:,}.")
    for concept, seeds in concepts.seeds.items():
        require(seeds, f"{name}: the concept {concept[:60]!r} has no seeds. Give it a few words, or remove it.")
    return concepts


def _read_file(given: PathLike, encoding: str | None) -> Concepts:
    """Read concepts from a YAML or JSON file, a LIWC dictionary, or a table, by the file's suffix and first bytes."""
    path, columns, encoding = table_file(given, encoding)
    if path.suffix.lower() in (".yml", ".yaml", ".json"):
        return Concepts(_merge_concepts(_flatten_concepts(read_yaml(path, encoding))))
    with single_source(path, workbooks=True) as source:
        if path.suffix.lower() != ".dic" and not _LIWC_START.match(source.head):
            return _read_sheets(read_tables(source, _KIND, columns, encoding), path)
    entries = read_liwc(path, encoding).patterns.items()
    return Concepts(_merge_concepts((name, [pattern]) for pattern, names in entries for name in names), True)


def _flatten_concepts(given: Mapping[Any, Any], parents: tuple[str, ...] = ()) -> Iterator[tuple[str, list[str]]]:
    """Yield (concept name, seeds) for each concept in a dict. Nested keys are joined with dots, as in quanteda."""
    require(len(parents) < _MOST_LEVELS, f"The concept {'.'.join(parents)} is nested over {_MOST_LEVELS} levels deep.")
    for key, value in given.items():
        names = (*parents, str(key))
        if isinstance(value, str):
            value = terms_in(value)
        items = list(value) if isinstance(value, Iterable) and not isinstance(value, Mapping) else [value]
        seeds = [item for item in items if item is not None and not isinstance(item, Mapping)]
        for seed in seeds:
            require(isinstance(seed, str | int | float), f"A seed of {names[-1]} is {seed!r:.60}, and not a word.")
        children = [item for item in items if isinstance(item, Mapping) and item]
        if seeds or not children:
            yield ".".join(names), [str(seed) for seed in (sorted(seeds) if isinstance(value, set) else seeds)]
        for child in children:
            yield from _flatten_concepts(child, names)


def _merge_concepts(entries: Iterable[tuple[str, list[str]]]) -> dict[str, list[str]]:
    """Merge (concept name, seeds) pairs into a dict of each concept's distinct seeds, stripped of quotation marks.

    Names that differ only in case or spacing are one concept.
    """
    names: dict[str, str] = {}
    seeds: dict[str, dict[str, None]] = {}
    for name, words in entries:
        name = " ".join(name.split())
        own = seeds.setdefault(names.setdefault(name.casefold(), name), {})
        own.update(dict.fromkeys(filter(None, (" ".join(word.strip('"“”„ ').split()) for word in words))))
    return {name: list(own) for name, own in seeds.items()}


def _rows_in_memory(given: Any) -> list[Record]:
    """Convert a DataFrame or a list of dicts to numbered table rows of strings, with the header first."""
    records = given.to_dict("records") if hasattr(given, "columns") else given
    if not (isinstance(records, list) and records and all(isinstance(record, Mapping) for record in records)):
        raise LexigraftError("Name each concept, as in {'climate': ['warming', 'emission*']}, or give a file.")

    def cell(value: Any) -> str:
        """Convert a value to a cell's text. A list is joined with semicolons, and a missing value is empty."""
        return "; ".join(value) if isinstance(value, list | tuple) else "" if is_missing(value) else str(value)

    rows = [list(map(str, records[0])), *([cell(record.get(name)) for name in records[0]] for record in records)]
    return [Record(line, cells) for line, row in enumerate(rows, 1) if (cells := trim_cells(row))]


def _heading_role(heading: str) -> str | None:
    """Return the role that a column heading indicates ("concept", "seeds" or "accept"), or None."""
    return next((role for role, pattern in _HEADINGS.items() if pattern.fullmatch(normalize_heading(heading))), None)


def _judge_header(cells: list[str], below: Rows) -> Header:
    """Accept a row as the header only if it names both a column of concepts and a column of seeds."""
    return Header.SURE if {"concept", "seeds"} <= set(map(_heading_role, cells)) else Header.NO


_KIND = TableKind("concept,seeds", ("concept", "seeds"), _judge_header, separators="\t:;,|", role_of=_heading_role)


def _read_sheets(tables: list[Table], path: Path) -> Concepts:
    """Read concepts from a file's tables, of which normally only one may hold concepts.

    If there are several sheets with one column each, each sheet is a concept, named after the sheet.
    """
    tables, name = [table for table in tables if table.header] or tables, path.name.partition(".")[0]
    is_list = all(len(cells) == 1 for table in tables for cells in table.sample)
    if is_list and len(tables) > 1:
        return Concepts(
            _merge_concepts(_read_seed_list(table, table.name.rpartition(", sheet ")[2]) for table in tables)
        )
    require(
        len(tables) == 1, f"{path} has {len(tables)} sheets that could hold the concepts. Save the right one as CSV."
    )
    if is_list and ".txt" in map(str.lower, path.suffixes):
        return Concepts(_merge_concepts([_read_seed_list(tables[0], name)]))
    return _read_table(tables[0], name)


def _read_seed_list(table: Table, name: str) -> tuple[str, list[str]]:
    """Return `name` and the seeds in a one-column table, skipping a heading such as `word`."""
    cells = [unescape_formula(row.cells[0]) for row in table]
    return name, cells[1:] if cells and _heading_role(cells[0]) == "seeds" else cells


def _read_table(table: Table, default_name: str) -> Concepts:
    """Detect a table's layout, with a row or a column for each concept, and read its concepts.

    A single column of seeds becomes one concept, called `default_name`.
    """
    rows = [Record(row.line, list(map(unescape_formula, row.cells))) for row in table]
    if table.named or table.header:
        roles = {at: role for at, name in enumerate(table.header) if (role := _heading_role(name))}
        if table.named:
            roles = {at: role for at, role in roles.items() if role == "accept"} | table.named
        return _read_concept_rows(table, rows, roles)
    # Skip title rows, which have a single cell and come before rows of several cells.
    rows = rows[next((at for at, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), 0) :]
    if not rows:
        return Concepts({})
    if _has_a_row_for_each_concept(table, rows):
        return _read_concept_rows(table, rows, {0: "concept", 1: "seeds"})
    headings, below = rows[0].cells, [row.cells for row in rows[1:]]
    if _heading_role(headings[0]) == "seeds":
        return _read_marked_columns(headings, below, default_name)
    entries = []
    for at, heading in enumerate(headings):
        seeds = [seed for cells in below if at < len(cells) for seed in terms_in(cells[at])]
        if not (INDEX.fullmatch(normalize_heading(heading)) and all(map(str.isdecimal, seeds))) or heading.isdecimal():
            require(heading, f"{table.name}: column {at + 1} has seeds, but no concept's name above them.")
            entries.append((heading, seeds))
    names = ", ".join(name for name, _ in entries)[:200]
    log.info("%s is read with a column for each concept, so its first row names them: %s.", table.name, names)
    return Concepts(_merge_concepts(entries))


def _has_a_row_for_each_concept(table: Table, rows: list[Record]) -> bool:
    """Return whether a table without known headings has one concept in each row, and not in each column.

    Raises an error if the layout is ambiguous.
    """
    first, widths = rows[0].cells, [len(row.cells) for row in rows]
    if table.separator == ":" or len(rows) == 1 or max(widths) > len(first):
        return len(first) > 1
    if set(widths) != {2}:
        require(
            len(rows) > 2 or len(first) < 3 or _heading_role(first[0]) == "seeds",
            f"{table.name}: either each row or each column could be a concept. For rows, add the header concept,seeds. "
            "For columns, give some concept a second seed.",
        )
        return False
    lists = [len(terms_in(row.cells[1])) > 1 for row in rows]
    names = [row.cells[0].casefold() for row in rows]
    if lists[0] or names[0] in names[1:]:
        return True
    if not any(len(terms_in(name)) > 1 for name in names) and (any(lists) or len(set(names)) < len(names)):
        path = table.name.partition(", sheet ")[0]
        raise LexigraftError(
            f"{table.name}: each row seems to hold a concept and its seeds, but the first row may be a header. If it "
            f"is, write {path}::columns={','.join(first)[:80]}. If it is not, write {path}::columns=1,2."
        )
    return False


def _read_concept_rows(table: Table, rows: list[Record], roles: dict[int, str]) -> Concepts:
    """Read concepts from rows that each have a concept's name and some of its seeds.

    `roles` maps column indices to "concept", "seeds" or "accept". An empty name repeats the one above. With an accept
    column, only accepted rows give seeds.
    """
    columns = {role: [at for at in roles if roles[at] == role] for role in _HEADINGS}
    # A reviewed sheet has one whole seed in each row.
    reviewed, width = bool(columns["accept"]), max(len(table.header), max(roles) + 1)
    concept_at, name, entries = table.one("the concepts", columns["concept"]), "", []
    if not columns["seeds"]:
        table.refuse("no column seems to hold the seeds")
    rejected: list[tuple[str, list[str]]] = []
    left_out, ignored = 0, Tally("cells beyond the last column, which were ignored")
    for line, cells in rows:
        cells = cells + [""] * (width - len(cells))
        name = name if is_blank(cells[concept_at]) else cells[concept_at]
        require(name, f"{table.name}, line {line}: these seeds have no concept. Write its name in the concept column.")
        own = [cells[at] for at in columns["seeds"]]
        if max(columns["seeds"]) == width - 1:
            own += cells[width:]
        elif cells[width:]:
            ignored.add(f"line {line}")
        if reviewed:
            answer = is_accepted(cells[columns["accept"][0]], f"{table.name}, line {line}")
            left_out += not answer
            rejected += [(name, own)] if cells[columns["accept"][0]] and not answer else []
            entries.append((name, own if answer else []))
        else:
            entries.append((name, [seed for cell in own for seed in terms_in(cell)]))
    ignored.warn(table.name)
    if left_out:
        log.info("%s: skipped %s without a yes in the accept column.", table.name, pluralize(left_out, "row"))
    return Concepts(_merge_concepts(entries), reviewed, _merge_concepts(rejected))


def _read_marked_columns(headings: list[str], below: Rows, default_name: str) -> Concepts:
    """Read a table with seeds in its first column, and a column of marks such as X for each concept, as in LIWC's
    .dicx.

    With no further columns, all the seeds belong to one concept, called `default_name`.
    """
    if len(headings) == 1:
        return Concepts(_merge_concepts((default_name, terms_in(cells[0])) for cells in below))
    entries: list[tuple[str, list[str]]] = []
    for cells in below:
        for heading, mark in zip(headings[1:], cells[1:]):
            answer = parse_answer(mark)
            require(
                answer is not None,
                f"The seed {cells[0]!r:.40} has {mark!r:.40} under {heading}. If that column names its concept, "
                "call the column concept. If the column is a concept, mark its seeds with X.",
            )
            entries += [(heading, cells[:1])] if answer else []
    return Concepts(_merge_concepts(entries), True)
