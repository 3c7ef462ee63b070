"""What both LightningModules share: true epoch means, the divergence check and self-contained checkpoints."""

import math
from typing import Any, ClassVar, Self

import pytorch_lightning as pl
import torch

from lexigraft.errors import LexigraftError, require
from lexigraft.io.checkpoints import read_checkpoint
from lexigraft.io.sources import PathLike
from lexigraft.io.upgrades import CHECKPOINT
from lexigraft.vectors.vectors import Vectors


class VectorModule(pl.LightningModule):
    """A model whose result is word vectors."""

    method: ClassVar[str]
    logged_names: ClassVar[tuple[str, ...]]
    starting_loss: float | None = None

    def __init__(self) -> None:
        super().__init__()
        # Not buffers, which DDP would overwrite with rank 0's at every step.
        self._sums: dict[str, torch.Tensor] = {}

    def vectors(self) -> Vectors:
        """A copy of the word vectors as they are now."""
        raise NotImplementedError

    @classmethod
    def load_from_checkpoint(cls, checkpoint_path: PathLike, map_location: Any = "cpu") -> Self:  # type: ignore[override]
        """Load a checkpoint, or a run folder's last one, without unpickling any object."""
        return cls.from_checkpoint(read_checkpoint(checkpoint_path), checkpoint_path).to(map_location)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.synchronize()
        entry = CHECKPOINT.stamped({"method": self.method, **self._description()})
        entry["sums"] = {name: self._summed_over_ranks(name) for name in self._sums}
        entry["ranks"] = self.trainer.world_size
        checkpoint["lexigraft"] = entry

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        entry = checkpoint["lexigraft"]
        require(
            entry["words"] == self._description()["words"],
            "The checkpoint has another vocabulary than this model.",
        )
        # The number of steps, and with it the rate's fall and each rank's batches, follows from the ranks.
        ranks = self._trainer.world_size if self._trainer and self._trainer.state.fn == "fit" else None
        require(
            ranks in (None, entry.get("ranks", ranks)),
            f"The run began on {entry.get('ranks')} devices, and cannot go on with {ranks}. Make as many available.",
        )
        for name, sums in entry["sums"].items():
            self._sums[name] = torch.tensor(sums, dtype=torch.float64) * (self.global_rank == 0)

    def _description(self) -> dict[str, Any]:
        """Plain values from which `_from_description` rebuilds the model."""
        raise NotImplementedError

    @classmethod
    def _from_description(cls, description: dict[str, Any]) -> Self:
        raise NotImplementedError

    @classmethod
    def from_checkpoint(cls, checkpoint: dict[str, Any], path: PathLike) -> Self:
        entry = checkpoint["lexigraft"]
        require(
            entry.get("method") == cls.method,
            f"{path} holds a {entry.get('method')} model, not {cls.method}.",
        )
        try:
            module = cls._from_description(entry)
            module.load_state_dict(checkpoint["state_dict"])
        except (KeyError, TypeError, RuntimeError) as error:
            raise LexigraftError(f"{path} is damaged: {error}") from None
        return module

    def _count_steps(self, schedule: str) -> None:
        self._total_steps = self.trainer.estimated_stepping_batches
        require(
            schedule == "constant" or 0 <= self._total_steps < math.inf,
            "A linear schedule needs max_epochs or max_steps. Set one, or use the constant schedule.",
        )

    def release_weights(self) -> None:
        """Free their memory for the steps that follow training. The Trainer would hold on to it."""
        for weights in self.parameters():
            weights.data = weights.data.new_empty(0)

    def synchronize(self) -> None:
        """Make the weights equal on all ranks, where DDP itself does not."""

    def may_save(self) -> bool:
        """Whether the ranks have just met. Saving at another step would stall them, and alter a deterministic run."""
        return True

    def _add(self, name: str, total: torch.Tensor | float, count: torch.Tensor | float) -> None:
        """Add to an epoch's mean, without waiting for the device."""
        dtype = torch.float32 if self.device.type == "mps" else torch.float64
        if name not in self._sums:
            self._sums[name] = torch.zeros(2, dtype=dtype, device=self.device)
        self._sums[name] = sums = self._sums[name].to(self.device, dtype)
        sums[0] += total.detach() if isinstance(total, torch.Tensor) else total
        sums[1] += count

    def _summed_over_ranks(self, name: str) -> list[float]:
        return list(self.trainer.strategy.reduce(self._sums[name].to(self.device, copy=True), reduce_op="sum").tolist())

    def _log_mean(self, name: str) -> float | None:
        if name not in self._sums:
            return None
        total, count = self._summed_over_ranks(name)
        del self._sums[name]
        if not count:
            return None
        self.log(name, total / count, sync_dist=True)
        return total / count

    def _check_loss(self, loss: float, ceiling: float, rate: float) -> None:
        if not (math.isfinite(loss) and loss < ceiling):
            raise LexigraftError(
                f"Training diverged in epoch {self.current_epoch + 1}: the loss is {loss:.4g}. No vectors were "
                f"written. Lower model.learning_rate, which is {rate}."
            )
