"""Vectors in another order than by frequency, and vectors of zeros."""

import lzma
import re
from collections import Counter

import numpy as np
import pytest
from synthetic import random_vectors

import lexigraft
from lexigraft.resources.packaged import DEMO_TEXT


@pytest.fixture(scope="module")
def by_frequency():
    counts = Counter(re.findall("[a-z]+", lzma.decompress(DEMO_TEXT.read_bytes()).decode().lower()))
    return sorted(counts, key=lambda word: (-counts[word], word))[:5000]


def weight_ratio(words, early, late):
    """How much the first word weighs in `encode`, as a share of the second."""
    vectors = random_vectors(words)
    units = np.array([vectors[word] / np.linalg.norm(vectors[word]) for word in (early, late)])
    weights = np.linalg.lstsq(units.T, vectors.encode(f"{early} {late}"))[0]
    return weights[0] / weights[1]


@pytest.mark.parametrize("order", ["alphabetical", "reversed", "shuffled"])
def test_an_order_that_is_not_by_frequency_gives_no_weights(by_frequency, order):
    words = sorted(by_frequency, reverse=order == "reversed")
    words = np.random.default_rng(0).permutation(words).tolist() if order == "shuffled" else words
    rare = [word for word in words if word in by_frequency[2000:] and len(word) > 7]
    assert weight_ratio(words, rare[0], rare[-1]) == pytest.approx(1, abs=1e-3)
    assert weight_ratio(words, "the", rare[-1]) < 0.5


def test_an_order_by_frequency_still_does(by_frequency):
    assert weight_ratio(by_frequency, by_frequency[60], by_frequency[-1]) < 0.3


def test_a_vector_of_zeros_has_no_neighbours_and_is_none(warned):
    vectors = lexigraft.Vectors(["up", "nothing", "down", "left"], [[0, 1], [0, 0], [0, -1], [1, 0]])
    assert lexigraft.neighbors(vectors, ["nothing", "up"]) == {"nothing": [], "up": [("left", 0), ("down", -1)]}
    assert warned == ["'nothing' gives a vector of zeros, which has no direction and so no neighbours."]
