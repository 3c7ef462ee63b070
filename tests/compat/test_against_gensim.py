"""The same calls on gensim and on its stand-in."""

import io
import warnings
import zipfile

import gensim.models
import numpy as np
import pytest
from gensim.test.utils import common_texts, datapath
from synthetic import TOPICS, topic_contrast, topic_sentences

import lexigraft
from lexigraft import compat

LEE = datapath("lee_background.cor")
SMALL = {"vector_size": 16, "epochs": 1, "workers": 1}
NEWS = [line.lower().split() for line in open(LEE)][:100]  # noqa: SIM115


def facts(model):
    wv = model.wv
    counts = [wv.get_vecattr(word, "count") for word in wv.index_to_key]
    totals = model.corpus_count, model.corpus_total_words, model.effective_min_count, model.epochs, str(model)
    return wv.index_to_key, wv.key_to_index, counts, wv.vectors.shape, wv.vectors.dtype, model.syn1neg.shape, totals


@pytest.mark.parametrize("kind", ["Word2Vec", "FastText"])
@pytest.mark.parametrize(
    "arguments",
    [
        {"sentences": NEWS},
        {"corpus_file": LEE, "sg": 1, "max_final_vocab": 300, "shrink_windows": False},
        {"sentences": NEWS, "max_vocab_size": 900, "sorted_vocab": 0, "sample": 0},
        {
            "sentences": NEWS,
            "trim_rule": lambda word, count, least: 1 if word == "the" else 2 if word == "fires" else 0,
        },
    ],
)
def test_vocabularies_counts_and_shapes(kind, arguments):
    arguments = SMALL | arguments | ({"bucket": 1000} if kind == "FastText" else {})
    ours, theirs = (getattr(library, kind)(**arguments) for library in (compat, gensim.models))
    assert facts(ours) == facts(theirs)
    for model in (ours, theirs):
        model.build_vocab([["the", "Brand-New", "word"]] * 6, update=True)
        assert model.train([["Brand-New", "word"]] * 6, total_examples=6, epochs=2)[1] == 24
    assert facts(ours) == facts(theirs)


@pytest.fixture(scope="module")
def twins():
    ours = compat.Word2Vec(NEWS, min_count=2, **SMALL | {"epochs": 5}, sg=1)
    ours.wv.vectors -= ours.wv.vectors.mean(axis=0)
    theirs = gensim.models.Word2Vec(NEWS, min_count=2, **SMALL)
    theirs.wv.vectors, theirs.syn1neg = ours.wv.vectors.copy(), ours.syn1neg.copy()
    return ours, theirs


def assert_alike(ours, theirs):
    if isinstance(theirs, list | tuple):
        assert len(ours) == len(theirs)
        for pair in zip(ours, theirs):
            assert_alike(*pair)
    elif isinstance(theirs, float | np.floating | np.ndarray):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)
    else:
        assert ours == theirs


@pytest.mark.parametrize(
    "call",
    [
        "wv['fire'], wv[['fire', 'police']], wv[3], wv.get_vector('fire', norm=True), len(wv), str(wv)",
        "'fire' in wv, 'Fire' in wv, wv.get_index('absent', -1), wv.get_normed_vectors()",
        "wv.most_similar('fire'), wv.most_similar(['fire', 'police'], ['man'], topn=3, restrict_vocab=500)",
        "wv.most_similar([('fire', 2), wv['man']], clip_start=5, clip_end=99), wv.most_similar('man', topn=None)",
        "wv.most_similar_cosmul(['fire', 'police'], ['man']), wv.similar_by_vector(wv['man'])",
        "wv.similar_by_word('man')",
        "wv.similarity('man', 'fire'), wv.distance('man', 'fire'), wv.distances('man', ['fire', 'the'])",
        "wv.n_similarity(['man', 'absent'], ['fire', 'the']), wv.doesnt_match('man fire police absent'.split())",
        "wv.rank('man', 'fire'), wv.closer_than('man', 'fire'), wv.most_similar_to_given('man', ['fire', 'the'])",
        "wv.get_mean_vector(['man', 'fire'], [1, -3]), wv.relative_cosine_similarity('man', 'fire')",
        "wv.wmdistance(['man', 'fire', 'man'], ['police', 'absent']), wv.wmdistance(['absent'], ['man'])",
        "wv.evaluate_word_pairs(datapath('wordsim353.tsv'))",
        "wv.evaluate_word_analogies(datapath('questions-words.txt'))",
        "wv.vectors_for_all(['man', 'absent', 'fire']).vectors",
        "model.predict_output_word(['man', 'fire'], 3), model.predict_output_word(['absent']), model.estimate_memory()",
    ],
)
def test_queries(twins, call):
    assert_alike(*(eval(call, {"model": model, "wv": model.wv, "datapath": datapath}) for model in twins))


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("wv['absent']", KeyError),
        ("wv.most_similar('absent')", KeyError),
        ("wv.most_similar()", ValueError),
        ("wv.doesnt_match(['absent'])", ValueError),
        ("wv.n_similarity([], ['man'])", ZeroDivisionError),
        ("model.train(texts, epochs=1)", ValueError),
        ("model.train(texts, total_examples=9)", ValueError),
        ("Word2Vec(texts)", RuntimeError),
        ("Word2Vec().build_vocab(texts, update=True)", RuntimeError),
        ("Word2Vec(each for each in texts)", TypeError),
        ("Word2Vec(corpus_file='absent')", TypeError),
        ("Word2Vec(texts, size=9)", TypeError),
        ("Word2Vec(texts, min_count=1, negative=0)", ValueError),
    ],
)
def test_errors(twins, call, error):
    for model in twins:
        with pytest.raises(error):
            eval(call, {"model": model, "wv": model.wv, "Word2Vec": type(model), "texts": common_texts})


@pytest.mark.parametrize("argument", [{"cbow_mean": 0}, {"hashfxn": len}, {"null_word": 1}])
def test_what_we_do_not_do_is_an_error(argument):
    with pytest.raises(NotImplementedError, match=next(iter(argument))):
        compat.Word2Vec(common_texts, min_count=1, **argument)


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("kind", [compat.Word2Vec, compat.FastText])
def test_it_learns_silently_and_alike_for_one_seed(kind, sg, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    first, second = (kind(topic_sentences(3000), vector_size=16, sample=0, sg=sg, workers=1) for _ in range(2))
    assert topic_contrast(first.wv) > 0.5
    assert (first.wv.vectors == second.wv.vectors).all()
    assert capfd.readouterr() == ("", "")
    assert not list(tmp_path.iterdir())


def test_callbacks_see_the_loss_and_the_vectors_move():
    seen = []

    class Watch(compat.CallbackAny2Vec):
        def on_epoch_end(self, model):
            seen.append((model.get_latest_training_loss(), model.wv["zbak"].sum()))

    compat.Word2Vec(topic_sentences(2000), vector_size=8, sample=0, epochs=3, compute_loss=True, callbacks=[Watch()])
    losses = np.diff([0, *(loss for loss, _ in seen)])
    assert 0 < losses[2] < losses[0]
    assert len({total for _, total in seen}) == 3


def test_locked_words_stay(tmp_path):
    model = compat.Word2Vec(vector_size=2, min_count=1)
    model.build_vocab(common_texts)
    (tmp_path / "v.txt").write_text("1 2\ngraph 0.5 0.25\n")
    model.wv.intersect_word2vec_format(tmp_path / "v.txt")
    before = model.wv["trees"].copy()
    model.train(common_texts, total_examples=9, epochs=9)
    assert model.wv["graph"].tolist() == [0.5, 0.25]
    assert (model.wv["trees"] != before).any()


@pytest.mark.parametrize("kind", [compat.Word2Vec, compat.FastText])
def test_a_lexicon_is_added_once_and_saved_without_pickles(kind, write, tmp_path):
    glossary, sentences = write("g.txt", "zbak zcak\n"), topic_sentences(2000)
    settings = {"vector_size": 16, "sample": 0, "workers": 1, "sg": 1}
    model, plain = kind(sentences, lexicon=glossary, **settings), kind(sentences, **settings)
    assert model.wv.most_similar("zbak")[0][0] == "zcak"
    assert plain.wv.most_similar("zbak")[0][0] in TOPICS[0]
    model.save(tmp_path / "model")
    glossary.unlink()
    with zipfile.ZipFile(tmp_path / "model") as archive:
        assert all(
            np.load(io.BytesIO(archive.read(name)), allow_pickle=False).dtype != object for name in archive.namelist()
        )
    loaded = kind.load(tmp_path / "model")
    assert facts(loaded) == facts(model)
    assert lexigraft.load_vectors(tmp_path / "model").words == model.wv.index_to_key
    for each in (loaded, plain):
        each.train(sentences, total_examples=2000, epochs=1)
    assert (loaded.syn1neg == plain.syn1neg).all()
    assert loaded.wv.most_similar("zbak")[0][0] == "zcak"


def test_fasttexts_unseen_words_and_files(tmp_path):
    model = compat.FastText(topic_sentences(2000), vector_size=16, sample=0, sg=1, bucket=5000)
    assert "zbakk" in model.wv
    assert model.wv.most_similar("zbakk")[0][0] in TOPICS[0]
    assert model.wv["??"].any()
    compat.save_facebook_model(model, tmp_path / "m.bin")
    model.wv.save(tmp_path / "wv")
    theirs = gensim.models.fasttext.load_facebook_vectors(tmp_path / "m.bin")
    for other in (theirs, compat.load_facebook_vectors(tmp_path / "m.bin"), compat.KeyedVectors.load(tmp_path / "wv")):
        np.testing.assert_allclose(other[["zbak", "zbakk"]], model.wv[["zbak", "zbakk"]], atol=1e-5)
    assert_alike((model.wv.vectors_vocab, model.wv.vectors_ngrams), (theirs.vectors_vocab, theirs.vectors_ngrams))


@pytest.mark.parametrize("binary", [False, True])
def test_word2vecs_files_and_keys_that_are_numbers(tmp_path, binary):
    wv = compat.Word2Vec([[7, 8, 9, 7]] * 9, vector_size=4).wv
    wv.save_word2vec_format(tmp_path / "v", tmp_path / "counts", binary=binary)
    for library in (compat, gensim.models):
        loaded = library.KeyedVectors.load_word2vec_format(str(tmp_path / "v"), str(tmp_path / "counts"), binary=binary)
        assert (loaded["7"] == wv[7]).all()
        assert loaded.get_vecattr("7", "count") == 18


@pytest.mark.parametrize("reader", ["LineSentence", "Text8Corpus", "PathLineSentences"])
def test_the_readers_are_where_gensim_keeps_them(reader, write, tmp_path):
    write("texts/b.txt", "f g\n\nh i j k l\n")
    source = write("texts/a.txt", "a b c d\n e\n")
    source = str(source.parent if reader == "PathLineSentences" else source)
    ours, theirs = (list(getattr(each.word2vec, reader)(source, 3)) for each in (compat, gensim.models))
    assert ours == theirs
    assert getattr(compat, reader) is getattr(compat.word2vec, reader)


def test_the_vocabularys_inner_steps():
    ours, theirs = (library.Word2Vec(vector_size=8) for library in (compat, gensim.models))
    assert ours.scan_vocab(NEWS) == theirs.scan_vocab(NEWS)
    assert ours.raw_vocab == theirs.raw_vocab
    assert ours.prepare_vocab().items() <= theirs.prepare_vocab().items()
    for model in (ours, theirs):
        model.prepare_weights()
    assert (ours.wv.index_to_key, ours.syn1neg.shape) == (theirs.wv.index_to_key, theirs.syn1neg.shape)
    assert ours.wv.vectors.all()


def test_adding_a_key_that_exists_keeps_its_row(twins):
    for wv in (compat.KeyedVectors(2), gensim.models.KeyedVectors(2)):
        wv.add_vectors(["a"], np.array([[1.0, 2]]))
        with warnings.catch_warnings(action="ignore"):
            wv.add_vector("a", np.array([3.0, 4]))
        assert wv["a"].tolist() == [1, 2]


def test_to_gensim_gives_gensims_own_class(twins):
    ours = twins[0].wv
    theirs = ours.to_gensim()
    assert type(theirs) is gensim.models.KeyedVectors
    assert_alike(theirs.most_similar("fire"), ours.most_similar("fire"))
    assert theirs.get_vecattr("fire", "count") == ours.get_vecattr("fire", "count")
