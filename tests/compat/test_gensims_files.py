"""What gensim and fastText saved opens, answers alike and trains further."""

import subprocess
import sys

import gensim.models
import numpy as np
import pytest
from gensim.test.utils import datapath
from synthetic import topic_contrast, topic_sentences

import lexigraft
from lexigraft import LexigraftError, compat
from lexigraft.kernels.fused_tree import huffman_tree

TEXT = topic_sentences(1500)
SMALL = {"vector_size": 16, "sample": 0, "workers": 1, "sg": 1}


def trained_further(model):
    model.build_vocab([["zbak", "novel"]] * 9, update=True)
    model.train([*TEXT, *[["zbak", "novel"]] * 9], total_examples=len(TEXT), epochs=1)
    return model


@pytest.mark.parametrize(
    ("name", "saving"),
    [
        ("m", {}),
        ("m", {"sep_limit": 9}),
        ("m.gz", {"sep_limit": 9}),
        ("m", {"pickle_protocol": 2}),
        ("m", {"pickle_protocol": 5}),
    ],
)
@pytest.mark.parametrize(
    ("kind", "own"), [("Word2Vec", {}), ("Word2Vec", {"hs": 1, "negative": 0}), ("FastText", {"bucket": 999})]
)
def test_a_model_opens_and_trains_further(kind, own, name, saving, tmp_path):
    theirs, path = getattr(gensim.models, kind)(TEXT, window=3, **SMALL | own), str(tmp_path / name)
    theirs.save(path, **saving)
    ours = getattr(compat, kind).load(path)
    asked = ["zbak", "zbakk"] if kind == "FastText" else ["zbak"]
    np.testing.assert_allclose(ours.wv[asked], theirs.wv[asked], atol=1e-5)
    np.testing.assert_allclose(lexigraft.load_vectors(path).matrix, theirs.wv.vectors, atol=1e-5)
    table = "syn1" if ours.hs else "syn1neg"
    np.testing.assert_array_equal(getattr(ours, table), getattr(theirs, table))
    assert (ours.window, ours.corpus_count, ours.wv.index_to_key) == (3, len(TEXT), theirs.wv.index_to_key)
    assert topic_contrast(trained_further(ours).wv) > 0.4
    assert "novel" in ours.wv.key_to_index


def test_keyed_vectors_keep_their_keys_and_attributes_and_can_be_mapped(tmp_path):
    theirs = gensim.models.KeyedVectors(2)
    theirs.add_vectors(["a", np.int64(7), (1, 2)], np.arange(6.0).reshape(3, 2))
    theirs.set_vecattr("a", "label", "noun")
    theirs.save(str(tmp_path / "v.kv"), sep_limit=1)
    ours = compat.KeyedVectors.load(tmp_path / "v.kv", mmap="r")
    assert ours.index_to_key == ["a", 7, (1, 2)]
    assert ours.get_vecattr("a", "label") == "noun"
    assert isinstance(ours.vectors, np.memmap)
    with pytest.raises(LexigraftError, match="holds a KeyedVectors, not a Word2Vec"):
        compat.Word2Vec.load(tmp_path / "v.kv")
    (tmp_path / "v.kv.vectors.npy").unlink()
    with pytest.raises(LexigraftError, match=r"v\.kv\.vectors\.npy, which is missing"):
        compat.KeyedVectors.load(tmp_path / "v.kv")


def test_our_own_export_for_gensim_opens_with_its_tokeniser(corpus, tmp_path):
    vectors = lexigraft.Vectors(corpus.words, np.eye(len(corpus.words), 4), tokenizer=corpus.vocabulary.tokenizer)
    assert lexigraft.load_vectors(lexigraft.export(vectors, tmp_path / "v.kv")).tokenizer == vectors.tokenizer


def test_it_needs_neither_gensim_nor_torch(tmp_path):
    gensim.models.Word2Vec(TEXT, **SMALL).save(str(tmp_path / "m"))
    code = f"""
import sys
sys.modules["gensim"] = sys.modules["torch"] = None
from lexigraft.compat import FastText, Word2Vec
text = [["zbak", "zcak"]] * 9
assert Word2Vec.load({str(tmp_path / "m")!r}).train(text, total_examples=9, epochs=1) == (18, 18)
assert len(FastText(text, hs=1).wv) == 2
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_huffman_tree_is_gensims():
    wv = gensim.models.Word2Vec(TEXT, hs=1, epochs=1, **SMALL).wv
    tree = huffman_tree(wv.expandos["count"])
    for row in range(len(wv)):
        path = slice(*tree.offsets[row : row + 2])
        assert tree.nodes[path][::-1].tolist() == wv.get_vecattr(row, "point").tolist()
        assert (tree.signs[path][::-1] < 0).tolist() == wv.get_vecattr(row, "code").astype(bool).tolist()


@pytest.mark.parametrize("sg", [0, 1])
def test_sentences_score_as_in_gensim(sg, tmp_path):
    theirs = gensim.models.Word2Vec(TEXT[:300], hs=1, negative=0, epochs=1, min_count=1, **SMALL | {"sg": sg})
    theirs.save(str(tmp_path / "m"))
    # gensim's table of logarithms is read one place off, which lowers its scores by 2%.
    asked = [*TEXT[:5], ["zbak", "unseen", "zcak"]]
    np.testing.assert_allclose(compat.Word2Vec.load(tmp_path / "m").score(asked), theirs.score(asked, 6), rtol=0.03)


def test_fasttexts_own_model_trains_further():
    path = datapath("lee_fasttext_new.bin")
    ours, theirs = compat.load_facebook_model(path), gensim.models.fasttext.load_facebook_model(path)
    assert (ours.sg, ours.window, ours.negative, ours.sample) == (
        theirs.sg,
        theirs.window,
        theirs.negative,
        theirs.sample,
    )
    np.testing.assert_array_equal(ours.syn1neg, theirs.syn1neg)
    np.testing.assert_allclose(ours.wv[["night", "nightss"]], theirs.wv[["night", "nightss"]], atol=1e-5)
    ours.sample = 0
    ours.build_vocab(TEXT, update=True)
    ours.train(TEXT, total_examples=len(TEXT), epochs=5)
    assert topic_contrast(ours.wv) > 0.2


def test_a_model_saved_for_fasttext_keeps_what_training_needs(tmp_path):
    model = compat.FastText(TEXT, window=2, bucket=999, **SMALL)
    compat.save_facebook_model(model, tmp_path / "m.bin")
    loaded = compat.load_facebook_model(tmp_path / "m.bin")
    assert (loaded.window, loaded.sg) == (2, 1)
    np.testing.assert_array_equal(loaded.syn1neg, model.syn1neg)
