"""Concepts and their seeds as people have them: in a sheet, a dict, or a dictionary of LIWC or quanteda."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lexigraft.baselines.liwc import read_liwc
from lexigraft.console import Tally, counted, log
from lexigraft.corpus.readers.records import is_missing
from lexigraft.errors import LexigraftError, require
from lexigraft.io import limits
from lexigraft.io.file_options import table_file
from lexigraft.io.rows import Record, is_accepted, parse_answer, trimmed
from lexigraft.io.sources import PathLike, single_source
from lexigraft.io.spreadsheets import unguarded
from lexigraft.io.tables import INDEX, Header, Rows, Table, TableKind, plain, read_tables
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
    """What the user has said of her concepts.

    Attributes:
        seeds: Each concept's seeds.
        is_finished: Whether they are a whole dictionary, which is not to be grown further.
        rejected: For each concept of a reviewed sheet, the words that have a no.
    """

    seeds: dict[str, list[str]]
    is_finished: bool = False
    rejected: Mapping[str, list[str]] = {}


def read_concepts(given: ConceptsInput, encoding: str | None = None) -> Concepts:
    """Read concepts from any of the forms in `ConceptsInput`, and refuse one that has no seeds."""
    if isinstance(given, str | os.PathLike):
        name, concepts = os.fspath(given), _from_file(given, encoding)
    elif isinstance(given, Mapping):
        name, concepts = "The concepts", Concepts(_gathered(_nested(given)))
    else:
        name = "The concepts"
        concepts = _from_table(Table(iter(_rows_in_memory(given)), name, _KIND, None, ""), "concept")
    require(concepts.seeds, f"{name}: no concept was found. Give each concept a name and a few seed words.")
    most = limits.MAX_CONCEPTS
    require(len(concepts.seeds) <= most, f"{name}: there are {len(concepts.seeds):,} concepts. The limit is {most:,}.")
    for concept, seeds in concepts.seeds.items():
        require(seeds, f"{name}: the concept {concept[:60]!r} has no seeds. Give it a few words, or remove it.")
    return concepts


def _from_file(given: PathLike, encoding: str | None) -> Concepts:
    path, columns, encoding = table_file(given, encoding)
    if path.suffix.lower() in (".yml", ".yaml", ".json"):
        return Concepts(_gathered(_nested(read_yaml(path, encoding))))
    with single_source(path, workbooks=True) as source:
        if path.suffix.lower() != ".dic" and not _LIWC_START.match(source.head):
            return _from_tables(read_tables(source, _KIND, columns, encoding), path)
    entries = read_liwc(path, encoding).patterns.items()
    return Concepts(_gathered((name, [pattern]) for pattern, names in entries for name in names), True)


def _nested(given: Mapping[Any, Any], parents: tuple[str, ...] = ()) -> Iterator[tuple[str, list[str]]]:
    """Yield each concept of a dict with its seeds. Nested keys are joined with dots, as quanteda joins them."""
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
            yield from _nested(child, names)


def _gathered(entries: Iterable[tuple[str, list[str]]]) -> dict[str, list[str]]:
    """Collect each concept's distinct seeds. Names that differ only in case or spacing are one concept."""
    names: dict[str, str] = {}
    seeds: dict[str, dict[str, None]] = {}
    for name, words in entries:
        name = " ".join(name.split())
        own = seeds.setdefault(names.setdefault(name.casefold(), name), {})
        own.update(dict.fromkeys(filter(None, (" ".join(word.strip('"“”„ ').split()) for word in words))))
    return {name: list(own) for name, own in seeds.items()}


def _rows_in_memory(given: Any) -> list[Record]:
    records = given.to_dict("records") if hasattr(given, "columns") else given
    if not (isinstance(records, list) and records and all(isinstance(record, Mapping) for record in records)):
        raise LexigraftError("Name each concept, as in {'climate': ['warming', 'emission*']}, or give a file.")

    def cell(value: Any) -> str:
        return "; ".join(value) if isinstance(value, list | tuple) else "" if is_missing(value) else str(value)

    rows = [list(map(str, records[0])), *([cell(record.get(name)) for name in records[0]] for record in records)]
    return [Record(line, cells) for line, row in enumerate(rows, 1) if (cells := trimmed(row))]


def _role_of(heading: str) -> str | None:
    return next((role for role, pattern in _HEADINGS.items() if pattern.fullmatch(plain(heading))), None)


def _judge_header(cells: list[str], below: Rows) -> Header:
    """Take a row for the header only if it names a column of concepts and one of seeds."""
    return Header.SURE if {"concept", "seeds"} <= set(map(_role_of, cells)) else Header.NO


_KIND = TableKind("concept,seeds", ("concept", "seeds"), _judge_header, separators="\t:;,|", role_of=_role_of)


def _from_tables(tables: list[Table], path: Path) -> Concepts:
    """Read a file's one table of concepts. Several sheets with one column each are concepts, named after the sheets."""
    tables, name = [table for table in tables if table.header] or tables, path.name.partition(".")[0]
    is_list = all(len(cells) == 1 for table in tables for cells in table.sample)
    if is_list and len(tables) > 1:
        return Concepts(_gathered(_listed(table, table.name.rpartition(", sheet ")[2]) for table in tables))
    require(len(tables) == 1, f"{path} has {len(tables)} sheets that could hold the concepts. Save the one as CSV.")
    if is_list and ".txt" in map(str.lower, path.suffixes):
        return Concepts(_gathered([_listed(tables[0], name)]))
    return _from_table(tables[0], name)


def _listed(table: Table, name: str) -> tuple[str, list[str]]:
    """Return a name with all the seeds of a table of one column, less a heading such as `word`."""
    cells = [unguarded(row.cells[0]) for row in table]
    return name, cells[1:] if cells and _role_of(cells[0]) == "seeds" else cells


def _from_table(table: Table, default_name: str) -> Concepts:
    """Read a table with a row or a column for each concept. One plain list of seeds gets the `default_name`."""
    rows = [Record(row.line, list(map(unguarded, row.cells))) for row in table]
    if table.named or table.header:
        roles = {at: role for at, name in enumerate(table.header) if (role := _role_of(name))}
        if table.named:
            roles = {at: role for at, role in roles.items() if role == "accept"} | table.named
        return _from_rows(table, rows, roles)
    # A title stands alone in its row, above rows of several cells.
    rows = rows[next((at for at, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), 0) :]
    if not rows:
        return Concepts({})
    if _has_a_row_for_each_concept(table, rows):
        return _from_rows(table, rows, {0: "concept", 1: "seeds"})
    headings, below = rows[0].cells, [row.cells for row in rows[1:]]
    if _role_of(headings[0]) == "seeds":
        return _from_marks(headings, below, default_name)
    entries = []
    for at, heading in enumerate(headings):
        seeds = [seed for cells in below if at < len(cells) for seed in terms_in(cells[at])]
        if not (INDEX.fullmatch(plain(heading)) and all(map(str.isdecimal, seeds))) or heading.isdecimal():
            require(heading, f"{table.name}: column {at + 1} has seeds, but no concept's name above them.")
            entries.append((heading, seeds))
    names = ", ".join(name for name, _ in entries)[:200]
    log.info("%s is read with a column for each concept, so its first row names them: %s.", table.name, names)
    return Concepts(_gathered(entries))


def _has_a_row_for_each_concept(table: Table, rows: list[Record]) -> bool:
    """Decide whether a table without known headings has its concepts in rows. Otherwise its first row names them."""
    first, widths = rows[0].cells, [len(row.cells) for row in rows]
    if table.separator == ":" or len(rows) == 1 or max(widths) > len(first):
        return len(first) > 1
    if set(widths) != {2}:
        require(
            len(rows) > 2 or len(first) < 3 or _role_of(first[0]) == "seeds",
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


def _from_rows(table: Table, rows: list[Record], roles: dict[int, str]) -> Concepts:
    """Read rows that each have a concept and some of its seeds. An empty concept is the one above."""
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
        require(name, f"{table.name}, line {line}: these seeds have no concept.")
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
        log.info("%s: left out, for having no yes under accept: %s.", table.name, counted(left_out, "row"))
    return Concepts(_gathered(entries), reviewed, _gathered(rejected))


def _from_marks(headings: list[str], below: Rows, default_name: str) -> Concepts:
    """Read a column of seeds. Further columns mark the seeds of the concept above them, as in LIWC's .dicx."""
    if len(headings) == 1:
        return Concepts(_gathered((default_name, terms_in(cells[0])) for cells in below))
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
    return Concepts(_gathered(entries), True)
