"""Finding repeated sentences and documents by their hashes, in bounded memory."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_BASE = np.uint64(0x9E3779B97F4A7C15)
_HASHES_AT_ONCE = 1 << 22


def sentence_hashes(tokens: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each sentence's ids. No sentence may be empty."""
    if not len(lengths):
        return np.zeros(0, np.uint64)
    starts = np.cumsum(lengths) - lengths
    places = np.arange(len(tokens), dtype=np.int32) - np.repeat(starts.astype(np.int32), lengths)
    values = _mixed(np.arange(1, tokens.max() + 2, dtype=np.uint64))[tokens]
    values *= np.cumprod(np.full(lengths.max(), _BASE))[places]
    return _mixed(np.add.reduceat(values, starts))


def find_repeats(hashes: np.ndarray) -> np.ndarray:
    """Two rows: the places of the later copies, in order, and of the first copy of each. A hash of 0 has no copies."""
    passes, found = len(hashes) // _HASHES_AT_ONCE + 1, []
    for remainder in range(passes):
        starts = range(0, len(hashes), _HASHES_AT_ONCE)
        own = [
            start + np.flatnonzero(hashes[start : start + _HASHES_AT_ONCE] % np.uint64(passes) == remainder)
            for start in starts
        ]
        places = np.concatenate([np.zeros(0, np.int64), *own])
        values = hashes[places]
        in_order = np.sort(values)
        recurring = pa.array(in_order[1:][in_order[1:] == in_order[:-1]])
        places = places[pc.is_in(pa.array(values), recurring).to_numpy(zero_copy_only=False) & (values != 0)]
        _, firsts, groups = np.unique(hashes[places], return_index=True, return_inverse=True)
        pairs = np.stack([places, places[firsts][groups]])
        found.append(pairs[:, pairs[0] != pairs[1]])
    repeats = np.hstack(found)
    return repeats[:, np.argsort(repeats[0])]


def _mixed(values: np.ndarray) -> np.ndarray:
    """SplitMix64's last step (Steele et al. 2014), after which sums of different values do not agree."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(values ^ (values >> np.uint64(31)))
