import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import QUICK, TOPICS, conllu, topic_sentences

import lexigraft
from lexigraft import Lexicon
from lexigraft.text.collocations import recurring_runs
from lexigraft.text.term_matching import all_matches, resolve_overlaps


def lexicon_of(*terms):
    lexicon = Lexicon()
    lexicon.add("other", terms)
    return lexicon


def joined(texts, *terms, **options):
    corpus = lexigraft.prepare(iter(texts), phrases=True, lexicon=lexicon_of(*terms), **{"min_count": 1, **options})
    return [" ".join(sentence) for sentence in corpus], corpus


@pytest.fixture(scope="module")
def texts():
    """`heart attack` stands only among the first topic's words, and `stock market` among the second's."""
    sentences = topic_sentences(3000)
    for number, sentence in enumerate(sentences):
        if number % 12 < 2:
            sentence.insert(2, "Stock Market" if number % 2 else "heart attack")
    return [" ".join(sentence) for sentence in sentences]


def test_the_longest_match_wins_and_counts_include_longer_terms():
    sentences, corpus = joined(["x a b c d", "x a b y", "x b c y"], "a b", "b c d", "b c")
    assert sentences == ["x a b_c_d", "x a_b y", "x b_c y"]
    counts = dict(zip(corpus.words, corpus.counts))
    assert (counts["b_c"], counts["b"], counts["d"]) == (2, 3, 1)


def test_a_term_crosses_only_the_punctuation_that_it_has():
    sentences, _ = joined(
        ["x heart, attack", "x heart. attack y", "x HIV/AIDS, Crohn's disease"],
        "heart attack",
        "HIV/AIDS",
        "Crohn’s disease",
    )
    assert sentences == ["x heart attack", "x heart", "attack y", "x hiv_aids crohn's_disease"]


def test_statistics_find_terms_and_nothing_else(texts):
    _, corpus = joined(texts, "unused term")
    assert [(term.key, term.occurrences, term.source) for term in corpus.terms] == [
        ("heart_attack", 250, "text"),
        ("stock_market", 250, "text"),
    ]


@given(st.lists(st.integers(0, 3), min_size=30, max_size=200))
def test_a_runs_places_and_bond_are_those_that_counting_gives(tokens):
    def places(run):
        return [at for at in range(len(tokens)) if tuple(tokens[at : at + len(run)]) == run]

    def share(run):
        return len(places(run)) / len(tokens)

    allowed = np.ones(4, bool)
    runs = recurring_runs(np.array(tokens), np.ones(len(tokens), bool), allowed, allowed, 3, shortest=2)
    for number, run in enumerate(runs.as_tuples()):
        bonds = [math.log(share(run) / share(run[:cut]) / share(run[cut:])) for cut in range(1, len(run))]
        assert runs.bonds[number] == pytest.approx(min(bonds) / -math.log(share(run)))
        assert runs.matches.starts[runs.matches.terms == number].tolist() == places(run)


@given(
    st.lists(st.integers(0, 2), min_size=1, max_size=40),
    st.sets(st.lists(st.integers(0, 2), min_size=2, max_size=5).map(tuple)),
)
def test_matching_equals_a_plain_search(tokens, terms):
    terms, free, expected = list(terms), [True] * len(tokens), []
    for size in range(5, 1, -1):
        for at in range(len(tokens) - size + 1):
            if tuple(tokens[at : at + size]) in terms and all(free[at : at + size]):
                free[at : at + size] = [False] * size
                expected.append((at, at + size, terms.index(tuple(tokens[at : at + size]))))
    matches = all_matches(np.array(tokens), np.arange(len(tokens)) < len(tokens) - 1, terms, 3)
    assert list(zip(*resolve_overlaps(matches, len(tokens)))) == sorted(expected)


def test_a_term_and_its_words_all_learn_their_topic(texts, tmp_path):
    lexigraft.train(texts, tmp_path / "run", config="word2vec", options=QUICK | {"corpus.phrases": True})
    vectors = lexigraft.load_vectors(tmp_path / "run")
    for word in ("Heart attack", "heart", "attack"):
        assert vectors.similarity(word, TOPICS[0][0]) > vectors.similarity(word, TOPICS[1][0]) + 0.3
    assert "heart_attack\t250\ttext" in (tmp_path / "run" / "terms.tsv").read_text()


def test_terms_come_from_a_parsed_corpus_and_keep_its_trees(write, tmp_path):
    rows = [
        ("a", "DET", 3, "det"),
        ("heart", "NOUN", 3, "compound"),
        ("attack", "NOUN", 4, "nsubj"),
        ("came", "VERB", 0, "root"),
    ]
    parsed = lexigraft.prepare(write("t.conllu", conllu(rows) * 6), tmp_path / "parsed")
    corpus = lexigraft.prepare(parsed, phrases=True, lexicon=lexicon_of("heart attack"))
    first, _, third, *_ = corpus.annotated_sentences()
    assert (first.words, first.heads, first.relations) == (
        ["a", "heart_attack", "came"],
        [1, 2, -1],
        ["det", "nsubj", "root"],
    )
    assert third.words == ["a", "heart", "attack", "came"]


def test_a_corpus_with_terms_keeps_them_when_it_is_prepared_again():
    sentences, corpus = joined(["x a b y", "x a, b y"], "a b")
    again = lexigraft.prepare(corpus, validation=0.5)
    assert [" ".join(each) for each in again] == sentences
    assert again.terms == corpus.terms


def test_terms_that_are_missed_are_counted(texts, write, tmp_path, warned):
    glossary = write("g.txt", "heart attack\tzbak\nstock market\tzcak\nzbal\tzcal\n")
    lexigraft.train(
        texts,
        tmp_path / "run",
        options=QUICK | {"data.lexicon": glossary, "data.synonym_ratio": 0.01, "data.join_terms": False},
    )
    assert any("2 terms of several words" in each and "have no vector" in each for each in warned)
