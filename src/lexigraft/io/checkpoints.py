"""Writing checkpoint files atomically, and reading them without running pickled code."""

import pickle
import sys
from pathlib import Path
from typing import Any

import torch

from lexigraft.errors import LexigraftError, require
from lexigraft.io.atomic import replacing
from lexigraft.io.checkpoint_arrays import upgrade_checkpoint
from lexigraft.io.fingerprint import is_intact_zip
from lexigraft.io.sources import PathLike, existing


def read_checkpoint(path: PathLike) -> dict[str, Any]:
    """Load a checkpoint file, or a run folder's last checkpoint, onto the CPU.

    The checksums are verified, pickled objects are rejected, and an older format is upgraded.
    """
    file = existing(path)
    if file.is_dir():
        file = file / "checkpoints" / "last.ckpt"
        require(
            file.is_file(),
            f"{path} is not a run with a checkpoint. Name a .ckpt file, or a folder that `lexigraft train` wrote.",
        )
    require(is_intact_zip(file), f"{file} is damaged, or is not a checkpoint: its checksums do not match.")
    try:
        # Windows cannot replace a file that is mapped.
        checkpoint = torch.load(file, map_location="cpu", weights_only=True, mmap=sys.platform != "win32")
    except pickle.UnpicklingError:
        raise LexigraftError(f"{file} holds pickled objects, which could run code, so it was not loaded.") from None
    except (RuntimeError, OSError, EOFError, ValueError, KeyError) as error:
        raise LexigraftError(f"{file} is damaged, or is not a checkpoint ({str(error)[:100]}).") from None
    return upgrade_checkpoint(checkpoint, file)


def write_checkpoint(checkpoint: dict[str, Any], path: Path) -> None:
    """Save a checkpoint atomically with `torch.save`."""
    with replacing(path) as stream:
        try:
            torch.save(checkpoint, stream)
        except RuntimeError as error:  # torch hides the OSError of a full disk.
            raise OSError(f"the disk may be full ({error.__context__ or error})") from error
