"""Ten iterations of retrofitting on 100,000 words of 300 dimensions, beside a NumPy loop over the words."""

import numpy as np
from timing import compare

from lexigraft.sequences import Sequences
from lexigraft.specialization.retrofit import retrofit

WORDS, ITERATIONS = 100_000, 10
# About as many as PPDB gives a word.
MEAN_NEIGHBOURS = 5


def word_by_word(matrix: np.ndarray, neighbours: list[np.ndarray]) -> np.ndarray:
    current = matrix.copy()
    for _ in range(ITERATIONS):
        for word, others in enumerate(neighbours):
            if len(others):
                current[word] = (matrix[word] + current[others].mean(axis=0)) / 2
    return current


def main() -> None:
    generator = np.random.default_rng(0)
    matrix = generator.normal(0, 300**-0.5, (WORDS, 300)).astype(np.float32)
    offsets = np.concatenate([[0], generator.poisson(MEAN_NEIGHBOURS, WORDS).cumsum()])
    links = Sequences(offsets, generator.integers(WORDS, size=offsets[-1], dtype=np.int32))
    neighbours = np.split(links.values, offsets[1:-1])
    np.testing.assert_allclose(retrofit(matrix, links, ITERATIONS, 1, 1), word_by_word(matrix, neighbours), atol=1e-3)
    compare(
        "A loop over words",
        lambda: word_by_word(matrix, neighbours),
        lambda: retrofit(matrix, links, ITERATIONS, 1, 1),
        2,
    )


if __name__ == "__main__":
    main()
