"""Cutting raw text into sentences and tokens, with spaCy's rules for its language."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from lexigraft.errors import LexigraftError


class OneSentence(str):
    """Text that its source marks as exactly one sentence."""

    __slots__ = ()


class Tokens(NamedTuple):
    """Sentences as flat arrays. `ids` are positions in `types`, and `lengths` has an entry for each sentence."""

    types: list[str]
    ids: np.ndarray
    lengths: np.ndarray


@cache
def _splitter(language: str) -> Any:
    import spacy

    try:
        nlp = spacy.blank(language)
    except ImportError as error:
        raise LexigraftError(
            f"spaCy cannot tokenise the language {language!r} here. Use a code such as en or de, or xx for "
            f"any language written with spaces. spaCy says: {error}"
        ) from None
    nlp.add_pipe("sentencizer")
    nlp.max_length = 1 << 30  # The limit guards the parser's memory, and this pipeline has no parser.
    if hasattr(nlp.tokenizer, "max_cache_size"):
        nlp.tokenizer.max_cache_size = 1_000_000
    return nlp


def split_sentences(passages: Iterable[str], language: str) -> Tokens:
    nlp = _splitter(language)
    rows = []
    for passage in passages:
        doc = nlp(" ".join(passage.split()))
        if len(doc):
            rows.append(doc.to_array(["ORTH", "SENT_START"]))
            if isinstance(passage, OneSentence):
                rows[-1][1:, 1] = 0
    if not rows:
        return Tokens([], np.zeros(0, np.int32), np.zeros(0, np.int64))
    orths, opens = np.concatenate(rows).T
    hashes, tokens = np.unique(orths, return_inverse=True)
    lengths = np.diff(np.flatnonzero(opens == 1), append=len(opens))
    return Tokens([nlp.vocab.strings[key] for key in hashes.tolist()], tokens.astype(np.int32), lengths)
