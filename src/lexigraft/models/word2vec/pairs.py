"""The types that pair sources, the DataModule and the engines exchange."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lexigraft.corpus.passages import TAGS
from lexigraft.lexicon.lexicon import PARTS_OF_SPEECH
from lexigraft.text.tokenizer import Tokenizer

# A focus word's class is its index in PARTS_OF_SPEECH, or NO_CLASS if the word is never replaced by a synonym.
NO_CLASS = 255
_CLASS_NAMES = {"NOUN": "noun", "VERB": "verb", "ADJ": "adjective", "ADV": "adverb", "X": "any"}
CLASS_OF_TAG = np.array(
    [PARTS_OF_SPEECH.index(_CLASS_NAMES[tag]) if tag in _CLASS_NAMES else NO_CLASS for tag in TAGS], np.uint8
)


class NaturalPairs(NamedTuple):
    """Pairs found in the text itself, with the part-of-speech class of each focus word."""

    focus: np.ndarray
    context: np.ndarray
    classes: np.ndarray


@dataclass(frozen=True)
class PairVocabulary:
    """The labels and counts of the rows of the input table (`words`) and the output table (`contexts`).

    If words also serve as contexts, `contexts` begins with `words`.
    """

    words: list[str]
    contexts: list[str]
    context_counts: np.ndarray
    counts: np.ndarray | None = None
    tokenizer: Tokenizer | None = None
