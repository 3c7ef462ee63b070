"""Language codes and names, and the choice of one language from a multilingual lexicon."""

import re
from collections.abc import Collection

from lexigraft.errors import require
from lexigraft.io.file_options import OPTION_MARK
from lexigraft.lexicon.reading import FileOptions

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
    "cy": "cym wel", "sw": "swa swh", "ga": "gle", "af": "afr",
}  # fmt: skip
_SHORT = {code: short for codes in (OMW_CODES, _OTHER_CODES) for short, long in codes.items() for code in long.split()}


_NAMES = {
    "english": "en", "german": "de", "deutsch": "de", "french": "fr", "francais": "fr", "spanish": "es",
    "espanol": "es",
    "italian": "it", "dutch": "nl", "portuguese": "pt", "russian": "ru", "latin": "la",
    "englisch": "en", "anglais": "en", "ingles": "en", "английскии": "en", "русскии": "ru", "polish": "pl",
    "czech": "cs", "swedish": "sv", "danish": "da", "finnish": "fi", "estonian": "et", "hungarian": "hu",
    "turkish": "tr", "greek": "el", "ukrainian": "uk", "welsh": "cy", "swahili": "sw", "irish": "ga",
}  # fmt: skip


_VOWEL_MARKS = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u0652\u0670]|(?<=[а-яёА-ЯЁ])\u0301")
_CHINESE_JOINT = re.compile("[\u3400-\u9fff]\\+|\\+[\u3400-\u9fff]")


def lexicon_advice(language: str) -> str:
    """Return advice for the user on the general lexicons and dictionaries that can be used for a language."""
    named = [f"wordnet:{language} (after `lexigraft download omw`)"] if language in OMW_CODES else []
    named += ["OpenThesaurus's text file"] if language == "de" else []
    sources = ", ".join([*named, "mythes (LibreOffice's thesaurus, if it has one)"])
    return (
        f"For the language {language}, --data.lexicon takes {sources}, or Wiktionary as kaikki.org has it. "
        "A dictionary to English often helps more: give it as --data.dictionary."
    )


def language_named(word: str) -> str | None:
    """Return the two-letter code of the language that a heading's word, such as `deu` or `english`, names, or None.

    Codes that are also common headings or words, such as `id` and `no`, give None.
    """
    code = _NAMES.get(word) or _SHORT.get(word, word)
    return code if code in (*_SHORT.values(), "la") and word not in ("id", "no", "is", "cat", "per", "nor") else None


def short_code(code: str) -> str:
    """Convert a language code to its two-letter form if one is known, such as `en` for `ENG` or `en-GB`."""
    base = re.split("[-_]", code.lower())[0]
    return _SHORT.get(base, base)


def choose_language(present: Collection[str], options: FileOptions, name: str) -> str:
    """Choose which of the languages `present` in the file `name` to read.

    Take the language that the options ask for, or else the file's only language, unless the file's own options named
    another. Raise an error if neither applies.
    """
    wanted = short_code(options.language or options.usual_language)
    if wanted in present or not present:
        return wanted
    require(
        len(present) == 1 and not options.language,
        f"{name} has no terms in the language {wanted}, only in {', '.join(sorted(present)[:20])}. "
        f"Name one, as in {name}{OPTION_MARK}language={min(present)}.",
    )
    return next(iter(present))


def text_spellings(lemma: str) -> list[str]:
    """Return the spellings that a wordnet's lemma has in ordinary text.

    Vowel marks are removed, and a Chinese particle is both joined and left off. A placeholder for a missing word gives
    an empty list.
    """
    if lemma in ("GAP!", "PSEUDOGAP!"):  # The language has no word for this sense.
        return []
    lemma = _VOWEL_MARKS.sub("", lemma)
    if "+" not in lemma or not _CHINESE_JOINT.search(lemma):
        return [lemma]
    return list(dict.fromkeys(each.replace("+", "") for each in (re.sub(r"\+[的地得]$", "", lemma), lemma)))
