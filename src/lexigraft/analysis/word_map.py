"""The explorer's map: t-SNE (van der Maaten and Hinton 2008) on the graph of each word's nearest words.

The repulsion between all pairs is computed on a grid by a Fourier transform (Linderman et al. 2019), so a step takes
time in proportion to the number of words. A position on the map is stored as a complex number.
"""

from functools import lru_cache

import numpy as np

from lexigraft.console import progress

# Tuned on the sample articles, for the share of a word's ten nearest words that are near it on the map.
_STEPS = 100
_CLUSTERING_STEPS = 30  # In these first steps, repulsion is weaker, so that clusters form.
_WEAKER_BY = 4
_RATE = 3.0
_MOMENTUM = 0.9
_RANK_POWER = 0.25  # How much more a nearer neighbour pulls.
_CELLS_FOR_A_WORD = 1.9
_MOST_CELLS_ACROSS = 512
_CELL_GROWTH = 1.15  # The cell size changes by this factor at a time, so the kernels are seldom recomputed.
_WORDS_FOR_AXES = 5000
_POWER_ITERATIONS = 12


def map_places(units: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """Lay out the words by t-SNE, and return each word's two coordinates, from 0 to 1.

    Args:
        units: The vectors, of unit length. They give the starting places.
        nearest: Each word's nearest rows, best first, padded with -1.
    """
    count = len(units)
    others = np.ascontiguousarray(nearest[:, : max(1, count // 3)].T)
    by_rank = np.arange(1, len(others) + 1, dtype=np.float32)[:, None] ** -_RANK_POWER
    weights = (others >= 0) * (by_rank / (2 * by_rank.sum()))
    # A word that many others pull takes smaller steps, or it would overshoot.
    rates = (_RATE / (0.5 + np.bincount(others.clip(0).ravel(), weights.ravel(), count))).astype(np.float32)
    generator, repulsion = np.random.default_rng(0), _Repulsion(count)
    places, velocity = _principal_positions(units, generator), np.zeros(count, np.complex64)
    with progress("Laying out the map", _STEPS) as advance:
        for step in range(_STEPS):
            if step in (0, _CLUSTERING_STEPS):
                places = _spread_out(places, generator)
            offsets = places[others] - places
            pulls = offsets * (weights / (1 + offsets.real**2 + offsets.imag**2))
            force = pulls.sum(axis=0) + repulsion.forces(places) / (_WEAKER_BY if step < _CLUSTERING_STEPS else 1)
            np.subtract.at(force, others.ravel(), pulls.ravel())
            velocity = _MOMENTUM * velocity + rates * force
            places += velocity
            advance(step + 1)
    points = np.column_stack([places.real, places.imag])
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    return np.asarray(np.clip(0.5 + points / max(np.ptp(points), 1e-30), 0, 1))


def _principal_positions(units: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """Project the words onto the top two principal axes of the most frequent words, and return complex positions."""
    sample = units[:_WORDS_FOR_AXES] - units[:_WORDS_FOR_AXES].mean(axis=0)
    axes = generator.standard_normal((units.shape[1], 2), np.float32)
    for _ in range(_POWER_ITERATIONS):
        axes = np.linalg.qr(sample.T @ (sample @ axes))[0]
    projected = units @ axes
    return np.asarray(projected[:, 0] + 1j * projected[:, -1], np.complex64)


def _spread_out(places: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """Centre the positions, scale them to a standard deviation of at least 1, and add noise to separate equal ones."""
    centred = places - places.mean()
    noise = generator.standard_normal(2 * len(places), np.float32).view(np.complex64)
    return np.asarray(centred / np.clip(centred.std(), 1e-6, 1) + 0.01 * noise, np.complex64)


class _Repulsion:
    """The repulsive force of t-SNE between all pairs of words, approximated on a grid."""

    def __init__(self, count: int) -> None:
        """Choose the grid's size for a map of `count` words."""
        self._across = min(_MOST_CELLS_ACROSS, 32 * int(np.ceil((_CELLS_FOR_A_WORD * count) ** 0.5 / 32)))
        self._kernels = lru_cache(1)(self._transformed_kernels)

    def forces(self, places: np.ndarray) -> np.ndarray:
        """Return the repulsive force on each position from all the others. Both are complex numbers."""
        across = self._across
        x, y = places.real - places.real.min(), places.imag - places.imag.min()
        least_cell = max(x.max(), y.max(), 1e-6) / (across - 1.01)
        cell = float(_CELL_GROWTH ** np.ceil(np.log(least_cell) / np.log(_CELL_GROWTH)))
        (down, row), (right, column) = np.modf(x / cell), np.modf(y / cell)
        # Each word is shared among the four corners of its cell.
        corners = (row * across + column).astype(np.int64) + np.array([[0], [1], [across], [across + 1]])
        shares = np.array([(1 - down) * (1 - right), (1 - down) * right, down * (1 - right), down * right])
        density = np.bincount(corners.ravel(), shares.ravel(), across**2).astype(np.float32).reshape(across, across)
        spectrum = np.fft.fft2(density, (2 * across, 2 * across))
        closeness, push = self._kernels(cell)
        # Sum the similarity kernel over all pairs (Parseval's theorem), minus each word's with itself.
        total = float(((spectrum.real**2 + spectrum.imag**2) * closeness).mean()) - len(places)
        field = np.fft.ifft(np.fft.ifft(spectrum * push)[:, :across], axis=0)[:across]
        return np.asarray((field.ravel()[corners] * shares).sum(axis=0) * (len(places) / max(total, 1.0)))

    def _transformed_kernels(self, cell: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the Fourier transforms of t-SNE's similarity kernel and of its repulsion kernel.

        Both are sampled on a grid of twice the map's width, with cells of size `cell`.
        """
        steps = cell * np.fft.fftfreq(2 * self._across, 0.5 / self._across)
        offsets = (steps[:, None] + 1j * steps).astype(np.complex64)
        closeness = 1 / (1 + np.abs(offsets) ** 2)
        return np.fft.fft2(closeness).real, np.fft.fft2(offsets * closeness**2)
