"""The text decides between a general lexicon's senses."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit

from lexigraft import Lexicon, Vectors, export, neighbors, specialize
from lexigraft.cli.main import main
from lexigraft.specialization.grafting.graph import Senses
from lexigraft.specialization.grafting.judging import TextEvidence, sense_weights
from lexigraft.vectors.vectors import unit_length

TOPICS = {
    "cells": "stem pluripotent embryonic progenitor marrow niche",
    "plants": "stalk trunk bulb root leaf plant organ flower",
    "money": "bank deposit money lending financial institution",
    "rivers": "slope incline riverbank water land sloping",
}
FILLERS = [f"q{a}{b}" for a in "bcdfghjklmnp" for b in "aeiouy"]


@pytest.fixture(scope="module")
def text():
    """`stem` is common, and is only ever about cells. `bank` is only about money. Plants and rivers are rare."""
    generator = np.random.default_rng(0)
    sets = [each.split() for each in TOPICS.values()]
    rows = [
        centre + generator.normal(size=(len(own), 200)) for own in sets for centre in generator.normal(size=(1, 200))
    ]
    counts = [count for own, count in zip(sets, (2000, 6, 2000, 6)) for _ in own] + [5] * len(FILLERS)
    matrix = np.vstack([*rows, generator.normal(size=(len(FILLERS), 200))])
    return Vectors([word for own in sets for word in own] + FILLERS, matrix, counts=np.array(counts))


def test_a_common_word_keeps_a_sense_that_wordnet_lacks(text):
    kept, lost = (specialize(text, lexicon="wordnet", senses=each, keyness=False) for each in (True, False))
    assert set(dict(kept.most_similar("stem", 5))) <= set(TOPICS["cells"].split())
    assert kept.similarity("stem", "stalk") < lost.similarity("stem", "stalk") - 0.2


def test_a_word_takes_the_links_of_its_own_sense_only(text):
    chosen, mixed = (specialize(text, lexicon="wordnet", senses=each, keyness=False) for each in (True, False))
    assert chosen.similarity("bank", "slope") < mixed.similarity("bank", "slope") - 0.2
    assert chosen.similarity("bank", "deposit") > text.similarity("bank", "deposit")


def test_the_users_own_lexicon_is_never_set_aside(text):
    lexicon = Lexicon()
    lexicon.add("stem", ["stalk"])
    assert specialize(text, lexicon=lexicon).most_similar("stem", 1)[0][0] == "stalk"


def test_a_senses_weight_worked_by_hand():
    rows = unit_length(np.float32([[1, 0], [1, 1], [0, 1]]))
    nothing = csr_array((1, 1), dtype=np.float32)
    senses = Senses(csr_array(np.float32([[0.5, 1, 0]])), csr_array(np.float32([[0, 0, 1]])), nothing, nothing)
    cosine = unit_length(rows[1] + 2 * rows[2]) @ rows[0]
    weights = sense_weights(senses, TextEvidence(rows, np.array([30, 30, 30])), 0)
    assert weights[0, 0] == pytest.approx(0.5 * 2 * expit((cosine - 0.17) / 0.06) + 0.5 * 0.5, abs=1e-4)


@pytest.fixture
def inflected():
    words = ["show", "shows", "shown", "showing", "showed", "reveal", "display", "news", "new"]
    return Vectors(words, np.column_stack([np.ones(9), np.arange(9)]))


def test_forms_are_set_apart_on_request(inflected):
    assert list(dict(neighbors(inflected, "show", topn=2)["show"])) == ["shows", "shown"]
    forms, others = neighbors(inflected, "show", topn=2, forms_apart=True)["show"]
    assert (list(dict(forms)), list(dict(others))) == (["shows", "shown", "showing", "showed"], ["reveal", "display"])


@pytest.mark.parametrize(("terminal", "first_line"), [(True, "forms  shows, shown, showing, showed"), (False, "shows")])
def test_only_a_terminal_gets_a_line_of_forms(inflected, tmp_path, capsys, monkeypatch, terminal, first_line):
    export(inflected, tmp_path / "v.txt")
    monkeypatch.setattr("sys.stdout.isatty", lambda: terminal)
    main(["neighbors", str(tmp_path / "v.txt"), "show"])
    assert capsys.readouterr().out.split("\n")[1].endswith(first_line)
