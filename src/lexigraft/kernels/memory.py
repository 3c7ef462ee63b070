"""The check, before training, that a device has enough memory for the tables."""

import psutil
import torch

from lexigraft.errors import require


def free_bytes(device: torch.device) -> int:
    """Return the available memory of a CUDA device, including torch's unused cache, or else the available RAM."""
    if device.type != "cuda":
        return int(psutil.virtual_memory().available)
    cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return torch.cuda.mem_get_info(device)[0] + cached


def require_room(device: torch.device, rows: int, dim: int, copies: int = 1) -> None:
    """Raise an error if the device lacks the memory for `copies` float32 tables of `rows` by `dim`.

    `rows` is the total over all the model's tables.
    """
    needed, free = 4 * rows * dim * copies, free_bytes(device)
    place = "the GPU" if device.type == "cuda" else "this machine"
    fitting = free // (4 * rows * copies)
    lower = f"model.dim to {fitting:,} or less" if fitting else "model.dim"
    require(
        needed <= free,
        f"The tables, {rows:,} rows of {dim:,} dimensions, need {needed / 1e9:,.2f} GB, and {place} has "
        f"{free / 1e9:,.2f} GB free. Lower {lower}, or raise corpus.min_count.",
    )
