"""A callback with which each rank records what it trained on and where it ended."""

import hashlib
import json
from pathlib import Path

import pytorch_lightning as pl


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
