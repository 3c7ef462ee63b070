"""The options of the training loop, checkpoints and W&B."""

from dataclasses import dataclass, field
from typing import Any, Literal

from lexigraft.errors import require, require_range


@dataclass(frozen=True, kw_only=True)
class TrainerSettings:
    """Arguments of Lightning's Trainer.

    Args:
        max_epochs: Passes over the corpus.
        max_steps: Stop after this many steps, if that comes first. -1 sets no limit.
        accelerator: `auto` takes a GPU if there is one.
        devices: Processes on each machine: a number, a list of GPUs, or `auto` for all.
        num_nodes: Machines, under torchrun or SLURM.
        strategy: `ddp` starts the other processes by running the same command again. `ddp_fork`, which `auto`
            takes in a notebook, forks them.
        timeout_minutes: How long the processes wait for each other, such as while the first evaluates.
        precision: `bf16-mixed` speeds Struct2Seq up where the processor has bfloat16.
        limit_train_batches: Use only this many batches of each epoch, or this share.
        limit_val_batches: Use only this many validation batches, or this share.
        log_every_n_steps: How often loggers get the loss, the learning rate and the words per second.
        enable_progress_bar: Show a progress bar on a terminal.
        callbacks: Further callbacks, each a `class_path` with `init_args`. This runs the code that it names.
        logger: Further loggers, in the same form.
    """

    max_epochs: int = 10
    max_steps: int = -1
    accelerator: Literal["auto", "cpu", "gpu", "cuda", "mps"] = "auto"
    devices: int | list[int] | Literal["auto"] = 1
    num_nodes: int = 1
    strategy: Literal["auto", "ddp", "ddp_fork", "ddp_notebook"] = "auto"
    timeout_minutes: float = 240.0
    precision: Literal["32-true", "bf16-mixed"] = "32-true"
    limit_train_batches: int | float | None = None
    limit_val_batches: int | float | None = None
    log_every_n_steps: int = 10
    enable_progress_bar: bool = True
    callbacks: list[dict[str, Any]] = field(default_factory=list)
    logger: list[dict[str, Any]] = field(default_factory=list)

    def __post_init__(self) -> None:
        require_range("max_epochs", self.max_epochs, 1)
        require(self.max_steps == -1 or self.max_steps > 0, f"max_steps must be above 0, not {self.max_steps}.")
        require_range("log_every_n_steps", self.log_every_n_steps, 1)
        require_range("num_nodes", self.num_nodes, 1)
        require(self.limit_train_batches != 0, "limit_train_batches must be above 0.")
        require(0 < self.timeout_minutes < 1e6, f"timeout_minutes must be above 0, not {self.timeout_minutes}.")
        require(self.devices, "devices must be at least 1.")


@dataclass(frozen=True, kw_only=True)
class CheckpointSettings:
    """The options for how often checkpoints are written, and which one gives the result.

    Args:
        every_seconds: Seconds of training between checkpoints, which is the most that an interruption can lose.
        select: A score, such as `val_loss` or `similarity/NAME/spearman_cosine`. Its best epoch is kept as
            best.ckpt, and gives the run's vectors.
        direction: Whether the best score is the highest or the lowest. Default: `max`, except for losses and distances.
    """

    every_seconds: float = 60.0
    select: str | None = None
    direction: Literal["max", "min"] | None = None

    def __post_init__(self) -> None:
        require_range("every_seconds", self.every_seconds, 0)


@dataclass(frozen=True, kw_only=True)
class WandbSettings:
    """The options for logging to Weights & Biases (W&B).

    Args:
        mode: `offline` needs no account, and keeps the log in the run's folder.
        project: The W&B project.
        entity: The W&B team or user.
        group: The group that the run is shown in.
        name: The run's name. Default: its folder's.
        entry: A name shared by runs that differ only in their seed. It becomes W&B's job type, by which runs are
            averaged.
        artifact: Upload the vectors, with all their words, as an artifact.
    """

    mode: Literal["disabled", "offline", "online"] = "disabled"
    project: str = "lexigraft"
    entity: str | None = None
    group: str | None = None
    name: str | None = None
    entry: str | None = None
    artifact: bool = False


def device_of(settings: TrainerSettings) -> str | None:
    """Return the first rank's torch device, or None to mean a GPU if one is available."""
    if settings.accelerator in ("cpu", "mps"):
        return settings.accelerator
    return f"cuda:{settings.devices[0]}" if isinstance(settings.devices, list) else None
