"""Trains each model under a plain Trainer with the usual callbacks: plain_trainer.py CORPUS PAIRS OUT DEVICES."""

import sys
from pathlib import Path

import pytorch_lightning as pl
import torch
from lightning_tools import skipgram, struct2seq
from pytorch_lightning.callbacks import EarlyStopping, LearningRateMonitor, ModelCheckpoint
from pytorch_lightning.loggers import WandbLogger
from rank_probe import RankProbe

import lexigraft

SCORE = "similarity/topics/spearman_cosine"


class WithSparseAdam(lexigraft.SkipGram):
    def configure_optimizers(self):
        return torch.optim.SparseAdam(self.parameters(), 0.02)


MODELS = {"skipgram": skipgram, "autograd": lambda corpus: skipgram(corpus, WithSparseAdam), "struct2seq": struct2seq}


def train_each(corpus, pairs, out, devices):
    for name, make in MODELS.items():
        (folder := Path(out, name)).mkdir(exist_ok=True)
        callbacks = [
            lexigraft.Evaluation(lexigraft.EvaluationSettings(tasks=["similarity"], similarity=[str(pairs)])),
            ModelCheckpoint(folder, "best", monitor=SCORE, mode="max"),
            EarlyStopping(SCORE, min_delta=5, patience=2, mode="max"),
            LearningRateMonitor("step"),
            RankProbe(folder),
        ]
        logger = WandbLogger(save_dir=folder, offline=True, mode="offline")
        options = {"accelerator": "cpu", "devices": int(devices), "max_epochs": 9, "log_every_n_steps": 2}
        pl.Trainer(callbacks=callbacks, logger=logger, **options).fit(*make(corpus))
        logger.experiment.finish()


if __name__ == "__main__":
    train_each(*sys.argv[1:])
