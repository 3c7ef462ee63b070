"""A contrastive loss (InfoNCE) that brings linked words nearer than others, and pushes antonyms apart."""

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.special import expit, softmax

from lexigraft.specialization.grafting.graph import Links
from lexigraft.specialization.spaces import joined, normalize

_BATCH = 256
_RATE = 0.6
_TEMPERATURE = 0.1
_REPULSION = 4.0  # The weight of antonyms in the loss.
_ANCHOR = 0.5  # The weight of staying near the start.
_HUB_POWER = 0.25  # A word with many links is drawn less often than their number would have it.
# Antonyms are pushed apart until their cosine is about this far below zero.
_MARGIN = 0.1
_SOFTNESS = 0.2
_ADAGRAD_START = 1e-3


def with_contrast(rows: np.ndarray, links: Links, share: float, passes: float, seed: int) -> np.ndarray:
    """Blend in rows that were trained by the loss, so that they give this `share` of each cosine."""
    if not (share and links.related.nnz):
        return rows
    sharp = _trained(rows, links.related, links.opposed, passes, seed)
    return normalize(joined(rows, sharp, 1 - share, out=sharp))


def _trained(start: np.ndarray, related: csr_array, opposed: csr_array, passes: float, seed: int) -> np.ndarray:
    """`start` has rows of unit length. Each word's draws grow with its links, so the time does too."""
    related = related + related.T
    damping = diags_array(np.maximum(related.sum(axis=1), 1e-6) ** -_HUB_POWER)
    steps = -(-int(passes * related.nnz / 2) // _BATCH)
    generator = np.random.default_rng(seed)
    near = _drawn(damping @ related @ damping, steps, min(_BATCH, related.nnz), generator)
    far = _drawn(opposed, steps, min(_BATCH // 4, opposed.nnz), generator)
    table, squares = start.copy(), np.full(len(start), _ADAGRAD_START, np.float32)
    for linked, opposite in zip(near, far):
        # A small glossary has too few words of its own to compare with.
        rivals = generator.integers(len(start), size=_BATCH - linked.shape[1])
        ids = np.concatenate([linked[0], linked[1], rivals, opposite[0], opposite[1]])
        steps_by_place = gradient(table[ids], start[ids], linked.shape[1], opposite.shape[1])
        rows, places = np.unique(ids, return_inverse=True)
        summed = csr_array((np.ones(len(ids), np.float32), (places, np.arange(len(ids))))) @ steps_by_place
        squares[rows] += np.einsum("ij,ij->i", summed, summed)
        summed *= (_RATE / np.sqrt(squares[rows]))[:, None]
        table[rows] -= summed
    return normalize(table)


def gradient(rows: np.ndarray, starts: np.ndarray, linked: int, opposite: int) -> np.ndarray:
    """Of the loss, by `rows`: `linked` words, their partners, further rivals, `opposite` words and their antonyms."""
    lengths = np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-12)[:, None]
    units = rows / lengths
    bounds = [linked, len(rows) - 2 * opposite, len(rows) - opposite]
    words, candidates, firsts, seconds = np.split(units, bounds)
    errors = softmax(words @ candidates.T / np.float32(_TEMPERATURE), axis=1)
    errors[np.arange(linked), np.arange(linked)] -= 1
    errors /= np.float32(_TEMPERATURE)
    cosines = np.einsum("ij,ij->i", firsts, seconds)[:, None]
    push = _REPULSION / _SOFTNESS * expit((cosines + _MARGIN) / _SOFTNESS)
    by_unit = np.concatenate([errors @ candidates, errors.T @ words, push * seconds, push * firsts])
    by_unit -= _ANCHOR * starts
    by_unit -= units * np.einsum("ij,ij->i", by_unit, units)[:, None]
    return np.asarray(by_unit / lengths)


def _drawn(links: csr_array, steps: int, count: int, generator: np.random.Generator) -> np.ndarray:
    """For each step, a row of words and a row of their partners, drawn by the links' weights."""
    entries = links.tocoo()
    bounds = np.cumsum(entries.data, dtype=np.float64)
    picks = np.searchsorted(bounds, generator.random((steps, count)) * bounds[-1:].sum())
    return np.stack([entries.row[picks], entries.col[picks]], axis=1)
