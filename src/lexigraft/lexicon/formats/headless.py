"""Tables with no header: guessing their columns' roles, and rejecting those that are not plain word lists."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import PurePath

from lexigraft.errors import LexigraftError
from lexigraft.io.file_options import OPTION_MARK
from lexigraft.io.rows import Record, parse_number
from lexigraft.io.tables import Table
from lexigraft.lexicon.formats.cells import terms_in
from lexigraft.lexicon.formats.labels import POS_LABELS, heading_of, relation_of, relations_in
from lexigraft.lexicon.formats.sections import only_cell
from lexigraft.lexicon.formats.sheet_columns import Roles, judge_header, names_relations
from lexigraft.lexicon.lexicon import PARTS_OF_SPEECH
from lexigraft.text.function_words import FUNCTION_WORDS

_CODE = re.compile(
    r"[+#-]?[\d.,:/-]*\d[\d.,:/)-]*(e[-+]?\d+)?|[A-Za-z]+[:_-][A-Z]?\d{3,}|[A-Za-z]{1,4}\d{4,}|[A-Za-z]0\d+|https?://.*"
    r"|[\da-f-]{32,}|[\W_]"
)
_SUBHEADING = re.compile(r"[\W\d_]{0,40}+(\w[\w ]{1,30}?)[\W_]{0,40}")
_WORDS_OF_A_SENTENCE = 7
_WIDEST_PAIRS = 5
_COLUMNS_CHECKED = 12
_ROWS_TO_A_HEADER, _SAMPLE = 5, 200
_LISTS_FORMAT_HINT = ", or give ::format=lists for a headword and its synonyms on each line"


def guess_roles(rows: list[Record], *, trust_few: bool = False) -> Roles:
    """Guess the role of each column in a table with no header.

    The first is the headword and the rest are synonyms, unless the table has pairs with extra columns of weights,
    relations or parts of speech. A label that could be a word, such as `ant`, `V` or `12`, marks such a column only if
    most rows fill the column, or with `trust_few`.
    """
    width = max((len(cells) for _, cells in rows), default=1)
    plain: Roles = ["word", *["synonyms"] * (width - 1)]
    if not 2 < width <= _WIDEST_PAIRS:
        return plain
    pairs = sum(len(cells) > 1 for _, cells in rows)
    columns = [_column(rows, at) for at in range(1, width)]
    labels = [
        _label_role(cells) if trust_few or 2 * len(cells) > pairs or any(map(_is_clear_label, cells)) else None
        for cells in columns
    ]
    return ["word", *(label or "synonyms" for label in labels)] if labels.count(None) == 1 else plain


def _label_role(cells: list[str]) -> str | None:
    """Return `weight`, `relation` or `pos` if most of a column's cells are of that kind, and else None."""
    tests = {
        "weight": lambda cell: parse_number(cell) is not None,
        "relation": _is_relation,
        "pos": lambda cell: cell.lower() in POS_LABELS,
    }
    return next((role for role, test in tests.items() if 2 * sum(map(test, cells)) > len(cells)), None)


def _is_clear_label(label: str) -> bool:
    """Return whether a cell is clearly a label and not a term: a decimal number, a part of speech or a relation."""
    is_fraction = parse_number(label) is not None and not label.isdigit()
    return is_fraction or label.lower() in PARTS_OF_SPEECH or bool(relations_in(label))


def _is_relation(cell: str) -> bool:
    """Return whether a cell is an unambiguous name of a relation. `parent` and `same` are not, as they may be terms."""
    return bool(relation_of(cell) and (relations_in(cell) or cell.lower() in ("syn", "ant", "related")))


def _column(rows: list[Record], place: int) -> list[str]:
    """Return the non-empty cells of the column at index `place`."""
    return [cells[place] for _, cells in rows if place < len(cells) and cells[place]]


def check_titles(titles: Iterable[Record], table: Table) -> None:
    """Raise an error if the file's name, titles or comments mention a relation other than synonyms.

    The table's pairs would otherwise be read as synonyms.
    """
    texts = [PurePath(table.name).name, *(" ".join(row.cells) for row in titles), *table.comments]
    if others := {relation for text in texts for relation in relations_in(text)} - {"synonyms"}:
        table.refuse(
            f"its name or its title mentions {min(others)}, but no column has that heading", _LISTS_FORMAT_HINT
        )


def check_subheadings(rows: Sequence[Record], relation: str, table: Table) -> None:
    """Raise an error if a line such as `Antonyms:` seems to begin a section of another relation than `relation`."""
    last_pair = next((row.line for row in reversed(rows) if not only_cell(row)), 0)
    for line, text in ((row.line, only_cell(row)) for row in rows if row.line < last_pair):
        heading = heading_of(found[1]) if text and (found := _SUBHEADING.fullmatch(text)) else None
        # In lower case and in the singular, `antonym` is a term of the glossary.
        is_term = text.isalpha() and text.islower() and not text.endswith("s")
        if heading and heading.sure and heading.role != relation and not is_term:
            raise LexigraftError(
                f"{table.name}, line {line}: {text!r} seems to begin a section. Write [{heading.role}] there. "
                f"If it does not, give {OPTION_MARK}format=lists for a list, or {OPTION_MARK}columns= for a table."
            )


def check_first_row(rows: list[Record], roles: Roles, table: Table) -> None:
    """Raise an error if the first rows of a table that is being read without a header seem to contain headings."""
    first = next((row for row in rows if len(row.cells) > 1), None)
    if first is None:
        return
    capitalised = takewhile(lambda row: row.cells[0][:1].isupper(), rows[:_ROWS_TO_A_HEADER])
    for place, (line, cells) in enumerate(capitalised):
        if table.separator != " " and judge_header(cells, [row.cells for row in rows[place + 1 : _SAMPLE]]):
            table.refuse(
                f"line {line} looks like a header, but has no columns such as word and synonym", _LISTS_FORMAT_HINT
            )
    headings = {cell: heading_of(cell) for cell, role in zip(first.cells, roles) if role in ("word", "synonyms")}
    # A term may end like a heading, as `blood type` does, and a thesaurus may hold an everyday word such as `form`.
    found = [each for cell, each in headings.items() if each and (each.role or " " not in cell)]
    mentions_relation = table.separator != " " and any(map(relations_in, headings))
    if mentions_relation or any(each.sure or table.separator != " " for each in found):
        table.refuse(
            f"line {first.line} seems to have a heading, but no columns such as word and synonym", _LISTS_FORMAT_HINT
        )


def check_prose(rows: list[Record], table: Table) -> None:
    """Raise an error if most rows look like sentences: three or more words, with closing punctuation."""
    if 2 * sum(len(cells) > 2 and cells[-1][-1:] in ".!?" for _, cells in rows) > len(rows):
        table.refuse("it looks like running text", _LISTS_FORMAT_HINT)


def check_shape(rows: list[Record], roles: Roles, table: Table) -> None:
    """Raise an error if a table with no header does not look like headwords with their synonyms.

    The signs include prose, gaps in the rows, and columns of ids, sentences, categories or labels.
    """
    rows = [row for row in rows if len(row.cells) > 1]
    for place, (role, label) in enumerate(zip(roles[:_WIDEST_PAIRS], guess_roles(rows, trust_few=True))):
        if label == "synonyms" and place > 1 and names_relations(_column(rows, place)[:_SAMPLE]):
            label = "relation"
        if role != label and role == "synonyms":
            line, cells = next(row for row in rows if any(row.cells[place : place + 1]))
            table.refuse(
                f"{cells[place][:30]!r} on line {line} could be a synonym or the pair's {label}", _LISTS_FORMAT_HINT
            )
    words = [cell for _, cells in rows for cell in cells]
    if len(words) > 20 and 5 * sum(word in FUNCTION_WORDS for word in words) > len(words):
        table.refuse("it looks like running text", _LISTS_FORMAT_HINT)
    if 2 * sum(any(cell.startswith("(") for cell in cells) for _, cells in rows) > len(rows):
        table.refuse("its lines hold remarks in brackets", _LISTS_FORMAT_HINT)
    if table.separator != " " and 5 * sum("" in cells[1:] for _, cells in rows) > len(rows):
        table.refuse("many rows have empty cells, so its columns may not all hold synonyms", _LISTS_FORMAT_HINT)
    if roles.count("weight") > 1:
        table.refuse("several columns of numbers could be the weight", _LISTS_FORMAT_HINT)
    for place, role in enumerate(roles[:_COLUMNS_CHECKED]):
        cells = _column(rows, place) if role in ("word", "synonyms") else []
        # Most lines of a thesaurus end before a late column, so its few cells show nothing.
        judged = max(len(cells), len(rows) // 10)
        if 2 * sum(bool(_CODE.fullmatch(cell)) for cell in cells) > judged:
            table.refuse(f"its column {place + 1} holds numbers or ids", _LISTS_FORMAT_HINT)
        if 3 * sum(map(_is_sentence, cells)) > judged:
            table.refuse(f"its column {place + 1} holds sentences", _LISTS_FORMAT_HINT)
        if not place or roles.count("synonyms") < 2 or table.separator == " ":
            continue
        if _are_categories(cells, place, rows):
            table.refuse(f"its column {place + 1} repeats a few values, as categories do", _LISTS_FORMAT_HINT)
        if 4 * sum(len(terms_in(cell)) > 1 for cell in cells) > max(len(rows), 4):
            table.refuse(
                f"its column {place + 1} holds lists, so its other columns may not be synonyms", _LISTS_FORMAT_HINT
            )


def _are_categories(cells: list[str], place: int, rows: list[Record]) -> bool:
    """Return whether the column at index `place` gives the same few values to several headwords, as categories do.

    Values that also occur in other columns are ignored, since they are likely to be synonyms.
    """
    elsewhere = {cell for row in rows for at, cell in enumerate(row.cells) if at != place}
    own = {
        (row.cells[0], cell) for row in rows for cell in row.cells[place : place + 1] if cell and cell not in elsewhere
    }
    repeats = len(own) - len({cell for _, cell in own})
    return 3 * len(cells) > len(rows) and repeats > 1 and 4 * repeats >= len(cells)


def _is_sentence(cell: str) -> bool:
    """Return whether a cell holds a sentence: a term of seven or more words, or of three with closing punctuation."""
    longest = max((len(term.split()) for term in terms_in(cell)), default=0) if " " in cell else 1
    return longest >= _WORDS_OF_A_SENTENCE or (longest > 2 and cell.endswith((".", "!", "?")))
