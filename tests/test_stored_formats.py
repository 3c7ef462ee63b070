"""What earlier releases stored still opens. The fixtures are never regenerated: a new version gets a new folder."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import lexigraft
from lexigraft.compat import FastText, Word2Vec
from lexigraft.corpus.passages import Sentence
from lexigraft.runs.folder import RunFolder
from lexigraft.studies.study import load_scores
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
    assert len(made) == 2
    assert all(path.read_bytes() == content for path, content in made.items())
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
    assert list(corpus)[:3] == version_2["sentences"]
    assert [term.key for term in corpus.terms] == ["heart_attack"]
    assert (lexicon.linked("IL-6", "broader"), lexicon.definitions_of("x-ray")) == (["cytokine"], ["A picture."])


@pytest.mark.parametrize("source", ["run", "run/checkpoints/last.ckpt", "vectors.npz"])
def test_version_2_of_vectors(version_2, source):
    vectors = lexigraft.load_vectors(source)
    assert vectors.words == version_2["words"]
    assert vectors.vocabulary.stored_tokenizer.splitter == "terms"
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
    assert [step.method for step in recipe.specialize] == ["retrofit", "attract-repel"]
    assert recipe.corpus.mask_digits


@pytest.fixture(params=["v1", "v2"])
def release(request, tmp_path, monkeypatch):
    """What a release stored from `text.txt`, with an empty cache."""
    monkeypatch.chdir(shutil.copytree(VERSION_1.with_name(request.param), tmp_path / "stored"))
    monkeypatch.setenv("LEXIGRAFT_CACHE", str(tmp_path / "cache"))
    return json.loads(Path("from-text.json").read_text())


def assert_same_vectors(vectors, expected):
    """Another processor rounds in another way, and the graft's axes may then change their signs."""
    assert vectors.words == expected["words"]
    matrix = np.array(expected["matrix"])
    np.testing.assert_allclose(vectors.matrix @ vectors.matrix.T, matrix @ matrix.T, atol=0.02)


def test_a_killed_run_resumes_from_its_text(release):
    vectors = lexigraft.train("text.txt", "killed", resume=True)
    assert vectors.words == release["killed"]["words"]
    assert RunFolder("killed").finished


def test_a_killed_run_resumes_on_its_cached_corpus(release, monkeypatch):
    monkeypatch.setenv("LEXIGRAFT_CACHE", "cache")
    Path("text.txt").write_text("This text would give other words.\n" * 9)
    assert lexigraft.train("text.txt", "killed", resume=True).words == release["killed"]["words"]


def test_a_killed_run_whose_corpus_is_gone_says_what_can_be_done(release):
    Path("text.txt").write_text(Path("text.txt").read_text() + "One more tumour.\n")
    with pytest.raises(lexigraft.LexigraftError, match="does not reproduce it.*--continue_from.*export"):
        lexigraft.train("text.txt", "killed", resume=True)
    assert lexigraft.load_vectors("killed").words == release["killed"]["words"]
    assert set(lexigraft.train("text.txt", "further", continue_from="killed").words) == set(release["killed"]["words"])


QUICK = {"model.dim": 4, "trainer.max_epochs": 3, "trainer.accelerator": "cpu", "evaluation.tasks": []}


@pytest.mark.parametrize("release", ["v2"], indirect=True)
class TestRelease02:
    def test_the_same_command_ends_a_killed_run_as_it_would_have_then(self, release):
        options = QUICK | {"data.sample": 0, "model.threads": 1, "data.lexicon": ["glossary.csv", "spaced.txt"]}
        vectors = lexigraft.train(
            "text.txt", "killed", config="default", options=options, resume=True, deterministic=True
        )
        assert_same_vectors(vectors, release["killed"])

    def test_a_runs_recipe_gives_that_run_again(self, release):
        assert_same_vectors(lexigraft.load_vectors("grafted"), release["killed"])
        assert_same_vectors(lexigraft.train("text.txt", "again", config="grafted/config.yaml"), release["killed"])

    def test_a_recipe_that_names_no_base_and_no_method(self, release):
        options = {"data.join_terms": False}
        vectors = lexigraft.train("text.txt", "again", config="recipe.yaml", options=options, deterministic=True)
        assert_same_vectors(vectors, release["recipe"])

    def test_a_study_that_names_no_recipe(self, release):
        made = {path: path.read_bytes() for path in [*Path("unnamed").rglob("*.bin"), Path("unnamed/results.md")]}
        for _ in range(2):
            lexigraft.study("unnamed.yaml", "text.txt", "unnamed")
            assert {path: path.read_bytes() for path in made} == made

    def test_a_model_with_its_lexicon(self, release):
        model = Word2Vec.load("word2vec.model")
        assert_same_vectors(lexigraft.load_vectors(model.wv), release["word2vec"])
        Path("glossary.csv").unlink()
        model.train([model.wv.index_to_key] * 5, total_examples=5, epochs=1)
        assert model.wv.most_similar("tumour")[0][0] == "neoplasm"

    def test_struct2seq(self, release):
        encoded = lexigraft.encode("trees", lexigraft.prepare("trees.conllu", min_count=1))
        np.testing.assert_allclose(encoded[:3], release["encoded"], atol=1e-5)


def test_queries_to_the_first_release_are_cut_as_its_text_was(stored):
    for source in ("run", "run/checkpoints/last.ckpt", lexigraft.export("run", "again.npz")):
        assert lexigraft.load_vectors(source).tokenizer.normalize("İ12") == "i̇##"


@pytest.fixture
def version_3(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(VERSION_1.with_name("v3"), tmp_path / "v3"))
    return json.loads(Path("expected.json").read_text())


def test_version_3_of_a_corpus_and_a_lexicon(version_3):
    assert list(lexigraft.Corpus("corpus").documents["d3"][:3]) == version_3["document"]
    assert [part.general for part in lexigraft.load_lexicon("lexicon.txt").split_parts()] == [False, True]


@pytest.mark.parametrize("source", ["run", "run/checkpoints/last.ckpt", "vectors.bin"])
def test_version_3_of_vectors_that_were_fitted_to_documents(version_3, source):
    vectors = lexigraft.load_vectors(source)
    assert vectors.words == version_3["words"]
    np.testing.assert_allclose(vectors.encode("Heart attack, zbak"), version_3["encoded"], rtol=1e-5)


def test_version_3_of_a_run_searches_resumes_and_continues(version_3):
    (hits,), (expected,) = lexigraft.search("run", "zbak heart attack", topn=8), version_3["hits"]
    assert {(hit["id"], hit["passage"]) for hit in hits} >= {(hit["id"], hit["passage"]) for hit in expected}
    assert set(lexigraft.train("corpus", "unfinished", resume=True).words) <= set(version_3["words"])
    Path("glossary.csv").unlink()
    assert "heart_attack" in lexigraft.train("corpus", "further", continue_from="run").words


def test_version_3_of_a_study(version_3):
    table = Path("study/results.md").read_text()
    assert Path(lexigraft.study("study.yaml", "corpus", "study"), "results.md").read_text() == table


@pytest.fixture(params=["with its cache", "with an empty cache"])
def release_0_3(request, tmp_path, monkeypatch):
    """What release 0.3 stored from `text.csv`, in a folder that has since been moved."""
    monkeypatch.chdir(shutil.copytree(VERSION_1.with_name("v3") / "from-text", tmp_path / "stored"))
    monkeypatch.setenv("LEXIGRAFT_CACHE", "cache" if request.param == "with its cache" else str(tmp_path / "cache"))
    return json.loads(Path("expected.json").read_text())


def first_rows(vectors):
    return vectors.select(slice(40))


class TestRelease03:
    def test_a_run_opens_whole_and_searches(self, release_0_3, warned):
        run = lexigraft.Run("run")
        assert_same_vectors(first_rows(run.vectors), release_0_3["run"])
        assert_same_vectors(first_rows(run.text_vectors), release_0_3["text alone"])
        assert [each.synonyms("bistro") for each in run.lexicons] == [["café"]]
        assert len(run.corpus.documents) == 40
        (hits,), (expected,) = lexigraft.search(run, "zbak heart attack", topn=8), release_0_3["hits"]
        assert {(hit["id"], hit["passage"]) for hit in hits} >= {(hit["id"], hit["passage"]) for hit in expected}
        assert warned == []

    def test_an_index_that_is_the_only_copy_of_the_text_still_searches(self, release_0_3):
        Path("text.csv").unlink()
        expected = release_0_3["hits"][0][0]
        for _ in range(2):
            (hits,) = lexigraft.search(shutil.move("run", "moved"), expected["passage"], by="words", topn=40)
            assert {name: hits[0][name] for name in ("id", "passage", "columns")}.items() <= expected.items()
            shutil.move("moved", "run")

    def test_a_run_notices_that_its_text_has_changed(self, release_0_3, warned):
        Path("text.csv").write_bytes(Path("text.csv").read_bytes() + b"new,1999,A giraffe walks.\n")
        assert lexigraft.search("run", "giraffe", by="words")[0][0]["id"] == "new"
        assert "text.csv has changed" in warned[0]

    @pytest.mark.parametrize("name", ["killed", "killed-wordnet", "killed-dictionary"])
    @pytest.mark.parametrize("config", [None, "default"])
    def test_a_killed_run_ends_as_it_would_have_then(self, release_0_3, name, config):
        options = QUICK | {"data.sample": 0, "model.threads": 1, "corpus.encoding": "cp1252"}
        options |= {"data.lexicon": ["glossary.csv"]} if name == "killed" else {}
        options |= {"corpus.language": "xx", "data.dictionary": "dictionary.tsv"} if "dictionary" in name else {}
        given = {"config": config, "options": options, "deterministic": True} if config else {}
        vectors = lexigraft.train("text.csv", name, resume=True, **given)
        assert_same_vectors(first_rows(vectors), release_0_3["run" if name == "killed" else name])

    def test_a_study_continues_without_training_again(self, release_0_3):
        made = {path: path.read_bytes() for path in [*Path("study").rglob("*.bin"), Path("study/results.md")]}
        lexigraft.study("study.yaml", "text.csv", "study")
        assert {path: path.read_bytes() for path in made} == made

    def test_struct2seq_and_saved_vectors(self, release_0_3):
        encoded = lexigraft.encode("trees", lexigraft.prepare("trees.conllu", min_count=1))
        np.testing.assert_allclose(encoded[:3], release_0_3["encoded"], atol=1e-5)
        assert_same_vectors(first_rows(lexigraft.load_vectors("vectors.npz")), release_0_3["run"])
        assert_same_vectors(
            first_rows(lexigraft.load_vectors(Word2Vec.load("word2vec.model"))), release_0_3["word2vec"]
        )
        np.testing.assert_allclose(FastText.load("fasttext.model").wv["walking"], release_0_3["unseen"], rtol=1e-5)


def test_version_4_of_a_corpus_and_a_run(tmp_path, monkeypatch, warned):
    monkeypatch.chdir(shutil.copytree(VERSION_1.with_name("v4"), tmp_path / "v4"))
    code = [each for each in lexigraft.Corpus("corpus").documents.passages() if each.is_code]
    assert [(each.text, each.place.section, each.place.anchor) for each in code] == [
        ("make all", "Set up", "set-up")
    ] * 3
    run = lexigraft.Run("run")
    assert_same_vectors(run.vectors.select(slice(5)), json.loads(Path("expected.json").read_text()))
    assert [each.synonyms("zbal") for each in run.lexicons] == [["zdun"]]
    assert run.corpus.documents.column("title") == ["Page 0", "Page 1", "Page 2"]
    assert warned == []


def test_version_2_of_a_search_index(tmp_path, monkeypatch):
    """It has two segments and a removed document, and is all that is left of its text."""
    monkeypatch.chdir(shutil.copytree(VERSION_1.with_name("v4") / "searched", tmp_path / "searched"))
    queries = ["cafe", "walrus", "duckbill", '"make all"', "narwhal"]
    found = [[(hit["id"], hit["section"]) for hit in hits] for hits in lexigraft.search("run", queries, by="words")]
    assert found == [[("p0.md", "Set up")], [("new.md", "Tusks")], [("p1.md", "Set up")], [("p2.md", "Set up")], []]
    assert lexigraft.search("run", "platypus", by="vectors")[0][0]["id"] == "p1.md"
