"""Each model with ModelCheckpoint, EarlyStopping, LearningRateMonitor and W&B, on one process and on two."""

import json
import subprocess
import sys

import plain_trainer
import pytest
from lightning_tools import wandb_records
from plain_trainer import MODELS, SCORE

import lexigraft


@pytest.fixture(scope="module", params=[1, pytest.param(2, marks=pytest.mark.slow)], ids=["one process", "two ranks"])
def out(request, parsed_corpus, benchmark_file, tmp_path_factory):
    arguments = [parsed_corpus.path, benchmark_file, tmp_path_factory.mktemp("plain"), str(request.param)]
    if request.param == 1:
        plain_trainer.train_each(*arguments)
    else:
        done = subprocess.run([sys.executable, plain_trainer.__file__, *arguments], capture_output=True, timeout=300)
        assert done.returncode == 0, done.stderr.decode()
    return arguments[2]


@pytest.mark.parametrize("model", MODELS)
def test_what_was_logged_is_read_back(out, model, benchmark_file):
    logged = wandb_records(out / model)

    def curve(name):
        return [point[name] for point in logged["history"] if name in point]

    assert [len(curve(name)) for name in (SCORE, "train_loss", "val_loss")] == [3, 3, 3]
    assert curve(SCORE)[-1] > 0.3
    assert len(curve("train_loss_step")) == len(curve("words_per_second")) >= 6
    # The rate is the first optimiser's. W&B keeps no order among a step's names.
    first = {"skipgram": "lr-_InPlace", "autograd": "lr-SparseAdam", "struct2seq": "lr-Adam"}[model]
    assert curve("learning_rate") == pytest.approx(curve(first))
    assert {"model.dim", "data.validation", "text.fingerprint"} <= set(logged["config"])
    best = lexigraft.evaluate(out / model / "best.ckpt", similarity=benchmark_file)[0].value
    assert best == pytest.approx(max(curve(SCORE)), abs=1e-6)
    assert len({json.loads(file.read_text())["weights"] for file in (out / model).glob("rank*.json")}) == 1
