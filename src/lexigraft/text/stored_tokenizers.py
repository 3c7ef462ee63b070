"""Tokenisers as they were stored with vectors, so that queries are cut as their text was."""

import unicodedata
from dataclasses import dataclass
from typing import Any

from lexigraft.errors import LexigraftError
from lexigraft.text.segmenters import spacy_documents
from lexigraft.text.tokenizer import Tokenizer


@dataclass(frozen=True)
class SecondTokenizer(Tokenizer):
    """The rules of release 0.2, in which most marks that have several code points stay as they were typed."""

    word_rules: int = 2

    def _usual(self, text: str) -> str:
        return text


@dataclass(frozen=True)
class FirstTokenizer(SecondTokenizer):
    """The rules of release 0.1: one way to fold case, invisible characters kept, and Chinese cut into characters."""

    word_rules: int = 1

    marks_pauses = False
    raw_splitter = "spacy"

    def spacy_documents(self, text: str) -> list[Any]:
        return spacy_documents(text, self.language, whole_words=False)

    def lower(self, token: str) -> str:
        return token.lower()

    def _plain(self, token: str) -> str:
        return token

    def _is_punctuation(self, token: str) -> bool:
        return "#" not in token and all(unicodedata.category(each)[0] in "PC" or each in "`´|" for each in token)


RULES = {kind.word_rules: kind for kind in (FirstTokenizer, SecondTokenizer, Tokenizer)}


def stored_tokenizer(values: Any, where: object) -> Tokenizer:
    try:
        return RULES[values["word_rules"]](**values)
    except (KeyError, TypeError) as error:
        raise LexigraftError(f"{where} is damaged: {error}.") from None
