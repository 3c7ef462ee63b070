"""Quoting the original text around a token of a corpus."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.passages import NOWHERE, Place
from lexigraft.corpus.readers.pdf_turns import parts_by_page

_CHARACTERS_AROUND = 220
_LETTERS = re.compile(r"[^\W_]+")
# No sentence ends at the full stop of `e.g.`, `z. B.` or `cf.`.
_NO_ABBREVIATION = (
    r"(?<!\.[a-z]\.)(?<!\bz\.)(?<!\bz\.B\.)(?<!\bz\. B\.)(?<!\b(?:cf|vs|Dr|Mr)\.)(?<!\b(?:viz|Mrs|vgl|bzw)\.)"
)
_SENTENCE_END = re.compile(rf"""[.!?]{_NO_ABBREVIATION}["”’')\]]*\s+(?=[^a-z\d(])|[。！？]""")


class Quote(NamedTuple):
    """A sentence as it was written, with the `id` of its document, which is empty if the corpus stores no documents."""

    id: str
    text: str


class Citation(NamedTuple):
    """An occurrence of some words: their sentence, their location in the document, and their original spelling.

    `written` is empty if the words could not be located in the sentence.
    """

    quote: Quote
    place: Place
    written: str


def quote_at(corpus: Corpus, place: int) -> Quote:
    """Return the original sentence that contains the token at index `place`, shortened if it is long."""
    return cite(corpus, place).quote


def cite(corpus: Corpus, place: int, size: int = 1) -> Citation:
    """Locate the `size` tokens from index `place` in the original text, and return their sentence, place and spelling.

    If the corpus stores no documents, the sentence is rebuilt from its tokens.
    """
    offsets, tokens = corpus.offsets, corpus.columns["tokens"]
    sentence = int(np.searchsorted(offsets, place, "right")) - 1
    if corpus.facts.documents is None:
        id, sentences, where = "", range(sentence, sentence + 1), NOWHERE
        words = (corpus.types[token] for token in tokens[offsets[sentence] : offsets[sentence + 1]])
        text = " ".join(words).replace("_", " ")
    else:
        id, passage = corpus.documents.passage_with(sentence)
        text, sentences, where = passage.text, passage.sentences, passage.place
    first, stop = offsets[sentences.start], offsets[sentences.stop]
    pattern = _compile_term_pattern(" ".join(corpus.types[token] for token in tokens[place : place + size]))
    found = [each.span() for each in pattern.finditer(text)]
    # Of several occurrences, take the one whose relative position in the text is closest to the token's.
    expected = len(text) * (place - first) // (stop - first)
    start, end = min(found, key=lambda span: abs(span[0] - expected), default=(expected, expected))
    return Citation(
        Quote(id, sentence_around(text, start, end)), _place_at(start, text, where), " ".join(text[start:end].split())
    )


def _place_at(character: int, text: str, passage: Place) -> Place:
    """Return the place of one character of a passage, which may run over several pages of a PDF."""
    parts = list(parts_by_page(text, passage))
    ends = list(accumulate(len(part) for part, _ in parts))
    return parts[min(bisect_right(ends, character), len(parts) - 1)][1]


@lru_cache(1 << 12)
def _compile_term_pattern(term: str) -> re.Pattern[str]:
    """Compile a regular expression that matches a term in any case and with any punctuation between its words."""
    if not (parts := list(_LETTERS.finditer(term))):
        return re.compile(re.escape(term))
    before, after = term[: parts[0].start()], term[parts[-1].end() :]
    inner = (r"[\W_]+" if term.isascii() else r"[\W_]*").join(part[0] for part in parts)
    pattern = f"(?<![a-z])(?:{re.escape(before)})?{inner}(?:{re.escape(after)})?(?![a-z])"
    return re.compile(pattern, re.IGNORECASE)


def sentence_around(text: str, start: int, end: int) -> str:
    """Return the sentence that contains `text[start:end]`. A long one is cut at spaces, and marked with "…"."""
    left, right = max(0, start - _CHARACTERS_AROUND), end + _CHARACTERS_AROUND
    ends_before, end_after = list(_SENTENCE_END.finditer(text, left, start + 1)), _SENTENCE_END.search(text, end, right)
    before = text[ends_before[-1].end() if ends_before else left : start]
    after = text[end : end_after.end() if end_after else right]
    before = "… " + before.split(" ", 1)[-1] if left and not ends_before else before
    after = after.rsplit(" ", 1)[0] + " …" if right < len(text) and not end_after else after
    return " ".join((before + text[start:end] + after).split())
