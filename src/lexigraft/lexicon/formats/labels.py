"""The names that files give to relations, parts of speech and columns."""

import re
from collections.abc import Iterable
from typing import Any

from lexigraft.lexicon.lexicon import PARTS_OF_SPEECH, Lexicon, PartOfSpeech

# "narrower" is "broader" read backwards.
_RELATION_NAMES = {
    "synonyms": "synonym syn synonyme sinonimo sinónimo синоним alias aliases variant equivalent same exact alt "
    "altlabel alternative alternativelabel alternativename alternativeterm alternatename alsoknownas aka othername "
    "abbreviation abbr acronym uf usedfor neighbour neighbor",
    "antonyms": "antonym ant antonyme antonimo antónimo антоним opposite contrary gegenteil",
    "broader": "broader broaderterm bt hypernym parent isa oberbegriff",
    "narrower": "narrower narrowerterm nt hyponym child children unterbegriff",
    "related": "related relatedterm rt seealso association",
    "similar": "similar nearsynonym",
    "opposed": "opposed",
}
_COLUMN_NAMES = {
    **_RELATION_NAMES,
    "word": "word term headword lemma entry cue name keyword preferred preferredterm preferredlabel preferredname "
    "preflabel canonical wort begriff stichwort mot terme palabra término слово w",
    "other": "other target candidate",
    "relation": "relation relationship rel relationtype",
    "definitions": "definition def gloss description meaning bedeutung définition",
    "forms": "form inflection inflectedform plural",
    "pos": "pos partofspeech wordclass",
    "weight": "weight score similarity confidence strength",
    "accept": "accept accepted",
}
# What these columns hold depends on the others.
UNCERTAIN_HEADINGS = frozenset(("source", "label", "type", "concept"))
OTHER_HEADINGS = frozenset(
    "id no nr code note notes comment comments category lang language url uri date status author count".split()  # noqa: SIM905
)
ROLES = tuple(_COLUMN_NAMES)
_ROLE_OF = {name: role for role, names in _COLUMN_NAMES.items() for name in names.split()}
_NOT_LETTERS = re.compile(r"\(s\)|[\W\d_]+")

POS_LABELS: dict[str, PartOfSpeech] = {
    **{pos: pos for pos in PARTS_OF_SPEECH}, "n": "noun", "v": "verb", "a": "adjective", "adj": "adjective",
    "r": "adverb", "adv": "adverb",
}  # fmt: skip


def plain_heading(cell: str) -> str:
    """`Synonym 2` and `word_a` as `synonym` and `word`."""
    return _NOT_LETTERS.sub("", re.sub(r"[ _][ab]$", "", cell.lower()))


def role_of(cell: str) -> str | None:
    name = plain_heading(cell) if len(cell) < 40 else ""
    return _ROLE_OF.get(name) or _ROLE_OF.get(name.removesuffix("s"))


def relation_of(cell: str) -> str | None:
    role = role_of(cell)
    return role if role in _RELATION_NAMES else None


def add_related(
    lexicon: Lexicon, word: str, others: Iterable[str], relation: Any, pos: PartOfSpeech = "any", weight: float = 1.0
) -> None:
    """Like `Lexicon.add`, for `narrower`, `forms` and `definitions` too."""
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
