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


class VocabularyKeys(NamedTuple):
    """A vocabulary's words as normalised lexicon keys.

    `keys` has each word's key. `rows` maps each key to the row of the word spelt exactly like it, or else of the first
    word with that key.
    """

    keys: list[str]
    rows: dict[str, int]


_VOCABULARY_KEYS: WeakKeyDictionary[Vocabulary, VocabularyKeys] = WeakKeyDictionary()
_TERM_ROWS: WeakKeyDictionary[Vocabulary, WeakKeyDictionary[Lexicon, tuple[list[str], np.ndarray]]] = (
    WeakKeyDictionary()
)


def vocabulary_keys(vocabulary: Vocabulary) -> VocabularyKeys:
    """Return the lexicon key of each word in the vocabulary, and the row of each key. The result is cached."""
    if vocabulary not in _VOCABULARY_KEYS:
        words = vocabulary.words
        keys = [word if (key := term_identity(word)) == word else key for word in words]
        rows = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1)))
        if len(rows) < len(keys):
            rows.update({key: row for row, key in enumerate(keys) if key == words[row]})
        _VOCABULARY_KEYS[vocabulary] = VocabularyKeys(keys, rows)
    return _VOCABULARY_KEYS[vocabulary]


def term_rows(lexicon: Lexicon, vocabulary: Vocabulary) -> np.ndarray:
    """Return each term's row in the vocabulary, or -1. A general lexicon is large, so its result is cached."""
    if not lexicon.general:
        return _find_terms(lexicon, vocabulary)
    known = _TERM_ROWS.setdefault(vocabulary, WeakKeyDictionary())
    if lexicon not in known or known[lexicon][0] != lexicon.written:
        known[lexicon] = lexicon.written.copy(), _find_terms(lexicon, vocabulary)
    return known[lexicon][1].copy()


def _find_terms(lexicon: Lexicon, vocabulary: Vocabulary) -> np.ndarray:
    """Look up each of the lexicon's terms in the vocabulary, and return their rows, with -1 for missing terms."""
    (keys, rows), terms, tokenizer = vocabulary_keys(vocabulary), lexicon.keys, vocabulary.tokenizer
    if ("ß" in "".join(keys)) != ("ß" in "".join(terms)):  # Swiss spelling and upper case use "ss".
        rows = {key.replace("ß", "ss"): row for key, row in rows.items() if "ß" in key} | rows
        terms = [key.replace("ß", "ss") for key in terms]
    found = np.array([rows.get(key, -1) for key in terms], np.int64)
    own_case = tokenizer.lower("I") != "i"
    for term, written in enumerate(lexicon.written):
        if own_case and not written.islower():
            row = vocabulary.find(tokenizer.lower(written))
        elif found[term] < 0 and not written.replace("_", "").replace(" ", "").isalpha():
            # A general lexicon's prefix `local-` must not match `local`, nor its `10` every masked number.
            is_term = "_" in lexicon.keys[term] and not tokenizer.mask_digits
            row = vocabulary.find(written.replace("_", " ")) if is_term or not lexicon.general else None
        else:
            continue
        if row is not None:
            found[term] = row
    return found


def linked_pairs(lexicon: Lexicon, rows: np.ndarray, relation: Relation | None = None) -> np.ndarray:
    """Return the links as pairs of vocabulary rows, for one relation or for all.

    `rows` has each term's vocabulary row, or -1. A link is dropped if either term has no row.
    """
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
    """List, for each vocabulary word and part of speech, the rows of the words linked to it by `relation`.

    Entry `row * len(classes) + c` holds the links of that row's word as the part of speech `classes[c]`. With a
    `language`, an inflected word also gets its lemma's links, and the lemma itself as a synonym.
    """
    skipped = FUNCTION_WORDS if skip_function_words else frozenset()
    found = zip(lexicon.keys, term_rows(lexicon, vocabulary).tolist())
    rows = {key: row for key, row in found if row >= 0 and key not in skipped}
    keys_of = [{term_identity(word)} - skipped for word in vocabulary.words]
    for key, row in rows.items():
        keys_of[row].add(key)
    if vocabulary.tokenizer.lower("I") != "i":  # In Turkish casing, different words can share a key.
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
