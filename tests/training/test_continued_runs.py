"""A continued run owns its past: its terms, its lexicons and its source."""

import shutil
from pathlib import Path

import pytest
from synthetic import QUICK, topic_sentences

import lexigraft
from lexigraft import LexigraftError
from lexigraft.cli.main import main
from lexigraft.training.recorder import RunRecorder

GRAFTED = QUICK | {"graft": True, "graft.wordnet": "never", "data.lexicon": "glossary.csv", "trainer.max_epochs": 1}
TEXT = "".join(" ".join(words) + ".\n" for words in topic_sentences(600))


@pytest.fixture
def first(write, tmp_path, monkeypatch):
    """A run that began in its own folder, while this process is in another that has a glossary of the same name."""
    monkeypatch.chdir(write("home/glossary.csv", "term,synonym\nzbak,zcak\n").parent)
    lexigraft.train(write("text.txt", TEXT), tmp_path / "first", options=GRAFTED)
    monkeypatch.chdir(write("away/glossary.csv", "term,synonym\nzbak,zdak\n").parent)
    return tmp_path / "first"


def linked_with_zbak(vectors):
    return max(("zcak", "zdak"), key=lambda word: vectors.similarity("zbak", word))


@pytest.mark.parametrize("fate", ["kept", "deleted", "edited"])
def test_the_runs_own_glossary_is_grafted_from_any_folder(first, tmp_path, fate):
    if fate == "deleted":
        shutil.rmtree(tmp_path / "home")
    elif fate == "edited":
        shutil.copy("glossary.csv", tmp_path / "home")
    assert linked_with_zbak(lexigraft.train("../text.txt", "second", continue_from=first)) == "zcak"
    shutil.rmtree(first)
    assert linked_with_zbak(lexigraft.train("../text.txt", "third", continue_from="second")) == "zcak"


def test_a_glossary_that_is_named_again_is_taken(first):
    options = {"data.lexicon": "glossary.csv"}
    assert linked_with_zbak(lexigraft.train("../text.txt", "second", continue_from=first, options=options)) == "zdak"


def test_without_a_copy_another_file_of_the_name_is_refused(first, tmp_path):
    for folder in (tmp_path / "home", first / "lexicon-copies"):
        shutil.rmtree(folder)
    with pytest.raises(LexigraftError, match="glossary.csv, which is gone or has changed.*--data.lexicon"):
        lexigraft.train("../text.txt", "second", continue_from=first)


def test_a_private_glossarys_copy_is_private(write, tmp_path):
    (glossary := write("g.csv", "term,synonym\nzbak,zcak\n")).chmod(0o600)
    lexigraft.train(write("t.txt", TEXT), tmp_path / "run", options=GRAFTED | {"data.lexicon": glossary})
    (copy,) = (tmp_path / "run").rglob("g.csv")
    assert copy.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("config", [[], ["--config", "r.yaml"]])
def test_a_source_that_was_moved_is_named_and_taken(first, write, monkeypatch, capsys, config):
    write("away/r.yaml", "extends: default\ngraft: false\ntrainer.max_epochs: 1\nevaluation.tasks: []\n")
    command = ["train", "../text.txt", "--out", "second", *config]
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(RunRecorder, "finish", lambda *_: 1 / 0)
        main([*command, "--continue_from", str(first)])
    first.rename("moved")
    assert main([*command, "--resume"]) == 1
    assert "is not there. If it was moved, give its new place" in capsys.readouterr().err
    assert main([*command, "--resume", "--continue_from", "moved"]) == 0


def test_a_term_stays_along_a_chain_however_rare_it_becomes(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with_term = "".join(f"{words[0]} heart attack {words[1]}.\n" for words in topic_sentences(40))
    lexigraft.train(write("1.txt", TEXT + with_term), "1", options=QUICK | {"corpus.phrases": True})
    lexigraft.train(write("2.txt", TEXT), "2", continue_from="1")
    third = lexigraft.train(write("3.txt", TEXT + "A heart attack came.\n"), "3", continue_from="2")
    assert third.vocabulary.counts[third.find("heart attack")] == 41
    assert "heart_attack" in Path("3/terms.tsv").read_text()


def test_a_short_text_of_known_words_trains(first, write):
    further = lexigraft.train(write("short.txt", "zbak zbal zbam newword.\n"), "second", continue_from=first)
    assert set(further.words) == set(lexigraft.load_vectors(first).words)
    assert "min_count: 5" in Path("second/config.yaml").read_text()
