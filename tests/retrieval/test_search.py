"""From documents to hits, and the vectors that are fitted to them."""

import json
import shutil

import numpy as np
import pytest
from synthetic import QUICK, TOPICS, random_vectors, topic_sentences

import lexigraft
from lexigraft import LexigraftError
from lexigraft.cli.main import main
from lexigraft.retrieval import passage_vectors
from lexigraft.vectors.vectors import unit_length

FILLER = " ".join(" ".join(words) + "." for words in topic_sentences(400, seed=1))
SPECIAL = {
    "infarct": ("", "The myocardial infarction was treated with zbak zbal."),
    "decoy": ("", "An attack on the zcak castle. Its heart is zcal stone."),
    "gene": ("Kinases of yeast", "They bind IL-6 in zdak zdal cells."),
    "long": ("", f"{FILLER} The needle lies in this haystack. {FILLER}"),
    "odd": ("<b>\x1b[31m", "A platypus zfak."),
}
RECORDS = [
    {"_id": f"d{n}", "title": "", "text": " ".join(words), "year": n} for n, words in enumerate(topic_sentences(300))
]
RECORDS += [{"_id": id, "title": title, "text": text, "year": 1999} for id, (title, text) in SPECIAL.items()]
OPTIONS = QUICK | {"search.width": 64}


def written(file, records):
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    return file


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    (folder / "g.csv").write_text("term,synonym\nheart attack,myocardial infarction\nduckbill,platypus\n")
    options = OPTIONS | {"data.lexicon": folder / "g.csv"}
    lexigraft.train(written(folder / "corpus.jsonl", RECORDS), folder / "run", config="search", options=options)
    return folder / "run"


def ids(run, query, **options):
    return [hit["id"] for hit in lexigraft.search(run, query, **options)[0]]


@pytest.mark.parametrize("by", ["hybrid", "vectors", "words"])
@pytest.mark.parametrize(
    ("query", "expected"),
    [("kinase", "gene"), ("IL6 binding", "gene"), ("Duckbills", "odd"), ("heart attack", "infarct")],
    ids=["a title's word, inflected", "another spelling", "a synonym", "a synonym of several words"],
)
def test_a_query_finds_its_document(run, by, query, expected):
    assert expected in ids(run, query, by=by, topn=2 if expected == "infarct" else 1)


def test_vectors_find_a_topic_without_its_word(run):
    by_id = {record["_id"]: record["text"].split() for record in RECORDS}
    found = [by_id[id] for id in ids(run, "zbek", by="vectors", topn=40) if id.startswith("d")]
    assert all(words[0] in TOPICS[0] for words in found)
    assert any("zbek" not in words for words in found)


def test_a_long_document_is_one_hit_with_its_best_passage(run):
    (hits,) = lexigraft.search(run, ["needle haystack"], topn=50)
    assert [hit["id"] for hit in hits].count("long") == 1
    assert "The needle lies in this haystack." in hits[0]["passage"]
    assert len(hits[0]["passage"]) < 3000
    assert hits[0]["columns"]["year"] == "1999"


def test_a_query_with_no_known_word_gets_a_note_and_the_others_are_answered(run, warned):
    found = lexigraft.search(run, ["", "qqqq", "?!", "platypus"], topn=1)
    assert list(map(len, found)) == [0, 0, 0, 1]
    assert ["is empty" in warned[0], *("Nothing matches" in each for each in warned[1:])] == [True] * 3


def test_the_index_is_kept_with_the_run_and_needs_no_corpus(run, tmp_path, monkeypatch):
    expected = lexigraft.search(run, "kinase")
    monkeypatch.setattr("lexigraft.runs.text.RunText.unchanged", pytest.fail)
    assert lexigraft.search(shutil.copytree(run, tmp_path / "moved"), "kinase") == expected


def test_a_replaced_run_gets_a_new_index(tmp_path):
    for word in ("walrus", "narwhal"):
        text = written(tmp_path / "c.jsonl", [*RECORDS[:100], {"_id": word, "text": f"a {word} swims"}])
        lexigraft.train(text, tmp_path / "run", config="search", options=OPTIONS, overwrite=True)
        assert ids(tmp_path / "run", "swimming", topn=1) == [word]


def test_the_terminal_shows_ids_columns_and_text_as_text(run, capsys):
    assert main(["search", str(run), "platypus", "[needle]", "--topn", "1"]) == 0
    out = capsys.readouterr().out
    assert "odd  title: <b>\\x1b[31m  year: 1999" in out
    assert "… The needle lies" in out
    assert main(["search", str(run), "platypus", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == lexigraft.search(run, "platypus")


@pytest.mark.parametrize("name", [None, "last.ckpt", "v.bin", "v.npz", "v.txt.gz"])
def test_encode_sums_the_rows_however_they_were_saved(run, tmp_path, name):
    source = (
        run
        if name is None
        else run / "checkpoints" / name
        if name.endswith("ckpt")
        else lexigraft.export(run, tmp_path / name)
    )
    vectors = lexigraft.load_vectors(source)
    np.testing.assert_allclose(
        vectors.encode("The zbak, zbak kinase"), 2 * vectors["zbak"] + vectors["kinases"], atol=1e-4
    )


def test_vectors_from_elsewhere_are_fitted_and_keep_their_other_words(run):
    words = [word for topic in TOPICS for word in topic]
    given = random_vectors([*words, "Absent"], dim=10)
    given.matrix[:] = 0.3 * given.matrix + np.eye(10)[[*np.arange(120) // 30, 2]]
    fitted = lexigraft.specialize(given, method="search", corpus=run.with_name("corpus.jsonl"), width=32)
    assert fitted.words[:121] == given.words
    (hits,) = lexigraft.search(fitted, "absent", corpus=run.with_name("corpus.jsonl"), topn=5)
    assert {hit["passage"][:2] for hit in hits} == {"zd"}
    with pytest.raises(LexigraftError, match="Give the --corpus"):
        lexigraft.specialize(given, method="search")


def test_any_run_can_be_searched_and_a_file_needs_its_corpus(run, tmp_path):
    lexigraft.train(run.with_name("corpus.jsonl"), tmp_path / "plain", options=QUICK)
    assert ids(tmp_path / "plain", "platypus", by="vectors", topn=1) == ["odd"]
    with pytest.raises(LexigraftError, match="Name the --corpus"):
        lexigraft.search(lexigraft.export(run, tmp_path / "v.bin"), "platypus")


@pytest.mark.parametrize(
    ("language", "texts", "query"),
    [
        ("de", ["Die Häuser stehen am Fluss.", "Ein Baum wächst hier."], "Haus"),
        ("ru", ["Книги лежат на столе.", "Кошка спит дома."], "книга"),
        ("zh", ["我们喜欢北京。", "今天天气很好。"], "北京"),
        ("xx", ["Habari za asubuhi.", "Karibu sana rafiki."], "ASUBUHI"),
    ],
)
def test_other_languages_and_two_documents(language, texts, query):
    corpus = lexigraft.prepare(texts, language=language, min_count=1)
    fitted = lexigraft.specialize(random_vectors("a b"), method="search", corpus=corpus, width=8)
    assert lexigraft.search(fitted, query, corpus=corpus)[0][0]["passage"] == texts[0]


@pytest.mark.parametrize("by", ["hybrid", "vectors"])
def test_a_clustered_collection_gives_the_same_first_hits(run, tmp_path, monkeypatch, by):
    queries = {"zbek zbik": 3, "kinase": 2}
    expected = [ids(run, query, by=by, topn=topn) for query, topn in queries.items()]
    monkeypatch.setattr(passage_vectors, "MAX_UNCLUSTERED", 100)
    monkeypatch.setattr(passage_vectors, "_PASSAGES_IN_A_CLUSTER", 20)
    monkeypatch.setattr("lexigraft.retrieval.ranking._NEAR_IN_A_HYBRID", 100)
    monkeypatch.setattr("lexigraft.retrieval.ranking._NEAR_BY_VECTORS", 100)
    copy = shutil.copytree(run, tmp_path / "run", ignore=shutil.ignore_patterns("search-index"))
    assert [ids(copy, query, by=by, topn=topn) for query, topn in queries.items()] == expected
    assert len(np.load(next(copy.rglob("centres.npy")))) > 10


def test_search_is_the_last_step(corpus, tmp_path):
    with pytest.raises(LexigraftError, match="search must be the last"):
        lexigraft.train(corpus, tmp_path, options={"specialize": [{"method": "search"}, {"method": "graft"}]})


@pytest.mark.parametrize("library", ["model2vec", "sentence_transformers"])
@pytest.mark.parametrize("table", [None, "input"], ids=["fitted", "plain"])
def test_both_libraries_embed_the_exported_folder_as_encode_does(run, tmp_path, library, table):
    module, folder = (
        pytest.importorskip(library),
        str(lexigraft.export(run, tmp_path / "m", format="model2vec", table=table)),
    )
    model = module.StaticModel.from_pretrained(folder) if library == "model2vec" else module.SentenceTransformer(folder)
    texts = ["Zbak, zcak (zdak)!", "zbak " * 900 + "zcak " * 2000]
    texts += [] if table else ["A Heart  Attack, and IL-6.", "The platypus’s needle"]
    cosines = np.sum(
        unit_length(model.encode(texts)) * unit_length(lexigraft.load_vectors(run, table=table).encode(texts)), 1
    )
    assert cosines.min() > 0.999
