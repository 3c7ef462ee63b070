"""A callback with which each rank records what it trained on and where it ended."""

import hashlib
import json
import os
import signal
import time
from pathlib import Path
from unittest.mock import patch

import pytorch_lightning as pl

from lexigraft.kernels.exchange import RowExchange


def digest(tensors):
    return hashlib.sha256(b"".join(each.detach().numpy().tobytes() for each in tensors)).hexdigest()


class RankProbe(pl.Callback):
    def __init__(self, folder: str):
        self.folder, self.batches = folder, []

    def on_train_batch_start(self, trainer, module, batch, index):
        self.batches.append(digest([batch.x] if hasattr(batch, "x") else batch))

    def on_train_end(self, trainer, module):
        record = {"batches": self.batches, "weights": digest(module.parameters())}
        Path(self.folder, f"rank{trainer.global_rank}.json").write_text(json.dumps(record))


class OverlapAsOnGpus(pl.Callback):
    """Lets each exchange travel during the next step, and fails if none did."""

    def on_train_start(self, trainer, module):
        patch.object(RowExchange, "overlaps", True).start()
        self.merge_in_background = patch.object(
            RowExchange, "merge_in_background", autospec=True, side_effect=RowExchange.merge_in_background
        ).start()

    def on_train_end(self, trainer, module):
        patch.stopall()
        assert self.merge_in_background.called


class StopDuringSlowUpload(pl.Callback):
    """The last rank gets SIGTERM, and W&B takes longer to finish than Lightning lets a lone first rank live."""

    def __init__(self, marker: str) -> None:
        self.marker = marker

    def on_train_batch_start(self, trainer, pl_module, batch, batch_idx):
        if batch_idx == 2 and trainer.is_global_zero:
            run = trainer.loggers[-1].experiment
            finish = run.finish

            def slowly(**options):
                time.sleep(8)
                finish(**options)
                Path(self.marker).touch()

            run.finish = slowly
        elif batch_idx == 2:
            os.kill(os.getpid(), signal.SIGTERM)
