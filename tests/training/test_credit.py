"""A lexicon is credited only with what it did. Placebos get nothing."""

import json
import logging
import re

import numpy as np
import pytest
from scipy.stats import spearmanr
from synthetic import QUICK

import lexigraft
from lexigraft.cli.main import main
from lexigraft.resources.packaged import DEMO_TEXT

# Sets of six words that mean the same. The text shows that only faintly.
SETS = [[f"z{a}{b}{c}" for c in "klmnpr"] for a in "bcdfghjk" for b in "aeiou"]
WORDS = [word for own in SETS for word in own]
OPTIONS = QUICK | {"graft": True, "graft.spelling": 0, "model.dim": 40, "corpus.language": "xx"}


def sentences(signal):
    """Each word comes from its sentence's set with the probability `signal`, and otherwise from all."""
    generator = np.random.default_rng(0)
    for number in range(900):
        yield [generator.choice(SETS[number % len(SETS)] if generator.random() < signal else WORDS) for _ in range(8)]


def prepared(folder, signal):
    return lexigraft.prepare(sentences(signal), folder / "corpus", language="xx")


@pytest.fixture(scope="module")
def faint(tmp_path_factory):
    return prepared(tmp_path_factory.mktemp("faint"), 0.3)


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    return prepared(tmp_path_factory.mktemp("noise"), 0)


def lines(pairs):
    return "".join(",".join(map(str, pair)) + "\n" for pair in pairs)


def random_pairs(words, count):
    return np.random.default_rng(1).choice(words, (count, 2)).tolist()


BENCHMARK = [(own[at], own[at + 3], 1) for own in SETS for at in range(3)]
BENCHMARK += [(SETS[number - 1][at], own[at + 3], 0) for number, own in enumerate(SETS) for at in range(3)]
TRUE_LINKS = lines((own[at], own[at + 1]) for own in SETS for at in range(5))
WHOLE_SETS = lines(pair for own in SETS for pair in ((a, b) for a in own for b in own if a < b))


@pytest.fixture
def run_with(write, tmp_path):
    def run(corpus, **lexicons):
        files = [str(write(f"{name}.csv", content)) for name, content in lexicons.items()]
        scoring = {"evaluation.tasks": ["similarity"], "evaluation.similarity": write("pairs.csv", lines(BENCHMARK))}
        lexigraft.train(
            corpus, tmp_path / "run", options=OPTIONS | scoring | {"data.lexicon": files}, deterministic=True
        )
        return json.loads((tmp_path / "run" / "metrics.json").read_text())

    return run


def credited(metrics):
    return {row["lexicon"] for row in metrics["credit"] if row["low"] > 0}


def final(metrics, metric):
    return next(row for row in metrics["final"] if row["metric"] == metric)


def test_true_links_get_credit(faint, run_with):
    metrics = run_with(faint, true=TRUE_LINKS)
    assert credited(metrics) == {"true.csv"}
    assert metrics["verdicts"][0].startswith("true.csv moved 240 words. Now ")
    assert metrics["verdicts"][1].startswith("true.csv helped, beyond chance: pairs 0.")
    assert metrics["summary"][0].startswith("true.csv moved 240 words, and that helped.")


def test_random_links_get_none(faint, run_with):
    metrics = run_with(faint, random=lines(random_pairs(WORDS, 150)))
    assert (len(metrics["credit"]), credited(metrics)) == (2, set())
    assert "helped" not in " ".join(metrics["summary"] + metrics["verdicts"])


def test_random_links_do_not_collect_another_lexicons_gain(faint, run_with):
    metrics = run_with(faint, true=TRUE_LINKS, random=lines(random_pairs(WORDS, 30)))
    assert credited(metrics) == {"true.csv"}


@pytest.mark.slow
def test_random_links_get_none_beside_wordnet(write, tmp_path):
    corpus = lexigraft.prepare(DEMO_TEXT)
    placebo = write("random.csv", lines(random_pairs([word for word in corpus.words if word.isalpha()], 200)))
    options = {"model.dim": 100, "evaluation.tasks": ["similarity"]}
    lexigraft.train(
        corpus, tmp_path / "run", options=options | {"data.lexicon": [placebo, "wordnet"]}, deterministic=True
    )
    assert credited(json.loads((tmp_path / "run" / "metrics.json").read_text())) == {"wordnet"}
    verdict = "\n".join(lexigraft.Run(tmp_path / "run").metrics["verdicts"])
    assert "A check of WordNet on everyday words, and not on your field's: better, beyond chance" in verdict
    assert "helped" not in verdict


def test_listing_half_of_a_benchmark_gets_none(noise, run_with):
    metrics = run_with(noise, answers=lines(pair[:2] for pair in BENCHMARK[::2] if pair[2]))
    assert final(metrics, "spearman_cosine")["low"] > 0.2
    assert "a lexicon lists 60 of the 240 covered pairs" in final(metrics, "spearman_cosine")["note"]
    assert credited(metrics) == set()


def test_the_unlisted_score_is_scipys_on_the_other_pairs(faint, run_with, tmp_path):
    metrics = run_with(faint, answers=lines(pair[:2] for pair in BENCHMARK[:50]))
    vectors = lexigraft.load_vectors(tmp_path / "run")
    expected = spearmanr([vectors.similarity(a, b) for a, b, _ in BENCHMARK[50:]], [each[2] for each in BENCHMARK[50:]])
    assert final(metrics, "spearman_cosine_unlisted")["value"] == pytest.approx(expected[0], abs=1e-4)
    again = {row.metric: row.value for row in lexigraft.evaluate(tmp_path / "run", similarity=tmp_path / "pairs.csv")}
    assert again["spearman_cosine_unlisted"] == pytest.approx(expected[0], abs=1e-4)


def test_a_lexicon_is_compared_with_a_run_that_really_lacks_it(faint, run_with, tmp_path):
    (credit,) = (row for row in run_with(faint, true=TRUE_LINKS)["credit"] if row["dataset"] == "pairs")
    vectors = lexigraft.train(faint, tmp_path / "bare", options=OPTIONS, deterministic=True)
    expected = spearmanr([vectors.similarity(a, b) for a, b, _ in BENCHMARK], [each[2] for each in BENCHMARK])
    assert credit["without"] == pytest.approx(expected[0], abs=1e-4)


def test_on_noise_held_out_terms_come_back_at_chance(noise, run_with, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("lexigraft.suggestions.clues._SHARED_LETTERS", 0)  # The invented sets are spelt alike.
    chance = 1 - (1 - 5 / len(WORDS)) ** 10
    row = final(run_with(noise, sets=WHOLE_SETS), "held_out_in_nearest_10")
    assert row["low"] < chance
    caplog.set_level(logging.INFO, "lexigraft")
    lexigraft.suggest(tmp_path / "run", lexicon=tmp_path / "sets.csv")
    assert int(re.search(r"(\d+)% of those terms got one back", caplog.text)[1]) < 200 * chance


def test_every_score_has_three_stages(faint, run_with):
    metrics = run_with(faint, true=TRUE_LINKS)
    text, bare, last = (
        [row["metric"] for row in metrics[stage]] for stage in ("before_steps", "without_lexicons", "final")
    )
    assert text == bare == last


def test_too_little_to_tell_is_said(faint, write, tmp_path):
    lexigraft.train(faint, tmp_path / "run", options=OPTIONS | {"data.lexicon": write("few.csv", lines(SETS[:1]))})
    metrics = json.loads((tmp_path / "run" / "metrics.json").read_text())
    assert metrics["verdicts"][0].startswith("few.csv moved 6 words.")
    assert "cannot be judged without scored pairs" in metrics["verdicts"][1]


def test_a_lexicon_that_training_has_seen_gets_no_figure(faint, write, tmp_path):
    options = OPTIONS | {"data.lexicon": write("true.csv", TRUE_LINKS), "data.synonym_ratio": 0.1}
    lexigraft.train(faint, tmp_path / "run", options=options)
    metrics = json.loads((tmp_path / "run" / "metrics.json").read_text())
    assert metrics["credit"] == []
    assert "only a run without it can tell" in metrics["verdicts"][0]


def test_a_run_with_no_lexicon_says_which_could_be_had(tmp_path, capsys):
    corpus = lexigraft.prepare(sentences(0.3), tmp_path / "corpus", language="fi")
    assert main(["train", str(corpus.path), "--out", str(tmp_path / "run"), "--model.dim=8"]) == 0
    assert "wordnet:fi" in capsys.readouterr().out


def test_words_with_and_without_an_entry_are_judged_apart(faint, run_with):
    listed = {word for own in SETS[:20] for word in own}
    metrics = run_with(faint, half=lines((own[at], own[at + 1]) for own in SETS[:20] for at in range(5)))
    (effects,) = metrics["lexicon_effects"]
    (with_entry,), (without_entry,) = effects["with_entry"], effects["without_entry"]
    assert effects["share"] == pytest.approx(np.mean([word in listed for sentence in faint for word in sentence]))
    assert with_entry["items"] == sum({first, second} <= listed for first, second, _ in BENCHMARK)
    assert with_entry["items"] + without_entry["items"] == len(BENCHMARK)
    assert with_entry["low"] > 0
    assert without_entry["low"] < 0 < without_entry["high"]
    assert any(
        re.match(r"The 120 words with an entry in half.csv \(\d+% of the text\): better", each)
        for each in metrics["verdicts"]
    )


def test_hidden_entries_never_judge_the_whole_lexicon(faint, write, tmp_path):
    lexigraft.train(faint, tmp_path / "run", options=OPTIONS | {"data.lexicon": write("sets.csv", WHOLE_SETS)})
    verdicts = lexigraft.Run(tmp_path / "run").metrics["verdicts"]
    assert "with an entry in sets.csv (100.0% of the text) cannot be judged without scored pairs" in verdicts[1]
    assert verdicts[2].startswith("Words with no entry in sets.csv (0.0% of the text): ")
    assert not re.search("helped|did harm", " ".join(verdicts))
