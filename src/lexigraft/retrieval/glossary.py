"""A glossary's synonyms, with each term as a sequence of index keys."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from lexigraft.lexicon.lexicon import RELATIONS, Lexicon
from lexigraft.retrieval.keys import KeyReader, weight_in_language

Term = tuple[str, ...]


class Glossary(NamedTuple):
    """A synonym table for search: each term's `synonyms`, and the forms in which the lexicons have `written` it."""

    synonyms: dict[Term, list[Term]]
    written: dict[Term, list[str]]

    @classmethod
    def of(cls, lexicons: Iterable[Lexicon], reader: KeyReader, frequencies: Mapping[str, float]) -> "Glossary":
        """Build a symmetric synonym table from lexicons. An acronym that spells a common word, such as WHO, keeps its
        case.
        """
        linked, written = dict[Term, set[Term]](), dict[Term, list[str]]()
        for lexicon in lexicons:
            links, terms = lexicon.links.where(lexicon.links.relations == RELATIONS.index("synonyms")), {}
            for number in np.union1d(links.firsts, links.seconds).tolist():
                text = lexicon.written[number].replace("_", " ")
                is_acronym = text.isalpha() and text[1:].isupper() and weight_in_language(text, frequencies) < 1
                terms[number] = term = (text,) if is_acronym and text.isupper() else reader.units(text)
                written.setdefault(term, []).append(text)
            for first, second in zip(links.firsts.tolist(), links.seconds.tolist()):
                if terms[first] and terms[second] and terms[first] != terms[second]:
                    linked.setdefault(terms[first], set()).add(terms[second])
                    linked.setdefault(terms[second], set()).add(terms[first])
        return cls({term: sorted(others) for term, others in linked.items()}, {term: written[term] for term in linked})


def glossaries_among(lexicons: Iterable[Lexicon]) -> list[Lexicon]:
    """Return the lexicons that are not general ones. General synonyms span other senses too, which harms search."""
    return [each for each in lexicons if not each.general]
