"""An engine's settings and the learning-rate schedule, shared by the Lightning and gensim-style training loops."""

from typing import NamedTuple

import numpy as np

# The learning rate is constant within a step, so even a small corpus needs this many steps an epoch for a smooth decay.
FEWEST_STEPS = 32
# Negatives are shared only if the final learning rate is at most this.
HIGHEST_LAST_RATE = 0.01


class EngineSettings(NamedTuple):
    """The settings from which an engine is built.

    `noise` is each output row's probability of being drawn as a negative. `rate` is the highest learning rate, and
    `last_rate` is the final one. `whole_steps` gives each CBOW context the whole gradient, as word2vec does. Only the
    Numba engine supports it.
    """

    noise: np.ndarray
    negatives: int
    share_negatives: bool
    rate: float
    partition: int | None
    threads: int
    deterministic: bool
    batch_size: int | None
    cbow: bool = False
    whole_steps: bool = False
    subwords: bool = False
    last_rate: float = 0.0

    @property
    def shares(self) -> bool:
        """Return whether pairs share negatives: only if that was asked for and the final learning rate is low.

        The noise that sharing adds dies away only as the rate falls.
        """
        return self.share_negatives and self.last_rate <= HIGHEST_LAST_RATE


def falling_rate(first: float, last: float, step: float, steps: float) -> float:
    """Return the learning rate in the middle of `step`, on a linear schedule from `first` to `last` over `steps`."""
    return first if first == last else first + (last - first) * min(step + 0.5, steps - 0.5) / steps
