"""Cutting many passages of raw text into sentences and tokens at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraft.text.segmenters import SEGMENTED, spacy_documents
from lexigraft.text.token_rules import sentence_ends
from lexigraft.text.tokenizer import Tokenizer


class OneSentence(str):
    """Text that its source marks as exactly one sentence."""

    __slots__ = ()


class Tokens(NamedTuple):
    """Sentences as flat arrays. `ids` are positions in `types`, and `lengths` has an entry for each sentence."""

    types: list[str]
    ids: np.ndarray
    lengths: np.ndarray


def split_sentences(passages: Sequence[str], tokenizer: Tokenizer) -> Tokens:
    if tokenizer.splitter == "whitespace":
        return _split_on_whitespace(passages)
    return _split_with_spacy(passages, tokenizer) if needs_spacy(tokenizer) else _split_by_rules(passages, tokenizer)


def needs_spacy(tokenizer: Tokenizer) -> bool:
    return tokenizer.splitter == "spacy" or (tokenizer.splitter == "terms" and tokenizer.language in SEGMENTED)


def _split_on_whitespace(lines: Sequence[str]) -> Tokens:
    split = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(pa.array(lines, pa.large_string())))
    encoded = split.flatten().dictionary_encode()
    lengths = np.diff(split.offsets.to_numpy()).astype(np.int64)
    return Tokens(encoded.dictionary.to_pylist(), encoded.indices.to_numpy(), lengths)


def _split_by_rules(passages: Sequence[str], tokenizer: Tokenizer) -> Tokens:
    """Each distinct chunk between spaces is cut once, and its tokens are copied to all its places."""
    chunks = _split_on_whitespace(passages)
    types: dict[str, int] = {}
    ids: list[int] = []
    ends: list[bool] = []
    bounds = [0]
    for chunk in chunks.types:
        if chunk.isalpha():
            ids.append(types.setdefault(chunk, len(types)))
            ends.append(False)
        else:
            tokens = tokenizer.cut(chunk)
            ids += [types.setdefault(token, len(types)) for token in tokens]
            ends += sentence_ends(tokens, tokenizer.language)
        bounds.append(len(ids))
    firsts, sizes = np.array(bounds[:-1], np.int64)[chunks.ids], np.diff(bounds)[chunks.ids]
    before = np.concatenate([[0], np.cumsum(sizes)])
    places = np.arange(before[-1]) + np.repeat(firsts - before[:-1], sizes)
    passage_ends = before[np.cumsum(chunks.lengths)]
    whole = np.repeat(
        np.array([isinstance(each, OneSentence) for each in passages], bool), np.diff(passage_ends, prepend=0)
    )
    inner_ends = np.flatnonzero(np.array(ends, bool)[places] & ~whole) + 1
    lengths = np.diff(np.union1d(inner_ends, np.append(passage_ends, 0)))
    return Tokens(list(types), np.array(ids, np.int32)[places], lengths)


def _split_with_spacy(passages: Sequence[str], tokenizer: Tokenizer) -> Tokens:
    current = tokenizer.word_rules > 1
    rows, strings = [], None
    for passage in passages:
        text = tokenizer.visible(passage) if current else passage
        for number, doc in enumerate(filter(len, spacy_documents(text, tokenizer.language, current))):
            rows.append(doc.to_array(["ORTH", "SENT_START"]))
            strings = doc.vocab.strings
            if isinstance(passage, OneSentence):
                rows[-1][:, 1] = 0
                rows[-1][0, 1] = number == 0
    if strings is None:
        return Tokens([], np.zeros(0, np.int32), np.zeros(0, np.int64))
    orths, opens = np.concatenate(rows).T
    hashes, tokens = np.unique(orths, return_inverse=True)
    lengths = np.diff(np.flatnonzero(opens == 1), append=len(opens))
    return Tokens([strings[key] for key in hashes.tolist()], tokens.astype(np.int32), lengths)
