"""Cutting many distinct chunks, the runs of characters between spaces, into tokens."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraft.text.token_rules import sentence_ends, takes_a_stop
from lexigraft.text.tokenizer import Tokenizer

# Most chunks are a plain word in a frame of marks, and the rules cut a frame alike whatever its word.
# Plain are the Latin, Greek and Cyrillic letters that no language writes with another code point.
_PLAIN = "[0-9A-Za-zÀ-ÖØ-öø-ıĴ-ľŁ-ŝŠšŤ-žΆΈ-ΊΌΎ-ΡΣ-ώЀ-џҐ-ӿ]+"
_WORD = rf"{_PLAIN}(?:-{_PLAIN})*|[0-9]+(?:[.,:][0-9]+)+"
_OPENING, _CLOSING = r"""[("\[$“«]*""", r"""[,.;:!?)"\]%”»]*"""
_POSSESSIVES = {"en": "(?:['’]s?)?"}
_ANY_WORD, _ANY_ABBREVIATION = "x", "X"


class CutChunks(NamedTuple):
    """The tokens of all chunks in a row, whether a sentence ends after each, and how many each chunk has."""

    tokens: Any
    ends: np.ndarray
    sizes: np.ndarray


def cut_chunks(chunks: Any, tokenizer: Tokenizer) -> CutChunks:
    """`chunks` is an Arrow array. Each distinct frame is cut once, and Arrow puts the words back."""
    opening, words, closing = _frames_apart(chunks, tokenizer.language)
    stand_ins = _stand_ins(words, closing, tokenizer.language)
    frames = pc.binary_join_element_wise(opening, stand_ins, closing, pa.scalar("", chunks.type))
    distinct = pc.coalesce(frames, chunks).dictionary_encode()
    cut = _cut_each(distinct.dictionary.to_pylist(), tokenizer)
    places, offsets = runs_of(np.arange(len(cut.ends)), cut.sizes, distinct.indices)
    sizes = np.diff(offsets)
    tokens, owners = cut.tokens.take(places), np.repeat(np.arange(len(chunks)), sizes)
    is_word = pc.is_in(tokens, pa.array([_ANY_WORD, _ANY_ABBREVIATION], chunks.type))
    return CutChunks(pc.if_else(is_word, pc.coalesce(words.take(owners), tokens), tokens), cut.ends[places], sizes)


def runs_of(values: np.ndarray, sizes: np.ndarray, chosen: Any) -> tuple[np.ndarray, np.ndarray]:
    """`values` lie in runs of these `sizes`. Returns the `chosen` runs in a row, and the offsets of their bounds."""
    taken = pa.ListArray.from_arrays(np.append(0, np.cumsum(sizes)).astype(np.int32), values).take(chosen)
    return taken.values.to_numpy(), taken.offsets.to_numpy()


def _frames_apart(chunks: Any, language: str) -> list[Any]:
    """The opening marks, the word and the closing marks of each chunk, which are null where it has another form."""
    framed = f"^(?P<opening>{_OPENING})(?P<word>{_WORD})(?P<closing>{_POSSESSIVES.get(language, '')}{_CLOSING})$"
    is_bare, nothing = pc.ascii_is_alnum(chunks), pa.scalar("", chunks.type)  # The pattern is slow, and skips these.
    parts = pc.extract_regex(pc.if_else(is_bare, None, chunks), framed).flatten()
    return [pc.if_else(is_bare, bare, part) for bare, part in zip((nothing, chunks, nothing), parts)]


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
