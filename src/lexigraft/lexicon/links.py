"""A lexicon's links between the rows of one vocabulary, as flat arrays."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from lexigraft.lexicon.lexicon import RELATIONS, Lexicon, Relation, term_identity
from lexigraft.sequences import Sequences
from lexigraft.text.function_words import FUNCTION_WORDS
from lexigraft.text.vocabulary import Vocabulary


class Identities(NamedTuple):
    """Each word as a lexicon's key, and each key's row: that of the lower-case word, or else of the first."""

    keys: list[str]
    rows: dict[str, int]


_IDENTITIES: WeakKeyDictionary[Vocabulary, Identities] = WeakKeyDictionary()
_TERM_ROWS: WeakKeyDictionary[Vocabulary, WeakKeyDictionary[Lexicon, tuple[list[str], np.ndarray]]] = (
    WeakKeyDictionary()
)


def identities(vocabulary: Vocabulary) -> Identities:
    if vocabulary not in _IDENTITIES:
        words = vocabulary.words
        keys = [word if (key := term_identity(word)) == word else key for word in words]
        rows = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1)))
        if len(rows) < len(keys):
            rows.update({key: row for row, key in enumerate(keys) if key == words[row]})
        _IDENTITIES[vocabulary] = Identities(keys, rows)
    return _IDENTITIES[vocabulary]


def term_rows(lexicon: Lexicon, vocabulary: Vocabulary) -> np.ndarray:
    """Return each term's row in the vocabulary, or -1. A general lexicon is large, so its result is cached."""
    if not lexicon.general:
        return _find_terms(lexicon, vocabulary)
    known = _TERM_ROWS.setdefault(vocabulary, WeakKeyDictionary())
    if lexicon not in known or known[lexicon][0] != lexicon.written:
        known[lexicon] = lexicon.written.copy(), _find_terms(lexicon, vocabulary)
    return known[lexicon][1].copy()


def _find_terms(lexicon: Lexicon, vocabulary: Vocabulary) -> np.ndarray:
    (keys, rows), terms, tokenizer = identities(vocabulary), lexicon.keys, vocabulary.tokenizer
    if ("ß" in "".join(keys)) != ("ß" in "".join(terms)):  # Swiss spelling, and capitals, have none.
        rows = {key.replace("ß", "ss"): row for key, row in rows.items() if "ß" in key} | rows
        terms = [key.replace("ß", "ss") for key in terms]
    found = np.array([rows.get(key, -1) for key in terms], np.int64)
    own_case = tokenizer.lower("I") != "i"
    for term, written in enumerate(lexicon.written):
        if own_case and not written.islower():
            row = vocabulary.find(tokenizer.lower(written))
        elif found[term] < 0 and not written.replace("_", "").replace(" ", "").isalpha():
            # In a general lexicon, `local-` is a prefix and `10` is not every masked number.
            is_term = "_" in lexicon.keys[term] and not tokenizer.mask_digits
            row = vocabulary.find(written.replace("_", " ")) if is_term or not lexicon.general else None
        else:
            continue
        if row is not None:
            found[term] = row
    return found


def linked_pairs(lexicon: Lexicon, rows: np.ndarray, relation: Relation | None = None) -> np.ndarray:
    """The two rows of each link, of one relation or of all, whose terms both have one in `rows`."""
    links = lexicon.links
    if relation:
        links = links.where(links.relations == RELATIONS.index(relation))
    pairs = np.column_stack([rows[links.firsts], rows[links.seconds]])
    return pairs[(pairs >= 0).all(axis=1)]


def link_rows(
    lexicon: Lexicon,
    vocabulary: Vocabulary,
    relation: Relation = "synonyms",
    *,
    classes: Sequence[str] = ("any",),
    language: str | None = None,
    skip_function_words: bool = False,
) -> Sequences:
    """Entry `row * len(classes) + c` holds the links of that row's word as the part of speech `classes[c]`.

    With a `language`, an inflected word is linked with its lemma and with the lemma's neighbours.
    """
    skipped = FUNCTION_WORDS if skip_function_words else frozenset()
    found = zip(lexicon.keys, term_rows(lexicon, vocabulary).tolist())
    rows = {key: row for key, row in found if row >= 0 and key not in skipped}
    keys_of = [{term_identity(word)} - skipped for word in vocabulary.words]
    for key, row in rows.items():
        keys_of[row].add(key)
    if vocabulary.tokenizer.lower("I") != "i":  # There, keys that fold alike may be different words.
        keys_of = [{key for key in keys if rows.get(key, row) == row} for row, keys in enumerate(keys_of)]
    entries: list[list[int]] = []
    for row, keys in enumerate(keys_of):
        for pos in classes:
            linked = (
                other
                for key in keys
                for other in lexicon.neighbours(key, relation, pos, language, relation == "synonyms")
            )
            entries.append(sorted({rows[other] for other in linked if other in rows} - {row}))
    offsets = np.concatenate([[0], np.cumsum([len(entry) for entry in entries])]).astype(np.int64)
    return Sequences(offsets, np.fromiter(chain.from_iterable(entries), np.int32, offsets[-1]))
