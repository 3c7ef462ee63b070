import shutil
import struct
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from peers import datapath, load_facebook_vectors
from synthetic import random_vectors

import lexigraft
from lexigraft import LexigraftError, Vectors
from lexigraft.vectors.vectors import unit_length

STEMS = ["walk", "talk", "größ", "diabet", "insul", "plant", "river", "stone"]
UNSEEN = ["walkers", "größte", "diabetis", "rivery", "Хозяин", "naïve😀"]


@pytest.fixture(scope="module")
def inflected():
    """The forms of a stem lie close together."""
    generator = np.random.default_rng(0)
    endings = ["", "s", "ed", "ing", "er", "es"]
    matrix = np.repeat(generator.normal(size=(len(STEMS), 24)), len(endings), axis=0)
    return Vectors([stem + each for stem in STEMS for each in endings], matrix + generator.normal(0, 0.1, matrix.shape))


def test_any_word_or_term_gets_a_row(inflected):
    known, typo, term, empty, alien = inflected.embed(["Walk", "diabetis", "river stone", "", "жж"])
    np.testing.assert_array_equal(known, inflected["walk"])
    assert inflected.most_similar(typo, 1)[0][0].startswith("diabet")
    assert "diabetis" not in inflected
    assert {word[:5] for word, _ in inflected.most_similar(term, 12)} == {"river", "stone"}
    assert not empty.any()
    assert not alien.any()


@given(st.lists(st.text(max_size=12), min_size=1, max_size=20))
def test_a_guess_does_not_depend_on_what_else_is_asked(inflected, words):
    fresh = Vectors(inflected.words, inflected.matrix)
    np.testing.assert_allclose(fresh.embed(words[0]), inflected.embed([*words, *UNSEEN * 5])[0], atol=1e-4)


def test_a_text_is_near_its_words(inflected):
    rows = inflected.encode(["Talking, TALKED!", ""])
    assert {word[:4] for word, _ in inflected.most_similar(rows[0], 6)} == {"talk"}
    assert not rows[1].any()


def test_guessing_needs_only_numpy(inflected, tmp_path):
    path = lexigraft.export(inflected, tmp_path / "v.bin")
    code = f"""
import sys, lexigraft
vectors = lexigraft.load_vectors({str(path)!r})
assert vectors.embed(["walkers"]).any() and vectors.encode(["a river"]).any()
assert not {{"scipy", "torch", "numba", "sklearn"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_neighbors_says_that_it_guessed(inflected, warned):
    found = lexigraft.neighbors(inflected, ["diabetis", "жж", "walk"], topn=1)
    assert list(found) == ["diabetis", "walk"]
    assert "guessed from its spelling" in warned[0]
    assert "жж" in warned[1]
    with pytest.raises(LexigraftError, match="no vector"):
        lexigraft.neighbors(inflected, "")


def test_an_analogy_and_a_limit_agree_with_gensim():
    vectors = random_vectors(f"w{n}" for n in range(50))
    ours = vectors.most_similar(
        positive=["w1", vectors["w2"] / np.linalg.norm(vectors["w2"])], negative=["w3"], limit=30
    )
    keyed = vectors.to_gensim()
    theirs = keyed.most_similar(["w1", keyed.get_vector("w2", norm=True)], ["w3"], restrict_vocab=30)
    assert dict(ours) == pytest.approx(dict(theirs), abs=1e-5)
    assert dict(vectors.most_similar_each(["w4", "w5"])[1]) == pytest.approx(dict(keyed.most_similar("w5")), abs=1e-5)
    assert lexigraft.neighbors(keyed, "w5")["w5"] == vectors.most_similar("w5")


def test_evaluate_scores_all_pairs_and_the_two_kinds_apart(inflected, write):
    seen = [(stem, stem + "s", 9) for stem in STEMS] + [(a, b, 1) for a, b in pairwise(STEMS)]
    unseen = [(first + "y", second, score) for first, second, score in seen]
    path = write("b.txt", "".join(f"{a} {b} {score}\n" for a, b, score in [*seen, *unseen, ("жж", "walk", 5)]))
    rows = {row.metric: row for row in lexigraft.evaluate(inflected, similarity=path, unknown="embed")}
    assert [rows[f"spearman_cosine{part}"].covered for part in ("", "_seen", "_unseen")] == [31, 15, 16]
    assert rows["spearman_cosine_seen"].value == pytest.approx(lexigraft.evaluate(inflected, similarity=path)[0].value)
    assert rows["spearman_cosine_unseen"].value > 0.7


@pytest.mark.parametrize("name", ["crime-and-punishment.bin", "lee_fasttext_new.bin", "lee_fasttext.bin"])
def test_fasttexts_three_formats_give_gensims_vectors(name):
    ours, theirs = lexigraft.load_vectors(datapath(name)), load_facebook_vectors(datapath(name))
    assert ours.words == theirs.index_to_key
    words = [word for word in ours.words + UNSEEN if word != "</s>"]  # gensim gives it n-grams, and fastText none.
    np.testing.assert_allclose(ours.embed(words), theirs[words], atol=1e-5)


def test_an_exported_model_gives_gensim_our_vectors(inflected, tmp_path):
    path = lexigraft.export(inflected, tmp_path / "model.bin", format="fasttext")
    theirs = load_facebook_vectors(path)
    np.testing.assert_allclose(theirs[inflected.words], inflected.matrix, atol=1e-4)
    assert (unit_length(theirs[UNSEEN[:4]]) * unit_length(inflected.embed(UNSEEN[:4]))).sum(1).min() > 0.95


@pytest.mark.skipif(not shutil.which("fasttext"), reason="the fasttext program is not installed")
def test_fasttext_itself_loads_an_exported_model(inflected, tmp_path):
    path = lexigraft.export(inflected, tmp_path / "model.bin", format="fasttext")
    printed = subprocess.check_output(["fasttext", "print-word-vectors", path], input="größer\n".encode())
    np.testing.assert_allclose(np.array(printed.split()[1:], float), inflected["größer"], atol=1e-3)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-10], "cut short"),
        (lambda data: data[:200], "cut short"),
        (
            lambda data: data[:64] + struct.pack("<2i", 2**30, 2**30) + data[72:],
            "too small to hold 1,073,741,824 words",
        ),
        (lambda data: data[:84] + struct.pack("<q", 7) + data[92:], "quantised"),
    ],
)
def test_a_damaged_model_is_refused_by_name(inflected, tmp_path, write, damage, message):
    data = lexigraft.export(inflected, tmp_path / "model.bin", format="fasttext").read_bytes()
    with pytest.raises(LexigraftError, match=f"bad.bin.*{message}"):
        lexigraft.load_vectors(write("bad.bin", damage(data)))


def test_spacy_opens_an_exported_pipeline(inflected, tmp_path):
    import spacy

    nlp = spacy.load(lexigraft.export(inflected, tmp_path / "pipeline", format="spacy"))
    np.testing.assert_allclose(nlp("Walking")[0].vector, inflected["walking"])
    (tmp_path / "pipeline" / "mine.txt").touch()
    with pytest.raises(LexigraftError, match="other files"):
        lexigraft.export(inflected, tmp_path / "pipeline", format="spacy", overwrite=True)
