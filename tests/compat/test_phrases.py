"""Phrases, tokenisers and gensim's module names give what gensim gives."""

import copy
import pickle

import gensim
import numpy as np
import pytest
from gensim.models import phrases as theirs
from gensim.test.utils import datapath
from hypothesis import given, settings
from hypothesis import strategies as st

from lexigraft import LexigraftError, compat
from lexigraft.compat import phrase_counts, sentences
from lexigraft.compat import phrases as ours

with open(datapath("lee_background.cor"), encoding="utf-8") as lines:
    NEWS = [gensim.utils.simple_preprocess(line) for line in lines][:120]
SCORINGS = [{"threshold": 3}, {"scoring": "npmi", "threshold": 0.4}]
# With these, different pairs and words are spelt alike.
TEXTS = st.lists(
    st.lists(st.sampled_from(["a", "b", "c", "of", "the", "a_b", "b_c", "of_b", "_", "é", ""])), max_size=12
)


def rarity(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return (len_vocab + corpus_word_count * worda_count) / (bigram_count + wordb_count + min_count)


def results(model, text):
    """Return all that a model says of a text. Its counts are asked for last, since that spells the rare pairs."""
    frozen = model.freeze()
    return {
        "phrases": list(model.export_phrases().items()),
        "analysed": [[list(each.analyze_sentence(sentence)) for sentence in text] for each in (model, frozen)],
        "joined": [[each[sentence] for sentence in text] for each in (model, frozen)],
        "found": [list(each.find_phrases(text).items()) for each in (model, frozen)],
        "totals": (str(model), str(frozen), model.corpus_word_count, model.min_reduce),
        "counts": list(model.vocab.items()),
    }


@pytest.mark.parametrize("connectors", [(), theirs.ENGLISH_CONNECTOR_WORDS])
@pytest.mark.parametrize("scoring", SCORINGS)
def test_two_passes_over_news_give_gensims_phrases_and_scores(scoring, connectors):
    text = NEWS
    for _ in range(2):
        own, other = (each.Phrases(text, min_count=3, connector_words=connectors, **scoring) for each in (ours, theirs))
        assert results(own, text) == results(other, text)
        text = list(own[text])
    assert any(word.count("_") > 1 for sentence in text for word in sentence)


@settings(max_examples=120)
@given(
    st.tuples(TEXTS, TEXTS, TEXTS),
    st.sampled_from([{"threshold": 0.05}, {"scoring": "npmi", "threshold": -0.5}, {"scoring": rarity, "threshold": 9}]),
    st.fixed_dictionaries(
        {
            "min_count": st.sampled_from([1, 2, 2.5]),
            "connector_words": st.sets(st.sampled_from(["of", "the", "of_b"])),
            "delimiter": st.sampled_from(["_", "_", "__", " "]),
            "max_vocab_size": st.sampled_from([6, 25, 1000, 1000]),
        }
    ),
    st.sampled_from([7, 10_000]),
)
def test_any_text_gives_gensims_results(texts, scoring, options, block):
    first, more, unseen = texts
    first = [["x", "y"], *first]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(phrase_counts, "_FEWEST_FOR_ARRAYS", 1)
        patch.setattr(phrase_counts, "_WORDS_IN_A_BLOCK", block)
        patch.setattr(sentences, "_WORDS_AT_ONCE", 5)
        own, other = (each.Phrases(iter(first), **scoring, **options) for each in (ours, theirs))
        assert results(own, first + unseen) == results(other, first + unseen)
        for each in (own, other):
            each.add_vocab(more)
        assert results(own, more + unseen) == results(other, more + unseen)


def test_edits_take_effect_as_in_gensim():
    def edited(library):
        model = library.Phrases(NEWS)
        frozen = model.freeze()
        yield list(model[NEWS]), list(frozen[NEWS])
        model.threshold, model.min_count = 2, 2
        del frozen.phrasegrams["prime_minister"]
        frozen.phrasegrams["of_the"] = float("inf")
        yield list(model[NEWS]), list(frozen[NEWS])
        model.vocab["of_the"] = 10_000
        frozen.phrasegrams = {"in_the": 99}
        yield list(model[NEWS]), list(frozen[NEWS])

    assert list(edited(ours)) == list(edited(theirs))


def test_many_sentences_are_joined_as_they_are_read():
    model = ours.Phrases(NEWS)
    joined = model[NEWS]
    assert (len(joined), joined[3], list(joined[:2])) == (120, model[NEWS[3]], [model[NEWS[0]], model[NEWS[1]]])
    assert list(model[iter(NEWS)]) == list(joined)
    assert model[iter(NEWS[3])] == joined[3]
    assert model[[]] == []
    assert "prime_minister" in compat.Word2Vec(joined, vector_size=8, epochs=1).wv


@pytest.mark.parametrize("library", [ours, theirs])
@pytest.mark.parametrize("name", ["model", "model.gz"])
def test_saved_models_open_whole(library, name, tmp_path):
    options = {"connector_words": {"of", "the"}, "delimiter": "·", **SCORINGS[1]}
    model, path = library.Phrases(NEWS[:40], min_count=2, **options), str(tmp_path / name)
    model.save(path)
    assert results(ours.Phrases.load(path), NEWS[:9]) == results(model, NEWS[:9])
    model.freeze().save(path)
    for kind in (ours.Phraser, ours.Phrases):
        assert kind.load(path).find_phrases(NEWS) == model.freeze().find_phrases(NEWS)


@pytest.mark.parametrize("version", ["3.6.0.model", "no-common-terms.pkl", "no-scoring.pkl", "scoring-str.pkl"])
@pytest.mark.parametrize("kind", ["phrases", "phraser"])
def test_gensim_3s_models_open(kind, version):
    path, sentence = datapath(f"{kind}-{version}"), ["graph", "minors", "survey", "human", "interface", "system"]
    own, other = (list(each.Phrases.load(path).analyze_sentence(sentence)) for each in (ours, theirs))
    assert own == other


@pytest.mark.parametrize("library", [ours, theirs])
def test_a_users_own_scorer_is_asked_for_after_loading(library, tmp_path, monkeypatch):
    monkeypatch.setattr(theirs, "rarity", rarity, raising=False)  # gensim pickles it by its name.
    monkeypatch.setattr(rarity, "__module__", theirs.__name__)
    model, path = library.Phrases(NEWS[:5], scoring=rarity, threshold=900), str(tmp_path / "model")
    model.save(path)
    loaded = ours.Phrases.load(path)
    with pytest.raises(LexigraftError, match="model.scoring = your_function"):
        loaded.export_phrases()
    loaded.scoring = rarity
    assert loaded.export_phrases() == model.export_phrases()


def test_a_model_can_be_copied_and_pickled():
    model = ours.Phrases(NEWS)
    for each in (model, model.freeze()):
        expected = list(each[NEWS])
        assert list(pickle.loads(pickle.dumps(each))[NEWS]) == expected
        assert list(copy.deepcopy(each)[NEWS]) == expected


def test_another_file_is_refused(tmp_path):
    (tmp_path / "list").write_bytes(pickle.dumps([1]))
    with pytest.raises(LexigraftError, match="none of gensim's phrase models"):
        ours.Phrases.load(tmp_path / "list")
    ours.Phrases(NEWS[:2]).save(tmp_path / "phrases")
    with pytest.raises(LexigraftError, match="holds a Phrases, not a Word2Vec"):
        compat.Word2Vec.load(tmp_path / "phrases")


@pytest.mark.parametrize(
    "options", [{"min_count": 0}, {"threshold": 0}, {"scoring": "npmi"}, {"scoring": "pmi"}, {"scoring": lambda a: 1}]
)
@pytest.mark.parametrize("library", [ours, theirs])
def test_wrong_options_are_refused_as_in_gensim(library, options):
    with pytest.raises(ValueError):
        library.Phrases(**options)


@settings(max_examples=150)
@given(st.text() | st.text("ab_1² İΣé\u0301й–'\ud800\x1c\xa0") | st.binary(), st.booleans(), st.integers(0, 3))
def test_any_text_gives_gensims_tokens(text, deacc, shortest):
    own, other = (each.utils.simple_preprocess(text, deacc, shortest, 6) for each in (compat, gensim))
    assert own == other
    own, other = (list(each.utils.tokenize(text, deacc=deacc, errors="replace")) for each in (compat, gensim))
    assert own == other


@pytest.mark.parametrize("topn", [None, 0, 3, 99])
def test_argsort_gives_gensims_places(topn):
    values = np.random.default_rng(0).random(20)
    assert list(compat.matutils.argsort(values, topn, True)) == list(gensim.matutils.argsort(values, topn, True))


@pytest.mark.parametrize("norm", ["l1", "l2", "unique"])
@pytest.mark.parametrize("vector", [np.float32([3, 0, -4]), np.zeros(2)])
def test_unitvec_gives_gensims_vector(vector, norm):
    own, other = (np.append(*each.matutils.unitvec(vector, norm, True)) for each in (compat, gensim))
    assert own == pytest.approx(other)


def test_the_connector_words_are_gensims():
    assert ours.ENGLISH_CONNECTOR_WORDS == theirs.ENGLISH_CONNECTOR_WORDS


@given(st.lists(st.integers(0, 40)))
def test_keys_that_differ_only_in_their_lowest_bits_are_counted_apart(keys):
    keys = np.array(keys, np.uint64)
    expected = np.unique(keys, return_index=True, return_counts=True)
    assert list(map(list, phrase_counts._fast_unique(keys))) == list(map(list, expected))
