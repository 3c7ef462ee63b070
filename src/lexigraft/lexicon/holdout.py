"""Keeping benchmarks out of a lexicon, and counting what it still holds of them."""

from collections.abc import Iterable

from lexigraft.io.sources import PathLike
from lexigraft.io.word_pairs import WordPairs, read_benchmarks
from lexigraft.lexicon.lexicon import Lexicon


def hold_out(lexicon: Lexicon, pairs_of: Iterable[PathLike], words_of: Iterable[PathLike]) -> Lexicon:
    """The lexicon without some benchmarks' pairs, and without all the words of others."""
    whole = read_benchmarks(words_of)
    pairs = [pair for each in read_benchmarks(pairs_of) + whole for pair in each.pairs]
    if not pairs:
        return lexicon
    return lexicon.without(pairs, [word for each in whole for pair in each.pairs for word in pair])


def pairs_held(lexicons: list[Lexicon], benchmark: WordPairs) -> int:
    """How many of a benchmark's pairs any of the lexicons links directly."""
    return sum(any(lexicon.holds(*pair) for lexicon in lexicons) for pair in benchmark.pairs)
