"""Tokenising many distinct chunks at once. A chunk is a run of characters between spaces."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraft.text.token_rules import sentence_ends, takes_full_stop
from lexigraft.text.tokenizer import Tokenizer

# Most chunks are a plain word in a frame of punctuation, and a frame is tokenised in the same way for any word.
# Plain letters are the Latin, Greek and Cyrillic ones that no language normalises to another code point.
_PLAIN = "[0-9A-Za-zÀ-ÖØ-öø-ıĴ-ľŁ-ŝŠšŤ-žΆΈ-ΊΌΎ-ΡΣ-ώЀ-џҐ-ӿ]+"
_WORD = rf"{_PLAIN}(?:-{_PLAIN})*|[0-9]+(?:[.,:][0-9]+)+"
_OPENING, _CLOSING = r"""[("\[$“«]*""", r"""[,.;:!?)"\]%”»]*"""
_POSSESSIVES = {"en": "(?:['’]s?)?"}
_ANY_WORD, _ANY_ABBREVIATION = "x", "X"


class CutChunks(NamedTuple):
    """The concatenated `tokens` of some chunks, whether a sentence `ends` after each, and each chunk's token count."""

    tokens: Any
    ends: np.ndarray
    sizes: np.ndarray


def cut_chunks(chunks: Any, tokenizer: Tokenizer) -> CutChunks:
    """Tokenise each chunk of an Arrow string array, and mark where sentences end.

    For speed, the word of each chunk is replaced by a placeholder, so that each distinct frame of punctuation is
    tokenised only once. Arrow then puts the words back.
    """
    opening, words, closing = _split_frames(chunks, tokenizer.language)
    stand_ins = _word_placeholders(words, closing, tokenizer.language)
    frames = pc.binary_join_element_wise(opening, stand_ins, closing, pa.scalar("", chunks.type))
    distinct = pc.coalesce(frames, chunks).dictionary_encode()
    cut = _cut_each(distinct.dictionary.to_pylist(), tokenizer)
    places, offsets = gather_runs(np.arange(len(cut.ends)), cut.sizes, distinct.indices)
    sizes = np.diff(offsets)
    tokens, owners = cut.tokens.take(places), np.repeat(np.arange(len(chunks)), sizes)
    is_word = pc.is_in(tokens, pa.array([_ANY_WORD, _ANY_ABBREVIATION], chunks.type))
    return CutChunks(pc.if_else(is_word, pc.coalesce(words.take(owners), tokens), tokens), cut.ends[places], sizes)


def gather_runs(values: np.ndarray, sizes: np.ndarray, chosen: Any) -> tuple[np.ndarray, np.ndarray]:
    """Gather variable-length runs from `values`, which is a concatenation of runs of these `sizes`.

    Return the runs with the indices `chosen`, concatenated, and the offsets of their boundaries.
    """
    taken = pa.ListArray.from_arrays(np.append(0, np.cumsum(sizes)).astype(np.int32), values).take(chosen)
    return taken.values.to_numpy(), taken.offsets.to_numpy()


def _split_frames(chunks: Any, language: str) -> list[Any]:
    """Split each chunk into its opening punctuation, its word and its closing punctuation, as three Arrow arrays.

    All three are null for a chunk that has another form.
    """
    framed = f"^(?P<opening>{_OPENING})(?P<word>{_WORD})(?P<closing>{_POSSESSIVES.get(language, '')}{_CLOSING})$"
    is_bare, nothing = pc.ascii_is_alnum(chunks), pa.scalar("", chunks.type)  # The pattern is slow, and skips these.
    parts = pc.extract_regex(pc.if_else(is_bare, None, chunks), framed).flatten()
    return [pc.if_else(is_bare, bare, part) for bare, part in zip((nothing, chunks, nothing), parts)]


def _word_placeholders(words: Any, closing: Any, language: str) -> Any:
    """Return a placeholder for each word: `X` for an abbreviation before a full stop, and otherwise `x`."""
    stopped = pc.indices_nonzero(pc.starts_with(closing, ".")).to_numpy()
    abbreviated = np.zeros(len(words), np.int8)
    abbreviated[stopped] = [takes_full_stop(word, language) for word in words.take(stopped).to_pylist()]
    return pa.array([_ANY_WORD, _ANY_ABBREVIATION], words.type).take(abbreviated)


def _cut_each(chunks: list[str], tokenizer: Tokenizer) -> CutChunks:
    """Tokenise the chunks one by one in Python, and mark where sentences end."""
    tokens: list[str] = []
    ends: list[bool] = []
    sizes: list[int] = []
    for chunk in chunks:
        own = tokenizer.cut(chunk)
        tokens += own
        ends += sentence_ends(own, tokenizer.language)
        sizes.append(len(own))
    return CutChunks(pa.array(tokens, pa.large_string()), np.array(ends, bool), np.array(sizes, np.int32))
