"""The rules by which gensim's `min_count`, `max_vocab_size`, `max_final_vocab` and `trim_rule` drop words."""

from collections import Counter
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from lexigraft.compat.sentences import Sentences

TrimRule = Callable[[Any, int, int], int] | None
# The values that a trim rule returns. With any but the last two, `min_count` decides.
RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = range(3)
_VERDICTS = {RULE_DISCARD: False, RULE_KEEP: True}


def is_kept(word: Any, count: int, min_count: int, rule: TrimRule) -> bool:
    """Return whether a word stays in the vocabulary: as the trim `rule` says, or else if it reaches `min_count`."""
    usual = count >= min_count
    return _VERDICTS.get(rule(word, count, min_count), usual) if rule else usual


def count_words(sentences: Sentences, most_types: int | None, rule: TrimRule) -> dict[Any, int]:
    """Count each word in the sentences.

    Whenever more than `most_types` distinct words are held, those below a threshold are dropped, and the threshold
    rises by one. This is gensim's `max_vocab_size`.
    """
    types = sentences.types
    if not most_types or len(types) <= most_types:
        return dict(zip(types, np.bincount(sentences.tokens, minlength=len(types)).tolist()))
    counts: Counter[int] = Counter()
    threshold = 1
    for start, stop in pairwise(sentences.offsets.tolist()):
        counts.update(sentences.tokens[start:stop].tolist())
        if len(counts) > most_types:
            counts = Counter(
                {word: seen for word, seen in counts.items() if is_kept(types[word], seen, threshold, rule)}
            )
            threshold += 1
    return {types[word]: seen for word, seen in counts.items()}


def effective_min_count(counts: Mapping[Any, int], min_count: int, most_words: int | None) -> int:
    """Return the lowest count threshold, at least `min_count`, that keeps at most `most_words` words."""
    if most_words is None or len(counts) <= most_words:
        return min_count
    return max(min_count, sorted(counts.values(), reverse=True)[most_words] + 1)
