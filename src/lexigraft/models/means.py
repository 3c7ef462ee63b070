"""Running means that weigh every item alike, over all ranks and across a resumed run."""

import torch
from torchmetrics import MeanMetric

Number = torch.Tensor | float


class _Mean(MeanMetric):
    """A `MeanMetric` that is updated with a sum and a count.

    `MeanMetric.update` either makes a GPU wait while it looks for NaN, or drops the weights.
    """

    def update(self, total: Number, count: Number) -> None:  # type: ignore[override]
        """Add `total`, the sum of `count` values, to the running mean."""
        self.mean_value = self.mean_value + total
        self.weight = self.weight + count

    def on(self, device: torch.device) -> "_Mean":
        """Move the metric to the device, in the widest float type that the device supports, and return the metric."""
        widest = torch.float32 if device.type == "mps" else torch.float64
        if (self.weight.device, self.weight.dtype) != (device, widest):
            self.set_dtype(widest).to(device)
        return self

    def sums(self, all_ranks: bool) -> list[float]:
        """Return the sum of the values and the number of items, over all ranks or for this rank only."""
        with self.sync_context(should_sync=all_ranks, should_unsync=all_ranks):
            return [float(self.mean_value), float(self.weight)]


class Means:
    """A set of named running means. They are not submodules, since the names depend on the stage and the settings."""

    def __init__(self) -> None:
        self._means: dict[str, _Mean] = {}

    def add(self, name: str, total: Number, count: Number, device: torch.device) -> None:
        """Add `count` items whose values sum to `total` to the named mean, without waiting for the device."""
        if name not in self._means:
            self._means[name] = _Mean()
        self._means[name].on(device).update(total, count)

    def take(self, name: str, device: torch.device, all_ranks: bool = True) -> float | None:
        """Return the named mean and reset it. Return None if it has no items."""
        total, count = self._means.pop(name).on(device).sums(all_ranks) if name in self._means else (0, 0)
        return total / count if count else None

    def state(self, device: torch.device) -> dict[str, list[float]]:
        """Return each mean's sum of values and number of items, over all ranks."""
        return {name: mean.on(device).sums(all_ranks=True) for name, mean in self._means.items()}

    def restore(self, state: dict[str, list[float]], first_rank: bool) -> None:
        """Replace the means with a saved `state`. Only the first rank takes the sums, so that they count once."""
        self._means = {}
        for name, (total, count) in state.items():
            self.add(name, total * first_rank, count * first_rank, torch.device("cpu"))
