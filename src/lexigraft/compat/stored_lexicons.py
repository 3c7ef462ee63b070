"""A model's lexicons as plain values, so that a loaded model can be trained further without their files."""

from typing import Any

import numpy as np

from lexigraft.lexicon.knowledge import Knowledge, LexiconInput
from lexigraft.lexicon.lexicon import Definition, Lexicon, LinkTable
from lexigraft.lexicon.shelf import is_named


def stored_lexicons(given: LexiconInput | None) -> list[Any] | None:
    if given is None:
        return None
    lexicons = Knowledge().naming(given).whole
    return [each.reading.name if each.general and is_named(each.reading.name) else _values(each) for each in lexicons]


def restored_lexicons(stored: list[Any] | None) -> list[Any] | None:
    return stored and [each if isinstance(each, str) else _lexicon(**each) for each in stored]


def _values(lexicon: Lexicon) -> dict[str, Any]:
    forms = [[pos, form, lemma] for pos, own in lexicon.lemmas.items() for form in own for lemma in sorted(own[form])]
    return {
        "terms": lexicon.written,
        "links": [column.tolist() for column in lexicon.links],
        "definitions": lexicon.definitions,
        "forms": forms,
        "general": lexicon.general,
    }


def _lexicon(terms: list[str], links: list[Any], definitions: list[Any], forms: list[Any], general: bool) -> Lexicon:
    lexicon = Lexicon()
    for term in terms:
        lexicon.number(term)
    lexicon.add_links(LinkTable(*map(np.array, links)))
    lexicon.definitions, lexicon.general = [Definition(*each) for each in definitions], general
    for pos, form, lemma in forms:
        lexicon.add_forms(lemma, form, pos)
    return lexicon
