"""Concepts are read alike from every form in which people keep them."""

import openpyxl
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexigraft import LexigraftError
from lexigraft.concepts.definitions import read_concepts
from lexigraft.io.spreadsheets import write_sheet

EXPECTED = {"climate": ["warming", "emission*", "sea level"], "trade": ["tariff", "export"]}
FORMS = {
    "lists.csv": 'concept,seeds\nclimate,warming; emission*; sea level\ntrade,"tariff, export"\n',
    "unquoted.csv": "concept,seeds\nclimate,warming,emission*,sea level\ntrade,tariff,export\n",
    "long.csv": "Category;Word\nclimate;warming\nClimate ;emission*\ntrade;tariff\nclimate;sea level\ntrade;export\n",
    "merged.tsv": "Concept\tSeed word\nclimate\twarming\n\temission*\n\tsea level\ntrade\ttariff\n\texport\n",
    "titled.csv": "\ufeffMy concepts,\r\n,\r\nSeeds,Concept\r\n"
    "warming|emission*|sea level,climate\r\ntariff|export,trade\r\n",
    "numbered.csv": "topic,seed 1,seed 2,seed 3,note\nclimate,warming,emission*,sea level,me\ntrade,tariff,export,\n",
    "columns.csv": "climate,trade\nwarming,tariff\nemission*,export\nsea level,\n",
    "titled columns.csv": "Seeds for the study;\nclimate;trade\nwarming;tariff\n;\nemission*;export\nsea level;\n",
    "from pandas.csv": ",climate,trade\n0,warming,tariff\n1,emission*,export\n2,sea level,\n",
    "no header.csv": "climate,warming; emission*; sea level\ntrade,tariff; export\n",
    "printed.csv": "concept,seeds\nclimate,\"['warming', 'emission*', 'sea level']\"\ntrade,\"['tariff', 'export']\"\n",
    "lines.txt": "climate: warming, emission*, sea level\ntrade: tariff, export\n",
    "quanteda.yml": "climate:\n  - warming\n  - emission*\n  - sea level\ntrade: [tariff, export]\n",
    "dict.json": '{"climate": ["warming", "emission*", "sea level"], "trade": "tariff, export"}',
    "liwc.dic": "%\n1\tclimate\n2\ttrade\n%\nwarming\t1\nemission*\t1\nsea level\t1\ntariff\t2\nexport\t2\n",
    "liwc.dicx": "DicTerm,climate,trade\nwarming,X,\nemission*,X,\nsea level,X,\ntariff,,X\nexport,,X\n",
    "reviewed.csv": "concept,word,accept\nclimate,warming,yes\nclimate,warm,\nclimate,emission*,x\n"
    "climate,sea level,TRUE\ntrade,tariff,1\ntrade,trader,no\ntrade,export,Yes\n",
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_concepts(write, name):
    assert read_concepts(write(name, FORMS[name])).seeds == EXPECTED


@pytest.mark.parametrize("name", FORMS)
def test_only_a_whole_dictionary_counts_as_finished(write, name):
    assert read_concepts(write(name, FORMS[name])).is_finished == name.startswith(("liwc", "reviewed"))


def test_a_workbook_with_a_column_for_each_concept(tmp_path):
    book = openpyxl.Workbook()
    for row in (["climate", "trade"], ["warming", "tariff"], ["emission*", "export"], ["sea level"]):
        book.active.append(row)
    book.save(tmp_path / "concepts.xlsx")
    assert read_concepts(tmp_path / "concepts.xlsx").seeds == EXPECTED


@pytest.mark.parametrize(
    "frame",
    [
        pandas.DataFrame({"concept": list(EXPECTED), "seeds": list(EXPECTED.values())}),
        pandas.DataFrame({name: pandas.Series(seeds) for name, seeds in EXPECTED.items()}),
    ],
)
def test_a_dataframe(frame):
    assert read_concepts(frame).seeds == EXPECTED


def test_nested_keys_are_joined_as_in_quanteda():
    nested = {"economy": {"trade": ["tariff"], "tax": ("levy",)}, "war": "army"}
    assert read_concepts(nested).seeds == {"economy.trade": ["tariff"], "economy.tax": ["levy"], "war": ["army"]}


@pytest.mark.parametrize(("suffix", "heading"), [("csv", "word\n"), ("txt", ""), ("csv", "populism\n")])
def test_one_list_is_named_after_its_file_or_its_heading(write, suffix, heading):
    path = write(f"populism.{suffix}", f"{heading}elite\npeople\n")
    assert read_concepts(path).seeds == {"populism": ["elite", "people"]}


def test_a_workbook_with_a_sheet_for_each_concept(tmp_path):
    with pandas.ExcelWriter(tmp_path / "concepts.xlsx") as book:
        for name, seeds in EXPECTED.items():
            pandas.DataFrame({"Words": seeds}).to_excel(book, sheet_name=name, index=False, header=name == "trade")
    assert read_concepts(tmp_path / "concepts.xlsx").seeds == EXPECTED


def test_rows_with_a_value_of_zero_do_not_count(write):
    path = write("emotions.csv", "word,emotion,value\nhappy,joy,1\nhappy,fear,0\nterror,fear,1\n")
    assert read_concepts(path).seeds == {"joy": ["happy"], "fear": ["terror"]}


def test_columns_and_an_encoding_can_be_named(write):
    path = write("eigene.csv", "Nr;Liste;Frage\n1;Wärme, Klima;Umwelt\n".encode("cp1252"))
    assert read_concepts(f"{path}::columns=Frage,Liste::encoding=cp1252").seeds == {"Umwelt": ["Wärme", "Klima"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "Frage,Liste\nclimate,warming; carbon\ntrade,tariff; export\n",
            "first row may be a header.*::columns=Frage,Liste",
        ),
        ("Frage,Liste\nclimate,warming\nclimate,carbon\ntrade,tariff\n", "first row may be a header"),
        ("concept,seeds\nclimate,warming\ntrade,\n", "'trade' has no seeds"),
        ("concept,seeds\n,warming\n", "line 2: these seeds have no concept"),
        ("concept,word,accept\nclimate,warming,maybe\n", "line 2: expected yes or no"),
        ("word,Frage\nwarming,climate\n", "call the column concept"),
        ("climate,,trade\nwarming,carbon,tariff\nheat,,tax\n", "column 2 has seeds"),
        ("religion,god,faith\nwar,army,navy\n", "either each row or each column"),
        ("\n", "no concept was found"),
    ],
)
def test_an_unclear_sheet_is_refused_with_its_cause(write, content, message):
    with pytest.raises(LexigraftError, match=message):
        read_concepts(write("concepts.csv", content))


@pytest.mark.parametrize(
    ("concepts", "message"),
    [
        (["warming", "carbon"], "Name each concept"),
        ({"climate": [["warming"]]}, "not a word"),
        ({"climate": []}, "has no seeds"),
        ({str(n): ["word"] for n in range(1001)}, "limit is 1,000"),
        ({"a": {"b": {"c": {"d": {"e": {"f": ["word"]}}}}}}, "nested over 5 levels"),
    ],
)
def test_bad_concepts_in_python_are_refused(concepts, message):
    with pytest.raises(LexigraftError, match=message):
        read_concepts(concepts)


WORDS = st.text("abcü*=,; ", min_size=1, max_size=8).map(lambda text: "=q" + " ".join(text.split()))


@given(st.dictionaries(WORDS, st.lists(WORDS, min_size=1, max_size=4, unique=True), min_size=1, max_size=4))
def test_a_reviewed_sheet_keeps_any_seed_whole(tmp_path_factory, concepts):
    path = tmp_path_factory.mktemp("sheet") / "review.csv"
    write_sheet(path, [{"concept": name, "word": w, "accept": "yes"} for name, own in concepts.items() for w in own])
    assert read_concepts(path).seeds == concepts
