"""Hierarchical softmax (Mikolov et al. 2013): a word is predicted by the turns on its path through a Huffman tree.

In skip-gram, all the words of a window predict one path, which makes a small matrix product. In CBOW, the mean of the
words predicts the path, and each word gets the whole gradient, as in word2vec.
"""

import heapq
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lexigraft.compiling import compiled
from lexigraft.kernels.lanes import BYTES, load, prefetch, repeat_four, store, zeros
from lexigraft.kernels.products import GROUP, score_columns, update_columns
from lexigraft.kernels.tiles import (
    LINE,
    TILE,
    address_of,
    helper,
    padded_table,
    score_tile,
    steps_and_loss,
    tile_at,
    update_tile,
)
from lexigraft.kernels.windows import Windows

# The counts along a path grow at least as fast as the Fibonacci numbers, so 64-bit counts give no deeper tree.
_MAX_DEPTH = 96
_FETCHED_NODES = 7
_TOP_NODES = 64
_NODES_PER_TOP_NODE = 8
_INPUTS_AHEAD = 7


class Tree(NamedTuple):
    """The path of each word through a Huffman tree.

    Word `i` passes `nodes[offsets[i]:offsets[i + 1]]`, from its leaf upward. A sign is 1 for a left turn, and -1 for a
    right turn.
    """

    offsets: np.ndarray
    nodes: np.ndarray
    signs: np.ndarray


class _Count(int):
    """A subtree in the heap, which compares by its count alone."""

    node: int


def huffman_tree(counts: np.ndarray) -> Tree:
    """Build the Huffman tree of the word counts, and return each word's path through it.

    Ties are left to Python's heap, as in gensim, so that the node vectors of gensim's models fit this tree.
    """

    def subtree(count: int, node: int) -> _Count:
        """Return a heap entry that compares as `count` and carries its `node` number."""
        made = _Count(count)
        made.node = node
        return made

    size = len(counts)
    children: list[int] = []
    heap = list(map(subtree, np.maximum(counts, 1).astype(np.int64).tolist(), range(size)))
    heapq.heapify(heap)
    for node in range(size, 2 * size - 1):
        left, right = heapq.heappop(heap), heapq.heappop(heap)
        heapq.heappush(heap, subtree(left + right, node))
        children += left.node, right.node
    parents, turns = np.zeros(2 * size - 1, np.int64), np.zeros(2 * size - 1, np.int8)
    parents[children], turns[children] = size + np.arange(len(children)) // 2, np.resize([1, -1], len(children))
    return Tree(*_paths(parents, turns, size))


@compiled()
def _paths(parents: np.ndarray, turns: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Trace each of the `size` leaves up to the root, and return the `offsets`, `nodes` and `signs` of a `Tree`."""
    depths, offsets = np.zeros(2 * size - 1, np.int64), np.zeros(size + 1, np.int64)
    for node in range(2 * size - 3, -1, -1):
        depths[node] = depths[parents[node]] + 1
    for word in range(size):
        offsets[word + 1] = offsets[word] + depths[word]
    nodes, signs = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.int8)
    for word in range(size):
        child = word
        for at in range(offsets[word], offsets[word + 1]):
            nodes[at], signs[at], child = parents[child] - size, turns[child], parents[child]
    return offsets, nodes, signs


def descend_tree(
    tables: tuple[np.ndarray, ...],
    windows: Windows,
    places: range,
    tree: Tree,
    rate: float,
    cbow: bool,
    threads: int = 1,
) -> float:
    """Train the input and node tables in place by hierarchical softmax, and return the summed loss.

    Only the text positions in `places` are trained. Ids are not checked.

    Every path ends at the root, so several `threads` would contend for the nodes near it. Each thread therefore trains
    a copy of those nodes, and adds its share of the change at the end.
    """
    if not len(tree.nodes):  # With a vocabulary of one word, there is nothing to predict.
        return 0.0
    dim, scratch = tables[0].shape[1], _scratch(tables)
    count = len(tree.offsets) - 2
    first_top = count - (min(_TOP_NODES, count // _NODES_PER_TOP_NODE) if threads > 1 else 0)
    start, top = tables[1][first_top:count].copy(), padded_table(count - first_top, dim)
    top[:] = start
    arguments = *tables, top, first_top, *windows, places.start, places.stop, *tree, np.float32(rate), *scratch
    loss = _descend_cbow(*arguments) if cbow else _descend_skipgram(*arguments)
    tables[1][first_top:count] += (top - start) / threads
    return float(loss)


def sentence_losses(
    tables: tuple[np.ndarray, ...], windows: Windows, ends: np.ndarray, tree: Tree, cbow: bool
) -> list[float]:
    """Return each sentence's hierarchical-softmax loss, without training. Sentences end at the positions `ends`."""
    if not len(tree.nodes):
        return [0.0] * len(ends)
    descend = _descend_cbow if cbow else _descend_skipgram
    text, rest = (*tables, tables[1][:0], len(tables[1]), *windows), (*tree, np.float32(0), *_scratch(tables))
    return [descend(*text, start, stop, *rest) for start, stop in pairwise([0, *ends.tolist()])]


def _scratch(tables: tuple[np.ndarray, ...]) -> tuple[np.ndarray, ...]:
    """Allocate a kernel's working arrays: spare rows, two lists of addresses, and the steps and weights."""
    dim, width = tables[0].shape[1], _MAX_DEPTH + 2 * TILE
    assert 4 * dim % LINE == 0 and all(table.flags.c_contiguous for table in tables)
    spare = padded_table(3 + TILE, dim)
    spare[0] = 1
    return spare, np.zeros(width, np.int64), np.full(width, spare.ctypes.data), padded_table(2, GROUP * width)


@helper
def _queue_path(
    word: int, offsets: np.ndarray, nodes: np.ndarray, base: int, row_bytes: int, coming: np.ndarray
) -> None:
    """Write to `coming` the addresses of the nodes nearest to a word's leaf, so that they can be prefetched.

    Those nodes are rarely used, so they are unlikely to be in the cache.
    """
    for step in range(_FETCHED_NODES):
        coming[step] = base + nodes[offsets[word] + min(step, (offsets[word + 1] - offsets[word]) // 3)] * row_bytes


@compiled(nogil=True, error_model="numpy", _nrt=False)
def _descend_skipgram(
    input_table: np.ndarray, node_table: np.ndarray, top: np.ndarray, first_top: int,
    words: np.ndarray, before: np.ndarray, after: np.ndarray,
    start: int, stop: int, offsets: np.ndarray, nodes: np.ndarray, signs: np.ndarray, rate: float,
    spare: np.ndarray, columns: np.ndarray, coming: np.ndarray, numbers: np.ndarray,
) -> float:  # fmt: skip
    """Train skip-gram in place by hierarchical softmax on positions `start` to `stop`, and return the summed loss.

    The words of each window predict the path of its centre word. Nodes from `first_top` on are read and updated in
    `top`, which is this thread's copy of them.
    """
    row_bytes, input_base, node_base = 4 * input_table.shape[1], address_of(input_table), address_of(node_table)
    top_base = address_of(top) - first_top * row_bytes
    ones, steps, weights = address_of(spare), address_of(numbers), address_of(numbers[1])
    unused, last, loss = ones + row_bytes, len(words) - 1, 0.0
    for place in range(start, stop):
        path, depth = offsets[words[place]], offsets[words[place] + 1] - offsets[words[place]]
        for step in range(depth):
            node = nodes[path + step]
            columns[step] = (node_base if node < first_top else top_base) + node * row_bytes
        columns[depth], width = unused + row_bytes, depth + depth % 2
        _queue_path(words[min(place + 1, last)], offsets, nodes, node_base, row_bytes, coming[1:])
        coming[0] = input_base + words[min(place + _INPUTS_AHEAD, last)] * row_bytes
        size = before[place] + after[place]
        for done in range(0, size, GROUP):
            at, members = place - before[place] + done, size - done
            rows = (
                input_base + words[at + (at >= place)] * row_bytes,
                input_base + words[at + 1 + (at + 1 >= place)] * row_bytes if members > 1 else unused,
                input_base + words[at + 2 + (at + 2 >= place)] * row_bytes if members > 2 else unused,
                input_base + words[at + 3 + (at + 3 >= place)] * row_bytes if members > 3 else unused,
            )
            present = repeat_four((True, members > 1, members > 2, members > 3))
            for step in range(depth):  # Each store spills into the next columns, which later stores overwrite.
                store(weights + 4 * GROUP * step, present * signs[path + step])
            store(weights + 4 * GROUP * depth, zeros())
            score_columns(rows, columns, width, row_bytes, steps, coming)
            loss += steps_and_loss(steps, weights, GROUP * depth, rate)
            store(steps + 4 * GROUP * depth, zeros())
            if rate:
                update_columns(
                    rows, rows, (ones, ones, ones, ones), columns, width, row_bytes, steps, coming[width // 2 :]
                )
    return loss


@compiled(nogil=True, error_model="numpy", _nrt=False)
def _descend_cbow(
    input_table: np.ndarray, node_table: np.ndarray, top: np.ndarray, first_top: int,
    words: np.ndarray, before: np.ndarray, after: np.ndarray,
    start: int, stop: int, offsets: np.ndarray, nodes: np.ndarray, signs: np.ndarray, rate: float,
    spare: np.ndarray, columns: np.ndarray, coming: np.ndarray, numbers: np.ndarray,
) -> float:  # fmt: skip
    """Train CBOW in place by hierarchical softmax on positions `start` to `stop`, and return the summed loss.

    The mean of each window predicts the path of its centre word. Nodes from `first_top` on are read and updated in
    `top`, which is this thread's copy of them.
    """
    row_bytes, input_base, node_base = 4 * input_table.shape[1], address_of(input_table), address_of(node_table)
    top_base = address_of(top) - first_top * row_bytes
    mean, pulls, steps, weights = address_of(spare[1]), address_of(spare[2]), numbers[0], numbers[1]
    last, loss = len(words) - 1, 0.0
    for place in range(start, stop):
        first, end = place - before[place], place + after[place] + 1
        if end - first == 1:
            continue
        share, next_input = np.float32(1) / np.float32(end - first - 1), words[min(place + _INPUTS_AHEAD, last)]
        for d in range(0, row_bytes, BYTES):
            prefetch(input_base + next_input * row_bytes + d)
            total = zeros()
            for at in range(first, end - 1):
                total = total + load(input_base + words[np.uint64(at + (at >= place))] * row_bytes + d)
            store(mean + d, total * share)
            store(pulls + d, zeros())
        path, depth = offsets[words[place]], offsets[words[place] + 1] - offsets[words[place]]
        for step in range(depth):
            node, weights[step] = nodes[path + step], signs[path + step]
            columns[step] = (node_base if node < first_top else top_base) + node * row_bytes
        for step in range(2 * TILE):  # Slots past the root have zero weight, and point to dummy rows.
            columns[depth + step], weights[depth + step] = pulls + (1 + step % TILE) * row_bytes, 0
        _queue_path(words[min(place + 1, last)], offsets, nodes, node_base, row_bytes, coming)
        for at in range(0, depth, TILE):
            soon = coming[at // 2], coming[at // 2 + 1]
            score_tile(mean, tile_at(columns, at), row_bytes, address_of(steps) + 4 * at, soon[0], soon[1])
        loss += steps_and_loss(address_of(steps), address_of(weights), depth, rate)
        if rate == 0:
            continue
        for at in range(0, depth, TILE):
            soon = coming[at // 2 + 2], coming[at // 2 + 3]
            update_tile(mean, tile_at(columns, at), tile_at(steps, at), row_bytes, pulls, soon)
        for at in range(first, end - 1):
            row = input_base + words[np.uint64(at + (at >= place))] * row_bytes
            for d in range(0, row_bytes, BYTES):
                store(row + d, load(row + d) + load(pulls + d))
    return loss
