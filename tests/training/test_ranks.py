"""Two real CPU ranks: one model under Lightning's own launcher, and one under torchrun."""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import rank_options
import rank_overlap
import yaml
from synthetic import QUICK, QUICK_TREES, topic_contrast

import lexigraft


def torchrun():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return [
            "-m",
            "torch.distributed.run",
            "--nproc-per-node=2",
            "--master-addr=127.0.0.1",
            f"--master-port={free.getsockname()[1]}",
        ]


@pytest.mark.parametrize(
    ("config", "options", "launcher"),
    [("skipgram", QUICK, list), ("struct2seq-attention", QUICK_TREES, torchrun)],
    ids=["skipgram", "struct2seq"],
)
@pytest.mark.slow
def test_ranks_get_disjoint_data_and_end_with_equal_weights(
    parsed_corpus, benchmark_file, tmp_path, config, options, launcher
):
    probe = {"class_path": "rank_probe.RankProbe", "init_args": {"folder": str(tmp_path)}}
    recipe = options | {
        "extends": config,
        "trainer.max_epochs": 8,
        "trainer.callbacks": [probe],
        "checkpoint.select": "val_loss",
    }
    recipe |= {"evaluation.tasks": ["similarity"], "evaluation.similarity": str(benchmark_file)}
    (tmp_path / "r.yaml").write_text(yaml.safe_dump(recipe))
    arguments = [
        "train",
        parsed_corpus.path,
        "--config",
        tmp_path / "r.yaml",
        "--out",
        tmp_path / "run",
        "--trainer.devices",
        "2",
    ]
    # Both launchers are inside a SLURM job of one task.
    job = {"SLURM_NTASKS": "1", "SLURM_PROCID": "0", "SLURM_LOCALID": "0", "SLURM_JOB_ID": "7", "SLURM_JOB_NAME": "job"}
    environment = os.environ | job | {"PYTHONPATH": str(Path(__file__).parents[1])}
    done = subprocess.run(
        [sys.executable, *launcher(), "-m", "lexigraft", *arguments],
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    first, second = (json.loads((tmp_path / f"rank{rank}.json").read_text()) for rank in (0, 1))
    assert first["weights"] == second["weights"]
    assert len(first["batches"]) == len(second["batches"])
    assert not set(first["batches"]) & set(second["batches"])
    assert done.stderr.count("Epoch 1/8") == done.stdout.count("The intervals, the other scores") == 1
    assert topic_contrast(lexigraft.load_vectors(tmp_path / "run")) > 0.5


@pytest.mark.slow
@pytest.mark.parametrize(("strategy", "launcher"), [("ddp", torchrun), ("ddp_fork", list)])
def test_every_option_that_changes_the_exchange_trains(parsed_corpus, glossary, tmp_path, strategy, launcher):
    command = [sys.executable, *launcher(), rank_options.__file__, parsed_corpus.path, glossary, tmp_path, strategy]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    assert set(re.findall("still in a process group: (True|False)", done.stdout)) == {"False"}
    for name in rank_options.CASES:
        first, second = (json.loads((tmp_path / name / f"rank{rank}.json").read_text()) for rank in (0, 1))
        assert first["weights"] == second["weights"], name
        assert len(lexigraft.load_vectors(tmp_path / name / "run")) == 120


@pytest.fixture(scope="module")
def overlapped(tmp_path_factory):
    out = tmp_path_factory.mktemp("overlapped")
    subprocess.run([sys.executable, rank_overlap.__file__, out], check=True, timeout=300)
    return [json.loads((out / f"rank{rank}.json").read_text()) for rank in (0, 1)]


@pytest.mark.parametrize(("every", "received"), [("1", [0, 1, 2, 3, 4, 6]), ("2", [0, 0, 2, 2, 4, 6])])
@pytest.mark.parametrize("rank", [0, 1])
def test_an_overlapped_exchange_arrives_one_step_late_and_loses_nothing(overlapped, rank, every, received):
    unrelated, agreeing = zip(*overlapped[rank][every]["tables"])
    assert [row[rank] for row in unrelated] == [1, 2, 3, 4, 5, 6]
    assert [row[1 - rank] for row in unrelated] == received
    assert list(agreeing) == [[step, step] for step in range(1, 7)]


def test_hardly_trained_rows_wait_for_the_eighth_overlapped_exchange(overlapped):
    first, second = (each["partial"] for each in overlapped)
    assert [table[0][1] for table in first["tables"]] == pytest.approx([0] * 8 + [8, 8, 11], abs=0.01)
    assert first["may_save"] == second["may_save"] == [9, 11]
    assert first["tables"][-1] == second["tables"][-1]
