"""A corpus that is worked on in pieces comes out as one that is worked on whole."""

import numpy as np
import pytest
from synthetic import topic_sentences, write_conllu

import lexigraft
from lexigraft.corpus import counting, pieces, store_writer, term_places


@pytest.fixture(scope="module")
def sentences():
    made = topic_sentences(1500)
    for sentence in made[::7]:
        sentence[2:2] = ["heart", "attack"]
    return made + made[:50]


@pytest.mark.parametrize("parsed", [False, True])
def test_small_pieces_give_the_same_corpus(sentences, parsed, write, tmp_path, monkeypatch):
    text = (
        write_conllu(tmp_path / "t.conllu", sentences)
        if parsed
        else write("t.txt", ".\n".join(map(" ".join, sentences)))
    )
    options = {"phrases": True, "lexicon": write("terms.tsv", "heart attack\tzbak\n")}
    whole = lexigraft.prepare(text, tmp_path / "whole", **options)
    monkeypatch.setattr(pieces, "_WORDS_IN_A_PIECE", 500)
    monkeypatch.setattr(store_writer, "_WORDS_AT_ONCE", 7)
    assert "heart_attack" in whole.words
    assert lexigraft.prepare(text, tmp_path / "cut", **options).fingerprint == whole.fingerprint


def test_a_phrase_that_a_sample_shows_is_joined_everywhere(sentences, monkeypatch):
    monkeypatch.setattr(pieces, "_WORDS_IN_A_STRETCH", 200)
    monkeypatch.setattr(term_places, "MOST_WORDS_STUDIED", 6000)
    corpus = lexigraft.prepare(map(" ".join, sentences), phrases=True)
    assert corpus.word_count > 10_000
    assert {term.key: term.occurrences for term in corpus.terms}["heart_attack"] == sum(
        "heart" in each for each in sentences
    )


def test_tokens_are_counted_as_numpy_counts_them(monkeypatch):
    monkeypatch.setattr(counting, "_WORDS_AT_ONCE", 7)
    tokens = np.random.default_rng(0).integers(20, size=100, dtype=np.int32)
    assert counting.token_counts(tokens, 12).tolist() == np.bincount(tokens)[:12].tolist()
