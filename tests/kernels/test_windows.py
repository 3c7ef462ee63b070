"""The kernels that work on a text's windows, held to autograd."""

import heapq

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import logsigmoid

from lexigraft import LexigraftError
from lexigraft.kernels.engine import WindowBatch, as_pairs, count_predictions
from lexigraft.kernels.fused import negatives_by_length
from lexigraft.kernels.fused_tree import descend_tree, huffman_tree
from lexigraft.kernels.fused_windows import (
    descend_window_bags,
    descend_windows,
    negatives_for_bags,
    negatives_for_windows,
)
from lexigraft.kernels.numba_engine import NumbaEngine, sharing_for
from lexigraft.kernels.settings import EngineSettings
from lexigraft.kernels.tiles import padded_table
from lexigraft.kernels.windows import draw_windows, window_pairs

WORDS, ROWS, RATE = 40, 200, 0.02
DIMS, SEEDS = st.sampled_from([1, 16, 50]), st.integers(0, 1000)


def some_text(seed, dim, window=3):
    """Tables, and the windows of sentences in which no word comes twice."""
    generator = np.random.default_rng(seed)
    tables = tuple(padded_table(ROWS, dim) for _ in range(2))
    for table in tables:
        table[:, :dim] = generator.normal(0, dim**-0.25, (ROWS, dim))
    ends = np.cumsum(generator.integers(1, 8, 4))
    return tables, draw_windows(generator.permutation(WORDS)[: ends[-1]].astype(np.int32), ends, window, seed)


def contexts_of(windows, place):
    around = range(place - windows.before[place], place + windows.after[place] + 1)
    return [int(windows.words[at]) for at in around if at != place]


def after_steps(tables, losses):
    """The summed loss, and the tables after one step of descent on each function of them in turn."""
    total, tables = 0.0, [torch.tensor(table, dtype=torch.float64) for table in tables]
    for loss_of in losses:
        tables = [table.detach().requires_grad_() for table in tables]
        loss = loss_of(*tables) + 0 * sum(table.sum() for table in tables)
        tables = [table - RATE * slope for table, slope in zip(tables, torch.autograd.grad(loss, tables))]
        total += loss.item()
    return total, [table.detach().numpy() for table in tables]


def mean_of(rows, whole_steps):
    mean = rows.mean(0)
    return mean.detach() + len(rows) * (mean - mean.detach()) if whole_steps else mean


def groups_of(windows):
    return [range(first, min(first + 4, len(windows.words))) for first in range(0, len(windows.words), 4)]


@given(st.integers(1, 6), SEEDS)
def test_windows_stand_for_the_listed_pairs(window, seed):
    generator = np.random.default_rng(seed)
    ends = np.cumsum(generator.integers(0, 12, 5))
    words = generator.integers(9, size=ends[-1], dtype=np.int32)
    batch = WindowBatch(draw_windows(words, ends, window, seed))
    focus, context, _ = window_pairs(words, np.zeros(len(words), np.uint8), ends, window, False, seed)
    assert as_pairs(batch).focus.tolist() == focus.tolist()
    assert batch.context.tolist() == context.tolist()
    assert count_predictions(batch, cbow=False) == len(focus)


@given(DIMS, st.sampled_from([1, 5, 12]), SEEDS)
def test_skipgram_follows_autograd(dim, negatives, seed):
    tables, windows = some_text(seed, dim)
    sharing, size = sharing_for(0.025, negatives)._replace(longest=6, first_rare=20), len(windows.words)
    count_for = negatives_by_length(negatives, sharing, 1)
    drawn = np.resize(np.arange(WORDS, ROWS, dtype=np.int32), negatives_for_windows(size, count_for, sharing.uses))
    losses, taken = [], 0
    for group in groups_of(windows):
        pairs = [(int(windows.words[place]), context) for place in group for context in contexts_of(windows, place)]
        covered = [
            group[0],
            *(at for place in group for at in range(size) if windows.words[at] in contexts_of(windows, place)),
        ]
        wishes = [count_for[int(windows.words[place] >= 20), windows.sizes[place]] for place in group]
        wanted = max(1, sum(wishes) // len(group))
        shared = drawn[taken // sharing.uses :][: wanted + (max(covered) - min(covered) + 1 + wanted) % 2].tolist()
        taken += wanted * len(group)

        def loss(inputs, outputs, pairs=pairs, shared=shared):
            noise = (logsigmoid(-outputs[shared] @ inputs[word]).mean() * negatives for word, _ in pairs)
            return -sum(logsigmoid(inputs[word] @ outputs[context]) for word, context in pairs) - sum(noise)

        losses.append(loss)
    total, expected = after_steps(tables, losses)
    found = descend_windows(tables, windows, range(size), drawn, count_for, sharing, negatives, RATE)
    assert found == pytest.approx(total, rel=1e-4)
    np.testing.assert_allclose(tables, expected, atol=2e-4)


@given(DIMS, st.sampled_from([1, 5, 12]), st.booleans(), SEEDS)
def test_cbow_follows_autograd(dim, negatives, whole_steps, seed):
    tables, windows = some_text(seed, dim)
    size, count = len(windows.words), negatives + negatives % 2
    drawn = np.resize(np.arange(WORDS, ROWS, dtype=np.int32), negatives_for_bags(size, negatives))

    def loss_of(number, group):
        def loss(inputs, outputs):
            total, shared = 0, outputs[drawn[number * count :][:count].tolist()]
            for place in (place for place in group if windows.sizes[place]):
                mean = mean_of(inputs[contexts_of(windows, place)], whole_steps)
                total -= (
                    logsigmoid(outputs[windows.words[place]] @ mean) + negatives * logsigmoid(-shared @ mean).mean()
                )
            return total

        return loss

    total, expected = after_steps(tables, [loss_of(*each) for each in enumerate(groups_of(windows))])
    found = descend_window_bags(tables, windows, range(size), 3, drawn, negatives, RATE, whole_steps)
    assert found == pytest.approx(total, rel=1e-4)
    np.testing.assert_allclose(tables, expected, atol=2e-4)


@given(DIMS, st.booleans(), SEEDS)
def test_hierarchical_softmax_follows_autograd(dim, cbow, seed):
    tables, windows = some_text(seed, dim, window=5)
    tree = huffman_tree(np.random.default_rng(seed).zipf(1.3, ROWS) % 10**9)

    def loss_of(word, contexts):
        path = slice(*tree.offsets[word : word + 2])

        def loss(inputs, nodes):
            rows = mean_of(inputs[contexts], True)[None] if cbow else inputs[contexts]
            return -logsigmoid(rows @ nodes[tree.nodes[path].tolist()].T * torch.tensor(tree.signs[path])).sum()

        return loss

    losses = []
    for place, word in enumerate(windows.words):
        contexts, at_once = contexts_of(windows, place), 99 if cbow else 4
        losses += [loss_of(word, contexts[first : first + at_once]) for first in range(0, len(contexts), at_once)]
    total, expected = after_steps(tables, losses)
    assert descend_tree(tables, windows, range(len(windows.words)), tree, RATE, cbow) == pytest.approx(total, rel=1e-4)
    np.testing.assert_allclose(tables, expected, atol=2e-4)


@pytest.mark.parametrize("cbow", [False, True])
def test_each_of_several_threads_adds_its_share_at_the_trees_top(cbow):
    (start, windows), tree = some_text(0, 16), huffman_tree(np.arange(ROWS, 0, -1))
    alone, shared = some_text(0, 16)[0], some_text(0, 16)[0]
    for tables, threads in ((alone, 1), (shared, 4)):
        descend_tree(tables, windows, range(len(windows.words)), tree, RATE, cbow, threads)
    root = ROWS - 2
    np.testing.assert_allclose(shared[1][root] - start[1][root], (alone[1][root] - start[1][root]) / 4, atol=1e-6)
    np.testing.assert_array_equal(shared[0], alone[0])


@given(st.lists(st.integers(1, 50), min_size=2, max_size=30))
def test_the_tree_gives_the_shortest_code(counts):
    heap, cost = sorted(counts), 0
    while len(heap) > 1:
        joined = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, joined)
        cost += joined
    assert np.diff(huffman_tree(np.array(counts)).offsets) @ counts == cost


def test_a_word_outside_the_tables_is_refused():
    tables, windows = some_text(0, 16)
    windows.words[0] = ROWS
    engine = NumbaEngine(EngineSettings(np.full(ROWS, 1 / ROWS), 5, True, RATE, None, 1, False, None))
    with pytest.raises(LexigraftError, match="outside the vocabulary"):
        engine.step_windows(tables, windows, RATE, 0)
