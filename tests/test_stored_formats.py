"""What earlier releases stored still opens. The fixtures are never regenerated: a new version gets a new folder."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import lexigraft
from lexigraft.compat import FastText
from lexigraft.corpus.passages import Sentence
from lexigraft.io.run_folder import RunFolder
from lexigraft.studies.stored_scores import load_scores
from lexigraft.training.resume import recipe_for

VERSION_1 = Path(__file__).parent / "fixtures" / "v1"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(VERSION_1, tmp_path / "v1"))
    return json.loads(Path("expected.json").read_text())


def test_a_corpus_with_its_trees_and_split(stored):
    corpus = lexigraft.Corpus("corpus")
    assert list(corpus.annotated_sentences()) == [Sentence(**each) for each in stored["sentences"]]
    assert list(corpus.to_datasets()["validation"]["tokens"]) == stored["validation"]


@pytest.mark.parametrize("source", ["run", "run/checkpoints/last.ckpt", "vectors.npz"])
def test_vectors(stored, source):
    vectors = lexigraft.load_vectors(source)
    assert (vectors.words, vectors.partition) == (stored["words"], 2)
    np.testing.assert_allclose(vectors.matrix, stored["matrix"])


def test_a_struct2seq_checkpoint(stored):
    np.testing.assert_allclose(lexigraft.encode("trees", lexigraft.Corpus("corpus")), stored["encoded"], atol=1e-5)


@pytest.mark.parametrize("run", ["unfinished", "trees"])
def test_an_unfinished_run_resumes(stored, run):
    lexigraft.train("corpus", run, resume=True)
    assert [epoch["epoch"] for epoch in json.loads(Path(run, "metrics.json").read_text())["epochs"]] == [1, 2]


def test_a_lexicon(stored):
    lexicon = lexigraft.load_lexicon("lexicon.txt")
    assert (lexicon.synonyms("mice", "noun"), lexicon.antonyms("zbak")) == (["rodent"], ["zcak"])


def test_a_studys_scores(stored):
    assert [row.as_dict() for row in load_scores(Path("scores.json"), "key")] == stored["scores"]


def test_a_study_continues_without_training_again(stored):
    made = {path: path.read_bytes() for pattern in ("*.bin", "*.npz") for path in Path("study").rglob(pattern)}
    table = Path("study/results.md").read_text()
    Path("study/results.md").unlink()
    lexigraft.study("study.yaml", "corpus", "study")
    assert len(made) == 2 and all(path.read_bytes() == content for path, content in made.items())
    assert Path("study/results.md").read_text() == table


def test_a_later_version_asks_for_an_upgrade(stored):
    Path("corpus/corpus.json").write_text('{"format_version": 99}')
    with pytest.raises(lexigraft.LexigraftError, match="Upgrade lexigraft"):
        lexigraft.Corpus("corpus")


@pytest.fixture
def version_2(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(VERSION_1.with_name("v2"), tmp_path / "v2"))
    return json.loads(Path("expected.json").read_text())


def test_version_2_of_a_corpus_and_a_lexicon(version_2):
    corpus, lexicon = lexigraft.Corpus("corpus"), lexigraft.load_lexicon("lexicon.txt")
    assert list(corpus)[:3] == version_2["sentences"] and [term.key for term in corpus.terms] == ["heart_attack"]
    assert (lexicon.linked("IL-6", "broader"), lexicon.definitions_of("x-ray")) == (["cytokine"], ["A picture."])


@pytest.mark.parametrize("source", ["run", "run/checkpoints/last.ckpt", "vectors.npz"])
def test_version_2_of_vectors(version_2, source):
    vectors = lexigraft.load_vectors(source)
    assert vectors.words == version_2["words"] and vectors.vocabulary.stored_tokenizer.splitter == "terms"
    np.testing.assert_allclose(vectors.matrix, version_2["matrix"])


def test_version_2_of_a_run_resumes_and_continues(version_2):
    assert lexigraft.train("corpus", "unfinished", resume=True).words == version_2["words"]
    assert set(lexigraft.train("corpus", "further", continue_from="run").words) == set(version_2["words"])


def test_version_2_of_a_study(version_2):
    table = Path("study/results.md").read_text()
    assert Path(lexigraft.study("study.yaml", "corpus", "study"), "results.md").read_text() == table


def test_a_saved_model_of_the_stand_ins(version_2):
    np.testing.assert_allclose(FastText.load("fasttext.model").wv["walking"], version_2["unseen"], rtol=1e-5)


def test_best_means_for_a_run_of_version_1_what_it_meant_then(stored):
    recipe = recipe_for(RunFolder("unfinished"), "best", {}, resume=True)
    assert [step.method for step in recipe.specialize] == ["retrofit", "attract-repel"] and recipe.corpus.mask_digits
