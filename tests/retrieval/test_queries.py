"""How a query is read, what it finds, and what its hits say."""

import json
import re

import pytest
from synthetic import QUICK, random_vectors, topic_sentences

import lexigraft
from lexigraft import LexigraftError
from lexigraft.cli.main import main
from lexigraft.corpus.passages import Place
from lexigraft.retrieval.passages import cut_document
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.text.vocabulary import Vocabulary

GARDEN = "The garden has many flowers along its long stone wall. Bees visit them through the warm months. " * 4
TEXTS = {
    "fire": "The fire destroyed a warehouse.",
    "system": "Our system was down.",
    "agency": "The WHO declared an emergency in several distant provinces.",
    "nurses": "Nurses who work at night, and those who drive, ask who pays.",
    "hepatitis-a": "Hepatitis A spreads through water and food in crowded regions.",
    "hepatitis-b": "Hepatitis B is a virus. Hepatitis. A vaccine helps.",
    "back": "Back pain is common among nurses and lorry drivers.",
    "chest": "Chest pain came back.",
    "lumbago": "Lumbago limits lifting.",
    "retinol": "Retinol is stored in the liver.",
    "hamlet": "To be or not to be.",
    "cafe": "The café opens early.",
    "bogota": "Flights reach Bogota nightly.",
    "vacuum": "Run vacuum weekly.",
    "auto": "The autovacuum daemon wakes up.",
    "arrow": "The operator data->'key' returns JSON.",
    "arrows": "Write data->>'key' to get plain characters out of it.",
    "option": "Pass --dry-run to rehearse.",
    "dry": "A dry run is a dry run.",
    "camel": "Call getElementById once.",
    "campus": "他在北京大学读书。",
    "faq": f"Rounding surprises such as frobnicate matter. {GARDEN}It is not clear why it is not in the box. {GARDEN}",
}
MANUAL = f"""<html><head><title>Handbook</title></head><body><h1>Handbook</h1><p>{GARDEN}</p>
<h2 id="feeding">Feeding</h2><p>A walrus eats clams. {GARDEN}</p>
<h2 id="sleep">Sleep</h2><p>{GARDEN} A walrus dozes on ice.</p></body></html>"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("queries")
    files = {f"notes/{name}.txt": text for name, text in TEXTS.items()} | {"zoo/a b.html": MANUAL}
    files |= {f"other/{n}.txt": " ".join(words * 4) for n, words in enumerate(topic_sentences(60))}
    files["sql/show.html"] = "<title>SHOW</title><p>It displays the current value of a parameter.</p>"
    files["sql/set.html"] = "<title>SET</title><p>Use SHOW to show it. SHOW will show all.</p>"
    for name, text in files.items():
        (folder / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "docs" / name).write_text(text, "utf-8")
    terms = "term,synonym\nback pain,lumbago\nvitamin A,retinol\nWHO,narwhal\nzbak,zbal\n"
    (folder / "g.csv").write_text(terms)
    options = QUICK | {"search.width": 64, "data.lexicon": folder / "g.csv"}
    lexigraft.train(folder / "docs", folder / "run", config="search", options=options)
    return folder / "run"


def names(run, query, **options):
    return [hit["id"].partition("/")[2].rpartition(".")[0] for hit in lexigraft.search(run, query, **options)[0]]


def marked(hit):
    return [hit["passage"][start:stop] for start, stop in hit["matches"]]


@pytest.mark.parametrize("by", ["words", "hybrid"])
@pytest.mark.parametrize(
    ("query", "expected", "match"),
    [
        ("fire", "fire", "fire"),
        ("system", "system", "system"),
        ("WHO", "agency", "WHO"),
        ("SHOW", "show", None),
        ("hepatitis A", "hepatitis-a", "Hepatitis A"),
        ("hepatitis a", "hepatitis-a", "Hepatitis A"),
        ("to be or not to be", "hamlet", "To"),
        ("cafe", "cafe", "café"),
        ("CAFES", "cafe", "café"),
        ("Bogotá", "bogota", "Bogota"),
        ("vaccum", "vacuum", "vacuum"),
        ("->>", "arrows", "->>"),
        ("->", "arrow", "->"),
        ("what does the operator ->> do?", "arrows", "->>"),
        ("--dry-run", "option", "--dry-run"),
        ("element", "camel", "Element"),
        ("大学", "campus", "大学"),
        ("vitamin A", "retinol", "Retinol"),
    ],
)
def test_a_query_finds_what_it_means_and_marks_it(run, by, query, expected, match):
    assert names(run, query, by=by)[0] == expected
    assert match is None or match in marked(lexigraft.search(run, query, by=by)[0][0])


def test_a_word_is_found_inside_a_compound_after_the_word_itself(run):
    assert names(run, "vacuum", by="words") == ["vacuum", "auto"]


@pytest.mark.parametrize(
    ("query", "absent"),
    [("knee pain", "lumbago"), ("vitamin D", "retinol"), ("back, pain", "lumbago"), ("narwhal", "nurses")],
)
def test_only_a_whole_term_expands(run, query, absent):
    assert absent not in names(run, query, by="words")


def test_a_synonym_matches_only_as_a_whole(run):
    assert sorted(names(run, "lumbago", by="words")) == ["back", "lumbago"]


def test_a_correction_is_reported_and_a_word_of_the_language_is_not_corrected(run, warned):
    (slip, real) = lexigraft.search(run, ["vaccum", "wire"], by="words")
    assert slip.notes == ["The documents lack 'vaccum', so it was read as 'vacuum'."]
    assert "read as 'vacuum'" in warned[0]
    assert real == []


@pytest.mark.parametrize("by", ["words", "vectors", "hybrid"])
def test_a_quoted_phrase_must_be_there_as_it_is_written(run, by):
    assert names(run, '"chest pain" nurses', by=by) == ["chest"]
    assert names(run, "“pain came”", by=by) == ["chest"]
    assert names(run, '"chest pains"', by=by) == []


def test_a_query_on_another_subject_is_told_that_nothing_matches_well(run, warned):
    other, own = lexigraft.search(run, ["chocolate cake recipe with water", "hepatitis vaccine"])
    assert [other.weak, other[0]["weak"], own.weak] == [True, True, False]
    assert other[0]["score"] < 0.5 < own[0]["score"] < 1
    assert ["Nothing matches" in each for each in warned] == [True]


def test_the_snippet_shows_the_rare_word(run):
    hit = lexigraft.search(run, "why is frobnicate not in the", by="words")[0][0]
    assert hit["snippet"].startswith("Rounding surprises such as frobnicate")
    assert hit["passage"][hit["snippet_start"] :].startswith(hit["snippet"])


def test_hits_have_their_sections_and_links(run):
    (hits,) = lexigraft.search(run, "walrus dozes", topn=1, passages=5, by="words")
    address = (run.parent / "docs" / "zoo" / "a b.html").as_uri()
    assert [(hit["title"], hit["section"], hit["link"]) for hit in hits][:1] == [
        ("Handbook", "Sleep", f"{address}#sleep")
    ]
    (hits,) = lexigraft.search(run, "walrus", topn=1, passages=5, by="words")
    assert sorted(hit["section"] for hit in hits) == ["Feeding", "Sleep"]


def test_a_passage_ends_with_its_page():
    document = cut_document("", {}, [(GARDEN, Place(page=page)) for page in (1, 1, 2)])
    assert [(each.place_at(0).page, each.text.count("Bees")) for each in document.passages] == [(1, 8), (2, 4)]


def test_where_filters_by_path_and_by_column(run):
    assert names(run, "show pain", where="path=sql/*", by="words") == ["show", "set"]
    assert names(run, "show pain", where=["folder=sql", "title!=SET"]) == ["show"]
    with pytest.raises(LexigraftError, match="no column 'year'"):
        lexigraft.search(run, "pain", where="year>2000")


def test_results_become_a_frame(run):
    frame = lexigraft.search(run, ["fire", "cafe"], by="words").to_frame()
    assert frame[["query", "rank", "id", "folder"]].to_numpy().tolist() == [
        ["fire", 1, "notes/fire.txt", "notes"],
        ["cafe", 1, "notes/cafe.txt", "notes"],
    ]


def test_the_command_line_takes_symbols_as_queries(run, capsys):
    assert main(["search", str(run), "->>", "--topn", "1", "--json", "--", "--dry-run"]) == 0
    assert [hits[0]["id"] for hits in json.loads(capsys.readouterr().out)] == ["notes/arrows.txt", "notes/option.txt"]


def test_a_terminal_marks_the_match(run, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert main(["search", str(run), "dozing", "--topn", "1"]) == 0
    out = capsys.readouterr().out
    assert re.search(r"\x1b\[[\d;]+mdozes\x1b\[0m", out)
    assert "section: Sleep" in out


@pytest.mark.parametrize(
    ("language", "text", "query"),
    [
        ("de", "Die Krankenversicherung zahlt.", "Versicherung"),
        ("de", "Die Versicherung zahlt.", "Hausratversicherung"),
        ("de", "Der Unfallversicherungsbeitrag steigt.", "Versicherungen"),
        ("fr", "Une généralisation hâtive.", "generalisation"),
        ("pl", "Łódź leży daleko.", "lodz"),
        ("ru", "Зелёная ёлка стоит.", "елка"),
        ("el", "Η Αθήνα κοιμάται.", "ΑΘΗΝΑ"),
        ("ar", "قَرَأَ الكِتَابَ", "الكتاب"),
        ("ko", "서울대학교에서 공부한다.", "대학교"),
        ("xx", "ฉันชอบกินข้าวผัด", "ข้าวผัด"),
        ("xx", "東京タワーに行きました。", "タワー"),
    ],
)
def test_accents_and_compounds_in_other_languages(language, text, query):
    vectors = lexigraft.Vectors(["zbak"], random_vectors("a").matrix, summed=True)
    vectors.vocabulary = Vocabulary(vectors.words, None, Tokenizer(language))
    (hits,) = lexigraft.search(vectors, query, corpus=["zbak zbal zbam.", text, "zcak zcal."])
    assert [hit["passage"] for hit in hits] == [text]
    assert hits[0]["matches"]
