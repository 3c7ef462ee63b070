"""The terms in a cell of a glossary."""

import json
import re
from contextlib import suppress

from lexigraft.io.lines import composed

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
    """The parts between `marks`, except where those stand inside brackets, a chemical name or a number."""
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
    items = printed_list(cell) if marks else None
    return [term for term in (split_outside_terms(cell, marks) if items is None else items) if not is_blank(term)]


def printed_list(cell: str) -> list[str] | None:
    """Return the items of a list that a program printed into a cell, such as `['a', 'b']`, or None for other text."""
    if not (cell.endswith(("]", "}", ")")) and (whole := _PRINTED_LIST.fullmatch(cell))):
        return None
    items = _ITEM.findall(whole[1] or "")
    if len(items) == 1 and items[0][2] and cell.startswith("["):  # `[obsolete]` is a remark.
        return None
    return [(bare or _unescaped(single or double)).strip() for single, double, bare in items]


def _unescaped(item: str) -> str:
    if "\\" not in item:
        return item
    as_json = re.sub(r'\\.|"', lambda found: {"\\'": "'", '"': '\\"', "\\x": "\\u00"}.get(found[0], found[0]), item)
    with suppress(ValueError):
        return composed(json.loads(f'"{as_json}"').encode().decode())
    return item


def without_stress(text: str) -> str:
    """Remove the accents that dictionaries put on stressed Cyrillic vowels, and that ordinary text lacks."""
    return _STRESS.sub("", text) if "\u0301" in text or "\u0300" in text else text


def marks_of(cells: list[str]) -> str:
    """What separates the terms in a column's cells: commas too, unless the column uses `;` or `|`."""
    return LIST_MARKS if any(len(split_outside_terms(cell, ";|；")) > 1 for cell in cells) else LIST_MARKS + COMMAS


def is_blank(cell: str) -> bool:
    return bool(_BLANK.fullmatch(cell))


def as_term(text: str) -> str | None:
    """Without a last mark of usage, such as (lat.). A date, or a mark for an error or a missing value, is no term."""
    return None if _NO_TERM.fullmatch(text) else _USAGE_MARK.sub("", text) if text.endswith(")") else text
