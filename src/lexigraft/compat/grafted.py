"""The graft of a lexicon onto the trained vectors of a `Word2Vec` or `FastText` model."""

from functools import partial

import numpy as np

from lexigraft.lexicon.cache import LexiconCache
from lexigraft.lexicon.knowledge import Knowledge, LexiconInput
from lexigraft.lexicon.spaced_lines import side_by_side
from lexigraft.libraries import explain_missing_libraries
from lexigraft.specialization.grafting.settings import GraftSettings
from lexigraft.specialization.spaces import rotation_onto
from lexigraft.specialization.steps import make_step
from lexigraft.text.term_matching import continuation_mask
from lexigraft.vectors.vectors import Vectors, unit_length

_OUTPUT_SHARE = 0.5


class ModelGraft:
    """A graft step for a model's lexicons, which it loads into `lexicons`.

    It is built before training, so that an unusable lexicon raises its error before any time is spent.
    """

    @explain_missing_libraries("This lexicon")
    def __init__(self, lexicon: LexiconInput, vectors: Vectors, tokens: np.ndarray, offsets: np.ndarray) -> None:
        """Load the lexicons and build the graft step, without adding WordNet.

        `tokens` and `offsets` are the model's text, as word ids and sentence boundaries. The text shows whether a
        lexicon's line is one term or several words.
        """
        lexicon_cache = LexiconCache(
            partial(side_by_side, vectors.vocabulary, tokens, continuation_mask(np.diff(offsets)))
        )
        knowledge = Knowledge(lexicon_cache=lexicon_cache).with_lexicons(lexicon)
        knowledge.require_more_than_terms()
        self.lexicons = knowledge.open_named()
        self._step = make_step(GraftSettings(wordnet="never"), vectors.vocabulary, knowledge)

    def apply(self, text: Vectors, outputs: np.ndarray | None, locked: np.ndarray, seed: int) -> np.ndarray:
        """Graft the lexicons onto the vectors `text`, mixed with the output vectors if given, and return the matrix.

        Rows in the mask `locked` keep their values. The other rows are rotated to align with `text`, so that both kinds
        stay comparable.
        """
        start = text if outputs is None else text.with_matrix(text.matrix + np.float32(_OUTPUT_SHARE) * outputs)
        grafted = self._step.apply(start, seed).matrix
        grafted = grafted @ rotation_onto(grafted, unit_length(text.matrix))
        grafted[locked] = text.matrix[locked]
        return np.asarray(grafted)
