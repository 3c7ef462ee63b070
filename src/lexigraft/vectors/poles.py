"""The two lists of words at the ends of an axis, and the direction between them (Kozlowski et al. 2019)."""

from collections.abc import Iterable

import numpy as np

from lexigraft.errors import require
from lexigraft.vectors.vectors import unit_length

WordList = str | Iterable[str]


def split_words(given: WordList) -> list[str]:
    """Return the distinct words of a list, or of a string in which commas separate them."""
    words = given.split(",") if isinstance(given, str) else map(str, given)
    return list(dict.fromkeys(filter(None, map(str.strip, words))))


def parse_poles(given: Iterable[WordList], option: str) -> list[list[str]]:
    """Parse an axis into its two lists of words, or return `[]` if none is given. Errors name the flag `option`."""
    poles = [split_words(pole) for pole in ([given] if isinstance(given, str) else given)]
    require(
        len(poles) in (0, 2) and all(poles), f"An axis is two lists of words, as in {option} peace,calm war,conflict."
    )
    return poles


def direction_between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the unit vector that points from the mean of the rows `second` to the mean of the rows `first`."""
    difference = first.mean(axis=0) - second.mean(axis=0)
    require(difference.any(), "The two ends of the axis are the same. Give different words for each end.")
    return unit_length(difference)
