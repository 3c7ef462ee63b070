"""A run gives one answer however it is named, and follows its text."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from synthetic import QUICK, TOPICS, random_vectors, topic_sentences

import lexigraft
from lexigraft import LexigraftError, Run

GRAFTED = QUICK | {"graft": True, "data.lexicon": ["glossary.csv"], "model.threads": 1}


def speeches(reds=100):
    texts = [" ".join(words) + " heart attack zbak." for words in topic_sentences(200)]
    parties = ["red" if n < reds else "blue" for n in range(len(texts))]
    return pd.DataFrame({"id": [f"d{n}" for n in range(len(texts))], "party": parties, "text": texts})


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The vectors of a run that lies in `project`, beside its text and its glossary."""
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("LEXIGRAFT_CACHE", str(tmp_path / "cache"))
    speeches().to_csv("speeches.csv", index=False)
    pairs = [("heart attack", "zfak"), *zip(TOPICS[0], TOPICS[1])]
    Path("glossary.csv").write_text("term,synonym\n" + "".join(f"{a},{b}\n" for a, b in pairs))
    return lexigraft.train("speeches.csv", "run", options=GRAFTED)


def group_sizes(run, **options):
    (record,) = lexigraft.usage(run, by="party", words="heart attack", permutations=99, **options)
    return {group["group"]: group["documents"] for group in record["groups"]}


def found(run, query, **options):
    return [hit["id"] for hit in lexigraft.search(run, query, by="words", **options)[0]]


def test_its_parts(project):
    run = Run("run")
    np.testing.assert_array_equal(run.vectors.matrix, project.matrix)
    np.testing.assert_array_equal(run.text_vectors.matrix, lexigraft.load_vectors("run", table="input").matrix)
    assert run.corpus.fingerprint == lexigraft.corpus_of("run").fingerprint
    assert run.recipe.model.dim == 20
    assert [each.synonyms("heart attack") for each in run.lexicons if not each.general] == [["zfak"]]
    assert run.metrics["epochs"] == json.loads(Path("run/metrics.json").read_text())["epochs"]


def test_what_is_no_run_is_refused(project):
    for source in ("speeches.csv", ".", random_vectors("a b c")):
        with pytest.raises(LexigraftError, match="is not a run"):
            Run(source)


QUESTIONS = {
    "usage": lambda run: lexigraft.usage(run, by="party", words="zbak", permutations=99),
    "search": lambda run: lexigraft.search(run, "heart attack"),
    "suggest": lambda run: lexigraft.suggest(run, lexicon="glossary.csv"),
    "neighbors": lambda run: lexigraft.neighbors(run, "zbak", table="output"),
    "compare": lambda run: lexigraft.compare(run, "run", text_alone=True),
    "contexts": lambda run: lexigraft.contexts(run, "zbak"),
    "corpus_of": lambda run: lexigraft.corpus_of(run).fingerprint,
    "explore": lambda run: lexigraft.explore(run, "map.html", passages=True, overwrite=True).read_bytes(),
    "export": lambda run: lexigraft.export(run, "v.ftz", format="fasttext", overwrite=True).read_bytes(),
    "continue": lambda run: lexigraft.train("speeches.csv", "more", continue_from=run, overwrite=True).words,
}


def test_a_path_a_run_and_the_returned_vectors_give_one_answer(project):
    for name, ask in QUESTIONS.items():
        by_path = ask("run")
        assert ask(Run("run")) == by_path, name
        assert ask(project) == by_path, name


def test_vectors_do_not_stand_for_a_run_that_replaced_theirs(project):
    lexigraft.train("speeches.csv", "run", options=QUICK, overwrite=True)
    with pytest.raises(LexigraftError, match="is not a run"):
        lexigraft.search(project, "zbak")


@pytest.mark.parametrize("cached", [True, False])
def test_corrected_columns_are_used_and_reported(project, tmp_path, warned, cached):
    run = Run("run")
    assert group_sizes(run) == {"red": 100, "blue": 100}
    assert warned == []
    speeches(reds=40).to_csv("speeches.csv", index=False)
    if not cached:
        shutil.rmtree(tmp_path / "cache")
    assert group_sizes(run) == {"red": 40, "blue": 160}
    assert "speeches.csv has changed" in warned[0]
    assert ("60 documents with changed columns (first: d40)" in warned[0]) == cached


def test_search_sees_other_words_and_ids(project, warned):
    assert found("run", "giraffe") == []
    table = speeches()
    table.loc[0, "text"], table.loc[1, "id"] = "A giraffe walks.", "renamed"
    table.to_csv("speeches.csv", index=False)
    warned.clear()
    assert found("run", "giraffe") == ["d0"]
    changes = "1 document added (first: renamed), 1 document removed (first: d1), 1 document with changed text"
    assert changes in warned[0]
    speeches().to_csv("speeches.csv", index=False)
    assert found("run", "giraffe") == []


def test_a_file_that_was_only_touched_has_not_changed(project, warned):
    found("run", "zbak")
    built = Path("run/search-index/index.json").stat().st_mtime_ns
    Path("speeches.csv").touch()
    found("run", "zbak")
    assert Path("run/search-index/index.json").stat().st_mtime_ns == built
    assert warned == []


@pytest.mark.parametrize("prepared", [False, True])
def test_a_deleted_file_is_not_found(write, tmp_path, prepared):
    files = [write(f"texts/{n}.txt", " ".join(words * 9)) for n, words in enumerate(topic_sentences(12))]
    files.append(write("texts/withdrawn.txt", "Restart the zebrafish by hand."))
    lexigraft.train(
        lexigraft.prepare(files, tmp_path / "corpus") if prepared else files, tmp_path / "run", options=QUICK
    )
    assert found(tmp_path / "run", "zebrafish") == ["withdrawn.txt"]
    files[-1].unlink()
    assert found(tmp_path / "run", "zebrafish") == []


def test_the_stored_copy_serves_once_the_source_is_gone(project, tmp_path, warned):
    Path("speeches.csv").unlink()
    assert group_sizes("run") == {"red": 100, "blue": 100}
    assert "speeches.csv is gone" in warned[0]
    hits = found("run", "zbak")
    shutil.rmtree(tmp_path / "cache")
    assert found(shutil.copytree("run", "copy"), "zbak") == hits
    with pytest.raises(LexigraftError, match="speeches.csv, is gone"):
        group_sizes("run")


@pytest.mark.parametrize("way", [shutil.move, shutil.copytree])
def test_a_run_reads_the_text_that_came_along(project, tmp_path, monkeypatch, warned, way):
    monkeypatch.chdir(tmp_path)
    way("project", "elsewhere")
    shutil.rmtree("cache")
    assert group_sizes("elsewhere/run") == {"red": 100, "blue": 100}
    assert warned == []
    speeches(reds=40).to_csv("elsewhere/speeches.csv", index=False)
    assert group_sizes("elsewhere/run") == {"red": 40, "blue": 160}


def test_a_run_that_was_moved_alone_finds_its_text(project, tmp_path):
    shutil.rmtree(tmp_path / "cache")
    assert group_sizes(shutil.move("run", tmp_path / "archived")) == {"red": 100, "blue": 100}


def test_a_run_from_memory_records_its_call_and_cuts_texts_as_it_did(tmp_path):
    table = speeches().rename(columns={"text": "body"})
    table["body"] = ["US ", "us us "] * 100 + table["body"]
    options = QUICK | {"corpus.lowercase": False, "corpus.text_column": "body"}
    vectors = lexigraft.train(table, tmp_path / "run", options=options, deterministic=True)
    records = lexigraft.usage(vectors, by="party", words=["US", "us"], corpus=table, permutations=99)
    assert [record["uses"] for record in records] == [100, 200]
    assert str(tmp_path) not in (tmp_path / "run" / "report.html").read_text("utf-8")
    call = Run(vectors).identity["text"]["command"]
    shutil.rmtree(tmp_path / "run")
    np.testing.assert_array_equal(eval(call, {"lexigraft": lexigraft, "corpus": table}).matrix, vectors.matrix)


def test_the_cache_keeps_one_copy_of_a_source_and_none_of_a_text_in_memory(project, tmp_path):
    counts = []
    for reds in (10, 20, 30):
        speeches(reds).to_csv("other.csv", index=False)
        assert group_sizes("run", corpus="other.csv")["red"] == reds
        found("run", "zbak", corpus="other.csv")
        counts.append(len(list((tmp_path / "cache").rglob("*.json"))))
    assert len(set(counts)) == 1
    before = set((tmp_path / "cache").rglob("*"))
    assert found("run", "lupus", corpus=["Jane Doe has lupus.", "John Doe has none."]) == ["0"]
    assert set((tmp_path / "cache").rglob("*")) == before


def test_what_lexigraft_wrote_among_the_texts_is_not_read_back(project, warned):
    Path("texts").mkdir()
    shutil.move("speeches.csv", "texts")
    lexigraft.train("texts", "second", options=GRAFTED)
    for suffix in ("csv", "tsv", "xlsx"):
        lexigraft.suggest("second", f"texts/review.{suffix}", lexicon="glossary.csv")
        lexigraft.usage("second", by="party", words="zbak", out=f"texts/usage.{suffix}", permutations=99)
    lexigraft.usage("second", by="party", words="zbak", report="texts/u.html", figure="texts/u.pdf", permutations=99)
    lexigraft.export("second", "texts/vectors.glove")
    lexigraft.export(random_vectors("a b c"), "texts/others.txt")
    lexigraft.save_lexicon(lexigraft.load_lexicon("glossary.csv"), "texts/lexicon.txt")
    shutil.copytree("run", "texts/old run")
    assert lexigraft.prepare("texts").documents.ids == Run("second").corpus.documents.ids
    assert len(Run("second").corpus.documents) == 200
    assert warned == []
    assert len(lexigraft.prepare("texts/u.html", min_count=1).documents) == 1


def test_an_encoding_means_the_same_for_a_lexicon_and_a_corpus(write):
    file = write("glossary.csv", "term,synonym\ncafé,bistro\n")
    (word,) = lexigraft.load_lexicon(file, encoding="cp1252").synonyms("bistro")
    assert word.lower() == "cafã©"
    assert word in lexigraft.prepare(file, encoding="cp1252", format="text", min_count=1).documents[1].text.lower()


@pytest.mark.parametrize("call", [Run, lexigraft.load_vectors, lexigraft.corpus_of, lexigraft.load_lexicon])
def test_a_whole_text_in_the_place_of_a_path_gets_a_short_error(call):
    with pytest.raises(LexigraftError) as raised:
        call("word " * 2000)
    assert len(str(raised.value)) < 1000
