import json
import signal
import subprocess
import sys
import time
from unittest.mock import Mock

import pytest
from synthetic import QUICK, QUICK_TREES, flags

import lexigraft
from lexigraft.io.checkpoints import write_checkpoint
from lexigraft.training.callbacks.saving import Saving

MODELS = [
    ("skipgram", QUICK | {"model.threads": 2}),
    ("struct2seq", QUICK_TREES | {"model.teacher_forcing": 0.5}),
    ("struct2seq-attention", QUICK_TREES | {"model.contrastive_weight": 1, "data.batch_size": 48}),
]


def outcome(run):
    epochs = json.loads((run / "metrics.json").read_text())["epochs"]
    return (run / "vectors.bin").read_bytes(), [{**epoch, "seconds": 0} for epoch in epochs]


@pytest.mark.parametrize(("config", "options"), MODELS, ids=[name for name, _ in MODELS])
def test_a_run_stopped_anywhere_ends_with_the_same_bytes_and_history(
    parsed_corpus, tmp_path, monkeypatch, config, options
):
    def train(name, **more):
        lexigraft.train(parsed_corpus, tmp_path / name, config=config, options=options, deterministic=True, **more)

    train("whole")
    steps = outcome(tmp_path / "whole")[1][0]["step"]
    stops = [0, 5, steps - 2, steps - 1, steps, 2 * steps - 1]
    monkeypatch.setattr(
        Saving,
        "on_train_batch_start",
        lambda _, trainer, *rest: trainer.global_step in stops and signal.raise_signal(signal.SIGINT),
    )
    for _ in stops:
        with pytest.raises(lexigraft.Interrupted):
            train("stopped", resume=True)
    train("stopped", resume=True)
    assert outcome(tmp_path / "stopped") == outcome(tmp_path / "whole")
    stops.clear()
    train("other", seed=1)
    assert outcome(tmp_path / "other")[0] != outcome(tmp_path / "whole")[0]


@pytest.mark.slow
def test_sigterm_saves_and_sigkill_loses_nothing(corpus, tmp_path):
    options = MODELS[0][1] | {"trainer.max_epochs": 12}
    command = [
        sys.executable,
        "-m",
        "lexigraft",
        "train",
        corpus.path,
        "--out",
        tmp_path / "run",
        "--deterministic",
        "--resume",
    ]
    checkpoint = tmp_path / "run" / "checkpoints" / "last.ckpt"
    for number, status in ((signal.SIGTERM, 143), (signal.SIGKILL, -9)):
        before = checkpoint.exists() and checkpoint.stat().st_mtime_ns
        with subprocess.Popen([*command, *flags(options)], stderr=subprocess.PIPE, text=True) as process:
            while process.poll() is None and before == (checkpoint.exists() and checkpoint.stat().st_mtime_ns):
                time.sleep(0.005)
            process.send_signal(number)
            assert "Traceback" not in process.communicate()[1]
        assert process.returncode == status
    lexigraft.train(corpus, tmp_path / "run", resume=True)
    lexigraft.train(corpus, tmp_path / "whole", options=options, deterministic=True)
    assert outcome(tmp_path / "run") == outcome(tmp_path / "whole")


@pytest.mark.parametrize(("dim", "saves"), [(20, 3), (2000, 1)])
def test_large_weights_are_not_saved_after_epochs_that_took_no_time(corpus, tmp_path, monkeypatch, dim, saves):
    monkeypatch.setattr("lexigraft.training.callbacks.saving.monotonic", lambda: 0.0)
    monkeypatch.setattr("lexigraft.training.trainer.write_checkpoint", written := Mock(wraps=write_checkpoint))
    lexigraft.train(corpus, tmp_path, options=QUICK | {"model.dim": dim, "trainer.max_epochs": 3})
    assert written.call_count == saves
