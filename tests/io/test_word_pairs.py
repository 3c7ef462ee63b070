import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial import distance
from synthetic import random_vectors

from lexigraft import LexigraftError, Vectors, evaluate
from lexigraft.io.word_pairs import read_word_pairs
from lexigraft.scores.statistics import rank_correlation


@pytest.mark.parametrize(
    "content",
    [
        "old new 1.5\ncat dog 7\n",
        "word1\tword2\tPOS\tSimLex999\tconc(w1)\tconc(w2)\tconcQ\tAssoc(USF)\tSimAssoc333\tSD(SimLex)\n"
        "old\tnew\tA\t1.5\t2\t2\t2\t7\t1\t0.4\ncat\tdog\tN\t7\t4\t4\t4\t5\t1\t1\n",
        "old\tnew\tV\t1.5\tANTONYMS\ncat\tdog\tV\t7\tNONE\n",
        "old-j new-j 1.500000\ncat-n dog-n 7.000000\n",
        "Word 1,Word 2,Human (mean)\nold,new,1.5\ncat,dog,7\n",
        "#WORD1:WORD2:GOLD:POS1:POS2\nold:new:1.5:a:a\ncat:dog:7:n:n\n",
        'Ratings, 2024;;\n;;\n"Word 1";"Word 2";"Score"\n"old";new;"1,5"\n;;\ncat;dog;7\n',
        "score,word1,word2\n1.5,old,new\n7,cat,dog\n",
        ",word1,word2,similarity\n0,old,new,1.5\n1,cat,dog,7\n",
    ],
)
def test_forms_of_benchmark(write, content):
    found = read_word_pairs(write("b.txt", content))
    assert (found.pairs, found.scores.tolist()) == ([("old", "new"), ("cat", "dog")], [1.5, 7])


@pytest.mark.parametrize("row", ["e f high", "e f", "e f nan"])
def test_a_malformed_row_names_its_line(write, row):
    with pytest.raises(LexigraftError, match=r"b\.txt, line 3"):
        read_word_pairs(write("b.txt", f"a b 1\nc d 2\n{row}\ng h 4\n"))


@pytest.mark.parametrize("score", ["", "#DIV/0!", "about 3"])
def test_a_damaged_first_row_is_not_taken_for_a_title(write, score):
    with pytest.raises(LexigraftError, match="line 2"):
        read_word_pairs(write("b.csv", f"Word 1,Word 2,Score\na,b,{score}\nc,d,2\ne,f,3\n"))


@pytest.fixture
def rated(write):
    generator = np.random.default_rng(0)
    rows = [(f"w{n}", f"w{n + 1}", generator.integers(6)) for n in range(60)]
    return rows, write(
        "rated.txt", "".join(f"{a} {b.upper()} {score}\n" for a, b, score in [*rows, ("w1", "absent", 1)])
    )


def test_correlations_equal_scipys(rated):
    (rows, path), vectors = rated, random_vectors(f"w{n}" for n in range(61))
    for row, measure in zip(evaluate(vectors, similarity=path), (distance.cosine, distance.euclidean), strict=True):
        expected = stats.spearmanr(
            [-measure(vectors[a], vectors[b]) for a, b, _ in rows], [score for *_, score in rows]
        )
        assert row.value == pytest.approx(expected.statistic, abs=1e-5)
        assert (row.dataset, row.covered, row.total) == ("rated", 60, 61)
        assert row.low < row.value < row.high


@given(st.sampled_from([10, 500, 70_000]), st.integers(2, 50))
def test_ties_and_large_sets_equal_scipy(size, levels):
    generator = np.random.default_rng(levels)
    gold = (np.arange(size) % levels).astype(float)
    values = (gold + generator.normal(0, levels, size)).round()
    assert rank_correlation(values, gold) == pytest.approx(stats.spearmanr(values, gold).statistic, abs=1e-4)


@pytest.mark.parametrize(
    ("vectors", "reason"),
    [
        (random_vectors("w1 w2 w3"), "only 2 of 61"),
        (Vectors([f"w{n}" for n in range(61)], np.ones((61, 2))), "equally similar"),
    ],
)
def test_no_score_gives_its_reason(rated, vectors, reason):
    rows = evaluate(vectors, similarity=rated[1])
    assert rows
    assert all(row.value is None and reason in row.note for row in rows)


def test_sets_are_compared_on_shared_words_with_a_paired_interval(rated):
    sets = {
        "all": random_vectors(f"w{n}" for n in range(61)),
        "some": random_vectors((f"w{n}" for n in range(41)), seed=1),
    }
    first, second, change = (row for row in evaluate(sets, similarity=rated[1]) if "cosine" in row.metric)
    assert first.covered == second.covered == change.covered == 40
    assert change.value == pytest.approx(second.value - first.value, abs=1e-5)
    assert change.low < change.value < change.high
    assert evaluate(sets, similarity=rated[1], own_vocabulary=True)[0].covered == 60
    same = evaluate({"a": sets["all"], "b": sets["all"]}, similarity=rated[1])[-1]
    assert (same.low, same.value, same.high) == (0, 0, 0)


def test_one_part_of_the_vector(rated):
    vectors = random_vectors(f"w{n}" for n in range(61))
    assert evaluate(vectors, part="2:5", similarity=rated[1]) == evaluate(
        Vectors(vectors.words, vectors.matrix[:, 2:5]), similarity=rated[1]
    )


@given(st.integers(0, 1000))
def test_each_resample_equals_scipy(seed):
    values, gold = np.random.default_rng(seed).integers(4, size=(2, 5, 30))
    expected = [stats.spearmanr(*each).statistic for each in zip(values, gold)]
    assert rank_correlation(values, gold) == pytest.approx(expected)
