"""A contrastive loss (InfoNCE) that brings linked words nearer than others, and pushes antonyms apart."""

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.special import expit

from lexigraft.compiling import compiled
from lexigraft.console import with_progress
from lexigraft.specialization.grafting.graph import LinkMatrices
from lexigraft.specialization.spaces import blend_spaces, normalize

_BATCH = 256
_RATE = 0.6
_TEMPERATURE = 0.1
_REPULSION = 4.0  # The weight of antonyms in the loss.
_ANCHOR = 0.5  # The weight of staying near the start.
_HUB_POWER = 0.25  # Damps how often the links of a word with many links are sampled.
# Antonyms are pushed apart until their cosine is about this far below zero.
_MARGIN = 0.1
_SOFTNESS = 0.2
_ADAGRAD_START = 1e-3


def with_contrast(rows: np.ndarray, links: LinkMatrices, share: float, passes: float, seed: int) -> np.ndarray:
    """Train the linked rows with the contrastive loss, blend the result into `rows`, and return unit rows.

    The trained rows give `share` of each cosine. `passes` is the number of passes over the links. `rows` is
    overwritten.
    """
    if not (share and links.related.nnz):
        return rows
    ids, linked, opposite = _sample_batches(links.related, links.opposed, passes, seed)
    trained = np.flatnonzero(np.bincount(ids.ravel()))
    sharp = _train_rows(rows[trained], np.searchsorted(trained, ids), linked, opposite)
    return normalize(blend_spaces(rows, sharp, 1 - share, out=rows, places=trained))


def _sample_batches(related: csr_array, opposed: csr_array, passes: float, seed: int) -> tuple[np.ndarray, int, int]:
    """Sample the word ids of every training batch.

    Return an array with one batch in each row, in the order that `gradient` expects, then the number of linked pairs
    and the number of antonym pairs in a batch. The number of batches grows with the number of links.
    """
    related = related + related.T
    damping = diags_array(np.maximum(related.sum(axis=1), 1e-6) ** -_HUB_POWER)
    steps = -(-int(passes * related.nnz / 2) // _BATCH)
    generator = np.random.default_rng(seed)
    near = _sample_links(damping @ related @ damping, steps, min(_BATCH, related.nnz), generator)
    far = _sample_links(opposed, steps, min(_BATCH // 4, opposed.nnz), generator)
    # Add random words as negatives, since a small glossary has too few.
    negatives = generator.integers(related.shape[0], size=(steps, _BATCH - near.shape[2]))
    return np.hstack([near[:, 0], near[:, 1], negatives, far[:, 0], far[:, 1]]), near.shape[2], far.shape[2]


def _train_rows(start: np.ndarray, batches: np.ndarray, linked: int, opposite: int) -> np.ndarray:
    """Train a copy of the unit rows `start` with one Adagrad step for each batch, and return it with unit rows.

    `linked` and `opposite` are the numbers of linked pairs and of antonym pairs in a batch.
    """
    table, squares = start.copy(), np.full(len(start), _ADAGRAD_START, np.float32)
    for ids in with_progress("Training on the lexicon's links", batches):
        _adagrad_step(
            table, squares, ids, np.argsort(ids, kind="stable"), gradient(table, start, ids, linked, opposite)
        )
    return normalize(table)


def gradient(table: np.ndarray, start: np.ndarray, ids: np.ndarray, linked: int, opposite: int) -> np.ndarray:
    """Return the gradient of one batch's contrastive loss with respect to the rows `table[ids]`.

    `ids` lists, in order: `linked` words, their partners, extra negatives, `opposite` words, and their antonyms. The
    loss also pulls each row toward its row in `start`.
    """
    units, lengths = _unit_rows_and_lengths(table, ids)
    bounds = [linked, len(ids) - 2 * opposite, len(ids) - opposite]
    words, candidates, firsts, seconds = np.split(units, bounds)
    # Cosines are at most 1, so no exponential overflows.
    errors = np.exp(words @ candidates.T * np.float32(1 / _TEMPERATURE))
    errors *= np.float32(1 / _TEMPERATURE) / errors.sum(axis=1, keepdims=True)
    errors[np.arange(linked), np.arange(linked)] -= np.float32(1 / _TEMPERATURE)
    cosines = np.einsum("ij,ij->i", firsts, seconds)[:, None]
    push = _REPULSION / _SOFTNESS * expit((cosines + _MARGIN) / _SOFTNESS)
    slopes = np.empty_like(units)
    by_words, by_candidates, by_firsts, by_seconds = np.split(slopes, bounds)
    np.matmul(errors, candidates, out=by_words)
    np.matmul(errors.T, words, out=by_candidates)
    by_firsts[:], by_seconds[:] = push * seconds, push * firsts
    _anchor_and_project(slopes, units, lengths, start, ids)
    return np.asarray(slopes)


@compiled(fastmath=True)
def _unit_rows_and_lengths(table: np.ndarray, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows `table[ids]` scaled to unit length, and their original lengths."""
    units, lengths = np.empty((len(ids), table.shape[1]), table.dtype), np.empty(len(ids), table.dtype)
    for place, word in enumerate(ids):
        row, square = table[word], np.float32(0)
        for column in range(len(row)):
            square += row[column] * row[column]
        lengths[place] = max(np.sqrt(square), 1e-12)
        unit, scale = units[place], table.dtype.type(1 / lengths[place])
        for column in range(len(row)):
            unit[column] = row[column] * scale
    return units, lengths


@compiled(fastmath=True)
def _anchor_and_project(
    slopes: np.ndarray, units: np.ndarray, lengths: np.ndarray, start: np.ndarray, ids: np.ndarray
) -> None:
    """Add the pull toward `start` to the gradients `slopes`, and backpropagate them through normalisation, in place.

    `units` and `lengths` are the directions and lengths of the rows `ids`.
    """
    for place, word in enumerate(ids):
        slope, unit, anchor, along = slopes[place], units[place], start[word], np.float32(0)
        for column in range(len(slope)):
            slope[column] -= np.float32(_ANCHOR) * anchor[column]
            along += slope[column] * unit[column]
        scale = slopes.dtype.type(1 / lengths[place])
        for column in range(len(slope)):
            slope[column] = (slope[column] - along * unit[column]) * scale


@compiled(fastmath=True)
def _adagrad_step(
    table: np.ndarray, squares: np.ndarray, ids: np.ndarray, order: np.ndarray, slopes: np.ndarray
) -> None:
    """Apply one Adagrad update to the rows `table[ids]` in place, with the gradients `slopes`.

    `squares` accumulates each row's squared gradients, and `order` sorts `ids`. A word that occurs several times takes
    one step, along the sum of its gradients.
    """
    for number, place in enumerate(order):
        word, slope = ids[place], slopes[place]
        if number + 1 < len(order) and ids[order[number + 1]] == word:
            following = slopes[order[number + 1]]
            for column in range(len(slope)):
                following[column] += slope[column]
            continue
        square = np.float32(0)
        for column in range(len(slope)):
            square += slope[column] * slope[column]
        squares[word] += square
        row, rate = table[word], np.float32(_RATE / np.sqrt(squares[word]))
        for column in range(len(slope)):
            row[column] -= rate * slope[column]


def _sample_links(links: csr_array, steps: int, count: int, generator: np.random.Generator) -> np.ndarray:
    """Sample `count` links for each of `steps` batches, in proportion to their weights.

    The result has the shape `(steps, 2, count)`: for each batch, the words and then their partners.
    """
    entries = links.tocoo()
    bounds = np.cumsum(entries.data, dtype=np.float64)
    picks = np.searchsorted(bounds, generator.random((steps, count)) * bounds[-1:].sum())
    return np.stack([entries.row[picks], entries.col[picks]], axis=1)
