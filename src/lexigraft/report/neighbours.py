"""Choosing the example words whose neighbours a report shows."""

from collections.abc import Sequence
from unicodedata import east_asian_width

import numpy as np

from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.links import linked_pairs, term_rows
from lexigraft.text.function_words import stop_words
from lexigraft.text.inflection import families
from lexigraft.text.keyness import field_words, word_specificity
from lexigraft.text.vocabulary import Vocabulary

_SHOWN = 8
_CANDIDATES = 30 * _SHOWN


def probe_words(vocabulary: Vocabulary, lexicons: Sequence[Lexicon] = ()) -> list[str]:
    """Choose a few example words: the commonest terms that the user's lexicons link, then words typical of the text.

    Stop words, symbols, abbreviations with full stops and a word's other forms are skipped, since they show little.
    """
    stop = stop_words(language := vocabulary.tokenizer.language)
    linked = [linked_pairs(each, term_rows(each, vocabulary), "synonyms") for each in lexicons if not each.general]
    own = np.unique(np.concatenate([np.zeros((0, 2), np.int64), *linked]))
    special = np.argsort(-word_specificity(vocabulary, language) * np.log1p(vocabulary.frequencies), kind="stable")
    rows = np.concatenate([each[:_CANDIDATES] for each in (own, field_words(vocabulary, language), special)])
    words = [word for row in rows if (word := vocabulary.words[row]).lower() not in stop and _is_ordinary_word(word)]
    firsts: dict[str, str] = {}
    for family, word in zip(families(words, language), words):
        firsts.setdefault(family, word)
    return list(firsts.values())[:_SHOWN] or vocabulary.words[:_SHOWN]


def _is_ordinary_word(word: str) -> bool:
    """Return whether a key is an ordinary word: it has over two characters, and is no symbol, abbreviation or clitic.

    In Chinese, Japanese and Korean, one or two characters are enough.
    """
    is_long = len(word) > 2 or east_asian_width(word[0] if word else " ") == "W"
    return is_long and word[0].isalpha() and "." not in word and "'" not in word[-2:]
