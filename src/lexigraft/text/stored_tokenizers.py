"""The tokenisers of earlier releases, so that a query is tokenised as the text behind stored vectors was."""

import unicodedata
from dataclasses import dataclass
from typing import Any

from lexigraft.errors import LexigraftError
from lexigraft.text.segmenters import spacy_documents
from lexigraft.text.tokenizer import Tokenizer


@dataclass(frozen=True)
class SecondTokenizer(Tokenizer):
    """The tokeniser of release 0.2, which leaves most Unicode variants of a mark or letter as they were typed."""

    word_rules: int = 2

    def _standardize_marks(self, text: str) -> str:
        """Return the text unchanged, because this release did not standardise Unicode variants."""
        return text


@dataclass(frozen=True)
class FirstTokenizer(SecondTokenizer):
    """The tokeniser of release 0.1.

    It folds case alike in all languages, keeps invisible characters, and splits Chinese into characters.
    """

    word_rules: int = 1

    marks_pauses = False
    raw_splitter = "spacy"

    def spacy_documents(self, text: str) -> list[Any]:
        return spacy_documents(text, self.language, whole_words=False)

    def lower(self, token: str) -> str:
        return token.lower()

    def _simplify_typography(self, token: str) -> str:
        """Return the token unchanged, because this release kept invisible characters and typographic marks."""
        return token

    def _is_punctuation(self, token: str) -> bool:
        return "#" not in token and all(unicodedata.category(each)[0] in "PC" or each in "`´|" for each in token)


RULES = {kind.word_rules: kind for kind in (FirstTokenizer, SecondTokenizer, Tokenizer)}


def stored_tokenizer(values: Any, where: object) -> Tokenizer:
    """Rebuild a tokeniser from its stored fields. If they are invalid, raise an error that `where` is damaged."""
    try:
        return RULES[values["word_rules"]](**values)
    except (KeyError, TypeError) as error:
        raise LexigraftError(f"{where} is damaged: {error}.") from None
