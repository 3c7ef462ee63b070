"""Skip-gram retrofitting (Kiela et al. 2015): a second stage whose only contexts are lexicon neighbours."""

import numpy as np

from lexigraft.corpus.shuffling import derive_seed
from lexigraft.skipgram import kernel
from lexigraft.skipgram.noise import alias_table, draw_negatives, noise_distribution
from lexigraft.specialization.settings import SpecializeSettings
from lexigraft.vectors.table import unit_length

# About the length of trained skip-gram vectors. At length one, no dot product could express a confident guess.
_LENGTH = 3.0


def skipgram_stage(matrix: np.ndarray, pairs: np.ndarray, settings: SpecializeSettings, seed: int) -> np.ndarray:
    """A vector file has no output vectors, so they start as copies of the input vectors."""
    size, dim = matrix.shape
    inputs, outputs = (kernel.padded_table(size, dim) for _ in range(2))
    inputs[:, :dim] = outputs[:, :dim] = _LENGTH * matrix
    # Every word may be a negative, or a small glossary's pairs would be drawn as their own negatives.
    noise = alias_table(noise_distribution(np.bincount(pairs[:, 1], minlength=size) + 1, 0.75))
    generator, unmasked = np.random.default_rng(seed), np.zeros(len(pairs), bool)
    for iteration in range(settings.passes):
        focus, context = np.ascontiguousarray(generator.permutation(pairs).T, np.int32)
        runs = kernel.plan_runs(focus, unmasked, settings.negatives, kernel.Sharing())
        drawn = draw_negatives(*noise, runs.negatives_needed, derive_seed(seed, iteration))
        rate = settings.learning_rate * (1 - iteration / settings.passes)
        kernel.descend((inputs, outputs), [focus, context, unmasked], runs, drawn, settings.negatives, rate, None)
    return unit_length(inputs[:, :dim])
