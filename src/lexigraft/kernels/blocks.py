"""Partitioning of a batch so that threads never share a row, which makes the result independent of timing.

Rows are assigned to as many blocks as there are threads. In each round, a thread has one block of input rows and one
block of output rows to itself. Each run of `blocks` consecutive rows, which have similar frequencies, is spread over
the blocks with a rotation that changes every step. So the blocks are balanced, and any two words eventually share one.
"""

import numpy as np

from lexigraft.compiling import compiled
from lexigraft.randomness import random_below, random_bits


@compiled(nogil=True)
def assign_blocks(rows: int, blocks: int, seed: int) -> np.ndarray:
    """Return the block number of each of `rows` table rows.

    Each run of `blocks` consecutive rows has one row in every block, in a random rotation.
    """
    dealt = np.empty(rows, np.uint8)
    for first in range(0, rows, blocks):
        turn = random_below(random_bits(seed, first), blocks)
        for row in range(first, min(first + blocks, rows)):
            dealt[row] = (row - first + turn) % blocks
    return dealt


@compiled(nogil=True)
def sort_into_cells(
    focus: np.ndarray, context: np.ndarray, is_augmented: np.ndarray, input_blocks: np.ndarray,
    output_blocks: np.ndarray, blocks: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:  # fmt: skip
    """Sort the pairs by cell: the block of the focus word's row, and then the block of the context's row.

    Return the sorted focus words, contexts and flags, and the offset at which each cell starts.
    """
    cells = np.empty(len(focus), np.uint16)
    starts = np.zeros(blocks * blocks + 1, np.int64)
    for pair in range(len(focus)):
        cells[pair] = input_blocks[np.uint32(focus[pair])] * blocks + output_blocks[np.uint32(context[pair])]
        starts[cells[pair] + 1] += 1
    starts = np.cumsum(starts)
    free = starts.astype(np.uint64)
    sorted_focus, sorted_context, sorted_flags = (
        np.empty_like(focus),
        np.empty_like(context),
        np.empty_like(is_augmented),
    )
    for pair in range(len(focus)):
        place = free[cells[pair]]
        free[cells[pair]] += np.uint64(1)
        sorted_focus[place], sorted_context[place], sorted_flags[place] = (
            focus[pair],
            context[pair],
            is_augmented[pair],
        )
    return sorted_focus, sorted_context, sorted_flags, starts


@compiled(nogil=True)
def move_into_block(negatives: np.ndarray, output_blocks: np.ndarray, block: int, blocks: int) -> None:
    """Replace each negative, in place, with a row of similar frequency that belongs to `block`.

    The replacement comes from the same run of `blocks` consecutive rows.
    """
    size = np.uint32(blocks)
    for place in range(len(negatives)):
        row = np.int64(np.uint32(negatives[place]) // size * size)
        while True:
            ahead = block - np.int64(output_blocks[row])
            ahead += blocks * (ahead < 0)
            if row + ahead < len(output_blocks):
                break
            row -= blocks  # The last run of rows is incomplete, and has no row in this block.
        negatives[place] = row + ahead
