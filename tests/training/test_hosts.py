"""Clusters, notebooks and W&B keep what is theirs."""

import json
import logging
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import torch
from lightning_tools import fitted, skipgram, struct2seq, trainer
from pytorch_lightning.plugins import MixedPrecision
from synthetic import QUICK, flags, topic_contrast

import lexigraft
from lexigraft import Interrupted, LexigraftError, cores
from lexigraft.cli.main import main
from lexigraft.runs.recipe import load_recipe
from lexigraft.training.trainer import make_trainer

JOB = {"SLURM_JOB_ID": "7", "SLURM_JOB_NAME": "job", "SLURM_PROCID": "0", "SLURM_LOCALID": "0", "SLURM_NODEID": "0"}
TORCHRUN = {"TORCHELASTIC_RUN_ID": "x", "WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2", "RANK": "1", "LOCAL_RANK": "1"}


def trainer_in(monkeypatch, environment, **options):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    return make_trainer(load_recipe("skipgram", {"trainer": {"accelerator": "cpu", **options}}), [])


@pytest.mark.parametrize(("tasks", "devices"), [("8", 1), ("8", 2), ("1", 2)])
def test_a_batch_jobs_only_process_starts_its_own_ranks(monkeypatch, tasks, devices):
    trainer = trainer_in(monkeypatch, JOB | {"SLURM_NTASKS": tasks}, devices=devices)
    assert trainer.world_size == devices


@pytest.mark.parametrize(
    "environment", [TORCHRUN, JOB | {"SLURM_NTASKS": "2", "SLURM_NTASKS_PER_NODE": "2", "SLURM_STEP_ID": "0"}]
)
def test_a_launchers_processes_must_all_be_ranks(monkeypatch, environment):
    with pytest.raises(LexigraftError, match="--trainer.devices 2"):
        trainer_in(monkeypatch, environment)


def test_the_time_that_ranks_wait_can_be_set(monkeypatch):
    assert trainer_in(monkeypatch, {}, devices=2, timeout_minutes=600).strategy._timeout.total_seconds() == 36_000


def test_sigusr1_saves(corpus, tmp_path, monkeypatch):
    step = lexigraft.SkipGram.training_step

    def signalled(model, batch, batch_idx):
        step(model, batch, batch_idx)
        os.kill(os.getpid(), signal.SIGUSR1)

    monkeypatch.setattr(lexigraft.SkipGram, "training_step", signalled)
    with pytest.raises(Interrupted, match="step 1"):
        lexigraft.train(corpus, tmp_path, options=QUICK)
    assert (tmp_path / "checkpoints" / "last.ckpt").is_file()


@pytest.mark.slow
def test_forked_ranks_give_vectors(corpus, tmp_path):
    options = QUICK | {"trainer.devices": 2, "trainer.strategy": "ddp_fork", "model.subwords": True}
    command = [sys.executable, "-m", "lexigraft", "train", corpus.path, "--out", tmp_path, *flags(options)]
    subprocess.run(command, check=True, timeout=300)
    assert topic_contrast(lexigraft.load_vectors(tmp_path)) > 0.5
    assert len(json.loads((tmp_path / "metrics.json").read_text())["epochs"]) == 2


def test_the_callers_wandb_run_is_logged_to_and_left_open(corpus, tmp_path):
    import wandb

    with wandb.init(mode="offline", dir=tmp_path) as own:
        lexigraft.train(corpus, tmp_path / "run", options=QUICK | {"wandb.mode": "offline"})
        assert wandb.run is own
        assert own.summary["train_loss"] > 0


def test_a_sweeps_command_lines_give_one_run_each(corpus, tmp_path, monkeypatch):
    import wandb

    started, init = [], wandb.init
    monkeypatch.setattr(wandb, "init", lambda **options: started.append(options) or init(**options))
    monkeypatch.setenv("WANDB_SWEEP_ID", "sweep")
    monkeypatch.setenv("WANDB_MODE", "offline")
    for trial, dim in (("one", 10), ("two", 12)):
        monkeypatch.setenv("WANDB_RUN_ID", trial)
        written = {
            "model.dim": float(dim),
            "model.partition": None,
            "deterministic": True,
            "resume": False,
            "seed": 1.0,
        }
        assert main(["train", str(corpus.path), f"--out={tmp_path}", *flags(QUICK | written)]) == 0
        recipe = load_recipe(tmp_path / trial / "config.yaml")
        assert (recipe.model.dim, recipe.model.partition, recipe.deterministic, recipe.seed) == (dim, None, True, 1)
    assert [(each["id"], each["resume"]) for each in started] == [("one", "allow"), ("two", "allow")]


def test_logging_is_left_to_the_application(corpus, tmp_path, capsys):
    lexigraft.train(corpus, tmp_path, options=QUICK)
    log = logging.getLogger("lexigraft")
    assert not log.handlers
    assert log.propagate
    assert capsys.readouterr() == ("", "")


@pytest.mark.slow
def test_ranks_that_are_stopped_wait_for_wandbs_upload(corpus, write, tmp_path):
    stop = {"class_path": "rank_probe.StopDuringSlowUpload", "init_args": {"marker": str(tmp_path / "uploaded")}}
    options = QUICK | {"extends": "default", "trainer.devices": 2, "trainer.callbacks": [stop], "wandb.mode": "offline"}
    command = ["train", corpus.path, "--out", tmp_path / "run", "--config", write("r.yaml", json.dumps(options))]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    done = subprocess.run([sys.executable, "-m", "lexigraft", *command], env=environment, timeout=300)
    assert done.returncode == 143
    assert (tmp_path / "uploaded").exists()
    assert (tmp_path / "run" / "checkpoints" / "last.ckpt").is_file()


BATCH_SCRIPT = JOB | {"SLURM_NTASKS": "4", "SLURM_NTASKS_PER_NODE": "4", "SLURM_CPUS_PER_TASK": "8"}


@pytest.mark.parametrize("step", [{}, {"SLURM_STEP_ID": "4294967291"}])
def test_a_batch_script_without_srun_starts_its_ranks_itself(monkeypatch, step):
    environment = trainer_in(monkeypatch, BATCH_SCRIPT | step, devices=4).strategy.cluster_environment
    assert not environment.creates_processes_externally


def test_several_nodes_without_srun_are_refused_at_once(monkeypatch):
    with pytest.raises(LexigraftError, match="Put srun before"):
        trainer_in(monkeypatch, BATCH_SCRIPT, devices=2, num_nodes=2)


@pytest.mark.parametrize(
    ("more", "threads"), [({}, 2), ({"SLURM_STEP_ID": "0", "LOCAL_RANK": "1"}, 2), ({"SLURM_STEP_ID": "0"}, 8)]
)
def test_ranks_divide_the_cores_of_a_task_that_they_share(monkeypatch, more, threads):
    monkeypatch.setattr(cores, "usable_cores", lambda: 8)
    monkeypatch.delenv("LOCAL_RANK", raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    for name, value in (BATCH_SCRIPT | more).items():
        monkeypatch.setenv(name, value)
    assert cores.threads_per_process(None, 4) == threads


def test_a_recipe_for_gpus_is_refused_before_a_lexicon_is_read(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 0)
    monkeypatch.setattr("lexigraft.lexicon.cache.LexiconCache.open", None)
    with pytest.raises(LexigraftError, match="finds no such GPU.*--trainer.accelerator cpu"):
        lexigraft.train(corpus, tmp_path, config="skipgram-multi-gpu")


def test_triton_gives_way_where_there_is_no_c_compiler(monkeypatch, warned):
    from lexigraft.kernels import engines

    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (9, 0))
    monkeypatch.setattr(engines, "find_spec", bool)
    monkeypatch.setenv("CC", "no-such-compiler")
    settings = engines.EngineSettings(None, 5, True, 0.05, None, 1, False, None)
    assert engines.choose_engine("triton", torch.device("cuda"), settings) == "torch"
    assert "no C compiler" in warned[0]


def salloc(name, task, nodes):
    """Return the variables of one of two tasks that srun starts from salloc's shell."""
    step = {"SLURM_STEP_ID": 0, "SLURM_NTASKS": 2, "SLURM_NNODES": nodes, "SLURM_NTASKS_PER_NODE": 2 // nodes}
    place = {"SLURM_PROCID": task, "SLURM_LOCALID": task * (nodes == 1), "SLURM_NODEID": task * (nodes == 2)}
    inherited = {"SLURM_JOB_NAME": name, "SLURM_PTY_PORT": 1, "SLURM_TASK_PID": os.getpid()}
    return JOB | {key: str(value) for key, value in (step | place | inherited).items()}


@pytest.fixture
def terminal(monkeypatch):
    """Return a function that gives every process this terminal. At first they have none."""

    def attach(name):
        monkeypatch.setattr(psutil.Process, "terminal", lambda process: name)

    attach(None)
    return attach


@pytest.mark.parametrize("name", ["interactive", "bash"])
@pytest.mark.parametrize("task", [0, 1])
@pytest.mark.parametrize("nodes", [1, 2])
def test_each_task_inside_salloc_has_its_own_rank(monkeypatch, terminal, name, task, nodes):
    made = trainer_in(monkeypatch, salloc(name, task, nodes), devices=2 // nodes, num_nodes=nodes)
    assert (made.global_rank, made.world_size) == (task, 2)
    assert made.strategy.cluster_environment.creates_processes_externally


@pytest.mark.parametrize("devices", [1, 2, 4])
def test_tasks_inside_salloc_must_match_the_trainer(monkeypatch, terminal, devices):
    with pytest.raises(LexigraftError, match="--trainer.devices 1 --trainer.num_nodes 2"):
        trainer_in(monkeypatch, salloc("interactive", 0, 2), devices=devices)


def test_a_command_in_sruns_own_shell_starts_its_ranks_itself(monkeypatch, terminal):
    terminal("/dev/pts/0")
    made = trainer_in(monkeypatch, salloc("bash", 0, 1), devices=2)
    assert not made.strategy.cluster_environment.creates_processes_externally


@pytest.mark.parametrize(
    ("variable", "requested", "threads"),
    [("1", None, 1), ("3,1", None, 3), ("64", None, 4), ("", None, 4), ("0", None, 4), ("many", None, 4), ("1", 6, 6)],
)
def test_omp_num_threads_limits_the_default_threads(monkeypatch, variable, requested, threads):
    monkeypatch.setattr(cores, "usable_cores", lambda: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", variable)
    assert cores.threads_per_process(requested, 2) == threads


def test_struct2seq_heeds_omp_num_threads(parsed_corpus, monkeypatch):
    monkeypatch.setattr(cores, "usable_cores", lambda: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(torch, "set_num_threads", (asked := []).append)
    model, _ = struct2seq(parsed_corpus)
    model.trainer = trainer()
    model.setup("fit")
    assert asked == [1]


def half_precision():
    """Return what Lightning builds for 16-mixed on CUDA. On a CPU it would switch to bfloat16."""
    return [MixedPrecision("16-mixed", "cpu", torch.amp.GradScaler("cpu", init_scale=4))]


@pytest.mark.parametrize("engine", ["numba", "torch"])
def test_the_fused_engines_refuse_a_gradient_scaler(corpus, engine):
    with pytest.raises(LexigraftError, match="16-mixed.*Use 32-true or bf16-mixed"):
        fitted(*skipgram(corpus, engine=engine), plugins=half_precision())


def test_autograd_learns_under_a_gradient_scaler(corpus):
    class OwnLoss(lexigraft.SkipGram):
        def loss(self, batch):
            return super().loss(batch)

    model = fitted(*skipgram(corpus, OwnLoss, torch_batch=2000), plugins=half_precision(), max_epochs=2)
    assert topic_contrast(model.vectors()) > 0.5
