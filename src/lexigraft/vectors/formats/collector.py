"""The accumulator into which the readers of vector files stream their rows."""

from collections.abc import Iterable

import numpy as np

from lexigraft.console import Tally
from lexigraft.errors import require
from lexigraft.io import limits
from lexigraft.io.lines import normalize_nfc
from lexigraft.vectors.vectors import Vectors, require_finite


class Collector:
    """An accumulator of a file's rows, which keeps the first `limit` or those in `vocabulary`, without duplicates.

    Memory grows with the rows kept, and is never allocated from what a header claims.
    """

    def __init__(self, name: str, limit: int | None, vocabulary: Iterable[str] | None) -> None:
        """Validate `limit`, and normalise `vocabulary` so that it matches in any case. `name` is used in errors."""
        require(limit is None or limit > 0, f"limit must be at least 1, not {limit}.")
        self.name = name
        self.seen = 0
        self._limit = limit
        self._wanted = None if vocabulary is None else {normalize_nfc(word).casefold() for word in vocabulary}
        self._words: dict[str, None] = {}
        self._values = bytearray()
        self._dim = 0
        self._repeats = Tally("repeated keys, of which the first was kept")

    @property
    def full(self) -> bool:
        """Return whether `limit` records have been seen, so that reading can stop."""
        return self._limit is not None and self.seen >= self._limit

    def records_to_read(self, declared: int) -> int:
        """Return how many of the `declared` records will be read, given the limit."""
        return min(declared, self._limit or declared)

    def stop_after(self, count: int) -> None:
        """Lower the limit to `count` records, unless it is already lower."""
        self._limit = min(count, self._limit or count)

    def select(self, words: list[str]) -> list[int]:
        """Register the next records' keys, and return the positions of those to keep. Pass their rows to `add`."""
        if self._limit is not None:
            words = words[: self._limit - self.seen]
        kept = []
        for position, word in enumerate(words):
            if word in self._words:
                self._repeats.add(repr(word))
            elif self._wanted is None or normalize_nfc(word).casefold() in self._wanted:
                self._words[word] = None
                kept.append(position)
        longest = limits.MAX_TOKEN_LENGTH
        require(
            max(map(len, words), default=0) <= longest,
            f"{self.name}: a key is over {longest:,} characters. "
            "The file is probably damaged, or is not a vector file.",
        )
        self.seen += len(words)
        return kept

    def add(self, words: list[str], rows: np.ndarray) -> None:
        """Append the rows of the words that `select` kept, as float32. NaN or infinity raises `LexigraftError`."""
        with np.errstate(over="ignore"):
            rows = np.ascontiguousarray(rows, np.float32)
        require_finite(words, rows, self.name)
        self._dim = rows.shape[1]
        # A bytearray grows in place, where joining blocks at the end would double the peak.
        self._values += rows.data

    def add_block(self, words: list[str], rows: np.ndarray) -> None:
        """Select the wanted records from a block of keys and rows, and append their rows."""
        if kept := self.select(words):
            self.add([words[i] for i in kept], rows if len(kept) == len(rows) else rows[kept])

    def check_count(self, declared: int | None) -> None:
        """Raise `LexigraftError` if the record count differs from the header's, unless the limit was reached."""
        require(
            declared is None or self.seen == declared or (self.full and self.seen < declared),
            f"{self.name}: the header says {declared or 0:,} vectors, but the file holds {self.seen:,}. "
            "Copy the file again if it was cut short, or correct the count in its first line.",
        )

    def vectors(self) -> Vectors:
        """Return the collected rows as `Vectors`, and warn of repeated keys. An empty result raises an error."""
        require(self.seen, f"{self.name} holds no vectors.")
        require(self._words, f"{self.name} has none of the requested words. Check their spelling and language.")
        self._repeats.warn(self.name)
        return Vectors(self._words, np.frombuffer(self._values, np.float32).reshape(-1, self._dim))


def check_dimensions(dim: int, name: str) -> None:
    """Raise `LexigraftError`, prefixed with `name`, unless `dim` is from 1 to the supported maximum."""
    most = limits.MAX_DIMENSIONS
    require(1 <= dim <= most, f"{name}: {dim:,} dimensions is outside the limits of 1 to {most:,}.")
