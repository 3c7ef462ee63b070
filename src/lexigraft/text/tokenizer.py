"""The one place that says what a word is: in a corpus, a lexicon, a document or a query."""

import re
import unicodedata
from dataclasses import dataclass

from lexigraft.io import limits
from lexigraft.io.lines import composed

_DIGIT = re.compile(r"\d")
_LETTERS = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Tokenizer:
    """How text is cut into tokens, and how a token becomes a word."""

    language: str = "en"
    lowercase: bool = True
    drop_punctuation: bool = True
    mask_digits: bool = True

    def normalize(self, token: str) -> str | None:
        """The word that a token becomes, or None if it is removed."""
        if not token.isalpha():
            # Vector formats separate fields with white space, so a token may hold none.
            token = "_".join(token.split())
            if not token or (self.drop_punctuation and _is_punctuation(token)):
                return None
            if self.mask_digits:
                token = _DIGIT.sub("#", token)
        if len(token) > limits.MAX_TOKEN_LENGTH:
            return None
        return token.lower() if self.lowercase else token


def lexicon_key(word: str) -> str:
    """Lexicons ignore case, and join the words of a phrase with underscores."""
    return word.lower() if word.isascii() and word.isalpha() else "_".join(composed(word).casefold().split())


def document_words(text: str) -> list[str]:
    return _LETTERS.findall(text.lower())


def _is_punctuation(token: str) -> bool:
    """Marks and invisible characters. A masked number is a word, so that preparing twice changes nothing."""
    marks = all(unicodedata.category(character)[0] in "PC" or character in "`´|" for character in token)
    return marks and "#" not in token
