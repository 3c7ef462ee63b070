"""The GPU engine, which launches the fused Triton kernel."""

import math
from typing import NamedTuple

import torch
import triton

from lexigraft.kernels import triton_tiles
from lexigraft.kernels.engine import Band, PairBatch
from lexigraft.kernels.noise import alias_table
from lexigraft.kernels.settings import EngineSettings

# The largest combined step of one row by the programs that run at once, as the sum of their pairs' learning rates.
_LONGEST_STEP = 2.0
# The largest step from one focus word's pairs and negatives in one pass over its tile.
_LONGEST_RUN_STEP = 2.0
_USUAL_WINDOW = 5
_FEWEST_NEGATIVE_COLUMNS = 16
_COUNTED_AT_ONCE = 256


class Tiling(NamedTuple):
    """The launch configuration of the Triton kernel.

    A tile has `focus` rows and `columns` columns, and `slice` floats of a vector are read at once. The other fields
    control the GPU's occupancy.
    """

    focus: int = 32
    columns: int = 64
    slice: int = 64
    warps: int = 4
    stages: int = 2
    programs_per_multiprocessor: int = 2

    def for_window(self, window: int) -> "Tiling":
        """Return this tiling with enough columns for the contexts of this window size and a minimum of negatives."""
        least = triton.next_power_of_2(self.focus + 2 * window + _FEWEST_NEGATIVE_COLUMNS)
        return self._replace(columns=max(self.columns, least))


def as_band(batch: PairBatch) -> Band:
    """Convert listed pairs to a `Band` whose window is 0."""
    focus = batch.focus.int().contiguous()
    contexts, flags = batch.context.int().contiguous(), batch.is_augmented.contiguous()
    return Band(focus[None], contexts, torch.ones_like(focus), flags[None], 0, len(focus))


class TritonEngine:
    """The training engine that runs the fused Triton kernel on a CUDA device."""

    description = "the fused Triton kernel"

    def __init__(self, settings: EngineSettings, tiling: Tiling | None = None) -> None:
        """Build the alias table for drawing negatives. `tiling` overrides the kernel's default block sizes."""
        self._tiling = tiling or Tiling()
        self._chances, self._aliases = map(torch.from_numpy, alias_table(settings.noise))
        self._noise = torch.from_numpy(settings.noise).float()
        self._negatives, self._partition = settings.negatives, settings.partition

    @torch.no_grad()
    def step(
        self, inputs: torch.Tensor, outputs: torch.Tensor, batch: PairBatch | Band, rate: float, seed: int
    ) -> torch.Tensor:
        """Train the tables in place on a batch, and return the summed loss. A rate of zero only measures the loss.

        Nothing here waits for the device, so ids are not checked.
        """
        band = batch if isinstance(batch, Band) else as_band(batch)
        device, (layers, places) = inputs.device, band.focus.shape
        if self._noise.device != device:
            self._chances, self._aliases, self._noise = (
                each.to(device) for each in (self._chances, self._aliases, self._noise)
            )
        loss = inputs.new_zeros(())
        if not places:
            return loss
        tiling = self._tiling.for_window(band.window)
        tiles = triton.cdiv(places, tiling.focus) * layers
        programs = min(tiles, tiling.programs_per_multiprocessor * _multiprocessors(device))
        run_step = rate * (1 + self._negatives) * (1 + max(band.window, _USUAL_WINDOW))
        passes = max(1, math.ceil(run_step / _LONGEST_RUN_STEP))
        visits = self._count_visits(inputs, band) if rate else (loss, loss)
        most_visits = _LONGEST_STEP / (rate or 1) * max(1, band.kept * tiles / programs)
        triton_tiles.descend[(programs,)](
            inputs, outputs, *band[:4], self._chances, self._aliases, *visits, loss,
            places, layers, passes, len(outputs), inputs.shape[1] if self._partition is None else self._partition,
            seed % 2**31, float(rate), float(self._negatives), most_visits,
            DIM=inputs.shape[1], WINDOW=band.window, FOCUS=tiling.focus, COLUMNS=tiling.columns, SLICE=tiling.slice,
            LEARN=rate > 0, num_warps=tiling.warps, num_stages=tiling.stages,
        )  # fmt: skip
        return loss

    def _count_visits(self, inputs: torch.Tensor, band: Band) -> tuple[torch.Tensor, torch.Tensor]:
        """Return how many of the band's pairs use each input row, and how many use each output row.

        The output counts include the expected use as a negative. A pair's negatives together count as much as its
        context.
        """
        visits = inputs.new_zeros(len(inputs)), self._noise * band.pairs
        layers, places = band.focus.shape
        triton_tiles.count_visits[(triton.cdiv(places, _COUNTED_AT_ONCE),)](
            *band[:3], *visits, places, layers, WINDOW=band.window, BLOCK=_COUNTED_AT_ONCE
        )
        return visits


def _multiprocessors(device: torch.device) -> int:
    """Return the number of multiprocessors of a CUDA device, or 1 for any other device."""
    return torch.cuda.get_device_properties(device).multi_processor_count if device.type == "cuda" else 1
