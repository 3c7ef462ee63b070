import csv
import json
import logging
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from synthetic import QUICK, TOPICS, random_vectors

import lexigraft
from lexigraft import LexigraftError
from lexigraft.cli.main import main
from lexigraft.corpus.readers.records import frame_records
from lexigraft.group_usage.results import format_p, significance_sort_key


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
    assert ">mouse (q " in (tmp_path / "u.svg").read_text()
    assert record["groups"][0]["passages"][0]["text"] not in (tmp_path / "u.html").read_text("utf-8")


def test_a_number_with_many_values_gives_a_trend(run):
    found = by_word(lexigraft.usage(run, by="year", words=["mouse", "table"], axis=[TOPICS[0][:3], TOPICS[1][:3]]))
    assert found["mouse"]["q"] < 0.001
    assert found["mouse"]["axis_change"]["high"] < 0
    assert found["table"]["q"] > 0.05


def test_a_trend_is_drawn_from_the_first_period_that_has_the_word():
    rows = [{"year": 1900 + n, "text": said(n // 60, "mouse" if n >= 30 else "table", n)} for n in range(120)]
    results = ask(rows, by="year")
    assert [point and point[0] == 0 for point in results.points(results[0])] == [None, True, False, False]


def test_an_axis_has_its_own_p(run):
    moved, across = (
        lexigraft.usage(run, by="year", periods=2, words="mouse", axis=axis)[0]
        for axis in ([TOPICS[0][:3], TOPICS[1][:3]], [TOPICS[0][:3] + TOPICS[1][:3], TOPICS[0][3:6] + TOPICS[1][3:6]])
    )
    assert moved["axis_p"] < 0.001
    assert moved["p"] == across["p"]
    assert across["axis_p"] > moved["axis_p"]


VECTORS = random_vectors([word for topic in TOPICS for word in topic], 24)


def said(topic, word, seed, lines=4):
    """Return sentences in which the word stands among those of a topic."""
    words = np.random.default_rng(seed).choice(TOPICS[topic], (lines, 10)).tolist()
    return "\n".join(" ".join([*line[:5], word, *line[5:]]) for line in words)


def ask(rows, words="mouse", **options):
    return lexigraft.usage(VECTORS, corpus=rows, words=words, **options)


def test_short_documents_do_not_differ_from_long_ones():
    generator, words = np.random.default_rng(0), np.array(VECTORS.words)
    rows = [
        {"kind": kind, "text": "\n".join(map(" ".join, generator.choice(words, (lines, 10))))}
        for kind, lines in [("post", 4)] * 40 + [("speech", 60)] * 100
    ]
    assert np.mean([record["p"] < 0.05 for record in ask(rows, (), by="kind", topn=1) if record["p"]]) < 0.1


def test_a_speakers_documents_count_as_one_unless_the_unit_is_turned_off():
    rows = [{"party": n // 10 % 2, "speaker": f"s{n // 10}", "text": said(n // 10 % 4, "mouse", n)} for n in range(40)]
    assert ask(rows, by="party")[0]["p"] >= 1 / 3
    assert "clustered by speaker (4 clusters)" in ask(rows, by="party").methods
    assert ask(rows, by="party", unit="none")[0]["p"] < 0.001


@pytest.mark.parametrize("eras", [(1980, 2000), ("early", "late"), ("1 May 1980", "1 May 2000")])
def test_a_control_removes_what_only_it_explains(eras, caplog):
    cells = [("left", 0)] * 32 + [("left", 1)] * 8 + [("right", 0)] * 8 + [("right", 1)] * 32
    rows = [{"party": party, "era": eras[era], "text": said(era, "mouse", n)} for n, (party, era) in enumerate(cells)]
    assert ask(rows, by="party")[0]["p"] < 0.001
    assert "--control era" in caplog.text
    assert ask(rows, by="party", control="era")[0]["p"] > 0.05


def test_ten_countries_in_both_periods_give_no_p_below_one_in_512():
    rows = [{"country": f"c{n // 2}", "period": n % 2, "text": said(n % 2, "mouse", n)} for n in range(20)]
    assert ask(rows, by="period", unit="country")[0]["p"] == pytest.approx(2 / 2**10)


def test_the_vectors_that_train_returned_give_the_same_answer_as_the_path(glossary, tmp_path):
    rows = [{"side": n % 2, "text": said(n % 2, "mouse", n, 10)} for n in range(40)]
    vectors = lexigraft.train(rows, tmp_path / "run", options=QUICK | {"graft": True, "data.lexicon": glossary})
    asked = {"by": "side", "words": "mouse", "corpus": rows}
    assert lexigraft.usage(vectors, **asked) == lexigraft.usage(tmp_path / "run", **asked)
    assert lexigraft.usage(vectors, **asked) != lexigraft.usage(vectors, **asked, with_steps=True)


def test_a_pattern_counts_all_its_forms_and_names_them():
    rows = [
        {"side": n % 2, "text": said(0, "sovereign", n, 1) + "\n" + said(0, "sovereignty", n + 99, 3)}
        for n in range(20)
    ]
    (record,) = ask(rows, "sovereign*", by="side")
    assert (record["uses"], record["matched"]) == (80, {"sovereignty": 60, "sovereign": 20})


@pytest.mark.parametrize("cuts", [1990, "1990", np.int64(1990), pd.Timestamp("1990-01-01")])
def test_one_cut_needs_no_list(run, cuts):
    assert lexigraft.usage(run, by="date", cuts=cuts, words="mouse").grouping.sizes.popitem()[1] == 60


def test_a_groups_name_is_no_formula_in_the_sheet(tmp_path):
    ask(
        [{"side": ["=1+1", "@anna"][n % 2], "text": said(0, "mouse", n)} for n in range(20)],
        by="side",
        out=tmp_path / "u.csv",
    )
    headings = next(csv.reader((tmp_path / "u.csv").read_text("utf-8-sig").splitlines()))
    assert {"'=1+1: uses", "'@anna: uses"} <= set(headings)


def test_a_group_lists_only_words_that_it_uses():
    few = [" ".join(np.random.default_rng(n).choice(TOPICS[0][:4], 12)) + " mouse" for n in range(10)]
    rows = [{"late": 0, "text": text} for text in few] + [{"late": 1, "text": said(0, "mouse", n)} for n in range(10)]
    early, late = ask(rows, by="late")[0]["groups"]
    assert set(early["nearest"]) == set(TOPICS[0][:4])
    assert len(late["nearest"]) == 8


@pytest.fixture
def frame():
    levels = pd.Categorical(["high", "low", "médium"] * 10, ["low", "médium", "high"], ordered=True)
    texts = [said(n % 3, "mouse", n) for n in range(30)]
    return pd.DataFrame({"level": levels, "text": texts}, index=[f"doc{n}" for n in range(30)])


@pytest.mark.parametrize("way", ["memory", "parquet"])
def test_a_dataframe_keeps_its_index_and_its_ordered_categories(frame, way, tmp_path):
    frame.to_parquet(tmp_path / "texts.parquet")
    results = ask(frame if way == "memory" else tmp_path / "texts.parquet", by="level")
    assert [group["group"] for group in results[0]["groups"]] == ["low", "médium", "high"]
    assert results[0]["groups"][0]["passages"][0]["id"] in frame.index[frame.level == "low"]
    assert results.to_frame().group.cat.ordered


def test_a_named_index_is_a_column_too_and_an_id_column_comes_first(frame):
    frame = frame.rename_axis("name").set_index("level", append=True)
    assert next(frame_records(frame, "text")) | {"text": ""} == {
        "text": "",
        "name": "doc0",
        "level": "high",
        "id": "doc0/high",
    }
    assert next(frame_records(frame.assign(id=7), "text"))["id"] == 7
    assert next(frame_records(pd.Series(["a text"], index=[5]), "text")) == {"text": "a text", "id": 5}


def test_results_become_a_long_frame_and_a_plot(run):
    results = lexigraft.usage(run, by="year", periods=4, words=["mouse", "table", "fax"])
    frame, ax = results.to_frame(), Figure().add_subplot()
    assert frame.groupby("word", sort=False).uses.sum().to_dict() == {"mouse": 120, "table": 120, "fax": 8}
    assert results.plot(ax) is ax
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [
        "mouse (q <0.0001)",
        f"table (q {results[1]['q']:.2f})",
    ]
    assert [each.lines[0].get_markerfacecolor() == "none" for each in ax.containers] == [False, True]
    assert ax.containers[0].lines[0].get_ydata() == pytest.approx(frame.from_first[:4].fillna(0))


def test_the_methods_name_the_model_the_design_the_seed_and_the_papers(run):
    methods = lexigraft.usage(
        run, by="party", words=["mouse", "table"], control="year", where="year>1971", seed=7
    ).methods
    for said in (
        "skip-gram",
        "year>1971",
        "114 documents",
        "controlling for year",
        "seed 7",
        "Benjamini",
        lexigraft.__version__,
    ):
        assert said in methods


def test_a_figure_has_every_named_word_in_embedded_truetype(run, tmp_path):
    for name in ("u.svg", "u.pdf"):
        lexigraft.usage(run, by="year", periods=2, words=TOPICS[3][:14], figure=tmp_path / name)
    assert set(re.findall(r">(\w+) \(q ", (tmp_path / "u.svg").read_text())) >= set(TOPICS[3][:14])
    assert b"/FontFile2" in (tmp_path / "u.pdf").read_bytes()
    assert b"/Type3" not in (tmp_path / "u.pdf").read_bytes()


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_character_that_no_font_has_gives_one_line(tmp_path, caplog):
    rows = [{"side": f"{n % 2} \U00013000\U00016fe4\U0001b170", "text": said(0, "mouse", n)} for n in range(40)]
    with caplog.at_level(logging.WARNING, "lexigraft"):
        ask(rows, by="side", figure=tmp_path / "u.png")
    assert len([message for message in caplog.messages if "No installed font" in message]) == 1


@pytest.fixture(scope="module")
def apart(run):
    """Two runs, on the speeches before 1990 and on those since."""
    table = pd.read_csv(run.parent / "speeches.csv")[["id", "year", "text"]]
    for name, part in (("early", table[table.year < 1990]), ("late", table[table.year >= 1990])):
        part.drop(columns="year").to_csv(run.parent / f"{name}.csv", index=False)
        lexigraft.train(run.parent / f"{name}.csv", run.parent / name, options=QUICK | {"trainer.max_epochs": 5})
    return run.parent / "early", run.parent / "late"


def test_compare_ranks_two_runs_by_the_test(apart):
    results = lexigraft.compare(*apart, topn=0)
    assert results[0]["word"] == "mouse"
    assert results[0]["q"] < 0.001
    assert by_word(results)["table"]["q"] > 0.05
    assert "wild cluster bootstrap" in results.methods
    assert list(results.to_frame().word) == [record["word"] for record in results]
    assert (
        results.plot(Figure().add_subplot()).get_yticklabels()[0].get_text() == f"mouse (q {format_p(results[0]['q'])})"
    )


def test_compare_finds_nothing_between_runs_on_one_text(run, capsys):
    assert lexigraft.compare(run, run, words="mouse")[0]["q"] == 1
    assert main(["compare", str(run), str(run), "--words", "mouse"]) == 0
    assert "120 / 120" in (out := capsys.readouterr().out)
    assert "same text" in out


def test_compare_tests_bare_vectors_only_with_their_texts(apart):
    sets = [lexigraft.Run(each).text_vectors for each in apart]
    texts = [pd.read_csv(f"{each}.csv") for each in apart]
    assert lexigraft.compare(*sets, corpus=texts)[0] == lexigraft.compare(*apart)[0]
    results = lexigraft.compare(*sets)
    assert "only ranks words, and is not a test" in results.finding
    assert "p" not in results[0]


@pytest.fixture(scope="module")
def posts():
    """Posts by 300 users with a coin's label. Those on the first topic have ten copies each."""
    generator = np.random.default_rng(1)
    texts = [said(n % 2, "mouse", n, 1) for n in range(300) for _ in range(1 if n % 2 else 10)]
    table = pd.DataFrame({"text": texts, "coin": generator.choice(["a", "b"], len(texts))})
    return table.assign(user=[f"u{n}" if n < 300 else None for n in generator.integers(400, size=len(texts))])


@pytest.mark.parametrize("unit", ["none", "user"])
def test_the_order_of_rows_with_repeats_changes_nothing(posts, unit):
    mixed, by_label = (ask(rows, by="coin", unit=unit)[0] for rows in (posts, posts.sort_values("coin")))
    assert by_label["p"] > 0.01
    for name in ("p", "distance", "low"):
        assert by_label[name] == pytest.approx(mixed[name], abs=1e-6)


def test_copies_are_counted_and_not_tested(posts):
    results = ask(posts, by="coin")
    groups, sizes = results[0]["groups"], posts.coin.value_counts().sort_index().tolist()
    assert [group["uses"] for group in groups] == [group["documents"] for group in groups] == sizes
    assert [group["per_million"] for group in groups] == [round(1e6 / 11, 1)] * 2
    assert results[0]["uses_tested"] == 300
    assert "1,350 repeat another" in results.methods
    assert "1,350 repeat another" in results.grouping.notes[-1]


def test_many_copies_of_two_sentences_are_no_evidence():
    (record,) = ask([{"side": n % 2, "text": said(n % 2, "mouse", 0, 1)} for n in range(60)], by="side")
    assert record["uses"] == 60
    assert record["note"].startswith("without repeated sentences, too few documents")


def test_a_sentence_whose_first_copy_is_filtered_out_is_still_tested():
    rows = [{"kind": kind, "side": n % 2, "text": said(0, "mouse", n, 1)} for kind in "ab" for n in range(20)]
    assert ask(rows, by="side", where="kind=b")[0]["uses_tested"] == 20


def test_compare_tests_one_copy_whatever_the_order_and_the_text(posts):
    texts = [posts[posts.coin == side][["text"]] for side in "ab"]
    asked = {"words": TOPICS[0][:3]}
    first, second = (
        lexigraft.compare(VECTORS, VECTORS, corpus=own, **asked) for own in (texts, [each[::-1] for each in texts])
    )
    assert [each["p"] for each in first] == pytest.approx([each["p"] for each in second])
    assert "1,350 repeat another" in first.methods


def test_a_control_that_is_nearly_the_trend_is_refused():
    rows = [{"year": 1900 + n, "date": f"{1900 + n}-0{1 + n % 3}-04", "text": said(0, "mouse", n)} for n in range(60)]
    with pytest.raises(LexigraftError, match="year hardly varies once date is held fixed"):
        ask(rows, by="year", control="date")


def test_commas_separate_words_but_not_digits(run):
    found = lexigraft.usage(run, by="party", words=["mouse,table", "1,000"])
    assert [record["word"] for record in found] == ["mouse", "table", "1,000"]


def test_compare_takes_commas_and_refuses_a_pattern_by_name(apart):
    assert [record["word"] for record in lexigraft.compare(*apart, words="mouse,table")] == ["mouse", "table"]
    with pytest.raises(LexigraftError, match=r"does not accept a pattern such as mouse\*"):
        lexigraft.compare(*apart, words=["table", "mouse*"])


@pytest.mark.parametrize("option", ["by", "unit", "control"])
def test_a_columns_values_in_place_of_its_name_are_refused(frame, option):
    with pytest.raises(LexigraftError, match="name, such as 'level', and not its values"):
        ask(frame, **{"by": "level", option: frame.level})


def test_a_dataframe_with_no_text_column_is_told_to_rename_one(frame):
    with pytest.raises(LexigraftError, match=re.escape("frame.rename(columns={'body': 'text'})")):
        ask(frame.rename(columns={"text": "body"}), by="level")


def test_an_unknown_column_is_answered_with_the_likeliest_whole_names(frame):
    wide = frame.assign(**{f"another_long_name_{n}": 1 for n in range(30)}, **{"user.screen_name": "a"})
    with pytest.raises(LexigraftError, match=r"They have: user.screen_name, .*name_\d+ and \d+ more\.$"):
        ask(wide, by="level", unit="screen_name")


def test_findings_are_ranked_before_words_that_may_be_chance():
    words = {"none": (None,) * 3, "wide": (0.03, 0.7, 0.3), "near": (0.002, 0.06, 0.0), "found": (1e-5, 0.009, 0.01)}
    assert sorted(words, key=lambda word: significance_sort_key(*words[word])) == ["found", "near", "wide", "none"]
