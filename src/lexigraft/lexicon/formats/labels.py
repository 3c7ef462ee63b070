"""The names that files give to relations, parts of speech and columns, in the commoner languages."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from lexigraft.io.tables import INDEX, normalize_heading
from lexigraft.lexicon.languages import language_named
from lexigraft.lexicon.lexicon import PARTS_OF_SPEECH, Lexicon, PartOfSpeech

# These name a relation and nothing else, so no glossary has them among its first terms. "narrower" is "broader" read
# backwards. Each is matched without its spaces, accents and plural ending.
_TECHNICAL_HEADINGS = {
    "synonyms": r"sz?[iy]n[o]+n[iy]+e?m\w{0,4}|син[оi]н[иі]м\w?|συνωνυμ\w|esanlam\w*|同[义義]词?詞?語?"
    r"|類義?語|동의어|aliases|alt(ernat(e|ive))?(label|name|term)|hiddenlabel|alsoknownas|other(name|term)|usedfor"
    r"|entryterm|nonpreferredterm",
    "antonyms": r"ant[o]+n[iy]+e?m\w{0,4}|антон[иі]м\w?|zitanlam\w*|反[义義][词詞]|対義語"
    r"|gegen(teil|wort|worter)|opposites",
    "broader": r"broader(term|concept)?|h[iy]pero?n[iy]m\w?|oberbegriff",
    "narrower": r"narrower(term|concept)?|h[iy]pon[iy]m\w?|unterbegriff",
    "related": r"related(term|word|concept)|seealso|verwandtebegriff",
    "similar": r"nearsynonym",
}
_EVERYDAY_HEADINGS = {
    "synonyms": "syn|alias|variant|equivalent|same|exact|alt|alternative|aka|abbreviation|abbr|abbrev|acronym|uf"
    "|neighbou?r|abkurzung",
    "antonyms": "ant|opposite|contrary|contraire|contrario",
    "broader": "bt|parent|isa",
    "narrower": "nt|child|children",
    "related": "related|rt|association",
    "similar": "similar",
    "opposed": "opposed",
    "word": "word|term|headword|lemma|entry|name|keyword|preferred(term|label|name)?|preflabel"
    "|canonical(term|name|form)?|main(term|entry)|wort|begriff|stichwort|fachbegriff|benennung|mot|palabra|termino"
    "|termo|palavra|parola|termine|woord|terme|słowo|hasło|termin|ord|sana|terim|kelime|слово|термин|词|术语|用語|w",
    "source": "source|cue|concept|label|expansion|fullform|longform",
    "other": "other|target",
    "candidate": "candidate",
    "relation": "relation|relationship|rel|relation(ship)?type|beziehung",
    "definitions": "definition|def|gloss|description|meaning|bedeutung|definicion|definizione|определение",
    "forms": "form|inflection|inflectedform|plural",
    "pos": "pos|partofspeech|wordclass|wortart",
    "weight": "weight|score|similarity|confidence|strength",
    "accept": "accept(ed)?|keep|approved?|ok|include",
    "": "code|note|comment|remark|category|lang|language|url|uri|date|status|author|count|type|kind|frequency|example"
    "|reference|domain|notiz|anmerkung|bemerkung|kommentar|quelle|remarque|commentaire|nota|comentario|примечание",
}
_PATTERNS = [
    (re.compile(rf"(?:{names})(?:e?s|e?n|e|er)?" if sure else rf"(?:{names})s?"), role, sure)
    for sure, table in ((True, _TECHNICAL_HEADINGS), (False, _EVERYDAY_HEADINGS))
    for role, names in table.items()
]
_ASIDES = re.compile(
    r"\b(\d+|skos|xl|rdfs|lists?( of)?|optional|if any|(comma|semicolon|pipe) separated|yes no|y n|(?<= )[abs]$)\b"
)
_NEGATIONS = re.compile(
    r"\b(no|not|non|n|false|wrong|bad|old|rejected|deprecated|obsolete|unverified|excluded|has|num|number|nr|kein\w*"
    r"|falsch\w*|faux|falsos?|broad|narrow|possible|suggested|proposed)\b"
)

LINKS = (*_TECHNICAL_HEADINGS, "opposed")
CONTENTS = (*LINKS, "other", "candidate", "definitions", "forms")
POS_LABELS: dict[str, PartOfSpeech] = {
    **{pos: pos for pos in PARTS_OF_SPEECH}, "n": "noun", "v": "verb", "a": "adjective", "adj": "adjective",
    "r": "adverb", "adv": "adverb",
}  # fmt: skip


class Heading(NamedTuple):
    """The meaning of a column heading: the column's role and, if stated, its language.

    `role` is empty for a column that lexicons ignore, such as notes. `sure` marks a technical term such as `synonyms`,
    which is unlikely to be an entry of the glossary.
    """

    role: str
    sure: bool = False
    language: str | None = None


@lru_cache(1 << 12)
def heading_of(cell: str) -> Heading | None:
    """Parse a heading such as `Synonyms (EN)`, `skos:altLabel@de` or `Gene aliases`. Return None for other text."""
    if len(cell) > 60 or not (name := normalize_heading(cell)):
        return None
    words = _ASIDES.sub(" ", name).split()
    languages = [word for word in (words[-1:] + words[:1]) * (len(words) > 1) if language_named(word)]
    for language in (*languages, None):
        if found := _match_role("".join(word for word in words if word != language)):
            return found._replace(language=language and language_named(language))
    if INDEX.fullmatch(name):
        return Heading("")
    last = _match_role(words[-1]) if len(words) > 1 else None
    qualified = any(
        (each := _match_role(word)) and each.role not in ("word", last and last.role) for word in words[:-1]
    )
    return last if last and (last.sure or not last.role) and not (qualified or _NEGATIONS.search(name)) else None


def _match_role(name: str) -> Heading | None:
    """Return the `Heading` whose pattern matches a normalised name, or None."""
    return next((Heading(role, sure) for pattern, role, sure in _PATTERNS if pattern.fullmatch(name)), None)


def role_of(cell: str) -> str | None:
    """Return the column role that a heading names, such as `word` or `synonyms`, or None if it names no useful one."""
    found = heading_of(cell)
    return {"source": "word"}.get(found.role, found.role) if found and found.role else None


def relation_of(cell: str) -> str | None:
    """Return the relation that a cell names, such as `synonyms` or `narrower`, or None."""
    role = role_of(cell) or {"broad": "broader", "narrow": "narrower"}.get(cell.lower())
    return role if role in LINKS else None


def relations_in(text: str) -> set[str]:
    """Return the relations that a title or a file's name mentions by a technical term, such as `antonyms`."""
    return {found.role for word in normalize_heading(text).split() if (found := _match_role(word)) and found.sure}


def add_related(
    lexicon: Lexicon, word: str, others: Iterable[str], relation: Any, pos: PartOfSpeech = "any", weight: float = 1.0
) -> None:
    """Link `word` with `others` as `Lexicon.add` does, also accepting `narrower`, `forms` and `definitions`."""
    if relation == "forms":
        lexicon.add_forms(word, others, pos)
    elif relation == "definitions":
        for text in others:
            lexicon.add_definition(word, text, weight)
    elif relation == "narrower":
        for other in others:
            lexicon.add(other, [word], "broader", pos, weight)
    else:
        lexicon.add(word, others, relation, pos, weight)
