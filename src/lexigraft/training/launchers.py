"""What started this process, and whether the trainer's settings agree with it."""

import os
import re
from typing import Literal

from lexigraft.console import counted
from lexigraft.cores import started_by_srun
from lexigraft.errors import require
from lexigraft.runs.settings.trainer import TrainerSettings


def several_processes(settings: TrainerSettings) -> bool:
    """Whether another rank may be at work in the same folder."""
    launched = "LOCAL_RANK" in os.environ or "SLURM_PROCID" in os.environ
    return launched or settings.devices != 1 or settings.num_nodes > 1


def slurm_role(settings: TrainerSettings) -> Literal["rank", "alone"] | None:
    """Return whether this process is a rank that srun started, or its job's only process, which starts any others.

    Return None outside SLURM and under torchrun. Lightning goes by the job's name, and so takes a batch script for
    a task, and each task inside salloc for the only one.
    """
    if "SLURM_NTASKS" not in os.environ or _under_torchrun():
        return None
    require(
        settings.num_nodes == 1 or started_by_srun(),
        f"The trainer is set for {settings.num_nodes} nodes, but nothing starts ranks on the others. Put srun before "
        "the command.",
    )
    return "rank" if settings.num_nodes > 1 or (_number("SLURM_NTASKS", 1) > 1 and started_by_srun()) else "alone"


def check_devices(settings: TrainerSettings) -> None:
    """Refuse GPUs that are not there, before anything is read."""
    if settings.accelerator in ("auto", "cpu"):
        return
    import torch

    apple = int(torch.backends.mps.is_available())
    present = {"mps": apple, "cuda": torch.cuda.device_count(), "gpu": torch.cuda.device_count() or apple}
    count, devices = present[settings.accelerator], settings.devices
    require(
        count,
        f"trainer.accelerator is {settings.accelerator}, but torch finds no such GPU here. Give "
        "--trainer.accelerator cpu, or take a recipe for one device.",
    )
    needed = max(devices) + 1 if isinstance(devices, list) else 1 if devices == "auto" else int(devices)
    require(needed <= count, f"trainer.devices is {devices}, but this machine has {counted(count, 'GPU')}.")


def check_process_count(settings: TrainerSettings, devices: int) -> None:
    """Refuse a launcher that did not start one process for each of the `devices` of each node."""
    ranks = devices * settings.num_nodes
    if _under_torchrun():
        launcher, started = "torchrun", _number("WORLD_SIZE", ranks)
        nodes = started // max(1, _number("LOCAL_WORLD_SIZE", devices))
    elif slurm_role(settings) == "rank":
        launcher, started = "srun", _number("SLURM_NTASKS", ranks)
        nodes = _number("SLURM_NNODES", settings.num_nodes)
    else:
        return
    nodes = max(1, nodes)
    require(
        (started, nodes) == (ranks, settings.num_nodes),
        f"{launcher} started {started} processes on {counted(nodes, 'node')}, but the trainer is set for {ranks} on "
        f"{settings.num_nodes}. Give --trainer.devices {started // nodes} --trainer.num_nodes {nodes}.",
    )


def _under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


def _number(name: str, default: int) -> int:
    value = os.environ.get(name, "")
    return int(value) if value.isdecimal() else default


def sweep_trial() -> str | None:
    """Return the trial's id, if a sweep's agent started this process."""
    trial = os.environ.get("WANDB_RUN_ID", "")
    return trial if os.environ.get("WANDB_SWEEP_ID") and re.fullmatch(r"[\w-]+", trial) else None


def sweep_options() -> dict[str, str]:
    """Return the options that turn W&B on in a sweep, which learns its scores there. W&B's own variable wins."""
    mode = os.environ.get("WANDB_MODE", "online").lower().replace("dryrun", "offline")
    return {"wandb.mode": mode} if sweep_trial() else {}
