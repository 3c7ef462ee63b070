"""Cosines from NumPy and from the compiled loops, and answers that follow edits to the matrix."""

import copy
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexigraft import Vectors
from lexigraft.text.ngrams import NgramIndex, fasttext_buckets, fasttext_ngrams
from lexigraft.vectors import cosines
from lexigraft.vectors.watched_matrix import WatchedMatrix

LAYOUTS = {
    "contiguous": lambda rows: rows,
    "padded": lambda rows: np.pad(rows, ((0, 0), (0, 3)), constant_values=np.nan)[:, :-3],
    "by columns": np.asfortranarray,
    "reversed": lambda rows: rows[::-1].copy()[::-1],
    "64 bits": lambda rows: rows.astype(np.float64),
}


@pytest.fixture(params=["numpy", "compiled"])
def either_loop(request, monkeypatch):
    wait = 0 if request.param == "compiled" else np.inf
    for name in ("_VALUES_BEFORE_IMPORT", "_VALUES_BEFORE_LOADING", "_FEWEST_FUSED_VALUES"):
        monkeypatch.setattr(cosines, name, wait)
    monkeypatch.setattr(cosines, "_VALUES_IN_A_BLOCK", 100)
    monkeypatch.setattr(cosines, "_VALUES_FOR_A_THREAD", 100)
    monkeypatch.setattr(cosines, "threads_per_process", lambda _: 3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("count", [1, 2, 31])
def test_rows_of_any_length_give_the_cosines_of_64_bits(either_loop, layout, count):
    rows = np.random.default_rng(0).normal(size=(count, 37))
    units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    scales = np.resize([1, 1e-25, 1e25, 0, 7], (count, 1))
    matrix = LAYOUTS[layout]((rows * scales).astype(np.float32))
    found = cosines.cosines_with(matrix, units[0].astype(np.float32), -9)
    np.testing.assert_allclose(found, np.where(scales[:, 0], units @ units[0], -9), atol=1e-6)
    np.testing.assert_allclose(cosines.scale_table(matrix), units * (scales > 0), atol=1e-6)
    pairs = [cosines.cosine(row, row) for row in matrix]
    np.testing.assert_allclose(pairs, scales[:, 0] > 0, atol=1e-6)


def test_a_query_of_another_size_is_refused(either_loop):
    with pytest.raises(ValueError, match="cannot be compared"):
        cosines.cosines_with(np.ones((5, 4), np.float32), np.ones(9, np.float32))


def test_a_search_follows_an_edit(either_loop):
    vectors = Vectors(["a", "b", "c"], [[1, 0], [1, 1], [0, 1]])
    vectors.most_similar("a")
    vectors.matrix[2] = 30, 0
    assert vectors.most_similar("a", 1) == [("c", pytest.approx(1))]


def test_first_searches_wait_for_no_compiler():
    code = """
import sys, numpy, lexigraft
vectors = lexigraft.Vectors(map(str, range(20_000)), numpy.ones((20_000, 100)))
[vectors.most_similar("1") for _ in range(20)]
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("reach", ["attribute", "held", "view", "given", "rows", "copy"])
def test_a_guess_follows_an_edit_of_one_row(reach):
    words = ["walk", "walks", "walked", "talk", "talks", "talked"]
    start = np.random.default_rng(0).normal(size=(1, 6, 8)).astype(np.float32)
    vectors = Vectors(words, start[0] if reach == "given" else start[0].copy())
    held = {
        "attribute": lambda: None,
        "held": lambda: vectors.matrix,
        "view": lambda: vectors.matrix[:2],
        "given": lambda: start[0],
        "rows": lambda: vectors.rows(slice(2)),
        "copy": lambda: copy.copy(vectors).matrix,
    }[reach]()
    before = vectors.encode("walking")
    (vectors.matrix if held is None else held)[1] = 5
    del held
    after = vectors.encode("walking")
    assert not np.allclose(after, before)
    np.testing.assert_allclose(after, Vectors(words, vectors.matrix).encode("walking"), atol=1e-6)


def test_a_matrix_that_nobody_holds_is_summed_once():
    watched = WatchedMatrix(np.frombuffer(bytearray(16), np.float32).reshape(2, 2))
    watched.checksum(2)
    watched.values[0] = 1  # This breaks the class's rule, to show that the matrix is not read again.
    assert watched.checksum(2) == 0


@given(st.binary(max_size=9) | st.text(max_size=9).map(str.encode), st.integers(0, 7), st.integers(0, 7))
def test_one_word_has_the_buckets_that_it_has_among_many(word, shortest, longest):
    expected = fasttext_ngrams([word], shortest, longest, 2_000_000).ids
    assert sorted(fasttext_buckets(word, shortest, longest, 2_000_000)) == sorted(expected)


@given(st.text("abé字", max_size=9), st.integers(1, 4))
def test_one_word_has_the_ngrams_that_it_has_among_many(word, shortest):
    index = NgramIndex(["abab", "aba", "é字ab", "é字a"], shortest)
    (ids, total), expected = index.of_one(word), index.of([word])
    assert sorted(ids) == sorted(expected.ids)
    assert total == expected.totals[0]


def test_a_forked_child_gets_threads_of_its_own():
    script = """
import os, signal
from lexigraft.cores import map_on_threads
assert map_on_threads(abs, [-1, -2, -3]) == [1, 2, 3]
if not os.fork():
    signal.alarm(20)
    os._exit(sum(map_on_threads(abs, [-1, -2, -4])))
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "7\n"
