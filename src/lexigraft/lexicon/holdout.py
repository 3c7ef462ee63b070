"""Keeping benchmarks out of a lexicon, and counting what it still holds of them."""

from collections.abc import Iterable

import numpy as np

from lexigraft.io.sources import PathLike
from lexigraft.io.word_pairs import WordPairs, read_benchmarks
from lexigraft.lexicon.coverage import check_usable
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.load import joined_lexicon
from lexigraft.text.tokenizer import lexicon_key
from lexigraft.text.vocabulary import Vocabulary


def hold_out(
    lexicon: Lexicon, pairs_of: Iterable[PathLike], words_of: Iterable[PathLike], others: Iterable[tuple[str, str]] = ()
) -> Lexicon:
    """The lexicon without some benchmarks' pairs and the pairs `others`, and without all the words of `words_of`."""
    whole = read_benchmarks(words_of)
    pairs = [*others, *(pair for each in read_benchmarks(pairs_of) + whole for pair in each.pairs)]
    if not pairs:
        return lexicon
    return lexicon.without(pairs, [word for each in whole for pair in each.pairs for word in pair])


def pairs_held(lexicons: list[Lexicon], benchmark: WordPairs) -> int:
    """How many of a benchmark's pairs any of the lexicons links directly."""
    held = np.zeros(len(benchmark.pairs), bool)
    for lexicon in lexicons:
        numbers = [[lexicon.number_of(lexicon_key(word)) for word in pair] for pair in benchmark.pairs]
        size, links = len(lexicon.keys), lexicon.links
        codes = [-1 if a is None or b is None else min(a, b) * size + max(a, b) for a, b in numbers]
        low, high = np.minimum(links.firsts, links.seconds), np.maximum(links.firsts, links.seconds)
        held |= np.isin(codes, low.astype(np.int64) * size + high)
    return int(held.sum())


def synonyms_and_antonyms(
    lexicons: list[Lexicon], vocabulary: Vocabulary, pairs_of: Iterable[PathLike], words_of: Iterable[PathLike]
) -> Lexicon:
    """What the published methods use of some lexicons, each of which must fit the vocabulary."""
    for lexicon in lexicons:
        check_usable(lexicon, vocabulary)
    return hold_out(joined_lexicon([each.only("synonyms", "antonyms") for each in lexicons]), pairs_of, words_of)
