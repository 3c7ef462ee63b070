"""The thesis's steps on single words: lower case, no punctuation, digits to #."""

import re
import unicodedata

from lexigraft.corpus.settings import CorpusSettings
from lexigraft.files import limits

_DIGIT = re.compile(r"\d")


def normalize(token: str, settings: CorpusSettings) -> str | None:
    """The word that a token becomes, or None if it is removed."""
    if not token.isalpha():
        # Vector formats separate fields with white space, so a token may hold none.
        token = "_".join(token.split())
        if not token or (settings.drop_punctuation and _is_punctuation(token)):
            return None
        if settings.mask_digits:
            token = _DIGIT.sub("#", token)
    if len(token) > limits.MAX_TOKEN_LENGTH:
        return None
    return token.lower() if settings.lowercase else token


def _is_punctuation(token: str) -> bool:
    """Marks and invisible characters. A masked number is a word, so that preparing twice changes nothing."""
    marks = all(unicodedata.category(character)[0] in "PC" or character in "`´|" for character in token)
    return marks and "#" not in token
