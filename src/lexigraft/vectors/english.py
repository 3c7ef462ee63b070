"""The small general English vectors that ship in the package."""

import numpy as np

from lexigraft.resources.packaged import ENGLISH_VECTORS
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors

LEVELS = 16
STEP = 0.335  # Between levels, in standard deviations: the best for a normal variable (Max 1960).


def packaged_english() -> Vectors:
    """Load the packaged English vectors. `scripts/build_english_vectors.py` quantises them to 4 bits a value."""
    with np.load(ENGLISH_VECTORS) as stored:
        levels = np.hstack(np.divmod(stored["levels"], LEVELS)).astype(np.float32)
        words = stored["words"].tobytes().decode().split("\n")
        vectors = Vectors(words, (levels - (LEVELS - 1) / 2) * STEP * stored["spreads"])
    vectors.vocabulary = Vocabulary(words, None, Tokenizer())
    return vectors
