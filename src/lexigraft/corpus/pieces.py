"""A corpus in pieces of whole sentences, so that work on it takes bounded memory."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.text.term_matching import going_on

_WORDS_IN_A_PIECE = 1 << 22
_WORDS_IN_A_STRETCH = 1 << 15


@dataclass(frozen=True)
class Piece:
    """The `columns` of some sentences. `is_first` says of each sentence whether it is the first of its copies."""

    columns: dict[str, np.ndarray]
    lengths: np.ndarray
    is_first: np.ndarray

    @property
    def tokens(self) -> np.ndarray:
        return self.columns["tokens"]

    def goes_on(self) -> np.ndarray:
        return going_on(self.lengths)

    def paused(self) -> np.ndarray:
        """For each token, whether punctuation followed it."""
        return self.columns["pauses"].view(bool) if "pauses" in self.columns else np.zeros(len(self.tokens), bool)

    def outside_repeats(self) -> np.ndarray:
        """For each token, whether its sentence is the first of its copies."""
        return np.repeat(self.is_first, self.lengths)


def whole_of(corpus: Corpus) -> Piece:
    return _piece(corpus, 0, len(corpus))


def pieces_of(corpus: Corpus) -> list[Piece]:
    """The whole corpus in order. The columns are views of its file."""
    return [_piece(corpus, *bounds) for bounds in _bounds(corpus, _WORDS_IN_A_PIECE)]


def even_sample(corpus: Corpus, most_words: int) -> Piece:
    """The whole corpus or, if it is larger, about `most_words` in short stretches from all over it."""
    if corpus.word_count <= most_words:
        return whole_of(corpus)
    bounds = _bounds(corpus, _WORDS_IN_A_STRETCH)
    chosen = np.linspace(0, len(bounds) - 1, max(1, len(bounds) * most_words // corpus.word_count)).astype(int)
    stretches = [_piece(corpus, *bounds[number]) for number in chosen]
    return Piece(
        {name: np.concatenate([each.columns[name] for each in stretches]) for name in corpus.columns},
        np.concatenate([each.lengths for each in stretches]),
        np.concatenate([each.is_first for each in stretches]),
    )


def _bounds(corpus: Corpus, words: int) -> list[tuple[int, int]]:
    firsts = np.searchsorted(corpus.offsets, np.arange(0, corpus.word_count, words))
    return list(pairwise(np.unique(np.append(firsts, len(corpus))).tolist()))


def _piece(corpus: Corpus, first: int, stop: int) -> Piece:
    offsets, repeated = corpus.offsets[first : stop + 1], corpus.repeats[0]
    is_first = np.ones(stop - first, bool)
    is_first[repeated[slice(*np.searchsorted(repeated, [first, stop]))] - first] = False
    columns = {name: column[offsets[0] : offsets[-1]] for name, column in corpus.columns.items()}
    return Piece(columns, np.diff(offsets).astype(np.int32), is_first)
