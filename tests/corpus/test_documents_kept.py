"""A corpus gives back its documents, knows its repeats, and can be found from a run."""

import csv
import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import openpyxl
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import QUICK, topic_sentences

import lexigraft
from lexigraft import LexigraftError
from lexigraft.corpus import corpus as corpus_module
from lexigraft.corpus import documents as documents_module
from lexigraft.corpus import shard_jobs, shard_merge

ROWS = [
    ["id", "country", "year", "text"],
    ["FRA_1", "France", "1946", 'We say "Yes"; they do not.\nPeace, at last!'],
    ["PER_2", "Perú", "1947", ""],
    ["TGO_3", "Togo", "1960", "Lomé is by the sea. It is warm."],
]
EXPECTED = [(id, text, {"country": country, "year": year}) for id, country, year, text in ROWS[1:]]


def prepare(given, **options):
    return lexigraft.prepare(given, min_count=1, **options)


def given_back(corpus):
    return [(each.id, each.text, each.columns) for each in corpus.documents]


def saved(kind, path):
    records = [dict(zip(ROWS[0], row)) | {"year": int(row[2])} for row in ROWS[1:]]
    if kind == "DataFrame":
        return pandas.DataFrame(records)
    if kind == "xlsx":
        book = openpyxl.Workbook()
        for row in [["Speeches"], [], ROWS[0], *(list(each.values()) for each in records)]:
            book.active.append(row)
        book.save(path)
    elif kind == "csv":  # As Excel saves it in much of Europe.
        with open(path, "w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, delimiter=";").writerows([["Speeches", "", "", ""], [""] * 4, *ROWS])
    elif kind == "parquet":
        pandas.DataFrame(records).to_parquet(path)
    else:
        path.write_text(json.dumps(records) if kind == "json" else "\n".join(map(json.dumps, records)))
    return path


@pytest.mark.parametrize("kind", ["csv", "xlsx", "json", "jsonl", "parquet", "DataFrame"])
def test_a_table_gives_its_rows_back(tmp_path, kind):
    corpus = prepare(saved(kind, tmp_path / f"t.{kind}"))
    assert given_back(corpus) == EXPECTED
    assert [each.sentences for each in corpus.documents] == [range(2), range(2, 2), range(2, 4)]
    assert corpus.documents.column("year") == ["1946", "1947", "1960"]
    assert corpus.documents.passage(1) == ("FRA_1", "Peace, at last!")
    assert corpus.documents["TGO_3"] == corpus.documents[-1]


def test_beirs_title_is_a_column_and_is_not_trained_on(write):
    corpus = prepare(write("corpus.jsonl", '{"_id": "7", "title": "Zebra crossings", "text": "We count cars."}'))
    assert given_back(corpus) == [("7", "We count cars.", {"title": "Zebra crossings"})]
    assert "zebra" not in corpus.words


@pytest.mark.parametrize("names", [("law/a.txt", "b.txt"), ("A.TXT", "b.txt"), ("a", "b"), ("papers\\law\\a.txt", "b")])
def test_a_folders_files_take_columns_from_a_table_of_their_names(write, tmp_path, names):
    write("papers/law/a.txt", "The court sat.\nIt ruled then.")
    write("papers/b.txt", "The team won.")
    write("papers/index.csv", "Our papers\nyear;file\n1990;{}\n2020;{}\n".format(*names))
    assert given_back(prepare(tmp_path / "papers")) == [
        ("b.txt", "The team won.", {"year": "2020"}),
        ("law/a.txt", "The court sat.\nIt ruled then.", {"folder": "law", "year": "1990"}),
    ]


@pytest.mark.parametrize(
    ("text", "option", "ids"),
    [
        ("a b\nc d\ne f\n", "auto", ["1", "2", "3"]),
        ("a b\nc d\n\ne f\n", "auto", ["1", "4"]),
        ("a b\nc d\n\ne f\n", "lines", ["1", "2", "4"]),
        ("a b\nc d\n\ne f\n", "files", ["t.txt"]),
    ],
)
def test_what_a_document_is_in_one_plain_file(write, text, option, ids):
    assert prepare(write("t.txt", text), documents=option).documents.ids == ids


def test_an_article_of_a_dump_is_a_document(write):
    corpus = prepare(write("wiki_00", '<doc id="12" url="u" title="A &quot;B&quot;">\nIt is so.\n</doc>\n'))
    assert given_back(corpus) == [("12", "It is so.", {"url": "u", "title": 'A "B"'})]


@given(st.lists(st.lists(st.sampled_from(["A b. C d", "e f", "?", "G h i"]), max_size=4), min_size=1, max_size=8))
def test_every_sentence_leads_to_its_passage_across_shards(monkeypatch, paragraphs):
    monkeypatch.setitem(shard_jobs.SHARD_CHARACTERS, "terms", 9)
    monkeypatch.setattr(documents_module, "_BYTES_IN_A_GROUP", 40)
    texts = ["\n".join(each) for each in [*paragraphs, ["x y"]]]
    first = prepare(iter(texts))
    for corpus in (
        first,
        lexigraft.prepare(first.path, min_count=1, seed=1),
        lexigraft.prepare(first.path, phrases=True),
    ):
        assert (
            [each.text for each in corpus.documents] == [corpus.documents[at].text for at in range(len(texts))] == texts
        )
        for number, words in enumerate(corpus):
            id, passage = corpus.documents.passage(number)
            assert " ".join(words) in passage.lower()
            assert number in corpus.documents[id].sentences


def test_one_passage_is_read_without_checking_the_rest(text_file, tmp_path, monkeypatch):
    path = lexigraft.prepare(text_file, tmp_path / "corpus").path
    monkeypatch.setattr(corpus_module, "_BYTES_CHECKED_AT_OPENING", 0)
    data = bytearray((path / corpus_module.DATA).read_bytes())
    data[len(data) // 2] ^= 1
    (path / corpus_module.DATA).write_bytes(data)
    assert lexigraft.Corpus(path).documents.passage(0)[0] == "1"
    with pytest.raises(LexigraftError, match="damaged"):
        list(lexigraft.Corpus(path))


def test_a_damaged_passage_is_named(text_file, tmp_path):
    file = lexigraft.prepare(text_file, tmp_path / "corpus").path / corpus_module.DOCUMENTS
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)
    with pytest.raises(LexigraftError, match="damaged"):
        list(lexigraft.Corpus(file.parent).documents)


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_an_older_corpus_says_how_to_get_documents(version):
    with pytest.raises(LexigraftError, match="lexigraft prepare"):
        len(lexigraft.Corpus(Path(__file__).parents[1] / "fixtures" / version / "corpus").documents)


@given(st.lists(st.integers(0, 6), max_size=30), st.sampled_from([4, 100]))
def test_repeats_are_those_that_a_dictionary_finds(monkeypatch, values, at_once):
    monkeypatch.setattr(shard_merge, "_HASHES_AT_ONCE", at_once)
    expected = [[at, values.index(value)] for at, value in enumerate(values) if value and values.index(value) < at]
    assert shard_merge.find_repeats(np.array(values, np.uint64)).T.tolist() == expected


def texts_with_a_term():
    sentences = [" ".join(words) for words in topic_sentences(300)]
    return [f"{each} heart attack {each[:4]}" for each in sentences[:30]] + sentences[30:]


def test_a_repeated_document_gives_the_terms_that_it_gives_once():
    notice = "This message is strictly confidential information. Please delete every copy"
    once, often = (prepare(texts_with_a_term() + [notice] * count, phrases=True) for count in (1, 12))
    assert [term.key for term in once.terms] == [term.key for term in often.terms] == ["heart_attack"]
    assert often.facts.repeated_documents - once.facts.repeated_documents == 11
    assert often.facts.repeated_sentences - once.facts.repeated_sentences == 22


def test_an_option_removes_repeats():
    corpus = prepare(["A b. C d", "e f", "A b. C d", "C d. G h"], drop_repeats=True)
    assert list(corpus) == [["a", "b"], ["c", "d"], ["e", "f"], ["g", "h"]]
    assert [(each.id, each.sentences) for each in corpus.documents] == [
        ("0", range(2)),
        ("1", range(2, 3)),
        ("3", range(3, 4)),
    ]
    assert corpus.counts.tolist() == [1] * 8


def test_no_sentence_stands_on_both_sides_of_a_split():
    corpus = prepare(topic_sentences(100) * 3, validation=0.2, test=0.2)
    train, validation, test = (Counter(map(tuple, each["tokens"])) for each in corpus.to_datasets().values())
    assert min(len(validation), len(test)) > 5
    assert len(train | validation | test) == len(train) + len(validation) + len(test)
    assert (train + validation + test).total() == 300


@pytest.fixture
def run(write, tmp_path, monkeypatch):
    monkeypatch.setenv("LEXIGRAFT_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    write("my texts/a.txt", "\n".join(texts_with_a_term()))
    options = QUICK | {"data.lexicon": [str(write("g.csv", "heart attack,zbak\n"))], "graft": True}
    lexigraft.train("my texts", "run", options=options)
    monkeypatch.chdir(tmp_path / "run")
    return tmp_path / "run"


def test_a_run_records_its_text(run):
    text = json.loads((run / "run.json").read_text())["text"]
    assert (text["paths"], text["version"]) == ([str(run.parent / "my texts")], lexigraft.__version__)
    assert text["command"].startswith("lexigraft train 'my texts' --out run --model.dim 20")
    assert text["date"] > "2026"


def test_a_runs_corpus_is_found_or_rebuilt_or_asked_for(run):
    found = lexigraft.corpus_of(run)
    assert (found.documents.ids, [term.key for term in found.terms]) == (["a.txt"], ["heart_attack"])
    for gone in ("cache", "g.csv"):
        shutil.rmtree(run.parent / "cache")
        (run.parent / gone).unlink(missing_ok=True)
        assert lexigraft.corpus_of(run).fingerprint == found.fingerprint
    shutil.rmtree(run.parent / "cache")
    (run.parent / "my texts" / "a.txt").write_text("Now another text.\n" * 9)
    with pytest.raises(LexigraftError, match="has changed. Name the --corpus"):
        lexigraft.corpus_of(run)


def test_suggest_takes_its_sentences_from_the_runs_own_corpus(run):
    assert "heart attack" in lexigraft.suggest(run, lexicon=run.parent / "g.csv")[0]["term_sentence"]


def test_an_extracted_article_needs_no_id_and_may_be_long(write):
    corpus = prepare(write("wiki.txt", '<doc url="u" title="T">\n' + "It is so.\n" * 20_000 + "</doc>\n"))
    assert set(corpus.vocabulary.words) == {"it", "is", "so"}
