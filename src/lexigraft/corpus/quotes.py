"""The words around a place in a corpus, as they were written."""

import re
from typing import NamedTuple

import numpy as np

from lexigraft.corpus.corpus import Corpus

_CHARACTERS_AROUND = 220
_SENTENCE_END = re.compile(r"""[.!?]["”’')\]]*\s+(?=[^a-z\d(])|[。！？]""")


class Quote(NamedTuple):
    """`id` is the document's, and is empty where the corpus keeps none."""

    id: str
    text: str


def quote_at(corpus: Corpus, place: int) -> Quote:
    """The sentence that holds the token at this place, shortened if it is long."""
    offsets, tokens = corpus.offsets, corpus.columns["tokens"]
    sentence = int(np.searchsorted(offsets, place, "right")) - 1
    if corpus.facts.documents is None:
        id, sentences = "", range(sentence, sentence + 1)
        text = " ".join(corpus.types[token] for token in tokens[slice(*offsets[sentence : sentence + 2])]).replace(
            "_", " "
        )
    else:
        id, passage = corpus.documents.passage_with(sentence)
        text, sentences = passage.text, passage.sentences
    first, stop = offsets[sentences.start], offsets[sentences.stop]
    pattern = r"[\W_]*".join(
        map(re.escape, re.findall(r"[^\W_]+", corpus.types[tokens[place]]) or [corpus.types[tokens[place]]])
    )
    found = [each.span() for each in re.finditer(rf"(?<![a-z]){pattern}(?![a-z])", text, re.IGNORECASE)]
    # Of several occurrences, the one that is as far into the text as the token is into its words.
    expected = len(text) * (place - first) // (stop - first)
    start, end = min(found, key=lambda span: abs(span[0] - expected), default=(expected, expected))
    return Quote(id, sentence_around(text, start, end))


def sentence_around(text: str, start: int, end: int) -> str:
    """The sentence that holds `text[start:end]`, cut at a space where it runs on for long."""
    left, right = max(0, start - _CHARACTERS_AROUND), end + _CHARACTERS_AROUND
    ends_before, end_after = list(_SENTENCE_END.finditer(text, left, start + 1)), _SENTENCE_END.search(text, end, right)
    before = text[ends_before[-1].end() if ends_before else left : start]
    after = text[end : end_after.end() if end_after else right]
    before = "… " + before.split(" ", 1)[-1] if left and not ends_before else before
    after = after.rsplit(" ", 1)[0] + " …" if right < len(text) and not end_after else after
    return " ".join((before + text[start:end] + after).split())
