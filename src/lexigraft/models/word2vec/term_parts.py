"""Reading a term of several words now whole and now as its parts."""

import numpy as np

from lexigraft.compiling import compiled
from lexigraft.corpus.corpus import Corpus
from lexigraft.randomness import below, fraction, random_bits
from lexigraft.text.vocabulary import MOST_TERM_WORDS

_PERCENT_APART = 50


@compiled(nogil=True)
def keep_words_and_terms(
    tokens: np.ndarray, offsets: np.ndarray, sentences: np.ndarray, keep: np.ndarray, seed: int, parts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Like `keep_words`, but a term is often read as its parts, so that those are trained in its contexts too.

    `parts` has a row for each entry of `keep`, filled up with -1.
    """
    size = 0
    for sentence in sentences:
        size += MOST_TERM_WORDS * (offsets[sentence + 1] - offsets[sentence])
    words, places = np.empty(size + 1, np.int32), np.empty(size + 1, np.int64)
    ends, waiting = np.empty(len(sentences), np.int64), np.empty(MOST_TERM_WORDS, np.int64)
    kept = draws = 0
    for number, sentence in enumerate(sentences):
        for place in range(offsets[sentence], offsets[sentence + 1]):
            waiting[0], depth = min(tokens[place], len(keep) - 1), 1
            while depth:
                depth -= 1
                draws += 1
                word, bits = waiting[depth], random_bits(seed, draws)
                if parts[word, 0] >= 0 and below(bits, 100) < _PERCENT_APART:
                    for column in range(MOST_TERM_WORDS - 1, -1, -1):
                        if parts[word, column] >= 0 and depth < MOST_TERM_WORDS:
                            waiting[depth] = parts[word, column]
                            depth += 1
                else:
                    words[kept], places[kept] = word, place
                    kept += fraction(bits) < keep[word]
        ends[number] = kept
    return words[:kept], places[:kept], ends


def parts_table(corpus: Corpus) -> np.ndarray:
    """The rows of each term's parts. The last row stands for every word outside the vocabulary."""
    outside = len(corpus.words)
    rows = {word: row for row, word in enumerate(corpus.words)}
    table = np.full((outside + 1, MOST_TERM_WORDS), -1, np.int32)
    for term in corpus.terms:
        if term.key in rows:
            table[rows[term.key], : len(term.parts)] = [rows.get(part, outside) for part in term.parts]
    return table
