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
    """The default relation, part of speech and weight for the rows of a glossary's section."""

    relation: str = "synonyms"
    pos: PartOfSpeech = "any"
    weight: float = 1.0


def begins_section(text: str) -> bool:
    """Return whether a line has the form of a section heading, such as `[antonyms verb]`."""
    return bool(_match_heading(text))


def _match_heading(text: str) -> re.Match[str] | None:
    """Match a line against the pattern of a section heading, ignoring case. Return None if it is not one."""
    return _HEADING.fullmatch(text.lower()) if "[" in text else None


def parse_section(text: str, name: str, line: int) -> Section | None:
    """Parse a heading such as `[antonyms verb]` into a `Section`. Return None if the line is not a heading.

    An unknown section raises an error that cites the file `name` and the `line` number.
    """
    if not (found := _match_heading(text)):
        return None
    heading, first, second, weight = found.groups()
    pos = POS_LABELS.get(second or "any")
    relation = role_of(first if pos else f"{first}{second}")  # As in [see also].
    if relation is None or relation not in (*LINKS, "forms", "definitions", "word"):
        raise LexigraftError(
            f"{name}, line {line}: {heading} is not a known section. Use [synonyms], [antonyms], [broader], "
            "[related], [definitions], [forms] or [terms], with noun, verb, adjective or adverb after the name if you "
            "wish."
        )
    return Section(relation, pos or "any", float(weight or 1))


def only_cell(row: Record) -> str:
    """Return the row's only non-empty cell, or "" if it does not have exactly one."""
    return "".join(row.cells) if len(row.cells) - row.cells.count("") == 1 else ""


def split_sections(
    rows: Iterable[Row], text_of: Callable[[Row], str], name: str
) -> Iterator[tuple[Section, list[Row]]]:
    """Group rows by their section headings, and yield each section with its rows, which may be none.

    Rows above the first heading are synonyms. `text_of` gives a row's text, and `name` is the file's name for errors.
    """
    section = Section()
    own: list[Row] = []
    for row in rows:
        if begun := parse_section(text_of(row), name, row[0]):
            yield section, own
            section, own = begun, []
        else:
            own.append(row)
    yield section, own
