"""CBOW's fused CPU update. A bag is a run of pairs with one focus word, which the mean of its contexts predicts.

Each context gets its true share of the gradient (İrsoy et al. 2021), whereas word2vec gives each the whole gradient.
"""

import numpy as np

from lexigraft.compiling import compiled
from lexigraft.kernels.lanes import BYTES, load, prefetch, store, zeros
from lexigraft.kernels.tiles import (
    LINE,
    TILE,
    address_of,
    padded_table,
    score_tile,
    steps_and_loss,
    tile_at,
    update_tile,
)

_BAGS_AHEAD = 2


@compiled(nogil=True)
def bag_starts(focus: np.ndarray, is_augmented: np.ndarray) -> np.ndarray:
    """Return the start index of each bag (a run of pairs with one focus word and flag), then the number of pairs."""
    starts = np.empty(len(focus) + 1, np.int64)
    bags = 0
    for pair in range(len(focus)):
        starts[bags] = pair
        bags += (pair == 0) | (focus[pair] != focus[pair - 1]) | (is_augmented[pair] != is_augmented[pair - 1])
    starts[bags] = len(focus)
    return starts[: bags + 1]


def negatives_needed(bags: int, negatives: int, uses: int) -> int:
    """Return how many negatives to draw for this many bags, if each negative is reused by `uses` bags."""
    return bags * negatives // uses + negatives


def descend_bags(
    tables: tuple[np.ndarray, ...],
    pairs: list[np.ndarray],
    starts: np.ndarray,
    drawn: np.ndarray,
    negatives: int,
    uses: int,
    rate: float,
    partition: int | None,
    whole_steps: bool = False,
) -> float:
    """Train CBOW's tables in place on the bags that begin at `starts`, and return the summed loss.

    `drawn` are the sampled negatives, each of which serves about `uses` consecutive bags. With `whole_steps`, each
    context gets the whole gradient, as in word2vec and gensim.
    """
    columns = tables[0].shape[1]
    assert 4 * columns % LINE == 0 and all(table.flags.c_contiguous for table in tables)
    assert len(drawn) >= negatives_needed(len(starts) - 1, negatives, uses)
    masks, spare = padded_table(2, columns), padded_table(2 + TILE, columns)
    masks[0], masks[1, :partition] = 1, 1
    places = 1 + negatives + 2 * TILE
    steps, weights = padded_table(2, places)
    weights[0], weights[1 : 1 + negatives] = 1, -1
    # Slots past the last negative have zero weight, and point to dummy rows.
    outputs = spare[2:].ctypes.data + np.arange(places) % TILE * 4 * columns
    scratch = masks, spare, outputs, steps, weights
    return float(_descend(*tables, *pairs, starts, drawn, negatives, uses, np.float32(rate), whole_steps, *scratch))


@compiled(nogil=True, error_model="numpy", _nrt=False)
def _descend(
    input_table: np.ndarray, output_table: np.ndarray, focus: np.ndarray, context: np.ndarray, is_augmented: np.ndarray,
    starts: np.ndarray, drawn: np.ndarray, negatives: int, uses: int, rate: float, whole_steps: bool,
    masks: np.ndarray, spare: np.ndarray, outputs: np.ndarray, steps: np.ndarray, weights: np.ndarray,
) -> float:  # fmt: skip
    """Take one in-place gradient step of CBOW for each bag of pairs, and return the summed loss.

    This is the compiled loop of `descend_bags`. The arguments from `spare` on are scratch arrays.
    """
    row_bytes, input_base, output_base = 4 * input_table.shape[1], address_of(input_table), address_of(output_table)
    mean, pulls = address_of(spare), address_of(spare) + row_bytes
    bags, loss = len(starts) - 1, 0.0
    for bag in range(bags):
        first, stop = starts[bag], starts[bag + 1]
        share = np.float32(1) / np.float32(stop - first)
        # A window's last context is the one that the windows before it did not have.
        ahead = min(bag + _BAGS_AHEAD, bags - 1)
        coming_input = input_base + context[starts[ahead + 1] - 1] * row_bytes
        coming_focus = output_base + focus[starts[ahead]] * row_bytes
        newest = ahead * negatives // uses + negatives - 1
        coming = output_base + drawn[newest] * row_bytes, output_base + drawn[max(0, newest - 1)] * row_bytes

        for d in range(0, row_bytes, BYTES):
            prefetch(coming_input + d)
            total = zeros()
            for pair in range(first, stop):
                total = total + load(input_base + context[pair] * row_bytes + d)
            store(mean + d, total * share)
            store(pulls + d, zeros())
        outputs[0] = output_base + focus[first] * row_bytes
        for place in range(negatives):
            outputs[1 + place] = output_base + drawn[bag * negatives // uses + place] * row_bytes
        for at in range(0, 1 + negatives, TILE):
            score_tile(mean, tile_at(outputs, at), row_bytes, address_of(steps) + 4 * at, coming_focus, coming[0])
        loss += steps_and_loss(address_of(steps), address_of(weights), 1 + negatives, rate)
        if rate == 0:
            continue
        for at in range(0, 1 + negatives, TILE):
            update_tile(mean, tile_at(outputs, at), tile_at(steps, at), row_bytes, pulls, coming)
        mask = address_of(masks) + row_bytes * is_augmented[first]
        if whole_steps:
            share = np.float32(1)
        for d in range(0, row_bytes, BYTES):
            step = load(pulls + d) * load(mask + d) * share
            for pair in range(first, stop):
                place = input_base + context[pair] * row_bytes + d
                store(place, load(place) + step)
    return loss
