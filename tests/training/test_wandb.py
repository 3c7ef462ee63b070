"""A W&B run that explains itself, and has each epoch once."""

import json
import shutil
import signal

import pytest
from lightning_tools import wandb_records
from synthetic import QUICK, flags

import lexigraft
from lexigraft.cli.main import main
from lexigraft.runs.recipe import load_recipe
from lexigraft.training.callbacks.history import History
from lexigraft.training.recorder import RunRecorder

SCORE = "similarity/topics/spearman_cosine"


@pytest.fixture
def scored(benchmark_file):
    return QUICK | {
        "evaluation.tasks": ["similarity"],
        "evaluation.similarity": benchmark_file,
        "wandb.mode": "offline",
    }


def set_logs_aside(run, name):
    """W&B names a log by the second, so the next would replace it."""
    (run / "wandb").rename(run / name)


def epochs_of(run, name):
    return [point["epoch"] for point in wandb_records(run)["history"] if name in point]


def test_the_summary_has_each_stage_and_the_config_the_inputs(corpus, glossary, scored, tmp_path):
    options = scored | {"graft": True, "graft.wordnet": "never", "data.lexicon": glossary, "wandb.artifact": True}
    options |= {"evaluation.tasks": ["similarity", "distances"], "evaluation.lexicon": glossary}
    lexigraft.train(corpus, tmp_path, options=options)
    logged, metrics = wandb_records(tmp_path), json.loads((tmp_path / "metrics.json").read_text())
    for stage in ("before_steps", "without_lexicons", "final"):
        row = next(row for row in metrics[stage] if (row["dataset"], row["metric"]) == ("topics", "spearman_cosine"))
        found = [logged["summary"][f"{stage}/{SCORE}{fact}"] for fact in ("", "/low", "/high", "/covered")]
        assert found == [row[fact] for fact in ("value", "low", "high", "covered")]
    assert logged["summary"]["verdict"].splitlines() == metrics["verdicts"]
    names = {name.partition(".")[0] for point in logged["history"] for name in point}
    assert {f"final/{SCORE}", "final/neighbours", "final/distances/violins", "train_loss_step"} <= names
    found = [logged["config"][name] for name in ("text.words", "text.fingerprint", "lexicons", "model.dim")]
    assert found == [corpus.word_count, corpus.fingerprint, ["glossary.txt"], 20]
    assert {"vectors.bin", "vocabulary.json"} <= set(logged["artifacts"])


def test_a_studys_runs_carry_their_entry_and_seed(corpus, write, tmp_path):
    entry = {"name": "plain", "recipe": "default", "options": QUICK | {"trainer.max_epochs": 1}}
    file = write("s.yaml", json.dumps({"seeds": [3], "runs": [entry], "evaluation": {"tasks": ["similarity"]}}))
    lexigraft.study(file, corpus, tmp_path / "out", options={"wandb.mode": "offline"})
    logged = wandb_records(tmp_path / "out")
    assert (logged["job_type"], logged["config"]["wandb.entry"], logged["config"]["seed"]) == ("plain", "plain", 3)
    assert "vectors.bin" not in logged["artifacts"]


def test_a_stop_at_an_epochs_end_loses_no_epoch(corpus, scored, tmp_path, monkeypatch):
    monkeypatch.setattr(History, "on_validation_end", lambda *_: signal.raise_signal(signal.SIGTERM), raising=False)
    for stop in range(2):
        with pytest.raises(lexigraft.Interrupted):
            lexigraft.train(corpus, tmp_path, options=scored, resume=True)
        set_logs_aside(tmp_path, f"logs{stop}")
    lexigraft.train(corpus, tmp_path, resume=True)
    assert epochs_of(tmp_path, "train_loss") == epochs_of(tmp_path, SCORE) == [0, 1]


def test_an_epoch_that_a_killed_run_repeats_is_logged_once(corpus, scored, tmp_path, monkeypatch):
    run, kept = tmp_path / "run", tmp_path / "first.ckpt"

    def die_with_the_first_checkpoint(callback, trainer, model):
        if trainer.current_epoch == 1:
            shutil.copy(run / "checkpoints" / "last.ckpt", kept)
        elif trainer.current_epoch == 2:
            shutil.copy(kept, run / "checkpoints" / "last.ckpt")
            raise MemoryError

    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(History, "on_train_epoch_start", die_with_the_first_checkpoint)
        lexigraft.train(corpus, run, options=scored | {"trainer.max_epochs": 3})
    set_logs_aside(run, "logs")
    lexigraft.train(corpus, run, resume=True)
    assert epochs_of(run, "train_loss") == epochs_of(run, SCORE) == [0, 1, 2]


def test_a_run_that_was_ended_early_trains_no_further(corpus, tmp_path, monkeypatch):
    arguments = {"monitor": "val_loss", "min_delta": 9, "patience": 1}
    stopping = {"class_path": "pytorch_lightning.callbacks.EarlyStopping", "init_args": arguments}
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(RunRecorder, "finish", lambda *_: 1 / 0)
        lexigraft.train(corpus, tmp_path, options=QUICK | {"trainer.max_epochs": 9, "trainer.callbacks": [stopping]})
    lexigraft.train(corpus, tmp_path, resume=True)
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert (metrics["finished"], len(metrics["epochs"])) == (True, 2)


def test_a_sweeps_null_unsets_an_option_or_is_refused(corpus, glossary, write, tmp_path, capsys):
    recipe = write("r.yaml", f"extends: default\ndata.lexicon: [{glossary}]\n")
    command = ["train", str(corpus.path), f"--config={recipe}", f"--out={tmp_path / 'run'}", *flags(QUICK)]
    assert main([*command, "--model.negatives=None"]) == 2
    assert "--model.negatives cannot be None" in capsys.readouterr().err
    assert main([*command, "--data.lexicon=None", "--seed=None"]) == 0
    assert load_recipe(tmp_path / "run" / "config.yaml").data.lexicon == []
