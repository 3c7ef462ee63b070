"""Replicates: what they are trained on, how they are kept, and what `axis` and `neighbors` make of them."""

import csv
import json
import os
import pickle
import shutil
from pathlib import Path
from threading import Event

import numpy as np
import pandas
import pytest
import yaml
from matplotlib.figure import Figure
from scipy import stats
from synthetic import QUICK, TOPICS, topic_contrast, topic_sentences

import lexigraft
from lexigraft import LexigraftError
from lexigraft.analysis.replicates import training
from lexigraft.analysis.replicates.replicates import Replicates
from lexigraft.analysis.replicates.resampling import build_resampling
from lexigraft.analysis.replicates.storage import Storage
from lexigraft.cli.main import main
from lexigraft.report.word_plots import Dot, dot_chart
from lexigraft.runs.recipe import load_recipe

A, B = TOPICS[:2]
POLES = (A[:3], B[:3])
DOCUMENTS, SPEAKERS = 40, 8


def write_table(path, documents=DOCUMENTS, speakers=SPEAKERS):
    """Write speeches on four topics. Only the first has `rare`, and only the first speaker joins `quirk` with A."""
    with open(path, "w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["text", "speaker", "party"])
        for number in range(documents):
            sentences = topic_sentences(40, number)
            for sentence in sentences[0 if number % SPEAKERS < 3 else 1 :: 4]:
                sentence.insert(1, "quirk")
            if number == 0:
                for sentence in sentences[::4]:
                    sentence.insert(1, "rare")
            table.writerow(["\n".join(map(" ".join, sentences)), f"s{number % speakers}", number % 2])
    return path


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    lexigraft.train(write_table(folder / "speeches.csv"), folder / "run", options=QUICK)
    return folder


@pytest.fixture
def run(project, tmp_path):
    """A copy of the run, beside a copy of its text."""
    return lexigraft.Run(shutil.copytree(project, tmp_path / "project") / "run")


@pytest.fixture
def trained(monkeypatch):
    """The seed of each replicate that the test trains."""
    seeds, train = [], training.train_replicate

    def counting(corpus, sentences, recipe, seed, stop):
        seeds.append(seed)
        return train(corpus, sentences, recipe, seed, stop)

    monkeypatch.setattr(training, "train_replicate", counting)
    return seeds


def place(run, words=A[5], **options):
    return lexigraft.axis(run, poles=POLES, words=words, **{"replicates": 3} | options)


def stored(run):
    return sorted(run.folder.replicates.rglob("*.npy"))


def replicates_of(run, count):
    replicates = Replicates(run, count, None, "")
    return [replicates.vectors.with_matrix(matrix) for matrix in replicates.matrices()]


def test_an_interval_is_students_t_times_the_spread_of_the_replicates(run):
    (found,) = place(run, TOPICS[2][0], replicates=6)
    positions = [place(each, TOPICS[2][0], replicates=0)[0]["position"] for each in replicates_of(run, 6)]
    margin = stats.t.ppf(0.975, 5) * np.std(positions, ddof=1) * (DOCUMENTS / (DOCUMENTS - 1)) ** 0.5
    assert found["position"] == place(run.text_vectors, TOPICS[2][0], replicates=0)[0]["position"]
    assert found["position"] - found["low"] == pytest.approx(margin, rel=1e-3)
    assert found["high"] - found["position"] == pytest.approx(margin, rel=1e-3)


def test_the_effect_sizes_interval_is_from_its_spread_in_the_replicates(run):
    lists = {"words": [*A[5:8], B[9]], "against": [*B[5:8], TOPICS[2][0]]}
    found = place(run, **lists, replicates=6).association
    sizes = [place(each, **lists, replicates=0).association["effect_size"] for each in replicates_of(run, 6)]
    margin = stats.t.ppf(0.975, 5) * np.std(sizes, ddof=1) * (DOCUMENTS / (DOCUMENTS - 1)) ** 0.5
    assert found["effect_size"] - found["low"] == pytest.approx(margin, rel=1e-3)


def test_a_use_that_depends_on_the_speaker_is_less_certain_with_speakers_as_units(run):
    (by_document,), (by_speaker,) = (place(run, "quirk", replicates=12, unit=unit) for unit in (None, "Speaker"))
    assert by_speaker["high"] - by_speaker["low"] > 1.5 * (by_document["high"] - by_document["low"])


def test_a_resample_takes_whole_units_as_often_as_there_are_units(run):
    corpus = run.corpus
    resampling = build_resampling(corpus, run.recipe, "speaker")
    times = np.bincount(resampling.draw(0, 1), minlength=len(corpus))
    trained_on = np.setdiff1d(corpus.split("train").sentences(), corpus.repeats)
    speakers = (np.searchsorted(corpus.documents.first_sentences(), trained_on, "right") - 1) % SPEAKERS
    of_each = [set(times[trained_on[speakers == speaker]]) for speaker in range(SPEAKERS)]
    assert [len(each) for each in of_each] == [1] * SPEAKERS
    assert sum(min(each) for each in of_each) == SPEAKERS
    assert not times[corpus.split("validation").sentences()].any()


def test_a_resample_of_every_sentence_has_the_corpus_counts_with_those_inside_terms(write):
    text = write("t.txt", "a heart attack hurts\nthe heart beats\nan attack of acute heart attack came\n" * 6)
    terms = write("terms.csv", "term,synonym\nheart attack,infarct\nacute heart attack,infarct\n")
    corpus = lexigraft.prepare(text, text.with_name("corpus"), lexicon=[terms])
    assert "acute_heart_attack" in corpus.words
    assert training.Resample(corpus, np.arange(len(corpus))[::-1]).counts.tolist() == corpus.counts.tolist()


@pytest.mark.parametrize(
    "changes",
    [
        {"model.vectors": "sum", "data.keep_unknown": True},
        {"model.objective": "cbow", "trainer.max_epochs": 6},
        {"model.subwords": True, "data.window_sampling": "pair"},
        {"data.contexts": "dependency", "trainer.max_epochs": 6},
    ],
)
def test_a_replicate_of_the_whole_text_learns_what_the_run_does(changes, corpus, parsed_corpus, tmp_path):
    text = parsed_corpus if "data.contexts" in changes else corpus
    run = lexigraft.Run(lexigraft.train(text, tmp_path / "run", options=QUICK | changes))
    own = Replicates(run, 2, None, "").vectors
    again = own.with_matrix(training.train_replicate(text, text.split("train").sentences(), run.recipe, 1, Event()))
    assert topic_contrast(again) == pytest.approx(topic_contrast(own), rel=0.15)
    assert again.norms().mean() == pytest.approx(own.norms().mean(), rel=0.1)


def test_they_are_trained_once_and_grow_by_only_the_missing_ones(run, trained):
    first = place(run)
    assert place(run.path) == first
    lexigraft.neighbors(run, A[0], replicates=2, unit="none")
    assert len(trained) == 3
    place(run, replicates=5)
    assert len(set(trained)) == len(trained) == 5
    assert place(run) == first


def test_they_do_not_depend_on_the_number_of_threads_or_on_growing(run, monkeypatch):
    monkeypatch.setattr("lexigraft.cores.usable_cores", lambda: 3)
    place(run, replicates=2)
    grown = place(run, replicates=4)
    shutil.rmtree(run.folder.replicates)
    monkeypatch.setattr("lexigraft.cores.usable_cores", lambda: 1)
    assert place(run, replicates=4) == grown


def test_an_interruption_keeps_those_that_were_done(run, trained, monkeypatch):
    write = Storage.write

    def interrupted(*arguments):
        if len(stored(run)) == 2:
            raise KeyboardInterrupt
        write(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Storage, "write", interrupted)
        place(run, replicates=5)
    trained.clear()
    place(run, replicates=5)
    assert len(trained) == 3


@pytest.mark.parametrize("kept", [0, 200])
def test_a_damaged_one_is_trained_again(run, kept):
    whole = place(run)
    os.truncate(stored(run)[1], kept)
    assert place(run) == whole


def test_a_mistyped_word_is_refused_before_any_training(run, trained):
    with pytest.raises(LexigraftError, match="no vector"):
        place(run, "unheard")
    assert trained == []


def test_they_follow_an_edited_text_and_leave_nothing_of_the_old_one(run, warned):
    place(run, unit="speaker")
    before, table = stored(run), run.path.with_name("speeches.csv")
    table.write_text(table.read_text().replace(A[5], "renamed"))
    found = place(run, "renamed")
    assert found[0]["low"] > 0
    assert "has changed" in warned[0]
    assert "edited" in found.methods
    assert not any(file.exists() for file in before)


def test_an_edited_column_renews_only_the_replicates_that_use_it(run, trained):
    for unit in (None, "speaker"):
        place(run, unit=unit)
    write_table(run.path.with_name("speeches.csv"), speakers=10)
    place(run)
    assert len(trained) == 6
    assert "10 values of speaker" in place(run, unit="speaker").methods
    assert len(trained) == 9
    assert len(stored(run)) == 6


def test_a_run_that_was_sent_without_its_text_gives_the_same_intervals(run, tmp_path):
    found = place(run)
    identity = json.loads((run.path / "run.json").read_text())
    identity["text"] |= {"paths": ["gone.csv"], "given": ["gone.csv"], "corpus": str(tmp_path / "gone")}
    (run.path / "run.json").write_text(json.dumps(identity))
    assert place(run.path) == found
    with pytest.raises(LexigraftError, match="its text is gone"):
        place(run.path, replicates=4)


def test_a_read_only_run_keeps_further_ones_in_the_cache(run, trained, monkeypatch):
    place(run, replicates=2)
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: access(path, mode) and str(run) not in str(path))
    assert place(run, replicates=4) == place(run, replicates=4)
    assert len(trained) == 4
    assert len(stored(run)) == 2


@pytest.mark.skipif(os.name != "posix", reason="Modes are POSIX's.")
@pytest.mark.parametrize("closed_later", [False, True])
def test_they_are_as_private_as_the_text(run, closed_later):
    if closed_later:
        place(run)
    run.path.with_name("speeches.csv").chmod(0o600)
    lexigraft.neighbors(run, A[0], replicates=3)
    files = [run.folder.replicates, *run.folder.replicates.rglob("*")]
    assert len(files) > 3
    assert [file for file in files if file.stat().st_mode & 0o077] == []


def test_they_go_when_the_run_is_replaced(run):
    place(run)
    lexigraft.train(run.path.with_name("speeches.csv"), run.path, options=QUICK, overwrite=True)
    assert not run.folder.replicates.exists()


def test_a_word_that_a_resample_lacks_is_left_out_of_it_and_named(run, warned):
    place(run, "rare", replicates=12)
    present = [each["rare"].any() for each in replicates_of(run, 12)]
    assert 0 < sum(present) < 12
    assert "too rare" in warned[0]
    assert max(each.share for each in lexigraft.neighbors(run, "rare", topn=50, replicates=12)["rare"]) == np.mean(
        present
    )


def test_a_value_that_most_replicates_lack_has_no_interval(run):
    values = np.array([[1, 1, np.nan], [2, 3, np.nan], [np.nan, 5, np.nan], *[[np.nan] * 3] * 3])
    margins = Replicates(run, 6, None, "").margins(values)
    assert np.isnan(margins).tolist() == [True, False, True]
    assert margins[1] == pytest.approx(stats.t.ppf(0.975, 2) * 2 * (DOCUMENTS / (DOCUMENTS - 1)) ** 0.5, rel=1e-3)


def test_one_long_text_is_resampled_in_stretches(tmp_path, warned):
    lexigraft.train(
        write_table(tmp_path / "t.csv", documents=3), tmp_path / "run", options=QUICK | {"corpus.min_count": 2}
    )
    assert "20 stretches of consecutive sentences" in place(tmp_path / "run").methods
    assert any("fewer than 5 documents" in each for each in warned)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unit": "party"}, "fewer than 5 values of party"),
        ({"unit": "author"}, "no column 'author'"),
        ({"replicates": 1}, "at least 2"),
        ({"replicates": -3}, "at least 2"),
        ({"replicates": 2.5}, "a number"),
        ({"replicates": 3, "table": "input"}, "cannot go with"),
    ],
)
def test_bad_options_are_refused(run, options, message):
    with pytest.raises(LexigraftError, match=message):
        lexigraft.neighbors(run, A[0], **options)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"data.synonym_ratio": 0.2}, "a lexicon took part"),
        ({"model.pretrained": "other.bin"}, "started from other vectors"),
        ({"corpus.format": "pairs"}, "word pairs"),
        ({"trainer.max_steps": 5}, "max_steps"),
        ({"checkpoint.select": "val_loss"}, "chose its epoch"),
        (None, "only skip-gram and CBOW"),
    ],
)
def test_a_run_whose_training_cannot_be_repeated_is_refused(run, changes, cause):
    recipe = load_recipe(run.folder.config, changes) if changes else load_recipe("struct2seq")
    run.folder.config.write_text(yaml.safe_dump(recipe.stored()))
    with pytest.raises(LexigraftError, match=f"{cause}.*--replicates 0"):
        lexigraft.axis(run.path, poles=POLES, words=A[5])


def test_a_lexicon_has_no_part_in_the_answers(run, write, tmp_path):
    glossary = write("glossary.csv", f"term,synonym\n{A[0]},{B[0]}\n")
    options = QUICK | {"specialize": [{"method": "retrofit", "lexicon": [str(glossary)]}]}
    returned = lexigraft.train(run.path.with_name("speeches.csv"), tmp_path / "steps", options=options)
    own = lexigraft.Run(returned).text_vectors
    assert place(returned)[0]["position"] == place(own, replicates=0)[0]["position"]
    assert lexigraft.neighbors(returned, A[0], replicates=3)[A[0]] == own.most_similar(A[0])
    assert own.most_similar(A[0]) != returned.most_similar(A[0])


@pytest.mark.parametrize("query", [{"positive": [A[0]]}, {"positive": [A[0], B[0]], "negative": [A[1]]}])
def test_a_neighbours_share_and_interval_are_those_of_the_replicates(run, query):
    asked = query if "negative" in query else {"words": A[0]}
    (found,) = lexigraft.neighbors(run, **asked, topn=5, replicates=6).values()
    ranked = [each.most_similar(**query, topn=200) for each in replicates_of(run, 6)]
    for each in found:
        cosines = [dict(own)[each[0]] for own in ranked]
        margin = stats.t.ppf(0.975, 5) * np.std(cosines, ddof=1) * (DOCUMENTS / (DOCUMENTS - 1)) ** 0.5
        assert each.share == np.mean([each[0] in dict(own[:5]) for own in ranked])
        assert each.low == pytest.approx(min(each[1], np.mean(cosines) - margin), abs=1e-4)
        assert each.high == pytest.approx(min(1, max(each[1], np.mean(cosines) + margin)), abs=1e-4)


def test_a_guessed_vector_has_no_interval(run, warned):
    found = lexigraft.neighbors(run, [A[0], "zbakk"], replicates=3)
    assert found["zbakk"][0].share is None
    assert found[A[0]][0].share is not None
    assert "no intervals: zbakk" in warned[-1]


def test_neighbours_become_a_frame_a_figure_and_a_paragraph(run):
    found = pickle.loads(pickle.dumps(lexigraft.neighbors(run, A[:2], topn=3, replicates=3, unit="speaker")))
    frame = found.to_frame()
    assert list(frame.columns) == ["word", "rank", "neighbor", "cosine", "lexicon_only", "low", "high", "share"]
    assert list(frame.share[3:]) == [each.share for each in found[A[1]]]
    assert len(found.plot(Figure().add_subplot()).get_yticklabels()) == 6
    assert "3 bootstrap samples of the 8 values of speaker" in found.methods
    assert f"lexigraft {lexigraft.__version__}, with the random seed 0" in found.methods
    assert "Antoniak and Mimno (2018)" in found.methods


def test_plain_neighbours_have_no_intervals_and_train_nothing(run):
    found = lexigraft.neighbors(run, A[0], forms_apart=True)
    assert "share" not in found.to_frame()
    assert "bootstrap" not in found.methods
    assert not run.folder.replicates.exists()


def test_the_command_prints_intervals_and_shares(run, capsys):
    assert main(["neighbors", str(run), A[0], "--replicates", "3", "--topn", "4"]) == 0
    lines = capsys.readouterr().out.splitlines()
    (word, cosine), *_ = (first, *_) = lexigraft.neighbors(run, A[0], replicates=3, topn=4)[A[0]]
    assert lines[2].split() == [f"{cosine:.3f}", f"[{first.low:.3f},", f"{first.high:.3f}]", f"{first.share:.0%}", word]
    assert lines[-1].endswith("of these 4.")


def test_a_word_that_is_used_ten_times_rests_on_at_most_ten_units(run):
    values, row = np.arange(12.0)[:, None], run.vectors.row_of("rare")
    assert run.corpus.counts[row] == 10
    (margin,) = Replicates(run, 12, None, "").margins(values, [row])
    assert margin == pytest.approx(stats.t.ppf(0.975, 9) * values.std(ddof=1) * (10 / 9) ** 0.5)


def test_a_note_names_the_columns_that_could_be_units(run, caplog):
    with caplog.at_level("INFO", "lexigraft"):
        place(run)
    assert "that share a value of speaker are not independent" in caplog.text


def test_a_run_on_a_dataframe_takes_its_text_again_once(project, write, tmp_path):
    frame = pandas.read_csv(project / "speeches.csv")
    terms = write("terms.csv", "term,synonym\n" + "".join(f"{word} quirk,{A[9]}\n" for word in B))
    run = lexigraft.train(frame, tmp_path / "run", options=QUICK | {"data.lexicon": terms})
    with pytest.raises(LexigraftError, match="passed from memory.*corpus="):
        place(run)
    with pytest.raises(LexigraftError, match="not the text"):
        place(run, corpus=frame[:30])
    term = next(word for word in run.words if "_" in word)
    found = place(run, term, corpus=frame, unit="speaker")
    assert "edited" not in found.methods
    assert place(run, term, unit="speaker") == found


def test_an_early_run_whose_lexicon_is_gone_still_lists_neighbours(tmp_path):
    run = lexigraft.Run(shutil.copytree(Path(__file__).parents[1] / "fixtures" / "v1" / "run", tmp_path / "run"))
    assert "lexicon.txt" in lexigraft.neighbors(run, run.vectors.words[0]).methods


def test_all_copies_of_a_sentence_are_drawn_together(run, tmp_path):
    texts = [" ".join(words) for words in topic_sentences(60)]
    corpus = lexigraft.prepare([{"text": text} for text in texts + texts[:1] * 9], tmp_path / "copies", min_count=1)
    units = build_resampling(corpus, run.recipe, None)
    copies = [0, *range(60, 69)]
    assert {int(np.isin(units.draw(0, number), copies).sum()) % 10 for number in range(20)} == {0}
    assert "all copies of a repeated sentence" in units.description


def test_axis_writes_its_figure(run, tmp_path):
    line = ["axis", str(run.path), "--poles", A[0], B[0], "--words", A[4], "--replicates", "0"]
    assert main([*line, "--figure", str(tmp_path / "a.svg")]) == 0
    assert f">{A[4]}</text>" in (tmp_path / "a.svg").read_text()


def test_a_dot_with_no_interval_says_so():
    dots = {"": [Dot("common", 0.5, 0.4, 0.6), Dot("rare", 0.7, None, None)]}
    ax = dot_chart(dots, "cosine", Figure().add_subplot(), has_intervals=True)
    assert [(text.get_text(), text.xy) for text in ax.texts] == [("too rare for an interval", (0.7, 1))]
