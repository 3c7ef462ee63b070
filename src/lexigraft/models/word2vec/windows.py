"""Pairs of words that stand near each other in a sentence."""

import numpy as np

from lexigraft.compiling import compiled
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.passages import MAX_SENTENCE_LENGTH
from lexigraft.kernels.lanes import prefetch
from lexigraft.kernels.tiles import LINE
from lexigraft.randomness import below, fraction, random_bits
from lexigraft.text.vocabulary import MOST_TERM_WORDS

# In a tiny corpus every word is frequent by its share, and almost no pair would be left.
_LOWEST_THRESHOLD = 10
_PERCENT_APART = 50
_SENTENCES_AHEAD = 8


def keep_probabilities(counts: np.ndarray, sample: float) -> np.ndarray:
    """word2vec's subsampling of frequent words."""
    if not sample:
        return np.ones(len(counts), np.float32)
    ratio = max(sample * counts.sum(), _LOWEST_THRESHOLD) / np.maximum(counts, 1)
    return np.asarray(np.minimum(1, np.sqrt(ratio) + ratio), np.float32)


@compiled(nogil=True)
def keep_words(
    tokens: np.ndarray, offsets: np.ndarray, sentences: np.ndarray, keep: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The words that survive subsampling, their places in the corpus, and where each sentence's end.

    The last entry of `keep` stands for every word outside the vocabulary.
    """
    size = 0
    for sentence in sentences:
        size += offsets[sentence + 1] - offsets[sentence]
    words, places = np.empty(size + 1, np.int32), np.empty(size + 1, np.int64)
    ends = np.empty(len(sentences), np.int64)
    kept = 0
    for number, sentence in enumerate(sentences):
        # Shuffled sentences lie far apart in memory.
        coming = sentences[min(number + _SENTENCES_AHEAD, len(sentences) - 1)]
        for place in range(offsets[coming], offsets[coming + 1], LINE // tokens.itemsize):
            prefetch(np.int64(tokens.ctypes.data) + tokens.itemsize * place)
        for place in range(offsets[sentence], offsets[sentence + 1]):
            word = min(np.uint32(tokens[place]), np.uint32(len(keep) - 1))
            words[kept], places[kept] = word, place
            kept += fraction(random_bits(seed, place)) < keep[word]
        ends[number] = kept
    return words[:kept], places[:kept], ends


@compiled(nogil=True)
def window_pairs(
    words: np.ndarray, classes: np.ndarray, ends: np.ndarray, window: int, per_pair: bool, seed: int, shortest: int = 1
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Focus words, contexts and the focus words' classes, with each focus word's pairs together.

    A reach from `shortest` to `window` is drawn for each focus word, or one from 1 for each pair.
    """
    most, start = 1, 0
    for end in ends:
        most += (end - start) * min(2 * window, end - start)
        start = end
    focus, context, focus_classes = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.uint8)
    made, start = np.uint64(0), 0
    for end in ends:
        for centre in range(start, end):
            reach = window if per_pair else shortest + below(random_bits(seed, centre), window + 1 - shortest)
            for place in range(max(start, centre - reach), min(end, centre + reach + 1)):
                kept = place != centre
                if per_pair:
                    bits = random_bits(seed, centre * MAX_SENTENCE_LENGTH + place - start)
                    kept &= abs(place - centre) <= 1 + below(bits, window)
                # Written either way and kept by the count, since a branch here is unpredictable.
                focus[made], context[made], focus_classes[made] = (
                    words[centre],
                    words[np.uint64(place)],
                    classes[centre],
                )
                made += np.uint64(kept)
        start = end
    return focus[:made], context[:made], focus_classes[:made]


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
