"""Attract-Repel (Mrkšić et al. 2017): synonyms are drawn together and antonyms pushed apart."""

import numpy as np
from numba import njit
from threadpoolctl import threadpool_limits

from lexigraft.specialization.settings import SpecializeSettings
from lexigraft.vectors.table import unit_length

_ADAGRAD_START = 0.1


def attract_repel(
    matrix: np.ndarray, synonyms: np.ndarray, antonyms: np.ndarray, settings: SpecializeSettings, seed: int
) -> np.ndarray:
    """`matrix` has rows of unit length, and the pairs are rows of two of its row numbers."""
    generator, size = np.random.default_rng(seed), settings.batch_size
    current, squares = matrix.copy(), np.full_like(matrix, _ADAGRAD_START)
    known = np.flatnonzero(matrix.any(axis=1))
    kinds = ((synonyms, 1.0, settings.attract_margin), (antonyms, -1.0, settings.repel_margin))
    with threadpool_limits(1):
        for _ in range(settings.passes):
            batches = [
                (batch.ravel(), sign, margin)
                for pairs, sign, margin in kinds
                if len(pairs)
                for batch in np.array_split(generator.permutation(pairs), -(-len(pairs) // size))
            ]
            for number in generator.permutation(len(batches)):
                rows, sign, margin = batches[number]
                paired = len(rows)
                if paired < size:  # A small glossary has too few words of its own to compare with.
                    rows = np.concatenate([rows, generator.choice(known, 2 * size - paired)])
                rates = settings.learning_rate, settings.regularization
                _descend(current, squares, matrix, rows, paired, sign, margin, *rates)
    return unit_length(current)


@njit(cache=True, fastmath=True)
def margin_gradient(batch: np.ndarray, rows: np.ndarray, paired: int, sign: float, margin: float) -> np.ndarray:
    """The gradient of the batch's hinge loss on cosines. Its first `paired` vectors are pairs, side by side.

    With `sign` 1, a word should be nearer to its partner than to its rival, the nearest other word of the batch.
    With -1 it should be further from its partner than from the furthest.
    """
    lengths = np.sqrt((batch * batch).sum(axis=1)).reshape(-1, 1) + np.float32(1e-12)
    units = batch / lengths
    cosines = units @ units.T
    by_cosine = np.zeros_like(cosines)
    for word in range(paired):
        partner, rival = word ^ 1, -1
        for other in range(len(rows)):
            apart = rows[other] != rows[word] and rows[other] != rows[partner]
            if apart and (rival < 0 or sign * cosines[word, other] > sign * cosines[word, rival]):
                rival = other
        if rival >= 0 and margin + sign * (cosines[word, rival] - cosines[word, partner]) > 0:
            by_cosine[word, partner] -= sign
            by_cosine[partner, word] -= sign
            # The rival is a fixed target, as in the paper's own code.
            by_cosine[word, rival] += sign
    along = (by_cosine * cosines).sum(axis=1).reshape(-1, 1)
    return (by_cosine @ units - along * units) / lengths


@njit(cache=True, fastmath=True, error_model="numpy")
def _descend(
    current: np.ndarray, squares: np.ndarray, original: np.ndarray, rows: np.ndarray, paired: int, sign: float,
    margin: float, rate: float, regularization: float,
) -> None:  # fmt: skip
    gradient = margin_gradient(current[rows], rows, paired, sign, margin)
    for place in range(paired):
        vector, seen, start, slope = (
            current[rows[place]],
            squares[rows[place]],
            original[rows[place]],
            gradient[place],
        )
        for column in range(len(vector)):
            total = slope[column] + np.float32(regularization) * (vector[column] - start[column])
            seen[column] += total * total
            vector[column] -= np.float32(rate) * total / np.sqrt(seen[column])
