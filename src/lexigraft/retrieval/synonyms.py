"""A glossary's synonyms, as sequences of stems that a collection holds."""

from collections.abc import Iterable
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from lexigraft.lexicon.lexicon import RELATIONS, Lexicon
from lexigraft.retrieval.collection import Collection
from lexigraft.text.tokenizer import term_key
from lexigraft.text.vocabulary import MOST_TERM_WORDS

Term = tuple[str, ...]


class Variant(NamedTuple):
    """A term by its `stems`, with the `keys` that spell it. Its `synonyms` each have a passage with all their stems."""

    stems: Term
    keys: list[str]
    synonyms: list[Term]
    occurs: bool


def variants_in(collection: Collection, lexicons: Iterable[Lexicon]) -> list[Variant]:
    """The terms that have a synonym which the collection holds."""
    reader, linked, keys = collection.reader, dict[Term, set[Term]](), dict[Term, set[str]]()
    for lexicon in lexicons:
        links = lexicon.links.where(lexicon.links.relations == RELATIONS.index("synonyms"))
        terms = {}
        for number in np.union1d(links.firsts, links.seconds).tolist():
            words = reader.tokenizer.words(lexicon.written[number].replace("_", " "))
            terms[number] = term = tuple(stem for word in words for stem in reader.stems.of(word))
            keys.setdefault(term, set()).update([term_key(words)] if 0 < len(words) <= MOST_TERM_WORDS else [])
        for first, second in zip(links.firsts.tolist(), links.seconds.tolist()):
            if terms[first] and terms[second] and terms[first] != terms[second]:
                linked.setdefault(terms[first], set()).add(terms[second])
                linked.setdefault(terms[second], set()).add(terms[first])
    if not linked:
        return []
    postings = collection.counts.tocsc()

    @cache
    def occurs(term: Term) -> bool:
        if not all(stem in reader.numbers for stem in term):
            return False
        spans = (slice(*postings.indptr[reader.numbers[stem] :][:2]) for stem in set(term))
        holders = sorted((postings.indices[span] for span in spans), key=len)
        return bool(
            len(reduce(lambda found, more: found[more[np.searchsorted(more, found) % len(more)] == found], holders))
        )

    variants = (
        Variant(term, sorted(keys[term]), sorted(filter(occurs, others)), occurs(term))
        for term, others in linked.items()
    )
    return [variant for variant in variants if variant.synonyms]
