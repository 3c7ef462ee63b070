"""The table of engines, and the choice among them."""

import os
import shutil
from importlib.util import find_spec
from pkgutil import resolve_name

import torch

from lexigraft.console import log
from lexigraft.errors import require
from lexigraft.kernels.engine import Engine
from lexigraft.kernels.settings import HIGHEST_LAST_RATE, EngineSettings

# Named and not imported, since Triton is there only where torch was built for CUDA.
ENGINES = {
    "numba": "lexigraft.kernels.numba_engine:NumbaEngine",
    "torch": "lexigraft.kernels.torch_engine:TorchEngine",
    "triton": "lexigraft.kernels.triton_engine:TritonEngine",
}
_OLDEST_GPU = (8, 0)


def choose_engine(name: str, device: torch.device, settings: EngineSettings) -> str:
    require(device.type == "cpu" or name != "numba", "The numba engine runs only on a CPU. Use engine auto.")
    if name == "auto":
        # The Triton kernel has been checked only in its interpreter, so it is not yet taken unasked.
        return "numba" if device.type == "cpu" else "torch"
    if name == "triton" and (obstacle := _triton_obstacle(device, settings)):
        require(device.type == "cuda", f"The triton engine cannot be used with {obstacle}. Use engine auto.")
        log.warning("The torch engine runs, because the Triton kernel cannot be used with %s.", obstacle)
        return "torch"
    return name


def make_engine(name: str, settings: EngineSettings) -> Engine:
    engine: Engine = resolve_name(ENGINES[name])(settings)
    return engine


def _triton_obstacle(device: torch.device, settings: EngineSettings) -> str | None:
    on_cuda = device.type == "cuda"
    obstacles = {
        f"the device {device.type}": not on_cuda and os.environ.get("TRITON_INTERPRET") != "1",
        "a GPU older than Ampere": on_cuda and torch.cuda.get_device_capability(device) < _OLDEST_GPU,
        "an install that lacks the package triton": not find_spec("triton"),
        # Triton compiles its launcher when it first runs.
        "a machine that has no C compiler": on_cuda and not any(map(shutil.which, _compilers())),
        "deterministic": settings.deterministic,
        "share_negatives false": not settings.share_negatives,
        f"a rate that ends above {HIGHEST_LAST_RATE}": not settings.shares,
        "CBOW": settings.cbow,
        "subwords": settings.subwords,
    }
    return next((obstacle for obstacle, holds in obstacles.items() if holds), None)


def _compilers() -> list[str]:
    return [os.environ["CC"]] if os.environ.get("CC") else ["gcc", "clang"]
