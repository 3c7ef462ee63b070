"""Cutting many passages of raw text into sentences and tokens at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexigraft.text.chunks import cut_chunks, places_of_tokens
from lexigraft.text.segmenters import SEGMENTED
from lexigraft.text.spaces import split_at_spaces
from lexigraft.text.tokenizer import Tokenizer


class OneSentence(str):
    """Text that its source marks as exactly one sentence."""

    __slots__ = ()


class Tokens(NamedTuple):
    """Sentences as flat arrays. `ids` are positions in `types`. Each sentence has a length and a passage's number."""

    types: list[str]
    ids: np.ndarray
    lengths: np.ndarray
    passages: np.ndarray


def split_sentences(passages: Sequence[str], tokenizer: Tokenizer) -> Tokens:
    if tokenizer.splitter == "whitespace":
        return _split_on_whitespace(passages)
    return _split_with_spacy(passages, tokenizer) if needs_spacy(tokenizer) else _split_by_rules(passages, tokenizer)


def needs_spacy(tokenizer: Tokenizer) -> bool:
    return tokenizer.splitter == "spacy" or (tokenizer.splitter == "terms" and tokenizer.language in SEGMENTED)


def _split_on_whitespace(lines: Sequence[str]) -> Tokens:
    chunks, lengths = split_at_spaces(lines)
    return Tokens(chunks.dictionary.to_pylist(), chunks.indices.to_numpy(), lengths, np.arange(len(lengths)))


def _split_by_rules(passages: Sequence[str], tokenizer: Tokenizer) -> Tokens:
    """Each distinct chunk between spaces is cut once, and its tokens are copied to all its places."""
    chunks, chunk_counts = split_at_spaces(passages)
    cut, chunk_ids = cut_chunks(chunks.dictionary, tokenizer), chunks.indices.to_numpy()
    tokens, places = cut.tokens.dictionary_encode(), places_of_tokens(cut.sizes, chunk_ids)
    passage_ends = np.append(0, np.cumsum(cut.sizes[chunk_ids]))[np.cumsum(chunk_counts)]
    whole = np.repeat(
        np.array([isinstance(each, OneSentence) for each in passages], bool), np.diff(passage_ends, prepend=0)
    )
    inner_ends = np.flatnonzero(cut.ends[places] & ~whole) + 1
    bounds = np.union1d(inner_ends, np.append(passage_ends, 0))
    numbers = np.searchsorted(passage_ends, bounds[1:])
    return Tokens(tokens.dictionary.to_pylist(), tokens.indices.to_numpy()[places], np.diff(bounds), numbers)


def _split_with_spacy(passages: Sequence[str], tokenizer: Tokenizer) -> Tokens:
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
