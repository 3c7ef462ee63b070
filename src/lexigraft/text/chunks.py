"""Cutting many distinct chunks, the runs of characters between spaces, into tokens."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraft.text.token_rules import sentence_ends, takes_a_stop
from lexigraft.text.tokenizer import Tokenizer

# Most chunks are a plain word in a frame of marks, and the rules cut a frame alike whatever its word.
_FRAMED = r"""^(?P<opening>[("\[]*)(?P<word>[A-Za-z0-9]+(?:-[A-Za-z0-9]+)*)(?P<closing>[,.;:!?)"\]]*)$"""
_ANY_WORD, _ANY_ABBREVIATION = "x", "X"


class CutChunks(NamedTuple):
    """The tokens of all chunks in a row, whether a sentence ends after each, and how many each chunk has."""

    tokens: Any
    ends: np.ndarray
    sizes: np.ndarray


def cut_chunks(chunks: Any, tokenizer: Tokenizer) -> CutChunks:
    """`chunks` is an Arrow array. Each distinct frame is cut once, and Arrow puts the words back."""
    opening, words, closing = pc.extract_regex(chunks, _FRAMED).flatten()
    stand_ins = _stand_ins(words, closing, tokenizer.language)
    frames = pc.binary_join_element_wise(opening, stand_ins, closing, pa.scalar("", chunks.type))
    distinct = pc.coalesce(frames, chunks).dictionary_encode()
    cut, frame_ids = _cut_each(distinct.dictionary.to_pylist(), tokenizer), distinct.indices.to_numpy()
    places, sizes = places_of_tokens(cut.sizes, frame_ids), cut.sizes[frame_ids]
    tokens, owners = cut.tokens.take(places), np.repeat(np.arange(len(chunks)), sizes)
    is_word = pc.is_in(tokens, pa.array([_ANY_WORD, _ANY_ABBREVIATION], chunks.type))
    return CutChunks(pc.if_else(is_word, pc.coalesce(words.take(owners), tokens), tokens), cut.ends[places], sizes)


def places_of_tokens(sizes: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Where the tokens of the `chosen` chunks lie among those of all, which have these `sizes`."""
    chosen_sizes = sizes[chosen]
    shifts = np.cumsum(sizes)[chosen] - np.cumsum(chosen_sizes)
    return np.asarray(np.arange(chosen_sizes.sum()) + np.repeat(shifts, chosen_sizes))


def _stand_ins(words: Any, closing: Any, language: str) -> Any:
    stopped = pc.indices_nonzero(pc.starts_with(closing, ".")).to_numpy()
    abbreviated = np.zeros(len(words), np.int8)
    abbreviated[stopped] = [takes_a_stop(word, language) for word in words.take(stopped).to_pylist()]
    return pa.array([_ANY_WORD, _ANY_ABBREVIATION], words.type).take(abbreviated)


def _cut_each(chunks: list[str], tokenizer: Tokenizer) -> CutChunks:
    tokens: list[str] = []
    ends: list[bool] = []
    sizes: list[int] = []
    for chunk in chunks:
        own = tokenizer.cut(chunk)
        tokens += own
        ends += sentence_ends(own, tokenizer.language)
        sizes.append(len(own))
    return CutChunks(pa.array(tokens, pa.large_string()), np.array(ends, bool), np.array(sizes, np.int32))
