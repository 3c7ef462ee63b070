"""A glossary is read as it is meant, or refused with the option that settles it."""

import datetime
from collections import Counter

import openpyxl
import pytest
from generated_glossaries import outcomes
from synthetic import links

from lexigraft import LexigraftError, load_lexicon

SUGGESTED = "term,candidate,cosine,{}\ntumour,neoplasm,0.8,{}\ntumour,banana,0.5,{}\n"

UNDERSTOOD = {
    "an unknown headword": ("Adjective,Antonyms\nhot,cold\n", "cold!hot"),
    "further columns": ("Drug,Synonyms,Manufacturer,Comment\naspirin,ASA,Bayer,check dose\n", "asa~aspirin"),
    "languages in headings": ("Term (EN),Synonyms (EN),Antonyms (EN)\nhot,warm,cold\n", "hot~warm cold!hot"),
    "two languages": ("prefLabel@en,altLabel@en,altLabel@de\nhot,warm,heiß\n", "hot~warm"),
    "prefixes": ("skos:prefLabel,skos:altLabel,skos:broader\ndog,hound,animal\n", "dog~hound dog<animal"),
    "a header in the last comment": (
        "# A database\n# Fields:\n# DiseaseName\tDiseaseID\tDefinition\tSynonyms\n#\n"
        "Gout\tMESH:D006073\tA disorder of the joints, in which crystals form.\tPodagra|Arthritis, Gouty\n",
        "gout~podagra arthritis,_gouty~gout",
    ),
    "headings' words as data": (
        "car,automobile\nbig,large\nname,alias\nfast,quick\n",
        "automobile~car big~large alias~name fast~quick",
    ),
    "a target beside synonyms": ("name,synonym,target\naspirin,ASA,COX1\n", "asa~aspirin"),
    "a note beyond the headings": ("name,synonym\naspirin,ASA,ask Ann\n", "asa~aspirin"),
    "accept, edited": (SUGGESTED.format("accept (yes/no)", "yes", "no"), "neoplasm~tumour"),
    "a suggestion in headings' words": (
        "term,candidate,score,kind,accept\nhot,warm,0.9,synonym,\nperiodic table,element number,0.8,synonym,yes\n",
        "element_number~periodic_table",
    ),
    "keep": (SUGGESTED.format("keep", "x", ""), "neoplasm~tumour"),
    "German Excel": (SUGGESTED.format("accept", "WAHR", "FALSCH"), "neoplasm~tumour"),
    "French Excel": (SUGGESTED.format("accept", "VRAI", "FAUX"), "neoplasm~tumour"),
    "pandas": (SUGGESTED.format("accept", "1.0", "0.0"), "neoplasm~tumour"),
    "an arrow in a note": ("term;synonym;note\nhot;warm;old => new\nbig;large;\n", "hot~warm big~large"),
    "a chemical name": ('DMF,"N,N-dimethylformamide"\n', "dmf~n,n-dimethylformamide"),
    "brackets": ('analgesic,"painkiller (oral, topical)"\n', "analgesic~painkiller_(oral,_topical)"),
    "a quoted headword": ('"diabetes, type 2",T2DM\n', "diabetes,_type_2~t2dm"),
    "a dash": ("MI – myocardial infarction\n", "mi~myocardial_infarction"),
    "an equals sign": ("MI=myocardial infarction\n", "mi~myocardial_infarction"),
}
REFUSED = {
    "two tables side by side": "term,synonym,,term,synonym\nhot,warm,,big,large\n",
    "a second table below": "term,synonym\nhot,warm\n\nterm,antonym\nhot,cold\n",
    "a heading that is not known for accept": SUGGESTED.format("verdict", "yes", "no"),
    "a header in unknown words": "Ours;Theirs\nhot;warm\nbig;large\nfast;quick\n",
    "lists beside a further column": 'hot,"warm,torrid",cold\nbig,"large,huge",small\n',
}


def workbook(path, rows, *merges):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merges:
        book.active.merge_cells(cells)
    book.save(path)
    return path


@pytest.mark.parametrize("name", ["glossary.csv", "glossary.txt"])
@pytest.mark.parametrize(("content", "expected"), UNDERSTOOD.values(), ids=UNDERSTOOD)
def test_a_table_gives_the_links_that_are_meant(write, name, content, expected):
    assert links(load_lexicon(write(name, content))) == set(expected.split())


@pytest.mark.parametrize("content", REFUSED.values(), ids=REFUSED)
def test_a_table_with_two_readings_is_refused_with_its_first_rows(write, content):
    with pytest.raises(LexigraftError, match=r"It begins: .* / .*::columns="):
        load_lexicon(write("glossary.csv", content))


def test_a_file_named_for_antonyms_gives_no_synonyms(write):
    path = write("wordnet_antonyms.txt", "hot cold\nbig small\n")
    with pytest.raises(LexigraftError, match="mentions antonyms"):
        load_lexicon(path)
    assert links(load_lexicon(f"{path}::columns=word,antonym")) == {"cold!hot", "big!small"}


@pytest.mark.parametrize(
    ("case", "named"), [("a target beside synonyms", "'target'"), ("a note beyond the headings", "ask Ann")]
)
def test_what_is_ignored_is_named(write, warned, case, named):
    load_lexicon(write("g.csv", UNDERSTOOD[case][0]))
    assert named in warned[0]


def test_one_mark_of_usage_leaves_a_glossary_the_users_own(write):
    lexicon = load_lexicon(write("g.txt", "Niere;Ren (lat.)\nHerz;Pumpe\nLeber;Hepar\nLunge;Pulmo\n"))
    assert not lexicon.general
    assert "niere~ren" in links(lexicon)


def test_a_relation_that_is_merged_down_holds_for_all_its_rows(tmp_path):
    rows = [["word1", "word2", "relation"], ["hot", "cold", "antonym"], ["big", "small"], ["fast", "quick", "synonym"]]
    assert links(load_lexicon(workbook(tmp_path / "g.xlsx", rows, "C2:C3"))) == {"cold!hot", "big!small", "fast~quick"}


def test_a_heading_that_is_merged_across_holds_for_all_its_columns(tmp_path):
    path = workbook(tmp_path / "g.xlsx", [["Term", "Synonyms"], ["hot", "warm", "torrid", "fiery"]], "B1:D1")
    assert links(load_lexicon(path)) == {"hot~warm", "hot~torrid", "fiery~hot"}


def test_only_a_merged_headword_reaches_the_row_below(tmp_path, warned):
    rows = [["Term", "Synonym"], ["hot", "warm"], [None, "torrid"], [None, "orphan"]]
    assert links(load_lexicon(workbook(tmp_path / "g.xlsx", rows, "A2:A3"))) == {"hot~warm", "hot~torrid"}
    assert "no headword" in warned[0]
    assert "1 (first: line 4)" in warned[0]


def test_dates_errors_and_missing_values_are_no_terms(tmp_path, warned):
    rows = [["Term", "Synonym"], ["SEPT2", datetime.date(2024, 9, 2)], ["a", "#NAME?"], ["b", "NA"], ["hot", "warm"]]
    assert links(load_lexicon(workbook(tmp_path / "g.xlsx", rows))) == {"hot~warm"}
    assert "which are not terms: 3" in warned[0]


def test_opening_a_glossary_says_how_it_was_read(write, caplog):
    caplog.set_level("INFO", "lexigraft")
    load_lexicon(write("g.csv", "Drug,Synonyms,Opposite\naspirin,ASA,\nhot,warm,cold\n"))
    first, second = caplog.messages[0].split("\n")
    assert "(sheet)" in first
    assert "'Drug' as word, 'Synonyms' as synonyms, 'Opposite' as antonyms" in second
    assert second.endswith("aspirin ~ ASA (synonyms); hot ~ cold (antonyms); hot ~ warm (synonyms).")


def test_generated_glossaries_are_read_rightly_or_refused(tmp_path):
    found = Counter(outcomes(range(400), tmp_path).values())
    assert {outcome for outcome, _ in found} <= {"right", "refused", "lost and said"}
    assert found["right", True] >= 0.85 * sum(count for (_, plain), count in found.items() if plain)
