"""Subsampling of a text's frequent words, and the context windows around the words that remain."""

from typing import NamedTuple

import numpy as np

from lexigraft.compiling import compiled
from lexigraft.corpus.passages import MAX_SENTENCE_LENGTH
from lexigraft.kernels.lanes import prefetch
from lexigraft.kernels.tiles import LINE
from lexigraft.randomness import random_below, random_bits, random_fraction

# The floor of the subsampling threshold, as a count. In a tiny corpus, every word would otherwise count as frequent.
_LOWEST_THRESHOLD = 10
_SENTENCES_AHEAD = 8


class Windows(NamedTuple):
    """A text's pairs in compact form: `words[i]` is paired with the `before[i]` words before it and `after[i]` after
    it.
    """

    words: np.ndarray
    before: np.ndarray
    after: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        """Return the number of contexts in each word's window."""
        return np.asarray(self.before + self.after)

    def pairs(self) -> list[np.ndarray]:
        """List the pairs as three arrays: focus words, contexts, and augmented flags, which are all False."""
        focus = np.repeat(self.words, self.sizes)
        return [focus, _contexts(*self, len(focus)), np.zeros(len(focus), bool)]


def keep_probabilities(counts: np.ndarray, sample: float) -> np.ndarray:
    """Return each word's probability of being kept by word2vec's subsampling, at the threshold `sample`."""
    if not sample:
        return np.ones(len(counts), np.float32)
    ratio = max(sample * counts.sum(), _LOWEST_THRESHOLD) / np.maximum(counts, 1)
    return np.asarray(np.minimum(1, np.sqrt(ratio) + ratio), np.float32)


@compiled(nogil=True)
def keep_words(
    tokens: np.ndarray, offsets: np.ndarray, sentences: np.ndarray, keep: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Subsample the words of the given sentences, keeping each word with its probability in `keep`.

    Return the kept words, their positions in the corpus, and the index among them at which each sentence ends. The last
    entry of `keep` stands for every word outside the vocabulary.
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
            kept += random_fraction(random_bits(seed, place)) < keep[word]
        ends[number] = kept
    return words[:kept], places[:kept], ends


@compiled(nogil=True)
def window_pairs(
    words: np.ndarray, classes: np.ndarray, ends: np.ndarray, window: int, per_pair: bool, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """List the pairs in each word's window, and return their focus words, contexts and focus words' classes.

    Windows stop at the sentence `ends`, and each focus word's pairs are consecutive. A window size from 1 to `window`
    is drawn for each focus word or, with `per_pair`, for each pair.
    """
    most, start = 1, 0
    for end in ends:
        most += (end - start) * min(2 * window, end - start)
        start = end
    focus, context, focus_classes = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.uint8)
    made, start = np.uint64(0), 0
    for end in ends:
        for centre in range(start, end):
            reach = window if per_pair else 1 + random_below(random_bits(seed, centre), window)
            for place in range(max(start, centre - reach), min(end, centre + reach + 1)):
                kept = place != centre
                if per_pair:
                    bits = random_bits(seed, centre * MAX_SENTENCE_LENGTH + place - start)
                    kept &= abs(place - centre) <= 1 + random_below(bits, window)
                # Always write the pair, and advance only if it is kept, since a branch here is unpredictable.
                focus[made], context[made], focus_classes[made] = (
                    words[centre],
                    words[np.uint64(place)],
                    classes[centre],
                )
                made += np.uint64(kept)
        start = end
    return focus[:made], context[:made], focus_classes[:made]


@compiled(nogil=True)
def draw_windows(words: np.ndarray, ends: np.ndarray, window: int, seed: int, shortest: int = 1) -> Windows:
    """Draw a window size from `shortest` to `window` for each word, and clip the window to the word's sentence.

    These are the windows whose pairs `window_pairs` would list.
    """
    before, after = np.empty(len(words), np.int32), np.empty(len(words), np.int32)
    start = 0
    for end in ends:
        for centre in range(start, end):
            reach = shortest + random_below(random_bits(seed, centre), window + 1 - shortest)
            before[centre], after[centre] = min(reach, centre - start), min(reach, end - 1 - centre)
        start = end
    return Windows(words, before, after)


@compiled(nogil=True)
def _contexts(words: np.ndarray, before: np.ndarray, after: np.ndarray, count: int) -> np.ndarray:
    """Return the `count` context words of all the windows, in order, leaving out each window's centre."""
    contexts, made = np.empty(count + 1, np.int32), np.uint64(0)
    for centre in range(len(words)):
        for place in range(centre - before[centre], centre + after[centre] + 1):
            contexts[made] = words[np.uint64(place)]
            made += np.uint64(place != centre)
    return contexts[:count]
