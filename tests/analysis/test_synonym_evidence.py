import csv

import numpy as np
import pytest
from synthetic import QUICK, TOPICS

import lexigraft
from lexigraft.cli.main import main
from lexigraft.terminology.abbreviations import definitions_in
from lexigraft.terminology.spellings import are_of_a_series, is_fragment, pieces, plain_spelling
from lexigraft.text.function_words import FUNCTION_WORDS

DEFINING = "A high body mass index (BMI) is common."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (DEFINING, [("body mass index", "BMI")]),
        ("We gave TNF (tumour necrosis factor) daily.", [("tumour necrosis factor", "TNF")]),
        ("in hepatocellular carcinoma (HCC; n = 4)", [("hepatocellular carcinoma", "HCC")]),
        ("the Food and Drug Administration (FDA)", [("Food and Drug Administration", "FDA")]),
        ("die Europäische Zentralbank (EZB) sagt", [("Europäische Zentralbank", "EZB")]),
        ("it rose (p < 0.05) in a pair of areas (Paris)", []),
        ("as was shown before (FDA)", []),
    ],
)
def test_abbreviations_that_a_text_defines(text, expected):
    assert [each[:2] for each in definitions_in(text, FUNCTION_WORDS)] == expected


@pytest.mark.parametrize(
    "pair",
    ["tumour tumor", "IL-6 IL6", "anaemia anemia", "TNF-α TNF-alpha", "socio-economic socioeconomic", "centre center"],
)
def test_one_word_in_two_spellings(pair):
    assert len({plain_spelling(word, "en") for word in pair.split()}) == 1


@pytest.mark.parametrize(
    "pair", ["esotropia exotropia", "hepatitis_b hepatitis_e", "IL-6 IL-8", "ileum ilium", "four for"]
)
def test_two_words_that_look_alike(pair):
    assert len({plain_spelling(word, "en") for word in pair.split()}) == 2


def test_fragments_and_series():
    assert is_fragment(pieces("tea"), pieces("green tea"))
    assert not is_fragment(pieces("tea"), pieces("steam"))
    assert are_of_a_series(pieces("hepatitis B"), pieces("hepatitis E"))
    assert not are_of_a_series(pieces("type 2 diabetes"), pieces("type II diabetes"))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Each group of terms shares a topic. Only the salts are also listed together."""
    folder, generator = tmp_path_factory.mktemp("suggest"), np.random.default_rng(0)
    groups = [["zorbin", "quellin"], ["natrix", "kalix"], ["tea", "green tea"], ["haemol", "hemol"]]
    lines = [DEFINING, "The gene OCT4 (also known as POU5F1) is active."]
    for number in range(1600):
        words, group = generator.choice(TOPICS[number % 4], 8).tolist(), groups[number % 4]
        term = "natrix and kalix" if number % 16 == 1 else generator.choice(group)
        lines.append(" ".join([*words[:4], term, *words[4:]]) + ".")
    (folder / "text.csv").write_text("id,text\n" + "".join(f"d{number},{line}\n" for number, line in enumerate(lines)))
    (folder / "terms.txt").write_text("green tea,matcha\nzorbin,absent\nnatrix,missing\n")
    options = QUICK | {"trainer.max_epochs": 4, "data.lexicon": folder / "terms.txt"}
    lexigraft.train(folder / "text.csv", folder / "run", options=options)
    return folder / "run"


def pairs_in(rows):
    return {frozenset((row["term"], row["candidate"])): row for row in rows}


def test_with_no_lexicon_the_sheet_has_distinct_pairs_best_first(run):
    rows = lexigraft.suggest(run)
    kinds = {" ".join(sorted(pair)): row["kind"] for pair, row in pairs_in(rows).items()}
    assert len(kinds) == len(rows)
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)
    expected = {"BMI body mass index": "abbreviation", "OCT4 POU5F1": "synonym", "haemol hemol": "spelling"}
    assert expected.items() <= kinds.items()
    assert kinds["quellin zorbin"] == "synonym"
    assert "green tea tea" not in kinds
    assert [row["score"] for pair, row in pairs_in(rows).items() if pair == {"natrix", "kalix"}] in ([], [0])


def test_an_abbreviation_comes_with_its_sentence_and_loads_once_it_is_accepted(run, tmp_path):
    sheet = tmp_path / "new.csv"
    assert main(["suggest", str(run), "--out", str(sheet)]) == 0
    rows = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
    row = pairs_in(rows)[frozenset(("body mass index", "BMI"))]
    assert (row["candidate_sentence"], row["candidate_document"], row["term_count"]) == (DEFINING, "d0", "1")
    row["accept"] = "yes"
    with open(sheet, "w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(each.values() for each in rows)])
    assert lexigraft.load_lexicon(sheet).synonyms("BMI") == ["body_mass_index"]


def test_with_a_lexicon_each_term_gets_its_candidates_but_no_fragment_or_listed_sibling(run):
    offered = {}
    for row in lexigraft.suggest(run, lexicon=run.parent / "terms.txt", topn=3):
        offered.setdefault(row["term"], []).append(row["candidate"])
    assert {term: len(each) for term, each in offered.items()} == {"green tea": 3, "zorbin": 3, "natrix": 3}
    assert offered["zorbin"][0] == "quellin"
    assert "tea" not in offered["green tea"]
    assert "kalix" not in offered["natrix"]


def test_the_short_sheet_of_a_lexicon_is_about_its_terms(run):
    rows = lexigraft.suggest(run, lexicon=run.parent / "terms.txt", short=True)
    assert (rows[0]["term"], rows[0]["candidate"]) == ("zorbin", "quellin")
    assert {row["term"] for row in rows} <= {"green tea", "zorbin", "natrix"}
