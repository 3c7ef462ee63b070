"""The one place that says what a word is: in a corpus, a lexicon, a benchmark, a document or a query."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, ClassVar, Literal

import regex

from lexigraft.io import limits
from lexigraft.io.lines import normalize_nfc
from lexigraft.text.segmenters import SEGMENTED, segment, spacy_documents
from lexigraft.text.token_rules import cut

Splitter = Literal["terms", "spacy", "whitespace"]

_DIGIT = re.compile(r"\d")
# Soft hyphens, zero-width spaces and marks of direction. U+200C and U+200D are part of spelling, and stay.
INVISIBLE = re.compile("[\u00ad\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]")
_PLAIN_MARKS = str.maketrans("’\u2010\u2011", "'--")
_PUNCTUATION = regex.compile(r"[[\p{P}\p{C}\p{M}`´|]--\u20e3]+", regex.VERSION1)
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー]")
_MASKED = re.compile(r"##|^#$|-#$")
_DOTLESS_I = frozenset(("tr", "az"))
_ZERO_WIDTH_SPACING = frozenset(("th", "km", "lo", "my"))
# Ligatures, Arabic's presentation forms, full-width letters and digits, half-width kana, ĳ, ŀ and the micro sign.
_COMPATIBLE = regex.compile(r"[ﬀ-ﬆ\ufb50-\ufdef\ufe80-\ufefc０-９Ａ-Ｚａ-ｚ\uff66-\uff9fĲĳĿŀµ]+")
# At a word's edge, these are quotes, primes or letters.
APOSTROPHE = regex.compile(r"(?<=[\p{L}\p{M}])[ʼʻ‘`´′＇\u05f3](?=\p{L})")
HYPHEN = regex.compile(r"(?<=[\p{L}\p{N}])[\u2012\u2212\ufe63\uff0d](?=[\p{L}\p{N}])|(?<=\p{L})–(?=\d)")
GERSHAYIM = regex.compile(r'(?<=\p{Hebrew})["”](?=\p{Hebrew})')
TATWEEL = regex.compile(r"(?<=[\p{Arabic}\p{M}])\u0640+")
_PERSIAN = ("يك٠١٢٣٤٥٦٧٨٩", "یک۰۱۲۳۴۵۶۷۸۹")
_LETTERS = {
    "ro": ("şţŞŢ", "șțȘȚ"),
    **dict.fromkeys(("tr", "az"), ("șȘ", "şŞ")),
    **dict.fromkeys(("fa", "ur"), _PERSIAN),
    "ar": _PERSIAN[::-1],
}


@dataclass(frozen=True)
class Tokenizer:
    """The rules by which text is split into tokens, and each token is normalised to a word."""

    language: str = "en"
    splitter: Splitter = "terms"
    lowercase: bool = True
    drop_punctuation: bool = True
    mask_digits: bool = False
    word_rules: int = 3

    # Whether a corpus records where punctuation was, and how new text is split if the corpus came already tokenised.
    marks_pauses: ClassVar[bool] = True
    raw_splitter: ClassVar[Splitter] = "terms"

    @classmethod
    def matching(cls, keys: Sequence[str]) -> "Tokenizer":
        """Infer a tokeniser from the keys of vectors that were made elsewhere.

        It splits only at white space, and folds case and masks digits if the keys appear to.
        """
        sample = keys[:50_000]
        cased = any(key != key.lower() for key in sample)
        masked = sum(bool(_MASKED.search(key)) and not _is_word_piece(key) for key in sample)
        numbers = sum(len(key) > 1 and key.isdigit() for key in sample)
        return cls(splitter="whitespace", lowercase=not cased, drop_punctuation=False, mask_digits=masked > numbers)

    def for_running_text(self) -> "Tokenizer":
        """Return a copy for raw queries and documents, which splits by the `terms` rules and drops punctuation.

        It does so even if the corpus was already tokenised, or kept its punctuation.
        """
        return replace(self, splitter="terms", drop_punctuation=True)

    def words(self, text: str) -> list[str]:
        """Tokenise and normalise a text, and return its words as the corpus would hold them before terms are joined."""
        return [word for token in self.tokens(text) if (word := self.normalize(token))]

    def tokens(self, text: str) -> list[str]:
        """Split a text into tokens, without folding case or dropping punctuation."""
        if self.splitter == "whitespace":
            return text.split()
        if self.language in SEGMENTED:
            return segment(self.visible(text), self.language)
        return [token for chunk in text.split() for token in self.cut(chunk)]

    def spacy_documents(self, text: str) -> list[Any]:
        """Clean the text as `visible` does, and tokenise it into spaCy `Doc`s with sentence boundaries."""
        return spacy_documents(self.visible(text), self.language, whole_words=True)

    def cut(self, chunk: str) -> list[str]:
        """Split a chunk of text that has no ASCII space into tokens."""
        pieces = [chunk] if chunk.isascii() and chunk.isalpha() else self.visible(chunk).split()
        tokens = [token for piece in pieces for token in cut(piece, self.language)]
        # A # in the text must not be mistaken for a masked digit.
        return [token for token in tokens if token.strip("#")] if self.mask_digits else tokens

    def visible(self, text: str) -> str:
        """Remove invisible characters, compose accents, and standardise Unicode variants of marks and letters."""
        if text.isascii():
            return self._standardize_marks(text)
        if self.language in _ZERO_WIDTH_SPACING:
            text = text.replace("\u200b", " ")
        return self._standardize_marks(normalize_nfc(INVISIBLE.sub("", text)))

    def normalize(self, token: str) -> str | None:
        """Convert a token to its word by the rules for case, digits and marks, or return None if it is dropped.

        Empty and overlong tokens are dropped, and so is punctuation with `drop_punctuation`.
        """
        token = self._standardize_marks(token)
        if not token.isalpha():
            # Vector formats separate fields with white space, so a token may hold none.
            token = "_".join(self._simplify_typography(token).split())
            if not token or (self.drop_punctuation and self._is_punctuation(token)):
                return None
            if self.mask_digits:
                token = _DIGIT.sub("#", token)
        if len(token) > limits.MAX_TOKEN_LENGTH:
            return None
        return self.lower(token) if self.lowercase else token

    def lower(self, token: str) -> str:
        """Lower-case a token, with Turkish and Azerbaijani rules for I where they apply, and compose its accents."""
        if self.language in _DOTLESS_I:
            token = token.replace("I", "ı")
        return normalize_nfc(token.replace("İ", "i").lower())

    def _standardize_marks(self, text: str) -> str:
        """Replace Unicode variants of marks and letters by the standard ones for the tokeniser's language."""
        return with_usual_marks(text, self.language)

    def _simplify_typography(self, token: str) -> str:
        """Remove a token's invisible characters, and replace typographic apostrophes and hyphens by ASCII ones."""
        return token if token.isascii() else self.visible(token).translate(_PLAIN_MARKS).strip("\u200c")

    def _is_punctuation(self, token: str) -> bool:
        """Return whether a token is only punctuation, control or combining characters, and is not a masked number."""
        # A masked number is a word, so that preparing twice changes nothing.
        return bool(_PUNCTUATION.fullmatch(token, concurrent=False)) and not (self.mask_digits and "#" in token)


def term_key(words: Sequence[str]) -> str:
    """Join a term's words into its single token, such as `heart_attack` or `crohn's_disease`.

    No underscore is put before a clitic, after an apostrophe, or between words of a script without spaces.
    """
    key = words[0]
    for word in words[1:]:
        leans = word in ("'s", "n't") or key.endswith("'")
        unspaced = not word.isascii() and _UNSPACED.match(key[-1]) and _UNSPACED.match(word)
        key += word if leans or unspaced else f"_{word}"
    return key


def lexicon_key(word: str) -> str:
    """Return a lookup key that is equal for spellings that differ only in case, spacing or Unicode variants.

    It is case-folded, has underscores for spaces, and has no invisible characters.
    """
    word = with_usual_marks(word)
    if word.isascii():
        return word.lower() if word.isalpha() else "_".join(word.lower().split())
    visible = INVISIBLE.sub("", word).replace("\ufe0f", "").translate(_PLAIN_MARKS)
    return "_".join(normalize_nfc(visible).casefold().split())


def _is_word_piece(key: str) -> bool:
    """Return whether a key is a WordPiece such as BERT's `##ing`, as opposed to a masked number such as `##th`."""
    return key.startswith("##") and key[2:].isalpha() and key[2:] not in ("th", "s", "st", "nd", "rd")


def with_usual_marks(text: str, language: str = "") -> str:
    """Replace Unicode variants, such as ligatures, full-width letters and odd apostrophes, by their standard forms.

    For some look-alike letters, the standard form depends on the language.
    """
    if text.isascii() and "`" not in text:
        return text
    text = _COMPATIBLE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text, concurrent=False)
    for pattern, mark in ((APOSTROPHE, "'"), (HYPHEN, "-"), (GERSHAYIM, "\u05f4"), (TATWEEL, "")):
        text = pattern.sub(mark, text, concurrent=False)
    return text.translate(_letter_table(language)) if language in _LETTERS else text


@cache
def _letter_table(language: str) -> dict[int, int]:
    """Return the `str.translate` table that maps look-alike letters to those that are standard in the language."""
    return str.maketrans(*_LETTERS[language])
