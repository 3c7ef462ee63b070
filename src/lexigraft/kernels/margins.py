"""Attract-Repel's hinge loss on cosines, and its Adagrad step."""

import numpy as np

from lexigraft.compiling import compiled


@compiled(fastmath=True)
def margin_gradient(batch: np.ndarray, rows: np.ndarray, paired: int, sign: float, margin: float) -> np.ndarray:
    """Return the gradient of Attract-Repel's hinge loss on cosines, for each vector of `batch`.

    The first `paired` vectors form pairs: 0 with 1, 2 with 3 and so on. `rows` are the vectors' word ids. With `sign`
    1, a word should be nearer to its partner, by `margin`, than to its rival, which is the nearest other word of the
    batch. With -1, it should be further from its partner than from the furthest other word.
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


@compiled(fastmath=True, error_model="numpy")
def descend_margins(
    current: np.ndarray, squares: np.ndarray, original: np.ndarray, rows: np.ndarray, paired: int, sign: float,
    margin: float, rate: float, regularization: float,
) -> None:  # fmt: skip
    """Take one Adagrad step on Attract-Repel's hinge loss, updating the first `paired` of `rows` in `current`.

    `squares` accumulates the squared gradients. `regularization` pulls each vector back to its value in `original`.
    """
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
