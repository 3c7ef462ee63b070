"""The registry of training engines, and the choice of an engine for a device."""

import os
import shutil
from importlib.util import find_spec
from pkgutil import resolve_name

import torch

from lexigraft.console import log
from lexigraft.errors import require
from lexigraft.kernels.engine import Engine
from lexigraft.kernels.settings import HIGHEST_LAST_RATE, EngineSettings

# Import paths and not classes, since Triton is installed only where torch was built for CUDA.
ENGINES = {
    "numba": "lexigraft.kernels.numba_engine:NumbaEngine",
    "torch": "lexigraft.kernels.torch_engine:TorchEngine",
    "triton": "lexigraft.kernels.triton_engine:TritonEngine",
}
_OLDEST_GPU = (8, 0)


def choose_engine(name: str, device: torch.device, settings: EngineSettings) -> str:
    """Return the name of the engine to use on the device, given the `name` that was asked for.

    `auto` means numba on a CPU and torch elsewhere. If Triton cannot run on a CUDA device, warn and fall back to torch.
    Raise an error for any other engine that does not suit the device.
    """
    require(device.type == "cpu" or name != "numba", "The numba engine runs only on a CPU. Use engine auto.")
    if name == "auto":
        # The Triton kernel has been checked only in its interpreter, so it runs only when asked for.
        return "numba" if device.type == "cpu" else "torch"
    if name == "triton" and (obstacle := _triton_obstacle(device, settings)):
        require(device.type == "cuda", f"The triton engine cannot be used with {obstacle}. Use engine auto.")
        log.warning("Using the torch engine instead, because the Triton kernel cannot be used with %s.", obstacle)
        return "torch"
    return name


def make_engine(name: str, settings: EngineSettings) -> Engine:
    """Import the engine class registered under `name`, and return an instance of it."""
    engine: Engine = resolve_name(ENGINES[name])(settings)
    return engine


def _triton_obstacle(device: torch.device, settings: EngineSettings) -> str | None:
    """Return a phrase naming the first thing that prevents the Triton kernel from running, or None."""
    on_cuda = device.type == "cuda"
    obstacles = {
        f"the device {device.type}": not on_cuda and os.environ.get("TRITON_INTERPRET") != "1",
        "a GPU older than Ampere": on_cuda and torch.cuda.get_device_capability(device) < _OLDEST_GPU,
        "an install that lacks the package triton": not find_spec("triton"),
        # Triton compiles its launcher when it first runs.
        "a machine that has no C compiler": on_cuda and not any(map(shutil.which, _compilers())),
        "deterministic training": settings.deterministic,
        "model.share_negatives false": not settings.share_negatives,
        f"a final learning rate above {HIGHEST_LAST_RATE}": not settings.shares,
        "CBOW": settings.cbow,
        "subwords": settings.subwords,
    }
    return next((obstacle for obstacle, holds in obstacles.items() if holds), None)


def _compilers() -> list[str]:
    """Return the names of the C compilers that Triton would try: `$CC` if it is set, or else gcc and clang."""
    return [os.environ["CC"]] if os.environ.get("CC") else ["gcc", "clang"]
