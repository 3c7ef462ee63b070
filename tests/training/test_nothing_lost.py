"""A failure costs nothing that was there before, and nothing stale or damaged is trusted."""

import itertools
import json
import os
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic import QUICK, TOPICS, random_vectors, topic_contrast, topic_sentences

import lexigraft
from lexigraft import Interrupted, LexigraftError
from lexigraft.io.checkpoints import read_checkpoint, write_checkpoint
from lexigraft.training.recorder import RunRecorder

BRIEF = QUICK | {"trainer.max_epochs": 1, "trainer.limit_train_batches": 2}


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {
        path: path.read_bytes() for path in files if not any(part[0] == "." for part in path.relative_to(folder).parts)
    }


@pytest.fixture
def run(corpus, tmp_path):
    lexigraft.train(corpus, tmp_path / "run", options=BRIEF)
    (tmp_path / "run" / "notes.txt").write_text("mine")
    return tmp_path / "run"


def failures_at_each_write(monkeypatch, work):
    """Makes the first write fail, then the second, and so on until `work` needs no more."""
    replace = os.replace
    for failing in itertools.count():
        calls = itertools.count()

        def full_disk(source, target, failing=failing, calls=calls):
            if next(calls) == failing:
                raise OSError(28, "No space left on device")
            replace(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", full_disk)
            try:
                work()
                return
            except LexigraftError as error:
                assert "No space left" in str(error)
        yield failing


def test_a_failure_at_any_write_leaves_the_old_run_whole(corpus, run, monkeypatch):
    before = contents(run)
    failures = failures_at_each_write(
        monkeypatch, lambda: lexigraft.train(corpus, run, options=BRIEF, seed=1, overwrite=True)
    )
    whole = [contents(run) == before for _ in failures]
    assert len(whole) > 20
    assert all(whole)
    assert contents(run).keys() == before.keys()
    assert contents(run) != before
    assert not (run / ".replacement").exists()


def test_a_failure_at_any_write_leaves_the_old_corpus_whole(write, tmp_path, monkeypatch):
    folder = lexigraft.prepare(write("a.txt", "a b c\n" * 9), tmp_path / "corpus").path
    before, text = contents(folder), write("b.txt", "d e f\n" * 9)
    for _ in failures_at_each_write(monkeypatch, lambda: lexigraft.prepare(text, folder, overwrite=True)):
        assert contents(folder) == before
    assert lexigraft.Corpus(folder).words == ["d", "e", "f"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"checkpoint.select": "val_los"}, "Did you mean val_loss"), ({"model.learning_rate": 50}, "diverged")],
)
def test_a_refused_replacement_leaves_the_old_run(corpus, run, options, message, capsys):
    before = contents(run)
    with pytest.raises(LexigraftError, match=message):
        lexigraft.train(corpus, run, options=QUICK | options, overwrite=True)
    assert contents(run) == before
    assert not (run / ".replacement").exists()


def test_a_stopped_replacement_resumes(corpus, run, monkeypatch):
    def stop(*arguments):
        raise Interrupted("Stopped.", signal.SIGTERM)

    with monkeypatch.context() as patch, pytest.raises(Interrupted):
        patch.setattr(RunRecorder, "finish", stop)
        lexigraft.train(corpus, run, options=BRIEF | {"model.dim": 6}, overwrite=True)
    assert lexigraft.load_vectors(run).dim == 20
    assert lexigraft.train(corpus, run, resume=True).dim == lexigraft.load_vectors(run).dim == 6


@pytest.mark.parametrize("flag", ["resume", "overwrite"])
def test_files_that_are_not_ours_stay(corpus, write, tmp_path, flag):
    files = [write(f"out/{name}", "mine") for name in ("config.yaml", "notes/.x.partial", ".y.123.partial")]
    with pytest.raises(LexigraftError, match="config.yaml"):
        lexigraft.train(corpus, tmp_path / "out", options=BRIEF, **{flag: True})
    files[0] = files[0].rename(tmp_path / "out" / "mine.yaml")
    lexigraft.train(corpus, tmp_path / "out", options=BRIEF, **{flag: True})
    assert [file.read_text() for file in files] == ["mine"] * 3


def test_an_export_keeps_a_link_and_a_mode_and_clears_a_killed_ones_remains(write, tmp_path):
    real, link = write("real.txt", "old"), tmp_path / "link.txt"
    real.chmod(0o600)
    link.symlink_to(real)
    code = f"import os; from lexigraft.io.atomic import *\nwith replacing(Path({str(link)!r})): os._exit(0)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert len(os.listdir(tmp_path)) == 3
    lexigraft.export(random_vectors("a b"), link, overwrite=True)
    assert link.is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o600
    assert real.read_text().startswith("2 8")
    assert len(os.listdir(tmp_path)) == 2


def test_sigterm_ends_a_preparation_cleanly(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    command = [sys.executable, "-m", "lexigraft", "prepare", tmp_path / "pipe", "--out", tmp_path / "corpus"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process, open(tmp_path / "pipe", "w"):
        time.sleep(0.1)
        process.terminate()
        assert (process.communicate()[1], process.returncode) == ("Stopped.\n", 143)


def test_a_cut_shard_is_made_again(text_file, corpus, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("lexigraft.corpus.shard_merge.write_store", lambda *_: 1 / 0)
        lexigraft.prepare(text_file, tmp_path / "c")
    (shard,) = (tmp_path / "c").rglob("*.npz")
    shard.write_bytes(shard.read_bytes()[:500])
    assert lexigraft.prepare(text_file, tmp_path / "c").words == corpus.words


def test_damage_inside_a_checkpoint_or_a_corpus_is_refused(run, text_file, tmp_path):
    last = run / "checkpoints" / "last.ckpt"
    data, table = last.read_bytes(), read_checkpoint(last)["state_dict"]["inputs"][3].numpy().tobytes()
    last.write_bytes(data.replace(table, bytes(len(table))))
    with pytest.raises(LexigraftError, match="checksums"):
        lexigraft.load_vectors(last)
    words = lexigraft.prepare(text_file, tmp_path / "c", min_count=190).path / "vocabulary.tsv"
    words.write_text(words.read_text().partition("\n")[2])
    with pytest.raises(LexigraftError, match="damaged"):
        lexigraft.Corpus(tmp_path / "c")


def test_a_cached_corpus_is_known_by_its_content(write):
    text = write("t.txt", "a b\n" * 9)
    first, stamp = lexigraft.prepare(text), text.stat()
    text.write_text("c d\n" * 9)
    os.utime(text, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert (first.words, lexigraft.prepare(text).words) == (["a", "b"], ["c", "d"])


def test_pythons_own_data_does_not_fill_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LEXIGRAFT_CACHE", str(tmp_path / "cache"))
    lexigraft.train(topic_sentences(300), tmp_path / "run", options=BRIEF)
    assert not (tmp_path / "cache").exists()
    assert lexigraft.prepare(topic_sentences(300)).path == lexigraft.prepare(topic_sentences(300)).path


def test_a_study_follows_its_changed_files(corpus, write, tmp_path):
    right = "".join(f"{TOPICS[0][n]} {TOPICS[0][n + 1]} {TOPICS[1][n]}\n" for n in range(10, 20))
    questions, glossary = write("q.txt", right), write("g.txt", "zbak zcak\n")
    baseline = lexigraft.export(random_vectors(corpus.words), tmp_path / "b.bin")
    options = QUICK | {"data.synonym_ratio": 0.01, "data.lexicon": str(glossary)}
    plan = {
        "evaluation": {"tasks": ["synonyms"], "synonyms": [str(questions)]},
        "runs": [{"name": "run", "recipe": "skipgram", "options": options}],
        "baselines": [{"name": "given", "options": {"model": str(baseline)}}],
    }

    def scores():
        lexigraft.study(write("s.yaml", json.dumps(plan)), corpus, tmp_path / "study")
        rows = [line.split(",") for line in (tmp_path / "study" / "results.csv").read_text().splitlines()]
        return [float(row[rows[0].index("value")]) for row in rows[1:]]

    assert scores()[0] == 1 > scores()[1]
    (run,) = (tmp_path / "study" / "runs").iterdir()
    lexigraft.export(run, baseline, overwrite=True)
    write("q.txt", "".join(f"{a} {c} {b}\n" for a, b, c in map(str.split, right.splitlines())))
    write("g.txt", "zdak zfak\n")
    before = lexigraft.load_vectors(run).similarity("zdak", "zfak")
    assert scores() == [0, 0]
    assert lexigraft.load_vectors(run).similarity("zdak", "zfak") > before + 0.2


def test_a_run_resumes_from_another_folder(corpus, write, tmp_path, monkeypatch):
    monkeypatch.chdir(write("project/g.txt", "zbak zcak\n").parent)
    options = BRIEF | {"data.synonym_ratio": 0.01, "data.lexicon": "g.txt"}
    trained = lexigraft.train(corpus, "run", options=options)
    monkeypatch.chdir(tmp_path)
    for changes in ({}, {"data.lexicon": "project/g.txt"}):
        Path("project/run/vectors.bin").unlink()
        np.testing.assert_array_equal(
            lexigraft.train(corpus, "project/run", options=changes, resume=True).matrix, trained.matrix
        )


def test_resuming_on_another_number_of_devices_is_refused(corpus, run):
    last = run / "checkpoints" / "last.ckpt"
    checkpoint = read_checkpoint(last)
    checkpoint["lexigraft"]["ranks"] = 4
    write_checkpoint(checkpoint, last)
    (run / "vectors.bin").unlink()
    with pytest.raises(LexigraftError, match="began on 4 devices"):
        lexigraft.train(corpus, run, resume=True)


def test_a_checkpoint_serves_as_pretrained_vectors(corpus, run, tmp_path):
    options = BRIEF | {"model.pretrained": run / "checkpoints" / "last.ckpt", "model.learning_rate": 1e-9}
    started = lexigraft.train(corpus, tmp_path / "new", options=options)
    np.testing.assert_allclose(started.matrix, lexigraft.load_vectors(run).matrix, atol=1e-6)


def test_an_option_with_no_effect_is_named(corpus, tmp_path, warned):
    lexigraft.train(corpus, tmp_path, options=BRIEF | {"model.min_ngram": 2, "model.partition": 0.5})
    assert [message.split()[0] for message in warned] == ["model.partition", "model.min_ngram"]


@settings(max_examples=20)
@given(
    negatives=st.sampled_from([1, 5, 50, 100]),
    rate=st.sampled_from([0.02, 0.1, 0.24, 1, 5]),
    schedule=st.sampled_from(["linear", "constant"]),
    objective=st.sampled_from(["skipgram", "cbow"]),
    subwords=st.booleans(),
)
def test_any_settings_learn_or_stop(corpus, tmp_path_factory, negatives, rate, schedule, objective, subwords):
    model = {
        "negatives": negatives,
        "learning_rate": rate,
        "schedule": schedule,
        "objective": objective,
        "subwords": subwords,
    }
    out = tmp_path_factory.mktemp("run")
    try:
        assert topic_contrast(lexigraft.train(corpus, out, options=QUICK | {"model": model}, deterministic=True)) > 0.3
    except LexigraftError as error:
        assert rate >= 0.1
        assert "diverged" in str(error)
        assert not (out / "vectors.bin").exists()


def test_pretrained_vectors_are_known_by_their_content(corpus, tmp_path):
    files = [
        lexigraft.export(random_vectors(corpus.words, 20, seed), tmp_path / folder / "start.bin")
        for folder, seed in (("first", 0), ("copy", 0), ("other", 1))
    ]
    lexigraft.train(corpus, tmp_path / "run", options=BRIEF | {"model.pretrained": files[0]})
    lexigraft.train(corpus, tmp_path / "run", options={"model.pretrained": files[1]}, resume=True)
    with pytest.raises(LexigraftError, match="pretrained model has changed"):
        lexigraft.train(corpus, tmp_path / "run", options={"model.pretrained": files[2]}, resume=True)


def test_a_constant_rate_that_ruins_the_vectors_writes_none(corpus, tmp_path):
    with pytest.raises(LexigraftError, match="diverged"):
        lexigraft.train(corpus, tmp_path, options=QUICK | {"model.learning_rate": 1, "model.schedule": "constant"})
    assert not (tmp_path / "vectors.bin").exists()


def test_a_recipe_files_corpus_settings_act_as_the_flags_do(corpus, write, tmp_path):
    recipe = write("r.yaml", "extends: default\ncorpus: {min_count: 190}")
    by_file = lexigraft.train(corpus, tmp_path / "file", config=recipe, options=BRIEF)
    by_flag = lexigraft.train(corpus, tmp_path / "flag", options=BRIEF | {"corpus.min_count": 190})
    assert by_file.words == by_flag.words != corpus.words


def test_a_corpus_that_is_prepared_again_keeps_its_trees(parsed_corpus, tmp_path):
    again = lexigraft.prepare(parsed_corpus, tmp_path / "again")
    np.testing.assert_array_equal(again.columns["heads"], parsed_corpus.columns["heads"])


def test_a_query_follows_a_changed_matrix():
    vectors = lexigraft.Vectors(["a", "b", "c"], np.array([[1, 0], [1, 1], [-1, 0]], np.float32))
    assert vectors.most_similar("a", 1) == [("b", pytest.approx(0.5**0.5))]
    vectors.matrix[1] = 10, 0
    assert vectors.most_similar("a", 1) == [("b", pytest.approx(1))]


def test_the_final_analogy_sample_does_not_follow_the_machines_speed(corpus, write, tmp_path, monkeypatch):
    questions = np.random.default_rng(0).choice(corpus.words, (2500, 4))
    file = write("analogies.txt", ": all\n" + "".join(" ".join(each) + "\n" for each in questions))
    options = BRIEF | {"evaluation.tasks": ["analogies"], "evaluation.analogies": [str(file)]}
    finals = []
    for share in (0, 1000):
        monkeypatch.setattr("lexigraft.training.callbacks.evaluation._SHARE_OF_TRAINING", share)
        lexigraft.train(corpus, tmp_path / str(share), options=options, deterministic=True)
        rows = json.loads((tmp_path / str(share) / "metrics.json").read_text())["final"]
        finals.append([(row["value"], row["covered"]) for row in rows])
    assert finals[0] == finals[1]
    assert finals[0][0][1] >= 2000


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's list of mapped files")
@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_windows_gets_a_checkpoint_that_is_not_mapped(run, monkeypatch, platform):
    monkeypatch.setattr("lexigraft.io.checkpoints.sys", SimpleNamespace(platform=platform))
    checkpoint = read_checkpoint(run)
    assert (str(run) in Path("/proc/self/maps").read_text()) == (platform == "linux")
    assert checkpoint
