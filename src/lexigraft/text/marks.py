"""One code point for each mark that keyboards, fonts and PDFs write in several ways."""

import unicodedata
from functools import cache

import regex

# Ligatures, Arabic's presentation forms, full-width letters and digits, half-width kana, ĳ, ŀ and the micro sign.
_COMPATIBLE = regex.compile(r"[ﬀ-ﬆ\ufb50-\ufdef\ufe80-\ufefc０-９Ａ-Ｚａ-ｚ\uff66-\uff9fĲĳĿŀµ]+")
# At a word's edge, these are quotes, primes or letters.
_APOSTROPHE = regex.compile(r"(?<=[\p{L}\p{M}])[ʼʻ‘`´′＇\u05f3](?=\p{L})")
_HYPHEN = regex.compile(r"(?<=[\p{L}\p{N}])[\u2012\u2212\ufe63\uff0d](?=[\p{L}\p{N}])|(?<=\p{L})–(?=\d)")
_GERSHAYIM = regex.compile(r'(?<=\p{Hebrew})["”](?=\p{Hebrew})')
_TATWEEL = regex.compile(r"(?<=[\p{Arabic}\p{M}])\u0640+")
_PERSIAN = ("يك٠١٢٣٤٥٦٧٨٩", "یک۰۱۲۳۴۵۶۷۸۹")
_LETTERS = {
    "ro": ("şţŞŢ", "șțȘȚ"),
    **dict.fromkeys(("tr", "az"), ("șȘ", "şŞ")),
    **dict.fromkeys(("fa", "ur"), _PERSIAN),
    "ar": _PERSIAN[::-1],
}


def with_usual_marks(text: str, language: str = "") -> str:
    """The text with each mark in its usual code point. Which of two like letters is usual depends on the language."""
    if text.isascii() and "`" not in text:
        return text
    text = _COMPATIBLE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text, concurrent=False)
    for pattern, mark in ((_APOSTROPHE, "'"), (_HYPHEN, "-"), (_GERSHAYIM, "\u05f4"), (_TATWEEL, "")):
        text = pattern.sub(mark, text, concurrent=False)
    return text.translate(_letters(language)) if language in _LETTERS else text


@cache
def _letters(language: str) -> dict[int, int]:
    return str.maketrans(*_LETTERS[language])
