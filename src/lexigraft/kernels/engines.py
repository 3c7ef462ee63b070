"""The table of engines."""

from collections.abc import Callable

import torch

from lexigraft.errors import require
from lexigraft.kernels.engine import Engine, EngineSettings
from lexigraft.kernels.numba_engine import NumbaEngine
from lexigraft.kernels.torch_engine import TorchEngine

ENGINES: dict[str, Callable[[EngineSettings], Engine]] = {"numba": NumbaEngine, "torch": TorchEngine}


def make_engine(name: str, device: torch.device, settings: EngineSettings) -> Engine:
    on_cpu = device.type == "cpu"
    require(on_cpu or name != "numba", "The numba engine runs only on a CPU. Use engine auto.")
    if name == "auto":
        name = "numba" if on_cpu else "torch"
    return ENGINES[name](settings)
