"""The headings, such as `[antonyms verb]`, that divide a glossary into sections."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from lexigraft.errors import LexigraftError
from lexigraft.io.rows import Record
from lexigraft.lexicon.formats.labels import LINKS, POS_LABELS, role_of
from lexigraft.lexicon.lexicon import PartOfSpeech

# A spreadsheet may have put quotation marks and empty cells around it.
_HEADING = re.compile(
    r'[\s,;|"]*+(\[\s*([^\W\d_]+)(?:\s+([^\W\d_]+))?(?:\s+(\d+(?:\.\d+)?(?:e[-+]\d\d?)?))?\s*\])[\s,;|"]*'
)

Row = TypeVar("Row", Record, tuple[int, str])


class Section(NamedTuple):
    """What holds for the rows that do not say otherwise."""

    relation: str = "synonyms"
    pos: PartOfSpeech = "any"
    weight: float = 1.0


def begins_section(text: str) -> bool:
    return bool(_heading_in(text))


def _heading_in(text: str) -> re.Match[str] | None:
    return _HEADING.fullmatch(text.lower()) if "[" in text else None


def section_of(text: str, name: str, line: int) -> Section | None:
    """Return the section that this line of the file `name` begins, if it is a heading."""
    if not (found := _heading_in(text)):
        return None
    heading, first, second, weight = found.groups()
    pos = POS_LABELS.get(second or "any")
    relation = role_of(first if pos else f"{first}{second}")  # As in [see also].
    if relation is None or relation not in (*LINKS, "forms", "definitions", "word"):
        raise LexigraftError(
            f"{name}, line {line}: {heading} is no section. Use [synonyms], [antonyms], [broader], [related], "
            "[definitions], [forms] or [terms], with noun, verb, adjective or adverb after the name if you wish."
        )
    return Section(relation, pos or "any", float(weight or 1))


def only_cell(row: Record) -> str:
    """Return the row's one filled cell, or nothing if it has several."""
    return "".join(row.cells) if len(row.cells) - row.cells.count("") == 1 else ""


def in_sections(rows: Iterable[Row], text_of: Callable[[Row], str], name: str) -> Iterator[tuple[Section, list[Row]]]:
    """Yield each section with its rows or lines, which may be none. Those above the first heading are synonyms."""
    section = Section()
    own: list[Row] = []
    for row in rows:
        if begun := section_of(text_of(row), name, row[0]):
            yield section, own
            section, own = begun, []
        else:
            own.append(row)
    yield section, own
