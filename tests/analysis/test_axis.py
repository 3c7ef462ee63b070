"""`axis`: positions and the association test, against cases worked by hand."""

import json
import math
from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure
from synthetic import random_vectors

import lexigraft
from lexigraft import LexigraftError
from lexigraft.cli.main import main

POLES = (["war"], ["peace"])


@pytest.fixture
def by_hand():
    """With war at (1, 0) and peace at (0, 1), a word (a, b) of length one lies at (a - b) / √2."""
    rows = {"war": (2, 0), "peace": (0, 7), "gun": (5, 0), "army": (4, 3), "farm": (3, 4), "song": (0, 1)}
    return lexigraft.Vectors(rows, np.array(list(rows.values())))


def test_a_position_is_the_cosine_with_the_direction_to_the_first_pole(by_hand):
    found = lexigraft.axis(by_hand, poles=POLES, words=["gun", "army", "song"])
    assert [each["position"] for each in found] == pytest.approx(np.array([1, 0.2, -1]) / math.sqrt(2))


def test_vectors_that_are_no_run_have_no_intervals(by_hand):
    (gun,) = lexigraft.axis(by_hand, poles=POLES, words="gun")
    assert gun == {"word": "gun", "position": pytest.approx(0.5**0.5), "low": None, "high": None}
    with pytest.raises(LexigraftError, match="not a run.*--replicates 0"):
        lexigraft.axis(by_hand, poles=POLES, words="gun", replicates=5)


def test_the_effect_size_and_p_worked_by_hand(by_hand, warned):
    # The words' associations are 1 and 0.2 against -0.2 and -1. So the means differ by 1.2, and the variance is
    # 2.08 / 3. Of the six ways to split four words in two, only this one gives so large a difference.
    found = lexigraft.axis(by_hand, poles=POLES, words=["gun", "army"], against=["farm", "song"])
    assert found.association["effect_size"] == pytest.approx(1.2 / math.sqrt(2.08 / 3))
    assert found.association["p_one_sided"] == pytest.approx(1 / 6)
    assert found.association["p"] == pytest.approx(2 / 6)
    assert [each["list"] for each in found] == ["words", "words", "against", "against"]
    assert "p cannot be below 0.33" in warned[0]


@pytest.mark.parametrize("seed", range(3))
def test_the_association_agrees_with_the_papers_formulas(seed):
    vectors = random_vectors([f"w{n}" for n in range(14)], seed=seed)
    a, b, x, y = (vectors.words[part] for part in (slice(2), slice(2, 5), slice(5, 9), slice(9, 14)))
    s = {
        w: np.mean([vectors.similarity(w, o) for o in a]) - np.mean([vectors.similarity(w, o) for o in b])
        for w in x + y
    }
    size = (np.mean([s[w] for w in x]) - np.mean([s[w] for w in y])) / np.std(list(s.values()), ddof=1)
    as_large = [sum(map(s.get, part)) >= sum(map(s.get, x)) - 1e-9 for part in combinations(s, len(x))]
    found = lexigraft.axis(vectors, poles=(a, b), words=x, against=y).association
    assert found["effect_size"] == pytest.approx(size, abs=1e-5)
    assert found["p_one_sided"] == pytest.approx(np.mean(as_large))


def test_long_lists_get_the_same_p_each_time():
    vectors = random_vectors([f"w{n}" for n in range(26)])
    asked = {"poles": ("w0", "w1"), "words": vectors.words[2:14], "against": vectors.words[14:]}
    first, second = (lexigraft.axis(vectors, **asked) for _ in range(2))
    assert first.association == second.association
    assert "20,000 random splits" in first.methods


def test_lists_may_have_commas_patterns_terms_and_another_case():
    vectors = random_vectors("war peace tax taxes tax_cut heart_attack 1,000 farm")
    found = lexigraft.axis(vectors, poles=("WAR", "peace, farm"), words=["Tax*,heart attack", "1,000", "taxes"])
    assert [each["word"] for each in found] == ["tax", "taxes", "heart_attack", "1,000"]
    assert found.poles == [["war"], ["peace", "farm"]]


def test_a_word_without_a_vector_is_named_and_left_out_of_the_methods(by_hand, warned):
    found = lexigraft.axis(by_hand, poles=("war,battle", "peace"), words=["gun", "armey"])
    assert len(found) == 1
    assert "battle" in warned[0]
    assert "armey. Did you mean army?" in warned[1]
    assert "battle" not in found.methods


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"poles": ["war,peace"]}, "two lists of words"),
        ({"poles": "war"}, "two lists of words"),
        ({"poles": ()}, "two ends"),
        ({"poles": ("battle", "peace")}, "first pole, there is no vector for: battle"),
        ({"poles": ("war,farm", "peace,farm")}, "Both poles have farm"),
        ({"words": []}, "Give some words for --words"),
        ({"words": "zz*"}, r"no vector for: zz\*"),
        ({"against": ["gun", "song"]}, "both have gun"),
        ({"against": ["song"]}, "at least two words"),
        ({"against": ["song", "peace"]}, "A pole has peace too"),
        ({"replicates": 0, "unit": "country"}, "cannot go with --replicates 0"),
    ],
)
def test_a_question_that_has_no_answer_is_refused(by_hand, asked, message):
    with pytest.raises(LexigraftError, match=message):
        lexigraft.axis(by_hand, **{"poles": POLES, "words": ["gun", "army"]} | asked)


def test_a_frame_has_a_row_for_each_word(by_hand):
    frame = lexigraft.axis(by_hand, poles=POLES, words=["song", "gun"]).to_frame()
    assert list(frame.columns) == ["word", "position", "low", "high"]
    assert list(frame.word) == ["song", "gun"]


def test_the_figure_has_the_highest_word_on_top_and_keeps_dollars_as_text():
    vectors = lexigraft.Vectors(["war", "peace", "song", "$\\x$"], np.array([(1, 0), (0, 1), (1, 3), (3, 1)]))
    ax = Figure().add_subplot()
    assert lexigraft.axis(vectors, poles=POLES, words=["song", "$\\x$"]).plot(ax) is ax
    ax.figure.draw_without_rendering()
    assert [label.get_text() for label in ax.get_yticklabels()] == ["$\\x$", "song"]
    assert ax.yaxis_inverted()


def test_the_command_prints_a_table_or_json(by_hand, tmp_path, capsys):
    file = str(lexigraft.export(by_hand, tmp_path / "v.txt"))
    command = ["axis", file, "--poles", "war", "peace", "--words", "gun", "army", "--against", "farm,song"]
    assert main(command) == 0
    printed = capsys.readouterr()
    assert "Effect size +1.44, p = 0.33" in printed.out
    assert "Caliskan et al. (2017)" in printed.err
    assert main([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["association"]["effect_size"] == pytest.approx(1.441, abs=1e-3)
