"""Seeded random numbers and shuffles that need no state, so that any batch can be made on its own.

A stored corpus's split is defined by `permute`, so its results must never change.
"""

import numpy as np
from numba import uint64

from lexigraft.compiling import compiled


def derive_seed(*parts: int) -> int:
    """Combine several integers, such as the run's seed, the epoch and the batch, into one 62-bit seed."""
    return int(np.random.SeedSequence([len(parts), *parts]).generate_state(1, np.uint64)[0] >> np.uint64(2))


@compiled(inline="always")
def random_bits(seed: int, counter: int) -> int:
    """Return 64 random bits: the value at position `counter` in the SplitMix64 sequence of `seed`."""
    bits = uint64(seed) + (uint64(counter) + uint64(1)) * uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    return bits ^ (bits >> uint64(31))


@compiled(inline="always")
def random_below(bits: int, bound: int) -> int:
    """Map the upper 32 of the random `bits` to an integer in `[0, bound)`."""
    return np.int64(((uint64(bits) >> uint64(32)) * uint64(bound)) >> uint64(32))  # type: ignore[return-value]


@compiled(inline="always")
def random_fraction(bits: int) -> float:
    """Map the lowest 24 of the random `bits` to a float in `[0, 1)`."""
    return np.float32(np.int32(uint64(bits) & uint64(0xFFFFFF))) * np.float32(2.0**-24)  # type: ignore[return-value]


@compiled(nogil=True)
def permute(places: np.ndarray, size: int, seed: int) -> np.ndarray:
    """Return the position to which a seeded shuffle of `size` items moves each index in `places`.

    It uses a Feistel network, so the whole permutation is never stored.
    """
    half = 1
    while 1 << (2 * half) < size:
        half += 1
    mask = (1 << half) - 1
    shuffled = np.empty(len(places), np.int64)
    for index in range(len(places)):
        value = places[index]
        while True:
            left, right = value >> half, value & mask
            for step in range(4):
                left, right = right, left ^ np.int64(random_bits(seed, right * 4 + step) & uint64(mask))
            value = (left << half) | right
            if value < size:
                break
        shuffled[index] = value
    return shuffled
