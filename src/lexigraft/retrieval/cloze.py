"""Training a vector for each stem, so that a span of a passage retrieves the rest of that passage.

This is the inverse cloze task (Lee et al. 2019) with an embedding table instead of an encoder. The constants were tuned
on the odd queries of Cranfield and CISI, NFCorpus's development queries and SciFact's training claims.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from lexigraft.console import progress
from lexigraft.kernels.sparse_rows import descend, weighted_sums
from lexigraft.retrieval.collection import WeightedStems
from lexigraft.specialization.spaces import row_blocks
from lexigraft.vectors.vectors import unit_length

_FEWEST_STEPS = 80
_LEARNING_RATE = 0.035  # Adagrad's learning rate.
_INITIAL_DEVIATION = 0.1  # The standard deviation of the initial vectors.
_NOISE = 0.1  # Relative to that deviation. The noise separates stems that have the same latent vector.
_LONGEST_SPAN = 12
_TITLE_SHARE = 0.35  # The share of spans that are their passage's title, where it has one.
_KEPT_SHARE = 0.5  # The share of a span's words that also stay in the rest, so that exact matches are rewarded.
_PASSAGES_FOR_SVD = 10_000


class Schedule(NamedTuple):
    """The training settings: the passages in a `batch`, the softmax `temperature` over cosines, and the step limit."""

    batch: int
    temperature: float
    most_steps: int


FOR_SEARCH = Schedule(batch=512, temperature=0.2, most_steps=1000)


def latent_rows(text: WeightedStems, stems: np.ndarray, width: int, generator: np.random.Generator) -> np.ndarray:
    """Return an initial vector of `width` dimensions for each of the `stems`, by latent semantic analysis.

    The SVD is of `log(1 + count) * weight` on a sample of the passages. The result is scaled to a standard deviation of
    1, and some noise is added.
    """
    from sklearn.utils.extmath import randomized_svd

    sample = np.sort(generator.permutation(len(text.texts.sizes))[:_PASSAGES_FOR_SVD])
    weights = text.counts[sample][:, stems].log1p() @ diags_array(text.weights[stems])
    seen = np.flatnonzero(np.bincount(weights.indices, minlength=len(stems)))
    weights = diags_array(1 / np.maximum(np.sqrt((weights * weights).sum(axis=1)), 1e-9)) @ weights[:, seen]
    rank, seed = min(width, *weights.shape), int(generator.integers(2**31))
    axes = randomized_svd(weights, rank, n_iter=2, random_state=seed)[2]
    rows = generator.standard_normal((len(stems), width), np.float32)
    rows *= _NOISE
    rows[seen, :rank] += axes.T * np.sqrt(width * len(seen) / rank)
    return rows


def train_cloze_rows(
    text: WeightedStems,
    stems: np.ndarray,
    start: np.ndarray,
    rounds: int,
    generator: np.random.Generator,
    schedule: Schedule = FOR_SEARCH,
) -> np.ndarray:
    """Train the vectors of the `stems` on the inverse cloze task with Adagrad, and return them.

    Each returned row is multiplied by its stem's weight, so a text's vector is the plain sum of its stems' rows.
    `start` has the initial vectors and is overwritten. `rounds` is the number of passes over the passages, within the
    limits on the number of steps.
    """
    table, squares = np.multiply(start, _INITIAL_DEVIATION, out=start), np.zeros(len(stems), np.float32)
    usable = np.flatnonzero(text.texts.sizes > 1)
    steps = (
        int(np.clip(rounds * len(usable) // schedule.batch, _FEWEST_STEPS, schedule.most_steps))
        if len(usable) > 1
        else 0
    )
    row_of = np.full(len(text.weights), -1, np.int32)
    row_of[stems] = np.arange(len(stems))
    with progress("Fitting to the documents", steps) as advance:
        for step in range(steps):
            chosen = generator.choice(usable, min(schedule.batch, len(usable)), replace=False)
            texts, held = _spans_and_rests(text, chosen, generator)
            known = row_of[held] >= 0
            entries = text.weights[held[known]], (texts[known].astype(np.int32), row_of[held[known]])
            weights = csr_array(entries, (2 * len(chosen), len(stems)))
            descend(
                weights,
                contrast_gradient(weighted_sums(weights, table), schedule.temperature),
                table,
                squares,
                _LEARNING_RATE,
            )
            advance(step + 1)
    table *= text.weights[stems, None]
    return table


def contrast_gradient(sums: np.ndarray, temperature: float = FOR_SEARCH.temperature) -> np.ndarray:
    """Return the gradient of the cosine InfoNCE loss with respect to `sums`, multiplied by the temperature.

    The first half of `sums` has the spans' vectors. Row `i` of the second half is the positive example for span `i`.
    """
    lengths = np.linalg.norm(sums, axis=1, keepdims=True)
    units = unit_length(sums)
    spans, rests = np.split(units, 2)
    errors = np.exp(spans @ rests.T / np.float32(temperature))
    errors /= errors.sum(axis=1, keepdims=True)
    errors[np.diag_indices(len(spans))] -= 1
    toward = np.vstack([errors @ rests, errors.T @ spans])
    return np.asarray(
        (toward - units * np.einsum("ij,ij->i", toward, units)[:, None]) / np.where(lengths, lengths, np.inf)
    )


def _spans_and_rests(
    text: WeightedStems, chosen: np.ndarray, generator: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Split each `chosen` passage into a random span (or its title) and the rest of the passage.

    Return two parallel arrays with an entry for each stem occurrence: the number of its text, and the stem's number.
    The spans are texts 0 to n - 1, and the rests are texts n to 2n - 1.
    """
    texts, titles, count = text.texts.select_by_index(chosen), text.titles.select_by_index(chosen), len(chosen)
    sizes = texts.sizes
    lengths = np.clip(sizes * generator.uniform(0.1, 0.5, count), np.minimum(3, sizes // 2), _LONGEST_SPAN).astype(int)
    starts = texts.offsets[:-1] + generator.integers(sizes - lengths + 1)
    by_title = (generator.random(count) < _TITLE_SHARE) & (titles.sizes > 1)
    of_text, of_title = (np.repeat(np.arange(count), each.sizes) for each in (texts, titles))
    into_span = np.arange(len(of_text)) - starts[of_text]
    in_span = np.append((into_span >= 0) & (into_span < lengths[of_text]) & ~by_title[of_text], by_title[of_title])
    owners, stems = np.append(of_text, of_title), np.append(texts.values, titles.values)
    in_rest = ~in_span | (generator.random(len(stems)) < _KEPT_SHARE)
    return np.append(owners[in_span], count + owners[in_rest]), np.append(stems[in_span], stems[in_rest])


def add_prior(start: np.ndarray, prior: np.ndarray, weight: float, generator: np.random.Generator) -> None:
    """Add the `prior` vectors, scaled by `weight`, to `start` in place.

    They are first rotated at random into the width of `start`, so that they align with no single latent direction.
    """
    sizes = start.shape[1], prior.shape[1]
    turn = np.linalg.qr(generator.standard_normal((max(sizes), min(sizes))))[0]
    turn = (turn.T if sizes[0] > sizes[1] else turn) * weight * np.sqrt(max(sizes))
    for part in row_blocks(len(start)):
        start[part] += prior[part] @ turn.astype(np.float32)
