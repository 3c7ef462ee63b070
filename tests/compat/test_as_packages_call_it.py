"""Calls that published packages make, and changes that users make between two trainings."""

import numpy as np
import pytest
from synthetic import topic_contrast, topic_sentences

from lexigraft import LexigraftError, compat
from lexigraft.compat import sentences
from lexigraft.kernels.numba_engine import NumbaEngine

TEXT = topic_sentences(2000)
SMALL = {"vector_size": 16, "sample": 0, "workers": 1}


def test_no_seed_gives_other_vectors_each_time():
    first, second = (compat.Word2Vec(TEXT, seed=None, min_count=0, sg=1, **SMALL) for _ in range(2))
    assert topic_contrast(first.wv) > 0.5
    assert (first.wv.vectors != second.wv.vectors).any()


@pytest.mark.parametrize("negative", [0, 5])
@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("kind", [compat.Word2Vec, compat.FastText])
def test_hierarchical_softmax_learns_and_is_saved(kind, sg, negative, tmp_path):
    model = kind(TEXT, hs=1, sg=sg, negative=negative, **SMALL | {"workers": 2})
    assert topic_contrast(model.wv) > 0.4
    model.save(tmp_path / "m")
    assert kind.load(tmp_path / "m").score(TEXT[:3]).tolist() == model.score(TEXT[:3]).tolist()


def test_the_training_time_adds_up_and_word_vec_is_there():
    model = compat.Word2Vec(TEXT, **SMALL)
    first = model.total_train_time
    model.train(TEXT, total_examples=1, epochs=1)
    assert 0 < first < model.total_train_time
    assert np.linalg.norm(model.wv.word_vec("zbak", use_norm=True)) == pytest.approx(1)


def test_tuples_as_keys_are_saved_and_what_cannot_be_is_refused(tmp_path):
    model = compat.Word2Vec([[(0, 1), (0, (2, "x")), "a"]] * 9, **SMALL)
    model.save(tmp_path / "m")
    assert compat.Word2Vec.load(tmp_path / "m").wv.key_to_index == model.wv.key_to_index
    with pytest.raises(LexigraftError, match="cannot be saved"):
        compat.Word2Vec([[frozenset("a"), "b"]] * 9, **SMALL).save(tmp_path / "other")
    assert not (tmp_path / "other").exists()


@pytest.mark.parametrize("own", [{}, {"hs": 1}, {"lexicon": True}])
def test_added_vectors_are_trained(own, glossary):
    model = compat.Word2Vec(TEXT, **SMALL | ({"lexicon": glossary} if "lexicon" in own else own))
    model.wv.add_vectors(["novel"], np.full((1, 16), 0.01))
    model.train([["novel", "zbak", "novel"]] * 500, total_examples=500, epochs=2)
    assert np.abs(model.wv["novel"] - 0.01).max() > 0.01


def test_a_vector_that_was_set_and_locked_outlives_the_lexicon(glossary, tmp_path):
    model = compat.Word2Vec(TEXT, lexicon=glossary, **SMALL)
    own = np.linspace(-1, 1, 16, dtype=np.float32)
    model.wv["zbak"], model.wv.vectors_lockf = own, np.ones(len(model.wv), np.float32)
    model.wv.vectors_lockf[model.wv.get_index("zbak")] = 0
    model.save(tmp_path / "m")
    for each in (model, compat.Word2Vec.load(tmp_path / "m")):
        each.train(TEXT, total_examples=1, epochs=1)
        assert each.wv["zbak"].tolist() == own.tolist()


@pytest.mark.parametrize(("min_alpha", "shares"), [(0.0001, True), (0.025, False)])
def test_a_constant_high_rate_shares_no_negatives(min_alpha, shares, monkeypatch):
    asked = []
    monkeypatch.setattr(
        "lexigraft.compat.epochs.NumbaEngine", lambda settings: asked.append(settings) or NumbaEngine(settings)
    )
    compat.Word2Vec(TEXT[:100], sg=1, min_alpha=min_alpha, **SMALL)
    assert asked[0].shares == shares


def test_a_large_file_is_read_as_a_small_one_is(write, monkeypatch):
    lines = compat.LineSentence(
        write("t.txt", "a b\u00a0c  d e\n \n\u2003\nb\tä a\r\nz\x1cy\n" * 9), max_sentence_length=2
    )
    one_by_one = sentences.read_sentences(list(lines), None)
    monkeypatch.setattr(sentences, "_SMALLEST_FOR_NUMBA", 0)
    monkeypatch.setattr(sentences, "_CHARACTERS_AT_ONCE", 30)
    assert list(map(list, sentences.read_sentences(lines, None))) == list(map(list, one_by_one))
