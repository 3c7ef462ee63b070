import csv
import json
from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import permutation_test
from synthetic import QUICK, TOPICS

import lexigraft
from lexigraft import LexigraftError
from lexigraft.cli.main import main
from lexigraft.group_usage import distance
from lexigraft.group_usage.distance import Distances, Observations, difference_between


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """`mouse` moves from the first topic to the second in 1990. `table` stays in the third, and `fax` is rare."""
    folder, generator = tmp_path_factory.mktemp("usage"), np.random.default_rng(0)

    def sentence(topic, word=None):
        words = generator.choice(TOPICS[topic], 14).tolist()
        return " ".join([*words[:7], *filter(None, [word]), *words[7:]]).capitalize() + "."

    with open(folder / "speeches.csv", "w", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["id", "year", "date", "party", "all", "text"])
        for number in range(120):
            year = 1970 + number // 3
            said = [sentence(int(year >= 1990), "mouse"), sentence(2, "table"), *map(sentence, range(4))]
            said += [sentence(3, "fax")] * (number < 8)
            party = ("Left", "right", "left ", "Right")[number % 4]
            sheet.writerow([f"<s{number}>", year, f"5 March {year}", party, "yes", " ".join(said)])
    lexigraft.train(folder / "speeches.csv", folder / "run", options=QUICK | {"trainer.max_epochs": 5})
    return folder / "run"


def by_word(records):
    return {record["word"]: record for record in records}


def test_a_changed_word_is_found_and_a_steady_one_is_not(run):
    found = by_word(lexigraft.usage(run, by="year", cuts=[1990], words=["mouse", "table", "fax", "absent"]))
    assert found["mouse"]["q"] < 0.001
    assert found["mouse"]["low"] > 0.5
    assert found["table"]["low"] < 0 < found["table"]["high"]
    assert found["fax"]["p"] is None
    assert "1990–2009 has 0" in found["fax"]["note"]
    assert found["absent"]["note"] == "it is not in these documents"


def test_each_group_has_its_counts_words_and_passages(run):
    (record,) = lexigraft.usage(run, by="year", periods=2, words="mouse")
    for group, topic, numbers in zip(record["groups"], TOPICS, (range(60), range(60, 120))):
        assert (group["uses"], group["documents"]) == (60, 60)
        assert set(group["nearest"] + group["apart"]) <= set(topic)
        assert group["passages"][0]["id"] in {f"<s{number}>" for number in numbers}
        assert " mouse " in group["passages"][0]["text"]


def test_with_no_words_the_vocabulary_is_ranked(run):
    assert lexigraft.usage(run, by="year", periods=2)[0]["word"] == "mouse"


def test_dates_are_cut_as_their_years_are(run):
    years, dates = (lexigraft.usage(run, by=by, cuts=[1990], words="mouse")[0] for by in ("year", "date"))
    assert dates["distance"] == years["distance"]


def test_values_that_differ_in_case_or_spacing_are_one_group_and_documents_can_be_filtered(run):
    (record,) = lexigraft.usage(run, by="Party", where="year<1990", words="mouse")
    assert [(group["group"], group["documents"]) for group in record["groups"]] == [("Left", 30), ("right", 30)]


def test_an_axis_places_each_group(run):
    (record,) = lexigraft.usage(run, by="year", periods=2, words="mouse", axis=[TOPICS[0][:3], TOPICS[1][:3]])
    assert record["groups"][0]["axis"]["low"] > 0 > record["groups"][1]["axis"]["high"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "country"}, "no column 'country'. They have: .*year"),
        ({"by": "all"}, "needs two groups"),
        ({"by": "id"}, "120 values.*--periods"),
        ({"by": "party", "unit": "all"}, "only one all"),
        ({"by": "party", "periods": 2}, "party"),
        ({"by": "party", "where": "year>2050"}, "No document meets"),
    ],
)
def test_groups_that_cannot_be_compared_are_refused(run, options, message):
    with pytest.raises(LexigraftError, match=message):
        lexigraft.usage(run, **options)


def test_the_command_writes_json_a_sheet_a_figure_and_a_page_without_passages(run, tmp_path, capsys):
    outputs = [f"--out={tmp_path}/u.csv", f"--figure={tmp_path}/u.svg", f"--report={tmp_path}/u.html"]
    assert main(["usage", str(run), "--by", "year", "--periods", "2", "--words", "mouse", "--json", *outputs]) == 0
    (record,) = json.loads(capsys.readouterr().out)
    (row,) = csv.DictReader((tmp_path / "u.csv").read_text("utf-8-sig").splitlines())
    assert float(row["distance"]) == pytest.approx(record["distance"])
    assert ">mouse</text>" in (tmp_path / "u.svg").read_text()
    assert record["groups"][0]["passages"][0]["text"] not in (tmp_path / "u.html").read_text("utf-8")


@given(st.integers(0, 1000), st.integers(2, 4), st.booleans())
def test_the_distance_equals_its_definition(seed, count, shared_units):
    generator = np.random.default_rng(seed)
    groups = np.tile(np.arange(count), 5)
    units = np.arange(len(groups)) // (2 if shared_units else 1)
    rows = generator.normal(size=(len(groups), 6)).astype(np.float32)
    centred = rows - rows.mean(axis=0)

    def product(first, second):
        pairs = (groups[:, None] == first) & (groups == second) & (units[:, None] != units)
        return (centred @ centred.T)[pairs].mean()

    expected = np.mean([product(a, a) + product(b, b) - 2 * product(a, b) for a, b in combinations(range(count), 2)])
    found = Distances(Observations(rows, groups, units)).of(groups[None].astype(np.int8))
    assert found[0] == pytest.approx(expected, abs=1e-4)


def test_p_agrees_with_scipys_permutation_test():
    generator, groups = np.random.default_rng(1), np.repeat([0, 1], 12)
    values = (generator.normal(size=24) + 0.9 * groups).astype(np.float32)
    samples, statistic = (values[:12], values[12:]), lambda a, b, axis: (a.mean(axis) - b.mean(axis)) ** 2
    expected = permutation_test(samples, statistic, alternative="greater", n_resamples=100_000, random_state=0).pvalue
    observations = Observations(values[:, None], groups, np.arange(24))
    with patch.object(distance, "_ENOUGH_REACHED", 1000):
        assert difference_between(observations, 100_000, generator).p == pytest.approx(expected, rel=0.12)


def test_a_labelling_keeps_each_units_labels_together():
    groups, units = np.array([0, 1, 0, 1, 0, 0, 1]), np.array([0, 0, 1, 1, 2, 3, 4])
    distances = Distances(Observations(np.eye(7, dtype=np.float32), groups, units))
    labellings = distances.permuted(300, np.random.default_rng(0))
    assert set(labellings[:, :2].sum(axis=1)) == {1}
    assert len(np.unique(labellings, axis=0)) == 2 * 2 * 3


def test_compare_takes_chosen_words_and_says_that_it_is_no_test(run, capsys):
    assert main(["compare", str(run), str(run), "--words", "mouse"]) == 0
    out = capsys.readouterr().out
    assert "120 / 120" in out
    assert "ranking and no test" in out
