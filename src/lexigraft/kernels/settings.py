"""An engine's settings, and the rate's schedule. Both training loops share them."""

from typing import NamedTuple

import numpy as np

# An engine keeps one rate for a step, so even a small corpus needs this many in an epoch for a smooth fall.
FEWEST_STEPS = 32
HIGHEST_LAST_RATE = 0.01


class EngineSettings(NamedTuple):
    """`noise` is each output row's chance of being drawn as a negative. `rate` is the highest learning rate.

    `whole_steps` is word2vec's reading of CBOW's gradient, which only the Numba engine heeds.
    `last_rate` is where the rate ends.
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
        """Whether pairs share negatives. The noise of that dies away only as the rate falls."""
        return self.share_negatives and self.last_rate <= HIGHEST_LAST_RATE


def falling_rate(first: float, last: float, step: float, steps: float) -> float:
    """The rate in the middle of a step, on a straight line from `first` to `last`."""
    return first if first == last else first + (last - first) * min(step + 0.5, steps - 0.5) / steps
