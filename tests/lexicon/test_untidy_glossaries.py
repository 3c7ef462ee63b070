"""Glossaries and dictionaries that once gave a wrong link, a mangled term or a needless refusal."""

import csv
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import links

import lexigraft
from lexigraft import LexigraftError, load_lexicon
from lexigraft.io.sources import single_source
from lexigraft.lexicon.bilingual.reading import read_dictionary
from lexigraft.lexicon.cache import LexiconCache
from lexigraft.lexicon.formats.cells import printed_list
from lexigraft.lexicon.formats.detection import format_of
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.reading import FileOptions

SKOS = "@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n"
SHEET_OF_SUGGESTIONS = [
    ["term", "candidate", "score", "cosine", "kind", "accept"],
    ["tumour", "growth", "0.4", "0.6", "synonym", "yes"],
    ["tumour", "car", "0.3", "0.5", "synonym", "no"],
]


@pytest.fixture(params=[".csv", ".tsv", ".xlsx"])
def saved(request, tmp_path):
    """Return a function that saves rows as a spreadsheet does, with every row filled to the full width."""

    def save(rows, name="glossary"):
        path, width = tmp_path / f"{name}{request.param}", max(map(len, rows))
        if path.suffix == ".xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append(row)
            book.save(path)
        else:
            text = io.StringIO()
            writer = csv.writer(text, delimiter="\t" if path.suffix == ".tsv" else ",")
            writer.writerows(row + [""] * (width - len(row)) for row in rows)
            path.write_bytes(text.getvalue().encode())
        return path

    return save


def table(text):
    """Return rows that are written with ` / ` between them and ` | ` between their cells."""
    return [[cell.strip() for cell in row.split("|")] for row in text.split(" / ")]


UNDERSTOOD = {
    "a section": ("tumour|neoplasm / [antonyms] / hot|cold", "neoplasm~tumour cold!hot"),
    "a section below a header": ("term|synonym / big|large / [Antonyms] / hot|cold", "big~large cold!hot"),
    "a section above a header": ("[antonyms] / term|antonym / hot|cold", "cold!hot"),
    "a section beside a row number": (
        "id|term|synonym / 1|big|large / 2|[antonyms] / 3|hot|cold",
        "big~large cold!hot",
    ),
    "a section in a margin": ("|big|large / |[see also] / |dog|bone", "big~large bone-dog"),
    "a section in Russian": ("врач|доктор / [антонимы] / да|нет", "врач~доктор да!нет"),
    "a relation's name as a term": ("term|synonym / antonym / big|large", "big~large"),
    "Python's list": ("term|synonyms / big|['large', \"king's\"] / odd|[]", "big~large big~king's"),
    "a list with a missing value": ("term|synonyms / big|['large', nan, None]", "big~large"),
    "NumPy's list": ("term|synonyms / big|['large' 'very big']", "big~large big~very_big"),
    "PostgreSQL's list": ('term|synonyms / big|{large,"very big"}', "big~large big~very_big"),
    "R's list": ('term|synonyms / big|c("large", NA, "huge")', "big~large big~huge"),
    "a term that begins with a bracket": ("term|synonyms / FDG|[18F]FDG", "[18f]fdg~fdg"),
    "a relation on a few rows": (
        "big|large / car|auto / hot|cold|antonym / up|down|antonym / ill|sick",
        "big~large auto~car cold!hot down!up ill~sick",
    ),
    "a synonym that is a relation's name": (
        "Term|Synonym 1|Synonym 2 / pismire|emmet|ant / big|large / car|auto",
        "emmet~pismire ant~pismire big~large auto~car",
    ),
    "a note that names a relation": (
        "term|synonym|Remarks by Ann / big|large|opposite / car|auto / tiny|small",
        "big~large auto~car small~tiny",
    ),
    "a column in another language": ("Term|Synonyms|Synonyms (DE) / big|large|groß", "big~large"),
    "stress marks": ("слово|синонимы / вра\u0301ч|до\u0301ктор / врач|ме\u0301дик", "врач~доктор врач~медик"),
    "accents that are spelling": ("term|synonyms / ѓавол|ќар, café", "ѓавол~ќар café~ѓавол"),
}
REFUSED = {
    "a bare subheading": ("term|synonym / big|large / Antonyms: / hot|cold", r"line 3.*Write \[antonyms\]"),
    "a subheading with no header": ("big|large / ANTONYMS / hot|cold", r"line 2.*Write \[antonyms\]"),
    "pairs below a title": ("Antonyms / word1|word2 / hot|cold", "mentions antonyms"),
    "a relation or a word": ("big|large / car|auto / pismire|emmet|ant", "'ant' on line 3.*::format=lists"),
    "a part of speech or a word": ("big|large / car|auto / voltage|volt|V", "'V' on line 3.*::format=lists"),
    "a weight or a word": ("big|large / car|auto / dozen|twelve|12", "'12' on line 3.*::format=lists"),
    "a header of identifiers": ("search_query|synonym_in_feed / big|large", "seems to have a heading"),
}


@pytest.mark.parametrize(("rows", "expected"), UNDERSTOOD.values(), ids=UNDERSTOOD)
def test_text_and_workbooks_give_the_links_that_are_meant(saved, rows, expected):
    assert links(load_lexicon(saved(table(rows)))) == set(expected.split())


@pytest.mark.parametrize(("rows", "message"), REFUSED.values(), ids=REFUSED)
def test_text_and_workbooks_with_two_readings_are_refused(saved, rows, message):
    with pytest.raises(LexigraftError, match=message):
        load_lexicon(saved(table(rows)))


def test_a_comment_does_not_pass_for_a_section(write):
    with pytest.raises(LexigraftError, match=r"line 2.*Write \[antonyms\]"):
        load_lexicon(write("list.txt", "big,large\n# Antonyms\nhot,cold\n"))


@pytest.mark.parametrize("arrow", ["<-", "-->", "<=", "←"])
def test_an_arrow_is_no_term(write, arrow):
    assert links(load_lexicon(write("list.txt", f"rrna {arrow} ribosomal rna\n"))) == {"ribosomal_rna~rrna"}


def test_a_plain_list_by_name_has_a_third_word(saved):
    path = saved(table("big|large / car|auto / voltage|volt|V"))
    assert load_lexicon(f"{path}::format=lists").synonyms("voltage") == ["v", "volt"]


def test_a_word_among_parts_of_speech_is_named(saved, warned):
    load_lexicon(saved(table("big|large|adj / car|auto|n / tumour|growth|lump")))
    assert "'lump', line 3" in warned[0]


@pytest.mark.parametrize("missing", ["", "-", '"'])
def test_a_row_with_no_headword_is_left_out_and_named(saved, warned, missing):
    lexicon = load_lexicon(saved([["term", "synonyms"], ["aspirin", "ASA"], [missing, "paracetamol"]]))
    assert links(lexicon) == {"asa~aspirin"}
    assert "::fill_down=true" in warned[0]


def test_an_option_takes_the_headword_above(saved, warned):
    path = saved(table("term|synonyms / hot|warm / |torrid"))
    assert links(load_lexicon(f"{path}::fill_down=true")) == {"hot~warm", "hot~torrid"}
    assert not warned


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("term,synonyms\nhot,warm\n,torrid\n", "hot~warm hot~torrid"),
        ("big,large\ncar,auto\nvoltage,volt,V\n", "big~large auto~car volt~voltage"),
        ("term,synonyms\nAntonyms\nbig,large\n", "big~large"),
        ("'car' => 'auto'\n", "'auto'~'car'"),
    ],
)
def test_the_file_of_an_earlier_run_is_read_as_it_was(write, content, expected):
    options, lexicon = FileOptions(legacy_rules=True), Lexicon()
    with single_source(write("glossary.csv", content)) as source:
        lexicon.reading.format, format = format_of(source, options)
        format.read(source, lexicon, options)
    assert links(lexicon) == set(expected.split())


@pytest.mark.parametrize("heading", ["name", "same", "ok", "word", "weight", "notes (de)", "pos", ""])
@pytest.mark.parametrize("place", [0, 6])
def test_a_reviewer_may_add_any_column(saved, heading, place):
    added = [heading, "Jane", "Jane"]
    rows = [[*row[:place], cell, *row[place:]] for row, cell in zip(SHEET_OF_SUGGESTIONS, added)]
    assert links(load_lexicon(saved(rows))) == {"growth~tumour"}


def test_a_reviewer_may_name_the_relation(saved):
    rows = [[*row, cell] for row, cell in zip(SHEET_OF_SUGGESTIONS, ["relation", "broader", ""])]
    assert links(load_lexicon(saved(rows))) == {"tumour<growth"}


@given(st.lists(st.text("ab é€😀'\"\\,;|[]()\x07", min_size=1).map(str.strip)), st.sampled_from([repr, json.dumps]))
def test_a_printed_list_gives_its_items(items, printed):
    assert printed_list(printed(items)) == items


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        ('s:prefLabel "tumour"; s:altLabel "neoplasm", "Geschwulst"@de', "", "neoplasm~tumour"),
        (
            's:prefLabel "tumour"; s:altLabel "neoplasm", "growth"@en',
            "",
            "neoplasm~tumour growth~tumour growth~neoplasm",
        ),
        ('s:prefLabel "tumour"; s:altLabel "Geschwulst"@de, "Wucherung"@de', "::language=de", "geschwulst~wucherung"),
        ('s:prefLabel "Geschwulst"@de; s:altLabel "Wucherung"', "", "geschwulst~wucherung"),
        ('s:prefLabel "Geschwulst"; s:altLabel "Wucherung", "tumeur"@fr', "", "geschwulst~wucherung"),
        ('s:prefLabel "tumour"@en, "tumeur"@fr; s:altLabel "growth"@en, "grosseur"', "", "growth~tumour"),
        ('s:prefLabel "tumour"@en; s:altLabel "Geschwulst", "Wucherung"', "::language=und", "geschwulst~wucherung"),
    ],
)
def test_untagged_labels_are_not_linked_with_another_language(write, labels, options, expected):
    path = write("concepts.ttl", f"{SKOS}<urn:a> {labels} .")
    assert links(load_lexicon(f"{path}{options}")) == set(expected.split())


def test_untagged_labels_that_are_left_out_are_named(write, warned):
    load_lexicon(write("concepts.ttl", f'{SKOS}<urn:a> s:prefLabel "tumour"@en, "tumeur"@fr; s:altLabel "grosseur" .'))
    assert "::language=und" in warned[0]


@pytest.mark.parametrize(
    ("language", "word", "marked", "plain"),
    [
        ("ru", "врач", "врача\u0301", "врача"),
        ("uk", "лікар", "лі\u0301каря", "лікаря"),
        ("la", "amicus", "amīcōrum", "amicorum"),
        ("sh", "kuća", "kȕćē", "kuće"),
        ("ar", "كلب", "كِلَاب", "كلاب"),
        ("lv", "māja", "mājās", "mājās"),
    ],
)
def test_wiktionarys_forms_are_spelt_as_in_text(write, language, word, marked, plain):
    entry = {"word": word, "lang_code": language, "senses": [{"glosses": ["thing"]}], "forms": [{"form": marked}]}
    path = write("kaikki.jsonl", json.dumps(entry))
    assert load_lexicon(path, language=language).lemmas["any"] == {plain: {word}}
    assert read_dictionary(str(path), FileOptions(language=language), "en").forms == {plain: word}


def test_forms_lose_their_stress_marks_in_any_format(write):
    lexicon = load_lexicon(write("list.txt", "вра\u0301ч до\u0301ктор\n[forms]\nвра\u0301ч врача\u0301\n"))
    assert lexicon.synonyms("врача") == ["доктор"]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (["guter\nMorgen", "morning\nhello"], {"guter Morgen": ["morning", "hello"]}),
        (["Gift", "['poison', 'venom']"], {"Gift": ["poison", "venom"]}),
        (["вра\u0301ч", "doctor"], {"врач": ["doctor"]}),
    ],
)
def test_a_dictionarys_cells(saved, row, expected):
    path = saved([["word", "translation"], row])
    assert read_dictionary(str(path), FileOptions(), "en").entries == expected


@pytest.mark.parametrize(
    "content",
    [
        "s(100001740,1,'entity',n,1,11).\ns(100002137,2,'abstraction',n,1,0).\n",
        "'car' => 'auto',\n'big' => 'large',\n",
        "car => ['auto', 'vehicle'],\nbig => ['large'],\n",
        '"car" => "auto"\n"big" => "large"\n',
        "\\newacronym{mi}{MI}{infarction, myocardial}\n",
        "1,20,300\n4,50,600\n",
    ],
)
def test_a_file_whose_terms_are_no_words_is_refused(write, content):
    with pytest.raises(LexigraftError, match="not words, such as.*::format="):
        load_lexicon(write("synonyms.txt", content))


def test_symbols_and_numbers_may_be_terms(write):
    lexicon = load_lexicon(write("synonyms.txt", "1, one\n:) => smile\n->>, arrow\nc++, cpp\nnow(), $now\n"))
    assert len(links(lexicon)) == 5


@pytest.mark.parametrize(
    ("start", "named"),
    [(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", r"\.xls"), (b"PAR1\x15\x04", "Parquet"), (b"SQLite format 3\0", "SQLite")],
)
def test_another_programs_file_is_refused_by_its_name(write, start, named):
    with pytest.raises(LexigraftError, match=rf"{named}.*Save it as \.xlsx or CSV\.$"):
        load_lexicon(write("glossary.dat", start + bytes(600)))


def test_a_header_is_no_link_when_the_columns_are_named_by_place(write):
    path = write("short.csv", "Abbreviation/Shorthand,Meaning\nBA,blood alcohol\nBP,blood pressure\n")
    assert lexigraft.load_lexicon(f"{path}::columns=word,synonym").keys == [
        "ba",
        "blood_alcohol",
        "bp",
        "blood_pressure",
    ]


def test_a_cover_sheet_does_not_replace_a_plain_list(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Our glossary"])
    sheet = book.create_sheet("Data")
    for row in (["car", "automobile"], ["big", "large"]):
        sheet.append(row)
    book.save(tmp_path / "g.xlsx")
    assert lexigraft.load_lexicon(tmp_path / "g.xlsx").synonyms("car") == ["automobile"]


@pytest.mark.parametrize(
    ("content", "option"),
    [
        ("Hund,n,dog\nKatze,n,cat\n", "::columns=word,-,translation"),
        (",German,English\n,Hund,dog\n,Katze,cat\n", ""),
        ("My words;\nUpdated;May\n;\nGerman;English\nHund;dog\nKatze;cat\n", ""),
    ],
)
def test_an_untidy_dictionary_is_described_as_one(write, content, option):
    (found,) = lexigraft.describe_lexicon(f"{write('d.csv', content)}{option}", language="de")
    assert found["dictionary"]["headwords"] == 2


@pytest.mark.parametrize("header", [[], [["Term", "Synonyms"]]])
def test_a_run_of_0_3_still_opens_a_workbook_with_an_unknown_heading(tmp_path, header):
    book = openpyxl.Workbook()
    for row in [*header, ["car", "automobile"], ["[sizes]"], ["big", "large"]]:
        book.active.append(row)
    book.save(path := tmp_path / "g.xlsx")
    with pytest.raises(lexigraft.LexigraftError, match="is not a known section"):
        lexigraft.load_lexicon(path)
    assert LexiconCache(rules=3).open(path, "en", None).synonyms("big") == ["large"]
