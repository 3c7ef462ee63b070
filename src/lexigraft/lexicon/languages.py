"""Two-letter language codes beside the three-letter ones that lexicons use."""

import re
from collections.abc import Collection

from lexigraft.errors import require
from lexigraft.io.file_options import OPTION_MARK

# spaCy's language codes, and Open Multilingual Wordnet's.
OMW_CODES = {
    "ar": "arb", "bg": "bul", "ca": "cat", "da": "dan", "el": "ell", "en": "eng", "es": "spa", "eu": "eus",
    "fi": "fin", "fr": "fra", "gl": "glg", "he": "heb", "hr": "hrv", "id": "ind", "is": "isl", "it": "ita",
    "ja": "jpn", "lt": "lit", "ms": "zsm", "nb": "nob", "nl": "nld", "nn": "nno", "pl": "pol", "pt": "por",
    "ro": "ron", "sk": "slk", "sl": "slv", "sq": "als", "sv": "swe", "th": "tha", "zh": "cmn",
}  # fmt: skip

_OTHER_CODES = {
    "cs": "ces cze", "de": "deu ger", "el": "gre", "et": "est", "eu": "baq", "fa": "fas per", "fr": "fre",
    "hi": "hin", "hr": "scr", "hu": "hun", "is": "ice", "ko": "kor", "lv": "lav", "nb": "nor no", "nl": "dut",
    "ro": "rum", "ru": "rus", "tr": "tur", "uk": "ukr", "vi": "vie", "zh": "chi zho", "ar": "ara",
}  # fmt: skip
_SHORT = {code: short for codes in (OMW_CODES, _OTHER_CODES) for short, long in codes.items() for code in long.split()}


def short_code(code: str) -> str:
    """`en` for `ENG` and for `en-GB`."""
    base = re.split("[-_]", code.lower())[0]
    return _SHORT.get(base, base)


def chosen_language(present: Collection[str], wanted: str, name: str) -> str:
    """The language to read from a file that may hold several."""
    if wanted in present or not present:
        return wanted
    require(
        len(present) == 1,
        f"{name} has no terms in the language {wanted}, only in {', '.join(sorted(present)[:20])}. "
        f"Name one, as in {name}{OPTION_MARK}language={min(present)}.",
    )
    return next(iter(present))
