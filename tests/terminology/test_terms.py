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
from lexigraft.corpus.quotes import sentence_around
from lexigraft.terminology.abbreviations import definitions_in
from lexigraft.terminology.meanings import score_meanings
from lexigraft.text.function_words import stop_words
from lexigraft.vectors.english import packaged_english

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
    [
        ({}, "No term occurs more than once"),
        ({"topn": -1}, "topn"),
        ({"language": "English"}, "not a code"),
        ({"out": "t.xls"}, "xlsx"),
    ],
)
def test_what_cannot_be_done_is_refused(write, options, message):
    with pytest.raises(LexigraftError, match=message):
        lexigraft.terms(write("t.txt", "Nothing here is said twice."), **options)


def test_a_word_is_near_its_subjects_central_words_even_in_another_language():
    central = packaged_english().most_similar("fraud", topn=100)
    words = [*(word for word, _ in central), *wordfreq.top_n_list("en", 600), "corruptie", "orchestre", "introductie"]
    centrality = np.arange(len(words)) < len(central)
    nearness, generality = score_meanings(words, np.arange(len(words)), centrality.astype(float))
    assert nearness[-3] > 0 > nearness[-2]
    assert generality[-1] > 0.5 > generality[-2]


def listed(text, **options):
    return {row["term"]: row for row in lexigraft.terms(text, topn=0, **options)}


def prose(uses):
    return list(sentences([phrase for phrase, times in uses.items() for _ in range(times)] + EVERYDAY * 9))


def test_words_of_another_script_come_after_the_texts_own():
    generator, words = np.random.default_rng(0), ["дом", "время", "город", "книга", "вода", "дорога", "школа"]
    terms = ["репозиторий", "package", "System"] * 20
    text = [
        f"Это {generator.choice(words)} и {term}, но не {generator.choice(words)} на {n}."
        for n, term in enumerate(terms)
    ]
    order = list(listed(text, language="ru"))
    assert order.index("репозиторий") < order.index("дорога") < min(order.index("package"), order.index("System"))


@pytest.mark.parametrize("mark", ["## The {}\n\nIt is here.", "A {} is a thing in the house."])
def test_a_heading_or_a_definition_lifts_a_term(write, mark):
    def score(word):
        text = " ".join(prose({"promise": 9, "zorbin": 30})) + f"\n\n{mark.format(word)}\n"
        return listed(write(f"{word}.md", text))["promise"]["score"]

    assert score("promise") > 1.5 * score("gadget")


def test_a_verb_after_an_article_may_open_a_term():
    assert "write barrier" in listed(prose({"write barrier": 9}))


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    uses = dict.fromkeys(["matrix", "OS", "CPU", "executable", "alias", "readline", "Windows", "optimization"], 6)
    uses |= dict.fromkeys(["matrices", "OSes", "CPUs", "executables", "alia", "readLines", "HIV/AIDS", "indices"], 4)
    glossary = tmp_path_factory.mktemp("glossary") / "glossary.txt"
    glossary.write_text("window\noptimisation\nIndex\n")
    return listed(prose(uses), lexicon=glossary)


def test_irregular_plurals_and_those_of_acronyms_are_variants(forms):
    expected = {"matrix": ["matrices"], "OS": ["OSes"], "CPU": ["CPUs"], "executable": ["executables"]}
    assert {term: forms[term]["variants"] for term in expected} == expected


def test_a_word_that_only_looks_like_a_plural_is_no_variant(forms):
    assert forms["alias"]["variants"] == forms["readline"]["variants"] == []


def test_names_that_a_slash_joins_are_one_term(forms):
    assert forms["HIV/AIDS"]["count"] == 4


def test_the_glossary_is_matched_as_variants_are(forms):
    assert {term for term, row in forms.items() if row["in_glossary"]} == {"optimization", "indices"}


def test_german_forms_are_one_row_under_their_base_form(write):
    uses = {"Rat": 3, "Rates": 6, "Europäischen Union": 6, "Europäische Union": 3, "Ausschuß": 3}
    uses |= {"Umgebungsvariablen": 4, "Umgebungsvariable": 3, "Beratenden Ausschusses": 3}
    text = [f"Wir sind mit dem {term} nicht in {n}." for term, times in uses.items() for n in range(times)]
    rows = listed(text, language="de", lexicon=write("glossary.csv", "Term\nAusschuss\nBeratender Ausschuss\n"))
    assert [rows[term]["count"] for term in ("Rat", "Europäische Union", "Umgebungsvariable")] == [9, 9, 7]
    assert {term for term, row in rows.items() if row["in_glossary"]} == {"Ausschuß", "Beratenden Ausschusses"}


def test_an_inflected_word_is_no_part_of_a_compound():
    text = [f"Se on {term} ja {n}." for term in ("Eurooppa-neuvosto", "Euroopan neuvosto") for n in range(5)]
    assert listed(text, language="fi")["Eurooppa-neuvosto"]["variants"] == []


@pytest.mark.parametrize("joint", [" ", "\n"])
@pytest.mark.parametrize("wrap", [str, lambda text: [text]])
def test_a_long_string_is_a_text(joint, wrap):
    assert "zorbin" in listed(wrap(joint.join(prose({"zorbin": 9}))))


def test_train_names_the_accepted_terms_that_got_no_vector(write, tmp_path, warned):
    text = write("t.txt", "\n".join(prose({"lock nut": 9, "hex key": 3, "hex keys": 3})))
    sheet = write("terms.csv", "term,variants,accept\nlock nut,lock nuts,yes\nhex key,hex keys,yes\n")
    lexigraft.train(
        text, tmp_path / "run", options={**QUICK, "graft": True, "data.lexicon": [str(sheet)], "corpus.min_count": 5}
    )
    assert any("1 term got no vector: hex key." in each for each in warned)


def test_a_sheet_with_few_columns_links_nothing_and_keeps_null(write):
    sheet = write("terms.csv", "term,variants,abbreviation,accept\nbolt,bolts,,yes\nNULL,,,yes\n")
    lexicon = lexigraft.load_lexicon(sheet)
    assert lexicon.only_lists_terms
    assert lexicon.written == ["bolt", "bolts", "NULL"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("term,score,count,documents,variants\nbolt,1,9,2,bolts\n", "no column accept"),
        ("term,score,count,documents,accept\nbolt,1,9,2,\n", "Write yes under accept"),
    ],
)
def test_an_unreviewed_sheet_is_refused_with_its_cause(write, text, message):
    with pytest.raises(LexigraftError, match=message):
        lexigraft.load_lexicon(write("terms.csv", text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is checked for version-control directories (CVS, .svn).", []),
        ("Get it from the “Central Bolt Archive” (CBA).", ["Central Bolt Archive"]),
        ("It holds deoxyribonucleic acid (DNA).", ["deoxyribonucleic acid"]),
    ],
)
def test_a_long_form_has_no_spare_words_and_may_be_quoted(text, expected):
    assert [each.long for each in definitions_in(text, stop_words("en"))] == expected


def test_a_passage_goes_on_after_an_abbreviation():
    text = "It ends. Use a bolt, e.g. M6 or M8. Stop."
    assert sentence_around(text, text.index("bolt"), text.index(",")) == "Use a bolt, e.g. M6 or M8."
