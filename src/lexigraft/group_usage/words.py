"""Parsing the words that a user gives to `usage` or `compare`."""

import re
from typing import Any

from lexigraft.groups.columns import as_strings
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.poles import split_words

_NUMBER = re.compile(r"[\d,.]+")


def parse_words(given: Any, vocabulary: Vocabulary) -> list[str]:
    """Parse a string or a list into distinct words. Commas separate words, except in a number or a vocabulary entry."""
    words = []
    for item in as_strings(given):
        is_whole = _NUMBER.fullmatch(item) or vocabulary.exact(item) is not None
        words += [item] if is_whole else split_words(item) or [item]
    return list(dict.fromkeys(words))
