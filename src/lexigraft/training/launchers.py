"""What started this process, and whether the trainer's settings agree with it."""

import os

from lexigraft.errors import require
from lexigraft.training.settings import TrainerSettings


def several_processes(settings: TrainerSettings) -> bool:
    """Whether another rank may be at work in the same folder."""
    launched = "LOCAL_RANK" in os.environ or "SLURM_PROCID" in os.environ
    return launched or settings.devices != 1 or settings.num_nodes > 1


def alone_in_slurm_job(settings: TrainerSettings) -> bool:
    """Whether this is a job's only process, which Lightning would take for one of the job's tasks."""
    if "SLURM_NTASKS" not in os.environ or _under_torchrun() or settings.num_nodes > 1:
        return False
    by_srun = "SLURM_STEP_ID" in os.environ or _number("SLURM_PROCID", 0) > 0
    sized_for_tasks = settings.devices != 1 and "SLURM_NTASKS_PER_NODE" in os.environ
    return _number("SLURM_NTASKS", 1) == 1 or not (by_srun or sized_for_tasks)


def check_process_count(settings: TrainerSettings, ranks: int) -> None:
    """Otherwise each of a launcher's processes would take itself for the first."""
    if _under_torchrun():
        launcher, started = "torchrun", _number("WORLD_SIZE", ranks)
    elif "SLURM_NTASKS" in os.environ and not alone_in_slurm_job(settings) and not _interactive():
        launcher, started = "srun", _number("SLURM_NTASKS", ranks)
    else:
        return
    each = _number("LOCAL_WORLD_SIZE", started // _number("SLURM_NNODES", 1))
    require(
        started == ranks,
        f"{launcher} started {started} processes, but the trainer is set for {ranks}. "
        f"Give --trainer.devices {each} --trainer.num_nodes {max(1, started // max(1, each))}.",
    )


def _under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


def _interactive() -> bool:
    return os.environ.get("SLURM_JOB_NAME") in ("bash", "interactive")


def _number(name: str, default: int) -> int:
    value = os.environ.get(name, "")
    return int(value) if value.isdecimal() else default
