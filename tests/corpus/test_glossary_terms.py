"""A glossary's terms of several words are joined and linked, with no option."""

import numpy as np
import pytest
from synthetic import TOPICS, topic_sentences

import lexigraft

BRIEF = {"model.dim": 20, "data.sample": 0, "trainer.max_epochs": 3, "evaluation.tasks": []}
TERMS = ["heart attack", "myocardial infarction", "bad luck", "rare thing"]


@pytest.fixture(scope="module")
def lines():
    """Each term stands in a topic of its own, so that only a lexicon can link two."""
    return [" ".join([*words, TERMS[n % len(TOPICS)], words[0]]) for n, words in enumerate(topic_sentences(800))]


@pytest.fixture
def text(write, lines):
    return write("text.txt", "\n".join(lines))


@pytest.fixture
def options(write):
    return BRIEF | {"data.lexicon": write("mine.csv", "heart attack,myocardial infarction\n")}


def terms_of(words):
    return {word for word in words if "_" in word}


@pytest.mark.parametrize("way_in", ["text", "prepared", "list"])
def test_the_glossarys_terms_are_joined_and_linked(text, lines, options, tmp_path, way_in, warned):
    given = {"text": text, "list": lines}.get(way_in) or lexigraft.prepare(text, tmp_path / "corpus")
    vectors = lexigraft.train(given, tmp_path / "run", options=options)
    assert terms_of(vectors.words) == {"heart_attack", "myocardial_infarction"}
    assert "heart_attack" in dict(vectors.most_similar("myocardial infarction", 3))
    assert warned == []


def test_the_datamodule_joins_them_too(text, options, tmp_path):
    settings = lexigraft.PairSettings(lexicon=[str(options["data.lexicon"])])
    data = lexigraft.SkipGramDataModule(lexigraft.prepare(text, tmp_path / "corpus"), settings)
    assert terms_of(data.vocabulary.words) == {"heart_attack", "myocardial_infarction"}


def test_phrases_adds_what_the_statistics_find(text, options, tmp_path):
    vectors = lexigraft.train(text, tmp_path / "run", options=options | {"corpus.phrases": True})
    assert {"heart_attack", "bad_luck"} <= terms_of(vectors.words)


def test_a_general_lexicons_terms_stay_apart(text, options, tmp_path):
    general = f"{options['data.lexicon']}::general=true"
    with pytest.raises(lexigraft.LexigraftError, match="--corpus.phrases true"):
        lexigraft.train(text, tmp_path / "run", options=options | {"data.lexicon": general})


@pytest.mark.parametrize("why", ["setting", "whitespace", "token lists", "prepared token lists"])
def test_nothing_is_joined(text, lines, write, tmp_path, why):
    options = BRIEF | {"data.lexicon": write("mine.csv", "heart attack,myocardial infarction\nzbak,zcak\n")}
    options |= {"setting": {"data.join_terms": False}, "whitespace": {"corpus.tokenizer": "whitespace"}}.get(why, {})
    given = [line.split() for line in lines] if "lists" in why else text
    given = lexigraft.prepare(given, tmp_path / "corpus") if "prepared" in why else given
    assert terms_of(lexigraft.train(given, tmp_path / "run", options=options).words) == set()


def test_a_subset_with_terms_resumes(text, options, tmp_path):
    first = lexigraft.train(text, tmp_path / "run", options=options | {"corpus.subset": 0.5})
    np.testing.assert_array_equal(lexigraft.train(text, tmp_path / "run", resume=True).matrix, first.matrix)


def test_sentences_in_memory_leave_nothing_in_the_cache(lines, options, tmp_path, monkeypatch):
    monkeypatch.setenv("LEXIGRAFT_CACHE", str(tmp_path / "cache"))
    lexigraft.train(lines, tmp_path / "run", options=options)
    assert not list(tmp_path.glob("cache/**/*.arrow"))


def test_a_study_trains_again_when_its_glossary_gains_a_term(text, options, write, tmp_path):
    plan = write("s.yaml", "evaluation: {tasks: []}\nruns: [{name: a, recipe: default}]")
    lexigraft.study(plan, text, tmp_path / "study", options=options)
    write("mine.csv", "heart attack,bad luck\n")
    lexigraft.study(plan, text, tmp_path / "study", options=options)
    assert "bad_luck" in lexigraft.load_vectors(next(tmp_path.glob("study/runs/*")))
