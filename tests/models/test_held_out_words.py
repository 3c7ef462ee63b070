"""No word is exported with its random start."""

import numpy as np
import pytest
from synthetic import QUICK, QUICK_TREES, topic_sentences, write_conllu

import lexigraft


def with_own_words(count):
    """Each sentence has a word that no other has."""
    return [[*words, f"only{number}"] for number, words in enumerate(topic_sentences(count))]


@pytest.mark.parametrize("engine", ["numba", "torch"])
def test_skipgram_trains_a_word_that_only_held_out_sentences_have(tmp_path, engine):
    sentences = with_own_words(100) + topic_sentences(200)
    corpus = lexigraft.prepare(sentences, tmp_path / "corpus", min_count=1, validation=0.2, test=0.1)
    options = QUICK | {"model.center": False, "model.engine": engine}
    trained = lexigraft.train(corpus, tmp_path / "run", options=options)
    data = lexigraft.SkipGramDataModule(corpus, lexigraft.PairSettings(sample=0))
    start = lexigraft.SkipGram(data.vocabulary, lexigraft.SkipGramSettings(dim=20, center=False)).vectors("input")
    assert trained.words == corpus.words
    assert (trained.matrix != start.matrix).any(axis=1).all()
    validated = {corpus.words[row] for batch in data.val_dataloader() for row in batch.focus.tolist()}
    assert validated
    assert not any(word.startswith("only") for word in validated)


def test_struct2seq_leaves_such_a_word_out(tmp_path):
    sentences = with_own_words(60)
    corpus = lexigraft.prepare(write_conllu(tmp_path / "t.conllu", sentences), tmp_path / "corpus", min_count=1)
    options = QUICK_TREES | {"data.max_length": 10, "graft": True, "graft.wordnet": "never"}
    vectors = lexigraft.train(corpus, tmp_path / "run", config="struct2seq", options=options)
    training = [sentences[number] for number in corpus.split("train", 0.1, 0.1).sentences()]
    assert set(vectors.words) == {word for words in training if len(words) <= 10 for word in words}
    stored = lexigraft.load_vectors(tmp_path / "run" / "checkpoints" / "last.ckpt")
    assert stored.words == vectors.words
    np.testing.assert_array_equal(stored.matrix, vectors.matrix)
