"""Tables whose header says what each column holds: CSV, TSV and Excel's workbooks."""

import itertools
import re
from collections.abc import Iterable
from itertools import chain, islice

from lexigraft.errors import LexigraftError, require
from lexigraft.io.spreadsheets import unguarded
from lexigraft.io.tables import Record, parse_number
from lexigraft.lexicon.formats.labels import POS_LABELS, ROLES, add_related, plain_heading, relation_of, role_of
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.reading import Reading

# A comma between digits is part of a term, as in 1,2-dichloroethane.
IN_CELL = re.compile(r"[;|\n]|,(?!\d)|(?<!\d),")
HEADER_ROWS = 15

_YES = frozenset(("y", "yes", "x", "1", "true", "ok", "ja", "j", "oui", "si", "sí"))
_NO = frozenset(("", "n", "no", "0", "false", "nein", "non", "-"))
_EMPTY = frozenset(("", "-", "–", "—", "n/a", "#n/a"))
_NOT_LINKS = (None, "word", "relation", "pos", "weight", "accept")


def terms_in(cell: str) -> list[str]:
    return [term for part in IN_CELL.split(cell) if (term := part.strip()).lower() not in _EMPTY]


def header_roles(cells: list[str], columns: str | None) -> list[str | None] | None:
    """The role of each column, if these cells are a header."""
    if columns:
        return _named_roles(cells, columns)
    roles = list(map(role_of, cells))
    names = list(map(plain_heading, cells))
    for name in ("source", "concept", "label"):
        if "word" not in roles and name in names:
            roles[names.index(name)] = "word"
    heads = [place for place, role in enumerate(roles) if role == "word"]
    # word1 and word2 are a pair. `term` and `name` could each be the headword, which is not for us to guess.
    if len({names[place] for place in heads}) > 1:
        return None
    for place in heads[1:]:
        roles[place] = "other"
    if not heads and roles.count("synonyms") > 1 and set(roles) <= {"synonyms", None}:
        roles[roles.index("synonyms")] = "word"
    return roles if "word" in roles and any(role not in _NOT_LINKS for role in roles) else None


def positional_roles(columns: str | None) -> list[str | None] | None:
    """The roles in `word,synonym,-,antonym`, for a table with no header."""
    if not columns or "=" in columns:
        return None
    names = [name.strip() for name in columns.split(",")]
    roles = list(map(role_of, names))
    return roles if "word" in roles and all(role or name in ("", "-") for role, name in zip(roles, names)) else None


def read_sheet(header: list[str], roles: list[str | None], rows: Iterable[Record], lexicon: Lexicon, name: str) -> None:
    rows = iter(rows)
    sample = list(islice(rows, 200))
    roles = _settled(header, roles, sample)
    _note_columns(header, roles, lexicon.reading)
    word = ""
    for line, cells in chain(sample, rows):
        if cells == header or (cells[0].startswith("# ") and "accept" not in roles):
            continue
        where = f"{name}, line {line}"
        lexicon.reading.counted["rows"] += 1
        if len(cells) > len(roles) and not header:
            cells = cells[: len(roles)]
        # Further synonyms may run on past the last heading. Any other surplus shifts the columns.
        require(
            len(cells) <= len(roles) or relation_of(roles[-1] or ""),
            f"{where}: {len(cells)} cells under {len(roles)} headings. Quote text that holds the separator.",
        )
        row = list(zip(chain(roles, itertools.repeat(roles[-1])), map(unguarded, cells)))
        # Of cells that were merged down a column, only the first holds the word.
        word = dict(row).get("word") or word
        require(word, f"{where}: the row has no headword.")
        _add_row(word, row, roles, lexicon, where)


def _add_row(
    word: str, row: list[tuple[str | None, str]], roles: list[str | None], lexicon: Lexicon, where: str
) -> None:
    facts, reading = dict(row), lexicon.reading
    example = where.rpartition(", ")[2]
    if "accept" in roles:
        answer = facts.get("accept", "").lower()
        require(answer in _YES | _NO, f"{where}: expected yes or no under accept, not {answer[:30]!r}.")
        if answer in _NO:
            return reading.skip("rows that are not accepted", example, expected=True)
    weight = parse_number(facts.get("weight") or "1") if "accept" not in roles else 1.0
    if weight is None:
        raise LexigraftError(f"{where}: the weight {facts['weight'][:30]!r} is not a number.")
    if weight <= 0:
        return reading.skip("rows with a weight of 0 or less", example, expected=True)
    named = relation_of(facts["relation"]) if facts.get("relation") else None
    if facts.get("relation") and not named:
        return reading.skip("rows left out, as their relation is not known", f"{facts['relation'][:30]!r}, {example}")
    pos = POS_LABELS.get(facts.get("pos", "").lower().rstrip("."), "any")
    for role, cell in row:
        if cell and role not in _NOT_LINKS:
            relation = (named or "synonyms") if role in ("other", "synonyms") else role
            whole = role == "definitions" or "accept" in roles
            add_related(lexicon, word, [cell] if whole else terms_in(cell), relation, pos, weight)
    return None


def _named_roles(cells: list[str], columns: str) -> list[str | None] | None:
    """For `Begriff=word,Auch=synonym`, or for headings alone: the headword's, and then its synonyms'."""
    wanted: dict[str, str | None] = {}
    for place, item in enumerate(columns.split(",")):
        heading, mark, role = (part.strip() for part in item.partition("="))
        if mark and not role_of(role):
            heading, role = role, heading
        require(not mark or role_of(role), f"In columns={columns}, {item} names none of {', '.join(ROLES)}.")
        wanted[heading.casefold()] = role_of(role) if mark else (role_of(heading) or "synonyms") if place else "word"
    require("word" in wanted.values(), f"columns={columns} names no column as the word.")
    folded = [cell.casefold() for cell in cells]
    return [wanted.get(cell) for cell in folded] if wanted.keys() <= set(folded) else None


def _settled(header: list[str], roles: list[str | None], sample: list[Record]) -> list[str | None]:
    """A column headed `type` or `label` holds relations, parts of speech or neither, as its cells show."""
    settled = list(roles)
    for place, heading in enumerate(header):
        if roles[place] is None and plain_heading(heading) in ("type", "label"):
            values = [cells[place] for _, cells in sample if place < len(cells) and cells[place]]
            if any(map(relation_of, values)):
                settled[place] = "relation"
            elif values and all(value.lower() in POS_LABELS for value in values):
                settled[place] = "pos"
            elif values and all(parse_number(value) is not None for value in values):
                settled[place] = "weight"
    return settled


def _note_columns(header: list[str], roles: list[str | None], reading: Reading) -> None:
    taken = [f"{heading} as {role}" for heading, role in zip(header, roles) if role]
    if taken:
        reading.notes.append(f"Columns: {', '.join(taken)}.")
    if ignored := [heading for heading, role in zip(header, roles) if heading and not role]:
        reading.skip(f"ignored columns ({', '.join(ignored)[:200]})", repr(ignored[0]), expected="accept" in roles)
        reading.skipped[next(reversed(reading.skipped))].count = len(ignored)
