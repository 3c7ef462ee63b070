"""The explorer's lists against a plain sort, and its map against known clusters."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

from lexigraft.analysis import neighbour_graph as graph
from lexigraft.analysis.word_map import _Repulsion, map_places


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


def places_of(units):
    return map_places(units, graph.neighbour_graph(units, len(units), np.arange(len(units)), 10)[0])


@given(count=st.integers(1, 70), complete=st.integers(0, 70), seed=st.integers(0, 99))
def test_the_lists_are_those_of_a_plain_sort(count, complete, seed):
    generator, complete = np.random.default_rng(seed), min(complete, count)
    units, family = unit(generator.normal(size=(count, 6))), generator.integers(count, size=count)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(graph, "_BLOCK", 16)
        rows, cosines = graph.neighbour_graph(units, complete, family, 4)
    for word in range(count):
        others = [row for row in range(count if word < complete else complete) if family[row] != family[word]]
        expected = sorted(others, key=lambda row: -units[word] @ units[row])[:4]
        assert rows[word].tolist() == expected + [-1] * (4 - len(expected))
        np.testing.assert_allclose(cosines[word, : len(expected)], units[expected] @ units[word], atol=1e-6)


def test_the_grid_gives_the_repulsion_of_all_pairs():
    places = np.random.default_rng(0).normal(size=(600, 2)) @ [1, 1j]
    offsets = places[:, None] - places
    closeness = 1 / (1 + np.abs(offsets) ** 2)
    exact = len(places) * (offsets * closeness**2).sum(axis=1) / (closeness.sum() - len(places))
    found = _Repulsion(len(places)).forces(places.astype(np.complex64))
    assert np.abs(found - exact).mean() < 0.03 * np.abs(exact).mean()


@pytest.mark.parametrize(("clusters", "size"), [(2, 6), (20, 30)])
def test_words_of_one_cluster_lie_together(clusters, size):
    generator, cluster = np.random.default_rng(0), np.tile(np.arange(clusters), size)
    places = places_of(unit(generator.normal(size=(clusters, 40))[cluster] + generator.normal(size=(len(cluster), 40))))
    assert (cluster[KDTree(places).query(places, 4)[1]] == cluster[:, None]).mean() > 0.95


@pytest.mark.parametrize("rows", [np.ones((3, 1)), np.ones((40, 5)), np.eye(3), np.eye(30)])
def test_words_that_are_all_alike_get_places_of_their_own(rows):
    places = places_of(unit(rows))
    assert np.isfinite(places).all()
    assert len(np.unique(np.rint(places * 65_535), axis=0)) == len(rows)
