import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from synthetic import random_vectors

import lexigraft
from lexigraft import baseline, load_vectors
from lexigraft.resources.nltk_data import find

WORDS = ["play", "playing", "played", "dog", "dogs"]


@pytest.fixture(scope="module")
def words_corpus():
    return lexigraft.prepare([WORDS], min_count=1)


def saved_model(folder, kind, tokenizer):
    config = kind.config_class(
        vocab_size=len(tokenizer), hidden_size=4, num_hidden_layers=1, num_attention_heads=1, intermediate_size=4
    )
    model = kind(config)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    table = model.get_input_embeddings().weight.detach().numpy()
    return folder, {piece: table[row] for piece, row in tokenizer.get_vocab().items()}


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    from transformers import BertModel, BertTokenizer

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "play", "dog", "##ing", "##s"]
    return saved_model(
        tmp_path_factory.mktemp("bert"), BertModel, BertTokenizer({piece: row for row, piece in enumerate(pieces)})
    )


def test_a_token_table_averaged_or_single(words_corpus, bert):
    folder, table = bert
    averaged = baseline("transformer", words_corpus, model=folder)
    np.testing.assert_allclose(averaged["playing"], (table["play"] + table["##ing"]) / 2)
    assert averaged.words == ["dog", "dogs", "play", "playing"]
    assert baseline("transformer", words_corpus, model=folder, single_token=True).words == ["dog", "play"]


def test_roberta_gets_its_leading_space(words_corpus, tmp_path):
    from transformers import RobertaModel, RobertaTokenizer

    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġ", "d", "o", "g", "do", "dog", "Ġdog"]
    tokenizer = RobertaTokenizer(
        {piece: row for row, piece in enumerate(pieces)}, [("d", "o"), ("do", "g"), ("Ġ", "dog")]
    )
    folder, table = saved_model(tmp_path, RobertaModel, tokenizer)
    np.testing.assert_array_equal(baseline("transformer", words_corpus, model=folder)["dog"], table["Ġdog"])
    np.testing.assert_array_equal(
        baseline("transformer", words_corpus, model=folder, leading_space=False)["dog"], table["dog"]
    )


def test_features_are_pruned_sparse_and_open_to_inspection(words_corpus, bert, write, tmp_path):
    liwc = write("liwc.dic", "%\n1\tleisure\n02\tanimal\n%\nplay*\t1\ndog\t02\n")
    baseline("features", words_corpus, tmp_path / "f.npz", model=bert[0], sources=["wordpiece"], liwc=liwc, min_words=2)
    vectors = load_vectors(tmp_path / "f.npz")
    assert sparse.issparse(vectors.matrix)
    assert vectors.features == ["liwc_leisure", "sub_dog", "sub_play"]
    assert vectors.features_of("playing") == ["liwc_leisure", "sub_play"]


def test_wordnet_and_framenet_features(words_corpus):
    if find("corpora/wordnet") is None or find("corpora/framenet_v17") is None:
        pytest.skip("needs `lexigraft download wordnet framenet`")
    vectors = baseline("features", words_corpus, sources=["wordnet", "framenet"], min_words=1)
    assert {"syns-pos_noun", "syns-lex_animal", "syns-hyper_canine"} <= set(vectors.features_of("dog"))
    assert "frame_Competition" in vectors.features_of("play")


def test_hellinger_pca_equals_a_dense_one(corpus):
    counts, rows = np.zeros((120, 120)), {word: row for row, word in enumerate(corpus.words)}
    for sentence in corpus:
        for place, word in enumerate(sentence):
            for other in sentence[max(0, place - 2) : place] + sentence[place + 1 : place + 3]:
                counts[rows[word], rows[other]] += 1
    roots = np.sqrt(counts[:, :50] / counts[:, :50].sum(axis=1, keepdims=True))
    left, values, _ = np.linalg.svd(roots - roots.mean(axis=0), full_matrices=False)
    found = baseline("hellinger", corpus, dim=3, window=2, contexts=50)
    np.testing.assert_allclose(pdist(found.matrix), pdist(left[:, :3] * values[:3]), atol=1e-4)


def test_pretrained_vectors_by_gensims_name_are_cropped(words_corpus, tmp_path, monkeypatch):
    downloader = pytest.importorskip("gensim.downloader")

    monkeypatch.setattr(downloader, "BASE_DIR", str(tmp_path))
    published = random_vectors("the Dog play")
    lexigraft.export(published, tmp_path / "glove-tiny-8" / "glove-tiny-8.gz", format="word2vec-text")
    vectors = baseline("pretrained", words_corpus, model="glove-tiny-8")
    assert vectors.words == ["dog", "play"]
    np.testing.assert_array_equal(vectors.matrix, published.matrix[1:])
