"""Matching the inflected forms in a vocabulary with their lemmas."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.lexicon.lexicon import Lexicon, term_identity
from lexigraft.lexicon.links import vocabulary_keys
from lexigraft.text.function_words import FUNCTION_WORDS
from lexigraft.text.inflection import lemma_candidates
from lexigraft.text.vocabulary import Vocabulary


class Forms(NamedTuple):
    """The inflections in a vocabulary.

    Each row of `pairs` holds the vocabulary indices of a lemma and one of its forms. `stand_ins` maps each lemma that
    the vocabulary lacks to the index of its most frequent form, which takes its place.
    """

    pairs: np.ndarray
    stand_ins: dict[str, int]


def inflected_forms(vocabulary: Vocabulary, language: str, lexicons: Sequence[Lexicon] = ()) -> Forms:
    """Pair each inflected word in the vocabulary with its lemma, using the lexicons' forms or the language's rules.

    The rules give false pairs, such as `news` and `new`, so callers should check the pairs against the text.
    """
    keys, rows = vocabulary_keys(vocabulary)
    if len(rows) < len(keys):  # Of words that differ only in case, the most frequent is the lemma.
        rows = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1)))
    declared = [lemmas for lexicon in lexicons for lemmas in lexicon.lemmas.values() if lemmas]
    irregular = {form for each in declared for form in each}
    skipped = FUNCTION_WORDS if language == "en" else frozenset()
    stand_ins: dict[str, int] = {}
    pairs = []
    for row, key in enumerate(keys):
        if key in skipped or not (key[-1:].isalpha() and key.replace("_", "").replace("-", "").isalpha()):
            continue
        lemmas = sorted({lemma for each in declared for lemma in each.get(key, ())}) if key in irregular else []
        lemmas = lemmas or _lemmas_by_rule(vocabulary.words[row], language, rows, lexicons)
        for lemma in lemmas:
            own = rows[lemma] if lemma in rows else stand_ins.setdefault(lemma, row)
            if own != row and lemma not in skipped:
                pairs.append((own, row))
    return Forms(np.array(pairs, np.int64).reshape(-1, 2), stand_ins)


def _lemmas_by_rule(word: str, language: str, rows: dict[str, int], lexicons: Sequence[Lexicon]) -> list[str]:
    """Return the lemmas that the language's inflection rules suggest for a word.

    For English, keep only those in `rows` (the vocabulary), or else the first that one of the lexicons has.
    """
    if language != "en":
        return [] if "_" in word else lemma_candidates(word, "any", language)
    if not (candidates := lemma_candidates(term_identity(word), "any", language)):
        return []
    candidates = list(dict.fromkeys(candidates))
    listed = [lemma for lemma in candidates if any(each.number_of(lemma) is not None for each in lexicons)]
    return [lemma for lemma in candidates if lemma in rows] or listed[:1]
