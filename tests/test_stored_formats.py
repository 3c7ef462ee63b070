"""What earlier releases stored still opens. The fixtures are never regenerated: a new version gets a new folder."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import lexigraft
from lexigraft.corpus.passages import Sentence
from lexigraft.studies.stored_scores import load_scores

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
