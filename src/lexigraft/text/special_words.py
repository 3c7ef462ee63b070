"""Which words are special to a text, beside the packaged sample of Wikipedia."""

import lzma
import re
from collections import Counter
from functools import cache

import numpy as np

from lexigraft.resources.packaged import DEMO_TEXT
from lexigraft.text.vocabulary import Vocabulary

# A word that is this many times as frequent in the text as in the sample is half special.
_HALF_SPECIAL = 15
_COMMONEST = 300


def specialness(vocabulary: Vocabulary, language: str) -> np.ndarray:
    """From 0 to 1 for each word. Other languages have no sample, so only their commonest words count as everyday."""
    shares = vocabulary.frequencies / vocabulary.frequencies.sum()
    if language != "en":
        ranks = np.argsort(np.argsort(-shares, kind="stable"))
        return np.asarray(ranks / (ranks + _COMMONEST))
    counts = _sample_counts()
    ratios = shares * counts.total() / np.array([counts[word.lower()] + 0.3 for word in vocabulary.words])
    return np.asarray(ratios / (ratios + _HALF_SPECIAL))


@cache
def _sample_counts() -> Counter[str]:
    return Counter(re.findall(r"[\w-]+", lzma.decompress(DEMO_TEXT.read_bytes()).decode().lower()))
