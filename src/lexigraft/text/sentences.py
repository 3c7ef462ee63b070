"""Splitting many passages of raw text into sentences and tokens at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.text.segmenters import SEGMENTED
from lexigraft.text.tokenizer import Tokenizer


class OneSentence(str):
    """Text that its source marks as exactly one sentence."""

    __slots__ = ()


class Tokens(NamedTuple):
    """Tokenised sentences as flat arrays.

    `ids` are indices into `types`. `lengths` and `passages` have each sentence's length and the number of its passage.
    """

    types: list[str]
    ids: np.ndarray
    lengths: np.ndarray
    passages: np.ndarray


def split_sentences(passages: Sequence[str], tokenizer: Tokenizer) -> Tokens:
    """Split the passages into sentences and tokens: at white space, with spaCy or by rules, as the tokeniser says."""
    if tokenizer.splitter == "whitespace":
        return _split_on_whitespace(passages)
    return _split_with_spacy(passages, tokenizer) if needs_spacy(tokenizer) else _split_by_rules(passages, tokenizer)


def needs_spacy(tokenizer: Tokenizer) -> bool:
    """Return whether the tokeniser needs spaCy: because it was asked for, or to segment a script without spaces."""
    return tokenizer.splitter == "spacy" or (tokenizer.splitter == "terms" and tokenizer.language in SEGMENTED)


def _split_on_whitespace(lines: Sequence[str]) -> Tokens:
    """Treat each line as one sentence, and split it into tokens at ASCII white space."""
    from lexigraft.text.spaces import split_at_spaces

    chunks, lengths = split_at_spaces(lines)
    return Tokens(chunks.dictionary.to_pylist(), chunks.indices.to_numpy(), lengths, np.arange(len(lengths)))


def _split_by_rules(passages: Sequence[str], tokenizer: Tokenizer) -> Tokens:
    """Split passages into sentences and tokens by the built-in rules.

    Each distinct chunk between spaces is tokenised once, and its tokens are copied to all its occurrences.
    """
    from lexigraft.text.chunks import cut_chunks, gather_runs
    from lexigraft.text.spaces import split_at_spaces

    chunks, chunk_counts = split_at_spaces(passages)
    cut = cut_chunks(chunks.dictionary, tokenizer)
    tokens = cut.tokens.dictionary_encode()
    # A code's last bit says whether a sentence ends there, so that one copy serves for both.
    codes, offsets = gather_runs(2 * tokens.indices.to_numpy() + cut.ends, cut.sizes, chunks.indices)
    ends, passage_ends = (codes & 1).astype(bool), offsets[np.cumsum(chunk_counts)]
    if any(whole := [isinstance(each, OneSentence) for each in passages]):
        ends &= ~np.repeat(whole, np.diff(passage_ends, prepend=0))
    ends[passage_ends[passage_ends > 0] - 1] = True
    stops = np.flatnonzero(ends) + 1
    numbers = np.searchsorted(passage_ends, stops)
    return Tokens(tokens.dictionary.to_pylist(), codes >> 1, np.diff(stops, prepend=0), numbers)


def _split_with_spacy(passages: Sequence[str], tokenizer: Tokenizer) -> Tokens:
    """Split passages into sentences and tokens with spaCy. A `OneSentence` passage stays one sentence."""
    rows, places, strings = [], [], None
    for place, passage in enumerate(passages):
        for number, doc in enumerate(filter(len, tokenizer.spacy_documents(passage))):
            rows.append(doc.to_array(["ORTH", "SENT_START"]))
            places.append(place)
            strings = doc.vocab.strings
            if isinstance(passage, OneSentence):
                rows[-1][:, 1] = 0
                rows[-1][0, 1] = number == 0
    if strings is None:
        return Tokens([], np.zeros(0, np.int32), *np.zeros((2, 0), np.int64))
    orths, opens = np.concatenate(rows).T
    hashes, tokens = np.unique(orths, return_inverse=True)
    lengths = np.diff(np.flatnonzero(opens == 1), append=len(opens))
    numbers = np.repeat(places, list(map(len, rows)))[opens == 1]
    return Tokens([strings[key] for key in hashes.tolist()], tokens.astype(np.int32), lengths, numbers)
