"""Calls that reuse the last one's work, or take a shorter way, give what the long way gives."""

import copy
import gc
import pickle

import numpy as np
import pytest

import lexigraft
from lexigraft import compat

WORDS = [f"w{number}" for number in range(300)]
TEXT = np.random.default_rng(0).choice(WORDS, (5, 10)).tolist()


def started(kind=compat.Word2Vec, **settings):
    model = kind(vector_size=10, min_count=1, workers=1, sample=0, **settings)
    model.build_vocab_from_freq({word: 400 - row for row, word in enumerate(WORDS)})
    model.train(TEXT, total_examples=5, epochs=1)
    return model


def edit_a_row(model):
    model.wv.vectors[model.wv.get_index(TEXT[0][0])] = 0.5


CHANGES = {
    "nothing": lambda model: None,
    "a row": edit_a_row,
    "the matrix": lambda model: setattr(model.wv, "vectors", 2 * model.wv.vectors),
    "a count": lambda model: model.wv.set_vecattr("w7", "count", 10**6),
    "the noise": lambda model: setattr(model, "ns_exponent", -3),
    "the sample": lambda model: setattr(model, "sample", 1e-4),
    "the words": lambda model: model.build_vocab([["new", "w1"]], update=True),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("settings", [{}, {"hs": 1}])
def test_training_again_heeds_each_change_as_a_loaded_model_does(change, settings, tmp_path):
    model = started(**settings)
    CHANGES[change](model)
    model.save(tmp_path / "model")
    others = [compat.Word2Vec.load(tmp_path / "model"), copy.deepcopy(model), pickle.loads(pickle.dumps(model))]
    for each in (model, *others):
        each.train(TEXT, total_examples=5, epochs=1)
    for other in others:
        np.testing.assert_array_equal(model.wv.vectors, other.wv.vectors)


def test_a_long_text_leaves_ordinary_arrays():
    model = started()
    model.train(TEXT * 100, total_examples=500, epochs=1)
    assert model.wv.vectors.flags.c_contiguous


def test_a_sentence_scores_the_same_alone_and_among_all_words():
    model = started(hs=1, negative=0)
    assert model.score(TEXT[:1])[0] == pytest.approx(model.score([TEXT[0], WORDS])[0])
    assert model.score([["unknown"]]).tolist() == [0]


def test_large_arrays_are_saved_whole_in_any_layout(tmp_path):
    vectors = compat.KeyedVectors(500)
    vectors.add_vectors(WORDS, np.random.default_rng(0).random((300, 500)))
    vectors.vectors = np.asfortranarray(vectors.vectors)
    vectors.save(tmp_path / "saved.npz")
    np.testing.assert_array_equal(np.load(tmp_path / "saved.npz")["vectors"], vectors.vectors)


def test_lengths_follow_an_edit_after_fill_norms():
    vectors = compat.KeyedVectors(2)
    vectors["a"] = np.array([3, 4])
    vectors.fill_norms()
    assert vectors.norms.tolist() == [5]
    vectors.vectors *= 2
    vectors.fill_norms()
    assert vectors.norms.tolist() == [10]


def test_reset_from_keeps_the_order_of_words_with_equal_counts():
    first, second = compat.Word2Vec(min_count=1), compat.Word2Vec()
    first.build_vocab([["a", "b", "c"]])
    second.reset_from(first)
    assert second.wv.index_to_key == first.wv.index_to_key


@pytest.mark.parametrize("whole_model", [False, True])
def test_what_gensim_saved_after_add_vectors_opens(whole_model, tmp_path):
    theirs = started(pytest.importorskip("gensim.models").Word2Vec)
    theirs.wv.add_vectors(["<pad>"], np.ones((1, 10), np.float32))
    (theirs if whole_model else theirs.wv).save(str(tmp_path / "added"))
    ours = compat.Word2Vec.load(tmp_path / "added").wv if whole_model else compat.KeyedVectors.load(tmp_path / "added")
    np.testing.assert_array_equal(ours.vectors, theirs.wv.vectors)
    assert (ours.get_vecattr("w0", "count"), ours.get_vecattr("<pad>", "count")) == (400, 0)
    assert lexigraft.load_vectors(tmp_path / "added").words == theirs.wv.index_to_key


@pytest.mark.parametrize("enabled", [True, False])
def test_training_leaves_the_garbage_collector_as_it_was(enabled):
    (gc.enable if enabled else gc.disable)()
    try:
        started()
        assert gc.isenabled() is enabled
    finally:
        gc.enable()
