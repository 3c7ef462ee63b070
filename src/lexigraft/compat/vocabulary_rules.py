"""Which words gensim's arguments keep."""

from collections import Counter
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from lexigraft.compat.sentences import Sentences

TrimRule = Callable[[Any, int, int], int] | None
# What a rule returns. Any but the last two leaves it to the count.
RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = range(3)
_VERDICTS = {RULE_DISCARD: False, RULE_KEEP: True}


def is_kept(word: Any, count: int, min_count: int, rule: TrimRule) -> bool:
    usual = count >= min_count
    return _VERDICTS.get(rule(word, count, min_count), usual) if rule else usual


def count_words(sentences: Sentences, most_types: int | None, rule: TrimRule) -> dict[Any, int]:
    """Whenever more than `most_types` are counted, the rarest are dropped, by a bar that rises each time."""
    types = sentences.types
    if not most_types or len(types) <= most_types:
        return dict(zip(types, np.bincount(sentences.tokens, minlength=len(types)).tolist()))
    counts: Counter[int] = Counter()
    bar = 1
    for start, stop in pairwise(sentences.offsets.tolist()):
        counts.update(sentences.tokens[start:stop].tolist())
        if len(counts) > most_types:
            counts = Counter({word: seen for word, seen in counts.items() if is_kept(types[word], seen, bar, rule)})
            bar += 1
    return {types[word]: seen for word, seen in counts.items()}


def effective_min_count(counts: Mapping[Any, int], min_count: int, most_words: int | None) -> int:
    """The lowest that leaves at most `most_words`."""
    if most_words is None or len(counts) <= most_words:
        return min_count
    return max(min_count, sorted(counts.values(), reverse=True)[most_words] + 1)
