"""Where tokens and sentences end, in text that is written with spaces."""

from functools import cache
from typing import Any

import regex

_LETTER = r"[\p{L}\p{N}\p{M}_\u200c\u200d]"
_KEYCAP = r"[#*0-9]\ufe0f?\u20e3"
_ADDRESS = r"(?:https?|ftp)://\S*[\w/]|[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}"
_INITIALS = rf"(?:\p{{Cased}}\.){{2,8}}(?!{_LETTER})"
# What holds a word together: x-ray, O'Brien, col·lecció, AT&T, 3.14, 1/2, node.js, but not "the end.Then".
_JOINT = (
    r"[-\u2010\u2011'’·\u05be\u05f3\u05f4&]"
    r"|(?<=\d)[.,:/](?=\d)"
    r"|(?<=[A-Z])\.(?=[A-Za-z])|(?<=[a-z])\.(?=[a-z]|[A-Z](?![a-z]))"
)
_SIGN = rf"(?:\+{{1,3}}+|(?<=\p{{L}})\#)(?!{_LETTER}|\ufe0f)"  # C++, CD4+, C#
_ROMANCE = "c|d|j|l|m|n|s|t|qu|jusqu|lorsqu|puisqu|all|dall|dell|nell|sull|quest|quell|un"
# Clitics: short words that are attached to the next word or the previous one.
_CLITICS = {
    "en": rf"(?i:n['’]t|['’](?:s|re|ve|ll|d|m))(?!{_LETTER})",
    **dict.fromkeys(("fr", "it", "ca"), rf"(?<!{_LETTER})(?i:{_ROMANCE})['’]"),
}
_ABBREVIATIONS = frozenset(
    "al approx bzw ca cf co corp dr eq etc fig figs inc jr ltd mr mrs mt nr prof sog sr st usw vgl vol vs".split()  # noqa: SIM905
)
_ORDINALS_WITH_A_STOP = frozenset(("cs", "da", "de", "et", "fi", "hr", "hu", "is", "nb", "pl", "sk", "sl", "sr", "tr"))
_COMMON_MARKS = frozenset(',.;:!?)"')
_TERMINAL = regex.compile(r"[\p{Sentence_Terminal}…]+")
_CLOSING = regex.compile(r"[\p{Pe}\p{Pf}\p{Pi}\p{Sentence_Terminal}\"'…]+")


def cut(chunk: str, language: str) -> list[str]:
    """Split a chunk of text without spaces into tokens. Each emoji is one token, and so is a run of the same mark."""
    if chunk.isalpha():
        return [chunk]
    if chunk[-1:] in _COMMON_MARKS and chunk[:-1].isalpha():
        return [chunk[:-1], chunk[-1]]
    # Releasing the GIL for each small match would cost more than the match.
    return [match[0] for match in _pattern(language).finditer(chunk, concurrent=False)]


def sentence_ends(tokens: list[str], language: str) -> list[bool]:
    """Return whether a sentence ends after each token of one chunk. It ends after any closing quotes and brackets."""
    ends = [False] * len(tokens)
    for place, token in enumerate(tokens):
        before = tokens[place - 1] if place else ""
        if token.isalnum() or token == ",":
            continue
        if place and ends[place - 1] and _CLOSING.fullmatch(token, concurrent=False):
            ends[place - 1], ends[place] = False, True
        elif _TERMINAL.fullmatch(token, concurrent=False):
            ends[place] = token != "." or not takes_full_stop(before, language)
    return ends


def takes_full_stop(token: str, language: str) -> bool:
    """Return whether a full stop after this token marks an abbreviation, initial or ordinal, and ends no sentence."""
    if token.isdigit():
        return len(token) < 3 and language in _ORDINALS_WITH_A_STOP
    return (len(token) == 1 and token.isupper()) or token.lower() in _ABBREVIATIONS


@cache
def _pattern(language: str) -> Any:
    """Compile and cache the regular expression for one token of the language."""
    return regex.compile(token_pattern(language))


def token_pattern(language: str) -> str:
    """Return the regular expression that matches one token of the language. Hugging Face's tokenizers use it too."""
    clitic = _CLITICS.get(language, "(?!)")
    letters = rf"(?:(?!{clitic}|{_KEYCAP}){_LETTER})"
    start = r"(?=[\p{L}\p{N}_])"
    word = rf"(?:[#@](?=\p{{L}}))?{start}{letters}++(?:(?!{clitic})(?:{_JOINT}){start}{letters}++)*+(?:{_SIGN})?"
    return "|".join([_KEYCAP, _ADDRESS, _INITIALS, clitic, word, r"(\p{P})\1*+", r"\X"])
