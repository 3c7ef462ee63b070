"""The words that a user names for `usage` or `compare`."""

import re
from typing import Any

from lexigraft.groups.columns import as_texts
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.poles import split_words

_NUMBER = re.compile(r"[\d,.]+")


def as_words(given: Any, vocabulary: Vocabulary) -> list[str]:
    """Return the distinct words. Commas separate them, except in a number such as 1,000 or in a known word."""
    words = []
    for item in as_texts(given):
        is_whole = _NUMBER.fullmatch(item) or vocabulary.exact(item) is not None
        words += [item] if is_whole else split_words(item) or [item]
    return list(dict.fromkeys(words))
