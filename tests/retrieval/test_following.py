"""An index follows its text, and keeps what an encoder gave."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from synthetic import QUICK, TOPICS, random_vectors, topic_sentences

import lexigraft
from lexigraft import LexigraftError
from lexigraft.corpus.readers.files import Files
from lexigraft.retrieval.encoder import Encoder

OPTIONS = QUICK | {"search.width": 32}


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("following")
    (folder / "docs").mkdir()
    for number, words in enumerate(topic_sentences(60)):
        (folder / "docs" / f"{number}.txt").write_text(" ".join(words * 4))
    (folder / "docs" / "car.txt").write_text("The car has wheels.")
    lexigraft.search(lexigraft.train(folder / "docs", folder / "run", config="search", options=OPTIONS), "zbak")
    return folder


@pytest.fixture
def project(indexed, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(indexed, tmp_path / "project"))


def ids(query, run="run", **options):
    return [hit["id"] for hit in lexigraft.search(run, query, **options)[0]]


def test_added_edited_and_deleted_files_are_seen_and_no_other_is_read(project, monkeypatch, warned):
    Path("docs/new.txt").write_text("A giraffe walks.")
    Path("docs/3.txt").write_text("An okapi hides.")
    Path("docs/car.txt").unlink()
    read, original = [], Files._read
    monkeypatch.setattr(Files, "_read", lambda *each: read.append(each[2].name) or original(*each))
    assert [ids(query)[:1] for query in ("giraffe", "okapi")] == [["new.txt"], ["3.txt"]]
    assert "car.txt" not in ids("wheels", topn=100)
    assert sorted(read) == ["3.txt", "new.txt"]
    assert "1 document added (first: new.txt), 1 document removed (first: car.txt), 1 document with" in warned[0]


def test_after_many_changes_it_finds_what_a_plain_scan_does(project):
    generator, words = np.random.default_rng(0), ["giraffe", "okapi", "tapir"]
    for step in range(12):
        for number in generator.choice(70, 3):
            file = Path(f"docs/{number}.txt")
            file.unlink(missing_ok=True) if step % 3 == 2 else file.write_text(f"{generator.choice(words)} {step}")
        for word in words:
            holders = {file.name for file in Path("docs").iterdir() if word in file.read_text()}
            assert set(ids(word, by="words", topn=100)) == holders
        assert len(list(Path("run/search-index").glob("segment-*"))) <= 4


def test_a_table_of_file_names_that_changes_gives_new_columns(project):
    for year in (1990, 2020):
        Path("docs/list.csv").write_text(f"file,year\ncar.txt,{year}\n0.txt,1900\n1.txt,1900\n")
        assert ids("wheels zbak", where=f"year={year}") == ["car.txt"]


def test_a_new_file_that_cannot_be_read_does_not_stop_the_search(project, warned):
    Path("docs/broken.pdf").write_bytes(b"%PDF-1.4 nothing")
    assert ids("wheels", by="words") == ["car.txt"]
    assert "broken.pdf" in warned[0]


def test_a_damaged_index_is_built_again(project):
    next(Path("run/search-index").rglob("owners.npy")).write_bytes(b"junk")
    assert ids("wheels", by="words") == ["car.txt"]


def test_a_continued_run_searches_the_earlier_texts_too(project):
    Path("more").mkdir()
    for name in ("giraffe", "okapi", "tapir"):
        Path(f"more/{name}.txt").write_text(f"The {name} walks. " + " ".join(TOPICS[0] * 3))
    lexigraft.train("more", "second", continue_from="run")
    shutil.rmtree("run")
    assert [ids(query, "second")[0] for query in ("wheels", "okapi")] == ["car.txt", "okapi.txt"]
    assert ids("wheels", "second", by="vectors")[0] == "car.txt"


def test_a_long_column_is_stored_once(write, tmp_path, monkeypatch):
    monkeypatch.setenv("LEXIGRAFT_CACHE", str(tmp_path / "cache"))
    text = ". ".join(map(" ".join, topic_sentences(3000)))
    table = write("t.csv", f"id,text,original\nbook,{text},{text.upper()}\nnote,zbak,\n")
    lexigraft.search(lexigraft.Vectors(TOPICS[0], random_vectors(TOPICS[0]).matrix, summed=True), "zbak", corpus=table)
    index = next(tmp_path.rglob("index.json")).parent
    assert sum(file.stat().st_size for file in index.rglob("*")) < 5 * table.stat().st_size


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """A model that knows only that an automobile is a car."""
    pytest.importorskip("sentence_transformers")
    words = ["car", "automobile", "giraffe", *(word for topic in TOPICS for word in topic)]
    vectors = lexigraft.Vectors(words, np.eye(6)[[0, 0, 1, *np.arange(120) // 30 + 2]], summed=True)
    return lexigraft.export(vectors, tmp_path_factory.mktemp("encoder") / "tiny", format="model2vec")


def test_an_encoder_finds_other_words_and_encodes_each_passage_once(project, encoder, monkeypatch):
    assert ids("automobile") == []
    assert ids("automobile", encoder=encoder)[0] == "car.txt"
    encoded, original = [], Encoder._documents
    monkeypatch.setattr(Encoder, "_documents", lambda self, texts: encoded.extend(texts) or original(self, texts))
    Path("docs/new.txt").write_text("A giraffe walks.")
    assert ids("giraffe", encoder=encoder, by="encoder")[0] == "new.txt"
    assert encoded == ["A giraffe walks."]


def test_a_sheet_is_scored_with_the_encoder(project, encoder):
    Path("questions.csv").write_text("question,document\nautomobile,car.txt\n")
    scores = {row.metric: row.value for row in lexigraft.evaluate("run", retrieval="questions.csv", encoder=encoder)}
    assert [scores[f"map_{way}"] for way in ("hybrid", "encoder", "hybrid_encoder")] == [0, 1, 1]


def test_an_encoder_that_cannot_serve_is_refused(project, encoder):
    with pytest.raises(LexigraftError, match="could not be loaded"):
        lexigraft.search("run", "car", encoder="docs")
    with pytest.raises(LexigraftError, match="uses no encoder"):
        lexigraft.search("run", "car", encoder=encoder, by="words")
