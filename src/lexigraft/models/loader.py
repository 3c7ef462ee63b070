"""A loader whose batches depend only on (epoch, index), so that ranks and resumed runs agree."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

import pytorch_lightning as pl

from lexigraft.cores import map_ahead

Batch = TypeVar("Batch")


class StepLoader(Generic[Batch]):
    """Serves this rank's share of an epoch's batches, built ahead of time on `workers` threads if there are any.

    `make(epoch, index, count)` builds batch `index` of `count`. All ranks get equally many batches, and no two get the
    same batch. Only a `training` loader changes between epochs and resumes from its saved position.
    """

    def __init__(
        self,
        make: Callable[[int, int, int], Batch],
        batches: int,
        trainer: pl.Trainer | None,
        *,
        training: bool,
        workers: int = 1,
    ) -> None:
        self._make, self._trainer, self._training, self._workers = make, trainer, training, workers
        self._rank, self._ranks = (trainer.global_rank, trainer.world_size) if trainer else (0, 1)
        self._steps = -(-batches // self._ranks)
        self._epoch, self._served = -1, 0
        self._resuming = False

    def __len__(self) -> int:
        return self._steps

    def __iter__(self) -> Iterator[Batch]:
        """Yield this rank's batches of the current epoch, skipping those served before a restored checkpoint."""
        # A generator, so that the epoch is read at the first batch: Lightning calls iter() before it restores it.
        epoch = self._trainer.current_epoch if self._trainer else self._epoch + 1
        epoch *= self._training
        if not (self._resuming and epoch == self._epoch):
            self._served = 0
        self._epoch, self._resuming = epoch, False

        def make(step: int) -> Batch:
            """Build this rank's batch for a step of the epoch."""
            return self._make(epoch, step * self._ranks + self._rank, self._steps * self._ranks)

        steps = range(self._served, self._steps)
        with ThreadPoolExecutor(max(1, self._workers)) as pool:
            for batch in map_ahead(pool, make, steps, ahead=self._workers) if self._workers else map(make, steps):
                self._served += 1
                yield batch

    def state_dict(self) -> dict[str, Any]:
        """Return the current epoch and the number of its batches already served."""
        return {"epoch": self._epoch, "served": self._served}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Restore the epoch and the position in it, from which a training loader's next iteration continues."""
        self._epoch, self._served, self._resuming = state["epoch"], state["served"], self._training


def placeholder_loader(trainer: pl.Trainer | None) -> StepLoader[Any]:
    """Return a loader of a single None batch, for use when there is no validation or test data.

    Without a batch Lightning would not validate, and no callback would score the vectors.
    """
    return StepLoader(lambda epoch, index, count: None, 1, trainer, training=False, workers=0)
