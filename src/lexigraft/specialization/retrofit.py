"""Retrofitting (Faruqui et al. 2015): each word moves toward the mean of its neighbours."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from lexigraft.cores import usable_cores
from lexigraft.errors import require, require_range
from lexigraft.sequences import Sequences
from lexigraft.specialization.link_step import LinkSettings, LinkStep

# Dimensions are independent, so each block of columns runs all its iterations while it is in the CPU cache.
_COLUMNS_AT_ONCE = 32


@dataclass(frozen=True, kw_only=True)
class RetrofitSettings(LinkSettings):
    """The settings of the `retrofit` step.

    Args:
        alpha: retrofit: the weight of a word's original vector.
        beta: retrofit: the weight of all its neighbours together.
    """

    method: str = "retrofit"
    alpha: float = 1.0
    beta: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("alpha", self.alpha, 0)
        require_range("beta", self.beta, 0)
        require(
            self.alpha + self.beta,
            "alpha and beta cannot both be 0. They weigh a word's own vector and its neighbours: set one above 0.",
        )


class Retrofit(LinkStep[RetrofitSettings]):
    """The `retrofit` step, which moves each word toward the mean of its synonyms."""

    def move_rows(self, start: np.ndarray, seed: int) -> np.ndarray:
        """Retrofit the unit rows `start` to the synonym links, and return the new rows."""
        settings = self.settings
        return retrofit(start, self.synonyms, settings.iterations or 10, settings.alpha, settings.beta)


def retrofit(matrix: np.ndarray, links: Sequences, iterations: int, alpha: float, beta: float) -> np.ndarray:
    """Return a retrofitted copy of `matrix`.

    Each iteration sets a linked row to `(alpha * original + beta * mean of its neighbours) / (alpha + beta)`. `links`
    lists each row's neighbours. Rows with none are unchanged.
    """
    from scipy import sparse

    degrees, share = links.sizes, beta / (alpha + beta)
    weights = np.repeat(share / np.maximum(degrees, 1), degrees).astype(np.float32)
    pull = sparse.csr_array((weights, links.values, links.offsets.astype(np.int32)), (len(matrix), len(matrix)))
    own_weights = np.where(degrees > 0, 1 - share, 1).astype(np.float32)[:, None]
    result = np.empty_like(matrix)

    def retrofit_columns(first: int) -> None:
        """Run all iterations on the block of columns that starts at `first`, and store it in `result`."""
        columns = slice(first, first + _COLUMNS_AT_ONCE)
        current = np.ascontiguousarray(matrix[:, columns])
        anchor = own_weights * current
        for _ in range(iterations):
            current = pull @ current
            current += anchor
        result[:, columns] = current

    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(retrofit_columns, range(0, matrix.shape[1], _COLUMNS_AT_ONCE)))
    return result
