import csv
import os
from pathlib import Path

import numpy as np
import pytest
import wordfreq
from synthetic import QUICK, conllu

import lexigraft
from lexigraft import LexigraftError
from lexigraft.cli.main import main
from lexigraft.specialization.translation.pivot import packaged_english
from lexigraft.terminology.meanings import meanings_of

FIXTURES = Path(__file__).parents[1] / "fixtures"
EVERYDAY = "people time work house water money school family place world night book city game food road".split()  # noqa: SIM905
FRAMES = ("the {} of the {} is in a {}", "we can see a {} and the {} with this {}", "in the {} it was a {} for the {}")
DEFINITION = "A tablespace is a place on a disk where the files of a table are kept."


def sentences(phrases, seed=0, fillers=EVERYDAY):
    """Put each phrase into a sentence among everyday words, at a random one of three places."""
    generator = np.random.default_rng(seed)
    for phrase in phrases:
        slots = generator.permutation([phrase, *generator.choice(fillers, 2)])
        sentence = generator.choice(FRAMES).format(*slots) + f" at the {generator.choice(fillers)}."
        yield sentence[0].upper() + sentence[1:]


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    """Ten pages. The commonest phrase is no term, and only the last page defines one."""
    folder = tmp_path_factory.mktemp("manual")
    uses = {"foreign key": 4, "foreign keys": 1, "tablespace": 3, "write-ahead log": 2, "WAL": 2, "pg_upgrade": 2}
    uses |= {"more information": 9, "data type": 2, "datatypes": 1, "PostgreSQL": 2}
    common = [word for word in wordfreq.top_n_list("en", 900)[100:] if word.isalpha() and len(word) > 3]
    for page in range(10):
        prose = sentences(
            [phrase for phrase, times in uses.items() for _ in range(times)] + common[page::6], page, common
        )
        text = f"# Page {page}\n\n{' '.join(prose)}\n"
        if page == 9:
            text += f"\n## Storage\n\n{DEFINITION} Changes go to the write-ahead log (WAL) before they are made.\n"
        (folder / f"page{page}.md").write_text(text)
    return folder


@pytest.fixture(scope="module")
def rows(manual):
    return {row["term"]: row for row in lexigraft.terms(manual, topn=0)}


def test_words_and_phrases_of_the_field_come_before_commoner_everyday_ones(rows):
    assert len(rows) > 400
    assert {"foreign key", "tablespace", "write-ahead log", "WAL", "data type"} <= set(list(rows)[:20])
    assert "more information" not in rows


def test_terms_are_written_as_the_text_writes_them(rows):
    assert {"pg_upgrade", "PostgreSQL"} <= rows.keys()


def test_scores_fall_from_one(rows):
    scores = [row["score"] for row in rows.values()]
    assert scores[0] == 1
    assert scores == sorted(scores, reverse=True)


def test_a_shorter_list_is_the_start_of_a_longer_one(manual, rows):
    assert lexigraft.terms(manual, topn=3) == list(rows.values())[:3]


@pytest.mark.parametrize(
    ("term", "count", "variants"), [("foreign key", 50, ["foreign keys"]), ("data type", 30, ["datatypes"])]
)
def test_a_terms_forms_are_one_row(rows, term, count, variants):
    assert (rows[term]["count"], rows[term]["documents"], rows[term]["variants"]) == (count, 10, variants)
    assert variants[0] not in rows


def test_a_term_and_its_abbreviation_name_each_other(rows):
    assert rows["write-ahead log"]["abbreviation"] == "WAL"
    assert rows["WAL"]["variants"] == ["write-ahead log"]
    assert "(WAL)" in rows["write-ahead log"]["passage"]


def test_the_passage_is_the_definition_with_its_place(rows):
    row = rows["tablespace"]
    assert (row["passage"], row["document"], row["section"]) == (DEFINITION, "page9.md", "Storage")


def test_a_capital_that_only_opens_sentences_is_not_the_terms_own():
    text = [*sentences(["zorbin"] * 3), *(f"Zorbin was in the {word} today." for word in EVERYDAY)]
    assert "zorbin" in [row["term"] for row in lexigraft.terms(text)]


@pytest.mark.parametrize("term", ["Crohn's disease", "type 2 diabetes", "T cell", "quality of life"])
def test_a_term_may_hold_a_label_or_a_link(term):
    assert term in [row["term"] for row in lexigraft.terms(list(sentences([term] * 20 + EVERYDAY * 9)))]


def test_a_final_a_is_a_label_only_where_its_phrase_ends():
    text = [f"The {word} had vitamin A, and gave children a {word}." for word in EVERYDAY]
    found = [row["term"] for row in lexigraft.terms(text + list(sentences(["children", "vitamin"] * 9)))]
    assert "vitamin A" in found
    assert "children a" not in found


def test_a_run_gives_the_list_of_its_text(manual, rows, tmp_path):
    options = QUICK | {"corpus.phrases": True, "trainer.max_epochs": 1}
    vectors = lexigraft.train(manual, tmp_path / "run", options=options)
    assert "foreign_key" in vectors.words
    assert lexigraft.terms(tmp_path / "run", topn=0) == list(rows.values())
    assert lexigraft.terms(vectors, topn=1) == list(rows.values())[:1]


def test_a_corpus_that_keeps_no_documents_has_terms_too():
    (row,) = lexigraft.terms(FIXTURES / "v2" / "corpus", topn=1)
    assert row["documents"] is None
    assert row["term"].replace("_", " ") in row["passage"]


def accept(sheet, wanted, separator=",", **added):
    table = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
    for row in table:
        row |= {"accept": "yes" if row["term"] in wanted else "", **added}
    with open(sheet, "w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([table[0], *(row.values() for row in table)])


@pytest.mark.parametrize("separator", [",", ";"])
def test_the_sheet_loads_as_a_list_of_the_accepted_terms(manual, tmp_path, separator, warned):
    sheet = tmp_path / "terms.csv"
    assert main(["terms", str(manual), "--out", str(sheet)]) == 0
    accept(sheet, {"foreign key", "write-ahead log"}, separator, reviewer="Jane")
    warned.clear()
    lexicon = lexigraft.load_lexicon(sheet)
    assert not warned
    assert lexicon.only_lists_terms
    assert set(lexicon.written) == {"foreign key", "foreign keys", "write-ahead log", "WAL"}
    joined = lexigraft.prepare(manual, lexicon=sheet).terms
    assert {term.key for term in joined} == {"foreign_key", "foreign_keys", "write-ahead_log"}


def test_a_reviewers_column_of_synonyms_counts(manual, tmp_path):
    lexigraft.terms(manual, sheet := tmp_path / "terms.csv")
    accept(sheet, {"tablespace"}, Synonyms="location")
    assert lexigraft.load_lexicon(sheet).synonyms("tablespace") == ["location"]


def test_a_workbook_loads_too(manual, tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    found = lexigraft.terms(manual, sheet := tmp_path / "terms.xlsx")
    book = openpyxl.load_workbook(sheet)
    book.active.cell(2 + [row["term"] for row in found].index("tablespace"), book.active.max_column, "yes")
    book.save(sheet)
    assert lexigraft.load_lexicon(sheet).written == ["tablespace"]


def test_a_sheet_with_nothing_accepted_is_refused(manual, tmp_path):
    lexigraft.terms(manual, sheet := tmp_path / "terms.csv")
    with pytest.raises(LexigraftError, match="not accepted"):
        lexigraft.load_lexicon(sheet)


def test_a_glossarys_terms_are_marked_in_any_form(manual, write):
    glossary = write("g.csv", "Term,Synonyms\nForeign Keys,FK\ndatatype,sorte\nWAL,xlog\n")
    marked = {row["term"] for row in lexigraft.terms(manual, lexicon=glossary) if row["in_glossary"]}
    assert marked == {"foreign key", "data type", "WAL", "write-ahead log"}


def test_the_sheet_is_as_private_as_its_text_and_is_not_read_back(write, tmp_path):
    os.chmod(write("texts/a.txt", " ".join(sentences(["zorbin"] * 9))), 0o600)
    first = lexigraft.terms(tmp_path / "texts", sheet := tmp_path / "texts" / "terms.csv")
    assert sheet.stat().st_mode & 0o077 == 0
    assert lexigraft.terms(tmp_path / "texts") == first


def test_the_terminal_shows_each_term_with_its_passage(manual, capsys):
    assert main(["terms", str(manual), "--topn", "20"]) == 0
    printed = capsys.readouterr().out
    assert "write-ahead log (WAL)  21 uses in 10 documents" in printed
    assert f"{DEFINITION} [page9.md, Storage]" in printed


def test_a_language_with_no_reference_is_ranked_and_told_so(warned):
    """Three invented words stand before nouns and carry no meaning."""
    generator = np.random.default_rng(0)
    syllables = [first + second for first in "bdfgkmnprstvz" for second in "aeiou"]
    words = [first + second + "l" for first in syllables for second in syllables][:1500]
    text = []
    for number in range(1500):
        nouns = [*generator.choice(words, 4), *["kuvalukko mekanismi"] * (number % 20 == 0)]
        text.append(" ".join(f"{generator.choice(['ta', 'ne', 'o'])} {each}" for each in generator.permutation(nouns)))
    found = [row["term"] for row in lexigraft.terms(text, language="xx", topn=0)]
    assert found[0] == "kuvalukko mekanismi"
    assert {"ta", "ne", "o"}.isdisjoint(found)
    assert any("xx has no reference frequencies" in each for each in warned)


def test_french_terms_keep_their_links_and_elisions():
    nouns = ["maison", "ville", "route", "table", "porte", "voiture", "femme", "journée"]
    text = [
        f"La {one} est dans le {term} avec une {other}."
        for term in ("parc d'éoliennes", "rotor bobiné")
        for one, other in zip(nouns, nouns[3:] + nouns[:3])
    ]
    text += [f"Un parc est sur la {noun}, et le rotor aussi." for noun in nouns]
    assert {"parc d'éoliennes", "rotor bobiné"} <= {row["term"] for row in lexigraft.terms(text, language="fr")}


def test_tags_say_which_words_are_nouns(write):
    tags = {"blorping": "VERB", "zorbin": "NOUN"}
    trees = [
        [(word, tags.get(word, "X"), place, "dep") for place, word in enumerate(sentence[:-1].split())]
        for sentence in sentences(["blorping", "zorbin"] * 9)
    ]
    found = {row["term"] for row in lexigraft.terms(write("t.conllu", "".join(map(conllu, trees))))}
    assert found & tags.keys() == {"zorbin"}


@pytest.mark.parametrize(
    ("options", "message"),
    [({}, "No term recurs"), ({"topn": -1}, "topn"), ({"language": "English"}, "no code"), ({"out": "t.xls"}, "xlsx")],
)
def test_what_cannot_be_done_is_refused(write, options, message):
    with pytest.raises(LexigraftError, match=message):
        lexigraft.terms(write("t.txt", "Nothing here is said twice."), **options)


def test_a_word_is_near_its_subjects_central_words_even_in_another_language():
    central = packaged_english().most_similar("fraud", topn=100)
    words = [*(word for word, _ in central), *wordfreq.top_n_list("en", 600), "corruptie", "orchestre", "introductie"]
    centrality = np.arange(len(words)) < len(central)
    nearness, generality = meanings_of(words, np.arange(len(words)), centrality.astype(float))
    assert nearness[-3] > 0 > nearness[-2]
    assert generality[-1] > 0.5 > generality[-2]
