"""Words in order, with their counts, and the rules by which a typed word finds its row."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from lexigraft.io.lines import composed


class Vocabulary:
    """`counts` is None where the text behind the words is not known."""

    def __init__(self, words: Iterable[str], counts: np.ndarray | None = None) -> None:
        self.words = list(words)
        self.counts = counts

    def __len__(self) -> int:
        return len(self.words)

    def exact(self, word: str) -> int | None:
        index = self._index.get(word)
        return self._accented.get(composed(word)) if index is None and not word.isascii() else index

    @cached_property
    def _index(self) -> dict[str, int]:
        return _first_rows(self.words)

    @cached_property
    def _accented(self) -> dict[str, int]:
        return _first_rows([composed(word) for word in self.words])

    @cached_property
    def _folded(self) -> dict[str, int]:
        return _first_rows([composed(word).casefold() for word in self.words])

    def find(self, word: str) -> int | None:
        """The row of the word as written, else of its lower case, else of its first key in any case.

        A phrase also matches with underscores for its spaces.
        """
        for form in (word, word.replace(" ", "_")) if " " in word else (word,):
            index = self.exact(form)
            if index is None:
                index = self.exact(form.lower())
            if index is None:
                index = self._folded.get(composed(form).casefold())
            if index is not None:
                return index
        return None


def _first_rows(keys: list[str]) -> dict[str, int]:
    return dict(zip(reversed(keys), range(len(keys) - 1, -1, -1)))
