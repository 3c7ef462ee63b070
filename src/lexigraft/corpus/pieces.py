"""A corpus in pieces of whole sentences, so that work on it takes bounded memory."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.text.term_matching import continuation_mask

_WORDS_IN_A_PIECE = 1 << 22
_WORDS_IN_A_STRETCH = 1 << 15


@dataclass(frozen=True)
class Piece:
    """The per-token `columns` and the `lengths` of some sentences.

    `is_first` has an entry for each sentence, which is false if it repeats an earlier one.
    """

    columns: dict[str, np.ndarray]
    lengths: np.ndarray
    is_first: np.ndarray

    @property
    def tokens(self) -> np.ndarray:
        return self.columns["tokens"]

    def goes_on(self) -> np.ndarray:
        """Return a mask that is true for every token except the last of each sentence."""
        return continuation_mask(self.lengths)

    def paused(self) -> np.ndarray:
        """Return a mask of the tokens that were followed by punctuation."""
        return self.columns["pauses"].view(bool) if "pauses" in self.columns else np.zeros(len(self.tokens), bool)

    def first_copy_mask(self) -> np.ndarray:
        """Return a mask of the tokens whose sentence does not repeat an earlier one."""
        return np.repeat(self.is_first, self.lengths)


def _whole_corpus_piece(corpus: Corpus) -> Piece:
    """Return the whole corpus as one piece."""
    return _slice_piece(corpus, 0, len(corpus))


def split_into_pieces(corpus: Corpus) -> list[Piece]:
    """Split the corpus into consecutive pieces of about four million words. Their columns are views of its file."""
    return [_slice_piece(corpus, *bounds) for bounds in _sentence_ranges(corpus, _WORDS_IN_A_PIECE)]


def even_sample(corpus: Corpus, most_words: int) -> Piece:
    """Return about `most_words` words in short, evenly spaced stretches, or the whole corpus if it is no larger."""
    if corpus.word_count <= most_words:
        return _whole_corpus_piece(corpus)
    bounds = _sentence_ranges(corpus, _WORDS_IN_A_STRETCH)
    chosen = np.linspace(0, len(bounds) - 1, max(1, len(bounds) * most_words // corpus.word_count)).astype(int)
    stretches = [_slice_piece(corpus, *bounds[number]) for number in chosen]
    return Piece(
        {name: np.concatenate([each.columns[name] for each in stretches]) for name in corpus.columns},
        np.concatenate([each.lengths for each in stretches]),
        np.concatenate([each.is_first for each in stretches]),
    )


def _sentence_ranges(corpus: Corpus, words: int) -> list[tuple[int, int]]:
    """Divide the sentences into consecutive (first, stop) ranges of about `words` words each."""
    firsts = np.searchsorted(corpus.offsets, np.arange(0, corpus.word_count, words))
    return list(pairwise(np.unique(np.append(firsts, len(corpus))).tolist()))


def _slice_piece(corpus: Corpus, first: int, stop: int) -> Piece:
    """Return the sentences from `first` up to `stop` as a piece, without copying their columns."""
    offsets, repeated = corpus.offsets[first : stop + 1], corpus.repeats[0]
    is_first = np.ones(stop - first, bool)
    is_first[repeated[slice(*np.searchsorted(repeated, [first, stop]))] - first] = False
    columns = {name: column[offsets[0] : offsets[-1]] for name, column in corpus.columns.items()}
    return Piece(columns, np.diff(offsets).astype(np.int32), is_first)
