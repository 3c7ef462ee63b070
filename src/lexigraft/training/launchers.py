"""Detection of what launched this process (SLURM, torchrun or a W&B sweep), and checks of the Trainer against it."""

import os
import re
from typing import Literal

from lexigraft.console import pluralize
from lexigraft.cores import started_by_srun
from lexigraft.errors import require
from lexigraft.runs.settings.trainer import TrainerSettings


def is_multiprocess(settings: TrainerSettings) -> bool:
    """Return whether the run may have several ranks, judging by the settings and the launcher's variables."""
    launched = "LOCAL_RANK" in os.environ or "SLURM_PROCID" in os.environ
    return launched or settings.devices != 1 or settings.num_nodes > 1


def slurm_role(settings: TrainerSettings) -> Literal["rank", "alone"] | None:
    """Return `rank` if srun started this process as one rank, or `alone` if it is its SLURM job's only task.

    A lone task starts any other ranks itself. Return None outside SLURM and under torchrun, and raise an error if
    several nodes are asked for without srun. Lightning decides by the job's name, and so mistakes a batch script for a
    task, and each task inside salloc for the only one.
    """
    if "SLURM_NTASKS" not in os.environ or _under_torchrun():
        return None
    require(
        settings.num_nodes == 1 or started_by_srun(),
        f"The trainer is set for {settings.num_nodes} nodes, but only this node was started. Put srun before the "
        "command.",
    )
    return "rank" if settings.num_nodes > 1 or (_env_int("SLURM_NTASKS", 1) > 1 and started_by_srun()) else "alone"


def check_devices(settings: TrainerSettings) -> None:
    """Raise an error if the settings ask for GPUs that this machine does not have."""
    if settings.accelerator in ("auto", "cpu"):
        return
    import torch

    apple = int(torch.backends.mps.is_available())
    present = {"mps": apple, "cuda": torch.cuda.device_count(), "gpu": torch.cuda.device_count() or apple}
    count, devices = present[settings.accelerator], settings.devices
    require(
        count,
        f"trainer.accelerator is {settings.accelerator}, but torch finds no such GPU here. Give "
        "--trainer.accelerator cpu, or use a recipe that does not ask for a GPU.",
    )
    needed = max(devices) + 1 if isinstance(devices, list) else 1 if devices == "auto" else int(devices)
    require(needed <= count, f"trainer.devices is {devices}, but this machine has {pluralize(count, 'GPU')}.")


def check_process_count(settings: TrainerSettings, devices: int) -> None:
    """Raise an error if torchrun or srun did not start one process for each of the `devices` on each node."""
    ranks = devices * settings.num_nodes
    if _under_torchrun():
        launcher, started = "torchrun", _env_int("WORLD_SIZE", ranks)
        nodes = started // max(1, _env_int("LOCAL_WORLD_SIZE", devices))
    elif slurm_role(settings) == "rank":
        launcher, started = "srun", _env_int("SLURM_NTASKS", ranks)
        nodes = _env_int("SLURM_NNODES", settings.num_nodes)
    else:
        return
    nodes = max(1, nodes)
    require(
        (started, nodes) == (ranks, settings.num_nodes),
        f"{launcher} started {started} processes on {pluralize(nodes, 'node')}, but the trainer is set for {ranks} on "
        f"{pluralize(settings.num_nodes, 'node')}. "
        f"Give --trainer.devices {started // nodes} --trainer.num_nodes {nodes}.",
    )


def _under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


def _env_int(name: str, default: int) -> int:
    """Return the environment variable `name` as an integer, or `default` if it is unset or not a number."""
    value = os.environ.get(name, "")
    return int(value) if value.isdecimal() else default


def sweep_trial() -> str | None:
    """Return the trial's W&B run id if a sweep's agent started this process, or else None."""
    trial = os.environ.get("WANDB_RUN_ID", "")
    return trial if os.environ.get("WANDB_SWEEP_ID") and re.fullmatch(r"[\w-]+", trial) else None


def sweep_options() -> dict[str, str]:
    """Return the option that turns on W&B logging in a sweep's trial, or no options outside a sweep.

    A sweep reads its scores from W&B. The mode is `WANDB_MODE` if that is set, and otherwise online.
    """
    mode = os.environ.get("WANDB_MODE", "online").lower().replace("dryrun", "offline")
    return {"wandb.mode": mode} if sweep_trial() else {}
