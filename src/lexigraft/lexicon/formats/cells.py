"""Splitting and cleaning the terms in a glossary's cells."""

import json
import re
from contextlib import suppress

from lexigraft.io.lines import normalize_nfc

_LOCANT = r"(?:\d+[a-zα-ω]?|[A-Za-zα-ω]|alpha|beta|cis|trans)['′″]*"
# A comma inside a chemical name, as in N,N-dimethylformamide, is part of the term.
_CHEMICAL = rf"(?<![^\W_]){_LOCANT}(?:,{_LOCANT}){{1,12}}-"
_PIECES = re.compile(rf"{_CHEMICAL}|(?<=\d),\d|[()\[\]{{}},;|\n\t:，、；]")
_DEPTH = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
LIST_MARKS = ";|；\n"
COMMAS = ",，、"
_BLANK = re.compile(r"[-–—:?]*|(?i:n/a)")
_NO_TERM = re.compile(
    r"#[A-Z/0_]+[!?]|#N/A|#NV|Err:\d+|NA|<NA>|NaN|nan|NaT|NULL|\(?[Nn]one\)?"
    r"|\d{4}-\d\d-\d\d([T ][\d:.]+)?|\d\d:\d\d:\d\d"
    r"|\d\d?[./]\d\d?[./]\d\d(\d\d)?|\d\d?-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(-\d\d+)?"
)
_USAGE_MARK = re.compile(
    r"\s+\((?:lat|engl|franz|griech|ital|ugs|geh|fachspr|fig|österr|schweiz|abbr|abk)\.\)$", re.IGNORECASE
)
_STRESS = re.compile("(?<=[аеёиоуыэюяіїєъАЕЁИОУЫЭЮЯІЇЄЪ])[\u0300\u0301]")
# A list as Python, NumPy, JSON, R, Java or PostgreSQL prints it.
_QUOTED_ITEM = r"""u?(?:'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)")"""
_ITEM = re.compile(rf"""{_QUOTED_ITEM}|((?![\s'])(?:[^,"\[\]{{}}()]|\([^()]*+\))++)""")
_PRINTED_LIST = re.compile(
    rf"""(?:\[|c?\((?=u?['"])|\{{)((?:[\s,]*+(?:{_ITEM.pattern}))*+)[\s,]*+[\]}})]|(?:set|character|list)?\(0?\)"""
)


def split_outside_terms(text: str, marks: str, between_digits: bool = False) -> list[str]:
    """Split text at the separators in `marks`, except inside brackets, a chemical name or a number.

    With `between_digits`, a comma between two digits separates too.
    """
    if not any(map(text.__contains__, marks)):
        return [text.strip()]
    pieces = list(_PIECES.finditer(text))
    balanced = sum(_DEPTH.get(piece[0], 0) for piece in pieces) == 0
    parts, start, depth = [], 0, 0
    for piece in pieces:
        depth += _DEPTH.get(piece[0], 0) * balanced
        if depth <= 0 and (piece[0] in marks or (between_digits and piece[0][0] == "," and "," in marks)):
            parts.append(text[start : piece.start()].strip())
            start = piece.start() + 1
    return [*parts, text[start:].strip()]


def terms_in(cell: str, marks: str = LIST_MARKS + COMMAS) -> list[str]:
    """Split a cell into terms, as a printed list or at the separators in `marks`, and drop blank ones."""
    items = printed_list(cell) if marks else None
    return [term for term in (split_outside_terms(cell, marks) if items is None else items) if not is_blank(term)]


def printed_list(cell: str) -> list[str] | None:
    """Return the items of a list that a program printed into a cell, such as `['a', 'b']`, or None for other text."""
    if not (cell.endswith(("]", "}", ")")) and (whole := _PRINTED_LIST.fullmatch(cell))):
        return None
    items = _ITEM.findall(whole[1] or "")
    if len(items) == 1 and items[0][2] and cell.startswith("["):  # `[obsolete]` is a remark.
        return None
    return [(bare or _unescape(single or double)).strip() for single, double, bare in items]


def _unescape(item: str) -> str:
    """Decode the backslash escapes in a quoted list item. Return the item unchanged if they are invalid."""
    if "\\" not in item:
        return item
    as_json = re.sub(r'\\.|"', lambda found: {"\\'": "'", '"': '\\"', "\\x": "\\u00"}.get(found[0], found[0]), item)
    with suppress(ValueError):
        return normalize_nfc(json.loads(f'"{as_json}"').encode().decode())
    return item


def without_stress(text: str) -> str:
    """Remove the accents that dictionaries put on stressed Cyrillic vowels, and that ordinary text lacks."""
    return _STRESS.sub("", text) if "\u0301" in text or "\u0300" in text else text


def column_separators(cells: list[str]) -> str:
    """Return the characters that separate terms in a column's cells.

    Commas are among them only if no cell is split by a semicolon or a vertical bar.
    """
    return LIST_MARKS if any(len(split_outside_terms(cell, ";|；")) > 1 for cell in cells) else LIST_MARKS + COMMAS


def is_blank(cell: str) -> bool:
    """Return whether a cell is empty or holds only a placeholder, such as `-`, `?` or `n/a`."""
    return bool(_BLANK.fullmatch(cell))


def as_term(text: str) -> str | None:
    """Return the text without a trailing usage label such as `(lat.)`.

    Return None for a date, a time, or a spreadsheet's marker for an error or a missing value.
    """
    return None if _NO_TERM.fullmatch(text) else _USAGE_MARK.sub("", text) if text.endswith(")") else text
