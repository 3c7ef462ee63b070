"""A compiled tokeniser that splits lines at spaces and gives each word an id, without a string for each token."""

from collections.abc import Sequence

import numpy as np

from lexigraft.compiling import compiled

_SPACE, _LINE_END = 32, 10
_FNV_BASIS, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)


def number_words(lines: Sequence[str]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Split lines at spaces, and return the distinct words, each token's index among them, and the line lengths.

    The words are in order of first occurrence, and the lengths are in tokens. The lines must contain no white space
    other than spaces.
    """
    text = np.frombuffer("\n".join([*lines, ""]).encode(errors="surrogatepass"), np.uint8)
    most_words = int(np.count_nonzero(text <= _SPACE))
    slots = np.zeros(2 << most_words.bit_length(), np.int32)
    distinct, tokens, lengths = _assign_ids(text, slots, most_words, len(lines))
    return distinct.tobytes().decode(errors="surrogatepass").split(" ")[:-1], tokens, lengths


@compiled(nogil=True)
def _assign_ids(text: np.ndarray, slots: np.ndarray, most_words: int, lines: int) -> tuple[np.ndarray, ...]:
    """Give each word in the UTF-8 bytes `text` an id, and return the distinct words, the ids and the line lengths.

    The distinct words are returned as bytes, with a space after each. `slots` is an empty hash table, in which an entry
    is a word's id plus one.
    """
    distinct, starts = np.empty_like(text), np.zeros(most_words + 1, np.int64)
    tokens, lengths = np.empty(most_words, np.int32), np.zeros(lines, np.int64)
    types = count = line = size = 0
    code = _FNV_BASIS
    for byte in text:
        own = starts[types]
        if byte != _SPACE and byte != _LINE_END:
            distinct[own + size], code, size = byte, (code ^ byte) * _FNV_PRIME, size + 1
            continue
        if size:
            distinct[own + size] = _SPACE
            slot = np.int64(code ^ code >> np.uint64(32)) & (len(slots) - 1)
            while slots[slot] and not _are_equal(distinct, starts[slots[slot] - 1], own, size + 1):
                slot = (slot + 1) & (len(slots) - 1)
            if not slots[slot]:
                types += 1
                slots[slot], starts[types] = types, own + size + 1
            tokens[count] = slots[slot] - 1
            lengths[line] += 1
            count, code, size = count + 1, _FNV_BASIS, 0
        line += byte == _LINE_END
    return distinct[: starts[types]], tokens[:count], lengths


@compiled(inline="always")
def _are_equal(text: np.ndarray, first: int, second: int, size: int) -> bool:
    """Return whether the `size` bytes of `text` at the offsets `first` and `second` are the same."""
    step = 0
    while step < size and text[first + step] == text[second + step]:
        step += 1
    return step == size
