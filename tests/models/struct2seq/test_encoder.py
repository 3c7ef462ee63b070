import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from synthetic import random_heads
from torch_geometric.data import Batch

from lexigraft import LexigraftError
from lexigraft.models.struct2seq.encoder import TreeLSTM
from lexigraft.models.struct2seq.network import closeness
from lexigraft.models.struct2seq.trees import tree_batch


def batch_of(trees, words=None):
    """Each tree is a list of heads, counted from 1."""
    distances = [head - at if head else 0 for heads in trees for at, head in enumerate(heads, 1)]
    words = np.arange(len(distances)) if words is None else np.array(words)
    return tree_batch(words, np.array(distances), np.array(list(map(len, trees))), np.arange(len(trees)))


def recursive(encoder, vectors, heads, node):
    """Equation 5.3, as the thesis writes it."""
    children = [recursive(encoder, vectors, heads, child) for child, head in enumerate(heads) if head == node + 1]
    (w_i, w_o, w_u, w_f), (b_i, b_o, b_u, b_f) = encoder.from_word.weight.chunk(4), encoder.from_word.bias.chunk(4)
    (u_i, u_o, u_u), u_f, x = encoder.from_children.weight.chunk(3), encoder.forget_child.weight, vectors[node]
    summed = sum((h for h, _ in children), torch.zeros_like(b_i))
    i, o = torch.sigmoid(w_i @ x + u_i @ summed + b_i), torch.sigmoid(w_o @ x + u_o @ summed + b_o)
    c = i * torch.tanh(w_u @ x + u_u @ summed + b_u) + sum(
        torch.sigmoid(w_f @ x + u_f @ h + b_f) * c for h, c in children
    )
    return o * torch.tanh(c), c


@given(st.lists(st.integers(1, 12), min_size=1, max_size=5), st.integers(0, 1000))
def test_values_and_gradients_equal_the_recursive_equation(sizes, seed):
    torch.manual_seed(seed)
    trees = [random_heads(size, np.random.default_rng(seed)) for size in sizes]
    encoder, batch = TreeLSTM(5, 4).double(), batch_of(trees)
    vectors = torch.randn(sum(sizes), 5, dtype=torch.float64, requires_grad=True)
    found = torch.cat(encoder(vectors, batch.edge_index, batch.level), dim=1)
    expected = torch.stack(
        [torch.cat(recursive(encoder, own, heads, heads.index(0))) for own, heads in zip(vectors.split(sizes), trees)]
    )
    torch.testing.assert_close(found, expected)
    weights, inputs = torch.randn_like(found), [vectors, *encoder.parameters()]
    torch.testing.assert_close(
        *(torch.autograd.grad(each, inputs, weights, materialize_grads=True) for each in (found, expected))
    )


@given(st.integers(2, 15), st.integers(0, 1000))
def test_word_order_does_not_leak(size, seed):
    generator = np.random.default_rng(seed)
    heads, order = random_heads(size, generator), generator.permutation(size)
    shuffled = [heads[old] and order.tolist().index(heads[old] - 1) + 1 for old in order]
    batch, encoder, table = batch_of([heads, shuffled], [*range(size), *order]), TreeLSTM(5, 4), torch.randn(size, 5)
    for state in encoder(table[batch.x], batch.edge_index, batch.level):
        torch.testing.assert_close(state[0], state[1])


def test_listing_5_2():
    batch = batch_of([[2, 0, 2, 5, 3]], [18, 20270, 17, 19705, 1634])
    depth_first = [1, 0, 2, 4, 3]
    assert batch.y.tolist() == [18, 20270, 17, 19705, 1634]
    assert batch.x[depth_first].tolist() == [20270, 18, 17, 1634, 19705]
    assert batch.level[depth_first].tolist() == [0, 1, 1, 2, 3]
    assert sorted([depth_first.index(node) for node in edge] for edge in batch.edge_index.T.tolist()) == [
        [0, 1],
        [0, 2],
        [2, 3],
        [3, 4],
    ]


def test_a_batch_is_what_torch_geometric_would_make():
    batch = batch_of([[0], [2, 0, 2], [0, 1]])
    assert batch[2].edge_index.tolist() == [[0], [1]]
    torch.testing.assert_close(Batch.from_data_list(batch.to_data_list()).to_dict(), batch.to_dict())


@pytest.mark.parametrize(("heads", "fault"), [([0, 3, 2], "cycle"), ([0, 7], "outside"), ([0, 0], "one root")])
def test_a_malformed_tree_names_its_sentence(heads, fault):
    with pytest.raises(LexigraftError, match=f"sentence 2 is malformed.*{fault}"):
        batch_of([[0, 1], heads])


def test_closeness_falls_with_the_distance_in_the_tree():
    assert closeness(batch_of([[0, 1, 2, 3]]), 2)[0, 0].tolist() == [0, 1, 0.5, 0]
