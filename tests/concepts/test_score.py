"""`score` and `suggest --concepts`, against cases worked by hand and on texts whose topics are known."""

import csv
import json
import math
import pickle

import numpy as np
import pandas
import pytest
from matplotlib.figure import Figure
from scipy.stats import spearmanr, ttest_1samp
from synthetic import QUICK, TOPICS

import lexigraft
from lexigraft import LexigraftError
from lexigraft.cli.main import main
from lexigraft.concepts.blend import _dispersion
from lexigraft.concepts.passages import Passages

METHODS = ("blend", "dictionary", "cosine")
SEEDS = {"b": TOPICS[0][:3], "c": TOPICS[1][:3], "d": TOPICS[2][:3]}
NAMES = [*SEEDS, "none"]


def vectors_of(rows):
    return lexigraft.Vectors(list(rows), np.array(list(rows.values()), float))


def column(scores, concept):
    return np.array([each["scores"][concept] for each in scores], float)


def documents(count, seed, sizes=(8, 30)):
    """Each has one of four topics. The first topic is commoner in later years."""
    generator, records = np.random.default_rng(seed), []
    for number in range(count):
        year = 1980 + number % 40
        topic = 0 if generator.random() < (year - 1980) / 60 else int(generator.integers(1, 4))
        text = " ".join(generator.choice(TOPICS[topic], generator.integers(*sizes)))
        label = NAMES[topic] if generator.random() < 0.4 else ""
        cells = {"year": year, "side": "xy"[generator.integers(2)], "topic": NAMES[topic], "label": label}
        records.append({"id": f"d{number}", "text": text} | cells)
    return records


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("concepts")
    pandas.DataFrame(documents(600, 0)).to_csv(folder / "texts.csv", index=False)
    lexigraft.train(folder / "texts.csv", folder / "run", options=QUICK | {"trainer.max_epochs": 10})
    return folder / "run"


@pytest.fixture(scope="module")
def scores(run):
    return lexigraft.score(run, SEEDS, by="year", labels="label", poles=("b", "c"), unit="none")


def test_dictionary_agrees_with_a_case_worked_by_hand():
    texts = ["carbon tax and carbon trade", "heat and trade and more trade", "the tax", "no heat here today"]
    vectors = vectors_of({"carbon": [1, 0, 0], "heat": [0.9, 0.1, 0], "trade": [0, 1, 0], "tax": [0, 0, 1]})
    found = lexigraft.score(vectors, {"climate": ["carbon"]}, corpus=texts, method="dictionary", grow=1)
    # Heat is added. Carbon is in one of the four documents, and heat in two.
    expected = [100 * 2 * math.log(4) / 5, 100 * math.log(2) / 6, 0, 100 * math.log(2) / 4]
    assert found.concepts["climate"]["added"] == ["heat"]
    assert column(found, "climate") == pytest.approx(expected, rel=1e-5)


def test_a_stretch_that_several_seeds_match_counts_once_for_each_concept():
    texts = ["climate change is here", "the climate of climates", "nothing at all", "change"]
    concepts = {"all": ["climate", "climat*", "climate change"], "short": ["climate"]}
    found = lexigraft.score(vectors_of({"the": [1, 0]}), concepts, corpus=texts, method="dictionary", grow=0)
    once, twice = 100 * math.log(4) / 4, 100 * math.log(2) / 4
    assert column(found, "all") == pytest.approx([once, twice + once, 0, 0], rel=1e-5)
    assert column(found, "short") == pytest.approx([twice, twice, 0, 0], rel=1e-5)


def test_cosine_is_that_of_the_whole_documents_mean_vector():
    generator, words = np.random.default_rng(1), TOPICS[0]
    matrix = generator.normal(size=(len(words), 6))
    chosen = [generator.integers(len(words), size=size) for size in (5, 40, 1000)]
    texts = [" ".join(words[at] for at in own) for own in chosen]
    found = lexigraft.score(lexigraft.Vectors(words, matrix), {"x": words[:2]}, corpus=texts, method="cosine")
    rows = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    rows -= rows[np.concatenate(chosen)].mean(axis=0)
    concept = sum(row / np.linalg.norm(row) for row in rows[:2])
    expected = [(mean := rows[own].mean(axis=0)) @ concept / np.linalg.norm(mean) for own in chosen]
    assert column(found, "x") == pytest.approx(np.array(expected) / np.linalg.norm(concept), abs=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_documents_without_any_seed_are_found_too(run, method):
    found = lexigraft.score(run, SEEDS, method=method, grow=20 if method == "dictionary" else None)
    texts = {each.id: each.text.split() for each in lexigraft.Run(run).corpus.documents}
    seedless = [e for e in found if e["columns"]["topic"] == "b" and set(SEEDS["b"]).isdisjoint(texts[e["id"]])]
    assert len(seedless) > 10
    assert np.mean([max(each["scores"], key=each["scores"].get) == "b" for each in seedless]) > 0.9


@pytest.mark.parametrize("method", METHODS)
def test_a_score_does_not_follow_length(run, method):
    generator, words = np.random.default_rng(2), np.concatenate(TOPICS)
    sizes = generator.integers(150, 3000, 150)
    found = lexigraft.score(run, SEEDS, corpus=[" ".join(generator.choice(words, n)) for n in sizes], method=method)
    assert abs(spearmanr(sizes, column(found, "b")).statistic) < 0.3


def test_another_corpus_is_scored_on_the_runs_own_scale(run, scores):
    some = lexigraft.score(run, SEEDS, corpus=pandas.DataFrame(documents(600, 0)[:3]))
    assert column(some, "b") == pytest.approx(column(scores[:3], "b"), abs=1e-4)


def test_a_filter_changes_no_score(run, scores):
    late = lexigraft.score(run, SEEDS, where="year>=2010")
    assert column(late, "c") == pytest.approx(column([e for e in scores if e["columns"]["year"] >= "2010"], "c"))


def test_a_scale_is_the_difference_of_its_poles(scores):
    assert column(scores, "b vs c") == pytest.approx(column(scores, "b") - column(scores, "c"), abs=1e-5)


def test_every_seed_is_accounted_for(run, warned):
    found = lexigraft.score(run, {"b": ["zba?", "lacking", f"{TOPICS[0][0]} {TOPICS[0][1]}"], "lost": ["absent"]})
    texts = [each.text for each in lexigraft.Run(run).corpus.documents]
    pattern, lacking, phrase = found.concepts["b"]["seeds"]
    assert pattern["matches"] == {word: " ".join(texts).split().count(word) for word in TOPICS[0][:6]}
    assert (lacking["count"], lacking["has_effect"]) == (0, False)
    assert phrase["count"] == sum(text.count(phrase["seed"]) for text in texts)
    assert {each["scores"]["lost"] for each in found} == {None}
    assert any("get no scores: lost" in message for message in warned)


def test_a_word_with_a_seeds_stem_counts_only_if_it_is_used_alike():
    rows = {"warming": [1, 0, 0], "warmly": [0, 1, 0], "warmed": [1, 0.1, 0], "gas": [0, 0, 1], "we": [-1, -1, -1]}
    texts = ["warming gases", "we warmly welcome", "warmed gas", "we welcome gas"]
    found = lexigraft.score(vectors_of(rows), {"climate": ["warming", "gas"]}, corpus=texts)
    assert set(found.concepts["climate"]["seeds"][0]["matches"]) == {"warming", "warmed"}


def test_the_words_and_passages_behind_a_score_are_the_topics(scores):
    topics = {each["id"]: each["columns"]["topic"] for each in scores}
    assert {each["word"] for each in scores.concepts["c"]["words"]} <= set(TOPICS[1])
    assert [topics[each["id"]] for each in scores.concepts["c"]["passages"]] == ["c"] * 3


def test_leaving_a_seed_out_is_the_same_as_scoring_without_it(run):
    concepts, options = {"mixed": ["zb*", TOPICS[1][0]]}, {"method": "dictionary", "grow": 0}
    whole = lexigraft.score(run, concepts, **options)
    without = lexigraft.score(run, {"mixed": [TOPICS[1][0]]}, **options)
    pattern, word = whole.concepts["mixed"]["seeds"]
    expected = spearmanr(column(whole, "mixed"), column(without, "mixed")).statistic
    assert pattern["correlation_without"] == pytest.approx(expected, abs=0.002)
    assert (pattern["carries"], word["carries"]) == (True, False)


def test_group_means_and_intervals_are_students(run):
    found = lexigraft.score(run, SEEDS, by="side", method="cosine", unit="none")
    values = column([each for each in found if each["columns"]["side"] == "x"], "b")
    low, high = ttest_1samp(values, 0).confidence_interval()
    assert found.groups[0]["mean"] == pytest.approx(values.mean(), abs=1e-5)
    # The interval comes from clusters of documents, so it is only near the textbook's.
    assert found.groups[0]["high"] - found.groups[0]["low"] == pytest.approx(high - low, rel=0.2)
    assert min(each["q"] for each in found.tests) > 0.05


def test_a_trend_is_found_and_drawn_with_time_to_the_right(scores):
    assert scores.findings()[0].startswith("The mean score of b rises with year")
    ax = scores.plot(Figure().add_subplot())
    years = [label.get_text() for label in ax.get_xticklabels()]
    assert years == sorted(years)
    assert years[0].startswith("1980")


def test_labels_give_the_agreement_and_a_share_that_covers_the_truth(scores):
    found, truth = scores.agreement[0], np.mean([each["columns"]["topic"] == "b" for each in scores])
    assert found["auc"] > 0.95
    assert found["low"] < truth < found["high"]


def test_the_results_become_a_long_frame_and_can_be_pickled(scores):
    frame = pickle.loads(pickle.dumps(scores)).to_frame()
    assert list(frame.columns) == ["id", "year", "side", "topic", "label", "concept", "score"]
    assert frame["year"].min() + 1 == 1981
    assert frame.query("concept == 'c'")["score"].tolist() == column(scores, "c").tolist()


def test_the_methods_paragraph_names_the_papers_and_the_version(scores):
    for part in ("600 documents on 3 concepts", "Angelopoulos et al. (2023)", f"lexigraft {lexigraft.__version__}"):
        assert part in scores.methods


def test_the_command_writes_a_sheet_a_page_and_json(run, write, tmp_path, capsys):
    concepts = write("c.csv", f"<b>=1</b>,year\n{TOPICS[0][0]},{TOPICS[1][0]}\n")
    outputs = ["--out", f"{tmp_path}/s.csv", "--report", f"{tmp_path}/p.html", "--figure", f"{tmp_path}/f.svg"]
    assert main(["score", str(run), str(concepts), "--by", "year", "--periods", "3", "--json", *outputs]) == 0
    printed = capsys.readouterr()
    with open(tmp_path / "s.csv", encoding="utf-8-sig", newline="") as sheet:
        first = next(csv.DictReader(sheet))
    assert float(first["year"]) == json.loads(printed.out)[0]["scores"]["year"]
    assert first["year (column)"] == "1980"
    assert "only rank" in printed.err
    page = (tmp_path / "p.html").read_text("utf-8")
    assert "<b>=1" not in page
    assert "<blockquote" not in page


def test_its_sheets_are_not_read_back_as_text(run, tmp_path):
    (tmp_path / "text.txt").write_text(" ".join(TOPICS[0] * 5))
    lexigraft.score(run, SEEDS, method="cosine", out=tmp_path / "scores.csv")
    lexigraft.suggest(run, tmp_path / "review.csv", concepts=SEEDS)
    assert len(lexigraft.score(run, SEEDS, method="cosine", corpus=tmp_path)) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"concepts": {"x": ["zbakk"]}}, r"No concept can be scored.*zbakk \(did you mean zbak\?\)"),
        ({"poles": ("b", "e")}, "The pole 'e' is not one of the concepts"),
        ({"poles": ("b",)}, "two poles"),
        ({"grow": 5}, "--grow applies only to --method dictionary"),
        ({"periods": 3}, "--periods needs groups"),
        ({"labels": "year"}, "No label in year names a concept"),
        ({"labels": "label", "where": "year=1980"}, "at least 5 of each"),
        ({"method": "lsx"}, "method must be one of"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(run, options, message):
    with pytest.raises(LexigraftError, match=message):
        lexigraft.score(run, **{"concepts": SEEDS, "method": "cosine"} | options)


def test_suggestions_are_of_the_topic_and_go_to_one_concept(run, tmp_path):
    rows = lexigraft.suggest(run, tmp_path / "review.csv", concepts=SEEDS, topn=10)
    offered = [row for row in rows if not row["accept"]]
    assert len({row["word"] for row in offered}) == len(offered) == 30
    assert {row["word"][1] == row["concept"] for row in offered} == {True}
    assert {row["word"] in row["passage"] for row in rows} == {True}


def test_a_reviewed_sheet_is_counted_as_it_stands(run, tmp_path):
    rows = lexigraft.suggest(run, tmp_path / "review.xlsx", concepts=SEEDS, topn=10)
    sheet = pandas.read_excel(tmp_path / "review.xlsx", keep_default_na=False)
    sheet.loc[3, "accept"] = "yes"
    sheet.to_excel(tmp_path / "review.xlsx", index=False)
    found = lexigraft.score(run, tmp_path / "review.xlsx", method="dictionary").concepts["b"]
    assert [each["seed"] for each in found["seeds"]] == [*SEEDS["b"], rows[3]["word"]]
    assert found["added"] == []


def test_a_rejected_word_is_not_offered_again(run):
    first = lexigraft.suggest(run, concepts=SEEDS, topn=5)
    first[3]["accept"] = "no"
    second = lexigraft.suggest(run, concepts=first, topn=5)
    assert [row["accept"] for row in second if row["word"] == first[3]["word"]] == ["no"]


def test_a_sentence_of_one_word_is_scored_although_it_was_not_trained_on(tmp_path):
    pandas.DataFrame([*documents(40, 1), {"id": "short", "text": TOPICS[0][0]}]).to_csv(tmp_path / "t.csv", index=False)
    run = lexigraft.train(tmp_path / "t.csv", tmp_path / "run", options=QUICK)
    assert lexigraft.score(run, SEEDS, method="dictionary")[-1]["scores"]["b"] > 0


def test_a_run_on_a_dataframe_is_scored_with_that_dataframe(tmp_path):
    frame = pandas.DataFrame(documents(60, 1))
    found = lexigraft.score(lexigraft.train(frame, tmp_path / "run", options=QUICK), SEEDS, corpus=frame)
    assert column(found, "b")[frame["topic"] == "b"].mean() > 1


def test_a_word_that_one_document_has_to_itself_counts_for_little(tmp_path):
    texts = ["helena " * 8 + "love love", "love war " * 5, "love war " * 5, "love war " * 5]
    passages = Passages(lexigraft.prepare([{"text": text} for text in texts], tmp_path / "corpus", min_count=1))
    counts = passages.count_words(passages.corpus.types, np.arange(3))
    # Love has 17 uses, of which 12 lie outside its richest document, where an even spread would put 12.75.
    expected = {"love": 12 / 12.75, "war": 10 / 11.25, "helena": 0.1}
    assert dict(zip(counts.names, _dispersion(passages, counts))) == pytest.approx(expected)


def test_copies_of_a_document_do_not_narrow_an_interval(run):
    def width(records):
        found = lexigraft.score(
            run, SEEDS, corpus=pandas.DataFrame(records)[["text", "side"]], by="side", method="cosine"
        )
        return found.groups[0]["high"] - found.groups[0]["low"]

    assert width(documents(60, 5) * 9) == pytest.approx(width(documents(60, 5)), rel=0.05)
